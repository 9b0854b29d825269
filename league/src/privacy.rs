//! Keeping files from a computer's other users: by modes on Unix, and by access lists on Windows.
//!
//! Only a file's owner can do so, and some file systems have neither, so a failure to restrict is no
//! error.

use std::fs::File;
use std::io;
use std::path::Path;

/// Makes a new file that only its owner may read, whoever may read its folder.
#[cfg(unix)]
pub(crate) fn create_secret(path: &Path) -> io::Result<File> {
    use std::os::unix::fs::OpenOptionsExt;
    let mut options = File::options();
    options.write(true).create_new(true).mode(0o600).open(path)
}

/// Closes a folder to other users, unless it has been opened to no more than a group.
#[cfg(unix)]
pub(crate) fn close_folder(folder: &Path) {
    use std::os::unix::fs::PermissionsExt;
    let mode = folder.metadata().map_or(0, |it| it.permissions().mode());
    if mode & 0o007 != 0 {
        _ = std::fs::set_permissions(folder, PermissionsExt::from_mode(mode & !0o077));
    }
}

/// Makes a new file that only its owner may read, whoever may read its folder.
#[cfg(windows)]
pub(crate) fn create_secret(path: &Path) -> io::Result<File> {
    use std::os::windows::fs::OpenOptionsExt;
    // Unshared, it cannot be opened in the moment before it is restricted.
    let mut options = File::options();
    options.write(true).create_new(true).share_mode(0);
    let file = options.open(path)?;
    _ = access_list::restrict(path);
    Ok(file)
}

/// Closes a folder and all in it to other users, unless it has been opened to no more than a group.
#[cfg(windows)]
pub(crate) fn close_folder(folder: &Path) {
    if access_list::is_open(folder).unwrap_or(true) {
        _ = access_list::restrict(folder);
    }
}

/// The lists are written in Microsoft's Security Descriptor Definition Language.
#[cfg(windows)]
mod access_list {
    use std::io;
    use std::path::Path;

    use windows_permissions::constants::SeObjectType::SE_FILE_OBJECT;
    use windows_permissions::constants::SecurityInformation as Part;
    use windows_permissions::{LocalBox, SecurityDescriptor, utilities, wrappers};

    /// How a list begins that inherits nothing.
    const PROTECTED: &str = "D:P";
    /// The groups Everyone, Users and Authenticated Users.
    const EVERY_USER: [&str; 3] = ["WD", "BU", "AU"];

    /// Whether it inherits its list, as what is new or copied does, or names every user in its own.
    pub fn is_open(path: &Path) -> io::Result<bool> {
        let found = wrappers::GetNamedSecurityInfo(path, SE_FILE_OBJECT, Part::Dacl)?;
        let list =
            wrappers::ConvertSecurityDescriptorToStringSecurityDescriptor(&found, Part::Dacl)?;
        let list = list.to_string_lossy();
        let names = |who: &&str| list.contains(&format!(";{who})"));
        Ok(!list.starts_with(PROTECTED) || EVERY_USER.iter().any(names))
    }

    /// Allows all access to this user, the owner, the system and the administrators, and none to others.
    pub fn restrict(path: &Path) -> io::Result<()> {
        let user = utilities::current_process_sid()?.to_string();
        let passed_down = if path.is_dir() { "OICI" } else { "" };
        let grants = [&user, "OW", "SY", "BA"].map(|who| format!("(A;{passed_down};FA;;;{who})"));
        let wanted: LocalBox<SecurityDescriptor> =
            (PROTECTED.to_owned() + &grants.concat()).parse()?;
        let part = Part::Dacl | Part::ProtectedDacl;
        wrappers::SetNamedSecurityInfo(path, SE_FILE_OBJECT, part, None, None, wanted.dacl(), None)
    }
}
