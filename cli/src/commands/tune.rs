//! `ferromars tune`

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::Instant;

use anyhow::{Result, anyhow};
use ferromars_asm::Loader;
use ferromars_asm::text::{self, counted};
use ferromars_engine::scoring::{Budget, Score};
use ferromars_league::report::Header;
use ferromars_league::{Entry, file};
use ferromars_search::{
    Baseline, Effort, Error, Finalist, Opponents, Outcome, Search, Settings, Tuner, Values, Vary,
};
use serde::Serialize;
use serde_json::{Map, Value, json};

use crate::options::{self, Format, MatchOptions, RunOptions, SearchOptions};
use crate::output::{Progress, Report, Table, messages};
use crate::{loading, searching};

const USUALLY_LISTED: usize = 3;

#[derive(clap::Args)]
pub struct Arguments {
    /// A source file
    file: PathBuf,
    /// A constant, or a pattern such as step*, and its values: LO..HI, LO..HI:STEP, LO..HI:gcd=N, a list
    /// such as 100,200,300, or code such as 'dat 0|spl 0'. Each number may be an expression, as in
    /// 1..CORESIZE/2; may be repeated
    #[arg(long, value_name = "NAME=VALUES", required = true, num_args = 1..)]
    vary: Vec<Vary>,
    /// Rounds to play in all, or a time such as 90s, 10m or 2h [default: a fifth of the rounds that
    /// playing every choice in full would take, but at most 500000]
    #[arg(long, value_name = "ROUNDS|TIME", value_parser = options::budget)]
    budget: Option<Budget>,
    /// Write the source, with the best values in place
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    #[command(flatten)]
    search: SearchOptions,
    #[command(flatten)]
    run: RunOptions,
    #[command(flatten)]
    matches: MatchOptions,
}

pub fn run(arguments: &Arguments) -> Result<()> {
    let start = Instant::now();
    let path = &arguments.file;
    let options = arguments.matches.to_options()?;
    let theirs = loading::search(&Entry::all(&arguments.search.against), options.machine)?;
    let inputs = [&[Entry::new(path)], theirs.as_slice()].concat();
    arguments.run.start_threads()?;
    let setup = loading::setup(&options, &inputs, 2)?;
    if let Some(output) = &arguments.output {
        file::check_destination(output, &inputs)?;
    }

    let contest = setup.contest();
    let source = inputs[0].read()?;
    let tuner = Tuner::new(contest, setup.loader().clone(), &source, &arguments.vary)
        .map_err(|error| blame(searching::explain(error), path))?;
    if let Some(output) = &arguments.output {
        tuner
            .check_writable()
            .map_err(|error| anyhow!("{}: {error}", file::name(path)))?;
        check_is_no_other_warrior(output, &source, setup.loader())?;
    }
    let entrants = loading::load_opponents(&setup, &theirs, &[])?.entrants;
    let usual_budget = || tuner.usual_budget(contest, entrants.len());
    let budget = arguments.budget.unwrap_or_else(usual_budget);
    let plan = arguments.search.plan(budget, USUALLY_LISTED, start);
    let warriors = entrants.into_iter().map(|entrant| entrant.warrior);
    let opponents = Opponents::new(warriors.collect(), Vec::new());
    let mut search = Search::new(tuner, contest, opponents, plan).map_err(searching::explain)?;

    let progress = Progress::for_steps();
    let state = arguments.search.state.as_deref();
    let outcome = searching::follow(&mut search, state, |search| {
        show_leader(search, &progress);
        Ok(())
    });
    progress.clear();
    let outcome = outcome.map_err(|error| blame(error, path))?;

    let tuner = search.breed();
    let best = &outcome.values_to_write();
    let write_source = |output: &Path| Ok(file::write(output, &tuner.source_with(best)?)?);
    let written = arguments.output.as_deref().map_or(Ok(()), write_source);
    if outcome.effort.interrupted && arguments.run.format() == Format::Csv {
        messages::note("interrupted: this is the best so far");
    }
    if outcome.has_lost() && arguments.output.is_some() {
        messages::note("the file's own values scored better in the test, so those are written");
    }
    // Programs that ask for no more expect one row.
    let csv_rows = arguments.search.keep.unwrap_or(1);
    let mut report = TuneReport::new(Header::new(contest), tuner, &outcome, csv_rows);
    report.diff = tuner
        .source_with(best)
        .ok()
        .map(|tuned| ferromars_search::diff(&source, &tuned));
    // The values are printed even if the source cannot be written.
    report.print(&arguments.run)?;
    written
}

/// An earlier result may be replaced, and has the warrior's name.
fn check_is_no_other_warrior(output: &Path, source: &[u8], loader: &Loader) -> Result<()> {
    let name_in = |source: &[u8]| Some(loader.assemble(source).ok()?.warrior.name().to_vec());
    let is_same = |old: &[u8]| name_in(source).is_none_or(|own| name_in(old) == Some(own));
    Ok(file::check_is_replaceable(
        output,
        is_same,
        "is not a version of this warrior",
    )?)
}

fn show_leader(search: &Search<Tuner>, progress: &Progress) {
    if let Some(values) = search.leader() {
        let state = search.progress();
        let stage = match search.is_over() {
            false => format!("{:.0}%", 100.0 * state.done),
            true => "choosing and testing".into(),
        };
        let values = search.breed().settings(values);
        progress.show(format!("{stage}  best so far {:.1}: {values}", state.score));
    }
}

/// Names the file that an error is about, and shows any diagnostics that come with it.
fn blame(error: anyhow::Error, path: &Path) -> anyhow::Error {
    let file = file::name(path);
    match error.downcast_ref() {
        Some(Error::NoSuchConstant { .. }) => return anyhow!("{file} {error}"),
        Some(Error::NoneAssembles {
            example: Some(example),
            ..
        }) => messages::errors(&file, example, usize::MAX),
        _ => {}
    }
    error
}

#[derive(Serialize)]
struct TuneReport {
    #[serde(flatten)]
    header: Header,
    best: Choice,
    runners_up: Vec<Choice>,
    baseline: Option<OwnValues>,
    /// From the file to what `-o` writes, if that can be written.
    diff: Option<String>,
    /// How many there are.
    choices: u64,
    /// About the rounds that it would take to try each value once, if the budget did not allow that.
    rounds_needed: Option<u64>,
    #[serde(flatten)]
    effort: Effort,
    /// The values and the score side by side.
    #[serde(skip)]
    csv_rows: Vec<Map<String, Value>>,
}

#[derive(Clone, Serialize)]
struct Choice {
    values: Map<String, Value>,
    #[serde(flatten)]
    score: Score,
    #[serde(skip)]
    text: String,
}

#[derive(Serialize)]
struct OwnValues {
    values: Option<Map<String, Value>>,
    #[serde(flatten)]
    baseline: Baseline,
    #[serde(skip)]
    text: String,
}

fn by_name(settings: &Settings) -> Map<String, Value> {
    let entries = settings.0.iter();
    entries
        .map(|(name, setting)| (name.clone(), json!(setting)))
        .collect()
}

impl Choice {
    fn new(tuner: &Tuner, finalist: &Finalist<Values>) -> Self {
        let settings = tuner.settings(&finalist.genome);
        Self {
            values: by_name(&settings),
            score: finalist.all,
            text: settings.to_string(),
        }
    }

    fn to_csv_row(&self) -> Map<String, Value> {
        let mut row = self.values.clone();
        row.insert("score".into(), self.score.mean.into());
        row.insert("margin".into(), self.score.margin.into());
        row
    }
}

impl TuneReport {
    fn new(header: Header, tuner: &Tuner, outcome: &Outcome<Values>, csv_rows: usize) -> Self {
        let choices: Vec<_> = outcome
            .finalists
            .iter()
            .map(|it| Choice::new(tuner, it))
            .collect();
        let own = tuner.own_values().map(|values| tuner.settings(values));
        let own_values = |baseline| OwnValues {
            values: own.as_ref().map(by_name),
            baseline,
            text: own.as_ref().map(Settings::to_string).unwrap_or_default(),
        };
        let effort = outcome.effort;
        let tried = (effort.candidates + effort.dropped).max(1);
        let needed = tuner.fewest_candidates();
        Self {
            header,
            csv_rows: choices
                .iter()
                .take(csv_rows)
                .map(Choice::to_csv_row)
                .collect(),
            best: choices[0].clone(),
            runners_up: choices[1..].to_vec(),
            baseline: outcome.baseline.map(own_values),
            diff: None,
            choices: tuner.choices(),
            rounds_needed: (tried < needed)
                .then(|| needed.saturating_mul(effort.rounds_played / tried)),
            effort,
        }
    }

    fn ranking(&self) -> Table {
        let mut table = Table::new(&[">#", ">Score", "Values"]);
        let choices = [&self.best].into_iter().chain(&self.runners_up);
        for (place, choice) in (1..).zip(choices) {
            table.row(&[&place, &choice.score, &choice.text]);
        }
        if let Some(own) = &self.baseline {
            table.row(&[&"own", &own.baseline.all, &own.text]);
        }
        table
    }

    /// How the best compares with the file as it stands.
    fn comparison(&self) -> String {
        let Some(own) = &self.baseline else {
            return String::new();
        };
        if own.values.as_ref() == Some(&self.best.values) {
            return ". These are the file's own values".into();
        }
        let mut gain = own.baseline.gain;
        let direction = if gain.mean < 0.0 { "less" } else { "more" };
        gain.mean = gain.mean.abs();
        format!(", which is {} {direction} than the file's own values", gain)
    }
}

impl Report for TuneReport {
    fn rows(&self) -> &[impl Serialize] {
        &self.csv_rows
    }

    fn write_table(&self, out: &mut dyn Write) -> io::Result<()> {
        let effort = &self.effort;
        let candidates = counted(effort.candidates as usize, "candidate");
        let rounds = counted(effort.rounds_played as usize, "round");
        write!(out, "{}\nRaced {candidates} in {rounds}", self.header)?;
        if effort.dropped > 0 {
            write!(out, ", and dropped {} that do not assemble", effort.dropped)?;
        }
        writeln!(out, ".\n\n{}\n", self.ranking())?;

        let best = if effort.interrupted {
            "Best so far"
        } else {
            "Best"
        };
        writeln!(
            out,
            "{best}: {}",
            text::printable(self.best.text.as_bytes())
        )?;
        let score = self.best.score;
        writeln!(
            out,
            "It scores {score} in a fresh test{}.",
            self.comparison()
        )?;
        if let Some(rounds) = self.rounds_needed.filter(|_| !effort.interrupted) {
            writeln!(
                out,
                "The budget was too small for the space: trying each value once would take about {rounds} rounds."
            )?;
        }
        let mut diff = self.diff.iter().filter(|diff| !diff.is_empty());
        diff.try_for_each(|diff| searching::write_code(out, diff))
    }
}
