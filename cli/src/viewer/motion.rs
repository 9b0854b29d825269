//! Moving through time: runs in both directions, and jumps.

use std::fmt;
use std::time::{Duration, Instant};

use super::world::ProcessId;
use super::{Focus, Viewer};
use crate::stepper::{Place, Stepper};

#[derive(Clone, Copy, PartialEq)]
pub enum Motion {
    Paused,
    Forward,
    Backward,
    /// At full speed and past any breakpoint, to the start of a cycle.
    ToCycle(u64),
    /// At full speed, until a process is about to run again, once it has run.
    ToProcess {
        id: ProcessId,
        has_run: bool,
    },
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

    fn cycles_in(&mut self, elapsed: Duration) -> u64 {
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

/// The longest that time is moved without a look at the keyboard.
const SLICE: Duration = Duration::from_millis(60);

impl Viewer {
    /// How long there is nothing to do, unless a key is pressed. A paused viewer waits for ever.
    pub(super) fn idle_time(&self) -> Option<Duration> {
        match self.motion {
            Motion::Paused => None,
            Motion::Forward | Motion::Backward => Some(Duration::from_millis(30)),
            Motion::ToCycle(_) | Motion::ToProcess { .. } => Some(Duration::ZERO),
        }
    }

    /// Moves time on by what is due after `elapsed`.
    pub(super) fn advance(&mut self, elapsed: Duration) {
        let now = self.world().stepper.cycle();
        match self.motion {
            Motion::Paused => {}
            Motion::Forward => {
                let target = now + self.pace.cycles_in(elapsed.min(SLICE)) * self.ticks_per_cycle();
                self.run(true, |viewer| viewer.world().stepper.cycle() >= target);
            }
            Motion::Backward => {
                let cycles = self.pace.cycles_in(elapsed.min(SLICE)) * self.ticks_per_cycle();
                if cycles > 0 {
                    self.run_back(now.saturating_sub(cycles));
                }
            }
            Motion::ToCycle(cycle) => {
                self.timeline
                    .approach(|world| world.stepper.cycle() < cycle);
                if self.run(false, |viewer| viewer.world().stepper.cycle() >= cycle) {
                    self.motion = Motion::Paused;
                }
            }
            Motion::ToProcess { id, mut has_run } => {
                let mut was_next = false;
                let is_done = self.run(true, |viewer| {
                    let world = viewer.world();
                    let has_died = was_next
                        && world.deaths[id.0]
                            .as_ref()
                            .is_some_and(|death| death.position == world.position);
                    has_run |= was_next;
                    was_next = world.next_process() == Some(id);
                    has_died || has_run && was_next
                });
                if self.motion != Motion::Paused {
                    self.motion = if is_done {
                        Motion::Paused
                    } else {
                        Motion::ToProcess { id, has_run }
                    };
                }
            }
        }
        self.track();
    }

    /// The pace is set in cycles of the fastest RVM.
    pub(super) fn ticks_per_cycle(&self) -> u64 {
        match &self.world().stepper {
            Stepper::Mars(_) => 1,
            Stepper::Rvm(game) => game
                .rvms()
                .iter()
                .map(|rvm| rvm.hardware().speed)
                .min()
                .unwrap_or(1)
                .into(),
        }
    }

    /// Steps until `has_arrived`, and gives whether it has. It also stops when its slice of time is
    /// up, and pauses at the end of the round or, if it `heeds_breakpoints`, at one.
    fn run(&mut self, heeds_breakpoints: bool, mut has_arrived: impl FnMut(&Self) -> bool) -> bool {
        let start = Instant::now();
        while !has_arrived(self) {
            if !self.timeline.step() {
                self.motion = Motion::Paused;
                return false;
            }
            if heeds_breakpoints
                && let Some(hit) = self.breakpoints.hit(self.world(), &self.players)
            {
                self.stop_for(hit);
                return false;
            }
            if self.world().position.is_multiple_of(1024) && start.elapsed() > SLICE {
                return false;
            }
        }
        true
    }

    /// Goes back to the start of `cycle`, or to the last breakpoint since then.
    fn run_back(&mut self, cycle: u64) {
        let from = self.world().position;
        self.timeline
            .approach(|world| world.stepper.cycle() < cycle);
        while self.world().stepper.cycle() < cycle && self.timeline.step() {}
        let (mut target, mut last_hit) = (self.world().position, None);
        while self.world().position < from {
            if let Some(hit) = self.breakpoints.hit(self.world(), &self.players) {
                (target, last_hit) = (self.world().position, Some(hit));
            }
            self.timeline.step();
        }
        self.timeline.seek(target);
        match last_hit {
            Some(hit) => self.stop_for(hit),
            None if target == 0 => self.motion = Motion::Paused,
            None => {}
        }
    }

    fn stop_for(&mut self, (reason, place): (&str, Place)) {
        (self.motion, self.message) = (
            Motion::Paused,
            Some(format!("Stopped by {reason} {}", self.place_name(place))),
        );
        if self.world().mark(place).is_some() {
            (self.cursor, self.focus) = (place, Focus::Fixed);
        }
    }
}
