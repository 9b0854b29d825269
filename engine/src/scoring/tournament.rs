//! What any tournament can tell, whether its rounds are fixed or sampled.

use serde::Serialize;

use super::statistics::{NORMAL_QUANTILE, sequential_test};
use super::{Matches, Rank, Roster, Score, Verdict};
use crate::Tally;
use crate::job::{Run, parallel};

/// A job that scores warriors. Between waves it can report on all that has been played. Warriors are
/// indices into its roster, and methods panic if there is no such warrior.
pub trait Tournament: Run + std::fmt::Debug {
    /// Who takes part.
    fn roster(&self) -> &Roster;

    /// A warrior's flat score against those opponents that are `wanted`.
    fn score_against(&self, warrior: usize, wanted: &dyn Fn(usize) -> bool) -> Score;

    /// Its flat score against all of them.
    fn score(&self, warrior: usize) -> Score {
        self.score_against(warrior, &|_| true)
    }

    /// Its score against each of them alone, in their order.
    fn scores_by_opponent(&self, warrior: usize) -> Vec<Score>;

    /// The margin of the difference between two candidates' flat scores against the `wanted`
    /// opponents. They have common random numbers, so the luck that they share cancels.
    fn margin_between(&self, candidates: [usize; 2], wanted: &dyn Fn(usize) -> bool)
    -> Option<f64>;

    /// Each duel that has been played, as it was seated, with the first seat's results.
    fn duels(&self) -> Box<dyn Iterator<Item = ([usize; 2], Tally)> + '_>;

    /// How its sampling went, if it samples.
    fn sampling(&self) -> Option<SamplingSummary> {
        None
    }

    /// Its every round, if their number is fixed.
    fn as_matches(&mut self) -> Option<&mut Matches> {
        None
    }
}

/// How a sampled run went.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct SamplingSummary {
    /// The margin that it aimed for.
    pub margin: Option<f64>,
    /// The rounds that it began, in all matches together.
    pub rounds_played: u64,
    /// Whether it found it cheaper to play every placement.
    pub exact: bool,
    /// Whether it was stopped before it had reached its aim or spent its budget.
    pub interrupted: bool,
}

impl dyn Tournament + '_ {
    /// The score of each candidate, or with none of each warrior, as the aim says to add it up.
    pub fn scores(&self) -> Vec<Score> {
        let roster = self.roster();
        match (roster.aim.scoring.is_recursive, roster.candidates) {
            (false, _) => parallel::map(roster.scored(), |warrior| self.score(warrior)),
            (true, 0) => self.scores_among(&Vec::from_iter(0..roster.scored())),
            (true, candidates) => (0..candidates).map(|own| self.table_of(own)[0]).collect(),
        }
    }

    /// The same with their indices, best first. Equals keep their order.
    pub fn ranking(&self) -> Vec<(usize, Score)> {
        let mut ranking: Vec<_> = self.scores().into_iter().enumerate().collect();
        ranking.sort_by(|(_, a), (_, b)| b.mean.total_cmp(&a.mean));
        ranking
    }

    /// By how much one candidate's flat score is above another's.
    pub fn lead(&self, first: usize, second: usize) -> Score {
        self.lead_against([first, second], &|_| true)
    }

    /// The same against those opponents that are `wanted`.
    pub fn lead_against(&self, candidates: [usize; 2], wanted: &dyn Fn(usize) -> bool) -> Score {
        let [first, second] = candidates.map(|candidate| self.score_against(candidate, wanted));
        first.minus(second, self.margin_between(candidates, wanted))
    }

    /// Where a candidate would rank among the opponents, if that was the aim.
    pub fn rank(&self, candidate: usize) -> Option<Rank> {
        let table = self.roster().aim.rank.then(|| self.table_of(candidate))?;
        Some(Rank::among(table[0], &table[1..]))
    }

    /// Whether the best candidate is really better than each other, if that was the aim. It may be
    /// asked after every wave.
    pub fn verdict(&self) -> Option<Verdict> {
        let Roster {
            aim, candidates, ..
        } = *self.roster();
        let margin = aim.margin.filter(|_| aim.until_decided)?;
        let (best, _) = self.ranking()[0];
        let against = |rival: usize| {
            let lead = self.lead(best, rival);
            let error = lead.margin.unwrap_or(f64::INFINITY) / NORMAL_QUANTILE;
            sequential_test(lead.mean, error, margin, candidates)
        };
        // The weakest verdict holds.
        (0..candidates)
            .filter(|&rival| rival != best)
            .map(against)
            .max()
    }

    /// The scores of a candidate and then of the opponents, as if no other candidate were there.
    fn table_of(&self, candidate: usize) -> Vec<Score> {
        let opponents = self.roster().candidates..self.roster().warriors.len();
        self.scores_among(&Vec::from_iter([candidate].into_iter().chain(opponents)))
    }

    /// The scores of these `warriors` in a round robin of just them.
    ///
    /// Among N of them, let m(k) be a warrior's mean against the best N / k. Its recursive score is
    /// Σ m(k) / k over Σ 1 / k, for k = 1 and then while N / k is above 50.
    fn scores_among(&self, warriors: &[usize]) -> Vec<Score> {
        const FEWEST_BEST: usize = 50;
        let means_against = |opponents: &[usize]| {
            let mut is_opponent = vec![false; self.roster().warriors.len()];
            opponents
                .iter()
                .for_each(|&opponent| is_opponent[opponent] = true);
            parallel::map(warriors.len(), |own| {
                self.score_against(warriors[own], &|other| is_opponent[other])
            })
        };
        let mut scores = means_against(warriors);
        let mut weights = 1.0;
        let steps = (2..).take_while(|step| warriors.len() > step * FEWEST_BEST);
        for step in steps.take_while(|_| self.roster().aim.scoring.is_recursive) {
            let mut order: Vec<_> = (0..warriors.len()).collect();
            order.sort_by(|&a, &b| scores[b].mean.total_cmp(&scores[a].mean));
            order.truncate(warriors.len().div_ceil(step));
            let best: Vec<_> = order.into_iter().map(|place| warriors[place]).collect();

            weights += 1.0 / step as f64;
            let share = 1.0 / step as f64 / weights;
            let blend = |old: f64, new: f64| old * (1.0 - share) + new * share;
            for (score, new) in scores.iter_mut().zip(means_against(&best)) {
                score.mean = blend(score.mean, new.mean);
                // The steps share their matches, so their errors are taken to add up.
                score.margin = score
                    .margin
                    .zip(new.margin)
                    .map(|(old, new)| blend(old, new));
            }
        }
        scores
    }
}
