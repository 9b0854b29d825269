//! Everything that the commands print or write.

mod data;
pub mod file;
pub mod html;
pub mod messages;
mod progress;
pub mod standings;
mod table;

use std::io::{self, BufWriter, IsTerminal, Write};

use anyhow::{Context, Result};
pub use data::{Header, Identity, write_json};
use ferromars_asm::{Warrior, text};
pub use progress::Progress;
use serde::Serialize;
pub use table::{Table, counted, with_margin};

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
            Format::Json => data::write_json(out, self),
            Format::Csv => data::write_csv(out, self.rows()),
        })
    }
}

/// Output that other programs read keeps names as they are, unless it goes to a terminal.
pub fn safe_on_a_terminal(warrior: Warrior) -> Warrior {
    if !io::stdout().is_terminal() {
        return warrior;
    }
    let [name, author] = [warrior.name(), warrior.author()].map(text::printable);
    warrior.named(name.as_bytes(), author.as_bytes())
}

/// Writes to standard output, and fails if not all of it gets there.
pub fn print(write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<()> {
    let mut out = BufWriter::new(io::stdout().lock());
    write(&mut out)
        .and_then(|()| out.flush())
        .context("cannot write to standard output")
}
