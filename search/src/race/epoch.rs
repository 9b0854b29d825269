//! A search as a job. Each wave is an *epoch*, in which each active island has one task.

use ferromars_engine::Error;
use ferromars_engine::job::{Driver, Job, Wave, parallel};
use ferromars_engine::scoring::Budget;
use serde::{Deserialize, Serialize};

use super::breed::random_for;
use super::budget::Cost;
use super::island::{Island, Surroundings};
use super::seeding::Seeding;
use super::state::fingerprint;
use super::{Breed, Search};

/// What all the islands of an epoch are told.
#[derive(Serialize, Deserialize)]
pub struct Epoch<G> {
    number: u64,
    seeding: Seeding,
    champions: Vec<G>,
    allowance: Cost,
    rounds_so_far: u64,
}

/// One island, before its epoch and then after it.
#[derive(Serialize, Deserialize)]
pub struct IslandTask<G> {
    island: Island<G>,
    suggestions: Vec<G>,
    /// The fingerprint of each candidate that it has made, and whether that was a warrior.
    candidates: Vec<(u64, bool)>,
    is_done: bool,
}

impl<B: Breed> Job for Search<B> {
    type Task = IslandTask<B::Genome>;
    type Briefing = Epoch<B::Genome>;

    fn plan(&mut self, driver: &Driver) -> Option<Wave<Self::Briefing, Self::Task>> {
        // Epochs start short, so that there is soon a leader, and grow to under a second.
        const LEAST_WORK: u64 = 100_000;
        const MOST_WORK: u64 = 100_000_000;
        self.spending.start_clock(driver);
        if self.is_over() {
            return None;
        }
        // It fails only if the driver cancels it.
        self.seed_opponents(driver).ok()?;
        let (rounds, time) = self.spending.limits(self.share_before_finals());
        let active = self.active_islands();
        let briefing = Epoch {
            number: self.state.epochs,
            seeding: self.state.seeding.clone()?,
            champions: self.champions(),
            allowance: Cost {
                rounds: rounds / active as u64,
                work: (self.state.spent.work / 8 / active as u64).clamp(LEAST_WORK, MOST_WORK),
            },
            rounds_so_far: self.state.spent.rounds,
        };
        let mut suggestions = std::mem::take(&mut self.suggestions);
        let task = |island: &Island<B::Genome>| {
            let own = suggestions.extract_if(.., |(number, _)| *number == island.number);
            IslandTask {
                island: island.clone(),
                suggestions: own.map(|(_, genome)| genome).collect(),
                candidates: Vec::new(),
                is_done: false,
            }
        };
        Some(Wave {
            briefing,
            tasks: self.ranking().into_iter().take(active).map(task).collect(),
            // Time cannot be up until there is a result to give.
            time: time.filter(|_| self.leader().is_some()),
        })
    }

    fn play(
        &self,
        epoch: &Self::Briefing,
        task: &mut Self::Task,
        driver: &Driver,
    ) -> Result<(), Error> {
        let around = Surroundings {
            breed: &self.breed,
            ground: self.ground(driver),
            opponents: &epoch.seeding.field(&self.opponents.training),
            champions: &epoch.champions,
            rounds_per_bout: self.rounds_per_bout,
            allowance: epoch.allowance,
            rounds_so_far: epoch.rounds_so_far,
        };
        let seed = self.contest.seed().number();
        let random = &mut random_for(&[seed, epoch.number, task.island.number as u64]);
        let mut register =
            |genome: &B::Genome, plays| task.candidates.push((fingerprint(genome), plays));
        let suggestions = std::mem::take(&mut task.suggestions);
        parallel::inside(|| {
            task.island
                .live(&around, suggestions, random, &mut register)
        })?;
        task.is_done = true;
        Ok(())
    }

    fn accept(&mut self, tasks: Vec<Self::Task>) {
        let is_whole = tasks.iter().all(|task| task.is_done);
        // With a part of an epoch, a resumed search would not repeat one that was never stopped.
        if !is_whole && matches!(self.spending.budget, Budget::Rounds(_)) {
            return;
        }
        let mut births = 0;
        let mut cost = Cost::default();
        for IslandTask {
            island, candidates, ..
        } in tasks
        {
            let old = &mut self.state.islands[island.number];
            births += island.births - old.births;
            cost.rounds += island.spent.rounds - old.spent.rounds;
            cost.work += island.spent.work - old.spent.work;
            *old = island;
            for (fingerprint, plays) in candidates {
                self.state.census.add(fingerprint, plays);
            }
        }
        match cost.work {
            0 => self.is_spent = is_whole,
            _ => self.end_epoch(cost, births),
        }
    }
}
