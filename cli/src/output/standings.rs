//! Rankings as tables.

use std::fmt::Display;
use std::io::{self, Write};

use ferromars_asm::text::{clipped, counted};
use ferromars_league::Skipped;
use ferromars_league::report::{RoundRobin, Standing};
use serde::Serialize;

use super::{Report, Table};

impl Report for RoundRobin {
    fn rows(&self) -> &[impl Serialize] {
        &self.standings
    }

    fn skipped(&self) -> &[Skipped] {
        &self.skipped
    }

    fn write_table(&self, out: &mut dyn Write) -> io::Result<()> {
        let warriors = counted(self.standings.len(), "warrior");
        let matches = counted(self.matches.count(), "match");
        writeln!(out, "{warriors}, {matches}: {}\n", self.header)?;
        writeln!(out, "{}", table(&self.standings))?;
        if !self.skipped.is_empty() {
            writeln!(out, "\n{} skipped", counted(self.skipped.len(), "file"))?;
        }
        write_absent(out, &self.skipped)
    }
}

/// Lists the skipped files that have a player.
pub fn write_absent(out: &mut dyn Write, skipped: &[Skipped]) -> io::Result<()> {
    if skipped.iter().all(|file| file.player.is_none()) {
        return Ok(());
    }
    let mut table = Table::new(&["Not playing", "File", "Reason"]);
    for Skipped {
        file,
        player,
        reason,
        ..
    } in skipped
    {
        if let Some(player) = player {
            table.row(&[&clipped(player), file, reason]);
        }
    }
    writeln!(out, "\n{table}")
}

/// The headings of a warrior's [two columns](ferromars_league::report::Identity::columns).
pub fn name_headings(has_players: bool) -> [&'static str; 2] {
    match has_players {
        true => ["Player", "Warrior"],
        false => ["Name", "Author"],
    }
}

pub fn table(standings: &[Standing]) -> Table {
    let has_players = standings
        .iter()
        .any(|standing| standing.identity.player.is_some());
    let [first, second] = name_headings(has_players);
    let mut headings = vec![">#", first, second, ">Score", ">Win%", ">Tie%", ">Loss%"];
    if standings.iter().any(|standing| standing.age.is_some()) {
        headings.push(">Age");
    }
    headings.push("File");

    let mut table = Table::new(&headings);
    for Standing {
        rank,
        identity,
        score,
        age,
        ..
    } in standings
    {
        let [name, author] = identity.columns(has_players).map(|text| clipped(&text));
        let [wins, ties, losses] = score
            .results()
            .percentages()
            .map(|share| format!("{share:.1}"));
        let mut cells: Vec<&dyn Display> = vec![rank, &name, &author, score, &wins, &ties, &losses];
        if let Some(age) = age {
            cells.push(age);
        }
        cells.push(&identity.file);
        table.row(&cells);
    }
    table
}
