//! What a run of sampling is for, which decides when it stops.

use super::stage::MOST_COMPARED;
use crate::Error;

/// What a [`Sampler`](super::Sampler) plays for. With the default it goes on until the scores are
/// exact, so give it a limit of work.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Aim {
    /// Play until every score is within this many points per 100 rounds, nineteen times in twenty.
    pub margin: Option<f64>,
    /// Instead, play until there is a [verdict](super::Estimates::verdict) on the candidates. The
    /// margin, which must be given, is then the least difference that matters.
    pub until_decided: bool,
    /// Also play the opponents against each other, to find each candidate's
    /// [place](super::Estimates::place). Only those that score about as well are held to the margin.
    pub rank: bool,
}

impl Aim {
    /// The narrowest margin that can be asked for.
    pub const LEAST_MARGIN: f64 = 0.01;

    /// Every score to within `margin`.
    pub fn margin(margin: f64) -> Self {
        Self {
            margin: Some(margin),
            ..Self::default()
        }
    }

    pub(super) fn check(&self, candidates: usize) -> Result<(), Error> {
        let refuse = |reason: String| Err(Error::Rules(reason));
        if self
            .margin
            .is_some_and(|margin| !(margin.is_finite() && margin >= Self::LEAST_MARGIN))
        {
            return refuse(format!(
                "a margin must be a number of at least {}",
                Self::LEAST_MARGIN
            ));
        }
        if self.rank && (candidates == 0 || self.until_decided) {
            return refuse(
                "a rank needs candidates, and cannot be had while deciding between them".into(),
            );
        }
        if self.until_decided
            && (self.margin.is_none() || !(2..=MOST_COMPARED).contains(&candidates))
        {
            return refuse(format!(
                "deciding needs a margin and from 2 to {MOST_COMPARED} candidates, but there are {candidates}"
            ));
        }
        Ok(())
    }
}
