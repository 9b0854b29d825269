//! From the times of turns to one program's speed beside another's.

use ferromars_engine::scoring::statistics::{Moments, t_quantile_for};
use serde::Serialize;

/// How often an interval holds the truth. It is high, since one race has a dozen.
const CONFIDENCE: f64 = 0.999;
/// Two copies of one program can differ by this much, by where they happen to lie in memory.
const NEGLIGIBLE: f64 = 0.01;

/// How this program compares with another.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub enum Finding {
    /// The whole interval is more than 1% above 1.
    #[serde(rename = "faster")]
    Faster,
    /// The whole interval is more than 1% below.
    #[serde(rename = "slower")]
    Slower,
    /// Neither.
    #[serde(rename = "no difference")]
    NoDifference,
}

/// The other program's CPU time over this one's, so above 1 this one is faster.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct Speed {
    /// The best estimate.
    pub speed: f64,
    /// The lower end of its 99.9% confidence interval.
    pub low: f64,
    /// The upper end.
    pub high: f64,
    /// What that interval shows.
    pub verdict: Finding,
}

impl Speed {
    /// Whether this program is surely slower, and seems to take more than `percent` longer.
    pub fn is_slower_by(&self, percent: f64) -> bool {
        self.verdict == Finding::Slower && 100.0 * (self.speed.recip() - 1.0) > percent
    }
}

/// An estimate of the logarithm of a speed.
#[derive(Clone, Copy, Debug)]
pub(crate) struct LogSpeed {
    mean: f64,
    /// The square of its standard error.
    variance: f64,
    freedom: f64,
}

impl LogSpeed {
    /// Takes the ratio of the two times in each of at least two turns. A turn that something else
    /// disturbed can be far out, so the fifth at each end is trimmed, as in Yuen's test.
    pub fn of_turns(ratios: &[f64]) -> Self {
        let mut logs: Vec<_> = ratios.iter().map(|ratio| ratio.ln()).collect();
        logs.sort_by(f64::total_cmp);
        let trimmed = logs.len() / 5;
        let kept = &logs[trimmed..logs.len() - trimmed];
        let count = kept.len() as f64;

        // Its error comes from all the turns, with those that were trimmed moved in to the ends.
        let moved_in = |log: &f64| log.clamp(kept[0], kept[kept.len() - 1]);
        let winsorized: Moments = logs.iter().map(moved_in).collect();
        Self {
            mean: kept.iter().sum::<f64>() / count,
            variance: winsorized.spread() / (count * (count - 1.0)),
            freedom: count - 1.0,
        }
    }

    /// The mean of several, of which there must be at least one.
    pub fn mean_of(parts: &[Self]) -> Self {
        let count = parts.len() as f64;
        let sum = |term: fn(&Self) -> f64| parts.iter().map(term).sum::<f64>();
        let variance = sum(|part| part.variance);
        // Satterthwaite's approximation.
        let freedom = variance.powi(2) / sum(|part| part.variance.powi(2) / part.freedom);
        Self {
            mean: sum(|part| part.mean) / count,
            variance: variance / count.powi(2),
            freedom: freedom.max(1.0),
        }
    }

    /// Half the width of its interval.
    fn margin(&self) -> f64 {
        t_quantile_for(CONFIDENCE, self.freedom) * self.variance.sqrt()
    }

    /// Whether more turns would tell little more. A large difference needs fewer digits.
    pub fn is_settled(&self) -> bool {
        const FINE_ENOUGH: f64 = 0.02;
        self.margin() <= FINE_ENOUGH.max(self.mean.abs() / 10.0)
    }

    pub fn to_speed(self) -> Speed {
        let low = self.mean - self.margin();
        let high = self.mean + self.margin();
        let verdict = if low > NEGLIGIBLE {
            Finding::Faster
        } else if high < -NEGLIGIBLE {
            Finding::Slower
        } else {
            Finding::NoDifference
        };
        Speed {
            speed: self.mean.exp(),
            low: low.exp(),
            high: high.exp().min(f64::MAX),
            verdict,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Twenty turns that lie up to 3% on either side of `speed`.
    fn turns(speed: f64) -> Vec<f64> {
        let offsets = [-0.03, -0.01, 0.0, 0.01, 0.03].repeat(4);
        offsets
            .iter()
            .map(|offset: &f64| speed * offset.exp())
            .collect()
    }

    #[test]
    fn an_interval_matches_a_worked_example() {
        // Twelve are kept. Moved in, sixteen lie 0.01 out, so the error is sqrt(0.0016 / 132), and
        // t for 11 degrees of freedom is 4.437.
        let speed = LogSpeed::of_turns(&turns(1.0)).to_speed();
        assert!((speed.speed - 1.0).abs() < 1e-12);
        assert!((speed.high.ln() - 0.015_448).abs() < 1e-5, "{speed:?}");
        assert_eq!(speed.verdict, Finding::NoDifference);
    }

    #[test]
    fn five_percent_is_seen_through_disturbed_turns() {
        let mut slowed = turns(1.0 / 1.05);
        slowed.extend([3.0, 0.2]);
        let speed = LogSpeed::of_turns(&slowed).to_speed();
        assert!(
            speed.is_slower_by(4.0) && !speed.is_slower_by(6.0),
            "{speed:?}"
        );
        let speed = LogSpeed::of_turns(&turns(1.05)).to_speed();
        assert_eq!(speed.verdict, Finding::Faster);
    }

    #[test]
    fn workloads_together_show_what_none_does_alone() {
        let part = LogSpeed::of_turns(&turns(0.98));
        assert_eq!(part.to_speed().verdict, Finding::NoDifference);
        let whole = LogSpeed::mean_of(&[part; 9]).to_speed();
        assert_eq!(whole.verdict, Finding::Slower);
    }
}
