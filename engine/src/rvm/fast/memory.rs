//! An RVM's memory, and the count of its cells that each player owns.

use std::hint::select_unpredictable;

use ferromars_asm::rvm::Word;

use super::IDS;
use super::cell::{Cell, MARGIN};

pub(super) struct Memory {
    /// Processes point into these, so they are reached only through raw pointers. A margin on
    /// each side is never owned, and stands for every address out of range.
    cells: Vec<Cell>,
    size: u32,
    /// By owner. The first is more than the unowned cells, so it never runs out.
    scores: [u32; IDS],
    /// Words decoded lately, by [`hash`], so that copies of running code need no decoding.
    known: [Cell; 256],
}

impl Memory {
    /// # Panics
    /// If `size` is so large that the bytes of a branch might not fit in a cell.
    pub fn new(size: u32) -> Self {
        assert!(size <= 1 << 24);
        let cells = vec![Cell::UNOWNED; size as usize + 2 * MARGIN];
        Self {
            cells,
            size,
            scores: [0; IDS],
            known: [Cell::UNOWNED; 256],
        }
    }

    /// Makes every cell an unowned `hlt`, ready for a game.
    pub fn clear(&mut self) {
        // A memory that is new, or of which nobody owned a cell, is already clear.
        if self.scores[1..].iter().any(|&score| score > 0) {
            // SAFETY: this fills just the vector, and a cell of all ones is unowned.
            unsafe { self.cells.as_mut_ptr().write_bytes(0xff, self.cells.len()) };
        }
        self.scores.fill(0);
        self.scores[0] = self.size + 1;
    }

    #[inline(always)]
    pub fn size(&self) -> u32 {
        self.size
    }

    /// The `PC` of a process at `address`.
    #[inline(always)]
    pub fn locate(&mut self, address: u32) -> *mut Cell {
        self.cells
            .as_mut_ptr()
            .wrapping_add(MARGIN + address.min(self.size) as usize)
    }

    /// The inverse of [`Self::locate`].
    #[inline(always)]
    pub fn address_of(&self, cell: *const Cell) -> u32 {
        let index = (cell.addr() - self.cells.as_ptr().addr()) / size_of::<Cell>();
        self.size.min(index.wrapping_sub(MARGIN) as u32)
    }

    /// Decodes a stale cell in place.
    ///
    /// # Safety
    /// The cell must be one of this memory's.
    #[cold]
    #[inline(never)]
    pub unsafe fn decode(&mut self, cell: *mut Cell) {
        let address = self.address_of(cell);
        // SAFETY: the caller's promise.
        let cell = unsafe { &mut *cell };
        let word = cell.word();
        let (decoded, is_movable) = Cell::decode(word, address, self.size);
        cell.set(&decoded, word, cell.tag.owner());
        if is_movable {
            self.known[hash(word)] = decoded;
        }
    }

    /// The cell at `address`, unless that is out of range.
    #[inline(always)]
    pub fn get(&mut self, address: u32) -> Option<*mut Cell> {
        (address < self.size).then(|| {
            self.cells
                .as_mut_ptr()
                .wrapping_add(MARGIN + address as usize)
        })
    }

    #[inline(always)]
    pub fn score(&self, player: u8) -> u32 {
        self.scores[usize::from(player)]
    }

    /// Gives whether the write took another player's last cell, or nothing if it is out of range.
    /// In a `DUEL`, players 1 and 2 must be the only ones, and must both own a cell.
    #[inline(always)]
    pub fn write<const DUEL: bool>(
        &mut self,
        player: u8,
        address: u32,
        word: Word,
    ) -> Option<bool> {
        // SAFETY: `get` gives only cells of this memory.
        let cell = unsafe { &mut *self.get(address)? };
        let known = &self.known[hash(word)];
        let loser = usize::from(cell.tag.owner());
        let like = select_unpredictable(known.word() == word, known, &Cell::STALE);
        cell.set(like, word, player);

        if DUEL {
            // Stores to places that are known at once do not hold up the loads after them.
            let own = usize::from(player);
            let other = 3 - own;
            self.scores[own] += u32::from(loser & own == 0);
            self.scores[other] -= u32::from(loser & other != 0);
            return Some(self.scores[other] == 0);
        }
        self.scores[usize::from(player)] += 1;
        self.scores[loser] -= 1;
        Some(self.scores[loser] == 0)
    }
}

#[inline(always)]
fn hash(word: Word) -> usize {
    (word.0.wrapping_mul(0x9e37_79b9) >> 24) as usize
}
