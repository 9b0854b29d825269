//! Ctrl-C, for runs that can end early with what they have.

use std::io;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use ferromars_engine::job::Monitor;
use signal_hook::consts::{SIGINT, SIGTERM};

/// A monitor that cancels its run at Ctrl-C, or when the program is told to end or loses its
/// terminal. A second Ctrl-C ends the program. The other two often come twice by themselves.
pub struct Interrupt(Arc<AtomicBool>);

impl Interrupt {
    pub fn listen() -> io::Result<Self> {
        let flag = Arc::new(AtomicBool::new(false));
        signal_hook::flag::register_conditional_default(SIGINT, flag.clone())?;
        signal_hook::flag::register(SIGINT, flag.clone())?;
        signal_hook::flag::register(SIGTERM, flag.clone())?;
        #[cfg(unix)]
        if !is_under_nohup() {
            signal_hook::flag::register(signal_hook::consts::SIGHUP, flag.clone())?;
        }
        #[cfg(windows)]
        {
            signal_hook::flag::register(signal_hook::consts::SIGBREAK, flag.clone())?;
            listen_for_closing(flag.clone())?;
        }
        Ok(Self(flag))
    }
}

/// Windows ends a program whose window is closed as soon as its handler returns. Tokio's never does,
/// which leaves five seconds to finish in.
#[cfg(windows)]
fn listen_for_closing(flag: Arc<AtomicBool>) -> io::Result<()> {
    let runtime = tokio::runtime::Builder::new_current_thread().build()?;
    let mut closing = tokio::signal::windows::ctrl_close()?;
    std::thread::spawn(move || {
        runtime.block_on(closing.recv());
        flag.store(true, Ordering::Relaxed);
    });
    Ok(())
}

/// Whether hang-ups are to be ignored. A handler would undo that.
#[cfg(target_os = "linux")]
fn is_under_nohup() -> bool {
    let status = std::fs::read_to_string("/proc/self/status").unwrap_or_default();
    let ignored = status.lines().find_map(|line| line.strip_prefix("SigIgn:"));
    // The lowest bit of the mask is SIGHUP's.
    let mask = ignored.and_then(|mask| u128::from_str_radix(mask.trim(), 16).ok());
    mask.is_none_or(|mask| mask & 1 == 1)
}

/// Only unsafe code could ask, but `nohup` never leaves standard error on a terminal.
#[cfg(all(unix, not(target_os = "linux")))]
fn is_under_nohup() -> bool {
    !io::IsTerminal::is_terminal(&io::stderr())
}

impl Monitor for Interrupt {
    fn is_cancelled(&self) -> bool {
        self.0.load(Ordering::Relaxed)
    }
}
