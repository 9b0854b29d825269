//! Sharing a stage's rounds out among the pairings.
//!
//! Each warrior has a price: the steps that it is worth to take a unit of variance out of its score.
//! A pairing then gets couples in proportion to the root of its priced variance over its cost, which
//! is Neyman's allocation. The prices are adjusted until every warrior gets the precision that it
//! needs, and no more.

use super::field::{Field, Group, Unit};
use super::forecast::Forecast;
use super::legs::Cutoff;
use super::lottery::Lottery;
use super::outlook::{Matches, Outlook};
use crate::spread::batch_from;

/// A group's draws are all in memory at once.
const MOST_COUPLES: f64 = 500_000.0;

/// What one group plays in a stage.
#[derive(Clone, Copy)]
pub(super) struct Share {
    /// The couples. Once they are rounded, they make up whole batches.
    pub couples: f64,
    /// The chance that it plays them at all. A group that is due less than a batch takes part by lot.
    pub chance: f64,
    /// With p-space, how far its matches are then played.
    pub cutoff: Cutoff,
}

impl Share {
    pub fn new(couples: f64, chance: f64) -> Self {
        Self {
            couples,
            chance,
            cutoff: Cutoff::NEVER,
        }
    }

    /// The rounds that each of its `group`'s draws is expected to begin. Unlike [`Field::rounds_per_draw`],
    /// this allows for matches that are given up, and for their echoes.
    pub fn expected_rounds(&self, field: &Field, group: &Group) -> f64 {
        match group.unit {
            Unit::Match => self.cutoff.expected_rounds(&field.legs),
            _ => 1.0,
        }
    }
}

/// A share for each group, and what is expected of them.
pub(super) struct Allocation {
    pub shares: Vec<Share>,
    pub prices: Vec<f64>,
    /// By warrior, how much the stage counts: one over the variance of its mean points, as far as its
    /// rounds vouch for that. It is 0 if any of its pairings has no chance to play, since then the stage
    /// cannot estimate its score.
    pub precisions: Vec<f64>,
    /// In steps.
    pub cost: f64,
}

pub(super) struct Allocator<'a> {
    pub field: &'a Field,
    pub forecasts: &'a [Forecast],
    /// By warrior, the precision that the stage should give it, which may be none.
    pub needs: &'a [f64],
    /// By warrior, the most precision that one round vouches for.
    pub most_per_round: &'a [f64],
}

impl Allocator<'_> {
    /// The cheapest stage that gives each warrior the precision that it needs.
    pub fn meet(&self) -> Allocation {
        const ADJUSTMENTS: usize = 8;
        let mut prices = self.first_prices();
        for _ in 0..ADJUSTMENTS {
            let precisions = self.allocate(&prices, Rounding::None).precisions;
            for (warrior, price) in prices
                .iter_mut()
                .enumerate()
                .filter(|(_, price)| **price > 0.0)
            {
                // Precision grows as the root of the price, or slower where an opponent pays too.
                let shortfall = self.needs[warrior] / precisions[warrior];
                *price *= shortfall.clamp(0.5, 2.0).powi(2);
            }
        }
        self.allocate(&prices, Rounding::Batches)
    }

    /// The same stage, made to cost about this `share` of what it did.
    pub fn scaled(&self, allocation: &Allocation, share: f64) -> Allocation {
        let prices: Vec<_> = allocation
            .prices
            .iter()
            .map(|price| price * share * share)
            .collect();
        let needs: Vec<_> = self.needs.iter().map(|need| need * share).collect();
        let smaller = Allocator {
            needs: &needs,
            ..*self
        };
        smaller.allocate(&prices, Rounding::Batches)
    }

    /// The prices that would be right if no warrior shared a pairing with another that has a need.
    fn first_prices(&self) -> Vec<f64> {
        let needs = self.needs;
        let mut sums = vec![0.0; needs.len()];
        for group in self.field.groups.iter().filter(|group| !group.is_exact()) {
            for index in group.indices() {
                let forecast = &self.forecasts[index];
                for (&warrior, variance) in self.field.pairings[index]
                    .seats
                    .iter()
                    .zip(forecast.variances)
                {
                    sums[warrior as usize] += f64::from(variance * forecast.cost).sqrt();
                }
            }
        }
        let price = |warrior: usize| {
            (needs[warrior] * sums[warrior] / self.opponents(warrior).powi(2)).powi(2)
        };
        (0..needs.len()).map(price).collect()
    }

    pub fn opponents(&self, warrior: usize) -> f64 {
        self.field.played[warrior].len() as f64
    }

    fn allocate(&self, prices: &[f64], rounding: Rounding) -> Allocation {
        let mut shares = Vec::new();
        let mut variances = vec![0.0; prices.len()];
        let mut rounds = vec![0.0; prices.len()];
        let mut cost = 0.0;
        for group in &self.field.groups {
            let share = self.share_of(group, prices, rounding);
            if rounding == Rounding::Batches {
                shares.push(share);
            }
            if group.is_exact() {
                continue;
            }
            let draws = 2.0 * share.couples * share.chance;
            let rounds_each = draws * share.expected_rounds(self.field, group);
            for index in group.indices() {
                let forecast = &self.forecasts[index];
                let play = match group.unit {
                    Unit::Match => self.matches(index, share.couples).cut_off(&share.cutoff),
                    _ => Outlook::whole(forecast, share.couples),
                };
                cost += share.chance * play.cost;
                for (&warrior, variance) in
                    self.field.pairings[index].seats.iter().zip(play.variances)
                {
                    // What a pairing turns out to be is no error, unless it is left to chance.
                    let luck = variance / share.chance - f64::from(forecast.doubt);
                    variances[warrior as usize] += if share.chance > 0.0 {
                        luck
                    } else {
                        f64::INFINITY
                    };
                    rounds[warrior as usize] += rounds_each;
                }
            }
        }
        let precision = |(warrior, &variance): (usize, &f64)| {
            if variance > 0.0 && variance.is_finite() {
                let forecast = self.opponents(warrior).powi(2) / variance;
                forecast.min(rounds[warrior] * self.most_per_round[warrior])
            } else {
                0.0
            }
        };
        Allocation {
            shares,
            prices: prices.into(),
            precisions: variances.iter().enumerate().map(precision).collect(),
            cost,
        }
    }

    /// What a group should play, at these prices.
    fn share_of(&self, group: &Group, prices: &[f64], rounding: Rounding) -> Share {
        let batch = batch_from(group.couples).len() as f64;
        let mut variance = 0.0;
        let mut cost = 0.0;
        for index in group.indices() {
            let forecast = &self.forecasts[index];
            variance += self.priced(index, forecast.variances.map(f64::from), prices);
            cost += f64::from(forecast.cost);
        }
        // The round numbers must not run out.
        if group.is_exact() || variance == 0.0 || group.couples > 1 << 30 {
            return Share::new(batch, 0.0);
        }
        let due = (variance / cost)
            .sqrt()
            .min(MOST_COUPLES / group.indices().len() as f64);
        match rounding {
            _ if due < batch => Lottery {
                allocator: self,
                group,
                batch,
                prices,
            }
            .share(),
            Rounding::None => Share::new(due, 1.0),
            Rounding::Batches => Share::new(whole_batches(group.couples, due).into(), 1.0),
        }
    }

    pub fn matches(&self, pairing: usize, couples: f64) -> Matches<'_> {
        Matches {
            forecast: &self.forecasts[pairing],
            legs: &self.field.legs,
            couples,
        }
    }

    /// What a pairing's two warriors would pay, together, to be rid of these variances.
    pub fn priced(&self, pairing: usize, variances: [f64; 2], prices: &[f64]) -> f64 {
        let [first, second] = self.field.pairings[pairing]
            .seats
            .map(|index| prices[index as usize]);
        first * variances[0] + second * variances[1]
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Rounding {
    None,
    Batches,
}

/// The number of couples nearest to `due` that makes whole batches, from couple `first` on.
fn whole_batches(first: u32, due: f64) -> u32 {
    let mut end = batch_from(first).end;
    loop {
        let next = batch_from(end);
        if f64::from(end - first) + next.len() as f64 / 2.0 > due {
            return end - first;
        }
        end = next.end;
    }
}
