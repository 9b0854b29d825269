//! Taking the terminal over, and always giving it back.

use std::io::{self, Write};

use nix::sys::termios::{self, InputFlags, LocalFlags, SetArg, SpecialCharacterIndices, Termios};
use ratatui::backend::{Backend, CrosstermBackend};
use ratatui::buffer::Buffer;
use ratatui::crossterm::terminal::{
    self, Clear, ClearType, EnterAlternateScreen, LeaveAlternateScreen,
};
use ratatui::crossterm::{cursor, execute};
use ratatui::layout::Rect;

use super::{Display, View, paint};

pub struct Terminal {
    /// The modes that it was found in.
    original: Termios,
    /// What is on the screen, so that only differences are sent.
    shown: Buffer,
    is_acquired: bool,
}

impl Terminal {
    pub fn new() -> io::Result<Self> {
        // The message of a panic would vanish with the alternate screen.
        let report = std::panic::take_hook();
        std::panic::set_hook(Box::new(move |panic| {
            _ = execute!(io::stdout(), LeaveAlternateScreen);
            report(panic);
        }));
        let mut terminal = Self {
            original: termios::tcgetattr(io::stdout())?,
            shown: Buffer::default(),
            is_acquired: false,
        };
        terminal.acquire()?;
        Ok(terminal)
    }
}

impl Display for Terminal {
    fn draw(&mut self, view: &View) -> io::Result<()> {
        let mut next = Buffer::empty(self.shown.area);
        paint::paint(view, &mut next);
        let changes = self.shown.diff(&next);
        let mut bytes = Vec::new();
        if !changes.is_empty() {
            CrosstermBackend::new(&mut bytes).draw(changes.into_iter())?;
        }
        self.shown = next;
        let mut out = io::stdout().lock();
        out.write_all(&bytes).and_then(|()| out.flush())
    }

    fn room_for_text(&self) -> usize {
        paint::room_for_text(self.shown.area)
    }

    fn release(&mut self) {
        if std::mem::take(&mut self.is_acquired) {
            // After a hangup there is no terminal left to restore.
            _ = execute!(io::stdout(), LeaveAlternateScreen, cursor::Show);
            _ = termios::tcsetattr(io::stdout(), SetArg::TCSANOW, &self.original);
        }
    }

    fn acquire(&mut self) -> io::Result<()> {
        // Not quite raw: Ctrl-C and Ctrl-Z still send their signals.
        let mut modes = self.original.clone();
        modes
            .local_flags
            .remove(LocalFlags::ICANON | LocalFlags::ECHO);
        modes.input_flags.remove(InputFlags::IXON);
        modes.control_chars[SpecialCharacterIndices::VMIN as usize] = 1;
        modes.control_chars[SpecialCharacterIndices::VTIME as usize] = 0;
        termios::tcsetattr(io::stdout(), SetArg::TCSANOW, &modes)?;
        if !std::mem::replace(&mut self.is_acquired, true) {
            execute!(io::stdout(), EnterAlternateScreen)?;
        }
        let (columns, rows) = terminal::size()
            .ok()
            .filter(|&(columns, rows)| columns > 0 && rows > 0)
            .unwrap_or((80, 24));
        self.shown = Buffer::empty(Rect::new(0, 0, columns, rows));
        execute!(io::stdout(), cursor::Hide, Clear(ClearType::All))
    }
}

impl Drop for Terminal {
    fn drop(&mut self) {
        self.release();
    }
}
