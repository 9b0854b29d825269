//! The picture of an evolution on a terminal: its curve, its islands and its leader's code.

use ferromars_asm::text;
use ferromars_search::{IslandProgress, Point, Progress};
use ratatui::buffer::Buffer;
use ratatui::layout::{Constraint, Layout, Rect};
use ratatui::symbols::Marker;
use ratatui::text::{Line, Text};
use ratatui::widgets::{Axis, Block, Chart, Dataset, GraphType, Paragraph, Widget};

const TALLEST: u16 = 36;
const WIDEST: u16 = 120;

/// Lines of text that fit a terminal of this `size`, and leave it a line and a column to spare.
pub fn draw(progress: &Progress, curve: &[Point], code: &str, size: (u16, u16)) -> String {
    let (columns, rows) = size;
    let width = columns.saturating_sub(1).clamp(1, WIDEST);
    let height = rows.saturating_sub(1).clamp(1, TALLEST);
    let area = Rect::new(0, 0, width, height);
    let [top, body] = Layout::vertical([Constraint::Length(1), Constraint::Fill(1)]).areas(area);
    let [left, right] = Layout::horizontal([Constraint::Fill(1); 2]).areas(body);
    let [upper, lower] = Layout::vertical([Constraint::Fill(1); 2]).areas(left);

    let buffer = &mut Buffer::empty(area);
    Line::from(headline(progress)).render(top, buffer);
    draw_curve(curve, upper, buffer);
    let islands: Text = progress.islands.iter().map(island).collect();
    let panel = |title| Block::bordered().title(title);
    Paragraph::new(islands)
        .block(panel(" Islands "))
        .render(lower, buffer);
    let code = code.lines().map(narrow);
    Paragraph::new(Text::from_iter(code))
        .block(panel(" The leader "))
        .render(right, buffer);

    let rows = buffer.content().chunks(width.into());
    let lines = rows.map(|row| row.iter().map(|cell| cell.symbol()).collect());
    lines.collect::<Vec<String>>().join("\n")
}

fn headline(progress: &Progress) -> String {
    let seconds = progress.seconds as u64;
    let stage = match progress.done {
        1.0.. => "the finals".into(),
        done => format!("{:.0}%", 100.0 * done),
    };
    format!(
        "{stage}  {}:{:02}  best so far {:.1}  {} candidates  Ctrl-C ends it",
        seconds / 60,
        seconds % 60,
        progress.score,
        progress.candidates
    )
}

/// A wide character takes two cells of the buffer, and would push the panels out of line.
fn narrow(text: &str) -> String {
    let narrow = |sign: char| if sign.is_ascii() { sign } else { '?' };
    text::printable(text.as_bytes())
        .chars()
        .map(narrow)
        .collect()
}

fn island(island: &IslandProgress) -> String {
    let origin = narrow(&island.origin);
    let state = if island.active { '*' } else { ' ' };
    format!("{state}{:>3} {:5.1}  {origin}", island.island, island.score)
}

fn draw_curve(curve: &[Point], area: Rect, buffer: &mut Buffer) {
    // The first scores are so low that they would flatten all the rest.
    const DEEPEST: f64 = 60.0;
    let points: Vec<_> = curve
        .iter()
        .map(|it| (it.rounds as f64, it.score))
        .collect();
    let scores = || curve.iter().map(|point| point.score);
    let high = (scores().fold(0.0, f64::max) / 10.0).floor() * 10.0 + 10.0;
    let low = (scores().fold(high, f64::min) / 10.0).floor() * 10.0;
    let low = low.max(high - DEEPEST);
    let rounds = curve.last().map_or(1, |last| last.rounds);

    let line = Dataset::default()
        .marker(Marker::Braille)
        .graph_type(GraphType::Line);
    let labels = [low, high].map(|score| score.to_string());
    Chart::new(vec![line.data(&points)])
        .block(Block::bordered().title(format!(" Best score, over {rounds} rounds ")))
        .x_axis(Axis::default().bounds([0.0, rounds as f64]))
        .y_axis(Axis::default().bounds([low, high]).labels(labels))
        .render(area, buffer);
}
