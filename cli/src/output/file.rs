//! Writing files whole or not at all, and never over an input.

use std::fs::{self, OpenOptions};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use ferromars_asm::Language;

use crate::entrants::file_name;

/// Refuses a destination that is one of `inputs`, or that cannot be written for a plain reason.
/// Call it before any long work.
pub fn check_destination(path: &Path, inputs: &[impl AsRef<Path>]) -> Result<()> {
    let name = file_name(path);
    if path.is_dir() {
        bail!("cannot write {name}: it is a folder");
    }
    folder_of(path)
        .metadata()
        .with_context(|| format!("cannot write {name}"))?;
    let real = resolve(path);
    if real.is_some() && inputs.iter().any(|input| resolve(input.as_ref()) == real) {
        bail!("{name} is an input of this run, so it is not overwritten");
    }
    Ok(())
}

/// Refuses to put something that is no source in place of a warrior's source.
pub fn check_spares_sources(path: &Path) -> Result<()> {
    let is_image = |language: Language| {
        path.extension()
            .is_some_and(|its| its.eq_ignore_ascii_case(language.image_extension()))
    };
    if path.exists() && Language::of_path(path).is_some_and(|language| !is_image(language)) {
        bail!(
            "{} is a warrior's source, so it is not overwritten",
            file_name(path)
        );
    }
    Ok(())
}

/// The one name of a file, which need not exist yet.
fn resolve(path: &Path) -> Option<PathBuf> {
    path.canonicalize()
        .ok()
        .or_else(|| Some(folder_of(path).canonicalize().ok()?.join(path.file_name()?)))
}

fn folder_of(path: &Path) -> &Path {
    path.parent()
        .filter(|parent| !parent.as_os_str().is_empty())
        .unwrap_or(Path::new("."))
}

pub fn write(path: &Path, contents: &[u8]) -> Result<()> {
    replace(path, contents).with_context(|| format!("cannot write {}", file_name(path)))
}

fn replace(path: &Path, contents: &[u8]) -> io::Result<()> {
    let existing = fs::metadata(path).ok();
    if existing
        .as_ref()
        .is_some_and(|existing| !existing.is_file())
    {
        // A device or a pipe must not be renamed over.
        return OpenOptions::new()
            .write(true)
            .open(path)?
            .write_all(contents);
    }
    let target = path.canonicalize().unwrap_or(path.into());
    // Made by hand, it gets the usual permissions rather than a temporary file's private ones.
    let mut draft = tempfile::Builder::new()
        .make_in(folder_of(&target), |draft| fs::File::create_new(draft))?;
    draft.as_file_mut().write_all(contents)?;
    if let Some(existing) = existing {
        draft.as_file().set_permissions(existing.permissions())?;
    }
    draft.as_file().sync_all()?;
    draft
        .persist(target)
        .map(drop)
        .map_err(|failure| failure.error)
}
