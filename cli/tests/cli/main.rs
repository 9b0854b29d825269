//! The real binary, run as users run it.

mod asm;
mod battle;
mod bench;
mod class;
#[cfg(unix)]
mod crashes;
mod customs;
mod evolve;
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
mod roster;
mod rules;
mod sampling;
mod sandbox;
mod score;
mod scoring;
#[cfg(unix)]
mod secrets;
mod site;
mod store;
mod strangers;
mod student;
mod tournament;
mod tune;
#[cfg(unix)]
mod watch;
