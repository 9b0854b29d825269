//! Running a sampler to its aim, or against the clock.

use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::time::{Duration, Instant};

use ferromars_asm::Warrior;
use ferromars_engine::sampling::{Aim, Estimates, Helpers, Sampler, Stage, Verdict};
use ferromars_engine::tournament::Monitor;
use ferromars_engine::{Contest, Error};

use crate::Scoring;
use crate::report::Scored;

/// What a user wants of a sampled run.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Sampling {
    /// See [`Aim::margin`].
    pub margin: Option<f64>,
    /// Stop after about this long, even if the aim has not been reached. The first, smallest stage is
    /// always played.
    pub time: Option<Duration>,
    /// See [`Aim::until_decided`].
    pub until_decided: bool,
    /// See [`Aim::rank`].
    pub rank: bool,
}

/// A sampled run that has ended.
#[non_exhaustive]
pub struct Sampled {
    /// The scores.
    pub estimates: Estimates,
    /// The margin that was aimed for, if there was one.
    pub margin: Option<f64>,
    /// How the best candidate stands, if the aim was to decide that.
    pub verdict: Option<Verdict>,
    /// Whether the monitor ended it early.
    pub is_interrupted: bool,
}

impl Sampling {
    /// The margin of a verdict or a rank, where none is given.
    pub const USUAL_MARGIN: f64 = 2.0;

    /// Whether any of it is asked for. If not, matches have a fixed number of rounds.
    pub fn is_wanted(&self) -> bool {
        *self != Self::default()
    }

    /// What to make the [`Sampler`] with.
    pub fn aim(&self) -> Aim {
        let needs_a_margin = self.until_decided || self.time.is_none();
        let mut aim = Aim::default();
        aim.margin = self.margin.or(needs_a_margin.then_some(Self::USUAL_MARGIN));
        aim.until_decided = self.until_decided;
        aim.rank = self.rank;
        aim
    }

    /// Plays stages until the aim is reached, the time is up, or the monitor cancels one. Those that
    /// were finished by then are the result.
    ///
    /// # Errors
    /// If two warriors cannot play, a helper fails, or not even one stage was finished.
    pub fn run(&self, sampler: Sampler, helpers: Helpers) -> Result<Sampled, Error> {
        self.run_for(sampler, helpers, &|_| Vec::new())
    }

    /// The same, and holds the scores that are `derived` from its estimates to the margin too.
    pub(crate) fn run_for(
        &self,
        mut sampler: Sampler,
        helpers: Helpers,
        derived: &dyn Fn(&Estimates) -> Vec<Scored>,
    ) -> Result<Sampled, Error> {
        let clock = Clock {
            start: Instant::now(),
            time: self.time,
            steps: AtomicU64::new(0),
            is_binding: false.into(),
        };
        let monitor: (&dyn Monitor, &dyn Monitor) = (helpers.monitor, &clock);
        let mut timed = helpers;
        timed.monitor = &monitor;

        let mut is_interrupted = false;
        while !clock.is_cancelled() {
            let Some(stage) = self.plan(&mut sampler, clock.affordable_steps(), derived) else {
                break;
            };
            match sampler.play(stage, timed) {
                Ok(()) => clock.is_binding.store(true, Ordering::Relaxed),
                Err(Error::Cancelled) if clock.is_binding.load(Ordering::Relaxed) => {
                    is_interrupted = !clock.is_cancelled();
                    break;
                }
                Err(error) => return Err(error),
            }
        }
        let estimates = sampler.into_estimates();
        let margin = self.aim().margin;
        let verdict = margin
            .filter(|_| self.until_decided)
            .map(|margin| estimates.verdict(margin));
        Ok(Sampled {
            estimates,
            margin,
            verdict,
            is_interrupted,
        })
    }

    fn plan(
        &self,
        sampler: &mut Sampler,
        limit: Option<f64>,
        derived: &dyn Fn(&Estimates) -> Vec<Scored>,
    ) -> Option<Stage> {
        // A sampler that overshot its aim needs it tightened more than once before it plays again.
        const MOST_TRIES: usize = 20;
        if let Some(stage) = sampler.plan(limit) {
            return Some(stage);
        }
        let goal = self.aim().margin?;
        let margins = derived(sampler.estimates())
            .into_iter()
            .filter_map(|scored| scored.margin);
        let widest = margins.reduce(f64::max).filter(|&widest| widest > goal)?;
        (0..MOST_TRIES).find_map(|_| {
            sampler.tighten(0.97 * goal / widest);
            sampler.plan(limit)
        })
    }

    /// Each warrior's score against a copy of itself, if `scoring` has such fights. Each is one of
    /// many matches in a score, so it may be rough.
    pub(crate) fn self_fights(
        &self,
        scoring: Scoring,
        contest: &Contest,
        warriors: &[&Warrior],
        helpers: Helpers,
    ) -> Result<Vec<Scored>, Error> {
        const ROUGHEST: f64 = 30.0;
        let margin = self
            .aim()
            .margin
            .map(|margin| margin * (warriors.len() as f64).sqrt());
        let rough = Self {
            margin: Some(margin.filter(|_| self.time.is_none()).unwrap_or(ROUGHEST)),
            ..Self::default()
        };
        let mut scores = Vec::new();
        for warrior in warriors.iter().filter(|_| scoring.has_self_fights) {
            let sampler = Sampler::gauntlet(contest, &[warrior], &[warrior], rough.aim())?;
            scores.push(Scored::of_sampled(
                rough.run(sampler, helpers)?.estimates.score(0),
            ));
        }
        Ok(scores)
    }
}

/// Measures the pace of a run, and cancels it when its time is up.
struct Clock {
    start: Instant,
    time: Option<Duration>,
    steps: AtomicU64,
    /// Time cannot be up until there is a result to give.
    is_binding: AtomicBool,
}

impl Clock {
    /// What the next stage may cost, once the pace is known.
    fn affordable_steps(&self) -> Option<f64> {
        const ENOUGH_TO_KNOW_THE_PACE: u64 = 10_000;
        let time = self.time?;
        let steps = self.steps.load(Ordering::Relaxed);
        if steps < ENOUGH_TO_KNOW_THE_PACE {
            return None;
        }
        let spent = self.start.elapsed();
        let left = time.saturating_sub(spent);
        // A stage that overruns is lost, so the large ones leave room, and smaller ones use it up.
        let share = if left > time / 4 { 0.7 } else { 0.85 };
        Some(share * steps as f64 * left.div_duration_f64(spent))
    }
}

impl Monitor for Clock {
    fn advanced(&self, _rounds: u64, instructions: u64) {
        self.steps.fetch_add(instructions, Ordering::Relaxed);
    }

    fn is_cancelled(&self) -> bool {
        self.is_binding.load(Ordering::Relaxed)
            && self.time.is_some_and(|time| self.start.elapsed() >= time)
    }
}
