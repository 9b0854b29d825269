//! Hints to the optimiser.

/// Marks a rare path, so that the common ones get the registers and the straight line.
#[cold]
#[inline(always)]
pub(crate) fn cold() {}
