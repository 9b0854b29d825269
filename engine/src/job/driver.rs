//! What a job is lent while it runs: a clock, a store, and somebody who follows it and may stop it.

use std::ops::ControlFlow;
use std::time::Duration;

use super::{Cache, Monitor};
use crate::Error;

/// The surroundings of a job. By default nobody follows it, and nothing is kept.
#[derive(Clone, Copy)]
pub struct Driver<'a> {
    /// Follows the job, and may cancel it.
    pub monitor: &'a dyn Monitor,
    /// Keeps what is played, and spares playing what it has.
    pub cache: Option<&'a dyn Cache>,
    /// The time since some fixed moment. In a browser it stands still, unless the page gives one.
    pub clock: fn() -> Duration,
    /// The reading of the clock at which tasks are cancelled.
    pub deadline: Option<Duration>,
}

impl Default for Driver<'_> {
    fn default() -> Self {
        Self {
            monitor: &(),
            cache: None,
            clock: system_clock,
            deadline: None,
        }
    }
}

fn system_clock() -> Duration {
    static START: std::sync::OnceLock<std::time::Instant> = std::sync::OnceLock::new();
    if cfg!(target_arch = "wasm32") {
        return Duration::ZERO;
    }
    START.get_or_init(std::time::Instant::now).elapsed()
}

impl<'a> Driver<'a> {
    /// One that reports to `monitor`.
    pub fn monitored(monitor: &'a dyn Monitor) -> Self {
        Self {
            monitor,
            ..Self::default()
        }
    }

    /// The same, with a `cache`.
    #[must_use]
    pub fn cached(self, cache: &'a dyn Cache) -> Self {
        Self {
            cache: Some(cache),
            ..self
        }
    }

    /// The same, but it also cancels tasks after this much more `time`, if any is given.
    #[must_use]
    pub fn for_at_most(self, time: Option<Duration>) -> Self {
        let deadline = time.map(|time| (self.clock)().saturating_add(time));
        Self {
            deadline: deadline.into_iter().chain(self.deadline).min(),
            ..self
        }
    }

    /// Whether work should stop.
    pub fn is_cancelled(&self) -> bool {
        self.monitor.is_cancelled() || self.deadline.is_some_and(|end| (self.clock)() >= end)
    }

    /// Fails if work should stop.
    pub fn check(&self) -> Result<(), Error> {
        if self.is_cancelled() {
            Err(Error::Cancelled)
        } else {
            Ok(())
        }
    }
}

/// Reports rounds to a monitor some at a time, since threads would fight over it for short ones. What
/// is left is reported when this is dropped.
pub(crate) struct RoundCounter<'a> {
    driver: &'a Driver<'a>,
    pub rounds: u64,
    instructions: u64,
}

impl<'a> RoundCounter<'a> {
    pub fn new(driver: &'a Driver<'a>) -> Self {
        Self {
            driver,
            rounds: 0,
            instructions: 0,
        }
    }

    /// Counts a round, and breaks if the work should stop.
    pub fn count(&mut self, instructions: u64) -> ControlFlow<()> {
        const INSTRUCTIONS_PER_REPORT: u64 = 1 << 21;
        const ROUNDS_PER_REPORT: u64 = 1 << 10;
        self.rounds += 1;
        self.instructions += instructions;
        if self.instructions >= INSTRUCTIONS_PER_REPORT || self.rounds >= ROUNDS_PER_REPORT {
            self.report();
            if self.driver.is_cancelled() {
                return ControlFlow::Break(());
            }
        }
        ControlFlow::Continue(())
    }

    fn report(&mut self) {
        self.driver.monitor.advanced(self.rounds, self.instructions);
        self.rounds = 0;
        self.instructions = 0;
    }
}

impl Drop for RoundCounter<'_> {
    fn drop(&mut self) {
        self.report();
    }
}
