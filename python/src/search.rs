//! A search that Python drives, one season at a time.

use std::path::PathBuf;
use std::time::Duration;

use ferromars_asm::{Loader, Warrior, text};
use ferromars_engine::tournament::{Budget, Monitor};
use ferromars_league::{Checkpoint, file};
use ferromars_search::{
    Breed, Effort, Error, Evolver, Finalist, Genome, Opponents, Plan, Search, Season, Start, Tuner,
    Values, Vary,
};
use pyo3::prelude::*;
use serde_json::json;

use crate::contest::Contest;
use crate::program::Program;
use crate::work::Threads;
use crate::{time_limit, value_error};

/// A candidate's warrior, its source, and for a tuner its values.
type Candidate = (Program, String, Vec<(String, i64)>);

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
}

impl Brief<'_> {
    fn search<B: Breed>(
        &self,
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
        let time = self.seconds.map(time_limit).transpose()?;
        let time = time.map(Budget::Time);
        let budget = self.rounds.map(Budget::Rounds).or(time);
        let mut plan = Plan::new(budget.unwrap_or(usual_budget));
        plan.keep = self.keep;
        plan.islands = self.islands;
        Search::new(breed, contest, opponents.map_err(value_error)?, plan).map_err(value_error)
    }
}

/// What Python needs of a breed, besides what a search does.
trait Described: Breed + Send {
    fn source(&self, genome: &Self::Genome) -> Result<String, Error>;

    fn source_of_winner(
        &self,
        winner: &Finalist<Self::Genome>,
        _: &Effort,
    ) -> Result<String, Error> {
        self.source(&winner.genome)
    }

    fn values(_: &Self::Genome) -> Vec<(String, i64)> {
        Vec::new()
    }
}

impl Described for Evolver {
    fn source(&self, genome: &Genome) -> Result<String, Error> {
        Ok(self.source(genome, &[]))
    }

    fn source_of_winner(
        &self,
        winner: &Finalist<Genome>,
        effort: &Effort,
    ) -> Result<String, Error> {
        Ok(self.source_of_winner(winner, effort))
    }
}

impl Described for Tuner {
    fn source(&self, values: &Values) -> Result<String, Error> {
        Ok(text::decode(&text::normalize(&self.source_with(values)?)).into_owned())
    }

    fn values(values: &Values) -> Vec<(String, i64)> {
        values.0.clone()
    }
}

/// A search, and the season that has been planned but not played.
struct Run<B: Breed> {
    search: Search<B>,
    season: Option<Season<B::Genome>>,
}

impl<B: Described> Run<B> {
    fn new(search: Search<B>) -> Self {
        Self {
            search,
            season: None,
        }
    }

    fn plan(&mut self) -> usize {
        self.season = self.search.plan();
        self.season.as_ref().map_or(0, |it| it.leaders().len())
    }

    fn island_leader(&self, index: usize) -> Option<&B::Genome> {
        *self.season.as_ref()?.leaders().get(index)?
    }

    fn leader(&self, index: Option<usize>) -> Option<Candidate> {
        let genome = match index {
            Some(index) => self.island_leader(index)?,
            None => self.search.leader()?,
        };
        let breed = self.search.breed();
        let source = breed.source(genome).unwrap_or_default();
        Some((Program(breed.warrior(genome)?), source, B::values(genome)))
    }

    fn suggest(&mut self, index: usize, genome: B::Genome) {
        if self.island_leader(index).is_some()
            && let Some(season) = &mut self.season
        {
            season.suggest(index, genome);
        }
    }

    fn play(&mut self, monitor: &dyn Monitor) -> Result<(), Error> {
        let season = self.season.take();
        season.map_or(Ok(()), |season| self.search.play(season, monitor))
    }

    fn finish(
        &self,
        is_early: bool,
        monitor: &dyn Monitor,
    ) -> Result<(String, Vec<Candidate>), Error> {
        let outcome = match is_early {
            true => self.search.finish_early(monitor)?,
            false => self.search.finish(monitor)?,
        };
        let breed = self.search.breed();
        let candidate = |winner: &Finalist<B::Genome>| {
            let source = breed.source_of_winner(winner, &outcome.effort);
            let program = Program(winner.warrior.clone());
            (
                program,
                source.unwrap_or_default(),
                B::values(&winner.genome),
            )
        };
        let report = json!({
            "finalists": outcome.finalists,
            "baseline": outcome.baseline,
            "curve": outcome.curve,
            "effort": outcome.effort,
        });
        Ok((
            report.to_string(),
            outcome.finalists.iter().map(candidate).collect(),
        ))
    }
}

enum Kind {
    Evolving(Box<Run<Evolver>>),
    Tuning(Box<Run<Tuner>>),
}

/// Evaluates the same code for either kind of run.
macro_rules! either {
    ($kind:expr, $run:ident => $body:expr) => {
        match $kind {
            Kind::Evolving($run) => $body,
            Kind::Tuning($run) => $body,
        }
    };
}

/// A search of either kind.
#[pyclass(module = "ferromars._native")]
pub struct Searcher {
    kind: Kind,
    contest: ferromars_engine::Contest,
    loader: Loader,
    checkpoint: Option<Checkpoint>,
}

impl Searcher {
    fn new(kind: Kind, contest: &Contest) -> Self {
        Self {
            kind,
            contest: contest.setup.contest().clone(),
            loader: contest.setup.loader().clone(),
            checkpoint: None,
        }
    }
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
impl Searcher {
    /// An evolution from these `founders`, each with its source, or else from nothing or skeletons.
    #[staticmethod]
    fn evolving(
        contest: &Contest,
        founders: Option<Vec<(Bound<'_, Program>, Vec<u8>)>>,
        from_scratch: bool,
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
        let start = match founders {
            Some(founders) => Start::Given(founders.iter().map(adopt).collect::<PyResult<_>>()?),
            None if from_scratch => Start::Scratch,
            None => Start::Skeletons,
        };
        let evolver = Evolver::new(setup.contest(), start).map_err(value_error)?;
        let search = brief.search(evolver, setup.contest(), Budget::Time(USUAL_TIME))?;
        Ok(Self::new(
            Kind::Evolving(Box::new(Run::new(search))),
            contest,
        ))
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
        Ok(Self::new(Kind::Tuning(Box::new(Run::new(search))), contest))
    }

    /// Takes a folder to save in, and resumes the search that is there.
    fn keep_in(&mut self, folder: PathBuf) -> PyResult<()> {
        let checkpoint = Checkpoint::open(&folder).map_err(file_error)?;
        if let Some(bytes) = checkpoint.read().map_err(file_error)? {
            let name = file::name(checkpoint.path());
            let resumed = either!(&mut self.kind, run => run.search.resume(&bytes));
            resumed.map_err(|error| value_error(format!("{name} {error}")))?;
        }
        self.checkpoint = Some(checkpoint);
        Ok(())
    }

    fn save(&self) -> PyResult<()> {
        let Some(checkpoint) = &self.checkpoint else {
            return Ok(());
        };
        let bytes = either!(&self.kind, run => run.search.to_bytes());
        checkpoint.save(&bytes).map_err(file_error)
    }

    /// Lets another search have its folder.
    fn close(&mut self) {
        self.checkpoint = None;
    }

    /// Plans the next season, and gives the number of its islands. With none, the search is over.
    fn plan(&mut self) -> usize {
        either!(&mut self.kind, run => run.plan())
    }

    /// The best of one of the season's islands, or else of all.
    fn leader(&self, index: Option<usize>) -> Option<Candidate> {
        either!(&self.kind, run => run.leader(index))
    }

    fn suggest_warrior(&mut self, index: usize, program: &Program, source: &[u8]) -> PyResult<()> {
        let Kind::Evolving(run) = &mut self.kind else {
            return Err(value_error("a tuner takes only values"));
        };
        let genome = Evolver::adopt(&self.contest, &self.loader, &program.0, source);
        run.suggest(index, genome.map_err(value_error)?);
        Ok(())
    }

    fn suggest_values(&mut self, index: usize, changes: Vec<(String, i64)>) -> PyResult<()> {
        let Kind::Tuning(run) = &mut self.kind else {
            return Err(value_error("an evolver takes only warriors"));
        };
        if let Some(leader) = run.island_leader(index).cloned() {
            let change = |values, (name, value): &(String, i64)| {
                run.search.breed().changed(values, name, *value)
            };
            let values = changes.iter().try_fold(leader, change);
            run.suggest(index, values.map_err(value_error)?);
        }
        Ok(())
    }

    fn play(&mut self, py: Python<'_>, threads: &Threads) -> PyResult<()> {
        let kind = &mut self.kind;
        let played = threads.run(
            py,
            &self.contest,
            |_, monitor| either!(kind, run => run.play(monitor)),
        );
        played?.map_err(value_error)
    }

    fn parcels(&self) -> Vec<Vec<u8>> {
        either!(&self.kind, run => run.season.as_ref().map_or(Vec::new(), Season::parcels))
    }

    fn play_parcel(&self, py: Python<'_>, parcel: &[u8], threads: &Threads) -> PyResult<Vec<u8>> {
        let played = threads.run(
            py,
            &self.contest,
            |_, monitor| either!(&self.kind, run => run.search.play_parcel(parcel, monitor)),
        );
        played?.map_err(value_error)
    }

    fn gather(&mut self, results: Vec<Vec<u8>>) -> PyResult<()> {
        either!(&mut self.kind, run => run.search.gather_parcels(&results)).map_err(value_error)
    }

    /// How it stands, as JSON.
    fn progress(&self) -> String {
        json!(either!(&self.kind, run => run.search.progress())).to_string()
    }

    /// Holds the finals. It gives their report as JSON, and the winners.
    fn finish(
        &self,
        py: Python<'_>,
        is_early: bool,
        threads: &Threads,
    ) -> PyResult<(String, Vec<Candidate>)> {
        let finished = threads.run(
            py,
            &self.contest,
            |_, monitor| either!(&self.kind, run => run.finish(is_early, monitor)),
        );
        finished?.map_err(value_error)
    }
}
