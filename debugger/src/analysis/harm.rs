//! What can go wrong first in a round.

use ferromars_engine::Place;
use serde::{Deserialize, Serialize};

/// The first time that a warrior's process runs, or takes a pointer from, a cell of its own that the
/// enemy or its own bombing has changed. A mistake that ends a process counts too.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Harm {
    /// What it was.
    pub kind: HarmKind,
    /// The offset of the warrior's instruction that the cell was loaded or copied from.
    pub offset: u16,
    /// The cell.
    pub place: Place,
    /// The cycle of the step that met it.
    pub cycle: u64,
    /// The steps before that one.
    pub position: u64,
    /// Who had changed the cell, and in which cycle.
    pub change: Option<(usize, u64)>,
}

/// What a part of a warrior was hit by.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum HarmKind {
    /// The enemy's DAT.
    Dat,
    /// The enemy's SPL, which breeds useless processes.
    Stun,
    /// The enemy's jump, which holds a process or leads it away.
    Trap,
    /// The enemy's imp, which has run over it.
    Imp,
    /// Any other instruction of the enemy's, or on the RVM any word.
    Overwritten,
    /// The enemy has changed a number that it uses.
    Field,
    /// Any of those, if it was done before the main code had started. Only a cause is of this kind.
    Caught,
    /// Its own bombing.
    Ourselves,
    /// Nothing: it ended a process by itself.
    Mistake,
    /// Nothing went wrong, and yet it did not win.
    Unharmed,
    /// On the RVM, it was the longer of two programs that found no room.
    Forfeit,
}

impl HarmKind {
    /// What is said of the part, such as `stunned by a SPL`.
    pub fn in_words(self) -> &'static str {
        match self {
            Self::Dat => "hit by a DAT",
            Self::Stun => "stunned by a SPL",
            Self::Trap => "trapped by a jump",
            Self::Imp => "run over by an imp",
            Self::Overwritten => "overwritten by the enemy",
            Self::Field => "a field changed",
            Self::Caught => "so slow that we are hit before the main code starts",
            Self::Ourselves => "hit by our own bombing",
            Self::Mistake => "ends its own process",
            Self::Unharmed => "unharmed, but does not win",
            Self::Forfeit => "too long to find room",
        }
    }
}

/// What one of the watched warrior's steps ran, and what came of it.
#[derive(Default)]
pub(super) struct Turn {
    /// The offset of its instruction, unless it ran something else.
    pub offset: Option<u16>,
    pub damage: Option<Damage>,
}

/// A [`Harm`], without its time.
#[derive(Clone, Copy)]
pub(super) struct Damage {
    pub kind: HarmKind,
    pub offset: u16,
    pub place: Place,
    pub change: Option<(usize, u64)>,
}

impl Damage {
    pub fn at(self, cycle: u64, position: u64) -> Harm {
        Harm {
            kind: self.kind,
            offset: self.offset,
            place: self.place,
            cycle,
            position,
            change: self.change,
        }
    }
}
