//! Who plays whom, and all that is known of each pairing.

use std::collections::HashMap;
use std::ops::Range;

use ferromars_asm::Warrior;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use super::legs::Legs;
use super::trace::{Judged, Shares};
use crate::{Contest, Error, Sharing};

/// What one draw from a pairing is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) enum Unit {
    /// One round, which may be given up part-way.
    Round,
    /// A whole match of the contest's rounds. With p-space, a round depends on all before it.
    Match,
    /// A part of the deck. Once all are played, the pairing's score is exact.
    DeckPart,
}

/// Two warriors, as they are seated.
#[derive(Clone, Default)]
pub(super) struct Pairing {
    pub seats: [u32; 2],
    /// By seat. Each warrior gives the stages its own weights, so the two may differ.
    pub estimates: [Estimate; 2],
    pub seen: Seen,
}

/// A pairing's results, as the weighted mean of its stages.
#[derive(Clone, Copy, Default)]
pub(super) struct Estimate {
    pub shares: Shares,
    /// The variance of one seat's points in that mean. It is a sum of many small terms.
    pub variance: f32,
    /// The sum of their squares, which shows whether a few of them make up most of it.
    pub squares: f32,
}

impl Estimate {
    /// One that adds no variance.
    pub fn certain(shares: Shares) -> Self {
        Self {
            shares,
            ..Self::default()
        }
    }

    /// Gives a new stage this `weight`, and all before it the rest.
    pub fn blend(&mut self, stage: Self, weight: f64) {
        let rest = 1.0 - weight;
        let mix = |old: f32, new: f32, power: i32| {
            (rest.powi(power) * f64::from(old) + weight.powi(power) * f64::from(new)) as f32
        };
        self.shares = self.shares * rest + stage.shares * weight;
        self.variance = mix(self.variance, stage.variance, 2);
        self.squares = mix(self.squares, stage.squares, 4);
    }
}

/// Plain sums over a pairing's couples. They steer the sampling, and are no part of any score.
#[derive(Clone, Copy, Default)]
pub(super) struct Seen {
    pub couples: u32,
    /// The rounds that were begun, and those that were played to their end.
    pub rounds: u64,
    pub finished: u64,
    /// By seat, the rounds that it won alone.
    pub wins: Shares,
    /// By seat, the variance of a couple's mean points, as if each draw were one round.
    pub variances: [f32; 2],
    /// The steps that were played, and those that would have been without the roulette.
    pub steps: f32,
    pub full_steps: f32,
}

impl Seen {
    /// Counts a couple of draws.
    pub fn count(&mut self, couple: &[Judged; 2], unit: Unit) {
        // The weights that make a cut-off match fair would only add noise here.
        let shares = couple.each_ref().map(|draw| match unit {
            Unit::Match => draw.played.shares(),
            _ => draw.value,
        });
        let rounds = couple.each_ref().map(|draw| draw.played.rounds().max(1));
        self.couples += 1;
        for (index, draw) in couple.iter().enumerate() {
            self.rounds += rounds[index];
            self.finished += draw.played.rounds();
            self.wins = self.wins + shares[index] * rounds[index] as f64;
            self.steps += draw.played.steps as f32;
            self.full_steps += draw.full_steps as f32;
        }
        // Two long matches differ by less than two rounds do.
        let harmonic_mean = 2.0 / (1.0 / rounds[0] as f64 + 1.0 / rounds[1] as f64);
        for seat in 0..2 {
            let variance = shares[0].half_difference(shares[1], seat).powi(2);
            self.variances[seat] += (variance * harmonic_mean) as f32;
        }
    }

    pub fn add(&mut self, other: &Self) {
        self.couples += other.couples;
        self.rounds += other.rounds;
        self.finished += other.finished;
        self.wins = self.wins + other.wins;
        self.variances[0] += other.variances[0];
        self.variances[1] += other.variances[1];
        self.steps += other.steps;
        self.full_steps += other.full_steps;
    }

    /// The results of an average round. It must have seen some.
    pub fn shares(&self) -> Shares {
        self.wins * (self.rounds as f64).recip()
    }
}

/// Pairings that play the very same draws: all candidates against one opponent, or one match of a
/// round robin.
#[derive(Clone)]
pub(super) struct Group {
    pub pairings: Range<u32>,
    pub unit: Unit,
    pub sharing: Sharing,
    pub seed: u64,
    /// The couples that it has played, which is where its next batch starts.
    pub couples: u32,
}

impl Group {
    pub fn indices(&self) -> Range<usize> {
        self.pairings.start as usize..self.pairings.end as usize
    }

    pub fn is_exact(&self) -> bool {
        self.unit == Unit::DeckPart
    }
}

/// Every pairing of a run. The first warriors are its candidates, if it has any.
pub(super) struct Field {
    /// By warrior, the key to its placements and its stored draws.
    pub digests: Vec<[u8; 32]>,
    pub candidates: usize,
    pub pairings: Vec<Pairing>,
    pub groups: Vec<Group>,
    /// By warrior, the group and the index of each of its pairings.
    pub played: Vec<Vec<[u32; 2]>>,
    /// By warrior, whether it has p-space.
    pub remembers: Vec<bool>,
    /// Those of a [`Unit::Match`].
    pub legs: Legs,
    pub deck_size: Option<u32>,
}

impl Field {
    /// Pairs each of the first warriors, the `candidates`, with each of the rest, and with
    /// `has_round_robin` those with each other.
    pub fn new(
        contest: &Contest,
        warriors: &[&Warrior],
        candidates: usize,
        has_round_robin: bool,
    ) -> Result<Self, Error> {
        const MOST_PAIRINGS: usize = 8_000_000;
        let opponents = &warriors[candidates..];
        let mut count = candidates.saturating_mul(opponents.len());
        if has_round_robin {
            count = count.saturating_add(
                opponents
                    .len()
                    .saturating_mul(opponents.len().saturating_sub(1))
                    / 2,
            );
        }
        if !(1..=MOST_PAIRINGS).contains(&count) {
            return Err(Error::Rules(format!(
                "sampling needs from 1 to {MOST_PAIRINGS} matches, not {count}"
            )));
        }

        let machine = contest.machine();
        let remembers: Vec<_> = warriors
            .iter()
            .map(|warrior| machine.remembers(warrior))
            .collect();
        let mut field = Self {
            digests: digests(warriors, candidates),
            candidates,
            pairings: Vec::with_capacity(count),
            groups: Vec::new(),
            played: vec![Vec::new(); warriors.len()],
            remembers: remembers.clone(),
            legs: Legs::new(contest.rounds(), machine.deck_size()),
            deck_size: machine.deck_size(),
        };
        let unit = |[a, b]: [usize; 2]| {
            if remembers[a] || remembers[b] {
                Unit::Match
            } else {
                Unit::Round
            }
        };
        let seed = contest.seed().number();
        for opponent in candidates..warriors.len() {
            for wanted in [Unit::Round, Unit::Match] {
                let pairs = (0..candidates).map(|candidate| [candidate, opponent]);
                field.add_group(
                    pairs.filter(|&pair| unit(pair) == wanted),
                    wanted,
                    Sharing::PerOpponent,
                    seed,
                );
            }
        }
        if has_round_robin {
            for pair in contest.round_robin(opponents)? {
                let pair = pair.map(|index| candidates + index);
                field.add_group([pair].into_iter(), unit(pair), Sharing::PerMatch, seed);
            }
        }
        Ok(field)
    }

    fn add_group(
        &mut self,
        pairs: impl Iterator<Item = [usize; 2]>,
        unit: Unit,
        sharing: Sharing,
        run_seed: u64,
    ) {
        let first = self.pairings.len() as u32;
        for pair in pairs {
            for warrior in pair {
                self.played[warrior].push([self.groups.len() as u32, self.pairings.len() as u32]);
            }
            self.pairings.push(Pairing {
                seats: pair.map(|index| index as u32),
                ..Pairing::default()
            });
        }
        if let Some(pairing) = self.pairings.get(first as usize) {
            let seed = sharing.seed(run_seed, &self.digests_of(pairing.seats));
            let pairings = first..self.pairings.len() as u32;
            self.groups.push(Group {
                pairings,
                unit,
                sharing,
                seed,
                couples: 0,
            });
        }
    }

    pub fn warriors(&self) -> usize {
        self.digests.len()
    }

    pub fn digests_of(&self, seats: [u32; 2]) -> [[u8; 32]; 2] {
        seats.map(|index| self.digests[index as usize])
    }

    /// A warrior's pairings, each with its group and with that warrior's seat.
    pub fn pairings_of(&self, warrior: usize) -> impl Iterator<Item = (&Group, &Pairing, usize)> {
        self.played[warrior].iter().map(move |&[group, pairing]| {
            let pairing = &self.pairings[pairing as usize];
            let seat = usize::from(pairing.seats[0] as usize != warrior);
            (&self.groups[group as usize], pairing, seat)
        })
    }

    /// The rounds in one draw of a group that is still being sampled.
    pub fn rounds_per_draw(&self, group: &Group) -> u64 {
        if group.unit == Unit::Match {
            self.legs.rounds().into()
        } else {
            1
        }
    }
}

/// The warriors' digests, but with a new one for each further copy of an opponent. Copies that shared
/// their placements would share their luck, and a margin assumes that no two opponents do.
fn digests(warriors: &[&Warrior], candidates: usize) -> Vec<[u8; 32]> {
    let mut digests: Vec<_> = warriors.iter().map(|warrior| warrior.digest()).collect();
    let mut last_copies = HashMap::new();
    for digest in &mut digests[candidates..] {
        *digest = *last_copies
            .entry(*digest)
            .and_modify(|last: &mut [u8; 32]| *last = Sha256::digest(*last).into())
            .or_insert(*digest);
    }
    digests
}
