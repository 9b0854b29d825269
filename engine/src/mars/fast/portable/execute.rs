//! What each instruction does, written once. Given a constant kind, it folds to a few instructions.
//!
//! A field holds the address that it points at. So the value that Redcode sees is the field less its
//! cell's address, and a field that is copied moves by as far as it is copied.

use ferromars_asm::mars::{Mode, Modifier, Opcode};

use super::cells::{Cells, Window};
use crate::mars::fast::kind::{A, Addressing, B, Kind, pairs};
use crate::mars::fast::queues::{Mark, PrivateMemory};

/// What becomes of the process. The addresses may be those of sentinels.
pub(super) enum Flow {
    Goes(usize),
    /// The same, where it goes there because of a test.
    Branches(usize),
    /// It goes on to the first address, having replaced the kind of the cell at the second.
    Copied(usize, usize),
    /// It goes on to the first address, and starts a process at the second.
    Splits(usize, usize),
    Dies,
}

/// The rules that an instruction depends on, besides the core size.
#[derive(Default)]
pub(super) struct Limits {
    pub read: Window,
    pub write: Window,
    pub pspace: usize,
}

/// One process, and all that it can reach. Only a `FULL` one obeys windows and leaves marks.
///
/// # Safety
/// `pc` must be below the core size, the core must keep invariant 1, and `memory` must be valid.
#[derive(Clone, Copy)]
pub(super) struct Process<'a, const FULL: bool> {
    pub cells: Cells<FULL>,
    pub limits: &'a Limits,
    pub memory: &'a PrivateMemory,
    pub pc: usize,
}

/// An evaluated operand. The two addresses differ only under read and write limits.
struct Operand {
    read: usize,
    write: usize,
    /// What was at the address for reading, when it was evaluated.
    fields: [usize; 2],
}

impl<const FULL: bool> Process<'_, FULL> {
    #[inline(always)]
    unsafe fn mark(self, mark: Mark, address: usize) {
        let flags = self.memory.marks[mark as usize];
        if FULL && !flags.is_null() {
            // SAFETY: there is a flag for every cell of the core.
            unsafe { *flags.add(address) = true };
        }
    }

    #[inline(always)]
    unsafe fn write(self, address: usize, field: usize, value: usize) {
        // SAFETY: callers pass an address and a value that are below the core size.
        unsafe {
            self.cells.set_field(address, field, value);
            self.mark(Mark::Written, address);
        }
    }

    #[inline(always)]
    unsafe fn pspace_cell(self, number: usize) -> *mut u32 {
        match number % self.limits.pspace {
            0 => self.memory.result,
            // SAFETY: a bank has that many cells.
            index => unsafe { self.memory.bank.add(index) },
        }
    }

    /// Evaluates an operand whose field is `number`, with its decrement or increment.
    #[cfg_attr(not(debug_assertions), inline(always))]
    unsafe fn operand(self, mode: Mode, number: usize) -> Operand {
        let Self {
            cells, limits, pc, ..
        } = self;
        let (addressing, field) = Addressing::of(mode);
        // The cell that holds the pointer. One that is stepped must be writable.
        let near = match addressing {
            Addressing::Immediate | Addressing::Direct => pc,
            Addressing::Indirect => cells.fold(&limits.read, pc, number),
            _ => cells.fold(&limits.write, pc, number),
        };
        // SAFETY: each address and value is a field, or is reduced modulo the core size.
        unsafe {
            let mut pointer = match addressing {
                Addressing::Immediate => pc,
                Addressing::Direct => number,
                _ => cells.field(near, field),
            };
            if addressing == Addressing::Predecrement {
                pointer = cells.decrement(pointer);
                self.write(near, field, pointer);
            }
            let [read, write] = match addressing {
                Addressing::Immediate => [pc, pc],
                // For writing, the pointer counts from where the number would have led unfolded.
                Addressing::Indirect if FULL && !limits.read.is_whole() => {
                    let unfolded = cells.add(pointer, cells.subtract(number, near));
                    [
                        cells.fold(&limits.read, pc, pointer),
                        cells.fold(&limits.write, pc, unfolded),
                    ]
                }
                _ => [
                    cells.fold(&limits.read, pc, pointer),
                    cells.fold(&limits.write, pc, pointer),
                ],
            };
            let fields = [cells.field(read, A), cells.field(read, B)];
            if addressing == Addressing::Postincrement {
                self.write(near, field, cells.increment(pointer));
            }
            Operand {
                read,
                write,
                fields,
            }
        }
    }

    /// Executes its instruction, whose [folded](Kind::folded) kind is `kind`.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub unsafe fn execute(self, kind: Kind) -> Flow {
        let Self { cells, pc, .. } = self;
        // SAFETY: every value written is reduced modulo the core size. P-space holds only such values,
        // and results that are below the core size.
        unsafe {
            self.mark(Mark::Executed, pc);
            let b_number = cells.field(pc, B);
            let source = self.operand(kind.a_mode, cells.field(pc, A));
            let target = self.operand(kind.b_mode, b_number);
            let Operand { read: from, .. } = source;
            let Operand {
                read, write: to, ..
            } = target;

            // `all!` tests each pair of fields that the modifier selects, and `write!` stores a result
            // for each. They are macros because a closure might not be inlined.
            let pairs = pairs(kind.modifier);
            let (first, second) = (pairs[0], pairs.get(1).copied());
            macro_rules! with {
                ($pair:expr, $a:pat, $b:pat, $field:pat, $body:expr) => {{
                    let ($a, $b, $field) =
                        (source.fields[$pair.0], target.fields[$pair.1], $pair.1);
                    $body
                }};
            }
            macro_rules! all {
                (|$a:pat_param, $b:pat_param| $test:expr) => {
                    with!(first, $a, $b, _, $test)
                        & match second {
                            Some(second) => with!(second, $a, $b, _, $test),
                            None => true,
                        }
                };
            }
            macro_rules! write {
                (|$a:pat_param, $b:pat_param, $field:ident| $value:expr) => {{
                    with!(first, $a, $b, $field, self.write(to, $field, $value));
                    if let Some(second) = second {
                        with!(second, $a, $b, $field, self.write(to, $field, $value));
                    }
                }};
            }
            // The value that Redcode sees in a field of the source, and in one of the target.
            macro_rules! value {
                (source $a:expr) => {
                    cells.subtract($a, from)
                };
                (target $b:expr) => {
                    cells.subtract($b, read)
                };
            }
            // How far back a field is when it is copied, and when it is only rewritten.
            let copied_by = cells.subtract(from, to);
            let rewritten_by = if FULL { cells.subtract(read, to) } else { 0 };

            let mut jumps = false;
            let mut skips = false;
            match kind.opcode {
                Opcode::Dat => return Flow::Dies,
                Opcode::Nop => {}
                Opcode::Jmp => return Flow::Goes(from),
                Opcode::Spl => return Flow::Splits(pc + 1, from),
                Opcode::Mov if kind.modifier == Modifier::I => {
                    let [a, b] = source.fields;
                    let fields = [cells.subtract(a, copied_by), cells.subtract(b, copied_by)];
                    cells.replace(to, fields, from);
                    self.mark(Mark::Written, to);
                    return Flow::Copied(pc + 1, to);
                }
                Opcode::Mov => write!(|a, _, field| cells.subtract(a, copied_by)),
                Opcode::Add => write!(|a, b, field| {
                    cells.subtract(cells.subtract(b, rewritten_by), cells.subtract(from, a))
                }),
                Opcode::Sub => write!(|a, b, field| {
                    cells.subtract(cells.subtract(b, rewritten_by), value!(source a))
                }),
                Opcode::Mul => write!(|a, b, field| {
                    let product = value!(source a) as u64 * value!(target b) as u64;
                    cells.add(to, (product % cells.size as u64) as usize)
                }),
                Opcode::Div | Opcode::Mod => {
                    let divide = if kind.opcode == Opcode::Div {
                        usize::checked_div
                    } else {
                        usize::checked_rem
                    };
                    if !all!(|a, _| a == from) {
                        write!(
                            |a, b, field| match divide(value!(target b), value!(source a)) {
                                Some(result) => cells.add(to, result),
                                None => cells.field(to, field),
                            }
                        );
                    }
                    if !all!(|a, _| a != from) {
                        return Flow::Dies;
                    }
                }
                Opcode::Ldp => write!(|a, _, field| {
                    cells.add(to, *self.pspace_cell(value!(source a)) as usize)
                }),
                Opcode::Stp => with!(first, a, b, _, {
                    *self.pspace_cell(value!(target b)) = value!(source a) as u32;
                }),
                Opcode::Jmz => jumps = all!(|_, b| b == read),
                Opcode::Jmn => jumps = !all!(|_, b| b == read),
                Opcode::Djn => {
                    write!(|_, _, field| cells.decrement(cells.field(to, field)));
                    jumps = !all!(|_, b| cells.decrement(b) == read);
                }
                Opcode::Cmp | Opcode::Seq | Opcode::Sne => {
                    let apart = cells.subtract(from, read);
                    let same_kind =
                        kind.modifier != Modifier::I || cells.kind(from) == cells.kind(read);
                    let same_fields = all!(|a, b| cells.subtract(a, apart) == b);
                    skips = (same_kind & same_fields) != (kind.opcode == Opcode::Sne);
                }
                Opcode::Slt => skips = all!(|a, b| value!(source a) < value!(target b)),
            }
            match (jumps, skips) {
                (true, _) => Flow::Branches(from),
                (_, true) => Flow::Branches(pc + 2),
                _ => Flow::Goes(pc + 1),
            }
        }
    }
}
