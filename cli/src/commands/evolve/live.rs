//! Showing an evolution as it goes: a picture for a terminal, and JSON lines for a pipe.

use std::io::{self, IsTerminal};

use anyhow::Result;
use ferromars_league::export;
use ferromars_search::{Evolver, Search};
use ratatui::crossterm::terminal;
use serde::Serialize;

use super::picture;
use super::report::EvolveReport;
use crate::options::RunOptions;
use crate::output::{self, Progress, Report};

/// A pipe gets a line for each such share of the search, so that a long one fills no disk.
const SHARE_PER_LINE: f64 = 0.005;

pub struct Live {
    /// It is hidden unless standard error is a terminal.
    screen: Progress,
    /// The share of the search at which the next JSON line is due, if there are any.
    next_line: Option<f64>,
}

#[derive(Serialize)]
struct Line<T> {
    event: &'static str,
    #[serde(flatten)]
    body: T,
}

fn print_line(event: &'static str, body: impl Serialize) -> Result<()> {
    output::print(|out| export::write_json(out, &Line { event, body }))
}

impl Live {
    pub fn new(run: &RunOptions) -> Self {
        let streams = run.format.is_none() && !io::stdout().is_terminal();
        let screen = Progress::for_picture();
        screen.show("sizing up the opponents".into());
        Self {
            screen,
            next_line: streams.then_some(0.0),
        }
    }

    pub fn show(&mut self, search: &Search<Evolver>) -> Result<()> {
        let Some(leader) = search.leader() else {
            return Ok(());
        };
        let progress = search.progress();
        if !self.screen.is_hidden() {
            let code = search.breed().code(leader);
            let size = terminal::size().unwrap_or((80, 24));
            self.screen
                .show(picture::draw(&progress, search.curve(), &code, size));
        }
        if self.next_line.is_some_and(|due| progress.done >= due) {
            self.next_line = Some(progress.done + SHARE_PER_LINE);
            match print_line("progress", progress) {
                // The reader may have left, as `head` does, but the winner's file is still wanted.
                Err(error) if crate::failure::is_closed_pipe(&error) => {}
                printed => printed?,
            }
        }
        Ok(())
    }

    pub fn clear(&self) {
        self.screen.clear();
    }

    /// Prints the result, as the last of the JSON lines if there were any.
    pub fn conclude(&self, report: &EvolveReport, run: &RunOptions) -> Result<()> {
        match self.next_line {
            Some(_) => print_line("result", report.titled(run)),
            None => report.print(run),
        }
    }
}
