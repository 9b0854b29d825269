//! What goes on around a long run: a progress bar, a forecast, a store, and Ctrl-C.

use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use anyhow::Result;
use ferromars_asm::text::counted;
use ferromars_engine::job::{Driver, Monitor};
use ferromars_engine::scoring::statistics::margin_at;
use ferromars_engine::scoring::{Aim, Budget, Score};
use ferromars_league::{Store, StoreUse};
use indicatif::HumanDuration;

use crate::interrupt::Interrupt;
use crate::output::{Progress, messages};

/// Lends `play` a driver that shows its progress and keeps its results in `store`. Each round that is
/// played counts towards this `share` of the scores. Ctrl-C ends a sampled run with what it has.
pub fn follow<T>(
    aim: Aim,
    share: f64,
    store: Option<&Path>,
    play: impl FnOnce(&Driver) -> ferromars_league::Result<T>,
) -> Result<T> {
    let mut follower = Follower {
        share_of_scores: Some(share),
        ..Follower::default()
    };
    if aim.is_sampled() {
        follower.progress = Progress::for_sampling();
        follower.interrupt = Some(Interrupt::listen()?);
        follower.has_forecast = matches!(aim.budget, Some(Budget::Time(_))).into();
    }
    let driver = Driver::monitored(&follower);
    let (result, used) = match store {
        None => (play(&driver)?, StoreUse::default()),
        Some(path) => Store::during(path, |store| play(&driver.cached(store)))?,
    };
    follower.progress.clear();
    note_store_use(used, if aim.is_sampled() { "batch" } else { "match" });
    if follower.is_cancelled() {
        messages::note("interrupted: these are the scores so far");
    }
    Ok(result)
}

/// Shows a job's progress, and says early how long a long one will take.
pub struct Follower {
    pub progress: Progress,
    interrupt: Option<Interrupt>,
    /// If the job could be given a `--margin`, see [`follow`].
    share_of_scores: Option<f64>,
    /// When the present stage of sampling began, its margin, and the share of the work at its end.
    stage: Mutex<Option<(Duration, f64, f64)>>,
    has_forecast: AtomicBool,
}

impl Default for Follower {
    fn default() -> Self {
        Self {
            progress: Progress::for_matches(),
            interrupt: None,
            share_of_scores: None,
            stage: Mutex::default(),
            has_forecast: false.into(),
        }
    }
}

impl Follower {
    /// How long the whole job will take, and the margin that a minute would give, once the pace is
    /// known.
    fn forecast(&self) -> Option<(Duration, Option<f64>)> {
        const PILOT: Duration = Duration::from_secs(4);
        // Of the points of one round, about the mean against its opponent.
        const USUAL_VARIANCE: f64 = 1.1;
        let bar = &self.progress.0;
        let stage = *self.stage.lock().unwrap_or_else(PoisonError::into_inner);
        let (start, _, share) = stage.unwrap_or((Duration::ZERO, 0.0, 1.0));
        let spent = bar
            .elapsed()
            .checked_sub(start)
            .filter(|&spent| spent >= PILOT)?;
        let rounds_per_second = bar.position() as f64 / spent.as_secs_f64();
        let end = start.as_secs_f64() + bar.length()? as f64 / rounds_per_second;
        let margin = match stage {
            Some((_, margin, _)) if margin > 0.0 => Some(margin * (end / 60.0).sqrt()),
            _ => self
                .share_of_scores
                .map(|share| margin_at(USUAL_VARIANCE / (60.0 * rounds_per_second * share))),
        };
        Some((Duration::try_from_secs_f64(end / share).ok()?, margin))
    }
}

/// What to say of a run that will take this `time`, if anything.
fn forecast_in_words(time: Duration, margin: Option<f64>) -> Option<String> {
    const MANY_MINUTES: Duration = Duration::from_secs(180);
    let mut words = format!("this will take about {}", HumanDuration(time));
    if let Some(margin) = margin.filter(|_| time >= MANY_MINUTES) {
        let margin = Score::rounded_margin(margin);
        words += &format!("; `--margin {margin}` would take about a minute");
    }
    (time.as_secs() >= 60).then_some(words)
}

impl Monitor for Follower {
    fn planned(&self, rounds: u64) {
        self.progress.0.inc_length(rounds);
    }

    fn narrowing(&self, from: Option<f64>, to: f64, share: f64) {
        let bar = &self.progress.0;
        *self.stage.lock().unwrap_or_else(PoisonError::into_inner) =
            Some((bar.elapsed(), to, share));
        bar.set_length(0);
        bar.set_position(0);
        self.progress.show(match from.map(Score::rounded_margin) {
            Some(from) => format!("± {from:.1}, narrowing to ± {to:.1}"),
            None => "a first look".into(),
        });
    }

    fn advanced(&self, rounds: u64, _instructions: u64) {
        self.progress.0.inc(rounds);
        if let Some((time, margin)) = self.forecast()
            && !self.has_forecast.swap(true, Ordering::Relaxed)
            && let Some(words) = forecast_in_words(time, margin)
        {
            self.progress.0.suspend(|| messages::note(words));
        }
    }

    fn is_cancelled(&self) -> bool {
        self.interrupt.as_ref().is_some_and(Interrupt::is_cancelled)
    }
}

pub fn note_store_use(used: StoreUse, noun: &str) {
    if let Some(trouble) = &used.trouble {
        messages::warning(trouble);
    }
    if used.damaged > 0 {
        let damaged = counted(used.damaged, noun);
        messages::warning(format_args!(
            "played {damaged} again, which the store had in a damaged state"
        ));
    }
    if used.played + used.recalled == 0 {
        return;
    }
    let played = counted(used.played, noun);
    messages::note(format_args!(
        "played {played}, and found {} in the store",
        used.recalled
    ));
}

#[test]
fn only_a_long_run_has_a_forecast_and_only_a_longer_one_a_hint() {
    let words = |seconds| forecast_in_words(Duration::from_secs(seconds), Some(4.42));
    assert_eq!(words(50), None);
    assert_eq!(words(120).unwrap(), "this will take about 2 minutes");
    assert_eq!(
        words(900).unwrap(),
        "this will take about 15 minutes; `--margin 4.5` would take about a minute"
    );
}
