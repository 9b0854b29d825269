//! Showing the game: on a terminal, or as plain text to a pipe.

mod paint;
mod plain;
mod terminal;

use std::io::{self, IsTerminal};
use std::os::fd::AsFd;
use std::time::Duration;

use super::dialog::Dialog;
use super::news::News;
use super::player::Snapshot;
use crate::sys::{self, Wait};

/// All that one player is shown.
pub struct View<'a> {
    pub snapshot: &'a Snapshot,
    pub slot: usize,
    pub dialog: Option<&'a Dialog>,
    pub news: &'a News,
    pub is_held_up: bool,
    /// Not once this player has left, and is only reading the last notices.
    pub is_playing: bool,
}

pub trait Display {
    fn draw(&mut self, view: &View) -> io::Result<()>;

    /// Is told each item of news once, for a display that does not draw it.
    fn mention(&mut self, _item: &str) {}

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

/// Whether a line can be written without waiting for its reader.
pub fn has_room(stream: impl AsFd) -> bool {
    let ready = sys::poll(&[Wait::Writable(stream.as_fd())], Some(Duration::ZERO));
    ready.is_ok_and(|ready| ready[0])
}
