//! Resizing, undoing, renaming, closing, and a server's players.

use std::path::Path;

use crate::released::copy_into;
use crate::sandbox::{Sandbox, list};

fn hill() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.ok("hill create hill dud.red nano/mote.red --rules nano --size 3");
    sandbox.ok("hill submit hill nano/grain.red --player North");
    sandbox
}

#[test]
fn undoing_a_challenge_brings_back_those_that_it_displaced() {
    let sandbox = hill();
    sandbox.write(
        "killer.red",
        [b";kill Grain\n", &sandbox.read("nano/ember.red")[..]].concat(),
    );
    let before = sandbox.ok("hill show hill");
    for (challenger, displaced) in [
        ("nano/flake.red", "Dud"),
        ("killer.red --player north", "North's Grain"),
    ] {
        sandbox.ok(&format!("hill submit hill {challenger}"));
        assert!(
            sandbox
                .ok("hill undo hill")
                .ends_with(&format!("{displaced} is back.\n"))
        );
        assert_eq!(sandbox.ok("hill show hill"), before);
    }
    sandbox.fails("hill undo hill", 1, &["was no challenge"]);
    sandbox.write("worse.red", "dat 1");
    sandbox.ok("hill submit hill worse.red");
    sandbox.fails("hill undo hill", 1, &["did not make the hill"]);
    assert_eq!(sandbox.ok("hill history hill").matches("undone").count(), 2);
}

#[test]
fn a_stored_challenge_is_undone_only_if_its_format_kept_enough() {
    let sandbox = Sandbox::new();
    let fixtures = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures");
    copy_into(&sandbox, &fixtures.join("hill-v3"), "new/");
    assert!(sandbox.ok("hill undo new").ends_with("Dud is back.\n"));
    assert_eq!(
        sandbox.json("hill submit new new/warriors/2")["submissions"][0]["outcome"],
        "unchanged"
    );

    let mut old: serde_json::Value =
        serde_json::from_slice(include_bytes!("../fixtures/hill-v3/hill.json")).unwrap();
    old["format_version"] = 2.into();
    old.as_object_mut()
        .unwrap()
        .retain(|key, _| key != "displaced");
    sandbox.write("new/hill.json", old.to_string());
    sandbox.fails("hill undo new", 1, &["could not undo it"]);
}

#[test]
fn a_hill_grows_and_shrinks() {
    let sandbox = hill();
    sandbox.ok("hill upgrade hill --size 4");
    assert!(sandbox.json("hill submit hill nano/ember.red")["pushed_off"].is_null());
    let report = sandbox.json("hill upgrade hill --size 2");
    let names: Vec<_> = list(&report["standings"])
        .iter()
        .map(|row| &row["name"])
        .collect();
    assert_eq!(names, ["Ember", "North"]);
    assert_eq!(report["changes"][2], "There is no room for Dud.");
    assert_eq!(
        sandbox.json("hill show hill")["standings"],
        report["standings"]
    );
}

#[test]
fn a_renamed_player_keeps_their_warriors_and_the_old_name_is_nowhere() {
    let sandbox = hill();
    sandbox.ok("hill upgrade hill --per-player 1");
    sandbox.ok("hill submit hill nano/flake.red --player north");
    sandbox.ok("hill submit hill loop.red --player South");
    sandbox.fails("hill rename hill North south", 1, &["`south` is taken"]);
    sandbox.fails(
        "hill rename hill Nobody West",
        1,
        &["no player has the name"],
    );
    sandbox.ok("hill rename hill NORTH Pole");

    let stored = String::from_utf8(sandbox.read("hill/hill.json")).unwrap();
    assert!(!stored.to_lowercase().contains("north") && stored.contains("Pole's Grain"));
    let next = sandbox.json("hill submit hill nano/ember.red --player pole");
    assert_eq!(next["replaced"][0]["warrior"], "Flake");
    assert!(!sandbox.path("hill/server.db").exists());
}

#[test]
fn a_closed_hill_takes_only_what_is_forced() {
    let sandbox = hill();
    sandbox.fails("hill upgrade hill --closes tomorrow", 2, &["a time in UTC"]);
    sandbox.ok("hill upgrade hill --closes 2020-02-03T04:05");
    for path in ["nano/ember.red", "nano"] {
        sandbox.fails(
            &format!("hill submit hill {path}"),
            1,
            &["closed at 2020-02-03T04:05:00Z"],
        );
    }
    sandbox.ok("hill submit hill nano/ember.red --force");
    assert!(
        sandbox
            .ok("hill upgrade hill --closes never")
            .contains("never closes")
    );
    sandbox.ok("hill submit hill nano/flake.red");
}

#[test]
fn a_roster_is_invited_once_and_a_token_can_be_replaced() {
    let sandbox = hill();
    let tokens = |arguments: &str| -> Vec<_> {
        let report = sandbox.json(&format!("hill invite hill {arguments}"));
        let token = |row: &serde_json::Value| row["token"].as_str().map(String::from);
        list(&report["invitations"]).iter().map(token).collect()
    };
    sandbox.write("roster.csv", "Name,Email\nNorth,n@example.org\n");
    let first = tokens("--roster roster.csv").remove(0).unwrap();
    sandbox.ok("hill rename hill North Pole");
    sandbox.write(
        "roster.csv",
        "Name,Email\nSouth,s@example.org\nNorth,N@example.org\n",
    );
    assert!(matches!(&tokens("--roster roster.csv")[..], [Some(new), None] if *new != first));

    sandbox.fails("hill invite hill pole", 1, &["has a token already"]);
    sandbox.fails("hill invite hill Pole --identity other", 1, &["is taken"]);
    assert_eq!(
        sandbox.json("hill revoke hill pole")["players"][0]["revoked"],
        true
    );
    assert!(tokens("Pole")[0].as_ref().is_some_and(|new| *new != first));
    let players = sandbox.json("hill players hill")["players"].take();
    assert!(list(&players).len() == 2 && players[0]["identity"] == "n@example.org");
    assert!(!String::from_utf8_lossy(&sandbox.read("hill/server.db")).contains("fm_"));
}
