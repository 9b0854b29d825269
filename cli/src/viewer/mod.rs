//! The screen of `ferromars watch`.
//!
//! The [`Debugger`] knows the round. The [`Viewer`] adds what the person has chosen: `keys` changes
//! that, `motion` moves time at their pace, and `draw` shows it all.

mod draw;
#[cfg_attr(not(unix), path = "no_job.rs")]
mod job;
mod keys;
mod motion;
mod pace;
mod terminal;

use std::io;

use anstream::{AutoStream, ColorChoice};
use anyhow::{Result, anyhow};
use ferromars_asm::{Assembly, text};
use ferromars_debugger::{Cursor, Debugger, Error, Focus, Snapshot};
use ferromars_engine::Place;
use ferromars_league::{Entry, Setup};
pub use terminal::show;

use self::pace::{Motion, Pace};
use crate::failure::usage;

/// What covers the screen.
#[derive(Clone, PartialEq)]
enum Overlay {
    Help,
    /// All of one player's state.
    Details,
    Error(String),
}

/// What a line that is being typed is for.
#[derive(Clone, Copy)]
enum Question {
    Cycle,
    Cursor,
    Breakpoint,
}

/// How an RVM's words are shown.
#[derive(Clone, Copy, PartialEq)]
enum Notation {
    Both,
    Disassembly,
    Hex,
}

/// How the values in registers are shown.
#[derive(Clone, Copy, PartialEq)]
enum Radix {
    Decimal,
    Hex,
    Instruction,
}

pub struct Viewer {
    debugger: Debugger,
    /// With `seats`, what is needed to load the files again.
    setup: Setup,
    seats: Vec<Entry>,
    motion: Motion,
    pace: Pace,
    cursor: Cursor,
    notation: Notation,
    radix: Radix,
    /// Whether the map shows only the cursor's RVM.
    is_zoomed: bool,
    has_colour: bool,
    overlay: Option<Overlay>,
    typing: Option<(Question, String)>,
    /// Shown in place of the keys, until the next key.
    message: Option<String>,
    /// Where the map was last drawn.
    tiles: Vec<Tile>,
}

/// Loads every seat, or gives the first error, laid out for the screen.
fn assemble(setup: &Setup, seats: &[Entry]) -> Result<Vec<Assembly>, String> {
    let mut players = Vec::new();
    for (seat, entry) in seats.iter().enumerate() {
        let loaded = entry.load(&setup.loader_for(seat, seats.len()));
        let mut assembly =
            loaded.map_err(|error| error.first_error().render(&entry.file(), false))?;
        assembly.warrior = entry.enter(assembly.clone()).warrior;
        players.push(assembly);
    }
    Ok(players)
}

/// Names the file that an error is about.
fn explain(error: Error, seats: &[Entry]) -> String {
    match error {
        Error::Engine(ferromars_engine::Error::Warrior { index, reason }) => {
            format!("{}: {reason}", text::printable_path(&seats[index].path))
        }
        other => other.to_string(),
    }
}

impl Viewer {
    /// Shows round number `round`, from 0, paused at its start.
    pub fn new(setup: Setup, seats: Vec<Entry>, round: u32) -> Result<Self> {
        let players = assemble(&setup, &seats).map_err(|error| anyhow!(error))?;
        let debugger = match Debugger::new(setup.contest().clone(), players, round) {
            Ok(debugger) => debugger,
            Err(error @ Error::CoreTooLarge) => return Err(usage(error)),
            Err(error) => return Err(anyhow!(explain(error, &seats))),
        };
        let mut viewer = Self {
            debugger,
            setup,
            seats,
            motion: Motion::Paused,
            pace: Pace::default(),
            cursor: Cursor::default(),
            notation: Notation::Both,
            radix: Radix::Decimal,
            is_zoomed: false,
            has_colour: AutoStream::choice(&io::stdout()) != ColorChoice::Never,
            overlay: None,
            typing: None,
            message: None,
            tiles: Vec::new(),
        };
        viewer.track();
        Ok(viewer)
    }

    pub fn toggle_breakpoint(&mut self, target: &str) -> Result<(), Error> {
        let is_set = self
            .debugger
            .toggle_breakpoint(target, self.cursor.place.space)?;
        let change = if is_set { "set" } else { "cleared" };
        self.message = Some(format!("Breakpoint {change} at {target}"));
        Ok(())
    }

    fn now(&self) -> &Snapshot {
        self.debugger.now()
    }

    fn go_to_round(&mut self, round: u32) {
        let restarted = self.debugger.restart(round);
        self.after_restart(restarted.map_err(|error| explain(error, &self.seats)));
    }

    fn reload(&mut self) {
        let reloaded = assemble(&self.setup, &self.seats).and_then(|players| {
            self.debugger
                .reload(players)
                .map_err(|error| explain(error, &self.seats))
        });
        if reloaded.is_ok() {
            self.message = Some("Reloaded".into());
        }
        self.after_restart(reloaded);
    }

    fn after_restart(&mut self, outcome: Result<(), String>) {
        match outcome {
            Ok(()) => {
                self.motion = Motion::Paused;
                self.cursor.focus = Focus::Player;
            }
            Err(error) => self.overlay = Some(Overlay::Error(error)),
        }
    }

    fn track(&mut self) {
        self.cursor.track(self.debugger.now());
    }

    fn fix_cursor(&mut self, place: Place) {
        self.cursor.fix(self.debugger.now(), place);
    }
}

/// Where one space is drawn.
struct Tile {
    space: usize,
    area: ratatui::layout::Rect,
    /// The cells that one character stands for.
    scale: usize,
}
