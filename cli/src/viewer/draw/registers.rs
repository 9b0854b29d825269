//! On the RVM, the registers of the process that is followed, and the words in the buffers.

use ferromars_asm::rvm::Word;
use ferromars_debugger::Register;
use ferromars_engine::rvm::{Game, Process};
use ratatui::style::Stylize;
use ratatui::text::{Line, Span};

use super::letter;
use crate::viewer::{Radix, Viewer};

impl Viewer {
    /// A title, the registers in use in at most `rows` rows, and on a network one buffer. The MARS
    /// has no such pane.
    pub(super) fn register_pane(&self, width: u16, rows: u16) -> Vec<Line<'static>> {
        let Some(game) = self.now().stepper().as_rvm() else {
            return Vec::new();
        };
        let process = self.followed_process();
        let title = format!("─ {} ", self.process_title(process));
        let mut lines = vec![Line::raw(format!("{title:─<0$}", width.into()))];
        if let Some(process) = process {
            let mut registers = self.debugger.registers(self.cursor.seat, process);
            registers.retain(|register| register.is_in_use);
            lines.extend(self.register_grid(&registers, width, rows));
        }
        if game.rvms().len() > 1 {
            lines.push(self.nearest_buffer(game, process));
        }
        lines
    }

    /// Every register, and every buffer that has words in it.
    pub(super) fn register_details(&self, width: u16) -> Vec<Line<'static>> {
        let Some(game) = self.now().stepper().as_rvm() else {
            return Vec::new();
        };
        let process = self.followed_process();
        let mut lines = vec![Line::raw(self.process_title(process))];
        if let Some(process) = process {
            let registers = self.debugger.registers(self.cursor.seat, process);
            lines.extend(self.register_grid(&registers, width, u16::MAX));
        }
        for (space, rvm) in game
            .rvms()
            .iter()
            .enumerate()
            .filter(|(_, rvm)| rvm.buffered() > 0)
        {
            // No screen shows more than this.
            let words = buffered_words(game, space).take(1000);
            let label = format!("buf {space}");
            lines.extend(super::players::flow(&label, words, width, rvm.buffered()));
        }
        lines
    }

    fn followed_process(&self) -> Option<&Process> {
        self.debugger.process(self.cursor.process(self.now())?.0)
    }

    fn process_title(&self, process: Option<&Process>) -> String {
        let seat = letter(self.cursor.seat);
        let Some(Process {
            pid, pc, socket, ..
        }) = process
        else {
            return format!("{seat} has no process to show");
        };
        let socket = socket.map_or(String::new(), |rvm| format!(" socket={rvm}"));
        let next_radix = match self.radix {
            Radix::Decimal => "in hex",
            Radix::Hex => "as code",
            Radix::Instruction => "in decimal",
        };
        format!("{seat}'s registers: pid={pid} PC={pc}{socket} (X shows them {next_radix})")
    }

    /// Columns of a fixed width keep each register in its place while the values change.
    fn register_grid(&self, registers: &[Register], width: u16, rows: u16) -> Vec<Line<'static>> {
        let longest_name = registers.iter().map(|register| register.name.len()).max();
        let longest_value = match self.radix {
            Radix::Decimal => "-2147483648".len(),
            Radix::Hex => "0xffffffff ".len(),
            Radix::Instruction => "addi $10, $10, -100".len(),
        };
        let column_width = longest_name.unwrap_or(0) + longest_value + 2;
        let columns = (usize::from(width) / column_width).max(1);
        let rows = usize::from(rows);

        // Of too many, those around the one that has just changed are shown.
        let fresh = registers.iter().rposition(|register| register.is_fresh);
        let first_row = (fresh.unwrap_or(0) / columns + 1).saturating_sub(rows);
        let mut lines = Vec::new();
        for row in registers.chunks(columns).skip(first_row).take(rows) {
            let cells = row
                .iter()
                .flat_map(|register| self.register_cell(register, column_width));
            lines.push(Line::from_iter(cells));
        }
        lines
    }

    fn register_cell(&self, register: &Register, width: usize) -> [Span<'static>; 2] {
        let value = match self.radix {
            Radix::Decimal => (register.value as i32).to_string(),
            Radix::Hex => format!("{:#010x}", register.value),
            Radix::Instruction => as_code(Word(register.value)),
        };
        let mark = if register.is_fresh { '*' } else { ' ' };
        let text = format!("{mark}{}={value}", register.name);
        let padding = " ".repeat(width.saturating_sub(text.len()));
        let text = if register.is_fresh {
            text.bold().reversed()
        } else {
            text.into()
        };
        [text, padding.into()]
    }

    /// The first that has words of these: the cursor's RVM, the one that the process is connected
    /// to, and the rest.
    fn nearest_buffer(&self, game: &Game, process: Option<&Process>) -> Line<'static> {
        let socket = process.and_then(|process| process.socket);
        let mut spaces = [self.cursor.place.space]
            .into_iter()
            .chain(socket)
            .chain(0..game.rvms().len());
        let Some(space) = spaces.find(|&space| game.rvms()[space].buffered() > 0) else {
            return Line::raw(" No word waits in any buffer.").dim();
        };
        // No screen shows more than this.
        let words: Vec<_> = buffered_words(game, space).take(40).collect();
        Line::raw(format!(" Buffer {space}: {}", words.join(" ")))
    }
}

/// Each word's sender, its address and itself, as in `a→38 [j -9]`.
fn buffered_words(game: &Game, space: usize) -> impl Iterator<Item = String> {
    game.rvms()[space].buffer().map(|(seat, address, word)| {
        let sender = letter(seat).to_ascii_lowercase();
        format!("{sender}→{address} [{}]", as_code(word))
    })
}

fn as_code(word: Word) -> String {
    if word == Word(0) {
        "nop".into()
    } else {
        word.to_string()
    }
}
