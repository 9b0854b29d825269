//! Processes, and the order in which a process group runs them.

use std::collections::VecDeque;
use std::mem;

/// One process of the stepping machine.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Process {
    /// Its ID, which is unique across the game.
    pub pid: u32,
    /// The address of its next instruction.
    pub pc: u32,
    /// `$0` to `$31`.
    pub registers: [u32; 32],
    /// The high half of a product, or a remainder.
    pub hi: u32,
    /// The low half of a product, or a quotient.
    pub lo: u32,
    /// The RVM that its socket is connected to.
    pub socket: Option<usize>,
}

impl Process {
    pub(super) fn new(pid: u32, pc: u32) -> Self {
        Self {
            pid,
            pc,
            registers: [0; 32],
            hi: 0,
            lo: 0,
            socket: None,
        }
    }
}

/// The PID of the process that RVM `address` of `rvms` creates after `created` others.
pub(super) fn pid(created: u32, address: usize, rvms: usize) -> u32 {
    created
        .wrapping_mul(rvms as u32)
        .wrapping_add(address as u32 + 1)
}

/// One player's processes and cells on one RVM.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(super) struct Group {
    /// The processes up to the one that ran last, oldest first.
    passed: VecDeque<Process>,
    /// The younger ones, oldest first.
    waiting: VecDeque<Process>,
    /// The processes that have not halted, including one that is taking its turn.
    pub processes: u32,
    pub cells: u32,
}

impl Group {
    pub fn is_runnable(&self) -> bool {
        self.processes > 0 && self.cells > 0
    }

    pub fn add(&mut self, process: Process) {
        self.waiting.push_back(process);
        self.processes += 1;
    }

    /// Takes out the process whose turn it is. [`Self::end_turn`] must follow.
    pub fn begin_turn(&mut self) -> Option<Process> {
        if self.waiting.is_empty() {
            mem::swap(&mut self.waiting, &mut self.passed);
        }
        self.waiting.pop_front()
    }

    /// Takes back the process, unless it halted.
    pub fn end_turn(&mut self, survivor: Option<Process>) {
        match survivor {
            Some(process) => self.passed.push_back(process),
            None => self.processes -= 1,
        }
    }

    /// The processes, in the order in which they will run.
    pub fn iter(&self) -> impl Iterator<Item = &Process> {
        self.waiting.iter().chain(&self.passed)
    }
}
