//! The strata of the sample. Each is one pairing of two warriors, and holds all that is known of it.

use std::collections::HashMap;
use std::ops::Range;

use sha2::{Digest, Sha256};

use super::multilevel::Levels;
use super::trace::{Observation, WinRates};
use crate::Sharing;
use crate::scoring::{Lineups, Roster};

/// What one draw from a stratum is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Unit {
    /// One round, which may be given up part-way.
    Round,
    /// A whole match of the contest's rounds. With p-space, a round depends on all before it.
    Match,
    /// A part of the deck. Once all are played, the stratum's score is exact.
    DeckPart,
}

/// Two warriors, as they are seated.
#[derive(Clone, Default)]
pub(super) struct Stratum {
    pub seats: [u32; 2],
    /// By seat. Each warrior gives the stages its own weights, so the two may differ.
    pub estimates: [Estimate; 2],
    pub pilot: Pilot,
}

/// A stratum's results, as the weighted mean of its stages.
#[derive(Clone, Copy, Default)]
pub(super) struct Estimate {
    pub rates: WinRates,
    /// The variance of one seat's points in that mean. It is a sum of many small terms.
    pub variance: f32,
    /// The sum of their squares, which shows whether a few of them make up most of it.
    pub squares: f32,
}

impl Estimate {
    /// One that adds no variance.
    pub fn certain(rates: WinRates) -> Self {
        Self {
            rates,
            ..Self::default()
        }
    }

    /// Gives a new stage this `weight`, and all before it the rest.
    pub fn blend(&mut self, stage: Self, weight: f64) {
        let rest = 1.0 - weight;
        let mix = |old: f32, new: f32, power: i32| {
            (rest.powi(power) * f64::from(old) + weight.powi(power) * f64::from(new)) as f32
        };
        self.rates = self.rates * rest + stage.rates * weight;
        self.variance = mix(self.variance, stage.variance, 2);
        self.squares = mix(self.squares, stage.squares, 4);
    }
}

/// Plain sums over a stratum's pairs so far. They steer the sampling, and are no part of any score.
#[derive(Clone, Copy, Default)]
pub(super) struct Pilot {
    pub pairs: u32,
    /// The rounds that were begun, and those that were played to their end.
    pub rounds: u64,
    pub finished: u64,
    /// By seat, the rounds that it won alone.
    pub wins: WinRates,
    /// By seat, the variance of a pair's mean points, as if each draw were one round.
    pub variances: [f32; 2],
    /// The steps that were played, and those that would have been without the roulette.
    pub steps: f32,
    pub full_steps: f32,
}

impl Pilot {
    /// Counts a pair of draws.
    pub fn count(&mut self, pair: &[Observation; 2], unit: Unit) {
        // The weights that make a cut-off match fair would only add noise here.
        let rates = pair.each_ref().map(|draw| match unit {
            Unit::Match => draw.played.rates(),
            _ => draw.value,
        });
        let rounds = pair.each_ref().map(|draw| draw.played.rounds().max(1));
        self.pairs += 1;
        for (index, draw) in pair.iter().enumerate() {
            self.rounds += rounds[index];
            self.finished += draw.played.rounds();
            self.wins = self.wins + rates[index] * rounds[index] as f64;
            self.steps += draw.played.steps as f32;
            self.full_steps += draw.full_steps as f32;
        }
        // Two long matches differ by less than two rounds do.
        let harmonic_mean = 2.0 / (1.0 / rounds[0] as f64 + 1.0 / rounds[1] as f64);
        for seat in 0..2 {
            let variance = rates[0].half_difference(rates[1], seat).powi(2);
            self.variances[seat] += (variance * harmonic_mean) as f32;
        }
    }

    /// The results of an average round. It must have seen some.
    pub fn rates(&self) -> WinRates {
        self.wins * (self.rounds as f64).recip()
    }
}

/// Strata with common random numbers: all candidates against one opponent, or one match of a
/// round robin.
#[derive(Clone)]
pub(super) struct Block {
    pub strata: Range<u32>,
    pub unit: Unit,
    pub sharing: Sharing,
    pub seed: u64,
    /// The pairs that it has played, which is where its next batch starts.
    pub pairs: u32,
}

impl Block {
    pub fn indices(&self) -> Range<usize> {
        self.strata.start as usize..self.strata.end as usize
    }

    pub fn is_exact(&self) -> bool {
        self.unit == Unit::DeckPart
    }
}

/// Every stratum of a run. The first warriors are its candidates, if it has any.
pub(super) struct Population {
    /// By warrior, the key to its placements and its stored draws.
    pub digests: Vec<[u8; 32]>,
    pub candidates: usize,
    pub strata: Vec<Stratum>,
    pub blocks: Vec<Block>,
    /// By warrior, the block and the index of each of its strata.
    pub played: Vec<Vec<[u32; 2]>>,
    /// By warrior, whether it has p-space.
    pub remembers: Vec<bool>,
    /// Those of a [`Unit::Match`].
    pub levels: Levels,
    pub deck_size: Option<u32>,
}

impl Population {
    /// One that has no strata yet. Workers need none, and a large tournament's take much memory.
    pub fn new(roster: &Roster) -> Self {
        let deck_size = roster.contest.arena().deck_size();
        Self {
            digests: digests(roster),
            candidates: roster.candidates,
            strata: Vec::new(),
            blocks: Vec::new(),
            played: vec![Vec::new(); roster.warriors.len()],
            remembers: roster.remembers.clone(),
            levels: Levels::new(roster.contest.rounds(), deck_size),
            deck_size,
        }
    }

    /// Pairs each candidate with each opponent, and in a round robin or for a rank, those with each other.
    pub fn stratify(&mut self, roster: &Roster) {
        let Roster {
            contest,
            candidates,
            aim,
            ..
        } = roster;
        let (candidates, seed) = (*candidates, contest.seed().number());
        let unit = |seats: [usize; 2]| match seats.iter().any(|&index| roster.remembers[index]) {
            true => Unit::Match,
            false => Unit::Round,
        };
        for opponent in candidates..self.warriors() {
            for wanted in [Unit::Round, Unit::Match] {
                let duels = (0..candidates).map(|candidate| [candidate, opponent]);
                self.add_block(
                    duels.filter(|&seats| unit(seats) == wanted),
                    wanted,
                    Sharing::PerOpponent,
                    seed,
                );
            }
        }
        let opponents: Vec<_> = roster.warriors[candidates..].iter().collect();
        let round_robin = Lineups::round_robin(contest, &opponents, false);
        let entrants = if candidates == 0 || aim.rank {
            opponents.len()
        } else {
            0
        };
        let duels = round_robin
            .duels(entrants)
            .map(|(_, seats)| seats.map(|index| candidates + index));
        let self_fights = (0..self.warriors()).filter(|_| aim.scoring.has_self_fights);
        for seats in duels.chain(self_fights.map(|warrior| [warrior; 2])) {
            self.add_block([seats].into_iter(), unit(seats), Sharing::PerMatch, seed);
        }
    }

    fn add_block(
        &mut self,
        duels: impl Iterator<Item = [usize; 2]>,
        unit: Unit,
        sharing: Sharing,
        run_seed: u64,
    ) {
        let first = self.strata.len() as u32;
        for seats in duels {
            // A self-fight counts once, from the first seat.
            for &warrior in &seats[..1 + usize::from(seats[0] != seats[1])] {
                self.played[warrior].push([self.blocks.len() as u32, self.strata.len() as u32]);
            }
            self.strata.push(Stratum {
                seats: seats.map(|index| index as u32),
                ..Stratum::default()
            });
        }
        if let Some(stratum) = self.strata.get(first as usize) {
            let seed = sharing.seed(run_seed, &self.digests_of(stratum.seats));
            let strata = first..self.strata.len() as u32;
            self.blocks.push(Block {
                strata,
                unit,
                sharing,
                seed,
                pairs: 0,
            });
        }
    }

    pub fn warriors(&self) -> usize {
        self.digests.len()
    }

    pub fn digests_of(&self, seats: [u32; 2]) -> [[u8; 32]; 2] {
        seats.map(|index| self.digests[index as usize])
    }

    /// A warrior's strata, each with its block and with that warrior's seat.
    pub fn strata_of(&self, warrior: usize) -> impl Iterator<Item = (&Block, &Stratum, usize)> {
        self.played[warrior].iter().map(move |&[block, stratum]| {
            let stratum = &self.strata[stratum as usize];
            let seat = usize::from(stratum.seats[0] as usize != warrior);
            (&self.blocks[block as usize], stratum, seat)
        })
    }

    /// The rounds in one draw of a block that is still being sampled.
    pub fn rounds_per_draw(&self, block: &Block) -> u64 {
        if block.unit == Unit::Match {
            self.levels.rounds().into()
        } else {
            1
        }
    }
}

/// The warriors' digests, but with a new one for each further copy of an opponent. Copies that shared
/// their placements would share their luck, and a margin assumes that no two opponents do.
fn digests(roster: &Roster) -> Vec<[u8; 32]> {
    let mut digests = roster.digests.clone();
    let mut last_copies = HashMap::new();
    for digest in &mut digests[roster.candidates..] {
        *digest = *last_copies
            .entry(*digest)
            .and_modify(|last: &mut [u8; 32]| *last = Sha256::digest(*last).into())
            .or_insert(*digest);
    }
    digests
}
