//! Everything that a statement can start with: instructions, pseudo-instructions and directives.

use crate::rvm::Operation::{self, Add, Beq, Bne, Nor, Sll, Slt, Sltu, Sub};
use crate::rvm::isa::Operand::{self, Branch, Rd, Rs, Rt};

#[derive(Clone, Copy)]
pub(in crate::rvm) struct Form {
    pub mnemonic: &'static str,
    pub shape: Shape,
}

#[derive(Clone, Copy)]
pub(in crate::rvm) enum Shape {
    /// One word, in which any field that has no operand is 0.
    Machine(Operation, &'static [Operand]),
    LoadImmediate,
    LoadAddress,
    Compare(Comparison),
    Words,
    Space,
    Constant,
    Scratch,
}

/// A branch on two values, which takes more than one instruction.
#[derive(Clone, Copy)]
pub(in crate::rvm) struct Comparison {
    /// `slt` or `sltu`. With neither, the branch itself compares them.
    pub test: Option<Operation>,
    /// Whether the test is that the second value is the less.
    pub is_swapped: bool,
    /// `bne` to branch if the test holds, or `beq` if it does not.
    pub branch: Operation,
}

const fn compare(test: Operation, is_swapped: bool, branch: Operation) -> Shape {
    Shape::Compare(Comparison {
        test: Some(test),
        is_swapped,
        branch,
    })
}

const ADDITIONS: [(&str, Shape); 21] = [
    ("nop", Shape::Machine(Sll, &[])),
    ("move", Shape::Machine(Add, &[Rd, Rs])),
    ("not", Shape::Machine(Nor, &[Rd, Rs])),
    ("neg", Shape::Machine(Sub, &[Rd, Rt])),
    ("b", Shape::Machine(Beq, &[Branch])),
    ("beqz", Shape::Machine(Beq, &[Rs, Branch])),
    ("bnez", Shape::Machine(Bne, &[Rs, Branch])),
    ("li", Shape::LoadImmediate),
    ("la", Shape::LoadAddress),
    ("blt", compare(Slt, false, Bne)),
    ("bgt", compare(Slt, true, Bne)),
    ("ble", compare(Slt, true, Beq)),
    ("bge", compare(Slt, false, Beq)),
    ("bltu", compare(Sltu, false, Bne)),
    ("bgtu", compare(Sltu, true, Bne)),
    ("bleu", compare(Sltu, true, Beq)),
    ("bgeu", compare(Sltu, false, Beq)),
    (".word", Shape::Words),
    (".space", Shape::Space),
    (".equ", Shape::Constant),
    (".scratch", Shape::Scratch),
];

impl Form {
    pub fn all() -> impl Iterator<Item = Self> {
        let real = Operation::ALL.iter();
        let real = real.map(|&operation| {
            (
                operation.mnemonic(),
                Shape::Machine(operation, operation.operands()),
            )
        });
        real.chain(ADDITIONS)
            .map(|(mnemonic, shape)| Self { mnemonic, shape })
    }

    pub fn named(mnemonic: &str) -> Option<Self> {
        Self::all().find(|form| form.mnemonic.eq_ignore_ascii_case(mnemonic))
    }

    /// How it is written, as in a manual.
    pub fn syntax(self) -> String {
        let operands = match self.shape {
            Shape::Machine(_, operands) => {
                let placeholders: Vec<_> = operands
                    .iter()
                    .map(|operand| operand.placeholder())
                    .collect();
                &placeholders.join(", ")
            }
            Shape::LoadImmediate => "rd, value",
            Shape::LoadAddress => "rd, label",
            Shape::Compare(_) => "rs, rt, target",
            Shape::Words => "value, ...",
            Shape::Space => "count",
            Shape::Constant => "NAME, value",
            Shape::Scratch => "rd",
        };
        format!("{} {operands}", self.mnemonic)
    }
}
