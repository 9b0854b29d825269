//! What a hill's rules do not allow.

/// Why a hill refused a request, which it would do again. The hill is as it was.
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
    #[error("{file} is a duplicate: its code is that of {twin}")]
    Duplicate { file: String, twin: String },
    #[error(
        "{file}: its author, {author}, has as many warriors as the hill allows, and only a named player may replace one; say whose it is with `--player`"
    )]
    NeedsPlayer { file: String, author: String },
    #[error("no warrior on the hill has the name or the file `{wanted}`")]
    NoSuchMember { wanted: String },
    #[error("`{wanted}` could be any of {}; give the file", files.join(", "))]
    Ambiguous { wanted: String, files: Vec<String> },
}
