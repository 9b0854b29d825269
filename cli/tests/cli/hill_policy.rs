//! Dry runs, `;kill`, limits for each player, history, and a hill as a benchmark.

use crate::sandbox::{Sandbox, list};

/// A hill of two, and a way of writing challengers that each have other code.
fn hill(options: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.ok(&format!(
        "hill create hill nano/ember.red nano/grain.red --rules nano {options}"
    ));
    sandbox
}

fn submit(sandbox: &Sandbox, name: &str, comments: &str, options: &str) -> String {
    let field = name.bytes().map(u32::from).sum::<u32>();
    sandbox.write(
        "new.red",
        format!(";name {name}\n{comments}\njmp 0, {field}\n"),
    );
    let output = sandbox.run(&format!("hill submit hill new.red {options}"));
    assert!(output.status.success());
    String::from_utf8([output.stderr, output.stdout].concat()).unwrap()
}

/// The members' own names, but for the founders', in alphabetical order.
fn guests(sandbox: &Sandbox) -> String {
    let report = sandbox.json("hill show hill");
    let names = list(&report["standings"])
        .iter()
        .map(|row| row.get("warrior").unwrap_or(&row["name"]).as_str().unwrap());
    let mut names: Vec<_> = names
        .filter(|name| !["Ember", "Grain"].contains(name))
        .collect();
    names.sort_unstable();
    names.join(" ")
}

#[test]
fn a_dry_run_changes_no_file() {
    let sandbox = hill("");
    let files = || ["hill.json", "results.db"].map(|name| sandbox.read(&format!("hill/{name}")));
    let before = files();
    for (comments, options) in [
        ("", "--dry-run"),
        (";TEST", ""),
        (";redcode-nano quiet Test", ""),
    ] {
        assert!(submit(&sandbox, "A", comments, options).contains("A would enter at rank"));
        assert!(files() == before);
    }
    sandbox.fails(
        "hill submit hill dud.red --dry-run",
        0,
        &["played 2 matches"],
    );
    submit(&sandbox, "A", ";test of a new idea", "");
    assert_eq!(guests(&sandbox), "A");
}

#[test]
fn a_kill_reaches_only_the_player_s_own() {
    let sandbox = hill("");
    submit(&sandbox, "A", "", "--player ann");
    submit(&sandbox, "B", ";author Bob", "");
    submit(&sandbox, "C", "", "");
    for (name, comments, options) in [
        ("D", ";kill A", "--player eve"),
        ("E", ";author ann\n;kill A", ""),
        ("F", ";kill C", ""),
        ("H", ";author Bob\n;kill B", ""),
    ] {
        assert!(submit(&sandbox, name, comments, options).contains("is ignored"));
    }
    assert!(submit(&sandbox, "G", ";kill A", "--player ann").contains("in place of ann's A"));
    assert_eq!(guests(&sandbox), "B C D E F G H");
    submit(&sandbox, "I", ";kill B", "--player Bob");
    assert_eq!(guests(&sandbox), "C D E F G H I");
}

#[test]
fn a_new_entry_replaces_its_player_s_oldest() {
    let sandbox = hill("--per-player 2");
    for (name, player) in [("A", "ann"), ("B", "bob"), ("C", "Ann"), ("D", "ANN")] {
        submit(&sandbox, name, "", &format!("--player {player}"));
    }
    submit(&sandbox, "E", ";author ann", "");
    assert_eq!(guests(&sandbox), "B C D E");
}

#[test]
fn an_author_replaces_nothing_and_unchanged_code_keeps_its_age() {
    let sandbox = Sandbox::new();
    sandbox.ok("hill create hill loop.red --rules nano --per-player 1");
    sandbox.ok("hill submit hill nano/flake.red --player north");
    sandbox.ok("hill submit hill dud.red");
    let before = sandbox.read("hill/hill.json");
    sandbox.write("forged.red", ";author Ann\nmov 0, 1");
    sandbox.fails(
        "hill submit hill forged.red",
        1,
        &["only a named player may replace"],
    );
    sandbox.fails(
        "hill submit hill nano/flake.red --player north",
        1,
        &["is a duplicate"],
    );
    sandbox.write("empty.red", ";redcode\n;name Hollow\n");
    sandbox.fails(
        "hill submit hill empty.red",
        1,
        &["empty.red: it has no instructions"],
    );
    assert!(sandbox.read("hill/hill.json") == before);
}

#[test]
fn a_challenger_for_another_hill_is_refused_unless_somebody_vouches_for_it() {
    let sandbox = hill("");
    for assertion in ["", ";assert 1", ";assert CORESIZE > 1"] {
        sandbox.write("lost.red", format!(";redcode-94\n{assertion}\njmp 0"));
        let cause = "says `;redcode-94`, but this hill has nano rules";
        sandbox.fails("hill submit hill lost.red", 1, &[cause, "--force"]);
    }
    submit(&sandbox, "A", ";redcode-94", "--force");
    submit(&sandbox, "B", ";redcode-94\n;assert CORESIZE == 80", "");
    submit(&sandbox, "C", ";redcode-nano", "");
    assert_eq!(guests(&sandbox), "A B C");
}

#[test]
fn a_file_outranks_a_name_that_looks_like_it() {
    let sandbox = hill("");
    submit(&sandbox, "warriors/1/ember.red", "", "");
    sandbox.ok("hill remove hill warriors/1/ember.red");
    assert_eq!(guests(&sandbox), "warriors/1/ember.red");
    assert!(!sandbox.ok("hill show hill").contains("Ember"));
}

#[test]
fn a_huge_name_is_cut() {
    let sandbox = hill("");
    submit(&sandbox, &"é".repeat(1_000_000), "", "");
    assert_eq!(guests(&sandbox), "é".repeat(200));
    assert!(sandbox.read("hill/hill.json").len() < 10_000);
}

#[test]
fn history_has_every_challenge() {
    let sandbox = hill("--size 2");
    sandbox.ok("hill submit hill dud.red");
    sandbox.ok("hill submit hill nano/flake.red --player ann");
    sandbox.ok("hill remove hill ann");
    let csv = sandbox.ok("hill history hill --format csv");
    let mut rows = Vec::new();
    for record in csv::Reader::from_reader(csv.as_bytes()).records().flatten() {
        assert!(humantime::parse_rfc3339(&record[0]).is_ok());
        rows.push(
            [1, 2, 3, 5, 7, 8]
                .map(|column| &record[column])
                .join(" ")
                .trim()
                .to_owned(),
        );
    }
    assert_eq!(
        rows,
        [
            "founded",
            "challenge Dud Bob 3 false",
            "challenge Flake ann 2 true Grain",
            "removed Flake ann"
        ]
    );
}

#[test]
fn a_hill_as_a_benchmark_is_its_present_members_under_its_rules() {
    let sandbox = hill("--size 2 --cycles 700 --rounds 284");
    sandbox.ok("hill submit hill nano/flake.red");
    let report = sandbox.json("score nano/mote.red --against hill");
    let opponents: Vec<_> = list(&report["warriors"][0]["opponents"])
        .iter()
        .map(|row| &row["name"])
        .collect();
    assert_eq!(opponents, ["Ember", "Flake"]);
    assert!(report["rules"]["cycles"] == 700 && report["rounds"] == 284 && report["seed"] == 1);
}

#[test]
fn every_command_takes_a_hill_for_its_present_members() {
    let sandbox = hill("--cycles 700 --per-player 0 --self-fights");
    submit(&sandbox, "Old", "", "--player ann");
    submit(&sandbox, "New", ";kill Old", "--player ann");
    let rows = |report: &serde_json::Value| {
        let rows = list(&report["standings"]).iter();
        Vec::from_iter(
            rows.map(|row| format!("{} {} {}", row["player"], row["warrior"], row["score"])),
        )
    };
    let shown = sandbox.json("hill show hill");
    for command in [
        "tournament hill",
        "tournament hill --players-by folder",
        "hill create copy hill",
    ] {
        let report = sandbox.json(command);
        assert_eq!(
            (rows(&report), &report["rules"]),
            (rows(&shown), &shown["rules"]),
            "{command}"
        );
    }
    assert_eq!(list(&sandbox.json("score hill")["warriors"]).len(), 3);
    assert_eq!(sandbox.ok("asm --check hill"), "3 passed, 0 failed\n");

    sandbox.ok("hill create other loop.red --rules nano");
    sandbox.fails(
        "tournament hill other",
        2,
        &["but other has nano rules; choose"],
    );
    sandbox.write("season/imp.red", "mov 0, 1");
    std::fs::rename(sandbox.path("hill"), sandbox.path("season/hill")).unwrap();
    assert_eq!(rows(&sandbox.json("tournament season")).len(), 4);
}

#[cfg(target_os = "linux")]
#[test]
fn a_lost_report_says_that_the_warrior_did_enter() {
    let sandbox = hill("");
    let output = sandbox.shell("ferromars hill submit hill nano/flake.red >/dev/full");
    assert!(
        !output.status.success() && String::from_utf8_lossy(&output.stderr).contains("did enter")
    );
    assert_eq!(guests(&sandbox), "Flake");
}
