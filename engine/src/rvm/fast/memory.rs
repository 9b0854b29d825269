//! An RVM's memory, and the count of its cells that each player owns.

use ferromars_asm::rvm::Word;

use super::IDS;
use super::cell::Cell;

pub(super) struct Memory {
    /// Processes point into these, so they are reached only through raw pointers. One more cell
    /// follows memory: it is never owned, and stands for every address out of range.
    cells: Vec<Cell>,
    size: u32,
    /// By owner, so the first counts the unowned cells.
    scores: [u32; IDS],
}

impl Memory {
    pub fn new(size: u32) -> Self {
        Self { cells: vec![Cell::UNOWNED; size as usize + 1], size, scores: [0; IDS] }
    }

    /// Makes it ready for a game. No process may point into it.
    pub fn clear(&mut self) {
        // A new memory has no count yet, and is already clear.
        if self.scores[0] > 0 {
            // SAFETY: this fills just the vector, and zeros are `Cell::UNOWNED`.
            unsafe { self.cells.as_mut_ptr().write_bytes(0, self.cells.len()) };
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
        self.cells.as_mut_ptr().wrapping_add(address.min(self.size) as usize)
    }

    /// The inverse of [`Self::locate`].
    #[inline(always)]
    pub fn address_of(&self, cell: *const Cell) -> u32 {
        ((cell.addr() - self.cells.as_ptr().addr()) / size_of::<Cell>()) as u32
    }

    /// # Safety
    /// The cell must be one of this memory's.
    #[cold]
    #[inline(never)]
    pub unsafe fn decode(&mut self, cell: *mut Cell) {
        // SAFETY: the caller's promise.
        unsafe { (*cell).decode(self.address_of(cell), self.size) }
    }

    /// The cell at `address`, unless that is out of range.
    #[inline(always)]
    pub fn get(&mut self, address: u32) -> Option<*mut Cell> {
        debug_assert!(self.cells.len() > self.size as usize);
        (address < self.size).then(|| self.cells.as_mut_ptr().wrapping_add(address as usize))
    }

    #[inline(always)]
    pub fn score(&self, player: u8) -> u32 {
        self.scores[usize::from(player)]
    }

    /// Gives whether the write took another player's last cell, or nothing if it is out of range.
    #[inline(always)]
    pub fn write(&mut self, player: u8, address: u32, word: Word) -> Option<bool> {
        let cell = self.get(address)?;
        // SAFETY: `get` gives only cells of this memory.
        let loser = usize::from(unsafe { cell.replace(Cell::written(word, player)) }.tag.owner());
        self.scores[usize::from(player)] += 1;
        self.scores[loser] -= 1;
        Some(self.scores[loser] == 0)
    }
}
