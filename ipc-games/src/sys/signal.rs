//! Signals read from a file descriptor, so that no code ever runs in a handler.

use std::io;
use std::os::fd::{AsFd, BorrowedFd};

pub use nix::sys::signal::Signal;
use nix::sys::signal::{SigSet, SigmaskHow, raise};
use nix::sys::signalfd::{SfdFlags, SignalFd};

/// Holds some signals back until they are read. It is readable while one waits.
///
/// A forked child inherits it, and reads its own signals from it.
#[derive(Debug)]
pub struct Signals {
    fd: SignalFd,
    blocked_before: SigSet,
}

impl Signals {
    /// The signals that ask a process to end.
    pub const ENDING: [Signal; 4] = [
        Signal::SIGHUP,
        Signal::SIGINT,
        Signal::SIGQUIT,
        Signal::SIGTERM,
    ];

    /// Those of [`Self::ENDING`] that should end this process: all, but for SIGHUP under `nohup`. A
    /// signal that is blocked is delivered even if it is ignored.
    pub fn heeded() -> impl Iterator<Item = Signal> {
        let is_heeded = |signal: &Signal| *signal != Signal::SIGHUP || !is_ignored(*signal);
        Self::ENDING.into_iter().filter(is_heeded)
    }

    /// Stops this process by one of job control's signals, even if that is blocked. Unlike SIGSTOP,
    /// those do nothing where there is no shell to continue it.
    pub fn stop_by(signal: Signal) -> io::Result<()> {
        let blocked_before = SigSet::from(signal).thread_swap_mask(SigmaskHow::SIG_UNBLOCK)?;
        raise(signal)?;
        Ok(blocked_before.thread_set_mask()?)
    }

    /// Blocks `signals` in this thread until it is dropped.
    pub fn block(signals: impl IntoIterator<Item = Signal>) -> io::Result<Self> {
        let set: SigSet = signals.into_iter().collect();
        let fd = SignalFd::with_flags(&set, SfdFlags::SFD_NONBLOCK | SfdFlags::SFD_CLOEXEC)?;
        Ok(Self {
            fd,
            blocked_before: set.thread_swap_mask(SigmaskHow::SIG_BLOCK)?,
        })
    }

    /// Takes a waiting signal, if there is one. Several of one kind merge into one.
    pub fn take(&self) -> io::Result<Option<Signal>> {
        Ok(self
            .fd
            .read_signal()?
            .map(|details| Signal::try_from(details.ssi_signo as i32))
            .transpose()?)
    }
}

pub(super) fn is_ignored(signal: Signal) -> bool {
    let mut action = std::mem::MaybeUninit::<libc::sigaction>::zeroed();
    // SAFETY: with no new action, the call only fills in the old one. All zeros is a valid one too.
    unsafe {
        libc::sigaction(signal as libc::c_int, std::ptr::null(), action.as_mut_ptr());
        action.assume_init().sa_sigaction == libc::SIG_IGN
    }
}

impl AsFd for Signals {
    fn as_fd(&self) -> BorrowedFd<'_> {
        self.fd.as_fd()
    }
}

impl Drop for Signals {
    fn drop(&mut self) {
        // A signal that nobody read would take its default action, which is mostly to kill.
        while let Ok(Some(_)) = self.take() {}
        _ = self.blocked_before.thread_set_mask();
    }
}
