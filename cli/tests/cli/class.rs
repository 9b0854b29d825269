//! Players, and a class of twenty from its roster to its site.

use serde_json::Value;

use crate::sandbox::{Sandbox, list, results};

const QUICK: &str = "--rounds 6 --cycles 300";

/// Twenty folders, `s01` to `s20`, and a roster of them. Four have nothing that can play.
fn class() -> Sandbox {
    let sandbox = Sandbox::new();
    let mut roster = String::from("\u{feff}Email;Path;Name\r\n");
    for number in 1..=20 {
        let source = match number {
            1 => "# name Student 2\n# author Student 2\nj -1".into(),
            17 => "jump top".into(),
            18 => "j -1\n".repeat(5000),
            _ => format!("mfpc $3\ntop: addi $3 $3 {number}\nsw $0 4($3)\nj top"),
        };
        let file = match number {
            16 => "notes.txt",
            19 => "warrior.red",
            _ => "warrior.war",
        };
        if number < 20 {
            sandbox.write(&format!("class/s{number:02}/{file}"), source);
        }
        roster += &format!("x;s{number:02};Student {number}\r\n");
    }
    std::fs::create_dir(sandbox.path("class/s20")).unwrap();
    sandbox.write("class/roster.csv", roster);
    sandbox.ok("asm class/s02/warrior.war -o class/s02/warrior.dcw");
    sandbox
}

fn column(rows: &Value, key: &str) -> Vec<String> {
    let mut cells: Vec<_> = list(rows)
        .iter()
        .map(|row| row[key].as_str().unwrap().into())
        .collect();
    cells.sort();
    cells
}

#[test]
fn everybody_is_listed_once_by_the_operator_s_name_in_every_format() {
    let sandbox = class();
    for (players, prefix) in [
        ("class --players-by folder", "s"),
        ("--roster class/roster.csv", "Student "),
    ] {
        for (command, rows) in [("tournament", "standings"), ("score", "warriors")] {
            let run = format!("{command} {players} {QUICK}");
            let report = sandbox.json(&format!("{run} --html page.html"));
            let names = column(&report[rows], "name");
            assert!(
                names.len() == 16 && names.is_sorted_by(|a, b| a < b),
                "{names:?}"
            );
            assert_eq!(column(&report[rows], "author"), names);
            assert_eq!(
                column(&report["skipped"], "player"),
                [16, 17, 19, 20].map(|number| format!("{prefix}{number}"))
            );

            let page = String::from_utf8(sandbox.read("page.html")).unwrap();
            let csv = sandbox.ok(&format!("{run} --format csv"));
            assert_eq!(
                csv::Reader::from_reader(csv.as_bytes())
                    .records()
                    .flatten()
                    .count(),
                20
            );
            for shown in [page, csv, sandbox.ok(&run)] {
                for reason in [
                    "notes.txt",
                    "not an instruction",
                    "it is for the mars",
                    "folder is empty",
                ] {
                    assert!(shown.contains(reason), "{run}: {reason}");
                }
            }
        }
    }
}

#[test]
fn a_class_goes_from_its_roster_to_a_site() {
    let sandbox = class();
    let founded = sandbox.json(&format!(
        "hill create hill --roster class/roster.csv --per-player 1 {QUICK}"
    ));
    assert_eq!(founded["rules"]["length"], 2730);
    assert_eq!(list(&founded["standings"]).len(), 15);
    assert!(
        founded["skipped"]
            .to_string()
            .contains("5000 words, but the rules allow 2730")
    );

    sandbox.write("class/s03/second.war", "# name Second\nnop\nj -1");
    let challenge = sandbox.json("hill submit hill class/s03/second.war --roster class/roster.csv");
    assert_eq!(challenge["challenger"]["player"], "Student 3");
    assert_eq!(challenge["replaced"][0]["file"], "warriors/3/warrior.war");
    sandbox.fails(
        "hill submit hill rvm/radar.war --roster class/roster.csv",
        1,
        &["no player's"],
    );

    sandbox.ok("hill publish hill site --title CS351");
    assert_eq!(
        sandbox.path("site/warriors").read_dir().unwrap().count(),
        15
    );
    let page = String::from_utf8(sandbox.read("site/warriors/16.html")).unwrap();
    assert!(
        page.contains("<h1>Second</h1>") && page.contains("By Student 3") && page.contains("CS351")
    );
}

#[test]
fn a_name_renames_a_file_and_does_not_double_it() {
    let sandbox = Sandbox::new();
    let report = sandbox.json("tournament nano --player Ann=./nano/mote.red --rules nano");
    assert_eq!(
        column(&report["standings"], "name"),
        ["Ann", "Ember", "Flake", "Grain"]
    );
    let report = sandbox.json("tournament nano --players-by file --rules nano");
    assert_eq!(
        column(&report["standings"], "player"),
        ["ember", "flake", "grain", "mote"]
    );
    let report = sandbox.json("score dud.red --against nano --players-by file --rules nano");
    assert!(
        report["warriors"][0]["name"] == "Dud"
            && report["warriors"][0]["opponents"][0]["name"] == "ember"
    );
}

#[test]
fn what_is_above_a_roster_s_headings_is_no_player() {
    let sandbox = Sandbox::new();
    for file in ["loop.red", "dud.red"] {
        sandbox.write(&format!("class/{file}"), sandbox.read(file));
    }
    for title in ["sep=;", "Week 5, both groups\n", "Class list;;"] {
        let rows = "Name;Path\nNorth;loop.red\n;\nSouth;dud.red\nWest;";
        sandbox.write("class/roster.csv", format!("{title}\n{rows}"));
        let run = "tournament --roster class/roster.csv --rounds 1";
        let report = sandbox.json(run);
        assert_eq!(column(&report["standings"], "player"), ["North", "South"]);
        assert_eq!(column(&report["skipped"], "player"), ["West"]);
        sandbox.fails(run, 0, &["skipping West: the roster gives no path"]);
    }
}

#[test]
fn a_bad_roster_is_refused_by_line() {
    let sandbox = Sandbox::new();
    for (roster, cause) in [
        ("Ann,loop.red\n,dud.red", "roster.csv: line 2"),
        ("name,path\n", "names no player"),
        ("name,path\nAnn,\n", "none with a path"),
        ("name\nAnn\n", "nothing in . is named after a student"),
    ] {
        sandbox.write("roster.csv", roster);
        sandbox.fails("tournament --roster roster.csv", 1, &[cause]);
    }
}

#[test]
fn the_longer_program_forfeits_a_game_that_has_no_room() {
    let sandbox = Sandbox::new();
    sandbox.write("whole.war", "j -1\n".repeat(8192));
    sandbox.write("small.war", "j -1");
    let run = "tournament whole.war small.war --rounds 6 --cycles 5";
    sandbox.fails(run, 0, &["forfeits", "whole.war (8192 words)"]);
    let report = sandbox.json(run);
    assert!(
        report["standings"][0]["name"] == "small" && results(&report["standings"][0]) == [6, 0, 0]
    );
    let sampled = sandbox.json("score whole.war --against small.war --cycles 5 --margin 10");
    assert!(sampled["warriors"][0]["score"].as_f64().unwrap() < 10.0);
    let battle = "battle whole.war small.war --rounds 6";
    assert_eq!(
        sandbox.json(&format!("{battle} --detail"))["games"][0]["reason"],
        "forfeit"
    );
    let wins_by = &sandbox.json(battle)["warriors"][1]["wins_by"];
    assert!(wins_by["forfeit"] == 6 && wins_by["last_alive"] == 0);
    sandbox.fails(
        "battle whole.war --length 100",
        1,
        &["8192 words, but the rules allow 100"],
    );

    sandbox.ok("hill create hill whole.war --length 8192 --rounds 6 --cycles 5");
    assert_eq!(sandbox.json("hill submit hill small.war")["rank"], 1);
}
