//! The loops that take turns: one for duels, and one for any number of warriors.

use std::hint::select_unpredictable;
use std::mem::replace;

use super::cells::Cells;
use super::dispatch::{Turn, by_table, by_tests};
use super::execute::{Flow, Limits, Process};
use crate::mars::fast::kind::Kind;
use crate::mars::fast::queues::{Lane, Queues, SLOT, Slot};
use crate::round::hint::cold;

/// What stays the same throughout a match.
pub(super) struct Match<'a> {
    pub limits: &'a Limits,
    /// By number, the folded kinds.
    pub folded: &'a [Kind],
}

/// One step, and what it may change besides the core.
struct Step<'a, const FULL: bool> {
    game: &'a Match<'a>,
    cells: Cells<FULL>,
    lane: *mut Lane,
    slot: *mut Slot,
    pc: usize,
    /// The lane's own, which a duel keeps in registers or knows beforehand.
    reach: &'a mut usize,
    stride: usize,
    /// The rank of the next step's cell, if that has been fetched already.
    next_rank: Option<&'a mut u32>,
}

impl<const FULL: bool> Step<'_, FULL> {
    /// Queues what follows the step, and gives whether its warrior lives.
    #[inline(always)]
    unsafe fn follow(self, flow: Flow) -> bool {
        // SAFETY: invariant 4 leaves room for two more processes.
        unsafe {
            let tail = self.slot.byte_add(*self.reach);
            match flow {
                Flow::Goes(address) => *tail = address as Slot,
                // This keeps it a branch. With a conditional move, a scanner's every turn would wait
                // for the reads of the one before.
                Flow::Branches(address) => tail.write_volatile(address as Slot),
                Flow::Copied(address, replaced) => {
                    *tail = address as Slot;
                    if let Some(rank) = self.next_rank
                        && replaced as Slot == *self.slot.add(1)
                    {
                        cold();
                        *rank = self.cells.rank(replaced);
                    }
                }
                Flow::Splits(address, child) => {
                    *tail = address as Slot;
                    *tail.byte_add(self.stride) = child as Slot;
                    let has_room = *self.reach < (*self.lane).full_reach;
                    *self.reach += select_unpredictable(has_room, self.stride, 0);
                    if FULL {
                        (*self.lane).spawned += u64::from(has_room);
                    }
                }
                Flow::Dies => {
                    *self.reach -= self.stride;
                    if *self.reach == 0 {
                        cold();
                        return false;
                    }
                }
            }
        }
        true
    }
}

impl<const FULL: bool> Turn for Step<'_, FULL> {
    #[inline(always)]
    unsafe fn common(self, kind: Kind) -> bool {
        // SAFETY: only a cell of the core has the rank of a common kind.
        unsafe {
            let process = Process {
                cells: self.cells,
                limits: self.game.limits,
                memory: &(*self.lane).memory,
                pc: self.pc,
            };
            self.follow(process.execute(kind))
        }
    }

    #[inline(always)]
    unsafe fn rare(self) -> bool {
        // SAFETY: as for this function.
        unsafe {
            let flow = execute_any(self.game, self.cells, self.lane, self.pc);
            self.follow(flow)
        }
    }
}

/// Executes whatever is at `pc`, which may be a sentinel.
#[inline(never)]
#[cold]
unsafe fn execute_any<const FULL: bool>(
    game: &Match,
    cells: Cells<FULL>,
    lane: *const Lane,
    pc: usize,
) -> Flow {
    // In a core of one cell, the second sentinel is two laps on.
    let pc = if pc < cells.size { pc } else { pc % cells.size };
    // SAFETY: the address is now inside the core.
    unsafe {
        let process = Process {
            cells,
            limits: game.limits,
            memory: &(*lane).memory,
            pc,
        };
        process.execute(game.folded[usize::from(cells.kind(pc))])
    }
}

/// Plays from 1 to so many `cycles` of a duel, and gives the steps that it took.
///
/// For the table, each rank is fetched a step early. A wrong guess of the processor's is then found out
/// at once, and not after a wait for memory. With tests, or in a melee, that gains less than it costs.
///
/// # Safety
/// The engine's invariants must hold, with two warriors alive.
#[inline(never)]
pub(super) unsafe fn duel<const BY_TESTS: bool>(
    game: &Match,
    cells: Cells<false>,
    queues: &mut Queues,
    cycles: usize,
) -> usize {
    // SAFETY: each warrior has a process, so the slot after its step holds its next.
    unsafe {
        let start = queues.slots.as_mut_ptr().add(queues.head);
        let stop = start.add(2 * cycles);
        let both = queues.lanes.as_mut_ptr();
        let lanes = [both.add(queues.turn), both.add(1 - queues.turn)];
        let mut reaches = [(*lanes[0]).reach, (*lanes[1]).reach];
        let mut head = start;
        let mut next_rank = cells.rank(*head as usize);
        // Each warrior has its own copy of the code, and so its own guesses.
        macro_rules! take_turn {
            ($turn:literal) => {
                let slot = head.add($turn);
                // It was read for its rank, but to read it again saves a register.
                let pc = slot.read_volatile() as usize;
                let rank = match BY_TESTS {
                    true => cells.rank(pc),
                    false => replace(&mut next_rank, cells.rank(*slot.add(1) as usize)),
                };
                let step = Step {
                    game,
                    cells,
                    lane: lanes[$turn],
                    slot,
                    pc,
                    reach: &mut reaches[$turn],
                    stride: 2 * SLOT,
                    next_rank: (!BY_TESTS).then_some(&mut next_rank),
                };
                let lives = match BY_TESTS {
                    true => by_tests(rank, step),
                    false => by_table(rank, step),
                };
                if !lives {
                    head = slot.add(1);
                    break;
                }
            };
        }
        loop {
            take_turn!(0);
            take_turn!(1);
            head = head.add(2);
            if head == stop {
                break;
            }
        }
        (*lanes[0]).reach = reaches[0];
        (*lanes[1]).reach = reaches[1];
        head.offset_from_unsigned(start)
    }
}

/// Plays from 1 to so many `steps`, and gives their number.
///
/// # Safety
/// The engine's invariants must hold.
#[inline(never)]
pub(super) unsafe fn any<const FULL: bool>(
    game: &Match,
    cells: Cells<FULL>,
    queues: &mut Queues,
    steps: usize,
) -> usize {
    // SAFETY: each warrior has a process, so the slot after a step holds the next.
    unsafe {
        let start = queues.slots.as_mut_ptr().add(queues.head);
        let stop = start.add(steps);
        let mut lane = queues.lanes.as_mut_ptr().add(queues.turn);
        let mut head = start;
        loop {
            let pc = *head as usize;
            let mut reach = (*lane).reach;
            let step = Step {
                game,
                cells,
                lane,
                slot: head,
                pc,
                reach: &mut reach,
                stride: (*lane).stride,
                next_rank: None,
            };
            let lives = by_table(cells.rank(pc), step);
            (*lane).reach = reach;
            head = head.add(1);
            if !lives || head == stop {
                return head.offset_from_unsigned(start);
            }
            lane = lane.byte_offset((*lane).to_next);
        }
    }
}
