//! The fast form of the RVM: pre-decoded cells, and process groups as rings of pointers.
//!
//! Its unchecked accesses rest on these invariants:
//!
//! 1. A group with processes points into a ring of exactly those, each of which lives in the pool.
//! 2. The pool never moves or frees a process while the game exists.
//! 3. A group takes a turn only while it has a process.
//! 4. A decoded cell has an operation, and its register numbers are below [`cell::REGISTERS`].
//! 5. A process's `PC` points at a cell of its RVM's memory, or of its margins.
#![allow(unsafe_code)]

mod cell;
mod duel;
mod memory;
mod network;
mod ring;
#[cfg(test)]
mod tests;
mod turn;

use ferromars_asm::rvm::Word;

use self::memory::Memory;
use self::ring::{Pool, Ring};
use self::turn::{Fetched, Turn};
use super::ending::is_decided;
use super::loading::Setup;
use super::{Ending, Hardware, Rules, process};
use crate::Error;
use crate::lookout::Lookout;
use crate::random::Random;

/// Tables by player have a place for every ID, and 0 for nobody, so that a `u8` needs no check.
const IDS: usize = 256;

struct Rvm {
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

/// What a turn can change on any RVM.
struct Shared {
    pool: Pool,
    random: Random,
    players: u8,
    rvm_count: usize,
    process_limit: u32,
    /// A bit for each RVM that has had a process or a word in this game. The others need no cycles.
    in_use: u64,
}

impl Shared {
    #[inline(always)]
    fn create_process(&mut self, rvm: &mut Rvm, address: usize, player: u8, pc: u32) {
        let group = &mut rvm.groups[usize::from(player)];
        if group.len() < self.process_limit {
            // SAFETY: every ring of the game draws on this one pool.
            unsafe {
                group.push(
                    &mut self.pool,
                    process::pid(rvm.created, address, self.rvm_count),
                    rvm.memory.locate(pc),
                )
            };
            rvm.created = rvm.created.wrapping_add(1);
            self.in_use |= 1 << address;
        }
    }
}

/// Plays one game after another, in the same memory.
pub(super) struct Game {
    rvms: Vec<Rvm>,
    shared: Shared,
    distributed: bool,
    ticks: u64,
}

impl Game {
    /// The rules must allow this many players.
    pub fn new(rules: &Rules, players: usize) -> Self {
        let rvm = |&hardware: &Hardware| Rvm {
            memory: Memory::new(hardware.memory),
            groups: [Ring::EMPTY; IDS],
            buffer: Vec::new(),
            hardware,
            created: 0,
        };
        let shared = Shared {
            pool: Pool::new(),
            random: Random::new(0),
            players: players.try_into().expect("the rules allow 255 players"),
            rvm_count: rules.rvms.len(),
            process_limit: rules.processes,
            in_use: 0,
        };
        Self {
            rvms: rules.rvms.iter().map(rvm).collect(),
            shared,
            distributed: rules.distributed,
            ticks: rules.ticks,
        }
    }

    /// Gives the result, and the number of turns taken.
    pub fn play(&mut self, setup: Setup, lookout: &mut Lookout) -> Result<(Ending, u64), Error> {
        (self.shared.random, self.shared.in_use) = (setup.random, 0);
        for rvm in &mut self.rvms {
            rvm.memory.clear();
            for group in &mut rvm.groups[..=self.shared.players.into()] {
                // SAFETY: every ring of the game draws on this one pool.
                unsafe { group.clear(&mut self.shared.pool) };
            }
            rvm.buffer.clear();
            rvm.created = 0;
        }
        for (load, player) in setup.loads.iter().zip(1..=self.shared.players) {
            let rvm = &mut self.rvms[load.rvm];
            (load.address..)
                .zip(load.words)
                .for_each(|(address, &word)| _ = rvm.memory.write(player, address, word));
            self.shared
                .create_process(rvm, load.rvm, player, load.address);
        }
        let turns = match (self.distributed, self.shared.players) {
            (true, _) => self.run_network(lookout)?,
            (false, 2) => self.run_duel(lookout)?,
            (false, _) => self.run_alone(lookout)?,
        };
        let mut survivors = vec![None; setup.loads.len()];
        for (load, player) in setup.loads.iter().zip(1..=self.shared.players) {
            let score = self.rvms.iter().map(|rvm| rvm.memory.score(player)).sum();
            survivors[load.seat] = self.is_alive(player).then_some(score);
        }
        Ok((Ending::new(&survivors), turns))
    }

    fn is_alive(&self, player: u8) -> bool {
        self.rvms.iter().any(|rvm| rvm.is_runnable(player))
    }

    fn is_decided(&self) -> bool {
        let alive = (1..=self.shared.players).filter(|&player| self.is_alive(player));
        is_decided(alive.take(2).count(), self.shared.players.into())
    }

    fn run_alone(&mut self, lookout: &mut Lookout) -> Result<u64, Error> {
        let mut turns = 0;
        for _ in 0..self.ticks {
            for player in 1..=self.shared.players {
                if self.rvms[0].is_runnable(player) {
                    turns += 1;
                    // SAFETY: the group is runnable.
                    let stopped_a_group = unsafe { self.take_turn::<false>(0, player) };
                    if stopped_a_group && self.is_decided() {
                        return Ok(turns);
                    }
                }
            }
            lookout.passed(self.shared.players.into())?;
        }
        Ok(turns)
    }

    /// Gives whether some group stopped being runnable.
    ///
    /// # Safety
    /// The group must have a process.
    #[inline(always)]
    unsafe fn take_turn<const NETWORK: bool>(&mut self, here: usize, player: u8) -> bool {
        let id = usize::from(player);
        // SAFETY: the caller gives invariant 3, and only the turn itself follows its fetch.
        unsafe {
            let mut turn = Fetched::after(self.rvms[here].groups[id].cursor());
            self.rvms[here].groups[id].advance(turn.process);
            loop {
                match turn::take::<NETWORK, false>(
                    &mut self.rvms,
                    here,
                    player,
                    turn,
                    &mut self.shared,
                    |_| {},
                ) {
                    Turn::Done(_) => return false,
                    Turn::Decoded => turn = turn.again(),
                    Turn::TookLastCell => return true,
                    Turn::Halted => {
                        self.rvms[here].groups[id].halt(&mut self.shared.pool, turn.process);
                        return self.rvms[here].groups[id].len() == 0;
                    }
                }
            }
        }
    }
}
