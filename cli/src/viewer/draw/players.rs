//! Each player's state: counts, graphs, processes and p-space.

use ferromars_debugger::Population;
use ferromars_engine::Stepper;
use ferromars_engine::mars::Battle;
use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use ratatui::text::{Line, Span};
use ratatui::widgets::{Paragraph, Widget};

use super::letter;
use crate::viewer::Viewer;

const LABEL_WIDTH: usize = 6;

/// How much of a player's state is shown.
#[derive(Clone, Copy)]
struct Room {
    width: u16,
    queue_rows: usize,
    pspace_rows: usize,
}

/// Lays items out after a label, in at most `rows` rows.
pub(super) fn flow(
    label: &str,
    items: impl IntoIterator<Item = String>,
    width: u16,
    rows: usize,
) -> Vec<Line<'static>> {
    let mut lines = Vec::new();
    let mut line = format!("{label:LABEL_WIDTH$}");
    for item in items {
        if line.chars().count() + item.chars().count() >= width.into() {
            if lines.len() + 1 >= rows {
                line.push('…');
                break;
            }
            lines.push(Line::raw(line));
            line = " ".repeat(LABEL_WIDTH);
        }
        line += &item;
        line.push(' ');
    }
    lines.push(Line::raw(line));
    lines
}

impl Viewer {
    pub(super) fn draw_players(&self, area: Rect, screen: &mut Buffer) {
        let full_height = 4 + usize::from(self.debugger.has_pspace());
        let count = self.seats.len();
        let height = usize::from(area.height);
        // If not all fit, the selected player is shown in full, and as many others as fit get a line.
        let all_fit = count * full_height <= height;
        let first = if all_fit {
            0
        } else {
            (self.cursor.seat + full_height).saturating_sub(height)
        };
        let spare = (height / count).saturating_sub(full_height);
        let room = Room {
            width: area.width,
            queue_rows: 1 + spare / 3,
            pspace_rows: 1 + spare / 2,
        };

        let mut lines = Vec::new();
        for seat in first..count {
            let is_full = all_fit || seat == self.cursor.seat;
            lines.push(self.heading(seat, is_full));
            if is_full {
                lines.push(self.graph(
                    seat,
                    "procs",
                    |population| population.processes,
                    area.width,
                ));
                lines.push(self.graph(seat, "cells", |population| population.cells, area.width));
                lines.extend(self.state(seat, room));
            }
            if spare > 0 {
                lines.push(Line::default());
            }
        }
        Paragraph::new(lines).render(area, screen);
    }

    /// All of the selected player's state that fits.
    pub(super) fn details(&self, width: u16, height: u16) -> Vec<Line<'static>> {
        let registers = self.register_details(width);
        let half = usize::from(height) / 2;
        let room = Room {
            width,
            queue_rows: half.min(usize::from(height).saturating_sub(registers.len())),
            pspace_rows: half,
        };
        [self.state(self.cursor.seat, room), registers].concat()
    }

    fn heading(&self, seat: usize, is_full: bool) -> Line<'static> {
        let mut style = self.style_of(seat).bold();
        if seat == self.cursor.seat {
            style = style.underlined();
        }
        let name = format!("{} {:.16}", letter(seat), self.debugger.name(seat));
        Line::from(vec![
            Span::styled(name, style),
            format!(" {}", self.status(seat, is_full)).into(),
        ])
    }

    fn status(&self, seat: usize, is_full: bool) -> String {
        let stepper = self.now().stepper();
        if !stepper.is_alive(seat) {
            return "dead".into();
        }
        if !is_full {
            let population = self.now().population(seat);
            return format!("{}p {}c", population.processes, population.cells);
        }
        let space = self.cursor.place.space;
        match stepper.as_rvm() {
            Some(game) if game.rvms().len() > 1 => {
                format!("{} on RVM {space}", game.rvms()[space].score(seat))
            }
            Some(game) => format!("ID {}", game.player_id(seat)),
            None => format!("loaded at {}", stepper.start(seat).address),
        }
    }

    /// One of a player's counts, and its course since the round began.
    fn graph(
        &self,
        seat: usize,
        label: &str,
        count: fn(&Population) -> u32,
        width: u16,
    ) -> Line<'static> {
        const BARS: [char; 9] = [' ', '▁', '▂', '▃', '▄', '▅', '▆', '▇', '█'];
        let history = self.debugger.history();
        // All players share a scale, so that they can be compared.
        let highest = history.iter().flatten().map(count).fold(1, u32::max);
        let columns = history.len().min(usize::from(width) - 2 * LABEL_WIDTH);
        let mut bars = String::new();
        for column in 1..=columns {
            let moment = &history[column * history.len() / columns - 1];
            let eighths = (8 * u64::from(count(&moment[seat]))).div_ceil(highest.into());
            bars.push(BARS[eighths as usize]);
        }
        let now = count(&self.now().population(seat));
        Line::from(vec![
            format!("{label:LABEL_WIDTH$}{now:<LABEL_WIDTH$}").into(),
            Span::styled(bars, self.style_of(seat)),
        ])
    }

    /// The queue, and p-space.
    fn state(&self, seat: usize, room: Room) -> Vec<Line<'static>> {
        let queue = self
            .now()
            .processes(seat)
            .into_iter()
            .map(|(_, place)| self.debugger.place_name(place));
        let mut lines = flow("queue", queue, room.width, room.queue_rows);
        if let Stepper::Mars(battle) = self.now().stepper()
            && self.debugger.has_pspace()
        {
            lines.extend(flow(
                "pspc",
                pspace_cells(battle, seat),
                room.width,
                room.pspace_rows,
            ));
        }
        lines
    }
}

/// Cell 0, and the others that are not 0.
fn pspace_cells(battle: &Battle, seat: usize) -> impl Iterator<Item = String> {
    let cells = battle.pspace(seat).enumerate();
    let shown = cells.filter(|&(number, value)| number == 0 || value != 0);
    shown.map(|(number, value)| format!("{number}={value}"))
}
