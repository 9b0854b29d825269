//! All that a tournament knows of a machine.

use std::ops::{ControlFlow, Range};
use std::str::FromStr;

use ferromars_asm::Warrior;

use crate::rvm::Reason;
use crate::{Match, Observer, Placements, Scorer};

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

impl Error {
    /// Turns a seat of one match into an index of the list that its `lineup` was drawn from.
    pub(crate) fn in_lineup(self, lineup: &[usize]) -> Self {
        match self {
            Self::Warrior { index, reason } => Self::Warrior {
                index: lineup[index],
                reason,
            },
            other => other,
        }
    }
}

/// A way of playing rounds. All give the same results, so choose one only to test or time it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Engine {
    /// The fastest one that can play the match.
    #[default]
    Auto,
    /// The plain machine that the others are tested against.
    Stepping,
    /// Handlers that are dispatched through a table. On the RVM, its fast form.
    Table,
    /// Code made for the duel, even if the duel is too short to repay that. On the RVM, its fast
    /// form.
    Native,
    /// Native handlers that every duel under the same rules shares. On the RVM, its fast form.
    Threaded,
}

impl Engine {
    /// Every engine, from the slowest, and last the choice between them.
    pub const ALL: &[Self] = &[
        Self::Stepping,
        Self::Table,
        Self::Threaded,
        Self::Native,
        Self::Auto,
    ];

    /// Its name, such as `table`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Auto => "auto",
            Self::Stepping => "stepping",
            Self::Table => "table",
            Self::Native => "native",
            Self::Threaded => "threaded",
        }
    }
}

impl FromStr for Engine {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self, Error> {
        let found = Self::ALL.iter().find(|engine| engine.name() == name);
        found
            .copied()
            .ok_or_else(|| Error::Rules("must be auto, stepping, table, threaded or native".into()))
    }
}

/// How one round ended.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Round<'a> {
    /// For each seat, whether it won or shared a tie.
    pub scorers: &'a [bool],
    /// The instructions really executed, which an early tie or a repeated placement makes fewer.
    pub instructions: u64,
    /// The instructions that the stepping machine would execute. Use this as a measure of work
    /// that is the same for every engine.
    pub steps: u64,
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
    ///
    /// This builds a new core each time. To play many matches, keep a [`Scorer`].
    fn play(
        &self,
        warriors: &[&Warrior],
        rounds: Range<u32>,
        is_cancelled: &dyn Fn() -> bool,
        each: &mut dyn FnMut(Round) -> ControlFlow<()>,
    ) -> Result<(), Error>;

    /// What [`Scorer::play`] calls, so that a machine can use the memory that the scorer keeps.
    ///
    /// By default it hands [`Placements::Rounds`] to [`Self::play`], passes no checkpoint, records
    /// nothing, and refuses any other placements.
    fn play_in(
        &self,
        _scorer: &mut Scorer,
        game: &Match,
        observer: &mut dyn Observer,
    ) -> Result<(), Error> {
        let Placements::Rounds(rounds) = &game.placements else {
            return Err(Error::Rules(
                "this machine plays only the placements that it deals itself".into(),
            ));
        };
        let mut each = |round: Round| observer.round_ended(round);
        self.play(game.warriors, rounds.clone(), game.is_cancelled, &mut each)
    }

    /// Whether this warrior can carry something from one round into the next.
    fn remembers(&self, warrior: &Warrior) -> bool;

    /// The rounds in which a duel is dealt every placement exactly once, if it ever is.
    fn deck_size(&self) -> Option<u32>;

    /// Text that is equal for two machines only if they give the same results: the rules, the
    /// placement scheme, the seed and a version of the simulation. Stored results are keyed by it.
    fn fingerprint(&self) -> String;
}
