//! Finding and loading the warriors of a run.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, bail};
use ferromars_asm::{Assembly, Language, Loader, Warrior, files, text};
use ferromars_engine::{Error, Rules};
use rayon::prelude::*;
use serde::Serialize;

use crate::options::{MatchOptions, Seat};
use crate::output::messages;
use crate::settings::Settings;

/// Written before a path, this names a file of the built-in corpus.
const CORPUS_PREFIX: &str = "corpus:";

#[derive(Clone)]
pub struct Entrant {
    /// Its path, as reports give it.
    pub file: String,
    pub warrior: Warrior,
}

#[derive(Serialize)]
pub struct Skipped {
    pub file: String,
    pub reason: String,
}

pub fn warriors(entrants: &[Entrant]) -> Vec<&Warrior> {
    entrants.iter().map(|entrant| &entrant.warrior).collect()
}

pub fn file_name(path: &Path) -> String {
    text::decode(path.as_os_str().as_encoded_bytes()).into_owned()
}

pub fn corpus_path(path: &str) -> PathBuf {
    format!("{CORPUS_PREFIX}{path}").into()
}

fn corpus_source(path: &Path) -> Option<&'static [u8]> {
    Some(
        ferromars_corpus::find(path.to_str()?.strip_prefix(CORPUS_PREFIX)?)?
            .source
            .as_bytes(),
    )
}

/// The bytes of a file, or of a corpus warrior.
pub fn read(path: &Path) -> Result<Vec<u8>> {
    match corpus_source(path) {
        Some(source) => Ok(source.to_vec()),
        None => text::read(path).with_context(|| format!("cannot read {}", file_name(path))),
    }
}

pub fn load_quietly(loader: &Loader, path: &Path) -> Result<Assembly, ferromars_asm::LoadError> {
    corpus_source(path).map_or_else(
        || loader.load(path),
        |source| loader.load_bytes(path, source),
    )
}

/// Loads one file, and shows all that there is to say about it.
pub fn load(loader: &Loader, path: &Path) -> Result<Assembly> {
    shown(path, load_quietly(loader, path))
}

/// Shows the diagnostics of a file that was loaded.
pub fn shown(path: &Path, loaded: Result<Assembly, ferromars_asm::LoadError>) -> Result<Assembly> {
    messages::diagnostics(&file_name(path), &loaded);
    loaded.map_err(|_| anyhow!("could not load {}", file_name(path)))
}

/// Loads the warriors of one match.
pub fn load_seats(settings: &Settings, seats: &[Seat]) -> Result<Vec<Entrant>> {
    load_each(seats, |index| settings.loader_for(index, seats.len()))
}

/// Loads files that must all load. Every one's errors are shown before it fails.
pub fn load_each(seats: &[Seat], loader_for: impl Fn(usize) -> Loader) -> Result<Vec<Entrant>> {
    let load_seat = |(index, seat): (usize, &Seat)| {
        let warrior = load(&loader_for(index), &seat.path)?.warrior;
        Ok(Entrant {
            file: file_name(&seat.path),
            warrior: seat.rename(warrior),
        })
    };
    let loaded: Vec<Result<_>> = seats.iter().enumerate().map(load_seat).collect();
    loaded.into_iter().collect()
}

impl Seat {
    pub fn unnamed(paths: &[PathBuf]) -> Vec<Self> {
        paths
            .iter()
            .map(|path| Self {
                path: path.clone(),
                name: None,
            })
            .collect()
    }
    pub fn rename(&self, warrior: Warrior) -> Warrior {
        let Some(name) = &self.name else {
            return warrior;
        };
        let author = warrior.author().to_vec();
        warrior.named(name.as_bytes(), &author)
    }
}

impl AsRef<Path> for Seat {
    fn as_ref(&self) -> &Path {
        &self.path
    }
}

/// Replaces each folder by the warriors in it. A file that is named twice is taken once.
pub fn search(seats: &[Seat], options: &MatchOptions) -> Result<Vec<Seat>> {
    let wanted = options.rules.chosen_language();
    let mut found = Vec::new();
    let mut seen = HashSet::new();
    for seat in seats {
        if corpus_source(&seat.path).is_none() {
            seat.path
                .metadata()
                .with_context(|| format!("cannot read {}", file_name(&seat.path)))?;
        }
        let mut paths = files::find(&seat.path);
        if seat.path.is_dir() {
            paths.retain(|path| {
                wanted
                    .zip(Language::of_path(path))
                    .is_none_or(|(wanted, its)| wanted == its)
            });
            if paths.is_empty() {
                bail!(
                    "there are no warriors (.red, .rc, .rci, .war or .dcw) in {}",
                    file_name(&seat.path)
                );
            }
        }
        let is_new = |path: &PathBuf| seat.name.is_some() || seen.insert(path.clone());
        found.extend(paths.into_iter().filter(is_new).map(|path| Seat {
            path,
            name: seat.name.clone(),
        }));
    }
    Ok(found)
}

/// The warriors of a tournament or a benchmark, and the files that gave none.
#[derive(Default)]
pub struct Field {
    pub entrants: Vec<Entrant>,
    pub skipped: Vec<Skipped>,
}

impl Field {
    /// Loads `seats`, or if there are none, those of the built-in corpus that suit the rules.
    pub fn load(settings: &Settings, seats: &[Seat]) -> Self {
        if seats.is_empty() {
            return Self::corpus(settings);
        }
        let loaded: Vec<_> = seats
            .par_iter()
            .map(|seat| load_quietly(settings.loader(), &seat.path).map(|loaded| loaded.warrior))
            .collect();
        let mut field = Self::default();
        for (seat, loaded) in seats.iter().zip(loaded) {
            let file = file_name(&seat.path);
            // Warnings are left to `asm`: a hill's worth would bury the errors.
            let admitted = match loaded {
                Ok(warrior) => admit(settings, warrior),
                Err(error) => {
                    messages::errors(&file, &error);
                    Err(error.to_string())
                }
            };
            match admitted {
                Ok(warrior) => field.entrants.push(Entrant {
                    file,
                    warrior: seat.rename(warrior),
                }),
                Err(reason) => {
                    messages::warning(format_args!("skipping {file}: {reason}"));
                    field.skipped.push(Skipped { file, reason });
                }
            }
        }
        field
    }

    /// The opponents of a benchmark. `-D` is meant for the candidates, so it does not reach these.
    pub fn opponents(settings: &Settings, seats: &[Seat]) -> Result<Self> {
        let field = Self::load(
            &Settings::with_definitions(settings.contest.clone(), &[])?,
            seats,
        );
        if field.entrants.is_empty() {
            bail!("there is no opponent that suits the rules");
        }
        Ok(field)
    }

    fn corpus(settings: &Settings) -> Self {
        let files = match settings.contest.rules() {
            Rules::Mars(rules) => ferromars_corpus::for_core_size(rules.core_size),
            Rules::Rvm(_) => ferromars_corpus::RVM,
        };
        let entrant = |file: &ferromars_corpus::File| {
            let path = corpus_path(file.path);
            let warrior = admit(
                settings,
                load_quietly(settings.loader(), &path).ok()?.warrior,
            )
            .ok()?;
            Some(Entrant {
                file: file_name(&path),
                warrior,
            })
        };
        Self {
            entrants: files.iter().filter_map(entrant).collect(),
            skipped: Vec::new(),
        }
    }
}

fn admit(settings: &Settings, warrior: Warrior) -> Result<Warrior, String> {
    settings
        .contest
        .machine()
        .admit(&[&warrior, &warrior])
        .map_err(|error| error.to_string())?;
    Ok(warrior)
}

/// Names the file that an engine's error is about.
pub fn blame(error: Error, entrants: &[Entrant]) -> anyhow::Error {
    match error {
        Error::Warrior { index, reason } => anyhow!("{}: {reason}", entrants[index].file),
        other => other.into(),
    }
}
