//! Writing files whole or not at all, and never over an input.

use std::fmt::Display;
use std::fs::{self, File, OpenOptions};
use std::io::{self, Write};
use std::path::Path;
use std::time::{Duration, Instant};

/// A path as reports and messages give it.
pub use ferromars_asm::text::of_path as name;
use ferromars_asm::{Language, text};

use crate::paths::resolve;
pub(crate) use crate::paths::{folder_of, link_chain, resolved};
use crate::{Error, Result, descriptor, privacy};

/// Why a stored file of another format version is refused.
pub(crate) fn other_version(found: impl Display, known: impl Display) -> String {
    format!("it has format version {found}, but this ferromars reads {known}; use a newer one")
}

/// Call this before any long work whose result is to go to `path`.
///
/// # Errors
/// If that is one of `inputs`, or cannot be written for a plain reason.
pub fn check_destination(path: &Path, inputs: &[impl AsRef<Path>]) -> Result<()> {
    check_place(path, inputs)?;
    if descriptor::open(path).is_none() {
        check_writable(path).map_err(Error::io("write", path))?;
    }
    Ok(())
}

/// As [`check_destination`], for a [store](crate::Store), which is of use even if it is read-only.
///
/// # Errors
/// Also if it is an open descriptor, such as standard output.
pub fn check_store(path: &Path, inputs: &[impl AsRef<Path>]) -> Result<()> {
    if descriptor::open(path).is_some() {
        let name = name(path);
        return Err(Error::Input(format!(
            "{name} is already open for output, so it cannot be a store"
        )));
    }
    check_place(path, inputs)
}

/// A rename would replace even a file that its owner has protected.
pub(crate) fn check_writable(path: &Path) -> io::Result<()> {
    match fs::metadata(path) {
        Ok(found) if found.is_file() && found.permissions().readonly() => Err(io::Error::new(
            io::ErrorKind::PermissionDenied,
            "it is read-only",
        )),
        Ok(found) if found.is_file() => {
            patiently(|| OpenOptions::new().write(true).open(path)).map(drop)
        }
        _ => Ok(()),
    }
}

fn check_place(path: &Path, inputs: &[impl AsRef<Path>]) -> Result<()> {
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

/// Checks that a file at `path`, if there is one with anything in it, `is_ours` to replace. If not,
/// the error says that it `is_what`.
///
/// # Errors
/// If it is not.
pub fn check_is_replaceable(
    path: &Path,
    is_ours: impl Fn(&[u8]) -> bool,
    is_what: &str,
) -> Result<()> {
    if !path.is_file() || descriptor::open(path).is_some() {
        return Ok(());
    }
    match text::read(path) {
        Ok(old) if old.is_empty() || is_ours(&old) => Ok(()),
        _ => Err(Error::Input(format!(
            "{} {is_what}, so it is not overwritten; delete it, or name another file",
            name(path)
        ))),
    }
}

/// Replaces a file at one stroke, so that a crash leaves the old contents or the new. A path that
/// names an open descriptor, such as `/dev/stdout`, is written through that instead.
///
/// # Errors
/// If it is read-only, or cannot be written. The old contents are then kept.
pub fn write(path: &Path, contents: &[u8]) -> Result<()> {
    replace(path, contents, false).map_err(Error::io("write", path))
}

/// The same, for a file that only its owner may read.
pub(crate) fn write_secret(path: &Path, contents: &[u8]) -> Result<()> {
    replace(path, contents, true).map_err(Error::io("write", path))
}

/// What the name of a file starts with while it is being written.
pub(crate) const DRAFT_PREFIX: &str = ".ferromars-";

fn replace(path: &Path, contents: &[u8], is_secret: bool) -> io::Result<()> {
    if let Some(stream) = descriptor::open(path) {
        return stream?.write_all(contents);
    }
    check_writable(path)?;
    let existing = fs::metadata(path).ok();
    if existing
        .as_ref()
        .is_some_and(|existing| !existing.is_file())
    {
        // A device or a pipe must not be renamed over.
        let mut stream = OpenOptions::new().write(true).open(path)?;
        return stream.write_all(contents);
    }
    let target = link_chain(path).last().unwrap_or(path.into());
    let mut builder = tempfile::Builder::new();
    builder.prefix(DRAFT_PREFIX);
    let mut draft = builder.make_in(folder_of(&target), |draft| match is_secret {
        true => privacy::create_secret(draft),
        false => File::create_new(draft),
    })?;
    draft.as_file_mut().write_all(contents)?;
    if let Some(existing) = existing.filter(|_| !is_secret) {
        draft.as_file().set_permissions(existing.permissions())?;
    }
    draft.as_file().sync_all()?;
    // Unlike `persist`, `rename` can replace a file on Windows while one of our own reads it.
    let mut draft = draft.into_temp_path();
    patiently(|| fs::rename(&draft, &target))?;
    draft.disable_cleanup(true);
    sync_folder(folder_of(&target));
    Ok(())
}

/// On Windows, a file that another program has open may be neither opened nor replaced. Most often
/// that is a virus scanner, a web server or a reader of a hill, which is soon done.
pub(crate) fn patiently<T>(mut attempt: impl FnMut() -> io::Result<T>) -> io::Result<T> {
    const ACCESS_DENIED: i32 = 5;
    const SHARING_VIOLATION: i32 = 32;
    let deadline = Instant::now() + Duration::from_secs(2);
    loop {
        let outcome = attempt();
        let code = outcome.as_ref().err().and_then(io::Error::raw_os_error);
        if !cfg!(windows) || !matches!(code, Some(ACCESS_DENIED | SHARING_VIOLATION)) {
            return outcome;
        }
        if Instant::now() > deadline {
            let cause = "another program has it open, or it is not yours";
            return Err(io::Error::new(io::ErrorKind::PermissionDenied, cause));
        }
        std::thread::sleep(Duration::from_millis(10));
    }
}

/// Opens a file that is only there to be locked. Windows may refuse to truncate one that is locked.
pub(crate) fn open_lock(path: &Path) -> io::Result<File> {
    let mut options = File::options();
    options.write(true).create(true).truncate(false).open(path)
}

/// Makes the names in a folder outlast a power cut. Some systems cannot, and by now the change has
/// been made, so a failure is no error.
pub(crate) fn sync_folder(folder: &Path) {
    _ = File::open(folder).and_then(|folder| folder.sync_all());
}
