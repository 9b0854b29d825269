//! The DCoreWars assembler: one pass to place the labels, and one to encode.

use std::ops::RangeInclusive;

use super::isa::Operand;
use super::{Operation, Program, Word};
use crate::diagnostic::{Fault, Reporter, closest};
use crate::source::{Source, Span};
use crate::words;
use crate::{Assembly, LoadError, SourceMap, Warrior, text};

pub(crate) fn assemble(bytes: &[u8]) -> Result<Assembly, LoadError> {
    let source = Source::new(bytes);
    let mut assembler = Assembler {
        reporter: Reporter::new(&source),
        map: SourceMap::default(),
        name: None,
        author: None,
    };
    let mut statements = Vec::new();
    for &line in &source.lines {
        let Some(statement) = assembler.read_line(Cursor::new(&source, line), statements.len())
        else {
            continue;
        };
        if statements.len() == Program::MAX_LENGTH {
            assembler
                .reporter
                .error(Fault::new(line, Program::too_long()));
            break;
        }
        statements.push(statement);
        assembler.map.lines.push(source.quote(line));
    }
    let mut words = Vec::new();
    for (address, mut statement) in statements.into_iter().enumerate() {
        match assembler.encode(&mut statement, address) {
            Ok(word) => words.push(word),
            Err(_) if assembler.reporter.is_full() => break,
            Err(fault) => assembler.reporter.error(fault),
        }
    }
    let Assembler {
        mut reporter,
        map,
        name,
        author,
    } = assembler;
    if map.lines.is_empty() {
        reporter.file_warning("there are no instructions".into());
    }
    let program = Program::new(words).named(name.unwrap_or_default(), author.unwrap_or_default());
    Ok(Assembly {
        warrior: Warrior::Rvm(program),
        warnings: reporter.finish()?,
        map,
    })
}

/// What is left of a line.
#[derive(Clone, Copy)]
struct Cursor<'a> {
    rest: &'a [u8],
    /// The offset in the file at which `rest` ends.
    end: usize,
}

impl<'a> Cursor<'a> {
    fn new(source: &'a Source, line: Span) -> Self {
        Self {
            rest: source.slice(line),
            end: line.end as usize,
        }
    }

    fn offset(&self) -> usize {
        self.end - self.rest.len()
    }

    fn since(&self, start: usize) -> Span {
        Span::new(start, self.offset())
    }

    /// Skips any mix of blanks and commas, and gives the offset of what follows.
    fn skip_separators(&mut self) -> usize {
        self.rest = text::skip_blanks(self.rest);
        while self.take(b',') {
            self.rest = text::skip_blanks(self.rest);
        }
        self.offset()
    }

    /// Takes `sign` if it is next, and gives whether it was.
    fn take(&mut self, sign: u8) -> bool {
        let is_next = self.rest.first() == Some(&sign);
        if is_next {
            self.rest = &self.rest[1..];
        }
        is_next
    }

    fn word(&mut self) -> &'a str {
        let (word, rest) = words::split_word(self.rest);
        self.rest = rest;
        str::from_utf8(word).unwrap_or_default()
    }

    fn at_end(&self) -> bool {
        matches!(self.rest, [] | [b'#', ..])
    }

    fn at_name(&self) -> bool {
        matches!(self.rest, [b'a'..=b'z' | b'A'..=b'Z' | b'_', ..])
    }

    fn expected(&self, what: &str) -> Fault {
        let start = self.offset();
        if self.at_end() {
            return Fault::new(
                Span::new(start, start),
                format!("expected {what}, but the line ends"),
            );
        }
        let (character, width) = words::first_character(self.rest);
        let length = width + words::split_word(&self.rest[width..]).0.len();
        let fault = Fault::new(
            Span::new(start, start + length),
            format!(
                "expected {what}, found `{}`",
                text::decode(&self.rest[..length.min(40)])
            ),
        );
        match character {
            ';' => fault.help("a comment starts with `#`"),
            _ if character.is_ascii_graphic() => fault,
            _ => Fault::stray(Span::new(start, start + width), character),
        }
    }

    fn number(&mut self, what: &str, range: RangeInclusive<i64>) -> Result<i64, Fault> {
        let before = *self;
        let sign = if self.take(b'-') { -1 } else { 1 };
        let word = self.word();
        let hex = word.strip_prefix("0x").or(word.strip_prefix("0X"));
        let digits = hex.unwrap_or(word);
        let radix = if hex.is_some() { 16 } else { 10 };
        if digits.is_empty() || !digits.chars().all(|digit| digit.is_digit(radix)) {
            return Err(before.expected(what));
        }
        let value =
            i64::from_str_radix(digits, radix).map_or(i64::MAX, |magnitude| sign * magnitude);
        within(value, range, self.since(before.offset()))
    }

    fn register(&mut self) -> Result<i64, Fault> {
        const WHAT: &str = "a register from `$0` to `$31`";
        let before = *self;
        if self.take(b'$')
            && let Ok(number @ 0..32) = self.word().parse()
        {
            return Ok(number);
        }
        Err(before.expected(WHAT))
    }

    fn parenthesis(&mut self, sign: u8) -> Result<(), Fault> {
        self.rest = text::skip_blanks(self.rest);
        if !self.take(sign) {
            return Err(self.expected(&format!("`{}`", char::from(sign))));
        }
        self.rest = text::skip_blanks(self.rest);
        Ok(())
    }
}

fn within(value: i64, range: RangeInclusive<i64>, span: Span) -> Result<i64, Fault> {
    if range.contains(&value) {
        return Ok(value);
    }
    Err(Fault::new(
        span,
        format!(
            "this is out of range: it must be from {} to {}",
            range.start(),
            range.end()
        ),
    ))
}

struct Assembler<'a> {
    reporter: Reporter<'a>,
    map: SourceMap,
    name: Option<&'a [u8]>,
    author: Option<&'a [u8]>,
}

impl<'a> Assembler<'a> {
    /// Takes a line's labels and comment, and gives its instruction if it has one.
    fn read_line(&mut self, mut line: Cursor<'a>, address: usize) -> Option<Cursor<'a>> {
        line.skip_separators();
        if line.take(b'#') {
            self.comment(line, address);
            return None;
        }
        loop {
            let start = line.skip_separators();
            let mut after = line;
            let label = after.word();
            let span = after.since(start);
            if !(line.at_name() && after.take(b':')) {
                return Some(line).filter(|line| !line.at_end());
            }
            if self.map.labels.insert(label.into(), address).is_some() {
                self.reporter.error(Fault::new(
                    span,
                    format!("the label `{label}` is already defined"),
                ));
            }
            line = after;
        }
    }

    fn comment(&mut self, mut comment: Cursor<'a>, address: usize) {
        comment.rest = text::skip_blanks(comment.rest);
        let directive = comment.word().to_ascii_lowercase();
        let has_colon = comment.take(b':');
        let argument = text::skip_blanks(comment.rest);
        if !has_colon && !argument.is_empty() && argument.len() == comment.rest.len() {
            return;
        }
        // The first one wins, since a later comment may well begin with the same word.
        match (directive.as_str(), argument.trim_ascii_end()) {
            ("break", []) => self.map.breakpoints.push(address),
            (_, []) => {}
            ("name", name) => self.name = self.name.or(Some(name)),
            ("author", author) => self.author = self.author.or(Some(author)),
            _ => {}
        }
    }

    fn encode(&mut self, line: &mut Cursor, address: usize) -> Result<Word, Fault> {
        let before = *line;
        let dot = if line.take(b'.') { "." } else { "" };
        if dot.is_empty() && !line.at_name() {
            return Err(before.expected("an instruction"));
        }
        let mnemonic = format!("{dot}{}", line.word());
        let is_written = |name: &str| name.eq_ignore_ascii_case(&mnemonic);
        let operation = Operation::ALL
            .iter()
            .find(|operation| is_written(operation.mnemonic()));

        let word = if let Some(&operation) = operation {
            let encoded = self.instruction(operation, line, address);
            encoded.map_err(|fault| with_syntax(fault, operation))?
        } else if is_written("nop") {
            0
        } else if is_written(".word") {
            line.skip_separators();
            line.number("a number", i32::MIN.into()..=u32::MAX.into())? as u32
        } else {
            let known = Operation::ALL.iter().map(|operation| operation.mnemonic());
            let suggestion = closest(&mnemonic, known.chain(["nop", ".word"]));
            let fault = Fault::new(
                line.since(before.offset()),
                format!("`{mnemonic}` is not an instruction"),
            );
            return Err(fault.suggest(suggestion));
        };
        line.skip_separators();
        if !line.at_end() {
            return Err(line.expected("the end of the line"));
        }
        Ok(Word(word))
    }

    /// Reads a label, and gives its offset from the instruction after the one at `address`.
    fn offset_of_label(
        &self,
        line: &mut Cursor,
        address: usize,
        range: RangeInclusive<i64>,
    ) -> Result<i64, Fault> {
        let start = line.offset();
        let label = line.word();
        let span = line.since(start);
        let Some(&target) = self.map.labels.get(label) else {
            let suggestion = closest(label, self.map.labels.keys().map(String::as_str));
            let fault = Fault::new(span, format!("the label `{label}` is not defined"));
            return Err(fault.suggest(suggestion));
        };
        within(target as i64 - (address as i64 + 1), range, span)
    }

    fn instruction(
        &mut self,
        operation: Operation,
        line: &mut Cursor,
        address: usize,
    ) -> Result<u32, Fault> {
        let mut word = operation.bits();
        for &operand in operation.operands() {
            let start = line.skip_separators();
            word |= match operand {
                Operand::Rs | Operand::Rt | Operand::Rd => operand.encode(line.register()?),
                Operand::Memory => {
                    let offset = if line.rest.starts_with(b"(") {
                        0
                    } else {
                        line.number("an offset", operand.range())?
                    };
                    line.parenthesis(b'(')?;
                    let base = line.register()?;
                    line.parenthesis(b')')?;
                    Operand::Signed.encode(offset) | Operand::Rs.encode(base)
                }
                Operand::Branch | Operand::Jump if line.at_name() => {
                    operand.encode(self.offset_of_label(line, address, operand.range())?)
                }
                _ => {
                    let value = line.number("a number", operand.range())?;
                    if operand == Operand::Either && value > i16::MAX.into() {
                        let message =
                            format!("{value} is sign-extended, so it acts as {}", value as i16);
                        self.reporter
                            .warning(Fault::new(line.since(start), message));
                    }
                    operand.encode(value)
                }
            };
        }
        Ok(word)
    }
}

/// Shows how an instruction is written, unless the fault has better advice.
fn with_syntax(fault: Fault, operation: Operation) -> Fault {
    if fault.help.is_some() {
        return fault;
    }
    let operands: Vec<_> = operation
        .operands()
        .iter()
        .map(|operand| operand.placeholder())
        .collect();
    fault.help(format!(
        "the form is `{} {}`",
        operation.mnemonic(),
        operands.join(", ")
    ))
}
