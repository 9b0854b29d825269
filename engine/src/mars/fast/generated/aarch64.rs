//! The back end for AArch64. `x16` and `x17` are its scratch registers, and it leaves the platform's
//! `x18` alone.

use std::mem::{offset_of, transmute};

use dynasmrt::aarch64::Aarch64Relocation;
use dynasmrt::{DynasmApi, DynasmLabelApi};

use super::masm::{ALIGNMENT, Buffer, Condition, Label, MacroAssembler, Reg};
use super::target::{Divisor, Frame, Role, Target};
use crate::mars::fast::cell::Packing;
use crate::mars::fast::kind::{A, B};
use crate::mars::fast::queues::{Lane, Mark, SLOT};

macro_rules! a64 {
    ($masm:expr; $($line:tt)*) => {
        dynasmrt::dynasm!($masm.buffer.code
            ; .arch aarch64
            ; .alias core, x1; .alias head, x2; .alias lane, x3; .alias stop, x4; .alias full_reach, x5
            ; .alias core_size, w6; .alias last_address, w7
            ; $($line)*
        )
    };
}

/// `head` and `stop` are this far ahead of the frame's, so that the load of a process can move the head
/// on. `full_reach` is as far behind, like every tail.
const LEAD: u32 = SLOT as u32;

const SCRATCH: [u8; 2] = [16, 17];
const ORIGIN: [u8; 2] = [8, 9];
/// In a [plain](Target::is_plain) match, the bytes from the head to each role's first free slot. In any
/// other, the second is [`Reg::Written`].
const TAIL: [u8; 2] = [22, 23];
/// A load cannot scale an address by a cell and add a field's offset too. So these point at the cell of
/// each [`Reg::Pc`], and those at the cells that were last used.
const OWN_CELL: [u8; 2] = [24, 25];
const OTHER_CELL: [u8; 3] = [26, 27, 28];

fn number(register: Reg) -> u8 {
    match register {
        Reg::Temp => 0,
        Reg::Scratch => SCRATCH[0],
        Reg::From => 10,
        Reg::To => 11,
        Reg::Written => TAIL[1],
        Reg::Pc(index) => [15, 19][index],
        Reg::Next(index) => [20, 21][index],
        Reg::Field(index) => [12, 13, 14][index],
    }
}

pub(super) struct Masm {
    buffer: Buffer<Aarch64Relocation>,
    target: Target,
    /// The register whose cell each [`OTHER_CELL`] points at.
    located: [Option<Reg>; 3],
}

impl Masm {
    /// The number of a register that is about to be changed.
    fn changed(&mut self, register: Reg) -> u8 {
        self.located = self
            .located
            .map(|address| address.filter(|&address| address != register));
        number(register)
    }

    /// A register that points at the cell at `address`.
    fn cell(&mut self, address: Reg) -> u8 {
        let index = match address {
            Reg::Pc(index) => return OWN_CELL[index],
            Reg::From => 0,
            Reg::Temp => 1,
            _ => 2,
        };
        if self.located[index].replace(address) != Some(address) {
            a64!(self; add X(OTHER_CELL[index]), core, X(number(address)), lsl 3);
        }
        OTHER_CELL[index]
    }

    fn constant(&mut self, register: u8, value: u32) {
        a64!(self; movz W(register), value & 0xffff);
        if value >> 16 != 0 {
            a64!(self; movk W(register), value >> 16, lsl 16);
        }
    }

    /// The offset from `lane` of a role's field at `offset`.
    fn in_lane(&self, role: Role, offset: usize) -> u32 {
        (self.target.lane_offset(role) + offset) as u32
    }

    /// Loads the bytes from the head to a role's first free slot.
    fn load_tail(&mut self, role: Role, tail: u8) {
        let reach = self.in_lane(role, offset_of!(Lane, reach));
        a64!(self; ldr X(tail), [lane, reach]; sub XSP(tail), XSP(tail), LEAD);
    }

    fn store_tail(&mut self, role: Role, tail: u8) {
        let reach = self.in_lane(role, offset_of!(Lane, reach));
        a64!(self; add XSP(tail), XSP(tail), LEAD; str X(tail), [lane, reach]);
    }

    /// A register that holds those bytes.
    fn tail(&mut self, role: Role) -> u8 {
        if self.target.is_plain() {
            return TAIL[role.index()];
        }
        self.load_tail(role, SCRATCH[1]);
        SCRATCH[1]
    }

    /// Rounds `w16` down to a multiple of a constant.
    fn round_down(&mut self, divisor: &Divisor) {
        self.constant(SCRATCH[1], divisor.multiplier);
        a64!(self; umull x16, w16, w17; lsr x16, x16, divisor.shift);
        self.constant(SCRATCH[1], divisor.value);
        a64!(self; mul w16, w16, w17);
    }

    /// Points `x16` at the p-space cell with this number, which it reduces.
    fn locate_in_pspace(&mut self, role: Role, cell: u8) {
        a64!(self; mov w16, W(cell));
        self.round_down(&Divisor::new(self.target.pspace));
        let bank = self.in_lane(role, offset_of!(Lane, memory.bank));
        let result = self.in_lane(role, offset_of!(Lane, memory.result));
        a64!(self
            ; subs W(cell), W(cell), w16
            ; ldr x16, [lane, bank]
            ; ldr x17, [lane, result]
            ; add x16, x16, X(cell), lsl 2
            ; csel x16, x17, x16, eq
        );
    }
}

impl MacroAssembler for Masm {
    type Relocation = Aarch64Relocation;

    fn new(target: Target, buffer: Buffer<Aarch64Relocation>) -> Self {
        Self {
            buffer,
            target,
            located: [None; 3],
        }
    }

    fn buffer(&mut self) -> &mut Buffer<Aarch64Relocation> {
        &mut self.buffer
    }

    unsafe fn call(code: *const u8, frame: &Frame) -> usize {
        // SAFETY: `enter` and `leave` follow this convention.
        unsafe { transmute::<*const u8, extern "C" fn(&Frame) -> usize>(code)(frame) }
    }

    fn enter(&mut self) {
        let pcs = offset_of!(Frame, pcs) as i32;
        let origins = offset_of!(Frame, origins) as i32;
        // `bti c`, which to older processors is a `nop`.
        a64!(self
            ; hint 34
            ; stp x19, x20, [sp, -80]!
            ; stp x21, x22, [sp, 16]; stp x23, x24, [sp, 32]; stp x25, x26, [sp, 48]; stp x27, x28, [sp, 64]
            ; ldr core, [x0, offset_of!(Frame, core) as u32]
            ; ldr head, [x0, offset_of!(Frame, head) as u32]
            ; ldr stop, [x0, offset_of!(Frame, stop) as u32]
            ; ldr lane, [x0, offset_of!(Frame, lane) as u32]
            ; ldr full_reach, [x0, offset_of!(Frame, full_reach) as u32]
            ; ldp X(number(Reg::Pc(0))), X(number(Reg::Pc(1))), [x0, pcs]
            ; ldp X(ORIGIN[0]), X(ORIGIN[1]), [x0, origins]
            ; ldr x0, [x0, offset_of!(Frame, role) as u32]
            ; add head, head, LEAD; add stop, stop, LEAD; sub full_reach, full_reach, LEAD
        );
        self.constant(SCRATCH[0], self.target.size);
        a64!(self; mov core_size, w16; sub last_address, core_size, 1);
        for role in self.target.reach_keepers() {
            self.load_tail(role, TAIL[role.index()]);
        }
        if self.has_vectors() {
            self.constant(SCRATCH[0], 0x1_0001);
            a64!(self; fmov s6, w16; mul w16, w16, core_size; fmov s7, w16);
        }
    }

    fn leave(&mut self) {
        for role in self.target.reach_keepers() {
            self.store_tail(role, TAIL[role.index()]);
        }
        a64!(self
            ; sub x0, head, LEAD
            ; ldp x21, x22, [sp, 16]; ldp x23, x24, [sp, 32]; ldp x25, x26, [sp, 48]; ldp x27, x28, [sp, 64]
            ; ldp x19, x20, [sp], 80
            ; ret
        );
    }

    fn landing_pad(&mut self) {
        // `bti j`.
        a64!(self; hint 36);
        self.located = [None; 3];
    }

    fn bind(&mut self, label: Label) {
        a64!(self; =>label);
        self.located = [None; 3];
    }

    fn jump(&mut self, label: Label) {
        a64!(self; b =>label);
    }

    fn jump_to_handler(&mut self, role: Role) {
        a64!(self; br X(number(Reg::Next(role.index()))));
    }

    fn compare_constant(&mut self, register: Reg, constant: u32) {
        a64!(self; cmp WSP(number(register)), constant);
    }

    fn compare(&mut self, pairs: &[(Reg, Reg)]) {
        a64!(self; cmp W(number(pairs[0].0)), W(number(pairs[0].1)));
        for &(x, y) in &pairs[1..] {
            a64!(self; ccmp W(number(x)), W(number(y)), 0, eq);
        }
    }

    fn jump_if(&mut self, condition: Condition, label: Label) {
        match condition {
            Condition::Equal => a64!(self; b.eq =>label),
            Condition::NotEqual => a64!(self; b.ne =>label),
            Condition::AtLeast => a64!(self; b.hs =>label),
        }
    }

    fn copy(&mut self, to: Reg, from: Reg) {
        if to != from {
            let to = self.changed(to);
            a64!(self; mov W(to), W(number(from)));
        }
    }

    fn add_constant(&mut self, sum: Reg, base: Reg, offset: i32) {
        let (sum, base) = (self.changed(sum), number(base));
        if (0..4096).contains(&offset) {
            return a64!(self; add WSP(sum), WSP(base), offset as u32);
        }
        self.constant(SCRATCH[0], offset as u32);
        a64!(self; add W(sum), W(base), w16);
    }

    fn add(&mut self, register: Reg, other: Reg) {
        let register = self.changed(register);
        a64!(self
            ; add W(register), W(register), W(number(other))
            ; subs w16, W(register), core_size
            ; csel W(register), w16, W(register), hs
        );
    }

    fn subtract(&mut self, register: Reg, other: Reg) {
        let register = self.changed(register);
        a64!(self
            ; subs W(register), W(register), W(number(other))
            ; add w16, W(register), core_size
            ; csel W(register), w16, W(register), lo
        );
    }

    fn decrement(&mut self, register: Reg) {
        let register = self.changed(register);
        a64!(self; subs W(register), WSP(register), 1; csel W(register), last_address, W(register), lo);
    }

    fn rebase(&mut self, fields: &[Reg], from: Reg, to: Reg) {
        // The distance is taken less the core size. Its being negative saves a compare for each field.
        a64!(self
            ; subs w17, W(number(to)), W(number(from))
            ; sub w16, w17, core_size
            ; csel w17, w16, w17, hs
        );
        for &field in fields {
            let field = self.changed(field);
            a64!(self
                ; adds W(field), W(field), w17
                ; add w16, W(field), core_size
                ; csel W(field), w16, W(field), lo
            );
        }
    }

    fn multiply(&mut self, register: Reg, other: Reg) {
        let register = self.changed(register);
        a64!(self
            ; umull X(register), W(register), W(number(other))
            ; mov w17, core_size
            ; udiv x16, X(register), x17
            ; msub X(register), x16, x17, X(register)
        );
    }

    fn divide(&mut self, register: Reg, divisor: Reg, wants_remainder: bool) {
        let (register, divisor) = (self.changed(register), number(divisor));
        if wants_remainder {
            a64!(self
                ; udiv w16, W(register), W(divisor)
                ; msub W(register), w16, W(divisor), W(register)
            );
        } else {
            a64!(self; udiv W(register), W(register), W(divisor));
        }
    }

    fn fold(&mut self, folded: Reg, address: Reg, pc: Reg, width: u32) {
        let behind = width - 1 - width / 2;
        self.constant(SCRATCH[0], behind + self.target.size);
        a64!(self; sub w16, w16, W(number(pc)); add w16, w16, W(number(address)));
        self.round_down(&Divisor::new(width));
        let folded = self.changed(folded);
        a64!(self
            ; subs W(folded), W(number(address)), w16
            ; add w16, W(folded), core_size
            ; csel W(folded), w16, W(folded), lo
            ; adds w16, W(folded), core_size
            ; csel W(folded), w16, W(folded), hs
        );
    }

    fn load(&mut self, value: Reg, address: Reg, field: usize) {
        if self.target.packing() == Packing::Narrow {
            let cell = self.cell(address);
            let value = self.changed(value);
            return a64!(self; ldrh W(value), [X(cell), 2 * field as u32]);
        }
        let value = self.changed(value);
        a64!(self
            ; ldr X(value), [core, X(number(address)), lsl 3]
            ; ubfx X(value), X(value), Packing::Wide.field_shift(field), 24
        );
    }

    fn store(&mut self, address: Reg, field: usize, value: Reg) {
        let value = number(value);
        if self.target.packing() == Packing::Narrow {
            let cell = self.cell(address);
            return a64!(self; strh W(value), [X(cell), 2 * field as u32]);
        }
        let address = number(address);
        a64!(self
            ; ldr x17, [core, X(address), lsl 3]
            ; bfi x17, X(value), Packing::Wide.field_shift(field), 24
            ; str x17, [core, X(address), lsl 3]
        );
    }

    fn store_successor(&mut self, address: Reg, field: usize, value: Reg) {
        let value = number(value);
        a64!(self; cmp W(value), last_address; csinc w16, wzr, W(value), eq);
        self.store(address, field, Reg::Scratch);
    }

    fn load_kind(&mut self, kind: Reg, address: Reg) {
        let tag = (self.target.packing().first_tag_shift() / 8) as i32;
        let cell = self.cell(address);
        let kind = self.changed(kind);
        a64!(self; ldurh W(kind), [X(cell), tag]);
    }

    fn replace(&mut self, to: Reg, fields: [Reg; 2], from: Reg) {
        let (a, b) = (number(fields[A]), number(fields[B]));
        let source = self.cell(from);
        if self.target.packing() == Packing::Narrow {
            let cell = self.cell(to);
            return a64!(self
                ; ldr w17, [X(source), 4]
                ; orr w16, W(a), W(b), lsl 16
                ; stp w16, w17, [X(cell)]
            );
        }
        a64!(self
            ; ldurh w16, [X(source), 3]
            ; orr x16, X(a), x16, lsl 24
            ; orr x16, x16, X(b), lsl 40
            ; str x16, [core, X(number(to)), lsl 3]
        );
    }

    fn has_vectors(&self) -> bool {
        self.target.suits_vectors()
    }

    fn pick_up(&mut self, from: Reg) {
        a64!(self; ldr d1, [core, X(number(from)), lsl 3]);
    }

    fn put_down(&mut self, from: Reg, to: Reg) {
        // `v6` holds 1 in both fields, and `v7` the core size.
        a64!(self
            ; sub w16, W(number(to)), W(number(from))
            ; dup v0.h4, w16
            ; mla v1.h4, v0.h4, v6.h4
            ; add v0.h4, v1.h4, v7.h4
            ; sub v2.h4, v1.h4, v7.h4
            ; umin v1.h4, v1.h4, v0.h4
            ; umin v1.h4, v1.h4, v2.h4
            ; str d1, [core, X(number(to)), lsl 3]
        );
    }

    fn load_pspace(&mut self, role: Role, register: Reg) {
        let register = self.changed(register);
        self.locate_in_pspace(role, register);
        a64!(self; ldr W(register), [x16]);
    }

    fn store_pspace(&mut self, role: Role, cell: Reg, value: Reg) {
        let cell = self.changed(cell);
        self.locate_in_pspace(role, cell);
        a64!(self; str W(number(value)), [x16]);
    }

    fn mark(&mut self, role: Role, mark: Mark, address: Reg) {
        let flags = self.in_lane(role, offset_of!(Lane, memory.marks) + 8 * mark as usize);
        a64!(self; ldr x16, [lane, flags]; movz w17, 1; strb w17, [x16, X(number(address))]);
    }

    fn queue(&mut self, role: Role, address: Reg) {
        let tail = self.tail(role);
        a64!(self; str W(number(address)), [head, X(tail)]);
    }

    fn split(&mut self, role: Role, parent: Reg, child: Reg) {
        let tail = self.tail(role);
        if self.target.is_shared(role) {
            a64!(self; ldr x16, [lane, offset_of!(Lane, stride) as u32]; add x16, x16, X(tail));
        } else {
            a64!(self; add x16, XSP(tail), role.period());
        }
        a64!(self
            ; str W(number(parent)), [head, X(tail)]
            ; str W(number(child)), [head, x16]
            ; cmp X(tail), full_reach
            ; csel X(tail), x16, X(tail), lo
        );
        if !self.target.is_plain() {
            self.store_tail(role, tail);
        }
        if self.target.counts_activity {
            let spawned = self.in_lane(role, offset_of!(Lane, spawned));
            a64!(self; ldr x16, [lane, spawned]; cinc x16, x16, lo; str x16, [lane, spawned]);
        }
    }

    fn die(&mut self, role: Role, dead: Label) {
        if self.target.is_plain() {
            let tail = TAIL[role.index()];
            return a64!(self; subs X(tail), XSP(tail), role.period(); b.mi =>dead);
        }
        let reach = self.in_lane(role, offset_of!(Lane, reach));
        let stride = self.in_lane(role, offset_of!(Lane, stride));
        a64!(self
            ; ldr x16, [lane, reach]
            ; ldr x17, [lane, stride]
            ; sub x16, x16, x17
            ; str x16, [lane, reach]
            ; cbz x16, =>dead
        );
    }

    fn fetch_process(&mut self, role: Role) {
        let pc = number(Reg::Pc(role.index()));
        match role {
            Role::Alone => a64!(self; ldr W(pc), [head], SLOT as i32),
            _ => a64!(self; ldr W(pc), [head, SLOT as i32]!),
        }
    }

    fn fetch_tag(&mut self, role: Role, tag: usize) {
        let (pc, next) = (Reg::Pc(role.index()), Reg::Next(role.index()));
        a64!(self; add X(OWN_CELL[role.index()]), core, X(number(pc)), lsl 3);
        if self.target.packing() == Packing::Narrow {
            // The tags follow the two fields.
            return self.load(next, pc, 2 + tag);
        }
        self.load_kind(next, pc);
        if tag == 1 {
            let next = number(next);
            self.constant(SCRATCH[0], self.target.second_tags());
            a64!(self; add x16, x16, X(next), lsl 3; ldr W(next), [core, x16]);
        }
    }

    fn find_handler(&mut self, role: Role) {
        let next = number(Reg::Next(role.index()));
        a64!(self; add X(next), X(ORIGIN[role.index()]), X(next), lsl ALIGNMENT.ilog2());
    }

    fn next_lane(&mut self) {
        a64!(self; ldr x16, [lane, offset_of!(Lane, to_next) as u32]; add lane, lane, x16);
    }

    fn lag(_role: Role) -> usize {
        0
    }

    fn advance(&mut self, slots: i8) {
        a64!(self; add head, head, slots as u32 * SLOT as u32);
    }

    fn compare_head(&mut self) {
        a64!(self; cmp head, stop);
    }
}
