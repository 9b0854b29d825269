//! `score`, and the pages of `--html`.

use insta::assert_snapshot;
use serde_json::Value;

use crate::sandbox::{Sandbox, list, results};

/// Opponents in two subfolders.
fn sorted_benchmark() -> Sandbox {
    let sandbox = Sandbox::new();
    for (from, to) in [("ember", "clears"), ("flake", "movers"), ("mote", "movers")] {
        sandbox.write(
            &format!("bench/{to}/{from}.red"),
            sandbox.read(&format!("nano/{from}.red")),
        );
    }
    sandbox
}

#[test]
fn output_formats() {
    let sandbox = sorted_benchmark();
    let run = |format| {
        sandbox.ok(&format!("score nano/grain.red nano/ember.red --against bench --rules nano --rounds 50 --format {format}"))
    };
    assert_snapshot!(["table", "json", "csv"].map(run).concat());
}

#[test]
fn under_a_pmars_seed_it_is_the_score_from_pmars_s_results() {
    let sandbox = Sandbox::new();
    let report = &sandbox
        .json("score tiny/tack.red --against tiny --rules tiny --rounds 40 --pmars-seed 99")["warriors"]
        [0];
    let points = ["kiln", "tack", "tinsel"].map(|opponent| {
        let printed = sandbox.ok(&format!(
            "pmars -bk -s 800 -c 8000 -p 800 -l 20 -r 40 -F 99 tiny/tack.red tiny/{opponent}.red"
        ));
        printed
            .split_whitespace()
            .zip([3.0, 1.0])
            .map(|(count, points)| count.parse::<f64>().unwrap() * points)
            .sum::<f64>()
    });
    assert_eq!(report["score"], 100.0 * points.iter().sum::<f64>() / 120.0);
}

#[test]
fn definitions_reach_only_the_candidates_and_twins_are_not_told_apart() {
    let sandbox = Sandbox::new();
    ["one.red", "twin.red"]
        .iter()
        .for_each(|name| sandbox.write(name, "leap equ 0\njmp leap"));
    let report = sandbox.json("score one.red twin.red --against one.red --rounds 30 -D leap=1");
    assert!(
        list(&report["warriors"])
            .iter()
            .all(|warrior| results(warrior) == [0, 0, 30])
    );
    assert!(
        report["comparison"]["difference"] == 0.0 && report["comparison"]["significant"] == false
    );
    assert_eq!(
        list(
            &sandbox.json("score rvm/radar.war --rounds 2 --cycles 500")["warriors"][0]["opponents"]
        )
        .len(),
        9
    );
}

#[test]
fn a_page_stands_alone_and_keeps_names_as_text() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "evil.red",
        ";name </script><img src=x onerror=alert(1)>\u{1b}\n;author \"&\njmp 0",
    );
    sandbox.ok("hill create hill dud.red evil.red --rounds 2 --cycles 9");
    for (command, cells) in [
        ("tournament dud.red evil.red --rounds 2", "ffffc8000000ffff"),
        (
            "score evil.red --against dud.red --against evil.red --rounds 2 --cycles 9",
            "c80000c8",
        ),
        ("hill show hill", "ffffc8000000ffff"),
    ] {
        sandbox.ok(&format!("{command} --html page.html"));
        let page = String::from_utf8(sandbox.read("page.html")).unwrap();
        assert!(
            page.contains("&lt;/script&gt;&lt;img")
                && page.contains(&format!("data-cells=\"{cells}\"")),
            "{command}"
        );
        assert!(
            !["<img", "\u{1b}", "http:", "https:", "<link"]
                .iter()
                .any(|part| page.contains(part))
        );
    }
    sandbox.fails(
        "tournament dud.red loop.red --html loop.red",
        1,
        &["is an input"],
    );
    sandbox.fails(
        "tournament dud.red loop.red --html out --db ./out",
        1,
        &["is an input"],
    );
    sandbox.fails("hill show hill --html hill/hill.json", 1, &["is an input"]);
}

#[test]
fn versions_stand_side_by_side_with_paired_leads_by_strategy() {
    let sandbox = Sandbox::new();
    // The two differ only in a bomb's spare field, so they share nearly all their luck.
    sandbox.write("old.red", "add #76, 3\nmov 2, @2\njmp -2\ndat 0, 0");
    sandbox.write("new.red", "add #76, 3\nmov 2, @2\njmp -2\ndat 1, 0");
    for options in ["--rounds 100", "--margin 6"] {
        let arguments = format!("score old.red new.red --rules tiny {options}");
        let report = sandbox.json(&arguments);
        let [old, new] = [0, 1].map(|version| list(&report["warriors"][version]["strategies"]));
        let sum = |groups: &[Value], key: &str| -> f64 {
            groups
                .iter()
                .map(|group| group.pointer(key).unwrap().as_f64().unwrap())
                .sum()
        };
        assert!((sum(new, "/score") - sum(old, "/score") - sum(new, "/lead/score")).abs() < 1e-6);
        assert!(sum(new, "/lead/margin") < sum(old, "/margin") + sum(new, "/margin"));
        let table = sandbox.ok(&arguments);
        assert_eq!(
            table.split_whitespace().take(3).collect::<Vec<_>>(),
            ["Against", "old.red", "new.red"]
        );
        assert!(table.lines().count() < 25);
    }
}
