//! Folders as people really have them, and rules from a file.

use crate::sandbox::{Sandbox, list};

#[test]
fn many_refusals_take_a_few_lines() {
    let sandbox = Sandbox::new();
    for number in 10..48 {
        sandbox.write(
            &format!("small/{number}.red"),
            ";redcode-94x\n;assert CORESIZE == 800\njmp 0",
        );
        sandbox.write(&format!("broken/{number}.red"), "mov 0\n".repeat(50));
    }
    let run = "tournament loop.red dud.red --rounds 1 --rules 94";
    assert_eq!(
        sandbox.said(&format!("{run} small")),
        "warning: skipping 38 files written for other rules: small/10.red, small/11.red, small/12.red and 35 more\n\
         warning: this run has 94 rules, but its files name or assert `--rules tiny` (38 of 40)\n"
    );
    let said = sandbox.said(&format!("{run} broken"));
    assert!(
        said.lines().count() < 100 && said.contains("skipping 26 more files"),
        "{said}"
    );
    assert_eq!(
        list(&sandbox.json(&format!("{run} small broken"))["skipped"]).len(),
        76
    );
}

#[test]
fn other_files_are_counted_and_skipped_ones_reach_the_page() {
    let sandbox = Sandbox::with_cases();
    sandbox.write("redcode-folder/notes.txt", "jmp 0");
    // No name on Windows has a `<`.
    let (name, shown) = match cfg!(windows) {
        true => ("&b", "&amp;b"),
        false => ("<b>", "&lt;b&gt;"),
    };
    sandbox.write(&format!("redcode-folder/{name}.red"), "mov <i>");
    for command in ["tournament", "score loop.red --against"] {
        let run = format!("{command} redcode-folder --rounds 1 --html page.html");
        sandbox.fails(&run, 0, &["passed over 1 file", "notes.txt"]);
        let page = String::from_utf8(sandbox.read("page.html")).unwrap();
        assert!(
            page.contains("1 file skipped") && page.contains(&format!("{shown}.red</b>: line 1"))
        );
    }
    assert_eq!(
        list(&sandbox.json("tournament redcode-folder --rounds 1")["standings"]).len(),
        2
    );
}

#[test]
fn a_second_warrior_in_a_file_gets_a_warning() {
    let sandbox = Sandbox::with_cases();
    sandbox.write(
        "unmarked.red",
        ";name Front\njmp 0\nend\n;name Back\nmov 0, 1\n",
    );
    for file in ["two-in-one.red", "unmarked.red"] {
        for command in ["asm", "tournament loop.red --rounds 1"] {
            sandbox.fails(&format!("{command} {file}"), 0, &[file, "a second warrior"]);
        }
    }
    sandbox.write("closed.red", ";redcode\njmp 0\n;redcode\n; the end\n");
    assert_eq!(sandbox.said("asm closed.red"), "");
}

#[test]
fn rules_come_from_presets_and_from_option_files() {
    let sandbox = Sandbox::with_cases();
    sandbox.write("old.opt", "-8 -r 7 -b -d 300 -S 4");
    for (rules, expected) in [
        ("94b", [8000, 80_000, 8000, 100, 100, 500]),
        ("94t", [8192, 100_000, 8000, 300, 300, 512]),
        ("mp", [8000, 80_000, 64, 100, 100, 1]),
        ("tinylp", [800, 8000, 8, 50, 50, 50]),
        ("smallhill.opt", [800, 8000, 8, 50, 50, 50]),
        (
            "smallhill.opt --core-size 1600 --processes 9",
            [1600, 8000, 9, 50, 50, 100],
        ),
        ("old.opt", [8000, 80_000, 8000, 100, 300, 4]),
    ] {
        let report = sandbox.json(&format!("battle loop.red --rounds 1 --rules {rules}"));
        let keys = [
            "core_size",
            "cycles",
            "processes",
            "length",
            "distance",
            "pspace",
        ];
        assert_eq!(
            keys.map(|key| report["rules"][key].as_u64().unwrap()),
            expected,
            "{rules}"
        );
    }
    let report = sandbox.json("battle loop.red --rules old.opt");
    assert!(report["rounds"] == 7 && report["rules"]["dialect"] == "88");

    sandbox.write("bad.opt", "-s 10");
    sandbox.fails(
        "battle loop.red --rules bad.opt",
        1,
        &["option file bad.opt"],
    );
    sandbox.fails(
        "battle loop.red --rules gone.opt",
        1,
        &["cannot read the option file gone.opt"],
    );
    sandbox.fails("battle loop.red --rules tny", 2, &["tiny"]);
}
