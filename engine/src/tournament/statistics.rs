//! The margin of error of a score.

use statrs::distribution::{ContinuousCDF, StudentsT};

/// Points in each round, summed over a warrior's matches, which all share their placements.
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

    /// Half the width of the 95% confidence interval of the mean, in points per 100 rounds.
    /// Each match is one of `opponents`, and its rounds were dealt from a deck of `deck_size`.
    pub fn margin(&self, opponents: usize, deck_size: Option<u32>) -> Option<f64> {
        const POINTS_FOR_A_WIN: f64 = 3.0;
        let count = self.points.len();
        if count < 2 || opponents == 0 {
            return None;
        }
        let rounds = count as f64;
        // Whole decks add no error. The rest is a sample without replacement.
        let correction = deck_size.map_or(1.0, |size| {
            let rest = (count % size as usize) as f64;
            rest / rounds * (1.0 - rest / f64::from(size))
        });
        let variance =
            correction * variance(&self.points) + (1.0 - correction) * variance(&self.remembered);
        let usual = t_quantile(count - 1) * (variance / rounds).sqrt();
        // Rounds that all end alike do not prove the score: this share of placements could end
        // otherwise in one match, and still go unseen once in twenty times.
        let unseen = 1.0 - 0.05f64.powf(1.0 / rounds);
        let least = POINTS_FOR_A_WIN
            * unseen
            * if self.has_memory {
                1.0
            } else {
                correction.sqrt()
            };
        Some(100.0 * usual.max(least) / opponents as f64)
    }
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
fn t_quantile(freedom: usize) -> f64 {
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
        sample
            .margin(1, deck_size)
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
    fn only_an_exact_score_has_no_margin() {
        let even = [3, 0].repeat(50);
        assert_eq!(margin(&even, false, Some(100)), Some(0.0));
        assert_eq!(margin(&even, false, Some(50)), Some(0.0));
        assert_eq!(margin(&even, true, Some(100)), Some(29.91));
        assert_eq!(margin(&[3; 100], false, None), Some(8.85));
        assert_eq!(margin(&[3], false, None), None);
    }
}
