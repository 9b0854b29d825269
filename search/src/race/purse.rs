//! What is left of a budget, whether that is in rounds or in time.

use std::time::{Duration, Instant};

use ferromars_engine::tournament::Budget;

use super::course::Cost;

/// Sums of rounds must not overflow.
const MOST_ROUNDS: u64 = 1 << 56;

/// A budget, and what has been spent of it. Only a budget of time lets the clock decide anything.
#[derive(Clone, Copy)]
pub(super) struct Purse {
    pub budget: Budget,
    pub spent: Cost,
    /// The time that was spent before `start`.
    earlier: Duration,
    start: Instant,
}

impl Purse {
    pub fn new(budget: Budget, spent: Cost, earlier: Duration) -> Self {
        Self {
            budget,
            spent,
            earlier,
            start: Instant::now(),
        }
    }

    pub fn elapsed(&self) -> Duration {
        self.earlier.saturating_add(self.start.elapsed())
    }

    /// The share of the budget that has been spent.
    pub fn share_spent(&self) -> f64 {
        match self.budget {
            Budget::Rounds(rounds) => self.spent.rounds as f64 / rounds as f64,
            Budget::Time(time) => self.elapsed().div_duration_f64(time),
        }
    }

    /// How many rounds the whole budget would buy, if each took `work_per_round`. For a time, this
    /// rests on the pace so far.
    pub fn whole(&self, work_per_round: u64) -> f64 {
        match self.budget {
            Budget::Rounds(rounds) => rounds.min(MOST_ROUNDS) as f64,
            Budget::Time(_) => {
                self.spent.work as f64 / self.share_spent() / work_per_round.max(1) as f64
            }
        }
    }

    /// How many such rounds can be played before this `share` of the budget is spent.
    pub fn rounds_until(&self, share: f64, work_per_round: u64) -> u64 {
        let whole = self.whole(work_per_round);
        match self.budget {
            Budget::Rounds(_) => ((share * whole) as u64).saturating_sub(self.spent.rounds),
            Budget::Time(_) => (((share - self.share_spent()) * whole) as u64).min(MOST_ROUNDS),
        }
    }

    /// The rounds and the time that must not be exceeded, if only this `share` is to be spent.
    pub fn limits(&self, share: f64) -> (u64, Option<Duration>) {
        match self.budget {
            Budget::Rounds(_) => (self.rounds_until(share, 1), None),
            Budget::Time(time) => {
                let time_left = time.mul_f64(share).saturating_sub(self.elapsed());
                (MOST_ROUNDS, Some(time_left))
            }
        }
    }

    /// Lowers the budget, so that what has been spent is this `share` of it, but with at most a few
    /// seconds' work left.
    pub fn cut_short(&mut self, share: f64, work_per_round: u64) {
        const MOST_TIME: Duration = Duration::from_secs(2);
        const MOST_WORK: u64 = 400_000_000;
        let more = 1.0 / share - 1.0;
        self.budget = match self.budget {
            Budget::Rounds(rounds) => {
                let left = (self.spent.rounds as f64 * more) as u64;
                let left = left.min(MOST_WORK / work_per_round.max(1));
                Budget::Rounds(rounds.min(self.spent.rounds + left))
            }
            Budget::Time(time) => {
                let left = self.elapsed().mul_f64(more).min(MOST_TIME);
                Budget::Time(time.min(self.elapsed() + left))
            }
        };
    }
}
