//! A program for either machine.

use std::fmt;
use std::path::Path;

use sha2::{Digest, Sha256};

use crate::{mars, rvm};

/// The machine that a program is written for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Language {
    /// ICWS'88 and '94 Redcode.
    Mars,
    /// DCoreWars RedCode.
    Rvm,
}

impl Language {
    /// The language that a file's extension stands for, in any case.
    pub fn of_path(path: &Path) -> Option<Self> {
        match path.extension()?.to_str()?.to_ascii_lowercase().as_str() {
            "red" | "rc" | "rci" => Some(Self::Mars),
            "war" | "dcw" => Some(Self::Rvm),
            _ => None,
        }
    }

    /// The usual extension of a source file.
    pub fn source_extension(self) -> &'static str {
        match self {
            Self::Mars => "red",
            Self::Rvm => "war",
        }
    }

    /// The extension of an image.
    pub fn image_extension(self) -> &'static str {
        match self {
            Self::Mars => "rci",
            Self::Rvm => "dcw",
        }
    }
}

impl fmt::Display for Language {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Mars => "mars",
            Self::Rvm => "rvm",
        })
    }
}

/// A named program for either machine.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Warrior {
    /// A Redcode program.
    Mars(mars::Program),
    /// A DCoreWars program.
    Rvm(rvm::Program),
}

impl Warrior {
    /// The machine that it runs on.
    pub fn language(&self) -> Language {
        match self {
            Self::Mars(_) => Language::Mars,
            Self::Rvm(_) => Language::Rvm,
        }
    }

    /// Its name, as the bytes its author typed. See [`crate::text::printable`].
    pub fn name(&self) -> &[u8] {
        match self {
            Self::Mars(program) => program.name(),
            Self::Rvm(program) => program.name(),
        }
    }

    /// Its author, likewise.
    pub fn author(&self) -> &[u8] {
        match self {
            Self::Mars(program) => program.author(),
            Self::Rvm(program) => program.author(),
        }
    }

    /// The same program under another name and author.
    #[must_use]
    pub fn named(self, name: &[u8], author: &[u8]) -> Self {
        match self {
            Self::Mars(program) => Self::Mars(program.named(name, author)),
            Self::Rvm(program) => Self::Rvm(program.named(name, author)),
        }
    }

    /// The number of instructions.
    pub fn length(&self) -> usize {
        match self {
            Self::Mars(program) => program.code().len(),
            Self::Rvm(program) => program.words().len(),
        }
    }

    /// The contents of its image file.
    pub fn to_image(&self) -> Vec<u8> {
        match self {
            Self::Mars(program) => program.to_image(),
            Self::Rvm(program) => program.to_image(),
        }
    }

    /// Source that assembles to the same image.
    pub fn to_source(&self) -> Vec<u8> {
        match self {
            Self::Mars(program) => program.to_source(),
            Self::Rvm(program) => program.to_source(),
        }
    }

    /// A SHA-256 of everything that affects a battle, so neither the name nor the author.
    ///
    /// Seating and stored results depend on it, so it never changes between releases.
    pub fn digest(&self) -> [u8; 32] {
        let behaviour = match self {
            Self::Mars(program) => program.image_body(),
            Self::Rvm(program) => program.to_image(),
        };
        Sha256::new()
            .chain_update(self.language().to_string())
            .chain_update(behaviour)
            .finalize()
            .into()
    }
}
