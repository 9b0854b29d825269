//! Sampled runs, on this machine or on a cluster that Python drives.

use std::path::PathBuf;
use std::sync::OnceLock;

use ferromars_asm::Warrior;
use ferromars_engine::sampling::{Cluster, Helpers, Sampler};
use ferromars_engine::tournament::Monitor;
use ferromars_engine::{Contest, Error};
use ferromars_league::{Sampled, Sampling, Store};
use pyo3::prelude::*;

use crate::contest::explain;
use crate::{packing, time_limit, value_error};

/// Python's `Goal`.
#[derive(FromPyObject)]
pub struct Goal {
    margin: Option<f64>,
    time: Option<f64>,
    until_decided: bool,
    rank: bool,
    db: Option<PathBuf>,
}

/// What a sampled run found, as a dictionary.
#[derive(IntoPyObject)]
pub struct Findings {
    /// By candidate, or in a round robin by warrior.
    scores: Vec<f64>,
    margins: Vec<f64>,
    /// Packed pairs of a warrior and an opponent, and the warrior's wins, ties and losses in each.
    pairs: Vec<u8>,
    counts: Vec<u8>,
    /// By candidate: its rank, its best and worst, and the last.
    places: Option<Vec<(usize, usize, usize, usize)>>,
    verdict: Option<&'static str>,
    is_exact: bool,
    /// A warning about the store.
    trouble: Option<String>,
}

/// One sampled run. With no candidates it is a round robin.
pub struct Run<'a> {
    pub warriors: &'a [&'a Warrior],
    pub candidates: usize,
    pub goal: Goal,
    /// Python's `Parcels`.
    pub parcels: Option<Py<PyAny>>,
}

impl Run<'_> {
    pub fn play(&self, contest: &Contest, monitor: &dyn Monitor) -> PyResult<Findings> {
        let sampling = self.sampling()?;
        let (own, theirs) = self.warriors.split_at(self.candidates);
        let sampler = match own {
            [] => Sampler::round_robin(contest, theirs, sampling.aim()),
            _ => Sampler::gauntlet(contest, own, theirs, sampling.aim()),
        };
        let sampler = sampler.map_err(|error| explain(error, self.warriors))?;

        let failure = OnceLock::new();
        let cluster = self.parcels.as_ref().map(|parcels| Remote {
            parcels,
            monitor,
            failure: &failure,
        });
        let mut helpers = Helpers::default();
        helpers.monitor = monitor;
        helpers.cluster = cluster.as_ref().map(|cluster| cluster as &dyn Cluster);
        let mut trouble = None;
        let sampled = match &self.goal.db {
            None => sampling.run(sampler, helpers),
            Some(path) => {
                let stored = Store::during(path, |store| {
                    let mut helpers = helpers;
                    helpers.cache = Some(store);
                    Ok(sampling.run(sampler, helpers))
                });
                let (sampled, used) = stored.map_err(value_error)?;
                trouble = used.trouble;
                sampled
            }
        };
        if let Some(failure) = failure.into_inner() {
            return Err(failure);
        }
        let sampled = sampled.map_err(|error| explain(error, self.warriors))?;
        Ok(self.findings(&sampled, trouble))
    }

    fn sampling(&self) -> PyResult<Sampling> {
        let mut sampling = Sampling::default();
        sampling.margin = self.goal.margin;
        sampling.until_decided = self.goal.until_decided;
        sampling.rank = self.goal.rank;
        sampling.time = self.goal.time.map(time_limit).transpose()?;
        Ok(sampling)
    }

    fn findings(&self, sampled: &Sampled, trouble: Option<String>) -> Findings {
        let estimates = &sampled.estimates;
        let scored = if self.candidates == 0 {
            self.warriors.len()
        } else {
            self.candidates
        };
        let scores: Vec<_> = (0..scored)
            .map(|warrior| estimates.score(warrior))
            .collect();

        let (pairs, tallies): (Vec<_>, Vec<_>) = if self.candidates == 0 {
            estimates.matches().unzip()
        } else {
            let matches_of = |candidate: usize| {
                let scores = estimates.scores_by_opponent(candidate);
                scores.map(move |(opponent, score)| ([candidate, opponent], score.tally))
            };
            (0..self.candidates).flat_map(matches_of).unzip()
        };
        let place = |candidate: usize| {
            let place = estimates.place(candidate);
            (place.rank, place.best, place.worst, place.of)
        };
        Findings {
            scores: scores.iter().map(|score| score.value()).collect(),
            margins: scores
                .iter()
                .map(|score| score.margin.unwrap_or(f64::NAN))
                .collect(),
            pairs: packing::pack_indices(&pairs),
            counts: packing::pack_counts(tallies),
            places: self
                .goal
                .rank
                .then(|| (0..self.candidates).map(place).collect()),
            verdict: sampled.verdict.map(|verdict| verdict.name()),
            is_exact: estimates.is_exact(),
            trouble,
        }
    }
}

/// A cluster that is reached through Python.
struct Remote<'a> {
    parcels: &'a Py<PyAny>,
    monitor: &'a dyn Monitor,
    /// What Python raised, which the engine's errors cannot carry.
    failure: &'a OnceLock<PyErr>,
}

impl Remote<'_> {
    /// Gives nothing if the run is cancelled first.
    fn await_results(
        &self,
        common: &[u8],
        parcels: Vec<Vec<u8>>,
    ) -> PyResult<Option<Vec<Vec<u8>>>> {
        Python::attach(|py| {
            self.parcels.call_method1(py, "start", (common, parcels))?;
            while !self.monitor.is_cancelled() {
                if let Some(results) = self.parcels.call_method0(py, "collect")?.extract(py)? {
                    return Ok(Some(results));
                }
            }
            Ok(None)
        })
    }
}

impl Cluster for Remote<'_> {
    fn threads(&self) -> usize {
        Python::attach(|py| self.parcels.getattr(py, "threads")?.extract(py)).unwrap_or(1)
    }

    fn play(&self, common: &[u8], parcels: Vec<Vec<u8>>) -> Result<Vec<Vec<u8>>, Error> {
        let results = self
            .await_results(common, parcels)
            .unwrap_or_else(|failure| {
                _ = self.failure.set(failure);
                None
            });
        results.ok_or(Error::Cancelled)
    }
}
