//! The estimator: Horvitz-Thompson within a stage, and a weighted mean over the stages.
//!
//! A stratum with inclusion probability π, expected points e and m pairs of draws gives
//!
//! ```text
//! estimate = e + (ȳ − e) / π
//! variance = (ȳ − e)² · (1 − π) / π²  +  Σ d² / (m² · π)
//! ```
//!
//! where d is half the difference within a pair. One that was not drawn gives e, and no variance. Both
//! are unbiased. The strata are independent, so a warrior's variances add.

use std::collections::BTreeMap;

use super::stopping::Support;
use super::strata::{Block, Estimate, Population, Stratum, Unit};
use super::trace::WinRates;
use crate::Tally;
use crate::scoring::statistics::{TOP_SCORE, effective_terms, t_quantile, unseen};
use crate::scoring::{MOST_COMPARED, Score};

/// Sums over one stratum's pairs of draws in one stage.
#[derive(Clone, Copy, Default)]
pub(super) struct PairSums {
    pub pairs: u32,
    pub values: WinRates,
    /// By seat, of d² and of d⁴.
    squares: [f32; 2],
    fourth_powers: [f32; 2],
}

impl PairSums {
    pub fn add(&mut self, [first, second]: [WinRates; 2]) {
        self.pairs += 1;
        self.values = self.values + first + second;
        for seat in 0..2 {
            let square = first.half_difference(second, seat).powi(2) as f32;
            self.squares[seat] += square;
            self.fourth_powers[seat] += square * square;
        }
    }

    /// The term whose square is the first part of the variance of a seat's points.
    pub fn inclusion_term(&self, expected: WinRates, inclusion: f64, seat: usize) -> f64 {
        self.surprise(expected).gain(seat) * (1.0 - inclusion).sqrt() / inclusion
    }

    /// What each d² is multiplied by in the second part.
    pub fn pair_weight(&self, inclusion: f64) -> f64 {
        (f64::from(self.pairs).powi(2) * inclusion).recip()
    }

    fn surprise(&self, expected: WinRates) -> WinRates {
        self.values * (2.0 * f64::from(self.pairs)).recip() - expected
    }

    /// The stage's estimate, with the variance of one seat's points.
    pub fn estimate(&self, expected: WinRates, inclusion: f64, seat: usize) -> Estimate {
        if self.pairs == 0 {
            return Estimate::certain(expected);
        }
        let first_part = self.inclusion_term(expected, inclusion, seat).powi(2);
        let weight = self.pair_weight(inclusion);
        Estimate {
            rates: expected + self.surprise(expected) * inclusion.recip(),
            variance: (first_part + weight * f64::from(self.squares[seat])) as f32,
            squares: (first_part.powi(2) + weight.powi(2) * f64::from(self.fourth_powers[seat]))
                as f32,
        }
    }
}

/// By opponent and two candidates that are compared, the covariance of their points against it.
pub(super) type Covariances = BTreeMap<[u32; 3], f64>;

/// What the stages so far have found.
pub(super) struct Estimator {
    pub population: Population,
    /// By warrior, the sum of the precisions that were planned for its stages, which weigh them.
    precisions: Vec<f64>,
    covariances: Covariances,
}

/// A sum over some of one warrior's strata.
#[derive(Default)]
struct Sum {
    opponents: f64,
    /// The warrior's wins first.
    rates: WinRates,
    variance: f64,
    squares: f64,
    rounds: u64,
    /// Of the strata that are not exact: how many, their rounds, and those that were played to the end.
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
        let freedom = 2.0 * effective_terms(self.variance, self.squares);
        if freedom.is_finite() {
            freedom.max(1.0)
        } else {
            f64::INFINITY
        }
    }

    fn score(&self) -> Score {
        let rates = self.rates * self.opponents.max(1.0).recip();
        let error = 100.0 * self.variance.sqrt() / self.opponents;
        let margin = (t_quantile(self.freedom() as usize) * error)
            .max(self.unseen())
            .min(TOP_SCORE);
        let tally = tally(rates, self.rounds);
        let is_exact = self.sampled == 0.0;
        Score {
            mean: if is_exact {
                tally.score()
            } else {
                (100.0 * rates.points(0)).clamp(0.0, TOP_SCORE)
            },
            margin: Some(if is_exact { 0.0 } else { margin }),
            tally: Some(tally),
            sampled: Some(!is_exact),
        }
    }
}

/// Shares this many `rounds` out, for the first seat.
fn tally(rates: WinRates, rounds: u64) -> Tally {
    let [wins, losses, ties] = [rates.0[0], rates.0[1], rates.ties()].map(|rate| rate.max(0.0));
    let scale = rounds as f64 / (wins + ties + losses);
    let wins = ((wins * scale).round() as u64).min(rounds);
    let losses = ((losses * scale).round() as u64).min(rounds - wins);
    Tally::of_duel(wins, rounds - wins - losses, losses)
}

impl Estimator {
    pub fn new(population: Population) -> Self {
        Self {
            precisions: vec![0.0; population.warriors()],
            covariances: Covariances::new(),
            population,
        }
    }

    /// How many candidates are compared round for round.
    pub fn compared(&self) -> usize {
        match self.population.candidates {
            candidates @ 2..=MOST_COMPARED => candidates,
            _ => 0,
        }
    }

    /// A warrior's score against all its opponents, with what the stopping rule needs to know of it.
    pub fn support(&self, warrior: usize) -> Support {
        let sum = self.sum(self.population.strata_of(warrior));
        let mut strata = self.population.strata_of(warrior);
        Support {
            score: sum.score(),
            precision: self.precisions[warrior],
            freedom: sum.freedom(),
            is_all_matches: strata.all(|(block, ..)| block.unit == Unit::Match),
            sampled_share: sum.sampled / sum.opponents,
            // It must not be 0, even for a warrior none of whose strata was drawn.
            finished_share: (sum.finished + 1) as f64 / (sum.begun + 1) as f64,
        }
    }

    /// A warrior's score in some of its `strata`, each with its block and with that warrior's seat.
    pub fn score_in<'a>(
        &self,
        strata: impl IntoIterator<Item = (&'a Block, &'a Stratum, usize)>,
    ) -> Score {
        self.sum(strata).score()
    }

    /// A warrior's strata against the `wanted` opponents, each with its block and with that warrior's seat.
    pub fn strata_against(
        &self,
        warrior: usize,
        wanted: &dyn Fn(usize) -> bool,
    ) -> impl Iterator<Item = (&Block, &Stratum, usize)> {
        let strata = self.population.strata_of(warrior);
        strata.filter(|(_, stratum, seat)| wanted(stratum.seats[1 - seat] as usize))
    }

    /// The margin of the difference between two candidates' scores against the `wanted` opponents.
    pub fn margin_between(
        &self,
        [first, second]: [usize; 2],
        wanted: &dyn Fn(usize) -> bool,
    ) -> f64 {
        let are_compared = first.max(second) < self.compared();
        if are_compared && self.population.digests[first] == self.population.digests[second] {
            return 0.0;
        }
        let sums = [first, second].map(|warrior| self.sum(self.strata_against(warrior, wanted)));
        let covariance = |(_, stratum, _): (_, &Stratum, _)| {
            self.covariances
                .get(&[stratum.seats[1], first as u32, second as u32])
        };
        let shared: f64 = self
            .strata_against(first, wanted)
            .filter_map(covariance)
            .sum();
        let variance = sums[0].variance + sums[1].variance - 2.0 * shared;
        let error = 100.0 * variance.max(0.0).sqrt() / sums[0].opponents;
        let freedom = sums[0].freedom().min(sums[1].freedom());
        (t_quantile(freedom as usize) * error)
            .max(sums[0].unseen() + sums[1].unseen())
            .min(TOP_SCORE)
    }

    /// Each stratum that has been played, as it was seated, with a rough tally for its first seat.
    pub fn duels(&self) -> impl Iterator<Item = ([usize; 2], Tally)> {
        self.population.blocks.iter().flat_map(move |block| {
            self.population.strata[block.indices()]
                .iter()
                .filter_map(move |stratum| {
                    let rounds = self.rounds_of(block, stratum);
                    // In a round robin each seat has its own estimate, and the pilot serves both.
                    let is_candidate_s = (stratum.seats[0] as usize) < self.population.candidates;
                    let rates = if block.is_exact() || is_candidate_s {
                        stratum.estimates[0].rates
                    } else {
                        stratum.pilot.rates()
                    };
                    (rounds > 0).then(|| {
                        (
                            stratum.seats.map(|index| index as usize),
                            tally(rates, rounds),
                        )
                    })
                })
        })
    }

    fn rounds_of(&self, block: &Block, stratum: &Stratum) -> u64 {
        match block.is_exact() {
            true => self.population.deck_size.unwrap_or(0).into(),
            false => stratum.pilot.rounds,
        }
    }

    fn sum<'a>(&self, strata: impl IntoIterator<Item = (&'a Block, &'a Stratum, usize)>) -> Sum {
        let mut sum = Sum::default();
        for (block, stratum, seat) in strata {
            let estimate = stratum.estimates[seat];
            sum.opponents += 1.0;
            sum.rates = sum.rates + WinRates([estimate.rates.0[seat], estimate.rates.0[1 - seat]]);
            sum.variance += f64::from(estimate.variance);
            sum.squares += f64::from(estimate.squares);
            sum.rounds += self.rounds_of(block, stratum);
            if !block.is_exact() {
                sum.sampled += 1.0;
                sum.begun += stratum.pilot.rounds;
                sum.finished += stratum.pilot.finished;
            }
        }
        sum
    }

    /// Takes in a stage that was planned to give each warrior these `precisions`. It has its own
    /// `covariances`, and its own `estimate` for each block's index, stratum's index and seat.
    pub fn add_stage(
        &mut self,
        precisions: &[f64],
        covariances: Covariances,
        estimate: impl Fn(usize, usize, usize) -> Estimate,
    ) {
        let mut weights = Vec::with_capacity(precisions.len());
        for (total, &new) in self.precisions.iter_mut().zip(precisions) {
            *total += new;
            weights.push(if new > 0.0 { new / *total } else { 0.0 });
        }
        let Population { blocks, strata, .. } = &mut self.population;
        for (number, block) in blocks
            .iter()
            .enumerate()
            .filter(|(_, block)| !block.is_exact())
        {
            for index in block.indices() {
                for seat in 0..2 {
                    let weight = weights[strata[index].seats[seat] as usize];
                    strata[index].estimates[seat].blend(estimate(number, index, seat), weight);
                }
            }
        }
        let weights_of = |[_, a, b]: [u32; 3]| (weights[a as usize], weights[b as usize]);
        for (&key, covariance) in &mut self.covariances {
            let (a, b) = weights_of(key);
            *covariance *= (1.0 - a) * (1.0 - b);
        }
        for (key, covariance) in covariances {
            let (a, b) = weights_of(key);
            *self.covariances.entry(key).or_default() += a * b * covariance;
        }
    }

    /// Puts the exact `rates` of each stratum of a block in place of its sample.
    pub fn make_exact(&mut self, block: usize, rates: impl Fn(usize) -> WinRates) {
        let block = &mut self.population.blocks[block];
        block.unit = Unit::DeckPart;
        for index in block.indices() {
            self.population.strata[index].estimates = [Estimate::certain(rates(index)); 2];
        }
        let opponent = self.population.strata[block.indices().start].seats[1];
        self.covariances
            .retain(|&[against, ..], _| against != opponent);
    }
}

#[test]
fn a_stratum_s_estimate_and_its_variance_are_unbiased() {
    // Each round is won or lost by the toss of a coin, so the true points are 1.5. One pair is drawn
    // with a probability of a quarter.
    let (expected, inclusion) = (WinRates([0.9, 0.0]), 0.25);
    let [win, loss] = [WinRates([1.0, 0.0]), WinRates([0.0, 1.0])];
    let mut cases = vec![(1.0 - inclusion, PairSums::default())];
    for pair in [[win, win], [win, loss], [loss, win], [loss, loss]] {
        let mut sums = PairSums::default();
        sums.add(pair);
        cases.push((inclusion / 4.0, sums));
    }
    let mean_of = |value: &dyn Fn(Estimate) -> f64| -> f64 {
        cases
            .iter()
            .map(|(chance, sums)| chance * value(sums.estimate(expected, inclusion, 0)))
            .sum()
    };
    assert!((mean_of(&|estimate| estimate.rates.points(0)) - 1.5).abs() < 1e-9);
    let variance = mean_of(&|estimate| (estimate.rates.points(0) - 1.5).powi(2));
    assert!((mean_of(&|estimate| estimate.variance.into()) - variance).abs() < 1e-5);
}
