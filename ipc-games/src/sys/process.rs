//! A forked child, and a handle on any other process.

use std::io::{self, Write};
use std::os::fd::{AsFd, AsRawFd, BorrowedFd, FromRawFd, OwnedFd, RawFd};
use std::os::unix::fs::MetadataExt;
use std::os::unix::process::ExitStatusExt;
use std::panic::{self, AssertUnwindSafe};
use std::process::ExitStatus;
use std::ptr;

use nix::errno::Errno;
use nix::sys::signal::SigHandler;
use nix::unistd::{self, ForkResult, Pid};

use super::{Signal, restarting};

/// A forked child. If it is dropped before it is waited for, it is killed and reaped.
#[derive(Debug)]
pub struct Child {
    pid: Pid,
    /// A later child gets a copy of this handle, and must not act on it.
    parent: Pid,
}

impl Child {
    /// Runs `body` in a new process, which exits with the code that it returns, and gets `SIGTERM`
    /// if its parent dies. The parent drops `body`, and with it all that was moved into it.
    ///
    /// The child exits without flushing, so `body` must flush any part of a line that it prints.
    ///
    /// If `SIGCHLD` is ignored, it is given back its default action.
    ///
    /// It fails in a process with more than one thread, where a fork could copy a held lock.
    pub fn fork(body: impl FnOnce() -> u8) -> io::Result<Self> {
        // The folder's links are itself, its parent's entry, and one for each thread.
        if std::fs::metadata("/proc/self/task")?.nlink() != 3 {
            return Err(io::Error::other("only a process with one thread may fork"));
        }
        // If it stayed ignored, the kernel would reap the child before its status could be read.
        if super::signal::is_ignored(Signal::SIGCHLD) {
            // SAFETY: the default action runs no code.
            unsafe { nix::sys::signal::signal(Signal::SIGCHLD, SigHandler::SigDfl) }?;
        }
        // Otherwise both processes would print what is buffered.
        io::stdout().flush()?;
        let parent = unistd::getpid();
        // SAFETY: this is the only thread, so the child starts in a consistent state.
        match unsafe { unistd::fork() }? {
            ForkResult::Parent { child } => Ok(Self { pid: child, parent }),
            ForkResult::Child => {
                const PANICKED: u8 = 101;
                _ = nix::sys::prctl::set_pdeathsig(Signal::SIGTERM);
                if unistd::getppid() != parent {
                    _ = nix::sys::signal::raise(Signal::SIGTERM);
                }
                let code = panic::catch_unwind(AssertUnwindSafe(body)).unwrap_or(PANICKED);

                // SAFETY: it only ends the process. Returning would run the parent's code twice.
                unsafe { libc::_exit(code.into()) }
            }
        }
    }

    /// The number that `ps` and `kill` know it by.
    pub fn pid(&self) -> u32 {
        self.pid.as_raw() as u32
    }

    /// Waits for it to end.
    pub fn wait(self) -> io::Result<ExitStatus> {
        std::mem::ManuallyDrop::new(self).reap()
    }

    fn reap(&self) -> io::Result<ExitStatus> {
        let mut status = 0;
        // SAFETY: `status` outlives the call.
        restarting(|| Errno::result(unsafe { libc::waitpid(self.pid.as_raw(), &mut status, 0) }))?;
        Ok(ExitStatus::from_raw(status))
    }
}

impl Drop for Child {
    fn drop(&mut self) {
        if unistd::getpid() == self.parent {
            // Until it is reaped, its ID cannot pass to another process.
            _ = nix::sys::signal::kill(self.pid, Signal::SIGKILL);
            _ = self.reap();
        }
    }
}

/// A pidfd: it names one process for good, even after its ID is reused. It becomes readable when
/// that process dies.
#[derive(Debug)]
pub struct Process(OwnedFd);

impl Process {
    /// Opens whichever process has this ID now. The kernel refuses 0, so no group can be named.
    pub fn open(pid: u32) -> io::Result<Self> {
        let pid = libc::pid_t::try_from(pid).map_err(|_| Errno::EINVAL)?;
        // SAFETY: the call takes no pointers.
        let fd = Errno::result(unsafe { libc::syscall(libc::SYS_pidfd_open, pid, 0) })?;
        // SAFETY: the descriptor is new, so nothing else owns it.
        Ok(Self(unsafe { OwnedFd::from_raw_fd(fd as RawFd) }))
    }

    /// Sends it a signal.
    pub fn signal(&self, signal: Signal) -> io::Result<()> {
        let no_details = ptr::null::<libc::siginfo_t>();
        // SAFETY: the descriptor is open, and the details may be null.
        Errno::result(unsafe {
            libc::syscall(
                libc::SYS_pidfd_send_signal,
                self.0.as_raw_fd(),
                signal as libc::c_int,
                no_details,
                0,
            )
        })?;
        Ok(())
    }
}

impl AsFd for Process {
    fn as_fd(&self) -> BorrowedFd<'_> {
        self.0.as_fd()
    }
}
