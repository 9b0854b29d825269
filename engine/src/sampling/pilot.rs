//! Pilot estimates, by empirical Bayes: what a stratum's next pair of draws is likely to give, how much
//! it will vary, and what it will cost.
//!
//! A stratum's own pairs say little until there are many, and in a large tournament there never are. So
//! they are shrunk towards what its two warriors do in general, and that towards the pool of all. A
//! poor forecast wastes work, but biases nothing.

use super::level_variances::LevelVariances;
use super::strata::{Block, Pilot, Population, Stratum, Unit};
use super::trace::{LEVELS, WinRates};
use crate::scoring::statistics::Moments;

/// How many pairs the wider evidence counts for, beside the narrower, in variances and costs.
const PRIOR_PAIRS: f64 = 6.0;
/// The variance of a pair's mean points, before anything is known.
const BLIND_VARIANCE: f64 = 0.75;
/// A stratum whose rounds have all ended alike must still be looked at again.
const LEAST_VARIANCE: f64 = 0.01;
/// The variance of a stratum's true points about a guess from its two warriors' true means.
const STRATUM_VARIANCE: f64 = 0.15;
/// The variance of a warrior's true points about the pool's.
const WARRIOR_VARIANCE: f64 = 0.2;
/// What it costs to set up a round, in steps.
const ROUND_OVERHEAD: f64 = 300.0;

#[derive(Clone, Copy, Default)]
pub(super) struct Forecast {
    /// The results that it is expected to give.
    pub rates: WinRates,
    /// The variance of the true points about those.
    pub prior_variance: f32,
    /// By seat, the variance of a pair's mean points.
    pub variances: [f32; 2],
    /// The steps of a pair.
    pub cost: f32,
    /// With p-space, the variance of each level's correction.
    pub corrections: [f32; LEVELS],
}

/// Sums or means over strata, from one warrior's side and as if each draw were one round.
#[derive(Clone, Copy, Default)]
struct Means {
    /// The weight of `rates`, in strata that are known exactly.
    strata: f64,
    /// Its own wins, and its opponents'.
    rates: WinRates,
    /// The weight of the rest.
    pairs: f64,
    /// Its own, and its opponents'.
    variances: [f64; 2],
    steps: f64,
}

impl Means {
    fn add(&mut self, pilot: &Pilot, seat: usize) {
        if pilot.pairs == 0 {
            return;
        }
        let rounds = pilot.rounds as f64;
        let pairs = f64::from(pilot.pairs);
        // However long a match is, it shows only how a warrior does against that opponent.
        let known = rounds / (rounds + 2.0 * BLIND_VARIANCE / STRATUM_VARIANCE);
        self.strata += known;
        self.pairs += pairs;
        for (side, from) in [seat, 1 - seat].into_iter().enumerate() {
            self.rates.0[side] += known * pilot.rates().0[from];
            self.variances[side] += f64::from(pilot.variances[from]);
        }
        self.steps += f64::from(pilot.steps) * 2.0 * pairs / rounds;
    }

    /// The means of these sums, as if they had also seen some strata like `prior`.
    fn shrunk(&self, prior: &Self) -> Self {
        let prior_strata = STRATUM_VARIANCE / WARRIOR_VARIANCE;
        let strata = self.strata + prior_strata;
        let pairs = self.pairs + PRIOR_PAIRS;
        let mean = |sum: f64, prior: f64| (sum + prior * PRIOR_PAIRS) / pairs;
        Self {
            strata,
            rates: (self.rates + prior.rates * prior_strata) * strata.recip(),
            pairs,
            variances: [0, 1].map(|side| mean(self.variances[side], prior.variances[side])),
            steps: mean(self.steps, prior.steps),
        }
    }

    /// What to expect when a warrior with these means meets one with the `other`'s.
    fn against(&self, other: &Self, pool: &Self) -> Self {
        let other = other.mirrored();
        let variance =
            |side: usize| self.variances[side] * other.variances[side] / pool.variances[side];
        Self {
            rates: WinRates::combined([self.rates, other.rates], pool.rates),
            variances: [variance(0), variance(1)],
            steps: self.steps * other.steps / pool.steps,
            ..Self::default()
        }
    }

    fn mirrored(&self) -> Self {
        let [own, other] = self.rates.0;
        let [own_variance, other_variance] = self.variances;
        Self {
            rates: WinRates([other, own]),
            variances: [other_variance, own_variance],
            ..*self
        }
    }
}

/// A forecast for each stratum, in rounds of at most `cycles`.
pub(super) fn forecasts(
    population: &Population,
    level_variances: &LevelVariances,
    cycles: u64,
) -> Vec<Forecast> {
    // The pool is seen from the first seat.
    let mut pool = Means::default();
    let mut warriors = vec![Means::default(); population.warriors()];
    for stratum in &population.strata {
        pool.add(&stratum.pilot, 0);
        for seat in 0..2 {
            warriors[stratum.seats[seat] as usize].add(&stratum.pilot, seat);
        }
    }
    let pool = pool.shrunk(&Means {
        rates: WinRates([0.35, 0.35]),
        variances: [BLIND_VARIANCE; 2],
        steps: 2.0 * cycles as f64,
        ..Means::default()
    });

    let [as_first, as_second] = [pool, pool.mirrored()].map(|pool| {
        let means = warriors.iter().map(|sums| sums.shrunk(&pool));
        means.collect::<Vec<_>>()
    });

    let mut forecasts = Vec::with_capacity(population.strata.len());
    for block in &population.blocks {
        for stratum in &population.strata[block.indices()] {
            let first = &as_first[stratum.seats[0] as usize];
            let second = &as_second[stratum.seats[1] as usize];
            let guess = first.against(second, &pool);
            let ignorance = first.strata.recip() + second.strata.recip();
            let prior_variance = STRATUM_VARIANCE * (1.0 + ignorance);
            forecasts.push(Forecast {
                corrections: corrections(population, level_variances, stratum),
                ..forecast(population, block, &stratum.pilot, &guess, prior_variance)
            });
        }
    }
    forecasts
}

/// Corrects a `guess`, whose error has the variance `prior_variance`, by the stratum's own `pilot`.
fn forecast(
    population: &Population,
    block: &Block,
    pilot: &Pilot,
    guess: &Means,
    prior_variance: f64,
) -> Forecast {
    let mut own = Means::default();
    own.add(pilot, 0);
    let means = own.shrunk(guess);
    let variances = means.variances.map(|variance| variance.max(LEAST_VARIANCE));

    // The rounds that would show as much as the guess does.
    let guess_weight = 2.0 * variances[0].max(variances[1]) / prior_variance;
    let weight = guess_weight + pilot.rounds as f64;
    let rounds_per_draw = population.rounds_per_draw(block) as f64;
    Forecast {
        rates: (pilot.wins + guess.rates * guess_weight) * weight.recip(),
        prior_variance: (prior_variance * guess_weight / weight) as f32,
        variances: variances.map(|variance| (variance / rounds_per_draw) as f32),
        cost: ((means.steps + 2.0 * ROUND_OVERHEAD) * rounds_per_draw) as f32,
        ..Forecast::default()
    }
}

/// Each warrior with p-space adds its own.
fn corrections(
    population: &Population,
    level_variances: &LevelVariances,
    stratum: &Stratum,
) -> [f32; LEVELS] {
    let mut sums = [0.0; LEVELS];
    let warriors = stratum.seats.map(|index| index as usize).into_iter();
    for warrior in warriors.filter(|&warrior| population.remembers[warrior]) {
        let variances = level_variances.variances(warrior, &population.levels);
        for (sum, variance) in sums.iter_mut().zip(variances) {
            *sum += variance as f32;
        }
    }
    sums
}

/// The steps that it would take to play every placement of every stratum that has a deck, if there
/// is such a stratum still being sampled.
pub(super) fn cost_of_exactness(population: &Population, cycles: u64) -> Option<f64> {
    let blocks = population.blocks.iter().filter(|it| it.unit == Unit::Round);
    let strata = blocks.flat_map(|block| &population.strata[block.indices()]);
    let pilots = strata.clone().map(|it| it.pilot).filter(|it| it.pairs > 0);
    let steps = |pilot: Pilot| f64::from(pilot.full_steps) / (2.0 * f64::from(pilot.pairs));
    let per_round = match Moments::from_iter(pilots.map(steps)) {
        Moments { count: 0.0, .. } => cycles as f64,
        Moments { count, sum, .. } => sum / count,
    };
    let rounds = strata.count() as f64 * f64::from(population.deck_size?);
    (rounds > 0.0).then_some(rounds * (per_round + ROUND_OVERHEAD))
}
