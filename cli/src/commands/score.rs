//! `ferromars score`

use std::io::{self, Write};
use std::path::PathBuf;

use anyhow::Result;
use ferromars_asm::text::{self, clipped};
use ferromars_league::html::Page;
use ferromars_league::report::{Benchmark, Candidate, Comparison, Opponent, Results};
use ferromars_league::{Entry, Setup, entrants};
use serde::Serialize;

use crate::options::{KeepOptions, MatchOptions, RunOptions};
use crate::output::{Report, Table, standings, with_margin};
use crate::{loading, running};

#[derive(clap::Args)]
pub struct Arguments {
    /// The warriors to score
    #[arg(value_name = "FILE", required = true)]
    files: Vec<PathBuf>,
    /// An opponent, or a folder of them; may be repeated [default: the built-in corpus]
    #[arg(long, value_name = "PATH")]
    against: Vec<PathBuf>,
    #[command(flatten)]
    run: RunOptions,
    #[command(flatten)]
    keep: KeepOptions,
    #[command(flatten)]
    matches: MatchOptions,
}

pub fn run(arguments: &Arguments) -> Result<()> {
    let Arguments {
        files,
        against,
        run,
        keep,
        matches,
    } = arguments;
    let options = matches.to_options()?;
    let own = entrants::search(&Entry::all(files), options.machine)?;
    let theirs = entrants::search(&Entry::all(against), options.machine)?;
    let inputs = [own.as_slice(), &theirs].concat();
    let setup = Setup::from_options(&options, &inputs, 2)?;
    keep.check(&inputs)?;
    run.start_threads()?;

    let candidates = loading::load_all(&own, |_| setup.loader().clone())?;
    let opponents = loading::load_opponents(&setup, &theirs)?;
    let contest = setup.contest();
    let report = running::follow(contest, keep.db.as_deref(), |schedule| {
        Benchmark::play(contest, schedule, &candidates, opponents, against)
    })?;
    report.print_with_page(run.format, keep.html.as_deref(), Page::of_benchmark)
}

impl Report for Benchmark {
    fn rows(&self) -> &[impl Serialize] {
        &self.warriors
    }

    fn write_table(&self, out: &mut dyn Write) -> io::Result<()> {
        for candidate in &self.warriors {
            writeln!(out, "{}", printable(&candidate.identity.file))?;
            writeln!(out, "{}\n", opponents_table(candidate))?;
        }
        writeln!(out, "{}\n", self.summary())?;
        writeln!(out, "{}", standings::table(&self.ranking))?;
        if let Some(comparison) = &self.comparison {
            writeln!(out, "\n{}", comparison_in_words(comparison))?;
        }
        Ok(())
    }
}

fn printable(text: &str) -> String {
    text::printable(text.as_bytes())
}

/// A line for each opponent, under its group if it has one.
fn opponents_table(candidate: &Candidate) -> Table {
    let mut table = Table::new(&["Against", ">Wins", ">Ties", ">Losses", ">Score", "File"]);
    let mut add = |name: &str, results: Results, score: String, file: &str| {
        table.row(&[
            &name,
            &results.wins,
            &results.ties,
            &results.losses,
            &score,
            &file,
        ]);
    };
    let in_group = |group: Option<&String>| {
        let is_member = |opponent: &&Opponent| opponent.group.as_ref() == group;
        candidate
            .opponents
            .iter()
            .filter(is_member)
            .collect::<Vec<_>>()
    };
    for opponent in in_group(None) {
        let score = format!("{:.1}", opponent.score);
        add(
            &clipped(&opponent.name),
            opponent.results,
            score,
            &opponent.file,
        );
    }
    for group in &candidate.groups {
        let scored = group.scored;
        add(
            &format!("{}/", group.group),
            scored.results,
            with_margin(scored.score, scored.margin),
            "",
        );
        // This lines the opponents' scores up under the group's, to the left of its margin.
        let padding = if scored.margin.is_some() {
            "      "
        } else {
            ""
        };
        for opponent in in_group(Some(&group.group)) {
            let name = format!("  {}", clipped(&opponent.name));
            let score = format!("{:.1}{padding}", opponent.score);
            add(&name, opponent.results, score, &opponent.file);
        }
    }
    table
}

fn comparison_in_words(comparison: &Comparison) -> String {
    let verdict = if comparison.significant {
        "it is really better"
    } else if comparison.margin == Some(0.0) {
        "they are exactly equal"
    } else {
        "that could be chance"
    };
    let best = printable(&comparison.best);
    let next = printable(&comparison.next);
    let lead = with_margin(comparison.difference, comparison.margin);
    format!("{best} leads {next} by {lead}: {verdict}.")
}
