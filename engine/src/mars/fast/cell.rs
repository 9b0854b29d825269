//! A cell with its kind numbered, and the two ways of packing one.

use ferromars_asm::mars::Instruction;

use super::kind::Kinds;

/// An instruction, as every executor takes and gives it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Cell {
    /// The A-field and the B-field.
    pub fields: [u32; 2],
    /// Its number among the match's [`Kinds`].
    pub kind: u16,
}

pub(super) const A: usize = 0;
pub(super) const B: usize = 1;

impl Cell {
    pub const EMPTY: Self = Self {
        fields: [0, 0],
        kind: 0,
    };

    /// # Panics
    /// If a field is not below `core_size`.
    pub fn new(instruction: Instruction, core_size: u32, kinds: &mut Kinds) -> Self {
        assert!(instruction.a < core_size && instruction.b < core_size);
        Self {
            fields: [instruction.a, instruction.b],
            kind: kinds.number(instruction),
        }
    }
}

/// A cell in eight bytes, so that an address is scaled for free.
pub(super) trait Packed: Copy {
    /// The largest core whose fields it can hold.
    const LARGEST_CORE: u32;

    fn pack(cell: Cell) -> Self;
    fn field(&self, field: usize) -> usize;
    fn set_field(&mut self, field: usize, value: usize);
    fn kind(&self) -> u16;
    fn set_kind(&mut self, kind: u16);

    fn unpack(&self) -> Cell {
        Cell {
            fields: [self.field(A) as u32, self.field(B) as u32],
            kind: self.kind(),
        }
    }
}

/// Fields of 16 bits, each of which is read or written by one instruction.
#[derive(Clone, Copy)]
#[repr(C, align(8))]
pub(super) struct Narrow {
    fields: [u16; 2],
    kind: u16,
}

impl Packed for Narrow {
    const LARGEST_CORE: u32 = u16::MAX as u32;

    #[inline(always)]
    fn pack(cell: Cell) -> Self {
        Self {
            fields: cell.fields.map(|field| field as u16),
            kind: cell.kind,
        }
    }

    #[inline(always)]
    fn field(&self, field: usize) -> usize {
        self.fields[field].into()
    }

    #[inline(always)]
    fn set_field(&mut self, field: usize, value: usize) {
        self.fields[field] = value as u16;
    }

    #[inline(always)]
    fn kind(&self) -> u16 {
        self.kind
    }

    #[inline(always)]
    fn set_kind(&mut self, kind: u16) {
        self.kind = kind;
    }
}

/// From the lowest bit up: the A-field in 24 bits, the kind, and the B-field in 24. With a field at
/// each end, either takes one mask or one shift to read.
#[derive(Clone, Copy)]
pub(super) struct Wide(u64);

impl Wide {
    const FIELD_MASK: u64 = (1 << 24) - 1;
    const FIELD_SHIFTS: [u32; 2] = [0, 40];
    const KIND_SHIFT: u32 = 24;

    #[inline(always)]
    fn replace(&mut self, mask: u64, shift: u32, value: u64) {
        self.0 = self.0 & !(mask << shift) | value << shift;
    }
}

impl Packed for Wide {
    const LARGEST_CORE: u32 = 1 << 24;

    #[inline(always)]
    fn pack(cell: Cell) -> Self {
        let mut packed = Self(0);
        packed.set_field(A, cell.fields[A] as usize);
        packed.set_field(B, cell.fields[B] as usize);
        packed.set_kind(cell.kind);
        packed
    }

    #[inline(always)]
    fn field(&self, field: usize) -> usize {
        (self.0 >> Self::FIELD_SHIFTS[field] & Self::FIELD_MASK) as usize
    }

    #[inline(always)]
    fn set_field(&mut self, field: usize, value: usize) {
        self.replace(Self::FIELD_MASK, Self::FIELD_SHIFTS[field], value as u64);
    }

    #[inline(always)]
    fn kind(&self) -> u16 {
        (self.0 >> Self::KIND_SHIFT) as u16
    }

    #[inline(always)]
    fn set_kind(&mut self, kind: u16) {
        self.replace(u16::MAX.into(), Self::KIND_SHIFT, kind.into());
    }
}
