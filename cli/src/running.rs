//! What goes on around a long run: a progress bar, a store, and Ctrl-C.

use std::io;
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use anyhow::Result;
use ferromars_asm::Warrior;
use ferromars_asm::text::counted;
use ferromars_engine::Contest;
use ferromars_engine::sampling::Helpers;
use ferromars_engine::tournament::{Monitor, Schedule};
use ferromars_league::hill::{Folder, Hill};
use ferromars_league::{Store, StoreUse};
use signal_hook::consts::{SIGINT, SIGTERM};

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

/// The same for a hill, whose store keeps what is played unless a warrior is on `trial`.
pub fn follow_hill<T>(
    folder: &Folder,
    hill: &Hill,
    trial: Option<&Warrior>,
    play: impl FnOnce(&Schedule) -> ferromars_league::Result<T>,
) -> Result<T> {
    let progress = Progress::for_matches();
    let (result, used) = folder.play(hill, &progress, trial, play)?;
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

/// A monitor that cancels its run at Ctrl-C, or when the program is told to end or loses its
/// terminal. A second Ctrl-C ends the program. The other two often come twice by themselves.
pub struct Interrupt(Arc<AtomicBool>);

impl Interrupt {
    pub fn listen() -> io::Result<Self> {
        let flag = Arc::new(AtomicBool::new(false));
        signal_hook::flag::register_conditional_default(SIGINT, flag.clone())?;
        signal_hook::flag::register(SIGINT, flag.clone())?;
        signal_hook::flag::register(SIGTERM, flag.clone())?;
        #[cfg(unix)]
        if !is_under_nohup() {
            signal_hook::flag::register(signal_hook::consts::SIGHUP, flag.clone())?;
        }
        Ok(Self(flag))
    }
}

/// Whether hang-ups are to be ignored. A handler would undo that.
#[cfg(target_os = "linux")]
fn is_under_nohup() -> bool {
    let status = std::fs::read_to_string("/proc/self/status").unwrap_or_default();
    let ignored = status.lines().find_map(|line| line.strip_prefix("SigIgn:"));
    // The lowest bit of the mask is SIGHUP's.
    let mask = ignored.and_then(|mask| u128::from_str_radix(mask.trim(), 16).ok());
    mask.is_none_or(|mask| mask & 1 == 1)
}

/// Only unsafe code could ask, but `nohup` never leaves standard error on a terminal.
#[cfg(all(unix, not(target_os = "linux")))]
fn is_under_nohup() -> bool {
    !io::IsTerminal::is_terminal(&io::stderr())
}

impl Monitor for Interrupt {
    fn is_cancelled(&self) -> bool {
        self.0.load(Ordering::Relaxed)
    }
}
