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

mod emit;
mod instruction;
mod tree;

use std::mem::transmute;

use memmap2::{Mmap, MmapMut};

use self::tree::{Leaf, Tree};
use super::cell::Cell;
use super::queues::Queues;
use super::{Executor, Referee};
use crate::mars::Engine;
use crate::mars::pspace::Pspace;

/// What follows the core: two cells that stand for its first two, and one that ends the run.
const SENTINELS: [Leaf; 3] = [Leaf::Wrap, Leaf::Wrap, Leaf::Exit];

/// Decides, between rounds, when making code will repay its cost.
pub(super) struct Compiler {
    pub(super) native: Option<Native>,
    is_forced: bool,
    rounds_played: u64,
    rounds: u64,
    /// The runs after which the samples are enough better to think again.
    next_review: u64,
}

impl Compiler {
    pub fn new(engine: Engine, rounds: usize, referee: &Referee) -> Self {
        let fits = referee.programs.len() == 2
            && referee.rules.core_size as usize + SENTINELS.len() <= 1 << 16;
        let next_review = if fits && engine != Engine::Table {
            0
        } else {
            u64::MAX
        };
        Self {
            native: None,
            is_forced: engine == Engine::Native,
            rounds_played: 0,
            rounds: rounds as u64,
            next_review,
        }
    }

    pub fn for_next_round(&mut self, referee: &mut Referee) -> Option<&mut Native> {
        if referee.runs >= self.next_review && (self.is_forced || self.will_repay(referee)) {
            // The queues may hold sentinels, which the table must never see.
            referee.queues = Queues::new();
            self.native = Native::new(referee);
            // A system that refuses executable memory once will do so again.
            self.next_review = if self.native.is_some() {
                referee.runs * 8 + 32
            } else {
                u64::MAX
            };
        }
        self.rounds_played += 1;
        self.native.as_mut()
    }

    fn will_repay(&self, referee: &Referee) -> bool {
        // What making code costs, in the steps that it takes to gain that much time back.
        let cost = 10_000 + 500 * referee.kinds.as_slice().len() as u64;
        let steps_to_come = (referee.executed / self.rounds_played.max(1))
            .saturating_mul(self.rounds.saturating_sub(self.rounds_played));
        // A better tree gains far less than the first one did.
        steps_to_come
            > if self.native.is_some() {
                8 * cost
            } else {
                cost
            }
    }
}

/// What the code reads on entry, and writes back on exit.
#[repr(C)]
struct Frame {
    core: *mut u64,
    /// Seat 0's slot in this cycle. Seat 1's follows it.
    head: *mut u16,
    /// The head at which to stop.
    stop: *mut u16,
    /// How many processes each seat has.
    counts: [usize; 2],
    pcs: [usize; 2],
    first: usize,
    /// Each seat's p-space, and its cell 0.
    banks: [*mut u32; 2],
    results: [*mut u32; 2],
}

pub(super) struct Native {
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
    fn new(referee: &Referee) -> Option<Self> {
        let Referee {
            rules,
            kinds,
            programs,
            samples,
            ..
        } = referee;
        let trees = [0, 1].map(|seat| Tree::new(kinds, &samples[seat], &programs[seat]));
        let bytes = emit::emit(rules, &trees)?;
        let mut pages = MmapMut::map_anon(bytes.len()).ok()?;
        pages.copy_from_slice(&bytes);
        let code = pages.make_exec().ok()?;

        let pack = |[first, second]: [u16; 2]| u64::from(first) << 32 | u64::from(second) << 48;
        let count = kinds.as_slice().len();
        let mut by_rank = vec![0; count + SENTINELS.len()];
        (0..count).for_each(|kind| by_rank[usize::from(trees[0].ranks[kind])] = kind as u16);
        let size = rules.core_size as usize;
        let mut core = vec![0; size];
        core.extend(SENTINELS.map(|leaf| pack(trees.each_ref().map(|tree| tree.rank_of(leaf)))));
        let ranks = (0..count)
            .map(|kind| pack(trees.each_ref().map(|tree| tree.ranks[kind])))
            .collect();
        Some(Self {
            code,
            core,
            size,
            ranks,
            kinds: by_rank,
        })
    }
}

impl Executor for Native {
    fn load(&mut self, programs: &[Vec<Cell>], positions: &[u32]) {
        let (core, size) = (&mut self.core[..self.size], self.size);
        let mut empty = self.ranks[usize::from(Cell::EMPTY.kind)];
        for cell in core.iter_mut() {
            *cell = empty;
            empty += 0x1_0001;
        }
        for (code, &position) in programs.iter().zip(positions) {
            for (cell, address) in code.iter().zip(position as usize..) {
                let [a, b] = cell
                    .fields
                    .map(|field| address + usize::from(field))
                    .map(|sum| sum.checked_sub(size).unwrap_or(sum) as u64);
                core[address] = a | b << 16 | self.ranks[usize::from(cell.kind)];
            }
        }
    }

    fn longest_run(&self) -> u64 {
        8192
    }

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
            transmute::<*const u8, extern "sysv64" fn(&mut Frame)>(self.code.as_ptr())(&mut frame)
        };
        let executed = (frame.head.addr() - next.addr()) / size_of::<u16>();
        queues.advance(executed);
        for (turn, lane) in queues.lanes.iter_mut().enumerate() {
            lane.tail = queues.head + turn + 2 * frame.counts[lane.seat];
        }
        executed
    }

    #[inline(always)]
    fn cell(&self, address: usize) -> Cell {
        let address = address.checked_sub(self.size).unwrap_or(address);
        let [a, b, rank] =
            [0, 16, 32].map(|shift| usize::from((self.core[address] >> shift) as u16));
        Cell {
            fields: [a, b].map(|field| ((field + self.size - address) % self.size) as u16),
            kind: self.kinds[rank],
        }
    }
}
