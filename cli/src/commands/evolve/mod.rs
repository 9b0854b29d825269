//! `ferromars evolve`

mod live;
mod picture;
mod report;

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::time::Instant;

use anyhow::{Result, anyhow, bail};
use ferromars_asm::Warrior;
use ferromars_asm::text::counted;
use ferromars_engine::scoring::Budget;
use ferromars_league::report::Header;
use ferromars_league::{Entrant, Entrants, Entry, Setup, file};
use ferromars_search::{Evolver, Genome, Objective, Opponents, Region, Search, Start};

use self::live::Live;
use self::report::EvolveReport;
use crate::options::{self, MatchOptions, RunOptions, SearchOptions};
use crate::output::messages;
use crate::{loading, searching};

#[derive(clap::Args)]
pub struct Arguments {
    /// A time such as 90s, 10m or 2h, or a number of rounds, with which a run repeats exactly
    #[arg(long, value_name = "TIME|ROUNDS", default_value = "1m", value_parser = options::budget)]
    budget: Budget,
    /// Write the winner here. With --keep, the others are FILE-2, FILE-3 and so on
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Improve this warrior's own file, or breed from several warriors or folders [default: the classic strategies]
    #[arg(long, value_name = "PATH", num_args = 1..)]
    from: Vec<PathBuf>,
    /// Leave these lines of that file alone: FIRST..NEXT by their labels, FIRST.., ..NEXT, or one name; may be repeated
    #[arg(long, value_name = "REGION", requires = "from")]
    freeze: Vec<Region>,
    /// Start from random code
    #[arg(long, conflicts_with = "from")]
    from_scratch: bool,
    #[command(flatten)]
    search: SearchOptions,
    /// Count every opponent alike [default: the strong count for more, as on a hill]
    #[arg(long)]
    flat: bool,
    /// Play only its own population and past champions
    #[arg(long, conflicts_with_all = ["against", "set_aside"])]
    no_opponents: bool,
    /// How many opponents to keep out of the training, for an honest test [default: an eighth]
    #[arg(long, value_name = "N")]
    set_aside: Option<usize>,
    /// Test on these opponents instead, and train on all the others; may be repeated
    #[arg(long, value_name = "PATH", conflicts_with = "set_aside")]
    test: Vec<PathBuf>,
    /// Also write a page with the best score over time, and the winner's ancestry
    #[arg(long, value_name = "FILE")]
    html: Option<PathBuf>,
    #[command(flatten)]
    run: RunOptions,
    #[command(flatten)]
    matches: MatchOptions,
}

pub fn run(arguments: &Arguments) -> Result<()> {
    let start = Instant::now();
    let options = arguments.matches.to_options()?;
    let find = |paths: &[PathBuf]| loading::search(&Entry::all(paths), options.machine);
    let against = find(&arguments.search.against)?;
    let test = find(&arguments.test)?;
    let from = find(&arguments.from)?;
    let inputs = [&against[..], &test, &from].concat();
    arguments.run.start_threads()?;
    let setup = loading::setup(&options, &inputs, 2)?;
    let outputs = arguments.outputs(&inputs)?;

    let contest = setup.contest();
    let evolver = Evolver::new(contest, arguments.start(&setup, &from)?);
    let own_source = match &from[..] {
        [entry] => entry.read().unwrap_or_default(),
        _ => Vec::new(),
    };
    let revising = |it: Evolver| it.revising(setup.loader(), &own_source, arguments.freeze.clone());
    let evolver = evolver.and_then(revising).map_err(searching::explain)?;
    let opponents = arguments.opponents(&setup, &against, &test)?;
    let mut plan = arguments.search.plan(arguments.budget, 1, start);
    if !arguments.flat {
        plan.objective = Objective::Hill;
    }
    let keep = plan.keep;
    let mut search = Search::new(evolver, contest, opponents, plan).map_err(searching::explain)?;

    let mut live = Live::new(&arguments.run);
    let state = arguments.search.state.as_deref();
    let outcome = searching::follow(&mut search, state, |search| live.show(search));
    live.clear();
    let outcome = outcome?;
    if outcome.finalists.len() < keep {
        let found = counted(outcome.finalists.len(), "warrior");
        messages::note(format_args!("kept only {found}: the others hardly differ"));
    }

    let mut report = EvolveReport::new(Header::new(contest), search.breed(), &own_source, outcome);
    let written = report.write_winners(&outputs);
    let write_page = |path| report.to_page(arguments.run.title.as_deref()).write(path);
    let page_written = arguments.html.as_deref().map_or(Ok(()), write_page);
    // The winners are printed even if they cannot be written.
    live.conclude(&report, &arguments.run)?;
    Ok(written.and(page_written)?)
}

impl Arguments {
    /// A file for each winner. It refuses, before the search, any that could not be written.
    fn outputs(&self, inputs: &[Entry]) -> Result<Vec<PathBuf>> {
        let places = 1..=self.search.keep.unwrap_or(1);
        let for_each_place = |first| places.map(|place| numbered(first, place)).collect();
        let outputs: Vec<_> = self.output.as_deref().map_or(Vec::new(), for_each_place);
        let mut taken: Vec<&Path> = inputs.iter().map(Entry::as_ref).collect();
        for output in &outputs {
            file::check_destination(output, &taken)?;
            file::check_is_replaceable(
                output,
                Evolver::has_written,
                "is not as `evolve` wrote it",
            )?;
        }
        if let Some(page) = &self.html {
            taken.extend(outputs.iter().map(PathBuf::as_path));
            file::check_destination_spares_sources(page, &taken)?;
        }
        Ok(outputs)
    }

    fn start(&self, setup: &Setup, from: &[Entry]) -> Result<Start> {
        if self.from_scratch {
            return Ok(Start::Scratch);
        }
        if from.is_empty() {
            return Ok(Start::Skeletons);
        }
        let entrants = match from {
            [_] => loading::load_all(from, |_| setup.loader().clone())?,
            _ => loading::load_field(setup, from).entrants,
        };
        if entrants.is_empty() {
            bail!("no warrior that suits the rules is there to start from");
        }
        let adopted = entrants.iter().map(|entrant| adopt(setup, entrant, from));
        Ok(Start::Given(adopted.collect::<Result<_>>()?))
    }

    fn opponents(&self, setup: &Setup, against: &[Entry], test: &[Entry]) -> Result<Opponents> {
        let warriors = |field: Entrants| -> Vec<Warrior> {
            field.entrants.into_iter().map(|it| it.warrior).collect()
        };
        let mut training = if self.no_opponents {
            Vec::new()
        } else if against.is_empty() {
            // Under rules that no built-in warrior suits, it plays itself.
            warriors(Entrants::load(&setup.for_opponents(), &[]))
        } else {
            warriors(loading::load_opponents(setup, against, &[])?)
        };
        if test.is_empty() {
            let seed = setup.contest().seed().number();
            return Opponents::divide(training, self.set_aside, seed).map_err(searching::explain);
        }
        let set_aside = warriors(loading::load_opponents(setup, test, &[])?);
        let digests: Vec<_> = set_aside.iter().map(Warrior::digest).collect();
        training.retain(|warrior| !digests.contains(&warrior.digest()));
        Ok(Opponents::new(training, set_aside))
    }
}

/// A founder, and the name that its island is shown under.
fn adopt(setup: &Setup, entrant: &Entrant, from: &[Entry]) -> Result<(String, Genome)> {
    // A hill keeps its members even if their sources are gone.
    let entry = from.iter().find(|entry| entry.path == entrant.path);
    let source = entry
        .and_then(|entry| entry.read().ok())
        .unwrap_or_default();
    let genome = Evolver::adopt(setup.contest(), setup.loader(), &entrant.warrior, &source);
    let genome = genome.map_err(|error| anyhow!("{}: {error}", entrant.file))?;
    let name = entrant.path.file_name().unwrap_or_default();
    Ok((file::name(name.as_ref()), genome))
}

/// `best.red`, `best-2.red`, `best-3.red`
fn numbered(first: &Path, place: usize) -> PathBuf {
    if place == 1 {
        return first.into();
    }
    let mut name = OsString::from(first.file_stem().unwrap_or_default());
    name.push(format!("-{place}"));
    if let Some(extension) = first.extension() {
        name.push(".");
        name.push(extension);
    }
    first.with_file_name(name)
}
