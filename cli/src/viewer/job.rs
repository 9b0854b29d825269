//! The viewer as one of a shell's jobs: signals, Ctrl-Z, and a terminal that goes away.

use std::io::{self, IsTerminal};
use std::os::fd::AsFd;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread;
use std::time::Duration;

use nix::errno::Errno;
use nix::poll::{PollFd, PollFlags, PollTimeout, poll};
use nix::sys::signal::{SigSet, SigmaskHow, Signal};
use nix::unistd::{getpgrp, tcgetpgrp};
use signal_hook::consts::{SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGTSTP, SIGTTOU};
use signal_hook::iterator::Signals;
use signal_hook::low_level::raise;

const ENDING: [i32; 4] = [SIGHUP, SIGINT, SIGQUIT, SIGTERM];

pub struct Job {
    /// While the shell has the terminal there is nothing to restore, so a signal may kill at once.
    is_away: Arc<AtomicBool>,
}

impl Job {
    /// Has `end` called, on another thread and with an exit code, when the viewer should end.
    pub fn start(end: impl Fn(u8) + Clone + Send + 'static) -> io::Result<Self> {
        let is_away = Arc::new(AtomicBool::new(true));
        for signal in ENDING {
            signal_hook::flag::register_conditional_default(signal, is_away.clone())?;
        }
        let mut signals = Signals::new(ENDING)?;
        let on_signal = end.clone();
        spawn(move || {
            if let Some(signal) = signals.forever().next() {
                on_signal(128 + signal as u8);
            }
        })?;
        // Only a session's leader is sure to get SIGHUP, and the reader of keys would spin.
        spawn(move || {
            if wait_for_hang_up() {
                end(128 + SIGHUP as u8);
            }
        })?;
        let job = Self { is_away };
        job.wait_for_terminal()?;
        Ok(job)
    }

    /// Stops until the shell gives the terminal back. Where no shell could, the system does not stop it.
    pub fn suspend(&self) -> io::Result<()> {
        self.is_away.store(true, Ordering::SeqCst);
        raise(SIGTSTP)?;
        self.wait_for_terminal()
    }

    fn wait_for_terminal(&self) -> io::Result<()> {
        while is_in_background() {
            raise(SIGTTOU)?;
            // With no shell to wake it, the system does not stop it, and it must not spin.
            if is_in_background() {
                thread::sleep(Duration::from_millis(100));
            }
        }
        self.is_away.store(false, Ordering::SeqCst);
        Ok(())
    }
}

/// Starts a thread that leaves the ending signals to the main one. A shell's `kill` wakes a stopped
/// job, and if another thread took the signal, the main one could stop the job again first.
pub fn spawn(work: impl FnOnce() + Send + 'static) -> io::Result<()> {
    let ending: SigSet = ENDING.into_iter().flat_map(Signal::try_from).collect();
    let before = ending.thread_swap_mask(SigmaskHow::SIG_BLOCK)?;
    thread::spawn(work);
    Ok(before.thread_set_mask()?)
}

/// Whether the terminal is another job's, so that changing its modes would stop this one.
pub fn is_in_background() -> bool {
    tcgetpgrp(io::stdout()).is_ok_and(|group| group.as_raw() > 0 && group != getpgrp())
}

/// Gives whether the terminal hung up, rather than the wait failed.
fn wait_for_hang_up() -> bool {
    let input = io::stdin();
    let output = io::stdout();
    // A hang-up is reported even if no event is asked for.
    let mut ends = vec![PollFd::new(output.as_fd(), PollFlags::empty())];
    if input.is_terminal() {
        ends.push(PollFd::new(input.as_fd(), PollFlags::empty()));
    }
    while poll(&mut ends, PollTimeout::NONE) == Err(Errno::EINTR) {}
    let mut events = ends.iter().filter_map(PollFd::revents);
    events.any(|events| events.contains(PollFlags::POLLHUP))
}
