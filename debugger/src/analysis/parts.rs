//! A warrior's source, cut into the parts that its author thinks of: a boot, a stone, a pointer.

use std::ops::Range;

use ferromars_asm::mars::{Mode, Opcode};
use ferromars_asm::rvm::Operation;
use ferromars_asm::{Assembly, SourceLine, Warrior};

/// Some instructions in a row.
pub(super) struct Part {
    /// Its first label, or else its first line.
    pub name: String,
    pub offsets: Range<usize>,
}

pub(super) struct Source {
    /// By offset, without comments. An image has its disassembly.
    pub lines: Vec<SourceLine>,
    pub labels: Vec<Option<String>>,
    /// Whether an instruction does more than jump, count or wait.
    pub works: Vec<bool>,
    pub parts: Vec<Part>,
}

/// What an instruction means for the one after it.
#[derive(Clone, Copy, PartialEq)]
enum Flow {
    GoesOn,
    /// It ends a loop.
    Loops,
    Leaves,
    /// It is data.
    Never,
}

fn flows(warrior: &Warrior) -> Vec<Flow> {
    match warrior {
        Warrior::Mars(program) => {
            let of = |instruction: &ferromars_asm::mars::Instruction| {
                let [target, _] = instruction.signed_fields(program.core_size());
                let goes_back = instruction.a_mode == Mode::Direct && target <= 0;
                match instruction.opcode {
                    Opcode::Dat => Flow::Never,
                    Opcode::Jmp => Flow::Leaves,
                    Opcode::Djn if goes_back => Flow::Loops,
                    _ => Flow::GoesOn,
                }
            };
            program.code().iter().map(of).collect()
        }
        Warrior::Rvm(program) => {
            let of = |word: &ferromars_asm::rvm::Word| match word.operation() {
                None | Some(Operation::Hlt) => Flow::Never,
                Some(Operation::J | Operation::Jr) => Flow::Leaves,
                _ => Flow::GoesOn,
            };
            program.words().iter().map(of).collect()
        }
    }
}

fn works(warrior: &Warrior) -> Vec<bool> {
    use {Opcode::*, Operation::*};
    match warrior {
        Warrior::Mars(program) => {
            let opcodes = program.code().iter().map(|instruction| instruction.opcode);
            opcodes
                .map(|opcode| !matches!(opcode, Dat | Nop | Jmp | Djn))
                .collect()
        }
        Warrior::Rvm(program) => {
            let operations = program.words().iter().map(|word| word.operation());
            operations
                .map(|it| matches!(it, Some(Lw | Sw | Rsw | Frk | Rfrk)))
                .collect()
        }
    }
}

impl Source {
    pub fn of(assembly: &Assembly) -> Self {
        let length = assembly.warrior.length();
        let mut lines = assembly.map.lines.clone();
        if lines.len() != length {
            let listing = (1..).zip(assembly.warrior.listing());
            lines = listing
                .map(|(number, text)| SourceLine { number, text })
                .collect();
        }
        let comment: &[char] = match assembly.warrior {
            Warrior::Mars(_) => &[';'],
            Warrior::Rvm(_) => &[';', '#'],
        };
        for line in &mut lines {
            let code = line.text.split(comment).next().unwrap_or_default();
            line.text = code.split_whitespace().collect::<Vec<_>>().join(" ");
        }
        let mut labels = vec![None; length];
        for (label, &offset) in assembly.map.labels.iter().filter(|&(_, &at)| at < length) {
            labels[offset].get_or_insert_with(|| label.clone());
        }

        let flows = flows(&assembly.warrior);
        let mut parts: Vec<Part> = Vec::new();
        for (offset, label) in labels.iter().enumerate() {
            let is_data = flows[offset] == Flow::Never;
            let begins = offset.checked_sub(1).is_none_or(|before| {
                let follows_a_gap = lines[offset].number > lines[before].number + 1;
                match label {
                    Some(_) => is_data || follows_a_gap || flows[before] != Flow::GoesOn,
                    None => !is_data && matches!(flows[before], Flow::Leaves | Flow::Never),
                }
            });
            match parts.last_mut().filter(|_| !begins) {
                Some(part) => part.offsets.end += 1,
                None => parts.push(Part {
                    name: label
                        .clone()
                        .unwrap_or_else(|| format!("line {}", lines[offset].number)),
                    offsets: offset..offset + 1,
                }),
            }
        }
        Self {
            lines,
            labels,
            works: works(&assembly.warrior),
            parts,
        }
    }

    /// The index of the part that an instruction is in.
    pub fn part_of(&self, offset: u16) -> usize {
        self.parts
            .partition_point(|part| part.offsets.end <= usize::from(offset))
    }
}
