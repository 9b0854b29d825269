//! Everything that the commands print.

pub mod messages;
mod progress;
pub mod standings;
mod table;

use std::io::{self, BufWriter, IsTerminal, Write};
use std::path::Path;

use anyhow::{Context, Result};
use ferromars_asm::Warrior;
use ferromars_league::export;
use ferromars_league::html::Page;
pub use progress::Progress;
use serde::Serialize;
pub use table::{Table, with_margin};

use crate::options::Format;

/// The results of a command, which serialize as its JSON object.
pub trait Report: Serialize {
    /// The list that is printed as CSV.
    fn rows(&self) -> &[impl Serialize];

    /// The results as people read them.
    fn write_table(&self, out: &mut dyn Write) -> io::Result<()>;

    fn print(&self, format: Format) -> Result<()> {
        print(|out| match format {
            Format::Table => self.write_table(out),
            Format::Json => export::write_json(out, self),
            Format::Csv => export::write_csv(out, self.rows()),
        })
    }

    /// Also writes a page, if a `path` is given. Results that took hours are printed even if that
    /// fails.
    fn print_with_page<'a>(
        &'a self,
        format: Format,
        path: Option<&Path>,
        page: impl FnOnce(&'a Self) -> Page<'a>,
    ) -> Result<()> {
        let written = path.map_or(Ok(()), |path| page(self).write(path));
        self.print(format)?;
        Ok(written?)
    }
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
