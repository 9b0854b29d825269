//! A score, and the answers that rest on several.

use std::fmt;

use serde::Serialize;

use crate::Tally;

/// How a warrior did against some opponents. It displays as `123.4 ± 5.6`.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Score {
    /// Points per 100 rounds, averaged over the opponents.
    #[serde(rename = "score")]
    pub mean: f64,
    /// Half the width of the 95% confidence interval of the mean. It is 0 only if the score is exact,
    /// and absent after a single round.
    pub margin: Option<f64>,
    /// The rounds behind it, unless it is a difference between two scores. In a sampled run, those that
    /// were begun are shared out in the estimated proportions.
    #[serde(flatten)]
    pub tally: Option<Tally>,
    /// In a sampled run, whether it is an estimate rather than exact.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub sampled: Option<bool>,
}

impl Score {
    /// A bare number, with its margin.
    pub fn new(mean: f64, margin: Option<f64>) -> Self {
        Self {
            mean,
            margin,
            tally: None,
            sampled: None,
        }
    }

    /// The difference between two scores, which has this `margin`.
    #[must_use]
    pub fn minus(self, other: Self, margin: Option<f64>) -> Self {
        Self::new(self.mean - other.mean, margin)
    }

    /// The rounds behind it, which may be none.
    pub fn results(&self) -> Tally {
        self.tally.unwrap_or_default()
    }

    /// The lowest and the highest that the true score is likely to be.
    pub fn interval(&self) -> [f64; 2] {
        let margin = self.margin.unwrap_or(f64::INFINITY);
        [self.mean - margin, self.mean + margin]
    }

    /// A margin to one decimal, as people are shown it. It is rounded up, so that only an exact score
    /// shows 0.
    pub fn rounded_margin(margin: f64) -> f64 {
        (margin * 10.0).ceil() / 10.0
    }
}

impl fmt::Display for Score {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:.1}", self.mean)?;
        match self.margin {
            Some(margin) => write!(f, " ±{:4.1}", Self::rounded_margin(margin)),
            None => Ok(()),
        }
    }
}

/// How the best candidate stands against the others, from the strongest claim to the weakest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Verdict {
    /// It is really better than each of them.
    Better,
    /// Some other is within the margin of it.
    Level,
    /// It is too soon to say.
    Undecided,
}

/// Where a candidate would rank in a tournament with its opponents, from 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub struct Rank {
    /// By the scores as they were estimated.
    pub rank: usize,
    /// If every opponent that it cannot be told from were worse.
    pub best_rank: usize,
    /// If all of those were better.
    pub worst_rank: usize,
    /// The last place, which is one more than its opponents.
    pub last_rank: usize,
}

impl Rank {
    pub(super) fn among(own: Score, others: &[Score]) -> Self {
        let doubt = |other: &Score| other.margin.unwrap_or(0.0).hypot(own.margin.unwrap_or(0.0));
        let rank_if = |doubts: f64| {
            let is_above = |other: &&Score| other.mean - own.mean > doubts * doubt(other);
            1 + others.iter().filter(is_above).count()
        };
        Self {
            rank: rank_if(0.0),
            best_rank: rank_if(1.0),
            worst_rank: rank_if(-1.0),
            last_rank: 1 + others.len(),
        }
    }
}
