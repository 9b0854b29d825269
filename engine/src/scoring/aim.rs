//! What a tournament is for, which decides how it is played and when it ends.

use std::time::Duration;

use crate::Error;

/// Candidates are compared round for round only if there are at most this many.
pub(crate) const MOST_COMPARED: usize = 32;

/// How much may be spent.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Budget {
    /// This many rounds. The result is then repeatable.
    Rounds(u64),
    /// This much time.
    Time(Duration),
}

/// How matches add up to a score. By default every opponent counts alike, and nobody plays itself.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Scoring {
    /// Whether the strong count for more, as on the Koenigstuhl hills.
    pub is_recursive: bool,
    /// Whether each warrior also plays a copy of itself, from the first seat.
    pub has_self_fights: bool,
}

/// What a tournament plays for. By default every match has the contest's rounds. Any field but
/// `scoring` has it [sample](crate::sampling) instead.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Aim {
    /// Play until every score is within this many points per 100 rounds, nineteen times in twenty.
    pub margin: Option<f64>,
    /// Stop when this is spent, even if the aim has not been reached.
    pub budget: Option<Budget>,
    /// Play until there is a [verdict](super::Verdict) on the candidates. The margin is then the least
    /// difference that matters.
    pub until_decided: bool,
    /// Also play the opponents against each other, to find each candidate's [rank](super::Rank). Only
    /// those that score about as well are held to the margin.
    pub rank: bool,
    /// How a round robin is scored, or candidates that are to be ranked.
    pub scoring: Scoring,
}

impl Aim {
    /// The narrowest margin that can be asked for.
    pub const LEAST_MARGIN: f64 = 0.01;
    /// The margin of a verdict or a rank, where none is given.
    pub const USUAL_MARGIN: f64 = 2.0;

    /// Every score to within `margin`.
    pub fn margin(margin: f64) -> Self {
        Self {
            margin: Some(margin),
            ..Self::default()
        }
    }

    /// Whether it asks for sampling.
    pub fn is_sampled(&self) -> bool {
        self.margin.is_some() || self.budget.is_some() || self.until_decided || self.rank
    }

    /// The same aim with nothing left open, if it suits this many `candidates`.
    pub(crate) fn settled(mut self, candidates: usize) -> Result<Self, Error> {
        if self.until_decided || self.rank && self.budget.is_none() {
            self.margin.get_or_insert(Self::USUAL_MARGIN);
        }
        if candidates > 0 && !self.rank {
            self.scoring = Scoring::default();
        }
        let is_a_margin = |margin: f64| margin.is_finite() && margin >= Self::LEAST_MARGIN;
        let refusal = if !self.margin.is_none_or(is_a_margin) {
            format!(
                "a margin must be a number of at least {}",
                Self::LEAST_MARGIN
            )
        } else if self.rank && (candidates == 0 || self.until_decided) {
            "a rank needs candidates, and cannot be had while deciding between them".into()
        } else if self.until_decided && !(2..=MOST_COMPARED).contains(&candidates) {
            format!(
                "deciding needs from 2 to {MOST_COMPARED} candidates, but there are {candidates}"
            )
        } else {
            return Ok(self);
        };
        Err(Error::Rules(refusal))
    }
}
