//! The DCoreWars assembler. It reads the lines into statements, finds the address of each, and
//! then expands each into its words.

mod advice;
mod cursor;
mod expand;
mod expression;
pub(super) mod forms;
mod layout;
mod read;
mod symbols;

use std::collections::{BTreeMap, HashSet};

use self::cursor::Cursor;
use self::expand::{Expander, Refusal};
use self::expression::Expression;
use self::read::{Body, DEFAULT_SCRATCH, Outline, Statement};
use self::symbols::Evaluator;
use super::{Program, Word};
use crate::diagnostic::{Fault, Reporter};
use crate::source::{Source, Span};
use crate::{Assembly, LoadError, SourceMap, Warrior, limits};

/// Assembles sources, with some constants that outrank their own.
#[derive(Clone, Debug, Default)]
pub struct Assembler {
    /// Those constants as they were typed.
    pub(crate) definitions: Vec<(String, String)>,
    given: BTreeMap<String, Expression>,
}

impl Assembler {
    /// Defines a constant, which takes the place of any `.equ` of that name.
    pub(crate) fn define(mut self, name: &str, text: &str) -> Result<Self, LoadError> {
        let mut whole_name = Cursor::over(name.as_bytes());
        if !whole_name.at_name() || whole_name.word() != name {
            return Err(LoadError::new(format!(
                "`{name}` is not a name that a constant can have"
            )));
        }
        let mut line = Cursor::over(text.as_bytes());
        line.skip_blanks();
        let expression = Expression::read_last(&mut line, 0).and_then(|expression| {
            line.finish()?;
            Ok(expression)
        });
        let explain =
            |fault: Fault| LoadError::new(format!("in the value of `{name}`: {}", fault.message));
        self.given.insert(name.into(), expression.map_err(explain)?);
        self.definitions.retain(|(earlier, _)| earlier != name);
        self.definitions.push((name.into(), text.into()));
        Ok(self)
    }

    /// The value of an expression, as a signed word.
    pub(crate) fn evaluate(&self, expression: &str) -> Result<i64, LoadError> {
        let source = format!(".word ({expression})");
        match self.assemble(source.as_bytes())?.warrior {
            Warrior::Rvm(program) if program.words().len() == 1 => {
                Ok(program.words()[0].0.cast_signed().into())
            }
            _ => Err(LoadError::new("expected an expression")),
        }
    }

    pub(crate) fn assemble(&self, bytes: &[u8]) -> Result<Assembly, LoadError> {
        let source = Source::new(bytes);
        let mut reporter = Reporter::new(&source);
        let outline = read::outline(&source, &self.given, &mut reporter);
        let mut evaluator = Evaluator::new(&outline.symbols);
        let mut output = Output {
            source: &source,
            outline: &outline,
            reporter,
            refused: HashSet::new(),
            words: Vec::new(),
            map: outline.map.clone(),
        };
        match layout::settle(&outline.statements, &mut evaluator) {
            Ok(()) => output.fill(&mut evaluator),
            Err(fault) => output.reporter.error(fault),
        }
        output.finish()
    }
}

/// Whether most of a text's statements are DCoreWars. `nop` proves nothing, since Redcode has it too.
pub(crate) fn is_the_language_of(bytes: &[u8]) -> bool {
    let source = Source::new(bytes);
    let outline = read::outline(&source, &BTreeMap::new(), &mut Reporter::new(&source));
    let mut lead = 0;
    for statement in &outline.statements {
        lead += match statement.body {
            Body::Broken => -1,
            Body::Machine { bits: 0, .. } => 0,
            _ => 1,
        };
    }
    lead > 0
}

/// The program as it is made, once every address is known.
struct Output<'a> {
    source: &'a Source,
    outline: &'a Outline<'a>,
    reporter: Reporter<'a>,
    /// A faulty constant is explained once, however often it is used.
    refused: HashSet<Span>,
    words: Vec<Word>,
    map: SourceMap,
}

impl<'a> Output<'a> {
    fn fill(&mut self, evaluator: &mut Evaluator<'a>) {
        let outline = self.outline;
        for (index, statement) in outline.statements.iter().enumerate() {
            if self.reporter.is_full() {
                return;
            }
            self.reporter.statement = statement.span;
            let end = evaluator.addresses[index + 1];
            let mut expander = Expander::new(evaluator, index);
            match expander.expand(&statement.body) {
                Ok(()) => self.add(statement, expander),
                Err(refusal) => self.refuse(refusal, Some(statement)),
            }
            // What a statement does not fill of its room is `nop`.
            self.words.resize(end, Word(0));
            self.map
                .lines
                .resize(end, self.source.quote(statement.span));
        }
        self.reporter.statement = Span::default();
        for failure in evaluator.failures_of_constants() {
            self.refuse(failure.into(), None);
        }
        for (label, statement) in outline.symbols.labels() {
            self.map
                .labels
                .insert(label.into(), evaluator.addresses[statement]);
        }
        let breakpoints = outline.breakpoints.iter();
        self.map.breakpoints = breakpoints
            .map(|&statement| evaluator.addresses[statement])
            .collect();
    }

    fn add(&mut self, statement: &Statement, expander: Expander) {
        if let Some(warning) = expander.warning {
            self.reporter.warning(warning);
        }
        if let Some(scratch) = expander.scratch {
            let is_first = self.map.scratch.is_empty();
            self.map.scratch.insert(self.words.len(), scratch.into());
            if is_first && scratch == DEFAULT_SCRATCH && self.outline.names_default_scratch {
                let message = format!("this overwrites `${scratch}`, which the program also uses");
                let fault = Fault::new(statement.span, message);
                self.reporter
                    .warning(fault.help("choose another register with `.scratch`"));
            }
        }
        self.words.extend(expander.words);
    }

    fn refuse(&mut self, refusal: Refusal, statement: Option<&Statement>) {
        let fault = match refusal {
            Refusal::Fault(fault) => match statement {
                Some(statement) => advice::with_form(fault, statement.form),
                None => fault,
            },
            Refusal::Failure(failure) => {
                if self.refused.len() > limits::DIAGNOSTICS || !self.refused.insert(failure.span) {
                    return;
                }
                let is_target =
                    statement.is_some_and(|statement| statement.body.has_target_at(failure.span));
                failure.explain(&self.outline.symbols, is_target)
            }
        };
        self.reporter.error(fault);
    }

    fn finish(mut self) -> Result<Assembly, LoadError> {
        if self.words.is_empty() && !self.reporter.has_errors() {
            self.reporter.no_instructions();
        }
        self.map.extent = 0..self.source.text.len();
        let name = self.outline.name.unwrap_or_default();
        let author = self.outline.author.unwrap_or_default();
        Ok(Assembly {
            warrior: Warrior::Rvm(Program::new(self.words).named(name, author)),
            warnings: self.reporter.finish(&self.map)?,
            departures: Vec::new(),
            map: self.map,
        })
    }
}
