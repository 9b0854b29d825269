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
    if !path.is_dir() {
        return vec![path.to_owned()];
    }
    let mut entered = HashSet::new();
    let is_wanted = move |entry: &DirEntry| {
        if entry.depth() > 0 && entry.file_name().as_encoded_bytes().starts_with(b".") {
            return false;
        }
        !entry.file_type().is_dir() || entered.insert(entry.path().canonicalize().ok())
    };
    let walk = WalkDir::new(path).follow_links(true).sort_by_file_name();

    let mut found = Vec::new();
    for step in walk.into_iter().filter_entry(is_wanted) {
        match step {
            Ok(entry) if entry.file_type().is_file() && is_warrior(entry.path()) => {
                found.push(entry.into_path())
            }
            Err(error) if error.loop_ancestor().is_none() => {
                let unreadable = error
                    .path()
                    .filter(|path| path.is_dir() || is_warrior(path));
                found.extend(unreadable.map(Path::to_owned));
            }
            _ => {}
        }
    }
    found
}

fn is_warrior(path: &Path) -> bool {
    Language::of_path(path).is_some()
}
