//! The roulette for a match with p-space, which is given up between rounds, never within one.
//!
//! A round there depends on all before it, so none can be skipped. But a rough score does not need
//! every match to its end: the first few rounds predict the rest. The checkpoints cut a match into
//! legs, and each leg has its own chance of being played.

use serde::{Deserialize, Serialize};

use super::forecast::Forecast;
use super::trace::{CHECKPOINTS, Count, Shares};

/// The variance that is left in a prediction because warriors change their play as a match goes on.
const DRIFT: f64 = 0.01;
/// Even rounds that have all ended alike do not prove the next.
const LEAST_ROUND_VARIANCE: f64 = 0.2;
/// A match that is begun is at least this likely to be finished.
const LEAST_CHANCE: f64 = 0.05;

/// The rounds after which a match of `rounds` may be given up.
fn checkpoints(rounds: u32) -> [u32; CHECKPOINTS] {
    [32, 8, 3].map(|parts| rounds.div_ceil(parts))
}

/// How many of its `rounds` a match plays on average, with these `chances` of passing each checkpoint.
pub(super) fn expected_rounds(rounds: u32, chances: [f64; CHECKPOINTS]) -> u64 {
    let mut spared = 0.0;
    let mut reaching = 1.0;
    for (played, chance) in checkpoints(rounds).into_iter().zip(chances) {
        spared += (reaching - chance) * f64::from(rounds - played);
        reaching = chance;
    }
    (f64::from(rounds) - spared).round() as u64
}

/// How one pairing's matches are predicted and cut off, in one stage.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(super) struct Cutoff {
    rounds: u32,
    /// What is expected before a match begins, and how many rounds that counts for.
    expected: [f64; 2],
    weight: f64,
    /// The chance of playing past each checkpoint.
    pub chances: [f64; CHECKPOINTS],
}

impl Cutoff {
    pub fn new(forecast: &Forecast, rounds: u32, chances: [f64; CHECKPOINTS]) -> Self {
        let variance = round_variance(forecast, 0).max(round_variance(forecast, 1));
        Self {
            rounds,
            expected: forecast.shares.0,
            weight: variance / (f64::from(forecast.doubt) + DRIFT),
            chances,
        }
    }

    /// The checkpoints that a match has just reached, if it has played this many rounds and is not over.
    pub fn checkpoints_at(&self, played: u64) -> impl Iterator<Item = usize> + use<> {
        let rounds = checkpoints(self.rounds);
        let is_over = played >= self.rounds.into();
        (0..CHECKPOINTS).filter(move |&index| !is_over && played == rounds[index].into())
    }

    /// The results of the whole match, from those so far.
    pub fn predict(&self, so_far: Count) -> Shares {
        let played = so_far.rounds() as f64;
        let wins = Shares(so_far.wins.map(f64::from));
        let usual = (wins + Shares(self.expected) * self.weight) * (played + self.weight).recip();
        let rounds = f64::from(self.rounds);
        (wins + usual * (rounds - played)) * rounds.recip()
    }

    /// The variance of a match's points about the prediction after `played` rounds.
    fn error(&self, forecast: &Forecast, seat: usize, played: f64) -> f64 {
        let rest = 1.0 - played / f64::from(self.rounds);
        let of_the_mean = round_variance(forecast, seat) / (played + self.weight) + DRIFT;
        // A match has twice the variance of a couple's mean.
        rest * rest * of_the_mean + rest * 2.0 * f64::from(forecast.variances[seat])
    }
}

fn round_variance(forecast: &Forecast, seat: usize) -> f64 {
    forecast.shares.variance(seat).max(LEAST_ROUND_VARIANCE)
}

/// Some of a pairing's play in one stage.
#[derive(Clone, Copy, Default)]
pub(super) struct Leg {
    /// By seat, the variance of the surprise that it brings.
    pub variances: [f64; 2],
    /// In steps.
    pub cost: f64,
}

impl Leg {
    /// All of these `couples`.
    pub fn whole(forecast: &Forecast, couples: f64) -> Self {
        Self {
            variances: forecast
                .variances
                .map(|variance| f64::from(variance) / couples + f64::from(forecast.doubt)),
            cost: couples * f64::from(forecast.cost),
        }
    }

    /// The same for matches of `rounds`, cut up at their checkpoints.
    pub fn parts(forecast: &Forecast, couples: f64, rounds: u32) -> [Self; CHECKPOINTS + 1] {
        let cutoff = Cutoff::new(forecast, rounds, [1.0; CHECKPOINTS]);
        let whole = Self::whole(forecast, couples);
        let mut legs = [whole; CHECKPOINTS + 1];
        for (index, played) in checkpoints(rounds).map(f64::from).into_iter().enumerate() {
            // The leg that has held all the rest hands what lies past this checkpoint on.
            let mut rest = Self {
                cost: whole.cost * (1.0 - played / f64::from(rounds)),
                ..Self::default()
            };
            for seat in 0..2 {
                rest.variances[seat] = cutoff.error(forecast, seat, played) / (2.0 * couples);
                legs[index].variances[seat] =
                    (legs[index].variances[seat] - rest.variances[seat]).max(0.0);
            }
            legs[index].cost -= rest.cost;
            legs[index + 1] = rest;
        }
        legs
    }

    /// The `parts` put together again, if they are played past each checkpoint with these `chances`.
    pub fn joined(parts: [Self; CHECKPOINTS + 1], chances: [f64; CHECKPOINTS]) -> Self {
        let mut sum = parts[0];
        for (leg, chance) in parts[1..].iter().zip(chances) {
            sum.cost += leg.cost * chance;
            for seat in 0..2 {
                sum.variances[seat] += leg.variances[seat] / chance;
            }
        }
        sum
    }
}

/// The best chances of playing past each checkpoint, for matches that are begun with the chance
/// `begun`. `wanted` is what each later leg would like its own chance to be, and none gets less than
/// `least`.
pub(super) fn chances(begun: f64, wanted: [f64; CHECKPOINTS], least: f64) -> [f64; CHECKPOINTS] {
    let least = least.clamp(LEAST_CHANCE, 1.0);
    let mut so_far = 1.0f64;
    wanted.map(|wanted| {
        // A leg with no rounds wants NaN, which `min` passes over.
        so_far = so_far.min(wanted / begun).max(least);
        so_far
    })
}
