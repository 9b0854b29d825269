//! What `battle` prints.

use std::fmt::Display;
use std::io::{self, Write};

use ferromars_engine::Outcomes;
use serde::Serialize;

use super::detail::{Game, Halts, reason_name};
use crate::entrants::Entrant;
use crate::output::standings::Results;
use crate::output::{Header, Identity, Report, Table};

#[derive(Clone, Copy, Default, Serialize)]
pub struct WinsBy {
    pub last_alive: u64,
    pub most_cells: u64,
}

#[derive(Serialize)]
struct Row {
    #[serde(flatten)]
    identity: Identity,
    #[serde(flatten)]
    results: Results,
    points: u64,
    #[serde(skip_serializing_if = "Option::is_none")]
    wins_by: Option<WinsBy>,
    #[serde(skip_serializing_if = "Option::is_none")]
    halts: Option<Halts>,
}

#[derive(Serialize)]
pub struct BattleReport {
    #[serde(flatten)]
    header: Header,
    warriors: Vec<Row>,
    #[serde(skip_serializing_if = "Option::is_none")]
    games: Option<Vec<Game>>,
}

impl BattleReport {
    /// `wins_by` is given on the RVM, and `games` with `--detail`.
    pub fn new(
        header: Header,
        entrants: &[Entrant],
        outcomes: &Outcomes,
        wins_by: Option<Vec<WinsBy>>,
        games: Option<Vec<Game>>,
    ) -> Self {
        let row = |(seat, entrant): (usize, &Entrant)| {
            let tally = outcomes.tally(seat);
            let wins_by = wins_by.as_ref().map(|seats| seats[seat]);
            let halts = wins_by.and(games.as_ref()).map(|games| {
                let mut total = Halts::default();
                for (&cause, count) in games.iter().flat_map(|game| &game.halts[seat].0) {
                    *total.0.entry(cause).or_default() += count;
                }
                total
            });
            Row {
                identity: entrant.into(),
                results: tally.into(),
                points: tally.points,
                wins_by,
                halts,
            }
        };
        Self {
            header,
            warriors: entrants.iter().enumerate().map(row).collect(),
            games,
        }
    }

    fn name(&self, seat: usize) -> String {
        let name = &self.warriors[seat].identity.name;
        let is_shared = self
            .warriors
            .iter()
            .filter(|row| row.identity.name == *name)
            .count()
            > 1;
        if is_shared {
            format!("{} ({})", Table::clipped(name), seat + 1)
        } else {
            Table::clipped(name)
        }
    }

    fn games_table(&self, games: &[Game]) -> Table {
        let on_rvm = self.warriors[0].wins_by.is_some();
        let mut table = Table::new(match on_rvm {
            true => &[">Round", "RVM:address", ">Ticks", "Cells", "Result"],
            false => &[">Round", "Positions", ">Cycles", "First", "Result"],
        });
        for (game, round) in games.iter().zip(1..) {
            let verdict = game.winner.map_or(
                if game.scorers == [false] {
                    "dies"
                } else {
                    "tie"
                }
                .into(),
                |seat| self.name(seat) + " wins",
            );
            let result = joined(
                [verdict]
                    .into_iter()
                    .chain(game.reason.map(|reason| in_words(reason_name(reason)))),
                ": ",
            );
            let place = |(seat, address)| {
                game.rvms
                    .get(seat)
                    .map_or(format!("{address}"), |rvm| format!("{rvm}:{address}"))
            };
            let extra = game
                .first
                .map_or(joined(&game.cells, " "), |seat| self.name(seat));
            table.row(&[
                &round,
                &joined(game.positions.iter().enumerate().map(place), " "),
                &game.cycles,
                &extra,
                &result,
            ]);
        }
        table
    }
}

fn joined(items: impl IntoIterator<Item = impl Display>, separator: &str) -> String {
    items
        .into_iter()
        .map(|item| item.to_string())
        .collect::<Vec<_>>()
        .join(separator)
}

fn in_words(key: &str) -> String {
    key.replace('_', " ")
}

/// `3 last alive, 1 most cells`
fn breakdown<'a>(counts: impl IntoIterator<Item = (&'a str, u64)>) -> String {
    joined(
        counts
            .into_iter()
            .filter(|&(_, count)| count > 0)
            .map(|(key, count)| format!("{count} {}", in_words(key))),
        ", ",
    )
}

impl Report for BattleReport {
    fn rows(&self) -> &[impl Serialize] {
        &self.warriors
    }

    fn write_table(&self, out: &mut dyn Write) -> io::Result<()> {
        writeln!(out, "{}\n", self.header)?;
        if let Some(games) = &self.games {
            writeln!(out, "{}\n", self.games_table(games))?;
        }
        let mut headings = vec!["Name", "Author", ">Wins", ">Ties", ">Losses", ">Points"];
        headings.extend(self.warriors[0].wins_by.map(|_| "Won by"));
        headings.extend(
            self.warriors[0]
                .halts
                .as_ref()
                .map(|_| "Processes halted by"),
        );
        let mut table = Table::new(&headings);
        for (
            seat,
            Row {
                identity,
                results,
                points,
                wins_by,
                halts,
            },
        ) in self.warriors.iter().enumerate()
        {
            let won_by = breakdown(
                wins_by
                    .iter()
                    .flat_map(|by| [("last_alive", by.last_alive), ("most_cells", by.most_cells)]),
            );
            let halted_by = breakdown(
                halts
                    .iter()
                    .flat_map(|halts| &halts.0)
                    .map(|(cause, &count)| (cause.name(), count)),
            );
            let (name, author) = (self.name(seat), Table::clipped(&identity.author));
            let cells: [&dyn Display; 8] = [
                &name,
                &author,
                &results.wins,
                &results.ties,
                &results.losses,
                points,
                &won_by,
                &halted_by,
            ];
            table.row(&cells[..headings.len()]);
        }
        writeln!(out, "{table}")
    }
}
