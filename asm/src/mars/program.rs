//! An assembled Redcode warrior.

use super::Instruction;
use crate::LoadError;
use crate::words;

/// An assembled Redcode warrior. Its fields and its start are always below its core size.
/// One with no instructions has neither a start nor a PIN, as in pMARS.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Program {
    name: Vec<u8>,
    author: Vec<u8>,
    core_size: u32,
    code: Vec<Instruction>,
    start: u32,
    pin: Option<i64>,
}

impl Program {
    /// A nameless program that starts `start` cells after its first instruction.
    pub fn new(core_size: u32, code: Vec<Instruction>, start: u32) -> Result<Self, LoadError> {
        if !(1..=crate::limits::CORE_SIZE).contains(&core_size) {
            return Err(LoadError::new(format!(
                "a core size of {core_size} is out of range"
            )));
        }
        if let Some(index) = code.iter().position(|cell| cell.a.max(cell.b) >= core_size) {
            let message =
                format!("instruction {index} has a field beyond the core size, {core_size}");
            return Err(LoadError::new(message));
        }
        if start >= core_size {
            return Err(LoadError::new(format!(
                "the start, {start}, is beyond the core size, {core_size}"
            )));
        }
        let start = if code.is_empty() { 0 } else { start };
        Ok(Self {
            name: Vec::new(),
            author: Vec::new(),
            core_size,
            code,
            start,
            pin: None,
        }
        .named(b"", b""))
    }

    /// Sets the name and author. Empty ones become `Unknown` and `Anonymous`.
    #[must_use]
    pub fn named(self, name: &[u8], author: &[u8]) -> Self {
        let or = |given: Vec<u8>, default: &[u8]| {
            if given.is_empty() {
                default.to_vec()
            } else {
                given
            }
        };
        let name = or(words::one_line(name), b"Unknown");
        Self {
            name,
            author: or(words::one_line(author), b"Anonymous"),
            ..self
        }
    }

    /// Sets the number under which it shares p-space.
    #[must_use]
    pub fn with_pin(self, pin: Option<i64>) -> Self {
        Self {
            pin: pin.filter(|_| !self.code.is_empty()),
            ..self
        }
    }

    /// Its name, as the bytes its author typed.
    pub fn name(&self) -> &[u8] {
        &self.name
    }

    /// Its author, likewise.
    pub fn author(&self) -> &[u8] {
        &self.author
    }

    /// The core size that it was assembled for.
    pub fn core_size(&self) -> u32 {
        self.core_size
    }

    /// Its instructions, in the order in which they are loaded.
    pub fn code(&self) -> &[Instruction] {
        &self.code
    }

    /// The offset of its first process, which may lie outside the code.
    pub fn start(&self) -> u32 {
        self.start
    }

    /// The number under which it shares p-space.
    pub fn pin(&self) -> Option<i64> {
        self.pin
    }
}
