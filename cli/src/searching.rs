//! What goes on around a search: its saved state, its progress, and Ctrl-C.

use std::io::{self, Write};
use std::path::Path;
use std::time::{Duration, Instant};

use anyhow::{Result, anyhow};
use ferromars_asm::text;
use ferromars_engine::job::{Driver, Monitor, Run};
use ferromars_league::{Checkpoint, file};
use ferromars_search::{Breed, Error, Outcome, Search};

use crate::failure::usage;
use crate::interrupt::Interrupt;
use crate::output::messages;

/// About the most work that a crash loses.
const SAVE_INTERVAL: Duration = Duration::from_secs(2);

/// Runs a search until it ends or is [interrupted](Interrupt), and lets `show` look at it after each epoch.
/// It resumes from the `state` folder, and keeps that up to date.
pub fn follow<B: Breed>(
    search: &mut Search<B>,
    state: Option<&Path>,
    mut show: impl FnMut(&Search<B>) -> Result<()>,
) -> Result<Outcome<B::Genome>> {
    let checkpoint = state.map(Checkpoint::open).transpose()?;
    if let Some(checkpoint) = &checkpoint {
        resume(search, checkpoint)?;
    }
    let save = |search: &Search<B>| {
        // A full disk is no reason to throw a long search away.
        if let Some(Err(error)) = checkpoint.as_ref().map(|it| it.save(&search.to_bytes())) {
            messages::warning(format_args!("{:#}", anyhow!(error)));
        }
    };

    let interrupt = Interrupt::listen()?;
    let mut next_save = Instant::now();
    let driver = Driver::monitored(&interrupt);
    loop {
        match search.step(&driver).map_err(Error::from) {
            Ok(false) | Err(Error::Cancelled) => break,
            played => played.map_err(explain)?,
        };
        if Instant::now() >= next_save {
            save(search);
            next_save = Instant::now() + SAVE_INTERVAL;
        }
        // If there is nobody left to show it to, the best so far must still be written.
        if show(search).is_err() {
            break;
        }
    }
    save(search);

    let outcome = match search.finish(&driver) {
        Err(_) if interrupt.is_cancelled() => search.finish_early(&Driver::default()),
        outcome => outcome,
    };
    outcome.map_err(explain)
}

fn resume(search: &mut Search<impl Breed>, checkpoint: &Checkpoint) -> Result<()> {
    let Some(bytes) = checkpoint.read()? else {
        return Ok(());
    };
    let name = file::name(checkpoint.path());
    search
        .resume(&bytes)
        .map_err(|error| anyhow!("{name} {error}"))?;
    let rounds = search.progress().rounds_played;
    messages::note(format_args!("resuming {name}, after {rounds} rounds"));
    Ok(())
}

/// Gives a mistake in the options its own exit code.
pub fn explain(error: Error) -> anyhow::Error {
    match error {
        Error::Usage(message) => usage(message),
        Error::Cancelled => anyhow!("interrupted before any candidate had played"),
        other => other.into(),
    }
}

/// Prints some source after a blank line. It may be an author's own, with anything in its comments.
pub fn write_code(out: &mut dyn Write, code: &str) -> io::Result<()> {
    writeln!(out)?;
    for line in code.lines() {
        let pieces = line.split('\t').map(|it| text::printable(it.as_bytes()));
        writeln!(out, "{}", pieces.collect::<Vec<_>>().join("\t"))?;
    }
    Ok(())
}
