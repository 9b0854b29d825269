//! The stopping rule, which guards against the bias of optional stopping.
//!
//! A lopsided score looks precise until its rare result comes up. If runs ended on that look, but went
//! on after a surprise and so watered it down, the score would lean away from the rare result. So a run
//! ends only once its stages add up to a precision that the goal alone decides, and a round counts for
//! so little of that precision that a few surprises fit within the margin. A lopsided run then ends at
//! that total whatever it sees, and what each stage counts for owes nothing to its luck.

use crate::scoring::Score;
use crate::scoring::statistics::{NORMAL_QUANTILE, TOP_SCORE, margin_at, t_quantile, variance_at};

/// That total, as a share of the precision that the goal would need if the forecasts were right.
const LEAST_SHARE: f64 = 0.6;
/// It takes at least this many finished rounds for a goal of ± 1, a tenth of them for ± 10, and so on.
/// Only a lopsided score or a rough one would do with fewer.
const FEWEST_ROUNDS: f64 = 4500.0;
/// With no more degrees of freedom than this, a variance can be tiny by chance.
const FEW_TERMS: f64 = 12.0;

/// A score, and the rounds behind it.
pub(super) struct Support {
    pub score: Score,
    /// The sum of those that were planned for its stages.
    pub precision: f64,
    /// The degrees of freedom of its variance.
    pub freedom: f64,
    /// Whether all its strata have p-space.
    pub is_all_matches: bool,
    /// The share of its strata that are not exact.
    pub sampled_share: f64,
    /// The share of their rounds that were played to the end.
    pub finished_share: f64,
}

impl Support {
    /// The score to report. A few whole matches can agree by chance, so where it rests on those alone,
    /// its margin is no narrower than the one that must reach the goal.
    pub fn reported(&self) -> Score {
        let mut score = self.score;
        if self.is_all_matches {
            score.margin = Some(self.margin().min(TOP_SCORE));
        }
        score
    }

    /// The margin that must reach the goal: the score's own, or a wider one while its stages fall short
    /// of the total.
    pub fn margin(&self) -> f64 {
        if self.sampled_share == 0.0 {
            return 0.0;
        }
        let mut vouched = margin_at(LEAST_SHARE / self.precision);
        if self.is_all_matches {
            // Forecasts for whole matches are rougher, so they give way once enough have been seen.
            let trust = (FEW_TERMS / self.freedom).clamp(1.0 / 3.0, 1.0);
            let widening = t_quantile(self.freedom as usize) / NORMAL_QUANTILE;
            vouched *= trust.sqrt() * widening;
        }
        self.score.margin.unwrap_or(TOP_SCORE).max(vouched)
    }

    /// The most precision that one more round vouches for, on the way to a margin of `goal`.
    pub fn most_per_round(&self, goal: f64) -> f64 {
        let total = LEAST_SHARE / variance_at(goal);
        let finished_rounds = self.sampled_share * FEWEST_ROUNDS / goal;
        self.finished_share * total / finished_rounds
    }
}
