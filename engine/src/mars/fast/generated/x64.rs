//! The back end for x86-64. `rdx` is its scratch register, and a copy of the frame lies at `rsp`.

use std::mem::{offset_of, transmute};

use dynasmrt::x64::X64Relocation;
use dynasmrt::{DynasmApi, DynasmLabelApi};

use super::masm::{ALIGNMENT, Buffer, Condition, Label, MacroAssembler, Reg};
use super::target::{Divisor, Frame, Role, Target};
use crate::mars::fast::cell::Packing;
use crate::mars::fast::kind::{A, B};
use crate::mars::fast::queues::{Lane, Mark, SLOT};

macro_rules! x64 {
    ($masm:expr; $($line:tt)*) => {
        dynasmrt::dynasm!($masm.buffer.code; .arch x64; .alias core, rdi; .alias head, rbx; $($line)*)
    };
}

const RDX: u8 = 2;
/// In a [plain](Target::is_plain) match these hold the reaches. In any other, the first holds the
/// frame's lane, and the second is [`Reg::Written`].
const REACH: [u8; 2] = [8, 9];
const LANE: u8 = REACH[0];

/// A zero lies on the stack after the frame.
const ZERO: i8 = size_of::<Frame>() as i8;
const STACK: i32 = ZERO as i32 + 8;

fn number(register: Reg) -> u8 {
    match register {
        Reg::Temp => 0,
        Reg::Scratch => RDX,
        Reg::From => 1,
        Reg::To => 5,
        Reg::Written => REACH[1],
        Reg::Pc(index) => [10, 11][index],
        Reg::Next(index) => [12, 13][index],
        Reg::Field(index) => [14, 15, 6][index],
    }
}

/// The bytes from the head to a role's slot.
fn slot(role: Role) -> i8 {
    (Masm::lag(role) * SLOT) as i8
}

pub(super) struct Masm {
    buffer: Buffer<X64Relocation>,
    target: Target,
    size: i32,
}

impl Masm {
    /// The register and the offset at which a role's lane has the field at `offset`.
    fn in_lane(&mut self, role: Role, offset: usize) -> (u8, i32) {
        let offset = (self.target.lane_offset(role) + offset) as i32;
        if !self.target.is_plain() {
            return (LANE, offset);
        }
        x64!(self; mov rdx, [BYTE rsp + offset_of!(Frame, lane) as i8]);
        (RDX, offset)
    }

    /// A register that holds a role's reach.
    fn reach(&mut self, role: Role) -> u8 {
        if self.target.is_plain() {
            return REACH[role.index()];
        }
        let (lane, reach) = self.in_lane(role, offset_of!(Lane, reach));
        x64!(self; mov rdx, [BYTE Rq(lane) + reach as i8]);
        RDX
    }

    /// Whether a stepped pointer wraps so seldom that a branch beats a conditional move.
    fn wraps_rarely(&self) -> bool {
        self.size >= 500
    }

    /// Rounds `edx` down to a multiple of a constant.
    fn round_down(&mut self, divisor: &Divisor) {
        x64!(self
            ; imul rdx, rdx, divisor.multiplier as i32
            ; shr rdx, divisor.shift as i8
            ; imul edx, edx, divisor.value as i32
        );
    }

    /// Points `rax` at the p-space cell with this number, which it reduces.
    fn locate_in_pspace(&mut self, role: Role, cell: u8) {
        x64!(self; mov edx, Rd(cell));
        self.round_down(&Divisor::new(self.target.pspace));
        let (bank, result) = (
            offset_of!(Lane, memory.bank),
            offset_of!(Lane, memory.result),
        );
        x64!(self; sub Rd(cell), edx);
        let (lane, start) = self.in_lane(role, 0);
        x64!(self
            ; mov rax, [Rq(lane) + start + bank as i32]
            ; lea rax, [rax + Rq(cell) * 4]
            ; cmovz rax, [Rq(lane) + start + result as i32]
        );
    }
}

impl MacroAssembler for Masm {
    type Relocation = X64Relocation;

    fn new(target: Target, buffer: Buffer<X64Relocation>) -> Self {
        Self {
            buffer,
            target,
            size: target.size as i32,
        }
    }

    fn buffer(&mut self) -> &mut Buffer<X64Relocation> {
        &mut self.buffer
    }

    unsafe fn call(code: *const u8, frame: &Frame) -> usize {
        // SAFETY: `enter` and `leave` follow this convention, on Windows too.
        unsafe { transmute::<*const u8, extern "sysv64" fn(&Frame) -> usize>(code)(frame) }
    }

    fn enter(&mut self) {
        self.landing_pad();
        x64!(self; push rbx; push rbp; push r12; push r13; push r14; push r15; sub rsp, STACK);
        for word in (0..ZERO).step_by(8) {
            x64!(self; mov rax, [BYTE rdi + word]; mov [BYTE rsp + word], rax);
        }
        let pcs = offset_of!(Frame, pcs) as i8;
        x64!(self
            ; mov DWORD [BYTE rsp + ZERO], 0
            ; mov core, [BYTE rsp + offset_of!(Frame, core) as i8]
            ; mov head, [BYTE rsp + offset_of!(Frame, head) as i8]
            ; mov Rq(LANE), [BYTE rsp + offset_of!(Frame, lane) as i8]
            ; mov Rq(number(Reg::Pc(0))), [BYTE rsp + pcs]
            ; mov Rq(number(Reg::Pc(1))), [BYTE rsp + pcs + 8]
        );
        for role in self.target.reach_keepers() {
            let (lane, reach) = self.in_lane(role, offset_of!(Lane, reach));
            x64!(self; mov Rq(REACH[role.index()]), [Rq(lane) + reach]);
        }
        if self.has_vectors() {
            x64!(self; mov eax, self.size * 0x1_0001; vmovd xmm7, eax);
        }
        x64!(self; mov rax, [BYTE rsp + offset_of!(Frame, role) as i8]);
    }

    fn leave(&mut self) {
        for role in self.target.reach_keepers() {
            let (lane, reach) = self.in_lane(role, offset_of!(Lane, reach));
            x64!(self; mov [Rq(lane) + reach], Rq(REACH[role.index()]));
        }
        x64!(self
            ; mov rax, head
            ; add rsp, STACK
            ; pop r15; pop r14; pop r13; pop r12; pop rbp; pop rbx
            ; ret
        );
    }

    fn landing_pad(&mut self) {
        // `endbr64`, which to older processors is a `nop`.
        self.buffer.code.extend([0xf3, 0x0f, 0x1e, 0xfa]);
    }

    fn bind(&mut self, label: Label) {
        x64!(self; =>label);
    }

    fn jump(&mut self, label: Label) {
        x64!(self; jmp =>label);
    }

    fn jump_to_handler(&mut self, role: Role) {
        x64!(self; jmp Rq(number(Reg::Next(role.index()))));
    }

    fn compare_constant(&mut self, register: Reg, constant: u32) {
        x64!(self; cmp Rd(number(register)), constant as i32);
    }

    fn compare(&mut self, pairs: &[(Reg, Reg)]) {
        let (first, other) = (number(pairs[0].0), number(pairs[0].1));
        if pairs.len() == 1 {
            return x64!(self; cmp Rd(first), Rd(other));
        }
        x64!(self; xor Rd(first), Rd(other));
        for &(x, y) in &pairs[1..] {
            x64!(self; xor Rd(number(x)), Rd(number(y)); or Rd(first), Rd(number(x)));
        }
    }

    fn jump_if(&mut self, condition: Condition, label: Label) {
        match condition {
            Condition::Equal => x64!(self; je =>label),
            Condition::NotEqual => x64!(self; jne =>label),
            Condition::AtLeast => x64!(self; jae =>label),
        }
    }

    fn copy(&mut self, to: Reg, from: Reg) {
        if to != from {
            x64!(self; mov Rd(number(to)), Rd(number(from)));
        }
    }

    fn add_constant(&mut self, sum: Reg, base: Reg, offset: i32) {
        let (sum, base) = (number(sum), number(base));
        match i8::try_from(offset) {
            Ok(small) => x64!(self; lea Rd(sum), [BYTE Rq(base) + small]),
            Err(_) => x64!(self; lea Rd(sum), [Rq(base) + offset]),
        }
    }

    fn add(&mut self, register: Reg, other: Reg) {
        let register = number(register);
        x64!(self
            ; add Rd(register), Rd(number(other))
            ; mov edx, Rd(register)
            ; sub edx, self.size
            ; cmovae Rd(register), edx
        );
    }

    fn subtract(&mut self, register: Reg, other: Reg) {
        let register = number(register);
        x64!(self
            ; sub Rd(register), Rd(number(other))
            ; lea edx, [Rq(register) + self.size]
            ; cmovb Rd(register), edx
        );
    }

    fn decrement(&mut self, register: Reg) {
        let own = number(register);
        if self.wraps_rarely() {
            let (wraps, back) = self.cold_path(register, register, self.size);
            x64!(self; sub Rd(own), 1; jb =>wraps; =>back);
        } else {
            x64!(self; mov edx, self.size - 1; sub Rd(own), 1; cmovb Rd(own), edx);
        }
    }

    fn rebase(&mut self, fields: &[Reg], from: Reg, to: Reg) {
        // The distance is taken less the core size. Its being negative saves a compare for each field.
        x64!(self
            ; mov edx, Rd(number(to))
            ; sub edx, Rd(number(from))
            ; lea eax, [rdx - self.size]
            ; cmovae edx, eax
        );
        for field in fields.iter().copied().map(number) {
            x64!(self
                ; lea eax, [Rq(field) + rdx + self.size]
                ; add Rd(field), edx
                ; cmovnc Rd(field), eax
            );
        }
    }

    fn multiply(&mut self, register: Reg, other: Reg) {
        let register = number(register);
        x64!(self
            ; mov eax, Rd(register)
            ; mul Rd(number(other))
            ; mov Rd(register), self.size
            ; div Rd(register)
            ; mov Rd(register), edx
        );
    }

    fn divide(&mut self, register: Reg, divisor: Reg, wants_remainder: bool) {
        let result = if wants_remainder {
            Reg::Scratch
        } else {
            Reg::Temp
        };
        x64!(self
            ; mov eax, Rd(number(register))
            ; xor edx, edx
            ; div Rd(number(divisor))
            ; mov Rd(number(register)), Rd(number(result))
        );
    }

    fn fold(&mut self, folded: Reg, address: Reg, pc: Reg, width: u32) {
        let behind = (width - 1 - width / 2) as i32;
        x64!(self; lea edx, [Rq(number(address)) + behind + self.size]; sub edx, Rd(number(pc)));
        self.round_down(&Divisor::new(width));
        self.copy(folded, address);
        let folded = number(folded);
        x64!(self
            ; sub Rd(folded), edx
            ; lea edx, [Rq(folded) + self.size]
            ; cmovb Rd(folded), edx
            ; mov edx, Rd(folded)
            ; add edx, self.size
            ; cmovb Rd(folded), edx
        );
    }

    fn load(&mut self, value: Reg, address: Reg, field: usize) {
        let (value, address) = (number(value), number(address));
        match (self.target.packing(), field) {
            (Packing::Narrow, _) => {
                x64!(self; movzx Rd(value), WORD [BYTE core + Rq(address) * 8 + 2 * field as i8]);
            }
            (Packing::Wide, A) => {
                x64!(self; mov Rd(value), [core + Rq(address) * 8]; and Rd(value), 0xff_ffff);
            }
            (Packing::Wide, _) => {
                x64!(self; mov Rq(value), [core + Rq(address) * 8]; shr Rq(value), 40);
            }
        }
    }

    fn store(&mut self, address: Reg, field: usize, value: Reg) {
        let (address, value) = (number(address), number(value));
        if self.target.packing() == Packing::Narrow {
            return x64!(self; mov [BYTE core + Rq(address) * 8 + 2 * field as i8], Rw(value));
        }
        x64!(self; mov edx, Rd(value));
        if field == A {
            x64!(self; xor edx, [core + Rq(address) * 8]; and edx, 0xff_ffff);
        } else {
            x64!(self; shl edx, 8; xor edx, [BYTE core + Rq(address) * 8 + 4]; shr edx, 8; shl rdx, 40);
        }
        x64!(self; xor [core + Rq(address) * 8], rdx);
    }

    fn store_successor(&mut self, address: Reg, field: usize, value: Reg) {
        x64!(self; lea edx, [BYTE Rq(number(value)) + 1]; cmp edx, self.size);
        if self.wraps_rarely() {
            self.set_rarely(Condition::Equal, Reg::Scratch, Reg::Scratch, -self.size);
        } else {
            x64!(self; cmove edx, [BYTE rsp + ZERO]);
        }
        self.store(address, field, Reg::Scratch);
    }

    fn load_kind(&mut self, kind: Reg, address: Reg) {
        let tag = (self.target.packing().first_tag_shift() / 8) as i8;
        x64!(self; movzx Rd(number(kind)), WORD [BYTE core + Rq(number(address)) * 8 + tag]);
    }

    fn replace(&mut self, to: Reg, fields: [Reg; 2], from: Reg) {
        if self.target.packing() == Packing::Narrow {
            self.store(to, A, fields[A]);
            self.store(to, B, fields[B]);
            return x64!(self
                ; mov eax, [BYTE core + Rq(number(from)) * 8 + 4]
                ; mov [BYTE core + Rq(number(to)) * 8 + 4], eax
            );
        }
        let [a, b] = fields.map(number);
        self.load_kind(Reg::Temp, from);
        x64!(self
            ; shl rax, 24
            ; shl Rq(b), 40
            ; or rax, Rq(a)
            ; or rax, Rq(b)
            ; mov [core + Rq(number(to)) * 8], rax
        );
    }

    fn has_vectors(&self) -> bool {
        self.target.suits_vectors() && is_x86_feature_detected!("avx")
    }

    fn pick_up(&mut self, from: Reg) {
        x64!(self; vmovq xmm1, QWORD [core + Rq(number(from)) * 8]);
    }

    fn put_down(&mut self, from: Reg, to: Reg) {
        const TO_BOTH_FIELDS: i8 = 0b11_11_00_00_u8 as i8;
        // `xmm7` holds the core size in both fields.
        x64!(self
            ; mov eax, Rd(number(to))
            ; sub eax, Rd(number(from))
            ; vmovd xmm0, eax
            ; vpshuflw xmm0, xmm0, TO_BOTH_FIELDS
            ; vpaddw xmm0, xmm0, xmm1
            ; vpaddw xmm1, xmm0, xmm7
            ; vpsubw xmm2, xmm0, xmm7
            ; vpminuw xmm0, xmm0, xmm1
            ; vpminuw xmm0, xmm0, xmm2
            ; vmovq QWORD [core + Rq(number(to)) * 8], xmm0
        );
    }

    fn load_pspace(&mut self, role: Role, register: Reg) {
        self.locate_in_pspace(role, number(register));
        x64!(self; mov Rd(number(register)), [rax]);
    }

    fn store_pspace(&mut self, role: Role, cell: Reg, value: Reg) {
        self.locate_in_pspace(role, number(cell));
        x64!(self; mov [rax], Rd(number(value)));
    }

    fn mark(&mut self, role: Role, mark: Mark, address: Reg) {
        let (lane, flags) = self.in_lane(role, offset_of!(Lane, memory.marks) + 8 * mark as usize);
        x64!(self; mov rdx, [Rq(lane) + flags]; mov BYTE [rdx + Rq(number(address))], 1);
    }

    fn queue(&mut self, role: Role, address: Reg) {
        let reach = self.reach(role);
        x64!(self; mov [BYTE head + Rq(reach) + slot(role)], Rd(number(address)));
    }

    fn split(&mut self, role: Role, parent: Reg, child: Reg) {
        let reach = self.reach(role);
        x64!(self; mov [BYTE head + Rq(reach) + slot(role)], Rd(number(parent)));
        if self.target.is_shared(role) {
            x64!(self; mov rax, [BYTE Rq(LANE) + offset_of!(Lane, stride) as i8]; add rax, Rq(reach));
        } else {
            x64!(self; lea rax, [BYTE Rq(reach) + role.period() as i8]);
        }
        x64!(self
            ; mov [BYTE head + rax + slot(role)], Rd(number(child))
            ; cmp Rq(reach), [BYTE rsp + offset_of!(Frame, full_reach) as i8]
            ; cmovb Rq(reach), rax
        );
        if !self.target.is_plain() {
            let (lane, start) = self.in_lane(role, 0);
            x64!(self; mov [Rq(lane) + start + offset_of!(Lane, reach) as i32], Rq(reach));
            if self.target.counts_activity {
                x64!(self; adc QWORD [Rq(lane) + start + offset_of!(Lane, spawned) as i32], 0);
            }
        }
    }

    fn die(&mut self, role: Role, dead: Label) {
        if self.target.is_plain() {
            return x64!(self; sub Rq(REACH[role.index()]), BYTE role.period() as i8; jz =>dead);
        }
        let (lane, start) = self.in_lane(role, 0);
        x64!(self
            ; mov rdx, [Rq(lane) + start + offset_of!(Lane, stride) as i32]
            ; sub [Rq(lane) + start + offset_of!(Lane, reach) as i32], rdx
            ; jz =>dead
        );
    }

    fn fetch_process(&mut self, role: Role) {
        let pc = number(Reg::Pc(role.index()));
        x64!(self; mov Rd(pc), [BYTE head + slot(role) + role.period() as i8]);
        if role != Role::First {
            x64!(self; add head, BYTE role.period() as i8);
        }
    }

    fn fetch_tag(&mut self, role: Role, tag: usize) {
        let (pc, next) = (Reg::Pc(role.index()), Reg::Next(role.index()));
        if self.target.packing() == Packing::Narrow {
            // The tags follow the two fields.
            return self.load(next, pc, 2 + tag);
        }
        self.load_kind(next, pc);
        if tag == 1 {
            let (next, second_tags) = (number(next), self.target.second_tags() as i32);
            x64!(self; mov Rd(next), [core + Rq(next) * 8 + second_tags]);
        }
    }

    fn find_handler(&mut self, role: Role) {
        let next = number(Reg::Next(role.index()));
        let origin = (offset_of!(Frame, origins) + 8 * role.index()) as i8;
        x64!(self; shl Rd(next), ALIGNMENT.ilog2() as i8; add Rq(next), [BYTE rsp + origin]);
    }

    fn next_lane(&mut self) {
        x64!(self; add Rq(LANE), [BYTE Rq(LANE) + offset_of!(Lane, to_next) as i8]);
    }

    fn lag(role: Role) -> usize {
        role.index()
    }

    fn advance(&mut self, slots: i8) {
        x64!(self; add head, BYTE slots * SLOT as i8);
    }

    fn compare_head(&mut self) {
        x64!(self; cmp head, [BYTE rsp + offset_of!(Frame, stop) as i8]);
    }
}
