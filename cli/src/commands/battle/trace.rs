//! `battle --trace`: a line for each instruction executed.

use std::io::{self, Write};

use anyhow::Result;
use ferromars_engine::Contest;
use serde::Serialize;

use crate::entrants::{self, Entrant};
use crate::options::Format;
use crate::output::{self, write_json};
use crate::stepper::Stepper;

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
}

pub fn print(contest: &Contest, entrants: &[Entrant], format: Format) -> Result<()> {
    let warriors = entrants::warriors(entrants);
    let mut previous = None;
    for round in 0..contest.rounds() {
        let mut stepper = match previous {
            // Going on from the last round spares replaying them all for their p-space.
            Some(Stepper::Mars(mut battle)) => {
                battle.next_round();
                Stepper::Mars(battle)
            }
            _ => Stepper::new(contest, &warriors, round)
                .map_err(|error| entrants::blame(error, entrants))?,
        };
        let lines = std::iter::from_fn(|| {
            let (warrior, place) = stepper.next()?;
            let process = if let Stepper::Rvm(game) = &stepper {
                game.next_process()
            } else {
                None
            };
            let (rvm, pid) = process.map(|(rvm, _, process)| (rvm, process.pid)).unzip();
            let (cycle, instruction) = (stepper.cycle(), stepper.text(place));
            stepper.step(None, &mut |_| {});
            Some(Line {
                round: u64::from(round) + 1,
                cycle,
                warrior,
                rvm,
                pid,
                address: place.address,
                instruction,
            })
        });
        output::print(|out| write(out, lines, format, round == 0))?;
        previous = Some(stepper);
    }
    Ok(())
}

fn write(
    out: &mut dyn Write,
    mut lines: impl Iterator<Item = Line>,
    format: Format,
    has_header: bool,
) -> io::Result<()> {
    match format {
        Format::Json => lines.try_for_each(|line| write_json(out, &line)),
        Format::Csv => {
            let mut csv = csv::WriterBuilder::new().has_headers(has_header).from_writer(out);
            let unwrapped = |error: csv::Error| match error.into_kind() {
                csv::ErrorKind::Io(error) => error,
                other => io::Error::other(format!("{other:?}")),
            };
            lines.try_for_each(|line| csv.serialize(line)).map_err(unwrapped).and_then(|()| csv.flush())
        }
        Format::Table => lines.try_for_each(|Line { round, cycle, warrior, rvm, pid, address, instruction }| {
            let process = rvm.zip(pid).map(|(rvm, pid)| format!(" rvm {rvm} pid {pid}")).unwrap_or_default();
            writeln!(out, "round {round} cycle {cycle} warrior {warrior}{process} at {address}: {instruction}")
        }),
    }
}
