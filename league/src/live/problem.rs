//! A failure, as a player may be told of it.

use ferromars_asm::{Diagnostic, Severity};
use serde::{Deserialize, Serialize};

use crate::Error;
use crate::hill::Refusal;
use crate::html::plain;

/// Why a request failed.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Problem {
    /// Its kind, for programs.
    pub code: Code,
    /// Its cause, for people.
    pub message: String,
    /// The seconds after which the same request may succeed, if waiting will help.
    pub retry_after: Option<u64>,
    /// The places in a source that are at fault.
    pub diagnostics: Vec<Finding>,
    /// What only the keeper may be told.
    #[serde(skip)]
    pub cause: Option<String>,
}

/// The kinds of failure.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "snake_case")]
pub enum Code {
    /// The request makes no sense.
    BadRequest,
    /// It needs a token that is in force.
    BadToken,
    /// It is not this player's to do.
    Forbidden,
    /// The hill takes no more challenges.
    Closed,
    /// There is no such thing, or none that this player may see.
    NotFound,
    /// Somebody has that name.
    NameTaken,
    /// That name is unfit to be shown.
    BadName,
    /// The source gives no warrior that could play.
    BadSource,
    /// The source is not for this hill, or it is not clear which it is for.
    WrongHill,
    /// Its code is on the hill already.
    Duplicate,
    /// The request is larger than the limit.
    TooLarge,
    /// A quota or a queue is full for now.
    TooSoon,
    /// The server cannot do it now.
    Unavailable,
}

/// An error or a warning about a source.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Finding {
    /// `error` or `warning`.
    pub severity: String,
    /// From 1, unless it is about the whole source.
    pub line: Option<usize>,
    /// In characters, from 1.
    pub column: Option<usize>,
    /// What is the matter.
    pub message: String,
    /// What might mend it.
    pub help: Option<String>,
    /// All of that, with the line and its place underlined.
    pub rendered: String,
}

impl Finding {
    /// The first few of a file's diagnostics, with the errors first.
    pub(super) fn all(file: &str, diagnostics: &[Diagnostic]) -> Vec<Self> {
        const MOST: usize = 20;
        let is_an_error = |diagnostic: &Diagnostic| diagnostic.severity() == Severity::Error;
        let mut diagnostics = Vec::from_iter(diagnostics);
        diagnostics.sort_by_key(|diagnostic| !is_an_error(diagnostic));
        let finding = |diagnostic: &Diagnostic| Self {
            severity: if is_an_error(diagnostic) {
                "error"
            } else {
                "warning"
            }
            .into(),
            line: diagnostic.line(),
            column: diagnostic.column(),
            message: diagnostic.message().into(),
            help: diagnostic.help().map(Into::into),
            rendered: diagnostic.render(file, false),
        };
        diagnostics.into_iter().take(MOST).map(finding).collect()
    }
}

impl Problem {
    /// One that waiting will not help.
    pub fn new(code: Code, message: &str) -> Self {
        Self {
            code,
            message: plain(message),
            retry_after: None,
            diagnostics: Vec::new(),
            cause: None,
        }
    }

    /// One that is the server's, and may pass.
    pub fn unavailable(message: &str) -> Self {
        Self {
            retry_after: Some(30),
            ..Self::new(Code::Unavailable, message)
        }
    }

    /// One whose `cause` may name the keeper's files.
    pub fn of_the_server(cause: String) -> Self {
        Self {
            cause: Some(cause),
            ..Self::unavailable("the server has a fault; try again in 30s")
        }
    }

    fn of_refusal(refusal: &Refusal) -> Self {
        use Refusal::*;
        let code = match refusal {
            // The keeper's way round it is no use to a player.
            OtherHill { named, rules, .. } => {
                let message = format!(
                    "the source says `;redcode-{named}`, but this hill has {rules}; mend that line, or assert this hill's CORESIZE"
                );
                return Self::new(Code::WrongHill, &message);
            }
            TooSoon { wait, .. } => {
                return Self {
                    retry_after: Some(wait.as_secs()),
                    ..Self::new(Code::TooSoon, &refusal.to_string())
                };
            }
            Duplicate { twin, .. } => {
                return Self::new(
                    Code::Duplicate,
                    &format!("its code is that of {twin}, which is on the hill"),
                );
            }
            BadToken => Code::BadToken,
            NotYours | RegistrationClosed => Code::Forbidden,
            Closed { .. } => Code::Closed,
            NotFound(_) => Code::NotFound,
            NameTaken { .. } => Code::NameTaken,
            BadName { .. } => Code::BadName,
            CannotPlay { .. } => Code::BadSource,
            WhichHill { .. } | OtherMachine { .. } => Code::WrongHill,
            _ => return Self::of_the_server(refusal.to_string()),
        };
        Self::new(code, &refusal.to_string())
    }
}

impl From<Error> for Problem {
    fn from(error: Error) -> Self {
        match &error {
            Error::Refused(refusal) => Self::of_refusal(refusal),
            Error::Load { file, error } => Self {
                diagnostics: Finding::all(file, error.diagnostics()),
                ..Self::new(Code::BadSource, &error.to_string())
            },
            Error::Io { action, source } => Self::of_the_server(format!("{action}: {source}")),
            _ => Self::of_the_server(error.to_string()),
        }
    }
}
