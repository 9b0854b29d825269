//! `ferromars tune`

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow};
use ferromars_asm::text::counted;
use ferromars_engine::tournament::{Budget, Monitor};
use ferromars_league::report::Header;
use ferromars_league::{Entry, Setup, entrants, file};
use ferromars_search::{Best, Error, Tuner, Values, Vary};
use serde::Serialize;
use serde_json::{Map, Value};

use crate::failure::usage;
use crate::loading;
use crate::options::{self, Format, MatchOptions, RunOptions};
use crate::output::{Progress, Report, messages, with_margin};
use crate::running::Interrupt;

#[derive(clap::Args)]
pub struct Arguments {
    /// A source file
    file: PathBuf,
    /// A constant to search, from LO to HI inclusive; may be repeated
    #[arg(long, value_name = "NAME=LO..HI[:STEP]", required = true, num_args = 1..)]
    vary: Vec<Vary>,
    /// An opponent, or a folder of them; may be repeated [default: the built-in corpus]
    #[arg(long, value_name = "PATH")]
    against: Vec<PathBuf>,
    /// Rounds to play in all, or a time such as 90s, 10m or 2h [default: a fifth of the rounds that
    /// playing every choice in full would take, but at most 500000]
    #[arg(long, value_name = "ROUNDS|TIME", value_parser = budget)]
    budget: Option<Budget>,
    /// Write the source, with the best values in place
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    #[command(flatten)]
    run: RunOptions,
    #[command(flatten)]
    matches: MatchOptions,
}

fn budget(text: &str) -> Result<Budget, &'static str> {
    if let Ok(rounds) = text.parse() {
        return Ok(Budget::Rounds(rounds));
    }
    let time = options::duration(text)
        .ok_or("expected a number of rounds, or a time such as 90s, 10m or 2h")?;
    Ok(Budget::Time(time))
}

pub fn run(arguments: &Arguments) -> Result<()> {
    let path = &arguments.file;
    let mut options = arguments.matches.to_league_options()?;
    let (against, _) = loading::open_hills(&arguments.against, &mut options)?;
    let theirs = loading::search(&against, options.machine)?;
    let inputs = [&[Entry::new(path)], theirs.as_slice()].concat();
    let setup = Setup::from_options(&options, &inputs, 2)?;
    if let Some(output) = &arguments.output {
        file::check_destination(output, &inputs)?;
    }
    arguments.run.start_threads()?;

    let source = entrants::read(path)?;
    let tuner = Tuner::new(setup.loader().clone(), &source, arguments.vary.clone())
        .map_err(|error| explain(error, path))?;
    let opponents = loading::load_opponents(&setup, &theirs, &[])?.entrants;
    let contest = setup.contest();
    let budget = arguments
        .budget
        .unwrap_or_else(|| tuner.usual_budget(contest, opponents.len()));

    let progress = Progress::for_search(match budget {
        Budget::Rounds(rounds) => Some(rounds),
        Budget::Time(_) => None,
    });
    let interrupt = Interrupt::listen()?;
    let monitor: (&dyn Monitor, &dyn Monitor) = (&progress, &interrupt);
    let show_lead =
        |values: &Values, score: f64| progress.show(format!("best so far {score:.1}: {values}"));
    let best = tuner.run(
        &contest.schedule().monitored(&monitor),
        &entrants::warriors(&opponents),
        budget,
        contest.seed().number(),
        &show_lead,
    );
    progress.clear();
    let best = best.map_err(|error| explain(error, path))?;

    let write_source = |output: &Path| Ok(file::write(output, &tuner.source_with(&best.values)?)?);
    let written = arguments.output.as_deref().map_or(Ok(()), write_source);
    if best.tuned.is_cut_short && arguments.run.format == Format::Csv {
        messages::note("interrupted: this is the best so far");
    }
    // The values are printed even if the source cannot be written.
    TuneReport::new(Header::new(contest), best).print(&arguments.run)?;
    written
}

/// Names the file that an error is about, and shows any diagnostics that come with it.
fn explain(error: Error, path: &Path) -> anyhow::Error {
    let file = file::name(path);
    match &error {
        Error::Usage(message) => return usage(message),
        Error::NoSuchConstant { .. } => return anyhow!("{file} {error}"),
        Error::NoneAssembles {
            example: Some(example),
            ..
        } => messages::errors(&file, example, usize::MAX),
        _ => {}
    }
    error.into()
}

#[derive(Serialize)]
struct TuneReport {
    #[serde(flatten)]
    header: Header,
    best: Winner,
    rounds_played: u64,
    candidates: usize,
    dropped: u64,
    interrupted: bool,
    #[serde(skip)]
    values: Values,
    /// The values and the score side by side.
    #[serde(skip)]
    csv_row: Map<String, Value>,
}

#[derive(Serialize)]
struct Winner {
    values: Map<String, Value>,
    score: f64,
    margin: Option<f64>,
}

impl TuneReport {
    fn new(header: Header, best: Best) -> Self {
        let values = best
            .values
            .0
            .iter()
            .map(|(name, value)| (name.clone(), Value::from(*value)));
        let winner = Winner {
            values: values.collect(),
            score: best.tuned.score.value(),
            margin: best.tuned.score.margin,
        };
        let mut csv_row = winner.values.clone();
        csv_row.insert("score".into(), winner.score.into());
        csv_row.insert("margin".into(), winner.margin.into());
        Self {
            header,
            best: winner,
            rounds_played: best.tuned.rounds_played,
            candidates: best.tuned.candidates,
            dropped: best.dropped,
            interrupted: best.tuned.is_cut_short,
            values: best.values,
            csv_row,
        }
    }
}

impl Report for TuneReport {
    fn rows(&self) -> &[impl Serialize] {
        std::slice::from_ref(&self.csv_row)
    }

    fn write_table(&self, out: &mut dyn Write) -> io::Result<()> {
        let candidates = counted(self.candidates, "candidate");
        let rounds = counted(self.rounds_played as usize, "round");
        write!(out, "{}\nRaced {candidates} in {rounds}", self.header)?;
        if self.dropped > 0 {
            write!(out, ", and dropped {} that do not assemble", self.dropped)?;
        }
        writeln!(out, ".\n")?;

        let score = with_margin(self.best.score, self.best.margin);
        if self.interrupted {
            writeln!(out, "Best so far: {}", self.values)?;
            writeln!(out, "It scores {score} in the search, which flatters it.")
        } else {
            writeln!(out, "Best: {}", self.values)?;
            writeln!(out, "It scores {score} in a fresh test.")
        }
    }
}
