//! `--db`.

use std::process::Stdio;
use std::time::{Duration, Instant};

use rusqlite::Connection;

use crate::sandbox::{BINARY, Sandbox};

const NANO: &str = "tournament nano --rules nano --db results.db";

#[test]
fn only_what_is_new_is_played() {
    let sandbox = Sandbox::new();
    let plays = |arguments: &str, count: usize| {
        sandbox.fails(arguments, 0, &[&format!("played {count} match")])
    };
    plays(NANO, 6);
    assert_eq!(sandbox.ok(NANO), sandbox.ok("tournament nano --rules nano"));
    sandbox.write(
        "nano/renamed.red",
        [
            b"; a new comment\n",
            &sandbox.read("nano/grain.red")[..],
            b";name Other",
        ]
        .concat(),
    );
    std::fs::remove_file(sandbox.path("nano/grain.red")).unwrap();
    plays(NANO, 0);
    sandbox.write("nano/new.red", "jmp 0");
    plays(NANO, 4);
    for change in ["--seed 2", "--rounds 141", "--cycles 799", "--pmars-seed 5"] {
        plays(&format!("{NANO} {change}"), 10);
    }
    for count in [9, 0] {
        plays(
            "score rvm/radar.war --rounds 2 --cycles 500 --db results.db",
            count,
        );
    }
}

/// Enough distinct warriors for a run of a few seconds.
fn crowd(count: usize) -> Sandbox {
    let sandbox = Sandbox::new();
    (0..count).for_each(|step| {
        sandbox.write(
            &format!("crowd/{step}.red"),
            format!("spl 0\nadd #{}, 3\nmov 2, @2\njmp -2", 4 * step + 3),
        )
    });
    sandbox
}

#[test]
fn killed_runs_resume_and_two_may_share_a_store() {
    let sandbox = crowd(30);
    let plain = "tournament crowd --rounds 20 --format json --jobs 1";
    let stored = format!("{plain} --db results.db");
    let start = || {
        sandbox
            .command(&stored)
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()
            .unwrap()
    };
    for delay in [3, 8, 20, 520, 560] {
        let mut child = start();
        let deadline = Instant::now() + Duration::from_millis(delay);
        std::thread::sleep(deadline - Instant::now());
        child.kill().and_then(|()| child.wait()).unwrap();
    }
    let expected = sandbox.ok(plain);
    for child in [start(), start()] {
        assert_eq!(
            String::from_utf8(child.wait_with_output().unwrap().stdout).unwrap(),
            expected
        );
    }
    sandbox.fails(&stored, 0, &["played 0 matches"]);
}

#[test]
fn a_file_that_is_no_store_of_ours_is_left_alone() {
    let sandbox = Sandbox::new();
    sandbox.ok(NANO);
    Connection::open(sandbox.path("results.db"))
        .unwrap()
        .execute_batch("PRAGMA user_version = 2")
        .unwrap();
    Connection::open(sandbox.path("other.db"))
        .unwrap()
        .execute_batch("CREATE TABLE theirs (x)")
        .unwrap();
    sandbox.write("notes.txt", "not a database, but somebody's notes");
    sandbox.write("byte", "x");
    for (file, cause) in [
        ("results.db", "format version 2"),
        ("other.db", "not a ferromars store"),
        ("notes.txt", "not a ferromars store"),
        ("byte", "not a ferromars store"),
    ] {
        let before = sandbox.read(file);
        sandbox.fails(
            &format!("tournament --rules nano --db {file}"),
            1,
            &[file, cause],
        );
        assert_eq!(sandbox.read(file), before);
    }
}

#[test]
fn a_damaged_row_is_played_again() {
    let sandbox = Sandbox::new();
    let expected = sandbox.ok(NANO);
    Connection::open(sandbox.path("results.db"))
        .unwrap()
        .execute_batch("UPDATE matches SET outcomes = zeroblob(36)")
        .unwrap();
    assert_eq!(sandbox.ok(NANO), expected);
}

#[cfg(unix)]
#[test]
fn a_full_disk_is_reported_and_loses_nothing() {
    let sandbox = crowd(20);
    sandbox.ok(NANO);
    // A limit on the size of files stands in for a full disk.
    let script = format!(
        "trap '' XFSZ; ulimit -f 40; exec {BINARY} tournament crowd --rules nano --db results.db"
    );
    let output = std::process::Command::new("sh")
        .args(["-c", &script])
        .current_dir(sandbox.path(""))
        .output()
        .unwrap();
    let error = String::from_utf8(output.stderr).unwrap();
    assert!(
        output.status.code() == Some(1) && error.contains("results.db") && error.contains("full"),
        "{error}"
    );
    sandbox.fails(NANO, 0, &["played 0 matches"]);
}
