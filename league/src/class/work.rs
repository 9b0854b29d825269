//! What one player has handed in.

use std::path::{Path, PathBuf};

use ferromars_asm::Language;

use crate::paths::is_assembly;
use crate::search::{Found, survey};
use crate::{Entry, archive, file};

/// The files of one player, with those in their zip files.
#[derive(Default)]
pub(crate) struct Work {
    warriors: Vec<PathBuf>,
    others: Vec<PathBuf>,
    /// The zip files that cannot be used, and why.
    faults: Vec<(PathBuf, String)>,
}

fn is_a_program(path: &Path) -> bool {
    Language::of_path(path).is_some() || is_assembly(path)
}

impl Work {
    /// What is in a folder or a zip file. Any other file is taken for a warrior.
    pub fn at(path: &Path) -> Self {
        if archive::is_one(path) {
            return Self::among(vec![path.into()]);
        }
        let found = survey(path).0;
        let mut work = Self::among(found.others);
        work.warriors.splice(..0, found.warriors);
        work
    }

    /// The work among some files.
    pub fn among(files: Vec<PathBuf>) -> Self {
        let mut work = Self::default();
        for path in files {
            if archive::is_one(&path) {
                work.add_archive(path);
            } else {
                work.add_file(path);
            }
        }
        work
    }

    fn add_archive(&mut self, path: PathBuf) {
        // A small archive can hold enough to keep a whole class waiting.
        const MOST_WARRIORS: usize = 50;
        match archive::list(&path) {
            Ok(files) if files.iter().filter(|it| is_a_program(it)).count() > MOST_WARRIORS => {
                let reason = format!("it has more than the limit of {MOST_WARRIORS} warriors");
                self.faults.push((path, reason));
            }
            Ok(files) => files.into_iter().for_each(|file| self.add_file(file)),
            Err(error) => self.faults.push((path, format!("cannot read it: {error}"))),
        }
    }

    fn add_file(&mut self, path: PathBuf) {
        match is_a_program(&path) {
            true => self.warriors.push(path),
            false => self.others.push(path),
        }
    }

    pub fn has_a_warrior(&self) -> bool {
        !self.warriors.is_empty()
    }

    /// Adds the `player`'s entries. If none could play, one says why of the `place` where they were sought.
    pub fn enter(mut self, player: &str, place: &Path, found: &mut Found) {
        if self.warriors.is_empty() && self.faults.is_empty() {
            let reason = match self.others.first().and_then(|first| first.file_name()) {
                Some(name) => format!(
                    "there is no warrior, only files such as {}",
                    file::name(name.as_ref())
                ),
                None => "the folder is empty".into(),
            };
            self.faults.push((place.into(), reason));
            self.others.clear();
        }
        let playing = self.warriors.into_iter();
        found
            .entries
            .extend(playing.map(|path| Entry::by_player(player, path)));
        for (path, reason) in self.faults {
            found
                .entries
                .push(Entry::by_player(player, path).barred(reason));
        }
        found.passed_over.extend(self.others);
    }
}
