//! What goes on around a long run: a progress bar, a store, and Ctrl-C.

use std::io;
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use anyhow::Result;
use ferromars_asm::text::counted;
use ferromars_engine::Contest;
use ferromars_engine::sampling::Helpers;
use ferromars_engine::tournament::{Monitor, Schedule};
use ferromars_league::hill::{Folder, Hill};
use ferromars_league::{Store, StoreUse};
use signal_hook::consts::SIGINT;

use crate::output::{Progress, messages};

/// Gives `play` a schedule that shows its progress, and keeps its matches in `store`.
pub fn follow<T>(
    contest: &Contest,
    store: Option<&Path>,
    play: impl FnOnce(&Schedule) -> ferromars_league::Result<T>,
) -> Result<T> {
    let progress = Progress::for_matches();
    let schedule = contest.schedule().monitored(&progress);
    let Some(path) = store else {
        return Ok(play(&schedule)?);
    };
    let (result, used) = Store::during(path, |store| play(&schedule.cached(store)))?;
    progress.clear();
    note_store_use(used, "match");
    Ok(result)
}

/// The same for a hill, whose store `keeps` what is played unless this is only a trial.
pub fn follow_hill<T>(
    folder: &Folder,
    hill: &Hill,
    keeps: bool,
    play: impl FnOnce(&Schedule) -> ferromars_league::Result<T>,
) -> Result<T> {
    let progress = Progress::for_matches();
    let (result, used) = folder.play(hill, &progress, keeps, play)?;
    progress.clear();
    note_store_use(used, "match");
    Ok(result)
}

/// The same for a sampled run, which Ctrl-C ends with what it has so far.
pub fn follow_sampling<T>(
    store: Option<&Path>,
    sample: impl FnOnce(Helpers) -> ferromars_league::Result<T>,
) -> Result<T> {
    let progress = Progress::for_sampling();
    let interrupt = Interrupt::listen()?;
    let monitor: (&dyn Monitor, &dyn Monitor) = (&progress, &interrupt);
    let mut helpers = Helpers::default();
    helpers.monitor = &monitor;

    let (result, used) = match store {
        None => (sample(helpers)?, None),
        Some(path) => {
            let (result, used) = Store::during(path, |store| {
                let mut helpers = helpers;
                helpers.cache = Some(store);
                sample(helpers)
            })?;
            (result, Some(used))
        }
    };
    progress.clear();
    if let Some(used) = used {
        note_store_use(used, "batch");
    }
    if interrupt.is_cancelled() {
        messages::note("interrupted: these are the scores so far");
    }
    Ok(result)
}

fn note_store_use(used: StoreUse, noun: &str) {
    if let Some(trouble) = &used.trouble {
        messages::warning(trouble);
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

/// A monitor that cancels its run at the first Ctrl-C. A second one ends the program.
pub struct Interrupt(Arc<AtomicBool>);

impl Interrupt {
    pub fn listen() -> io::Result<Self> {
        let flag = Arc::new(AtomicBool::new(false));
        signal_hook::flag::register_conditional_default(SIGINT, flag.clone())?;
        signal_hook::flag::register(SIGINT, flag.clone())?;
        Ok(Self(flag))
    }
}

impl Monitor for Interrupt {
    fn is_cancelled(&self) -> bool {
        self.0.load(Ordering::Relaxed)
    }
}
