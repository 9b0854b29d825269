//! x86-64 code for duels and solo runs, with the rules as constants. It is either threaded code from a
//! [`Library`], or made for one duel with a [`Tree`] for each warrior.
//!
//! Beyond the fast engine's own invariants:
//!
//! 1. A field holds the address that it points at: its value plus its cell's address, modulo the
//!    core size. Operands then need no arithmetic.
//! 2. In place of a kind, a cell holds two ranks: the kind's place in each warrior's tree. For
//!    threaded code they are its number and its handlers' place in the library, whose origins then
//!    follow the sentinels.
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
mod library;
mod system;
mod tree;
mod x64;

use std::mem::transmute;

use memmap2::{Mmap, MmapMut};

pub(super) use self::compiler::Compiler;
use self::library::Library;
use self::tree::{Leaf, SENTINELS, Tree};
use self::x64::{Frame, Target};
use super::Executor;
use super::cell::{A, B, Cell, Narrow, Packed};
use super::queues::{Queues, Slot};
use super::runner::Runner;

use crate::mars::pspace::Pspace;

/// Adding this to a cell adds 1 to both of its fields.
const BOTH_FIELDS: u64 = 0x1_0001;

/// The executor that runs generated code.
#[derive(Default)]
struct Native {
    /// What the library was made for.
    target: Target,
    library: Library,
    /// The code of this duel, unless the library plays it.
    own_code: Option<Mmap>,
    /// The two fields and the two ranks of each cell, from the lowest 16 bits up.
    core: Vec<u64>,
    size: usize,
    layout: Layout,
    /// What the library is asked for: the leaf of each kind, and then the sentinels.
    leaves: Vec<Leaf>,
}

/// How kinds are written in cells.
#[derive(Default)]
struct Layout {
    /// The upper half of a cell of each kind.
    halves: Vec<u64>,
    /// The kind for each of seat 0's ranks.
    kinds: Vec<u16>,
}

impl Layout {
    /// Takes the ranks of each kind.
    fn set(&mut self, ranks: impl ExactSizeIterator<Item = [u16; 2]>) {
        self.halves.clear();
        self.kinds.resize(ranks.len() + SENTINELS.len(), 0);
        for (kind, ranks) in (0..).zip(ranks) {
            self.halves.push(upper_half(ranks));
            self.kinds[usize::from(ranks[0])] = kind;
        }
    }
}

fn upper_half(ranks: [u16; 2]) -> u64 {
    u64::from(ranks[0]) << 32 | u64::from(ranks[1]) << 48
}

impl Native {
    /// Whether it can play the runner's match.
    fn fits(runner: &Runner) -> bool {
        runner.programs.len() <= 2
            && runner.rules.core_size <= Narrow::LARGEST_CORE
            && !runner.needs_full_form()
            && !runner.recording.plays_on
    }

    fn target_of(runner: &Runner) -> Target {
        Target {
            rules: runner.rules,
            seats: runner.programs.len(),
        }
    }

    /// Takes the rules and the seats of the runner's match, and gives whether they are new.
    fn adopt(&mut self, runner: &Runner) -> bool {
        let is_new = self.target != Self::target_of(runner);
        if is_new {
            self.target = Self::target_of(runner);
            self.library = Library::default();
        }
        is_new
    }

    /// Gets ready to play the runner's match on the library's handlers. Gives whether the system
    /// allowed that.
    ///
    /// # Panics
    /// Unless the match [fits](Self::fits), and was [adopted](Self::adopt).
    fn link(&mut self, runner: &Runner) -> bool {
        assert!(Self::fits(runner) && self.target == Self::target_of(runner));
        let kinds = runner.kinds.as_slice();
        self.leaves.clear();
        for kind in kinds {
            self.leaves.push(Leaf::Execute(kind.folded()));
        }
        self.leaves.extend(SENTINELS);
        if self.library.stock(&self.target, &self.leaves).is_none() {
            return false;
        }
        self.own_code = None;

        let ranks = |leaf: usize| [leaf as u16, self.library.place(self.leaves[leaf])];
        let sentinels = std::array::from_fn(|sentinel| ranks(kinds.len() + sentinel));
        self.layout.set((0..kinds.len()).map(ranks));
        self.size_core(sentinels);
        self.core.extend(self.library.origins());
        true
    }

    /// As [`Self::link`], for a duel, with code made from its samples so far.
    fn compile(&mut self, runner: &Runner) -> bool {
        assert!(Self::fits(runner) && self.target == Self::target_of(runner));
        assert!(self.target.seats == 2);
        let tree =
            |seat: usize| Tree::new(&runner.kinds, &runner.samples[seat], &runner.programs[seat]);
        let trees = [tree(0), tree(1)];

        self.own_code = emit::with_trees(&self.target, &trees).and_then(|bytes| executable(&bytes));

        let [first, second] = &trees;
        let ranks = first.ranks.iter().zip(&second.ranks);
        let sentinels = SENTINELS.map(|leaf| [first.rank_of(leaf), second.rank_of(leaf)]);
        self.layout
            .set(ranks.map(|(&first, &second)| [first, second]));
        self.size_core(sentinels);
        self.own_code.is_some()
    }

    /// Puts the sentinels, which have these ranks, after the core. Each round fills the core itself.
    fn size_core(&mut self, sentinels: [[u16; 2]; SENTINELS.len()]) {
        self.size = self.target.rules.core_size as usize;
        self.core.resize(self.size, 0);
        self.core.extend(sentinels.map(upper_half));
    }
}

fn executable(bytes: &[u8]) -> Option<Mmap> {
    let mut pages = MmapMut::map_anon(bytes.len()).ok()?;
    pages.copy_from_slice(bytes);
    pages.make_exec().ok()
}

impl Executor for Native {
    fn load(&mut self, programs: &[Vec<Cell>], positions: &[u32]) {
        let size = self.size;
        let core = &mut self.core[..size];
        // A field of 0 points at its own cell.
        let mut empty = self.layout.halves[usize::from(Cell::EMPTY.kind)];
        for cell in core.iter_mut() {
            *cell = empty;
            empty += BOTH_FIELDS;
        }
        let wrap = |sum: usize| sum.checked_sub(size).unwrap_or(sum);
        for (code, &position) in programs.iter().zip(positions) {
            for (offset, cell) in code.iter().enumerate() {
                let address = wrap(position as usize + offset);
                let a = wrap(address + cell.fields[A] as usize) as u64;
                let b = wrap(address + cell.fields[B] as usize) as u64;
                core[address] = a | b << 16 | self.layout.halves[usize::from(cell.kind)];
            }
        }
    }

    fn longest_run(&self) -> u64 {
        16384
    }

    /// # Safety
    /// See [`Executor::run`].
    unsafe fn run(&mut self, steps: usize, queues: &mut Queues, pspace: &mut Pspace) -> usize {
        let seats = self.target.seats;
        let first = queues.lanes[0].seat;
        let mut pcs = [0; 2];
        let mut counts = [0; 2];
        for (turn, lane) in queues.lanes.iter().enumerate() {
            pcs[lane.seat] = queues.slots[queues.head + turn] as usize;
            counts[lane.seat] = (lane.tail - queues.head) >> (seats - 1);
        }
        // The code looks for the stop only after a whole cycle. To end after seat 0's turn, it
        // sends seat 1 to the last sentinel.
        if first == 0 && steps == 1 {
            pcs[1] = self.size + SENTINELS.len() - 1;
        }
        let cycles = ((steps + first) >> (seats - 1)).max(1);
        let next = queues.slots.as_mut_ptr().wrapping_add(queues.head);
        let head = next.wrapping_sub(first);
        let (banks, results) = pspace.pointers();
        let mut frame = Frame {
            core: self.core.as_mut_ptr(),
            head,
            stop: head.wrapping_add(cycles * seats),
            counts,
            pcs,
            first,
            banks,
            results,
        };
        let code = match &self.own_code {
            Some(code) => code.as_ptr(),
            None => self.library.entry(),
        };
        // SAFETY: `emit` starts the code with a function of this type, which keeps the invariants
        // and touches only the core, the room in the queues, and p-space.
        unsafe {
            let entry = transmute::<*const u8, extern "sysv64" fn(&mut Frame)>(code);
            entry(&mut frame);
        }
        let executed = (frame.head.addr() - next.addr()) / size_of::<Slot>();
        queues.advance(executed);
        for (turn, lane) in queues.lanes.iter_mut().enumerate() {
            lane.tail = queues.head + turn + seats * frame.counts[lane.seat];
        }
        executed
    }

    #[inline]
    fn cell(&self, address: usize) -> Cell {
        // A process may be waiting on a sentinel.
        let address = address.checked_sub(self.size).unwrap_or(address);
        let part = |index: u32| usize::from((self.core[address] >> (16 * index)) as u16);
        let relative = |field: usize| {
            let distance = field + self.size - address;
            distance.checked_sub(self.size).unwrap_or(distance) as u32
        };
        Cell {
            fields: [relative(part(0)), relative(part(1))],
            kind: self.layout.kinds[part(2)],
        }
    }
}
