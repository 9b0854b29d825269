//! The two ways from a kind's [rank](super::common) to its code.

use std::hint::{black_box, unreachable_unchecked};

use super::common::{self, RARE};
use crate::mars::fast::kind::Kind;

/// One step. Each method takes it, and gives whether the warrior lives.
///
/// # Safety
/// A method may be called only if the step's cell is of the kind that it is for.
pub(super) trait Turn {
    /// For a common `kind`, which is a constant wherever this is inlined.
    unsafe fn common(self, kind: Kind) -> bool;

    /// For any kind, and for a sentinel.
    unsafe fn rare(self) -> bool;
}

#[cfg_attr(not(debug_assertions), inline(always))]
unsafe fn leaf<T: Turn, const RANK: u8>(turn: T) -> bool {
    // SAFETY: both callers have found that this is the cell's rank.
    let lives = unsafe { turn.common(const { common::kind(RANK) }) };
    // The optimiser would merge the like endings of all leaves, at the cost of a jump or two a step.
    black_box(());
    lives
}

/// Takes a turn by one indirect jump.
///
/// # Safety
/// `rank` must be that of the turn's cell.
#[inline(always)]
pub(super) unsafe fn by_table<T: Turn>(rank: u32, turn: T) -> bool {
    // One test for each rank from `low` on, which the optimiser turns into a table.
    macro_rules! entries {
        ($low:expr;) => {
            if rank == $low {
                return leaf::<T, { $low }>(turn);
            }
        };
        ($low:expr; $half:literal $($halves:literal)*) => {
            entries!($low; $($halves)*);
            entries!($low + $half; $($halves)*);
        };
    }
    // SAFETY: the caller gives the rank, and none is above `RARE`.
    unsafe {
        entries!(0; 64 32 16 8 4 2 1);
        entries!(128; 32 16 8 4 2 1);
        const { assert!(RARE == 128 + 64) };
        if rank != RARE.into() {
            unreachable_unchecked();
        }
        turn.rare()
    }
}

/// Takes a turn by a tree of comparisons. The groups double as their kinds get rarer, so it needs
/// hardly more of them than Huffman's tree would: about six a step.
///
/// # Safety
/// As for [`by_table`].
#[inline(always)]
pub(super) unsafe fn by_tests<T: Turn>(rank: u32, turn: T) -> bool {
    macro_rules! search {
        ($low:expr;) => { leaf::<T, { $low }>(turn) };
        ($low:expr; $half:literal $($halves:literal)*) => {
            if rank < $low + $half {
                search!($low; $($halves)*)
            } else {
                search!($low + $half; $($halves)*)
            }
        };
    }
    // SAFETY: the caller gives the rank.
    unsafe {
        if rank < 8 {
            search!(0; 4 2 1)
        } else if rank < 16 {
            search!(8; 4 2 1)
        } else if rank < 32 {
            search!(16; 8 4 2 1)
        } else if rank < 64 {
            search!(32; 16 8 4 2 1)
        } else if rank < 128 {
            search!(64; 32 16 8 4 2 1)
        } else if rank < RARE.into() {
            search!(128; 32 16 8 4 2 1)
        } else {
            turn.rare()
        }
    }
}
