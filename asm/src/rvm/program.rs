//! An assembled DCoreWars program, its image and its disassembly.

use super::Word;
use crate::LoadError;
use crate::words;

/// An assembled DCoreWars program. Execution starts at its first word.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Program {
    name: Vec<u8>,
    author: Vec<u8>,
    words: Vec<Word>,
}

impl Program {
    /// The most words that a program can have, since no RVM has more memory.
    pub const MAX_LENGTH: usize = 1 << 16;

    /// A nameless program.
    pub fn new(words: Vec<Word>) -> Self {
        Self {
            name: Vec::new(),
            author: Vec::new(),
            words,
        }
    }

    /// Sets the name and author, which an image does not keep.
    #[must_use]
    pub fn named(self, name: &[u8], author: &[u8]) -> Self {
        Self {
            name: words::one_line(name),
            author: words::one_line(author),
            ..self
        }
    }

    pub(crate) fn name_if_nameless(&mut self, name: &[u8]) {
        if self.name.is_empty() {
            self.name = words::one_line(name);
        }
    }

    /// Its name, as the bytes its author typed.
    pub fn name(&self) -> &[u8] {
        if self.name.is_empty() {
            b"Unknown"
        } else {
            &self.name
        }
    }

    /// Its author, likewise.
    pub fn author(&self) -> &[u8] {
        if self.author.is_empty() {
            b"Anonymous"
        } else {
            &self.author
        }
    }

    /// Its words, in the order in which they are loaded.
    pub fn words(&self) -> &[Word] {
        &self.words
    }

    /// The contents of its `.dcw` file: the words, little-endian, and nothing else.
    pub fn to_image(&self) -> Vec<u8> {
        self.words
            .iter()
            .flat_map(|word| word.0.to_le_bytes())
            .collect()
    }

    /// Reads the contents of a `.dcw` file.
    pub fn from_image(image: &[u8]) -> Result<Self, LoadError> {
        let (words, []) = image.as_chunks() else {
            let length = image.len();
            return Err(LoadError::new(format!(
                "the image is damaged: its {length} bytes are not a multiple of 4"
            )));
        };
        if words.len() > Self::MAX_LENGTH {
            return Err(LoadError::new(Self::too_long()));
        }
        Ok(Self::new(
            words
                .iter()
                .map(|&bytes| Word(u32::from_le_bytes(bytes)))
                .collect(),
        ))
    }

    pub(super) fn too_long() -> String {
        format!(
            "the program is longer than the largest memory, {} words",
            Self::MAX_LENGTH
        )
    }

    /// Source that assembles to the same image.
    pub fn to_source(&self) -> Vec<u8> {
        self.words
            .iter()
            .flat_map(|word| format!("{word}\n").into_bytes())
            .collect()
    }
}
