//! Runs a real program on a pseudo-terminal, and reads its screen as a person would.
//!
//! It is for tests, so it panics on any failure, and shows the screen when it does.
#![cfg(unix)]

use std::ffi::OsStr;
use std::io::{Read, Write};
use std::os::fd::AsFd;
use std::path::Path;
use std::process::{Child, ExitStatus};
use std::sync::{Arc, Mutex, Once};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use nix::poll::{PollFd, PollFlags, PollTimeout, poll};
pub use nix::sys::signal::Signal;
use nix::sys::termios::{self, LocalFlags};
use nix::unistd::Pid;
use pty_process::Size;
use pty_process::blocking::{Command, Pty};
pub use vt100::{Color, Screen};

/// What a [shell](Session::in_shell) prints when it has the terminal.
pub const PROMPT: &str = "shell>";

/// Waits until `holds`, and gives whether it did. The wait is long enough to mean a hang.
pub fn eventually(mut holds: impl FnMut() -> bool) -> bool {
    let deadline = Instant::now() + Duration::from_secs(30);
    while !holds() {
        if Instant::now() > deadline {
            return false;
        }
        thread::sleep(Duration::from_millis(2));
    }
    true
}

/// Sends a signal to a process that the test started.
pub fn signal(pid: u32, signal: Signal) {
    assert!(pid > 1);
    nix::sys::signal::kill(Pid::from_raw(pid as i32), signal).unwrap();
}

/// A process's state as Linux shows it, such as `T` for stopped, unless it is gone.
pub fn state_of(pid: u32) -> Option<char> {
    std::fs::read_to_string(format!("/proc/{pid}/stat"))
        .ok()?
        .rsplit_once(") ")?
        .1
        .chars()
        .next()
}

/// Starts a program on a terminal that does not control it, and closes that once the program has
/// drawn a screen and fallen quiet.
pub fn hang_up_on(command: &mut std::process::Command) -> Child {
    let (pty, pts) = pty_process::blocking::open().unwrap();
    pty.resize(Size::new(24, 80)).unwrap();
    let stream = || pts.as_fd().try_clone_to_owned().unwrap();
    let child = command
        .stdin(stream())
        .stdout(stream())
        .stderr(stream())
        .spawn()
        .unwrap();
    let mut patience = PollTimeout::NONE;
    while poll(&mut [PollFd::new(pty.as_fd(), PollFlags::POLLIN)], patience) == Ok(1) {
        assert!((&pty).read(&mut [0; 4096]).unwrap() > 0);
        patience = PollTimeout::from(500u16);
    }
    child
}

/// Under `nohup`, programs would inherit an ignored SIGHUP. One that is caught is not inherited.
fn let_programs_hear_hang_ups() {
    static ONCE: Once = Once::new();
    ONCE.call_once(|| {
        _ = signal_hook::flag::register(Signal::SIGHUP as i32, Arc::default()).unwrap()
    });
}

struct Received {
    parser: vt100::Parser,
    bytes: Vec<u8>,
}

/// A program and its terminal. The program is killed when this is dropped.
pub struct Session {
    child: Child,
    pty: Arc<Pty>,
    received: Arc<Mutex<Received>>,
    reader: JoinHandle<()>,
}

impl Session {
    /// Starts `program` in `folder`, on a terminal of `(columns, rows)`.
    pub fn start(
        program: &str,
        arguments: &[impl AsRef<OsStr>],
        folder: &Path,
        variables: &[(&str, &str)],
        (columns, rows): (u16, u16),
    ) -> Self {
        let_programs_hear_hang_ups();
        let (pty, pts) = pty_process::blocking::open().unwrap();
        pty.resize(Size::new(rows, columns)).unwrap();
        let command = Command::new(program).args(arguments).current_dir(folder);
        let child = command
            .env_remove("NO_COLOR")
            .env("TERM", "xterm")
            .envs(variables.iter().copied())
            .spawn(pts)
            .unwrap();
        let pty = Arc::new(pty);
        let received = Arc::new(Mutex::new(Received {
            parser: vt100::Parser::new(side(rows), side(columns), 0),
            bytes: Vec::new(),
        }));
        let source = pty.clone();
        let sink = received.clone();
        let reader = thread::spawn(move || {
            let mut chunk = [0; 1 << 16];
            while let Ok(length @ 1..) = (&*source).read(&mut chunk) {
                let mut sink = sink.lock().unwrap();
                sink.parser.process(&chunk[..length]);
                sink.bytes.extend(&chunk[..length]);
            }
        });
        Self {
            child,
            pty,
            received,
            reader,
        }
    }

    /// Starts a shell that has job control, and types a `command` into it.
    pub fn in_shell(command: &str, folder: &Path, size: (u16, u16)) -> Self {
        let session = Self::start("sh", &["-i"], folder, &[("PS1", PROMPT), ("ENV", "")], size);
        session.wait_for(PROMPT);
        session.send(&format!("{command}\n"));
        session
    }

    /// The process ID of the one job that a [shell](Self::in_shell) is running.
    pub fn job(&self) -> u32 {
        let children = format!("/proc/{0}/task/{0}/children", self.pid());
        std::fs::read_to_string(children)
            .unwrap()
            .trim()
            .parse()
            .unwrap()
    }

    /// The program's process ID.
    pub fn pid(&self) -> u32 {
        self.child.id()
    }

    /// Types keys.
    pub fn send(&self, keys: &str) {
        (&*self.pty).write_all(keys.as_bytes()).unwrap();
    }

    /// Sends the program a signal.
    pub fn signal(&self, which: Signal) {
        signal(self.pid(), which);
    }

    /// Changes the size of the terminal.
    pub fn resize(&self, (columns, rows): (u16, u16)) {
        self.received
            .lock()
            .unwrap()
            .parser
            .screen_mut()
            .set_size(side(rows), side(columns));
        self.pty.resize(Size::new(rows, columns)).unwrap();
    }

    /// The screen as it is now.
    pub fn screen(&self) -> Screen {
        self.received.lock().unwrap().parser.screen().clone()
    }

    /// The screen's text, a line for each row.
    pub fn text(&self) -> String {
        text_of(&self.screen())
    }

    /// Whether any cell of the screen has a colour of its own.
    pub fn has_colour(&self) -> bool {
        let screen = self.screen();
        let row = |row: u16| {
            let screen = &screen;
            (0..).map_while(move |column| screen.cell(row, column))
        };
        let rows = (0..).take_while(|&row| screen.cell(row, 0).is_some());
        rows.flat_map(row)
            .any(|cell| cell.fgcolor() != Color::Default || cell.bgcolor() != Color::Default)
    }

    /// Every byte that the program has written.
    pub fn output(&self) -> Vec<u8> {
        self.received.lock().unwrap().bytes.clone()
    }

    /// Waits for a screen whose text passes `test`, and gives that text.
    #[track_caller]
    pub fn wait_until(&self, test: impl Fn(&str) -> bool) -> String {
        let mut text = String::new();
        let passed = eventually(|| {
            text = self.text();
            test(&text)
        });
        assert!(passed, "the screen never changed as expected:\n{text}");
        text
    }

    /// Waits for `part` to be on the screen, and gives the screen's text.
    #[track_caller]
    pub fn wait_for(&self, part: &str) -> String {
        self.wait_until(|text| text.contains(part))
    }

    /// Waits for the program to end, and for all that it wrote.
    #[track_caller]
    pub fn wait_for_exit(&mut self) -> ExitStatus {
        let ended =
            eventually(|| self.child.try_wait().unwrap().is_some() && self.reader.is_finished());
        assert!(ended, "the program never ended:\n{}", self.text());
        self.child.wait().unwrap()
    }

    /// Whether the terminal is as a shell expects it.
    pub fn is_restored(&self) -> bool {
        let modes = termios::tcgetattr(&*self.pty).unwrap().local_flags;
        let screen = self.screen();
        modes.contains(LocalFlags::ECHO | LocalFlags::ICANON | LocalFlags::ISIG)
            && !screen.alternate_screen()
            && !screen.hide_cursor()
            && !screen.bracketed_paste()
            && screen.mouse_protocol_mode() == vt100::MouseProtocolMode::None
    }
}

fn side(cells: u16) -> std::num::NonZeroU16 {
    cells.try_into().unwrap()
}

fn text_of(screen: &Screen) -> String {
    screen
        .rows(0, u16::MAX)
        .map(|row| row.trim_end().to_owned())
        .collect::<Vec<_>>()
        .join("\n")
}

impl Drop for Session {
    fn drop(&mut self) {
        _ = self.child.kill();
        _ = self.child.wait();
    }
}

/// Runs the examples of the guide to the libraries. They are here since this crate is never
/// packaged, and so can always find the page.
#[cfg(doctest)]
#[doc = include_str!("../../docs/libraries.md")]
struct LibraryGuide;
