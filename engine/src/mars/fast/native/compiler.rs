//! When to make code for a duel, and when to make it again.

use super::Native;
use crate::Engine;
use crate::mars::fast::runner::Runner;

/// Decides, between rounds, when making code will repay its cost.
#[derive(Default)]
pub(in crate::mars::fast) struct Compiler {
    native: Option<Native>,
    /// The core of code that has been dropped, for the next to use.
    spare_core: Vec<u64>,
    is_forced: bool,
    rounds_played: u64,
    rounds: u64,
    /// The runs after which the samples are enough better to think again, if there is a choice.
    next_review: Option<u64>,
}

impl Compiler {
    pub fn begin_match(&mut self, engine: Engine, rounds: usize, runner: &Runner) {
        self.drop_code();
        self.is_forced = engine == Engine::Native;
        self.rounds_played = 0;
        self.rounds = rounds as u64;
        self.next_review = (Native::fits(runner) && engine != Engine::Table).then_some(0);
    }

    pub fn begin_round(&mut self, runner: &mut Runner) {
        let is_due = self.next_review.is_some_and(|runs| runner.runs >= runs);
        if is_due && (self.is_forced || self.will_repay(runner)) {
            // The queues may hold sentinels, which the table must never see.
            runner.queues.wipe();
            self.drop_code();
            self.native = Native::new(runner, std::mem::take(&mut self.spare_core));
            // A system that refuses executable memory once will do so again.
            self.next_review = self.native.is_some().then_some(runner.runs * 8 + 32);
        }
        self.rounds_played += 1;
    }

    /// The code that plays this round, unless the table does.
    pub fn executor(&mut self) -> Option<&mut Native> {
        self.native.as_mut()
    }

    fn drop_code(&mut self) {
        if let Some(native) = self.native.take() {
            self.spare_core = native.core;
        }
    }

    fn will_repay(&self, runner: &Runner) -> bool {
        // What making code costs, in the steps that it takes to gain that much time back.
        let mut cost = 10_000 + 500 * runner.kinds.as_slice().len() as u64;
        if self.native.is_some() {
            // A better tree gains far less than the first one did.
            cost *= 8;
        }
        let steps_per_round = runner.executed / self.rounds_played.max(1);
        let rounds_to_come = self.rounds.saturating_sub(self.rounds_played);
        steps_per_round.saturating_mul(rounds_to_come) > cost
    }
}
