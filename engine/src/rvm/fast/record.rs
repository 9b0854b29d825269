//! Recording a game in the fast form.

use super::Game;
use crate::round::cancel::CancelCheck;
use crate::rvm::Halt;
use crate::rvm::loading::Setup;
use crate::{Error, Place, Recording, RoundRecord, SeatRecord};

impl Game {
    /// Plays a whole game. Gives its facts, and the turns that it took to decide it.
    pub(in crate::rvm) fn record(
        &mut self,
        setup: Setup,
        recording: Recording,
        cancel: &mut CancelCheck,
    ) -> Result<(RoundRecord, u64), Error> {
        let first_mover = setup.loads[0].seat;
        let mut seats = vec![SeatRecord::default(); setup.loads.len()];
        for load in &setup.loads {
            seats[load.seat].start = Place::new(load.rvm, load.address);
        }
        self.load(setup, Some(recording));
        self.run_to(u64::MAX, cancel)?;
        self.note_deaths();

        let ending = self.ending();
        let turns = self.turns;
        for (seat, record) in seats.iter_mut().enumerate() {
            record.scored = ending.scorers[seat];
            record.cells = Some(self.score(seat));
        }
        if recording.plays_on {
            self.plays_on = true;
            self.run_to(u64::MAX, cancel)?;
            self.note_deaths();
        }

        let mut log = self.shared.log.take().expect("it was loaded with one");
        for (record, &player) in seats.iter_mut().zip(&self.players) {
            let own = log.of(player);
            record.death_cycle = own.death_tick;
            record.spawned = own.spawned;
            record.executed = own.executed.count_ones() as u32;
            record.written = own.written.count_ones() as u32;
            let halts = Halt::ALL.iter().copied().zip(own.halts);
            record.halts = halts.filter(|&(_, count)| count > 0).collect();
        }
        let record = RoundRecord::new(seats, first_mover, self.tick, Some(ending.reason));
        Ok((record, turns))
    }

    /// Takes account of some turns, the last of which was in this tick.
    #[inline(always)]
    pub(super) fn note_turns(&mut self, may_have_killed: bool) {
        if let Some(log) = &mut self.shared.log {
            log.tick_of_last_turn = self.tick;
            log.may_have_killed |= may_have_killed;
        }
    }

    /// Notes who is dead. As in the stepping form, that is done just before a turn, so a death by a
    /// delivery is dated by the turn before it.
    #[inline(always)]
    pub(super) fn note_deaths(&mut self) {
        let Some(log) = self.shared.log.as_mut().filter(|log| log.may_have_killed) else {
            return;
        };
        log.may_have_killed = false;
        for (own, player) in log.players.iter_mut().zip(1..=u8::MAX) {
            if self.rvms.iter().any(|rvm| rvm.is_runnable(player)) {
                own.death_tick = None;
            } else {
                own.death_tick.get_or_insert(log.tick_of_last_turn);
            }
        }
    }
}
