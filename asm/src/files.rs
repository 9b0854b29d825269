//! Finding users' files.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use walkdir::{DirEntry, WalkDir};

use crate::Language;

/// The warrior files in a folder and below it, sorted by name. Any other path stands for itself.
///
/// Hidden files are passed over. Links are followed, but no folder is entered twice. A folder
/// that cannot be read, or a broken link, is listed as it is, so that loading it says why.
pub fn find(path: &Path) -> Vec<PathBuf> {
    survey(path).warriors
}

/// What a folder holds, apart from hidden files.
#[derive(Clone, Debug, Default)]
pub struct Survey {
    /// What [`find`] gives.
    pub warriors: Vec<PathBuf>,
    /// The files that have no warrior's extension.
    pub others: Vec<PathBuf>,
}

/// As [`find`], and also lists the files that it passes over.
pub fn survey(path: &Path) -> Survey {
    let mut found = Survey::default();
    if !path.is_dir() {
        found.warriors.push(path.to_owned());
        return found;
    }
    let mut entered = HashSet::new();
    let is_wanted = move |entry: &DirEntry| {
        if entry.depth() > 0 && entry.file_name().as_encoded_bytes().starts_with(b".") {
            return false;
        }
        !entry.file_type().is_dir() || entered.insert(entry.path().canonicalize().ok())
    };
    let walk = WalkDir::new(path).follow_links(true).sort_by_file_name();

    for step in walk.into_iter().filter_entry(is_wanted) {
        match step {
            Ok(entry) if entry.file_type().is_file() && is_warrior(entry.path()) => {
                found.warriors.push(entry.into_path())
            }
            Ok(entry) if !entry.file_type().is_dir() => found.others.push(entry.into_path()),
            Err(error) if error.loop_ancestor().is_none() => {
                let unreadable = error
                    .path()
                    .filter(|path| path.is_dir() || is_warrior(path));
                found.warriors.extend(unreadable.map(Path::to_owned));
            }
            _ => {}
        }
    }
    found
}

fn is_warrior(path: &Path) -> bool {
    Language::of_path(path).is_some()
}
