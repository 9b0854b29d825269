//! What goes on around a long run: a progress bar, a store, and Ctrl-C.

use std::io;
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use anyhow::Result;
use ferromars_asm::text::counted;
use ferromars_engine::Contest;
use ferromars_engine::tournament::{Monitor, Schedule};
use ferromars_league::Store;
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
    messages::note(format_args!(
        "played {}, and found {} in the store",
        counted(used.played, "match"),
        used.recalled
    ));
    Ok(result)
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
