//! What the `hill` commands print, besides standings.

use std::io::{self, Write};

use ferromars_asm::text::{self, clipped};
use ferromars_league::hill::{Challenge, Event, Intake, Reception, Upgrade};
use ferromars_league::report::Identity;
use serde::Serialize;

use crate::output::{Report, Table};

impl Report for Challenge {
    fn rows(&self) -> &[impl Serialize] {
        self.round_robin.rows()
    }

    fn write_table(&self, out: &mut dyn Write) -> io::Result<()> {
        let mut table = Table::new(&["Against", ">Wins", ">Ties", ">Losses"]);
        for (opponent, results) in &self.results {
            table.row(&[
                &opponent.label(),
                &results.wins,
                &results.ties,
                &results.losses,
            ]);
        }
        writeln!(out, "{table}\n")?;
        self.round_robin.write_table(out)?;
        writeln!(out, "\n{}.", text::printable(fate(self).as_bytes()))?;
        if self.dry_run {
            writeln!(out, "That was a dry run, so the hill is as it was.")?;
        }
        Ok(())
    }
}

/// `Ember enters at rank 1, and pushes off Mote`
pub fn fate(challenge: &Challenge) -> String {
    let name = challenge.challenger.label();
    let [fails, enters, pushes] = if challenge.dry_run {
        ["would not make", "would enter", "push"]
    } else {
        ["did not make", "enters", "pushes"]
    };
    if !challenge.entered {
        return format!("{name} {fails} the hill");
    }
    let mut words = format!("{name} {enters} at rank {}", challenge.rank);
    if !challenge.replaced.is_empty() {
        let replaced: Vec<_> = challenge.replaced.iter().map(Identity::label).collect();
        words += &format!(", in place of {}", replaced.join(", "));
    }
    if let Some(loser) = &challenge.pushed_off {
        words += &format!(", and {pushes} off {}", loser.label());
    }
    words
}

#[derive(Serialize)]
pub struct History<'a> {
    pub history: &'a [Event],
}

impl Report for History<'_> {
    fn rows(&self) -> &[impl Serialize] {
        self.history
    }

    fn write_table(&self, out: &mut dyn Write) -> io::Result<()> {
        let mut table = Table::new(&["Date", "Warrior", "Player", ">Rank", ">Score", "Outcome"]);
        for event in self.history {
            let [warrior, player] = [&event.warrior, &event.player]
                .map(|name| clipped(name.as_deref().unwrap_or_default()));
            let rank = event.rank.map(|rank| rank.to_string()).unwrap_or_default();
            let score = event
                .score
                .map(|score| format!("{score:.1}"))
                .unwrap_or_default();
            table.row(&[
                &event.date,
                &warrior,
                &player,
                &rank,
                &score,
                &event.outcome(),
            ]);
        }
        writeln!(out, "{table}")
    }
}

impl Report for Upgrade {
    fn rows(&self) -> &[impl Serialize] {
        self.standings.rows()
    }

    fn write_table(&self, out: &mut dyn Write) -> io::Result<()> {
        self.standings.write_table(out)?;
        writeln!(out)?;
        if self.changes.is_empty() {
            writeln!(out, "The hill is up to date, and nothing has changed.")?;
        }
        for change in &self.changes {
            writeln!(out, "{}", text::printable(change.as_bytes()))?;
        }
        Ok(())
    }
}

impl Report for Intake {
    fn rows(&self) -> &[impl Serialize] {
        &self.submissions
    }

    fn write_table(&self, out: &mut dyn Write) -> io::Result<()> {
        let mut table = Table::new(&["Player", "File", "Outcome"]);
        for receipt in &self.submissions {
            let rank = receipt.rank.unwrap_or_default();
            let outcome = match receipt.outcome {
                Reception::Entered => format!("enters at rank {rank}"),
                Reception::Failed => "does not make the hill".into(),
                Reception::Trial => format!("would have rank {rank}"),
                Reception::Unchanged => "unchanged".into(),
                Reception::Refused => receipt.reason.clone().unwrap_or_default(),
            };
            let player = clipped(receipt.player.as_deref().unwrap_or_default());
            table.row(&[&player, &receipt.file, &outcome]);
        }
        writeln!(out, "{table}\n")?;
        self.standings.write_table(out)
    }
}
