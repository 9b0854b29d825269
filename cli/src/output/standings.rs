//! The report of a round robin.

use std::fmt::Display;
use std::io::{self, Write};

use ferromars_engine::Tally;
use ferromars_engine::tournament::{Duel, Score};
use serde::Serialize;

use super::{Header, Identity, Report, Table, counted, with_margin};
use crate::entrants::{Entrant, Skipped};
use crate::matches::Played;

#[derive(Clone, Copy, Serialize)]
pub struct Results {
    pub wins: u64,
    pub ties: u64,
    pub losses: u64,
}

impl From<Tally> for Results {
    fn from(
        Tally {
            wins, ties, losses, ..
        }: Tally,
    ) -> Self {
        Self { wins, ties, losses }
    }
}

impl Results {
    /// Wins, ties and losses as percentages.
    pub fn shares(self) -> [String; 3] {
        let rounds = (self.wins + self.ties + self.losses).max(1) as f64;
        [self.wins, self.ties, self.losses]
            .map(|count| format!("{:.1}", 100.0 * count as f64 / rounds))
    }
}

#[derive(Clone, Copy, Serialize)]
pub struct Scored {
    pub score: f64,
    pub margin: Option<f64>,
    #[serde(flatten)]
    pub results: Results,
}

impl From<Score> for Scored {
    fn from(score: Score) -> Self {
        Self {
            score: score.value(),
            margin: score.margin,
            results: score.tally.into(),
        }
    }
}

#[derive(Serialize)]
pub struct Standing {
    pub rank: usize,
    #[serde(flatten)]
    pub identity: Identity,
    #[serde(flatten)]
    pub scored: Scored,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub age: Option<u64>,
}

#[derive(Serialize)]
struct Match<'a> {
    a: &'a str,
    b: &'a str,
    #[serde(flatten)]
    results: Results,
}

#[derive(Serialize)]
pub struct RoundRobin<'a> {
    #[serde(flatten)]
    pub header: Header,
    pub standings: Vec<Standing>,
    matches: Vec<Match<'a>>,
    skipped: &'a [Skipped],
}

impl<'a> RoundRobin<'a> {
    pub fn new(
        header: Header,
        entrants: &'a [Entrant],
        Played { duels, ranking }: &Played,
        skipped: &'a [Skipped],
    ) -> Self {
        let standing = |(&(index, score), rank): (&(usize, Score), usize)| Standing {
            rank,
            identity: (&entrants[index]).into(),
            scored: score.into(),
            age: None,
        };
        let played = |duel: &Duel| {
            let [a, b] = duel.seats.map(|index| entrants[index].file.as_str());
            Match {
                a,
                b,
                results: duel.outcomes.tally(0).into(),
            }
        };
        Self {
            header,
            standings: ranking.iter().zip(1..).map(standing).collect(),
            matches: duels.iter().map(played).collect(),
            skipped,
        }
    }
}

impl Report for RoundRobin<'_> {
    fn rows(&self) -> &[impl Serialize] {
        &self.standings
    }

    fn write_table(&self, out: &mut dyn Write) -> io::Result<()> {
        let table = table(&self.standings);
        let (warriors, matches) = (
            counted(self.standings.len(), "warrior"),
            counted(self.matches.len(), "match"),
        );
        writeln!(out, "{warriors}, {matches}: {}\n\n{table}", self.header)?;
        if !self.skipped.is_empty() {
            writeln!(out, "\n{} skipped", counted(self.skipped.len(), "file"))?;
        }
        Ok(())
    }
}

pub fn table<'a>(standings: impl IntoIterator<Item = &'a Standing>) -> Table {
    let mut standings = standings.into_iter().peekable();
    let last = if standings.peek().is_some_and(|first| first.age.is_some()) {
        [">Age", "File"].as_slice()
    } else {
        &["File"]
    };
    let mut table = Table::new(
        &[
            &[">#", "Name", "Author", ">Score", ">Win%", ">Tie%", ">Loss%"],
            last,
        ]
        .concat(),
    );
    for Standing {
        rank,
        identity,
        scored,
        age,
    } in standings
    {
        let [wins, ties, losses] = scored.results.shares();
        let (name, author, score) = (
            Table::clipped(&identity.name),
            Table::clipped(&identity.author),
            with_margin(scored.score, scored.margin),
        );
        let mut cells: Vec<&dyn Display> =
            vec![rank, &name, &author, &score, &wins, &ties, &losses];
        cells.extend(age.as_ref().map(|age| age as &dyn Display));
        cells.push(&identity.file);
        table.row(&cells);
    }
    table
}
