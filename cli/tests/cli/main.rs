//! The real binary, run as users run it.

mod asm;
mod battle;
mod bench;
mod folders;
mod hill;
#[cfg(target_os = "linux")]
mod jobs;
mod manual;
mod misfits;
#[cfg(unix)]
mod outputs;
mod pmars;
mod released;
mod sampling;
mod sandbox;
mod score;
mod store;
mod strangers;
mod tournament;
mod tune;
#[cfg(unix)]
mod watch;
