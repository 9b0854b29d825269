//! Getting any job done: on this computer's threads, or on workers elsewhere.

use std::time::Duration;

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::{Driver, Job, parallel};
use crate::Error;

/// A wave on its way to other computers. Its bytes are understood only by the same build.
pub struct Shipment {
    /// What each worker needs once.
    pub briefing: Vec<u8>,
    /// The work, which should be begun in this order.
    pub parcels: Vec<Vec<u8>>,
    /// The time after which to stop waiting for parcels, if any.
    pub time: Option<Duration>,
}

/// The ways to get a [`Job`] done, which every job has.
pub trait Run: Send + Sync {
    /// Plays the next wave on every thread of the current rayon pool, and tells whether there was one.
    ///
    /// # Errors
    /// If warriors cannot play, or the driver cancels the work. The job keeps what was finished.
    fn step(&mut self, driver: &Driver) -> Result<bool, Error>;

    /// Plays every wave.
    ///
    /// # Errors
    /// As for [`Self::step`].
    fn run(&mut self, driver: &Driver) -> Result<(), Error> {
        while self.step(driver)? {}
        Ok(())
    }

    /// The next wave, if there is one, cut into parcels for this many `workers`.
    fn send(&mut self, workers: usize, driver: &Driver) -> Result<Option<Shipment>, Error>;

    /// Plays one parcel, for a job that was made from the same arguments as this one.
    fn play_parcel(
        &self,
        briefing: &[u8],
        parcel: &[u8],
        driver: &Driver,
    ) -> Result<Vec<u8>, Error>;

    /// Takes back all the parcels of a shipment, in their order: each as it was played, or else as it
    /// was sent.
    fn receive(&mut self, parcels: &[Vec<u8>], driver: &Driver) -> Result<(), Error>;
}

impl<J: Job> Run for J {
    fn step(&mut self, driver: &Driver) -> Result<bool, Error> {
        let Some(mut wave) = self.plan(driver) else {
            return Ok(false);
        };
        let timed = driver.for_at_most(wave.time);
        let played = parallel::in_order(&mut wave.tasks, |task| {
            timed.check()?;
            if let Some(cache) = driver.cache {
                self.recall(&wave.briefing, task, cache)?;
            }
            self.play(&wave.briefing, task, &timed)?;
            if let Some(cache) = driver.cache {
                self.keep(task, cache);
            }
            Ok(())
        });
        self.accept(wave.tasks);
        match played {
            // A wave whose own time is up has not failed.
            Err(Error::Cancelled) => driver.check().map(|()| true),
            other => other.map(|()| true),
        }
    }

    fn send(&mut self, workers: usize, driver: &Driver) -> Result<Option<Shipment>, Error> {
        // With fewer than this, the last ones leave the other workers idle.
        const PARCELS_PER_WORKER: usize = 16;
        let Some(mut wave) = self.plan(driver) else {
            return Ok(None);
        };
        if let Some(cache) = driver.cache {
            for task in &mut wave.tasks {
                self.recall(&wave.briefing, task, cache)?;
            }
        }
        let size = wave
            .tasks
            .len()
            .div_ceil(workers.max(1) * PARCELS_PER_WORKER);
        Ok(Some(Shipment {
            briefing: encode(&wave.briefing),
            parcels: wave.tasks.chunks(size.max(1)).map(encode).collect(),
            time: wave.time,
        }))
    }

    fn play_parcel(
        &self,
        briefing: &[u8],
        parcel: &[u8],
        driver: &Driver,
    ) -> Result<Vec<u8>, Error> {
        let briefing = decode(briefing)?;
        let mut tasks: Vec<J::Task> = decode(parcel)?;
        parallel::in_order(&mut tasks, |task| self.play(&briefing, task, driver))?;
        Ok(encode(&tasks))
    }

    fn receive(&mut self, parcels: &[Vec<u8>], driver: &Driver) -> Result<(), Error> {
        let mut tasks = Vec::new();
        for parcel in parcels {
            tasks.extend(decode::<Vec<J::Task>>(parcel)?);
        }
        if let Some(cache) = driver.cache {
            tasks.iter().for_each(|task| self.keep(task, cache));
        }
        self.accept(tasks);
        Ok(())
    }
}

pub(crate) fn encode(value: &(impl Serialize + ?Sized)) -> Vec<u8> {
    postcard::to_stdvec(value).expect("plain numbers and lists can always be encoded")
}

fn decode<T: DeserializeOwned>(bytes: &[u8]) -> Result<T, Error> {
    postcard::from_bytes(bytes).map_err(|_| Error::Rules("a parcel is not of this job".into()))
}
