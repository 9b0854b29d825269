//! `watch`, on a pseudo-terminal.

use ferromars_testkit::{Color, Session, Signal};

use crate::sandbox::{BINARY, Sandbox};

const SIZES: [(u16, u16); 2] = [(80, 24), (200, 60)];

fn start(
    sandbox: &Sandbox,
    arguments: &str,
    variables: &[(&str, &str)],
    size: (u16, u16),
) -> Session {
    let arguments: Vec<_> = arguments.split_whitespace().collect();
    Session::start(BINARY, &arguments, &sandbox.path(""), variables, size)
}

fn watch(sandbox: &Sandbox, arguments: &str, size: (u16, u16)) -> Session {
    let session = start(sandbox, &format!("watch {arguments}"), &[], size);
    session.wait_for("q quit");
    session
}

/// Types `keys`, and waits for a screen with all of `parts`.
#[track_caller]
fn press(session: &Session, keys: &str, parts: &[&str]) -> String {
    session.send(keys);
    session.wait_until(|screen| parts.iter().all(|part| screen.contains(part)))
}

#[test]
fn both_machines_run_step_and_resize() {
    let sandbox = Sandbox::new();
    for (files, unit, source) in [
        ("", "cycle", "spl 1"),
        ("--machine rvm", "tick", "mfpc $10"),
    ] {
        for (size, other_size) in [(SIZES[0], SIZES[1]), (SIZES[1], SIZES[0])] {
            let mut session = watch(&sandbox, files, size);
            let first = press(&session, "", &[&format!("{unit} 1 "), "paused", source]);
            press(&session, "g500\r", &[&format!("{unit} 500 ")]);
            press(&session, ">>..<,,", &[&format!("{unit} 501 ")]);
            press(&session, "v", &[&format!("{unit} 1 "), "paused"]);
            session.wait_until(|screen| screen == first);
            press(&session, " ----", &["running, 100 ms/cycle"]);
            press(&session, " ?", &["one cycle on, back", "quit"]);
            session.resize((30, 10));
            session.wait_for("needs 60 columns");
            session.resize(other_size);
            session.send("x");
            session.wait_until(|screen| {
                screen
                    .lines()
                    .nth(usize::from(other_size.1) - 1)
                    .is_some_and(|last| last.contains("q quit"))
            });
            session.send("q");
            assert!(session.wait_for_exit().success() && session.is_restored());
        }
    }
}

#[test]
fn a_round_is_the_one_that_battle_listed() {
    let sandbox = Sandbox::new();
    for (files, unit) in [
        ("94/alloy.red 94/lodestone.red --seed 9", "cycle"),
        (
            "rvm/radar.war rvm/mortar.war --rvms 2 --load scattered --cycles 9000",
            "tick",
        ),
    ] {
        let report = sandbox.json(&format!("battle {files} --rounds 7 --detail"));
        let session = watch(&sandbox, &format!("{files} --round 6"), SIZES[1]);
        for (keys, round) in [("", 6), ("n", 7), ("pp", 5)] {
            let game = &report["games"][round - 1];
            let verdict = game["winner"].as_u64().map_or("a tie".into(), |seat| {
                format!(
                    "{} wins",
                    report["warriors"][seat as usize]["name"].as_str().unwrap()
                )
            });
            press(
                &session,
                &format!("{keys}\x1b[F"),
                &[
                    &format!("round {round}  {unit} {} ", game["cycles"]),
                    &verdict,
                ],
            );
        }
    }
}

#[test]
fn breakpoints_stop_a_run_in_both_directions_and_a_death_is_explained() {
    let sandbox = Sandbox::new();
    sandbox.write("sniper.red", ";name Sniper\nwait djn wait, #5\n;break\nfire mov bomb, 3999\nrest jmp rest\nbomb dat 7, 7");
    let session = watch(&sandbox, "sniper.red loop.red --pmars-seed 4000", SIZES[1]);
    press(
        &session,
        " ",
        &[
            "cycle 6 ",
            "Stopped by the breakpoint at 1",
            "fire mov bomb, 3999",
        ],
    );
    press(
        &session,
        "a4000\rw ",
        &["Stopped by a write to 4000", "bomb dat 7, 7"],
    );
    let explained =
        "Loop died in cycle 6 at 4000: it ran a DAT. The cell was written by Sniper in cycle 6.";
    press(
        &session,
        "wd ",
        &["Stopped by a death at 4000", "Sniper wins", explained],
    );
    press(
        &session,
        "mBwait\rv",
        &["cycle 5 ", "Stopped by the breakpoint at 0"],
    );
    press(&session, "c\x1b[FffD", &["paused", "B>"]);
    press(&session, "W", &["The next step writes 4000", "A>    1"]);
    press(&session, "Bnowhere\r", &["`nowhere` is neither"]);
    sandbox.fails("watch loop.red --break 9999", 2, &["outside memory"]);
    sandbox.fails("watch loop.red", 1, &["needs a terminal"]);
}

#[test]
fn one_process_is_followed_and_a_click_picks_a_cell() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "two.red",
        "stp #42, #3\nspl other\nnop 0\nnop 0\njmp 0\nother jmp 0",
    );
    let session = watch(&sandbox, "two.red loop.red --pmars-seed 4000", SIZES[0]);
    press(&session, "ttt", &["A's process 1: 3,", "queue 3 5", "3=42"]);
    let row = session
        .text()
        .lines()
        .position(|line| line.chars().take(45).any(|symbol| symbol == 'B'))
        .unwrap();
    let column = session
        .text()
        .lines()
        .nth(row)
        .unwrap()
        .chars()
        .position(|symbol| symbol == 'B')
        .unwrap();
    assert_eq!(
        session
            .screen()
            .cell(row as u16, column as u16)
            .unwrap()
            .fgcolor(),
        Color::Idx(3)
    );
    press(
        &session,
        &format!("\x1b[<0;{};{}M", column + 1, row + 1),
        &["─ 4000, loaded with Loop"],
    );
}

#[test]
fn the_network_is_shown_and_one_rvm_can_be_stepped() {
    let sandbox = Sandbox::new();
    for size in SIZES {
        let session = watch(
            &sandbox,
            "--player Ada=rvm/worm.war rvm/tally.war --rvms 3 --speed 1,1,500 --buffer 4 --core-size 900,600,300",
            size,
        );
        press(
            &session,
            "g200\r",
            &[
                "RVM 0 buf 0/4 →2",
                "RVM 1 buf",
                "RVM 2 buf 4/4",
                "A Ada 39 on RVM 0",
            ],
        );
        press(&session, "i", &["socket=2", "$31=0"]);
        press(
            &session,
            " \t\to",
            &["RVM 2 buf 0/4", "altered", "tick 200 ", "A Ada 4 on RVM 2"],
        );
        // A word that was sent still has its source line.
        press(&session, "a2:38\r", &["0bfffff7 j -9", "j throw"]);
        assert!(!press(&session, "xxz", &["0bfffff7  "]).contains("j -9"));
        session.wait_until(|screen| !screen.contains("RVM 1 buf"));
    }
}

#[test]
fn a_student_sees_registers_buffers_and_the_cause_of_a_death() {
    let sandbox = Sandbox::new();
    let source = "li $t0, 13\nli $3, 1\nopen $3\nrsw $t0, $3\nclose\nli $3, 7\nopen $3\nrfrk $0";
    sandbox.write("a.war", source);
    let session = watch(&sandbox, "a.war --rvms 3 --speed 1,99,1", (80, 24));
    press(&session, "", &[" $3=0", " $8/t0=0"]);
    press(&session, ".", &["*$8/t0=13"]);
    press(&session, ".X", &[" $8/t0=0x0000000d", "*$3=0x00000001"]);
    press(&session, "X", &["$8/t0=hlt"]);
    press(
        &session,
        "X..",
        &["*$8/t0=1", "socket=1", "Buffer 1: a→1 [hlt]"],
    );
    press(&session, "i", &["buf 1 a→1 [hlt]", "HI=0"]);
    press(
        &session,
        " \x1b[F",
        &[
            "`rfrk` found the socket empty",
            "in tick 7: there is no RVM 7.",
        ],
    );

    // A breakpoint shows the registers of whoever meets it, and follows them from there.
    let session = watch(&sandbox, "a.war rvm/radar.war --rvms 3", (80, 24));
    press(&session, "Bscan\r ", &["B's registers", "B's next"]);

    let session = watch(&sandbox, "a.war", (60, 16));
    press(&session, "\x1b[F", &["`open` needs a network", "--rvms"]);
}

#[test]
fn reloading_restarts_or_keeps_the_battle() {
    let sandbox = Sandbox::new();
    sandbox.write("mine.red", ";name Before\njmp 0");
    let session = watch(&sandbox, "mine.red loop.red", SIZES[0]);
    press(&session, "g9\r", &["cycle 9 "]);
    sandbox.write("mine.red", "jpm 0");
    press(
        &session,
        "r",
        &["mine.red:1:1", "did you mean `JMP`?", "cycle 9 "],
    );
    sandbox.write("mine.red", ";name After\njmp 0");
    press(&session, "r", &["cycle 1 ", "A After", "Reloaded"]);
}

#[test]
fn the_terminal_is_restored_after_ctrl_c_and_signals() {
    let sandbox = Sandbox::new();
    for (signal, code) in [
        (None, 130),
        (Some(Signal::SIGTERM), 143),
        (Some(Signal::SIGHUP), 129),
    ] {
        let mut session = watch(&sandbox, "", SIZES[0]);
        assert!(!session.is_restored());
        signal.map_or_else(|| session.send("\x03"), |signal| session.signal(signal));
        assert!(session.wait_for_exit().code() == Some(code) && session.is_restored());
    }
}

#[test]
fn names_stay_text_and_no_color_is_heeded() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "evil.red",
        ";name E\u{1b}]0;x\u{7}\u{9b}\n;author \u{1b}]1\nmov 0, 1 ; \u{1b}]2",
    );
    let is_clean = |session: &Session| {
        !String::from_utf8_lossy(&session.output()).contains("\x1b]")
            && !session.output().contains(&7)
    };
    let session = start(
        &sandbox,
        "watch evil.red loop.red",
        &[("NO_COLOR", "1")],
        SIZES[0],
    );
    session.wait_for("q quit");
    press(&session, "g900\r", &["cycle 900 ", "aaaaaaaa", "]0;x"]);
    let screen = session.screen();
    assert!(
        is_clean(&session)
            && (0..24).all(|row| (0..80)
                .all(|column| screen.cell(row, column).unwrap().fgcolor() == Color::Default))
    );
    for command in [
        "pmars evil.red",
        "disasm evil.red",
        "asm evil.red",
        "tournament evil.red loop.red --rounds 1",
    ] {
        let mut session = start(&sandbox, command, &[], SIZES[0]);
        assert!(
            session.wait_for_exit().success() && is_clean(&session),
            "{command}"
        );
    }
}

#[cfg(target_os = "linux")]
#[test]
fn a_paused_screen_never_wakes() {
    let sandbox = Sandbox::new();
    let session = watch(&sandbox, "", SIZES[0]);
    let switches = || -> Vec<String> {
        let threads = std::fs::read_dir(format!("/proc/{}/task", session.pid())).unwrap();
        let statuses = threads
            .map(|thread| std::fs::read_to_string(thread.unwrap().path().join("status")).unwrap());
        statuses
            .map(|status| {
                status
                    .lines()
                    .filter(|line| line.contains("ctxt_switches") || line.starts_with("State"))
                    .collect()
            })
            .collect()
    };
    assert!(ferromars_testkit::eventually(|| {
        let before = switches();
        std::thread::sleep(std::time::Duration::from_millis(500));
        before == switches() && before.iter().all(|thread| thread.contains("sleeping"))
    }));
}

#[test]
fn a_long_run_shows_its_progress() {
    let sandbox = Sandbox::new();
    start(&sandbox, "tournament --rounds 100000", &[], SIZES[0]).wait_for("% of 7,800,000 rounds");
}

#[test]
fn it_opens_at_a_cycle_and_goes_to_the_first_harm() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "stunner.red",
        ";name Stunner\nnop 0\nmov 2, 499\njmp 0\nspl 0",
    );
    sandbox.write("duck.red", ";name Duck\nsit jmp sit");
    let session = watch(
        &sandbox,
        "stunner.red duck.red --pmars-seed 500 --cycle 700",
        SIZES[1],
    );
    press(&session, "", &["cycle 700 "]);
    press(&session, "H", &["Stunner comes to no harm"]);
    let story = "line 2, `sit jmp sit`, had been made `SPL.B $0, $0` by Stunner in cycle 2";
    press(&session, "fH", &[story, "cycle 2 "]);
}
