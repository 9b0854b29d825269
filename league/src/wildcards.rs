//! `*` and `?` in paths, which Windows's shells leave to each program.

use std::path::{Component, Path, PathBuf};

use glob::MatchOptions;

use crate::{Error, Result, file};

/// The paths that one on a command line stands for, sorted. Unless it has wildcards and this is
/// Windows, where no name can have them, that is itself alone.
///
/// # Errors
/// If it has wildcards that match nothing.
pub fn expand(path: &Path) -> Result<Vec<PathBuf>> {
    if !cfg!(windows) || !path.components().any(is_wild) {
        return Ok(vec![path.into()]);
    }
    let options = MatchOptions {
        case_sensitive: false,
        require_literal_separator: true,
        require_literal_leading_dot: true,
    };
    // Brackets are no wildcards there, and browsers put them in the names of downloads.
    let pattern = path.to_string_lossy().replace('[', "[[]");
    let found = glob::glob_with(&pattern, options).into_iter().flatten();
    let found: Vec<_> = found.flatten().collect();
    if found.is_empty() {
        let name = file::name(path);
        return Err(Error::Input(format!("no file matches {name}")));
    }
    Ok(found)
}

/// The `?` of a prefix such as `\\?\C:` is no wildcard.
fn is_wild(part: Component) -> bool {
    matches!(part, Component::Normal(name) if name.to_string_lossy().contains(['*', '?']))
}
