//! What a pairing's next couple of draws is likely to be worth, and to cost.
//!
//! A pairing's own couples say little until there are many, and in a large tournament there never
//! are. So they are weighed against what its two warriors do in general, and that against the pool of
//! all. A forecast only steers the sampling: a poor one wastes work, but biases nothing.

use super::field::{Field, Group, Pairing, Seen, Unit};
use super::trace::Shares;

/// How many couples the wider evidence counts for, beside the narrower.
const PRIOR_WEIGHT: f64 = 6.0;
/// The variance of a couple's mean points, before anything is known.
const BLIND_VARIANCE: f64 = 0.75;
/// A pairing whose rounds have all ended alike must still be looked at again.
const LEAST_VARIANCE: f64 = 0.01;
/// The variance of a pairing's true points about a guess from its two warriors alone.
const GUESS_VARIANCE: f64 = 0.4;
/// What it costs to set up a round, in steps.
const ROUND_OVERHEAD: f64 = 300.0;

#[derive(Clone, Copy, Default)]
pub(super) struct Forecast {
    /// The results that it is expected to give.
    pub shares: Shares,
    /// The variance of the true points about those.
    pub doubt: f32,
    /// By seat, the variance of a couple's mean points.
    pub variances: [f32; 2],
    /// The steps of a couple.
    pub cost: f32,
}

/// Sums or means over couples, from one warrior's side and as if each draw were one round.
#[derive(Clone, Copy, Default)]
struct Habits {
    couples: f64,
    /// Its own wins, and its opponents'.
    shares: Shares,
    /// Likewise.
    variances: [f64; 2],
    steps: f64,
}

impl Habits {
    fn add(&mut self, seen: &Seen, seat: usize, rounds_per_draw: f64) {
        self.couples += f64::from(seen.couples);
        for (side, from) in [seat, 1 - seat].into_iter().enumerate() {
            self.shares.0[side] += seen.shares.0[from];
            self.variances[side] += f64::from(seen.variances[from]) * rounds_per_draw;
        }
        self.steps += f64::from(seen.steps) / rounds_per_draw;
    }

    /// The means of these sums, as if they had also seen `weight` couples like `prior`.
    fn shrunk(&self, prior: &Self, weight: f64) -> Self {
        let couples = self.couples + weight;
        let mean = |sum: f64, prior: f64| (sum + prior * weight) / couples;
        Self {
            couples,
            shares: (self.shares + prior.shares * weight) * couples.recip(),
            variances: [0, 1].map(|side| mean(self.variances[side], prior.variances[side])),
            steps: mean(self.steps, prior.steps),
        }
    }

    /// What to expect when a warrior with these means meets one with the `other`'s.
    fn against(&self, other: &Self, pool: &Self) -> Self {
        let mut met = Self {
            steps: self.steps * other.steps / pool.steps,
            ..Self::default()
        };
        for side in 0..2 {
            let share = self.shares.0[side] + other.shares.0[1 - side] - pool.shares.0[side];
            met.shares.0[side] = share.clamp(0.0, 1.0);
            met.variances[side] =
                self.variances[side] * other.variances[1 - side] / pool.variances[side];
        }
        met
    }

    fn mirrored(&self) -> Self {
        let [own, other] = self.shares.0;
        let [own_variance, other_variance] = self.variances;
        Self {
            shares: Shares([other, own]),
            variances: [other_variance, own_variance],
            ..*self
        }
    }
}

/// A forecast for each pairing, in rounds of at most `cycles`.
pub(super) fn forecasts(field: &Field, cycles: u64) -> Vec<Forecast> {
    // The pool is seen from the first seat.
    let mut pool = Habits::default();
    let mut warriors = vec![Habits::default(); field.warriors()];
    for group in &field.groups {
        let rounds = field.rounds_per_draw(group) as f64;
        for pairing in &field.pairings[group.indices()] {
            pool.add(&pairing.seen, 0, rounds);
            for seat in 0..2 {
                warriors[pairing.seats[seat] as usize].add(&pairing.seen, seat, rounds);
            }
        }
    }
    let blind = Habits {
        couples: 0.0,
        shares: Shares([0.35, 0.35]),
        variances: [BLIND_VARIANCE; 2],
        steps: 2.0 * cycles as f64,
    };
    let pool = pool.shrunk(&blind, 1.0);

    let mut forecasts = Vec::with_capacity(field.pairings.len());
    for group in &field.groups {
        for pairing in &field.pairings[group.indices()] {
            let first = warriors[pairing.seats[0] as usize].shrunk(&pool, PRIOR_WEIGHT);
            let second = warriors[pairing.seats[1] as usize].shrunk(&pool.mirrored(), PRIOR_WEIGHT);
            forecasts.push(forecast(
                field,
                group,
                pairing,
                &first.against(&second, &pool),
            ));
        }
    }
    forecasts
}

fn forecast(field: &Field, group: &Group, pairing: &Pairing, guess: &Habits) -> Forecast {
    let rounds = field.rounds_per_draw(group) as f64;
    let mut own = Habits::default();
    own.add(&pairing.seen, 0, rounds);
    let habits = own.shrunk(guess, PRIOR_WEIGHT);
    let variances = habits
        .variances
        .map(|variance| variance.max(LEAST_VARIANCE) / rounds);

    // One couple says more about the mean than about the variance, and a whole match much more.
    let guess_weight = variances[0].max(variances[1]) / GUESS_VARIANCE;
    let mean = own.shrunk(guess, guess_weight);

    Forecast {
        shares: mean.shares,
        doubt: (GUESS_VARIANCE * guess_weight / mean.couples) as f32,
        variances: variances.map(|variance| variance as f32),
        cost: ((habits.steps + 2.0 * ROUND_OVERHEAD) * rounds) as f32,
    }
}

/// The steps that it would take to play every placement of every pairing that has a deck, if there
/// is such a pairing still being sampled.
pub(super) fn cost_of_exactness(field: &Field, cycles: u64) -> Option<f64> {
    let mut pairings = 0.0;
    let mut sampled = 0.0;
    let mut steps = 0.0;
    for group in field
        .groups
        .iter()
        .filter(|group| group.unit == Unit::Round)
    {
        for Pairing { seen, .. } in &field.pairings[group.indices()] {
            pairings += 1.0;
            if seen.couples > 0.0 {
                sampled += 1.0;
                steps += f64::from(seen.full_steps) / (2.0 * f64::from(seen.couples));
            }
        }
    }
    let per_round = if sampled > 0.0 {
        steps / sampled
    } else {
        cycles as f64
    };
    (pairings > 0.0)
        .then_some(pairings * f64::from(field.deck_size?) * (per_round + ROUND_OVERHEAD))
}
