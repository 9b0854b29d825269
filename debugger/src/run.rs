//! Moving through time: runs in both directions, and jumps.

use ferromars_engine::Place;

use crate::{Debugger, Hit, ProcessId, Snapshot, Write};

/// Where a [run](Debugger::run) is going.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Goal {
    /// Forwards to the start of this cycle, or to a breakpoint on the way.
    RunTo(u64),
    /// Backwards to the start of this cycle, or to a breakpoint on the way.
    RunBackTo(u64),
    /// Either way to the start of this cycle, past any breakpoint.
    JumpTo(u64),
    /// Forwards until this process is about to run, and then on as [`Self::StepAwayFrom`].
    Step(ProcessId),
    /// Forwards until this process is about to run again, or has died, or to a breakpoint.
    StepAwayFrom(ProcessId),
}

/// Why a run stopped.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stop {
    /// It reached its goal.
    Arrived,
    /// It used up its steps. Run it again with the same goal to go on.
    OutOfSteps,
    /// It reached the end of the round, or going backwards, the start.
    NoFurther,
    /// It met a breakpoint.
    Breakpoint(Hit),
}

impl Debugger {
    /// Moves towards `goal` by at most `steps` steps. Going back, or far ahead, also replays from
    /// the nearest checkpoint. The goal is updated to what is left of it.
    pub fn run(&mut self, goal: &mut Goal, steps: u64) -> Stop {
        let may_leave = self.now().position() > 0 || self.has_stopped_at_start;
        let stop = match *goal {
            Goal::RunTo(cycle) => match self.hit().filter(|_| !may_leave) {
                Some(hit) => Stop::Breakpoint(hit),
                None => self.run_to(cycle, steps, true),
            },
            Goal::RunBackTo(cycle) => self.run_back_to(cycle, steps),
            Goal::JumpTo(cycle) => {
                self.timeline.approach(|moment| moment.cycle() < cycle);
                self.run_to(cycle, steps, false)
            }
            Goal::Step(process) | Goal::StepAwayFrom(process) => {
                self.step_process(process, goal, steps)
            }
        };
        let has_stopped = self.has_stopped_at_start || matches!(stop, Stop::Breakpoint(_));
        self.has_stopped_at_start = has_stopped && self.now().position() == 0;
        stop
    }

    /// Goes to a [position](Snapshot::position), or to the end if that comes first.
    pub fn seek(&mut self, position: u64) {
        self.timeline.seek(position);
        self.has_stopped_at_start = false;
    }

    /// Runs one extra cycle of one RVM, which replaces the future. On the MARS it does nothing.
    pub fn extra_cycle(&mut self, space: usize) {
        if self.now().stepper().as_rvm().is_some() {
            self.timeline.extra_cycle(space);
        }
    }

    /// Goes back to just before the instruction that last wrote or sent a cell, and gives the seat that takes it.
    /// If nothing has written the cell since it was loaded, nothing changes.
    pub fn seek_last_write(&mut self, place: Place) -> Option<usize> {
        self.seek_write(self.now().cell(place)?.written?)
    }

    /// The same for the step that last replaced the whole cell, as a bomb does, if any has.
    pub fn seek_last_replacement(&mut self, place: Place) -> Option<usize> {
        let replaced = self.now().cell(place)?.replaced;
        let writer = replaced.and_then(|write| self.seek_write(write));
        writer.or_else(|| self.seek_last_write(place))
    }

    fn seek_write(&mut self, write: Write) -> Option<usize> {
        self.seek(write.position.checked_sub(1)?.into());
        Some(write.seat.into())
    }

    fn hit(&self) -> Option<Hit> {
        self.breakpoints.hit(self.now(), &self.players)
    }

    fn run_to(&mut self, cycle: u64, steps: u64, heeds_breakpoints: bool) -> Stop {
        let mut steps_left = steps;
        while self.now().cycle() < cycle {
            if steps_left == 0 {
                return Stop::OutOfSteps;
            }
            steps_left -= 1;
            if !self.timeline.step() {
                return Stop::NoFurther;
            }
            if heeds_breakpoints && let Some(hit) = self.hit() {
                return Stop::Breakpoint(hit);
            }
        }
        Stop::Arrived
    }

    fn step_process(&mut self, process: ProcessId, goal: &mut Goal, steps: u64) -> Stop {
        for _ in 0..steps {
            let is_its_turn = self.now().next_process() == Some(process);
            if !self.timeline.step() {
                return Stop::NoFurther;
            }
            if is_its_turn {
                *goal = Goal::StepAwayFrom(process);
            }
            if let Some(hit) = self.hit() {
                return Stop::Breakpoint(hit);
            }
            let now = self.now();
            let last_death = now.last_death_of(process.seat);
            let has_died =
                is_its_turn && last_death.is_some_and(|death| death.position == now.position());
            let is_due_again =
                *goal == Goal::StepAwayFrom(process) && now.next_process() == Some(process);
            if has_died || is_due_again {
                return Stop::Arrived;
            }
        }
        Stop::OutOfSteps
    }

    /// A machine cannot be stepped back. So this goes back to where the run would end, plays forward
    /// to where it began, and settles on the last breakpoint that it passed.
    fn run_back_to(&mut self, cycle: u64, steps: u64) -> Stop {
        let from = self.now().position();
        let farthest = from.saturating_sub(steps);
        let is_too_early =
            |moment: &Snapshot| moment.cycle() < cycle || moment.position() < farthest;
        self.timeline.approach(is_too_early);
        while is_too_early(self.now()) && self.now().position() < from && self.timeline.step() {}

        let mut target = self.now().position();
        let mut stop = match target {
            0 => Stop::NoFurther,
            _ if target == farthest => Stop::OutOfSteps,
            _ => Stop::Arrived,
        };
        while self.now().position() < from {
            if let Some(hit) = self.hit() {
                target = self.now().position();
                stop = Stop::Breakpoint(hit);
            }
            self.timeline.step();
        }
        self.seek(target);
        stop
    }
}
