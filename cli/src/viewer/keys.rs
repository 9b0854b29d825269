//! What keys and clicks do.

use ratatui::crossterm::event::{KeyCode, MouseButton, MouseEvent, MouseEventKind};
use ratatui::layout::Position;

use super::breakpoints::{Breakpoints, toggle};
use super::motion::Motion;
use super::{Focus, Notation, Overlay, Question, Viewer};
use crate::stepper::{Place, Stepper};

pub const HELP: [(&str, &str); 30] = [
    ("Space", "run or pause"),
    ("v", "run backwards"),
    ("+ -", "faster, slower"),
    (". ,", "one instruction on, back"),
    ("> <", "one cycle on, back"),
    ("t", "step one process"),
    ("g", "go to a cycle"),
    ("Home End", "start, end of the round"),
    ("n p", "next, previous round"),
    ("r", "reload the files"),
    ("b", "break at the cursor"),
    ("B", "break at address or label"),
    ("w", "break on a write here"),
    ("d", "break on any death"),
    ("m c", "heed ;break; clear all"),
    ("j k", "cursor to next, previous cell"),
    ("arrows", "cursor on the map (or click)"),
    ("a", "cursor to address or label"),
    ("f", "show the next player"),
    ("F", "follow this one process"),
    ("D", "go to the death shown"),
    ("W", "go to this cell's last write"),
    ("i", "all of the player's state"),
    ("Tab", "next RVM"),
    ("z", "one RVM, or all"),
    ("o", "extra cycle of this RVM"),
    ("x", "hex, disassembly or both"),
    ("Ctrl-Z", "suspend"),
    ("?", "these keys"),
    ("q", "quit"),
];

impl Viewer {
    /// Gives whether to go on.
    pub(super) fn press(&mut self, key: KeyCode) -> bool {
        self.message = None;
        if let Some((question, mut text)) = self.typing.take() {
            match key {
                KeyCode::Enter => {
                    self.message = self
                        .answer(question, text.trim())
                        .err()
                        .or(self.message.take())
                }
                KeyCode::Esc => {}
                _ => {
                    match key {
                        KeyCode::Char(character)
                            if text.len() < 60 && character.is_ascii_graphic() =>
                        {
                            text.push(character)
                        }
                        KeyCode::Backspace => _ = text.pop(),
                        _ => {}
                    }
                    self.typing = Some((question, text));
                }
            }
        } else if key == KeyCode::Char('q') {
            return false;
        } else if self.overlay.take().is_none() || key == KeyCode::Char('r') {
            self.move_time(key);
            self.move_cursor(key);
            self.choose(key);
        }
        true
    }

    fn answer(&mut self, question: Question, text: &str) -> Result<(), String> {
        match question {
            Question::Cycle => {
                self.motion = Motion::ToCycle(
                    text.parse()
                        .map_err(|_| format!("`{text}` is not a cycle's number"))?,
                )
            }
            Question::Cursor => (self.cursor, self.focus) = (self.locate(text)?, Focus::Fixed),
            Question::Breakpoint => self.toggle_breakpoint(text)?,
        }
        Ok(())
    }

    fn move_time(&mut self, key: KeyCode) {
        let (position, cycle) = (self.world().position, self.world().stepper.cycle());
        let is_paused = self.motion == Motion::Paused;
        self.motion = match key {
            KeyCode::Char(' ') if is_paused => Motion::Forward,
            KeyCode::Char('v') if self.motion != Motion::Backward => Motion::Backward,
            KeyCode::Char(' ' | 'v') => Motion::Paused,
            KeyCode::Char('.') => self.jump(position + 1),
            KeyCode::Char(',') => self.jump(position.saturating_sub(1)),
            KeyCode::Char('>') => Motion::ToCycle(cycle + 1),
            KeyCode::Char('<') => {
                self.jump(position.saturating_sub(1));
                Motion::ToCycle(self.world().stepper.cycle())
            }
            KeyCode::Home => self.jump(0),
            KeyCode::End => Motion::ToCycle(u64::MAX),
            KeyCode::Char('t') => match self.current_process() {
                Some((id, _)) => {
                    self.focus = Focus::Process(id);
                    Motion::ToProcess { id, has_run: false }
                }
                None => return self.message = Some("There is no process to step".into()),
            },
            KeyCode::Char('D') => match self.notable_death().cloned() {
                Some(death) => {
                    if self.world().mark(death.place).is_some() {
                        (self.cursor, self.focus) = (death.place, Focus::Fixed);
                    }
                    self.jump(death.position - 1)
                }
                None => {
                    return self.message = Some("No process has died yet".into());
                }
            },
            KeyCode::Char('W') => return self.go_to_last_write(),
            KeyCode::Char('o') if matches!(self.world().stepper, Stepper::Rvm(_)) => {
                self.timeline.extra_cycle(self.cursor.space);
                Motion::Paused
            }
            KeyCode::Char('n') => return self.restart(self.round.saturating_add(1), None),
            KeyCode::Char('p') => return self.restart(self.round.saturating_sub(1), None),
            KeyCode::Char('r') => return self.reload(),
            _ => return,
        };
    }

    fn jump(&mut self, position: u64) -> Motion {
        self.timeline.seek(position);
        Motion::Paused
    }

    /// Goes to just before the instruction that last wrote the cursor's cell, and shows it.
    fn go_to_last_write(&mut self) {
        let (cell, from) = (self.cursor, self.world().position);
        let Some(write) = self
            .world()
            .mark(cell)
            .and_then(|mark| mark.written)
            .filter(|write| write.cycle > 0)
        else {
            return self.message = Some("Nothing has written this cell".into());
        };
        self.timeline
            .approach(|world| world.stepper.cycle() < write.cycle.into());
        let mut before = self.world().position;
        while self.world().position < from
            && self.world().stepper.cycle() <= write.cycle.into()
            && self.timeline.step()
        {
            if self.world().just_written.contains(&cell) {
                before = self.world().position - 1;
            }
        }
        (self.motion, self.selected, self.focus) =
            (self.jump(before), write.seat.into(), Focus::Player);
        self.message = Some(format!("The next step writes {}", self.place_name(cell)));
    }

    fn move_cursor(&mut self, key: KeyCode) {
        let tile = self
            .tiles
            .iter()
            .find(|tile| tile.space == self.cursor.space);
        let (column, row) = tile.map_or((1, 1), |tile| {
            (
                tile.scale as i64,
                tile.scale as i64 * i64::from(tile.area.width),
            )
        });
        let (spaces, mut space) = (self.world().marks.len(), self.cursor.space);
        let by = match key {
            KeyCode::Char('j') => 1,
            KeyCode::Char('k') => -1,
            KeyCode::PageDown => 10,
            KeyCode::PageUp => -10,
            KeyCode::Right | KeyCode::Char('l') => column,
            KeyCode::Left | KeyCode::Char('h') => -column,
            KeyCode::Down => row,
            KeyCode::Up => -row,
            KeyCode::Tab | KeyCode::BackTab => {
                space = (space + if key == KeyCode::Tab { 1 } else { spaces - 1 }) % spaces;
                0
            }
            _ => return,
        };
        let address = (i64::from(self.cursor.address) + by)
            .rem_euclid(self.world().marks[space].len() as i64) as u32;
        (self.cursor, self.focus) = (Place { space, address }, Focus::Fixed);
    }

    fn choose(&mut self, key: KeyCode) {
        let KeyCode::Char(key) = key else { return };
        let switched =
            |what: &str, is_on: bool| Some(format!("{what}: {}", if is_on { "on" } else { "off" }));
        let (
            here,
            Self {
                breakpoints,
                message,
                cursor,
                ..
            },
        ) = (self.place_name(self.cursor), &mut *self);
        match key {
            'b' => {
                *message = switched(
                    &format!("Break at {here}"),
                    toggle(&mut breakpoints.places, *cursor),
                )
            }
            'w' => {
                *message = switched(
                    &format!("Break on a write to {here}"),
                    toggle(&mut breakpoints.writes, *cursor),
                )
            }
            'd' => {
                breakpoints.on_death ^= true;
                *message = switched("Break on a death", breakpoints.on_death);
            }
            'm' => {
                breakpoints.ignores_marks ^= true;
                *message = switched("Break on ;break", !breakpoints.ignores_marks);
            }
            'c' => {
                (*breakpoints, *message) = (
                    Breakpoints {
                        ignores_marks: true,
                        ..Breakpoints::default()
                    },
                    switched("All breakpoints", false),
                )
            }
            '+' | '=' => self.pace.change(1),
            '-' => self.pace.change(-1),
            'g' => self.typing = Some((Question::Cycle, String::new())),
            'a' => self.typing = Some((Question::Cursor, String::new())),
            'B' => self.typing = Some((Question::Breakpoint, String::new())),
            'f' if self.focus == Focus::Player => {
                self.selected = (self.selected + 1) % self.players.len()
            }
            'f' => self.focus = Focus::Player,
            'F' => self.follow_process_at_cursor(),
            'i' => self.overlay = Some(Overlay::Details),
            '?' => self.overlay = Some(Overlay::Help),
            'z' => self.is_zoomed ^= true,
            'x' => {
                self.notation = match self.notation {
                    Notation::Both => Notation::Disassembly,
                    Notation::Disassembly => Notation::Hex,
                    Notation::Hex => Notation::Both,
                }
            }
            _ => {}
        }
    }

    fn follow_process_at_cursor(&mut self) {
        let seats = [self.selected].into_iter().chain(0..self.players.len());
        let found = seats
            .flat_map(|seat| self.world().processes(seat))
            .find(|&(_, place)| place == self.cursor);
        match found {
            Some((id, _)) => (self.selected, self.focus) = (id.0, Focus::Process(id)),
            None => self.message = Some("There is no process at the cursor".into()),
        }
    }

    pub(super) fn click(&mut self, event: MouseEvent) {
        match event.kind {
            MouseEventKind::ScrollDown => self.move_cursor(KeyCode::Char('j')),
            MouseEventKind::ScrollUp => self.move_cursor(KeyCode::Char('k')),
            MouseEventKind::Down(MouseButton::Left) => {
                let Some(tile) = self
                    .tiles
                    .iter()
                    .find(|tile| tile.area.contains(Position::new(event.column, event.row)))
                else {
                    return;
                };
                let index = usize::from(event.row - tile.area.y) * usize::from(tile.area.width)
                    + usize::from(event.column - tile.area.x);
                // One character may stand for many cells: take the first that is in use.
                let cells = || {
                    self.world().marks[tile.space]
                        .iter()
                        .zip(0..)
                        .skip(index * tile.scale)
                        .take(tile.scale)
                };
                if let Some((_, address)) = cells()
                    .find(|(mark, _)| mark.written.is_some())
                    .or(cells().next())
                {
                    (self.cursor, self.focus) = (
                        Place {
                            space: tile.space,
                            address,
                        },
                        Focus::Fixed,
                    );
                }
            }
            _ => {}
        }
    }
}
