//! The instructions around the cursor, with the source that they came from.

use ferromars_engine::Place;
use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use ratatui::style::{Style, Stylize};
use ratatui::text::{Line, Span};
use ratatui::widgets::Widget;

use super::letter;
use crate::viewer::{Focus, Notation, Viewer};

/// The processes that are waiting at one cell.
#[derive(Clone, Copy, Default)]
struct Occupants {
    /// The seat of one of them.
    seat: usize,
    count: usize,
}

impl Occupants {
    /// `A`, `A7` or `A++`.
    fn label(self) -> String {
        match self.count {
            0 => String::new(),
            1 => letter(self.seat).into(),
            2..100 => format!("{}{}", letter(self.seat), self.count),
            _ => format!("{}++", letter(self.seat)),
        }
    }
}

impl Viewer {
    pub(super) fn draw_code(&self, area: Rect, screen: &mut Buffer) {
        let title = self.code_title();
        Line::raw(format!("{title:─<0$}", area.width.into())).render(area, screen);

        let places = self.now().places_around(
            self.cursor.place,
            usize::from(area.height).saturating_sub(1),
        );
        let mut occupants = vec![Occupants::default(); places.len()];
        for (process, place) in self.now().all_processes() {
            if let Some(row) = places.iter().position(|&shown| shown == place) {
                occupants[row].seat = process.seat;
                occupants[row].count += 1;
            }
        }
        for (index, row) in (0..places.len()).zip(area.rows().skip(1)) {
            self.code_line(places[index], occupants[index])
                .render(row, screen);
        }
    }

    fn code_title(&self) -> String {
        let following = match self.cursor.focus {
            _ if self.cursor.ending(self.now()).is_some() => "The fatal cell: ".into(),
            Focus::Player => format!("{}'s next: ", letter(self.cursor.seat)),
            Focus::Process(process) => {
                format!("{}'s process {}: ", letter(process.seat), process.number)
            }
            _ => String::new(),
        };
        let place = self.debugger.place_name(self.cursor.place);
        let provenance = self
            .debugger
            .provenance(self.now().cell(self.cursor.place).unwrap_or_default());
        format!("─ {following}{place}, {provenance} ")
    }

    fn code_line(&self, place: Place, occupants: Occupants) -> Line<'_> {
        let stop = if self.debugger.is_guarded(place) {
            "●"
        } else if self.debugger.breakpoints.writes.contains(&place) {
            "○"
        } else {
            " "
        };
        let next = self.now().stepper().next_instruction();
        let arrow = if next.is_some_and(|(_, next)| next == place) {
            '>'
        } else {
            ' '
        };
        let address_style = if place == self.cursor.place {
            Style::new().reversed()
        } else {
            Style::new()
        };

        let written = self.now().cell(place).and_then(|cell| cell.written);
        let writer = written.map(|write| usize::from(write.seat));
        let writer_letter = writer.map_or('·', |seat| letter(seat).to_ascii_lowercase());
        let writer_style = writer.map_or(Style::new().dim(), |seat| self.style_of(seat));

        let source = self.debugger.source_of(place);
        let label = source.label.unwrap_or("");
        let source_line = source.line.map(|line| {
            let words: Vec<_> = line.text.split_whitespace().collect();
            format!(" {:3}│ {}", line.number, words.join(" "))
        });
        Line::from(vec![
            stop.into(),
            Span::styled(
                format!("{:>3}{arrow}", occupants.label()),
                self.style_of(occupants.seat).bold(),
            ),
            Span::styled(format!("{:5}", place.address), address_style),
            Span::styled(
                format!(" {writer_letter} {label:7.7} {}", self.contents(place)),
                writer_style,
            ),
            source_line.unwrap_or_default().dim(),
        ])
    }

    /// What a cell holds, in the chosen notation.
    fn contents(&self, place: Place) -> String {
        let stepper = self.now().stepper();
        let text = stepper.disassemble(place);
        let word = stepper.as_rvm().map(|game| {
            game.rvms()[place.space].memory()[place.address as usize]
                .word
                .0
        });
        match (word, self.notation) {
            (None, _) | (_, Notation::Disassembly) => format!("{text:22}"),
            (Some(word), Notation::Hex) => format!("{word:08x}"),
            (Some(word), Notation::Both) => format!("{word:08x} {text:20}"),
        }
    }
}
