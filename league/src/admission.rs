//! Loading many entries, and setting aside those that cannot play.

use std::fmt::Display;

use rayon::prelude::*;

use crate::{Entrant, Entry, Error, Result, Setup, Skipped};

/// The warriors of a tournament or a benchmark, and the files that gave none.
#[derive(Clone, Debug, Default)]
pub struct Entrants {
    /// Those that can play, in the order of their entries.
    pub entrants: Vec<Entrant>,
    /// The rest.
    pub skipped: Vec<Skipped>,
}

impl Entrants {
    /// Loads `entries` for duels, or if there are none, the built-in warriors that suit the rules.
    pub fn load(setup: &Setup, entries: &[Entry]) -> Self {
        if entries.is_empty() {
            return Self::corpus(setup);
        }
        let loaded: Vec<_> = entries
            .par_iter()
            .map(|entry| admit(setup, entry))
            .collect();
        let mut field = Self::default();
        for outcome in loaded {
            match outcome {
                Ok(entrant) => field.entrants.push(entrant),
                Err(skipped) => field.skipped.push(*skipped),
            }
        }
        field
    }

    fn corpus(setup: &Setup) -> Self {
        // They are loaded again, since the setup may define constants in them.
        let suited = ferromars_corpus::suited_to(setup.contest());
        let entries = suited.iter().map(|(file, _)| Entry::in_corpus(file.path));
        let entrants = entries.filter_map(|entry| admit(setup, &entry).ok());
        Self {
            entrants: entrants.collect(),
            skipped: Vec::new(),
        }
    }

    /// Checks that there are enough entrants for a round robin, which `purpose` names.
    ///
    /// # Errors
    /// If there are fewer than two.
    pub fn check_has_a_pair(&self, purpose: &str) -> Result<()> {
        match self.entrants.len() {
            count @ 0..2 => Err(Error::Input(format!(
                "{purpose} needs two warriors that suit the rules, but there are {count}"
            ))),
            _ => Ok(()),
        }
    }

    /// Checks that there is someone to be scored against.
    ///
    /// # Errors
    /// If there is nobody.
    pub fn check_has_an_opponent(&self) -> Result<()> {
        if self.entrants.is_empty() {
            return Err(Error::Input(
                "there is no opponent that suits the rules".into(),
            ));
        }
        Ok(())
    }
}

/// Why an empty file does not play. It would only hand every opponent its rounds.
pub const NO_INSTRUCTIONS: &str = "it has no instructions";

fn admit(setup: &Setup, entry: &Entry) -> Result<Entrant, Box<Skipped>> {
    let skip = |reason: &dyn Display, error| {
        Box::new(Skipped {
            player: entry.name.clone(),
            error,
            ..Skipped::new(entry.file(), reason)
        })
    };
    if let Some(obstacle) = &entry.obstacle {
        return Err(skip(obstacle, None));
    }
    let assembly = entry
        .load(setup.loader())
        .map_err(|error| skip(&error, Some(error.clone())))?;
    let admitted = setup.contest().admit_to_duels(&assembly.warrior);
    admitted.map_err(|reason| skip(&reason, None))?;
    if assembly.warrior.length() == 0 {
        return Err(skip(&NO_INSTRUCTIONS, None));
    }
    Ok(entry.enter(assembly))
}
