//! Rosters that are ambiguous or leave something out.

use crate::sandbox::{Sandbox, list};

const RANK: &str = "tournament --roster class/roster.csv --rounds 2 --cycles 50";

/// Three folders with a program each.
fn class(roster: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    for (number, folder) in ["a", "b", "c"].into_iter().enumerate() {
        sandbox.write(
            &format!("class/{folder}/one.war"),
            format!("j -1\n.word {number}"),
        );
    }
    sandbox.write("class/roster.csv", roster);
    sandbox
}

#[test]
fn two_rows_may_not_have_one_name() {
    for name in ["North", "NORTH"] {
        let sandbox = class(&format!("name,path\nNorth,a\nSouth,b\n{name},c"));
        let cause = format!("class/roster.csv: line 4: `{name}` is on line 2 too");
        sandbox.fails(RANK, 1, &[&cause]);
    }
    let repeated = class("North,a\nSouth,b\nWest,c\nnorth,a");
    assert_eq!(list(&repeated.json(RANK)["standings"]).len(), 3);
}

#[test]
fn headings_are_never_a_player() {
    let rows = "North,a\nSouth,b\nWest,c";
    let report = class(&format!("Student,Directory\n{rows}")).json(RANK);
    assert_eq!(
        [&report["standings"], &report["skipped"]].map(|rows| list(rows).len()),
        [3, 0]
    );
    let cause = "line 1: `Navn` may be a player or a heading";
    class(&format!("Navn,Mappe\n{rows}")).fails(RANK, 1, &[cause]);
}

#[test]
fn work_that_the_roster_leaves_out_is_listed() {
    for rows in ["North,a\nSouth,b", "North,a/one.war\nSouth,b/one.war"] {
        let sandbox = class(rows);
        sandbox.write("class/notes/week.txt", "no warrior");
        let report = sandbox.json(RANK);
        let [skipped] = list(&report["skipped"]) else {
            panic!("{report}")
        };
        assert!(skipped["file"] == "class/c" && skipped["reason"] == "it is not on the roster");
        let marks = "score --roster class/roster.csv --against class/c --rounds 2 --cycles 50";
        assert!(list(&sandbox.json(marks)["skipped"]).is_empty());
    }
}

#[test]
fn the_keeper_chooses_among_a_player_s_files() {
    let sandbox = class("North,a\nSouth,b\nWest,c");
    sandbox.write("class/b/two.war", "j -1\n.word 9");
    let create = "hill create hill --roster class/roster.csv --per-player 1 --rounds 2 --cycles 50";
    sandbox.fails(
        create,
        1,
        &["South has class/b/one.war and class/b/two.war"],
    );
    assert!(!sandbox.path("hill").exists());
    let report = sandbox.json(&format!("{create} class/b/two.war"));
    let rows = list(&report["standings"]);
    let south: Vec<_> = rows.iter().filter(|row| row["player"] == "South").collect();
    assert!(
        rows.len() == 3 && south[0]["file"] == "warriors/2/two.war",
        "{report}"
    );
}

#[test]
fn one_stray_file_does_not_choose_the_machine() {
    let sandbox = class("North,a\nSouth,stray.red");
    sandbox.write("class/stray.red", "jmp 0");
    for number in 0..20 {
        sandbox.write(
            &format!("class/a/{number}.war"),
            format!("j -1\n.word {number}, 0"),
        );
    }
    assert_eq!(sandbox.json(RANK)["machine"], "rvm");
    sandbox.write("class/roster.csv", "North,stray.red");
    assert_eq!(sandbox.json(&format!("{RANK} class/a"))["machine"], "rvm");
}

#[test]
fn a_roster_from_windows_is_read_on_every_system() {
    let usual = class("North,a/one.war\nSouth,b/\nWest,./c").ok(RANK);
    let from_windows = class("North,a\\one.war\r\nSouth,b\\\r\nWest,.\\c\r\n");
    assert_eq!(from_windows.ok(RANK), usual);
}

#[test]
fn no_student_s_page_has_the_name_of_one_of_windows_s_devices() {
    let sandbox = class("Con,a\nCom 1,b\nLpt1,c");
    sandbox.ok(&format!("{RANK} --feedback pages"));
    for page in ["_con", "com-1", "_lpt1"] {
        assert!(sandbox.path(&format!("pages/{page}.html")).is_file());
    }
}
