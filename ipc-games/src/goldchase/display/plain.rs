//! The display for pipes, which lets a script play. It prints each thing when it changes.

use std::io::{self, Write};

use super::{Display, View};
use crate::goldchase::dialog::Dialog;
use crate::goldchase::map::{Board, WALL};

#[derive(Default)]
pub struct Plain {
    board: Option<Board>,
    dialog: Option<Dialog>,
}

impl Display for Plain {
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
            None => {}
        }
        self.board = Some(board.clone());
        self.dialog = view.dialog.cloned();
        io::stdout().write_all(text.as_bytes())
    }
}
