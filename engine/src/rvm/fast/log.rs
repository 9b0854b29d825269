//! What is noted of a game while it is recorded.

use bitvec::vec::BitVec;

use crate::Recording;
use crate::rvm::{Halt, Rules};

/// What has happened in a game so far.
pub(super) struct Log {
    /// From player 1 on.
    pub players: Vec<PlayerLog>,
    /// The bits that each RVM has in a player's sets of cells. It is 0 unless those are wanted.
    stride: usize,
    /// Whether somebody may have died, or come back, since that was last looked into.
    pub may_have_killed: bool,
    pub tick_of_last_turn: u64,
}

#[derive(Clone, Default)]
pub(super) struct PlayerLog {
    pub death_tick: Option<u64>,
    pub spawned: u64,
    /// In the order of [`Halt::ALL`].
    pub halts: [u64; Halt::ALL.len()],
    pub executed: BitVec,
    pub written: BitVec,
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
    pub fn of(&mut self, player: u8) -> &mut PlayerLog {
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
