//! `battle --trace`: a line for each instruction executed.

use std::fmt;
use std::io::{self, Write};

use anyhow::Result;
use ferromars_debugger::{Written, step_with_values};
use ferromars_engine::{Contest, Stepper};
use ferromars_league::Entrant;
use ferromars_league::entrants::{blame, warriors};
use ferromars_league::export::write_json;
use serde::Serialize;

use crate::options::Format;
use crate::output;

#[derive(Serialize)]
struct Line {
    round: u64,
    cycle: u64,
    warrior: usize,
    #[serde(skip_serializing_if = "Option::is_none")]
    rvm: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pid: Option<u32>,
    address: u32,
    instruction: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    wrote: Option<String>,
}

impl Line {
    /// Describes the next instruction and executes it, unless the round is over.
    fn step(stepper: &mut Stepper, round: u32, shows_values: bool) -> Option<Self> {
        let (warrior, place) = stepper.next_instruction()?;
        let pid = stepper.next_pid();
        let mut line = Self {
            round: u64::from(round) + 1,
            cycle: stepper.cycle(),
            warrior,
            rvm: pid.and(Some(place.space)),
            pid,
            address: place.address,
            instruction: stepper.disassemble(place),
            wrote: None,
        };
        if shows_values {
            let show = |written: &Written| format!("{} = {}", written.target, written.value);
            let values: Vec<_> = step_with_values(stepper).iter().map(show).collect();
            line.wrote = Some(values.join("; "));
        } else {
            stepper.step(&mut |_| {});
        }
        Some(line)
    }
}

impl fmt::Display for Line {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "round {} cycle {} warrior {}",
            self.round, self.cycle, self.warrior
        )?;
        if let Some((rvm, pid)) = self.rvm.zip(self.pid) {
            write!(f, " rvm {rvm} pid {pid}")?;
        }
        write!(f, " at {}: {}", self.address, self.instruction)?;
        match self.wrote.as_deref() {
            None | Some("") => Ok(()),
            Some(values) => write!(f, "  ->  {values}"),
        }
    }
}

pub fn print(
    contest: &Contest,
    entrants: &[Entrant],
    format: Format,
    shows_values: bool,
) -> Result<()> {
    let printed = contest.step_through(
        &warriors(entrants),
        0..contest.rounds(),
        |round, stepper| {
            let mut lines = std::iter::from_fn(|| Line::step(stepper, round, shows_values));
            output::print(|out| match format {
                Format::Table => lines.try_for_each(|line| writeln!(out, "{line}")),
                Format::Json => lines.try_for_each(|line| write_json(out, &line)),
                Format::Csv => write_csv(out, lines, round == 0),
            })
        },
    );
    printed.map_err(|error| match error.downcast() {
        Ok(refusal) => blame(entrants)(refusal).into(),
        Err(other) => other,
    })
}

fn write_csv(
    out: &mut dyn Write,
    lines: impl Iterator<Item = Line>,
    has_header: bool,
) -> io::Result<()> {
    let mut csv = csv::WriterBuilder::new()
        .has_headers(has_header)
        .from_writer(out);
    for line in lines {
        // The error is unwrapped so that a closed pipe is known for one.
        csv.serialize(line)
            .map_err(|error| match error.into_kind() {
                csv::ErrorKind::Io(error) => error,
                other => io::Error::other(format!("{other:?}")),
            })?;
    }
    csv.flush()
}
