//! From finished duels to scores and ranks.

use ferromars_asm::Warrior;

use super::statistics::{Luck, Sample};
use super::{Crosstable, Duel, Schedule};
use crate::outcomes::DuelBits;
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
    results: Results<'a>,
    remembers: Vec<bool>,
    rounds: usize,
    deck_size: Option<u32>,
    sharing: Sharing,
    /// Which warriors have the same code, and so as opponents the same placements.
    digests: Vec<[u8; 32]>,
}

enum Results<'a> {
    /// Some duels, and for each warrior the indices of its own.
    Listed(&'a [Duel], Vec<Vec<u32>>),
    RoundRobin(&'a Crosstable),
}

/// A duel as one of its warriors had it.
#[derive(Clone, Copy)]
struct Side<'a> {
    seats: [usize; 2],
    outcomes: DuelBits<'a>,
    seat: usize,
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
        self.standings_from(warriors, Results::Listed(duels, played))
    }

    /// The standings after this schedule's [round robin](Self::round_robin) of `warriors`.
    pub fn final_standings<'a>(
        &self,
        warriors: &[&Warrior],
        crosstable: &'a Crosstable,
    ) -> Standings<'a> {
        self.standings_from(warriors, Results::RoundRobin(crosstable))
    }

    fn standings_from<'a>(&self, warriors: &[&Warrior], results: Results<'a>) -> Standings<'a> {
        let remembers = warriors
            .iter()
            .map(|warrior| self.machine.remembers(warrior))
            .collect();
        // Rounds that start in mid-deck may hold a placement twice.
        let within_one_deck =
            |size: &u32| self.rounds.start.is_multiple_of(*size) || self.rounds.end <= *size;
        let deck_size = self.machine.deck_size().filter(|_| self.deals.is_none());
        Standings {
            results,
            remembers,
            rounds: self.rounds.len(),
            deck_size: deck_size.filter(within_one_deck),
            sharing: self.sharing,
            digests: match self.sharing {
                Sharing::Shared => Vec::new(),
                _ => warriors.iter().map(|warrior| warrior.digest()).collect(),
            },
        }
    }
}

impl Standings<'_> {
    /// A warrior's duels.
    fn duels_of(&self, warrior: usize) -> Vec<Side<'_>> {
        let side = |(seats, outcomes): ([usize; 2], _)| Side {
            seats,
            outcomes,
            seat: usize::from(seats[0] != warrior),
        };
        match &self.results {
            Results::Listed(duels, played) => {
                let own = played[warrior].iter().map(|&index| &duels[index as usize]);
                own.map(|duel| side((duel.seats, duel.outcomes.as_duel())))
                    .collect()
            }
            Results::RoundRobin(crosstable) => crosstable.duels_of(warrior).map(side).collect(),
        }
    }

    /// The margin of the sum of some duels' points, each with a weight, as a mean over this many
    /// `opponents`.
    fn margin<'s>(
        &self,
        terms: impl Iterator<Item = (&'s Side<'s>, f64)>,
        opponents: usize,
    ) -> Option<f64> {
        if self.rounds < 2 {
            return None;
        }
        // Duels with the same seed have the same luck, so they make one sample.
        let seed = |side: &Side| match self.sharing {
            Sharing::Shared => 0,
            sharing => sharing.seed(0, &side.seats.map(|index| self.digests[index])),
        };
        let mut terms: Vec<_> = terms
            .map(|(side, weight)| (seed(side), side, weight))
            .collect();
        terms.sort_by_key(|&(seed, ..)| seed);
        let mut luck = Luck::new(self.rounds, self.deck_size);
        for sharers in terms.chunk_by(|a, b| a.0 == b.0) {
            let mut sample = Sample::new(self.rounds);
            for &(_, side, weight) in sharers {
                let remembers = side.seats.iter().any(|&index| self.remembers[index]);
                sample.add(side.outcomes.points(side.seat), weight, remembers);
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
        let mut sides = self.duels_of(warrior);
        sides.retain(|side| wanted(side.seats[1 - side.seat]));
        let mut tally = Tally::default();
        for side in &sides {
            tally += side.outcomes.tally(side.seat);
        }
        Score {
            tally,
            margin: self.margin(sides.iter().map(|side| (side, 1.0)), sides.len()),
            estimate: None,
        }
    }

    /// The margin of the difference between two warriors' scores against the same opponents.
    /// Pairing their results on each placement takes out the luck that they share.
    pub fn margin_between(&self, first: usize, second: usize) -> Option<f64> {
        let [of_first, of_second] = [first, second].map(|warrior| self.duels_of(warrior));
        let added = of_first.iter().map(|side| (side, 1.0));
        let taken_away = of_second.iter().map(|side| (side, -1.0));
        self.margin(added.chain(taken_away), of_first.len())
    }

    /// Every warrior's index and score, best first. Equals keep their order.
    pub fn ranking(&self) -> Vec<(usize, Score)> {
        let mut ranking = parallel::map(self.remembers.len(), |index| (index, self.score(index)));
        ranking.sort_by(|(_, a), (_, b)| b.value().total_cmp(&a.value()));
        ranking
    }
}
