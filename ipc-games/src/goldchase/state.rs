//! The rules: who is where, and who has the gold. The board's flags are drawn from this.

use bytemuck::{Pod, Zeroable};

use super::map::{Board, Direction, FOOLS_GOLD, GOLD, MAX_GOLD, MAX_PLAYERS, Map};
use crate::random::Random;

/// The place of a piece of gold that is not on the board.
const GONE: u32 = u32::MAX;
const NOBODY: u32 = u32::MAX;

/// One of the five places in a game. Its player's number is its index plus one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Pod, Zeroable)]
#[repr(C)]
pub struct Slot {
    /// Which join this is, from 1, or 0 if the slot is free. It tells a slot's occupants apart.
    pub serial: u32,
    pub square: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Pod, Zeroable)]
#[repr(C)]
pub struct State {
    pub slots: [Slot; MAX_PLAYERS],
    /// The joins so far.
    pub joins: u32,
    carrier: u32,
    winner: u32,
    pieces: u8,
    /// The slot of whoever started this race, if it is not the first.
    starter: u8,
    /// How often the players have started again. It wraps.
    pub race: u16,
    /// Where each piece lies. The first is the real one.
    gold: [u32; MAX_GOLD],
}

/// What came of a move.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Step {
    Blocked,
    Moved,
    FoundFoolsGold,
    FoundGold,
    Escaped,
}

impl State {
    pub(super) fn new(map: &Map, random: &mut Random) -> Self {
        let mut state = Self {
            carrier: NOBODY,
            winner: NOBODY,
            pieces: map.gold as u8,
            ..Self::zeroed()
        };
        state.scatter(&map.walls, random);
        state
    }

    /// Puts every piece of gold and every player on a square of its own.
    fn scatter(&mut self, walls: &Board, random: &mut Random) {
        let mut floor = walls.empty_squares();
        let mut draw = || random.take(&mut floor).map(|square| square as u32);
        self.gold[..self.pieces.into()].fill_with(|| draw().unwrap_or(GONE));
        for slot in self.slots.iter_mut().filter(|slot| slot.serial != 0) {
            slot.square = draw().unwrap_or(slot.square);
        }
    }

    /// Starts another race on the same map, and gives whether it did: the last one must be decided.
    pub(super) fn start_again(&mut self, slot: usize, walls: &Board, random: &mut Random) -> bool {
        if self.winner().is_none() {
            return false;
        }
        self.winner = NOBODY;
        self.starter = slot as u8;
        self.race = self.race.wrapping_add(1);
        self.scatter(walls, random);
        true
    }

    pub fn starter(&self) -> usize {
        self.starter.into()
    }

    /// The slots that are taken.
    pub fn players(&self) -> impl Iterator<Item = usize> {
        (0..MAX_PLAYERS).filter(|&slot| self.slots[slot].serial != 0)
    }

    /// The OR of the players' bits.
    pub fn player_bits(&self) -> u8 {
        self.players().map(|slot| 1 << slot).sum()
    }

    pub fn carrier(&self) -> Option<usize> {
        (self.carrier != NOBODY).then_some(self.carrier as usize)
    }

    pub fn winner(&self) -> Option<usize> {
        (self.winner != NOBODY).then_some(self.winner as usize)
    }

    fn pieces(&self) -> impl Iterator<Item = &u32> {
        self.gold.iter().take(self.pieces.into())
    }

    /// Each occupied square, and the flag that it gets.
    pub fn marks(&self) -> impl Iterator<Item = (usize, u8)> {
        let flags = [GOLD].into_iter().chain(std::iter::repeat(FOOLS_GOLD));
        let gold = self
            .pieces()
            .zip(flags)
            .filter(|&(&square, _)| square != GONE)
            .map(|(&square, flag)| (square as usize, flag));
        gold.chain(
            self.players()
                .map(|slot| (self.slots[slot].square as usize, 1 << slot)),
        )
    }

    /// Whether every index in it can be trusted, on a board of `squares`.
    pub fn is_sane(&self, squares: usize) -> bool {
        self.marks().all(|(square, _)| square < squares)
            && self
                .carrier()
                .into_iter()
                .chain(self.winner())
                .all(|slot| slot < MAX_PLAYERS)
    }

    /// Puts a player in the lowest free slot, on an empty square, unless the game is full.
    pub(super) fn join(&mut self, walls: &Board, random: &mut Random) -> Option<usize> {
        let slot = self.slots.iter().position(|slot| slot.serial == 0)?;
        let mut board = walls.clone();
        for (square, flag) in self.marks() {
            board.squares[square] |= flag;
        }
        let square = random.take(&mut board.empty_squares())? as u32;
        self.joins = self.joins.checked_add(1)?;
        self.slots[slot] = Slot {
            serial: self.joins,
            square,
        };
        Some(slot)
    }

    /// Frees a slot. Gold that its player carried is left where they stood.
    pub(super) fn vacate(&mut self, slot: usize) {
        if self.carrier() == Some(slot) {
            self.gold[0] = self.slots[slot].square;
            self.carrier = NOBODY;
        }
        self.slots[slot] = Slot::zeroed();
    }

    pub(super) fn step(&mut self, slot: usize, direction: Direction, walls: &Board) -> Step {
        let square = match walls.neighbour(self.slots[slot].square as usize, direction) {
            Some(square) if !walls.is_wall(square) => square as u32,
            None if self.carrier() == Some(slot) => {
                self.winner = self.carrier;
                self.carrier = NOBODY;
                return Step::Escaped;
            }
            _ => return Step::Blocked,
        };
        self.slots[slot].square = square;
        let Some(piece) = self.pieces().position(|&place| place == square) else {
            return Step::Moved;
        };
        self.gold[piece] = GONE;
        if piece > 0 {
            return Step::FoundFoolsGold;
        }
        self.carrier = slot as u32;
        Step::FoundGold
    }
}
