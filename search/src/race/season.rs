//! One spell of work for each island, which can be done on any computer.

use std::time::{Duration, Instant};

use ferromars_engine::tournament::Monitor;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::breed::random_for;
use super::course::{Cost, Venue};
use super::island::{Island, Surroundings};
use super::state::{fingerprint, pack, unpack};
use super::{Breed, Search};
use crate::Error;

/// The next spell of work of a [`Search`], from [`Search::plan`].
pub struct Season<G> {
    pub(super) tasks: Vec<Task<G>>,
}

/// All that one island needs for a season, besides what every copy of the search has.
#[derive(Serialize, Deserialize)]
pub(super) struct Task<G> {
    pub island: Island<G>,
    pub champions: Vec<G>,
    pub suggestions: Vec<G>,
    pub season: u64,
    pub allowance: Cost,
    pub time: Option<Duration>,
    pub rounds_so_far: u64,
}

/// An island after its season.
#[derive(Serialize, Deserialize)]
pub(super) struct Harvest<G> {
    pub island: Island<G>,
    /// The fingerprint of each candidate, and whether it was a warrior.
    pub candidates: Vec<(u64, bool)>,
}

impl<G: Serialize> Season<G> {
    /// The leader of each island that will work, where it has one yet.
    pub fn leaders(&self) -> Vec<Option<&G>> {
        let leaders = self.tasks.iter().map(|task| task.island.members.first());
        leaders.map(|leader| Some(&leader?.genome)).collect()
    }

    /// Has a candidate of the caller's own race against the leader at an `index` of
    /// [`Self::leaders`]. If it wins, it joins that island.
    ///
    /// # Panics
    /// If there is no such index.
    pub fn suggest(&mut self, index: usize, candidate: G) {
        self.tasks[index].suggestions.push(candidate);
    }

    /// Each island's work, for [`Search::play_parcel`] on another computer.
    pub fn parcels(&self) -> Vec<Vec<u8>> {
        self.tasks.iter().map(pack).collect()
    }
}

impl<B: Breed> Search<B> {
    /// Plays the season that was last planned, on every thread.
    ///
    /// # Errors
    /// If two warriors cannot play, or the monitor cancels it. The search is then as it was before,
    /// and can still be [saved](Self::to_bytes) or [finished](Self::finish).
    pub fn play(&mut self, season: Season<B::Genome>, monitor: &dyn Monitor) -> Result<(), Error> {
        let tasks = season.tasks.into_par_iter();
        let harvests = tasks.map(|task| self.play_task(task, monitor));
        let harvests = harvests.collect::<Result<_, _>>()?;
        self.gather(harvests);
        Ok(())
    }

    /// Plays one of a season's [parcels](Season::parcels), for a search that was made from the same
    /// arguments as this one.
    ///
    /// # Errors
    /// As for [`Self::play`], or if the bytes are no such parcel.
    pub fn play_parcel(&self, parcel: &[u8], monitor: &dyn Monitor) -> Result<Vec<u8>, Error> {
        Ok(pack(&self.play_task(unpack(parcel)?, monitor)?))
    }

    /// Takes in what [`Self::play_parcel`] gave for each parcel of a season, in their order.
    ///
    /// # Errors
    /// If the bytes are no such results.
    pub fn gather_parcels(&mut self, results: &[Vec<u8>]) -> Result<(), Error> {
        let harvests = results.iter().map(|bytes| unpack(bytes));
        self.gather(harvests.collect::<Result<_, _>>()?);
        Ok(())
    }

    fn play_task(
        &self,
        mut task: Task<B::Genome>,
        monitor: &dyn Monitor,
    ) -> Result<Harvest<B::Genome>, Error> {
        let start = Instant::now();
        let is_late = || task.time.is_some_and(|time| start.elapsed() >= time);
        let around = Surroundings {
            breed: &self.breed,
            venue: Venue {
                contest: &self.contest,
                is_cancelled: &|| monitor.is_cancelled() || is_late(),
            },
            opponents: &self.opponents.training,
            champions: &task.champions,
            rounds_per_bout: self.rounds_per_bout,
            allowance: task.allowance,
            rounds_so_far: task.rounds_so_far,
        };
        let seed = self.contest.seed().number();
        let random = &mut random_for(&[seed, task.season, task.island.number as u64]);
        let mut candidates = Vec::new();
        let mut register =
            |genome: &B::Genome, plays: bool| candidates.push((fingerprint(genome), plays));

        let island = &mut task.island;
        match island.live(&around, task.suggestions, random, &mut register) {
            _ if monitor.is_cancelled() => Err(Error::Cancelled),
            Ok(()) | Err(ferromars_engine::Error::Cancelled) => Ok(Harvest {
                island: task.island,
                candidates,
            }),
            Err(other) => Err(other.into()),
        }
    }
}
