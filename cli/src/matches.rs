//! Playing many duels, with a progress bar and perhaps a store.

use std::path::Path;

use anyhow::Result;
use ferromars_engine::tournament::{Duel, Monitor, Schedule, Score};
use ferromars_engine::{Contest, Error};

use crate::entrants::{self, Entrant};
use crate::output::{Progress, counted, messages};
use crate::store::Store;

/// A finished round robin.
pub struct Played {
    pub duels: Vec<Duel>,
    /// Each entrant's index and score, best first.
    pub ranking: Vec<(usize, Score)>,
}

pub fn round_robin(
    contest: &Contest,
    entrants: &[Entrant],
    store: Option<&Path>,
) -> Result<Played> {
    let warriors = entrants::warriors(entrants);
    let pairs = contest.round_robin(&warriors)?;
    let duels = follow(contest, entrants, pairs.len(), store, |schedule| {
        schedule.duels(&warriors, &pairs)
    })?;
    let ranking = contest.schedule().standings(&warriors, &duels).ranking();
    Ok(Played { duels, ranking })
}

/// Has `play` play this many matches of `entrants`.
pub fn follow<T>(
    contest: &Contest,
    entrants: &[Entrant],
    matches: usize,
    store: Option<&Path>,
    play: impl FnOnce(Schedule) -> Result<T, Error>,
) -> Result<T> {
    let store = store.map(|path| Store::open(path, contest)).transpose()?;
    let progress = Progress::new(matches, contest.rounds());
    let monitor: (&dyn Monitor, &dyn Monitor) =
        (&progress, store.as_ref().map_or(&(), |store| store));
    let played = play(contest.schedule().monitored(&monitor));
    drop(progress);
    if let Some(store) = store {
        let recalled = store.close()?;
        if played.is_ok() {
            messages::note(format_args!(
                "played {}, and found {recalled} in the store",
                counted(matches - recalled, "match")
            ));
        }
    }
    played.map_err(|error| entrants::blame(error, entrants))
}
