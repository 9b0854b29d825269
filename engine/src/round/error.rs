//! Why a match was not played.

/// Why a match was not played to its end.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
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
    #[must_use]
    pub fn in_lineup(self, lineup: &[usize]) -> Self {
        match self {
            Self::Warrior { index, reason } => Self::Warrior {
                index: lineup[index],
                reason,
            },
            other => other,
        }
    }
}
