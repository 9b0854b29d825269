//! Answers that rest on several scores: which candidate is best, and where one would rank.

use super::Estimates;

/// The standard errors in a margin, where the variance is well known.
pub(super) const ERRORS_PER_MARGIN: f64 = 1.96;

/// How the best candidate stands against the others.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Verdict {
    /// It is really better than each of them.
    Better,
    /// Some other is within the margin of it.
    Level,
    /// It is too soon to say.
    Undecided,
}

impl Verdict {
    /// Its name in reports: `better`, `level` or `undecided`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Better => "better",
            Self::Level => "level",
            Self::Undecided => "undecided",
        }
    }
}

/// Where a candidate would rank in a tournament with its opponents. Places count from 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Place {
    /// By the scores as they were estimated.
    pub rank: usize,
    /// If every opponent that it cannot be told from were worse.
    pub best: usize,
    /// If all of those were better.
    pub worst: usize,
    /// The last place, which is one more than its opponents.
    pub of: usize,
}

impl Estimates {
    /// Whether the best of the candidates is really better, when a difference below `margin` does not
    /// matter.
    ///
    /// This is Wald's sequential probability ratio test, so it may be asked after every stage. Among
    /// equal candidates, it names a winner at most once in twenty runs.
    pub fn verdict(&self, margin: f64) -> Verdict {
        let candidates = self.field.candidates;
        let scores: Vec<_> = (0..candidates)
            .map(|candidate| self.score(candidate).value())
            .collect();
        let Some(best) = (0..candidates)
            .rev()
            .max_by(|&a, &b| scores[a].total_cmp(&scores[b]))
        else {
            return Verdict::Undecided;
        };
        let mut verdict = Verdict::Better;
        for rival in (0..candidates).filter(|&rival| rival != best) {
            let lead = scores[best] - scores[rival];
            let error = self.margin_between(best, rival) / ERRORS_PER_MARGIN;
            match test(lead, error, margin, candidates) {
                Verdict::Undecided => return Verdict::Undecided,
                Verdict::Level => verdict = Verdict::Level,
                Verdict::Better => {}
            }
        }
        verdict
    }

    /// Where a candidate would rank, if the sampler's aim was to [rank](super::Aim::rank).
    pub fn place(&self, candidate: usize) -> Place {
        let candidates = self.field.candidates;
        let own = self.score(candidate);
        let mut place = Place {
            rank: 1,
            best: 1,
            worst: 1,
            of: 1,
        };
        for opponent in candidates..self.field.warriors() {
            // Each candidate is ranked as if the others were not there.
            let theirs =
                self.score_against(opponent, |other| other == candidate || other >= candidates);
            let lead = theirs.value() - own.value();
            let doubt = theirs
                .margin
                .unwrap_or(0.0)
                .hypot(own.margin.unwrap_or(0.0));
            place.rank += usize::from(lead > 0.0);
            place.best += usize::from(lead > doubt);
            place.worst += usize::from(lead > -doubt);
            place.of += 1;
        }
        place
    }
}

/// Weighs "it leads by `margin`" against "they are equal", given a `lead` and its standard `error`.
fn test(lead: f64, error: f64, margin: f64, candidates: usize) -> Verdict {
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
