//! The real binary, run as users run it.

mod asm;
mod battle;
mod bench;
mod pmars;
mod sandbox;
mod tournament;
#[cfg(unix)]
mod watch;
