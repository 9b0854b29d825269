//! Loading warriors aloud: the league finds and loads them, and this shows what it had to say.

use anyhow::{Result, bail};
use ferromars_asm::{Assembly, LoadError, Loader};
use ferromars_league::{Entrant, Entry, Field, Setup, Skipped};

use crate::output::messages;

/// Loads one file, and shows its errors and warnings.
pub fn load(entry: &Entry, loader: &Loader) -> Result<Assembly> {
    shown(&entry.file(), entry.load(loader))
}

/// Shows the errors and warnings of a file that was loaded in some other way.
pub fn shown(file: &str, loaded: Result<Assembly, LoadError>) -> Result<Assembly> {
    match loaded {
        Ok(assembly) => {
            messages::diagnostics(file, &assembly.warnings);
            Ok(assembly)
        }
        Err(error) => {
            messages::diagnostics(file, error.diagnostics());
            bail!("could not load {file}")
        }
    }
}

/// Loads the warriors of one match, each for its own seat.
pub fn load_seats(setup: &Setup, seats: &[Entry]) -> Result<Vec<Entrant>> {
    load_all(seats, |seat| setup.loader_for(seat, seats.len()))
}

/// Loads files that must all load. Every one's errors are shown before it fails.
pub fn load_all(entries: &[Entry], loader_for: impl Fn(usize) -> Loader) -> Result<Vec<Entrant>> {
    let mut loaded = Vec::new();
    for (index, entry) in entries.iter().enumerate() {
        let assembly = load(entry, &loader_for(index));
        loaded.push(assembly.map(|assembly| Entrant::new(&entry.path, assembly.warrior)));
    }
    loaded.into_iter().collect()
}

/// Loads as many of the files as it can, and warns of the rest.
pub fn load_field(setup: &Setup, entries: &[Entry]) -> Field {
    let field = Field::load(setup, entries);
    for Skipped {
        file,
        reason,
        error,
        ..
    } in &field.skipped
    {
        if let Some(error) = error {
            messages::errors(file, error);
        }
        messages::warning(format_args!("skipping {file}: {reason}"));
    }
    field
}

/// As [`load_field`], for the opponents of a benchmark.
pub fn load_opponents(setup: &Setup, entries: &[Entry]) -> Result<Field> {
    let field = load_field(&setup.for_opponents(), entries);
    field.check_has_an_opponent()?;
    Ok(field)
}
