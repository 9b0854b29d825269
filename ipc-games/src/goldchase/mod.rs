//! GoldChase: up to five processes hunt for gold on one board in shared memory.
//!
//! From the bottom up: [`map`] and [`state`] are the rules, with no I/O; [`table`] lays them out in
//! the segment; [`lobby`] makes and removes games; [`player`] takes part in one; and `session`,
//! `dialog`, `news` and `display` face the person at the keyboard.

mod dialog;
mod display;
mod keys;
mod limits;
pub mod lobby;
pub mod mail;
pub mod map;
mod news;
pub mod player;
mod session;
pub mod state;
pub mod table;

use std::io::{self, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, Result};
use clap::{Parser, Subcommand};

use self::lobby::{GameName, Status};
use self::map::Map;
use crate::say;

/// Find the real gold among the fool's gold, and carry it off the edge of the map.
///
/// Run it in up to five terminals to play together.
#[derive(Parser)]
#[command(name = "goldchase", version, args_conflicts_with_subcommands = true)]
#[command(after_help = "Example:\n  goldchase --game friday")]
struct Options {
    /// The map of a new game [default: a built-in one]
    map: Option<PathBuf>,
    /// The game to start or join [default: default]
    #[arg(long, value_name = "NAME", global = true)]
    game: Option<GameName>,
    #[command(subcommand)]
    command: Option<Command>,
}

#[derive(Subcommand)]
enum Command {
    /// Show your games, live and dead
    #[command(after_help = "Example:\n  goldchase list")]
    List,
    /// Remove what is left of games whose players were all killed
    #[command(after_help = "Example:\n  goldchase clean --game friday")]
    Clean,
}

pub fn main() -> ExitCode {
    match run(Options::parse()) {
        Ok(code) => ExitCode::from(code),
        Err(error) => {
            say(format_args!("goldchase: {error:#}"));
            ExitCode::FAILURE
        }
    }
}

/// Gives the exit code.
fn run(Options { map, game, command }: Options) -> Result<u8> {
    if let Some(command) = command {
        survey(game, matches!(command, Command::Clean))?;
        return Ok(0);
    }
    let map = map.as_deref().map(Map::load).transpose()?;
    session::play(&game.unwrap_or_default(), map)
}

/// Says how each game stands, or `only` one, and if `cleans`, removes those that are dead.
fn survey(only: Option<GameName>, cleans: bool) -> Result<()> {
    let mut report = String::new();
    for name in only.map_or_else(GameName::all, |name| Ok(vec![name]))? {
        let status = match lobby::inspect(&name, cleans) {
            Ok(Status::Absent) => continue,
            Ok(Status::Live { players: 1 }) => "1 player".into(),
            Ok(Status::Live { players }) => format!("{players} players"),
            Ok(Status::Dead) if cleans => "removed".into(),
            Ok(Status::Dead) => "dead; `goldchase clean` removes it".into(),
            Err(error) => format!("{error:#}"),
        };
        report += &format!("{name}: {status}\n");
    }
    match io::stdout().write_all(if report.is_empty() {
        b"no games\n"
    } else {
        report.as_bytes()
    }) {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        outcome => outcome.context("cannot write to standard output"),
    }
}
