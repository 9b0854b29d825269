//! The instructions around the cursor, with the source that they came from.

use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use ratatui::style::{Style, Stylize};
use ratatui::text::{Line, Span};
use ratatui::widgets::Widget;

use super::letter;
use crate::stepper::{Place, Stepper};
use crate::viewer::{Focus, Notation, Viewer};

impl Viewer {
    pub(super) fn draw_code(&self, area: Rect, screen: &mut Buffer) {
        let (world, Place { space, address }) = (self.world(), self.cursor);
        let following = match self.focus {
            Focus::Fixed => String::new(),
            Focus::Player => format!("{}'s next: ", letter(self.selected)),
            Focus::Process((seat, number)) => format!("{}'s process {number}: ", letter(seat)),
        };
        let title = format!(
            "─ {following}{}, {} ",
            self.place_name(self.cursor),
            self.provenance(world.mark(self.cursor).unwrap_or_default())
        );
        Line::raw(format!("{title:─<0$}", area.width.into())).render(area, screen);

        let (size, rows) = (world.marks[space].len() as i64, i64::from(area.height) - 1);
        let first = i64::from(address) - rows / 2;
        // The core is a ring, and an RVM's memory is not.
        let first = if let Stepper::Mars(_) = world.stepper {
            first
        } else {
            first.min(size - rows).max(0)
        };
        let places: Vec<_> = (first..first + rows.min(size))
            .map(|address| Place {
                space,
                address: address.rem_euclid(size) as u32,
            })
            .collect();
        let mut occupants = vec![(0, 0); places.len()];
        for ((seat, _), place) in (0..self.players.len()).flat_map(|seat| world.processes(seat)) {
            if let Some(row) = places.iter().position(|&shown| shown == place) {
                occupants[row] = (seat, occupants[row].1 + 1);
            }
        }
        for ((&place, occupants), row) in places.iter().zip(occupants).zip(area.rows().skip(1)) {
            self.code_line(place, occupants).render(row, screen);
        }
    }

    /// `occupants` are a seat that has a process here, and the number of all that do.
    fn code_line(&self, place: Place, (seat, count): (usize, usize)) -> Line<'_> {
        let (world, mark) = (self.world(), self.world().mark(place).unwrap_or_default());
        let stop = match self.breakpoints.guards(place, world, &self.players) {
            true => "●",
            false if self.breakpoints.writes.contains(&place) => "○",
            false => " ",
        };
        let is_next = world.stepper.next().is_some_and(|(_, next)| next == place);
        let occupants = match count {
            0 => String::new(),
            1 => letter(seat).into(),
            2..100 => format!("{}{count}", letter(seat)),
            _ => format!("{}++", letter(seat)),
        };
        let text = world.stepper.text(place);
        let contents = match (&world.stepper, self.notation) {
            (Stepper::Mars(_), _) | (_, Notation::Disassembly) => format!("{text:22}"),
            (Stepper::Rvm(game), notation) => {
                let word = game.rvms()[place.space].memory()[place.address as usize]
                    .word
                    .0;
                if notation == Notation::Hex {
                    format!("{word:08x}")
                } else {
                    format!("{word:08x} {text:20}")
                }
            }
        };
        let (label, source) = mark.origin.map_or((None, None), |origin| {
            let (map, offset) = (
                &self.players[usize::from(origin.seat)].map,
                usize::from(origin.offset),
            );
            (
                map.labels
                    .iter()
                    .find(|&(_, &at)| at == offset)
                    .map(|(label, _)| label.as_str()),
                map.lines.get(offset),
            )
        });
        let source = source.map(|line| {
            format!(
                " {:3}│ {}",
                line.number,
                line.text.split_whitespace().collect::<Vec<_>>().join(" ")
            )
        });
        let writer = mark.written.map(|write| usize::from(write.seat));
        let style = writer.map_or(Style::new().dim(), |seat| self.style_of(seat));
        Line::from(vec![
            stop.into(),
            Span::styled(
                format!("{occupants:>3}{}", if is_next { '>' } else { ' ' }),
                self.style_of(seat).bold(),
            ),
            Span::styled(
                format!("{:5}", place.address),
                if place == self.cursor {
                    Style::new().reversed()
                } else {
                    Style::new()
                },
            ),
            Span::styled(
                format!(
                    " {} {:7.7} {contents}",
                    writer.map_or('·', |seat| letter(seat).to_ascii_lowercase()),
                    label.unwrap_or("")
                ),
                style,
            ),
            source.unwrap_or_default().dim(),
        ])
    }
}
