//! What is recorded as a round is played: the history of each cell, and the end of each process.

use ferromars_engine::{Cause, Place};

use crate::mistake::{Mistake, Turn};

/// Names one process for as long as it lives.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ProcessId {
    /// Its warrior.
    pub seat: usize,
    /// Its PID on the RVM. On the MARS, processes are numbered as they are spawned.
    pub number: u32,
}

/// The instruction of a warrior that a cell was loaded or copied from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Origin {
    /// The warrior.
    pub seat: u8,
    /// The instruction's offset from that warrior's first.
    pub offset: u16,
}

/// A write to a cell.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Write {
    /// The warrior that wrote.
    pub seat: u8,
    /// When the cell changed. Cycle 0 is loading.
    pub cycle: u32,
    /// The [position](crate::Snapshot::position) just after the instruction that did it, or 0 for
    /// loading. For a word that came over the network, that is the `rsw`.
    pub position: u32,
}

/// What has happened to one cell.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct CellHistory {
    /// The source instruction that it is a copy of, if that is known.
    pub origin: Option<Origin>,
    /// The last write of any kind.
    pub written: Option<Write>,
    /// The last write of the whole cell, which is what puts a bomb there.
    pub replaced: Option<Write>,
    /// The last cycle in which it was executed, or 0.
    pub executed: u32,
    /// The seat that executed it then.
    pub executor: u8,
    /// The last cycle in which an instruction copied it, tested it or reckoned with it, or 0.
    pub read: u32,
    /// The seat that read it then.
    pub reader: u8,
}

impl CellHistory {
    pub(crate) fn note_read(&mut self, seat: usize, cycle: u64) {
        self.read = cycle as u32;
        self.reader = seat as u8;
    }
}

/// The end of one process, or on the RVM that of a player who still has some.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Death {
    /// Its warrior.
    pub seat: usize,
    /// Where it was, which on the RVM may be outside memory.
    pub place: Place,
    /// What ended it. There is none if the `place` was its player's last cell, and has been taken.
    pub cause: Option<Cause>,
    /// Whether its player was then out of the round.
    pub is_fatal: bool,
    /// If it is outside memory, the turn that sent it there.
    pub jump: Option<Turn>,
    /// The cycle in which it ended.
    pub cycle: u64,
    /// The [position](crate::Snapshot::position) just after the step that ended it.
    pub position: u64,
    /// The cell as the process found it.
    pub cell: CellHistory,
    /// On the RVM, the mistake that its instruction made.
    pub mistake: Option<Mistake>,
}

impl Death {
    /// The cell that tells the most about it.
    pub fn site(&self) -> Place {
        self.jump.map_or(self.place, |jump| jump.place)
    }

    /// The position at which to look at that: just before a process ends, or once a cell is lost.
    pub fn moment(&self) -> u64 {
        self.position - u64::from(self.cause.is_some())
    }
}
