//! `--placements`, `--margin` and the options that go with them.

use serde_json::Value;

use crate::sandbox::{Sandbox, list, results};

const TACK: &str = "score tiny/tack.red --rules tiny";

fn number(value: &Value) -> f64 {
    value.as_f64().unwrap()
}

/// `count` different stones, in two subfolders of `crowd`.
fn crowd(count: usize) -> Sandbox {
    let sandbox = Sandbox::new();
    for index in 0..count {
        let source = format!(
            ";name Stone {index}\nadd #{}, 3\nmov 2, @2\njmp -2",
            17 * index + 4
        );
        sandbox.write(&format!("crowd/{}/{index}.red", index % 2), source);
    }
    sandbox
}

#[test]
fn a_margin_is_reached_alike_on_any_threads_and_engine() {
    let sandbox = Sandbox::new();
    for (command, rows) in [
        (TACK, "warriors"),
        ("tournament tiny loop.red --rules tiny", "standings"),
        ("score rvm/radar.war --cycles 2000", "warriors"),
    ] {
        let command = format!("{command} --margin 8");
        let report = sandbox.json(&format!("{command} --jobs 1"));
        assert_eq!(report, sandbox.json(&format!("{command} --jobs 3")));
        assert_ne!(
            report[rows],
            sandbox.json(&format!("{command} --seed 2"))[rows]
        );
        for row in list(&report[rows]) {
            assert!(
                number(&row["margin"]) <= 8.0 && row["sampled"] == true,
                "{row}"
            );
        }
        let table = sandbox.ok(&command);
        assert!(table.contains("sampled from"));
        let stepped = sandbox
            .command(&command)
            .env("FERROMARS_ENGINE", "stepping")
            .output();
        assert_eq!(stepped.unwrap().stdout, table.as_bytes());
    }
}

#[test]
fn where_it_is_cheaper_the_score_is_exact() {
    let sandbox = Sandbox::new();
    let sampled = sandbox.json("tournament --rules nano --margin 1");
    let exact = sandbox.json("tournament --rules nano --rounds all");
    assert_eq!(sampled["sampling"]["exact"], true);
    for (ours, theirs) in list(&sampled["standings"])
        .iter()
        .zip(list(&exact["standings"]))
    {
        assert_eq!(
            (&ours["score"], results(ours)),
            (&theirs["score"], results(theirs))
        );
        assert!(ours["margin"] == 0.0 && ours["sampled"] == false);
    }
}

#[test]
fn a_store_resumes_a_run_and_serves_a_tighter_one() {
    let sandbox = Sandbox::new();
    let stored = |margin: u32| format!("{TACK} --margin {margin} --db results.db");
    sandbox.fails(&stored(12), 0, &["found 0 in the store"]);
    sandbox.fails(&stored(12), 0, &["played 0 batches"]);
    let tighter = sandbox.run(&stored(6));
    assert!(!String::from_utf8_lossy(&tighter.stderr).contains("found 0"));
    assert_eq!(
        tighter.stdout,
        sandbox.ok(&format!("{TACK} --margin 6")).as_bytes()
    );
}

/// The store was made by the command below. It has enough opponents for matches to be given up. If the
/// plan comes to need other batches, run the command on this same store, so that its old ones are still tried.
#[test]
fn stored_samples_of_version_2_are_used() {
    let sandbox = Sandbox::new();
    sandbox.write("results.db", include_bytes!("../fixtures/samples-v2.db"));
    let stone = "add #364, 3\nmov 2, @2\njmp -2";
    sandbox.write("stone.red", stone);
    sandbox.write(
        "switcher.red",
        format!("ldp #0, 1\njmz 5, #0\n{stone}\ndat 0, 0\nmov 0, 1"),
    );
    sandbox.write("hill/imp.red", "mov 0, 1");
    for step in 10..60 {
        let stone = stone.replace("364", &step.to_string());
        sandbox.write(&format!("hill/{step}.red"), stone);
    }
    let command =
        "score stone.red switcher.red --against hill --rules tiny --rounds 40 --margin 20";
    let recalled = sandbox.run(&format!("{command} --db results.db"));
    assert!(String::from_utf8_lossy(&recalled.stderr).contains("played 0 batches"));
    assert_eq!(recalled.stdout, sandbox.ok(command).as_bytes());
}

#[test]
fn a_match_with_its_own_placements_can_be_replayed() {
    let sandbox = Sandbox::new();
    for rules in ["tiny --rules tiny", "rvm --cycles 2000"] {
        let (folder, rules) = rules.split_once(' ').unwrap();
        let replay = |first: &Value, second: &Value, how: &str| {
            let [first, second] = [first, second].map(|file| file.as_str().unwrap());
            results(
                &sandbox.json(&format!(
                    "battle {first} {second} {rules} --rounds 30 {how}"
                ))["warriors"][0],
            )
        };
        let own = format!("{rules} --rounds 30 --placements own");
        let tournament = sandbox.json(&format!("tournament {folder} {own}"));
        for row in list(&tournament["matches"]) {
            assert_eq!(
                replay(&row["a"], &row["b"], &format!("--seed {}", row["seed"])),
                results(row)
            );
        }

        let file = &tournament["standings"][1]["file"];
        let score = format!("score {} --against {folder} {own}", file.as_str().unwrap());
        assert!(sandbox.ok(&score).contains("To replay a match"));
        let report = sandbox.json(&score);
        let opponents = list(&report["warriors"][0]["opponents"]);
        assert_ne!(opponents[0]["seed"], opponents[1]["seed"]);
        for row in opponents {
            assert_eq!(
                replay(file, &row["file"], &format!("--seed {}", row["seed"])),
                results(row)
            );
            assert_eq!(replay(file, &row["file"], "--placements own"), results(row));
        }
    }
}

#[test]
fn a_store_keeps_shared_and_own_placements_apart() {
    let sandbox = Sandbox::new();
    for placements in ["shared", "own"] {
        let plain = format!("{TACK} --rounds 20 --placements {placements}");
        let stored = format!("{plain} --db results.db");
        sandbox.fails(&stored, 0, &["found 0 in the store"]);
        sandbox.fails(&stored, 0, &["played 0 matches"]);
        assert_eq!(sandbox.ok(&stored), sandbox.ok(&plain));
    }
}

#[test]
fn a_verdict_comes_as_soon_as_it_is_clear() {
    let sandbox = Sandbox::new();
    let command = "score dud.red tiny/kiln.red --rules tiny";
    let decided = sandbox.json(&format!("{command} --until-decided"));
    assert_eq!(decided["comparison"]["best"], "tiny/kiln.red");
    assert_eq!(decided["comparison"]["verdict"], "better");
    assert!(number(&decided["warriors"][1]["margin"]) > 2.0);
    sandbox.write("twin.red", sandbox.read("tiny/kiln.red"));
    let twins = sandbox.json("score tiny/kiln.red twin.red --rules tiny --until-decided");
    assert_eq!(twins["comparison"]["verdict"], "level");
    assert_eq!(twins["comparison"]["significant"], false);
}

#[test]
fn a_rank_s_range_nearly_always_holds_the_exact_rank() {
    let sandbox = crowd(12);
    sandbox.write("mine.red", "add #333, 3\nmov 2, @2\njmp -2");
    let rules = "--rules tiny --cycles 1000";
    let exact = sandbox.json(&format!("tournament crowd mine.red {rules} --rounds all"));
    let exact = list(&exact["standings"])
        .iter()
        .find(|row| row["file"] == "mine.red")
        .unwrap();
    let command = format!("score mine.red --against crowd {rules} --rank --margin 4");
    let mut held = 0;
    for seed in 1..=40 {
        let place = &sandbox.json(&format!("{command} --seed {seed}"))["warriors"][0];
        let range = number(&place["best_rank"])..=number(&place["worst_rank"]);
        assert!(range.contains(&number(&place["rank"])) && place["last_rank"] == 13);
        assert!(range.end() - range.start() < 5.0, "{range:?}");
        held += usize::from(range.contains(&number(&exact["rank"])));
    }
    assert!(held >= 35, "{held}");

    let stored = format!("{command} --db results.db");
    assert!(sandbox.ok(&stored).contains(" of 13: at best "));
    sandbox.fails(&stored, 0, &["played 0 batches"]);
}

#[test]
fn a_long_table_is_abridged_unless_all_are_asked_for() {
    let listed = |count: usize, more: &str| {
        let table = crowd(count).ok(&format!(
            "score loop.red --against crowd --rules nano {more}"
        ));
        assert!(table.contains("\n0/ ") && table.contains("\n1/ "));
        table.matches("Stone").count()
    };
    assert_eq!(
        [listed(40, ""), listed(41, ""), listed(41, "--all")],
        [40, 10, 41]
    );
}

#[test]
fn a_wide_margin_gets_a_hint_and_stays_within_the_score_s_range() {
    let sandbox = Sandbox::new();
    let command = "score tiny/tack.red --against tiny/tack.red --rules tiny --rounds 2";
    sandbox.fails(command, 0, &["hint: `--margin 2`"]);
    assert!(
        sandbox
            .run(&format!("{TACK} --rounds all"))
            .stderr
            .is_empty()
    );
    let margin = |seed: u32| {
        number(&sandbox.json(&format!("{command} --seed {seed}"))["warriors"][0]["margin"])
    };
    assert_eq!((1..10).map(margin).reduce(f64::max), Some(300.0));
}

#[test]
fn what_cannot_be_sampled_is_refused() {
    let sandbox = Sandbox::new();
    for (options, cause) in [
        (
            "--margin 2 --pmars-seed 100",
            "--margin chooses its own placements, so it cannot be used with --pmars-seed",
        ),
        ("--time 1s --placements shared", "with --placements shared"),
        ("--placements own --pmars-seed 100", "cannot have their own"),
        ("--margin 0", "use `--rounds all`"),
        ("--margin NaN", "expected a number"),
        ("--time 5", "with its unit"),
        ("--until-decided", "from 2 to 32 candidates"),
    ] {
        sandbox.fails(&format!("{TACK} {options}"), 2, &[cause]);
    }
}

#[test]
fn a_time_ends_a_run_that_would_take_far_longer() {
    let report =
        Sandbox::new().json("tournament --machine rvm --cycles 2000 --margin 0.01 --time 0.3s");
    assert_eq!(report["sampling"]["interrupted"], false);
    assert!(number(&report["standings"][0]["margin"]) > 0.01);
}

#[cfg(unix)]
#[test]
fn progress_shows_the_margin_and_ctrl_c_prints_the_scores_so_far() {
    let sandbox = Sandbox::new();
    let arguments = [
        "score",
        "rvm/radar.war",
        "--cycles",
        "2000",
        "--margin",
        "0.01",
    ];
    let mut session = ferromars_testkit::Session::start(
        crate::sandbox::BINARY,
        &arguments,
        &sandbox.path(""),
        &[],
        (120, 40),
    );
    session.wait_for("narrowing to ±");
    session.send("\x03");
    assert!(session.wait_for_exit().success());
    assert!(
        session
            .wait_for("sampled from")
            .contains("these are the scores so far")
    );
}
