//! Unchecked access to a core, and arithmetic on its addresses.

use std::hint::select_unpredictable;

use super::cell::{Cell, Packed};
use crate::round::hint::cold;

/// A core while it runs. `cells` points at `size` cells, which nothing else touches meanwhile.
#[derive(Clone, Copy)]
pub(super) struct Core<P> {
    pub cells: *mut P,
    pub size: usize,
}

impl<P: Packed> Core<P> {
    /// # Safety
    /// The address must be below the size, and the reference must be dropped before the next call.
    #[inline(always)]
    unsafe fn cell<'a>(self, address: usize) -> &'a mut P {
        debug_assert!(address < self.size);
        // SAFETY: the address is inside the core, and no caller keeps the reference.
        unsafe { &mut *self.cells.add(address) }
    }

    /// # Safety
    /// The address must be below the size.
    #[inline(always)]
    pub unsafe fn field(self, address: usize, field: usize) -> usize {
        // SAFETY: the caller passes an address inside the core.
        unsafe { self.cell(address).field(field) }
    }

    /// # Safety
    /// The address and the value must be below the size.
    #[inline(always)]
    pub unsafe fn set_field(self, address: usize, field: usize, value: usize) {
        debug_assert!(value < self.size);
        // SAFETY: the caller passes an address inside the core.
        unsafe { self.cell(address).set_field(field, value) }
    }

    /// # Safety
    /// The address must be below the size.
    #[inline(always)]
    pub unsafe fn kind(self, address: usize) -> u16 {
        // SAFETY: the caller passes an address inside the core.
        unsafe { self.cell(address).kind() }
    }

    /// Gives the cell at `to` these fields, and the kind of the one at `from`.
    ///
    /// # Safety
    /// The addresses and the fields must be below the size.
    #[inline(always)]
    pub unsafe fn replace(self, to: usize, fields: [usize; 2], from: usize) {
        // SAFETY: the caller passes addresses inside the core.
        unsafe {
            let kind = self.kind(from);
            let fields = [fields[0] as u32, fields[1] as u32];
            *self.cell(to) = P::pack(Cell { fields, kind });
        }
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

/// A read or write limit: the cells around the program counter that an instruction can reach.
#[derive(Clone, Copy, Default)]
pub(super) struct Window {
    width: usize,
    /// The cells of the core that lie outside it.
    outside: usize,
    /// 2^64 over the width, rounded up, which turns a remainder into two multiplications.
    reciprocal: u64,
}

impl Window {
    /// # Panics
    /// Unless the width is from 1 to the core size.
    pub fn new(width: u32, core_size: u32) -> Self {
        assert!((1..=core_size).contains(&width));
        Self {
            width: width as usize,
            outside: (core_size - width) as usize,
            reciprocal: (u64::MAX / u64::from(width)).wrapping_add(1),
        }
    }

    /// Brings an offset that is below the core size into the window, and keeps it below that size.
    #[inline(always)]
    pub fn fold(&self, offset: usize) -> usize {
        if self.outside == 0 {
            return offset;
        }
        let fraction = self.reciprocal.wrapping_mul(offset as u64);
        let folded = ((u128::from(fraction) * self.width as u128) >> 64) as usize;
        select_unpredictable(folded <= self.width / 2, folded, folded + self.outside)
    }
}
