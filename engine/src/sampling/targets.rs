//! The sample size of the next stage, as the precision that it should add to each score. Precision is
//! one over the variance, so that of independent stages adds up.

use super::estimator::Estimator;
use crate::job::parallel;
use crate::scoring::Aim;
use crate::scoring::statistics::{margin_at, variance_at};

/// The precision of the first stage, in one over points a round squared: about 50 pairs.
const FIRST_PRECISION: f64 = 64.0;
/// How many times as precise a stage makes a score. Small stages learn sooner, but each costs a visit
/// to every stratum.
const GROWTH: f64 = 3.0;
/// The same, where each stage is a chance to stop with a verdict.
const GROWTH_WHILE_DECIDING: f64 = 1.7;
/// A last stage aims this much past its goal, to spare most runs another.
const OVERSHOOT: f64 = 1.01;

/// What the scores still need.
pub(super) struct Targets {
    /// By warrior, the precision that the next stage should give it.
    pub next: Vec<f64>,
    /// By warrior, the most of that which one round [vouches](super::stopping) for.
    pub most_per_round: Vec<f64>,
    /// How many times the next stage all the rest would be, if that is known.
    pub stages_to_go: Option<f64>,
    /// The widest margin that matters, now and after the next stage.
    pub margins: (Option<f64>, f64),
}

impl Targets {
    /// Before anything has been played.
    pub fn at_first(aim: &Aim, estimator: &Estimator) -> Self {
        let mut next = vec![0.0; estimator.population.warriors()];
        next[..wanted(aim, estimator)].fill(FIRST_PRECISION);
        Self {
            most_per_round: vec![f64::INFINITY; next.len()],
            next,
            stages_to_go: None,
            margins: (None, margin_at(FIRST_PRECISION.recip())),
        }
    }

    /// Gives nothing if every score is within the margin.
    pub fn after(aim: &Aim, estimator: &Estimator) -> Option<Self> {
        let (goal, growth) = match aim.until_decided {
            true => (None, GROWTH_WHILE_DECIDING),
            false => (aim.margin, GROWTH),
        };

        let scores = Progress::of_all(aim, estimator, goal.unwrap_or(0.0));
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

        let mut next = vec![0.0; estimator.population.warriors()];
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
fn wanted(aim: &Aim, estimator: &Estimator) -> usize {
    match estimator.population.candidates {
        candidates if candidates > 0 && !aim.rank => candidates,
        _ => estimator.population.warriors(),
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
    fn of_all(aim: &Aim, estimator: &Estimator, goal: f64) -> Vec<Self> {
        let supports = parallel::map(wanted(aim, estimator), |warrior| estimator.support(warrior));
        let candidates = &supports[..estimator.population.candidates];
        let mut all = Vec::with_capacity(supports.len());
        for (warrior, support) in supports.iter().enumerate() {
            // An opponent's score need only be good enough to tell it from the candidates'.
            let gaps = candidates
                .iter()
                .map(|candidate| (support.score.mean - candidate.score.mean).abs());
            let apart = gaps.reduce(f64::min).unwrap_or(0.0) / 1.5;
            let good_enough = apart.max(goal);
            all.push(Self {
                warrior,
                margin: support.margin(),
                good_enough,
                precision: support.precision,
                most_per_round: support.most_per_round(good_enough),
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
