//! Table dispatch: a handler for each kind, which ends by tail-calling the next process's.
//!
//! A handler is given its own address and the handler to go on to. It looks up the one after that,
//! so each jump's target is known a whole step early, and a misprediction is found out at once.

use std::ptr;

use ferromars_asm::mars::{Mode, Modifier, Opcode};

use super::cell::{Cell, Core};
use super::execute::{Flow, execute};
use super::kind::{Kind, Kinds};
use super::queues::Queues;
use super::{Executor, SHORT_RUN};
use crate::hint::cold;
use crate::mars::Rules;
use crate::mars::pspace::Pspace;

/// Runs steps until one reaches the stop or kills a warrior, and gives the new head.
/// The six arguments all stay in registers.
///
/// Calling one has the contract of [`step`].
#[derive(Clone, Copy)]
struct Handler(unsafe fn(Core, *mut RunningLane, *mut u16, usize, Handler) -> *mut u16);

/// One warrior during a run. It repeats what all share, which saves a register.
struct RunningLane {
    tail: *mut u16,
    next: *mut RunningLane,
    /// The number of warriors alive.
    stride: usize,
    /// The bytes from head to tail at which the warrior is at its process limit.
    full: usize,
    stop: *mut u16,
    handlers: *const Handler,
    kinds: *const Kind,
    pspace: *mut Pspace,
    seat: usize,
}

/// The executor that works on every target.
#[derive(Default)]
pub(super) struct Table {
    cells: Vec<Cell>,
    size: usize,
    processes: usize,
    /// By the number of the kind.
    handlers: Vec<Handler>,
    /// The folded kinds, for the handler of rare opcodes.
    folded: Vec<Kind>,
    lanes: Vec<RunningLane>,
}

// SAFETY: the only pointers are those in `lanes`, which each run sets before it uses them.
unsafe impl Send for Table {}

impl Table {
    pub fn begin_match(&mut self, rules: &Rules, kinds: &Kinds) {
        self.size = rules.core_size as usize;
        self.processes = rules.processes as usize;
        self.folded.clear();
        self.handlers.clear();
        for kind in kinds.as_slice() {
            let folded = kind.folded();
            self.folded.push(folded);
            self.handlers.push(handler_for(folded));
        }
    }
}

impl Executor for Table {
    fn load(&mut self, programs: &[Vec<Cell>], positions: &[u32]) {
        self.cells.clear();
        self.cells.resize(self.size, Cell::EMPTY);
        for (code, &position) in programs.iter().zip(positions) {
            let position = position as usize;
            let (before_end, wrapped) = code.split_at(code.len().min(self.size - position));
            self.cells[position..][..before_end.len()].copy_from_slice(before_end);
            self.cells[..wrapped.len()].copy_from_slice(wrapped);
        }
    }

    /// This bounds the stack even without tail calls.
    fn longest_run(&self) -> u64 {
        SHORT_RUN
    }

    fn cell(&self, address: usize) -> Cell {
        self.cells[address]
    }

    /// # Safety
    /// See [`Executor::run`].
    unsafe fn run(&mut self, steps: usize, queues: &mut Queues, pspace: &mut Pspace) -> usize {
        let slots = queues.slots.as_mut_ptr();
        let stride = queues.warriors();
        let head = slots.wrapping_add(queues.head);
        let pspace = ptr::from_mut(pspace);
        self.lanes.clear();
        self.lanes
            .extend(queues.lanes.iter().map(|lane| RunningLane {
                tail: slots.wrapping_add(lane.tail),
                next: ptr::null_mut(),
                stride,
                full: (self.processes + 1).saturating_mul(stride * size_of::<u16>()),
                stop: head.wrapping_add(steps),
                handlers: self.handlers.as_ptr(),
                kinds: self.folded.as_ptr(),
                pspace,
                seat: lane.seat,
            }));
        let core = Core {
            cells: self.cells.as_mut_ptr(),
            size: self.cells.len(),
        };
        let lanes = self.lanes.as_mut_ptr();

        // SAFETY: `lanes` has `stride` entries. The caller gives the invariants.
        let executed = unsafe {
            for turn in 1..stride {
                (*lanes.add(turn - 1)).next = lanes.add(turn);
            }
            (*lanes.add(stride - 1)).next = lanes;
            let pc = usize::from(*head);
            let first = (*lanes).handler_at(core, pc);
            let second = (*lanes).handler_at(core, usize::from(*head.add(1)));
            let end = first.0(core, lanes, head, pc, second);
            end.offset_from_unsigned(head)
        };

        for (lane, running) in queues.lanes.iter_mut().zip(&self.lanes) {
            lane.tail = (running.tail.addr() - slots.addr()) / size_of::<u16>();
        }
        queues.advance(executed);
        executed
    }
}

impl RunningLane {
    /// # Safety
    /// The address must be inside the core, and the run that made this lane still going.
    #[inline(always)]
    unsafe fn handler_at(&self, core: Core, address: usize) -> Handler {
        // SAFETY: invariant 2, given an address inside the core.
        unsafe { *self.handlers.add(core.kind(address).into()) }
    }
}

/// Executes the process at the head, and goes on to `next`, the handler of the one after it.
///
/// # Safety
/// The invariants must hold. `head` must hold `pc`, the next process of `lane`, and `kind` must be
/// the folded kind of that cell.
#[inline(always)]
unsafe fn step(
    kind: Kind,
    core: Core,
    lane: *mut RunningLane,
    head: *mut u16,
    pc: usize,
    mut next: Handler,
) -> *mut u16 {
    // SAFETY: invariant 4 leaves room for both pushes, and for looking two slots ahead.
    unsafe {
        let RunningLane {
            mut tail, stride, ..
        } = *lane;
        let next_pc = usize::from(*head.add(1));
        let mut push = |address: usize| {
            *tail = address as u16;
            tail = tail.add(stride);
            tail
        };
        match execute(kind, core, pc, (*lane).pspace, (*lane).seat) {
            Flow::Goes(address) => (*lane).tail = push(address),
            Flow::Copied(address, replaced) => {
                (*lane).tail = push(address);
                if replaced == next_pc {
                    cold();
                    next = (*lane).handler_at(core, next_pc);
                }
            }
            Flow::Splits(address, child) => {
                let with_parent = push(address);
                let with_child = push(child);
                let has_room = with_parent.addr() - head.addr() < (*lane).full;
                (*lane).tail = std::hint::select_unpredictable(has_room, with_child, with_parent);
            }
            Flow::Dies if tail == head.add(stride) => {
                cold();
                return head.add(1);
            }
            Flow::Dies => {}
        }
        let head = head.add(1);
        if head == (*lane).stop {
            cold();
            return head;
        }
        let after_next = (*lane).handler_at(core, usize::from(*head.add(1)));
        next.0(core, (*lane).next, head, next_pc, after_next)
    }
}

/// The handler of one kind, which is a constant in it.
///
/// # Safety
/// As for [`step`].
unsafe fn specialised<const OPCODE: u8, const MODIFIER: u8, const A_MODE: u8, const B_MODE: u8>(
    core: Core,
    lane: *mut RunningLane,
    head: *mut u16,
    pc: usize,
    next: Handler,
) -> *mut u16 {
    let kind = const {
        Kind {
            opcode: Opcode::ALL[OPCODE as usize],
            modifier: Modifier::ALL[MODIFIER as usize],
            a_mode: Mode::ALL[A_MODE as usize],
            b_mode: Mode::ALL[B_MODE as usize],
        }
    };
    // SAFETY: a handler's contract is that of `step`.
    unsafe { step(kind, core, lane, head, pc, next) }
}

/// The handler of the rare opcodes, which are not worth the build time of specialising.
///
/// # Safety
/// As for [`step`].
unsafe fn general(
    core: Core,
    lane: *mut RunningLane,
    head: *mut u16,
    pc: usize,
    next: Handler,
) -> *mut u16 {
    // SAFETY: invariant 2, and a handler's contract is that of `step`.
    unsafe {
        step(
            *(*lane).kinds.add(core.kind(pc).into()),
            core,
            lane,
            head,
            pc,
            next,
        )
    }
}

/// Picks the instance of [`specialised`] for a folded kind, one of its parts at a time.
fn handler_for(kind: Kind) -> Handler {
    fn by_b_mode<const OPCODE: u8, const MODIFIER: u8, const A_MODE: u8>(kind: Kind) -> Handler {
        macro_rules! row {
            ($($mode:literal)*) => { [$(Handler(specialised::<OPCODE, MODIFIER, A_MODE, $mode>)),*] };
        }
        (const { &row!(0 1 2 3 4 5 6 7) })[kind.b_mode as usize]
    }
    fn by_modes<const OPCODE: u8, const MODIFIER: u8>(kind: Kind) -> Handler {
        macro_rules! column {
            ($($mode:literal)*) => { [$(by_b_mode::<OPCODE, MODIFIER, $mode>),*] };
        }
        column!(0 1 2 3 4 5 6 7)[kind.a_mode as usize](kind)
    }
    macro_rules! specialise {
        ($($opcode:ident: $($modifier:ident)*;)*) => {
            match (kind.opcode, kind.modifier) {
                $($((Opcode::$opcode, Modifier::$modifier) => {
                    by_modes::<{ Opcode::$opcode as u8 }, { Modifier::$modifier as u8 }>(kind)
                })*)*
                _ => Handler(general),
            }
        };
    }
    specialise! {
        Dat: F; Nop: F; Jmp: F; Spl: F;
        Jmz: A B F; Jmn: A B F; Djn: A B F;
        Add: A B AB BA F X; Sub: A B AB BA F X;
        Mov: A B AB BA F X I; Seq: A B AB BA F X I; Sne: A B AB BA F X I;
    }
}
