//! What is left of a budget, whether that is in rounds or in time.

use std::ops::AddAssign;
use std::time::Duration;

use ferromars_engine::job::Driver;
use ferromars_engine::scoring::Budget;
use serde::{Deserialize, Serialize};

/// Sums of rounds must not overflow.
const MOST_ROUNDS: u64 = 1 << 56;

/// What some play has cost.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub(super) struct Cost {
    pub rounds: u64,
    /// A measure of time that is the same on every engine and every computer: about an instruction.
    pub work: u64,
}

impl Cost {
    pub fn is_sound(self) -> bool {
        is_a_count(self.rounds) && is_a_count(self.work)
    }
}

impl AddAssign for Cost {
    fn add_assign(&mut self, other: Self) {
        self.rounds += other.rounds;
        self.work += other.work;
    }
}

/// Whether a search could have counted so far, and can go on without overflowing.
pub(super) fn is_a_count(number: u64) -> bool {
    number < 1 << 56
}

/// A budget, and what has been spent of it. Only a budget of time lets the clock decide anything.
#[derive(Clone, Copy)]
pub(super) struct Spending {
    pub budget: Budget,
    pub spent: Cost,
    /// The time that was spent before the clock was started.
    earlier: Duration,
    /// The driver's clock, and its reading then.
    start: Option<(fn() -> Duration, Duration)>,
}

impl Spending {
    pub fn new(budget: Budget, spent: Cost, earlier: Duration) -> Self {
        Self {
            budget,
            spent,
            earlier,
            start: None,
        }
    }

    pub fn start_clock(&mut self, driver: &Driver) {
        self.start.get_or_insert((driver.clock, (driver.clock)()));
    }

    pub fn elapsed(&self) -> Duration {
        let since = self.start.map(|(clock, start)| clock() - start);
        self.earlier.saturating_add(since.unwrap_or_default())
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

    /// A budget for a sampled run, of this `share` of what is left.
    pub fn part_of_the_rest(&self, share: f64) -> Budget {
        match self.limits(1.0) {
            (_, Some(time)) => Budget::Time(time.mul_f64(share)),
            (rounds, None) => Budget::Rounds((rounds as f64 * share).ceil() as u64),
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

#[test]
fn a_budget_of_time_buys_rounds_at_the_pace_so_far() {
    let spent = Cost {
        rounds: 100,
        work: 5000,
    };
    let spending = |budget| Spending::new(budget, spent, Duration::from_secs(2));
    // A quarter of the time has bought 5000 work, so the second quarter buys 500 rounds of 10.
    assert_eq!(
        spending(Budget::Time(Duration::from_secs(8))).rounds_until(0.5, 10),
        500
    );
    assert_eq!(spending(Budget::Rounds(1000)).rounds_until(0.5, 10), 400);

    let mut interrupted = spending(Budget::Rounds(1000));
    interrupted.cut_short(0.5, 10);
    assert_eq!(interrupted.budget, Budget::Rounds(200));
}
