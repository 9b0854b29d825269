//! Safe types for the kernel's objects. Each gives its object back when it is dropped.
//!
//! All of the crate's `unsafe` is here.
#![allow(unsafe_code)]

mod pipe;
mod process;
mod queue;
mod semaphore;
mod shared_memory;
mod signal;

use std::io;
use std::os::fd::{AsFd, BorrowedFd};
use std::time::Duration;

use nix::errno::Errno;
use nix::poll::{PollFd, PollFlags, PollTimeout};
pub use pipe::{Receiver, Sender, pipe};
pub use process::{Child, Process};
pub use queue::{MailSlot, Mailbox};
pub use semaphore::{Guard, Semaphore, SemaphoreId};
pub use shared_memory::{Mapping, Segment, SegmentLock};
pub use signal::{Signal, Signals};

/// What to wait for from a file descriptor.
#[derive(Clone, Copy, Debug)]
pub enum Wait<'a> {
    /// Something to read, or its end.
    Readable(BorrowedFd<'a>),
    /// Room to write, or its end.
    Writable(BorrowedFd<'a>),
}

/// Sleeps until one of `waits` is ready or `timeout` passes, and says which are ready.
pub fn poll(waits: &[Wait], timeout: Option<Duration>) -> io::Result<Vec<bool>> {
    let mut polled: Vec<_> = waits
        .iter()
        .map(|&wait| match wait {
            Wait::Readable(fd) => PollFd::new(fd, PollFlags::POLLIN),
            Wait::Writable(fd) => PollFd::new(fd, PollFlags::POLLOUT),
        })
        .collect();
    let timeout = timeout.map_or(PollTimeout::NONE, |timeout| {
        timeout.try_into().unwrap_or(PollTimeout::MAX)
    });
    restarting(|| nix::poll::poll(&mut polled, timeout))?;
    Ok(polled.iter().map(|fd| fd.any().unwrap_or(true)).collect())
}

/// Repeats a call that a signal interrupts. Being stopped and continued is enough to do that.
#[inline]
fn restarting<T>(mut call: impl FnMut() -> nix::Result<T>) -> nix::Result<T> {
    loop {
        match call() {
            Err(Errno::EINTR) => {}
            outcome => return outcome,
        }
    }
}

/// Refuses an object that another user made, or could write to. Anyone can take a name first.
fn check_private(object: impl AsFd) -> io::Result<()> {
    let status = nix::sys::stat::fstat(object)?;
    if status.st_uid == nix::unistd::geteuid().as_raw() && status.st_mode & 0o077 == 0 {
        return Ok(());
    }
    Err(io::Error::new(
        io::ErrorKind::PermissionDenied,
        "it belongs to another user, or others have access to it",
    ))
}
