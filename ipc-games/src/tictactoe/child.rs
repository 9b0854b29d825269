//! A child: it opens every match, and moves at random.

use std::fs::File;
use std::io::Write;

use anyhow::{Context, Result};

use super::board::{Board, Side};
use super::report::{self, report};
use super::wire::{self, Wire};
use crate::random::Random;
use crate::sys::{Semaphore, Signals};

/// Where a child's reports go.
pub enum Output<'a> {
    /// Both sides' moves go to its own file, which has this name.
    File(File, String),
    /// Its own moves go to standard output, under this semaphore.
    Shared(&'a Semaphore),
}

pub struct Child<'a> {
    pub number: usize,
    pub wire: Wire,
    pub output: Output<'a>,
    pub random: Random,
    pub signals: &'a Signals,
}

impl Child<'_> {
    pub fn play(mut self, matches: u32) -> Result<()> {
        for match_number in 1..=matches {
            let mut board = Board::default();
            while let Some((square, next)) = self.random.take(&mut board.moves().collect()) {
                // The report goes first, or the parent's reply could be printed before it.
                self.record(match_number, next)?;
                self.wire.send(square, next)?;
                board = next;
                if board.outcome().is_none() {
                    wire::wait(&[self.wire.has_mail()], self.signals)?;
                    board = self.wire.receive(board)?;
                    self.record(match_number, board)?;
                }
            }
        }
        Ok(())
    }

    fn record(&mut self, match_number: u32, board: Board) -> Result<()> {
        let text = report(self.number, match_number, board);
        match &mut self.output {
            Output::File(file, name) => file
                .write_all(text.as_bytes())
                .with_context(|| format!("cannot write {name}")),
            Output::Shared(turn) if board.to_move() == Side::Parent => {
                report::print(&text, turn, self.signals)
            }
            Output::Shared(_) => Ok(()),
        }
    }
}
