//! Two games of Linux inter-process communication, on small safe wrappers of the kernel's objects.
//!
//! [`sys`] is the library. The games' own modules are public only so that their binaries, tests and
//! benchmarks can reach them, and may change in any release.
#![cfg(target_os = "linux")]
#![deny(missing_docs)]

#[doc(hidden)]
#[forbid(unsafe_code)]
pub mod goldchase;
mod random;
pub mod sys;
#[doc(hidden)]
#[forbid(unsafe_code)]
pub mod tictactoe;

use std::fmt::Display;
use std::io::{self, Write};

/// Says something on standard error, in one write so that processes cannot mix their lines.
fn say(message: impl Display) {
    let line = ferromars_text::printable(message.to_string().as_bytes()) + "\n";
    // With standard error gone, there is nobody left to tell.
    _ = io::stderr().write_all(line.as_bytes());
}
