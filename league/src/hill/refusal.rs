//! What a hill's rules do not allow.

use std::time::Duration;

/// Why a hill refused a request, and would again unless it says how long to wait. The hill is as it was.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[expect(missing_docs, reason = "the messages say it")]
pub enum Refusal {
    #[error("{folder} is already a hill")]
    AlreadyAHill { folder: String },
    #[error("a player may have {most}, but {choices}; name the files that are to enter")]
    TooManyFounders { most: String, choices: String },
    #[error("{file} is one of a hill's own files, or a link to one")]
    OwnFile { file: String },
    #[error("{file} is not for this hill's machine, the {machine}")]
    OtherMachine { file: String, machine: String },
    #[error(
        "{file} says `;redcode-{named}`, but this hill has {rules}; mend that line, assert this hill's CORESIZE, or enter it anyway with `--force`"
    )]
    OtherHill {
        file: String,
        named: String,
        rules: String,
    },
    #[error("{file}: {reason}")]
    CannotPlay { file: String, reason: String },
    #[error("{file} is a duplicate: its code is that of {twin} ({its_file})")]
    Duplicate {
        file: String,
        twin: String,
        its_file: String,
    },
    #[error(
        "{file}: its author, {author}, has as many warriors as the hill allows, and only a named player may replace one; say whose it is with `--player`"
    )]
    NeedsPlayer { file: String, author: String },
    #[error("no warrior on the hill has the name or the file `{wanted}`")]
    NoSuchMember { wanted: String },
    #[error("`{wanted}` could be any of {}; give the file", files.join(", "))]
    Ambiguous { wanted: String, files: Vec<String> },
    #[error("the hill closed at {time}")]
    Closed { time: String },
    #[error("there is nothing to undo: {0}")]
    NothingToUndo(&'static str),
    #[error("no player has the name `{wanted}`")]
    NoSuchPlayer { wanted: String },
    #[error("the name `{name}` is taken")]
    NameTaken { name: String },
    #[error("`{name}` cannot be a player's name: {reason}")]
    BadName { name: String, reason: String },
    #[error("{name} has a token already; to give another, revoke that one first")]
    AlreadyInvited { name: String },
    #[error("this needs a player's token, and one that has not been revoked")]
    BadToken,
    #[error("registration is closed; ask the keeper for a token")]
    RegistrationClosed,
    #[error("say which hill it is for, as with a first line `;redcode-NAME`; there are {}", hills.join(", "))]
    WhichHill { hills: Vec<String> },
    #[error("there is no such {0}")]
    NotFound(&'static str),
    #[error("that warrior is not yours")]
    NotYours,
    #[error("that challenge has been played already")]
    AlreadyPlayed,
    #[error("{reason}; try again in {}", humantime::format_duration(*wait))]
    TooSoon { reason: String, wait: Duration },
}
