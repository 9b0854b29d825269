//! The page of an evolution: its curve, and how its winner came about.

use std::path::Path;

use maud::{Markup, html};

use super::{frame, listing, plain};
use crate::{Result, file};

/// The chart's margins, and the size of what they enclose.
const LEFT: f64 = 34.0;
const TOP: f64 = 10.0;
const WIDTH: f64 = 560.0;
const HEIGHT: f64 = 220.0;

/// What an evolution found, ready to be written as HTML.
#[derive(Clone, Debug, Default)]
pub struct EvolutionPage {
    /// Its heading.
    pub title: String,
    /// The paragraphs below that.
    pub summary: Vec<String>,
    /// The rounds played, and the leader's score at that time.
    pub curve: Vec<(u64, f64)>,
    /// The winner's source.
    pub source: String,
    ancestry: Vec<Ancestor>,
}

#[derive(Clone, Debug)]
struct Ancestor {
    generation: u64,
    rounds: u64,
    score: f64,
    change: String,
}

impl EvolutionPage {
    /// Adds the next of the winner's ancestors, which was born after so many `rounds`.
    pub fn add_ancestor(&mut self, generation: u64, rounds: u64, score: f64, change: &str) {
        self.ancestry.push(Ancestor {
            generation,
            rounds,
            score,
            change: plain(change),
        });
    }

    /// Writes it whole, or not at all.
    ///
    /// # Errors
    /// If the file cannot be written.
    pub fn write(&self, path: &Path) -> Result<()> {
        let body = html! {
            h1 { (plain(&self.title)) }
            @for paragraph in &self.summary { p { (plain(paragraph)) } }
            h2 { "The best score over time" }
            p {
                "The line is the leader's score in training, which is rough. "
                "Each dot is an ancestor of the winner, whose score includes its games against other champions."
            }
            (self.chart())
            h2 { "The winner" }
            (listing(&self.source))
            h2 { "Its ancestry" }
            p { "These are the steps that gained the most, from its founder on." }
            (self.table())
        };
        file::write(path, frame(&self.title, &body).as_bytes())
    }

    fn chart(&self) -> Markup {
        const GRID: f64 = 20.0;
        let births = self.ancestry.iter().map(|it| (it.rounds, it.score));
        let points = || self.curve.iter().copied().chain(births.clone());
        let last = points().map(|(rounds, _)| rounds).fold(1, u64::max);
        let scores = || points().map(|(_, score)| score / GRID);
        let top = scores().fold(0.0, f64::max).floor() + 1.0;
        let bottom = scores().fold(top - 1.0, f64::min).floor();
        let x = |rounds: u64| format!("{:.1}", LEFT + WIDTH * rounds as f64 / last as f64);
        let y = |score: f64| TOP + HEIGHT * (top - score / GRID) / (top - bottom);
        let corner = |&(rounds, score): &(u64, f64)| format!("{},{:.1} ", x(rounds), y(score));
        let line: String = self.curve.iter().map(corner).collect();
        html! {
            svg.chart.curve viewBox="0 0 600 250" role="img" aria-label="The leader's score, by rounds played" {
                @for step in bottom as i64..=top as i64 {
                    @let score = step as f64 * GRID;
                    line x1=(LEFT) x2=(LEFT + WIDTH) y1=(y(score)) y2=(y(score)) {}
                    text x=(LEFT - 7.0) y=(y(score) + 4.0) text-anchor="end" { (score) }
                }
                polyline points=(line) {}
                @for ancestor in &self.ancestry {
                    circle cx=(x(ancestor.rounds)) cy=(y(ancestor.score)) r="2.5" { title { (ancestor.change) } }
                }
                text x=(LEFT) y="246" { "0" }
                text x=(LEFT + WIDTH) y="246" text-anchor="end" { (last) " rounds" }
            }
        }
    }

    fn table(&self) -> Markup {
        html! {
            table.descent {
                thead { tr {
                    @for heading in ["Generation", "Born at round", "Score"] { th.number { (heading) } }
                    th { "Change" }
                } }
                tbody { @for ancestor in &self.ancestry { tr {
                    td.number { (ancestor.generation) }
                    td.number { (ancestor.rounds) }
                    td.number { (format!("{:.0}", ancestor.score)) }
                    td { (ancestor.change) }
                } } }
            }
        }
    }
}
