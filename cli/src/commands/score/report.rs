//! What `score` prints.

use std::io::{self, Write};

use ferromars_asm::text::clipped;
use ferromars_engine::scoring::{Rank, Score, Verdict};
use ferromars_league::Skipped;
use ferromars_league::report::{Benchmark, Candidate, Comparison, Opponent};
use serde::Serialize;

use super::versions;
use crate::output::{Report, Table, printable, standings};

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
        let are_versions =
            (2..=versions::MOST).contains(&benchmark.warriors.len()) && !self.lists_all;
        if are_versions {
            writeln!(
                out,
                "{}\n\n{}",
                versions::table(benchmark),
                versions::LEGEND
            )?;
        }
        for candidate in benchmark.warriors.iter().filter(|_| !are_versions) {
            let table = if is_abridged {
                abridged_table(candidate)
            } else {
                full_table(candidate)
            };
            writeln!(out, "{}\n{}\n", printable(&candidate.identity.file), table)?;
        }
        if is_abridged || are_versions {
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
            if let Some(place) = benchmark.warriors[standing.entrant].rank {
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

const HEADINGS: [&str; 6] = ["Against", ">Wins", ">Ties", ">Losses", ">Score", "File"];

/// A line for each opponent, under its group if it has one.
fn full_table(candidate: &Candidate) -> Table {
    let mut table = Table::new(&HEADINGS);
    let members = |group| {
        candidate
            .opponents
            .iter()
            .filter(move |it| it.group.as_ref().or(it.strategy.as_ref()) == group)
    };
    members(None).for_each(|opponent| add_opponent(&mut table, "", opponent));
    for (label, group) in candidate.labelled_groups() {
        add_row(&mut table, &label, &group.score, "");
        members(Some(&group.group)).for_each(|opponent| add_opponent(&mut table, "  ", opponent));
    }
    table
}

/// The groups, and the few opponents that the candidate surely does best and worst against.
fn abridged_table(candidate: &Candidate) -> Table {
    let mut table = Table::new(&HEADINGS);
    for (label, group) in candidate.labelled_groups() {
        add_row(&mut table, &label, &group.score, "");
    }
    for (heading, sign) in [("Best against", 1.0), ("Worst against", -1.0)] {
        // How far the near end of its interval is from the candidate's score.
        let distance = |Opponent { score, .. }: &Opponent| {
            sign * (score.mean - candidate.score.mean) - score.margin.unwrap_or(f64::INFINITY)
        };
        let mut sure: Vec<_> = candidate
            .opponents
            .iter()
            .filter(|it| distance(it) > 0.0)
            .collect();
        sure.sort_by(|a, b| distance(b).total_cmp(&distance(a)));
        table.row(&[&heading]);
        if sure.is_empty() {
            table.row(&[&"  none that these rounds can tell"]);
        }
        for opponent in sure.into_iter().take(EXTREMES) {
            add_opponent(&mut table, "  ", opponent);
        }
    }
    table
}

fn add_opponent(table: &mut Table, indent: &str, opponent: &Opponent) {
    let name = format!("{indent}{}", clipped(&opponent.name));
    add_row(table, &name, &opponent.score, &opponent.file);
}

fn add_row(table: &mut Table, name: &str, score: &Score, file: &str) {
    let results = score.results();
    table.row(&[
        &name,
        &results.wins,
        &results.ties,
        &results.losses,
        score,
        &file,
    ]);
}

fn place_in_words(place: Rank) -> String {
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
        (Some(Verdict::Level), Some(margin)) => {
            format!("no file is better than the rest by as much as {margin}")
        }
        (Some(_), _) => "it is too soon to say".into(),
        (None, _) => "that could be chance".into(),
    };
    let best = printable(&comparison.best);
    let next = printable(&comparison.next);
    let lead = Score::new(comparison.difference, comparison.margin);
    format!("{best} leads {next} by {lead}: {verdict}.")
}
