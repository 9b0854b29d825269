//! `tune`.

use insta::assert_snapshot;
use serde_json::json;

use crate::sandbox::Sandbox;

const STONE: &str = "\u{feff};name Stone\r\n;assert step % 5 == 0\r\nstep equ 5 ; the stride\r\nfirst equ 0+1\r\nadd #step, 3\r\nmov 2, @2\r\njmp -2\r\ndat 0, first\r\n";
const TUNE: &str = "tune stone.red --rules nano --vary step=0..79 --vary first=-4..1:5";

fn sandbox() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("stone.red", STONE);
    sandbox
}

#[test]
fn output_formats() {
    let sandbox = sandbox();
    assert_snapshot!(
        ["table", "json", "csv"]
            .map(|format| sandbox.ok(&format!("{TUNE} --format {format}")))
            .concat()
    );
}

#[test]
fn it_finds_the_best_and_writes_only_its_values() {
    let sandbox = sandbox();
    let score = |file: &str| {
        sandbox.json(&format!("score {file} --rules nano"))["warriors"][0]["score"]
            .as_f64()
            .unwrap()
    };
    let every = (0..80).step_by(5).flat_map(|step| {
        [-4, 1].map(|first| score(&format!("stone.red -D step={step} -D first={first}")))
    });
    let report = sandbox.json(&format!("{TUNE} --budget 12000 -o best.red"));
    assert_eq!(report["best"]["score"], every.fold(0.0, f64::max));
    assert!(
        report["best"]["margin"] == 0.0
            && report["best"]["score"] == score("best.red")
            && report["dropped"] == 128
    );
    let values = &report["best"]["values"];
    let expected = STONE
        .replace("equ 5", &format!("equ {}", values["step"]))
        .replace("0+1", &values["first"].to_string());
    assert_eq!(
        String::from_utf8(sandbox.read("best.red")).unwrap(),
        expected
    );
}

#[test]
fn a_budget_is_kept_and_threads_change_nothing() {
    let sandbox = sandbox();
    for budget in [20, 100, 999, 5000] {
        let [one, many] =
            [1, 3].map(|jobs| sandbox.json(&format!("{TUNE} --budget {budget} --jobs {jobs}")));
        assert!(
            one == many && one["rounds_played"].as_u64().unwrap() <= budget,
            "{one}"
        );
    }
    assert_eq!(
        sandbox.json(&format!("{TUNE} --budget 0.2s"))["interrupted"],
        false
    );
}

#[test]
fn a_search_ends_when_every_choice_is_a_member() {
    let sandbox = sandbox();
    for (last, budget) in [(5, 300), (5, 9000), (15, 2000), (25, 70_000)] {
        let vary = format!("--vary step=5..{last}:5 --budget {budget}");
        let report = sandbox.json(&format!("tune stone.red --rules nano {vary}"));
        assert_eq!(report["candidates"], last / 5);
    }
}

#[test]
fn the_winner_is_scored_on_other_placements() {
    let sandbox = Sandbox::new();
    let report = sandbox.json("tune tiny/tack.red --rules tiny --vary step=312..312 --rounds 30");
    let exact = sandbox.json("score tiny/tack.red -D step=312 --rules tiny --rounds all");
    let number = |value: &serde_json::Value| value.as_f64().unwrap();
    let error = number(&report["best"]["score"]) - number(&exact["warriors"][0]["score"]);
    assert!(error.abs() <= number(&report["best"]["margin"]), "{report}");
    assert_eq!(report["best"]["sampled"], true);
    assert_ne!(report["test_seed"], report["seed"]);
}

#[test]
fn values_may_be_lists_and_expressions() {
    let sandbox = sandbox();
    let vary = "--vary step=5,CORESIZE/4..CORESIZE/2:10,75 --budget 20000 --keep 9";
    let report = sandbox.json(&format!("tune stone.red --rules nano {vary}"));
    assert!(report["candidates"] == 5 && report["dropped"] == 0);
    let others = report["runners_up"].as_array().unwrap();
    assert!(!others.is_empty());
    for choice in others.iter().chain([&report["best"]]) {
        assert!([5, 20, 30, 40, 75].contains(&choice["values"]["step"].as_i64().unwrap()));
    }
}

#[test]
fn the_file_s_own_values_compete_and_are_written_if_they_win() {
    let sandbox = sandbox();
    sandbox.write("good.red", STONE.replace("equ 5", "equ 35"));
    let tune = "tune good.red --rules nano --against loop.red --budget 20000 --vary";
    let report = sandbox.json(&format!("{tune} step=0,35,40"));
    assert_eq!(report["best"]["values"]["step"], 35);
    assert_eq!(report["baseline"]["score"], report["best"]["score"]);
    let report = sandbox.json(&format!("{tune} step=0,40 -o out.red"));
    assert_eq!(report["best"]["values"]["step"], 35);
    assert_eq!(sandbox.read("out.red"), sandbox.read("good.red"));
}

#[test]
fn what_is_written_scores_as_reported() {
    let sandbox = Sandbox::with_cases();
    let source = String::from_utf8(sandbox.read("tune-define.red")).unwrap();
    sandbox.write(
        "lacking.red",
        format!(
            ";redcode\r\n;assert gap\r\n{}",
            source.replace("gap equ 0\n", "")
        ),
    );
    for file in ["tune-define.red", "lacking.red"] {
        let tune = format!("tune {file} --vary step=1..79 -D gap=37 --rules nano --budget 20000");
        let report = sandbox.json(&format!("{tune} -o out.red"));
        let scored = sandbox.json("score out.red --rules nano");
        assert_eq!(scored["warriors"][0]["margin"], 0.0);
        assert_eq!(report["best"]["score"], scored["warriors"][0]["score"]);
    }
}

#[test]
fn what_cannot_be_written_is_refused_before_the_search() {
    let sandbox = Sandbox::with_cases();
    let tune = "--vary step=1..79 --rules nano --budget 10h -o";
    sandbox.fails(
        &format!("tune two-names.red {tune} out.red"),
        1,
        &["two-names.red", "`step` and `gap` share one EQU"],
    );
    assert!(!sandbox.path("out.red").exists());
    sandbox.fails(
        &format!("tune tune-define.red {tune} loop.red"),
        1,
        &["loop.red is not a version of this warrior"],
    );
}

#[test]
fn mistakes_are_named() {
    let sandbox = sandbox();
    for (arguments, code, cause) in [
        (
            "stone.red --vary stpe=1..9",
            1,
            "no one-line EQU named `stpe`; it has first, step",
        ),
        ("stone.red --vary step=1..4", 1, "none of the 4 choices"),
        ("stone.red --vary step=5..5 -o stone.red", 1, "is an input"),
        ("stone.red --vary step=9..1", 2, "LO at most HI"),
        ("stone.red --vary step=1..9 step=2..3", 2, "varied twice"),
        ("stone.red --vary step=5..5 --budget 3", 2, "at least"),
        (
            "rvm/radar.war --vary step=1..9",
            1,
            "named `step`; it has EMPTY, STEP",
        ),
    ] {
        sandbox.fails(&format!("tune {arguments}"), code, &[cause]);
    }
}

#[cfg(unix)]
#[test]
fn ctrl_c_reports_the_best_so_far() {
    let sandbox = sandbox();
    let arguments = [
        "tune",
        "stone.red",
        "--rules",
        "tiny",
        "--vary",
        "step=0..799",
        "first=0..799",
        "--budget",
        "1h",
        "-o",
        "best.red",
    ];
    let mut session = ferromars_testkit::Session::start(
        crate::sandbox::BINARY,
        &arguments,
        &sandbox.path(""),
        &[],
        (100, 24),
    );
    session.wait_for("best so far");
    session.send("\x03");
    assert!(
        session.wait_for_exit().success()
            && session.text().contains("Best so far: step=")
            && sandbox.path("best.red").exists()
    );
}

#[test]
fn code_is_tried_and_written_with_the_least_changed() {
    let sandbox = Sandbox::new();
    let source = "step1 equ 2*38 ; mod 4\r\nhow equ nop.f\r\nmode equ $\r\n\
                  add #step1, 3\r\nhow 2, mode 2\r\njmp -2\r\n";
    sandbox.write("stone.red", source);
    let vary = "--vary step?=76..78:gcd=4 how=nop.f|mov.i mode=$|@";
    let report = sandbox.json(&format!(
        "tune stone.red --rules tiny {vary} --budget 8000 -o tuned.red"
    ));
    assert_eq!(
        report["best"]["values"],
        json!({"step1": 76, "how": "mov .i", "mode": "@"})
    );
    assert_eq!(
        (&report["choices"], &report["rounds_needed"]),
        (&json!(4), &json!(null))
    );
    let tuned = source.replace("nop.f", "mov .i").replace('$', "@");
    assert_eq!(sandbox.read("tuned.red"), tuned.as_bytes());
    assert!(!sandbox.said("asm tuned.red --rules tiny").contains("pMARS"));
    assert!(
        report["diff"]
            .as_str()
            .unwrap()
            .ends_with("+how equ mov .i\n+mode equ @\n")
    );

    let said = sandbox.ok("tune stone.red --rules tiny --vary step1=1..799 --budget 2000");
    assert!(said.contains("too small for the space"), "{said}");
    sandbox.fails(
        "tune stone.red --rules tiny --vary step1=1..9:gcd=3",
        2,
        &["gcd of 3 with 800"],
    );
    sandbox.fails("tune stone.red --rules tiny --vary gap*=1..9", 1, &["gap*"]);
}
