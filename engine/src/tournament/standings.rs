//! From finished duels to scores and ranks.

use ferromars_asm::Warrior;

use super::statistics::{Luck, Sample};
use super::{Duel, Schedule};
use crate::{Sharing, Tally, parallel};

/// How one warrior did against all its opponents.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Score {
    /// Its wins, ties, losses and points, over all its matches. For a [sampled](crate::sampling)
    /// score, the rounds that were begun are shared out in the estimated proportions.
    pub tally: Tally,
    /// Half the width of the 95% confidence interval of [`Self::value`]. It is 0 only if the
    /// score is exact, and absent after a single round.
    pub margin: Option<f64>,
    /// The value of a sampled score, which whole numbers of rounds cannot hold.
    pub(crate) estimate: Option<f64>,
}

impl Score {
    /// Points per 100 rounds, averaged over the opponents.
    pub fn value(&self) -> f64 {
        self.estimate.unwrap_or_else(|| self.tally.score())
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
    sharing: Sharing,
    /// Which warriors have the same code, and so as opponents the same placements.
    digests: Vec<[u8; 32]>,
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
            sharing: self.sharing,
            digests: match self.sharing {
                Sharing::Shared => Vec::new(),
                _ => warriors.iter().map(|warrior| warrior.digest()).collect(),
            },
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

    /// The margin of the sum of some duels' points, each for one seat and with a weight, as a mean over
    /// this many `opponents`.
    fn margin(&self, mut terms: Vec<(&Duel, usize, f64)>, opponents: usize) -> Option<f64> {
        // Duels with the same seed have the same luck, so they make one sample.
        let seed = |duel: &Duel| match self.sharing {
            Sharing::Shared => 0,
            sharing => sharing.seed(0, &duel.seats.map(|index| self.digests[index])),
        };
        terms.sort_by_cached_key(|&(duel, ..)| seed(duel));
        let mut luck = Luck::new(self.rounds, self.deck_size);
        for sharers in terms.chunk_by(|a, b| seed(a.0) == seed(b.0)) {
            let mut sample = Sample::new(self.rounds);
            for &(duel, seat, weight) in sharers {
                let remembers = duel.seats.iter().any(|&index| self.remembers[index]);
                sample.add(duel.outcomes.duel_points(seat), weight, remembers);
            }
            luck.add(&sample);
        }
        luck.margin(opponents)
    }

    /// The score of the warrior at an index.
    pub fn score(&self, warrior: usize) -> Score {
        self.score_against(warrior, |_| true)
    }

    /// Its score against those opponents whose indices are `wanted`.
    pub fn score_against(&self, warrior: usize, wanted: impl Fn(usize) -> bool) -> Score {
        let mut tally = Tally::default();
        let mut terms = Vec::new();
        for (duel, seat) in self.duels_of(warrior) {
            if wanted(duel.seats[1 - seat]) {
                tally += duel.outcomes.tally(seat);
                terms.push((duel, seat, 1.0));
            }
        }
        let opponents = terms.len();
        Score {
            tally,
            margin: self.margin(terms, opponents),
            estimate: None,
        }
    }

    /// The margin of the difference between two warriors' scores against the same opponents.
    /// Pairing their results on each placement takes out the luck that they share.
    pub fn margin_between(&self, first: usize, second: usize) -> Option<f64> {
        let mut terms = Vec::new();
        for (warrior, weight) in [(first, 1.0), (second, -1.0)] {
            terms.extend(
                self.duels_of(warrior)
                    .map(|(duel, seat)| (duel, seat, weight)),
            );
        }
        self.margin(terms, self.played[first].len())
    }

    /// Every warrior's index and score, best first. Equals keep their order.
    pub fn ranking(&self) -> Vec<(usize, Score)> {
        let mut ranking = parallel::map(self.played.len(), |index| (index, self.score(index)));
        ranking.sort_by(|(_, a), (_, b)| b.value().total_cmp(&a.value()));
        ranking
    }
}
