//! The real binary, run as users run it.

mod asm;
mod battle;
mod bench;
mod hill;
mod manual;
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
