//! What a pairing's next couple of draws is likely to be worth, and to cost.
//!
//! A pairing's own couples say little until there are many, and in a large tournament there never
//! are. So they are weighed against what its two warriors do in general, and that against the pool of
//! all. A forecast only steers the sampling: a poor one wastes work, but biases nothing.

use super::echoes::Echoes;
use super::field::{Field, Group, Pairing, Seen, Unit};
use super::legs::LEGS;
use super::trace::Shares;

/// How many couples the wider evidence counts for, beside the narrower, in variances and costs.
const PRIOR_COUPLES: f64 = 6.0;
/// The variance of a couple's mean points, before anything is known.
const BLIND_VARIANCE: f64 = 0.75;
/// A pairing whose rounds have all ended alike must still be looked at again.
const LEAST_VARIANCE: f64 = 0.01;
/// The variance of a pairing's true points about a guess from its two warriors' true habits.
const PAIRING_VARIANCE: f64 = 0.15;
/// The variance of a warrior's true points about the pool's.
const WARRIOR_VARIANCE: f64 = 0.2;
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
    /// With p-space, the variance of each leg's correction.
    pub corrections: [f32; LEGS],
}

/// Sums or means over pairings, from one warrior's side and as if each draw were one round.
#[derive(Clone, Copy, Default)]
struct Habits {
    /// The weight of `shares`, in pairings that are known exactly.
    pairings: f64,
    /// Its own wins, and its opponents'.
    shares: Shares,
    /// The weight of the rest.
    couples: f64,
    /// Its own, and its opponents'.
    variances: [f64; 2],
    steps: f64,
}

impl Habits {
    fn add(&mut self, seen: &Seen, seat: usize) {
        if seen.couples == 0 {
            return;
        }
        let rounds = seen.rounds as f64;
        let couples = f64::from(seen.couples);
        // However long a match is, it shows only how a warrior does against that opponent.
        let known = rounds / (rounds + 2.0 * BLIND_VARIANCE / PAIRING_VARIANCE);
        self.pairings += known;
        self.couples += couples;
        for (side, from) in [seat, 1 - seat].into_iter().enumerate() {
            self.shares.0[side] += known * seen.shares().0[from];
            self.variances[side] += f64::from(seen.variances[from]);
        }
        self.steps += f64::from(seen.steps) * 2.0 * couples / rounds;
    }

    /// The means of these sums, as if they had also seen some pairings like `prior`.
    fn shrunk(&self, prior: &Self) -> Self {
        let prior_pairings = PAIRING_VARIANCE / WARRIOR_VARIANCE;
        let pairings = self.pairings + prior_pairings;
        let couples = self.couples + PRIOR_COUPLES;
        let mean = |sum: f64, prior: f64| (sum + prior * PRIOR_COUPLES) / couples;
        Self {
            pairings,
            shares: (self.shares + prior.shares * prior_pairings) * pairings.recip(),
            couples,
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
            shares: Shares::combined([self.shares, other.shares], pool.shares),
            variances: [variance(0), variance(1)],
            steps: self.steps * other.steps / pool.steps,
            ..Self::default()
        }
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
pub(super) fn forecasts(field: &Field, echoes: &Echoes, cycles: u64) -> Vec<Forecast> {
    // The pool is seen from the first seat.
    let mut pool = Habits::default();
    let mut warriors = vec![Habits::default(); field.warriors()];
    for pairing in &field.pairings {
        pool.add(&pairing.seen, 0);
        for seat in 0..2 {
            warriors[pairing.seats[seat] as usize].add(&pairing.seen, seat);
        }
    }
    let pool = pool.shrunk(&Habits {
        shares: Shares([0.35, 0.35]),
        variances: [BLIND_VARIANCE; 2],
        steps: 2.0 * cycles as f64,
        ..Habits::default()
    });

    let [as_first, as_second] = [pool, pool.mirrored()].map(|pool| {
        let means = warriors.iter().map(|sums| sums.shrunk(&pool));
        means.collect::<Vec<_>>()
    });

    let mut forecasts = Vec::with_capacity(field.pairings.len());
    for group in &field.groups {
        for pairing in &field.pairings[group.indices()] {
            let first = &as_first[pairing.seats[0] as usize];
            let second = &as_second[pairing.seats[1] as usize];
            let guess = first.against(second, &pool);
            let ignorance = first.pairings.recip() + second.pairings.recip();
            let doubt = PAIRING_VARIANCE * (1.0 + ignorance);
            forecasts.push(Forecast {
                corrections: corrections(field, echoes, pairing),
                ..forecast(field, group, &pairing.seen, &guess, doubt)
            });
        }
    }
    forecasts
}

/// Corrects a `guess`, whose error has the variance `doubt`, by what has been `seen`.
fn forecast(field: &Field, group: &Group, seen: &Seen, guess: &Habits, doubt: f64) -> Forecast {
    let mut own = Habits::default();
    own.add(seen, 0);
    let habits = own.shrunk(guess);
    let variances = habits
        .variances
        .map(|variance| variance.max(LEAST_VARIANCE));

    // The rounds that would show as much as the guess does.
    let guess_weight = 2.0 * variances[0].max(variances[1]) / doubt;
    let weight = guess_weight + seen.rounds as f64;
    let rounds_per_draw = field.rounds_per_draw(group) as f64;
    Forecast {
        shares: (seen.wins + guess.shares * guess_weight) * weight.recip(),
        doubt: (doubt * guess_weight / weight) as f32,
        variances: variances.map(|variance| (variance / rounds_per_draw) as f32),
        cost: ((habits.steps + 2.0 * ROUND_OVERHEAD) * rounds_per_draw) as f32,
        ..Forecast::default()
    }
}

/// Each warrior with p-space adds its own.
fn corrections(field: &Field, echoes: &Echoes, pairing: &Pairing) -> [f32; LEGS] {
    let mut sums = [0.0; LEGS];
    let warriors = pairing.seats.map(|index| index as usize).into_iter();
    for warrior in warriors.filter(|&warrior| field.remembers[warrior]) {
        for (sum, variance) in sums.iter_mut().zip(echoes.variances(warrior, &field.legs)) {
            *sum += variance as f32;
        }
    }
    sums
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
            if seen.couples > 0 {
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
