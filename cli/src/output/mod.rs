//! Everything that the commands print.

pub mod messages;
mod progress;
pub mod standings;
mod table;

use std::io::{self, BufWriter, IsTerminal, Write};
use std::path::Path;

use anyhow::{Context, Result};
use ferromars_asm::{Warrior, text};
use ferromars_league::html::Page;
use ferromars_league::{Skipped, export};
pub use progress::Progress;
use serde::Serialize;
pub use table::Table;

use crate::options::{Format, RunOptions};

/// The results of a command, which serialize as its JSON object.
pub trait Report: Serialize {
    /// The list that is printed as CSV.
    fn rows(&self) -> &[impl Serialize];

    /// The results as people read them.
    fn write_table(&self, out: &mut dyn Write) -> io::Result<()>;

    /// The files that took no part. Those that have a player are listed in every format.
    fn skipped(&self) -> &[Skipped] {
        &[]
    }

    /// Its JSON object, with the title that the user gave it.
    fn titled<'a>(&'a self, run: &'a RunOptions) -> impl Serialize {
        Titled {
            title: run.title.as_deref(),
            report: self,
        }
    }

    fn print(&self, run: &RunOptions) -> Result<()> {
        let title = run.title.as_deref();
        print(|out| match run.format() {
            Format::Table => {
                if let Some(title) = title {
                    writeln!(out, "{}\n", text::printable(title.as_bytes()))?;
                }
                self.write_table(out)
            }
            Format::Json => export::write_json(out, &self.titled(run)),
            Format::Csv => {
                let rows = self.rows().iter().map(serde_json::to_value);
                let mut rows = rows.collect::<Result<Vec<_>, _>>()?;
                rows.extend(self.skipped().iter().filter_map(absent_row));
                export::write_csv(out, &rows)
            }
        })
    }

    /// Also writes a page, if a `path` is given. Results that took hours are printed even if that
    /// fails.
    fn print_with_page<'a>(
        &'a self,
        run: &RunOptions,
        path: Option<&Path>,
        page: impl FnOnce(&'a Self) -> Page<'a>,
    ) -> Result<()> {
        let written = path.map_or(Ok(()), |path| page(self).write(path));
        self.print(run)?;
        Ok(written?)
    }
}

#[derive(Serialize)]
struct Titled<'a, R: ?Sized> {
    #[serde(skip_serializing_if = "Option::is_none")]
    title: Option<&'a str>,
    #[serde(flatten)]
    report: &'a R,
}

fn absent_row(
    Skipped {
        file,
        player,
        reason,
        ..
    }: &Skipped,
) -> Option<serde_json::Value> {
    let player = player.as_ref()?;
    Some(serde_json::json!({"file": file, "name": player, "player": player, "skipped": reason}))
}

/// A name or a path, made safe to print.
pub fn printable(text: &str) -> String {
    text::printable(text.as_bytes())
}

/// Output that other programs read keeps names as they are, unless it goes to a terminal.
pub fn safe_on_a_terminal(warrior: Warrior) -> Warrior {
    if io::stdout().is_terminal() {
        warrior.printable()
    } else {
        warrior
    }
}

/// Writes to standard output, and fails if not all of it gets there.
pub fn print(write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<()> {
    let mut out = BufWriter::new(io::stdout().lock());
    write(&mut out)
        .and_then(|()| out.flush())
        .context("cannot write to standard output")
}
