//! What keys and clicks do.

use ferromars_debugger::Goal;
use ferromars_engine::Place;
use ratatui::crossterm::event::{KeyCode, MouseButton, MouseEvent, MouseEventKind};
use ratatui::layout::Position;

use super::pace::Motion;
use super::{Focus, Notation, Overlay, Question, Radix, Viewer};

pub const HELP: [(&str, &str); 33] = [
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
    ("m", "heed ;break, or not"),
    ("c", "clear all breakpoints"),
    ("j k", "cursor to next, previous cell"),
    ("arrows", "cursor on the map (or click)"),
    ("a", "cursor to address or label"),
    ("f", "show the next player"),
    ("F", "follow this one process"),
    ("D", "go to the death shown"),
    ("H", "go to the player's first harm"),
    ("W", "go to this cell's last write"),
    ("i", "all of the player's state"),
    ("Tab", "next RVM"),
    ("z", "one RVM, or all"),
    ("o", "extra cycle of this RVM"),
    ("x", "hex, disassembly or both"),
    ("X", "registers in hex, or as code"),
    ("Ctrl-Z", "suspend"),
    ("?", "these keys"),
    ("q", "quit"),
];

impl Viewer {
    /// Acts on a key, and gives whether to go on.
    pub(super) fn press(&mut self, key: KeyCode) -> bool {
        self.message = None;
        if let Some((question, text)) = self.typing.take() {
            self.type_key(question, text, key);
            return true;
        }
        if key == KeyCode::Char('q') {
            return false;
        }
        // A key that closes an overlay does nothing else, except the `r` that an error asks for.
        if self.overlay.take().is_none() || key == KeyCode::Char('r') {
            self.move_time(key);
            self.move_cursor(key);
            if let KeyCode::Char(key) = key {
                self.switch_breakpoint(key);
                self.choose(key);
            }
        }
        true
    }

    /// Pasted text may answer a question, but is never taken for keys.
    pub(super) fn paste(&mut self, pasted: &str) {
        for character in pasted.chars() {
            if let Some((question, text)) = self.typing.take() {
                self.type_key(question, text, KeyCode::Char(character));
            }
        }
    }

    fn type_key(&mut self, question: Question, mut text: String, key: KeyCode) {
        const LONGEST: usize = 60;
        match key {
            KeyCode::Enter => {
                if let Err(error) = self.answer(question, text.trim()) {
                    self.message = Some(error.to_string());
                }
                return;
            }
            KeyCode::Esc => return,
            KeyCode::Backspace => _ = text.pop(),
            KeyCode::Char(character) if text.len() < LONGEST && character.is_ascii_graphic() => {
                text.push(character)
            }
            _ => {}
        }
        self.typing = Some((question, text));
    }

    fn answer(&mut self, question: Question, text: &str) -> anyhow::Result<()> {
        match question {
            Question::Cycle => {
                let Ok(cycle) = text.parse() else {
                    anyhow::bail!("`{text}` is not a cycle's number")
                };
                self.jump_to_cycle(cycle);
            }
            Question::Cursor => {
                let place =
                    self.debugger
                        .locate(text, self.cursor.place.space, self.cursor.seat)?;
                self.fix_cursor(place);
            }
            Question::Breakpoint => self.toggle_breakpoint(text)?,
        }
        Ok(())
    }

    fn move_time(&mut self, key: KeyCode) {
        let position = self.now().position();
        let round = self.debugger.round();
        match key {
            KeyCode::Char(' ') if self.motion == Motion::Paused => self.motion = Motion::Forward,
            KeyCode::Char('v') if self.motion != Motion::Backward => self.motion = Motion::Backward,
            KeyCode::Char(' ' | 'v') => self.motion = Motion::Paused,
            KeyCode::Char('.') => self.pause_at(position + 1),
            KeyCode::Char(',') => self.pause_at(position.saturating_sub(1)),
            KeyCode::Char('>') => self.jump_to_cycle(self.now().cycle() + 1),
            KeyCode::Char('<') => {
                self.pause_at(position.saturating_sub(1));
                self.jump_to_cycle(self.now().cycle());
            }
            KeyCode::Home => self.pause_at(0),
            KeyCode::End => self.jump_to_cycle(u64::MAX),
            KeyCode::Char('t') => self.step_process(),
            KeyCode::Char('D') => self.go_to_death(),
            KeyCode::Char('H') => self.go_to_first_harm(),
            KeyCode::Char('W') => self.go_to_last_write(),
            KeyCode::Char('o') if self.now().stepper().as_rvm().is_some() => {
                self.debugger.extra_cycle(self.cursor.place.space);
                self.motion = Motion::Paused;
            }
            KeyCode::Char('n') => self.go_to_round(round.saturating_add(1)),
            KeyCode::Char('p') => self.go_to_round(round.saturating_sub(1)),
            KeyCode::Char('r') => self.reload(),
            _ => {}
        }
    }

    fn pause_at(&mut self, position: u64) {
        self.debugger.seek(position);
        self.motion = Motion::Paused;
    }

    pub fn jump_to_cycle(&mut self, cycle: u64) {
        self.motion = Motion::Towards(Goal::JumpTo(cycle));
    }

    fn step_process(&mut self) {
        let Some((process, _)) = self.cursor.process(self.now()) else {
            self.message = Some("There is no process to step".into());
            return;
        };
        self.cursor.focus = Focus::Process(process);
        self.motion = Motion::Towards(Goal::Step(process));
    }

    /// Goes to just before the death that the screen explains.
    fn go_to_death(&mut self) {
        let Some(death) = self.now().notable_death(self.cursor.seat).cloned() else {
            self.message = Some("No process has died yet".into());
            return;
        };
        self.fix_cursor(death.site());
        self.pause_at(death.moment());
    }

    /// Goes to just before the chosen player first meets a cell of its own that has been damaged.
    fn go_to_first_harm(&mut self) {
        // Keys are not read meanwhile, and this takes about a second.
        const MOST_STEPS: u64 = 20_000_000;
        let seat = self.cursor.seat;
        let name = self.debugger.name(seat);
        let Some(harm) = self.debugger.first_harm(seat, MOST_STEPS) else {
            self.message = Some(format!("{name} comes to no harm that can be found"));
            return;
        };
        let story = self.debugger.show_harm(seat, harm);
        self.motion = Motion::Paused;
        self.fix_cursor(harm.place);
        self.message = Some(format!("First harm: {story}"));
    }

    /// Goes to just before the instruction that last wrote the cursor's cell, and shows it.
    fn go_to_last_write(&mut self) {
        let Some(writer) = self.debugger.seek_last_write(self.cursor.place) else {
            self.message = Some("Nothing has written this cell".into());
            return;
        };
        self.motion = Motion::Paused;
        let place = self.cursor.place;
        self.message = Some(format!(
            "The next step writes {}",
            self.debugger.place_name(place)
        ));
        self.cursor.follow_next(self.debugger.now(), writer);
    }

    fn move_cursor(&mut self, key: KeyCode) {
        let tile = self
            .tiles
            .iter()
            .find(|tile| tile.space == self.cursor.place.space);
        let column = tile.map_or(1, |tile| tile.scale as i64);
        let row = column * tile.map_or(1, |tile| i64::from(tile.area.width));
        let spaces = self.now().spaces();
        let mut space = self.cursor.place.space;
        let mut address = i64::from(self.cursor.place.address);
        match key {
            KeyCode::Char('j') => address += 1,
            KeyCode::Char('k') => address -= 1,
            KeyCode::PageDown => address += 10,
            KeyCode::PageUp => address -= 10,
            KeyCode::Right | KeyCode::Char('l') => address += column,
            KeyCode::Left | KeyCode::Char('h') => address -= column,
            KeyCode::Down => address += row,
            KeyCode::Up => address -= row,
            KeyCode::Tab => space += 1,
            KeyCode::BackTab => space += spaces.len() - 1,
            _ => return,
        }
        let space = space % spaces.len();
        let address = address.rem_euclid(spaces[space].len() as i64);
        self.fix_cursor(Place::new(space, address as u32));
    }

    fn switch_breakpoint(&mut self, key: char) {
        let here = self.debugger.place_name(self.cursor.place);
        let breakpoints = &mut self.debugger.breakpoints;
        let (what, is_on) = match key {
            'b' => (
                format!("Break at {here}"),
                breakpoints.toggle_place(self.cursor.place),
            ),
            'w' => (
                format!("Break on a write to {here}"),
                breakpoints.toggle_write(self.cursor.place),
            ),
            'd' => {
                breakpoints.on_death = !breakpoints.on_death;
                ("Break on a death".into(), breakpoints.on_death)
            }
            'm' => {
                breakpoints.ignores_source_marks = !breakpoints.ignores_source_marks;
                ("Break on ;break".into(), !breakpoints.ignores_source_marks)
            }
            'c' => {
                breakpoints.clear();
                ("All breakpoints".into(), false)
            }
            _ => return,
        };
        self.message = Some(format!("{what}: {}", if is_on { "on" } else { "off" }));
    }

    fn choose(&mut self, key: char) {
        match key {
            '+' | '=' => self.pace.change(1),
            '-' => self.pace.change(-1),
            'g' => self.typing = Some((Question::Cycle, String::new())),
            'a' => self.typing = Some((Question::Cursor, String::new())),
            'B' => self.typing = Some((Question::Breakpoint, String::new())),
            'f' => {
                let now = self.debugger.now();
                let is_following =
                    self.cursor.focus == Focus::Player && self.cursor.ending(now).is_none();
                let seat = (self.cursor.seat + usize::from(is_following)) % self.seats.len();
                self.cursor.follow(now, seat);
            }
            'F' => self.follow_process_at_cursor(),
            'i' => self.overlay = Some(Overlay::Details),
            '?' => self.overlay = Some(Overlay::Help),
            'z' => self.is_zoomed = !self.is_zoomed,
            'x' => {
                self.notation = match self.notation {
                    Notation::Both => Notation::Disassembly,
                    Notation::Disassembly => Notation::Hex,
                    Notation::Hex => Notation::Both,
                }
            }
            'X' => {
                self.radix = match self.radix {
                    Radix::Decimal => Radix::Hex,
                    Radix::Hex => Radix::Instruction,
                    Radix::Instruction => Radix::Decimal,
                }
            }
            _ => {}
        }
    }

    fn follow_process_at_cursor(&mut self) {
        if !self.cursor.follow_process_here(self.debugger.now()) {
            self.message = Some("There is no process at the cursor".into());
        }
    }

    pub(super) fn click(&mut self, event: MouseEvent) {
        match event.kind {
            MouseEventKind::ScrollDown => self.move_cursor(KeyCode::Char('j')),
            MouseEventKind::ScrollUp => self.move_cursor(KeyCode::Char('k')),
            MouseEventKind::Down(MouseButton::Left) => {
                if let Some(place) = self.place_at(Position::new(event.column, event.row)) {
                    self.fix_cursor(place);
                }
            }
            _ => {}
        }
    }

    /// The cell that a character of the map stands for. Of several, the first that is in use.
    fn place_at(&self, position: Position) -> Option<Place> {
        let tile = self
            .tiles
            .iter()
            .find(|tile| tile.area.contains(position))?;
        let row = usize::from(position.y - tile.area.y);
        let column = usize::from(position.x - tile.area.x);
        let first = (row * usize::from(tile.area.width) + column) * tile.scale;
        let mut cells = self.now().spaces()[tile.space]
            .iter()
            .skip(first)
            .take(tile.scale);
        let offset = cells.position(|cell| cell.written.is_some()).unwrap_or(0);
        Some(Place::new(tile.space, (first + offset) as u32))
    }
}
