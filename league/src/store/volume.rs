//! Whether a folder is on another computer.

use std::path::Path;

/// Whether `folder`, which has no links in it, is on a network file system.
#[cfg(target_os = "linux")]
pub(super) fn is_remote(folder: &Path) -> bool {
    /// The numbers that `statfs` gives. FUSE may be local, but is also sshfs and a container's shared folders.
    const REMOTE: [u32; 14] = [
        0x0000_6969, // NFS
        0x0000_517b, // SMB
        0xff53_4d42, // CIFS
        0xfe53_4d42, // SMB 2
        0x6573_5546, // FUSE
        0x0102_1997, // 9P
        0x00c3_6400, // Ceph
        0x5346_414f, // AFS
        0x6b41_4653, // kAFS
        0x0bd0_0bd0, // Lustre
        0x4750_4653, // GPFS
        0x1983_0326, // BeeGFS
        0x7461_636f, // OCFS2
        0x786f_4256, // VirtualBox's shared folders
    ];
    let found = nix::sys::statfs::statfs(folder);
    found.is_ok_and(|found| REMOTE.contains(&(found.filesystem_type().0 as u32)))
}

#[cfg(target_os = "macos")]
pub(super) fn is_remote(folder: &Path) -> bool {
    let found = nix::sys::statfs::statfs(folder);
    found.is_ok_and(|found| !found.flags().contains(nix::mount::MntFlags::MNT_LOCAL))
}

/// On Windows, even a mapped drive resolves to its share's name.
#[cfg(not(any(target_os = "linux", target_os = "macos")))]
pub(super) fn is_remote(folder: &Path) -> bool {
    use std::path::{Component, Prefix};
    let Some(Component::Prefix(prefix)) = folder.components().next() else {
        return false;
    };
    matches!(prefix.kind(), Prefix::UNC(..) | Prefix::VerbatimUNC(..))
}
