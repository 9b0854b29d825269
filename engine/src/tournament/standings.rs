//! From finished duels to scores and ranks.

use ferromars_asm::Warrior;

use super::statistics::Sample;
use super::{Duel, Schedule};
use crate::{Tally, parallel};

/// How one warrior did against all its opponents.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Score {
    /// Its wins, ties, losses and points, over all its matches.
    pub tally: Tally,
    /// Half the width of the 95% confidence interval of [`Self::value`]. It is 0 only if the
    /// score is exact, and absent after a single round.
    pub margin: Option<f64>,
}

impl Score {
    /// Points per 100 rounds, averaged over the opponents.
    pub fn value(&self) -> f64 {
        self.tally.score()
    }
}

/// Scores worked out from duels that share their rounds.
pub struct Standings<'a> {
    duels: &'a [Duel],
    /// For each warrior, the indices of its duels.
    played: Vec<Vec<u32>>,
    remembers: Vec<bool>,
    rounds: usize,
    deck_size: Option<u32>,
}

impl Schedule<'_> {
    /// The standings after duels of this schedule. It panics if they seat anyone but `warriors`.
    pub fn standings<'a>(&self, warriors: &[&Warrior], duels: &'a [Duel]) -> Standings<'a> {
        let mut played = vec![Vec::new(); warriors.len()];
        for (index, duel) in (0..).zip(duels) {
            for warrior in duel.seats {
                played[warrior].push(index);
            }
        }
        let remembers = warriors
            .iter()
            .map(|warrior| self.machine.remembers(warrior))
            .collect();
        // Rounds that start in mid-deck may hold a placement twice.
        let within_one_deck =
            |size: &u32| self.rounds.start.is_multiple_of(*size) || self.rounds.end <= *size;
        Standings {
            duels,
            played,
            remembers,
            rounds: self.rounds.len(),
            deck_size: self.machine.deck_size().filter(within_one_deck),
        }
    }
}

impl Standings<'_> {
    /// A warrior's duels, each with its seat in it.
    fn duels_of(&self, warrior: usize) -> impl Iterator<Item = (&Duel, usize)> {
        let duels = self.played[warrior]
            .iter()
            .map(|&index| &self.duels[index as usize]);
        duels.map(move |duel| (duel, usize::from(duel.seats[0] != warrior)))
    }

    fn add_to(&self, sample: &mut Sample, duel: &Duel, seat: usize, weight: f64) {
        let remembers = duel.seats.iter().any(|&index| self.remembers[index]);
        sample.add(duel.outcomes.duel_points(seat), weight, remembers);
    }

    /// The score of the warrior at an index.
    pub fn score(&self, warrior: usize) -> Score {
        self.score_against(warrior, |_| true)
    }

    /// Its score against those opponents whose indices are `wanted`.
    pub fn score_against(&self, warrior: usize, wanted: impl Fn(usize) -> bool) -> Score {
        let mut tally = Tally::default();
        let mut sample = Sample::new(self.rounds);
        let mut opponents = 0;
        for (duel, seat) in self.duels_of(warrior) {
            if wanted(duel.seats[1 - seat]) {
                tally += duel.outcomes.tally(seat);
                self.add_to(&mut sample, duel, seat, 1.0);
                opponents += 1;
            }
        }
        let margin = sample.margin(opponents, self.deck_size);
        Score { tally, margin }
    }

    /// The margin of the difference between two warriors' scores against the same opponents.
    /// Pairing their results on each placement takes out the luck that they share.
    pub fn margin_between(&self, first: usize, second: usize) -> Option<f64> {
        let mut sample = Sample::new(self.rounds);
        for (warrior, weight) in [(first, 1.0), (second, -1.0)] {
            for (duel, seat) in self.duels_of(warrior) {
                self.add_to(&mut sample, duel, seat, weight);
            }
        }
        sample.margin(self.played[first].len(), self.deck_size)
    }

    /// Every warrior's index and score, best first. Equals keep their order.
    pub fn ranking(&self) -> Vec<(usize, Score)> {
        let mut ranking = parallel::map(self.played.len(), |index| (index, self.score(index)));
        ranking.sort_by(|(_, a), (_, b)| b.value().total_cmp(&a.value()));
        ranking
    }
}
