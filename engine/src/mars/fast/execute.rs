//! What each instruction does, written once. Given a constant kind, it folds to a few instructions.

use ferromars_asm::mars::{Mode, Modifier, Opcode};

use super::cell::{A, B};
use super::core::{Core, Window};
use super::form::Form;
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

/// All that an instruction can reach outside the core.
pub(super) struct Context {
    pub seat: usize,
    pub pspace: *mut Pspace,
    pub read_window: Window,
    pub write_window: Window,
    /// What this warrior has done to each cell. It is null unless that is being counted.
    pub marks: *mut Marks,
}

/// What one warrior has done to one cell in this round.
#[derive(Clone, Copy, Default)]
pub(super) struct Marks {
    pub executed: bool,
    pub written: bool,
}

impl Context {
    /// # Safety
    /// The address must be below the core size.
    #[inline(always)]
    unsafe fn mark<F: Form>(&self, address: usize, change: impl FnOnce(&mut Marks)) {
        if F::IS_FULL && !self.marks.is_null() {
            // SAFETY: there are marks for every cell of the core.
            change(unsafe { &mut *self.marks.add(address) });
        }
    }
}

/// An evaluated operand. The two addresses differ only under read and write limits.
struct Operand {
    read: usize,
    write: usize,
    /// What was at the address for reading, when it was evaluated.
    fields: [usize; 2],
}

/// Evaluates one operand of the instruction at `pc`, with its decrement or increment.
///
/// # Safety
/// `pc` and `number` must be below the core size, and the core must keep invariant 1.
#[cfg_attr(not(debug_assertions), inline(always))]
unsafe fn operand<F: Form>(
    core: Core<F::Cell>,
    context: &Context,
    pc: usize,
    mode: Mode,
    number: usize,
) -> Operand {
    use Mode::*;
    let Context {
        read_window,
        write_window,
        ..
    } = context;
    // The offset of the cell that the number points at. One that is stepped must be writable.
    let offset = match mode {
        Immediate => 0,
        _ if !F::IS_FULL => number,
        Direct | AIndirect | BIndirect => read_window.fold(number),
        _ => write_window.fold(number),
    };
    let near = if mode == Immediate {
        pc
    } else {
        core.add(pc, offset)
    };
    let field = if matches!(mode, AIndirect | APredecrement | APostincrement) {
        A
    } else {
        B
    };
    // SAFETY: each address and value is a sum or difference modulo the core size.
    unsafe {
        let mut pointer = core.field(near, field);
        if matches!(mode, APredecrement | BPredecrement) {
            pointer = core.subtract(pointer, 1);
            core.set_field(near, field, pointer);
            context.mark::<F>(near, |marks| marks.written = true);
        }
        let read = match mode {
            Immediate | Direct => near,
            _ if !F::IS_FULL => core.add(near, pointer),
            _ => core.add(pc, read_window.fold(core.add(offset, pointer))),
        };
        // A window's width divides the core size, so to fold the number first would change nothing.
        let write = match mode {
            _ if !F::IS_FULL => read,
            Immediate => pc,
            Direct => core.add(pc, write_window.fold(number)),
            _ => core.add(pc, write_window.fold(core.add(number, pointer))),
        };
        let fields = [core.field(read, A), core.field(read, B)];
        if matches!(mode, APostincrement | BPostincrement) {
            core.set_field(near, field, core.add(pointer, 1));
            context.mark::<F>(near, |marks| marks.written = true);
        }
        Operand {
            read,
            write,
            fields,
        }
    }
}

/// Executes the instruction at `pc`, whose [folded](Kind::folded) kind is `kind`.
///
/// # Safety
/// As for [`operand`]. The context's pointers must be valid.
#[cfg_attr(not(debug_assertions), inline(always))]
pub(super) unsafe fn execute<F: Form>(
    kind: Kind,
    core: Core<F::Cell>,
    context: &Context,
    pc: usize,
) -> Flow {
    let Context { seat, pspace, .. } = *context;
    // SAFETY: every value written is a field, or is reduced modulo the core size. P-space holds
    // only former fields, and results that are below the core size.
    unsafe {
        context.mark::<F>(pc, |marks| marks.executed = true);
        let b_number = core.field(pc, B);
        let source = operand::<F>(core, context, pc, kind.a_mode, core.field(pc, A));
        let target = operand::<F>(core, context, pc, kind.b_mode, b_number);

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
                core.set_field(target.write, $field, $value);
                if let Some(($a, $b, $field)) = second {
                    core.set_field(target.write, $field, $value);
                }
                context.mark::<F>(target.write, |marks| marks.written = true);
            }};
        }

        let mut jumps = false;
        let mut skips = false;
        match kind.opcode {
            Opcode::Dat => return Flow::Dies,
            Opcode::Nop => {}
            Opcode::Spl => return Flow::Splits(core.next(pc), source.read),
            Opcode::Mov if kind.modifier == Modifier::I => {
                core.replace(target.write, source.fields, source.read);
                context.mark::<F>(target.write, |marks| marks.written = true);
                return Flow::Copied(core.next(pc), target.write);
            }
            Opcode::Mov => write!(|a, _, field| a),
            Opcode::Add => write!(|a, b, field| core.add(b, a)),
            Opcode::Sub => write!(|a, b, field| core.subtract(b, a)),
            Opcode::Mul => write!(|a, b, field| (a as u64 * b as u64 % core.size as u64) as usize),
            Opcode::Div | Opcode::Mod => {
                let divide = if kind.opcode == Opcode::Div {
                    usize::checked_div
                } else {
                    usize::checked_rem
                };
                if !all!(|a, _| a == 0) {
                    write!(|a, b, field| divide(b, a).unwrap_or(core.field(target.write, field)));
                }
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
                write!(|_, _, field| core.subtract(core.field(target.write, field), 1));
                jumps = !all!(|_, b| b == 1);
            }
            Opcode::Cmp | Opcode::Seq | Opcode::Sne => {
                let same_kind = kind.modifier != Modifier::I
                    || core.kind(source.read) == core.kind(target.read);
                skips = (same_kind & all!(|a, b| a == b)) != (kind.opcode == Opcode::Sne);
            }
            Opcode::Slt => skips = all!(|a, b| a < b),
        }
        Flow::Goes(match (jumps, skips) {
            (true, _) => source.read,
            (_, true) => core.next(core.next(pc)),
            _ => core.next(pc),
        })
    }
}
