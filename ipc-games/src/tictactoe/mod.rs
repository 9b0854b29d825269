//! Tic-tac-toe between a parent and three children, over pipes.

pub mod board;
mod child;
mod parent;
pub mod policy;
mod report;
mod wire;

use std::process::ExitCode;

use clap::Parser;

use self::policy::Goal;

/// A parent process plays tic-tac-toe against three children at once, over pipes.
///
/// Each child moves at random, and writes its matches to ch1games, ch2games or ch3games in the
/// current folder.
#[derive(Parser)]
#[command(name = "tictactoe", version)]
#[command(after_help = "Example:\n  tictactoe --stdout --matches 2 --seed 1")]
struct Options {
    /// What the parent plays for
    #[arg(long, value_enum, default_value_t)]
    goal: Goal,
    /// The matches that each child plays
    #[arg(long, value_name = "N", default_value_t = 10)]
    matches: u32,
    /// Seed the children's moves, to repeat a run
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    /// Write no files: each player prints the reports of its own moves
    #[arg(long)]
    stdout: bool,
}

/// A reason for a player to stop that needs no message.
#[derive(Debug, thiserror::Error)]
enum Stop {
    #[error("interrupted by {0}")]
    Signal(crate::sys::Signal),
    #[error("standard output is closed")]
    NoReader,
    #[error("the other player is gone")]
    Abandoned,
}

impl Stop {
    fn exit_code(&self) -> u8 {
        match *self {
            Self::Signal(signal) => 128 + signal as u8,
            Self::NoReader => 0,
            Self::Abandoned => 1,
        }
    }
}

/// The exit code for a player's error, which is reported unless it is a [`Stop`].
fn fail(player: &str, error: &anyhow::Error) -> u8 {
    error
        .downcast_ref()
        .map(Stop::exit_code)
        .unwrap_or_else(|| {
            crate::say(format_args!("tictactoe: {player}: {error:#}"));
            1
        })
}

pub fn main() -> ExitCode {
    ExitCode::from(parent::run(&Options::parse()).unwrap_or_else(|error| fail("Parent", &error)))
}
