//! An instruction without its fields. No instruction makes a new kind, so a match has only the
//! kinds of its warriors and of the empty core, and can number them.

use std::hint::select_unpredictable;
use std::ops::Index;

use ferromars_asm::mars::{Instruction, Mode, Modifier, Opcode};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Kind {
    pub opcode: Opcode,
    pub modifier: Modifier,
    pub a_mode: Mode,
    pub b_mode: Mode,
}

impl Kind {
    fn of(instruction: Instruction) -> Self {
        let Instruction {
            opcode,
            modifier,
            a_mode,
            b_mode,
            ..
        } = instruction;
        Self {
            opcode,
            modifier,
            a_mode,
            b_mode,
        }
    }

    /// How many kinds there can be.
    pub const COUNT: usize =
        Opcode::ALL.len() * Modifier::ALL.len() * Mode::ALL.len() * Mode::ALL.len();

    /// Its place among all that there can be.
    pub const fn index(self) -> usize {
        let operation = self.opcode as usize * Modifier::ALL.len() + self.modifier as usize;
        let modes = self.a_mode as usize * Mode::ALL.len() + self.b_mode as usize;
        operation * Mode::ALL.len() * Mode::ALL.len() + modes
    }

    /// Whether executing it can end a process.
    pub fn is_lethal(self) -> bool {
        matches!(self.opcode, Opcode::Dat | Opcode::Div | Opcode::Mod)
    }

    /// Whether executing it writes to p-space.
    pub fn is_store(self) -> bool {
        self.opcode == Opcode::Stp
    }

    /// The one kind that stands for all that behave as this one does.
    #[inline]
    pub fn folded(self) -> Self {
        use {Modifier::*, Opcode::*};
        // Where an operand's value is unused, only its decrement or increment matters.
        let side_effect = |mode| match mode {
            Mode::Direct | Mode::AIndirect | Mode::BIndirect => Mode::Immediate,
            _ => mode,
        };
        let Self {
            opcode,
            modifier,
            a_mode,
            b_mode,
        } = self;
        let modifier = match (opcode, modifier) {
            (Dat | Nop | Jmp | Spl, _)
            | (Add | Sub | Mul | Div | Mod | Slt, I)
            | (Jmz | Jmn | Djn, X | I) => F,
            (Jmz | Jmn | Djn, AB) | (Ldp | Stp, F | X | I) => B,
            (Jmz | Jmn | Djn, BA) => A,
            _ => modifier,
        };
        Self {
            opcode: if opcode == Cmp { Seq } else { opcode },
            modifier,
            a_mode: if matches!(opcode, Dat | Nop) {
                side_effect(a_mode)
            } else {
                a_mode
            },
            b_mode: if matches!(opcode, Dat | Nop | Jmp | Spl) {
                side_effect(b_mode)
            } else {
                b_mode
            },
        }
    }
}

/// The indices of a cell's two fields.
pub(super) const A: usize = 0;
pub(super) const B: usize = 1;

/// How an operand finds its cell, whichever field it takes its pointer from.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Addressing {
    Immediate,
    Direct,
    Indirect,
    Predecrement,
    Postincrement,
}

impl Addressing {
    /// That of a mode, and the field that holds its pointer if it has one.
    #[inline(always)]
    pub fn of(mode: Mode) -> (Self, usize) {
        match mode {
            Mode::Immediate => (Self::Immediate, B),
            Mode::Direct => (Self::Direct, B),
            Mode::AIndirect => (Self::Indirect, A),
            Mode::BIndirect => (Self::Indirect, B),
            Mode::APredecrement => (Self::Predecrement, A),
            Mode::BPredecrement => (Self::Predecrement, B),
            Mode::APostincrement => (Self::Postincrement, A),
            Mode::BPostincrement => (Self::Postincrement, B),
        }
    }
}

/// The pairs that a modifier selects: a field of the source, and one of the target.
#[inline(always)]
pub(super) fn pairs(modifier: Modifier) -> &'static [(usize, usize)] {
    match modifier {
        Modifier::A => &[(A, A)],
        Modifier::B => &[(B, B)],
        Modifier::AB => &[(A, B)],
        Modifier::BA => &[(B, A)],
        Modifier::F | Modifier::I => &[(A, A), (B, B)],
        Modifier::X => &[(A, B), (B, A)],
    }
}

/// The kinds of one match. Equal numbers mean equal kinds, and the empty core's is 0.
pub(super) struct Kinds {
    list: Vec<Kind>,
    /// By [`Kind::index`], one more than the number, or 0 if the kind has none.
    numbers: Vec<u16>,
}

impl Default for Kinds {
    fn default() -> Self {
        Self {
            list: Vec::new(),
            numbers: vec![0; Kind::COUNT],
        }
    }
}

impl Kinds {
    /// Leaves only the empty core's kind.
    pub fn clear(&mut self) {
        for kind in self.list.drain(..) {
            self.numbers[kind.index()] = 0;
        }
        self.number(Instruction::EMPTY);
    }

    /// The number of an instruction's kind, which is given one if it is new.
    pub fn number(&mut self, instruction: Instruction) -> u16 {
        let kind = Kind::of(instruction);
        let entry = &mut self.numbers[kind.index()];
        // An evolver's kinds are new or not at random, so this has no branch for that.
        let known = self.list.len();
        let is_new = *entry == 0;
        self.list.push(kind);
        self.list.truncate(known + usize::from(is_new));
        *entry = select_unpredictable(is_new, known as u16 + 1, *entry);
        *entry - 1
    }

    pub fn as_slice(&self) -> &[Kind] {
        &self.list
    }
}

impl Index<u16> for Kinds {
    type Output = Kind;

    fn index(&self, number: u16) -> &Kind {
        &self.list[usize::from(number)]
    }
}
