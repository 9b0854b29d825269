//! The hills' other ways of turning matches into scores.

use rayon::prelude::*;

use crate::report::{Results, Scored};

/// How a round robin is scored. By default every opponent counts alike, and nobody plays itself.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Scoring {
    /// Whether the strong count for more, as on the Koenigstuhl hills.
    pub is_recursive: bool,
    /// Whether each warrior also plays a copy of itself, from the first seat.
    pub has_self_fights: bool,
}

/// A warrior's score against those opponents that are wanted.
pub(crate) type Against<'a> = &'a (dyn Fn(usize, &dyn Fn(usize) -> bool) -> Scored + Sync);

/// Matches that have been played. Warriors are indices into the list that played them.
pub(crate) struct Evidence<'a> {
    pub against: Against<'a>,
    /// Each warrior's score against itself, if there were self-fights.
    pub self_fights: &'a [Scored],
}

impl Scoring {
    /// The recursion ends before the best are this few.
    const FEWEST_BEST: usize = 50;

    /// The scores of these `warriors` in a round robin of just them, in the same order.
    pub(crate) fn scores(self, warriors: &[usize], evidence: &Evidence) -> Vec<Scored> {
        let mut scores = evidence.means(warriors, warriors);
        let mut weight = 1.0;
        let steps = (2..).take_while(|step| warriors.len() > step * Self::FEWEST_BEST);
        for step in steps.take_while(|_| self.is_recursive) {
            let mut order: Vec<_> = (0..warriors.len()).collect();
            order.sort_by(|&a, &b| scores[b].score.total_cmp(&scores[a].score));
            order.truncate(warriors.len().div_ceil(step));
            let best: Vec<_> = order.into_iter().map(|place| warriors[place]).collect();

            weight += 1.0 / step as f64;
            for (score, mean) in scores.iter_mut().zip(evidence.means(warriors, &best)) {
                // The steps share their matches, so their errors are taken to add up.
                *score = blend(*score, mean, 1.0 / step as f64 / weight, |a, b| a + b);
            }
        }
        scores
    }
}

impl Evidence<'_> {
    /// Each warrior's mean against the `opponents`, which may include itself.
    fn means(&self, warriors: &[usize], opponents: &[usize]) -> Vec<Scored> {
        let mut is_opponent = vec![false; warriors.iter().max().map_or(0, |last| last + 1)];
        for &opponent in opponents {
            is_opponent[opponent] = true;
        }
        let mean = |&warrior: &usize| {
            let is_wanted =
                |other: usize| other != warrior && is_opponent.get(other) == Some(&true);
            let others = (self.against)(warrior, &is_wanted);
            match self
                .self_fights
                .get(warrior)
                .filter(|_| is_opponent[warrior])
            {
                None => others,
                Some(&own) if opponents.len() == 1 => own,
                Some(&own) => with_self_fight(others, own, opponents.len()),
            }
        };
        warriors.par_iter().map(mean).collect()
    }
}

fn with_self_fight(others: Scored, own: Scored, opponents: usize) -> Scored {
    // Matches with the same placements have the same luck, but sampled ones never do.
    let add: fn(f64, f64) -> f64 = if own.sampled.is_some() {
        f64::hypot
    } else {
        |a, b| a + b
    };
    Scored {
        results: Results {
            wins: others.results.wins + own.results.wins,
            ties: others.results.ties + own.results.ties,
            losses: others.results.losses + own.results.losses,
        },
        ..blend(others, own, 1.0 / opponents as f64, add)
    }
}

/// Moves a score this `share` of the way to another. `add` puts the two parts of its margin together.
fn blend(score: Scored, other: Scored, share: f64, add: fn(f64, f64) -> f64) -> Scored {
    let margins = score.margin.zip(other.margin);
    Scored {
        score: score.score * (1.0 - share) + other.score * share,
        margin: margins.map(|(own, other)| add(own * (1.0 - share), other * share)),
        sampled: score.sampled.max(other.sampled),
        results: score.results,
    }
}
