//! Packed, pre-decoded cells, and the count of them that each player owns.

use ferromars_asm::rvm::{Operation, Word};

use super::IDS;

#[derive(Clone, Copy)]
#[repr(C, align(8))]
pub(super) struct Cell {
    pub word: Word,
    /// An illegal word is decoded as `hlt`, since it has the same effect.
    pub operation: Operation,
    /// A player's ID, or 0.
    pub owner: u8,
    rs: u8,
    rt: u8,
}

const _: () = assert!(size_of::<Cell>() == 8);

impl Cell {
    const UNOWNED: Self = Self::decode(Word::HLT, 0);

    #[inline(always)]
    const fn decode(word: Word, owner: u8) -> Self {
        let operation = match word.operation() {
            Some(operation) => operation,
            None => Operation::Hlt,
        };
        Self { word, operation, owner, rs: word.rs() as u8, rt: word.rt() as u8 }
    }

    #[inline(always)]
    pub fn rs(&self) -> usize {
        register(self.rs)
    }

    #[inline(always)]
    pub fn rt(&self) -> usize {
        register(self.rt)
    }
}

#[inline(always)]
fn register(number: u8) -> usize {
    // SAFETY: invariant 4, which `decode` establishes.
    unsafe { std::hint::assert_unchecked(number < 32) };
    number.into()
}

pub(super) struct Memory {
    cells: Box<[Cell]>,
    /// By owner, so the first counts the unowned cells.
    scores: [u32; IDS],
}

impl Memory {
    pub fn new(size: u32) -> Self {
        Self { cells: vec![Cell::UNOWNED; size as usize].into(), scores: [0; IDS] }
    }

    pub fn clear(&mut self) {
        self.cells.fill(Cell::UNOWNED);
        self.scores.fill(0);
        // One too many, so that taking the last unowned cell does not look like a player's loss.
        self.scores[0] = self.size() + 1;
    }

    #[inline(always)]
    pub fn size(&self) -> u32 {
        self.cells.len() as u32
    }

    #[inline(always)]
    pub fn get(&self, address: u32) -> Option<&Cell> {
        self.cells.get(address as usize)
    }

    #[inline(always)]
    pub fn score(&self, player: u8) -> u32 {
        self.scores[usize::from(player)]
    }

    /// Writes to an address in range, and gives whether that took another player's last cell.
    #[inline(always)]
    pub fn write(&mut self, player: u8, address: u32, word: Word) -> bool {
        let loser = usize::from(
            std::mem::replace(&mut self.cells[address as usize], Cell::decode(word, player)).owner,
        );
        self.scores[usize::from(player)] += 1;
        self.scores[loser] -= 1;
        self.scores[loser] == 0
    }
}
