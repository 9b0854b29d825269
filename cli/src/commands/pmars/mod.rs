//! `ferromars pmars`: pMARS 0.9.4's options, output and exit codes.

mod arguments;
mod diagnostics;
mod listing;
mod option_file;
mod results;

use std::ffi::OsString;
use std::io;
use std::process::ExitCode;

use anyhow::{Context, Result, bail};
use ferromars_asm::mars::{self, Assembler, Dialect, Formula, Program, Rules};
use ferromars_asm::{Assembly, Loader, Warrior};
use ferromars_engine::mars::{Mars, Placement};
use ferromars_engine::{Arena, Contest, Outcomes};
use ferromars_league::{Entry, preferred_engine, random_seed};

use self::arguments::{Arguments, Input};
pub use self::option_file::fill_in_from_file;
use self::results::Results;
use crate::commands::asm::write_listing;
use crate::failure;
use crate::output::{self, messages};

/// Clients look for `pMARS` and its version in the first line that they get.
const VERSION: &str = concat!(
    "pMARS v0.9.4 compatible: ferromars ",
    env!("CARGO_PKG_VERSION")
);
const USAGE: &str = include_str!("usage.txt");
const BAD_COMMAND_LINE: u8 = 2;
const BAD_WARRIOR: u8 = 3;

pub fn run(words: &[OsString]) -> ExitCode {
    let arguments = match Arguments::parse(words) {
        Ok(arguments) => arguments,
        Err(error) => return fail(&error, BAD_COMMAND_LINE),
    };
    if arguments.wants_help || arguments.wants_version {
        let usage = if arguments.wants_help { USAGE } else { "" };
        return match output::print(|out| write!(out, "{VERSION}\n{usage}")) {
            Ok(()) => ExitCode::SUCCESS,
            Err(error) => fail(&error, BAD_COMMAND_LINE),
        };
    }
    if arguments.inputs.is_empty()
        && let Some(number) = arguments.exit_query.and_then(results::identity)
    {
        return ExitCode::from(number as u8);
    }
    let run = match Run::new(arguments) {
        Ok(run) => run,
        Err(error) => return fail(&error, BAD_COMMAND_LINE),
    };
    match run.play() {
        Ok(code) => ExitCode::from(code),
        Err(error) => fail(&error, BAD_WARRIOR),
    }
}

fn fail(error: &anyhow::Error, code: u8) -> ExitCode {
    if failure::is_closed_pipe(error) {
        return ExitCode::SUCCESS;
    }
    if code == BAD_COMMAND_LINE {
        for line in [VERSION].into_iter().chain(USAGE.lines()).chain([""]) {
            messages::note(line);
        }
    }
    messages::note(format_args!("Error: {error:#}"));
    ExitCode::from(code)
}

/// A command line that has been checked.
struct Run {
    arguments: Arguments,
    mars: Mars,
    rounds: u32,
    formula: Formula,
}

impl Run {
    fn new(arguments: Arguments) -> Result<Self> {
        let count = arguments.inputs.len();
        if count == 0 {
            bail!("no warrior is given");
        }
        if arguments.permuted && count != 2 {
            bail!("-P needs exactly two warriors");
        }
        let mut rules = arguments.rules.build(Rules::default())?;
        rules.check(count)?;
        check_length(&rules)?;
        if arguments.icws88 {
            rules.dialect = Dialect::Icws88;
        }
        let placement = placement(&arguments, &rules)?;
        let mars = Mars::new(rules, placement)?.with_engine(preferred_engine()?);
        let usual_rounds = if arguments.permuted {
            Mars::placements(&rules)
        } else {
            1
        };
        let rounds = arguments.rounds.unwrap_or(usual_rounds);
        let formula = arguments.formula.as_deref().unwrap_or(Formula::STANDARD);
        let formula = Formula::new(formula, count)?;
        Ok(Self {
            arguments,
            mars,
            rounds,
            formula,
        })
    }

    /// Gives the exit code.
    fn play(mut self) -> Result<u8> {
        let Some(programs) = self.assemble_and_list()? else {
            return Ok(BAD_WARRIOR);
        };
        let warriors: Vec<_> = programs.iter().cloned().map(Warrior::Mars).collect();
        let rounds = if self.arguments.load_files {
            0
        } else {
            self.rounds
        };
        if rounds > 1 && std::thread::available_parallelism().is_ok_and(|cores| cores.get() == 1) {
            // Scripts start this once for each match, so even an idle worker's start-up counts.
            rayon::ThreadPoolBuilder::new()
                .num_threads(1)
                .use_current_thread()
                .build_global()?;
        }
        let seated: Vec<_> = warriors.iter().collect();
        let contest = Contest::on(Arena::Mars(self.mars), rounds);
        let outcomes = match rounds {
            0 => Outcomes::new(seated.len()),
            _ => contest.schedule().battle(&seated)?,
        };
        let is_sorted = self.arguments.sorted && !self.arguments.koth;
        let results = Results::new(&programs, &outcomes, &self.formula, is_sorted);
        if rounds > 0 {
            output::print(|out| {
                if self.arguments.koth {
                    results.write_koth(out)
                } else {
                    results.write(out)
                }
            })?;
        }
        Ok(self
            .arguments
            .exit_query
            .map_or(0, |query| results.answer(query) as u8))
    }

    /// Gives nothing if a warrior has errors, which it has then shown.
    fn assemble_and_list(&mut self) -> Result<Option<Vec<Program>>> {
        let inputs = self.arguments.inputs.clone();
        let mut piped = Vec::new();
        if inputs.iter().any(|input| matches!(input, Input::Stdin)) {
            let stream = self
                .arguments
                .read_stdin()
                .context("cannot read standard input")?;
            piped = mars::split_warriors(&stream);
        }
        let mut piped = piped.into_iter();

        let mut programs = Vec::new();
        for (seat, input) in inputs.iter().enumerate() {
            let mut assembler = Assembler::new(*self.mars.rules())
                .rounds(self.rounds)
                .seated(seat, inputs.len());
            if seat == 0 {
                assembler = assembler.after_formula(&self.formula);
            }
            let loader = Loader::Mars(assembler);
            let assembly = match input {
                Input::File(path) => {
                    let entry = Entry::new(path);
                    diagnostics::shown(&entry.file(), entry.load(&loader))
                }
                Input::Stdin => {
                    let source = piped.next().unwrap_or_default();
                    diagnostics::shown("<stdin>", loader.assemble(&source))
                }
            };
            let Some(assembly) = assembly else {
                return Ok(None);
            };
            programs.push(self.list(assembly)?);
        }
        Ok(Some(programs))
    }

    fn list(&self, assembly: Assembly) -> Result<Program> {
        let Arguments {
            verbose,
            brief,
            load_files,
            icws88,
            ..
        } = self.arguments;
        if verbose {
            write_listing(&mut io::stderr().lock(), &assembly)?;
        }
        let Warrior::Mars(program) = output::safe_on_a_terminal(assembly.warrior) else {
            bail!("pMARS reads only Redcode")
        };

        if !brief {
            let write = if load_files {
                listing::write_load_file
            } else {
                listing::write
            };
            output::print(|out| write(out, &program, icws88))?;
        }
        Ok(program)
    }
}

/// pMARS refuses any rules under which warriors could overlap, whatever their real lengths.
fn check_length(
    &Rules {
        length, distance, ..
    }: &Rules,
) -> Result<()> {
    const LONGEST: u32 = 1000;
    if length > LONGEST {
        bail!("the length limit must be from 1 to {LONGEST}, not {length}");
    }
    if distance < length {
        bail!("the distance, {distance}, is less than the length limit, {length}");
    }
    Ok(())
}

fn placement(arguments: &Arguments, rules: &Rules) -> Result<Placement> {
    // Never 0, which would give every round the same position.
    let scrambled = |bits: u32| rules.distance + 1 + bits % (1 << 29);
    let seed = match (&arguments.seed, arguments.checksum_seed) {
        (Some(_), true) => bail!("-F and -f cannot be given together"),
        (None, true) => {
            return Ok(Placement::PmarsChecksum {
                permuted: arguments.permuted,
            });
        }
        (Some(text), _) if text.bytes().all(|byte| byte.is_ascii_digit()) => {
            arguments::number('F', text)?
        }
        (Some(text), _) => scrambled(crc32fast::hash(text.as_bytes())),
        (None, _) => scrambled(random_seed()? as u32),
    };
    Ok(if arguments.permuted {
        Placement::PmarsPermuted(seed)
    } else {
        Placement::Pmars(seed)
    })
}
