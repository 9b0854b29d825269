//! Why something could not be done.

use std::fmt::Display;
use std::io;

use ferromars_asm::LoadError;

use crate::hill::Refusal;

/// The result of anything here that can fail.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// A failure, in words for the person who asked. Each names the file that it is about.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// A mistake in the options, rather than in a file.
    #[error("{0}")]
    Usage(String),
    /// An input that cannot be used as it is.
    #[error("{0}")]
    Input(String),
    /// A file gave no warrior.
    #[error("could not load {file}")]
    Load {
        /// Its name.
        file: String,
        /// Its diagnostics, which are worth showing in full.
        error: LoadError,
    },
    /// A file could not be read or written.
    #[error("{action}")]
    Io {
        /// What was being done, such as `cannot read x.red`.
        action: String,
        /// What the system said.
        source: io::Error,
    },
    /// A hill's rules do not allow what was asked.
    #[error(transparent)]
    Refused(#[from] Refusal),
    /// The engine refused a match, or was told to stop.
    #[error(transparent)]
    Engine(#[from] ferromars_engine::Error),
}

impl Error {
    pub(crate) fn usage(message: impl Display) -> Self {
        Self::Usage(message.to_string())
    }

    /// For `map_err`: says what could not be done to which file.
    pub fn io(verb: &str, path: &std::path::Path) -> impl FnOnce(io::Error) -> Self {
        move |source| Self::Io {
            action: format!("cannot {verb} {}", crate::file::name(path)),
            source,
        }
    }
}
