//! The code of one kind of instruction, on fields that hold addresses.
//!
//! It does what `portable/execute.rs` does, in the same order.

use ferromars_asm::mars::{Mode, Modifier, Opcode};

use super::isa::Masm;
use super::masm::Condition::{AtLeast, Equal, NotEqual};
use super::masm::{Label, MacroAssembler, Reg};
use super::target::{Role, Target};
use crate::mars::fast::kind::{A, Addressing, B, Kind, pairs};
use crate::mars::fast::queues::Mark;

/// The registers of an operand. Without limits, its two addresses have the same one.
#[derive(Clone, Copy)]
struct Operand {
    mode: Mode,
    /// The field that holds its number, unless that has been loaded already.
    number: Option<usize>,
    /// Its address for reading.
    read: Reg,
    /// Its pointer, and then its address for writing.
    write: Reg,
    /// The fields that were at the address for reading.
    fields: [Reg; 2],
}

/// What an instruction needs of an operand.
#[derive(Default)]
struct Needs {
    read: bool,
    write: bool,
    fields: Vec<usize>,
}

/// The values that one pair of fields gives: the registers of the source's and of the target's,
/// and which of the target's fields a result goes to.
#[derive(Clone, Copy)]
struct Pair {
    a: Reg,
    b: Reg,
    field: usize,
}

/// Writes the code that executes one kind in one role.
pub(super) struct Handler<'a> {
    pub masm: &'a mut Masm,
    pub target: &'a Target,
    pub role: Role,
    /// Where to go when the warrior's last process dies.
    pub dead: Label,
    /// Where to end the turn after replacing the instruction of the next step.
    pub reload: Label,
}

fn is_whole_move(kind: Kind) -> bool {
    kind.opcode == Opcode::Mov && kind.modifier == Modifier::I
}

/// What a kind needs of its source and of its target.
fn needs(kind: Kind) -> (Needs, Needs) {
    use Opcode::*;
    let (mut source, mut target) = (Needs::default(), Needs::default());
    source.read = !matches!(kind.opcode, Dat | Nop);
    target.read = !matches!(kind.opcode, Dat | Nop | Jmp | Spl | Mov | Ldp);
    target.write = matches!(kind.opcode, Mov | Add | Sub | Mul | Div | Mod | Djn | Ldp);
    let (from, to) = pairs(kind.modifier).iter().copied().unzip();
    if !matches!(kind.opcode, Dat | Nop | Jmp | Spl | Jmz | Jmn | Djn) {
        source.fields = from;
    }
    if target.read {
        target.fields = to;
    }
    (source, target)
}

impl Handler<'_> {
    /// Executes a [folded](Kind::folded) kind, and queues what follows it.
    pub fn execute(mut self, kind: Kind) {
        self.mark(Mark::Executed, self.pc());
        let (source, target) = self.operands(kind);
        let (mut source_needs, target_needs) = needs(kind);
        let (from, to) = (source.read, target.write);

        // A source that is not stepped has seldom just been written, which would stall a wide load.
        let is_bomb = matches!(
            Addressing::of(kind.a_mode).0,
            Addressing::Direct | Addressing::Indirect
        );
        if is_whole_move(kind) && is_bomb && self.masm.has_vectors() {
            source_needs.fields.clear();
            self.evaluate(source, &source_needs);
            self.masm.pick_up(from);
            self.evaluate(target, &target_needs);
            self.masm.put_down(from, to);
            return self.end_copy(to);
        }

        self.evaluate(source, &source_needs);
        let is_imp = (kind.a_mode, kind.b_mode) == (Mode::Immediate, Mode::AIndirect);
        if is_whole_move(kind) && is_imp && !self.target.has_limits() {
            self.aim_imp(source, target);
        } else {
            self.evaluate(target, &target_needs);
        }

        let pair = |&(from, to): &(usize, usize)| Pair {
            a: source.fields[from],
            b: target.fields[to],
            field: to,
        };
        let pairs: Vec<_> = pairs(kind.modifier).iter().map(pair).collect();
        match kind.opcode {
            Opcode::Dat => self.masm.die(self.role, self.dead),
            Opcode::Nop => self.go_on(),
            Opcode::Jmp => self.masm.queue(self.role, from),
            Opcode::Spl => {
                self.masm.add_constant(Reg::Temp, self.pc(), 1);
                self.masm.split(self.role, Reg::Temp, from);
            }
            Opcode::Mov => self.copy(kind, &pairs, source, to),
            Opcode::Add | Opcode::Sub => self.add_or_subtract(kind, &pairs, from, target),
            Opcode::Mul | Opcode::Div | Opcode::Mod => {
                self.multiply_or_divide(kind, &pairs, from, target);
            }
            Opcode::Jmz | Opcode::Jmn | Opcode::Djn => {
                self.test_and_jump(kind, &pairs, from, target);
            }
            Opcode::Cmp | Opcode::Seq | Opcode::Sne => {
                self.skip_by_likeness(kind, &pairs, from, target.read);
            }
            Opcode::Slt => self.skip_if_less(&pairs, from, target.read),
            Opcode::Ldp | Opcode::Stp => self.use_pspace(kind, pairs[0], from, target),
        }
    }

    fn pc(&self) -> Reg {
        Reg::Pc(self.role.index())
    }

    /// Gives each operand its registers.
    fn operands(&mut self, kind: Kind) -> (Operand, Operand) {
        let operand = |mode, field, read, spare, fields| {
            let (read, write) = match mode {
                Mode::Immediate => (self.pc(), self.pc()),
                _ if self.target.has_limits() => (read, spare),
                _ => (read, read),
            };
            Operand {
                mode,
                number: (mode != Mode::Immediate).then_some(field),
                read,
                write,
                fields,
            }
        };
        let source_fields = [Reg::Field(0), Reg::Field(1)];
        let target_fields = [Reg::Field(2), Reg::Next(self.role.index())];
        // Its pointer is done with before the target's fields are loaded.
        let source = operand(kind.a_mode, A, Reg::From, target_fields[A], source_fields);
        let mut target = operand(kind.b_mode, B, Reg::To, Reg::Written, target_fields);
        // The source may step the B-number, which counts as it was before.
        if matches!(kind.a_mode, Mode::BPredecrement | Mode::BPostincrement) {
            self.load_number(target, target.write);
            target.number = None;
        }
        (source, target)
    }

    /// Gives the register that holds an operand's number, which is the `wanted` one if it is still to be
    /// loaded.
    fn load_number(&mut self, operand: Operand, wanted: Reg) -> Reg {
        let Some(field) = operand.number else {
            return operand.write;
        };
        self.masm.load(wanted, self.pc(), field);
        wanted
    }

    /// Turns an operand's number into what is needed of it, with its decrement or increment.
    fn evaluate(&mut self, operand: Operand, needs: &Needs) {
        let Target {
            size,
            read_limit,
            write_limit,
            ..
        } = *self.target;
        let (addressing, field) = Addressing::of(operand.mode);
        let pointer = operand.write;
        // The cell that holds the pointer. One that is stepped must be writable.
        let near = Reg::Temp;
        let is_stepped = matches!(
            addressing,
            Addressing::Predecrement | Addressing::Postincrement
        );
        let number = self.load_number(operand, if is_stepped { near } else { pointer });
        let mut read_pointer = pointer;
        match addressing {
            Addressing::Immediate | Addressing::Direct => {}
            // For writing, the pointer counts from where the number would have led unfolded.
            Addressing::Indirect if needs.write && read_limit < size => {
                self.fold(near, pointer, read_limit);
                self.masm.subtract(pointer, near);
                self.masm.load(near, near, field);
                self.masm.add(pointer, near);
                read_pointer = near;
            }
            Addressing::Indirect => {
                self.fold(pointer, pointer, read_limit);
                self.masm.load(pointer, pointer, field);
            }
            Addressing::Predecrement | Addressing::Postincrement => {
                self.fold(near, number, write_limit);
                self.masm.load(pointer, near, field);
                self.mark(Mark::Written, near);
            }
        }
        if addressing == Addressing::Predecrement {
            self.masm.decrement(pointer);
            self.masm.store(near, field, pointer);
        }
        let is_own_cell = addressing == Addressing::Immediate;
        if needs.read && !is_own_cell {
            self.fold(operand.read, read_pointer, read_limit);
        }
        for &wanted in &needs.fields {
            self.masm.load(operand.fields[wanted], operand.read, wanted);
        }
        if addressing == Addressing::Postincrement {
            self.masm.store_successor(near, field, pointer);
        }
        if needs.write && !is_own_cell {
            self.fold(pointer, pointer, write_limit);
        }
    }

    fn fold(&mut self, folded: Reg, address: Reg, limit: u32) {
        match limit < self.target.size {
            true => self.masm.fold(folded, address, self.pc(), limit),
            false => self.masm.copy(folded, address),
        }
    }

    /// Evaluates the target of `mov.i #step, *0`. Each step of such an imp waits for the one before,
    /// so it pays to see that the pointer is the cell itself, whose A-field is already loaded.
    fn aim_imp(&mut self, source: Operand, target: Operand) {
        let done = self.masm.label();
        self.load_number(target, Reg::Temp);
        self.masm.copy(target.write, source.fields[A]);
        self.masm.compare(&[(Reg::Temp, self.pc())]);
        self.masm.jump_if(Equal, done);
        self.masm.load(target.write, Reg::Temp, A);
        self.masm.bind(done);
    }

    /// A field holds an address, so it moves by as far as it is copied.
    fn copy(&mut self, kind: Kind, pairs: &[Pair], source: Operand, to: Reg) {
        let fields: Vec<_> = pairs.iter().map(|pair| pair.a).collect();
        self.masm.rebase(&fields, source.read, to);
        if kind.modifier == Modifier::I {
            self.masm.replace(to, source.fields, source.read);
            return self.end_copy(to);
        }
        for pair in pairs {
            self.masm.store(to, pair.field, pair.a);
        }
        self.mark(Mark::Written, to);
        self.go_on();
    }

    /// Ends the turn by another way if the cell that was replaced is the next step's.
    fn end_copy(&mut self, to: Reg) {
        self.mark(Mark::Written, to);
        self.go_on();
        if self.role != Role::Alone {
            self.masm
                .compare(&[(to, Reg::Pc(self.role.next().index()))]);
            self.masm.jump_if(Equal, self.reload);
        }
    }

    fn add_or_subtract(&mut self, kind: Kind, pairs: &[Pair], from: Reg, target: Operand) {
        for &Pair { a, b, field } in pairs {
            if target.read != target.write {
                self.masm.rebase(&[b], target.read, target.write);
            }
            match kind.opcode {
                Opcode::Add => self.masm.rebase(&[b], from, a),
                _ => self.masm.rebase(&[b], a, from),
            }
            self.masm.store(target.write, field, b);
        }
        self.mark(Mark::Written, target.write);
        self.go_on();
    }

    fn multiply_or_divide(&mut self, kind: Kind, pairs: &[Pair], from: Reg, target: Operand) {
        for &Pair { a, b, field } in pairs {
            let unwritten = self.masm.label();
            self.masm.subtract(a, from);
            self.masm.subtract(b, target.read);
            if kind.opcode == Opcode::Mul {
                self.masm.multiply(b, a);
            } else {
                self.jump_if_zero(a, unwritten);
                self.masm.divide(b, a, kind.opcode == Opcode::Mod);
            }
            self.write_value(target.write, field, b);
            self.masm.bind(unwritten);
        }
        if kind.opcode == Opcode::Mul {
            return self.go_on();
        }
        let (dies, done) = (self.masm.label(), self.masm.label());
        for pair in pairs {
            self.jump_if_zero(pair.a, dies);
        }
        self.go_on();
        self.masm.jump(done);
        self.masm.bind(dies);
        self.masm.die(self.role, self.dead);
        self.masm.bind(done);
    }

    /// Jumps and skips are real branches. With a conditional move, a scanner's every turn would wait for
    /// the reads of the one before.
    fn test_and_jump(&mut self, kind: Kind, pairs: &[Pair], from: Reg, target: Operand) {
        if kind.opcode == Opcode::Djn {
            // Otherwise the field that was read is the one that is in the core.
            let is_stale = target.read != target.write
                || Addressing::of(kind.b_mode).0 == Addressing::Postincrement;
            for &Pair { b, field, .. } in pairs {
                self.masm.decrement(b);
                if is_stale {
                    self.masm.load(Reg::Temp, target.write, field);
                    self.masm.decrement(Reg::Temp);
                }
                let stored = if is_stale { Reg::Temp } else { b };
                self.masm.store(target.write, field, stored);
            }
            self.mark(Mark::Written, target.write);
        }
        self.masm.copy(Reg::From, from);
        // A field is 0 when it points at its own cell.
        let tests: Vec<_> = pairs.iter().map(|pair| (pair.b, target.read)).collect();
        self.masm.compare(&tests);
        let stays = if kind.opcode == Opcode::Jmz {
            NotEqual
        } else {
            Equal
        };
        self.masm.set_rarely(stays, Reg::From, self.pc(), 1);
        self.masm.queue(self.role, Reg::From);
    }

    fn skip_by_likeness(&mut self, kind: Kind, pairs: &[Pair], from: Reg, to: Reg) {
        let fields: Vec<_> = pairs.iter().map(|pair| pair.a).collect();
        self.masm.rebase(&fields, from, to);
        let mut tests: Vec<_> = pairs.iter().map(|pair| (pair.a, pair.b)).collect();
        if kind.modifier == Modifier::I {
            self.masm.load_kind(Reg::Temp, from);
            self.masm.load_kind(Reg::From, to);
            tests.push((Reg::Temp, Reg::From));
        }
        let done = self.masm.label();
        self.masm.compare(&tests);
        self.masm.add_constant(Reg::To, self.pc(), 2);
        let skips = if kind.opcode == Opcode::Sne {
            NotEqual
        } else {
            Equal
        };
        self.masm.jump_if(skips, done);
        self.masm.add_constant(Reg::To, self.pc(), 1);
        self.masm.bind(done);
        self.masm.queue(self.role, Reg::To);
    }

    fn skip_if_less(&mut self, pairs: &[Pair], from: Reg, to: Reg) {
        let done = self.masm.label();
        self.masm.add_constant(Reg::Temp, self.pc(), 1);
        for &Pair { a, b, .. } in pairs {
            self.masm.subtract(a, from);
            self.masm.subtract(b, to);
            self.masm.compare(&[(a, b)]);
            self.masm.jump_if(AtLeast, done);
        }
        self.masm.add_constant(Reg::Temp, self.pc(), 2);
        self.masm.bind(done);
        self.masm.queue(self.role, Reg::Temp);
    }

    fn use_pspace(&mut self, kind: Kind, Pair { a, b, field }: Pair, from: Reg, target: Operand) {
        self.masm.subtract(a, from);
        if kind.opcode == Opcode::Ldp {
            self.masm.load_pspace(self.role, a);
            self.write_value(target.write, field, a);
        } else {
            self.masm.subtract(b, target.read);
            self.masm.store_pspace(self.role, b, a);
        }
        self.go_on();
    }

    /// Makes a field hold the value that Redcode is to see there.
    fn write_value(&mut self, address: Reg, field: usize, value: Reg) {
        self.masm.add(value, address);
        self.masm.store(address, field, value);
        self.mark(Mark::Written, address);
    }

    fn mark(&mut self, mark: Mark, address: Reg) {
        if self.target.counts_activity {
            self.masm.mark(self.role, mark, address);
        }
    }

    fn jump_if_zero(&mut self, register: Reg, label: Label) {
        self.masm.compare_constant(register, 0);
        self.masm.jump_if(Equal, label);
    }

    fn go_on(&mut self) {
        self.masm.add_constant(Reg::Temp, self.pc(), 1);
        self.masm.queue(self.role, Reg::Temp);
    }
}
