//! What each instruction does, written once. Given a constant kind, it folds to a few instructions.

use ferromars_asm::mars::{Mode, Modifier, Opcode};

use super::cell::{A, B, Core};
use super::kind::Kind;
use crate::mars::pspace::Pspace;

/// What becomes of the process.
pub(super) enum Flow {
    Goes(usize),
    /// It goes on to the first address, having replaced the kind of the cell at the second.
    Copied(usize, usize),
    /// It goes on to the first address, and starts a process at the second.
    Splits(usize, usize),
    Dies,
}

/// An operand's address, and the fields that were there when it was evaluated.
struct Operand {
    address: usize,
    fields: [usize; 2],
}

/// Evaluates one operand of the instruction at `pc`, with its decrement or increment.
///
/// # Safety
/// `pc` and `number` must be below the core size, and the core must keep invariant 1.
#[cfg_attr(not(debug_assertions), inline(always))]
unsafe fn operand(core: Core, pc: usize, mode: Mode, number: usize) -> Operand {
    let near = if mode == Mode::Immediate {
        pc
    } else {
        core.add(pc, number)
    };
    let field = if matches!(
        mode,
        Mode::AIndirect | Mode::APredecrement | Mode::APostincrement
    ) {
        A
    } else {
        B
    };
    // SAFETY: each address and value is a sum or difference modulo the core size.
    unsafe {
        let mut pointer = core.field(near, field);
        if matches!(mode, Mode::APredecrement | Mode::BPredecrement) {
            pointer = core.subtract(pointer, 1);
            core.set_field(near, field, pointer);
        }
        let address = if matches!(mode, Mode::Immediate | Mode::Direct) {
            near
        } else {
            core.add(near, pointer)
        };
        let fields = [core.field(address, A), core.field(address, B)];
        if matches!(mode, Mode::APostincrement | Mode::BPostincrement) {
            core.set_field(near, field, core.add(pointer, 1));
        }
        Operand { address, fields }
    }
}

/// Executes the instruction at `pc`, whose [folded](Kind::folded) kind is `kind`.
///
/// # Safety
/// As for [`operand`]. `pspace` is used only by `LDP` and `STP`, and must then be valid.
#[cfg_attr(not(debug_assertions), inline(always))]
pub(super) unsafe fn execute(
    kind: Kind,
    core: Core,
    pc: usize,
    pspace: *mut Pspace,
    seat: usize,
) -> Flow {
    // SAFETY: every value written is a field, or is reduced modulo the core size. P-space holds
    // only former fields, and results that are below the core size.
    unsafe {
        let b_number = core.field(pc, B);
        let source = operand(core, pc, kind.a_mode, core.field(pc, A));
        let target = operand(core, pc, kind.b_mode, b_number);

        // A pair is the source's value, the target's value, and the field that a result goes to.
        let pair = |from: usize, to: usize| (source.fields[from], target.fields[to], to);
        let (first, second) = match kind.modifier {
            Modifier::A => (pair(A, A), None),
            Modifier::B => (pair(B, B), None),
            Modifier::AB => (pair(A, B), None),
            Modifier::BA => (pair(B, A), None),
            Modifier::F | Modifier::I => (pair(A, A), Some(pair(B, B))),
            Modifier::X => (pair(A, B), Some(pair(B, A))),
        };
        // `all!` tests every pair, and `write!` stores a result for every pair. They are macros
        // because a closure might not be inlined.
        macro_rules! all {
            (|$a:pat_param, $b:pat_param| $test:expr) => {
                ({
                    let ($a, $b, _) = first;
                    $test
                }) & match second {
                    Some(($a, $b, _)) => $test,
                    None => true,
                }
            };
        }
        macro_rules! write {
            (|$a:pat_param, $b:pat_param, $field:ident| $value:expr) => {{
                let ($a, $b, $field) = first;
                core.set_field(target.address, $field, $value);
                if let Some(($a, $b, $field)) = second {
                    core.set_field(target.address, $field, $value);
                }
            }};
        }

        let mut jumps = false;
        let mut skips = false;
        match kind.opcode {
            Opcode::Dat => return Flow::Dies,
            Opcode::Nop => {}
            Opcode::Spl => return Flow::Splits(core.next(pc), source.address),
            Opcode::Mov => {
                write!(|a, _, field| a);
                if kind.modifier == Modifier::I {
                    core.copy_kind(source.address, target.address);
                    return Flow::Copied(core.next(pc), target.address);
                }
            }
            Opcode::Add => write!(|a, b, field| core.add(b, a)),
            Opcode::Sub => write!(|a, b, field| core.subtract(b, a)),
            Opcode::Mul => write!(|a, b, field| ((a * b) as u32 % core.size as u32) as usize),
            Opcode::Div | Opcode::Mod => {
                let divide = if kind.opcode == Opcode::Div {
                    usize::checked_div
                } else {
                    usize::checked_rem
                };
                write!(|a, b, field| divide(b, a).unwrap_or(core.field(target.address, field)));
                if !all!(|a, _| a != 0) {
                    return Flow::Dies;
                }
            }
            Opcode::Ldp => write!(|a, _, field| (*pspace).load(seat, a as u32) as usize),
            Opcode::Stp => (*pspace).store(seat, first.1 as u32, first.0 as u32),
            Opcode::Jmp => jumps = true,
            Opcode::Jmz => jumps = all!(|_, b| b == 0),
            Opcode::Jmn => jumps = !all!(|_, b| b == 0),
            Opcode::Djn => {
                write!(|_, _, field| core.subtract(core.field(target.address, field), 1));
                jumps = !all!(|_, b| b == 1);
            }
            Opcode::Cmp | Opcode::Seq | Opcode::Sne => {
                let same_kind = kind.modifier != Modifier::I
                    || core.kind(source.address) == core.kind(target.address);
                skips = (same_kind & all!(|a, b| a == b)) != (kind.opcode == Opcode::Sne);
            }
            Opcode::Slt => skips = all!(|a, b| a < b),
        }
        Flow::Goes(match (jumps, skips) {
            (true, _) => source.address,
            (_, true) => core.next(core.next(pc)),
            _ => core.next(pc),
        })
    }
}
