//! Changes to the text of Redcode, of the kind that its author might make.

use ferromars_asm::Loader;
use ferromars_asm::mars::{Mode, Modifier, Opcode};
use rand::RngExt;
use rand::seq::IndexedRandom;

use super::frozen::{Region, thawed};
use super::outline::{Constant, Operand, Outline, Span, Statement};
use crate::Random;
use crate::evolve::chance::{Change, any_mode, any_opcode, nudge, some_of};
use crate::tune::Range;

/// What to put in place of some spans, which do not overlap and are in order.
type Edits = Vec<(Span, String)>;

type Make = fn(&mut Editor) -> Option<Edits>;

const CHANGES: &[Change<Make>] = &[
    (70, "a new constant", |it| it.redraw_constant()),
    (8, "a nudged constant", |it| it.nudge_constant()),
    (14, "a new field", |it| it.redraw_field()),
    (6, "a nudged field", |it| it.nudge_field()),
    (16, "a new mode", |it| it.change_mode()),
    (4, "a new modifier", |it| it.change_modifier()),
    (4, "a new opcode", |it| it.change_opcode()),
    (8, "a new operand", |it| it.replace_operand()),
    (3, "a new line", |it| it.replace_line()),
    (3, "an inserted line", |it| it.insert_line()),
    (3, "a repeated line", |it| it.repeat_line()),
    (3, "a deleted line", |it| it.delete_line()),
    (2, "two lines swapped", |it| it.swap_lines()),
];

/// What changes need to know besides the text.
#[derive(Clone, Debug)]
pub(super) struct Context {
    /// Works out the lists after `;vary`.
    pub calculator: Loader,
    pub core_size: u32,
    pub frozen: Vec<Region>,
}

impl Context {
    /// Makes one change or a few, and gives their names.
    pub fn mutate(&self, text: &mut Vec<u8>, random: &mut Random) -> String {
        some_of(CHANGES, random, |change, random| {
            let outline = thawed(text, &self.frozen).ok()?;
            let edits = change(&mut self.editor(text, &outline, random))?;
            apply(text, edits);
            Some(())
        })
    }

    /// Draws every constant that has a `;vary`.
    pub fn draw_constants(&self, text: &mut Vec<u8>, random: &mut Random) {
        let outline = Outline::new(text);
        let mut editor = self.editor(text, &outline, random);
        let draw = |constant: &Constant| Some((constant.value.clone(), editor.draw(constant)?));
        let edits = outline.constants.iter().filter_map(draw).collect();
        apply(text, edits);
    }

    fn editor<'a>(
        &'a self,
        text: &'a [u8],
        outline: &'a Outline,
        random: &'a mut Random,
    ) -> Editor<'a> {
        Editor {
            context: self,
            text,
            outline,
            random,
        }
    }
}

/// Makes the edits. What comes next on a line stays in its column, where blanks allow.
fn apply(text: &mut Vec<u8>, edits: Edits) {
    for (mut span, mut new) in edits.into_iter().rev() {
        let rest = &text[span.end..];
        let word = rest.iter().take_while(|byte| !byte.is_ascii_whitespace());
        let word = String::from_utf8_lossy(&rest[..word.count()]).into_owned();
        let blanks = rest.iter().skip(word.len());
        let blanks = blanks.take_while(|&&byte| byte == b' ').count();
        if blanks > 1
            && word.is_ascii()
            && !new.contains('\n')
            && !text[span.clone()].contains(&b'\n')
        {
            let wanted = (span.len() + blanks).saturating_sub(new.len()).max(1);
            new += &(word.clone() + &" ".repeat(wanted));
            span.end += word.len() + blanks;
        }
        text.splice(span, new.into_bytes());
    }
}

struct Editor<'a> {
    context: &'a Context,
    text: &'a [u8],
    /// Of what may change.
    outline: &'a Outline,
    random: &'a mut Random,
}

impl<'a> Editor<'a> {
    // Changes to numbers.

    fn redraw_constant(&mut self) -> Option<Edits> {
        let constant = self.outline.constants.choose(self.random)?;
        let value = self.draw(constant).or_else(|| {
            // A small one is a count or an offset, and any other number would be nonsense.
            const SMALL: u64 = 16;
            let old = self.number(&constant.value)?;
            (old.unsigned_abs() > SMALL).then(|| self.any_number())
        })?;
        Some(vec![(constant.value.clone(), value)])
    }

    fn nudge_constant(&mut self) -> Option<Edits> {
        let constant = self.outline.constants.choose(self.random)?;
        let old = self.number(&constant.value)?;
        let new = old + nudge(self.random);
        let is_allowed = match self.choices(constant) {
            Some(range) => range.texts.is_empty() && range.number_of(new).is_some(),
            // It is pasted in as text, where a new sign might not fit.
            None => (new < 0) == (old < 0),
        };
        is_allowed.then(|| vec![(constant.value.clone(), new.to_string())])
    }

    /// Only a bare number is replaced, since a name says what the author meant.
    fn redraw_field(&mut self) -> Option<Edits> {
        let expression = &self.operand()?.expression;
        self.number(expression)?;
        Some(vec![(expression.clone(), self.any_number())])
    }

    fn nudge_field(&mut self) -> Option<Edits> {
        let expression = &self.operand()?.expression;
        let step = nudge(self.random);
        if let Some(old) = self.number(expression) {
            return Some(vec![(expression.clone(), (old + step).to_string())]);
        }
        // An offset that it ends in is changed, so that offsets do not pile up.
        let sign = expression
            .clone()
            .rfind(|&at| b"+-".contains(&self.text[at]));
        let offset = sign.map(|sign| sign..expression.end);
        let offset = offset.and_then(|span| Some((self.number(&span)?, span)));
        let (old, span) = offset.unwrap_or((0, expression.end..expression.end));
        let new = match old + step {
            0 => String::new(),
            new => format!("{new:+}"),
        };
        Some(vec![(span, new)])
    }

    // Changes to one line.

    fn change_mode(&mut self) -> Option<Edits> {
        let mode = self.operand()?.mode.clone();
        Some(vec![(mode, self.any_mode())])
    }

    fn change_modifier(&mut self) -> Option<Edits> {
        let operation = &self.statement()?.operation;
        let modifier = format!(".{}", Modifier::ALL.choose(self.random)?);
        let span = operation.start + "mov".len()..operation.end;
        Some(vec![(span, self.in_case_of(operation, modifier))])
    }

    fn change_opcode(&mut self) -> Option<Edits> {
        let operation = &self.statement()?.operation;
        let new = self.any_operation();
        Some(vec![(operation.clone(), self.in_case_of(operation, new))])
    }

    fn replace_operand(&mut self) -> Option<Edits> {
        let statement = self.statement()?;
        let new = self.any_operand();
        Some(vec![
            match statement.operands.get(self.random.random_range(0..2)) {
                Some(old) => (old.mode.start..old.expression.end, new),
                None => (statement.code.end..statement.code.end, format!(", {new}")),
            },
        ])
    }

    fn replace_line(&mut self) -> Option<Edits> {
        let statement = self.statement()?;
        Some(vec![(
            statement.code.clone(),
            self.any_instruction(statement),
        )])
    }

    // Changes to the order of lines.

    fn insert_line(&mut self) -> Option<Edits> {
        let statement = self.statement()?;
        let new = self.any_instruction(statement);
        self.line_after(statement, &new)
    }

    fn repeat_line(&mut self) -> Option<Edits> {
        let statement = self.statement()?;
        self.line_after(statement, self.at(&statement.code)?)
    }

    /// Its label and its comment stay.
    fn delete_line(&mut self) -> Option<Edits> {
        let Statement { line, code, .. } = self.statement()?.clone();
        let is_bare = self.text[line.clone()].trim_ascii().len() == code.len();
        Some(vec![(if is_bare { line } else { code }, String::new())])
    }

    /// The labels stay where they were.
    fn swap_lines(&mut self) -> Option<Edits> {
        let first = self.statement()?;
        let mut statements = self.outline.statements.iter();
        let second = statements.find(|it| it.line.start == first.line.end)?;
        Some(vec![
            (first.code.clone(), self.at(&second.code)?.into()),
            (second.code.clone(), self.at(&first.code)?.into()),
        ])
    }

    /// A new line with some `code`, which is indented and ended as the `statement` before it.
    fn line_after(&self, statement: &Statement, code: &str) -> Option<Edits> {
        let Statement { line, .. } = statement;
        let blank = |&byte: &u8| if byte == b'\t' { '\t' } else { ' ' };
        let margin = self.text[line.start..statement.code.start].iter();
        let margin: String = margin.map(blank).collect();
        let is_its_end = |end: &&str| self.text[line.clone()].ends_with(end.as_bytes());
        let end = ["\r\n", "\n"].into_iter().find(is_its_end)?;
        Some(vec![(line.end..line.end, format!("{margin}{code}{end}"))])
    }

    // Reading.

    fn at(&self, span: &Span) -> Option<&'a str> {
        str::from_utf8(&self.text[span.clone()]).ok()
    }

    fn number(&self, span: &Span) -> Option<i64> {
        self.at(span)?.parse::<i32>().ok().map(i64::from)
    }

    /// A `;vary` that makes no sense is only a comment.
    fn choices(&self, constant: &Constant) -> Option<Range> {
        let list = self.at(constant.choices.as_ref()?)?;
        Range::of_list(list, &self.context.calculator).ok()
    }

    fn in_case_of(&self, span: &Span, word: String) -> String {
        match self.text[span.start].is_ascii_uppercase() {
            true => word,
            false => word.to_ascii_lowercase(),
        }
    }

    // Choices at random.

    fn draw(&mut self, constant: &Constant) -> Option<String> {
        let range = self.choices(constant)?;
        Some(range.setting(range.draw(self.random)).into_text())
    }

    fn statement(&mut self) -> Option<&'a Statement> {
        self.outline.statements.choose(self.random)
    }

    fn operand(&mut self) -> Option<&'a Operand> {
        self.statement()?.operands.choose(self.random)
    }

    /// One that is laid out `like` another.
    fn any_instruction(&mut self, like: &Statement) -> String {
        let operation = self.any_operation();
        let operation = self.in_case_of(&like.operation, operation);
        let width = like.operands[0].mode.start - like.code.start;
        let width = width.saturating_sub(1);
        format!(
            "{operation:width$} {}, {}",
            self.any_operand(),
            self.any_operand()
        )
    }

    fn any_operation(&mut self) -> String {
        match any_opcode(self.random) {
            Opcode::Mov if self.random.random() => "MOV.I".into(),
            opcode @ (Opcode::Djn | Opcode::Jmz) if self.random.random() => format!("{opcode}.F"),
            opcode => opcode.to_string(),
        }
    }

    /// One that points at a label, near its own line, or anywhere.
    fn any_operand(&mut self) -> String {
        let label = self.outline.labels.choose(self.random);
        let expression = match (
            self.random.random_range(0..10),
            label.and_then(|it| self.at(it)),
        ) {
            (0..3, Some(label)) => label.into(),
            (0..5, _) => nudge(self.random).to_string(),
            _ => self.any_number(),
        };
        self.any_mode() + &expression
    }

    fn any_mode(&mut self) -> String {
        match any_mode(self.random) {
            Mode::Direct => String::new(),
            mode => mode.to_string(),
        }
    }

    fn any_number(&mut self) -> String {
        let number = self.random.random_range(1..self.context.core_size.max(2));
        number.to_string()
    }
}
