//! The instruction set, described once for the assembler, the disassembler and the decoder.

use std::fmt;
use std::ops::RangeInclusive;

/// One operand: where it sits in a word, and how it is written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Operand {
    Rs,
    Rt,
    Rd,
    Shift,
    Signed,
    Unsigned,
    /// A signed immediate that may also be written as its unsigned bits.
    Either,
    Branch,
    Jump,
    /// `imm(rs)`
    Memory,
}

impl Operand {
    /// The bits of a word that it fills.
    pub const fn mask(self) -> u32 {
        match self {
            Self::Rs => 31 << 21,
            Self::Rt => 31 << 16,
            Self::Rd => 31 << 11,
            Self::Shift => 31 << 6,
            Self::Signed | Self::Unsigned | Self::Either | Self::Branch => 0xffff,
            Self::Jump => (1 << 26) - 1,
            Self::Memory => Self::Rs.mask() | Self::Signed.mask(),
        }
    }

    pub fn range(self) -> RangeInclusive<i64> {
        match self {
            Self::Rs | Self::Rt | Self::Rd | Self::Shift => 0..=31,
            Self::Signed | Self::Branch | Self::Memory => -32768..=32767,
            Self::Unsigned => 0..=65535,
            Self::Either => -32768..=65535,
            Self::Jump => -(1 << 25)..=(1 << 25) - 1,
        }
    }

    pub fn encode(self, value: i64) -> u32 {
        (value as u32) << self.mask().trailing_zeros() & self.mask()
    }

    /// How it is shown in a manual.
    pub fn placeholder(self) -> &'static str {
        match self {
            Self::Rs => "rs",
            Self::Rt => "rt",
            Self::Rd => "rd",
            Self::Shift => "shamt",
            Self::Signed | Self::Unsigned | Self::Either => "imm",
            Self::Branch | Self::Jump => "target",
            Self::Memory => "imm(rs)",
        }
    }
}

/// The bits that identify an instruction.
#[derive(Clone, Copy)]
enum Code {
    Op(u32),
    /// Op 0, told apart by `funct`.
    Funct(u32),
    /// Op 1, told apart by `rt`.
    Rt(u32),
}

impl Code {
    const fn bits(self) -> u32 {
        match self {
            Self::Op(op) => op << 26,
            Self::Funct(funct) => funct,
            Self::Rt(rt) => 1 << 26 | rt << 16,
        }
    }
}

macro_rules! instruction_set {
    ($($operation:ident $mnemonic:literal $code:ident($number:literal) [$($operand:ident)*] $meaning:literal;)*) => {
        /// One of the 45 instructions.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[repr(u8)]
        pub enum Operation { $(#[doc = $meaning] $operation,)* }

        impl Operation {
            /// Every instruction.
            pub const ALL: &[Self] = &[$(Self::$operation),*];

            /// Its name in source.
            pub const fn mnemonic(self) -> &'static str {
                match self { $(Self::$operation => $mnemonic,)* }
            }

            /// What it does, in a sentence.
            pub const fn meaning(self) -> &'static str {
                match self { $(Self::$operation => $meaning,)* }
            }

            /// Its word, with every operand 0.
            pub(super) const fn bits(self) -> u32 {
                match self { $(Self::$operation => Code::$code($number).bits(),)* }
            }

            pub(super) const fn operands(self) -> &'static [Operand] {
                match self { $(Self::$operation => &[$(Operand::$operand),*],)* }
            }
        }
    };
}

instruction_set! {
    Sll     "sll"     Funct(0)  [Rd Rt Shift]     "Shift left.";
    Srl     "srl"     Funct(2)  [Rd Rt Shift]     "Shift right, filling with zeros.";
    Sra     "sra"     Funct(3)  [Rd Rt Shift]     "Shift right, filling with the sign.";
    Sllv    "sllv"    Funct(4)  [Rd Rt Rs]        "`sll` by a register.";
    Srlv    "srlv"    Funct(6)  [Rd Rt Rs]        "`srl` by a register.";
    Srav    "srav"    Funct(7)  [Rd Rt Rs]        "`sra` by a register.";
    Jr      "jr"      Funct(8)  [Rs]              "Jump to an absolute address.";
    Syscall "syscall" Funct(12) []                "Make a system call.";
    Hlt     "hlt"     Funct(13) []                "Halt this process.";
    Mfhi    "mfhi"    Funct(16) [Rd]              "Read HI.";
    Mflo    "mflo"    Funct(18) [Rd]              "Read LO.";
    Mfpc    "mfpc"    Funct(19) [Rs]              "Read the address of the next instruction.";
    Mult    "mult"    Funct(24) [Rs Rt]           "Multiply, signed, into HI and LO.";
    Divu    "divu"    Funct(27) [Rs Rt]           "Divide, unsigned, into HI and LO.";
    Add     "add"     Funct(32) [Rd Rs Rt]        "Add.";
    Addu    "addu"    Funct(33) [Rd Rs Rt]        "The same as `add`.";
    Sub     "sub"     Funct(34) [Rd Rs Rt]        "Subtract.";
    Subu    "subu"    Funct(35) [Rd Rs Rt]        "The same as `sub`.";
    And     "and"     Funct(36) [Rd Rs Rt]        "Bitwise AND.";
    Or      "or"      Funct(37) [Rd Rs Rt]        "Bitwise OR.";
    Xor     "xor"     Funct(38) [Rd Rs Rt]        "Bitwise XOR.";
    Nor     "nor"     Funct(39) [Rd Rs Rt]        "The complement of bitwise OR.";
    Slt     "slt"     Funct(42) [Rd Rs Rt]        "Set if less, signed.";
    Sltu    "sltu"    Funct(43) [Rd Rs Rt]        "Set if less, unsigned.";
    Bltz    "bltz"    Rt(0)     [Rs Branch]       "Branch if negative.";
    Bgez    "bgez"    Rt(1)     [Rs Branch]       "Branch unless negative.";
    J       "j"       Op(2)     [Jump]            "Jump by an offset.";
    Beq     "beq"     Op(4)     [Rs Rt Branch]    "Branch if equal.";
    Bne     "bne"     Op(5)     [Rs Rt Branch]    "Branch unless equal.";
    Blez    "blez"    Op(6)     [Rs Branch]       "Branch unless positive.";
    Bgtz    "bgtz"    Op(7)     [Rs Branch]       "Branch if positive.";
    Addi    "addi"    Op(8)     [Rt Rs Signed]    "Add a constant.";
    Addiu   "addiu"   Op(9)     [Rt Rs Either]    "The same as `addi`.";
    Slti    "slti"    Op(10)    [Rt Rs Signed]    "Set if less than a constant, signed.";
    Sltiu   "sltiu"   Op(11)    [Rt Rs Either]    "Set if less than a sign-extended constant, unsigned.";
    Andi    "andi"    Op(12)    [Rt Rs Unsigned]  "Bitwise AND with a constant.";
    Ori     "ori"     Op(13)    [Rt Rs Unsigned]  "Bitwise OR with a constant.";
    Xori    "xori"    Op(14)    [Rt Rs Unsigned]  "Bitwise XOR with a constant.";
    Frk     "frk"     Op(32)    [Rt]              "Create a process on this RVM.";
    Close   "close"   Op(33)    []                "Empty the socket.";
    Rfrk    "rfrk"    Op(34)    [Rt]              "Create a process on the connected RVM.";
    Lw      "lw"      Op(35)    [Rt Memory]       "Load a word.";
    Open    "open"    Op(36)    [Rt]              "Connect the socket to an RVM.";
    Rsw     "rsw"     Op(37)    [Rs Rt]           "Send a word to the connected RVM.";
    Sw      "sw"      Op(43)    [Rt Memory]       "Store a word, and own its cell.";
}

impl Operation {
    /// Whether it exists only in the distributed game.
    pub const fn needs_network(self) -> bool {
        matches!(self, Self::Open | Self::Close | Self::Rsw | Self::Rfrk)
    }
}

/// A word's place in [`DECODER`]: its op, or past those its funct, or past those its rt.
#[inline]
const fn decoder_slot(word: u32) -> usize {
    let op = word >> 26;
    let minor = if op == 0 {
        64 + (word & 63)
    } else {
        128 + (word >> 16 & 31)
    };
    (if op < 2 { minor } else { op }) as usize
}

const DECODER: [Option<Operation>; 160] = {
    let mut table = [None; 160];
    let mut index = 0;
    while index < Operation::ALL.len() {
        let operation = Operation::ALL[index];
        table[decoder_slot(operation.bits())] = Some(operation);
        index += 1;
    }
    table
};

/// One cell's 32 bits, read as an instruction. It displays as source that assembles to itself.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Word(pub u32);

impl Word {
    /// `hlt`, which fills memory at the start of a game.
    pub const HLT: Self = Self(Operation::Hlt.bits());

    /// What it does, unless it is illegal. Unused fields are ignored.
    #[inline]
    pub const fn operation(self) -> Option<Operation> {
        DECODER[decoder_slot(self.0)]
    }

    /// The register in bits 25 to 21.
    #[inline]
    pub const fn rs(self) -> usize {
        (self.0 >> 21 & 31) as usize
    }

    /// The register in bits 20 to 16.
    #[inline]
    pub const fn rt(self) -> usize {
        (self.0 >> 16 & 31) as usize
    }

    /// The register in bits 15 to 11.
    #[inline]
    pub const fn rd(self) -> usize {
        (self.0 >> 11 & 31) as usize
    }

    /// The shift amount.
    #[inline]
    pub const fn shamt(self) -> u32 {
        self.0 >> 6 & 31
    }

    /// The immediate, sign-extended.
    #[inline]
    pub const fn signed(self) -> i32 {
        self.0 as i16 as i32
    }

    /// The immediate, zero-extended.
    #[inline]
    pub const fn unsigned(self) -> u32 {
        self.0 & 0xffff
    }

    /// The offset of a `j`, sign-extended.
    #[inline]
    pub const fn jump_offset(self) -> i32 {
        (self.0 << 6) as i32 >> 6
    }

    /// The field of each operand that names a register, and that register.
    fn register_fields(self) -> impl Iterator<Item = (Operand, usize)> {
        let operands = self.operation().map_or(&[][..], Operation::operands);
        operands.iter().filter_map(move |operand| match operand {
            Operand::Rs | Operand::Memory => Some((Operand::Rs, self.rs())),
            Operand::Rt => Some((Operand::Rt, self.rt())),
            Operand::Rd => Some((Operand::Rd, self.rd())),
            _ => None,
        })
    }

    /// The registers that its operands name.
    pub fn named_registers(self) -> impl Iterator<Item = usize> {
        self.register_fields().map(|(_, register)| register)
    }

    /// The same instruction, with each of its [named registers](Self::named_registers) replaced.
    #[must_use]
    pub fn with_registers(self, mut replacement: impl FnMut(usize) -> usize) -> Self {
        let replace = |bits: u32, (field, register): (Operand, usize)| {
            bits & !field.mask() | field.encode(replacement(register) as i64)
        };
        Self(self.register_fields().fold(self.0, replace))
    }

    /// The register that it puts a result in, unless that is `$0`, `HI` or `LO`.
    pub fn result_register(self) -> Option<usize> {
        use Operation::*;
        let register = match self.operation()? {
            Syscall => 1,
            Mfpc | Rsw => self.rs(),
            Addi | Addiu | Slti | Sltiu | Andi | Ori | Xori | Lw | Open => self.rt(),
            other if other.operands().contains(&Operand::Rd) => self.rd(),
            _ => 0,
        };
        (register != 0).then_some(register)
    }

    /// Its operation, if the assembler could have written this word for it: with no unused bit set.
    fn exact_operation(self) -> Option<Operation> {
        let operation = self.operation()?;
        let operands = operation.operands().iter();
        let operand_bits = operands.fold(0, |bits, operand| bits | operand.mask());
        (self.0 & !operand_bits == operation.bits()).then_some(operation)
    }

    /// How far it branches or jumps, if it displays as a branch or a jump.
    pub(super) fn branch_offset(self) -> Option<i32> {
        match self.exact_operation()?.operands().last()? {
            Operand::Branch => Some(self.signed()),
            Operand::Jump => Some(self.jump_offset()),
            _ => None,
        }
    }

    /// A branch or a jump as it displays, but with a label in place of its offset.
    pub(super) fn to_text_with_target(self, label: &str) -> String {
        let text = self.to_string();
        let (start, _offset) = text.rsplit_once(' ').unwrap_or_default();
        format!("{start} {label}")
    }
}

impl fmt::Display for Word {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Some(operation) = self.exact_operation() else {
            return write!(f, ".word {:#010x}", self.0);
        };
        f.write_str(operation.mnemonic())?;
        for (index, operand) in operation.operands().iter().enumerate() {
            f.write_str(if index == 0 { " " } else { ", " })?;
            match operand {
                Operand::Rs => write!(f, "${}", self.rs()),
                Operand::Rt => write!(f, "${}", self.rt()),
                Operand::Rd => write!(f, "${}", self.rd()),
                Operand::Shift => write!(f, "{}", self.shamt()),
                Operand::Signed | Operand::Either | Operand::Branch => {
                    write!(f, "{}", self.signed())
                }
                Operand::Unsigned => write!(f, "{}", self.unsigned()),
                Operand::Jump => write!(f, "{}", self.jump_offset()),
                Operand::Memory => write!(f, "{}(${})", self.signed(), self.rs()),
            }?;
        }
        Ok(())
    }
}
