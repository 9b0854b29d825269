//! The packed, pre-decoded cell.

use ferromars_asm::rvm::{Operation, Word};

/// HI and LO follow the 32 registers, so that reading one is just another sum. Then comes the
/// place where writes to `$0` go.
pub(super) const HI: usize = 32;
pub(super) const LO: usize = 33;
const DISCARD: u8 = 34;
pub(super) const REGISTERS: usize = 35;

/// The commonest instructions are told apart by tests, which processors predict far better than
/// the jump through a table that serves the rest.
#[derive(Clone, Copy)]
pub(super) enum Class {
    /// rs + rt + immediate, with what it lacks as 0.
    Sum = 1,
    /// A branch if rs = rt, or if it is negated, unless rs = rt.
    Compare = 2,
    Store = 4,
    Syscall = 8,
    Difference = 64,
    Divide = 128,
    Other = 16,
    /// Written since it was last decoded. Most words that are written are never executed.
    Stale = 32,
}

/// A cell's owner in the high byte. In the low one, every bit but that of its class is set.
#[derive(Clone, Copy)]
pub(super) struct Tag(u16);

impl Tag {
    #[inline(always)]
    const fn new(class: Class, owner: u8) -> Self {
        Self((owner as u16) << 8 | !(class as u8) as u16)
    }

    /// Makes the high byte 0 if the cell is `player`'s, so that one test checks class and owner.
    #[inline(always)]
    pub fn seen_by(self, player: u8) -> SeenTag {
        SeenTag(u32::from(self.0) ^ u32::from(player) << 8)
    }

    /// A player's ID, or 0.
    #[inline(always)]
    pub fn owner(self) -> u8 {
        (self.0 >> 8) as u8
    }
}

/// A tag as one player sees it.
#[derive(Clone, Copy)]
pub(super) struct SeenTag(u32);

impl SeenTag {
    pub const FOREIGN: Self = Self(0xffff);

    #[inline(always)]
    pub fn is(self, class: Class) -> bool {
        self.0 & (0xff00 | class as u32) == 0
    }
}

#[derive(Clone, Copy)]
#[repr(C, align(16))]
pub(super) struct Cell {
    pub tag: Tag,
    destination: u8,
    rs: u8,
    rt: u8,
    /// -1 if it is negated, and otherwise 0.
    pub negation: i8,
    pub operation: Operation,
    /// With no gap in a cell, writing one takes fewer stores.
    padding: u8,
    /// Extended as its operation needs. For a branch, the bytes from this cell to its target.
    pub immediate: u32,
    /// The word XOR `hlt`, so that an unowned cell is all zeros, which are the fastest to fill with.
    encoded: u32,
}

const _: () = assert!(size_of::<Cell>() == 16);

impl Cell {
    pub const UNOWNED: Self = Self {
        tag: Tag(0),
        destination: 0,
        rs: 0,
        rt: 0,
        negation: 0,
        operation: Operation::Sll,
        padding: 0,
        immediate: 0,
        encoded: 0,
    };

    #[inline(always)]
    pub fn word(&self) -> Word {
        Word(self.encoded ^ Word::HLT.0)
    }

    /// A word that has just been written. Word 0 needs no decoding: it is a sum that is discarded.
    #[inline(always)]
    pub fn written(word: Word, owner: u8) -> Self {
        let tag = std::hint::select_unpredictable(
            word.0 == 0,
            Tag::new(Class::Sum, owner),
            Tag::new(Class::Stale, owner),
        );
        Self { tag, destination: DISCARD, encoded: word.0 ^ Word::HLT.0, ..Self::UNOWNED }
    }

    /// Decodes the cell at `address`, in a memory of `size`.
    pub fn decode(&mut self, address: u32, size: u32) {
        use Operation::*;
        let word = self.word();
        // An illegal word has the same effect as `hlt`.
        let operation = word.operation().unwrap_or(Hlt);
        let (rs, rt, sx) = (word.rs(), word.rt(), word.signed() as u32);
        let distance = |offset: i32| {
            size.min((address + 1).wrapping_add_signed(offset))
                .wrapping_sub(address)
                .wrapping_mul(size_of::<Self>() as u32)
        };
        let (class, destination, rs, rt, immediate) = match operation {
            Add | Addu => (Class::Sum, word.rd(), rs, rt, 0),
            Sub | Subu => (Class::Difference, word.rd(), rs, rt, 0),
            Divu => (Class::Divide, 0, rs, rt, 0),
            Addi | Addiu => (Class::Sum, rt, rs, 0, sx),
            Mfhi => (Class::Sum, word.rd(), HI, 0, 0),
            Mflo => (Class::Sum, word.rd(), LO, 0, 0),
            Mfpc => (Class::Sum, rs, 0, 0, address + 1),
            Beq | Bne => (Class::Compare, 0, rs, rt, distance(word.signed())),
            J => (Class::Compare, 0, 0, 0, distance(word.jump_offset())),
            Sw => (Class::Store, 0, rs, rt, sx),
            Syscall => (Class::Syscall, 0, 0, 0, 0),
            Bltz | Bgez | Blez | Bgtz => (Class::Other, 0, rs, 0, distance(word.signed())),
            Sll | Srl | Sra => (Class::Other, word.rd(), 0, rt, word.shamt()),
            Andi | Ori | Xori => (Class::Other, rt, rs, 0, word.unsigned()),
            Slti | Sltiu | Lw | Open => (Class::Other, rt, rs, rt, sx),
            Rsw => (Class::Other, rs, rs, rt, 0),
            _ => (Class::Other, word.rd(), rs, rt, 0),
        };
        *self = Self {
            tag: Tag::new(class, self.tag.owner()),
            destination: if destination == 0 { DISCARD } else { destination as u8 },
            rs: rs as u8,
            rt: rt as u8,
            negation: -i8::from(operation == Bne),
            operation,
            immediate,
            ..*self
        };
    }

    #[inline(always)]
    pub fn destination(&self) -> usize {
        register(self.destination)
    }

    #[inline(always)]
    pub fn rs(&self) -> usize {
        register(self.rs)
    }

    #[inline(always)]
    pub fn rt(&self) -> usize {
        register(self.rt)
    }
}

#[inline(always)]
fn register(number: u8) -> usize {
    // SAFETY: invariant 4, which `decode` establishes.
    unsafe { std::hint::assert_unchecked(usize::from(number) < REGISTERS) };
    number.into()
}
