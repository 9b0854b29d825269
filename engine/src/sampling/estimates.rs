//! Scores and margins, from the stages that have been played.

use super::field::{Field, Group, Pairing, Unit};
use super::footing::Footing;
use super::stage::{Findings, compared};
use super::trace::Shares;
use crate::Tally;
use crate::tournament::Score;
use crate::tournament::statistics::{TOP_SCORE, t_quantile, unseen};

/// What a [`Sampler`](super::Sampler) has found so far. Warriors are named by their index in its
/// list, and methods panic if there is no such warrior.
pub struct Estimates {
    pub(super) field: Field,
    /// By warrior, the sum of the precisions that were planned for its stages, which weigh them.
    precisions: Vec<f64>,
    /// See [`Findings::covariances`].
    covariances: Vec<f64>,
}

/// A sum over some of one warrior's pairings.
#[derive(Default)]
struct Sum {
    opponents: f64,
    /// The warrior's wins first.
    shares: Shares,
    variance: f64,
    squares: f64,
    rounds: u64,
    /// Of the pairings that are not exact: how many, their rounds, and those that were played to the end.
    sampled: f64,
    begun: u64,
    finished: u64,
}

impl Sum {
    /// What rounds that never came up could add to the score.
    fn unseen(&self) -> f64 {
        100.0 * unseen(self.finished as f64) * self.sampled / self.opponents
    }

    /// The variance's degrees of freedom. Were its terms normal, this would be about two thirds of
    /// their number.
    fn freedom(&self) -> f64 {
        let freedom = 2.0 * self.variance * self.variance / self.squares;
        if freedom.is_finite() {
            freedom.max(1.0)
        } else {
            f64::INFINITY
        }
    }

    /// The multiple of a standard error that makes a margin. It is wider than the usual 1.96 where
    /// the variance rests on few terms.
    fn multiple(&self) -> f64 {
        t_quantile(self.freedom() as usize)
    }

    fn score(&self) -> Score {
        let shares = self.shares * self.opponents.max(1.0).recip();
        let variance = self.variance / self.opponents.powi(2);
        let margin = (100.0 * self.multiple() * variance.sqrt())
            .max(self.unseen())
            .min(TOP_SCORE);
        let tally = tally(shares, self.rounds);
        let is_exact = self.sampled == 0.0;
        Score {
            tally,
            margin: Some(if is_exact { 0.0 } else { margin }),
            estimate: (!is_exact).then_some((100.0 * shares.points(0)).clamp(0.0, TOP_SCORE)),
        }
    }
}

/// Shares this many `rounds` out, for the first seat.
fn tally(shares: Shares, rounds: u64) -> Tally {
    let [wins, losses, ties] =
        [shares.0[0], shares.0[1], shares.ties()].map(|share| share.max(0.0));
    let scale = rounds as f64 / (wins + ties + losses);
    let wins = ((wins * scale).round() as u64).min(rounds);
    let losses = ((losses * scale).round() as u64).min(rounds - wins);
    let ties = rounds - wins - losses;
    Tally {
        wins,
        ties,
        losses,
        points: 3 * wins + ties,
    }
}

impl Estimates {
    pub(super) fn new(field: Field) -> Self {
        Self {
            precisions: vec![0.0; field.warriors()],
            covariances: vec![0.0; compared(&field).pow(2)],
            field,
        }
    }

    /// A warrior's score against all its opponents.
    pub fn score(&self, warrior: usize) -> Score {
        self.footing(warrior).reported()
    }

    /// The same score, with what a plan needs to know of the rounds behind it.
    pub(super) fn footing(&self, warrior: usize) -> Footing {
        let sum = self.sum(warrior, |_| true);
        let mut pairings = self.field.pairings_of(warrior);
        Footing {
            score: sum.score(),
            precision: self.precisions[warrior],
            freedom: sum.freedom(),
            is_all_matches: pairings.all(|(group, ..)| group.unit == Unit::Match),
            sampled_share: sum.sampled / sum.opponents,
            // It must not be 0, even for a warrior whose pairings all lost the first stage's lottery.
            finished_share: (sum.finished + 1) as f64 / (sum.begun + 1) as f64,
        }
    }

    /// Its score against those opponents whose indices are `wanted`.
    pub fn score_against(&self, warrior: usize, wanted: impl Fn(usize) -> bool) -> Score {
        self.sum(warrior, wanted).score()
    }

    /// Each of its opponents, and its score against that one alone. These are rough, but unbiased.
    pub fn scores_by_opponent(&self, warrior: usize) -> impl Iterator<Item = (usize, Score)> {
        self.field
            .pairings_of(warrior)
            .map(|(group, pairing, seat)| {
                let mut sum = Sum::default();
                self.add(&mut sum, group, pairing, seat);
                (pairing.seats[1 - seat] as usize, sum.score())
            })
    }

    /// The margin of the difference between two candidates' scores. They play the same placements, so
    /// it is narrow for two that play alike.
    pub fn margin_between(&self, first: usize, second: usize) -> f64 {
        if self.field.digests[first] == self.field.digests[second]
            && self.are_compared(first, second)
        {
            return 0.0;
        }
        let sums = [first, second].map(|warrior| self.sum(warrior, |_| true));
        let mut variance = sums[0].variance + sums[1].variance;
        if self.are_compared(first, second) {
            variance -= 2.0 * self.covariances[first * compared(&self.field) + second];
        }
        let error = 100.0 * variance.max(0.0).sqrt() / sums[0].opponents;
        let multiple = sums[0].multiple().max(sums[1].multiple());
        (multiple * error)
            .max(sums[0].unseen() + sums[1].unseen())
            .min(TOP_SCORE)
    }

    /// Each pairing that has been played, as it was seated, with a rough tally for its first seat.
    pub fn matches(&self) -> impl Iterator<Item = ([usize; 2], Tally)> {
        let of_group = move |group| {
            self.field.pairings[Group::indices(group)]
                .iter()
                .map(move |pairing| (group, pairing))
        };
        self.field
            .groups
            .iter()
            .flat_map(of_group)
            .filter_map(|(group, pairing)| {
                let rounds = self.rounds_of(group, pairing);
                let shares = if group.is_exact() {
                    pairing.estimates[0].shares
                } else {
                    pairing.seen.shares()
                };
                (rounds > 0).then(|| {
                    (
                        pairing.seats.map(|index| index as usize),
                        tally(shares, rounds),
                    )
                })
            })
    }

    /// The rounds that the scores rest on, whether they were played to the end or not.
    pub fn rounds(&self) -> u64 {
        self.matches().map(|(_, tally)| tally.rounds()).sum()
    }

    /// Whether every placement of every pairing has been played.
    pub fn is_exact(&self) -> bool {
        self.field.groups.iter().all(Group::is_exact)
    }

    fn are_compared(&self, first: usize, second: usize) -> bool {
        first.max(second) < compared(&self.field)
    }

    fn rounds_of(&self, group: &Group, pairing: &Pairing) -> u64 {
        if group.is_exact() {
            return self.field.deck_size.unwrap_or(0).into();
        }
        pairing.seen.rounds
    }

    fn sum(&self, warrior: usize, wanted: impl Fn(usize) -> bool) -> Sum {
        let mut sum = Sum::default();
        for (group, pairing, seat) in self.field.pairings_of(warrior) {
            if wanted(pairing.seats[1 - seat] as usize) {
                self.add(&mut sum, group, pairing, seat);
            }
        }
        sum
    }

    fn add(&self, sum: &mut Sum, group: &Group, pairing: &Pairing, seat: usize) {
        let estimate = pairing.estimates[seat];
        sum.opponents += 1.0;
        sum.shares = sum.shares + Shares([estimate.shares.0[seat], estimate.shares.0[1 - seat]]);
        sum.variance += f64::from(estimate.variance);
        sum.squares += f64::from(estimate.squares);
        sum.rounds += self.rounds_of(group, pairing);
        if !group.is_exact() {
            sum.sampled += 1.0;
            sum.begun += pairing.seen.rounds;
            sum.finished += pairing.seen.finished;
        }
    }

    /// Takes in a sampled stage, which was planned to give each warrior these `precisions`.
    pub(super) fn add_stage(&mut self, findings: &Findings, precisions: &[f64]) {
        let mut weights = Vec::with_capacity(precisions.len());
        for (total, &new) in self.precisions.iter_mut().zip(precisions) {
            *total += new;
            weights.push(if new > 0.0 { new / *total } else { 0.0 });
        }
        for (group, &couples) in self.field.groups.iter_mut().zip(&findings.couples) {
            if group.is_exact() {
                continue;
            }
            group.couples += couples;
            for index in group.indices() {
                let pairing = &mut self.field.pairings[index];
                pairing.seen.add(&findings.seen[index]);
                for seat in 0..2 {
                    let weight = weights[pairing.seats[seat] as usize];
                    pairing.estimates[seat].blend(findings.estimates[index][seat], weight);
                }
            }
        }
        let count = compared(&self.field);
        for (index, covariance) in self.covariances.iter_mut().enumerate() {
            let a = weights[index / count];
            let b = weights[index % count];
            *covariance = (1.0 - a) * (1.0 - b) * *covariance + a * b * findings.covariances[index];
        }
    }

    /// Takes in the whole decks of all pairings that have one, in place of their samples.
    pub(super) fn make_exact(&mut self, findings: &Findings) {
        for group in self
            .field
            .groups
            .iter_mut()
            .filter(|group| group.unit == Unit::Round)
        {
            group.unit = Unit::DeckPart;
            for index in group.indices() {
                self.field.pairings[index].estimates = findings.estimates[index];
            }
        }
        // What is left of them is p-space's share, which is not known apart.
        self.covariances.fill(0.0);
    }
}
