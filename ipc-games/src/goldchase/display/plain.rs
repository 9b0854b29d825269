//! The display for pipes, which lets a script play. It prints each thing when it changes.

use std::io;
use std::os::fd::AsFd;

use super::{Display, View};
use crate::goldchase::dialog::{Dialog, HELP};
use crate::goldchase::map::{Board, WALL};
use crate::sys::{self, Signals, Wait};

pub struct Plain {
    board: Option<Board>,
    dialog: Option<Dialog>,
    /// Only to see that one is waiting. The session reads it.
    ending: Signals,
}

impl Plain {
    pub fn new() -> io::Result<Self> {
        Ok(Self {
            board: None,
            dialog: None,
            ending: Signals::block(Signals::heeded())?,
        })
    }

    /// Writes as fast as the reader reads, but gives way to a signal that asks the game to end.
    fn write(&self, bytes: &[u8]) -> io::Result<()> {
        let out = io::stdout();
        let waits = [
            Wait::Writable(out.as_fd()),
            Wait::Readable(self.ending.as_fd()),
        ];
        let mut rest = bytes;
        while !rest.is_empty() {
            if !sys::poll(&waits, None)?[0] {
                return Err(io::ErrorKind::Interrupted.into());
            }
            // A pipe that is writable takes this much without blocking.
            let part = &rest[..rest.len().min(libc::PIPE_BUF)];
            rest = &rest[nix::unistd::write(&out, part)?..];
        }
        Ok(())
    }
}

impl Display for Plain {
    /// Scripts count the lines of standard output, so news goes beside it.
    fn mention(&mut self, item: &str) {
        if super::has_room(io::stderr()) {
            crate::say(item);
        }
    }

    fn draw(&mut self, view: &View) -> io::Result<()> {
        let board = &view.snapshot.board;
        let mut text = String::new();
        if self.board.as_ref() != Some(board) {
            text += &format!("map: you are player {}\n", view.slot + 1);
            for row in board.squares.chunks(board.columns) {
                for &flags in row {
                    text.push(if flags & WALL == 0 {
                        super::paint::symbol(flags)
                    } else {
                        '*'
                    });
                }
                text.push('\n');
            }
        }
        match view
            .dialog
            .filter(|&dialog| Some(dialog) != self.dialog.as_ref())
        {
            Some(Dialog::Notice(notice)) => text += &format!("notice: {notice}\n"),
            Some(&Dialog::Picker(bits)) => {
                text += &format!("player? {}\n", super::paint::numbers(bits).join(" "))
            }
            Some(Dialog::Prompt(_, typed)) => text += &format!("text: {typed}\n"),
            Some(Dialog::Help) => text.extend(HELP.map(|line| format!("help: {line}\n"))),
            None => {}
        }
        self.board = Some(board.clone());
        self.dialog = view.dialog.cloned();
        self.write(text.as_bytes())
    }
}
