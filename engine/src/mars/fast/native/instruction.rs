//! The code of one kind of instruction, on fields that hold addresses.

use std::mem::offset_of;

use dynasmrt::{DynamicLabel, DynasmApi, DynasmLabelApi};
use ferromars_asm::mars::{Mode, Modifier, Opcode};

use super::x64::{
    COUNT, Code, ColdPath, FRAME, Frame, PC, RANK, Target, ZERO, field_offset, slot_offset,
    uses_vectors, x64,
};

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

/// The values that one pair of fields gives: the registers of the source's and of the target's,
/// and which of the target's fields a result goes to.
#[derive(Clone, Copy)]
struct Pair {
    a: u8,
    b: u8,
    field: usize,
}

/// Writes the code that executes one kind for one seat.
pub(super) struct Handler<'a> {
    pub code: &'a mut Code,
    pub cold_paths: &'a mut Vec<ColdPath>,
    pub target: &'a Target,
    pub seat: usize,
    /// Where to go when the warrior's last process dies.
    pub dead: DynamicLabel,
    /// Where to end the turn after replacing the other warrior's next instruction.
    pub reload: DynamicLabel,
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

fn is_whole_move(kind: Kind) -> bool {
    kind.opcode == Opcode::Mov && kind.modifier == Modifier::I
}

impl Handler<'_> {
    /// Executes a [folded](Kind::folded) kind, and queues what follows it.
    pub fn execute(mut self, kind: Kind) {
        let (source, target) = self.load_numbers(kind);
        // A source that is not stepped has seldom just been written, which would stall a wide load.
        let is_bomb = matches!(
            kind.a_mode,
            Mode::Direct | Mode::AIndirect | Mode::BIndirect
        );
        if is_whole_move(kind) && is_bomb && uses_vectors(&self.target.rules) {
            return self.copy_as_vector(kind, source, target);
        }
        self.evaluate_both(kind, source, target);

        let pair = |&(from, to): &(usize, usize)| Pair {
            a: source.fields[from],
            b: target.fields[to],
            field: to,
        };
        let pairs: Vec<_> = pairs(kind.modifier).iter().map(pair).collect();
        let from = source.address;
        let to = target.address;
        match kind.opcode {
            Opcode::Dat => self.die(),
            Opcode::Nop => self.go_on(),
            Opcode::Jmp => self.queue(from),
            Opcode::Spl => self.split(from),
            Opcode::Mov => self.copy(kind, &pairs, from, to),
            Opcode::Add | Opcode::Sub => self.add_or_subtract(kind, &pairs, from, to),
            Opcode::Mul | Opcode::Div | Opcode::Mod => {
                self.multiply_or_divide(kind, &pairs, from, to)
            }
            Opcode::Jmz | Opcode::Jmn | Opcode::Djn => self.test_and_jump(kind, &pairs, from, to),
            Opcode::Cmp | Opcode::Seq | Opcode::Sne => self.compare(kind, &pairs, from, to),
            Opcode::Slt => self.skip_if_less(&pairs, from, to),
            Opcode::Ldp | Opcode::Stp => self.use_pspace(kind, &pairs, from, to),
        }
    }

    /// Gives each operand its registers, and loads its number before either can change the cell.
    fn load_numbers(&mut self, kind: Kind) -> (Operand, Operand) {
        let pc = PC[self.seat];
        let mut source = Operand {
            address: pc,
            fields: [R14, R15],
        };
        // The rank has done its work, so its register is free.
        let mut target = Operand {
            address: pc,
            fields: [RSI, RANK[self.seat]],
        };
        if kind.a_mode != Mode::Immediate {
            source.address = RCX;
            self.load(RCX, pc, A);
        }
        if kind.b_mode != Mode::Immediate {
            target.address = RBP;
            self.load(RBP, pc, B);
        }
        (source, target)
    }

    /// Finds both addresses, and loads only those fields that the opcode reads.
    fn evaluate_both(&mut self, kind: Kind, source: Operand, target: Operand) {
        use Opcode::*;
        let pairs = pairs(kind.modifier);
        let reads_source = !matches!(kind.opcode, Dat | Nop | Jmp | Spl | Jmz | Jmn | Djn);
        let reads_target = !matches!(kind.opcode, Dat | Nop | Jmp | Spl | Mov | Ldp);
        let source_pairs = if reads_source { pairs } else { &[] };
        let target_pairs = if reads_target { pairs } else { &[] };

        self.evaluate(
            kind.a_mode,
            source,
            source_pairs.iter().map(|&(from, _)| from),
        );
        if is_whole_move(kind) && kind.a_mode == Mode::Immediate && kind.b_mode == Mode::AIndirect {
            self.aim_imp(source, target);
        } else {
            self.evaluate(kind.b_mode, target, target_pairs.iter().map(|&(_, to)| to));
        }
    }

    /// The child is written in any case, but the count stops at the process limit.
    fn split(&mut self, child: u8) {
        let count = COUNT[self.seat];
        self.go_on();
        self.queue_at(self.target.stride(), child);
        x64!(self.code
            ; cmp Rd(count), self.target.rules.processes as i32
            ; adc Rd(count), 0
        );
    }

    /// A field holds an address, so it moves by as far as it is copied.
    fn copy(&mut self, kind: Kind, pairs: &[Pair], from: u8, to: u8) {
        self.negative_difference(to, from);
        for &Pair { a, field, .. } in pairs {
            self.add_difference(a);
            self.store(to, field, a);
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

    fn add_or_subtract(&mut self, kind: Kind, pairs: &[Pair], from: u8, to: u8) {
        for &Pair { a, b, field } in pairs {
            if kind.opcode == Opcode::Add {
                self.negative_difference(a, from);
            } else {
                self.negative_difference(from, a);
            }
            self.add_difference(b);
            self.store(to, field, b);
        }
        self.go_on();
    }

    fn test_and_jump(&mut self, kind: Kind, pairs: &[Pair], from: u8, to: u8) {
        // Only a post-increment can have changed the field since it was read.
        let is_stale = matches!(kind.b_mode, Mode::APostincrement | Mode::BPostincrement);
        for &Pair { b, field, .. } in pairs {
            if kind.opcode == Opcode::Djn {
                self.decrement(b);
                if is_stale {
                    self.load(RAX, to, field);
                    self.decrement(RAX);
                }
                self.store(to, field, if is_stale { RAX } else { b });
            }
            // A field is 0 when it points at its own cell.
            x64!(self.code; xor Rd(b), Rd(to));
        }
        self.merge(pairs.iter().map(|pair| pair.b));
        self.jump_if_zero(kind.opcode == Opcode::Jmz, from);
    }

    fn compare(&mut self, kind: Kind, pairs: &[Pair], from: u8, to: u8) {
        self.negative_difference(to, from);
        for &Pair { a, b, .. } in pairs {
            self.add_difference(a);
            x64!(self.code; xor Rd(a), Rd(b));
        }
        let compares_kinds = kind.modifier == Modifier::I;
        if compares_kinds {
            x64!(self.code
                ; mov eax, [core + Rq(from) * 8 + 4]
                ; xor eax, [core + Rq(to) * 8 + 4]
            );
        }
        self.merge(
            pairs
                .iter()
                .map(|pair| pair.a)
                .chain(compares_kinds.then_some(RAX)),
        );
        self.skip_if_zero(kind.opcode != Opcode::Sne);
    }

    fn skip_if_less(&mut self, pairs: &[Pair], from: u8, to: u8) {
        for &Pair { a, b, .. } in pairs {
            self.make_relative(a, from);
            self.make_relative(b, to);
            // This leaves 0 if a < b, and otherwise 1.
            x64!(self.code; cmp Rd(a), Rd(b); sbb Rd(a), Rd(a); inc Rd(a));
        }
        self.merge(pairs.iter().map(|pair| pair.a));
        self.skip_if_zero(true);
    }

    fn use_pspace(&mut self, kind: Kind, pairs: &[Pair], from: u8, to: u8) {
        for &Pair { a, b, field } in pairs {
            self.make_relative(a, from);
            if kind.opcode == Opcode::Ldp {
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

    fn size(&self) -> i32 {
        self.target.rules.core_size as i32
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
        for field in wanted {
            self.load(fields[field], address, field);
        }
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
        let from = source.address;
        let to = target.address;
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
        if self.target.seats == 2 {
            x64!(self.code; cmp Rd(address), Rd(PC[1 - self.seat]); je =>self.reload);
        }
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

    fn multiply_or_divide(&mut self, kind: Kind, pairs: &[Pair], from: u8, to: u8) {
        let opcode = kind.opcode;
        let size = self.size();
        for &Pair { a, b, field } in pairs {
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
        let dies = self.code.new_dynamic_label();
        let done = self.code.new_dynamic_label();
        for &Pair { a, .. } in pairs {
            x64!(self.code; test Rd(a), Rd(a); jz =>dies);
        }
        self.go_on();
        x64!(self.code; jmp =>done; =>dies);
        self.die();
        x64!(self.code; =>done);
    }

    /// Points `rax` at the p-space cell with this number.
    fn locate_in_pspace(&mut self, number: u8, spare: u8) {
        let bank = (offset_of!(Frame, banks) + 8 * self.seat) as i32;
        let result = (offset_of!(Frame, results) + 8 * self.seat) as i32;
        x64!(self.code
            ; mov eax, Rd(number)
            ; xor edx, edx
            ; mov Rd(spare), self.target.rules.pspace as i32
            ; div Rd(spare)
            ; mov Rq(spare), [rsp + FRAME]
            ; mov rax, [Rq(spare) + bank]
            ; lea rax, [rax + rdx * 4]
            ; test edx, edx
            ; cmovz rax, [Rq(spare) + result]
        );
    }

    fn load(&mut self, register: u8, address: u8, field: usize) {
        x64!(self.code; movzx Rd(register), WORD [core + Rq(address) * 8 + field_offset(field)]);
    }

    fn store(&mut self, address: u8, field: usize, register: u8) {
        x64!(self.code; mov [core + Rq(address) * 8 + field_offset(field)], Rw(register));
    }

    /// Whether a stepped pointer wraps so seldom that a branch beats a conditional move.
    fn wraps_rarely(&self) -> bool {
        self.size() >= 500
    }

    fn wrap_to_zero(&mut self, register: u8) {
        let size = self.size();
        x64!(self.code; cmp Rd(register), size);
        if self.wraps_rarely() {
            let (wraps, back) = self.cold_path(register, register, -size);
            x64!(self.code; je =>wraps; =>back);
        } else {
            x64!(self.code; cmove Rd(register), [rsp + ZERO]);
        }
    }

    fn decrement(&mut self, register: u8) {
        let size = self.size();
        if self.wraps_rarely() {
            let (wraps, back) = self.cold_path(register, register, size);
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
            for other in registers {
                x64!(self.code; or Rd(first), Rd(other));
            }
        }
    }

    /// Jumps and skips are real branches. With a conditional move, a scanner's every turn would
    /// wait for the reads of the one before.
    fn jump_if_zero(&mut self, is_zero: bool, address: u8) {
        let (stays, back) = self.cold_path(RCX, PC[self.seat], 1);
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
        let pc = PC[self.seat];
        let skips = self.code.new_dynamic_label();
        x64!(self.code; lea eax, [Rq(pc) + 2]);
        if is_zero {
            x64!(self.code; jz =>skips)
        } else {
            x64!(self.code; jnz =>skips)
        }
        x64!(self.code; lea eax, [Rq(pc) + 1]; =>skips);
        self.queue(RAX);
    }

    /// Gives the label of a new [`ColdPath`], and the one to which it comes back.
    fn cold_path(&mut self, register: u8, base: u8, offset: i32) -> (DynamicLabel, DynamicLabel) {
        let start = self.code.new_dynamic_label();
        let back = self.code.new_dynamic_label();
        self.cold_paths.push(ColdPath {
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
        self.queue_at(0, register);
    }

    /// Writes an address this many bytes past the seat's first free slot.
    fn queue_at(&mut self, offset: i32, register: u8) {
        let count = COUNT[self.seat];
        let slot = slot_offset(self.seat) + offset;
        if self.target.seats == 2 {
            x64!(self.code; mov [head + Rq(count) * 8 + slot], Rd(register));
        } else {
            x64!(self.code; mov [head + Rq(count) * 4 + slot], Rd(register));
        }
    }

    fn die(&mut self) {
        x64!(self.code; sub Rd(COUNT[self.seat]), 1; jz =>self.dead);
    }
}
