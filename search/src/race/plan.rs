//! What a search is asked to do.

use std::sync::Arc;

use ferromars_asm::Warrior;
use ferromars_engine::scoring::Budget;
use rand::seq::SliceRandom;

use super::breed::random_for;
use super::{Breed, Fitness};
use crate::Error;

/// The warriors that a search plays against.
#[derive(Clone, Debug, Default)]
pub struct Opponents {
    /// Those that candidates are chosen by.
    pub training: Vec<Warrior>,
    /// The hold-out set, which only the winners meet, once they have been chosen.
    pub set_aside: Vec<Warrior>,
}

impl Opponents {
    /// Opponents that are already divided.
    pub fn new(training: Vec<Warrior>, set_aside: Vec<Warrior>) -> Self {
        Self {
            training,
            set_aside,
        }
    }

    /// The training opponents, and then the others.
    pub(super) fn all(&self) -> impl Iterator<Item = &Warrior> {
        self.training.iter().chain(&self.set_aside)
    }

    /// Sets `count` of the `warriors` aside, by default an eighth. The `seed` chooses which, whatever
    /// their order.
    ///
    /// # Errors
    /// If there are not so many.
    pub fn divide(
        mut warriors: Vec<Warrior>,
        count: Option<usize>,
        seed: u64,
    ) -> Result<Self, Error> {
        let total = warriors.len();
        let count = count.unwrap_or((total + 4) / 8);
        let Some(kept) = total.checked_sub(count) else {
            return Err(Error::Usage(format!(
                "cannot set {count} opponents aside, since there are only {total}"
            )));
        };
        warriors.sort_by_cached_key(Warrior::digest);
        warriors.shuffle(&mut random_for(&[seed]));
        let set_aside = warriors.split_off(kept);
        Ok(Self::new(warriors, set_aside))
    }
}

/// What a search makes as high as it can.
#[derive(Clone, Default)]
pub enum Objective {
    /// The score against all opponents alike.
    #[default]
    Flat,
    /// The score that a hill would give, in which the strong opponents count for the most.
    Hill,
    /// The caller's own measure, against all opponents alike.
    Fitness(Arc<dyn Fitness>),
}

impl Objective {
    pub(super) fn fitness(&self) -> Option<&dyn Fitness> {
        match self {
            Self::Fitness(fitness) => Some(&**fitness),
            _ => None,
        }
    }

    /// What tells it from others.
    pub(super) fn identity(&self) -> (bool, Option<&str>) {
        let name = self.fitness().map(Fitness::name);
        (matches!(self, Self::Hill), name)
    }
}

/// What a search is for, and how large it is.
#[derive(Clone)]
pub struct Plan {
    /// What it is for.
    pub objective: Objective,
    /// All that it may spend, with its finals and with all that was spent before it was resumed.
    pub budget: Budget,
    /// How many winners to give, at most.
    pub keep: usize,
    /// How many islands to start with. By default that suits the budget.
    pub islands: Option<usize>,
}

impl Plan {
    /// The most winners, and the most islands.
    pub const MOST: usize = 256;

    /// A search for one winner, by its flat score.
    pub fn new(budget: Budget) -> Self {
        Self {
            objective: Objective::Flat,
            budget,
            keep: 1,
            islands: None,
        }
    }

    pub(super) fn check(&self, opponents: usize) -> Result<(), Error> {
        let counts = [self.keep, self.islands.unwrap_or(1)];
        if !counts.iter().all(|count| (1..=Self::MOST).contains(count)) {
            return Err(Error::Usage(format!(
                "a search has from 1 to {} winners and islands",
                Self::MOST
            )));
        }
        let matches = self
            .objective
            .fitness()
            .map_or(1, Fitness::matches_per_bout);
        let least = 4 * opponents.max(matches) as u64;
        match self.budget {
            Budget::Rounds(rounds) if rounds < least => Err(Error::Usage(format!(
                "this search needs a budget of at least {least} rounds"
            ))),
            _ => Ok(()),
        }
    }

    /// As many islands as the breed wants, if each can have enough rounds to get somewhere.
    pub(super) fn usual_islands<B: Breed>(&self, breed: &B, cycles: u64) -> usize {
        const ROUNDS_PER_ISLAND: f64 = 25_000.0;
        let rounds = likely_rounds(self.budget, cycles);
        let islands = (rounds - B::OPEN_ROUNDS as f64) / ROUNDS_PER_ISLAND;
        (islands as usize).clamp(1, breed.islands(rounds as u64))
    }
}

/// About how many rounds of at most so many `cycles` a budget buys.
pub(super) fn likely_rounds(budget: Budget, cycles: u64) -> f64 {
    // About what two ordinary cores play. Asking this computer would make its state its own.
    const CYCLES_PER_SECOND: f64 = 4e8;
    match budget {
        Budget::Rounds(rounds) => rounds as f64,
        Budget::Time(time) => time.as_secs_f64() * CYCLES_PER_SECOND / cycles as f64,
    }
}
