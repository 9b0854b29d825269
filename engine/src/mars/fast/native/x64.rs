//! What all the generated code agrees on: its registers, its stack and the layout of its data.

use dynasmrt::x64::X64Relocation;
use dynasmrt::{DynamicLabel, VecAssembler};

use crate::mars::Rules;
use crate::mars::fast::queues::Slot;

pub(super) type Code = VecAssembler<X64Relocation>;

/// Assembles x86-64. `core` and `head` are those of the [`Frame`]; `rax` and `rdx` are scratch.
macro_rules! x64 {
    ($code:expr; $($line:tt)*) => {
        dynasmrt::dynasm!($code; .arch x64; .alias core, rdi; .alias head, rbx; $($line)*)
    };
}
pub(super) use x64;

/// Each seat's registers: how many processes it has, the next one, and the rank of that one's cell.
/// In threaded code, the last holds the address of that cell's handler instead.
pub(super) const COUNT: [u8; 2] = [8, 9];
pub(super) const PC: [u8; 2] = [10, 11];
pub(super) const RANK: [u8; 2] = [12, 13];

/// What is kept on the stack, as offsets from `rsp`, and the bytes that it takes.
pub(super) const STOP: i32 = 0;
pub(super) const FRAME: i32 = 8;
pub(super) const ZERO: i32 = 16;
pub(super) const STACK: i32 = 24;

/// The bytes of a slot in the queues.
pub(super) const SLOT: i32 = size_of::<Slot>() as i32;

// Addresses are scaled by this as a literal.
const _: () = assert!(SLOT == 4);

/// All that code depends on, besides the kinds that it executes.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) struct Target {
    pub rules: Rules,
    /// 2 for a duel, or 1 for a solo run.
    pub seats: usize,
}

impl Target {
    /// The bytes from one of a seat's slots to its next.
    pub fn stride(&self) -> i32 {
        SLOT * self.seats as i32
    }
}

/// What the code reads on entry, and writes back on exit.
#[repr(C)]
pub(super) struct Frame {
    pub core: *mut u64,
    /// Seat 0's slot in this cycle. Seat 1's follows it.
    pub head: *mut Slot,
    /// The head at which to stop.
    pub stop: *mut Slot,
    /// How many processes each seat has.
    pub counts: [usize; 2],
    pub pcs: [usize; 2],
    /// The seat that takes the first step.
    pub first: usize,
    /// Each seat's p-space, and its cell 0.
    pub banks: [*mut u32; 2],
    pub results: [*mut u32; 2],
}

/// The rare side of a branch, laid out of the way. It sets `register` to `base + offset`.
pub(super) struct ColdPath {
    pub start: DynamicLabel,
    pub back: DynamicLabel,
    pub register: u8,
    pub base: u8,
    pub offset: i32,
}

/// Whether cells may be moved in vector registers. Then `xmm7` holds the core size in both fields.
pub(super) fn uses_vectors(rules: &Rules) -> bool {
    // A field that is out by the core size, either way, must not wrap into range.
    3 * rules.core_size <= 1 << 16 && is_x86_feature_detected!("avx")
}

/// The bytes from `head` to a seat's slot.
pub(super) fn slot_offset(seat: usize) -> i32 {
    SLOT * seat as i32
}

/// The offset in a cell of a field.
pub(super) fn field_offset(field: usize) -> i32 {
    2 * field as i32
}

/// The offset in a cell of a seat's rank.
pub(super) fn rank_offset(seat: usize) -> i32 {
    4 + 2 * seat as i32
}
