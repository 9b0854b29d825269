//! Finding and loading the warriors of a run.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use ferromars_asm::{Assembly, Diagnostic, Language, LoadError, Loader, Warrior, files, text};
use rayon::prelude::*;
use serde::Serialize;

use crate::{Error, Result, Setup, file};

/// Written before a path, this names a file of the built-in corpus.
const CORPUS_PREFIX: &str = "corpus:";

/// A warrior's file or a folder of them, as a user named it.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Entry {
    /// Where it is. `corpus:94/rivet.red` is a built-in warrior.
    pub path: PathBuf,
    /// A name to show instead of the warrior's own.
    pub name: Option<String>,
}

impl Entry {
    /// A file that keeps its own name.
    pub fn new(path: impl Into<PathBuf>) -> Self {
        Self {
            path: path.into(),
            name: None,
        }
    }

    /// An entry for each path.
    pub fn all(paths: &[PathBuf]) -> Vec<Self> {
        paths.iter().map(Self::new).collect()
    }

    /// A built-in warrior, by its [path in the corpus](ferromars_corpus::File::path).
    pub fn in_corpus(path: &str) -> Self {
        Self::new(format!("{CORPUS_PREFIX}{path}"))
    }

    /// Its path, as reports give it.
    pub fn file(&self) -> String {
        file::name(&self.path)
    }

    /// Loads its warrior, under the name that it was given.
    ///
    /// # Errors
    /// If the file cannot be read, or gives no warrior.
    pub fn load(&self, loader: &Loader) -> Result<Assembly, LoadError> {
        let mut assembly = match corpus_source(&self.path) {
            Some(source) => loader.load_bytes(&self.path, source)?,
            None => loader.load(&self.path)?,
        };
        if let Some(name) = &self.name {
            let author = assembly.warrior.author().to_vec();
            assembly.warrior = assembly.warrior.named(name.as_bytes(), &author);
        }
        Ok(assembly)
    }
}

impl AsRef<Path> for Entry {
    fn as_ref(&self) -> &Path {
        &self.path
    }
}

fn corpus_source(path: &Path) -> Option<&'static [u8]> {
    let inside = path.to_str()?.strip_prefix(CORPUS_PREFIX)?;
    Some(ferromars_corpus::find(inside)?.source.as_bytes())
}

/// The bytes of a file, or of a built-in warrior.
///
/// # Errors
/// If it cannot be read, or is too large to be a warrior.
pub fn read(path: &Path) -> Result<Vec<u8>> {
    match corpus_source(path) {
        Some(source) => Ok(source.to_vec()),
        None => text::read(path).map_err(Error::io("read", path)),
    }
}

/// What a [`search`] found.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Found {
    /// The warriors' files.
    pub entries: Vec<Entry>,
    /// The other files in the folders: those with no warrior's extension, or the other machine's.
    pub passed_over: Vec<PathBuf>,
}

/// Replaces each folder by the warriors in it, for one `machine` if that is given. A file that is
/// named twice is taken once, unless it is given a name.
///
/// # Errors
/// If an entry does not exist, or a folder has no warrior.
pub fn search(entries: &[Entry], machine: Option<Language>) -> Result<Found> {
    let mut found = Found::default();
    let mut seen = HashSet::new();
    for entry in entries {
        for path in files_of(&entry.path, machine, &mut found.passed_over)? {
            if entry.name.is_some() || seen.insert(path.clone()) {
                found.entries.push(Entry {
                    path,
                    name: entry.name.clone(),
                });
            }
        }
    }
    found.passed_over.retain(|path| seen.insert(path.clone()));
    Ok(found)
}

fn files_of(
    path: &Path,
    machine: Option<Language>,
    passed_over: &mut Vec<PathBuf>,
) -> Result<Vec<PathBuf>> {
    if corpus_source(path).is_some() || !path.metadata().map_err(Error::io("read", path))?.is_dir()
    {
        return Ok(vec![path.into()]);
    }
    let survey = files::survey(path);
    let suits = |path: &PathBuf| {
        Language::of_path(path)
            .zip(machine)
            .is_none_or(|(found, wanted)| found == wanted)
    };
    let (paths, mut others): (Vec<_>, Vec<_>) = survey.warriors.into_iter().partition(suits);
    others.extend(survey.others);
    if paths.is_empty() {
        return Err(Error::Input(format!(
            "there are no warriors (.red, .redcode, .rc, .rci, .war or .dcw) in {}, only {}",
            file::name(path),
            text::counted(others.len(), "other file")
        )));
    }
    passed_over.extend(others);
    Ok(paths)
}

/// A warrior that has been loaded, and where it came from.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Entrant {
    /// Where it can be [read] again.
    pub path: PathBuf,
    /// That path, as reports give it.
    pub file: String,
    /// What it assembled to.
    pub warrior: Warrior,
    /// What its author may not have meant.
    pub warnings: Vec<Diagnostic>,
    /// The preset that its header names, unless an `;assert` has vouched for the core size.
    pub named_rules: Option<&'static str>,
}

impl Entrant {
    /// The warrior that was loaded from `path`.
    pub fn new(path: impl Into<PathBuf>, warrior: Warrior) -> Self {
        let path = path.into();
        Self {
            file: file::name(&path),
            path,
            warrior,
            warnings: Vec::new(),
            named_rules: None,
        }
    }

    /// The same, with what was learnt from its source.
    pub fn assembled(path: impl Into<PathBuf>, assembly: Assembly) -> Self {
        Self {
            warnings: assembly.warnings,
            named_rules: assembly
                .map
                .named_rules
                .filter(|_| !assembly.map.asserts_core_size),
            ..Self::new(path, assembly.warrior)
        }
    }
}

/// The entrants' warriors, as the engine takes them.
pub fn warriors(entrants: &[Entrant]) -> Vec<&Warrior> {
    entrants.iter().map(|entrant| &entrant.warrior).collect()
}

/// A file that takes no part in a run.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Skipped {
    /// Its path, as reports give it.
    pub file: String,
    /// Why, in one line.
    pub reason: String,
    /// Its diagnostics, if it did not assemble.
    #[serde(skip)]
    pub error: Option<LoadError>,
}

impl Skipped {
    /// The preset under which it would load, if it is only the rules that refuse it.
    pub fn fitting_rules(&self) -> Option<&'static str> {
        self.error.as_ref()?.fitting_rules()
    }
    pub(crate) fn new(file: String, reason: impl ToString) -> Self {
        Self {
            file,
            reason: reason.to_string(),
            error: None,
        }
    }
}

/// The warriors of a tournament or a benchmark, and the files that gave none.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Field {
    /// Those that can play, in the order of their entries.
    pub entrants: Vec<Entrant>,
    /// The rest.
    pub skipped: Vec<Skipped>,
}

impl Field {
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

fn admit(setup: &Setup, entry: &Entry) -> Result<Entrant, Box<Skipped>> {
    let assembly = match entry.load(setup.loader()) {
        Ok(assembly) => assembly,
        Err(error) => {
            let skipped = Skipped::new(entry.file(), &error);
            return Err(Box::new(Skipped {
                error: Some(error),
                ..skipped
            }));
        }
    };
    match setup.contest().admit_to_duels(&assembly.warrior) {
        Ok(()) => Ok(Entrant::assembled(&entry.path, assembly)),
        Err(reason) => Err(Box::new(Skipped::new(entry.file(), reason))),
    }
}
