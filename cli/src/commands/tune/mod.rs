//! `ferromars tune`

mod space;

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use anyhow::{Context, Result, bail};
use ferromars_asm::{Loader, SourceMap, text};
use ferromars_engine::tournament::{Budget, Monitor};
use ferromars_engine::{Error, Seed};
use serde::Serialize;
use serde_json::{Map, Value};
use signal_hook::consts::SIGINT;

use self::space::{Space, Vary};
use crate::entrants::{self, Field, file_name};
use crate::failure::usage;
use crate::options::{Format, MatchOptions, RunOptions, Seat};
use crate::output::{Header, Progress, Report, counted, file, messages, with_margin};
use crate::settings::Settings;

#[derive(clap::Args)]
pub struct Arguments {
    /// A Redcode source file
    file: PathBuf,
    /// An EQU to search, from LO to HI inclusive; may be repeated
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
    let time = || {
        let units = [
            ("ms", 0.001),
            ("s", 1.0),
            ("min", 60.0),
            ("m", 60.0),
            ("h", 3600.0),
        ];
        let (number, seconds) = units
            .into_iter()
            .find_map(|(unit, seconds)| Some((text.strip_suffix(unit)?, seconds)))?;
        Duration::try_from_secs_f64(number.parse::<f64>().ok()? * seconds)
            .ok()
            .map(Budget::Time)
    };
    text.parse()
        .ok()
        .map(Budget::Rounds)
        .or_else(time)
        .ok_or("expected a number of rounds, or a time such as 90s, 10m or 2h")
}

/// Set by the first Ctrl-C. A second one ends the program.
struct Interrupt(Arc<AtomicBool>);

impl Interrupt {
    fn listen() -> io::Result<Self> {
        let flag = Arc::new(AtomicBool::new(false));
        signal_hook::flag::register_conditional_default(SIGINT, flag.clone())?;
        signal_hook::flag::register(SIGINT, flag.clone()).map(|_| Self(flag))
    }
}

impl Monitor for Interrupt {
    fn is_cancelled(&self) -> bool {
        self.0.load(Ordering::Relaxed)
    }
}

#[derive(Serialize)]
struct Best {
    values: Map<String, Value>,
    score: f64,
    margin: Option<f64>,
}

#[derive(Serialize)]
struct TuneReport {
    #[serde(flatten)]
    header: Header,
    best: Best,
    rounds_played: u64,
    candidates: usize,
    dropped: u64,
    interrupted: bool,
    #[serde(skip)]
    description: String,
    /// The values and the score side by side, for CSV.
    #[serde(skip)]
    flat: [Map<String, Value>; 1],
}

pub fn run(
    Arguments {
        file: path,
        vary,
        against,
        budget,
        output,
        run,
        matches,
    }: &Arguments,
) -> Result<()> {
    let theirs = entrants::search(&Seat::unnamed(against), matches)?;
    let inputs = [Seat::unnamed(std::slice::from_ref(path)), theirs.clone()].concat();
    let settings = Settings::new(matches, &inputs, 2)?;
    let Loader::Mars(assembler) = settings.loader() else {
        return Err(usage("only Redcode has constants to tune"));
    };
    let size = space::size(vary)
        .ok_or_else(|| usage("there are more than 2^64 choices; narrow the ranges"))?;
    if let Some((_, twice)) = vary
        .iter()
        .enumerate()
        .find(|&(index, one)| vary[..index].iter().any(|earlier| earlier.name == one.name))
    {
        return Err(usage(format!("{} is varied twice", twice.name)));
    }
    output
        .iter()
        .try_for_each(|output| file::check_destination(output, &inputs))?;
    run.start_threads()?;
    let source = entrants::read(path)?;
    // The source's own values may fail its assertions. Then the winner's map has to do.
    if let Ok(original) = settings.loader().load_bytes(path, &source) {
        check_constants(path, vary, &original.map)?;
    }
    let Field {
        entrants: opponents,
        ..
    } = Field::opponents(&settings, &theirs)?;

    let contest = &settings.contest;
    let in_full = opponents.len() as u64 * u64::from(contest.rounds());
    let budget = budget.unwrap_or(Budget::Rounds(
        (size.saturating_mul(in_full) / 5)
            .min(500_000)
            .max(10 * in_full),
    ));
    let progress = Progress::for_search(if let Budget::Rounds(rounds) = budget {
        Some(rounds)
    } else {
        None
    });
    let (space, interrupt) = (
        Space {
            varied: vary,
            assembler,
            source: &source,
            progress,
            refusals: Default::default(),
        },
        Interrupt::listen()?,
    );
    let monitor: (&dyn Monitor, &dyn Monitor) = (&space.progress, &interrupt);
    let seed = match contest.seed() {
        Seed::Native(seed) => seed,
        Seed::Pmars(seed) => seed.into(),
    };
    let tuned = contest.schedule().monitored(&monitor).tune(
        &space,
        &entrants::warriors(&opponents),
        budget,
        seed,
    );
    space.progress.clear();
    let (dropped, refusal) = space
        .refusals
        .lock()
        .map(|mut refusals| std::mem::take(&mut *refusals))
        .unwrap_or_default();
    let Some(tuned) = tuned.map_err(|error| {
        if error == Error::Cancelled {
            error.into()
        } else {
            usage(error)
        }
    })?
    else {
        refusal
            .iter()
            .for_each(|(_, error)| messages::errors(&file_name(path), error));
        bail!("none of the {dropped} choices that were tried assembles");
    };

    let (winner, values) = (space.assemble(tuned.number)?, space.values(tuned.number));
    check_constants(path, vary, &winner.map)?;
    let written = output.as_ref().map_or(Ok(()), |output| {
        let mut changes: Vec<_> = values
            .iter()
            .map(|&(name, value)| (winner.map.constants[name].clone(), value.to_string()))
            .collect();
        // Two names for one EQU cannot be given two values. The check below finds that out.
        changes.sort_by_key(|(range, _)| range.start);
        changes.dedup_by(|(later, _), (earlier, _)| later.start < earlier.end);
        let edited = text::edit(&source, changes);
        let is_faithful = settings
            .loader()
            .assemble(&edited)
            .is_ok_and(|again| again.warrior == winner.warrior);
        is_faithful
            .then_some(())
            .context("these values cannot be written into the source; give them with -D")
            .and_then(|()| file::write(output, &edited))
    });
    let best = Best {
        values: values
            .iter()
            .map(|&(name, value)| (name.into(), value.into()))
            .collect(),
        score: tuned.score.value(),
        margin: tuned.score.margin,
    };
    let flat = [best
        .values
        .clone()
        .into_iter()
        .chain([
            ("score".into(), best.score.into()),
            ("margin".into(), best.margin.into()),
        ])
        .collect()];
    let (rounds_played, candidates, interrupted) =
        (tuned.rounds_played, tuned.candidates, tuned.is_cut_short);
    if interrupted && run.format == Format::Csv {
        messages::note("interrupted: this is the best so far");
    }
    let report = TuneReport {
        header: Header::new(contest),
        best,
        rounds_played,
        candidates,
        dropped,
        interrupted,
        description: space::describe(&values),
        flat,
    };
    report.print(run.format).and(written)
}

fn check_constants(path: &Path, varied: &[Vary], map: &SourceMap) -> Result<()> {
    let Some(Vary { name, .. }) = varied
        .iter()
        .find(|vary| !map.constants.contains_key(&vary.name))
    else {
        return Ok(());
    };
    let known: Vec<_> = map.constants.keys().map(String::as_str).take(30).collect();
    bail!(
        "{} has no one-line EQU named `{name}`; it has {}",
        file_name(path),
        if known.is_empty() {
            "none".into()
        } else {
            known.join(", ")
        }
    )
}

impl Report for TuneReport {
    fn rows(&self) -> &[impl Serialize] {
        &self.flat
    }

    fn write_table(&self, out: &mut dyn Write) -> io::Result<()> {
        let (candidates, rounds) = (
            counted(self.candidates, "candidate"),
            counted(self.rounds_played as usize, "round"),
        );
        let dropped = if self.dropped > 0 {
            format!(", and dropped {} that do not assemble", self.dropped)
        } else {
            String::new()
        };
        let (label, basis) = if self.interrupted {
            ("Best so far", "in the search, which flatters it")
        } else {
            ("Best", "in a fresh test")
        };
        writeln!(
            out,
            "{}\nRaced {candidates} in {rounds}{dropped}.\n",
            self.header
        )?;
        writeln!(
            out,
            "{label}: {}\nIt scores {} {basis}.",
            self.description,
            with_margin(self.best.score, self.best.margin)
        )
    }
}
