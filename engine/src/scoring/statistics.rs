//! The statistics behind every score, as pure functions.

use statrs::distribution::{ContinuousCDF, StudentsT};

use super::Verdict;

/// The highest score, and so the widest that a margin can usefully be.
pub const TOP_SCORE: f64 = 300.0;
/// The standard errors in a margin, where the variance is well known.
pub const NORMAL_QUANTILE: f64 = 1.96;

/// The running sums from which a sample's mean and variance follow.
#[derive(Clone, Copy, Debug, Default)]
pub struct Moments {
    /// How many values there are.
    pub count: f64,
    /// Their sum.
    pub sum: f64,
    /// The sum of their squares.
    pub squares: f64,
}

impl Moments {
    /// Counts one more value.
    pub fn add(&mut self, value: f64) {
        self.count += 1.0;
        self.sum += value;
        self.squares += value * value;
    }

    /// The sum of the squared distances from the mean.
    pub fn spread(&self) -> f64 {
        (self.squares - self.sum * self.sum / self.count.max(1.0)).max(0.0)
    }

    /// The unbiased estimate of the variance of one value.
    pub fn variance(&self) -> f64 {
        self.spread() / (self.count - 1.0)
    }
}

impl FromIterator<f64> for Moments {
    fn from_iter<I: IntoIterator<Item = f64>>(values: I) -> Self {
        let mut moments = Self::default();
        values.into_iter().for_each(|value| moments.add(value));
        moments
    }
}

/// The standard errors in a margin, where the variance has these degrees of `freedom`.
pub fn t_quantile(freedom: usize) -> f64 {
    // Past this it no longer changes in the third decimal.
    const PLENTY: usize = 10_000;
    t_quantile_for(0.95, freedom.min(PLENTY) as f64)
}

/// The same for any `confidence`, from Student's t distribution.
pub fn t_quantile_for(confidence: f64, freedom: f64) -> f64 {
    let t = StudentsT::new(0.0, 1.0, freedom.max(1.0)).expect("there is a degree of freedom");
    t.inverse_cdf(0.5 + confidence / 2.0)
}

/// How many equal terms a `sum` of variances is worth, given the sum of their `squares`. By the
/// Welch-Satterthwaite equation, its degrees of freedom are that many times one term's.
pub(crate) fn effective_terms(sum: f64, squares: f64) -> f64 {
    sum * sum / squares
}

/// The finite population correction: the share of the usual variance that is left when `rounds` are
/// dealt from a deck. Whole decks add no error, and the rest is a sample without replacement.
pub(crate) fn finite_population_correction(rounds: u32, deck_size: u32) -> f64 {
    let rest = f64::from(rounds % deck_size);
    rest / f64::from(rounds) * (1.0 - rest / f64::from(deck_size))
}

/// The exact form of the rule of three. Rounds that all end alike do not prove a score: this many
/// points a round could come from placements that end otherwise, and go unseen once in twenty times.
pub fn unseen(rounds: f64) -> f64 {
    const POINTS_FOR_A_WIN: f64 = 3.0;
    POINTS_FOR_A_WIN * (1.0 - 0.05f64.powf(1.0 / rounds))
}

/// The margin of a score whose mean points a round have this `variance`.
pub fn margin_at(variance: f64) -> f64 {
    100.0 * NORMAL_QUANTILE * variance.sqrt()
}

/// The variance that gives a score this `margin`.
pub(crate) fn variance_at(margin: f64) -> f64 {
    (margin / (100.0 * NORMAL_QUANTILE)).powi(2)
}

/// Wald's sequential probability ratio test of "it leads by `margin`" against "they are equal", given
/// a `lead` and its standard `error`. It may be asked again and again as rounds come in, and names a
/// winner among so many equal `candidates` at most once in twenty runs.
pub(crate) fn sequential_test(lead: f64, error: f64, margin: f64, candidates: usize) -> Verdict {
    const ERROR_RATE: f64 = 0.05;
    if error == 0.0 {
        return if lead > 0.0 {
            Verdict::Better
        } else {
            Verdict::Level
        };
    }
    let log_likelihood_ratio = margin * (lead - margin / 2.0) / (error * error);
    // Any of the candidates might be the one that is named by chance.
    let false_winner_rate = ERROR_RATE / candidates as f64;
    if log_likelihood_ratio >= -false_winner_rate.ln() {
        return Verdict::Better;
    }
    // A lead of half the margin favours neither, for ever. The second test ends that.
    if log_likelihood_ratio <= ERROR_RATE.ln() || lead + 3.0 * error <= margin {
        return Verdict::Level;
    }
    Verdict::Undecided
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn t_matches_the_tables() {
        for (freedom, expected) in [(1, 12.706), (9, 2.262), (99, 1.984), (1 << 30, 1.960)] {
            assert!((t_quantile(freedom) - expected).abs() < 6e-4, "{freedom}");
        }
    }

    #[test]
    fn moments_give_the_sample_variance() {
        assert_eq!(Moments::from_iter([3.0, 0.0, 1.0, 0.0]).variance(), 2.0);
    }

    #[test]
    fn the_sequential_test_waits_until_one_hypothesis_is_twenty_times_as_likely() {
        let verdicts = [(2.9, 1.0), (2.8, 1.0), (-0.4, 1.0), (-0.5, 1.0), (1.0, 0.3)]
            .map(|(lead, error)| sequential_test(lead, error, 2.0, 2));
        use Verdict::*;
        assert_eq!(verdicts, [Better, Undecided, Undecided, Level, Level]);
    }
}
