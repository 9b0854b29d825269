//! POSIX shared memory, and the two kinds of file lock that the kernel releases on death.

use std::fs::{File, TryLockError};
use std::os::unix::fs::MetadataExt;
use std::sync::atomic::{Ordering, fence};
use std::time::{Duration, Instant};
use std::{io, mem, ptr, thread};

use bytemuck::Pod;
use memmap2::MmapRaw;
use nix::fcntl::{FallocateFlags, FcntlArg, OFlag, fallocate, fcntl};
use nix::sys::mman;
use nix::sys::stat::{Mode, fchmod};

use super::check_private;

/// A named segment of shared memory. The name lasts until it is [unlinked](Self::unlink).
#[derive(Debug)]
pub struct Segment {
    name: String,
    file: File,
}

/// Proof that a segment's `flock` is held. It releases it on drop.
#[derive(Debug)]
pub struct SegmentLock(File);

impl Segment {
    /// Opens a segment that only this user can reach. `name` starts with a slash.
    pub fn open(name: &str) -> io::Result<Self> {
        Self::open_with(name, OFlag::empty())
    }

    /// Opens it, or makes an empty one.
    pub fn open_or_create(name: &str) -> io::Result<Self> {
        Self::open_with(name, OFlag::O_CREAT)
    }

    fn open_with(name: &str, flags: OFlag) -> io::Result<Self> {
        let private = Mode::S_IRUSR | Mode::S_IWUSR;
        let file = File::from(mman::shm_open(name, flags | OFlag::O_RDWR, private)?);
        check_private(&file)?;
        // The umask may have taken some of the owner's rights.
        fchmod(&file, private)?;
        Ok(Self {
            name: name.into(),
            file,
        })
    }

    /// The names of all segments on the machine.
    pub fn names() -> io::Result<Vec<String>> {
        std::fs::read_dir("/dev/shm")?
            .map(|entry| Ok(format!("/{}", entry?.file_name().display())))
            .collect()
    }

    /// Removes its name. Those who have it open keep it.
    pub fn unlink(&self) -> io::Result<()> {
        Ok(mman::shm_unlink(self.name.as_str())?)
    }

    /// Whether its name has been removed since it was opened.
    pub fn is_unlinked(&self) -> io::Result<bool> {
        Ok(self.file.metadata()?.nlink() == 0)
    }

    /// Replaces its contents with `size` zeros. Nobody may have it mapped, or they get `SIGBUS`.
    pub fn reset(&self, size: usize) -> io::Result<()> {
        self.file.set_len(0)?;
        // Allocating now turns a full /dev/shm into an error here, rather than a signal later.
        Ok(fallocate(
            &self.file,
            FallocateFlags::empty(),
            0,
            size as libc::off_t,
        )?)
    }

    /// Maps all of it.
    pub fn map(&self) -> io::Result<Mapping> {
        MmapRaw::map_raw(&self.file).map(Mapping)
    }

    /// Takes its `flock`, or gives nothing if it is still held after `patience`.
    pub fn lock(&self, patience: Duration) -> io::Result<Option<SegmentLock>> {
        let file = self.file.try_clone()?;
        let deadline = Instant::now() + patience;
        loop {
            match file.try_lock() {
                Ok(()) => return Ok(Some(SegmentLock(file))),
                Err(TryLockError::Error(error)) => return Err(error),
                Err(TryLockError::WouldBlock) if Instant::now() > deadline => return Ok(None),
                // `flock` has no timeout of its own.
                Err(TryLockError::WouldBlock) => thread::sleep(Duration::from_millis(1)),
            }
        }
    }

    /// Locks one byte until it is released, or this handle is closed, as it is at death.
    pub fn claim(&self, byte: usize) -> io::Result<()> {
        Ok(fcntl(
            &self.file,
            FcntlArg::F_OFD_SETLK(&byte_lock(byte, libc::F_WRLCK)),
        )
        .map(drop)?)
    }

    /// Undoes [`Self::claim`].
    pub fn release(&self, byte: usize) -> io::Result<()> {
        Ok(fcntl(
            &self.file,
            FcntlArg::F_OFD_SETLK(&byte_lock(byte, libc::F_UNLCK)),
        )
        .map(drop)?)
    }

    /// Whether another handle has claimed a byte.
    pub fn is_claimed(&self, byte: usize) -> io::Result<bool> {
        let mut obstacle = byte_lock(byte, libc::F_WRLCK);
        fcntl(&self.file, FcntlArg::F_OFD_GETLK(&mut obstacle))?;
        Ok(i32::from(obstacle.l_type) != libc::F_UNLCK)
    }
}

fn byte_lock(byte: usize, kind: libc::c_int) -> libc::flock {
    // SAFETY: the structure is plain integers, for which zero is valid.
    let zeroed = unsafe { mem::zeroed() };
    libc::flock {
        l_type: kind as _,
        l_whence: libc::SEEK_SET as _,
        l_start: byte as _,
        l_len: 1,
        ..zeroed
    }
}

impl Drop for SegmentLock {
    fn drop(&mut self) {
        _ = self.0.unlock();
    }
}

/// A segment's bytes. Other processes change them, so they are only ever copied, never borrowed.
///
/// Its methods panic on an offset out of range.
#[derive(Debug)]
pub struct Mapping(MmapRaw);

impl Mapping {
    /// Its length in bytes.
    pub fn size(&self) -> usize {
        self.0.len()
    }

    /// Copies a value out.
    pub fn read<T: Pod>(&self, offset: usize) -> T {
        let mut value = T::zeroed();
        self.read_bytes(offset, bytemuck::bytes_of_mut(&mut value));
        value
    }

    /// Copies a value in. It is in place before any later write, even if the process is killed.
    pub fn write<T: Pod>(&mut self, offset: usize, value: &T) {
        self.write_bytes(offset, bytemuck::bytes_of(value));
    }

    /// Fills `bytes`.
    pub fn read_bytes(&self, offset: usize, bytes: &mut [u8]) {
        // SAFETY: `at` checks the range, and a private slice cannot overlap the mapping.
        unsafe {
            ptr::copy_nonoverlapping(
                self.at(offset, bytes.len()),
                bytes.as_mut_ptr(),
                bytes.len(),
            )
        };
    }

    /// Copies `bytes` in, as [`Self::write`] does.
    pub fn write_bytes(&mut self, offset: usize, bytes: &[u8]) {
        // SAFETY: as for `read_bytes`.
        unsafe {
            ptr::copy_nonoverlapping(bytes.as_ptr(), self.at(offset, bytes.len()), bytes.len())
        };
        fence(Ordering::Release);
    }

    fn at(&self, offset: usize, length: usize) -> *mut u8 {
        assert!(
            offset <= self.size() && length <= self.size() - offset,
            "outside the segment"
        );
        self.0.as_mut_ptr().wrapping_add(offset)
    }
}
