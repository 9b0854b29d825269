//! Why a search gave nothing.

use ferromars_asm::LoadError;

/// Why a search gave nothing.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// A mistake in what was asked for.
    #[error("{0}")]
    Usage(String),
    /// The source does not define a constant that is to be varied. It reads on from the file's name.
    #[error("has no one-line EQU named `{name}`; it has {known}")]
    NoSuchConstant {
        /// The constant.
        name: String,
        /// Those that it does define, in words.
        known: String,
    },
    /// No candidate was a warrior.
    #[error("none of the {tried} choices that were tried assembles")]
    NoneAssembles {
        /// How many were tried.
        tried: u64,
        /// Why one of them failed.
        example: Option<LoadError>,
    },
    /// Editing the source would not give the warrior that was found.
    #[error("the values cannot be written into the source: {0}")]
    Unwritable(String),
    /// A saved search cannot be resumed. It reads on from the file's name.
    #[error("{0}")]
    State(String),
    /// The search was cancelled before any candidate had played.
    #[error("cancelled")]
    Cancelled,
}

impl From<ferromars_engine::Error> for Error {
    fn from(error: ferromars_engine::Error) -> Self {
        match error {
            ferromars_engine::Error::Cancelled => Self::Cancelled,
            other => Self::Usage(other.to_string()),
        }
    }
}
