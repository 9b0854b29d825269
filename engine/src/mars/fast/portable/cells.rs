//! Unchecked access to a [core](crate::mars::fast::core), and arithmetic on its addresses.

use std::hint::select_unpredictable;

use crate::mars::fast::cell::Packing;
use crate::mars::fast::core::SENTINELS;
use crate::mars::fast::kind::{A, B};
use crate::round::hint::cold;

/// A core while it runs, which nothing else touches meanwhile. If it is `FULL`, its cells are wide.
///
/// # Safety
/// Every address and every field that a method is given must be below the size.
#[derive(Clone, Copy)]
pub(super) struct Cells<const FULL: bool> {
    pub words: *mut u64,
    pub size: usize,
}

impl<const FULL: bool> Cells<FULL> {
    pub const PACKING: Packing = if FULL { Packing::Wide } else { Packing::Narrow };

    /// One of a narrow cell's four parts, counted from its lowest bits.
    #[inline(always)]
    unsafe fn part(self, address: usize, part: usize) -> *mut u16 {
        let part = if cfg!(target_endian = "little") {
            part
        } else {
            3 - part
        };
        // SAFETY: the caller passes the address of a word.
        unsafe { self.words.add(address).cast::<u16>().add(part) }
    }

    #[inline(always)]
    pub unsafe fn field(self, address: usize, field: usize) -> usize {
        debug_assert!(address < self.size);
        // SAFETY: see the type.
        unsafe {
            match Self::PACKING {
                Packing::Narrow => usize::from(*self.part(address, field)),
                Packing::Wide => Packing::Wide.field(*self.words.add(address), field),
            }
        }
    }

    #[inline(always)]
    pub unsafe fn set_field(self, address: usize, field: usize, value: usize) {
        debug_assert!(address < self.size && value < self.size);
        // SAFETY: see the type.
        unsafe {
            match Self::PACKING {
                Packing::Narrow => *self.part(address, field) = value as u16,
                Packing::Wide => {
                    let word = self.words.add(address);
                    let shift = Packing::Wide.field_shift(field);
                    let others = *word & !(Packing::Wide.field_mask() << shift);
                    *word = others | (value as u64) << shift;
                }
            }
        }
    }

    /// The number of a cell's kind.
    #[inline(always)]
    pub unsafe fn kind(self, address: usize) -> u16 {
        // SAFETY: see the type.
        unsafe {
            match Self::PACKING {
                Packing::Narrow => *self.part(address, 2),
                Packing::Wide => Packing::Wide.first_tag(*self.words.add(address)),
            }
        }
    }

    /// The [rank](super::common) of a cell's kind. This alone may be asked of a sentinel too.
    #[inline(always)]
    pub unsafe fn rank(self, address: usize) -> u32 {
        debug_assert!(address < self.size + SENTINELS);
        // SAFETY: the core has its sentinels, and if it is wide a word for each first tag.
        unsafe {
            match Self::PACKING {
                Packing::Narrow => u32::from(*self.part(address, 3)),
                Packing::Wide => {
                    let ranks = self.words.add(self.size + SENTINELS);
                    *ranks.add(self.kind(address).into()) as u32
                }
            }
        }
    }

    /// Gives the cell at `to` these fields, and the kind of the one at `from`.
    #[inline(always)]
    pub unsafe fn replace(self, to: usize, fields: [usize; 2], from: usize) {
        // SAFETY: see the type.
        unsafe {
            match Self::PACKING {
                Packing::Narrow => {
                    // The tags are read by themselves. Were a field just written, a load of the whole
                    // cell would have to wait for that.
                    let half = usize::from(cfg!(target_endian = "little"));
                    let tags = |address: usize| self.words.add(address).cast::<u32>().add(half);
                    *tags(to) = *tags(from);
                    self.set_field(to, A, fields[A]);
                    self.set_field(to, B, fields[B]);
                }
                Packing::Wide => {
                    let tags = Packing::Wide.tags([self.kind(from), 0]);
                    *self.words.add(to) = tags | Packing::Wide.fields(fields);
                }
            }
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

    #[inline(always)]
    pub fn increment(self, value: usize) -> usize {
        if value + 1 == self.size {
            cold();
            return 0;
        }
        value + 1
    }

    #[inline(always)]
    pub fn decrement(self, value: usize) -> usize {
        if value == 0 {
            cold();
            return self.size - 1;
        }
        value - 1
    }

    /// Brings an address into a `window` around `pc`.
    #[inline(always)]
    pub fn fold(self, window: &Window, pc: usize, address: usize) -> usize {
        if !FULL || window.outside == 0 {
            return address;
        }
        let offset = self.subtract(address, pc) as u64;
        let fraction = window.reciprocal.wrapping_mul(offset);
        let folded = ((u128::from(fraction) * window.width as u128) >> 64) as usize;
        let is_ahead = folded <= window.width / 2;
        self.add(
            pc,
            select_unpredictable(is_ahead, folded, folded + window.outside),
        )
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

    pub fn is_whole(&self) -> bool {
        self.outside == 0
    }
}
