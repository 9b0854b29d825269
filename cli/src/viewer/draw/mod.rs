//! The screen: a header, the map beside the players, an RVM's registers, the code, the last death,
//! and a footer.

mod code;
mod map;
mod players;
mod registers;

use ferromars_engine::Seed;
use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use ratatui::style::{Color, Style, Stylize};
use ratatui::text::{Line, Span};
use ratatui::widgets::{Block, Clear, Paragraph, Widget, Wrap};

use super::keys::HELP;
use super::pace::Motion;
use super::{Overlay, Question, Viewer};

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
        let whole = screen.area;
        self.tiles.clear();
        if whole.width < 60 || whole.height < 16 {
            let hint = Paragraph::new("The viewer needs 60 columns and 16 rows.");
            return hint.wrap(Wrap { trim: true }).render(whole, screen);
        }
        let mut rest = whole;
        let footer = split_off_bottom(&mut rest, 1);
        let death = split_off_bottom(&mut rest, if whole.width < 160 { 2 } else { 1 });
        let registers = self.register_pane(whole.width, (whole.height - 12) / 3);
        let code_rows = if registers.is_empty() {
            whole.height / 4 + 2
        } else {
            (whole.height / 4).max(4)
        };
        // With its title, an even height puts the cursor's line in the middle.
        let code = split_off_bottom(&mut rest, code_rows.min(18) & !1);
        let register_area = split_off_bottom(&mut rest, registers.len() as u16);
        let below_header = rest.height - 1;
        let panes = split_off_bottom(&mut rest, below_header);
        let header = rest;
        let panel_width = (panes.width / 4).clamp(34, 60);
        let map = Rect {
            width: panes.width - panel_width,
            ..panes
        };
        let players = Rect {
            x: map.right() + 1,
            width: panel_width - 1,
            ..panes
        };

        Line::raw(format!("{:1$}", self.header(), header.width.into()))
            .reversed()
            .render(header, screen);
        self.tiles = self.draw_map(map, screen);
        self.draw_players(players, screen);
        Paragraph::new(registers).render(register_area, screen);
        self.draw_code(code, screen);
        Paragraph::new(self.last_death())
            .wrap(Wrap { trim: true })
            .render(death, screen);
        self.footer(whole.width).render(footer, screen);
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

    fn header(&self) -> String {
        let seed = match self.debugger.contest().seed() {
            _ if self.debugger.is_altered() => "altered".into(),
            Seed::Native(seed) => format!("seed {seed}"),
            Seed::Pmars(seed) => format!("pMARS seed {seed}"),
        };
        let state = match self.motion {
            Motion::Backward => format!("running backwards, {}", self.pace),
            _ if self.now().stepper().is_over() => self.debugger.verdict(),
            Motion::Paused => format!("paused, {}", self.pace),
            _ => format!("running, {}", self.pace),
        };
        let round = u64::from(self.debugger.round()) + 1;
        let unit = self.debugger.time_unit();
        format!(
            " round {round}  {unit} {}  {seed}  {state}",
            self.now().cycle()
        )
    }

    fn last_death(&self) -> Line<'_> {
        let Some(death) = self.now().notable_death(self.cursor.seat) else {
            return Line::raw("No process has died yet.").dim();
        };
        let name = Span::styled(self.debugger.name(death.seat), self.style_of(death.seat));
        Line::from(vec![name, " ".into(), self.debugger.explain(death).into()])
    }

    fn footer(&self, width: u16) -> Line<'_> {
        const KEYS: &str =
            "Space run  . , step  > < cycle  g go to  f player  n round  ? all keys  q quit";
        const FEWER_KEYS: &str = "Space run  . , step  > < cycle  ? all keys  q quit";
        if let Some((question, text)) = &self.typing {
            let label = match question {
                Question::Cycle => format!("Go to {}: ", self.debugger.time_unit()),
                Question::Cursor => "Show address or label: ".into(),
                Question::Breakpoint => "Break at address or label: ".into(),
            };
            return Line::from(vec![label.into(), text.into(), " ".reversed()]);
        }
        match &self.message {
            Some(message) => Line::raw(message).bold(),
            None if usize::from(width) < KEYS.len() => Line::raw(FEWER_KEYS).dim(),
            None => Line::raw(KEYS).dim(),
        }
    }

    fn draw_overlay(&self, screen: &mut Buffer) {
        let whole = screen.area;
        let width = whole.width.min(100);
        let (title, lines) = match &self.overlay {
            None => return,
            Some(Overlay::Help) => (" Keys ".into(), help_lines()),
            Some(Overlay::Details) => {
                let title = format!(" {} ", self.debugger.name(self.cursor.seat));
                (title, self.details(width - 2, whole.height - 4))
            }
            Some(Overlay::Error(error)) => {
                let lines = error.lines().map(|line| Line::raw(line.replace('\t', " ")));
                (
                    " The battle is kept. Press r to try again ".into(),
                    lines.collect(),
                )
            }
        };
        let height = whole.height.min(lines.len() as u16 + 2);
        let area = Rect::new(
            (whole.width - width) / 2,
            (whole.height - height) / 2,
            width,
            height,
        );
        let frame = Block::bordered()
            .title(title)
            .title_bottom(" any key closes this ");
        Clear.render(area, screen);
        Paragraph::new(lines).block(frame).render(area, screen);
    }
}

/// The keys, in two columns.
fn help_lines() -> Vec<Line<'static>> {
    let (left, right) = HELP.split_at(HELP.len() / 2);
    let mut lines = Vec::new();
    for (&(left_key, left_action), &(right_key, right_action)) in left.iter().zip(right) {
        lines.push(Line::from(vec![
            format!(" {left_key:9}").bold(),
            format!("{left_action:28}").into(),
            format!("{right_key:8}").bold(),
            right_action.into(),
        ]));
    }
    lines
}
