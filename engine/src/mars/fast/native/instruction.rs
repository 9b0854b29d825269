//! The code of one kind of instruction, on fields that hold addresses.

use std::mem::offset_of;

use dynasmrt::{DynamicLabel, DynasmApi, DynasmLabelApi};
use ferromars_asm::mars::{Mode, Modifier, Opcode};

use super::Frame;
use super::emit::{
    COUNT, Code, Detour, FRAME, PC, RANK, STRIDE, ZERO, slot_offset, uses_vectors, x64,
};
use crate::mars::Rules;
use crate::mars::fast::cell::{A, B};
use crate::mars::fast::kind::Kind;

const RAX: u8 = 0;
const RCX: u8 = 1;
const RDX: u8 = 2;
const RBP: u8 = 5;
const RSI: u8 = 6;
const R14: u8 = 14;
const R15: u8 = 15;

/// The registers of an evaluated operand: its address, and the fields that were there.
#[derive(Clone, Copy)]
struct Operand {
    address: u8,
    fields: [u8; 2],
}

pub(super) struct Turn<'a> {
    pub code: &'a mut Code,
    pub detours: &'a mut Vec<Detour>,
    pub rules: &'a Rules,
    pub seat: usize,
    /// Where to go when the warrior's last process dies.
    pub dead: DynamicLabel,
    /// Where to end the turn after replacing the other warrior's next instruction.
    pub reload: DynamicLabel,
}

/// The offset of a field in a cell.
fn offset(field: usize) -> i32 {
    2 * field as i32
}

/// The pairs that a modifier selects: a field of the source, and one of the target.
fn pairs(modifier: Modifier) -> &'static [(usize, usize)] {
    match modifier {
        Modifier::A => &[(A, A)],
        Modifier::B => &[(B, B)],
        Modifier::AB => &[(A, B)],
        Modifier::BA => &[(B, A)],
        Modifier::F | Modifier::I => &[(A, A), (B, B)],
        Modifier::X => &[(A, B), (B, A)],
    }
}

impl Turn<'_> {
    /// Executes a [folded](Kind::folded) kind, and queues what follows it.
    pub fn execute(mut self, kind: Kind) {
        use Opcode::*;
        let pc = PC[self.seat];
        let (opcode, pairs) = (kind.opcode, pairs(kind.modifier));
        let reads_source = !matches!(opcode, Dat | Nop | Jmp | Spl | Jmz | Jmn | Djn);
        let reads_target = !matches!(opcode, Dat | Nop | Jmp | Spl | Mov | Ldp);
        // The rank has done its work, so its register is free.
        let source = Operand {
            address: if kind.a_mode == Mode::Immediate {
                pc
            } else {
                RCX
            },
            fields: [R14, R15],
        };
        let target = Operand {
            address: if kind.b_mode == Mode::Immediate {
                pc
            } else {
                RBP
            },
            fields: [RSI, RANK[self.seat]],
        };
        for (operand, field) in [(source, A), (target, B)]
            .into_iter()
            .filter(|(operand, _)| operand.address != pc)
        {
            self.load(operand.address, pc, field);
        }
        // A source that is not stepped has seldom just been written, which would stall a wide load.
        let is_bomb = matches!(
            kind.a_mode,
            Mode::Direct | Mode::AIndirect | Mode::BIndirect
        );
        if (opcode, kind.modifier) == (Mov, Modifier::I) && is_bomb && uses_vectors(self.rules) {
            return self.copy_as_vector(kind, source, target);
        }
        self.evaluate(
            kind.a_mode,
            source,
            pairs.iter().filter(|_| reads_source).map(|pair| pair.0),
        );
        if let Kind {
            opcode: Mov,
            modifier: Modifier::I,
            a_mode: Mode::Immediate,
            b_mode: Mode::AIndirect,
        } = kind
        {
            self.aim_imp(source, target);
        } else {
            self.evaluate(
                kind.b_mode,
                target,
                pairs.iter().filter(|_| reads_target).map(|pair| pair.1),
            );
        }

        let values = || {
            pairs
                .iter()
                .map(|&(from, to)| (source.fields[from], target.fields[to], to))
        };
        let (from, to) = (source.address, target.address);
        match opcode {
            Dat => self.die(),
            Nop => self.go_on(),
            Jmp => self.queue(from),
            Spl => {
                // The child is written in any case, but the count stops at the process limit.
                let (count, slot) = (COUNT[self.seat], slot_offset(self.seat));
                self.go_on();
                x64!(self.code
                    ; mov [head + Rq(count) * 4 + slot + STRIDE], Rw(from)
                    ; cmp Rd(count), self.rules.processes as i32
                    ; adc Rd(count), 0
                );
            }
            Mov => {
                self.negative_difference(to, from);
                for (value, _, field) in values() {
                    self.add_difference(value);
                    self.store(to, field, value);
                }
                self.go_on();
                if kind.modifier == Modifier::I {
                    x64!(self.code
                        ; mov eax, [core + Rq(from) * 8 + 4]
                        ; mov [core + Rq(to) * 8 + 4], eax
                    );
                    self.notice_copy(to);
                }
            }
            Add | Sub => {
                for (a, b, field) in values() {
                    if opcode == Add {
                        self.negative_difference(a, from)
                    } else {
                        self.negative_difference(from, a)
                    }
                    self.add_difference(b);
                    self.store(to, field, b);
                }
                self.go_on();
            }
            Jmz | Jmn | Djn => {
                for (_, b, field) in values() {
                    if opcode == Djn {
                        self.decrement(b);
                        // Only a post-increment can have changed the field since it was read.
                        let is_stale =
                            matches!(kind.b_mode, Mode::APostincrement | Mode::BPostincrement);
                        if is_stale {
                            self.load(RAX, to, field);
                            self.decrement(RAX);
                        }
                        self.store(to, field, if is_stale { RAX } else { b });
                    }
                    // A field is 0 when it points at its own cell.
                    x64!(self.code; xor Rd(b), Rd(to));
                }
                self.merge(values().map(|(_, b, _)| b));
                self.jump_if_zero(opcode == Jmz, from);
            }
            Cmp | Seq | Sne => {
                self.negative_difference(to, from);
                for (a, b, _) in values() {
                    self.add_difference(a);
                    x64!(self.code; xor Rd(a), Rd(b));
                }
                let is_whole = kind.modifier == Modifier::I;
                if is_whole {
                    x64!(self.code; mov eax, [core + Rq(from) * 8 + 4]; xor eax, [core + Rq(to) * 8 + 4]);
                }
                self.merge(values().map(|(a, _, _)| a).chain(is_whole.then_some(RAX)));
                self.skip_if_zero(opcode != Sne);
            }
            Slt => {
                for (a, b, _) in values() {
                    self.make_relative(a, from);
                    self.make_relative(b, to);
                    x64!(self.code; cmp Rd(a), Rd(b); sbb Rd(a), Rd(a); inc Rd(a));
                }
                self.merge(values().map(|(a, _, _)| a));
                self.skip_if_zero(true);
            }
            Mul | Div | Mod => self.multiply_or_divide(opcode, values(), from, to),
            Ldp | Stp => {
                for (a, b, field) in values() {
                    self.make_relative(a, from);
                    if opcode == Ldp {
                        self.locate_in_pspace(a, b);
                        x64!(self.code; mov Rd(a), [rax]);
                        self.store_relative(to, field, a);
                    } else {
                        self.make_relative(b, to);
                        self.locate_in_pspace(b, RBP);
                        x64!(self.code; mov [rax], Rd(a));
                    }
                }
                self.go_on();
            }
        }
    }

    fn size(&self) -> i32 {
        self.rules.core_size as i32
    }

    /// Turns the operand's number, which is in its address register, into its address.
    fn evaluate(
        &mut self,
        mode: Mode,
        Operand { address, fields }: Operand,
        wanted: impl Iterator<Item = usize>,
    ) {
        let field = if matches!(
            mode,
            Mode::AIndirect | Mode::APredecrement | Mode::APostincrement
        ) {
            A
        } else {
            B
        };
        match mode {
            Mode::Immediate | Mode::Direct => {}
            Mode::AIndirect | Mode::BIndirect => self.load(address, address, field),
            _ => {
                x64!(self.code; mov eax, Rd(address));
                self.load(address, RAX, field);
            }
        }
        if matches!(mode, Mode::APredecrement | Mode::BPredecrement) {
            self.decrement(address);
            self.store(RAX, field, address);
        }
        wanted.for_each(|field| self.load(fields[field], address, field));
        if matches!(mode, Mode::APostincrement | Mode::BPostincrement) {
            x64!(self.code; lea edx, [Rq(address) + 1]);
            self.wrap_to_zero(RDX);
            self.store(RAX, field, RDX);
        }
    }

    /// `MOV.I`, which rebases both fields at once. Of a sum and its two neighbours a core apart,
    /// the least is the one in range.
    fn copy_as_vector(&mut self, kind: Kind, source: Operand, target: Operand) {
        const TO_BOTH_FIELDS: i8 = 0b11_11_00_00_u8 as i8;
        let (from, to) = (source.address, target.address);
        self.evaluate(kind.a_mode, source, std::iter::empty());
        x64!(self.code; vmovq xmm1, QWORD [core + Rq(from) * 8]);
        self.evaluate(kind.b_mode, target, std::iter::empty());
        x64!(self.code
            ; mov eax, Rd(to)
            ; sub eax, Rd(from)
            ; vmovd xmm0, eax
            ; vpshuflw xmm0, xmm0, TO_BOTH_FIELDS
            ; vpaddw xmm0, xmm0, xmm1
            ; vpaddw xmm1, xmm0, xmm7
            ; vpsubw xmm2, xmm0, xmm7
            ; vpminuw xmm0, xmm0, xmm1
            ; vpminuw xmm0, xmm0, xmm2
            ; vmovq QWORD [core + Rq(to) * 8], xmm0
        );
        self.go_on();
        self.notice_copy(to);
    }

    /// Ends the turn by another way if the cell at `address` is the other warrior's next.
    fn notice_copy(&mut self, address: u8) {
        x64!(self.code; cmp Rd(address), Rd(PC[1 - self.seat]); je =>self.reload);
    }

    /// Evaluates the target of `mov.i #step, *0`. Each step of such an imp waits for the one before,
    /// so it pays to see that the pointer is the cell itself, whose A-field is already loaded.
    fn aim_imp(&mut self, source: Operand, target: Operand) {
        let done = self.code.new_dynamic_label();
        x64!(self.code
            ; mov eax, Rd(target.address)
            ; mov Rd(target.address), Rd(source.fields[A])
            ; cmp eax, Rd(source.address)
            ; je =>done
        );
        self.load(target.address, RAX, A);
        x64!(self.code; =>done);
    }

    fn multiply_or_divide(
        &mut self,
        opcode: Opcode,
        values: impl Iterator<Item = (u8, u8, usize)> + Clone,
        from: u8,
        to: u8,
    ) {
        let (size, [dies, done]) = (self.size(), [(); 2].map(|()| self.code.new_dynamic_label()));
        for (a, b, field) in values.clone() {
            let unwritten = self.code.new_dynamic_label();
            self.make_relative(a, from);
            self.make_relative(b, to);
            x64!(self.code; mov eax, Rd(b); xor edx, edx);
            if opcode == Opcode::Mul {
                x64!(self.code; imul eax, Rd(a); mov Rd(b), size; div Rd(b));
            } else {
                x64!(self.code; test Rd(a), Rd(a); jz =>unwritten; div Rd(a));
            }
            x64!(self.code; mov Rd(b), Rd(if opcode == Opcode::Div { RAX } else { RDX }));
            self.store_relative(to, field, b);
            x64!(self.code; =>unwritten);
        }
        if opcode == Opcode::Mul {
            return self.go_on();
        }
        values.for_each(|(a, _, _)| x64!(self.code; test Rd(a), Rd(a); jz =>dies));
        self.go_on();
        x64!(self.code; jmp =>done; =>dies);
        self.die();
        x64!(self.code; =>done);
    }

    /// Points `rax` at the p-space cell with this number.
    fn locate_in_pspace(&mut self, number: u8, spare: u8) {
        let [bank, result] = [offset_of!(Frame, banks), offset_of!(Frame, results)]
            .map(|offset| (offset + 8 * self.seat) as i32);
        x64!(self.code
            ; mov eax, Rd(number)
            ; xor edx, edx
            ; mov Rd(spare), self.rules.pspace as i32
            ; div Rd(spare)
            ; mov Rq(spare), [rsp + FRAME]
            ; mov rax, [Rq(spare) + bank]
            ; lea rax, [rax + rdx * 4]
            ; test edx, edx
            ; cmovz rax, [Rq(spare) + result]
        );
    }

    fn load(&mut self, register: u8, address: u8, field: usize) {
        x64!(self.code; movzx Rd(register), WORD [core + Rq(address) * 8 + offset(field)]);
    }

    fn store(&mut self, address: u8, field: usize, register: u8) {
        x64!(self.code; mov [core + Rq(address) * 8 + offset(field)], Rw(register));
    }

    /// Whether a stepped pointer wraps so seldom that a branch beats a conditional move.
    fn wraps_rarely(&self) -> bool {
        self.size() >= 500
    }

    fn wrap_to_zero(&mut self, register: u8) {
        let size = self.size();
        x64!(self.code; cmp Rd(register), size);
        if self.wraps_rarely() {
            let (wraps, back) = self.detour(register, register, -size);
            x64!(self.code; je =>wraps; =>back);
        } else {
            x64!(self.code; cmove Rd(register), [rsp + ZERO]);
        }
    }

    fn decrement(&mut self, register: u8) {
        let size = self.size();
        if self.wraps_rarely() {
            let (wraps, back) = self.detour(register, register, size);
            x64!(self.code; sub Rd(register), 1; jb =>wraps; =>back);
        } else {
            x64!(self.code; mov edx, size - 1; sub Rd(register), 1; cmovb Rd(register), edx);
        }
    }

    /// Sets `edx` to `x - y` modulo the core size, less the core size.
    fn negative_difference(&mut self, x: u8, y: u8) {
        let size = self.size();
        x64!(self.code; mov edx, Rd(x); sub edx, Rd(y); lea eax, [rdx - size]; cmovae edx, eax);
    }

    /// Adds that difference to a register, modulo the core size. Its being negative saves a compare.
    fn add_difference(&mut self, register: u8) {
        let size = self.size();
        x64!(self.code; lea eax, [Rq(register) + rdx + size]; add Rd(register), edx; cmovnc Rd(register), eax);
    }

    /// Turns a field of the cell at `address` into the value that Redcode sees.
    fn make_relative(&mut self, register: u8, address: u8) {
        let size = self.size();
        x64!(self.code; sub Rd(register), Rd(address); lea eax, [Rq(register) + size]; cmovb Rd(register), eax);
    }

    fn store_relative(&mut self, address: u8, field: usize, register: u8) {
        let size = self.size();
        x64!(self.code; lea edx, [Rq(address) - size]);
        self.add_difference(register);
        self.store(address, field, register);
    }

    /// Sets the zero flag if all the registers are 0, given that it is right for the last of them.
    fn merge(&mut self, mut registers: impl Iterator<Item = u8>) {
        if let Some(first) = registers.next() {
            registers.for_each(|other| x64!(self.code; or Rd(first), Rd(other)));
        }
    }

    /// Jumps and skips are real branches. With a conditional move, a scanner's every turn would
    /// wait for the reads of the one before.
    fn jump_if_zero(&mut self, is_zero: bool, address: u8) {
        let (stays, back) = self.detour(RCX, PC[self.seat], 1);
        if address != RCX {
            x64!(self.code; mov ecx, Rd(address));
        }
        if is_zero {
            x64!(self.code; jnz =>stays; =>back)
        } else {
            x64!(self.code; jz =>stays; =>back)
        }
        self.queue(RCX);
    }

    fn skip_if_zero(&mut self, is_zero: bool) {
        let (pc, skips) = (PC[self.seat], self.code.new_dynamic_label());
        x64!(self.code; lea eax, [Rq(pc) + 2]);
        if is_zero {
            x64!(self.code; jz =>skips)
        } else {
            x64!(self.code; jnz =>skips)
        }
        x64!(self.code; lea eax, [Rq(pc) + 1]; =>skips);
        self.queue(RAX);
    }

    /// Gives the label of a new [`Detour`], and the one to which it comes back.
    fn detour(&mut self, register: u8, base: u8, offset: i32) -> (DynamicLabel, DynamicLabel) {
        let [start, back] = [(); 2].map(|()| self.code.new_dynamic_label());
        self.detours.push(Detour {
            start,
            back,
            register,
            base,
            offset,
        });
        (start, back)
    }

    fn go_on(&mut self) {
        x64!(self.code; lea eax, [Rq(PC[self.seat]) + 1]);
        self.queue(RAX);
    }

    fn queue(&mut self, register: u8) {
        let slot = slot_offset(self.seat);
        x64!(self.code; mov [head + Rq(COUNT[self.seat]) * 4 + slot], Rw(register));
    }

    fn die(&mut self) {
        x64!(self.code; sub Rd(COUNT[self.seat]), 1; jz =>self.dead);
    }
}
