//! The ticks of a distributed game.

use super::Game;
use crate::Error;
use crate::lookout::Lookout;

impl Game {
    pub(super) fn run_network(&mut self, lookout: &mut Lookout) -> Result<u64, Error> {
        let fastest = (0..)
            .zip(&self.rvms)
            .filter(|(_, rvm)| rvm.hardware.speed == 1);
        let always_due: u64 = fastest.map(|(address, _)| 1u64 << address).sum();
        let (mut turns, mut tick) = (0, 0);
        loop {
            tick = if self.shared.in_use & always_due == 0 {
                self.next_cycle(tick)
            } else {
                tick + 1
            };
            if tick > self.ticks {
                return Ok(turns);
            }
            let (mut waiting, mut stopped_a_group) = (self.shared.in_use, false);
            let turns_before = turns;
            while waiting != 0 {
                let address = waiting.trailing_zeros() as usize;
                let speed = self.rvms[address].hardware.speed;
                if always_due >> address & 1 == 1 || tick % u64::from(speed) == 0 {
                    stopped_a_group |= self.run_cycle(address, &mut turns);
                }
                // The cycle may have brought a later RVM into use.
                waiting = self.shared.in_use & !1 << address;
            }
            if stopped_a_group && self.is_decided() {
                return Ok(turns);
            }
            lookout.passed(1 + turns - turns_before)?;
        }
    }

    /// The first tick after `tick` in which an RVM in use has a cycle.
    fn next_cycle(&self, tick: u64) -> u64 {
        let in_use = (0..)
            .zip(&self.rvms)
            .filter(|(address, _)| self.shared.in_use >> address & 1 == 1);
        in_use
            .map(|(_, rvm)| (tick + 1).next_multiple_of(rvm.hardware.speed.into()))
            .fold(u64::MAX, u64::min)
    }

    /// Gives whether some group stopped being runnable.
    #[inline(always)]
    fn run_cycle(&mut self, address: usize, turns: &mut u64) -> bool {
        let (rvm, mut stopped_a_group) = (&mut self.rvms[address], false);
        if !rvm.buffer.is_empty() {
            for (player, address, word) in rvm.buffer.drain(..) {
                stopped_a_group |= rvm.memory.write(player, address, word) == Some(true);
            }
        }
        for player in (0..self.shared.players).map(|index| index + 1) {
            if self.rvms[address].is_runnable(player) {
                *turns += 1;
                // SAFETY: the group is runnable.
                stopped_a_group |= unsafe { self.take_turn::<true>(address, player) };
            }
        }
        stopped_a_group
    }
}
