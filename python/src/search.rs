//! The jobs that search, and what Python may do between their epochs.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use ferromars_asm::{Warrior, text};
use ferromars_engine::job::Driver;
use ferromars_engine::scoring::Budget;
use ferromars_league::{Checkpoint, file};
use ferromars_search::{
    Breed, Effort, Error, Evolver, Finalist, Genome, Objective, Opponents, Plan, Search, Setting,
    Start, Tuner, Values, Vary,
};
use pyo3::prelude::*;
use serde_json::json;

use crate::contest::Contest;
use crate::fitness::Judge;
use crate::job::{Job, Kind};
use crate::program::Program;
use crate::threads::Threads;
use crate::{time_limit, value_error};

/// A candidate's warrior, its source, and for a tuner its values.
type Candidate = (Program, String, Vec<(String, Value)>);

/// A constant's [`Setting`].
#[derive(FromPyObject, IntoPyObject)]
enum Value {
    Number(i64),
    Text(String),
}

/// How large a search is, and whom it plays.
#[derive(FromPyObject)]
pub struct Brief<'py> {
    opponents: Vec<Bound<'py, Program>>,
    /// The opponents to set aside, unless some of the others are to be.
    test: Option<Vec<Bound<'py, Program>>>,
    set_aside: Option<usize>,
    rounds: Option<u64>,
    seconds: Option<f64>,
    keep: usize,
    islands: Option<usize>,
    is_flat: bool,
    judge: Option<Judge>,
}

impl Brief<'_> {
    fn search<B: Breed>(
        self,
        breed: B,
        contest: &ferromars_engine::Contest,
        usual_budget: Budget,
    ) -> PyResult<Search<B>> {
        let warriors = |programs: &[Bound<'_, Program>]| -> Vec<Warrior> {
            programs.iter().map(|it| it.get().0.clone()).collect()
        };
        let all = warriors(&self.opponents);
        let opponents = match &self.test {
            Some(test) => Ok(Opponents::new(all, warriors(test))),
            None => Opponents::divide(all, self.set_aside, contest.seed().number()),
        };
        let opponents = opponents.map_err(value_error)?;
        let time = self.seconds.map(time_limit).transpose()?;
        let time = time.map(Budget::Time);
        let budget = self.rounds.map(Budget::Rounds).or(time);
        let mut plan = Plan::new(budget.unwrap_or(usual_budget));
        plan.keep = self.keep;
        plan.islands = self.islands;
        plan.objective = match self.judge {
            Some(mut judge) => {
                judge.opponents = judge.opponents.min(opponents.training.len());
                Objective::Fitness(Arc::new(judge))
            }
            None if self.is_flat => Objective::Flat,
            None => Objective::Hill,
        };
        Search::new(breed, contest, opponents, plan).map_err(value_error)
    }
}

/// What Python needs of a breed, besides what a search does.
trait Described: Breed {
    fn source(&self, genome: &Self::Genome) -> Result<String, Error>;

    fn source_of_winner(
        &self,
        winner: &Finalist<Self::Genome>,
        _: &Effort,
    ) -> Result<String, Error> {
        self.source(&winner.genome)
    }

    fn values(&self, _: &Self::Genome) -> Vec<(String, Value)> {
        Vec::new()
    }
}

impl Described for Evolver {
    fn source(&self, genome: &Genome) -> Result<String, Error> {
        Ok(text::of_file(&self.source(genome, &[])))
    }

    fn source_of_winner(
        &self,
        winner: &Finalist<Genome>,
        effort: &Effort,
    ) -> Result<String, Error> {
        Ok(text::of_file(&self.source_of_winner(winner, effort)))
    }
}

impl Described for Tuner {
    fn source(&self, values: &Values) -> Result<String, Error> {
        Ok(text::of_file(&self.source_with(values)?))
    }

    fn values(&self, values: &Values) -> Vec<(String, Value)> {
        let convert = |(name, setting)| match setting {
            Setting::Number(number) => (name, Value::Number(number)),
            Setting::Text(text) => (name, Value::Text(text)),
        };
        self.settings(values).0.into_iter().map(convert).collect()
    }
}

fn leader<B: Described>(search: &Search<B>, index: Option<usize>) -> Option<Candidate> {
    let genome = match index {
        Some(index) => (*search.leaders().get(index)?)?,
        None => search.leader()?,
    };
    let source = search.breed().source(genome).unwrap_or_default();
    Some((
        Program(search.breed().warrior(genome)?),
        source,
        search.breed().values(genome),
    ))
}

fn finish<B: Described>(
    search: &Search<B>,
    is_early: bool,
    driver: &Driver,
) -> Result<(String, Vec<Candidate>), Error> {
    let outcome = match is_early {
        true => search.finish_early(driver)?,
        false => search.finish(driver)?,
    };
    let candidate = |winner: &Finalist<B::Genome>| {
        let source = search.breed().source_of_winner(winner, &outcome.effort);
        let program = Program(winner.warrior.clone());
        (
            program,
            source.unwrap_or_default(),
            search.breed().values(&winner.genome),
        )
    };
    let report = json!({
        "finalists": outcome.finalists,
        "baseline": outcome.baseline,
        "hill": outcome.hill,
        "fitness": outcome.fitness,
        "curve": outcome.curve,
        "effort": outcome.effort,
    });
    let winners = outcome.finalists.iter().map(candidate).collect();
    Ok((report.to_string(), winners))
}

/// Evaluates the same code for either kind of search.
macro_rules! either {
    ($kind:expr, $search:ident => $body:expr) => {
        match $kind {
            Kind::Evolving($search) => $body,
            Kind::Tuning($search) => $body,
            Kind::Tournament(_) => return Err(value_error("a tournament is no search")),
        }
    };
}

/// Gives an error of the file system its cause.
fn file_error(error: ferromars_league::Error) -> PyErr {
    match error {
        ferromars_league::Error::Io { action, source } => {
            std::io::Error::new(source.kind(), format!("{action}: {source}")).into()
        }
        other => value_error(other),
    }
}

#[pymethods]
impl Job {
    /// An evolution from these `founders`, each with its source, or else from nothing or skeletons.
    #[staticmethod]
    fn evolving(
        contest: &Contest,
        founders: Option<Vec<(Bound<'_, Program>, Vec<u8>)>>,
        from_scratch: bool,
        frozen: Vec<String>,
        brief: Brief<'_>,
    ) -> PyResult<Self> {
        const USUAL_TIME: Duration = Duration::from_secs(60);
        let setup = &contest.setup;
        let adopt = |(program, source): &(Bound<'_, Program>, Vec<u8>)| {
            let warrior = &program.get().0;
            let genome = Evolver::adopt(setup.contest(), setup.loader(), warrior, source);
            let name = text::printable(warrior.name());
            let genome = genome.map_err(|error| value_error(format!("{name}: {error}")))?;
            Ok((name, genome))
        };
        let start = match &founders {
            Some(founders) => Start::Given(founders.iter().map(adopt).collect::<PyResult<_>>()?),
            None if from_scratch => Start::Scratch,
            None => Start::Skeletons,
        };
        let frozen: Result<_, _> = frozen.iter().map(|region| region.parse()).collect();
        let own_source = founders
            .iter()
            .flatten()
            .next()
            .map(|(_, source)| &source[..]);
        let revising =
            |it: Evolver| it.revising(setup.loader(), own_source.unwrap_or_default(), frozen?);
        let evolver = Evolver::new(setup.contest(), start).and_then(revising);
        let evolver = evolver.map_err(value_error)?;
        let search = brief.search(evolver, setup.contest(), Budget::Time(USUAL_TIME))?;
        Ok(Self::new(Kind::Evolving(search.into())))
    }

    /// A search of the constants of a `source`. Each of `varied` is as `--vary` takes it.
    #[staticmethod]
    fn tuning(
        contest: &Contest,
        source: &[u8],
        varied: Vec<String>,
        brief: Brief<'_>,
    ) -> PyResult<Self> {
        let setup = &contest.setup;
        let varied = varied.iter().map(|text| text.parse());
        let varied: Vec<Vary> = varied.collect::<Result<_, _>>().map_err(value_error)?;
        let tuner = Tuner::new(setup.contest(), setup.loader().clone(), source, &varied);
        let tuner = tuner.map_err(|error| match error {
            Error::NoSuchConstant { .. } => value_error(format!("the source {error}")),
            other => value_error(other),
        })?;
        tuner.check_writable().map_err(value_error)?;
        let usual_budget = tuner.usual_budget(setup.contest(), brief.opponents.len());
        let search = brief.search(tuner, setup.contest(), usual_budget)?;
        Ok(Self::new(Kind::Tuning(search.into())))
    }

    /// Takes a folder to save in, and resumes the search that is there.
    fn keep_in(&mut self, folder: PathBuf) -> PyResult<()> {
        let checkpoint = Checkpoint::open(&folder).map_err(file_error)?;
        if let Some(bytes) = checkpoint.read().map_err(file_error)? {
            let name = file::name(checkpoint.path());
            let resumed = either!(&mut self.kind, search => search.resume(&bytes));
            resumed.map_err(|error| value_error(format!("{name} {error}")))?;
        }
        self.checkpoint = Some(checkpoint);
        Ok(())
    }

    fn save(&self) -> PyResult<()> {
        let Some(checkpoint) = &self.checkpoint else {
            return Ok(());
        };
        let bytes = either!(&self.kind, search => search.to_bytes());
        checkpoint.save(&bytes).map_err(file_error)
    }

    /// Lets another search have its folder.
    fn close(&mut self) {
        self.checkpoint = None;
    }

    /// How many islands will work in the next epoch. With none, the search is over.
    fn islands(&self) -> PyResult<usize> {
        Ok(either!(&self.kind, search => if search.is_over() { 0 } else { search.leaders().len() }))
    }

    /// The best of one of those islands, or else of all.
    fn leader(&self, index: Option<usize>) -> PyResult<Option<Candidate>> {
        Ok(either!(&self.kind, search => leader(search, index)))
    }

    fn suggest_warrior(
        &mut self,
        index: usize,
        contest: &Contest,
        program: &Program,
        source: &[u8],
    ) -> PyResult<()> {
        let Kind::Evolving(search) = &mut self.kind else {
            return Err(value_error("a tuner takes only values"));
        };
        let genome = search
            .breed()
            .suggestion(contest.setup.contest(), &program.0, source);
        search.suggest(index, genome.map_err(value_error)?);
        Ok(())
    }

    fn suggest_values(&mut self, index: usize, changes: Vec<(String, Value)>) -> PyResult<()> {
        let Kind::Tuning(search) = &mut self.kind else {
            return Err(value_error("an evolver takes only warriors"));
        };
        if let Some(&Some(leader)) = search.leaders().get(index) {
            let change = |values, (name, value): (String, Value)| {
                let setting = match value {
                    Value::Number(number) => Setting::Number(number),
                    Value::Text(text) => Setting::Text(text),
                };
                search.breed().changed(values, &name, setting)
            };
            let values = changes.into_iter().try_fold(leader.clone(), change);
            search.suggest(index, values.map_err(value_error)?);
        }
        Ok(())
    }

    /// How it stands, as JSON.
    fn progress(&self) -> PyResult<String> {
        Ok(either!(&self.kind, search => json!(search.progress()).to_string()))
    }

    /// Holds the finals. It gives their report as JSON, and the winners.
    fn finish(
        &self,
        py: Python<'_>,
        is_early: bool,
        threads: &Threads,
    ) -> PyResult<(String, Vec<Candidate>)> {
        let finished = either!(&self.kind, search => threads.run(py, |driver| finish(search, is_early, driver)));
        finished?.map_err(value_error)
    }
}
