//! Where a path really leads, what it is of, and what it may be called.

use std::fs;
use std::path::{Path, PathBuf};

/// The one name of a file, which need not exist yet.
pub(crate) fn resolve(path: &Path) -> Option<PathBuf> {
    if let Ok(real) = path.canonicalize() {
        return Some(real);
    }
    let folder = folder_of(path).canonicalize().ok()?;
    Some(folder.join(path.file_name()?))
}

/// A path, and each that its links lead on to. The last need not exist.
pub(crate) fn link_chain(path: &Path) -> impl Iterator<Item = PathBuf> {
    const MOST_LINKS: usize = 40;
    let next = |link: &PathBuf| Some(folder_of(link).join(fs::read_link(link).ok()?));
    std::iter::successors(Some(path.into()), next).take(MOST_LINKS)
}

pub(crate) fn folder_of(path: &Path) -> &Path {
    match path.parent() {
        Some(parent) if !parent.as_os_str().is_empty() => parent,
        _ => Path::new("."),
    }
}

pub(crate) fn resolved(path: &Path) -> PathBuf {
    path.canonicalize().unwrap_or(path.into())
}

/// Whether a file has one of the extensions that courses in assembly use, which name no machine.
pub(crate) fn is_assembly(path: &Path) -> bool {
    let name = path.to_string_lossy().to_lowercase();
    let name = name.strip_suffix(".txt").unwrap_or(&name);
    name.ends_with(".asm") || name.ends_with(".s")
}

/// A file's name, changed if need be so that every system can have a file of that name.
pub(crate) fn portable(name: &str) -> String {
    let is_forbidden = |letter: char| letter.is_control() || r#"<>:"/\|?*"#.contains(letter);
    let name = name.replace(is_forbidden, "_");
    // Windows drops these at the end of a name, and keeps some stems for its devices.
    let name = name.trim_end_matches(['.', ' ']);
    let stem = name.split('.').next().unwrap_or_default();
    match stem.trim_end().to_ascii_lowercase().as_bytes() {
        b"con" | b"prn" | b"aux" | b"nul" => format!("_{name}"),
        [b'c', b'o', b'm', b'0'..=b'9'] | [b'l', b'p', b't', b'0'..=b'9'] => format!("_{name}"),
        _ if name.is_empty() => "_".into(),
        _ => name.into(),
    }
}
