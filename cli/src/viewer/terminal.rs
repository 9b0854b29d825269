//! The viewer's event loop, and giving the terminal back however that ends.

use std::io::{self, Write};
use std::process::ExitCode;
use std::sync::mpsc::{self, Sender};
use std::time::Instant;
use std::{mem, panic, thread};

use anyhow::Result;
use ratatui::Terminal;
use ratatui::backend::CrosstermBackend;
use ratatui::crossterm::event::{
    self, DisableBracketedPaste, DisableMouseCapture, EnableBracketedPaste, EnableMouseCapture,
    Event, KeyCode, KeyEvent, KeyEventKind, KeyModifiers,
};
use ratatui::crossterm::terminal::{self, EnterAlternateScreen, LeaveAlternateScreen};
use ratatui::crossterm::{cursor, execute, style};

use super::Viewer;
use super::job::{self, Job};

enum Input {
    Terminal(Event),
    /// Ctrl-Z.
    Suspend,
    /// Leave, with this exit code.
    End(u8),
}

/// The terminal, in raw mode on its alternate screen, until this is dropped or something panics.
struct Screen(mem::ManuallyDrop<Terminal<CrosstermBackend<io::Stdout>>>);

impl Screen {
    fn enter() -> io::Result<Self> {
        static HOOK: std::sync::Once = std::sync::Once::new();
        HOOK.call_once(|| {
            let report = panic::take_hook();
            panic::set_hook(Box::new(move |details| {
                restore();
                report(details);
            }));
        });
        // Ratatui's own clean-up panics if the terminal has hung up, so it is never run.
        let screen = Self(mem::ManuallyDrop::new(Terminal::new(
            CrosstermBackend::new(io::stdout()),
        )?));
        terminal::enable_raw_mode()?;
        if cfg!(windows) {
            // Its console sends the mouse and pasted text as events of its own.
            execute!(io::stdout(), EnableMouseCapture)?;
        } else {
            // Only clicks and the wheel are asked for, so that moving the mouse wakes nothing.
            io::stdout().write_all(b"\x1b[?1000h\x1b[?1006h")?;
            execute!(io::stdout(), EnableBracketedPaste)?;
        }
        let clear = terminal::Clear(terminal::ClearType::All);
        execute!(io::stdout(), EnterAlternateScreen, clear)?;
        Ok(screen)
    }
}

fn restore() {
    if terminal::is_raw_mode_enabled().unwrap_or(false) && !job::is_in_background() {
        // After a hangup there is no terminal left to restore.
        _ = execute!(io::stdout(), DisableMouseCapture, DisableBracketedPaste);
        _ = execute!(io::stdout(), LeaveAlternateScreen, cursor::Show);
        _ = terminal::disable_raw_mode();
    }
}

impl Drop for Screen {
    fn drop(&mut self) {
        restore();
    }
}

/// Asks the loop to end, and if it is in the middle of replaying many rounds, does not wait for it.
fn end(inputs: &Sender<Input>, code: u8) {
    _ = inputs.send(Input::End(code));
    thread::sleep(std::time::Duration::from_secs(1));
    restore();
    std::process::exit(code.into());
}

/// Reads the terminal on another thread, as far as a Ctrl-Z. A read from the background would stop
/// the job each time it was woken, even to be killed.
fn read_until_suspended(inputs: Sender<Input>) -> io::Result<()> {
    let ctrl_z = Event::Key(KeyEvent::new(KeyCode::Char('z'), KeyModifiers::CONTROL));
    job::spawn(move || {
        let last = loop {
            match event::read() {
                Ok(event) if event == ctrl_z => break Input::Suspend,
                Ok(event) => _ = inputs.send(Input::Terminal(event)),
                Err(_) => break Input::End(1),
            }
        };
        _ = inputs.send(last);
    })
}

/// Windows gives AltGr, with which some keyboards type `<` and `>`, as Ctrl and Alt.
fn has_control(KeyEvent { modifiers, .. }: KeyEvent) -> bool {
    let is_alt_gr = cfg!(windows) && modifiers.contains(KeyModifiers::ALT);
    modifiers.contains(KeyModifiers::CONTROL) && !is_alt_gr
}

pub fn show(mut viewer: Viewer) -> Result<ExitCode> {
    let (sender, inputs) = mpsc::channel();
    let ender = sender.clone();
    let job = Job::start(move |code| end(&ender, code))?;
    if ferromars_asm::text::is_colour_unwanted() {
        style::force_color_output(false);
    }
    let mut screen = Screen::enter()?;
    read_until_suspended(sender.clone())?;
    let mut last_advance = Instant::now();
    loop {
        screen.0.draw(|frame| viewer.draw(frame.buffer_mut()))?;
        let first = match viewer.idle_time() {
            Some(patience) => inputs.recv_timeout(patience).ok(),
            None => {
                let input = inputs.recv().ok();
                // Time spent paused is not owed to the next run.
                last_advance = Instant::now();
                input
            }
        };
        for input in first.into_iter().chain(inputs.try_iter()) {
            match input {
                Input::End(code) => return Ok(ExitCode::from(code)),
                Input::Terminal(Event::Key(key)) if key.kind == KeyEventKind::Release => {}
                Input::Suspend => {
                    drop(screen);
                    job.suspend()?;
                    screen = Screen::enter()?;
                    read_until_suspended(sender.clone())?;
                }
                Input::Terminal(Event::Key(key)) if has_control(key) => {
                    if key.code == KeyCode::Char('c') {
                        return Ok(ExitCode::from(130));
                    }
                }
                Input::Terminal(Event::Key(key)) if !viewer.press(key.code) => {
                    return Ok(ExitCode::SUCCESS);
                }
                Input::Terminal(Event::Paste(text)) => viewer.paste(&text),
                Input::Terminal(Event::Mouse(event)) => viewer.click(event),
                Input::Terminal(_) => {}
            }
            // A jump is made before the next key that was typed ahead.
            viewer.advance(std::time::Duration::ZERO);
        }
        let elapsed = last_advance.elapsed();
        last_advance = Instant::now();
        viewer.advance(elapsed);
    }
}

#[cfg(unix)]
#[test]
fn a_panic_restores_the_terminal_and_is_seen() {
    const CHILD: &str = "FERROMARS_TEST_PANIC";
    if std::env::var_os(CHILD).is_some() {
        let _screen = Screen::enter().unwrap();
        panic!("on purpose");
    }
    let program = std::env::current_exe().unwrap();
    let arguments = ["a_panic_restores_the_terminal", "--nocapture"];
    let variables = [(CHILD, "1"), ("RUST_BACKTRACE", "0")];
    let mut session = ferromars_testkit::Session::start(
        program.to_str().unwrap(),
        &arguments,
        ".".as_ref(),
        &variables,
        (100, 40),
    );
    assert!(!session.wait_for_exit().success() && session.is_restored());
    assert!(
        session.text().contains("on purpose")
            && session
                .output()
                .windows(8)
                .any(|bytes| bytes == b"\x1b[?1049h")
    );
}
