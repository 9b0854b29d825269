//! The design of a stage: what each block is to play, and the variance and cost to expect of that.

use super::multilevel::{Levels, Truncation};
use super::pilot::Forecast;
use super::strata::{Block, Population, Unit};
use super::trace::LEVELS;

/// What one block plays in a stage.
#[derive(Clone, Copy)]
pub(super) struct Quota {
    /// The pairs. Once they are rounded, they make up whole batches.
    pub pairs: f64,
    /// The probability that it plays them at all, which is below 1 if it is due less than a batch.
    pub inclusion: f64,
    /// With p-space, how far its matches are then played.
    pub truncation: Truncation,
}

impl Quota {
    pub fn new(pairs: f64, inclusion: f64) -> Self {
        Self {
            pairs,
            inclusion,
            truncation: Truncation::NEVER,
        }
    }

    /// The rounds that each of its `block`'s draws is expected to begin. Unlike [`Population::rounds_per_draw`],
    /// this allows for matches that are given up, and for their coarse replays.
    pub fn expected_rounds(&self, population: &Population, block: &Block) -> f64 {
        match block.unit {
            Unit::Match => self.truncation.expected_rounds(&population.levels),
            _ => 1.0,
        }
    }
}

/// All that a stage's quotas are chosen from.
pub(super) struct Design<'a> {
    pub population: &'a Population,
    /// By stratum.
    pub forecasts: &'a [Forecast],
    /// By warrior, the precision that the stage should give it, which may be none.
    pub targets: &'a [f64],
    /// By warrior, the most precision that one round vouches for.
    pub most_per_round: &'a [f64],
}

impl Design<'_> {
    /// What some `quotas`, one for each block, are expected to cost in steps, and the precision that
    /// they give each warrior. That is 0 if any of its strata cannot be drawn, since then the stage
    /// cannot estimate its score.
    pub fn evaluate(&self, quotas: impl Iterator<Item = Quota>) -> (f64, Vec<f64>) {
        let population = self.population;
        let mut variances = vec![0.0; population.warriors()];
        let mut rounds = vec![0.0; population.warriors()];
        let mut cost = 0.0;
        let blocks = population.blocks.iter().zip(quotas);
        for (block, quota) in blocks.filter(|(block, _)| !block.is_exact()) {
            let draws = 2.0 * quota.pairs * quota.inclusion;
            let rounds_each = draws * quota.expected_rounds(population, block);
            for index in block.indices() {
                let forecast = &self.forecasts[index];
                let play = match block.unit {
                    Unit::Match => self
                        .matches(index, quota.pairs)
                        .truncated(&quota.truncation),
                    _ => Expected::whole(forecast, quota.pairs),
                };
                cost += quota.inclusion * play.cost;
                let seats = population.strata[index].seats;
                for (warrior, variance) in seats.into_iter().zip(play.variances) {
                    // What a stratum turns out to be is no error, unless it is left to chance.
                    variances[warrior as usize] +=
                        variance / quota.inclusion - f64::from(forecast.prior_variance);
                    rounds[warrior as usize] += rounds_each;
                }
            }
        }
        let precision = |(warrior, variance): (usize, f64)| {
            let forecast = self.opponents(warrior).powi(2) / variance;
            match variance > 0.0 && variance.is_finite() {
                true => forecast.min(rounds[warrior] * self.most_per_round[warrior]),
                false => 0.0,
            }
        };
        let precisions = variances.into_iter().enumerate().map(precision);
        (cost, precisions.collect())
    }

    pub fn opponents(&self, warrior: usize) -> f64 {
        self.population.played[warrior].len() as f64
    }

    pub fn matches(&self, stratum: usize, pairs: f64) -> PspaceMatches<'_> {
        PspaceMatches {
            forecast: &self.forecasts[stratum],
            levels: &self.population.levels,
            pairs,
        }
    }

    /// What a stratum's two warriors would pay together, at these `prices`, to be rid of these variances.
    pub fn priced(&self, stratum: usize, variances: [f64; 2], prices: &[f64]) -> f64 {
        let [first, second] = self.population.strata[stratum].seats;
        prices[first as usize] * variances[0] + prices[second as usize] * variances[1]
    }
}

/// What some pairs of one stratum are expected to bring.
#[derive(Clone, Copy, Default)]
pub(super) struct Expected {
    /// By seat, the variance of their mean points about the forecast.
    pub variances: [f64; 2],
    /// In steps.
    pub cost: f64,
}

impl Expected {
    /// For `pairs` that are played whole.
    pub fn whole(forecast: &Forecast, pairs: f64) -> Self {
        Self {
            variances: forecast
                .variances
                .map(|variance| f64::from(variance) / pairs + f64::from(forecast.prior_variance)),
            cost: pairs * f64::from(forecast.cost),
        }
    }
}

/// Some pairs of one stratum's matches with p-space, which are played in [levels](super::multilevel).
pub(super) struct PspaceMatches<'a> {
    pub forecast: &'a Forecast,
    pub levels: &'a Levels,
    pub pairs: f64,
}

impl PspaceMatches<'_> {
    /// For playing them all to the end of one `level`, and no further.
    pub fn up_to(&self, level: usize) -> Expected {
        let share = f64::from(self.levels.ends[level]) / f64::from(self.levels.rounds());
        Expected::whole(self.forecast, self.pairs * share)
    }

    /// For playing one later `level` of them all, and its coarse replay.
    pub fn with_coarse_replay(&self, level: usize) -> Expected {
        let share = self.levels.rounds_of(level).len() as f64 / f64::from(self.levels.rounds());
        let variance = f64::from(self.forecast.corrections[level]) / (2.0 * self.pairs);
        Expected {
            variances: [variance; 2],
            cost: 2.0 * share * self.pairs * f64::from(self.forecast.cost),
        }
    }

    /// For playing them as far as `truncation` says.
    pub fn truncated(&self, truncation: &Truncation) -> Expected {
        let mut sum = self.up_to(0);
        for level in 1..LEVELS {
            let chance = truncation.chances[level];
            let [before, after] = [level - 1, level].map(|level| self.up_to(level));
            let replayed = self.with_coarse_replay(level);
            for seat in 0..2 {
                // A match that goes on has less luck, but its correction brings some back.
                sum.variances[seat] -= chance * (before.variances[seat] - after.variances[seat]);
                sum.variances[seat] += replayed.variances[seat] * (chance.recip() - 1.0);
            }
        }
        let share = truncation.expected_rounds(self.levels) / f64::from(self.levels.rounds());
        sum.cost = Expected::whole(self.forecast, self.pairs * share).cost;
        sum
    }
}
