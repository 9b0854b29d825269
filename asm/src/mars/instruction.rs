//! The Redcode instruction set.

use std::fmt;

/// Defines an enum whose values have a name in source and a number in images.
macro_rules! named_values {
    ($(#[$doc:meta])* $type:ident { $($value:ident $name:literal $meaning:literal,)* }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
        #[repr(u8)]
        pub enum $type { $(#[doc = $meaning] $value,)* }

        impl $type {
            /// Every value, in the order of their numbers.
            pub const ALL: &[Self] = &[$(Self::$value),*];

            /// How it is written in a listing.
            pub const fn name(self) -> &'static str {
                match self { $(Self::$value => $name,)* }
            }

            /// What it means, in a sentence.
            pub const fn meaning(self) -> &'static str {
                match self { $(Self::$value => $meaning,)* }
            }

            /// The value that is written `name`, in any case.
            pub fn from_name(name: &str) -> Option<Self> {
                Self::ALL.iter().copied().find(|value| value.name().eq_ignore_ascii_case(name))
            }
        }

        impl fmt::Display for $type {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.pad(self.name())
            }
        }
    };
}

named_values! {
    /// What an instruction does. The order is that of pMARS's checksum, and of images.
    Opcode {
        Mov "MOV" "Copy.",
        Add "ADD" "Add.",
        Sub "SUB" "Subtract.",
        Mul "MUL" "Multiply.",
        Div "DIV" "Divide; a zero divisor ends the process.",
        Mod "MOD" "Take the remainder; a zero divisor ends the process.",
        Jmz "JMZ" "Jump if zero.",
        Jmn "JMN" "Jump if not zero.",
        Djn "DJN" "Decrement, and jump if not zero.",
        Cmp "CMP" "The '88 name of `SEQ`. A `.I` comparison tells them apart.",
        Slt "SLT" "Skip if less than.",
        Spl "SPL" "Start another process.",
        Dat "DAT" "End the process.",
        Jmp "JMP" "Jump.",
        Seq "SEQ" "Skip if equal.",
        Sne "SNE" "Skip if not equal.",
        Nop "NOP" "Only evaluate the operands.",
        Ldp "LDP" "Load from p-space.",
        Stp "STP" "Store in p-space.",
    }
}

named_values! {
    /// Which fields an instruction works on.
    Modifier {
        A "A" "A-field to A-field.",
        B "B" "B-field to B-field.",
        AB "AB" "A-field to B-field.",
        BA "BA" "B-field to A-field.",
        F "F" "Both fields.",
        X "X" "Both fields, crossed.",
        I "I" "The whole instruction.",
    }
}

named_values! {
    /// How an operand finds its cell.
    Mode {
        Immediate "#" "The instruction itself.",
        Direct "$" "The cell at an offset.",
        BIndirect "@" "Where a cell's B-field points.",
        BPredecrement "<" "Where a cell's B-field points, once it is decremented.",
        BPostincrement ">" "Where a cell's B-field points, before it is incremented.",
        AIndirect "*" "Where a cell's A-field points.",
        APredecrement "{" "Where a cell's A-field points, once it is decremented.",
        APostincrement "}" "Where a cell's A-field points, before it is incremented.",
    }
}

impl Opcode {
    /// The modifier of an instruction that is written without one.
    pub fn default_modifier(self, a_mode: Mode, b_mode: Mode) -> Modifier {
        use Opcode::*;
        match self {
            Dat | Nop => Modifier::F,
            Jmp | Jmz | Jmn | Djn | Spl => Modifier::B,
            _ if a_mode == Mode::Immediate => Modifier::AB,
            _ if b_mode == Mode::Immediate => Modifier::B,
            Slt | Ldp | Stp => Modifier::B,
            Mov | Cmp | Seq | Sne => Modifier::I,
            Add | Sub | Mul | Div | Mod => Modifier::F,
        }
    }

    /// Whether it reads or writes p-space.
    pub fn uses_pspace(self) -> bool {
        matches!(self, Self::Ldp | Self::Stp)
    }
}

/// One cell of the core.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Instruction {
    /// What it does.
    pub opcode: Opcode,
    /// Which fields it works on.
    pub modifier: Modifier,
    /// The A-operand's mode.
    pub a_mode: Mode,
    /// The B-operand's mode.
    pub b_mode: Mode,
    /// The A-field, below the core size.
    pub a: u32,
    /// The B-field, below the core size.
    pub b: u32,
}

impl Instruction {
    /// `DAT.F $0, $0`, which fills the core at the start of a round.
    pub const EMPTY: Self = Self {
        opcode: Opcode::Dat,
        modifier: Modifier::F,
        a_mode: Mode::Direct,
        b_mode: Mode::Direct,
        a: 0,
        b: 0,
    };

    /// The two fields as people read them: those above half the core are negative.
    pub fn signed_fields(self, core_size: u32) -> [i64; 2] {
        let wrapped = |field: u32| if field > core_size / 2 { core_size } else { 0 };
        [self.a, self.b].map(|field| i64::from(field) - i64::from(wrapped(field)))
    }

    /// The instruction as source, such as `MOV.I $0, $1`.
    pub fn to_text(self, core_size: u32) -> String {
        let Self {
            opcode,
            modifier,
            a_mode,
            b_mode,
            ..
        } = self;
        let [a, b] = self.signed_fields(core_size);
        format!("{opcode}.{modifier} {a_mode}{a}, {b_mode}{b}")
    }
}
