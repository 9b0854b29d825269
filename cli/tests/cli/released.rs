//! What the first release stored, and what it answered. The fixtures must never be changed.

use std::collections::BTreeSet;
use std::path::Path;

use serde_json::Value;

use crate::sandbox::Sandbox;

/// These are checked for their keys alone: a search may find something better, and times vary.
const SHAPES_ONLY: [&str; 2] = ["tune", "bench"];

pub fn copy_into(sandbox: &Sandbox, from: &Path, prefix: &str) {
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
    for (mut call, old) in answers {
        let with_values = !SHAPES_ONLY.iter().any(|command| call.starts_with(command));
        if call.starts_with("tournament") || call.starts_with("score") {
            call += " --placements shared";
        }
        if call.starts_with("hill") {
            // Migrating it draws a new seed, on which even its members then depend.
            let keys = |report: &Value| Vec::from_iter(report.as_object().unwrap().keys().cloned());
            let new = keys(&sandbox.json(&call));
            assert!(keys(&old).iter().all(|key| new.contains(key)), "{call}");
            continue;
        }
        assert_keeps(&old, &sandbox.json(&call), with_values, &call);
    }
}

#[test]
fn a_released_store_is_used_before_and_after_it_is_migrated() {
    let sandbox = stored_files();
    let call = "tournament --rules tiny --rounds 50 --placements shared";
    let stored = format!("{call} --db results.db");
    let set_read_only = |is_read_only| {
        let mut permissions = sandbox.path("results.db").metadata().unwrap().permissions();
        permissions.set_readonly(is_read_only);
        std::fs::set_permissions(sandbox.path("results.db"), permissions).unwrap();
    };
    for (is_read_only, version) in [(true, 1), (false, 2), (false, 2)] {
        set_read_only(is_read_only);
        assert_eq!(
            sandbox.said(&stored),
            "played 0 matches, and found 3 in the store\n"
        );
        assert_eq!(sandbox.ok(&stored), sandbox.ok(call));
        assert_eq!(sandbox.read("results.db")[63], version);
    }
}

#[test]
fn a_store_of_format_2_is_used() {
    let sandbox = Sandbox::new();
    sandbox.write("results.db", include_bytes!("../fixtures/store-v2.db"));
    for (call, found) in [
        (
            "tournament --rules nano --rounds 20",
            "played 0 matches, and found 6",
        ),
        (
            "score corpus:nano/ember.red --margin 20",
            "played 0 batches, and found",
        ),
    ] {
        sandbox.fails(&format!("{call} --db results.db"), 0, &[found]);
    }
}

#[test]
fn released_hills_keep_their_members_and_ages() {
    let sandbox = stored_files();
    let expected: Value = serde_json::from_slice(&sandbox.read("expected.json")).unwrap();
    let members = |report: &Value| {
        let rows = report["standings"].as_array().unwrap().iter();
        BTreeSet::from_iter(
            rows.map(|row| format!("{} {} {}", row["file"], row["name"], row["age"])),
        )
    };
    for hill in ["mars-hill", "rvm-hill"] {
        let show = format!("hill show {hill}");
        let report = sandbox.json(&show);
        assert_eq!(members(&report), members(&expected["answers"][&show]));
        assert!(report["rules"]["length"].is_number());
        let upgrade = format!("hill upgrade {hill} --per-player 2");
        assert!(sandbox.ok(&upgrade).contains("may have 2"));
        assert!(sandbox.ok(&upgrade).contains("nothing has changed"));
    }
}

#[test]
fn a_hill_of_format_2_opens_whole() {
    let sandbox = Sandbox::new();
    let fixture = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures/hill-v2");
    copy_into(&sandbox, &fixture, "hill/");
    let assert_whole = || {
        let history = sandbox.ok("hill history hill --format csv");
        assert_eq!(history.as_bytes(), sandbox.read("hill/history.csv"));

        // Margins are not stored. The release gave a hill with self-fights wider ones than it needs.
        let without_margins = |csv: &str| {
            let rounded = |cell: &str| {
                cell.parse()
                    .map_or(cell.into(), |it: f64| format!("{it:.9}"))
            };
            let cells = csv.lines().flat_map(|line| line.split(',').enumerate());
            Vec::from_iter(
                cells
                    .filter(|&(column, _)| column != 7)
                    .map(|(_, cell)| rounded(cell)),
            )
        };
        let standings = sandbox.ok("hill show hill --format csv");
        let released = String::from_utf8(sandbox.read("hill/standings.csv")).unwrap();
        assert_eq!(without_margins(&standings), without_margins(&released));
        assert!(standings.contains(",22.6828"), "{standings}");
    };
    sandbox.fails("hill show hill", 0, &["played 0 matches"]);
    assert_whole();
    // Playing them again gives what was stored.
    std::fs::remove_file(sandbox.path("hill/results.db")).unwrap();
    assert_whole();
}
