//! The core, in the one form that every executor plays in.
//!
//! - A field holds the address that it points at: its value plus its cell's address, modulo the core
//!   size. Operands then need no arithmetic.
//! - The cells are followed by [`SENTINELS`], which are never an operand. A process may run on to them,
//!   so `pc + 1` needs no wrapping.
//! - A [wide](Packing::Wide) cell has no room for its second tag. Those follow the sentinels, a word for
//!   each first tag.

use super::cell::{Cell, Packing, Tags};
use super::kind::{A, B};

/// How many cells follow the core: two that stand for its first two, and one that ends a run.
pub(super) const SENTINELS: usize = 3;

#[derive(Default)]
pub(super) struct Core {
    words: Vec<u64>,
    size: usize,
    packing: Packing,
    /// By the number of the kind, and then by sentinel, a cell's bits other than its fields.
    tag_bits: Vec<u64>,
    /// By first tag, the number of the kind.
    kinds: Vec<u16>,
}

impl Core {
    /// Takes the `tags` of each of so many `kinds`, by its number, and then those of each sentinel. The
    /// cells mean nothing until they are [loaded](Self::load).
    ///
    /// # Panics
    /// If the packing cannot hold every address, or a first tag is not below the number of tags.
    pub fn lay_out(
        &mut self,
        size: u32,
        packing: Packing,
        kinds: usize,
        tags: impl Fn(usize) -> Tags,
    ) {
        assert!(u64::from(size) <= packing.field_mask() + 1);
        self.size = size as usize;
        self.packing = packing;
        let count = kinds + SENTINELS;
        let end = self.size + SENTINELS;
        let length = if packing == Packing::Wide {
            end + count
        } else {
            end
        };
        self.words
            .reserve_exact(length.saturating_sub(self.words.len()));
        self.words.resize(length, 0);
        // These only grow, which spares most matches any clearing.
        if self.kinds.len() < count {
            self.kinds.resize(count, 0);
            self.tag_bits.resize(count, 0);
        }
        for (number, bits) in self.tag_bits[..count].iter_mut().enumerate() {
            let [first, second] = tags(number);
            *bits = packing.tags([first, second]);
            self.kinds[..count][usize::from(first)] = number as u16;
            if packing == Packing::Wide {
                self.words[end + usize::from(first)] = second.into();
            }
        }
        self.words[self.size..end].copy_from_slice(&self.tag_bits[kinds..count]);
    }

    /// Empties the core, and puts each program at its position.
    pub fn load(&mut self, programs: &[Vec<Cell>], positions: &[u32]) {
        let Self { size, packing, .. } = *self;
        let cells = &mut self.words[..size];
        // A field of 0 points at its own cell. The empty core's kind is the first.
        let step = packing.fields([1, 1]);
        let mut empty = self.tag_bits[0];
        for cell in cells.iter_mut() {
            *cell = empty;
            empty = empty.wrapping_add(step);
        }
        let wrap = |sum: usize| sum.min(sum.wrapping_sub(size));
        for (code, &position) in programs.iter().zip(positions) {
            for (offset, cell) in code.iter().enumerate() {
                let address = wrap(position as usize + offset);
                let fields = cell.fields.map(|field| wrap(address + field as usize));
                cells[address] = packing.fields(fields) | self.tag_bits[usize::from(cell.kind)];
            }
        }
    }

    pub fn size(&self) -> usize {
        self.size
    }

    pub fn packing(&self) -> Packing {
        self.packing
    }

    pub fn as_mut_ptr(&mut self) -> *mut u64 {
        self.words.as_mut_ptr()
    }

    /// The cell at an address, or at a process's place in a queue, which may be a sentinel.
    #[inline]
    pub fn cell(&self, address: usize) -> Cell {
        let address = address.checked_sub(self.size).unwrap_or(address);
        let bits = self.words[address];
        let relative = |field: usize| {
            let distance = self.packing.field(bits, field) + self.size - address;
            distance.checked_sub(self.size).unwrap_or(distance) as u32
        };
        Cell {
            fields: [relative(A), relative(B)],
            kind: self.kind_in(bits),
        }
    }

    /// The address of a cell whose kind's number is `wanted`, looking round the core from `start`.
    pub fn find(&self, start: usize, wanted: impl Fn(u16) -> bool) -> Option<usize> {
        let (before, after) = self.words[..self.size].split_at(start);
        let find_in = |cells: &[u64]| cells.iter().position(|&bits| wanted(self.kind_in(bits)));
        find_in(after)
            .map(|offset| start + offset)
            .or_else(|| find_in(before))
    }

    #[inline]
    fn kind_in(&self, bits: u64) -> u16 {
        self.kinds[usize::from(self.packing.first_tag(bits))]
    }
}
