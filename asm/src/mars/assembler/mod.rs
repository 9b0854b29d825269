//! The Redcode assembler. It works in pMARS's three stages, since most of the language's
//! oddities follow from which stage sees what:
//!
//! 1. [`read`] cuts the file into lines of tokens, and finds where the source starts and stops.
//! 2. [`expand`] defines labels and EQUs, unrolls FOR and checks `;assert`, top to bottom.
//! 3. [`encode`] replaces the names that were defined later, and evaluates the operands.

mod departures;
mod encode;
mod expand;
mod expression;
mod formula;
mod presets;
mod read;
mod symbols;
mod token;

pub use departures::LONGEST_LINE;
pub use formula::Formula;
pub use read::split_warriors;
pub(crate) use token::Keyword;

use self::expression::Registers;
use self::symbols::Symbols;
use super::{Dialect, PMARS_VERSION, Program, Rules};
use crate::diagnostic::{Fault, Reporter};
use crate::source::Source;
use crate::words;
use crate::{Assembly, LoadError, SourceMap, Warrior, limits};

/// Everything besides its text that decides what a source assembles to.
#[derive(Clone, Debug)]
pub struct Assembler {
    rules: Rules,
    warriors: usize,
    rounds: u32,
    registers: Box<Registers>,
    pub(crate) definitions: Vec<(String, String)>,
    /// Whether a source is assembled again, to say which rules would suit one that fails, or that
    /// pMARS could not read it.
    gives_hints: bool,
}

/// A constant's name, how to get its value, and what it means.
type Predefined = (&'static str, fn(&Assembler) -> i64, &'static str);

/// The constants that every source has.
#[rustfmt::skip]
pub(crate) const PREDEFINED: [Predefined; 11] = [
    ("CORESIZE", |it| it.rules.core_size.into(), "The cells in the core."),
    ("MAXPROCESSES", |it| it.rules.processes.into(), "The most processes of one warrior."),
    ("MAXCYCLES", |it| it.rules.cycles as i64, "The cycles until a tie."),
    ("MAXLENGTH", |it| it.rules.length.into(), "The most instructions in a warrior."),
    ("MINDISTANCE", |it| it.rules.distance.into(), "The least distance between warriors."),
    ("PSPACESIZE", |it| it.rules.pspace.into(), "The cells of p-space."),
    ("READLIMIT", |it| it.rules.read_limit.into(), "The cells that a process can read."),
    ("WRITELIMIT", |it| it.rules.write_limit.into(), "The cells that a process can write."),
    ("WARRIORS", |it| it.warriors as i64, "The warriors in the match."),
    ("ROUNDS", |it| it.rounds.into(), "The rounds of the match."),
    ("VERSION", |_| PMARS_VERSION, "The version of pMARS that is followed."),
];

/// What the stages share while they work on one source.
struct Context<'a> {
    rules: &'a Rules,
    source: &'a Source,
    symbols: Symbols,
    registers: Registers,
    reporter: Reporter<'a>,
    map: SourceMap,
    objections: Objections,
}

/// The errors that other rules might not give.
#[derive(Clone, Copy, Default, PartialEq)]
struct Objections {
    assertion: bool,
    dialect: bool,
    length: bool,
}

impl Assembler {
    /// Assembles each source as the first of two warriors, in a match of one round.
    pub fn new(rules: Rules) -> Self {
        Self {
            rules,
            warriors: 0,
            rounds: 1,
            registers: Box::default(),
            definitions: Vec::new(),
            gives_hints: true,
        }
        .seated(0, 2)
    }

    /// Assembles for the seat numbered `seat`, from 0, in a match of `warriors`.
    ///
    /// As in pMARS, the first warrior finds their number in the registers W and S.
    #[must_use]
    pub fn seated(self, seat: usize, warriors: usize) -> Self {
        let registers = if seat == 0 {
            Registers::scoring(warriors, warriors)
        } else {
            Registers::default()
        };
        Self {
            warriors,
            registers: Box::new(registers),
            ..self
        }
    }

    /// Starts with the registers that checking pMARS's score formula leaves for the first warrior.
    #[must_use]
    pub fn after_formula(self, formula: &Formula) -> Self {
        Self {
            registers: Box::new(formula.registers.clone()),
            ..self
        }
    }

    /// Sets the value of `ROUNDS`.
    #[must_use]
    pub fn rounds(self, rounds: u32) -> Self {
        Self { rounds, ..self }
    }

    /// See [`Loader::without_hints`](crate::Loader::without_hints).
    #[must_use]
    pub(crate) fn without_hints(self) -> Self {
        Self {
            gives_hints: false,
            ..self
        }
    }

    /// The value of an expression, which may use the predefined constants and the defined ones.
    pub(crate) fn evaluate(&self, expression: &str) -> Result<i64, LoadError> {
        // A PIN is the one value that is not reduced modulo the core size. Only '94 has it.
        let mut assembler = self.clone().without_hints();
        assembler.rules.dialect = Dialect::Icws94;
        let source = format!("pin {expression}\ndat 0, 0");
        let warrior = assembler.assemble(source.as_bytes())?.warrior;
        let pin = warrior.as_redcode().and_then(Program::pin);
        pin.ok_or_else(|| LoadError::new("expected an expression"))
    }

    /// Defines an EQU, which takes the place of any of that name in the source.
    pub fn define(mut self, name: &str, text: &str) -> Result<Self, LoadError> {
        let is_word = words::split_word(name.as_bytes()).1.is_empty();
        if !is_word || !name.starts_with(|first: char| !first.is_ascii_digit()) {
            return Err(LoadError::new(format!(
                "`{name}` is not a name that an EQU can have"
            )));
        }
        if Keyword::from_name(name).is_some()
            || self.predefined().iter().any(|&(taken, _)| taken == name)
        {
            return Err(LoadError::new(format!("`{name}` is a reserved name")));
        }
        self.definitions.retain(|(earlier, _)| earlier != name);
        self.definitions.push((name.into(), text.into()));
        Ok(self)
    }

    /// The rules that it assembles for.
    pub fn rules(&self) -> &Rules {
        &self.rules
    }

    fn predefined(&self) -> [(&'static str, i64); 11] {
        PREDEFINED.map(|(name, value, _)| (name, value(self)))
    }

    pub(crate) fn assemble(&self, bytes: &[u8]) -> Result<Assembly, LoadError> {
        self.rules.check(1).map_err(LoadError::new)?;
        let source = Source::new(bytes);
        match self.run(&source, limits::EXPANSION_WORK) {
            (Ok(mut assembly), _) => {
                if self.gives_hints
                    && source.text != bytes
                    && !self.reads_verbatim(bytes, &assembly)
                {
                    assembly.departures.insert(0, departures::of_encoding());
                }
                Ok(assembly)
            }
            (Err(error), objections) if self.gives_hints && objections != Objections::default() => {
                let Some(name) = self.fitting_preset(&source) else {
                    return Err(error);
                };
                let help = format!("it assembles under other rules: try `--rules {name}`");
                Err(error.with_help(help).with_fitting_rules(Some(name)))
            }
            (Err(error), _) => Err(error),
        }
    }

    /// Whether a file's `bytes` give the same code when nothing that an editor did is undone.
    fn reads_verbatim(&self, bytes: &[u8], assembly: &Assembly) -> bool {
        let (verbatim, _) = self.run(&Source::verbatim(bytes.into()), limits::EXPANSION_WORK);
        verbatim.is_ok_and(|verbatim| verbatim.warrior.digest() == assembly.warrior.digest())
    }

    /// Runs the three stages, within a limit of `work`.
    fn run(&self, source: &Source, work: usize) -> (Result<Assembly, LoadError>, Objections) {
        let mut context = Context {
            rules: &self.rules,
            source,
            symbols: Symbols::new(&self.predefined(), &self.definitions, work),
            registers: (*self.registers).clone(),
            reporter: Reporter::new(source),
            map: SourceMap::default(),
            objections: Objections::default(),
        };
        let file = read::read(source, &mut context.symbols.names, &mut context.reporter);
        let mut presets = Rules::PRESETS.iter().map(|&(name, _)| name);
        context.map.named_rules =
            presets.find(|name| name.as_bytes().eq_ignore_ascii_case(file.hill));
        context.map.extent = file.extent.clone();
        if let Some(span) = file.second_warrior {
            let fault = Fault::new(
                span,
                "a second warrior seems to start here, but a file gives only one",
            );
            context
                .reporter
                .warning(fault.help("put each in a file of its own"));
        }
        let statements = expand::expand(&mut context, &file.lines);
        let program = statements.map(|statements| encode::encode(&mut context, &statements));
        let Context {
            mut reporter,
            mut map,
            symbols,
            objections,
            ..
        } = context;
        map.labels = symbols.labels();
        departures::check_warnings(&mut reporter);
        let mut departures = std::mem::take(&mut reporter.departures);
        departures.sort_by_key(|departure| departure.line());
        let assembly = reporter.finish(&map).and_then(|warnings| {
            let program = program.expect("expansion gives up only after an error")?;
            Ok(Assembly {
                warrior: Warrior::Mars(program.named(file.name, file.author)),
                warnings,
                departures,
                map,
            })
        });
        (assembly, objections)
    }
}
