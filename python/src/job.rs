//! Any job, as Python drives it: on threads here, or in parcels on a cluster.

use std::path::PathBuf;

use ferromars_asm::text;
use ferromars_engine::job::{Driver, Run};
use ferromars_engine::scoring::Tournament;
use ferromars_engine::{Error, RoundRecord};
use ferromars_league::{Checkpoint, Store};
use ferromars_search::{Evolver, Search, Tuner};
use pyo3::prelude::*;

use crate::threads::Threads;
use crate::value_error;

/// A briefing, the parcels, and the seconds after which to stop waiting for them.
type Shipment = (Vec<u8>, Vec<Vec<u8>>, Option<f64>);

pub enum Kind {
    Tournament(Box<dyn Tournament>),
    Evolving(Box<Search<Evolver>>),
    Tuning(Box<Search<Tuner>>),
}

#[pyclass(module = "ferromars._native")]
pub struct Job {
    pub kind: Kind,
    pub store: Option<PathBuf>,
    /// A warning about the store, which is then left alone.
    pub trouble: Option<String>,
    /// For each round and seat that has been recorded, the numbers that [`statistics`] gives.
    pub statistics: Vec<u8>,
    /// Where a search is saved.
    pub checkpoint: Option<Checkpoint>,
}

#[pymethods]
impl Job {
    /// Plays the next wave, or unless it is to be `once` all of them. Tells whether there may be more.
    fn play(&mut self, py: Python<'_>, once: bool, threads: &Threads) -> PyResult<bool> {
        threads.run(py, |driver| {
            loop {
                let has_more = self.drive(driver, |job, driver| job.step(driver))?;
                if once || !has_more {
                    return Ok(has_more);
                }
            }
        })?
    }

    /// Planning may take a while, as when a search ranks its opponents.
    fn send(
        &mut self,
        py: Python<'_>,
        workers: usize,
        threads: &Threads,
    ) -> PyResult<Option<Shipment>> {
        let send = |driver: &Driver| self.drive(driver, |job, driver| job.send(workers, driver));
        let shipment = threads.run(py, send)??;
        Ok(shipment.map(|it| {
            (
                it.briefing,
                it.parcels,
                it.time.map(|time| time.as_secs_f64()),
            )
        }))
    }

    fn play_parcel(
        &self,
        py: Python<'_>,
        briefing: &[u8],
        parcel: &[u8],
        threads: &Threads,
    ) -> PyResult<Vec<u8>> {
        let job: &dyn Run = match &self.kind {
            Kind::Tournament(tournament) => &**tournament,
            Kind::Evolving(search) => &**search,
            Kind::Tuning(search) => &**search,
        };
        let played = threads.run(py, |driver| job.play_parcel(briefing, parcel, driver))?;
        played.map_err(|error| self.explain(error))
    }

    fn receive(&mut self, parcels: Vec<Vec<u8>>) -> PyResult<()> {
        self.drive(&Driver::default(), |job, driver| {
            job.receive(&parcels, driver)
        })
    }
}

impl Job {
    pub fn new(kind: Kind) -> Self {
        Self {
            kind,
            store: None,
            trouble: None,
            statistics: Vec::new(),
            checkpoint: None,
        }
    }

    /// Does some `work` on the job, with its store.
    fn drive<T>(
        &mut self,
        driver: &Driver,
        work: impl FnOnce(&mut dyn Run, &Driver) -> Result<T, Error>,
    ) -> PyResult<T> {
        let job: &mut dyn Run = match &mut self.kind {
            Kind::Tournament(tournament) => &mut **tournament,
            Kind::Evolving(search) => &mut **search,
            Kind::Tuning(search) => &mut **search,
        };
        let result = match self.store.as_ref().filter(|_| self.trouble.is_none()) {
            None => work(job, driver),
            Some(path) => {
                let stored = Store::during(path, |store| Ok(work(job, &driver.cached(store))));
                let (result, used) = stored.map_err(value_error)?;
                self.trouble = used.trouble;
                result
            }
        };
        // Records are far larger than what is wanted of them.
        if let Kind::Tournament(tournament) = &mut self.kind
            && let Some(matches) = tournament.as_matches()
        {
            self.statistics
                .extend(matches.details.records.drain(..).flat_map(statistics));
        }
        result.map_err(|error| self.explain(error))
    }

    /// Names the warrior that an error is about.
    fn explain(&self, error: Error) -> PyErr {
        match (error, &self.kind) {
            (Error::Warrior { index, reason }, Kind::Tournament(tournament)) => {
                let name = text::printable(tournament.roster().warriors[index].name());
                value_error(format!("{name}: {reason}"))
            }
            (other, _) => value_error(other),
        }
    }
}

/// For each seat: the cycle of death or -1, the processes spawned, and the distinct cells executed and
/// written, as the bytes that NumPy reads.
fn statistics(record: RoundRecord) -> impl Iterator<Item = u8> {
    let numbers = record.seats.into_iter().flat_map(|seat| {
        let death_cycle = seat.death_cycle.map_or(-1, |cycle| cycle as i64);
        [
            death_cycle,
            seat.spawned as i64,
            seat.executed.into(),
            seat.written.into(),
        ]
    });
    numbers.flat_map(i64::to_le_bytes)
}
