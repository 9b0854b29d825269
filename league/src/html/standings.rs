//! One self-contained page, with sortable standings and a heat map.

use std::path::Path;

use ferromars_asm::text::counted;
use ferromars_engine::Tally;
use ferromars_engine::scoring::Score;
use ferromars_engine::scoring::statistics::TOP_SCORE;
use maud::{Markup, PreEscaped, html};

use super::{frame, plain, sorting};
use crate::report::{Benchmark, RoundRobin, Standing};
use crate::{Result, Skipped, file};

/// The most warriors in a round robin's heat map, which is then 25 MB of the page.
const MOST_MAPPED: usize = 2500;

/// A report, ready to be written as HTML.
pub struct Page<'a> {
    title: &'a str,
    summary: String,
    standings: &'a [Standing],
    skipped: &'a [Skipped],
    /// The heat map's columns, unless they are the standings again.
    opponents: Option<Vec<&'a str>>,
    /// In a site, the page of each of the standings, and the way to the other pages.
    pub(super) links: Vec<String>,
    pub(super) navigation: Markup,
    /// In a site, what it says below the summary.
    pub(super) notice: Markup,
    /// The heat map, with a row for each of this many of the standings.
    cells: Vec<Cell>,
    mapped: usize,
}

/// A match's wins and ties, in halves of a percent.
type Cell = [u8; 2];
const NO_MATCH: Cell = [0xff; 2];

fn cell(results: Tally) -> Cell {
    let [wins, ties, _] = results.percentages();
    [wins, ties].map(|percent| (2.0 * percent).round() as u8)
}

/// A match's score, on the colour of its lead.
fn plain_cell(cell: Cell) -> Markup {
    let [wins, ties] = cell.map(|halves| f64::from(halves) / 2.0);
    let lead = 2.0 * wins + ties - 100.0;
    let colour = if lead > 0.0 {
        "33 102 172"
    } else {
        "178 24 43"
    };
    let style = format!("background:rgb({colour}/{:.0}%)", 0.6 * lead.abs());
    html! { @if cell == NO_MATCH { td {} } @else {
        td.number style=(style) { (format!("{:.0}", 3.0 * wins + ties)) }
    } }
}

/// The ends of a score's 95% confidence interval.
fn interval(standing: &Standing) -> [f64; 2] {
    let score = standing.score.mean;
    let margin = standing.score.margin.unwrap_or(0.0);
    [(score - margin).max(0.0), (score + margin).min(TOP_SCORE)]
}

impl<'a> Page<'a> {
    /// The page of a tournament or a hill.
    pub fn of_round_robin(title: &'a str, report: &'a RoundRobin) -> Self {
        let count = report.standings.len();
        let mut row_of = vec![0; count];
        for (row, standing) in report.standings.iter().enumerate() {
            row_of[standing.entrant] = row;
        }
        let mapped = count.min(MOST_MAPPED);
        let mut cells = vec![NO_MATCH; mapped * mapped];
        for (entrant, opponent, results) in report.matches.from_both_sides() {
            let [row, column] = [row_of[entrant], row_of[opponent]];
            if row < mapped && column < mapped {
                cells[row * mapped + column] = cell(results);
            }
        }
        let summary = format!("{}: {}", counted(count, "warrior"), report.header);
        Self {
            title,
            summary,
            standings: &report.standings,
            skipped: &report.skipped,
            links: Vec::new(),
            navigation: Markup::default(),
            notice: Markup::default(),
            opponents: None,
            cells,
            mapped,
        }
    }

    /// The page of some candidates' scores.
    pub fn of_benchmark(title: &'a str, report: &'a Benchmark) -> Self {
        let mut cells = Vec::new();
        for standing in &report.ranking {
            let opponents = &report.warriors[standing.entrant].opponents;
            cells.extend(opponents.iter().map(|it| cell(it.score.results())));
        }
        let opponents = report
            .opponents()
            .iter()
            .map(|opponent| opponent.name.as_str());
        Self {
            title,
            summary: report.summary(),
            standings: &report.ranking,
            skipped: &report.skipped,
            links: Vec::new(),
            navigation: Markup::default(),
            notice: Markup::default(),
            opponents: Some(opponents.collect()),
            cells,
            mapped: report.ranking.len(),
        }
    }

    /// Writes it whole, or not at all.
    ///
    /// # Errors
    /// If the file cannot be written.
    pub fn write(&self, path: &Path) -> Result<()> {
        file::write(path, self.render().as_bytes())
    }

    pub(super) fn render(&self) -> String {
        let body = html! {
            (self.navigation)
            h1 { (plain(self.title)) }
            p { (self.summary) }
            (self.notice)
            h2 { "Standings" }
            @if self.standings.is_empty() { p #matrix { "There are no warriors yet." } } @else {
                p {
                    "A score is points per 100 rounds. Its bar is the 95% confidence interval. "
                    span.scripted { "Click a heading to sort, or a row to find it in the heat map." }
                }
                input.scripted #filter type="search" placeholder="Filter by name, author or file" aria-label="Filter";
                div.scroll { (self.table()) }
            }
            @if !self.skipped.is_empty() {
                h2 { (counted(self.skipped.len(), "file")) " skipped" }
                ul #skipped { @for skipped in self.skipped {
                    li {
                        @if let Some(player) = &skipped.player { (plain(player)) ", " }
                        b { (plain(&skipped.file)) } ": " (plain(&skipped.reason))
                    }
                } }
            }
            @if !self.standings.is_empty() {
                (self.heat_map())
                (sorting())
                script { (PreEscaped(include_str!("page.js"))) }
            }
        };
        frame(self.title, &body)
    }

    fn heat_map(&self) -> Markup {
        let cells = hex::encode(self.cells.as_flattened());
        html! {
            h2 #matrix { "Who beats whom" }
            p {
                "Each row is a warrior, and each column an opponent. "
                span.wins { "Blue" } " is a match that it wins, "
                span.losses { "red" } " one that it loses, and pale is even or tied."
                @if self.mapped < self.standings.len() { " Only the best " (self.mapped) " are shown." }
            }
            label #zoom hidden { input type="checkbox"; " Zoom in, to label every row" }
            p.scripted #readout { "Point at a cell." }
            div.scripted #window tabindex="0" { div #extent {
                canvas #map data-rows=(self.mapped) data-cells=(cells) role="img" aria-label="Heat map of all matches" {}
            } }
            @if let Some(opponents) = &self.opponents {
                ol #opponents hidden { @for name in opponents { li { (plain(name)) } } }
            }
            noscript { style { ".scripted { display: none; }" } (self.plain_heat_map()) }
        }
    }

    /// The heat map as a table, if it is of a round robin that is small enough.
    fn plain_heat_map(&self) -> Markup {
        const MOST: usize = 50;
        if self.opponents.is_some() || self.mapped > MOST {
            return html! { p { "This heat map needs JavaScript." } };
        }
        html! { div.scroll { table.map {
            thead { tr { th {} @for standing in self.standings { th.number { (standing.rank) } } } }
            tbody { @for (standing, cells) in self.standings.iter().zip(self.cells.chunks(self.mapped)) { tr {
                td.name { (standing.rank) ". " (plain(&standing.identity.label())) }
                @for &cell in cells { (plain_cell(cell)) }
            } } }
        } } }
    }

    fn table(&self) -> Markup {
        let intervals = || self.standings.iter().map(interval);
        let lowest = intervals().map(|[low, _]| low).fold(TOP_SCORE, f64::min);
        let highest = intervals()
            .map(|[_, high]| high)
            .fold(lowest + 1.0, f64::max);
        let percent_along = |score: f64| 100.0 * (score - lowest) / (highest - lowest);
        let has_players = self
            .standings
            .iter()
            .any(|standing| standing.identity.player.is_some());
        let has_ages = self.standings.iter().any(|standing| standing.age.is_some());
        html! {
            table.sortable #standings {
                thead { tr {
                    th.number { button { "#" } }
                    th { button { (if has_players { "Player" } else { "Name" }) } }
                    th.number { button { "Score" } }
                    th.number { button { "±" } }
                    th { button { (if has_players { "Warrior" } else { "Author" }) } }
                    th.axis { span { (format!("{lowest:.0}")) } span { (format!("{highest:.0}")) } }
                    @for heading in ["Win%", "Tie%", "Loss%"] { th.number { button { (heading) } } }
                    @if has_ages { th.number { button { "Age" } } }
                    @if self.links.is_empty() { th { button { "File" } } }
                } }
                tbody { @for (index, standing) in self.standings.iter().enumerate() {
                    (row(standing, has_players, self.links.get(index), percent_along))
                } }
            }
        }
    }
}

/// `percent_along` says how far along the column of bars a score lies.
fn row(
    standing: &Standing,
    has_players: bool,
    link: Option<&String>,
    percent_along: impl Fn(f64) -> f64,
) -> Markup {
    let Standing {
        rank,
        identity,
        score,
        age,
        ..
    } = standing;
    let [low, high] = interval(standing).map(&percent_along);
    let margin = score.margin.map(Score::rounded_margin);
    let [first, second] = identity.columns(has_players).map(|text| plain(&text));
    html! {
        tr data-label=(plain(&identity.label())) {
            td.number { (rank) }
            td.name title=(first) { @if let Some(link) = link { a href=(link) { (first) } } @else { (first) } }
            td.number { (format!("{:.1}", score.mean)) }
            td.number { @if let Some(margin) = margin { (format!("{margin:.1}")) } }
            td { (second) }
            td { div.bar {
                i style=(format!("left:{low:.2}%;width:{:.2}%", high - low)) {}
                b style=(format!("left:{:.2}%", percent_along(score.mean))) {}
            } }
            @for share in score.results().percentages() { td.number { (format!("{share:.1}")) } }
            @if let Some(age) = age { td.number { (age) } }
            // A site's readers have no use for a file's name, which may hold a student's number.
            @if link.is_none() { td.file title=(plain(&identity.file)) { (plain(&identity.file)) } }
        }
    }
}
