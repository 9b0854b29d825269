//! Job control, odd terminals, full pipes and the system's limits.

use std::io::Write;
use std::os::unix::process::CommandExt;
use std::process::{Command, Stdio};

use ferromars_ipc_games::sys::Segment;
use ferromars_testkit::{Session, Signal, eventually, signal, state_of};
use nix::sys::resource::{Resource, setrlimit};

use crate::game::{BINARY, Game, ROOM, dismiss, quit};

#[test]
fn a_suspended_player_can_be_killed_from_its_shell() {
    for first in ["", "bg\n"] {
        let game = Game::new(ROOM);
        let shell = game.join_from_shell();
        let job = shell.job();
        shell.send("\x1a");
        shell.wait_for("Stopped");
        shell.send(&format!("{first}echo $((4000 + 242))\n"));
        shell.wait_for("4242");
        assert!(eventually(|| state_of(job) == Some('T')));
        // This is what bash's `kill %1` sends.
        signal(job, Signal::SIGTERM);
        signal(job, Signal::SIGCONT);
        assert!(eventually(|| matches!(state_of(job), None | Some('Z'))));
        assert!(shell.is_restored() && Segment::open(&game.name.segment()).is_err());
    }
}

#[test]
fn with_no_shell_to_return_to_ctrl_z_stops_nothing() {
    let game = Game::new(ROOM);
    let player = game.join();
    player.send("\x1a");
    let entries = || {
        player
            .output()
            .windows(8)
            .filter(|bytes| bytes == b"\x1b[?1049h")
            .count()
    };
    assert!(eventually(|| entries() == 2));
    quit(player);
}

#[test]
fn a_dumb_terminal_gets_no_colour() {
    let game = Game::new(ROOM);
    let arguments = ["map.txt", "--game", &game.name.to_string()];
    for (terminal, has_colour) in [("xterm", true), ("dumb", false)] {
        let variables = [("TERM", terminal)];
        let player = Session::start(BINARY, &arguments, game.folder.path(), &variables, (80, 24));
        player.wait_for("Q quit");
        assert_eq!(player.has_colour(), has_colour);
        quit(player);
    }
}

#[test]
fn pasted_lines_are_text_and_never_keys() {
    let game = Game::new(ROOM);
    let [writer, reader] = [game.join(), game.join()];
    assert!(writer.screen().bracketed_paste());
    writer.wait_until(|screen| screen.contains('2'));
    writer.send("\x1b[200~Q\x1b[201~b\x1b[200~one\rQuite two\x1b[201~\r");
    dismiss(&reader, "says: one Quite two");
    [writer, reader].into_iter().for_each(quit);
}

#[test]
fn a_signal_ends_a_player_whose_output_is_not_read() {
    // One drawing of it is more than a pipe holds.
    let game = Game::new(&format!("1\n{}", format!("{:400}\n", "").repeat(400)));
    let (unread, output) = std::io::pipe().unwrap();
    let mut command = game.command("map.txt");
    command
        .stdin(Stdio::piped())
        .stdout(output.try_clone().unwrap())
        .stderr(output);
    let mut player = command.spawn().unwrap();
    player.stdin.as_ref().unwrap().write_all(b"hl").unwrap();
    let waits = [ferromars_ipc_games::sys::Wait::Readable(
        std::os::fd::AsFd::as_fd(&unread),
    )];
    ferromars_ipc_games::sys::poll(&waits, None).unwrap();
    signal(player.id(), Signal::SIGTERM);
    assert!(eventually(|| player.try_wait().unwrap().is_some()));
    assert_eq!(player.wait().unwrap().code(), Some(143));
    assert!(Segment::open(&game.name.segment()).is_err());
}

/// Has a player fail to join after `restrict` has run in its process, and gives what it said.
#[allow(unsafe_code)]
fn complaint(mut command: Command, restrict: fn() -> nix::Result<()>) -> String {
    // SAFETY: each of these makes only system calls, and allocates nothing.
    unsafe { command.pre_exec(move || Ok(restrict()?)) };
    let output = command.output().unwrap();
    assert_eq!(output.status.code(), Some(1));
    String::from_utf8(output.stderr).unwrap()
}

#[allow(unsafe_code)]
fn refuse(call: libc::c_long, error: libc::c_int) -> nix::Result<()> {
    let step = |code: u32, jf, k| libc::sock_filter {
        code: code as u16,
        jt: 0,
        jf,
        k,
    };
    let mut steps = [
        step(libc::BPF_LD | libc::BPF_W | libc::BPF_ABS, 0, 0),
        step(libc::BPF_JMP | libc::BPF_JEQ, 1, call as u32),
        step(libc::BPF_RET, 0, libc::SECCOMP_RET_ERRNO | error as u32),
        step(libc::BPF_RET, 0, libc::SECCOMP_RET_ALLOW),
    ];
    let filter = libc::sock_fprog {
        len: steps.len() as u16,
        filter: steps.as_mut_ptr(),
    };
    nix::sys::prctl::set_no_new_privs()?;
    // SAFETY: the filter and its steps outlive the call, which copies them.
    nix::errno::Errno::result(unsafe {
        libc::prctl(libc::PR_SET_SECCOMP, libc::SECCOMP_MODE_FILTER, &filter)
    })
    .map(drop)
}

#[test]
fn a_limit_of_the_system_is_named() {
    let game = Game::new(ROOM);
    let said = |restrict| complaint(game.command("map.txt"), restrict);
    assert!(said(|| setrlimit(Resource::RLIMIT_MSGQUEUE, 4000, 4000)).contains("`ulimit -q`"));
    assert!(said(|| refuse(libc::SYS_pidfd_open, libc::EPERM)).contains("refuses pidfd_open"));
    // This is the kernel's answer when `msg_max` is too small, which no test may change.
    assert!(said(|| refuse(libc::SYS_mq_open, libc::EINVAL)).contains("fs.mqueue.msg_max"));
    assert!(Segment::open(&game.name.segment()).is_err());
}
