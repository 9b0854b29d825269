//! `battle --trace`: a line for each instruction executed.

use std::fmt;
use std::io::{self, Write};

use anyhow::Result;
use ferromars_asm::Assembly;
use ferromars_debugger::{Label, Labels, Written, step_with_values};
use ferromars_engine::{Contest, Stepper};
use ferromars_league::Entrant;
use ferromars_league::entrants::{blame, warriors};
use ferromars_league::export::write_json;
use serde::Serialize;

use super::filter::Filter;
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
    /// Such as `loop+2`, or for another warrior's code `1:bomb`. It may be empty.
    label: String,
}

impl Line {
    /// Describes the next instruction and executes it, unless the round is over.
    fn step(
        stepper: &mut Stepper,
        round: u32,
        label: Option<Label>,
        shows_values: bool,
    ) -> Option<Self> {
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
            label: label.map_or(String::new(), |label| label_text(label, warrior)),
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

fn label_text(
    Label {
        seat,
        name,
        distance,
    }: Label,
    runner: usize,
) -> String {
    let owner = if seat == runner {
        String::new()
    } else {
        format!("{seat}:")
    };
    let distance = if distance == 0 {
        String::new()
    } else {
        format!("+{distance}")
    };
    format!("{owner}{name}{distance}")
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
        if !self.label.is_empty() {
            write!(f, "  ({})", self.label)?;
        }
        match self.wrote.as_deref() {
            None | Some("") => Ok(()),
            Some(values) => write!(f, "  ->  {values}"),
        }
    }
}

pub struct Trace<'a> {
    /// By seat.
    pub players: Vec<Assembly>,
    pub filter: &'a Filter,
    pub format: Format,
    pub shows_values: bool,
}

impl Trace<'_> {
    /// Prints as many rounds as the contest has, from the `first`.
    pub fn print(&self, contest: &Contest, entrants: &[Entrant], first: u32) -> Result<()> {
        self.filter.check(&self.players)?;
        let mut needs_header = true;
        let rounds = first..first + contest.rounds();
        let printed = contest.step_through(&warriors(entrants), rounds, |round, stepper| {
            let mut lines = self.lines(stepper, round).peekable();
            let has_header = lines.peek().is_some() && std::mem::take(&mut needs_header);
            output::print(|out| match self.format {
                Format::Table => lines.try_for_each(|line| writeln!(out, "{line}")),
                Format::Json => lines.try_for_each(|line| write_json(out, &line)),
                Format::Csv => write_csv(out, lines, has_header),
            })
        });
        printed.map_err(|error| match error.downcast() {
            Ok(refusal) => blame(entrants)(refusal).into(),
            Err(other) => other,
        })
    }

    fn lines(&self, stepper: &mut Stepper, round: u32) -> impl Iterator<Item = Line> {
        let mut labels = Labels::new(stepper, &self.players);
        std::iter::from_fn(move || {
            loop {
                let (seat, place) = stepper.next_instruction()?;
                let (cycle, label) = (stepper.cycle(), labels.next()?);
                if self.filter.is_past(cycle) {
                    return None;
                }
                if self.filter.shows(seat, cycle, place.address, label) {
                    return Line::step(stepper, round, label, self.shows_values);
                }
                stepper.step(&mut |_| {});
            }
        })
    }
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
