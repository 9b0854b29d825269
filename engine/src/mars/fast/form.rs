//! The forms in which the table's handlers are compiled. A match takes the leanest that can play
//! it, so that no feature costs anything where it is not used.

use super::cell::{Narrow, Packed, Wide};

pub(super) trait Form: 'static {
    type Cell: Packed;
    /// Whether it can run a warrior that has no opponent.
    const PLAYS_ALONE: bool;
    /// Whether it obeys read and write limits, and can count what each warrior does.
    const IS_FULL: bool;
}

/// What the hills play: two or more warriors, in a core of up to 65,535.
pub(super) struct Plain;

impl Form for Plain {
    type Cell = Narrow;
    const PLAYS_ALONE: bool = false;
    const IS_FULL: bool = false;
}

/// Any number of warriors, in a core of any size.
pub(super) struct Roomy;

impl Form for Roomy {
    type Cell = Wide;
    const PLAYS_ALONE: bool = true;
    const IS_FULL: bool = false;
}

/// Any match at all.
pub(super) struct Full;

impl Form for Full {
    type Cell = Wide;
    const PLAYS_ALONE: bool = true;
    const IS_FULL: bool = true;
}
