//! Loading warriors aloud: the league finds and loads them, and this shows what it had to say.

use anyhow::{Result, bail};
use ferromars_asm::text::{self, counted};
use ferromars_asm::{Assembly, Language, LoadError, Loader};
use ferromars_engine::Contest;
use ferromars_league::NO_INSTRUCTIONS;
use ferromars_league::players::Players;
use ferromars_league::search::Found;
use ferromars_league::{Entrant, Entrants, Entry, Options, RulesAdvice, Setup, Skipped};

use crate::output::messages;

/// Of many files that have something the matter, this many are shown in full or by name.
const FEW: usize = 3;

/// Replaces each folder by its warriors, each once.
pub fn search(entries: &[Entry], machine: Option<Language>) -> Result<Vec<Entry>> {
    search_players(entries, None, machine)
}

/// The same, with each one's player if `players` are named.
pub fn search_players(
    entries: &[Entry],
    players: Option<&Players>,
    machine: Option<Language>,
) -> Result<Vec<Entry>> {
    let mut found = match players {
        Some(players) => players.search(entries, machine)?,
        None => Found::search(entries, machine)?,
    };
    found.drop_doubles();
    Ok(noted(found))
}

/// Counts the files that a search passed over, and gives the rest.
pub fn noted(found: Found) -> Vec<Entry> {
    if !found.passed_over.is_empty() {
        let count = counted(found.passed_over.len(), "file");
        let names = found
            .passed_over
            .iter()
            .map(|path| text::printable_path(path));
        messages::note(format_args!(
            "passed over {count} with other extensions: {}",
            a_few(names)
        ));
    }
    found.entries
}

/// The setup for matches of so many `seats`. It says which rules it has taken from the files.
pub fn setup(options: &Options, entries: &[Entry], seats: usize) -> Result<Setup> {
    let setup = Setup::from_options(options, entries, seats)?;
    if let Some(majority) = setup.majority().filter(|it| !it.changes_nothing()) {
        messages::note(majority);
    }
    Ok(setup)
}

/// `a, b, c and 5 more`
fn a_few(names: impl ExactSizeIterator<Item = String>) -> String {
    let rest = names.len().saturating_sub(FEW);
    let listed = names.take(FEW).collect::<Vec<_>>().join(", ");
    match rest {
        0 => listed,
        _ => format!("{listed} and {rest} more"),
    }
}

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
    let entrants = load_all(seats, |seat| setup.loader_for(seat, seats.len()))?;
    advise(setup, &entrants, &[]);
    if seats.len() == 2 {
        warn_of_forfeits(setup.contest(), &entrants);
    }
    Ok(entrants)
}

/// Loads files that must all load. Every one's errors are shown before it fails.
pub fn load_all(entries: &[Entry], loader_for: impl Fn(usize) -> Loader) -> Result<Vec<Entrant>> {
    let mut loaded = Vec::new();
    for (index, entry) in entries.iter().enumerate() {
        let assembly = load(entry, &loader_for(index));
        loaded.push(
            assembly.and_then(|assembly| match assembly.warrior.length() {
                0 => bail!("{}: {NO_INSTRUCTIONS}", entry.file()),
                _ => Ok(entry.enter(assembly)),
            }),
        );
    }
    loaded.into_iter().collect()
}

/// Loads as many of the files as it can, and warns of the rest.
pub fn load_field(setup: &Setup, entries: &[Entry]) -> Entrants {
    load_beside(setup, entries, &[])
}

/// As [`load_field`], for the opponents of some `candidates`.
pub fn load_opponents(
    setup: &Setup,
    entries: &[Entry],
    candidates: &[Entrant],
) -> Result<Entrants> {
    let field = load_beside(&setup.for_opponents(), entries, candidates);
    field.check_has_an_opponent()?;
    Ok(field)
}

fn load_beside(setup: &Setup, entries: &[Entry], candidates: &[Entrant]) -> Entrants {
    let field = Entrants::load(setup, entries);
    // Nobody chose the built-in warriors, so nothing need be said of them.
    let chosen = if entries.is_empty() {
        &[]
    } else {
        field.entrants.as_slice()
    };
    show_skipped(&field.skipped);
    show_warnings(chosen);
    advise(setup, candidates.iter().chain(chosen), &field.skipped);
    warn_of_forfeits(setup.contest(), candidates.iter().chain(&field.entrants));
    field
}

pub fn warn_of_forfeits<'a>(contest: &Contest, entrants: impl IntoIterator<Item = &'a Entrant>) {
    let (files, warriors): (Vec<_>, Vec<_>) = entrants
        .into_iter()
        .map(|entrant| (&entrant.file, &entrant.warrior))
        .unzip();
    let long = contest.may_forfeit(&warriors);
    if !long.is_empty() {
        let names = long
            .iter()
            .map(|&index| format!("{} ({} words)", files[index], warriors[index].length()));
        messages::warning(format_args!(
            "the longer program forfeits a game in which two find no room, as may happen to {}",
            a_few(names)
        ));
    }
}

fn advise<'a>(setup: &Setup, entrants: impl IntoIterator<Item = &'a Entrant>, skipped: &[Skipped]) {
    if let Some(advice) = RulesAdvice::new(setup.contest().rules(), entrants, skipped) {
        messages::warning(advice);
    }
}

/// The first few that are broken are shown in full, and some more by a line each.
pub fn show_skipped(skipped: &[Skipped]) {
    const MOST_LISTED: usize = 12;
    let (misplaced, broken): (Vec<_>, Vec<_>) = skipped
        .iter()
        .partition(|file| file.fitting_rules().is_some());
    for (index, skipped) in broken.iter().take(MOST_LISTED).enumerate() {
        let Skipped { file, reason, .. } = skipped;
        if let Some(error) = skipped.error.as_ref().filter(|_| index < FEW) {
            messages::errors(file, error, FEW);
        }
        let what = match &skipped.player {
            Some(player) if file.is_empty() => player,
            _ => file,
        };
        messages::warning(format_args!("skipping {what}: {reason}"));
    }
    if broken.len() > MOST_LISTED {
        let rest = counted(broken.len() - MOST_LISTED, "more file");
        messages::warning(format_args!("skipping {rest}; `asm --check` says why"));
    }
    if !misplaced.is_empty() {
        let count = counted(misplaced.len(), "file");
        let names = a_few(misplaced.iter().map(|skipped| skipped.file.clone()));
        messages::warning(format_args!(
            "skipping {count} written for other rules: {names}"
        ));
    }
}

/// A hill's worth of warnings would bury the errors, so many are only counted.
fn show_warnings(entrants: &[Entrant]) {
    let warned: Vec<_> = entrants
        .iter()
        .filter(|entrant| !entrant.warnings.is_empty())
        .collect();
    if warned.len() <= FEW {
        for entrant in warned {
            messages::warning(format_args!("{}: {}", entrant.file, entrant.warnings[0]));
        }
        return;
    }
    let names = a_few(warned.iter().map(|entrant| entrant.file.clone()));
    messages::warning(format_args!(
        "{} files have warnings, which `asm --check` shows: {names}",
        warned.len()
    ));
}
