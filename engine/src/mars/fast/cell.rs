//! An instruction with its kind numbered, and the two ways of packing one into eight bytes.

use ferromars_asm::mars::Instruction;

use super::kind::{B, Kinds};

/// An instruction, as a [core](super::core) takes and gives it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Cell {
    /// The A-field and the B-field.
    pub fields: [u32; 2],
    /// Its number among the match's [`Kinds`].
    pub kind: u16,
}

impl Cell {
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

/// What a cell holds in place of its kind. The first tag tells kinds apart. Beyond that, an executor
/// chooses both so as to find its code for the kind.
pub(super) type Tags = [u16; 2];

/// Where the parts of a cell lie in its 64 bits, from the lowest up.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) enum Packing {
    /// The A-field, the B-field and both tags, in 16 bits each.
    #[default]
    Narrow,
    /// The A-field in 24 bits, the first tag in 16, and the B-field in 24. With a field at each end,
    /// either takes one mask or one shift to read.
    Wide,
}

impl Packing {
    /// The leanest that can hold every address of a core.
    pub fn of_core(size: u32) -> Self {
        if size <= Self::Narrow.field_mask() as u32 {
            Self::Narrow
        } else {
            Self::Wide
        }
    }

    #[inline(always)]
    pub const fn field_mask(self) -> u64 {
        match self {
            Self::Narrow => (1 << 16) - 1,
            Self::Wide => (1 << 24) - 1,
        }
    }

    #[inline(always)]
    pub const fn field_shift(self, field: usize) -> u32 {
        match self {
            Self::Narrow => 16 * field as u32,
            Self::Wide => 40 * field as u32,
        }
    }

    #[inline(always)]
    pub const fn first_tag_shift(self) -> u32 {
        match self {
            Self::Narrow => 32,
            Self::Wide => 24,
        }
    }

    /// The bits that hold these fields.
    #[inline(always)]
    pub fn fields(self, [a, b]: [usize; 2]) -> u64 {
        a as u64 | (b as u64) << self.field_shift(B)
    }

    /// The bits that hold these tags, or as many as there is room for.
    #[inline(always)]
    pub fn tags(self, [first, second]: Tags) -> u64 {
        let bits = u64::from(first) << self.first_tag_shift();
        match self {
            Self::Narrow => bits | u64::from(second) << 48,
            Self::Wide => bits,
        }
    }

    #[inline(always)]
    pub fn field(self, bits: u64, field: usize) -> usize {
        (bits >> self.field_shift(field) & self.field_mask()) as usize
    }

    #[inline(always)]
    pub fn first_tag(self, bits: u64) -> u16 {
        (bits >> self.first_tag_shift()) as u16
    }
}
