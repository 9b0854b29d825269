//! The stepping machine: ticks, cycles, turns and what can be seen between them.

use std::mem;

use ferromars_asm::rvm::Word;

use super::ending::is_decided;
use super::loading::Setup;
use super::process::{self, Group};
use super::{Ending, Event, Hardware, Process, Rules};
use crate::round::random::Random;

/// One cell of memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Cell {
    /// What it holds.
    pub word: Word,
    /// The seat of the player that owns it.
    pub owner: Option<u8>,
}

/// One RVM of the stepping machine. Methods that take a seat panic if there is no such seat.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Rvm {
    pub(super) hardware: Hardware,
    pub(super) memory: Vec<Cell>,
    /// By seat.
    pub(super) groups: Vec<Group>,
    /// The sender's seat, the address and the word of each write that is on its way here.
    pub(super) buffer: Vec<(usize, u32, Word)>,
    created: u32,
}

impl Rvm {
    /// Its memory size, speed and buffer.
    pub fn hardware(&self) -> Hardware {
        self.hardware
    }

    /// Every cell, by address.
    pub fn memory(&self) -> &[Cell] {
        &self.memory
    }

    /// The number of words that wait in its buffer.
    pub fn buffered(&self) -> usize {
        self.buffer.len()
    }

    /// Those words, oldest first: each one's sender, the address that it is for, and itself.
    pub fn buffer(&self) -> impl Iterator<Item = (usize, u32, Word)> {
        self.buffer.iter().copied()
    }

    /// The number of cells that a player owns here.
    pub fn score(&self, seat: usize) -> u32 {
        self.groups[seat].cells
    }

    /// The number of a player's processes here.
    pub fn process_count(&self, seat: usize) -> u32 {
        self.groups[seat].processes
    }

    /// A player's processes here, in the order in which they will run.
    pub fn processes(&self, seat: usize) -> impl Iterator<Item = &Process> {
        self.groups[seat].iter()
    }

    /// The address must be in range.
    pub(super) fn write(&mut self, seat: usize, address: u32, word: Word) {
        let old = mem::replace(
            &mut self.memory[address as usize],
            Cell {
                word,
                owner: Some(seat as u8),
            },
        );
        if let Some(loser) = old.owner {
            self.groups[usize::from(loser)].cells -= 1;
        }
        self.groups[seat].cells += 1;
    }
}

/// A game that is played one turn at a time. A clone is a checkpoint.
///
/// Players are named by seat, their place in the match, while their IDs rotate from game to game.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Game {
    pub(super) rules: Rules,
    pub(super) rvms: Vec<Rvm>,
    pub(super) random: Random,
    /// The seat of each player, in the order of their IDs.
    pub(super) seats: Vec<usize>,
    /// The RVM and address at which each seat was loaded.
    starts: Vec<(usize, u32)>,
    tick: u64,
    /// The RVM whose cycle is in progress, and the index in `seats` of the group that goes next.
    next: (usize, usize),
    steps: u64,
    is_over: bool,
    /// Whether the game goes on for as long as anybody is alive.
    plays_on: bool,
}

impl Game {
    pub(super) fn new(rules: &Rules, setup: Setup) -> Self {
        let players = setup.loads.len();
        let rvm = |&hardware: &Hardware| Rvm {
            hardware,
            memory: vec![
                Cell {
                    word: Word::HLT,
                    owner: None
                };
                hardware.memory as usize
            ],
            groups: vec![Group::default(); players],
            buffer: Vec::new(),
            created: 0,
        };
        let mut game = Self {
            rules: rules.clone(),
            rvms: rules.rvms.iter().map(rvm).collect(),
            random: setup.random,
            seats: setup.loads.iter().map(|load| load.seat).collect(),
            starts: vec![(0, 0); players],
            tick: 0,
            next: (rules.rvms.len(), 0),
            steps: 0,
            is_over: false,
            plays_on: false,
        };
        for load in setup.loads {
            for (address, &word) in (load.address..).zip(load.words) {
                game.rvms[load.rvm].write(load.seat, address, word);
            }
            game.create_process(load.rvm, load.seat, load.address);
            game.starts[load.seat] = (load.rvm, load.address);
        }
        game.find_next_turn(&mut |_| {});
        game
    }

    /// Gives whether the group had room for it.
    pub(super) fn create_process(&mut self, address: usize, seat: usize, pc: u32) -> bool {
        let count = self.rvms.len();
        let rvm = &mut self.rvms[address];
        let has_room = rvm.groups[seat].processes < self.rules.processes;
        if has_room {
            rvm.groups[seat].add(Process::new(process::pid(rvm.created, address, count), pc));
            rvm.created = rvm.created.wrapping_add(1);
        }
        has_room
    }

    /// Moves the time limit of a game that has reached it, and so lets it go on.
    pub(super) fn extend_to(&mut self, ticks: u64) {
        if !self.is_decided() && ticks > self.tick {
            self.rules.ticks = ticks;
            self.is_over = false;
            self.find_next_turn(&mut |_| {});
        }
    }

    /// Lets the winner of a game that is over have the rest of its ticks.
    pub(crate) fn play_on(&mut self, observer: &mut impl FnMut(Event)) {
        self.plays_on = true;
        if !self.is_decided() {
            self.is_over = false;
            self.find_next_turn(observer);
        }
    }

    /// Plays what is left of the game.
    pub fn finish(&mut self, observer: &mut impl FnMut(Event)) {
        while !self.is_over {
            self.step(observer);
        }
    }

    /// Takes one turn, unless the game is over, and runs on to just before the next.
    pub fn step(&mut self, observer: &mut impl FnMut(Event)) {
        if self.is_over {
            return;
        }
        let (rvm, player) = self.next;
        self.next.1 += 1;
        self.counted_turn(rvm, self.seats[player], observer);
        self.find_next_turn(observer);
    }

    /// Runs one extra cycle of one RVM, without advancing the tick. After that, the seed no longer
    /// reproduces the game.
    pub fn extra_cycle(&mut self, rvm: usize, observer: &mut impl FnMut(Event)) {
        if self.is_over || rvm >= self.rvms.len() {
            return;
        }
        self.deliver(rvm, observer);
        for seat in self.seats.clone() {
            if !self.is_over && self.rvms[rvm].groups[seat].is_runnable() {
                self.counted_turn(rvm, seat, observer);
            }
        }
        self.find_next_turn(observer);
    }

    fn counted_turn(&mut self, rvm: usize, seat: usize, observer: &mut impl FnMut(Event)) {
        self.take_turn(rvm, seat, observer);
        self.steps += 1;
        self.is_over = !self.rules.distributed && self.is_decided();
    }

    /// Moves on through cycles and ticks, until a runnable group is next or the game is over.
    fn find_next_turn(&mut self, observer: &mut impl FnMut(Event)) {
        while !self.is_over {
            let (address, player) = self.next;
            match (self.rvms.get(address), self.seats.get(player)) {
                (Some(rvm), Some(&seat)) if rvm.groups[seat].is_runnable() => return,
                (Some(_), Some(_)) => self.next.1 += 1,
                (Some(_), None) => self.begin_cycle(address + 1, observer),
                (None, _) if self.is_decided() || self.tick == self.rules.ticks => {
                    self.is_over = true
                }
                (None, _) => {
                    // Nothing happens in a tick in which no RVM is due.
                    let due = self
                        .rules
                        .rvms
                        .iter()
                        .map(|rvm| (self.tick + 1).next_multiple_of(rvm.speed.into()));
                    self.tick = due.fold(self.rules.ticks, u64::min);
                    self.begin_cycle(0, observer);
                }
            }
        }
    }

    /// Begins the cycle of the first RVM, from `first` on, that is due in this tick.
    fn begin_cycle(&mut self, first: usize, observer: &mut impl FnMut(Event)) {
        let is_due = |&address: &usize| {
            self.tick
                .is_multiple_of(self.rvms[address].hardware.speed.into())
        };
        let due = (first..self.rvms.len()).find(is_due);
        self.next = (due.unwrap_or(self.rvms.len()), 0);
        if let Some(address) = due {
            self.deliver(address, observer);
        }
    }

    fn deliver(&mut self, rvm: usize, observer: &mut impl FnMut(Event)) {
        for (seat, address, word) in mem::take(&mut self.rvms[rvm].buffer) {
            self.rvms[rvm].write(seat, address, word);
            observer(Event::Wrote {
                rvm,
                seat,
                address,
                word,
                is_delivered: true,
            });
        }
    }

    pub(super) fn is_decided(&self) -> bool {
        let alive = self.seats.iter().filter(|&&seat| self.is_alive(seat));
        is_decided(alive.take(2).count(), self.seats.len(), self.plays_on)
    }

    /// Whether the game has ended.
    pub fn is_over(&self) -> bool {
        self.is_over
    }

    /// The result, were the game to end now.
    pub fn ending(&self) -> Ending {
        let survivors: Vec<_> = (0..self.seats.len())
            .map(|seat| self.is_alive(seat).then(|| self.score(seat)))
            .collect();
        Ending::new(&survivors)
    }

    /// Whether a player has a runnable group on some RVM.
    pub fn is_alive(&self, seat: usize) -> bool {
        self.rvms.iter().any(|rvm| rvm.groups[seat].is_runnable())
    }

    /// The cells that a player owns on all RVMs.
    pub fn score(&self, seat: usize) -> u32 {
        self.rvms.iter().map(|rvm| rvm.score(seat)).sum()
    }

    /// The seat of player 1.
    pub(crate) fn first_player(&self) -> usize {
        self.seats[0]
    }

    /// A player's ID in this game, from 1.
    pub fn player_id(&self, seat: usize) -> u32 {
        ((seat + self.seats.len() - self.seats[0]) % self.seats.len()) as u32 + 1
    }

    /// The RVM and address at which each seat was loaded.
    pub fn starts(&self) -> &[(usize, u32)] {
        &self.starts
    }

    /// The tick of the next turn, or the one in which the game ended.
    pub fn tick(&self) -> u64 {
        self.tick
    }

    /// The turns taken so far.
    pub fn steps(&self) -> u64 {
        self.steps
    }

    /// The RVM, the seat and the process of the next turn, unless the game is over.
    pub fn next_process(&self) -> Option<(usize, usize, &Process)> {
        if self.is_over {
            return None;
        }
        let (rvm, player) = self.next;
        let seat = self.seats[player];
        Some((rvm, seat, self.rvms[rvm].processes(seat).next()?))
    }

    /// The RVMs, in the order of their addresses.
    pub fn rvms(&self) -> &[Rvm] {
        &self.rvms
    }
}
