//! Which way the viewer runs, and how fast.

use std::fmt;
use std::time::Duration;

use ferromars_debugger::Goal;

#[derive(Clone, Copy, PartialEq)]
pub enum Motion {
    Paused,
    /// At the [`Pace`].
    Forward,
    Backward,
    /// At full speed, and then pausing.
    Towards(Goal),
}

/// How fast a run goes.
pub struct Pace {
    level: usize,
    /// The part of a cycle that is owed.
    owed: f64,
}

const MILLISECONDS_PER_CYCLE: [f64; 11] = [
    1000.0, 300.0, 100.0, 30.0, 10.0, 3.0, 1.0, 0.3, 0.1, 0.03, 0.01,
];

impl Default for Pace {
    fn default() -> Self {
        Self {
            level: 6,
            owed: 0.0,
        }
    }
}

impl Pace {
    pub fn change(&mut self, by: isize) {
        self.level = self
            .level
            .saturating_add_signed(by)
            .min(MILLISECONDS_PER_CYCLE.len() - 1);
    }

    pub fn cycles_in(&mut self, elapsed: Duration) -> u64 {
        self.owed += elapsed.as_secs_f64() * 1000.0 / MILLISECONDS_PER_CYCLE[self.level];
        let whole = self.owed.floor();
        self.owed -= whole;
        whole as u64
    }
}

impl fmt::Display for Pace {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} ms/cycle", MILLISECONDS_PER_CYCLE[self.level])
    }
}
