//! Recording a game in the fast form.

use bitvec::vec::BitVec;

use super::Game;
use crate::cancel::CancelCheck;
use crate::rvm::loading::Setup;
use crate::rvm::{Halt, Rules};
use crate::{Error, Place, Recording, RoundRecord, SeatRecord};

/// What has happened in a game so far.
pub(super) struct Log {
    /// From player 1 on.
    players: Vec<PlayerLog>,
    /// The bits that each RVM has in a player's sets of cells. It is 0 unless those are wanted.
    stride: usize,
    /// Whether somebody may have died, or come back, since that was last looked into.
    pub may_have_killed: bool,
    tick_of_last_turn: u64,
}

#[derive(Clone, Default)]
struct PlayerLog {
    death_tick: Option<u64>,
    spawned: u64,
    /// In the order of [`Halt::ALL`].
    halts: [u64; Halt::ALL.len()],
    executed: BitVec,
    written: BitVec,
}

impl Log {
    pub fn new(rules: &Rules, players: usize, recording: Recording) -> Self {
        let largest = rules.rvms.iter().map(|rvm| rvm.memory as usize).max();
        let stride = largest.filter(|_| recording.counts_activity).unwrap_or(0);
        let untouched = BitVec::repeat(false, stride * rules.rvms.len());
        let player = PlayerLog {
            executed: untouched.clone(),
            written: untouched,
            ..PlayerLog::default()
        };
        Self {
            players: vec![player; players],
            stride,
            may_have_killed: false,
            tick_of_last_turn: 0,
        }
    }

    pub fn counts_activity(&self) -> bool {
        self.stride > 0
    }

    #[inline(always)]
    fn of(&mut self, player: u8) -> &mut PlayerLog {
        &mut self.players[usize::from(player) - 1]
    }

    #[inline(always)]
    pub fn note_fetch(&mut self, rvm: usize, player: u8, address: u32) {
        let bit = rvm * self.stride + address as usize;
        self.of(player).executed.set(bit, true);
    }

    #[inline(always)]
    pub fn note_write(&mut self, rvm: usize, player: u8, address: u32) {
        let bit = rvm * self.stride + address as usize;
        self.of(player).written.set(bit, true);
    }

    pub fn note_fork(&mut self, player: u8) {
        self.of(player).spawned += u64::from(self.counts_activity());
    }

    pub fn note_halt(&mut self, player: u8, cause: Halt) {
        self.of(player).halts[cause as usize] += 1;
    }
}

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
