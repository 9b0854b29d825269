//! What `score` prints.

use std::fmt::Display;
use std::io::{self, Write};

use ferromars_asm::text::{self, clipped};
use ferromars_league::Skipped;
use ferromars_league::report::{Benchmark, Candidate, Comparison, Group, Opponent, Place, Results};
use serde::Serialize;

use crate::output::{Report, Table, standings, with_margin};

/// With more opponents than this, only the groups and the extremes are listed.
const MOST_LISTED: usize = 40;
const EXTREMES: usize = 5;

#[derive(Serialize)]
pub struct ScoreReport {
    #[serde(flatten)]
    pub benchmark: Benchmark,
    #[serde(skip)]
    pub lists_all: bool,
}

impl Report for ScoreReport {
    fn rows(&self) -> &[impl Serialize] {
        &self.benchmark.warriors
    }

    fn skipped(&self) -> &[Skipped] {
        &self.benchmark.skipped
    }

    fn write_table(&self, out: &mut dyn Write) -> io::Result<()> {
        let benchmark = &self.benchmark;
        let count = benchmark.opponents().len();
        let is_abridged = count > MOST_LISTED && !self.lists_all;
        for candidate in &benchmark.warriors {
            let table = if is_abridged {
                abridged_table(candidate)
            } else {
                full_table(candidate)
            };
            writeln!(
                out,
                "{}\n{}\n",
                printable(&candidate.identity.file),
                table.table
            )?;
        }
        if is_abridged {
            writeln!(out, "`--all` lists all {count} opponents.\n")?;
        }
        if benchmark.header.placements.is_some() {
            writeln!(
                out,
                "To replay a match, give `watch` the same options, its two files and `--placements own`.\n"
            )?;
        }

        writeln!(out, "{}\n", benchmark.summary())?;
        writeln!(out, "{}", standings::table(&benchmark.ranking))?;
        standings::write_absent(out, &benchmark.skipped)?;
        for standing in &benchmark.ranking {
            if let Some(place) = benchmark.warriors[standing.entrant].place {
                writeln!(
                    out,
                    "\n{} {}.",
                    printable(&standing.identity.file),
                    place_in_words(place)
                )?;
            }
        }
        if let Some(comparison) = &benchmark.comparison {
            let margin = benchmark
                .header
                .sampling
                .and_then(|sampling| sampling.margin);
            writeln!(out, "\n{}", comparison_in_words(comparison, margin))?;
        }
        Ok(())
    }
}

fn printable(text: &str) -> String {
    text::printable(text.as_bytes())
}

/// A line for each opponent, under its group if it has one.
fn full_table(candidate: &Candidate) -> OpponentTable {
    let mut table = OpponentTable::new(candidate);
    for opponent in candidate
        .opponents
        .iter()
        .filter(|opponent| opponent.group.is_none())
    {
        table.add_opponent("", opponent);
    }
    for group in &candidate.groups {
        table.add_group(group);
        for opponent in &candidate.opponents {
            if opponent.group.as_ref() == Some(&group.group) {
                table.add_opponent("  ", opponent);
            }
        }
    }
    table
}

/// The groups, and the few opponents that the candidate does best and worst against.
fn abridged_table(candidate: &Candidate) -> OpponentTable {
    let mut table = OpponentTable::new(candidate);
    for group in &candidate.groups {
        table.add_group(group);
    }
    let mut by_score: Vec<_> = candidate.opponents.iter().collect();
    by_score.sort_by(|a, b| b.score.total_cmp(&a.score));
    let best = &by_score[..EXTREMES];
    let worst = &by_score[by_score.len() - EXTREMES..];
    for (heading, opponents) in [("Best against", best), ("Worst against", worst)] {
        table.table.row(&[&heading]);
        for opponent in opponents {
            table.add_opponent("  ", opponent);
        }
    }
    table
}

struct OpponentTable {
    table: Table,
    /// What lines an opponent's score up under a group's, to the left of its margin.
    padding: &'static str,
}

impl OpponentTable {
    fn new(candidate: &Candidate) -> Self {
        let has_margins = candidate
            .groups
            .iter()
            .any(|group| group.scored.margin.is_some());
        let headings = ["Against", ">Wins", ">Ties", ">Losses", ">Score", "File"];
        Self {
            table: Table::new(&headings),
            padding: if has_margins { "      " } else { "" },
        }
    }

    fn add_group(&mut self, Group { group, scored, .. }: &Group) {
        let score = with_margin(scored.score, scored.margin);
        self.add(&format!("{group}/"), scored.results, &score, &[]);
    }

    fn add_opponent(&mut self, indent: &str, opponent: &Opponent) {
        let name = format!("{indent}{}", clipped(&opponent.name));
        let score = format!("{:.1}{}", opponent.score, self.padding);
        self.add(&name, opponent.results, &score, &[&opponent.file]);
    }

    fn add(&mut self, name: &str, results: Results, score: &str, rest: &[&dyn Display]) {
        let first: [&dyn Display; 5] =
            [&name, &results.wins, &results.ties, &results.losses, &score];
        self.table.row(&[&first, rest].concat());
    }
}

fn place_in_words(place: Place) -> String {
    let rank = format!("would rank {} of {}", place.rank, place.last_rank);
    if place.best_rank == place.worst_rank {
        return rank;
    }
    format!(
        "{rank}: at best {}, at worst {}",
        place.best_rank, place.worst_rank
    )
}

/// `margin` is the least difference that a sequential test was to look for.
fn comparison_in_words(comparison: &Comparison, margin: Option<f64>) -> String {
    let verdict = match (comparison.verdict, margin) {
        _ if comparison.significant => "it is really better".into(),
        _ if comparison.margin == Some(0.0) && comparison.difference == 0.0 => {
            "they are exactly equal".into()
        }
        (Some("level"), Some(margin)) => {
            format!("no file is better than the rest by as much as {margin}")
        }
        (Some(_), _) => "it is too soon to say".into(),
        (None, _) => "that could be chance".into(),
    };
    let best = printable(&comparison.best);
    let next = printable(&comparison.next);
    let lead = with_margin(comparison.difference, comparison.margin);
    format!("{best} leads {next} by {lead}: {verdict}.")
}
