//! A class, from a learning platform's download to its marks and its feedback.

use std::io::{Cursor, Write};

use serde_json::Value;

use crate::sandbox::{Sandbox, list};

const QUICK: &str = "--rounds 6 --cycles 300";

/// A program that owns more cells, and so wins, the greater its `strength`.
fn program(strength: usize) -> String {
    let stores: String = (1..=strength)
        .map(|cell| format!("sw $0, {}($3)\n", cell + 20))
        .collect();
    format!("# name P{strength}\nmfpc $3\n{stores}wait: j wait\n")
}

fn zipped(files: &[(&str, &[u8])]) -> Vec<u8> {
    let mut archive = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, bytes) in files {
        archive
            .start_file(*name, zip::write::SimpleFileOptions::default())
            .unwrap();
        archive.write_all(bytes).unwrap();
    }
    archive.finish().unwrap().into_inner()
}

/// `player: warrior` for each of the standings, and `player: reason` for each that is skipped.
fn fates(report: &Value) -> Vec<String> {
    let fate = |row: &Value| {
        let [who, what] = [["player", "file"], ["warrior", "reason"]]
            .map(|keys| keys.iter().find_map(|key| row[key].as_str()).unwrap());
        format!("{who}: {what}")
    };
    list(&report["standings"])
        .iter()
        .chain(list(&report["skipped"]))
        .map(fate)
        .collect()
}

/// Moodle's folders, in `week`, and its list of participants.
fn moodle() -> Sandbox {
    let sandbox = Sandbox::new();
    let hidden = ("__MACOSX/._w.war", &b"junk"[..]);
    for (folder, file, bytes) in [
        ("Zoe\u{308} North_481277", "w.war.txt", program(4).into()),
        ("South Bank_481278", "w.ASM", program(3).into()),
        (
            "West End_481279",
            "work.zip",
            zipped(&[hidden, ("lab\\w.war", program(2).as_bytes())]),
        ),
        ("East Side_481280", "w.war", b"addi $3, $3".into()),
        ("Not Listed_481281", "w.war", program(9).into()),
    ] {
        sandbox.write(
            &format!("week/{folder}_assignsubmission_file/{file}"),
            bytes,
        );
    }
    let roster = b"First name;Surname;ID number;Group\r\nEast;Side;1;-1\r\nNo;Show;481277;=A1\r\n\
        West;End;3;\"a;b\"\r\nZo\xeb;North;4\r\nSouth;Bank;5;x\r\n";
    sandbox.write("roster.csv", roster);
    sandbox
}

#[test]
fn names_find_the_work_however_it_was_saved() {
    let sandbox = moodle();
    let expected = [
        "Zoë North: P4",
        "South Bank: P3",
        "West End: P2",
        "East Side: line 1, column 12: expected a number, but the line ends; the form is `addi rt, rs, imm`",
        "No Show: nothing was handed in",
    ];
    let run = |download: &str| {
        fates(&sandbox.json(&format!(
            "tournament {download} --roster roster.csv {QUICK}"
        )))
    };
    let found = run("week");
    assert_eq!(found[..5], expected);
    assert!(found[5].contains("Not Listed") && found[5].ends_with("not on the roster"));

    // The download itself, with one more folder around its contents.
    let survey = ferromars_asm::files::survey(&sandbox.path("week"));
    let read = |path: &std::path::PathBuf| {
        let name = path
            .strip_prefix(sandbox.path(""))
            .unwrap()
            .to_str()
            .unwrap()
            .to_owned();
        (name, std::fs::read(path).unwrap())
    };
    let files: Vec<_> = survey
        .warriors
        .iter()
        .chain(&survey.others)
        .map(read)
        .collect();
    let files: Vec<_> = files
        .iter()
        .map(|(name, bytes)| (name.as_str(), &bytes[..]))
        .collect();
    sandbox.write("week.zip", zipped(&files));
    assert_eq!(run("week.zip")[..5], expected);
}

#[test]
fn ids_tell_namesakes_apart_and_a_file_s_own_name_counts_for_nothing() {
    let sandbox = Sandbox::new();
    for (strength, file) in (1..).zip([
        "polenorth_12345_67890_warrior.asm",
        "polenorth_LATE_12346_67891_12345.asm",
        "banksouth_12347_67892_polenorth_12345.asm",
        "banksouth_99999_67893_warrior.asm",
    ]) {
        sandbox.write(&format!("week/{file}"), program(strength));
    }
    let rows = "\"Pole, North\",12345\n\"Pole, North\",12346\n\"Bank, South\",12347\n";
    sandbox.write(
        "week/grades.csv",
        format!("Student,ID,Lab\n,,Manual Posting\n    Points Possible,,10\n{rows}"),
    );
    let run = format!("tournament --roster week/grades.csv {QUICK}");
    let found = fates(&sandbox.json(&run));
    assert_eq!(
        found[..3],
        [
            "Bank, South: P3",
            "Pole, North (346): P2",
            "Pole, North (345): P1"
        ]
    );
    assert!(
        found.len() == 4 && found[3].contains("99999") && found[3].contains("several students")
    );

    sandbox.write("week/grades.csv", "id\n12346\n012347\n");
    assert_eq!(fates(&sandbox.json(&run))[..2], ["012347: P3", "12346: P2"]);
}

#[test]
fn no_student_s_number_is_published() {
    let sandbox = Sandbox::new();
    sandbox.write("week/north_12345_67890_my_try.war", "j -1");
    sandbox.write("week/roster.csv", "name,id\nNorth,12345\nSouth,s54321");
    sandbox.ok(&format!(
        "hill create hill --roster week/roster.csv {QUICK}"
    ));
    sandbox.write("week/s54321.war", "nop\nj -1");
    let report = sandbox.json("hill submit hill --roster week/roster.csv");
    assert_eq!(fates(&report), ["South: warrior", "North: my_try"]);
    sandbox.ok("hill publish hill site");
    for page in ["index", "history", "warriors/1", "warriors/2"] {
        let page = String::from_utf8(sandbox.read(&format!("site/{page}.html"))).unwrap();
        assert!(!page.contains("12345") && !page.contains("54321"));
    }
}

#[test]
fn no_archive_stops_the_class() {
    let sandbox = moodle();
    let names: Vec<_> = (0..51).map(|number| format!("{number}.war")).collect();
    let many: Vec<_> = names
        .iter()
        .map(|name| (name.as_str(), &b"j -1"[..]))
        .collect();
    for (archive, reason) in [
        (b"PK\x03\x04 cut short".to_vec(), "cannot read it"),
        (zipped(&many), "limit of 50 warriors"),
        (
            zipped(&[("huge.war", &vec![b' '; 5 << 20])]),
            "limit of 4 MiB",
        ),
        (
            zipped(&[("../../up.war", b"j -1"), ("essay.pdf", b"")]),
            "only files such as essay.pdf",
        ),
    ] {
        sandbox.write("week/No Show_7_assignsubmission_file/work.zip", archive);
        let found = fates(&sandbox.json(&format!("tournament week --roster roster.csv {QUICK}")));
        assert!(
            found[4].starts_with("No Show") && found[4].contains(reason),
            "{found:?}"
        );
    }
}

#[test]
fn marks_are_the_roster_with_more_columns() {
    let sandbox = moodle();
    let marks = |run: &str| {
        sandbox.ok(&format!("{run} --marks marks.csv"));
        String::from_utf8(sandbox.read("marks.csv")).unwrap()
    };
    let written = marks(&format!(
        "tournament week --roster roster.csv {QUICK} --title Lab"
    ));
    let lines: Vec<_> = written.lines().collect();
    assert_eq!(
        lines[0],
        "\u{feff}First name;Surname;ID number;Group;Lab rank;Lab score;Lab margin;Lab warrior;Lab note"
    );
    let starts = [
        "East;Side;1;-1;;;;;\"w.war: line 1, column 12",
        "No;Show;481277;'=A1;;;;;nothing was handed in",
        "West;End;3;\"a;b\";3;0,0;",
        "Zoë;North;4;;1;300,0;",
        "South;Bank;5;x;2;150,0;",
    ];
    assert_eq!(lines.len(), 6);
    for (line, start) in lines[1..].iter().zip(starts) {
        assert!(line.starts_with(start), "{line}");
    }

    sandbox.write("last.csv", &written);
    sandbox.write("weak.war", program(3));
    sandbox.ok(&format!(
        "hill create hill week --roster roster.csv {QUICK}"
    ));
    for (run, mark) in [
        (format!("score week --against weak.war {QUICK}"), "2;100,0;"),
        (format!("battle week {QUICK}"), "2;0,0;"),
        ("hill show hill".into(), "2;150,0;"),
        ("tournament hill".into(), "2;150,0;"),
    ] {
        let written = marks(&format!("{run} --roster last.csv --title Lab"));
        assert!(written.lines().count() == 6 && written.contains("Lab note;Lab rank 2;"));
        assert!(
            written.contains(&format!(";P3;;{mark}")),
            "{run}: {written}"
        );
    }
    sandbox.fails(
        "tournament week --roster last.csv --marks last.csv",
        1,
        &["is an input"],
    );
}

#[test]
fn a_melee_takes_a_folder_a_roster_or_a_hill_and_ranks_it() {
    let sandbox = moodle();
    sandbox.ok(&format!(
        "hill create hill week --roster roster.csv {QUICK}"
    ));
    for field in ["week --roster roster.csv", "hill"] {
        let report = sandbox.json(&format!("battle {field} {QUICK}"));
        let row = |row: &Value| format!("{} {}", row["warrior"], row["rank"]);
        let rows: Vec<_> = list(&report["warriors"]).iter().map(row).collect();
        assert_eq!(rows, ["\"P2\" 2", "\"P4\" 1", "\"P3\" 2"]);
    }
    let table = sandbox.ok("battle nano --rounds 20");
    assert!(
        table.lines().count() == 7 && table.contains("\n#  Name") && table.contains("\n4  "),
        "{table}"
    );
}

#[test]
fn a_whole_class_challenges_and_what_is_unchanged_is_passed_over() {
    let sandbox = moodle();
    sandbox.ok(&format!(
        "hill create hill --machine rvm --size 2 --per-player 1 {QUICK}"
    ));
    let outcomes = |options: &str| -> Vec<String> {
        let report = sandbox.json(&format!(
            "hill submit hill week --roster roster.csv {options}"
        ));
        let rows = &list(&report["submissions"])[2..5];
        rows.iter()
            .map(|row| row["outcome"].as_str().unwrap().into())
            .collect()
    };
    assert_eq!(outcomes("--dry-run"), ["trial"; 3]);
    assert_eq!(outcomes(""), ["entered"; 3]);
    // West has been pushed off, and does not come back by itself.
    let before = sandbox.read("hill/hill.json");
    assert_eq!(outcomes(""), ["unchanged"; 3]);
    assert_eq!(sandbox.read("hill/hill.json"), before);

    let south = "week/South Bank_481278_assignsubmission_file";
    for (source, outcome) in [
        (format!("# A new comment\n{}", program(3)), "unchanged"),
        (program(5), "entered"),
        (program(3), "entered"),
        (program(4), "refused"),
    ] {
        sandbox.write(&format!("{south}/w.ASM"), source);
        assert_eq!(outcomes(""), ["unchanged", "unchanged", outcome]);
    }
    sandbox.write(&format!("{south}/second.war"), program(7));
    let said = sandbox.ok("hill submit hill week --roster roster.csv");
    assert_eq!(said.matches("has 2 new warriors").count(), 2);
    let mut one = sandbox.command("hill submit hill --roster roster.csv");
    let said = one
        .arg(format!("{south}/second.war"))
        .output()
        .unwrap()
        .stdout;
    assert!(
        String::from_utf8(said)
            .unwrap()
            .contains("South Bank's P7 enters")
    );
    assert_eq!(sandbox.read("hill/warriors/1/w.war"), program(2).as_bytes());
}

#[test]
fn each_student_gets_a_page_with_nothing_of_another_s_source() {
    let sandbox = moodle();
    for run in ["tournament week", "score week --against rvm/mortar.war"] {
        sandbox.ok(&format!(
            "{run} --roster roster.csv {QUICK} --feedback pages"
        ));
        assert_eq!(sandbox.path("pages").read_dir().unwrap().count(), 5);
        let page =
            |name: &str| String::from_utf8(sandbox.read(&format!("pages/{name}.html"))).unwrap();
        assert!(page("no-show").contains("nothing was handed in"));
        assert!(
            page("east-side").contains("w.war:1:12") && page("east-side").contains("addi $3, $3")
        );
        let west = page("west-end");
        for part in [
            " of 3, with a score",
            "Match-ups",
            "What went wrong first",
            "sw $0, 22($3)",
        ] {
            assert!(west.contains(part), "{run}: {part}");
        }
        assert!(!west.contains("23($3)") && !west.contains("assignsubmission"));
    }
    sandbox.write("pages/no-show.html", "my own notes");
    sandbox.fails(
        "tournament week --roster roster.csv --feedback pages",
        1,
        &["not overwritten"],
    );
    sandbox.fails("tournament nano --feedback pages", 2, &["needs players"]);
}

#[test]
fn the_teacher_is_told_of_copies() {
    let sandbox = Sandbox::new();
    let radar = String::from_utf8(sandbox.read("rvm/radar.war")).unwrap();
    for (file, source) in [
        ("a/w.war", "top: addi $3, $4, 1\nsw $0, 9($3)\nj top"),
        ("a/again.war", "j -1"),
        ("a/and-again.war", "here: j here"),
        (
            "b/w.war",
            "# name Mine\nmine: addi $8, $3, 1 # mine\nsw $0, 9($8)\nj mine",
        ),
        ("c/w.war", "top: addi $3, $3, 1\nsw $0, 9($3)\nj top"),
        ("d/w.war", "top: addi $3, $4, 1\nsw $5, 9($3)\nj top"),
        ("e/w.war", &radar.replace("Radar", "Own")),
    ] {
        sandbox.write(&format!("class/{file}"), source);
    }
    for command in ["tournament", "score"] {
        let said = sandbox.ok(&format!(
            "{command} class --players-by folder {QUICK} --html page.html"
        ));
        let (_, alike) = said.split_once("but for names and registers:\n").unwrap();
        assert_eq!(
            alike,
            "  a's w, b's Mine\n  e's Own, the built-in corpus:rvm/radar.war\n"
        );
        assert!(!String::from_utf8_lossy(&sandbox.read("page.html")).contains("built-in"));
    }
}
