//! The built-in warriors, as files that users can name, read and copy.

use std::path::{Path, PathBuf};
use std::{fs, io};

use ferromars_corpus::File;

use crate::{Error, Result, file};

/// Written before a path, this names a file of the built-in corpus.
pub const PREFIX: &str = "corpus:";

/// The source of a path that starts with [`PREFIX`], unless a real file has that name.
pub(crate) fn source(path: &Path) -> Option<io::Result<&'static [u8]>> {
    let name = file::name(path);
    let inside = name.strip_prefix(PREFIX)?;
    match ferromars_corpus::find(inside) {
        Some(file) => Some(Ok(file.source.as_bytes())),
        None if path.exists() => None,
        None => Some(Err(io::Error::new(
            io::ErrorKind::NotFound,
            refusal(inside),
        ))),
    }
}

/// The warriors that a name stands for: a path with or without [`PREFIX`], a folder such as `rvm`,
/// or a warrior's own name.
///
/// # Errors
/// If it stands for none.
pub fn named(name: &str) -> Result<Vec<&'static File>> {
    let inside = name.strip_prefix(PREFIX).unwrap_or(name);
    let is_in_folder = |file: &File| Path::new(file.path).parent() == Some(Path::new(inside));
    let is_named = |file: &&File| {
        file.path == inside || is_in_folder(file) || stem(file.path) == inside.to_lowercase()
    };
    let found: Vec<_> = ferromars_corpus::all().filter(is_named).collect();
    if found.is_empty() {
        return Err(Error::Input(format!("`{name}`: {}", refusal(inside))));
    }
    Ok(found)
}

/// Copies warriors into `folder`, each under its own path, and gives where they went.
///
/// # Errors
/// If one would replace a file that differs from it, in which case none is copied, or if one
/// cannot be written.
pub fn copy(files: &[&File], folder: &Path) -> Result<Vec<PathBuf>> {
    let paths: Vec<_> = files.iter().map(|file| folder.join(file.path)).collect();
    let mut missing = Vec::new();
    for (file, path) in files.iter().zip(&paths) {
        if path.symlink_metadata().is_err() {
            missing.push((file, path));
        } else if !path.is_file() || fs::read(path).ok().as_deref() != Some(file.source.as_bytes())
        {
            let name = file::name(path);
            return Err(Error::Input(format!(
                "{name} is already there, and differs; nothing was copied"
            )));
        }
    }
    for (file, path) in missing {
        let parent = file::folder_of(path);
        fs::create_dir_all(parent).map_err(Error::io("make", parent))?;
        file::write(path, file.source.as_bytes())?;
    }
    Ok(paths)
}

fn stem(path: &str) -> String {
    let stem = Path::new(path).file_stem().unwrap_or_default();
    stem.to_string_lossy().to_lowercase()
}

fn refusal(wanted: &str) -> String {
    const MOST_SLIPS: usize = 2;
    let wanted = stem(wanted);
    let distance = |file: &&File| strsim::osa_distance(&wanted, &stem(file.path));
    let nearest = ferromars_corpus::all().min_by_key(distance);
    let advice = match nearest.filter(|file| distance(file) <= MOST_SLIPS) {
        Some(file) => format!("did you mean `{PREFIX}{}`?", file.path),
        None => "`ferromars corpus` lists them".into(),
    };
    format!("no built-in warrior has that name; {advice}")
}
