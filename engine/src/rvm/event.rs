//! What happens in a game, as the stepping machine tells it.

use ferromars_asm::rvm::Word;

/// Something that happens in a game. Each turn begins with [`Event::Executed`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Event {
    /// A process begins its turn.
    Executed {
        /// Its RVM.
        rvm: usize,
        /// Its player.
        seat: usize,
        /// Its ID.
        pid: u32,
        /// Its `PC`.
        address: u32,
        /// The word there, unless the address is out of range.
        word: Option<Word>,
    },
    /// A word is stored, or delivered from a buffer.
    Wrote {
        /// The RVM that is written to.
        rvm: usize,
        /// The player that now owns the cell.
        seat: usize,
        /// The cell.
        address: u32,
        /// What it now holds.
        word: Word,
        /// Whether it is the oldest word of that RVM's buffer.
        is_delivered: bool,
    },
    /// `rsw` gets a word into a buffer.
    Sent {
        /// The RVM whose buffer it is.
        rvm: usize,
        /// The cell that it is for.
        address: u32,
        /// The word.
        word: Word,
    },
    /// `frk` or `rfrk` creates a process.
    Forked {
        /// Its RVM.
        rvm: usize,
        /// Its player.
        seat: usize,
        /// Where it starts.
        address: u32,
    },
    /// A process halts.
    Halted {
        /// Its RVM.
        rvm: usize,
        /// Its player.
        seat: usize,
        /// Its `PC`.
        address: u32,
        /// Why.
        cause: Halt,
    },
}

/// Why a process halted. All but the first two are illegal operations.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, serde::Serialize, serde::Deserialize,
)]
pub enum Halt {
    /// It executed its player's `hlt`, or system call 0.
    Voluntary,
    /// It ran into an unowned cell, which holds `hlt`.
    UnownedCell,
    /// It ran into a cell that another player owns.
    ForeignCell,
    /// It fetched, read or wrote outside memory.
    OutOfRange,
    /// It executed a word that is no instruction in this game.
    IllegalInstruction,
    /// It used an empty socket, or opened a connected one.
    BadSocket,
    /// It made a system call that does not exist.
    BadSystemCall,
}

impl Halt {
    /// Every cause.
    pub const ALL: &[Self] = &[
        Self::Voluntary,
        Self::UnownedCell,
        Self::ForeignCell,
        Self::OutOfRange,
        Self::IllegalInstruction,
        Self::BadSocket,
        Self::BadSystemCall,
    ];

    /// Its name in reports, such as `foreign_cell`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Voluntary => "hlt",
            Self::UnownedCell => "unowned_cell",
            Self::ForeignCell => "foreign_cell",
            Self::OutOfRange => "out_of_range",
            Self::IllegalInstruction => "illegal_instruction",
            Self::BadSocket => "bad_socket",
            Self::BadSystemCall => "bad_system_call",
        }
    }
}
