//! What a run of a class gives besides its standings: marks, feedback, and who has copied.

use std::io::{self, Write};
use std::path::Path;

use anyhow::Result;
use ferromars_asm::text::counted;
use ferromars_engine::Contest;
use ferromars_engine::job::Driver;
use ferromars_league::class::{Alike, Feedback};
use ferromars_league::players::Players;
use ferromars_league::report::{Identity, Standing};
use ferromars_league::{Entrant, Entry, Skipped, file};
use serde::Serialize;

use crate::failure::usage;
use crate::options::{ClassOptions, MarksOption};
use crate::output::{Report, messages, printable};
use crate::running::Follower;

impl MarksOption {
    /// Refuses, before any match is played, marks that could not be written.
    pub fn check(&self, players: Option<&Players>, inputs: &[Entry]) -> Result<()> {
        let Some(path) = &self.marks else {
            return Ok(());
        };
        let Some(roster) = players.and_then(Players::roster) else {
            return Err(usage(
                "--marks needs the roster's students to be those who are scored",
            ));
        };
        let mut inputs: Vec<&Path> = inputs.iter().map(Entry::as_ref).collect();
        inputs.push(&roster.path);
        Ok(file::check_destination_spares_sources(path, &inputs)?)
    }

    pub fn write(
        &self,
        players: Option<&Players>,
        title: Option<&str>,
        standings: &[Standing],
        skipped: &[Skipped],
    ) -> Result<()> {
        if let Some((path, roster)) = self.marks.as_ref().zip(players.and_then(Players::roster)) {
            roster.write_marks(path, title, standings, skipped)?;
        }
        Ok(())
    }
}

impl ClassOptions {
    /// Refuses, before any match is played, marks and pages that could not be written.
    pub fn check(&self, players: Option<&Players>, entries: &[Entry]) -> Result<()> {
        self.marks.check(players, entries)?;
        let Some(folder) = &self.feedback else {
            return Ok(());
        };
        if entries.iter().all(|entry| entry.name.is_none()) {
            return Err(usage(
                "--feedback needs players; name them with --roster or --players-by",
            ));
        }
        Ok(Feedback::check_folder(folder, entries)?)
    }

    pub fn write(&self, players: Option<&Players>, results: &Feedback) -> Result<()> {
        self.marks.write(
            players,
            results.title,
            results.standings,
            &results.class.skipped,
        )?;
        if let Some(folder) = &self.feedback {
            let follower = Follower::default();
            let pages = results.write(folder, &Driver::monitored(&follower))?;
            follower.progress.clear();
            let pages = counted(pages, "page");
            messages::note(format_args!(
                "wrote {pages} of feedback in {}",
                file::name(folder)
            ));
        }
        Ok(())
    }
}

/// A report, and the players whose programs are alike.
#[derive(Serialize)]
pub struct WithLikenesses<'a, R> {
    #[serde(flatten)]
    report: &'a R,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    alike: Vec<Alike>,
}

impl<'a, R> WithLikenesses<'a, R> {
    pub fn new(report: &'a R, entrants: &[Entrant], contest: &Contest) -> Self {
        let alike = Alike::among(entrants, contest);
        Self { report, alike }
    }
}

impl<R: Report> Report for WithLikenesses<'_, R> {
    fn rows(&self) -> &[impl Serialize] {
        self.report.rows()
    }

    fn skipped(&self) -> &[Skipped] {
        self.report.skipped()
    }

    fn write_table(&self, out: &mut dyn Write) -> io::Result<()> {
        self.report.write_table(out)?;
        if !self.alike.is_empty() {
            writeln!(out, "\nThe same program, but for names and registers:")?;
        }
        for Alike { warriors, built_in } in &self.alike {
            let mut names: Vec<_> = warriors.iter().map(Identity::label).collect();
            names.extend(built_in.iter().map(|file| format!("the built-in {file}")));
            writeln!(out, "  {}", printable(&names.join(", ")))?;
        }
        Ok(())
    }
}
