//! Ticks in which anything may happen: deliveries, remote turns, deaths, and RVMs of any speed.

use super::turn::{self, Fetched, TurnEnd};
use super::{Game, GroupId, remote};
use crate::Error;
use crate::round::cancel::CancelCheck;

/// The ticks that are played before seeing whether the game has become steady again.
const BURST: usize = if cfg!(test) { 3 } else { 64 };

impl Game {
    /// Finishes this tick, and plays a few more unless the game is decided.
    pub(super) fn run_ticks<const COUNTS: bool>(
        &mut self,
        last_tick: u64,
        cancel: &mut CancelCheck,
    ) -> Result<(), Error> {
        // With no network, a game ends at once, and not with its tick.
        if !self.rules.distributed && self.is_decided() {
            return Ok(());
        }
        if let Some(first) = self.unfinished.take() {
            self.run_tick::<COUNTS>(first);
        }
        if self.is_decided() {
            return Ok(());
        }
        let turns_before = self.turns;
        for _ in 0..BURST {
            let tick = self.next_cycle();
            if tick > last_tick {
                self.tick = self.tick.max(last_tick);
                break;
            }
            self.tick = tick;
            let stopped_a_group = self.run_tick::<COUNTS>(GroupId { rvm: 0, player: 0 });
            if stopped_a_group && self.is_decided() {
                break;
            }
        }
        cancel.after(BURST as u64 + self.turns - turns_before)
    }

    /// The next tick in which an RVM in use has a cycle.
    #[inline(always)]
    fn next_cycle(&self) -> u64 {
        let mut first = u64::MAX;
        for rvm in &self.rvms {
            if self.shared.in_use >> rvm.address & 1 == 1 {
                if rvm.hardware.speed == 1 {
                    return self.tick + 1;
                }
                first = first.min((self.tick + 1).next_multiple_of(rvm.hardware.speed.into()));
            }
        }
        first
    }

    /// Plays this tick from the turn of one group on. Player 0 stands for an RVM's deliveries.
    /// Gives whether some group stopped being runnable.
    fn run_tick<const COUNTS: bool>(&mut self, first: GroupId) -> bool {
        let mut stopped_a_group = false;
        let mut waiting = self.shared.in_use & !0 << first.rvm;
        while waiting != 0 {
            let rvm = waiting.trailing_zeros() as usize;
            let speed = self.rvms[rvm].hardware.speed;
            if speed == 1 || self.tick.is_multiple_of(speed.into()) {
                let player = if rvm == first.rvm { first.player } else { 0 };
                stopped_a_group |= self.run_cycle::<COUNTS>(GroupId { rvm, player });
            }
            // The cycle may have brought a later RVM into use.
            waiting = self.shared.in_use & !1 << rvm;
        }
        stopped_a_group
    }

    /// The same, for what is left of one RVM's cycle.
    #[inline(always)]
    fn run_cycle<const COUNTS: bool>(&mut self, first: GroupId) -> bool {
        let here = first.rvm;
        let has_deliveries = first.player == 0 && !self.rvms[here].buffer.is_empty();
        let mut stopped_a_group = has_deliveries && self.deliver::<COUNTS>(here);
        for player in first.player.max(1)..self.players.len() + 1 {
            if !self.rvms[here].is_runnable(player as u8) {
                continue;
            }
            self.note_deaths();
            self.turns += 1;
            // SAFETY: the group is runnable.
            let is_stopping = unsafe { self.take_turn::<COUNTS>(here, player as u8) };
            self.note_turns(is_stopping);
            stopped_a_group |= is_stopping;
            if is_stopping && !self.rules.distributed && self.is_decided() {
                self.unfinished = Some(GroupId {
                    rvm: here,
                    player: player + 1,
                });
                break;
            }
        }
        stopped_a_group
    }

    /// Writes the words in an RVM's buffer. Gives whether that took some player's last cell.
    fn deliver<const COUNTS: bool>(&mut self, here: usize) -> bool {
        let rvm = &mut self.rvms[here];
        let mut took_last_cell = false;
        for (player, address, word) in rvm.buffer.drain(..) {
            took_last_cell |= rvm.memory.write::<false>(player, address, word) == Some(true);
            if let Some(log) = &mut self.shared.log {
                log.may_have_killed = true;
                if COUNTS {
                    log.note_write(here, player, address);
                }
            }
        }
        took_last_cell
    }

    /// Takes one group's turn. Gives whether some group stopped being runnable.
    ///
    /// # Safety
    /// The group must have a process.
    #[inline(always)]
    unsafe fn take_turn<const COUNTS: bool>(&mut self, here: usize, player: u8) -> bool {
        let id = usize::from(player);
        let Self { rvms, shared, .. } = self;
        let rvm = &mut rvms[here];
        // SAFETY: the caller gives invariant 3, and only the turn itself follows its fetch.
        unsafe {
            let turn = Fetched::after(rvm.groups[id].cursor());
            rvm.groups[id].advance(turn.process);
            loop {
                match turn::take::<false, COUNTS, false>(rvm, player, turn, shared) {
                    TurnEnd::Done(_) => return false,
                    TurnEnd::Decoded => {}
                    TurnEnd::TookLastCell => return true,
                    TurnEnd::Halted => {
                        shared.halt(rvm, player, turn);
                        return rvm.groups[id].len() == 0;
                    }
                    TurnEnd::Remote => {
                        remote::take(rvms, player, turn, shared);
                        return false;
                    }
                }
            }
        }
    }
}
