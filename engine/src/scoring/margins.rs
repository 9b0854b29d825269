//! The margin of a score from matches of a fixed number of rounds.
//!
//! It is Student's t on the points of each round. Matches that share their placements have the same
//! luck, so their points are added up round by round and make one sample. The variances of the samples
//! then add.

use super::statistics::{
    Moments, TOP_SCORE, effective_terms, finite_population_correction, t_quantile, unseen,
};
use crate::round::outcomes::DuelBits;

/// One duel's part in a sum of points.
#[derive(Clone, Copy)]
pub(super) struct Term<'a> {
    pub outcomes: DuelBits<'a>,
    /// Whose points count.
    pub seat: usize,
    /// 1, or -1 if they are taken away.
    pub sign: f64,
    /// Duels have the same placements if this is the same.
    pub seed: u64,
    /// With p-space, no number of rounds makes a result exact.
    pub remembers: bool,
}

/// The margin of the sum of some `terms`, as a mean over this many `opponents`.
pub(super) fn margin(
    mut terms: Vec<Term>,
    opponents: usize,
    deck_size: Option<u32>,
) -> Option<f64> {
    let rounds = terms.first()?.outcomes.rounds;
    if rounds < 2 {
        return None;
    }
    let correction = deck_size.map_or(1.0, |size| finite_population_correction(rounds, size));
    terms.sort_by_key(|term| term.seed);
    let mut variances = Moments::default();
    for sample in terms.chunk_by(|a, b| a.seed == b.seed) {
        let remembered = sample.iter().filter(|term| term.remembers);
        variances
            .add(correction * variance(sample.iter()) + (1.0 - correction) * variance(remembered));
    }

    let rounds = f64::from(rounds);
    let samples = effective_terms(variances.sum, variances.squares).max(1.0);
    let freedom = ((rounds - 1.0) * samples).round() as usize;
    let usual = t_quantile(freedom) * (variances.sum / rounds).sqrt();
    let has_memory = terms.iter().any(|term| term.remembers);
    let least = unseen(rounds) * if has_memory { 1.0 } else { correction.sqrt() };
    Some((100.0 * usual.max(least) / opponents as f64).min(TOP_SCORE))
}

/// The variance of the sum of some terms' points in one round.
fn variance<'a>(terms: impl Iterator<Item = &'a Term<'a>>) -> f64 {
    let mut sums = Vec::new();
    for term in terms {
        sums.resize(term.outcomes.rounds as usize, 0.0);
        for (sum, points) in sums.iter_mut().zip(term.outcomes.points(term.seat)) {
            *sum += term.sign * f64::from(points);
        }
    }
    if sums.is_empty() {
        0.0
    } else {
        Moments::from_iter(sums).variance()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn margin(points: &[u32], remembers: bool, deck_size: Option<u32>) -> Option<f64> {
        let mut outcomes = crate::Outcomes::new(2);
        for &points in points {
            outcomes.push([points == 3, points == 0]);
        }
        let term = Term {
            outcomes: outcomes.as_duel(),
            seat: 0,
            sign: 1.0,
            seed: 0,
            remembers,
        };
        super::margin(vec![term], 1, deck_size).map(|margin| (margin * 100.0).round() / 100.0)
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
