//! Ctrl-C, for runs that can end early with what they have.

use std::io;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use ferromars_engine::job::Monitor;

/// A monitor that cancels its run at Ctrl-C, or when the program is told to end or loses its
/// terminal. A second Ctrl-C ends the program. The other two often come twice by themselves.
pub struct Interrupt(Arc<AtomicBool>);

impl Interrupt {
    pub fn listen() -> io::Result<Self> {
        let flag = Arc::new(AtomicBool::new(false));
        raise_on_signals(flag.clone())?;
        Ok(Self(flag))
    }
}

#[cfg(unix)]
fn raise_on_signals(flag: Arc<AtomicBool>) -> io::Result<()> {
    use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM};

    signal_hook::flag::register_conditional_default(SIGINT, flag.clone())?;
    signal_hook::flag::register(SIGINT, flag.clone())?;
    signal_hook::flag::register(SIGTERM, flag.clone())?;
    if !is_under_nohup() {
        signal_hook::flag::register(SIGHUP, flag)?;
    }
    Ok(())
}

/// Windows ends a program whose window is closed as soon as its handler returns. Tokio's never does,
/// which leaves five seconds to finish in.
#[cfg(windows)]
fn raise_on_signals(flag: Arc<AtomicBool>) -> io::Result<()> {
    let runtime = tokio::runtime::Builder::new_current_thread().build()?;
    let mut ctrl_c = tokio::signal::windows::ctrl_c()?;
    let mut ctrl_break = tokio::signal::windows::ctrl_break()?;
    let mut closing = tokio::signal::windows::ctrl_close()?;
    let listen = async move {
        loop {
            let is_ctrl_c = tokio::select! {
                _ = ctrl_c.recv() => true,
                _ = ctrl_break.recv() => false,
                _ = closing.recv() => false,
            };
            let was_raised = flag.swap(true, Ordering::Relaxed);
            if is_ctrl_c && was_raised {
                std::process::exit(130);
            }
        }
    };
    std::thread::spawn(move || runtime.block_on(listen));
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
