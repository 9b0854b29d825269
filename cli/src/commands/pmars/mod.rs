//! `ferromars pmars`: pMARS 0.9.4's options, output and exit codes.

mod arguments;
mod listing;
mod results;

use std::ffi::OsString;
use std::io;
use std::process::ExitCode;

use anyhow::{Context, Result, bail};
use ferromars_asm::mars::{self, Assembler, Dialect, Formula, Program, Rules};
use ferromars_asm::{Assembly, Loader, Warrior};
use ferromars_engine::mars::{Mars, Placement};
use ferromars_engine::tournament::Schedule;

use self::arguments::{Arguments, Input};
use self::results::Results;
use crate::commands::asm::write_listing;
use crate::output::{self, messages};
use crate::{entrants, failure, settings};

const USAGE: &str = include_str!("usage.txt");
const BAD_COMMAND_LINE: u8 = 2;
const BAD_WARRIOR: u8 = 3;

pub fn run(words: &[OsString]) -> ExitCode {
    let checked = Arguments::parse(words).and_then(|arguments| match arguments.wants_help {
        true => output::print(|out| out.write_all(USAGE.as_bytes())).map(|()| None),
        false => Run::new(arguments).map(Some),
    });
    let (error, code) = match checked.map(|run| run.map(Run::play)) {
        Ok(None) => return ExitCode::SUCCESS,
        Ok(Some(Ok(code))) => return ExitCode::from(code),
        Ok(Some(Err(error))) => (error, BAD_WARRIOR),
        Err(error) => (error, BAD_COMMAND_LINE),
    };
    if failure::is_closed_pipe(&error) {
        return ExitCode::SUCCESS;
    }
    messages::error(format_args!("{error:#}"));
    if code == BAD_COMMAND_LINE {
        [""].into_iter()
            .chain(USAGE.lines())
            .for_each(messages::note);
    }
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
        if arguments.icws88 {
            rules.dialect = Dialect::Icws88;
        }
        let mars = Mars::new(rules, placement(&arguments, &rules)?)?
            .with_engine(settings::preferred_engine()?);
        let rounds = arguments.rounds.unwrap_or(if arguments.permuted {
            Mars::placements(&rules)
        } else {
            1
        });
        let formula = Formula::new(
            arguments.formula.as_deref().unwrap_or(Formula::STANDARD),
            count,
        )?;
        Ok(Self {
            arguments,
            mars,
            rounds,
            formula,
        })
    }

    /// Gives the exit code.
    fn play(mut self) -> Result<u8> {
        let programs = self.assemble_and_list()?;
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
        let outcomes =
            Schedule::new(&self.mars, 0..rounds).battle(&warriors.iter().collect::<Vec<_>>())?;
        let results = Results::new(
            &programs,
            &outcomes,
            &self.formula,
            self.arguments.sorted && !self.arguments.koth,
        );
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

    fn assemble_and_list(&mut self) -> Result<Vec<Program>> {
        let inputs = self.arguments.inputs.clone();
        let mut piped = Vec::new().into_iter();
        if inputs.iter().any(|input| matches!(input, Input::Stdin)) {
            piped = mars::split_warriors(
                &self
                    .arguments
                    .read_stdin()
                    .context("cannot read standard input")?,
            )
            .into_iter();
        }
        let mut programs = Vec::new();
        for (seat, input) in inputs.iter().enumerate() {
            let assembler = Assembler::new(*self.mars.rules())
                .rounds(self.rounds)
                .seated(seat, inputs.len());
            let loader = Loader::Mars(if seat == 0 {
                assembler.after_formula(&self.formula)
            } else {
                assembler
            });
            let assembly = match input {
                Input::File(path) => entrants::load(&loader, path)?,
                Input::Stdin => entrants::shown(
                    "<stdin>".as_ref(),
                    loader.assemble(&piped.next().unwrap_or_default()),
                )?,
            };
            programs.push(self.list(assembly)?);
        }
        Ok(programs)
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
        (None, _) => scrambled(settings::random_seed()? as u32),
    };
    Ok(if arguments.permuted {
        Placement::PmarsPermuted(seed)
    } else {
        Placement::Pmars(seed)
    })
}
