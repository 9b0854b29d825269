//! All that a tournament knows of a machine.

use std::ops::{ControlFlow, Range};

use ferromars_asm::Warrior;

use crate::rvm::Reason;

/// Why a match was not played to its end.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The settings allow no such match.
    #[error("{0}")]
    Rules(String),
    /// One warrior cannot play.
    #[error("{reason}")]
    Warrior {
        /// Its index among the warriors that the failed call was given.
        index: usize,
        /// Why not.
        reason: String,
    },
    /// A monitor asked to stop.
    #[error("cancelled")]
    Cancelled,
}

/// How one round ended.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Round<'a> {
    /// For each seat, whether it won or shared a tie.
    pub scorers: &'a [bool],
    /// The instructions really executed, which an early tie or a repeated placement makes fewer.
    pub instructions: u64,
    /// On the RVM, why the game ended as it did.
    pub reason: Option<Reason>,
}

/// A machine, with its rules and its seed.
pub trait Machine: Sync {
    /// Checks that these warriors can meet in one match.
    fn admit(&self, warriors: &[&Warrior]) -> Result<(), Error>;

    /// Plays the given rounds of a match, until `each` breaks. Rounds count from 0, and each has
    /// the same result whichever others are asked for. Every million steps or so it asks
    /// `is_cancelled`, and if so fails with [`Error::Cancelled`].
    fn play(
        &self,
        warriors: &[&Warrior],
        rounds: Range<u32>,
        is_cancelled: &dyn Fn() -> bool,
        each: &mut dyn FnMut(Round) -> ControlFlow<()>,
    ) -> Result<(), Error>;

    /// Whether this warrior can carry something from one round into the next.
    fn remembers(&self, warrior: &Warrior) -> bool;

    /// The rounds in which a duel is dealt every placement exactly once, if it ever is.
    fn deck_size(&self) -> Option<u32>;

    /// Text that is equal for two machines only if they give the same results: the rules, the
    /// placement scheme, the seed and a version of the simulation. Stored results are keyed by it.
    fn fingerprint(&self) -> String;
}
