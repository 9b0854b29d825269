//! Versions of a warrior side by side.

use std::fmt::Display;

use ferromars_asm::text::clipped;
use ferromars_engine::scoring::Score;
use ferromars_league::report::{Benchmark, Candidate};

use crate::output::Table;

/// More columns than this would not fit on a screen.
pub const MOST: usize = 6;

pub const LEGEND: &str =
    "Each cell is win/tie/loss%, and then the first file's score, or another's lead over it.";

/// A row for each group of opponents and for all, and a column for each version.
pub fn table(benchmark: &Benchmark) -> Table {
    let versions = &benchmark.warriors;
    let heading = |version: &Candidate| format!(">{}", clipped(&version.identity.file));
    let headings: Vec<_> = versions.iter().map(heading).collect();
    let headings = ["Against"]
        .into_iter()
        .chain(headings.iter().map(String::as_str));
    let mut table = Table::new(&Vec::from_iter(headings));
    let mut add_row = |name: &str, cells: Vec<String>| {
        let cells = cells.iter().map(|cell| cell as &dyn Display);
        table.row(&Vec::from_iter(
            [&name as &dyn Display].into_iter().chain(cells),
        ));
    };
    for (index, (label, _)) in versions[0].labelled_groups().enumerate() {
        let groups = versions
            .iter()
            .filter_map(|it| it.labelled_groups().nth(index));
        add_row(
            &label,
            groups
                .map(|(_, group)| cell(group.score, group.lead))
                .collect(),
        );
    }
    add_row(
        "all",
        versions.iter().map(|it| cell(it.score, it.lead)).collect(),
    );
    table
}

fn cell(score: Score, lead: Option<Score>) -> String {
    let [wins, ties, losses] = score.results().percentages();
    let points = match lead {
        Some(lead) if lead.mean >= 0.0 => format!("+{lead}"),
        Some(lead) => lead.to_string(),
        None => score.to_string(),
    };
    format!("{wins:.0}/{ties:.0}/{losses:.0} {points:>11}")
}
