//! Moving through time at the person's pace, without ever ignoring the keyboard for long.

use std::time::{Duration, Instant};

use ferromars_debugger::{Goal, Stop};

use super::Viewer;
use super::pace::Motion;

/// The longest that time is moved without a look at the keyboard.
const SLICE: Duration = Duration::from_millis(60);
/// The steps between two looks at the clock: about a millisecond's worth.
const STEPS_PER_LOOK: u64 = 1 << 14;

impl Viewer {
    /// How long there is nothing to do, unless a key is pressed. A paused viewer waits for ever.
    pub(super) fn idle_time(&self) -> Option<Duration> {
        match self.motion {
            Motion::Paused => None,
            Motion::Forward | Motion::Backward => Some(Duration::from_millis(30)),
            Motion::Towards(_) => Some(Duration::ZERO),
        }
    }

    /// Moves time on by what is due after `elapsed`.
    pub(super) fn advance(&mut self, elapsed: Duration) {
        match self.motion {
            Motion::Paused => {}
            Motion::Forward | Motion::Backward => self.keep_pace(elapsed),
            Motion::Towards(mut goal) => {
                let stop = self.run(&mut goal);
                self.motion = if stop == Stop::OutOfSteps {
                    Motion::Towards(goal)
                } else {
                    Motion::Paused
                };
            }
        }
        self.track();
    }

    fn keep_pace(&mut self, elapsed: Duration) {
        // The pace is set in cycles of the fastest RVM.
        let due = self.pace.cycles_in(elapsed.min(SLICE)) * self.debugger.ticks_per_cycle();
        if due == 0 {
            return;
        }
        let now = self.now().cycle();
        let mut goal = match self.motion {
            Motion::Backward => Goal::RunBackTo(now.saturating_sub(due)),
            _ => Goal::RunTo(now + due),
        };
        if !matches!(self.run(&mut goal), Stop::Arrived | Stop::OutOfSteps) {
            self.motion = Motion::Paused;
        }
    }

    /// Runs towards a goal for one slice of time, and shows any breakpoint that it meets.
    fn run(&mut self, goal: &mut Goal) -> Stop {
        let start = Instant::now();
        let mut stop = self.debugger.run(goal, STEPS_PER_LOOK);
        while stop == Stop::OutOfSteps && start.elapsed() < SLICE {
            stop = self.debugger.run(goal, STEPS_PER_LOOK);
        }
        if let Stop::Breakpoint(hit) = stop {
            self.message = Some(format!("Stopped by {}", self.debugger.describe_hit(hit)));
            self.cursor.show_hit(self.debugger.now(), hit);
        }
        stop
    }
}
