//! The page of why one warrior loses.

use std::path::Path;

use ferromars_debugger::analysis::{Distance, Ending};
use ferromars_engine::scoring::Score;
use ferromars_engine::scoring::statistics::TOP_SCORE;
use maud::{Markup, html};

use super::{frame, plain};
use crate::report::Explained;
use crate::{Result, file};

/// A chart's margins, and the size of what they enclose.
const LEFT: f64 = 34.0;
const TOP: f64 = 10.0;
const WIDTH: f64 = 560.0;
const HEIGHT: f64 = 160.0;

/// An explanation, ready to be written as HTML.
pub struct ExplanationPage<'a> {
    /// Its heading.
    pub title: &'a str,
    /// What it shows.
    pub report: &'a Explained,
}

fn percent(share: f64) -> String {
    format!("{share:.1}")
}

/// The lines and numbers of a vertical axis that runs from 0 to `top`.
fn grid(top: f64, lines: u32) -> Markup {
    html! { @for line in 0..=lines {
        @let share = f64::from(line) / f64::from(lines);
        @let y = TOP + HEIGHT * (1.0 - share);
        line x1=(LEFT) x2=(LEFT + WIDTH) y1=(y) y2=(y) {}
        text x=(LEFT - 7.0) y=(y + 4.0) text-anchor="end" { (top * share) }
    } }
}

impl ExplanationPage<'_> {
    /// Writes it whole, or not at all.
    ///
    /// # Errors
    /// If the file cannot be written.
    pub fn write(&self, path: &Path) -> Result<()> {
        let report = self.report;
        let body = html! {
            h1 { (plain(self.title)) }
            p { (plain(&report.identity.file)) " scores " (report.explanation.score) " against " (report.summary()) }
            (self.findings())
        };
        file::write(path, frame(self.title, &body).as_bytes())
    }

    /// All that is below its heading.
    pub(crate) fn findings(&self) -> Markup {
        let report = self.report;
        let found = &report.explanation;
        html! {
            h2 { "What went wrong first" }
            @if found.causes.is_empty() { p { "No one cause costs points that these rounds can tell from chance." } }
            ol #causes { @for cause in &found.causes { li {
                b { (plain(&cause.headline())) }
                ", costs " (Score::new(cause.points, cause.margin))
                p { (cause.circumstances(report.time_unit)) }
                @if let Some(story) = &cause.example.story { p { "For example, " (plain(story)) "." } }
                @if let Some(command) = &cause.example.watch { pre { (plain(command)) } }
            } } }
            h2 { "Against whom" }
            (self.against())
            h2 { "When rounds end" }
            p {
                "Each bar is the percentage of rounds that end in that span of " (report.time_unit) "s: "
                span.wins { "won" } ", tied and " span.losses { "lost" } "."
            }
            (endings(&found.endings))
            h2 { "The score by starting distance" }
            p { "Each dot is the score where the opponent starts about that far ahead, with its 95% interval." }
            (distances(&found.distances))
            h2 { "What ran" }
            (self.what_ran())
        }
    }

    fn against(&self) -> Markup {
        html! { table.descent #against {
            thead { tr {
                th { "Strategy" }
                @for heading in ["Opponents", "Win%", "Tie%", "Loss%", "Score"] { th.number { (heading) } }
            } }
            tbody { @for row in &self.report.explanation.against { tr {
                td { (row.strategy) }
                td.number { (row.opponents) }
                @for share in row.score.results().percentages() { td.number { (percent(share)) } }
                td.number { (row.score) }
            } } }
        } }
    }

    fn what_ran(&self) -> Markup {
        html! { table.descent #lines {
            thead { tr {
                @for heading in ["Line", "Steps%", "Reached%"] { th.number { (heading) } }
                th { "Source" }
            } }
            tbody { @for part in &self.report.explanation.parts {
                tr.chosen {
                    td {}
                    td.number { (percent(part.steps)) }
                    td.number { (percent(part.reached)) }
                    td { b { (plain(&part.part)) } }
                }
                @for line in &part.lines { tr {
                    td.number { (line.line) }
                    td.number { (percent(line.steps)) }
                    td.number { (percent(line.reached)) }
                    td { code { (plain(&line.text)) } }
                } }
            } }
        } }
    }
}

fn endings(endings: &[Ending]) -> Markup {
    let all: u64 = endings.iter().map(|ending| ending.tally.rounds()).sum();
    let share = |rounds: u64| 100.0 * rounds as f64 / all as f64;
    let tallest = endings.iter().map(|ending| share(ending.tally.rounds()));
    let top = (tallest.fold(1.0, f64::max) / 20.0).ceil() * 20.0;
    let height = |rounds: u64| HEIGHT * share(rounds) / top;
    let width = WIDTH / endings.len() as f64;
    html! { svg.chart.curve #endings viewBox="0 0 600 190" role="img" aria-label="Rounds by when they end" {
        (grid(top, 4))
        @for (index, Ending { by_cycle, tally }) in endings.iter().enumerate() {
            @let x = LEFT + width * index as f64;
            @let stack = [("won", tally.wins, 0), ("tied", tally.ties, tally.wins), ("lost", tally.losses, tally.wins + tally.ties)];
            @for (class, rounds, below) in stack {
                rect class=(class) x=(x + 1.0) width=(width - 2.0) y=(TOP + HEIGHT - height(below + rounds)) height=(height(rounds)) {
                    title { (rounds) " " (class) }
                }
            }
            text x=(x + width) y="186" text-anchor="end" { (by_cycle) }
        }
    } }
}

fn distances(distances: &[Distance]) -> Markup {
    let width = WIDTH / distances.len() as f64;
    let y = |score: f64| TOP + HEIGHT * (1.0 - score.clamp(0.0, TOP_SCORE) / TOP_SCORE);
    html! { svg.chart.curve #distances viewBox="0 0 600 190" role="img" aria-label="The score by starting distance" {
        (grid(TOP_SCORE, 3))
        @for (index, Distance { distance, score }) in distances.iter().enumerate() {
            @let x = LEFT + width * (index as f64 + 0.5);
            @let [low, high] = score.interval().map(y);
            polyline points=(format!("{x},{low} {x},{high}")) {}
            circle cx=(x) cy=(y(score.mean)) r="2.5" { title { (score) } }
            @if index % 2 == 0 { text x=(x) y="186" text-anchor="middle" { (distance) } }
        }
    } }
}
