//! Paths that stand for a file which is already open, as `/dev/stdout` does. Replacing such a file
//! would lose what it holds, and all that is written to its descriptor later.

use std::fs::File;
use std::io;
use std::path::Path;

/// A handle that writes where the descriptor does, if `path` names one. That includes the file that
/// standard output or standard error is sent to, under any name.
#[cfg(unix)]
pub(crate) fn open(path: &Path) -> Option<io::Result<File>> {
    use std::os::unix::fs::MetadataExt;

    let own_folders = ["/dev/fd", "/proc/self/fd"].map(std::fs::canonicalize);
    for link in crate::paths::link_chain(path) {
        let folder = crate::paths::folder_of(&link).canonicalize().ok()?;
        let Ok(number) = link.file_name()?.to_string_lossy().parse() else {
            continue;
        };
        if own_folders.iter().flatten().any(|own| *own == folder) {
            return Some(duplicate(number));
        }
        // Another process's can only be opened anew.
        if folder.starts_with("/proc") && folder.ends_with("fd") {
            return Some(File::options().append(true).open(path));
        }
    }

    let named = path.metadata().ok().filter(|found| found.is_file())?;
    let is_named = |stream: &File| {
        let open = stream.metadata();
        open.is_ok_and(|open| (open.dev(), open.ino()) == (named.dev(), named.ino()))
    };
    [1, 2]
        .into_iter()
        .flat_map(duplicate)
        .find(is_named)
        .map(Ok)
}

#[cfg(unix)]
fn duplicate(number: std::os::fd::RawFd) -> io::Result<File> {
    let copy = filedescriptor::FileDescriptor::dup(&number).and_then(|copy| copy.as_file());
    copy.map_err(|_| io::Error::other(format!("descriptor {number} is not open")))
}

/// A handle that writes to a device, if `path` names one, as `NUL` and `CON` do.
#[cfg(not(unix))]
pub(crate) fn open(path: &Path) -> Option<io::Result<File>> {
    let whole = std::path::absolute(path).ok()?;
    let is_a_device = whole.parent().is_none() && whole.to_str()?.starts_with(r"\\.\");
    is_a_device.then(|| File::options().write(true).open(whole))
}
