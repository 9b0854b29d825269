//! The table's handlers: one for each kind, which ends by tail-calling the next process's.
//!
//! A handler is given its own address and the handler to go on to. It looks up the one after that,
//! so each jump's target is known a whole step early, and a misprediction is found out at once.

use std::hint::select_unpredictable;

use ferromars_asm::mars::{Mode, Modifier, Opcode};

use super::core::Core;
use super::execute::{Context, Flow, execute};
use super::form::Form;
use super::kind::Kind;
use super::queues::Slot;
use crate::round::hint::cold;

/// Runs steps until one reaches the stop or kills a warrior, and gives the new head.
/// The six arguments all stay in registers.
///
/// Calling one has the contract of [`step`].
#[allow(clippy::type_complexity, reason = "an alias cannot name itself")]
pub(super) struct Handler<F: Form>(
    pub unsafe fn(Core<F::Cell>, *mut RunningLane<F>, *mut Slot, usize, Self) -> *mut Slot,
);

impl<F: Form> Copy for Handler<F> {}

impl<F: Form> Clone for Handler<F> {
    fn clone(&self) -> Self {
        *self
    }
}

/// One warrior during a run. It repeats what all share, which saves a register.
pub(super) struct RunningLane<F: Form> {
    pub tail: *mut Slot,
    pub next: *mut Self,
    /// The number of warriors alive.
    pub stride: usize,
    /// The bytes from head to tail at which the warrior is at its process limit.
    pub full: usize,
    pub stop: *mut Slot,
    pub handlers: *const Handler<F>,
    pub kinds: *const Kind,
    /// The processes that it has added in this run, if the form counts them.
    pub spawned: u64,
    pub context: Context,
}

impl<F: Form> RunningLane<F> {
    /// # Safety
    /// The address must be inside the core, and the run that made this lane still going.
    #[inline(always)]
    pub unsafe fn handler_at(&self, core: Core<F::Cell>, address: usize) -> Handler<F> {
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
unsafe fn step<F: Form>(
    kind: Kind,
    core: Core<F::Cell>,
    lane: *mut RunningLane<F>,
    head: *mut Slot,
    pc: usize,
    mut next: Handler<F>,
) -> *mut Slot {
    // SAFETY: invariant 4 leaves room for both pushes, and for looking two slots ahead.
    unsafe {
        let RunningLane {
            mut tail, stride, ..
        } = *lane;
        let is_only_process = F::PLAYS_ALONE && tail == head.add(1);
        let mut next_pc = *head.add(1) as usize;
        let mut push = |address: usize| {
            *tail = address as Slot;
            tail = tail.add(stride);
            tail
        };
        match execute::<F>(kind, core, &(*lane).context, pc) {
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
                (*lane).tail = select_unpredictable(has_room, with_child, with_parent);
                if F::IS_FULL {
                    (*lane).spawned += u64::from(has_room);
                }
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
        if is_only_process {
            // What was fetched early was a stale slot, which this step has only now filled.
            next_pc = *head as usize;
            next = (*lane).handler_at(core, next_pc);
        }
        let after_next = (*lane).handler_at(core, *head.add(1) as usize);
        next.0(core, (*lane).next, head, next_pc, after_next)
    }
}

/// The handler of one kind, which is a constant in it.
///
/// # Safety
/// As for [`step`].
unsafe fn specialised<
    F: Form,
    const OPCODE: u8,
    const MODIFIER: u8,
    const A_MODE: u8,
    const B_MODE: u8,
>(
    core: Core<F::Cell>,
    lane: *mut RunningLane<F>,
    head: *mut Slot,
    pc: usize,
    next: Handler<F>,
) -> *mut Slot {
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
unsafe fn general<F: Form>(
    core: Core<F::Cell>,
    lane: *mut RunningLane<F>,
    head: *mut Slot,
    pc: usize,
    next: Handler<F>,
) -> *mut Slot {
    // SAFETY: invariant 2, and a handler's contract is that of `step`.
    unsafe {
        let kind = *(*lane).kinds.add(core.kind(pc).into());
        step(kind, core, lane, head, pc, next)
    }
}

/// Picks the handler for a folded kind, one of its parts at a time.
pub(super) fn handler_for<F: Form>(kind: Kind) -> Handler<F> {
    fn by_b_mode<F: Form, const OPCODE: u8, const MODIFIER: u8, const A_MODE: u8>(
        kind: Kind,
    ) -> Handler<F> {
        macro_rules! row {
            ($($mode:literal)*) => {
                [$(Handler(specialised::<F, OPCODE, MODIFIER, A_MODE, $mode>)),*]
            };
        }
        // As constants, thousands of addresses would be relocated whenever the program starts.
        std::hint::black_box(row!(0 1 2 3 4 5 6 7))[kind.b_mode as usize]
    }

    fn by_modes<F: Form, const OPCODE: u8, const MODIFIER: u8>(kind: Kind) -> Handler<F> {
        macro_rules! column {
            ($($mode:literal)*) => { [$(by_b_mode::<F, OPCODE, MODIFIER, $mode>),*] };
        }
        column!(0 1 2 3 4 5 6 7)[kind.a_mode as usize](kind)
    }
    macro_rules! specialise {
        ($($opcode:ident: $($modifier:ident)*;)*) => {
            match (kind.opcode, kind.modifier) {
                $($((Opcode::$opcode, Modifier::$modifier) => {
                    return by_modes::<F, { Opcode::$opcode as u8 }, { Modifier::$modifier as u8 }>(kind);
                })*)*
                _ => {}
            }
        };
    }
    specialise! {
        Dat: F; Jmp: F; Spl: F; Mov: I;
        Jmz: B F; Jmn: B F; Djn: A B F;
        Add: AB F; Sub: F; Seq: I; Sne: I;
    }
    // The other forms are used too seldom to be worth the build time of these.
    if const { !F::PLAYS_ALONE } {
        specialise! {
            Nop: F; Jmz: A; Jmn: A;
            Add: A B BA X; Sub: A B AB BA X;
            Mov: A B AB BA F X; Seq: A B AB BA F X; Sne: A B AB BA F X;
        }
    }
    Handler(general::<F>)
}
