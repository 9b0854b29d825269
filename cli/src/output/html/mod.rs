//! One self-contained page, with sortable standings and a heat map.
//!
//! Names reach the page only as escaped text, and its script only ever sets `textContent`.

use std::path::Path;

use anyhow::Result;
use ferromars_asm::text;
use maud::{DOCTYPE, Markup, PreEscaped, html};

use super::standings::{Results, RoundRobin, Standing};
use super::{counted, file};
use crate::matches::Played;
use crate::options::{KeepOptions, Seat};

pub struct Page<'a> {
    pub title: &'a str,
    pub summary: String,
    pub standings: Vec<&'a Standing>,
    /// The heat map's columns, unless they are the standings again.
    pub opponents: Option<Vec<&'a str>>,
    /// From [`encode`], a row for each of the standings.
    pub cells: String,
}

/// Four hex digits for each match: its wins and its ties, in halves of a percent. `ff` is no match.
pub fn encode(cells: impl Iterator<Item = Option<Results>>) -> String {
    let shares = |Results { wins, ties, losses }| {
        [wins, ties]
            .map(|count| (200.0 * count as f64 / (wins + ties + losses) as f64).round() as u8)
    };
    hex::encode(
        cells
            .flat_map(|cell| cell.map_or([0xff; 2], shares))
            .collect::<Vec<_>>(),
    )
}

pub fn check_destination(page: Option<&Path>, inputs: &[impl AsRef<Path>]) -> Result<()> {
    page.map_or(Ok(()), |page| {
        file::check_destination(page, inputs).and_then(|()| file::check_spares_sources(page))
    })
}

impl KeepOptions {
    /// Refuses, before any match is played, to write over an input or the store.
    pub fn check(&self, inputs: &[Seat]) -> Result<()> {
        let inputs: Vec<&Path> = inputs.iter().map(Seat::as_ref).collect();
        self.db
            .iter()
            .try_for_each(|store| file::check_destination(store, &inputs))?;
        check_destination(
            self.html.as_deref(),
            &[inputs, self.db.as_deref().into_iter().collect()].concat(),
        )
    }
}

pub fn write_round_robin(
    path: &Path,
    title: &str,
    report: &RoundRobin,
    Played { duels, ranking }: &Played,
) -> Result<()> {
    let count = ranking.len();
    let mut ranks = vec![0; count];
    ranking
        .iter()
        .enumerate()
        .for_each(|(rank, &(index, _))| ranks[index] = rank);
    let mut grid = vec![None; count * count];
    for (duel, seat) in duels.iter().flat_map(|duel| [(duel, 0), (duel, 1)]) {
        grid[ranks[duel.seats[seat]] * count + ranks[duel.seats[1 - seat]]] = Some(duel);
    }
    let results = grid.iter().enumerate().map(|(at, duel)| {
        duel.map(|duel| {
            duel.outcomes
                .tally(usize::from(ranks[duel.seats[0]] != at / count))
                .into()
        })
    });
    let summary = format!("{}: {}", counted(count, "warrior"), report.header);
    Page {
        title,
        summary,
        standings: report.standings.iter().collect(),
        opponents: None,
        cells: encode(results),
    }
    .write(path)
}

fn plain(text: &str) -> String {
    text::printable(text.trim().as_bytes())
}

impl Page<'_> {
    pub fn write(&self, path: &Path) -> Result<()> {
        let page = html! {
            (DOCTYPE)
            html lang="en" {
                head {
                    meta charset="utf-8";
                    meta name="viewport" content="width=device-width, initial-scale=1";
                    meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'; script-src 'unsafe-inline'";
                    title { (self.title) " · ferromars" }
                    style { (PreEscaped(include_str!("page.css"))) }
                }
                body {
                    h1 { (self.title) }
                    p { (self.summary) }
                    h2 { "Standings" }
                    p { "A score is points per 100 rounds. Its bar is the 95% confidence interval. Click a heading to sort, or a row to find it in the heat map." }
                    input #filter type="search" placeholder="Filter by name, author or file" aria-label="Filter";
                    div.scroll { (self.table()) }
                    h2 { "Who beats whom" }
                    p { "Each row is a warrior, and each column an opponent. " span.wins { "Blue" } " is a match that it wins, " span.losses { "red" } " one that it loses, and pale is even or tied." }
                    p #readout { "Point at a cell." }
                    canvas #map data-cells=(self.cells) role="img" aria-label="Heat map of all matches" {}
                    @if let Some(opponents) = &self.opponents {
                        ol #opponents hidden { @for name in opponents { li { (plain(name)) } } }
                    }
                    script { (PreEscaped(include_str!("page.js"))) }
                }
            }
        };
        file::write(path, page.into_string().as_bytes())
    }

    fn table(&self) -> Markup {
        let interval = |standing: &Standing| {
            [-1.0, 1.0].map(|sign| {
                (standing.scored.score + sign * standing.scored.margin.unwrap_or(0.0))
                    .clamp(0.0, 300.0)
            })
        };
        let lowest = self
            .standings
            .iter()
            .map(|standing| interval(standing)[0])
            .fold(300.0, f64::min);
        let highest = self
            .standings
            .iter()
            .map(|standing| interval(standing)[1])
            .fold(lowest + 1.0, f64::max);
        let percent = |score: f64| 100.0 * (score - lowest) / (highest - lowest);
        let has_ages = self.standings.iter().any(|standing| standing.age.is_some());
        html! {
            table #standings {
                thead { tr {
                    th.number { button { "#" } } th { button { "Name" } } th { button { "Author" } }
                    th.number { button { "Score" } } th.number { button { "±" } }
                    th.axis { span { (format!("{lowest:.0}")) } span { (format!("{highest:.0}")) } }
                    @for heading in ["Win%", "Tie%", "Loss%"].into_iter().chain(has_ages.then_some("Age")) { th.number { button { (heading) } } }
                    th { button { "File" } }
                } }
                tbody {
                    @for &standing in &self.standings {
                        @let (Standing { rank, identity, scored, age }, [low, high]) = (standing, interval(standing).map(percent));
                        tr {
                            td.number { (rank) } td { (plain(&identity.name)) } td { (plain(&identity.author)) }
                            td.number { (format!("{:.1}", scored.score)) }
                            td.number { @if let Some(margin) = scored.margin { (format!("{:.1}", (margin * 10.0).ceil() / 10.0)) } }
                            td { div.bar {
                                i style=(format!("left:{low:.2}%;width:{:.2}%", high - low)) {}
                                b style=(format!("left:{:.2}%", percent(scored.score))) {}
                            } }
                            @for share in scored.results.shares() { td.number { (share) } }
                            @if let Some(age) = age { td.number { (age) } }
                            td.file title=(plain(&identity.file)) { (plain(&identity.file)) }
                        }
                    }
                }
            }
        }
    }
}
