//! Writing files whole or not at all, and never over an input.

use std::fmt::Display;
use std::fs::{self, File, OpenOptions};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use ferromars_asm::{Language, text};

use crate::{Error, Result};

/// A path as reports and messages give it.
pub fn name(path: &Path) -> String {
    text::decode(path.as_os_str().as_encoded_bytes()).into_owned()
}

/// Why a stored file of another format version is refused.
pub(crate) fn other_version(found: impl Display, known: impl Display) -> String {
    format!("it has format version {found}, but this ferromars reads {known}; use a newer one")
}

/// Call this before any long work whose result is to go to `path`.
///
/// # Errors
/// If that is one of `inputs`, or cannot be written for a plain reason.
pub fn check_destination(path: &Path, inputs: &[impl AsRef<Path>]) -> Result<()> {
    if path.is_dir() {
        return Err(Error::Input(format!(
            "cannot write {}: it is a folder",
            name(path)
        )));
    }
    folder_of(path)
        .metadata()
        .map_err(Error::io("write", path))?;
    let real = resolve(path);
    if real.is_some() && inputs.iter().any(|input| resolve(input.as_ref()) == real) {
        return Err(Error::Input(format!(
            "{} is an input of this run, so it is not overwritten",
            name(path)
        )));
    }
    Ok(())
}

/// As [`check_destination`], for something that is no source, such as an image or a page.
///
/// # Errors
/// Also if it would take the place of any warrior's source.
pub fn check_destination_spares_sources(path: &Path, inputs: &[impl AsRef<Path>]) -> Result<()> {
    check_destination(path, inputs)?;
    let Some(language) = Language::of_path(path) else {
        return Ok(());
    };
    let extension = path.extension().unwrap_or_default();
    if path.exists() && !extension.eq_ignore_ascii_case(language.image_extension()) {
        return Err(Error::Input(format!(
            "{} is a warrior's source, so it is not overwritten",
            name(path)
        )));
    }
    Ok(())
}

/// The one name of a file, which need not exist yet.
fn resolve(path: &Path) -> Option<PathBuf> {
    if let Ok(real) = path.canonicalize() {
        return Some(real);
    }
    let folder = folder_of(path).canonicalize().ok()?;
    Some(folder.join(path.file_name()?))
}

fn folder_of(path: &Path) -> &Path {
    match path.parent() {
        Some(parent) if !parent.as_os_str().is_empty() => parent,
        _ => Path::new("."),
    }
}

/// Replaces a file at one stroke, so that a crash leaves the old contents or the new.
///
/// # Errors
/// If it cannot be written. The old contents are then kept.
pub fn write(path: &Path, contents: &[u8]) -> Result<()> {
    replace(path, contents).map_err(Error::io("write", path))
}

fn replace(path: &Path, contents: &[u8]) -> io::Result<()> {
    let existing = fs::metadata(path).ok();
    if existing
        .as_ref()
        .is_some_and(|existing| !existing.is_file())
    {
        // A device or a pipe must not be renamed over.
        let mut stream = OpenOptions::new().write(true).open(path)?;
        return stream.write_all(contents);
    }
    let target = path.canonicalize().unwrap_or(path.into());
    // Made by hand, it gets the usual permissions rather than a temporary file's private ones.
    let mut draft =
        tempfile::Builder::new().make_in(folder_of(&target), |draft| File::create_new(draft))?;
    draft.as_file_mut().write_all(contents)?;
    if let Some(existing) = existing {
        draft.as_file().set_permissions(existing.permissions())?;
    }
    draft.as_file().sync_all()?;
    draft.persist(target)?;
    Ok(())
}
