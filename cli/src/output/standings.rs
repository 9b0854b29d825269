//! Rankings as tables.

use std::fmt::Display;
use std::io::{self, Write};

use ferromars_asm::text::{clipped, counted};
use ferromars_league::report::{RoundRobin, Standing};
use serde::Serialize;

use super::{Report, Table, with_margin};

impl Report for RoundRobin {
    fn rows(&self) -> &[impl Serialize] {
        &self.standings
    }

    fn write_table(&self, out: &mut dyn Write) -> io::Result<()> {
        let warriors = counted(self.standings.len(), "warrior");
        let matches = counted(self.matches.count(), "match");
        writeln!(out, "{warriors}, {matches}: {}\n", self.header)?;
        writeln!(out, "{}", table(&self.standings))?;
        if self.header.placements.is_some() {
            writeln!(
                out,
                "\nTo replay a match, take its a, b and seed from `--format json`, and give \
                 `battle` or `watch` the same rules with: A B --seed SEED"
            )?;
        }
        if !self.skipped.is_empty() {
            writeln!(out, "\n{} skipped", counted(self.skipped.len(), "file"))?;
        }
        Ok(())
    }
}

pub fn table(standings: &[Standing]) -> Table {
    let mut headings = vec![">#", "Name", "Author", ">Score", ">Win%", ">Tie%", ">Loss%"];
    if standings.iter().any(|standing| standing.age.is_some()) {
        headings.push(">Age");
    }
    headings.push("File");

    let mut table = Table::new(&headings);
    for Standing {
        rank,
        identity,
        scored,
        age,
        ..
    } in standings
    {
        let name = clipped(&identity.name);
        let author = clipped(&identity.author);
        let score = with_margin(scored.score, scored.margin);
        let [wins, ties, losses] = scored
            .results
            .percentages()
            .map(|share| format!("{share:.1}"));
        let mut cells: Vec<&dyn Display> =
            vec![rank, &name, &author, &score, &wins, &ties, &losses];
        if let Some(age) = age {
            cells.push(age);
        }
        cells.push(&identity.file);
        table.row(&cells);
    }
    table
}
