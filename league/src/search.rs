//! From the paths that a user gave to the files of warriors.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use ferromars_asm::files::{self, Survey};
use ferromars_asm::{Language, text};

use crate::file::resolved;
use crate::hill::Folder;
use crate::{Entry, Error, Result, archive, built_in, file};

/// What a search found.
#[derive(Clone, Debug, Default)]
pub struct Found {
    /// The warriors' files.
    pub entries: Vec<Entry>,
    /// The other files in the folders: those with no warrior's extension, or the other machine's.
    pub passed_over: Vec<PathBuf>,
}

impl Found {
    /// Replaces each folder or zip file by the warriors in it, for one `machine` if that is given, and each hill
    /// by its present members. A file that is named twice is taken once, unless it is given a name.
    ///
    /// # Errors
    /// If an entry does not exist, a folder has no warrior, or a hill cannot be read.
    pub fn search(entries: &[Entry], machine: Option<Language>) -> Result<Self> {
        let mut found = Self::default();
        let mut seen = HashSet::new();
        for entry in entries {
            let own = Self::at(entry, machine)?;
            own.check_has_a_warrior(&entry.path)?;
            let is_new = |found: &Entry| entry.name.is_some() || seen.insert(found.path.clone());
            found.entries.extend(own.entries.into_iter().filter(is_new));
            found.passed_over.extend(own.passed_over);
        }
        found.passed_over.retain(|path| seen.insert(path.clone()));
        Ok(found)
    }

    /// The same for one entry, which may have no warrior.
    ///
    /// # Errors
    /// If it does not exist, or a hill cannot be read.
    pub fn at(entry: &Entry, machine: Option<Language>) -> Result<Self> {
        let path = &entry.path;
        let built_in = built_in::source(path)
            .transpose()
            .map_err(Error::io("read", path))?;
        let needs_no_file =
            entry.obstacle.is_some() || entry.member.is_some() || built_in.is_some();
        if !needs_no_file && archive::around(path).is_none() {
            path.metadata().map_err(Error::io("read", path))?;
        }
        let mut found = Self::default();
        if needs_no_file || !entry.is_a_collection() {
            found.entries.push(entry.clone());
            return Ok(found);
        }
        if Folder::is_at(path) {
            found.entries = Folder::members_at(path)?;
        } else {
            found = Self::in_folder(path, machine)?;
        }
        for own in found.entries.iter_mut().filter(|_| entry.name.is_some()) {
            own.name.clone_from(&entry.name);
            own.is_by_player = entry.is_by_player;
        }
        Ok(found)
    }

    fn in_folder(path: &Path, machine: Option<Language>) -> Result<Self> {
        let (mut survey, hills) = survey(path);
        if archive::is_one(path) {
            let files = archive::list(path).map_err(Error::io("read", path))?;
            let is_a_warrior = |file: &PathBuf| Language::of_path(file).is_some();
            (survey.warriors, survey.others) = files.into_iter().partition(is_a_warrior);
        }
        let mut entries = Entry::all(&survey.warriors);
        for hill in hills {
            // Only a hill that is named lends a run its rules.
            let members = Folder::members_at(&hill)?.into_iter();
            entries.extend(members.map(|member| Entry {
                terms: None,
                ..member
            }));
        }
        let suits = |entry: &Entry| {
            Language::of_path(&entry.path)
                .zip(machine)
                .is_none_or(|(found, wanted)| found == wanted)
        };
        let (entries, others): (_, Vec<_>) = entries.into_iter().partition(suits);
        let others = others.into_iter().map(|entry| entry.path);
        Ok(Self {
            entries,
            passed_over: others.chain(survey.others).collect(),
        })
    }

    fn check_has_a_warrior(&self, path: &Path) -> Result<()> {
        if !self.entries.is_empty() {
            return Ok(());
        }
        let name = file::name(path);
        Err(Error::Input(if Folder::is_at(path) {
            format!("the hill {name} has no members")
        } else {
            format!(
                "there are no warriors (.red, .redcode, .rc, .rci, .war or .dcw) in {name}, only {}",
                text::counted(self.passed_over.len(), "other file")
            )
        }))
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

/// What a folder holds outside any hill, and the hills in it. A hill's folder also has the sources
/// of warriors that have left it.
pub(crate) fn survey(path: &Path) -> (Survey, Vec<PathBuf>) {
    let mut survey = files::survey(path);
    let states = survey
        .others
        .iter()
        .filter_map(|file| Folder::of_state(file));
    let hills: Vec<_> = states.map(Path::to_owned).collect();
    let is_outside = |file: &PathBuf| !hills.iter().any(|hill| file.starts_with(hill));
    survey.warriors.retain(is_outside);
    survey.others.retain(is_outside);
    (survey, hills)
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
