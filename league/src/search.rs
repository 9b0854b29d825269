//! From the paths that a user gave to the files of warriors.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use ferromars_asm::{Language, files, text};

use crate::{Entry, Error, Result, built_in, file};

/// What a search found.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Found {
    /// The warriors' files.
    pub entries: Vec<Entry>,
    /// The other files in the folders: those with no warrior's extension, or the other machine's.
    pub passed_over: Vec<PathBuf>,
}

impl Found {
    /// Replaces each folder by the warriors in it, for one `machine` if that is given. A file that
    /// is named twice is taken once, unless it is given a name.
    ///
    /// # Errors
    /// If an entry does not exist, or a folder has no warrior.
    pub fn search(entries: &[Entry], machine: Option<Language>) -> Result<Self> {
        let mut found = Self::default();
        let mut seen = HashSet::new();
        for entry in entries {
            for path in found.files_of(entry, machine)? {
                if entry.name.is_some() || seen.insert(path.clone()) {
                    found.entries.push(Entry {
                        path,
                        ..entry.clone()
                    });
                }
            }
        }
        found.passed_over.retain(|path| seen.insert(path.clone()));
        Ok(found)
    }

    fn files_of(&mut self, entry: &Entry, machine: Option<Language>) -> Result<Vec<PathBuf>> {
        let path = &entry.path;
        let built_in = built_in::source(path)
            .transpose()
            .map_err(Error::io("read", path))?;
        let needs_no_file =
            entry.obstacle.is_some() || entry.member.is_some() || built_in.is_some();
        if needs_no_file || !path.metadata().map_err(Error::io("read", path))?.is_dir() {
            return Ok(vec![path.clone()]);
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
        self.passed_over.extend(others);
        Ok(paths)
    }

    /// Leaves one entry for each program: a file that was given a name rather than the same file
    /// without one, and a source rather than the image beside it.
    pub fn drop_doubles(&mut self) {
        let named = self.entries.iter().filter(|entry| entry.name.is_some());
        let named: HashSet<_> = named.map(|entry| resolved(&entry.path)).collect();
        if !named.is_empty() {
            let programs: HashSet<_> = named.iter().map(|path| program(path)).collect();
            self.entries.retain(|entry| {
                entry.name.is_some() || !programs.contains(&program(&resolved(&entry.path)))
            });
        }
        let key = |entry: &Entry| (program(&entry.path), entry.name.clone());
        let sources = self.entries.iter().filter(|entry| !is_image(&entry.path));
        let sources: HashSet<_> = sources.map(key).collect();
        self.entries
            .retain(|entry| !is_image(&entry.path) || !sources.contains(&key(entry)));
    }
}

pub(crate) fn resolved(path: &Path) -> PathBuf {
    path.canonicalize().unwrap_or(path.into())
}

/// What a source and its image have in common.
fn program(path: &Path) -> (PathBuf, Option<Language>) {
    (path.with_extension(""), Language::of_path(path))
}

fn is_image(path: &Path) -> bool {
    let found = path.extension().unwrap_or_default();
    Language::of_path(path)
        .is_some_and(|language| found.eq_ignore_ascii_case(language.image_extension()))
}
