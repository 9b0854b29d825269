//! The packed, pre-decoded cell.

use std::mem::MaybeUninit;
use std::ptr;

use ferromars_asm::rvm::{Operation, Word};

/// HI and LO follow the 32 registers, so that reading one is just another sum. Then comes the
/// place where writes to `$0` go.
pub(super) const HI: usize = 32;
pub(super) const LO: usize = 33;
const DISCARD: u8 = 34;
pub(super) const REGISTERS: usize = 35;

/// The unowned cells on each side of memory. A branch shorter than this needs no check.
pub(super) const MARGIN: usize = 64;

/// The commonest instructions are told apart by tests, which processors predict far better than
/// the jump through a table that serves the rest. Each class has two bits, so none includes another.
#[derive(Clone, Copy)]
pub(super) enum Class {
    /// rs + rt + immediate, with what it lacks as 0.
    Sum = 0b00_0011,
    /// A branch that is always taken.
    Jump = 0b00_0101,
    /// A branch if rs = rt, or if it is negated, unless rs = rt.
    Compare = 0b00_0110,
    Store = 0b00_1001,
    Load = 0b00_1010,
    Syscall = 0b00_1100,
    Difference = 0b01_0001,
    Divide = 0b01_0010,
    /// Whether rs is less than rt + immediate, as signed numbers if it is negated.
    Less = 0b01_0100,
    /// A branch if rs is less than its bound, or if it is negated, unless it is.
    Sign = 0b10_0010,
    Fork = 0b10_0100,
    Other = 0b01_1000,
    /// Not decoded yet. Most words that are written are never executed.
    Stale = 0b10_0001,
}

/// A cell's owner in the high byte and its class in the low one, both inverted, so that one test
/// for clear bits checks both.
#[derive(Clone, Copy)]
pub(super) struct Tag(u16);

impl Tag {
    /// No owner and no class, so it halts whoever executes it.
    pub const NONE: Self = Self(!0);

    const fn of(class: Class) -> Self {
        Self(!(class as u16))
    }

    /// Whether the cell is `player`'s, and of this class. In a `DUEL`, an ID is a single bit.
    #[inline(always)]
    pub fn is<const DUEL: bool>(self, player: u8, class: Class) -> bool {
        let bits = u32::from(self.0);
        let id = u32::from(player) << 8;
        if DUEL {
            bits & (id | class as u32) == 0
        } else {
            (bits ^ id ^ 0xff00) & (0xff00 | class as u32) == 0
        }
    }

    /// A player's ID, or 0.
    #[inline(always)]
    pub fn owner(self) -> u8 {
        !(self.0 >> 8) as u8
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
    /// Set whenever the cell is decoded, and never left uninitialised.
    pub operation: MaybeUninit<Operation>,
    /// For [`Class::Sign`], 0 or 1.
    pub bound: u8,
    /// Extended as its operation needs. For a branch, the bytes from this cell to its target.
    pub immediate: u32,
    /// The word XOR [`BLANK`].
    encoded: u32,
}

/// Makes `hlt` all ones, so that memory can be cleared by filling it with one byte.
const BLANK: u32 = !Word::HLT.0;

const _: () = assert!(size_of::<Cell>() == 16);

impl Cell {
    pub const UNOWNED: Self = Self {
        tag: Tag::NONE,
        destination: 0,
        rs: 0,
        rt: 0,
        negation: 0,
        operation: MaybeUninit::new(Operation::Hlt),
        bound: 0,
        immediate: 0,
        encoded: !0,
    };

    pub const STALE: Self = Self {
        tag: Tag::of(Class::Stale),
        ..Self::UNOWNED
    };

    #[inline(always)]
    pub fn word(&self) -> Word {
        Word(self.encoded ^ BLANK)
    }

    /// Whether it is `player`'s, and known to jump to itself.
    pub fn parks(&self, player: u8) -> bool {
        self.tag.is::<false>(player, Class::Jump) && self.immediate == 0
    }

    /// Gives the cell `word` and an owner. `like` has no owner, and is stale or decoded from `word`.
    #[inline(always)]
    pub fn set(&mut self, like: &Self, word: Word, owner: u8) {
        // Field by field, this would take six stores.
        let [low, high] = (u16::from(owner) << 8).to_ne_bytes();
        let owner_bits = u64::from_ne_bytes([low, high, 0, 0, 0, 0, 0, 0]);
        // SAFETY: a cell is aligned, and its first eight bytes are initialised and start with its tag.
        unsafe {
            let first_half = ptr::from_ref(like).cast::<u64>().read();
            ptr::from_mut(self)
                .cast::<u64>()
                .write(first_half & !owner_bits);
        }
        self.immediate = like.immediate;
        self.encoded = word.0 ^ BLANK;
    }

    /// Decodes `word` for `address`, in a memory of `size`. Gives a cell that nobody owns, and
    /// whether it would serve at any address.
    pub fn decode(word: Word, address: u32, size: u32) -> (Self, bool) {
        use Operation::*;
        // An illegal word has the same effect as `hlt`.
        let operation = word.operation().unwrap_or(Hlt);
        let rs = word.rs();
        let rt = word.rt();
        let sx = word.signed() as u32;
        let mut is_movable = operation != Mfpc;
        let mut distance = |offset: i32| {
            let mut target = (address + 1).wrapping_add_signed(offset);
            if offset.unsigned_abs() as usize >= MARGIN {
                target = target.min(size);
                is_movable = false;
            }
            target
                .wrapping_sub(address)
                .wrapping_mul(size_of::<Self>() as u32)
        };
        let (class, destination, rs, rt, immediate) = match operation {
            Sll if word.rd() == 0 => (Class::Sum, 0, 0, 0, 0),
            Add | Addu => (Class::Sum, word.rd(), rs, rt, 0),
            Sub | Subu => (Class::Difference, word.rd(), rs, rt, 0),
            Divu => (Class::Divide, 0, rs, rt, 0),
            Addi | Addiu => (Class::Sum, rt, rs, 0, sx),
            Mfhi => (Class::Sum, word.rd(), HI, 0, 0),
            Mflo => (Class::Sum, word.rd(), LO, 0, 0),
            Mfpc => (Class::Sum, rs, 0, 0, address + 1),
            Beq if rs == rt => (Class::Jump, 0, 0, 0, distance(word.signed())),
            Beq | Bne => (Class::Compare, 0, rs, rt, distance(word.signed())),
            J => (Class::Jump, 0, 0, 0, distance(word.jump_offset())),
            Sw => (Class::Store, 0, rs, rt, sx),
            Lw => (Class::Load, rt, rs, 0, sx),
            Frk => (Class::Fork, 0, 0, rt, 0),
            Syscall => (Class::Syscall, 0, 0, 0, 0),
            Slt | Sltu => (Class::Less, word.rd(), rs, rt, 0),
            Slti | Sltiu => (Class::Less, rt, rs, 0, sx),
            Bltz | Bgez | Blez | Bgtz => (Class::Sign, 0, rs, 0, distance(word.signed())),
            Sll | Srl | Sra => (Class::Other, word.rd(), 0, rt, word.shamt()),
            Andi | Ori | Xori => (Class::Other, rt, rs, 0, word.unsigned()),
            Open => (Class::Other, rt, rs, rt, sx),
            Rsw => (Class::Other, rs, rs, rt, 0),
            _ => (Class::Other, word.rd(), rs, rt, 0),
        };
        assert!(destination < REGISTERS && rs < REGISTERS && rt < REGISTERS);
        let cell = Self {
            tag: Tag::of(class),
            destination: if destination == 0 {
                DISCARD
            } else {
                destination as u8
            },
            rs: rs as u8,
            rt: rt as u8,
            negation: -i8::from(matches!(operation, Bne | Bgez | Bgtz | Slt | Slti)),
            bound: matches!(operation, Blez | Bgtz).into(),
            operation: MaybeUninit::new(operation),
            immediate,
            encoded: word.0 ^ BLANK,
        };
        (cell, is_movable)
    }

    /// The register that it writes.
    ///
    /// # Safety
    /// The cell must be decoded, as it is if its tag has a class other than [`Class::Stale`].
    #[inline(always)]
    pub unsafe fn destination(&self) -> usize {
        // SAFETY: invariant 4.
        unsafe { register(self.destination) }
    }

    /// # Safety
    /// As for [`Self::destination`].
    #[inline(always)]
    pub unsafe fn rs(&self) -> usize {
        // SAFETY: invariant 4.
        unsafe { register(self.rs) }
    }

    /// # Safety
    /// As for [`Self::destination`].
    #[inline(always)]
    pub unsafe fn rt(&self) -> usize {
        // SAFETY: invariant 4.
        unsafe { register(self.rt) }
    }
}

/// Spares an index into the registers its check.
///
/// # Safety
/// `number` must be below [`REGISTERS`].
#[inline(always)]
unsafe fn register(number: u8) -> usize {
    // SAFETY: the caller's promise.
    unsafe { std::hint::assert_unchecked(usize::from(number) < REGISTERS) };
    number.into()
}
