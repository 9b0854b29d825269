//! From lines to statements, labels and constants. No expression is worked out yet.

use std::collections::BTreeMap;

use super::advice;
use super::cursor::Cursor;
use super::expression::Expression;
use super::forms::{Comparison, Form, Shape};
use super::symbols::Symbols;
use crate::SourceMap;
use crate::diagnostic::{Fault, Reporter};
use crate::rvm::isa::Operand;
use crate::rvm::names::{self, REGISTERS, SYSTEM_CALLS};
use crate::rvm::{Operation, Program};
use crate::source::{Source, Span};

/// `$k0`, which MIPS programs leave alone. MIPS's own choice, `$1`, is the system call's here.
pub(super) const DEFAULT_SCRATCH: u8 = 26;

/// All that a source says.
#[derive(Default)]
pub(super) struct Outline<'a> {
    pub statements: Vec<Statement>,
    pub symbols: Symbols,
    pub name: Option<&'a [u8]>,
    pub author: Option<&'a [u8]>,
    /// The indices of the statements that are marked `# break`.
    pub breakpoints: Vec<usize>,
    pub names_default_scratch: bool,
    /// The part that needs no addresses.
    pub map: SourceMap,
}

/// A line that gives words.
pub(super) struct Statement {
    pub span: Span,
    pub form: Option<Form>,
    pub body: Body,
}

pub(super) enum Body {
    Machine {
        /// The word, but for its immediate.
        bits: u32,
        immediate: Option<(Operand, Expression)>,
    },
    LoadImmediate(u8, Expression),
    LoadAddress(u8, Expression),
    Compare(Box<Compare>),
    Words(Vec<Expression>),
    Space(Expression),
    /// Its fault has been reported.
    Broken,
}

pub(super) struct Compare {
    pub comparison: Comparison,
    pub left: u8,
    pub right: Comparand,
    pub target: Expression,
    pub scratch: u8,
}

pub(super) enum Comparand {
    Register(u8),
    Value(Expression),
}

impl Body {
    /// The fewest words that it can take.
    pub fn least_length(&self) -> usize {
        match self {
            Self::Words(values) => values.len(),
            Self::Space(_) => 0,
            _ => 1,
        }
    }

    /// Whether `span` is in an operand that names a place in the program.
    pub fn has_target_at(&self, span: Span) -> bool {
        let target = match self {
            Self::Machine {
                immediate: Some((Operand::Branch | Operand::Jump, target)),
                ..
            }
            | Self::LoadAddress(_, target) => target,
            Self::Compare(compare) => &compare.target,
            _ => return false,
        };
        target.span.contains(span)
    }
}

/// Reads a source, in which the `given` constants outrank its own.
pub(super) fn outline<'a>(
    source: &'a Source,
    given: &BTreeMap<String, Expression>,
    reporter: &mut Reporter,
) -> Outline<'a> {
    let mut reader = Reader {
        outline: Outline::default(),
        reporter,
        given,
        scratch: DEFAULT_SCRATCH,
    };
    let mut length = 0;
    for &line in &source.lines {
        let Some(statement) = reader.read_line(Cursor::new(source, line)) else {
            continue;
        };
        length += statement.body.least_length();
        reader.outline.statements.push(statement);
        // The layout will say so.
        if length > Program::MAX_LENGTH {
            break;
        }
    }
    for (name, value) in given {
        if !reader.outline.symbols.has(name) {
            reader
                .outline
                .symbols
                .add_constant(name, value.clone(), true);
        }
    }
    reader.outline
}

struct Reader<'a, 'r, 's> {
    outline: Outline<'a>,
    reporter: &'r mut Reporter<'s>,
    given: &'r BTreeMap<String, Expression>,
    scratch: u8,
}

impl<'a> Reader<'a, '_, '_> {
    /// The index of the statement that is being read, or else of the next.
    fn here(&self) -> usize {
        self.outline.statements.len()
    }

    fn read_line(&mut self, mut line: Cursor<'a>) -> Option<Statement> {
        line.skip_separators();
        if line.take("#") {
            self.comment(line);
            return None;
        }
        self.labels(&mut line);
        if line.at_end() {
            return None;
        }
        let start = line.offset();
        let form = Form::named({ line }.mnemonic());
        let body = match form {
            // Advice is slow to find, and nobody would see it.
            _ if self.reporter.is_full() => Ok(Some(Body::Broken)),
            Some(form) => self.statement(form, &mut line),
            None => Err(self.unknown(line)),
        };
        let body = body.unwrap_or_else(|fault| {
            self.reporter.error(fault);
            Some(Body::Broken)
        })?;
        Some(Statement {
            span: line.since(start),
            form,
            body,
        })
    }

    fn labels(&mut self, line: &mut Cursor) {
        loop {
            let start = line.skip_separators();
            let mut after = *line;
            let label = after.word();
            let span = after.since(start);
            if !(line.at_name() && after.take(":")) {
                return;
            }
            if self.outline.symbols.has(label) {
                self.reporter.error(Fault::new(
                    span,
                    format!("the label `{label}` is already defined"),
                ));
            } else if self.given.contains_key(label) {
                self.reporter.error(Fault::new(
                    span,
                    format!("`{label}` is a label, so it cannot be given a value"),
                ));
            }
            self.outline.symbols.add_label(label, self.here());
            *line = after;
        }
    }

    fn comment(&mut self, mut comment: Cursor<'a>) {
        comment.skip_blanks();
        let start = comment.offset();
        let directive = comment.word().to_ascii_lowercase();
        let span = comment.since(start);
        let has_colon = comment.take(":");
        let has_blank = comment.skip_blanks();
        let argument = comment.rest.trim_ascii_end();
        let kept = match directive.as_str() {
            "break" if argument.is_empty() => return self.outline.breakpoints.push(self.here()),
            _ if argument.is_empty() || !(has_colon || has_blank) => return,
            "name" => &mut self.outline.name,
            "author" => &mut self.outline.author,
            _ => return,
        };
        // The first one wins, since a later comment may well begin with the same word.
        let first = *kept.get_or_insert(argument);
        if first != argument {
            let first = crate::text::clipped(&crate::text::printable(first));
            let message = format!(
                "this is ignored, since an earlier comment has made the {directive} `{first}`"
            );
            let help = format!("reword whichever of the two is not the {directive}");
            self.reporter.warning(Fault::new(span, message).help(help));
        }
    }

    fn unknown(&mut self, mut line: Cursor) -> Fault {
        if !line.at_name() && !line.is_at(".") {
            return line.expected("an instruction");
        }
        let start = line.offset();
        let word = line.mnemonic();
        // Then its uses are not reported too.
        if advice::is_label(word, line) && !self.outline.symbols.has(word) {
            self.outline.symbols.add_label(word, self.here());
        }
        let fault = Fault::new(line.since(start), format!("`{word}` is not an instruction"));
        advice::for_mnemonic(fault, word, line)
    }

    /// Gives nothing for a directive that has no words.
    fn statement(&mut self, form: Form, line: &mut Cursor) -> Result<Option<Body>, Fault> {
        line.mnemonic();
        let body = self.operands(form.shape, line);
        let body = body.map_err(|fault| advice::with_form(fault, Some(form)))?;
        { *line }.finish()?;
        Ok(body)
    }

    fn operands(&mut self, shape: Shape, line: &mut Cursor) -> Result<Option<Body>, Fault> {
        Ok(Some(match shape {
            Shape::Machine(branch @ (Operation::Beq | Operation::Bne), [_, _, _])
                if has_value_second(*line) =>
            {
                let comparison = Comparison {
                    test: None,
                    is_swapped: false,
                    branch,
                };
                self.compare(comparison, line)?
            }
            Shape::Machine(operation, operands) => self.machine(operation, operands, line)?,
            Shape::LoadImmediate => self.load_immediate(line)?,
            Shape::LoadAddress => Body::LoadAddress(self.register(line)?, self.last_value(line)?),
            Shape::Compare(comparison) => self.compare(comparison, line)?,
            Shape::Words => self.words(line)?,
            Shape::Space => Body::Space(self.last_value(line)?),
            Shape::Constant => return self.constant(line).map(|()| None),
            Shape::Scratch => return self.choose_scratch(line).map(|()| None),
        }))
    }

    /// A register that is an operand by itself.
    fn register(&mut self, line: &mut Cursor) -> Result<u8, Fault> {
        let number = self.base_register(line)?;
        line.end_operand()?;
        Ok(number)
    }

    fn base_register(&mut self, line: &mut Cursor) -> Result<u8, Fault> {
        line.skip_separators();
        let before = *line;
        let name = if line.take("$") { line.word() } else { "" };
        let named = names::register_named(name);
        let numbered = name.parse().ok().filter(|&number| number < 32);
        let number = named
            .or(numbered)
            .ok_or_else(|| advice::for_register(before))?;
        if named.is_some() {
            let number = usize::from(number);
            self.outline
                .map
                .register_names
                .insert(number, REGISTERS[number]);
        }
        self.outline.names_default_scratch |= number == DEFAULT_SCRATCH;
        Ok(number)
    }

    fn last_value(&self, line: &mut Cursor) -> Result<Expression, Fault> {
        line.skip_separators();
        Expression::read_last(line, self.here())
    }

    fn machine(
        &mut self,
        operation: Operation,
        operands: &[Operand],
        line: &mut Cursor,
    ) -> Result<Body, Fault> {
        let mut bits = operation.bits();
        let mut immediate = None;
        for &operand in operands {
            match operand {
                Operand::Rs | Operand::Rt | Operand::Rd => {
                    bits |= operand.encode(self.register(line)?.into())
                }
                Operand::Memory => {
                    line.skip_separators();
                    let mut ahead = *line;
                    let is_at_base = ahead.require("(").is_ok() && ahead.is_at("$");
                    if !is_at_base {
                        immediate = Some((Operand::Signed, self.last_value(line)?));
                    }
                    line.require("(")?;
                    bits |= Operand::Rs.encode(self.base_register(line)?.into());
                    line.require(")")?;
                }
                _ => immediate = Some((operand, self.last_value(line)?)),
            }
        }
        Ok(Body::Machine { bits, immediate })
    }

    fn load_immediate(&mut self, line: &mut Cursor) -> Result<Body, Fault> {
        let register = self.register(line)?;
        let value = self.last_value(line)?;
        // That is where a real MIPS takes it.
        if register == 2
            && value
                .as_name()
                .is_some_and(|name| SYSTEM_CALLS.contains(&name))
        {
            let fault = Fault::new(
                value.span,
                "`syscall` takes its number from `$1`, not from `$2` or `$v0`",
            );
            self.reporter.warning(fault);
        }
        Ok(Body::LoadImmediate(register, value))
    }

    fn compare(&mut self, comparison: Comparison, line: &mut Cursor) -> Result<Body, Fault> {
        let left = self.register(line)?;
        line.skip_separators();
        let right = if line.is_at("$") {
            Comparand::Register(self.register(line)?)
        } else {
            Comparand::Value(Expression::read_in_list(line, self.here())?)
        };
        Ok(Body::Compare(Box::new(Compare {
            comparison,
            left,
            right,
            target: self.last_value(line)?,
            scratch: self.scratch,
        })))
    }

    fn words(&self, line: &mut Cursor) -> Result<Body, Fault> {
        let mut values = Vec::new();
        line.skip_separators();
        while values.is_empty() || !line.at_end() {
            values.push(Expression::read_in_list(line, self.here())?);
            if values.len() > Program::MAX_LENGTH {
                return Err(Fault::new(line.since(line.offset()), Program::too_long()));
            }
            line.skip_separators();
        }
        Ok(Body::Words(values))
    }

    fn constant(&mut self, line: &mut Cursor) -> Result<(), Fault> {
        let start = line.skip_separators();
        if !line.at_name() {
            return Err(line.expected("a name"));
        }
        let name = line.word();
        if self.outline.symbols.has(name) {
            let fault = Fault::new(line.since(start), format!("`{name}` is already defined"));
            return Err(fault.help("a name has one value throughout"));
        }
        line.end_operand()?;
        let own = self.last_value(line)?;
        self.outline
            .map
            .constants
            .insert(name.into(), own.span.range());
        let given = self.given.get(name);
        self.outline
            .symbols
            .add_constant(name, given.cloned().unwrap_or(own), given.is_some());
        Ok(())
    }

    fn choose_scratch(&mut self, line: &mut Cursor) -> Result<(), Fault> {
        let start = line.skip_separators();
        let was_named = self.outline.names_default_scratch;
        let register = self.register(line)?;
        self.outline.names_default_scratch = was_named;
        if register == 0 {
            return Err(Fault::new(line.since(start), "`$0` cannot hold anything"));
        }
        self.scratch = register;
        Ok(())
    }
}

/// Whether a register comes next, and then something else that is not the last operand.
fn has_value_second(mut line: Cursor) -> bool {
    line.skip_separators();
    line.take("$");
    line.word();
    line.skip_separators();
    let is_value = !line.is_at("$") && !line.at_end();
    is_value && (Expression::read_in_list(&mut line, 0).is_err() || line.finish().is_err())
}
