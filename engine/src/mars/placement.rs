//! Where warriors start, and who moves first.

use ferromars_asm::mars::Program;

use super::Rules;
use crate::round::random::Random;
use crate::{Deal, Error};

/// A way of placing warriors, with its seed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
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
        let least = rules.distance;
        let most = Self::LARGEST_PMARS_SEED;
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

/// The number of a duel's placements: each position of the second warrior, with either first mover.
pub(super) fn deck_size(rules: &Rules) -> u32 {
    let positions = (rules.core_size + 1).saturating_sub(rules.distance.saturating_mul(2));
    2 * positions
}

/// Where a dealer's random numbers come from.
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
            Self::Lehmer(state) => {
                let drawn = *state % bound;
                *state = lehmer((*state).into());
                drawn
            }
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
        let uses_deck = programs.len() == 2 && placement.uses_deck();
        let deck = uses_deck.then(|| Deck::new(deck_size(rules)));
        let deal = Deal::new(vec![0; programs.len()], 0);
        Self {
            generator,
            deck,
            core_size,
            distance,
            round: 0,
            deal,
        }
    }

    /// Passes over this many rounds.
    pub fn skip(&mut self, rounds: u32) {
        for _ in 0..rounds {
            self.deal();
        }
    }

    /// Whether the next `rounds` could hold some placement twice.
    pub fn may_repeat_within(&self, rounds: usize) -> bool {
        self.deck
            .as_ref()
            .is_none_or(|deck| rounds > deck.left as usize)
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
        const RESTARTS: u32 = 4;
        let mut retries = RETRIES;
        let mut restarts = RESTARTS;
        // A lone warrior needs no room for a second.
        let choices = (self.core_size + 1).saturating_sub(2 * self.distance);
        let positions = &mut self.deal.positions;
        let mut seat = 1;
        while seat < positions.len() {
            let position = self.distance + self.generator.below(choices);
            positions[seat] = position;
            let clash =
                (1..seat).find(|&earlier| positions[earlier].abs_diff(position) < self.distance);
            match clash {
                None => seat += 1,
                Some(_) if restarts == 0 => return false,
                Some(_) if retries > 0 => retries -= 1,
                Some(earlier) => {
                    seat = earlier;
                    retries = RETRIES;
                    restarts -= 1;
                }
            }
        }
        true
    }

    /// Shares the spare cells out between the warriors, which works in any crowd.
    fn space_out(&mut self) {
        let spare = self.core_size - self.deal.positions.len() as u32 * self.distance;
        let others = &mut self.deal.positions[1..];
        others.fill_with(|| self.generator.below(spare + 1));
        others.sort_unstable();
        for (rank, position) in (1..).zip(others.iter_mut()) {
            *position += rank * self.distance;
        }
        for index in 0..others.len() {
            let later = self.generator.below((others.len() - index) as u32);
            others.swap(index, index + later as usize);
        }
    }
}

/// A duel's placements, each a card, drawn without replacement until none is left.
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
        let card = self.slots[index as usize] ^ index;
        let last = self.slots[self.left as usize] ^ self.left;
        self.slots[index as usize] = last ^ index;
        card
    }
}

/// The number from which `pmars -f` seeds its generator.
fn checksum(programs: &[&Program]) -> i32 {
    const MODE_NUMBERS: [u32; 8] = [0, 1, 2, 3, 4, 130, 131, 132];
    let mut sum = 0u32;
    let mut index = 0;
    for instruction in programs.iter().flat_map(|program| program.code()) {
        let numbers = [
            8 * instruction.opcode as u32 + instruction.modifier as u32,
            MODE_NUMBERS[instruction.a_mode as usize],
            MODE_NUMBERS[instruction.b_mode as usize],
            instruction.a,
            instruction.b,
        ];
        for number in numbers {
            sum = sum.wrapping_add(number ^ index);
            index += 1;
        }
    }
    sum as i32
}
