//! The choice among the ways of playing a round.

use std::str::FromStr;

use crate::Error;

/// A way of playing rounds. All give the same results, so choose one only to test or time it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Engine {
    /// The fastest one that can play the match.
    #[default]
    Auto,
    /// The plain machine that the others are tested against.
    Stepping,
    /// The portable engine, which needs no generated code. On the RVM, its fast form.
    Table,
    /// Code made for the duel, even if the duel is too short to repay that. Other matches are
    /// [threaded](Self::Threaded).
    Native,
    /// Generated handlers that every match under the same rules shares. On the RVM, its fast form.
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
