//! Showing the game: on a terminal, or as plain text to a pipe.

mod paint;
mod plain;
mod terminal;

use std::io::{self, IsTerminal};

use super::dialog::Dialog;
use super::player::Snapshot;

/// All that one player is shown.
pub struct View<'a> {
    pub snapshot: &'a Snapshot,
    pub slot: usize,
    pub dialog: Option<&'a Dialog>,
    pub is_held_up: bool,
}

pub trait Display {
    fn draw(&mut self, view: &View) -> io::Result<()>;

    /// The characters that fit in a prompt.
    fn room_for_text(&self) -> usize {
        usize::MAX
    }

    /// Gives the terminal back to the shell.
    fn release(&mut self) {}

    /// Whether the terminal is another job's, so that taking it would stop this one.
    fn is_in_background(&self) -> bool {
        false
    }

    /// Takes the terminal, and assumes nothing of what is on it.
    fn acquire(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// It shows nothing until it is [acquired](Display::acquire).
pub fn open() -> io::Result<Box<dyn Display>> {
    Ok(if io::stdout().is_terminal() {
        Box::new(terminal::Terminal::new())
    } else {
        Box::new(plain::Plain::new()?)
    })
}
