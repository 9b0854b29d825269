//! Zip files, which are read where they are. `week.zip/north/one.war` is a path like any other.

use std::fs::File;
use std::io::{self, Cursor, Read, Seek};
use std::path::{Path, PathBuf};

use ferromars_asm::text;
use zip::ZipArchive;

const MOST_FILES: usize = 20_000;

trait Stream: Read + Seek {}
impl<T: Read + Seek> Stream for T {}

/// Whether a path names a zip file, which may itself be in one.
pub(crate) fn is_one(path: &Path) -> bool {
    let extension = path.extension().unwrap_or_default();
    extension.eq_ignore_ascii_case("zip") && !path.is_dir()
}

/// The innermost zip file that a path leads into.
pub(crate) fn around(path: &Path) -> Option<&Path> {
    path.ancestors().skip(1).find(|outer| is_one(outer))
}

/// The paths of the files in an archive, sorted, and without hidden ones.
pub(crate) fn list(path: &Path) -> io::Result<Vec<PathBuf>> {
    let files = files_in(&open(path)?).into_iter();
    let mut paths: Vec<_> = files.map(|(_, inside)| path.join(inside)).collect();
    paths.sort();
    paths.dedup();
    Ok(paths)
}

/// The bytes of a file, if it is in an archive.
pub(crate) fn read(path: &Path) -> Option<io::Result<Vec<u8>>> {
    let outer = around(path)?;
    let read = || {
        let mut archive = open(outer)?;
        let mut files = files_in(&archive).into_iter();
        let found = files.find(|(_, inside)| outer.join(inside) == path);
        let (index, _) = found.ok_or(io::ErrorKind::NotFound)?;
        text::read_from(archive.by_index(index)?)
    };
    Some(read())
}

fn open(path: &Path) -> io::Result<ZipArchive<Box<dyn Stream>>> {
    let stream: Box<dyn Stream> = match read(path) {
        Some(bytes) => Box::new(Cursor::new(bytes?)),
        None => Box::new(io::BufReader::new(File::open(path)?)),
    };
    let archive = ZipArchive::new(stream)?;
    if archive.len() > MOST_FILES {
        let message = format!("it has more than the limit of {MOST_FILES} files");
        return Err(io::Error::other(message));
    }
    Ok(archive)
}

/// The index and the path of each file. No path leads out of the archive.
fn files_in(archive: &ZipArchive<Box<dyn Stream>>) -> Vec<(usize, PathBuf)> {
    let file = |(index, name): (usize, &[u8])| {
        let name = text::decode(name);
        let parts = name.split(['/', '\\']);
        let parts: Vec<_> = parts.filter(|part| !["", "."].contains(part)).collect();
        let is_shown = !parts
            .iter()
            .any(|part| is_hidden(part) || part.contains(':'));
        let is_file = !name.ends_with(['/', '\\']) && !parts.is_empty();
        (is_shown && is_file).then(|| (index, parts.iter().collect()))
    };
    archive
        .file_names_raw()
        .enumerate()
        .filter_map(file)
        .collect()
}

/// An archive made on a Mac has a folder of its own beside the others.
pub(crate) fn is_hidden(name: &str) -> bool {
    name.starts_with('.') || name == "__MACOSX"
}
