//! x86-64 code made for one duel, with the rules as constants.
//!
//! Beyond the fast engine's own invariants:
//!
//! 1. A field holds the address that it points at: its value plus its cell's address, modulo the
//!    core size. Operands then need no arithmetic.
//! 2. In place of a kind, a cell holds that kind's rank in each warrior's [`Tree`].
//! 3. The core is followed by [`SENTINELS`], which are never an operand. A process may run on to
//!    them, so `pc + 1` needs no wrapping.
//! 4. The code's pages are writable while it is copied in, and then executable; never both.

#![allow(
    clippy::useless_conversion,
    reason = "dynasm converts every register number"
)]

mod compiler;
mod emit;
mod instruction;
mod tree;
mod x64;

use std::mem::transmute;

use memmap2::{Mmap, MmapMut};

pub(super) use self::compiler::Compiler;
use self::tree::{Leaf, Tree};
use self::x64::Frame;
use super::Executor;
use super::cell::{A, B, Cell};
use super::queues::Queues;
use super::runner::Runner;
use crate::mars::pspace::Pspace;

/// What follows the core: two cells that stand for its first two, and one that ends the run.
const SENTINELS: [Leaf; 3] = [Leaf::Wrap, Leaf::Wrap, Leaf::Exit];

/// Adding this to a cell adds 1 to both of its fields.
const BOTH_FIELDS: u64 = 0x1_0001;

/// The executor that is code made for one duel.
pub(in crate::mars::fast) struct Native {
    code: Mmap,
    /// The two fields and the two ranks of each cell, from the lowest 16 bits up.
    core: Vec<u64>,
    size: usize,
    /// The upper half of a cell of each kind.
    ranks: Vec<u64>,
    /// The kind for each of seat 0's ranks.
    kinds: Vec<u16>,
}

impl Native {
    /// Makes code for the runner's match, unless the system refuses executable memory. `core` is
    /// a vector to use again.
    ///
    /// # Panics
    /// Unless the match [fits](Self::fits).
    fn new(runner: &Runner, mut core: Vec<u64>) -> Option<Self> {
        assert!(Self::fits(runner));
        let tree =
            |seat: usize| Tree::new(&runner.kinds, &runner.samples[seat], &runner.programs[seat]);
        let trees = [tree(0), tree(1)];
        let bytes = emit::emit(&runner.rules, &trees)?;
        let mut pages = MmapMut::map_anon(bytes.len()).ok()?;
        pages.copy_from_slice(&bytes);
        let code = pages.make_exec().ok()?;

        let upper_half = |first: u16, second: u16| u64::from(first) << 32 | u64::from(second) << 48;
        let count = runner.kinds.as_slice().len();
        let mut ranks = Vec::with_capacity(count);
        let mut kinds = vec![0; count + SENTINELS.len()];
        for kind in 0..count {
            ranks.push(upper_half(trees[0].ranks[kind], trees[1].ranks[kind]));
            kinds[usize::from(trees[0].ranks[kind])] = kind as u16;
        }

        // Each round fills the core itself.
        let size = runner.rules.core_size as usize;
        core.resize(size, 0);
        for sentinel in SENTINELS {
            core.push(upper_half(
                trees[0].rank_of(sentinel),
                trees[1].rank_of(sentinel),
            ));
        }
        Some(Self {
            code,
            core,
            size,
            ranks,
            kinds,
        })
    }

    /// Whether the match is a duel, with room for the sentinels in 16-bit addresses.
    fn fits(runner: &Runner) -> bool {
        runner.programs.len() == 2 && runner.rules.core_size as usize + SENTINELS.len() <= 1 << 16
    }
}

impl Executor for Native {
    fn load(&mut self, programs: &[Vec<Cell>], positions: &[u32]) {
        let size = self.size;
        let core = &mut self.core[..size];
        // A field of 0 points at its own cell.
        let mut empty = self.ranks[usize::from(Cell::EMPTY.kind)];
        for cell in core.iter_mut() {
            *cell = empty;
            empty += BOTH_FIELDS;
        }
        let wrap = |sum: usize| sum.checked_sub(size).unwrap_or(sum);
        for (code, &position) in programs.iter().zip(positions) {
            for (offset, cell) in code.iter().enumerate() {
                let address = wrap(position as usize + offset);
                let a = wrap(address + usize::from(cell.fields[A])) as u64;
                let b = wrap(address + usize::from(cell.fields[B])) as u64;
                core[address] = a | b << 16 | self.ranks[usize::from(cell.kind)];
            }
        }
    }

    fn longest_run(&self) -> u64 {
        8192
    }

    /// # Safety
    /// See [`Executor::run`].
    unsafe fn run(&mut self, steps: usize, queues: &mut Queues, pspace: &mut Pspace) -> usize {
        let first = queues.lanes[0].seat;
        let mut pcs = [0, 1].map(|seat| usize::from(queues.slots[queues.head + (seat ^ first)]));
        // The code looks for the stop only after seat 1's turn. To end after seat 0's, it sends
        // seat 1 to the last sentinel.
        if first == 0 && steps == 1 {
            pcs[1] = self.core.len() - 1;
        }
        let next = queues.slots.as_mut_ptr().wrapping_add(queues.head);
        let head = next.wrapping_sub(first);
        let (banks, results) = pspace.duel_pointers();
        let mut frame = Frame {
            core: self.core.as_mut_ptr(),
            head,
            stop: head.wrapping_add(((steps + first) & !1).max(2)),
            counts: [0, 1].map(|seat| (queues.lanes[seat ^ first].tail - queues.head) / 2),
            pcs,
            first,
            banks,
            results,
        };
        // SAFETY: `emit` starts the code with a function of this type, which keeps the invariants
        // and touches only the core, the room in the queues, and p-space.
        unsafe {
            let entry = transmute::<*const u8, extern "sysv64" fn(&mut Frame)>(self.code.as_ptr());
            entry(&mut frame);
        }
        let executed = (frame.head.addr() - next.addr()) / size_of::<u16>();
        queues.advance(executed);
        for (turn, lane) in queues.lanes.iter_mut().enumerate() {
            lane.tail = queues.head + turn + 2 * frame.counts[lane.seat];
        }
        executed
    }

    #[inline(always)]
    fn cell(&self, address: usize) -> Cell {
        // A process may be waiting on a sentinel.
        let address = address.checked_sub(self.size).unwrap_or(address);
        let part = |index: u32| usize::from((self.core[address] >> (16 * index)) as u16);
        let relative = |field: usize| ((field + self.size - address) % self.size) as u16;
        Cell {
            fields: [relative(part(0)), relative(part(1))],
            kind: self.kinds[part(2)],
        }
    }
}
