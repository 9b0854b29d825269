//! The margin of error of a score.

use statrs::distribution::{ContinuousCDF, StudentsT};

/// The highest score, and so the widest that a margin can usefully be.
pub(crate) const TOP_SCORE: f64 = 300.0;

/// Points in each round, summed over some matches that share their placements.
pub(super) struct Sample {
    points: Vec<f64>,
    /// The part from matches with p-space, where no number of rounds makes the result exact.
    remembered: Vec<f64>,
    has_memory: bool,
}

impl Sample {
    pub fn new(rounds: usize) -> Self {
        Self {
            points: vec![0.0; rounds],
            remembered: vec![0.0; rounds],
            has_memory: false,
        }
    }

    /// Adds a match's points, each times `weight`.
    pub fn add(&mut self, points: impl Iterator<Item = u32>, weight: f64, remembers: bool) {
        self.has_memory |= remembers;
        for (round, points) in points.enumerate().take(self.points.len()) {
            let weighted = weight * f64::from(points);
            self.points[round] += weighted;
            if remembers {
                self.remembered[round] += weighted;
            }
        }
    }
}

/// The luck in a score, added up from samples whose placements have nothing to do with each other.
pub(super) struct Luck {
    rounds: usize,
    /// The share of the usual variance that is left, since rounds are dealt from a deck.
    correction: f64,
    /// Of the sum of the samples' points in one round.
    variance: f64,
    /// The sum of the squares of the samples' variances, for Satterthwaite's degrees of freedom.
    squares: f64,
    has_memory: bool,
}

impl Luck {
    /// For matches of this many `rounds`, which were dealt from a deck of `deck_size`.
    pub fn new(rounds: usize, deck_size: Option<u32>) -> Self {
        // Whole decks add no error. The rest is a sample without replacement.
        let correction = deck_size.map_or(1.0, |size| {
            let rest = (rounds % size as usize) as f64;
            rest / rounds as f64 * (1.0 - rest / f64::from(size))
        });
        Self {
            rounds,
            correction,
            variance: 0.0,
            squares: 0.0,
            has_memory: false,
        }
    }

    pub fn add(&mut self, sample: &Sample) {
        let variance = self.correction * variance(&sample.points)
            + (1.0 - self.correction) * variance(&sample.remembered);
        self.variance += variance;
        self.squares += variance * variance;
        self.has_memory |= sample.has_memory;
    }

    /// Half the width of the 95% confidence interval of the mean over this many `opponents`, in
    /// points per 100 rounds.
    pub fn margin(&self, opponents: usize) -> Option<f64> {
        if self.rounds < 2 || opponents == 0 {
            return None;
        }
        let rounds = self.rounds as f64;
        let equal_samples = (self.variance * self.variance / self.squares).max(1.0);
        let freedom = ((rounds - 1.0) * equal_samples).round() as usize;
        let usual = t_quantile(freedom) * (self.variance / rounds).sqrt();
        let unproven = if self.has_memory {
            1.0
        } else {
            self.correction.sqrt()
        };
        let least = unseen(rounds) * unproven;
        Some((100.0 * usual.max(least) / opponents as f64).min(TOP_SCORE))
    }
}

/// Rounds that all end alike do not prove a score. This many points a round could come from
/// placements that end otherwise, and still go unseen once in twenty times.
pub(crate) fn unseen(rounds: f64) -> f64 {
    const POINTS_FOR_A_WIN: f64 = 3.0;
    POINTS_FOR_A_WIN * (1.0 - 0.05f64.powf(1.0 / rounds))
}

fn variance(values: &[f64]) -> f64 {
    let count = values.len() as f64;
    let mean = values.iter().sum::<f64>() / count;
    values
        .iter()
        .map(|value| (value - mean).powi(2))
        .sum::<f64>()
        / (count - 1.0)
}

/// The 97.5th percentile of Student's t.
pub(crate) fn t_quantile(freedom: usize) -> f64 {
    // Past this it no longer changes in the third decimal.
    const PLENTY: usize = 10_000;
    StudentsT::new(0.0, 1.0, freedom.min(PLENTY) as f64)
        .expect("at least one degree of freedom")
        .inverse_cdf(0.975)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn margin(points: &[u32], remembers: bool, deck_size: Option<u32>) -> Option<f64> {
        let mut sample = Sample::new(points.len());
        sample.add(points.iter().copied(), 1.0, remembers);
        let mut luck = Luck::new(points.len(), deck_size);
        luck.add(&sample);
        luck.margin(1)
            .map(|margin| (margin * 100.0).round() / 100.0)
    }

    #[test]
    fn t_matches_the_tables() {
        for (freedom, expected) in [(1, 12.706), (9, 2.262), (99, 1.984), (1 << 30, 1.960)] {
            assert!((t_quantile(freedom) - expected).abs() < 6e-4, "{freedom}");
        }
    }

    #[test]
    fn margins_match_worked_examples() {
        // Half wins and half losses: s = 1.5076, so 100 * 1.9842 * s / 10.
        let even = [3, 0].repeat(50);
        assert_eq!(margin(&even, false, None), Some(29.91));
        assert_eq!(margin(&even, false, Some(400)), Some(25.91));
        // One whole deck of 80, and 20 more: sqrt(0.2 * 0.75) of the margin.
        assert_eq!(margin(&even, false, Some(80)), Some(11.59));
    }

    #[test]
    fn a_margin_is_never_wider_than_the_range_of_scores() {
        assert_eq!(margin(&[3, 0], false, None), Some(300.0));
    }

    #[test]
    fn only_an_exact_score_has_no_margin() {
        let even = [3, 0].repeat(50);
        assert_eq!(margin(&even, false, Some(100)), Some(0.0));
        assert_eq!(margin(&even, false, Some(50)), Some(0.0));
        assert_eq!(margin(&even, true, Some(100)), Some(29.91));
        assert_eq!(margin(&[3; 100], false, None), Some(8.85));
        assert_eq!(margin(&[3], false, None), None);
    }
}
