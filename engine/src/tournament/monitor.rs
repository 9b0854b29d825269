//! Following a run, and stopping it.

use std::ops::Range;

use ferromars_asm::Warrior;

use crate::{Outcomes, Round};

/// Follows a run, as a progress bar does. Its methods are called from many threads at once.
///
/// `()` follows nothing, and a pair of monitors passes everything to both.
pub trait Monitor: Sync {
    /// This many more rounds are about to be played.
    fn planned(&self, _rounds: u64) {}

    /// A stage of [sampling](crate::sampling) begins. It should narrow the widest margin that matters
    /// `from` what it is, if there is one yet, `to` about this.
    fn narrowing(&self, _from: Option<f64>, _to: f64) {}

    /// Some more rounds are done, which took this many instructions.
    fn advanced(&self, _rounds: u64, _instructions: u64) {}

    /// One round has been played.
    fn played(&self, _round: &Round) {}

    /// The result of a match, if it is known and need not be played.
    ///
    /// To keep results, prefer a [`Cache`](super::Cache), which is told all that decides them.
    fn recall(&self, _warriors: &[&Warrior], _rounds: &Range<u32>) -> Option<Outcomes> {
        None
    }

    /// A match has been played to its end.
    fn finished(&self, _warriors: &[&Warrior], _rounds: &Range<u32>, _outcomes: &Outcomes) {}

    /// Whether to stop, with [`Error::Cancelled`](crate::Error::Cancelled). It is asked every
    /// million steps or so.
    fn is_cancelled(&self) -> bool {
        false
    }
}

impl Monitor for () {}

impl Monitor for (&dyn Monitor, &dyn Monitor) {
    fn planned(&self, rounds: u64) {
        self.0.planned(rounds);
        self.1.planned(rounds);
    }

    fn narrowing(&self, from: Option<f64>, to: f64) {
        self.0.narrowing(from, to);
        self.1.narrowing(from, to);
    }

    fn advanced(&self, rounds: u64, instructions: u64) {
        self.0.advanced(rounds, instructions);
        self.1.advanced(rounds, instructions);
    }

    fn played(&self, round: &Round) {
        self.0.played(round);
        self.1.played(round);
    }

    fn recall(&self, warriors: &[&Warrior], rounds: &Range<u32>) -> Option<Outcomes> {
        self.0
            .recall(warriors, rounds)
            .or_else(|| self.1.recall(warriors, rounds))
    }

    fn finished(&self, warriors: &[&Warrior], rounds: &Range<u32>, outcomes: &Outcomes) {
        self.0.finished(warriors, rounds, outcomes);
        self.1.finished(warriors, rounds, outcomes);
    }

    fn is_cancelled(&self) -> bool {
        self.0.is_cancelled() || self.1.is_cancelled()
    }
}

/// Reports rounds to a monitor in batches. Threads would fight over it if short rounds were
/// reported one by one. What is left is reported when this is dropped.
pub(crate) struct BatchedProgress<'a> {
    monitor: &'a dyn Monitor,
    rounds: u64,
    instructions: u64,
}

impl<'a> BatchedProgress<'a> {
    pub fn new(monitor: &'a dyn Monitor) -> Self {
        Self {
            monitor,
            rounds: 0,
            instructions: 0,
        }
    }

    /// Counts a round, and gives whether the run should go on.
    pub fn count(&mut self, instructions: u64) -> bool {
        const INSTRUCTIONS_PER_REPORT: u64 = 1 << 21;
        const ROUNDS_PER_REPORT: u64 = 1 << 10;
        self.rounds += 1;
        self.instructions += instructions;
        if self.instructions < INSTRUCTIONS_PER_REPORT && self.rounds < ROUNDS_PER_REPORT {
            return true;
        }
        self.report();
        !self.monitor.is_cancelled()
    }

    /// Counts rounds that did not have to be played.
    pub fn count_known(&mut self, rounds: u64) {
        self.rounds += rounds;
    }

    fn report(&mut self) {
        self.monitor.advanced(self.rounds, self.instructions);
        self.rounds = 0;
        self.instructions = 0;
    }
}

impl Drop for BatchedProgress<'_> {
    fn drop(&mut self) {
        self.report();
    }
}
