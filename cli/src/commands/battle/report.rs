//! What `battle` prints.

use std::fmt::Display;
use std::io::{self, Write};

use ferromars_asm::text::clipped;
use ferromars_engine::rvm::Reason;
use ferromars_league::Skipped;
use ferromars_league::report::{Battle, BattleRow, Game};
use serde::Serialize;

use crate::output::{Report, Table, standings};

impl Report for Battle {
    fn rows(&self) -> &[impl Serialize] {
        &self.warriors
    }

    fn skipped(&self) -> &[Skipped] {
        self.skipped.as_deref().unwrap_or_default()
    }

    fn write_table(&self, out: &mut dyn Write) -> io::Result<()> {
        let names = names(&self.warriors);
        writeln!(out, "{}\n", self.header)?;
        if let Some(games) = &self.games {
            writeln!(out, "{}\n", games_table(games, &names))?;
        }
        writeln!(out, "{}", warriors_table(&self.warriors, &names))?;
        standings::write_absent(out, self.skipped())
    }
}

/// Each warrior's name, with its seat if another has the same.
fn names(rows: &[BattleRow]) -> Vec<String> {
    let mut names = Vec::new();
    for (seat, row) in (1..).zip(rows) {
        let name = &row.identity.name;
        let namesakes = rows.iter().filter(|other| other.identity.name == *name);
        let suffix = if namesakes.count() > 1 {
            format!(" ({seat})")
        } else {
            String::new()
        };
        names.push(clipped(name) + &suffix);
    }
    names
}

fn games_table(games: &[Game], names: &[String]) -> Table {
    let mut table = if games.iter().any(|game| game.first.is_some()) {
        Table::new(&[">Round", "Positions", ">Cycles", "First", "Result"])
    } else {
        Table::new(&[">Round", "RVM:address", ">Ticks", "Cells", "Result"])
    };
    for game in games {
        let mut places = Vec::new();
        for (seat, address) in game.positions.iter().enumerate() {
            places.push(match game.rvms.get(seat) {
                Some(rvm) => format!("{rvm}:{address}"),
                None => address.to_string(),
            });
        }
        let first_or_cells = match game.first {
            Some(seat) => names[seat].clone(),
            None => game
                .cells
                .iter()
                .map(u32::to_string)
                .collect::<Vec<_>>()
                .join(" "),
        };
        table.row(&[
            &game.round,
            &places.join(" "),
            &game.cycles,
            &first_or_cells,
            &result(game, names),
        ]);
    }
    table
}

/// `Radar wins: last alive`
fn result(game: &Game, names: &[String]) -> String {
    let verdict = match game.winner {
        Some(seat) => format!("{} wins", names[seat]),
        None if game.has_scorer => "tie".into(),
        None => "dies".into(),
    };
    match game.reason {
        Some(reason) => format!("{verdict}: {}", in_words(reason)),
        None => verdict,
    }
}

fn warriors_table(rows: &[BattleRow], names: &[String]) -> Table {
    let has_players = rows.iter().any(|row| row.identity.player.is_some());
    let [first, second] = standings::name_headings(has_players);
    let mut headings = vec![">#", first, second, ">Wins", ">Ties", ">Losses", ">Points"];
    if rows[0].wins_by.is_some() {
        headings.push("Won by");
    }
    if rows[0].halts.is_some() {
        headings.push("Processes halted by");
    }
    let shown = usize::from(rows[0].rank.is_none())..headings.len();
    let mut table = Table::new(&headings[shown.clone()]);
    let mut best_first: Vec<_> = rows.iter().zip(names).collect();
    best_first.sort_by_key(|(row, _)| row.rank);
    for (row, name) in best_first {
        let [first, second] = row.identity.columns(has_players).map(|text| clipped(&text));
        let wins_by = row.wins_by.unwrap_or_default();
        let won_by = breakdown([
            (Reason::LastAlive.name(), wins_by.last_alive),
            (Reason::MostCells.name(), wins_by.most_cells),
            (Reason::Forfeit.name(), wins_by.forfeit),
        ]);
        let halts = row.halts.iter().flat_map(|halts| &halts.0);
        let halted_by = breakdown(halts.map(|(cause, &count)| (cause.name(), count)));
        let cells: [&dyn Display; 9] = [
            &row.rank.unwrap_or_default(),
            if first == clipped(&row.identity.name) {
                name
            } else {
                &first
            },
            &second,
            &row.results.wins,
            &row.results.ties,
            &row.results.losses,
            &row.points,
            &won_by,
            &halted_by,
        ];
        table.row(&cells[shown.clone()]);
    }
    table
}

/// `3 last alive, 1 most cells`
fn breakdown<'a>(counts: impl IntoIterator<Item = (&'a str, u64)>) -> String {
    let mut parts = Vec::new();
    for (key, count) in counts {
        if count > 0 {
            parts.push(format!("{count} {}", in_words(key)));
        }
    }
    parts.join(", ")
}

fn in_words(key: &str) -> String {
    key.replace('_', " ")
}
