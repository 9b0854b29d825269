//! The fast form of the RVM: pre-decoded cells, and process groups as rings of pointers.
//!
//! Most of a game is [steady]: the same groups take their turns, and none reaches another RVM.
//! Whatever changes that is played by the slower and general loop of [ticks].
//!
//! Its unchecked accesses rest on these invariants, and it trusts no other module for any of them:
//!
//! | | Invariant | Upheld by | If it were broken |
//! |---|---|---|---|
//! | 1 | A group with processes points into a ring of exactly those, each of which lives in the pool | [`Ring`]'s methods | A freed process would run |
//! | 2 | The pool never moves or frees a process while the game exists | [`Pool`] | A dangling pointer |
//! | 3 | A group takes a turn only while it has a process | Each loop of turns tests that first | A null pointer |
//! | 4 | A decoded cell has an operation, and its register numbers are below [`cell::REGISTERS`] | [`Cell::decode`](cell::Cell::decode) | A write past the registers |
//! | 5 | A process's `PC` points at a cell of its RVM's memory, or of its margins | [`Memory::locate`]; `decode` bounds a branch; a margin halts | A read outside memory |
#![allow(unsafe_code)]

mod cell;
mod duel;
mod log;
mod memory;
mod record;
mod remote;
mod ring;
mod steady;
#[cfg(test)]
mod tests;
mod ticks;
mod turn;

use ferromars_asm::rvm::Word;

use self::log::Log;
use self::memory::Memory;
use self::ring::{Pool, Ring};
use self::turn::Fetched;
use super::ending::is_decided;
use super::loading::Setup;
use super::{Ending, Hardware, Rules, process};
use crate::round::cancel::CancelCheck;
use crate::round::random::Random;
use crate::{Error, Recording};

/// Tables by player have a place for every ID, and 0 for nobody, so that a `u8` needs no check.
const IDS: usize = 256;

struct Rvm {
    address: usize,
    memory: Memory,
    /// By player ID.
    groups: [Ring; IDS],
    /// The sender, the address and the word of each write that is on its way here.
    buffer: Vec<(u8, u32, Word)>,
    hardware: Hardware,
    created: u32,
}

impl Rvm {
    #[inline(always)]
    fn is_runnable(&self, player: u8) -> bool {
        self.groups[usize::from(player)].len() > 0 && self.memory.score(player) > 0
    }
}

/// One player's processes on one RVM. Within a tick, groups take their turns in this type's order.
#[derive(Clone, Copy, PartialEq, Eq)]
struct GroupId {
    rvm: usize,
    player: usize,
}

/// What a turn can see or change on any RVM.
struct Shared {
    pool: Pool,
    random: Random,
    players: u8,
    rvm_count: usize,
    is_distributed: bool,
    process_limit: u32,
    /// A bit for each RVM that has had a process or a word in this game. The others need no cycles.
    in_use: u64,
    /// Only a recorded game has one.
    log: Option<Log>,
}

impl Shared {
    /// Adds a process to a player's group, unless that is full.
    ///
    /// # Safety
    /// `rvm` must be this game's, since every ring of a game draws on its one pool.
    #[inline(never)]
    unsafe fn create_process(&mut self, rvm: &mut Rvm, player: u8, pc: u32) {
        let group = &mut rvm.groups[usize::from(player)];
        if group.len() < self.process_limit {
            let pid = process::pid(rvm.created, rvm.address, self.rvm_count);
            let pc = rvm.memory.locate(pc);
            // SAFETY: the caller promises the pool, and `locate` gives invariant 5.
            unsafe { group.push(&mut self.pool, pid, pc) };
            rvm.created = rvm.created.wrapping_add(1);
            self.in_use |= 1 << rvm.address;
            if let Some(log) = &mut self.log {
                log.note_fork(player);
            }
        }
    }

    /// Removes the process that has just halted in `turn`, and gives its group's new cursor.
    ///
    /// # Safety
    /// `rvm` must be this game's, and the turn that of the player's group there.
    #[inline(never)]
    unsafe fn halt(&mut self, rvm: &mut Rvm, player: u8, turn: Fetched) -> *mut ring::Process {
        // SAFETY: the caller's promise.
        unsafe {
            if let Some(log) = &mut self.log {
                log.note_halt(player, turn.cause_of_halt(rvm, player, self.is_distributed));
            }
            rvm.groups[usize::from(player)].halt(&mut self.pool, turn.process)
        }
    }
}

/// Plays one game after another, in the same memory.
pub(crate) struct Game {
    rules: Rules,
    rvms: Vec<Rvm>,
    shared: Shared,
    /// By seat, the ID of its player in this game.
    players: Vec<u8>,
    /// The ticks that have been begun, and the turns in them.
    tick: u64,
    turns: u64,
    /// The first group that may still have a turn in this tick, unless the tick has ended.
    unfinished: Option<GroupId>,
    /// Whether the game goes on for as long as anybody is alive.
    plays_on: bool,
}

// SAFETY: every pointer in a game leads to memory that the same game owns.
unsafe impl Send for Game {}

impl Game {
    /// # Panics
    /// If the rules are out of the ranges that this module relies on.
    pub(super) fn new(rules: &Rules) -> Self {
        assert!((1..=u64::BITS as usize).contains(&rules.rvms.len()) && rules.processes >= 1);
        let rvm = |(address, &hardware): (usize, &Hardware)| Rvm {
            address,
            memory: Memory::new(hardware.memory),
            groups: [Ring::EMPTY; IDS],
            buffer: Vec::new(),
            hardware,
            created: 0,
        };
        let shared = Shared {
            pool: Pool::new(),
            random: Random::new(0),
            players: 0,
            rvm_count: rules.rvms.len(),
            is_distributed: rules.distributed,
            process_limit: rules.processes,
            in_use: 0,
            log: None,
        };
        Self {
            rules: rules.clone(),
            rvms: rules.rvms.iter().enumerate().map(rvm).collect(),
            shared,
            players: Vec::new(),
            tick: 0,
            turns: 0,
            unfinished: None,
            plays_on: false,
        }
    }

    pub(super) fn rules(&self) -> &Rules {
        &self.rules
    }

    /// Clears the last game away, and starts another.
    pub(super) fn load(&mut self, setup: Setup, recording: Option<Recording>) {
        for rvm in &mut self.rvms {
            for group in &mut rvm.groups[..=self.shared.players.into()] {
                // SAFETY: every ring of the game draws on this one pool.
                unsafe { group.clear(&mut self.shared.pool) };
            }
            rvm.memory.clear();
            rvm.buffer.clear();
            rvm.created = 0;
        }
        self.shared.players = setup
            .loads
            .len()
            .try_into()
            .expect("the rules allow 255 players");
        self.shared.random = setup.random;
        self.shared.in_use = 0;
        self.shared.log = None;
        self.players.resize(setup.loads.len(), 0);
        self.tick = 0;
        self.turns = 0;
        self.unfinished = None;
        self.plays_on = false;

        for (load, player) in setup.loads.iter().zip(1..=u8::MAX) {
            self.players[load.seat] = player;
            let rvm = &mut self.rvms[load.rvm];
            for (address, &word) in (load.address..).zip(load.words) {
                rvm.memory.write::<false>(player, address, word);
            }
            // SAFETY: the RVM is this game's.
            unsafe { self.shared.create_process(rvm, player, load.address) };
        }
        self.shared.log = recording.map(|wanted| Log::new(&self.rules, self.players.len(), wanted));
    }

    /// Plays until the game is over, or has played `last_tick`.
    pub(super) fn run_to(&mut self, last_tick: u64, cancel: &mut CancelCheck) -> Result<(), Error> {
        let last_tick = last_tick.min(self.rules.ticks);
        if self.shared.log.as_ref().is_some_and(Log::counts_activity) {
            self.run::<true>(last_tick, cancel)
        } else {
            self.run::<false>(last_tick, cancel)
        }
    }

    fn run<const COUNTS: bool>(
        &mut self,
        last_tick: u64,
        cancel: &mut CancelCheck,
    ) -> Result<(), Error> {
        while (self.unfinished.is_some() || self.tick < last_tick) && !self.is_decided() {
            if self.unfinished.is_none() {
                self.run_steadily::<COUNTS>(last_tick, cancel)?;
            }
            self.run_ticks::<COUNTS>(last_tick, cancel)?;
        }
        Ok(())
    }

    pub(super) fn is_over(&self) -> bool {
        self.tick == self.rules.ticks || self.is_decided()
    }

    pub(super) fn turns(&self) -> u64 {
        self.turns
    }

    /// The cells that a seat owns on all RVMs.
    pub(super) fn score(&self, seat: usize) -> u32 {
        self.rvms
            .iter()
            .map(|rvm| rvm.memory.score(self.players[seat]))
            .sum()
    }

    pub(super) fn ending(&self) -> Ending {
        let mut survivors = Vec::with_capacity(self.players.len());
        for (seat, &player) in self.players.iter().enumerate() {
            survivors.push(self.is_alive(player).then(|| self.score(seat)));
        }
        Ending::new(&survivors)
    }

    fn is_alive(&self, player: u8) -> bool {
        self.rvms.iter().any(|rvm| rvm.is_runnable(player))
    }

    fn is_decided(&self) -> bool {
        let alive = (1..=self.shared.players).filter(|&player| self.is_alive(player));
        is_decided(alive.take(2).count(), self.players.len(), self.plays_on)
    }
}
