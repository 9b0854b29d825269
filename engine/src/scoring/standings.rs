//! Scores from matches of a fixed number of rounds.

use super::margins::{Term, margin};
use super::{Matches, Roster, Score, Tournament};
use crate::Tally;
use crate::round::outcomes::DuelBits;

impl Matches {
    fn duel(&self, number: usize) -> Option<DuelBits<'_>> {
        let rounds = self.roster.contest.rounds();
        Some(DuelBits {
            bytes: self.bytes_of(number)?,
            rounds,
        })
    }

    /// A warrior's points in each of its duels against those that are `wanted`, with this `sign`.
    fn terms(&self, warrior: usize, wanted: &dyn Fn(usize) -> bool, sign: f64) -> Vec<Term<'_>> {
        let term = |(number, seats): (usize, [usize; 2])| {
            let seat = usize::from(seats[0] != warrior);
            Some(Term {
                outcomes: self.duel(number).filter(|_| wanted(seats[1 - seat]))?,
                seat,
                sign,
                seed: self.roster.match_seed(seats).unwrap_or(0),
                remembers: seats.iter().any(|&index| self.roster.remembers[index]),
            })
        };
        self.lineups
            .duels_of(warrior)
            .into_iter()
            .filter_map(term)
            .collect()
    }

    fn margin_of(&self, terms: Vec<Term>, opponents: usize) -> Option<f64> {
        // Chosen placements are no sample of all that there are.
        let deck_size = self.roster.contest.arena().deck_size();
        margin(terms, opponents, deck_size).filter(|_| self.deals.is_empty())
    }

    fn score_of(&self, terms: Vec<Term>) -> Score {
        let opponents = terms.len();
        let mut tally = Tally::default();
        for term in &terms {
            tally += term.outcomes.tally(term.seat);
        }
        Score {
            mean: tally.score(),
            margin: self.margin_of(terms, opponents),
            tally: Some(tally),
            sampled: None,
        }
    }
}

impl Tournament for Matches {
    fn roster(&self) -> &Roster {
        &self.roster
    }

    fn score_against(&self, warrior: usize, wanted: &dyn Fn(usize) -> bool) -> Score {
        self.score_of(self.terms(warrior, wanted, 1.0))
    }

    fn scores_by_opponent(&self, warrior: usize) -> Vec<Score> {
        let terms = self.terms(warrior, &|_| true, 1.0).into_iter();
        terms.map(|term| self.score_of(vec![term])).collect()
    }

    fn margin_between(
        &self,
        [first, second]: [usize; 2],
        wanted: &dyn Fn(usize) -> bool,
    ) -> Option<f64> {
        let mut terms = self.terms(first, wanted, 1.0);
        let opponents = terms.len();
        terms.extend(self.terms(second, wanted, -1.0));
        self.margin_of(terms, opponents)
    }

    fn duels(&self) -> Box<dyn Iterator<Item = ([usize; 2], Tally)> + '_> {
        let duels = self.lineups.duels(self.roster.warriors.len());
        Box::new(duels.filter_map(|(number, seats)| Some((seats, self.duel(number)?.tally(0)))))
    }

    fn as_matches(&mut self) -> Option<&mut Matches> {
        Some(self)
    }
}
