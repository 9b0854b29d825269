//! `hill`.

use std::collections::{BTreeMap, BTreeSet};
use std::process::Stdio;

use insta::assert_snapshot;
use serde_json::Value;

use crate::sandbox::{Sandbox, list};

/// Each member's name and age, in order of rank.
fn members(sandbox: &Sandbox) -> Vec<String> {
    let describe = |row: &Value| format!("{} {}", row["name"].as_str().unwrap(), row["age"]);
    list(&sandbox.json("hill show hill")["standings"])
        .iter()
        .map(describe)
        .collect()
}

#[test]
fn challengers_enter_age_the_rest_and_push_off_the_last() {
    let sandbox = Sandbox::new();
    let mut printed =
        sandbox.ok("hill create hill nano/grain.red nano/mote.red --rules nano --size 3");
    printed += &sandbox.ok("hill submit hill nano/flake.red");
    printed += &sandbox.ok("hill submit hill nano/ember.red");
    let before = members(&sandbox);
    printed += &sandbox.ok("hill submit hill dud.red --format json");
    assert_eq!(members(&sandbox), before);
    printed += &sandbox.ok("hill remove hill Grain --format csv");
    assert_snapshot!(printed);
    assert_eq!(members(&sandbox), ["Ember 0", "Flake 1"]);
    assert_eq!(
        sandbox.read("hill/warriors/4/ember.red"),
        sandbox.read("nano/ember.red")
    );
    sandbox.fails("hill show hill", 0, &["played 0 matches"]);
}

#[test]
fn of_equal_scores_the_younger_goes() {
    let sandbox = Sandbox::new();
    sandbox.write("later.red", "jmp 0, 1");
    sandbox.ok("hill create hill loop.red --size 1 --rules nano");
    assert_eq!(sandbox.json("hill submit hill later.red")["entered"], false);
    assert_eq!(members(&sandbox), ["Loop 0"]);
}

#[test]
fn a_refusal_changes_nothing() {
    let sandbox = Sandbox::new();
    sandbox.ok("hill create hill nano --rules nano");
    sandbox.write(
        "copy.red",
        [&sandbox.read("nano/mote.red")[..], b";name Mine"].concat(),
    );
    let before = sandbox.read("hill/hill.json");
    for (arguments, cause) in [
        ("submit hill copy.red", "duplicate"),
        ("submit hill tiny/tack.red", "assertion fails"),
        ("submit hill rvm/radar.war", "not for this hill's machine"),
        ("remove hill Nobody", "no warrior"),
        ("create hill", "already a hill"),
        ("create nano", "not empty"),
        ("submit nano loop.red", "not a hill"),
    ] {
        sandbox.fails(&format!("hill {arguments}"), 1, &[cause]);
    }
    assert!(sandbox.read("hill/hill.json") == before && !sandbox.path("nano/lock").exists());
    sandbox.write(
        "hill/hill.json",
        String::from_utf8(before)
            .unwrap()
            .replace("\"format_version\": 3", "\"format_version\": 4"),
    );
    sandbox.fails("hill show hill", 1, &["format version 4"]);
}

#[test]
fn the_seed_is_drawn_and_never_shown() {
    let sandbox = Sandbox::new();
    let mut shown =
        sandbox.ok("hill create hill rvm/radar.war --rvms 2 --speed 1,3 --rounds 3 --cycles 900");
    sandbox.ok("hill create other --rules nano");
    for command in [
        "submit hill rvm/mortar.war",
        "show hill --format json",
        "show hill --html page.html",
    ] {
        shown += &sandbox.ok(&format!("hill {command}"));
    }
    shown += &String::from_utf8(sandbox.read("page.html")).unwrap();
    let seed = |hill: &str| {
        String::from_utf8(sandbox.read(&format!("{hill}/seed")))
            .unwrap()
            .trim()
            .to_owned()
    };
    assert!(
        seed("hill") != seed("other") && !shown.contains(&seed("hill")) && !shown.contains("seed")
    );
    assert!(shown.contains("\"speed\":[1,3]") && shown.contains("Mortar"));
}

#[test]
fn submissions_at_once_are_all_handled() {
    let sandbox = Sandbox::new();
    sandbox.ok("hill create hill loop.red --rules nano --rounds 5000");
    let submit = |name| {
        sandbox
            .command(&format!("hill submit hill nano/{name}.red"))
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .spawn()
            .unwrap()
    };
    assert!(
        ["ember", "flake", "grain", "mote"]
            .map(submit)
            .iter_mut()
            .all(|child| child.wait().unwrap().success())
    );
    let mut ages: Vec<_> = members(&sandbox)
        .iter()
        .map(|member| member.chars().last().unwrap())
        .collect();
    ages.sort_unstable();
    assert_eq!(ages, ['0', '1', '2', '3', '4']);
}

/// The fixture was made by the first release, and must never be changed.
#[test]
fn rules_that_are_changed_by_hand_get_matches_of_their_own() {
    let sandbox = Sandbox::new();
    sandbox.ok("hill create hill nano");
    let state = String::from_utf8(sandbox.read("hill/hill.json")).unwrap();
    sandbox.write(
        "hill/hill.json",
        state.replace("\"cycles\": 800", "\"cycles\": 1"),
    );
    assert_eq!(
        sandbox.json("hill show hill")["standings"][0]["score"],
        100.0
    );
}

#[test]
fn a_hill_of_format_1_is_migrated_when_it_is_opened() {
    let sandbox = Sandbox::new();
    let old = include_bytes!("../fixtures/hill-v1/hill.json");
    let old_seed = serde_json::from_slice::<serde_json::Value>(old).unwrap()["seed"].to_string();
    sandbox.write("hill/hill.json", old);
    sandbox.write(
        "hill/results.db",
        include_bytes!("../fixtures/hill-v1/results.db"),
    );
    let standings = include_str!("../fixtures/hill-v1/standings.csv");
    // The scores depend on the new seed.
    let members = |csv: &str| {
        let mut reader = csv::Reader::from_reader(csv.as_bytes());
        let rows = reader.deserialize::<BTreeMap<String, String>>().flatten();
        BTreeSet::from_iter(
            rows.map(|row| ["file", "name", "author", "age"].map(|key| row[key].clone())),
        )
    };
    assert_eq!(members(standings).len(), 3);

    #[cfg(unix)]
    {
        sandbox.shell("chmod a-w hill");
        sandbox.fails("hill show hill", 0, &["for this run alone"]);
        assert_eq!(
            members(&sandbox.ok("hill show hill --format csv")),
            members(standings)
        );
        assert!(sandbox.read("hill/hill.json") == old && !sandbox.path("hill/seed").exists());
        sandbox.shell("chmod u+w hill");
    }
    sandbox.fails(
        "hill show hill",
        0,
        &["the present format and a new seed from now on", "played 3"],
    );
    assert_eq!(
        members(&sandbox.ok("hill show hill --format csv")),
        members(standings)
    );
    assert_eq!(
        sandbox.said("hill show hill"),
        "played 0 matches, and found 3 in the store\n"
    );
    let state: serde_json::Value = serde_json::from_slice(&sandbox.read("hill/hill.json")).unwrap();
    assert!(state["format_version"] == 3 && state.get("seed").is_none());
    assert_ne!(sandbox.read("hill/seed").trim_ascii(), old_seed.as_bytes());
}

#[cfg(unix)]
#[test]
fn a_hill_keeps_its_sources_under_names_that_windows_can_have() {
    let sandbox = Sandbox::new();
    sandbox.ok("hill create hill --rules nano");
    let names = [
        ("why?:a\\b.red", "why__a_b.red"),
        ("Aux.red", "_Aux.red"),
        ("dots..", "dots"),
    ];
    for (index, (given, kept)) in names.into_iter().enumerate() {
        let source = format!("jmp 0, {index}");
        sandbox.write(given, &source);
        sandbox.ok(&format!("hill submit hill {given}"));
        let kept = sandbox.read(&format!("hill/warriors/{}/{kept}", index + 1));
        assert_eq!(kept, source.as_bytes());
    }
}
