//! What is particular to Windows.

use std::fs::{self, File};
use std::os::windows::fs::OpenOptionsExt;
use std::process::Stdio;
use std::time::Duration;

use serde_json::Value;

use crate::sandbox::{Sandbox, list};

fn files(rows: &Value) -> Vec<&str> {
    let mut files: Vec<_> = list(rows)
        .iter()
        .flat_map(|row| row["file"].as_str())
        .collect();
    files.sort_unstable();
    files
}

#[test]
fn wildcards_in_paths_are_expanded() {
    let sandbox = Sandbox::new();
    for (name, source) in [
        ("a[1].red", "jmp 0"),
        ("B.RED", "dat 0"),
        (".hidden.red", "?"),
    ] {
        sandbox.write(&format!("my [old] set/{name}"), source);
    }
    let mut command = sandbox.command("tournament --rounds 1 --format json");
    let output = command.arg(r"my [old] set\*.red").output().unwrap();
    let report: Value = serde_json::from_slice(&output.stdout).unwrap();
    assert_eq!(
        files(&report["standings"]),
        ["my [old] set/B.RED", "my [old] set/a[1].red"]
    );
    assert_eq!(files(&report["skipped"]), [""; 0]);

    assert_eq!(
        sandbox.ok("pmars -bk -f *.red"),
        sandbox.ok("pmars -bk -f dud.red loop.red")
    );
    sandbox.write("-r.red", "jmp 0");
    sandbox.ok("asm --check *.red");
    sandbox.fails("battle none?.red", 1, &["no file matches none?.red"]);
}

#[test]
fn an_option_takes_every_file_of_its_wildcard() {
    let sandbox = Sandbox::new();
    let whole = sandbox.ok("score nano/ember.red --against nano");
    for against in [r"--against n?no\*.red", "--against=nano/*.red"] {
        assert_eq!(sandbox.ok(&format!("score nano/em*.red {against}")), whole);
    }
    let evolve = "evolve --rules nano --budget 2000 --format csv --from nano/mote.red";
    assert_eq!(
        sandbox.ok(&format!("{evolve} nano/em*.red")),
        sandbox.ok(&format!("{evolve} nano/ember.red"))
    );
    sandbox.fails("asm loop.red -o *.red", 2, &["multiple times"]);
}

#[test]
fn other_words_keep_their_stars() {
    let sandbox = Sandbox::new();
    let report = sandbox.json("tournament --self-fights *.red --rounds 1 --title *.red");
    assert_eq!(report["title"], "*.red");
    assert_eq!(files(&report["standings"]), ["dud.red", "loop.red"]);
    assert!(sandbox.ok("pmars -b -= W*7 loop.red").contains("scores 7"));
}

#[test]
fn backslashes_and_drive_letters_are_read_and_reported_with_slashes() {
    let sandbox = Sandbox::new();
    let whole = sandbox.path(r"nano\ember.red").display().to_string();
    assert_eq!(&whole[1..3], r":\");
    sandbox.write(
        "roster.csv",
        format!("name,path\nNorth,{whole}\nSouth,nano\\mote.red"),
    );
    let report = sandbox.json(r"tournament --roster roster.csv corpus:nano\grain.red");
    assert_eq!(
        files(&report["standings"]),
        [
            &whole.replace('\\', "/"),
            "corpus:nano/grain.red",
            "nano/mote.red"
        ]
    );

    let verbatim = sandbox.path("loop.red").canonicalize().unwrap();
    let output = sandbox.command("asm").arg(verbatim).output().unwrap();
    assert_eq!(output.stdout, sandbox.run("asm loop.red").stdout);
}

#[test]
fn an_input_is_not_overwritten_under_another_spelling() {
    let sandbox = Sandbox::new();
    sandbox.fails(r"asm nano/mote.red -o NANO\Mote.Red", 1, &["is an input"]);
}

#[test]
fn a_device_is_written_through() {
    let sandbox = Sandbox::new();
    sandbox.ok("asm loop.red -o NUL");
    sandbox.fails("tournament nano --db NUL", 1, &["cannot be a store"]);
}

/// Opens a file as most programs do, so that others may only read and write it.
fn hold(sandbox: &Sandbox, name: &str) -> File {
    const READ_AND_WRITE: u32 = 3;
    let mut options = File::options();
    options.read(true).share_mode(READ_AND_WRITE);
    options.open(sandbox.path(name)).unwrap()
}

#[test]
fn a_file_that_is_open_is_replaced_once_it_is_closed() {
    let sandbox = Sandbox::new();
    sandbox.ok("hill create hill nano/mote.red --rules nano");
    let held = hold(&sandbox, "hill/hill.json");
    let mut command = sandbox.command("hill submit hill nano/ember.red");
    let mut child = command
        .stdout(Stdio::null())
        .stderr(Stdio::null())
        .spawn()
        .unwrap();
    // Its source is written just before the state.
    while !sandbox.path("hill/warriors/2/ember.red").exists() && child.try_wait().unwrap().is_none()
    {
        std::thread::sleep(Duration::from_millis(5));
    }
    std::thread::sleep(Duration::from_millis(100));
    drop(held);
    assert!(child.wait().unwrap().success());
    assert_eq!(list(&sandbox.json("hill show hill")["standings"]).len(), 2);
}

#[test]
fn a_file_that_stays_open_is_kept_and_named() {
    let sandbox = Sandbox::new();
    sandbox.ok("asm loop.red -o out.rci");
    let before = sandbox.read("out.rci");
    let _held = hold(&sandbox, "out.rci");
    let parts = ["cannot write out.rci", "another program has it open"];
    sandbox.fails("asm dud.red -o out.rci", 1, &parts);
    assert_eq!(sandbox.read("out.rci"), before);
    let mut names = sandbox.path("").read_dir().unwrap().flatten();
    assert!(!names.any(|it| it.file_name().as_encoded_bytes().starts_with(b".")));
}

#[test]
fn a_folder_with_the_read_only_mark_can_hold_a_hill() {
    let sandbox = Sandbox::new();
    sandbox.ok("hill create hill nano/mote.red --rules nano");
    let mut permissions = sandbox.path("hill").metadata().unwrap().permissions();
    permissions.set_readonly(true);
    fs::set_permissions(sandbox.path("hill"), permissions).unwrap();
    sandbox.ok("hill submit hill nano/ember.red");
}

#[test]
fn a_suggested_command_is_quoted_for_cmd_and_powershell() {
    let sandbox = Sandbox::new();
    let suggestions = |name: &str| {
        sandbox.write(name, sandbox.read("nano/mote.red"));
        let output = sandbox
            .command("explain --rounds 20")
            .arg(name)
            .output()
            .unwrap();
        assert!(output.status.success());
        String::from_utf8(output.stdout).unwrap()
    };
    assert!(suggestions("a & b.red").contains(r#"ferromars watch "a & b.red" corpus:"#));
    assert!(!suggestions("$(b).red").contains("ferromars watch"));
}
