//! What the first release stored, and what it answered. The fixtures must never be changed.

use std::path::Path;

use serde_json::Value;

use crate::sandbox::Sandbox;

/// These are checked for their keys alone: a search may find something better, and times vary.
const SHAPES_ONLY: [&str; 2] = ["tune", "bench"];

fn copy_into(sandbox: &Sandbox, from: &Path, prefix: &str) {
    for entry in from.read_dir().unwrap() {
        let path = entry.unwrap().path();
        let name = format!("{prefix}{}", path.file_name().unwrap().display());
        if path.is_dir() {
            copy_into(sandbox, &path, &format!("{name}/"));
        } else {
            sandbox.write(&name, std::fs::read(path).unwrap());
        }
    }
}

pub fn stored_files() -> Sandbox {
    let sandbox = Sandbox::new();
    let fixtures = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures/3aa23f9");
    copy_into(&sandbox, &fixtures, "");
    sandbox
}

/// Checks that `new` has all that `old` had. It may have more keys.
fn assert_keeps(old: &Value, new: &Value, with_values: bool, place: &str) {
    match (old, new) {
        (Value::Object(old), Value::Object(new)) => {
            for (key, value) in old {
                let place = format!("{place}.{key}");
                let kept = new.get(key).unwrap_or_else(|| panic!("{place} is missing"));
                assert_keeps(value, kept, with_values, &place);
            }
        }
        (Value::Array(old), Value::Array(new)) => {
            assert_eq!(old.len(), new.len(), "{place}");
            for (index, (old, new)) in old.iter().zip(new).enumerate() {
                assert_keeps(old, new, with_values, &format!("{place}[{index}]"));
            }
        }
        _ if !with_values => assert_eq!(old.is_number(), new.is_number(), "{place}"),
        _ if old.is_f64() => {
            let difference = old.as_f64().unwrap() - new.as_f64().unwrap();
            assert!(difference.abs() < 1e-9, "{place} was {old}, and is {new}");
        }
        _ => assert_eq!(old, new, "{place}"),
    }
}

#[test]
fn every_released_command_gives_its_released_answer() {
    let sandbox = stored_files();
    let expected: Value = serde_json::from_slice(&sandbox.read("expected.json")).unwrap();
    let mut answers = expected["answers"].as_object().unwrap().clone();
    answers.shift_remove("python");
    assert_eq!(answers.len(), 19);
    for (call, old) in answers {
        let with_values = !SHAPES_ONLY.iter().any(|command| call.starts_with(command));
        assert_keeps(&old, &sandbox.json(&call), with_values, &call);
    }
}

#[test]
fn released_stores_are_used_and_not_just_tolerated() {
    let sandbox = stored_files();
    for call in [
        "tournament --rules tiny --rounds 50 --db results.db",
        "hill show mars-hill",
        "hill show rvm-hill",
    ] {
        sandbox.fails(call, 0, &["played 0 matches"]);
    }
}

#[test]
fn released_hills_upgrade_and_keep_their_members_and_ages() {
    let sandbox = stored_files();
    for hill in ["mars-hill", "rvm-hill"] {
        let members = || {
            let report = sandbox.json(&format!("hill show {hill}"));
            let rows = report["standings"].as_array().unwrap().iter();
            let mut members: Vec<_> = rows
                .map(|row| format!("{} {} {}", row["file"], row["name"], row["age"]))
                .collect();
            members.sort();
            members
        };
        let before = members();
        sandbox.fails(&format!("hill history {hill}"), 1, &["hill upgrade"]);
        let said = sandbox.ok(&format!("hill upgrade {hill} --per-player 2"));
        assert!(
            said.contains("format 2") && said.contains("may have 2"),
            "{said}"
        );
        assert_eq!(said.contains("words"), hill == "rvm-hill");
        assert_eq!(members(), before);
        assert!(
            sandbox
                .ok(&format!("hill upgrade {hill}"))
                .contains("nothing has changed")
        );
    }
}

#[test]
fn a_hill_of_format_2_opens_whole() {
    let sandbox = Sandbox::new();
    let fixture = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures/hill-v2");
    copy_into(&sandbox, &fixture, "hill/");
    let assert_whole = || {
        for (command, file) in [("show", "standings"), ("history", "history")] {
            let printed = sandbox.ok(&format!("hill {command} hill --format csv"));
            assert_eq!(
                printed.as_bytes(),
                sandbox.read(&format!("hill/{file}.csv"))
            );
        }
    };
    sandbox.fails("hill show hill", 0, &["played 0 matches"]);
    assert_whole();
    // Playing them again gives what was stored.
    std::fs::remove_file(sandbox.path("hill/results.db")).unwrap();
    assert_whole();
}
