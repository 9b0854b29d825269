//! Inclusion probabilities, for blocks that are due less than a batch: the probability of playing one,
//! and with p-space, of playing each [level](super::multilevel).
//!
//! Some play whose variance is worth w steps and which costs c is best given the probability √(w / c),
//! which minimises w / π + c · π. Floors under that keep any one weight 1 / π from swamping a score.

use super::design::{Design, Expected, Quota};
use super::multilevel::Truncation;
use super::strata::{Block, Unit};
use super::trace::LEVELS;

/// A warrior's score never rests on fewer than about this many strata in a stage.
const FEWEST_STRATA: f64 = 12.0;
/// Nor on fewer than this many times the root of its precision. Otherwise one stratum that was drawn
/// against the odds, and then surprised, would outweigh all the rest.
const STRATA_PER_ROOT: f64 = 2.0;
/// With p-space, a warrior plays at least about this many pairs of matches to their end in a stage, so
/// that one that changes its play late is found out.
const FEWEST_FINISHED: f64 = 0.75;
/// And a pair for each this much of its precision. A late change that is found against long odds counts
/// for so much that the run goes on, and waters it down, which would tilt the score.
const PRECISION_PER_FINISHED: f64 = 35.0;

pub(super) struct Inclusion<'a> {
    pub design: &'a Design<'a>,
    pub block: &'a Block,
    /// The pairs of its next batch.
    pub batch: f64,
    /// By warrior.
    pub prices: &'a [f64],
}

impl Inclusion<'_> {
    pub fn quota(&self) -> Quota {
        let least_inclusion = self.least_inclusion();
        let quota_for = |tradeoff: Tradeoff| {
            Quota::new(
                self.batch,
                tradeoff.best_probability().max(least_inclusion).min(1.0),
            )
        };
        if self.block.unit == Unit::Round {
            let forecasts = self.design.forecasts;
            return quota_for(
                self.tradeoff(|stratum| Expected::whole(&forecasts[stratum], self.batch)),
            );
        }
        // Every match that is begun plays some levels for sure. Each number of them is tried.
        let matches = |stratum: usize| self.design.matches(stratum, self.batch);
        let tries = (0..LEVELS).map(|last_sure| {
            let mut quota = quota_for(self.tradeoff(|stratum| matches(stratum).up_to(last_sure)));
            quota.truncation = self.truncation(quota.inclusion, last_sure);
            let tradeoff = self.tradeoff(|stratum| matches(stratum).truncated(&quota.truncation));
            (tradeoff.loss(quota.inclusion), quota)
        });
        let (_, best) = tries
            .min_by(|a, b| a.0.total_cmp(&b.0))
            .expect("a match has levels");
        best
    }

    /// The best chances for the levels after the `last_sure` one, in matches that have the chance `begun`.
    fn truncation(&self, begun: f64, last_sure: usize) -> Truncation {
        // Against few opponents, the few matches that were finished would make a poor margin.
        let among_few = (2.0 * self.share_of_strata(|_| FEWEST_STRATA)).powi(2);
        let finished = |need: f64| FEWEST_FINISHED.max(need / PRECISION_PER_FINISHED);
        let least = among_few.max(self.share_of_strata(finished) / begun);
        let mut truncation = Truncation::NEVER;
        for level in last_sure + 1..LEVELS {
            truncation.chances[level] = truncation.chances[level - 1];
            if !self.design.population.levels.rounds_of(level).is_empty() {
                let tradeoff = self.tradeoff(|stratum| {
                    self.design
                        .matches(stratum, self.batch)
                        .with_coarse_replay(level)
                });
                let wanted = tradeoff.best_probability() / begun;
                truncation.chances[level] = wanted.max(least).min(truncation.chances[level]);
            }
        }
        truncation
    }

    /// Adds up the `expected` of each of the block's strata.
    fn tradeoff(&self, expected: impl Fn(usize) -> Expected) -> Tradeoff {
        let mut tradeoff = Tradeoff::default();
        for stratum in self.block.indices() {
            let Expected { variances, cost } = expected(stratum);
            tradeoff.worth += self.design.priced(stratum, variances, self.prices);
            tradeoff.cost += cost;
        }
        tradeoff
    }

    fn least_inclusion(&self) -> f64 {
        let population = self.design.population;
        let first_seat = population.strata[self.block.indices().start].seats[0];
        // A candidate's report has a line for every opponent, so none may go unplayed.
        if self.block.pairs == 0 && (first_seat as usize) < population.candidates {
            return 1.0;
        }
        self.share_of_strata(|need| FEWEST_STRATA.max(STRATA_PER_ROOT * need.sqrt()))
    }

    /// Each warrior that needs this block asks for some `count` of strata, given its need. This is the
    /// largest share of its own that any asks for.
    fn share_of_strata(&self, count: impl Fn(f64) -> f64) -> f64 {
        let Design {
            population,
            targets,
            ..
        } = self.design;
        let strata = population.strata[self.block.indices()].iter();
        let warriors = strata.flat_map(|stratum| stratum.seats.map(|index| index as usize));
        warriors
            .filter(|&warrior| targets[warrior] > 0.0)
            .map(|warrior| count(targets[warrior]) / self.design.opponents(warrior))
            .fold(0.0, f64::max)
    }
}

/// What some play's variance is worth, and what the play costs. Both are in steps.
#[derive(Default)]
struct Tradeoff {
    worth: f64,
    cost: f64,
}

impl Tradeoff {
    /// What is paid in all, in variance and in play, if it has this `chance` of being played.
    fn loss(&self, chance: f64) -> f64 {
        self.worth / chance + self.cost * chance
    }

    /// The chance that makes that least.
    fn best_probability(&self) -> f64 {
        (self.worth / self.cost).sqrt()
    }
}
