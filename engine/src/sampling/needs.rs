//! How much more precise each score must become, and how much of that the next stage should do.

use super::footing::{margin_at, variance_at};
use super::{Aim, Estimates, Verdict};
use crate::parallel;

/// The precision of the first stage, in one over points a round squared: about 50 couples.
const FIRST_PRECISION: f64 = 64.0;
/// How many times as precise a stage makes a score. Small stages learn sooner, but each costs a visit
/// to every pairing.
const GROWTH: f64 = 3.0;
/// The same, where each stage is a chance to stop with a verdict.
const GROWTH_WHILE_DECIDING: f64 = 1.7;
/// A last stage aims this much past its goal, to spare most runs another.
const OVERSHOOT: f64 = 1.01;

/// What the scores still need.
pub(super) struct Needs {
    /// By warrior, the precision that the next stage should give it.
    pub next: Vec<f64>,
    /// By warrior, the most of that which one round [vouches](super::footing) for.
    pub most_per_round: Vec<f64>,
    /// How many times the next stage all the rest would be, if that is known.
    pub stages_to_go: Option<f64>,
    /// The widest margin that matters, now and after the next stage.
    pub margins: (Option<f64>, f64),
}

impl Needs {
    /// Before anything has been played.
    pub fn at_first(aim: &Aim, estimates: &Estimates) -> Self {
        let mut next = vec![0.0; estimates.field.warriors()];
        next[..wanted(aim, estimates)].fill(FIRST_PRECISION);
        Self {
            most_per_round: vec![f64::INFINITY; next.len()],
            next,
            stages_to_go: None,
            margins: (None, margin_at(FIRST_PRECISION.recip())),
        }
    }

    /// Gives nothing if the aim has been reached.
    pub fn after(aim: &Aim, estimates: &Estimates) -> Option<Self> {
        let mut goal = aim.margin;
        let mut growth = GROWTH;
        if aim.until_decided {
            if estimates.verdict(goal.take()?) != Verdict::Undecided {
                return None;
            }
            growth = GROWTH_WHILE_DECIDING;
        }

        let scores = Progress::of_all(aim, estimates, goal.unwrap_or(0.0));
        let short = || {
            scores
                .iter()
                .filter(|score| score.margin > score.good_enough)
        };
        let widest = short().map(|score| score.margin).reduce(f64::max)?;
        // Among many scores, a few look wide by bad luck. Those must not set the pace.
        let mut stage_goal = median(short().map(|score| score.margin)) / growth.sqrt();
        let usual_excess = median(scores.iter().map(Progress::excess));
        // A stage that would leave only a little to do is stretched to do that too.
        if let Some(goal) = goal.filter(|goal| stage_goal < 1.2 * goal) {
            stage_goal = goal;
        }

        let mut next = vec![0.0; estimates.field.warriors()];
        let mut all_the_rest = 0.0;
        for score in short() {
            next[score.warrior] =
                score.precision_to_reach(stage_goal.max(score.good_enough), usual_excess);
            all_the_rest += score.precision_to_reach(score.good_enough, usual_excess);
        }
        let stages_to_go = goal.map(|_| all_the_rest / next.iter().sum::<f64>());
        let mut most_per_round = vec![f64::INFINITY; next.len()];
        if goal.is_some() {
            for score in &scores {
                most_per_round[score.warrior] = score.most_per_round;
            }
        }
        Some(Self {
            next,
            most_per_round,
            stages_to_go,
            margins: (Some(widest), stage_goal),
        })
    }
}

/// The warriors whose scores are wanted are the first this many.
fn wanted(aim: &Aim, estimates: &Estimates) -> usize {
    match estimates.field.candidates {
        candidates if candidates > 0 && !aim.rank => candidates,
        _ => estimates.field.warriors(),
    }
}

/// How far one score has come.
struct Progress {
    warrior: usize,
    margin: f64,
    /// The margin at which it needs no more.
    good_enough: f64,
    /// What its stages were planned to give it.
    precision: f64,
    most_per_round: f64,
}

impl Progress {
    fn of_all(aim: &Aim, estimates: &Estimates, goal: f64) -> Vec<Self> {
        let footings = parallel::map(wanted(aim, estimates), |warrior| estimates.footing(warrior));
        let candidates = &footings[..estimates.field.candidates];
        let mut all = Vec::with_capacity(footings.len());
        for (warrior, footing) in footings.iter().enumerate() {
            // An opponent's score need only be good enough to tell it from the candidates'.
            let gaps = candidates
                .iter()
                .map(|candidate| (footing.score.value() - candidate.score.value()).abs());
            let apart = gaps.reduce(f64::min).unwrap_or(0.0) / 1.5;
            let good_enough = apart.max(goal);
            all.push(Self {
                warrior,
                margin: footing.margin(),
                good_enough,
                precision: footing.precision,
                most_per_round: footing.most_per_round(good_enough),
            });
        }
        all
    }

    /// How many times the planned variance it seems to have.
    fn excess(&self) -> f64 {
        variance_at(self.margin) * self.precision
    }

    /// The precision that a stage must add to bring it within `margin`. If it has been unluckier than
    /// is usual, that is not expected to go on.
    fn precision_to_reach(&self, margin: f64, usual_excess: f64) -> f64 {
        let target = variance_at(margin) / OVERSHOOT;
        let coming = usual_excess.min(self.excess());
        // With a total precision of x, its variance will be (coming * x + bad_luck) / x².
        let bad_luck = (self.excess() - coming) * self.precision;
        let total = (coming + (coming * coming + 4.0 * target * bad_luck).sqrt()) / (2.0 * target);
        (total - self.precision).max(0.0)
    }
}

fn median(numbers: impl Iterator<Item = f64>) -> f64 {
    let mut numbers: Vec<_> = numbers.filter(|number| *number > 0.0).collect();
    numbers.sort_by(f64::total_cmp);
    numbers.get(numbers.len() / 2).copied().unwrap_or(1.0)
}
