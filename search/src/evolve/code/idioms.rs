//! A line or two that only work with just the right modes and pointers, which chance seldom finds.
//! None is a warrior by itself.

use ferromars_asm::mars::Mode::{
    AIndirect, APostincrement, APredecrement, BIndirect, BPostincrement, BPredecrement, Direct,
    Immediate,
};
use ferromars_asm::mars::{Mode, Modifier, Opcode};
use rand::RngExt;
use rand::seq::IndexedRandom;

use super::form::{Code, Line, Operand};
use crate::Random;

#[derive(Clone, Copy)]
pub(super) enum Idiom {
    /// This many times, twice the processes, all in step.
    Doubling(usize),
    /// A steady supply of processes.
    Supply,
    /// Processes that are in step copy what follows, and run the copy.
    Silk,
    /// They copy what came before, backwards, and jump to it.
    LastCopy,
    /// A loop that writes over one cell after another.
    Wipe,
    /// A loop that strides through the core until it finds something.
    Scan,
}

impl Idiom {
    pub fn any(random: &mut Random) -> Self {
        match random.random_range(0..6) {
            0 => Self::Doubling(random.random_range(1..=3)),
            1 => Self::Supply,
            2 => Self::Silk,
            3 => Self::LastCopy,
            4 => Self::Wipe,
            _ => Self::Scan,
        }
    }

    pub fn length(self) -> usize {
        match self {
            Self::Doubling(times) => times,
            Self::Supply => 1,
            Self::Silk | Self::LastCopy | Self::Wipe | Self::Scan => 2,
        }
    }

    /// Its lines, as they would stand in `genome` from a `place` on.
    pub fn lines(self, genome: &Code, place: usize, random: &mut Random) -> Vec<Line> {
        let number = |mode: Mode, random: &mut Random| {
            Operand::number(mode, random.random_range(0..genome.core_size))
        };
        let far = |random: &mut Random| number(one_of(Mode::ALL, random), random);
        let at = Operand::pointing_at;
        let split = |a, b| line(Opcode::Spl, Modifier::B, a, b);
        let copy = |from, to| line(Opcode::Mov, Modifier::I, from, to);
        let jump = |to, trail| line(Opcode::Djn, Modifier::F, to, trail);
        let own_target = Operand::number(BIndirect, 0);

        match self {
            Self::Doubling(times) => (0..times)
                .map(|_| split(Operand::number(Direct, 1), far(random)))
                .collect(),
            Self::Supply => vec![split(number(Immediate, random), far(random))],
            Self::Silk => vec![
                split(own_target, far(random)),
                copy(at(APostincrement, place), at(BPostincrement, place)),
            ],
            Self::LastCopy => {
                let splits = |line: &Line| line.opcode == Opcode::Spl;
                let source = genome.lines[..place].iter().rposition(splits);
                let source = at(APredecrement, source.unwrap_or(0));
                vec![
                    copy(source, at(BPredecrement, place + 1)),
                    jump(own_target, far(random)),
                ]
            }
            Self::Wipe => {
                let bomb = random.random_range(0..genome.lines.len());
                let bomb = at(one_of(&[Direct, AIndirect], random), bomb);
                let target = at(BPostincrement, pointer(genome, place, random));
                vec![copy(bomb, target), jump(at(Direct, place), far(random))]
            }
            Self::Scan => {
                let pointer = pointer(genome, place, random);
                let step = number(Immediate, random);
                vec![
                    line(Opcode::Add, Modifier::AB, step, at(Direct, pointer)),
                    line(
                        Opcode::Jmz,
                        Modifier::F,
                        at(Direct, place),
                        at(BIndirect, pointer),
                    ),
                ]
            }
        }
    }
}

fn line(opcode: Opcode, modifier: Modifier, a: Operand, b: Operand) -> Line {
    Line {
        opcode,
        modifier,
        operands: [a, b],
    }
}

fn one_of(modes: &[Mode], random: &mut Random) -> Mode {
    modes[random.random_range(0..modes.len())]
}

/// A line whose B-field may serve as a pointer. Half the time it is one that already does, so that
/// a wipe can begin where a scan ends.
fn pointer(genome: &Code, place: usize, random: &mut Random) -> usize {
    let is_indirect = |operand: &&Operand| matches!(operand.mode, BIndirect | BPostincrement);
    let indirect = genome.operands().filter(is_indirect);
    let in_use: Vec<_> = indirect.filter_map(|operand| operand.anchor).collect();
    match in_use.choose(random) {
        Some(&line) if random.random() => line,
        _ => random.random_range(0..place.max(1)),
    }
}
