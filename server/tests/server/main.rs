//! The real server, over real connections.

mod challenges;
#[cfg(target_os = "linux")]
mod crashes;
mod harness;
mod keeping;
mod limits;
mod secrets;
