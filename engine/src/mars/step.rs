//! One instruction of the stepping machine, written to be read beside the standard.

use std::collections::VecDeque;

use ferromars_asm::mars::{Instruction, Mode, Modifier, Opcode};

use super::Rules;
use super::pspace::Pspace;

/// Something that a step does. Each step begins with [`Event::Executed`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Event {
    /// A process begins an instruction.
    Executed {
        /// Its warrior.
        seat: usize,
        /// Its address.
        address: u32,
        /// The instruction, as fetched.
        instruction: Instruction,
    },
    /// A field is written, incremented or decremented.
    Changed {
        /// The warrior that does it.
        seat: usize,
        /// The cell.
        address: u32,
    },
    /// `MOV.I` replaces a whole cell.
    Copied {
        /// The warrior that does it.
        seat: usize,
        /// The cell that is read.
        from: u32,
        /// The cell that is written.
        to: u32,
    },
    /// `SPL` adds a process.
    Spawned {
        /// Its warrior.
        seat: usize,
        /// Where it starts.
        address: u32,
    },
    /// A process ends.
    Died {
        /// Its warrior.
        seat: usize,
        /// The cell that ended it.
        address: u32,
        /// How.
        cause: Death,
    },
}

/// The ways in which a process can end.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Death {
    /// It executed `DAT`.
    Dat,
    /// It executed `DIV` or `MOD` with a zero divisor.
    DivisionByZero,
}

/// Whether an opcode's result depends on what its A-operand, and its B-operand, point at.
pub(super) fn reads_operands(opcode: Opcode) -> [bool; 2] {
    match opcode {
        Opcode::Dat | Opcode::Nop | Opcode::Jmp | Opcode::Spl => [false, false],
        Opcode::Mov | Opcode::Ldp => [true, false],
        Opcode::Jmz | Opcode::Jmn | Opcode::Djn => [false, true],
        _ => [true, true],
    }
}

#[derive(Clone, Copy)]
enum Field {
    A,
    B,
}

impl Field {
    fn of(self, instruction: Instruction) -> u32 {
        match self {
            Self::A => instruction.a,
            Self::B => instruction.b,
        }
    }

    /// The pairs that a modifier selects: a field of the A-operand, and one of the B-operand.
    fn pairs(modifier: Modifier) -> &'static [(Self, Self)] {
        match modifier {
            Modifier::A => &[(Self::A, Self::A)],
            Modifier::B => &[(Self::B, Self::B)],
            Modifier::AB => &[(Self::A, Self::B)],
            Modifier::BA => &[(Self::B, Self::A)],
            Modifier::F | Modifier::I => &[(Self::A, Self::A), (Self::B, Self::B)],
            Modifier::X => &[(Self::A, Self::B), (Self::B, Self::A)],
        }
    }
}

/// An evaluated operand. The two addresses differ only under read and write limits.
struct Operand {
    read: u32,
    write: u32,
    snapshot: Instruction,
}

/// All that one instruction can read or change.
pub(super) struct Step<'a, O> {
    pub rules: &'a Rules,
    pub core: &'a mut [Instruction],
    pub pspace: &'a mut Pspace,
    /// The warrior's other processes.
    pub queue: &'a mut VecDeque<u32>,
    pub seat: usize,
    pub pc: u32,
    pub observer: &'a mut O,
}

impl<O: FnMut(Event)> Step<'_, O> {
    /// Gives the addresses that its two operands evaluate to.
    pub fn execute(mut self) -> [u32; 2] {
        let Self { seat, pc, .. } = self;
        let size = self.rules.core_size;
        let instruction = self.core[pc as usize];
        (self.observer)(Event::Executed {
            seat,
            address: pc,
            instruction,
        });
        let source = self.operand(instruction.a_mode, instruction.a);
        let target = self.operand(instruction.b_mode, instruction.b);

        let Instruction {
            opcode, modifier, ..
        } = instruction;
        let is_whole = modifier == Modifier::I;
        let fields = match modifier {
            Modifier::F | Modifier::X | Modifier::I if opcode.uses_pspace() => {
                Field::pairs(Modifier::B)
            }
            _ => Field::pairs(modifier),
        };
        let mut pairs = fields
            .iter()
            .map(|&(from, to)| (from.of(source.snapshot), to.of(target.snapshot), to));
        let next = self.add(pc, 1);
        let jump_if = |condition: bool| if condition { source.read } else { next };
        let skip_if = |condition: bool| if condition { (pc + 2) % size } else { next };

        let successor = match opcode {
            Opcode::Dat => Err(Death::Dat),
            Opcode::Nop | Opcode::Spl => Ok(next),
            Opcode::Mov if is_whole => {
                self.core[target.write as usize] = source.snapshot;
                (self.observer)(Event::Copied {
                    seat,
                    from: source.read,
                    to: target.write,
                });
                Ok(next)
            }
            Opcode::Mov
            | Opcode::Add
            | Opcode::Sub
            | Opcode::Mul
            | Opcode::Div
            | Opcode::Mod
            | Opcode::Ldp => {
                let mut successor = Ok(next);
                for (a, b, field) in pairs {
                    match self.combine(opcode, a, b) {
                        Some(value) => self.write(target.write, field, value),
                        None => successor = Err(Death::DivisionByZero),
                    }
                }
                successor
            }
            Opcode::Stp => {
                for (a, b, _) in pairs {
                    self.pspace.store(seat, b, a);
                }
                Ok(next)
            }
            Opcode::Jmp => Ok(source.read),
            Opcode::Jmz => Ok(jump_if(pairs.all(|(_, b, _)| b == 0))),
            Opcode::Jmn => Ok(jump_if(pairs.any(|(_, b, _)| b != 0))),
            Opcode::Djn => {
                for &(_, field) in fields {
                    self.shift(target.write, field, size - 1);
                }
                Ok(jump_if(pairs.any(|(_, b, _)| b != 1)))
            }
            Opcode::Cmp | Opcode::Seq | Opcode::Sne => {
                let equal = if is_whole {
                    source.snapshot == target.snapshot
                } else {
                    pairs.all(|(a, b, _)| a == b)
                };
                Ok(skip_if(equal != (opcode == Opcode::Sne)))
            }
            Opcode::Slt => Ok(skip_if(pairs.all(|(a, b, _)| a < b))),
        };

        match successor {
            Ok(address) => self.queue.push_back(address),
            Err(cause) => (self.observer)(Event::Died {
                seat,
                address: pc,
                cause,
            }),
        }
        if opcode == Opcode::Spl && self.queue.len() < self.rules.processes as usize {
            self.queue.push_back(source.read);
            (self.observer)(Event::Spawned {
                seat,
                address: source.read,
            });
        }
        [source.read, target.read]
    }

    /// The value that an opcode writes, or nothing if it divides by zero.
    fn combine(&self, opcode: Opcode, a: u32, b: u32) -> Option<u32> {
        let size = self.rules.core_size;
        match opcode {
            Opcode::Add => Some(self.add(b, a)),
            Opcode::Sub => Some(self.add(b, size - a)),
            Opcode::Mul => Some((u64::from(b) * u64::from(a) % u64::from(size)) as u32),
            Opcode::Div => b.checked_div(a),
            Opcode::Mod => b.checked_rem(a),
            Opcode::Ldp => Some(self.pspace.load(self.seat, a)),
            _ => Some(a),
        }
    }

    fn operand(&mut self, mode: Mode, number: u32) -> Operand {
        let Rules {
            core_size,
            read_limit,
            write_limit,
            ..
        } = *self.rules;
        let number = if mode == Mode::Immediate { 0 } else { number };
        let mut read = self.fold(number, read_limit);
        let mut write = self.fold(number, write_limit);
        let field = match mode {
            Mode::Immediate | Mode::Direct => None,
            Mode::AIndirect | Mode::APredecrement | Mode::APostincrement => Some(Field::A),
            Mode::BIndirect | Mode::BPredecrement | Mode::BPostincrement => Some(Field::B),
        };
        // A pointer that is changed must lie within the write limit.
        if !matches!(mode, Mode::Direct | Mode::AIndirect | Mode::BIndirect) {
            read = write;
        }
        let pointer_cell = self.add(self.pc, read);
        if let Some(field) = field {
            if matches!(mode, Mode::APredecrement | Mode::BPredecrement) {
                self.shift(pointer_cell, field, core_size - 1);
            }
            let pointer = field.of(self.core[pointer_cell as usize]);
            read = self.fold(self.add(read, pointer), read_limit);
            write = self.fold(self.add(write, pointer), write_limit);
        }
        let read = self.add(self.pc, read);
        let write = self.add(self.pc, write);
        let snapshot = self.core[read as usize];
        if let (Some(field), Mode::APostincrement | Mode::BPostincrement) = (field, mode) {
            self.shift(pointer_cell, field, 1);
        }
        Operand {
            read,
            write,
            snapshot,
        }
    }

    /// Brings an offset into the window of `limit` cells around the program counter.
    fn fold(&self, offset: u32, limit: u32) -> u32 {
        if limit == self.rules.core_size {
            return offset;
        }
        let folded = offset % limit;
        if folded <= limit / 2 {
            folded
        } else {
            folded + self.rules.core_size - limit
        }
    }

    /// Adds a number below the core size to one that is at most the core size.
    fn add(&self, x: u32, y: u32) -> u32 {
        (x + y).checked_sub(self.rules.core_size).unwrap_or(x + y)
    }

    fn shift(&mut self, address: u32, field: Field, by: u32) {
        self.write(
            address,
            field,
            self.add(field.of(self.core[address as usize]), by),
        );
    }

    fn write(&mut self, address: u32, field: Field, value: u32) {
        let cell = &mut self.core[address as usize];
        match field {
            Field::A => cell.a = value,
            Field::B => cell.b = value,
        }
        (self.observer)(Event::Changed {
            seat: self.seat,
            address,
        });
    }
}
