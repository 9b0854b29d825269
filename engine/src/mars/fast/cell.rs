//! The packed cell, and unchecked access to a core of them.

use std::hint::select_unpredictable;

use ferromars_asm::mars::Instruction;

use super::kind::Kinds;
use crate::hint::cold;

/// An instruction in eight bytes, so that an address is scaled for free.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(C, align(8))]
pub(super) struct Cell {
    /// The A-field and the B-field.
    pub fields: [u16; 2],
    /// Its number among the match's [`Kinds`].
    pub kind: u16,
}

const _: () = assert!(size_of::<Cell>() == 8);

pub(super) const A: usize = 0;
pub(super) const B: usize = 1;

impl Cell {
    pub const EMPTY: Self = Self {
        fields: [0, 0],
        kind: 0,
    };

    /// # Panics
    /// If a field is not below `core_size`, which must fit in 16 bits.
    pub fn pack(instruction: Instruction, core_size: u32, kinds: &mut Kinds) -> Self {
        assert!(
            instruction.a < core_size && instruction.b < core_size && core_size <= u16::MAX.into()
        );
        Self {
            fields: [instruction.a as u16, instruction.b as u16],
            kind: kinds.number(instruction),
        }
    }
}

/// A core while it runs. `cells` points at `size` cells, which nothing else touches meanwhile.
#[derive(Clone, Copy)]
pub(super) struct Core {
    pub cells: *mut Cell,
    pub size: usize,
}

impl Core {
    /// # Safety
    /// The address must be below the size, and the reference must be dropped before the next call.
    #[inline(always)]
    unsafe fn cell<'a>(self, address: usize) -> &'a mut Cell {
        debug_assert!(address < self.size);
        // SAFETY: the address is inside the core, and no caller keeps the reference.
        unsafe { &mut *self.cells.add(address) }
    }

    /// # Safety
    /// The address must be below the size.
    #[inline(always)]
    pub unsafe fn field(self, address: usize, field: usize) -> usize {
        // SAFETY: the caller passes an address inside the core.
        unsafe { self.cell(address).fields[field].into() }
    }

    /// # Safety
    /// The address and the value must be below the size.
    #[inline(always)]
    pub unsafe fn set_field(self, address: usize, field: usize, value: usize) {
        debug_assert!(value < self.size);
        // SAFETY: the caller passes an address inside the core.
        unsafe { self.cell(address).fields[field] = value as u16 }
    }

    /// # Safety
    /// The address must be below the size.
    #[inline(always)]
    pub unsafe fn kind(self, address: usize) -> u16 {
        // SAFETY: the caller passes an address inside the core.
        unsafe { self.cell(address).kind }
    }

    /// # Safety
    /// Both addresses must be below the size.
    #[inline(always)]
    pub unsafe fn copy_kind(self, from: usize, to: usize) {
        // SAFETY: the caller passes addresses inside the core.
        unsafe { self.cell(to).kind = self.cell(from).kind }
    }

    /// The sum of two values in range, modulo the size.
    #[inline(always)]
    pub fn add(self, x: usize, y: usize) -> usize {
        let (wrapped, is_below) = (x + y).overflowing_sub(self.size);
        select_unpredictable(is_below, x + y, wrapped)
    }

    /// The difference of two values in range, modulo the size.
    #[inline(always)]
    pub fn subtract(self, x: usize, y: usize) -> usize {
        let (difference, is_negative) = x.overflowing_sub(y);
        select_unpredictable(is_negative, difference.wrapping_add(self.size), difference)
    }

    /// The next address, which so rarely wraps that a branch beats a conditional move.
    #[inline(always)]
    pub fn next(self, address: usize) -> usize {
        if address + 1 == self.size {
            cold();
            return 0;
        }
        address + 1
    }
}
