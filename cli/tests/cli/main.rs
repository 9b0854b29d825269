//! The real binary, run as users run it.

mod asm;
mod battle;
mod bench;
mod blame;
mod class;
mod crashes;
mod dcorewars;
mod download;
mod evolve;
mod evolve_own;
mod explain;
mod folders;
mod hill;
mod hill_corrections;
mod hill_policy;
#[cfg(unix)]
mod hill_secrets;
mod manual;
#[cfg(unix)]
mod outputs;
mod pmars;
mod reading;
mod released;
mod roster;
mod rules;
mod sampling;
mod sandbox;
mod score;
mod scoring;
mod site;
mod store;
mod tournament;
mod tune;
#[cfg(unix)]
mod watch;
#[cfg(target_os = "linux")]
mod watch_signals;
#[cfg(windows)]
mod windows;
mod wrong_files;
