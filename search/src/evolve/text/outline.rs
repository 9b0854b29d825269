//! Where the instructions, the constants and the labels of some Redcode stand in its text.
//!
//! This only finds places to edit. What an edited text means is left to the assembler.

use std::ops::Range;

use ferromars_asm::mars::{Mode, Opcode};

/// Some bytes of the text.
pub(super) type Span = Range<usize>;

#[derive(Default)]
pub(super) struct Outline {
    pub statements: Vec<Statement>,
    pub constants: Vec<Constant>,
    pub labels: Vec<Span>,
}

/// An instruction that is written out on a line.
#[derive(Clone)]
pub(super) struct Statement {
    /// Its whole line, with the line's end.
    pub line: Span,
    /// From its opcode to the end of its last operand.
    pub code: Span,
    /// Its opcode and any modifier.
    pub operation: Span,
    /// One or two.
    pub operands: Vec<Operand>,
}

#[derive(Clone)]
pub(super) struct Operand {
    /// It is empty if none is written.
    pub mode: Span,
    pub expression: Span,
}

/// An EQU of one name.
#[derive(Clone)]
pub(super) struct Constant {
    pub line: Span,
    pub name: Span,
    pub value: Span,
    /// The list after a `;vary` on its line.
    pub choices: Option<Span>,
}

impl Outline {
    pub fn new(text: &[u8]) -> Self {
        let mut outline = Self::default();
        let mut is_inside = true;
        let mut has_heading = false;
        for line in lines(text) {
            let is_heading = text[line.clone()].trim_ascii().starts_with(b";redcode");
            if is_heading && !has_heading {
                // All before it was a mail's headers.
                (outline, is_inside, has_heading) = (Self::default(), true, true);
            } else if is_inside {
                is_inside = !is_heading && outline.read(text, line);
            }
        }
        outline
    }

    /// Reads one line, and tells whether the warrior goes on after it.
    fn read(&mut self, text: &[u8], line: Span) -> bool {
        let comment = find(text, line.clone(), |byte| byte == b';');
        let code = trimmed(text, line.start..comment);
        let mut labels: Vec<Span> = Vec::new();
        let mut at = code.start;
        while at < code.end {
            let word = at..find(text, at..code.end, |byte| !is_of_a_word(byte));
            let name = String::from_utf8_lossy(&text[word.clone()]).to_ascii_lowercase();
            match (name.as_str(), &labels[..]) {
                ("equ", [name]) => {
                    let list = trimmed(text, comment..line.end);
                    let is_varied = text[list.clone()].starts_with(VARY);
                    self.constants.push(Constant {
                        name: name.clone(),
                        value: trimmed(text, word.end..code.end),
                        choices: is_varied.then(|| list.start + VARY.len()..list.end),
                        line,
                    });
                    return true;
                }
                ("" | "equ" | "rof" | "org" | "pin", _) => return true,
                ("end", _) => return false,
                ("for", _) => {
                    // The last is its counter.
                    labels.pop();
                    break;
                }
                _ if Opcode::from_name(&name).is_some() => {
                    let statement = Statement::new(text, line, word.start..code.end);
                    self.statements.extend(statement);
                    break;
                }
                _ => labels.push(word.clone()),
            }
            at = find(text, word.end..code.end, |byte| !b" \t:".contains(&byte));
        }
        self.labels.extend(labels);
        true
    }
}

const VARY: &[u8] = b";vary ";

impl Statement {
    fn new(text: &[u8], line: Span, code: Span) -> Option<Self> {
        let mut end = code.start + "mov".len();
        let rest = trimmed(text, end..code.end);
        if text[rest.clone()].starts_with(b".") {
            let modifier = trimmed(text, rest.start + 1..code.end);
            end = find(text, modifier, |byte| !byte.is_ascii_alphabetic());
        }
        let comma = find(text, end..code.end, |byte| byte == b',');
        let spans = [end..comma, code.end.min(comma + 1)..code.end];
        let operands = spans.map(|span| Operand::new(text, trimmed(text, span)));
        let operands: Vec<_> = operands.into_iter().flatten().collect();
        (!operands.is_empty()).then_some(Self {
            line,
            operation: code.start..end,
            code,
            operands,
        })
    }
}

impl Operand {
    fn new(text: &[u8], span: Span) -> Option<Self> {
        let first = *text[span.clone()].first()?;
        let has_a_mode = Mode::ALL.iter().any(|it| it.name().as_bytes() == [first]);
        let mode = span.start..span.start + usize::from(has_a_mode);
        Some(Self {
            expression: trimmed(text, mode.end..span.end),
            mode,
        })
    }
}

/// Each line, with its end.
pub(super) fn lines(text: &[u8]) -> Vec<Span> {
    let mut start = 0;
    let span = |line: &[u8]| {
        start += line.len();
        start - line.len()..start
    };
    let lines = text.split_inclusive(|&byte| byte == b'\n');
    lines.map(span).collect()
}

/// The names and the numbers in some text.
pub(super) fn words(text: &[u8]) -> impl Iterator<Item = &[u8]> {
    text.split(|&byte| !is_of_a_word(byte))
}

fn is_of_a_word(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || b"_&".contains(&byte)
}

/// The place of the first byte in a `span` that is `wanted`, or else the span's end.
fn find(text: &[u8], span: Span, wanted: impl Fn(u8) -> bool) -> usize {
    let end = span.end;
    span.into_iter().find(|&at| wanted(text[at])).unwrap_or(end)
}

fn trimmed(text: &[u8], span: Span) -> Span {
    let start = find(text, span.clone(), |byte| !byte.is_ascii_whitespace());
    start..start + text[start..span.end].trim_ascii_end().len()
}

#[test]
fn it_finds_what_can_be_edited_and_nothing_else() {
    let text =
        b"Subject: mov me\n;redcode\nstep equ 4 ;vary 1..9\r\ntop: go\tMOV . ab # 1, <go+2 ; add\n\
        again i for 2\n jmp -1\n rof\nlast\n end go\nmov on";
    let outline = Outline::new(text);
    let at = |span: &Span| str::from_utf8(&text[span.clone()]).unwrap();
    let labels: Vec<_> = outline.labels.iter().map(at).collect();
    assert_eq!(labels, ["top", "go", "again", "last"]);
    let [step] = &outline.constants[..] else {
        panic!()
    };
    let choices = step.choices.as_ref().unwrap();
    assert_eq!(
        [&step.name, &step.value, choices].map(at),
        ["step", "4", "1..9"]
    );
    let [mov, jmp] = &outline.statements[..] else {
        panic!()
    };
    assert_eq!([&mov.operation, &jmp.code].map(at), ["MOV . ab", "jmp -1"]);
    let operands = mov.operands.iter().chain(&jmp.operands);
    let parts: Vec<_> = operands
        .map(|it| [&it.mode, &it.expression].map(at))
        .collect();
    assert_eq!(parts, [["#", "1"], ["<", "go+2"], ["", "-1"]]);
}
