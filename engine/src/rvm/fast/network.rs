//! The ticks of a distributed game.

use super::Game;
use crate::Error;
use crate::cancel::CancelCheck;

impl Game {
    pub(super) fn run_network(
        &mut self,
        last_tick: u64,
        cancel: &mut CancelCheck,
    ) -> Result<(), Error> {
        // A bit for each RVM that has a cycle in every tick.
        let mut always_due = 0u64;
        for (address, rvm) in self.rvms.iter().enumerate() {
            always_due |= u64::from(rvm.hardware.speed == 1) << address;
        }
        loop {
            let skips_ticks = self.shared.in_use & always_due == 0;
            let tick = if skips_ticks {
                self.next_cycle()
            } else {
                self.tick + 1
            };
            if tick > last_tick {
                self.tick = self.tick.max(last_tick);
                return Ok(());
            }
            self.tick = tick;

            let mut turns = 0;
            let mut stopped_a_group = false;
            let mut waiting = self.shared.in_use;
            while waiting != 0 {
                let address = waiting.trailing_zeros() as usize;
                let speed = self.rvms[address].hardware.speed;
                if always_due >> address & 1 == 1 || tick % u64::from(speed) == 0 {
                    stopped_a_group |= self.run_cycle(address, &mut turns);
                }
                // The cycle may have brought a later RVM into use.
                waiting = self.shared.in_use & !1 << address;
            }
            self.turns += turns;
            if stopped_a_group && self.is_decided() {
                return Ok(());
            }
            cancel.after(1 + turns)?;
        }
    }

    /// The next tick in which an RVM in use has a cycle.
    fn next_cycle(&self) -> u64 {
        let mut first = u64::MAX;
        for (address, rvm) in self.rvms.iter().enumerate() {
            if self.shared.in_use >> address & 1 == 1 {
                first = first.min((self.tick + 1).next_multiple_of(rvm.hardware.speed.into()));
            }
        }
        first
    }

    /// Delivers an RVM's buffer, and gives each of its groups a turn. Gives whether some group
    /// stopped being runnable.
    #[inline(always)]
    fn run_cycle(&mut self, address: usize, turns: &mut u64) -> bool {
        let rvm = &mut self.rvms[address];
        let mut stopped_a_group = false;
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
