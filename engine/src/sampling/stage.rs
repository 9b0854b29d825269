//! One stage of sampling, which can be cut short at any moment and still be unbiased.
//!
//! Each block's draws are cut into n slices. Its slice j is played when (j + u) / n of the stage has
//! passed, where u is a uniform random number of its own: a systematic sample. So if only the share f
//! of the stage is played, every block has played about that share of its draws, and a small one has
//! played with the probability n · f. That multiplies its inclusion probability.

use std::collections::BTreeMap;
use std::ops::Range;

use super::design::{Design, Quota};
use super::draws::{DECK_PART, Draws, Method, Task, uniform};
use super::estimator::{Covariances, Estimator, PairSums};
use super::neyman::Allocation;
use super::pilot::Forecast;
use super::roulette::Terms;
use super::strata::{Block, Population, Unit};
use super::targets::Targets;
use super::trace::{Observation, WinRates};
use crate::round::random::fraction;
use crate::round::spread::batch_from;
use crate::scoring::MOST_COMPARED;

/// What a stage samples. One that has none plays the whole deck of every stratum that has one.
pub(super) struct Plan {
    pub targets: Targets,
    pub forecasts: Vec<Forecast>,
    pub allocation: Allocation,
    /// See [`Terms::least_chance`].
    pub least_chance: f64,
}

/// Some draws of one block.
struct Slice {
    /// The share of the stage that comes before it.
    position: f64,
    block: usize,
    draws: Range<u32>,
}

pub(super) struct Stage {
    plan: Option<Plan>,
    /// In the order in which they are played.
    slices: Vec<Slice>,
    /// By block, how many slices it has if it plays.
    slice_counts: Vec<u32>,
    /// The slices that have been handed out.
    handed_out: usize,
    /// The share of the stage at which it ends.
    reach: f64,
    /// By stratum.
    sums: Vec<PairSums>,
    /// For each block of candidates that are compared, Σ d · d' for each two of its strata.
    products: BTreeMap<usize, Vec<f64>>,
}

impl Stage {
    /// The stage of this `number`. If it `may_be_cut`, its slices are finer.
    pub fn new(number: u32, plan: Option<Plan>, population: &Population, may_be_cut: bool) -> Self {
        let mut slices = Vec::new();
        let mut slice_counts = Vec::new();
        for (index, block) in population.blocks.iter().enumerate() {
            // Keys below 2^33 choose positions, and how far draws are played.
            let [lot, offset] =
                [2, 3].map(|key| fraction(block.seed, key << 32 | u64::from(number)));
            let ranges = match plan.as_ref().map(|plan| plan.allocation.quotas[index]) {
                Some(quota) if lot < quota.inclusion => {
                    cut_up(population, block, quota.pairs as u32, may_be_cut)
                }
                None if block.unit == Unit::Round => {
                    let parts = population.deck_size.unwrap_or(0).div_ceil(DECK_PART);
                    (0..parts).map(|part| part..part + 1).collect()
                }
                _ => Vec::new(),
            };
            let count = ranges.len().max(1) as u32;
            slice_counts.push(count);
            for (slice, draws) in (0..).zip(ranges) {
                // A deck is of use only whole, so those are played one after another.
                let position = match plan {
                    Some(_) => (f64::from(slice) + offset) / f64::from(count),
                    None => offset,
                };
                slices.push(Slice {
                    position,
                    block: index,
                    draws,
                });
            }
        }
        slices.sort_by(|a, b| a.position.total_cmp(&b.position));
        Self {
            plan,
            slices,
            slice_counts,
            handed_out: 0,
            reach: 1.0,
            sums: vec![PairSums::default(); population.strata.len()],
            products: BTreeMap::new(),
        }
    }

    /// Ends the stage before it would begin more than `most` rounds, and gives how many it will begin.
    pub fn limit(&mut self, population: &Population, most: u64) -> u64 {
        let mut total = 0;
        for (index, slice) in self.slices.iter().enumerate() {
            let block = &population.blocks[slice.block];
            let rounds_in =
                |draw: u32| match self.method(population, slice.block, block.indices().start) {
                    Method::Round(_) => 1,
                    Method::Match(levels, truncation) => {
                        truncation.rounds_played(&levels, uniform(block.seed, draw))
                    }
                    Method::DeckPart => DECK_PART
                        .min(population.deck_size.unwrap_or(0) - draw * DECK_PART)
                        .into(),
                };
            let rounds =
                slice.draws.clone().map(rounds_in).sum::<u64>() * block.indices().len() as u64;
            if total + rounds > most {
                self.end_before(index);
                break;
            }
            total += rounds;
        }
        total
    }

    /// Gives up the slice at `index` and all after it.
    pub fn end_before(&mut self, index: usize) {
        self.reach = self.slices[index].position;
        self.slices.retain(|slice| slice.position < self.reach);
        self.handed_out = self.handed_out.min(self.slices.len());
    }

    pub fn is_whole(&self) -> bool {
        self.reach == 1.0
    }

    pub fn is_over(&self) -> bool {
        self.handed_out == self.slices.len()
    }

    /// The next tasks, of about this many `draws` in all.
    pub fn hand_out(&mut self, population: &Population, draws: usize) -> Vec<Task> {
        let mut tasks = Vec::new();
        let mut count = 0;
        while count < draws && !self.is_over() {
            let slice = &self.slices[self.handed_out];
            let block = &population.blocks[slice.block];
            let draws_of = |stratum: usize| Draws {
                stratum,
                seats: population.strata[stratum].seats,
                seed: block.seed,
                method: self.method(population, slice.block, stratum),
                numbers: slice.draws.clone(),
                traces: Vec::new(),
                played: Vec::new(),
            };
            // Candidates that are compared are all in one task.
            for first in block.indices().step_by(MOST_COMPARED) {
                let strata = (first..block.indices().end)
                    .take(MOST_COMPARED)
                    .map(draws_of);
                tasks.push(Task {
                    slice: self.handed_out,
                    strata: strata.collect(),
                    is_done: false,
                });
            }
            count += slice.draws.len() * block.indices().len();
            self.handed_out += 1;
        }
        tasks
    }

    /// The block of a task, unless its slice has been given up.
    pub fn block_of(&self, task: &Task) -> Option<usize> {
        Some(self.slices.get(task.slice)?.block)
    }

    fn method(&self, population: &Population, block: usize, stratum: usize) -> Method {
        let Some(plan) = &self.plan else {
            return Method::DeckPart;
        };
        let quota = plan.allocation.quotas[block];
        if population.blocks[block].unit == Unit::Match {
            return Method::Match(population.levels, quota.truncation);
        }
        let prices = population.strata[stratum]
            .seats
            .map(|warrior| plan.allocation.prices[warrior as usize]);
        Method::Round(Terms {
            prices: roulette_prices(prices, &plan.forecasts[stratum]),
            // The weights of inclusion and of the roulette multiply.
            least_chance: plan.least_chance / quota.inclusion,
        })
    }

    /// Adds up the `observations` of a task in this `block`, which come stratum by stratum.
    pub fn absorb(
        &mut self,
        estimator: &mut Estimator,
        block: usize,
        task: &Task,
        observations: &[Vec<Observation>],
    ) {
        let unit = estimator.population.blocks[block].unit;
        let mut differences = Vec::new();
        for (draws, observations) in task.strata.iter().zip(observations) {
            let sums = &mut self.sums[draws.stratum];
            if self.plan.is_none() {
                for part in observations {
                    sums.values = sums.values + WinRates(part.played.wins.map(f64::from));
                }
                continue;
            }
            let pairs = observations.as_chunks().0.iter();
            for pair in pairs.clone() {
                estimator.population.strata[draws.stratum]
                    .pilot
                    .count(pair, unit);
                sums.add(pair.each_ref().map(|draw| draw.value));
            }
            if (draws.seats[0] as usize) < estimator.compared() {
                differences.push(Vec::from_iter(
                    pairs.map(|[a, b]| a.value.half_difference(b.value, 0)),
                ));
            }
        }
        let count = differences.len();
        if count > 0 {
            let products = self
                .products
                .entry(block)
                .or_insert_with(|| vec![0.0; count * count]);
            for (row, first) in products.chunks_mut(count).zip(&differences) {
                for (product, second) in row.iter_mut().zip(&differences) {
                    *product += first.iter().zip(second).map(|(a, b)| a * b).sum::<f64>();
                }
            }
        }
    }

    /// Gives the `estimator` all that the stage has found, unless it was cut short before any of it.
    pub fn finish(self, estimator: &mut Estimator) {
        let Some(plan) = &self.plan else {
            let deck_size = f64::from(estimator.population.deck_size.unwrap_or(1));
            for slice in self.slices.iter().filter(|slice| slice.draws.start == 0) {
                estimator.make_exact(slice.block, |stratum| {
                    self.sums[stratum].values * deck_size.recip()
                });
            }
            return;
        };
        let quota_of = |block: usize| {
            let slices = f64::from(self.slice_counts[block]);
            let planned = plan.allocation.quotas[block];
            Quota {
                pairs: planned.pairs * self.reach.max(slices.recip()),
                inclusion: planned.inclusion * (slices * self.reach).min(1.0),
                ..planned
            }
        };
        let population = &mut estimator.population;
        for block in &mut population.blocks {
            block.pairs += self.sums[block.indices().start].pairs;
        }
        let design = Design {
            population,
            forecasts: &plan.forecasts,
            targets: &plan.targets.next,
            most_per_round: &plan.targets.most_per_round,
        };
        let (_, precisions) = design.evaluate((0..self.slice_counts.len()).map(quota_of));

        let mut covariances = Covariances::new();
        for (&block, products) in &self.products {
            let inclusion = quota_of(block).inclusion;
            let strata = estimator.population.blocks[block].indices();
            let term = |index: usize| {
                self.sums[index].inclusion_term(plan.forecasts[index].rates, inclusion, 0)
            };
            let seats = |index: usize| estimator.population.strata[index].seats;
            for (index, product) in products.iter().enumerate() {
                let (a, b) = (
                    strata.start + index / strata.len(),
                    strata.start + index % strata.len(),
                );
                *covariances
                    .entry([seats(a)[1], seats(a)[0], seats(b)[0]])
                    .or_default() +=
                    term(a) * term(b) + product * self.sums[a].pair_weight(inclusion);
            }
        }
        estimator.add_stage(&precisions, covariances, |block, stratum, seat| {
            self.sums[stratum].estimate(
                plan.forecasts[stratum].rates,
                quota_of(block).inclusion,
                seat,
            )
        });
    }
}

/// A block's next `pairs`, as slices of whole batches that are long enough to be worth a task.
fn cut_up(population: &Population, block: &Block, pairs: u32, is_fine: bool) -> Vec<Range<u32>> {
    const PAIRS_OF_ROUNDS: u32 = 128;
    const FINE_SLICES: u32 = 8;
    let usual = PAIRS_OF_ROUNDS / population.rounds_per_draw(block) as u32;
    let least = if is_fine {
        usual.min(pairs / FINE_SLICES)
    } else {
        usual
    };
    let mut slices = Vec::new();
    let (mut start, mut end) = (block.pairs, block.pairs);
    while end < block.pairs + pairs {
        end = batch_from(end).end;
        if end - start >= least || end >= block.pairs + pairs {
            slices.push(2 * start..2 * end);
            start = end;
        }
    }
    slices
}

/// Playing a round on is worth as much, for its cost, as beginning another would be.
fn roulette_prices(prices: [f64; 2], forecast: &Forecast) -> [f64; 2] {
    let priced_variance = |seat: usize| prices[seat] * f64::from(forecast.variances[seat]);
    // A round has twice the variance of a pair's mean, and half the cost of a pair.
    let per_round = 2.0 * (priced_variance(0) + priced_variance(1));
    if per_round == 0.0 {
        // It plays only to keep step with other candidates.
        return [0.0; 2];
    }
    prices.map(|price| price * f64::from(forecast.cost) / 2.0 / per_round)
}
