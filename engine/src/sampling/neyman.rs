//! Neyman's allocation of a stage's draws among the strata.
//!
//! Each warrior has a *price*: the steps that it is worth to take a unit of variance out of its score.
//! These are the Lagrange multipliers of "the least cost that meets every target". A block's pairs are
//!
//! ```text
//! √( Σ price · variance of a pair / Σ cost of a pair )
//! ```
//!
//! The prices are adjusted until every warrior gets the precision that it needs, and no more.

use super::design::{Design, Quota};
use super::inclusion::Inclusion;
use super::strata::Block;
use crate::job::parallel;
use crate::round::spread::batch_from;

/// A stage is kept to a size whose numbers cannot overflow.
const MOST_PAIRS: f64 = 500_000.0;

/// A quota for each block, and what is expected of them.
pub(super) struct Allocation {
    pub quotas: Vec<Quota>,
    /// By warrior.
    pub prices: Vec<f64>,
    /// In steps.
    pub cost: f64,
}

/// The cheapest allocation that meets the targets of a `design`, as nearly as a few adjustments of the
/// prices come to it.
pub(super) fn allocate(design: &Design) -> Allocation {
    const ADJUSTMENTS: usize = 8;
    let blocks = &design.population.blocks;
    let quotas_at = |prices: &[f64]| {
        parallel::map(blocks.len(), |block| {
            quota_of(design, &blocks[block], prices)
        })
    };
    let mut prices = first_prices(design);
    for _ in 0..ADJUSTMENTS {
        let (_, precisions) = design.evaluate(quotas_at(&prices).into_iter());
        let priced = prices.iter_mut().enumerate();
        for (warrior, price) in priced.filter(|(_, price)| **price > 0.0) {
            // Precision grows as the root of the price, or slower where an opponent pays too.
            let shortfall = design.targets[warrior] / precisions[warrior];
            *price *= shortfall.clamp(0.5, 2.0).powi(2);
        }
    }
    let mut quotas = quotas_at(&prices);
    for (quota, block) in quotas.iter_mut().zip(blocks) {
        quota.pairs = whole_batches(block.pairs, quota.pairs).into();
    }
    let (cost, _) = design.evaluate(quotas.iter().copied());
    Allocation {
        quotas,
        prices,
        cost,
    }
}

/// The prices that would be right if no warrior shared a stratum with another that has a target.
fn first_prices(design: &Design) -> Vec<f64> {
    let population = design.population;
    let mut sums = vec![0.0; population.warriors()];
    let sampled = population.blocks.iter().filter(|block| !block.is_exact());
    for index in sampled.flat_map(Block::indices) {
        let forecast = &design.forecasts[index];
        let seats = population.strata[index].seats;
        for (warrior, variance) in seats.into_iter().zip(forecast.variances) {
            sums[warrior as usize] += f64::from(variance * forecast.cost).sqrt();
        }
    }
    let price = |(warrior, sum): (usize, f64)| {
        (design.targets[warrior] * sum / design.opponents(warrior).powi(2)).powi(2)
    };
    sums.into_iter().enumerate().map(price).collect()
}

/// What a block should play at these prices, before that is rounded to whole batches.
fn quota_of(design: &Design, block: &Block, prices: &[f64]) -> Quota {
    let batch = batch_from(block.pairs).len() as f64;
    let mut variance = 0.0;
    let mut cost = 0.0;
    for index in block.indices() {
        let forecast = &design.forecasts[index];
        variance += design.priced(index, forecast.variances.map(f64::from), prices);
        cost += f64::from(forecast.cost);
    }
    // The numbers of draws must not run out.
    if block.is_exact() || variance == 0.0 || block.pairs > 1 << 30 {
        return Quota::new(batch, 0.0);
    }
    let due = (variance / cost)
        .sqrt()
        .min(MOST_PAIRS / block.indices().len() as f64);
    if due < batch {
        return Inclusion {
            design,
            block,
            batch,
            prices,
        }
        .quota();
    }
    Quota::new(due, 1.0)
}

/// The number of pairs nearest to `due` that makes whole batches, from pair `first` on.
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
