//! Where warriors start, and who moves first.

use ferromars_asm::mars::Program;

use super::{Mars, Rules};
use crate::Error;
use crate::random::Random;

/// A way of placing warriors, with its seed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Placement {
    /// A duel's pairs of position and first mover are a deck that the seed shuffles, and shuffles
    /// again when it runs out. A melee's positions are drawn afresh for each round.
    Shuffled(u64),
    /// As `pmars -F`.
    Pmars(u32),
    /// As `pmars -P -F`.
    PmarsPermuted(u32),
    /// As `pmars -f`, or `pmars -P -f`: seeded by a checksum of the warriors.
    PmarsChecksum {
        /// Whether `-P` is given.
        permuted: bool,
    },
}

impl Placement {
    const LARGEST_PMARS_SEED: u32 = i32::MAX as u32;

    pub(super) fn check(self, rules: &Rules) -> Result<(), Error> {
        let (least, most) = (rules.distance, Self::LARGEST_PMARS_SEED);
        match self {
            Self::Pmars(seed) | Self::PmarsPermuted(seed) if !(least..=most).contains(&seed) => {
                Err(Error::Rules(format!(
                    "a pMARS seed must be from the distance, {least}, to {most}, not {seed}"
                )))
            }
            _ => Ok(()),
        }
    }

    pub(super) fn is_for_duels_only(self) -> bool {
        matches!(
            self,
            Self::PmarsPermuted(_) | Self::PmarsChecksum { permuted: true }
        )
    }

    pub(super) fn uses_deck(self) -> bool {
        self.is_for_duels_only() || matches!(self, Self::Shuffled(_))
    }

    pub(super) fn fingerprint(self) -> String {
        match self {
            Self::Shuffled(seed) => format!("shuffled={seed}"),
            Self::Pmars(seed) => format!("pmars={seed}"),
            Self::PmarsPermuted(seed) => format!("pmars-permuted={seed}"),
            Self::PmarsChecksum { permuted } => format!("pmars-checksum permuted={permuted}"),
        }
    }
}

/// The start of one round.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Deal {
    /// The address of each seat's first instruction.
    pub positions: Vec<u32>,
    pub first_mover: usize,
}

#[derive(Clone, Debug, PartialEq, Eq)]
enum Generator {
    Native(Random),
    /// pMARS's, holding the value that is used next.
    Lehmer(u32),
}

impl Generator {
    fn below(&mut self, bound: u32) -> u32 {
        match self {
            Self::Native(random) => random.below(bound),
            Self::Lehmer(state) => std::mem::replace(state, lehmer((*state).into())) % bound,
        }
    }
}

fn lehmer(state: i64) -> u32 {
    (16807 * state).rem_euclid(i32::MAX.into()) as u32
}

/// Deals the rounds of one match, in order.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Dealer {
    generator: Generator,
    deck: Option<Deck>,
    core_size: u32,
    distance: u32,
    round: usize,
    deal: Deal,
}

impl Dealer {
    pub fn new(placement: Placement, rules: &Rules, programs: &[&Program]) -> Self {
        let Rules {
            core_size,
            distance,
            ..
        } = *rules;
        let mut generator = match placement {
            Placement::Shuffled(seed) => Generator::Native(Random::new(seed)),
            Placement::Pmars(seed) => Generator::Lehmer(seed - distance),
            Placement::PmarsPermuted(seed) => Generator::Lehmer(2 * (seed - distance)),
            Placement::PmarsChecksum { .. } => Generator::Lehmer(lehmer(checksum(programs).into())),
        };
        if let (Generator::Lehmer(state), 3..) = (&mut generator, programs.len()) {
            // In a melee, pMARS advances before each use instead of after.
            *state = lehmer((*state).into());
        }
        let deck = (programs.len() == 2 && placement.uses_deck())
            .then(|| Deck::new(Mars::placements(rules)));
        let deal = Deal {
            positions: vec![0; programs.len()],
            first_mover: 0,
        };
        Self {
            generator,
            deck,
            core_size,
            distance,
            round: 0,
            deal,
        }
    }

    /// The last round that was dealt.
    pub fn current(&self) -> &Deal {
        &self.deal
    }

    pub fn deal(&mut self) -> &Deal {
        if let Some(deck) = &mut self.deck {
            let card = deck.draw(&mut self.generator);
            self.deal.positions[1] = self.distance + card / 2;
            self.deal.first_mover = card as usize % 2;
        } else {
            self.deal.first_mover = self.round % self.deal.positions.len();
            if !self.scatter() {
                self.space_out();
            }
        }
        self.round += 1;
        &self.deal
    }

    /// Draws positions until none clash, within pMARS's allowance of retries and restarts.
    fn scatter(&mut self) -> bool {
        const RETRIES: u32 = 20;
        let (mut retries, mut restarts) = (RETRIES, 4);
        let positions = &mut self.deal.positions;
        let mut seat = 1;
        while seat < positions.len() {
            positions[seat] =
                self.distance + self.generator.below(self.core_size - 2 * self.distance + 1);
            match (1..seat)
                .find(|&earlier| positions[earlier].abs_diff(positions[seat]) < self.distance)
            {
                None => seat += 1,
                Some(_) if restarts == 0 => return false,
                Some(_) if retries > 0 => retries -= 1,
                Some(earlier) => (seat, retries, restarts) = (earlier, RETRIES, restarts - 1),
            }
        }
        true
    }

    /// Shares the spare cells out between the warriors, which works in any crowd.
    fn space_out(&mut self) {
        let count = self.deal.positions.len() as u32;
        let others = &mut self.deal.positions[1..];
        others.fill_with(|| {
            self.generator
                .below(self.core_size - count * self.distance + 1)
        });
        others.sort_unstable();
        others
            .iter_mut()
            .zip(1..)
            .for_each(|(position, rank)| *position += rank * self.distance);
        for index in 0..others.len() {
            others.swap(
                index,
                index + self.generator.below((others.len() - index) as u32) as usize,
            );
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
struct Deck {
    /// Each card XOR its index, so that a fresh deck is all zeros and a huge one costs nothing.
    slots: Vec<u32>,
    left: u32,
}

impl Deck {
    fn new(size: u32) -> Self {
        Self {
            slots: vec![0; size as usize],
            left: size,
        }
    }

    fn draw(&mut self, generator: &mut Generator) -> u32 {
        if self.left == 0 {
            *self = Self::new(self.slots.len() as u32);
        }
        let index = generator.below(self.left);
        self.left -= 1;
        let [card, last] = [index, self.left].map(|at| self.slots[at as usize] ^ at);
        self.slots[index as usize] = last ^ index;
        card
    }
}

fn checksum(programs: &[&Program]) -> i32 {
    const MODE_NUMBERS: [u32; 8] = [0, 1, 2, 3, 4, 130, 131, 132];
    let numbers = programs
        .iter()
        .flat_map(|program| program.code())
        .flat_map(|instruction| {
            let [a_mode, b_mode] =
                [instruction.a_mode, instruction.b_mode].map(|mode| MODE_NUMBERS[mode as usize]);
            [
                8 * instruction.opcode as u32 + instruction.modifier as u32,
                a_mode,
                b_mode,
                instruction.a,
                instruction.b,
            ]
        });
    numbers.zip(0..).fold(0u32, |sum, (number, index)| {
        sum.wrapping_add(number ^ index)
    }) as i32
}
