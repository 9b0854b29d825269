//! Taking the terminal over, and always giving it back.

use std::io::{self, Write};

use nix::sys::termios::{self, InputFlags, LocalFlags, SetArg, SpecialCharacterIndices, Termios};
use nix::unistd::{getpgrp, tcgetpgrp};
use ratatui::backend::{Backend, CrosstermBackend};
use ratatui::buffer::Buffer;
use ratatui::crossterm::event::{DisableBracketedPaste, EnableBracketedPaste};
use ratatui::crossterm::terminal::{
    self, Clear, ClearType, EnterAlternateScreen, LeaveAlternateScreen,
};
use ratatui::crossterm::{cursor, execute, style};
use ratatui::layout::Rect;

use super::{Display, View, paint};

pub struct Terminal {
    /// The modes that it was found in, while it is ours.
    original: Option<Termios>,
    /// What is on the screen, so that only differences are sent.
    shown: Buffer,
}

impl Terminal {
    pub fn new() -> Self {
        // The message of a panic would vanish with the alternate screen.
        let report = std::panic::take_hook();
        std::panic::set_hook(Box::new(move |panic| {
            _ = execute!(io::stdout(), LeaveAlternateScreen);
            report(panic);
        }));
        if ferromars_text::is_colour_unwanted() {
            style::force_color_output(false);
        }
        Self {
            original: None,
            shown: Buffer::default(),
        }
    }
}

impl Display for Terminal {
    fn draw(&mut self, view: &View) -> io::Result<()> {
        if self.original.is_none() {
            return Ok(());
        }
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
        if let Some(original) = self.original.take()
            && !self.is_in_background()
        {
            // After a hangup there is no terminal left to restore.
            _ = execute!(
                io::stdout(),
                DisableBracketedPaste,
                LeaveAlternateScreen,
                cursor::Show
            );
            _ = termios::tcsetattr(io::stdout(), SetArg::TCSANOW, &original);
        }
    }

    fn is_in_background(&self) -> bool {
        tcgetpgrp(io::stdout()).is_ok_and(|group| group.as_raw() > 0 && group != getpgrp())
    }

    fn acquire(&mut self) -> io::Result<()> {
        let original = match &self.original {
            Some(original) => original.clone(),
            None => termios::tcgetattr(io::stdout())?,
        };
        // Not quite raw: Ctrl-C and Ctrl-Z still send their signals.
        let mut modes = original.clone();
        modes
            .local_flags
            .remove(LocalFlags::ICANON | LocalFlags::ECHO);
        modes.input_flags.remove(InputFlags::IXON);
        modes.control_chars[SpecialCharacterIndices::VMIN as usize] = 1;
        modes.control_chars[SpecialCharacterIndices::VTIME as usize] = 0;
        termios::tcsetattr(io::stdout(), SetArg::TCSANOW, &modes)?;
        if self.original.replace(original).is_none() {
            execute!(io::stdout(), EnterAlternateScreen, EnableBracketedPaste)?;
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
