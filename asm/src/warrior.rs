//! A program for either machine.

use std::fmt;
use std::path::Path;
use std::str::FromStr;

use sha2::{Digest, Sha256};

use crate::{LoadError, mars, rvm, text};

/// The machine that a program is written for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Language {
    /// ICWS'88 and '94 Redcode.
    Mars,
    /// DCoreWars RedCode.
    Rvm,
}

impl Language {
    /// The language that a file's extension stands for, in any case. Some editors add `.txt` to it.
    pub fn of_path(path: &Path) -> Option<Self> {
        match path.extension()?.to_str()?.to_ascii_lowercase().as_str() {
            "red" | "redcode" | "rc" | "rci" => Some(Self::Mars),
            "war" | "dcw" => Some(Self::Rvm),
            "txt" => Self::of_path(path.file_stem()?.as_ref()),
            _ => None,
        }
    }

    /// What its machine counts time in: `cycle` or `tick`.
    pub fn time_unit(self) -> &'static str {
        match self {
            Self::Mars => "cycle",
            Self::Rvm => "tick",
        }
    }

    /// `mars` or `rvm`, as it is parsed and displayed.
    pub fn name(self) -> &'static str {
        match self {
            Self::Mars => "mars",
            Self::Rvm => "rvm",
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
        f.write_str(self.name())
    }
}

impl FromStr for Language {
    type Err = LoadError;

    fn from_str(name: &str) -> Result<Self, LoadError> {
        match name {
            "mars" => Ok(Self::Mars),
            "rvm" => Ok(Self::Rvm),
            _ => Err(LoadError::new(format!(
                "the machine must be mars or rvm, not {name:?}"
            ))),
        }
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
    /// Reads the contents of an image file, whatever rules it was made for.
    ///
    /// # Errors
    /// If the image is damaged, or of a newer format.
    pub fn from_image(language: Language, image: &[u8]) -> Result<Self, LoadError> {
        match language {
            Language::Mars => mars::Program::from_image(image).map(Self::Mars),
            Language::Rvm => rvm::Program::from_image(image).map(Self::Rvm),
        }
    }

    /// The program, if it is Redcode.
    pub fn as_redcode(&self) -> Option<&mars::Program> {
        match self {
            Self::Mars(program) => Some(program),
            Self::Rvm(_) => None,
        }
    }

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

    /// The same program, with a name and an author that are [safe to print](text::printable).
    #[must_use]
    pub fn printable(self) -> Self {
        let name = text::printable(self.name());
        let author = text::printable(self.author());
        self.named(name.as_bytes(), author.as_bytes())
    }

    /// Each instruction as a listing shows it. A DCoreWars word comes with its bits, in hex.
    pub fn listing(&self) -> Vec<String> {
        match self {
            Self::Mars(program) => {
                let size = program.core_size();
                program
                    .code()
                    .iter()
                    .map(|cell| cell.to_text(size))
                    .collect()
            }
            Self::Rvm(program) => {
                let line = |word: &rvm::Word| format!("{:08x}  {word}", word.0);
                program.words().iter().map(line).collect()
            }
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

    /// The same for people to read, with labels for the targets of jumps, and addresses.
    pub fn to_labelled_source(&self) -> Vec<u8> {
        match self {
            Self::Mars(program) => program.to_labelled_source(),
            Self::Rvm(program) => program.to_labelled_source(),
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
