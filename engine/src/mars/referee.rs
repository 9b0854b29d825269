//! The stepping machine and the fast engine, behind one face for playing rounds.

use super::Battle;
use super::fast::Workspace;
use crate::round::cancel::CancelCheck;
use crate::round::simulator::Simulator;
use crate::{Deal, Error, Recording, RoundRecord, Stepper, round::recorder};

/// A MARS that has been given the programs of a match.
pub(super) trait Referee: Simulator {
    /// Sets up a round, and drops any that is in progress. P-space is kept.
    fn start(&mut self, deal: &Deal);

    /// Plays a whole round, and gives its facts. `recording` must be the match's.
    fn record(
        &mut self,
        deal: &Deal,
        recording: Recording,
        cancel: &mut CancelCheck,
    ) -> Result<RoundRecord, Error>;

    fn is_alive(&self, seat: usize) -> bool;

    /// The instructions really executed in this round.
    fn instructions(&self) -> u64;
}

impl Simulator for Battle {
    fn run(&mut self, last_cycle: Option<u64>, cancel: &mut CancelCheck) -> Result<(), Error> {
        let last_cycle = last_cycle.unwrap_or(u64::MAX);
        while !self.is_over() && self.cycle() <= last_cycle {
            self.step(&mut |_| {});
            cancel.after(1)?;
        }
        Ok(())
    }

    fn is_over(&self) -> bool {
        self.is_over()
    }

    fn steps(&self) -> u64 {
        self.steps()
    }

    fn strength(&self, seat: usize) -> u32 {
        self.processes(seat).len() as u32
    }
}

impl Referee for Battle {
    fn start(&mut self, deal: &Deal) {
        self.load(deal.clone());
    }

    fn record(
        &mut self,
        deal: &Deal,
        recording: Recording,
        cancel: &mut CancelCheck,
    ) -> Result<RoundRecord, Error> {
        self.start(deal);
        let mut stepper = Stepper::Mars(Box::new(self.clone()));
        let record = recorder::record(&mut stepper, recording, cancel)?;
        if let Stepper::Mars(decided) = stepper {
            *self = *decided;
        }
        Ok(record)
    }

    fn is_alive(&self, seat: usize) -> bool {
        self.is_alive(seat)
    }

    fn instructions(&self) -> u64 {
        self.steps()
    }
}

impl Simulator for Workspace {
    #[inline]
    fn run(&mut self, last_cycle: Option<u64>, cancel: &mut CancelCheck) -> Result<(), Error> {
        self.run(last_cycle, cancel)
    }

    fn is_over(&self) -> bool {
        self.round().is_over()
    }

    fn steps(&self) -> u64 {
        self.round().steps()
    }

    fn strength(&self, seat: usize) -> u32 {
        self.round().process_count(seat)
    }
}

impl Referee for Workspace {
    fn start(&mut self, deal: &Deal) {
        self.begin_round(deal);
    }

    fn record(
        &mut self,
        deal: &Deal,
        _: Recording,
        cancel: &mut CancelCheck,
    ) -> Result<RoundRecord, Error> {
        self.record(deal, cancel)
    }

    fn is_alive(&self, seat: usize) -> bool {
        self.round().is_alive(seat)
    }

    fn instructions(&self) -> u64 {
        self.round().instructions()
    }
}
