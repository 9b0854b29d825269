//! An instruction without its fields. No instruction makes a new kind, so a match has only the
//! kinds of its warriors and of the empty core, and can number them.

use std::collections::HashMap;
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

    pub fn is_lethal(self) -> bool {
        matches!(self.opcode, Opcode::Dat | Opcode::Div | Opcode::Mod)
    }

    /// The one kind that stands for all that behave as this one does.
    pub fn folded(self) -> Self {
        use {Modifier::*, Opcode::*};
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

/// The kinds of one match. Equal numbers mean equal kinds, and the empty core's is 0.
pub(super) struct Kinds {
    list: Vec<Kind>,
    numbers: HashMap<Kind, u16>,
}

impl Kinds {
    pub fn new() -> Self {
        let mut kinds = Self {
            list: Vec::new(),
            numbers: HashMap::new(),
        };
        kinds.number(Instruction::EMPTY);
        kinds
    }

    pub fn number(&mut self, instruction: Instruction) -> u16 {
        *self
            .numbers
            .entry(Kind::of(instruction))
            .or_insert_with_key(|&kind| {
                self.list.push(kind);
                (self.list.len() - 1) as u16
            })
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
