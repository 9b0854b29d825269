//! The screen: a header, the map beside the players, the code, the last death, and a footer.

mod code;
mod map;
mod players;

use ferromars_engine::rvm::Reason;
pub use map::Tile;
use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use ratatui::style::{Color, Style, Stylize};
use ratatui::text::{Line, Span};
use ratatui::widgets::{Block, Clear, Paragraph, Widget, Wrap};

use super::keys::HELP;
use super::motion::Motion;
use super::world::{Mark, Write};
use super::{Overlay, Question, Viewer};
use crate::output::Table;
use crate::stepper::{Place, Stepper};

/// The letter that stands for a seat.
fn letter(seat: usize) -> char {
    char::from(b'A' + (seat % 26) as u8)
}

/// Takes `rows` off the bottom of `area`.
fn split_off_bottom(area: &mut Rect, rows: u16) -> Rect {
    area.height -= rows;
    Rect {
        y: area.bottom(),
        height: rows,
        ..*area
    }
}

impl Viewer {
    pub(super) fn draw(&mut self, screen: &mut Buffer) {
        let mut area = screen.area;
        self.tiles.clear();
        if area.width < 60 || area.height < 16 {
            return Paragraph::new("The viewer needs 60 columns and 16 rows.")
                .wrap(Wrap { trim: true })
                .render(area, screen);
        }
        self.footer().render(split_off_bottom(&mut area, 1), screen);
        let death = split_off_bottom(&mut area, if screen.area.width < 160 { 2 } else { 1 });
        Paragraph::new(self.last_death())
            .wrap(Wrap { trim: true })
            .render(death, screen);
        self.draw_code(
            split_off_bottom(&mut area, (screen.area.height / 4 + 2).min(18) & !1),
            screen,
        );
        let below_header = area.height - 1;
        let panes = split_off_bottom(&mut area, below_header);
        Line::raw(format!("{:1$}", self.header(), area.width.into()))
            .reversed()
            .render(area, screen);
        let panel = (panes.width / 4).clamp(34, 60);
        self.draw_players(
            Rect {
                x: panes.right() - panel + 1,
                width: panel - 1,
                ..panes
            },
            screen,
        );
        self.tiles = self.draw_map(
            Rect {
                width: panes.width - panel,
                ..panes
            },
            screen,
        );
        self.draw_overlay(screen);
    }

    fn style_of(&self, seat: usize) -> Style {
        const COLOURS: [Color; 8] = [
            Color::Cyan,
            Color::Yellow,
            Color::Magenta,
            Color::Green,
            Color::Red,
            Color::Blue,
            Color::LightRed,
            Color::LightGreen,
        ];
        if self.has_colour {
            Style::new().fg(COLOURS[seat % COLOURS.len()])
        } else {
            Style::new()
        }
    }

    fn time_unit(&self) -> &'static str {
        if let Stepper::Rvm(_) = self.world().stepper {
            "tick"
        } else {
            "cycle"
        }
    }

    pub(super) fn place_name(&self, Place { space, address }: Place) -> String {
        if self.world().marks.len() > 1 {
            format!("{space}:{address}")
        } else {
            address.to_string()
        }
    }

    fn header(&self) -> String {
        let stepper = &self.world().stepper;
        let seed = match self.settings.contest.seed() {
            _ if self.timeline.is_altered() => "altered".into(),
            ferromars_engine::Seed::Native(seed) => format!("seed {seed}"),
            ferromars_engine::Seed::Pmars(seed) => format!("pMARS seed {seed}"),
        };
        let state = match self.motion {
            Motion::Backward => format!("running backwards, {}", self.pace),
            _ if stepper.next().is_none() => self.result(),
            Motion::Paused => format!("paused, {}", self.pace),
            _ => format!("running, {}", self.pace),
        };
        format!(
            " round {}  {} {}  {seed}  {state}",
            u64::from(self.round) + 1,
            self.time_unit(),
            stepper.cycle()
        )
    }

    fn result(&self) -> String {
        let stepper = &self.world().stepper;
        let alive: Vec<_> = (0..self.players.len())
            .filter(|&seat| stepper.is_alive(seat))
            .collect();
        match (stepper, alive.as_slice()) {
            (_, []) => "nobody survives".into(),
            (Stepper::Rvm(game), _) => match game.ending() {
                ending if ending.reason == Reason::EqualCells => "a tie on cells".into(),
                ending => {
                    let reason = if ending.reason == Reason::MostCells {
                        "most cells"
                    } else {
                        "last alive"
                    };
                    format!(
                        "{} wins: {reason}",
                        Table::clipped(&self.name(ending.winner().unwrap_or(0)))
                    )
                }
            },
            (_, &[winner]) => format!("{} wins", Table::clipped(&self.name(winner))),
            _ => "a tie".into(),
        }
    }

    /// Who wrote a cell, and when.
    fn provenance(&self, mark: Mark) -> String {
        let by =
            |Write { seat, cycle }: Write| match (Table::clipped(&self.name(seat.into())), cycle) {
                (name, 0) => format!("loaded with {name}"),
                (name, _) => format!("written by {name} in {} {cycle}", self.time_unit()),
            };
        match (mark.replaced, mark.written) {
            (_, None) => "never written".into(),
            (Some(whole), Some(field)) if whole != field => {
                format!("{}, a field {}", by(whole), by(field))
            }
            (None, Some(field)) => format!("empty but for a field {}", by(field)),
            (_, Some(write)) => by(write),
        }
    }

    fn last_death(&self) -> Line<'_> {
        let Some(death) = self.notable_death() else {
            return Line::raw("No process has died yet.").dim();
        };
        let (unit, place) = (self.time_unit(), self.place_name(death.place));
        let cell = self
            .world()
            .mark(death.place)
            .map(|_| format!(" The cell was {}.", self.provenance(death.mark)))
            .unwrap_or_default();
        let what = if self.world().stepper.is_alive(death.seat) {
            "lost a process"
        } else {
            "died"
        };
        let text = format!(
            " {what} in {unit} {} at {place}: {}.{cell}",
            death.cycle, death.cause
        );
        Line::from(vec![
            Span::styled(
                Table::clipped(&self.name(death.seat)),
                self.style_of(death.seat),
            ),
            text.into(),
        ])
    }

    fn footer(&self) -> Line<'_> {
        let Some((question, text)) = &self.typing else {
            let keys =
                "Space run  . , step  > < cycle  g go to  f player  n round  ? all keys  q quit";
            return self
                .message
                .as_deref()
                .map_or(Line::raw(keys).dim(), |message| Line::raw(message).bold());
        };
        let label = match question {
            Question::Cycle => format!("Go to {}: ", self.time_unit()),
            Question::Cursor => "Show address or label: ".into(),
            Question::Breakpoint => "Break at address or label: ".into(),
        };
        Line::from(vec![label.into(), text.into(), " ".reversed()])
    }

    fn draw_overlay(&self, screen: &mut Buffer) {
        let width = screen.area.width.min(100);
        let (title, lines): (_, Vec<Line>) = match &self.overlay {
            None => return,
            Some(Overlay::Help) => {
                let (left, right) = HELP.split_at(HELP.len() / 2);
                let row = |(a, b): (&(&str, &str), &(&str, &str))| {
                    Line::from(vec![
                        format!(" {:9}", a.0).bold(),
                        format!("{:28}", a.1).into(),
                        format!("{:8}", b.0).bold(),
                        b.1.to_owned().into(),
                    ])
                };
                (" Keys ".into(), left.iter().zip(right).map(row).collect())
            }
            Some(Overlay::Details) => (
                format!(" {} ", Table::clipped(&self.name(self.selected))),
                self.details(width - 2, screen.area.height - 4),
            ),
            Some(Overlay::Error(error)) => (
                " The battle is kept. Press r to try again ".into(),
                error
                    .lines()
                    .map(|line| Line::raw(line.replace('\t', " ")))
                    .collect(),
            ),
        };
        let height = screen.area.height.min(lines.len() as u16 + 2);
        let area = Rect::new(
            (screen.area.width - width) / 2,
            (screen.area.height - height) / 2,
            width,
            height,
        );
        Clear.render(area, screen);
        Paragraph::new(lines)
            .block(
                Block::bordered()
                    .title(title)
                    .title_bottom(" any key closes this "),
            )
            .render(area, screen);
    }
}
