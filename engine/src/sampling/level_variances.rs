//! The variance of each [level](super::multilevel)'s correction, as the pilot shows it for each warrior.
//! It decides how often that level is played.

use super::multilevel::Levels;
use super::trace::{Feedback, LEVELS, Observation};
use crate::scoring::statistics::Moments;

/// How many corrections a guess counts for.
const GUESS_WEIGHT: f64 = 4.0;
/// A guess at the variance of a level's total points about its coarse replay's. The switchers of the
/// tiny hill have from 1 to 5 for each new match in the replay, and the first replay has two.
const GUESSED_DIFFERENCE: f64 = 8.0;
/// Any level may bring a change of play that no correction has yet shown.
const LEAST_VARIANCE: f64 = 0.0003;

/// By warrior and level, the sizes of the corrections, in points a round.
#[derive(Clone)]
pub(super) struct LevelVariances(Vec<[Moments; LEVELS]>);

impl LevelVariances {
    pub fn new(warriors: usize) -> Self {
        Self(vec![Default::default(); warriors])
    }

    pub fn learn(&mut self, seats: [u32; 2], observation: &Observation) {
        let Feedback::Match(corrections) = observation.feedback else {
            return;
        };
        for warrior in seats {
            for (sum, correction) in self.0[warrior as usize].iter_mut().zip(corrections) {
                if let Some(correction) = correction {
                    sum.add(correction.gain(0).hypot(correction.gain(1)) / 2f64.sqrt());
                }
            }
        }
    }

    /// By level, the variance of the correction that a `warrior` with p-space is expected to bring.
    pub fn variances(&self, warrior: usize, levels: &Levels) -> [f64; LEVELS] {
        let mut variances = [0.0; LEVELS];
        let mut guess = GUESSED_DIFFERENCE / f64::from(levels.ends[1]).powi(2);
        for level in (1..LEVELS).filter(|&level| !levels.rounds_of(level).is_empty()) {
            let sum = self.0[warrior][level];
            let mean = (sum.squares + guess * GUESS_WEIGHT) / (sum.count + GUESS_WEIGHT);
            variances[level] = mean.max(LEAST_VARIANCE);
            // A level is three or four times as long as the last, and some warriors forget meanwhile.
            guess = mean / 6.0;
        }
        variances
    }
}
