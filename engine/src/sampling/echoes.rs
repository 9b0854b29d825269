//! How much each warrior's [legs](super::legs) differ from their echoes, which decides how many of
//! them are needed.

use super::legs::{LEGS, Legs};
use super::trace::{Judged, Lesson};

/// How many echoes a guess counts for.
const GUESS_WEIGHT: f64 = 4.0;
/// A guess at the variance of a leg's total points about its echo's. The switchers of the tiny hill have
/// from 1 to 5 for each new match in the echo, and the first echo has two.
const GUESSED_DIFFERENCE: f64 = 8.0;
/// Any leg may bring a change of play that no echo has yet shown.
const LEAST_VARIANCE: f64 = 0.0003;

#[derive(Clone, Copy, Default)]
struct Sum {
    echoes: f64,
    /// Of the corrections, in points a round.
    squares: f64,
}

/// By warrior and leg.
#[derive(Clone)]
pub(super) struct Echoes(Vec<[Sum; LEGS]>);

impl Echoes {
    pub fn new(warriors: usize) -> Self {
        Self(vec![Default::default(); warriors])
    }

    pub fn learn(&mut self, seats: [u32; 2], judged: &Judged) {
        let Lesson::Match(corrections) = judged.lesson else {
            return;
        };
        for warrior in seats {
            for (sum, correction) in self.0[warrior as usize].iter_mut().zip(corrections) {
                if let Some(correction) = correction {
                    sum.echoes += 1.0;
                    sum.squares += (correction.gain(0).powi(2) + correction.gain(1).powi(2)) / 2.0;
                }
            }
        }
    }

    /// By leg, the variance of the correction that a `warrior` with p-space is expected to bring.
    pub fn variances(&self, warrior: usize, legs: &Legs) -> [f64; LEGS] {
        let mut variances = [0.0; LEGS];
        let mut guess = GUESSED_DIFFERENCE / f64::from(legs.ends[1]).powi(2);
        for leg in (1..LEGS).filter(|&leg| !legs.rounds_of(leg).is_empty()) {
            let sum = self.0[warrior][leg];
            let mean = (sum.squares + guess * GUESS_WEIGHT) / (sum.echoes + GUESS_WEIGHT);
            variances[leg] = mean.max(LEAST_VARIANCE);
            // A leg is three or four times as long as the last, and some warriors forget meanwhile.
            guess = mean / 6.0;
        }
        variances
    }
}
