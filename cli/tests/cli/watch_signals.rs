//! `watch` as a shell's job, and on terminals that are odd or go away.

use ferromars_testkit::{Session, Signal, eventually, signal, state_of};

use crate::sandbox::{BINARY, Sandbox};

const SIZE: (u16, u16) = (80, 24);

fn is_gone(pid: u32) -> bool {
    matches!(state_of(pid), None | Some('Z'))
}

#[test]
fn a_suspended_viewer_resumes_and_can_be_killed() {
    let sandbox = Sandbox::new();
    for first in ["", "bg\n"] {
        let shell = Session::in_shell(&format!("{BINARY} watch"), &sandbox.path(""), SIZE);
        shell.wait_for("q quit");
        let job = shell.job();
        let is_suspended = || state_of(job) == Some('T') && shell.is_restored();
        shell.send("\x1a");
        assert!(eventually(is_suspended));
        shell.send("fg\n");
        shell.wait_for("q quit");
        shell.send("\x1a");
        assert!(eventually(is_suspended));
        shell.send(&format!("{first}echo $((4000 + 242))\n"));
        shell.wait_for("4242");
        assert!(eventually(is_suspended));
        // This is what bash's `kill %1` sends.
        signal(job, Signal::SIGTERM);
        signal(job, Signal::SIGCONT);
        assert!(eventually(|| is_gone(job)) && shell.is_restored());
    }
}

#[test]
fn with_no_shell_to_return_to_ctrl_z_stops_nothing() {
    let sandbox = Sandbox::new();
    let mut session = Session::start(BINARY, &["watch"], &sandbox.path(""), &[], SIZE);
    session.wait_for("q quit");
    session.send("\x1a");
    let entries = || {
        session
            .output()
            .windows(8)
            .filter(|bytes| bytes == b"\x1b[?1049h")
            .count()
    };
    assert!(eventually(|| entries() == 2));
    session.send("q");
    assert!(session.wait_for_exit().success());
}

#[test]
fn a_hang_up_ends_it_even_with_no_signal() {
    // It is not the viewer's controlling terminal, so the system sends it nothing.
    let mut viewer =
        ferromars_testkit::hang_up_on(Sandbox::new().command("watch").current_dir("/"));
    assert!(eventually(|| viewer.try_wait().unwrap().is_some()));
    viewer.wait().unwrap();
}

#[test]
fn a_dumb_terminal_gets_no_colour_and_a_paste_presses_no_key() {
    let sandbox = Sandbox::new();
    for (terminal, has_colour) in [("xterm", true), ("dumb", false)] {
        let session = Session::start(
            BINARY,
            &["watch"],
            &sandbox.path(""),
            &[("TERM", terminal)],
            SIZE,
        );
        session.wait_for("q quit");
        session.send("\x1b[200~q\x1b[201~g\x1b[200~90\r0\x1b[201~\r");
        session.wait_for("cycle 900 ");
        assert_eq!(session.has_colour(), has_colour);
    }
}
