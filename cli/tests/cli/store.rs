//! `--db`.

use std::process::Stdio;
use std::time::{Duration, Instant};

use rusqlite::Connection;

use crate::sandbox::Sandbox;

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
        .execute_batch("PRAGMA user_version = 3")
        .unwrap();
    Connection::open(sandbox.path("other.db"))
        .unwrap()
        .execute_batch("CREATE TABLE theirs (x)")
        .unwrap();
    sandbox.write("notes.txt", "not a database, but somebody's notes");
    sandbox.write("byte", "x");
    for (file, cause) in [
        ("results.db", "format version 3"),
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

#[test]
fn a_row_that_makes_sense_but_is_wrong_is_played_again() {
    let sandbox = Sandbox::new();
    let sampled = "score tiny/tack.red --margin 20 --db results.db";
    for (run, damage) in [
        (
            NANO,
            "matches SET outcomes = unhex('3F' || substr(hex(outcomes), 3))",
        ),
        (
            NANO,
            "OR REPLACE matches SET (first, second) = (first, (SELECT max(second) FROM matches))",
        ),
        (
            sampled,
            "samples SET traces = (SELECT max(traces) FROM samples)",
        ),
    ] {
        let right = sandbox.ok(run);
        hold(&sandbox, &format!("UPDATE {damage}"));
        let output = sandbox.run(run);
        assert_eq!(String::from_utf8_lossy(&output.stdout), right);
        assert!(
            String::from_utf8_lossy(&output.stderr).contains("damaged state"),
            "{damage}"
        );
        assert!(sandbox.said(run).contains("played 0 "));
    }
}

#[test]
fn no_altered_byte_changes_a_score() {
    let sandbox = Sandbox::new();
    let right = sandbox.ok(NANO);
    let store = sandbox.read("results.db");
    let used: Vec<_> = (100..store.len()).filter(|&at| store[at] != 0).collect();
    for &at in used.iter().step_by(used.len() / 60) {
        let mut altered = store.clone();
        altered[at] ^= 0x15;
        sandbox.write("results.db", altered);
        assert_eq!(sandbox.ok(NANO), right, "byte {at}");
    }
}

/// A preloaded library tells the program that every file is on NFS.
#[cfg(all(target_os = "linux", target_env = "gnu"))]
#[test]
fn a_store_on_a_network_file_system_has_no_write_ahead_log() {
    let sandbox = Sandbox::new();
    let has_log = || sandbox.read("results.db")[18] == 2;
    let nfs = "int statfs64(const char *path, long *type) { *type = 0x6969; return 0; }";
    sandbox.write("nfs.c", nfs);
    assert!(
        sandbox
            .shell("cc -shared -fPIC nfs.c -o nfs.so")
            .status
            .success()
    );
    sandbox.ok(NANO);
    assert!(has_log());
    for (seed, said) in [
        (1, "played 0 matches, and found 6"),
        (2, "played 6 matches, and found 0"),
    ] {
        let mut command = sandbox.command(&format!("{NANO} --seed {seed}"));
        let output = command
            .env("LD_PRELOAD", sandbox.path("nfs.so"))
            .output()
            .unwrap();
        assert!(output.stderr.starts_with(said.as_bytes()) && !has_log());
    }
}

#[cfg(unix)]
#[test]
fn a_full_disk_is_reported_and_loses_nothing() {
    let sandbox = crowd(40);
    sandbox.ok(NANO);
    // A limit on the size of files stands in for a full disk.
    let run = "tournament crowd --rules nano --rounds 2000";
    let output = sandbox.shell(&format!(
        "trap '' XFSZ; ulimit -f 80; ferromars {run} --db results.db"
    ));
    let said = String::from_utf8(output.stderr).unwrap();
    assert!(
        said.contains("results.db") && said.contains("full"),
        "{said}"
    );
    assert!(output.status.success() && output.stdout == sandbox.ok(run).as_bytes());
    sandbox.fails(NANO, 0, &["played 0 matches"]);
}

/// Checks that plain and sampled runs print their usual standings, and say each of `parts`.
#[track_caller]
fn assert_plays_on(sandbox: &Sandbox, parts: &[&str]) {
    for run in [
        "tournament nano --rules nano --seed 2",
        "tournament --rules tiny --margin 30",
    ] {
        let output = sandbox.run(&format!("{run} --db results.db"));
        let said = String::from_utf8(output.stderr).unwrap();
        assert!(
            output.status.success() && output.stdout == sandbox.ok(run).as_bytes(),
            "{said}"
        );
        assert!(parts.iter().all(|part| said.contains(part)), "{said}");
        assert_eq!(said.contains("warning"), !parts.is_empty(), "{said}");
    }
}

fn hold(sandbox: &Sandbox, statements: &str) -> Connection {
    let connection = Connection::open(sandbox.path("results.db")).unwrap();
    connection.execute_batch(statements).unwrap();
    let count = "SELECT count(*) FROM matches";
    connection.query_row(count, [], |_| Ok(())).unwrap();
    connection
}

#[test]
fn a_reader_holds_up_neither_a_run_nor_its_results() {
    let sandbox = Sandbox::new();
    sandbox.ok(NANO);
    let _reader = hold(&sandbox, "BEGIN");
    assert_plays_on(&sandbox, &[]);
    sandbox.fails(&format!("{NANO} --seed 2"), 0, &["played 0 matches"]);
}

#[test]
fn a_locked_store_costs_only_a_warning() {
    // The last two have the journal that stores had at first.
    for statements in [
        "BEGIN IMMEDIATE",
        "PRAGMA journal_mode = delete; BEGIN",
        "PRAGMA journal_mode = delete; BEGIN EXCLUSIVE",
    ] {
        let sandbox = Sandbox::new();
        sandbox.ok(NANO);
        let _other = hold(&sandbox, statements);
        assert_plays_on(
            &sandbox,
            &["results.db is locked by another program", "close it"],
        );
    }
}

#[test]
fn a_damaged_store_costs_only_a_warning_and_is_left_as_it_is() {
    let damages: [fn(&mut Vec<u8>); 3] = [
        |bytes| bytes[4096..].fill(0xff),
        |bytes| bytes[..100].fill(b'x'),
        |bytes| bytes.truncate(5000),
    ];
    for damage in damages {
        let sandbox = Sandbox::new();
        sandbox.ok(NANO);
        let mut bytes = sandbox.read("results.db");
        damage(&mut bytes);
        sandbox.write("results.db", &bytes);
        assert_plays_on(&sandbox, &["results.db is damaged", "delete it"]);
        assert!(sandbox.read("results.db") == bytes);
    }
}

#[test]
fn a_read_only_store_is_still_read() {
    let sandbox = Sandbox::new();
    sandbox.ok(NANO);
    let before = sandbox.read("results.db");
    let mut permissions = sandbox.path("results.db").metadata().unwrap().permissions();
    permissions.set_readonly(true);
    std::fs::set_permissions(sandbox.path("results.db"), permissions).unwrap();
    assert_eq!(
        sandbox.said(NANO),
        "played 0 matches, and found 6 in the store\n"
    );
    assert_plays_on(&sandbox, &["results.db is read-only", "writable"]);
    assert!(sandbox.read("results.db") == before);
}
