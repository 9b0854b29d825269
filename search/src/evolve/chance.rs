//! The choices at random that changes to code and changes to text share.

use ferromars_asm::mars::{Mode, Opcode};
use rand::RngExt;
use rand::seq::IndexedRandom;

use crate::Random;

/// Opcodes in random code, with their weights. P-space takes more lines than chance can line up.
const OPCODES: &[(u32, Opcode)] = &[
    (36, Opcode::Mov),
    (24, Opcode::Spl),
    (12, Opcode::Djn),
    (5, Opcode::Add),
    (4, Opcode::Jmp),
    (4, Opcode::Dat),
    (3, Opcode::Jmz),
    (2, Opcode::Sub),
    (2, Opcode::Jmn),
    (2, Opcode::Sne),
    (2, Opcode::Cmp),
    (1, Opcode::Mul),
    (1, Opcode::Div),
    (1, Opcode::Mod),
    (1, Opcode::Slt),
];

/// A change's weight, its name in an ancestry, and what makes it. That gives up if it does not apply.
pub(super) type Change<Make> = (u32, &'static str, Make);

/// Makes one of some `changes` or a few, and gives their names. It gives none if none applies.
pub(super) fn some_of<Make>(
    changes: &[Change<Make>],
    random: &mut Random,
    mut make: impl FnMut(&Make, &mut Random) -> Option<()>,
) -> String {
    const ANOTHER_CHANGE: f64 = 0.4;
    const MOST_TRIES: usize = 100;
    let mut names = Vec::new();
    for _ in 0..MOST_TRIES {
        let (_, name, change) = weighted(changes, |change| change.0, random);
        if make(change, random).is_some() {
            names.push(*name);
        }
        if !names.is_empty() && !random.random_bool(ANOTHER_CHANGE) {
            break;
        }
    }
    names.join(", ")
}

pub(super) fn weighted<'a, T>(items: &'a [T], weight: fn(&T) -> u32, random: &mut Random) -> &'a T {
    let chosen = items.choose_weighted(random, weight);
    chosen.expect("the tables have weights")
}

pub(super) fn any_opcode(random: &mut Random) -> Opcode {
    weighted(OPCODES, |opcode| opcode.0, random).1
}

pub(super) fn any_mode(random: &mut Random) -> Mode {
    Mode::ALL[random.random_range(0..Mode::ALL.len())]
}

/// A small step, up or down.
pub(super) fn nudge(random: &mut Random) -> i64 {
    let scale = 1 << random.random_range(0..4);
    let distance = random.random_range(1..=scale);
    if random.random() { distance } else { -distance }
}
