//! What a cause costs: the points that its rounds would have earned without it, less those that they did.
//!
//! Causes are competing risks. Without one, a round would have gone on as did the rounds against the same
//! opponent that were still unharmed at that time, so it is given their mean. This is Efron's
//! redistribution to the right. A harm that makes no difference therefore costs nothing, however common.
//! Where few rounds get that far, the mean of those that never met the cause stands in.

use ferromars_engine::scoring::Score;
use ferromars_engine::scoring::statistics::{Moments, t_quantile};

/// How many rounds a broader mean counts for, beside a narrower one's own.
const PRIOR_ROUNDS: f64 = 2.0;
/// The points a round of an even match, which stand in if every round has the cause.
const EVEN_POINTS: f64 = 1.5;
const WIN_POINTS: f64 = 3.0;
/// The jackknife leaves out each of this many shares of the rounds in turn.
const FOLDS: u32 = 10;

#[derive(Clone, Copy)]
pub(super) struct Observation {
    pub opponent: usize,
    pub round: u32,
    pub points: f64,
    pub has_cause: bool,
    /// Whether it would have been won without the cause, whatever other rounds say.
    pub is_else_won: bool,
}

/// In points per 100 rounds. The `rounds` must come latest first, by their first harm or else their end.
pub(super) fn cost(rounds: &[Observation], opponents: usize) -> Score {
    let without = |fold: u32| {
        // A fold has both first movers.
        let kept = rounds.iter().filter(move |it| it.round / 2 % FOLDS != fold);
        mean_gain(kept, opponents)
    };
    let folds = FOLDS.min(rounds.iter().map(|it| it.round / 2 + 1).max().unwrap_or(0));
    let spread = (0..folds).map(without).collect::<Moments>().spread();
    let error = (spread * f64::from(folds.saturating_sub(1)) / f64::from(folds)).sqrt();
    let margin = (folds > 1).then(|| t_quantile(folds as usize - 1) * error);
    Score::new(mean_gain(rounds.iter(), opponents), margin)
}

fn mean_gain<'a>(rounds: impl Iterator<Item = &'a Observation> + Clone, opponents: usize) -> f64 {
    let shrunk = |own: Moments, broader: f64| {
        (own.sum + PRIOR_ROUNDS * broader) / (own.count + PRIOR_ROUNDS)
    };
    let mut spared = vec![Moments::default(); opponents];
    let mut all_spared = Moments::default();
    for round in rounds.clone().filter(|it| !it.has_cause) {
        spared[round.opponent].add(round.points);
        all_spared.add(round.points);
    }
    let usual = shrunk(all_spared, EVEN_POINTS);

    let mut later = vec![(Moments::default(), 0.0); opponents];
    let mut gains = Moments::default();
    for round in rounds {
        let (later, witnesses) = &mut later[round.opponent];
        let points = if !round.has_cause {
            *witnesses += 1.0;
            round.points
        } else if round.is_else_won {
            WIN_POINTS
        } else {
            // Points that were only given to later rounds add nothing to the evidence.
            let sum = later.sum * *witnesses / later.count.max(1.0);
            let evidence = Moments {
                count: *witnesses,
                sum,
                ..*later
            };
            shrunk(evidence, shrunk(spared[round.opponent], usual))
        };
        later.add(points);
        gains.add(points - round.points);
    }
    100.0 * gains.sum / gains.count.max(1.0)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Of rounds that repeat a pattern of points, and of whether they have the cause.
    fn cost_of(pattern: &[(u32, bool)]) -> f64 {
        let observe = |(round, &(points, has_cause)): (u32, &(u32, bool))| Observation {
            opponent: 0,
            round,
            points: points.into(),
            has_cause,
            is_else_won: false,
        };
        let rounds: Vec<_> = (0..4000).zip(pattern.iter().cycle()).map(observe).collect();
        cost(&rounds, 1).mean.round()
    }

    #[test]
    fn a_cause_costs_what_the_other_rounds_earn() {
        assert_eq!(
            cost_of(&[(3, false), (3, false), (3, false), (0, true)]),
            75.0
        );
        assert_eq!(
            cost_of(&[(1, false), (1, false), (1, false), (0, true)]),
            25.0
        );
    }

    #[test]
    fn a_harm_that_is_as_common_in_won_rounds_costs_nothing() {
        let pattern = [(3, false), (0, false), (3, true), (0, true)];
        assert!(cost_of(&pattern).abs() <= 1.0);
    }
}
