//! `evolve`, and the saved state that it shares with `tune`.

use std::process::Stdio;
use std::time::Duration;

use serde_json::Value;

use crate::sandbox::{Sandbox, list};

const EVOLVE: &str = "evolve --rules nano --from-scratch";

fn text(sandbox: &Sandbox, name: &str) -> String {
    String::from_utf8(sandbox.read(name)).unwrap()
}

fn number(value: &Value) -> f64 {
    value.as_f64().unwrap()
}

fn exact_score(sandbox: &Sandbox, arguments: &str) -> f64 {
    number(&sandbox.json(&format!("score {arguments} --rules nano"))["warriors"][0]["score"])
}

#[test]
fn random_code_comes_to_beat_the_corpus_and_its_scores_are_true() {
    let sandbox = Sandbox::new();
    let unseen = "nano/ember.red";
    let report = sandbox.json(&format!(
        "{EVOLVE} --test {unseen} --budget 900000 -o best.red"
    ));
    let winner = &report["winners"][0];
    assert_eq!(winner["source"], text(&sandbox, "best.red"));
    assert_eq!(report["opponents_set_aside"], 1);

    let all = exact_score(&sandbox, "best.red");
    let set_aside = exact_score(&sandbox, &format!("best.red --against {unseen}"));
    assert!((number(&winner["score"]) - all).abs() < 1e-9);
    assert!((number(&winner["set_aside"]["score"]) - set_aside).abs() < 1e-9);
    let gap = number(&winner["training"]["score"]) - set_aside;
    assert!((number(&winner["gap"]["score"]) - gap).abs() < 1e-9);
    assert!(all > exact_score(&sandbox, unseen) + 20.0, "{all}");
}

#[test]
fn opponents_that_are_set_aside_play_no_part_in_the_search() {
    let sandbox = Sandbox::new();
    sandbox.write("paper.red", "spl 1\nspl @0, 27\nmov }-1, >-1\n");
    let [first, second] = ["paper.red", "dud.red"]
        .map(|test| sandbox.json(&format!("{EVOLVE} --test {test} --budget 30000")));
    assert_eq!(first["curve"], second["curve"]);
    assert_eq!(
        first["winners"][0]["ancestry"],
        second["winners"][0]["ancestry"]
    );
    assert_ne!(
        first["winners"][0]["set_aside"],
        second["winners"][0]["set_aside"]
    );
}

#[test]
fn a_budget_is_kept_and_threads_change_nothing() {
    let sandbox = Sandbox::new();
    for budget in [40, 999, 60_000] {
        let run = |jobs| sandbox.json(&format!("{EVOLVE} --budget {budget} --jobs {jobs}"));
        let one = run(1);
        assert_eq!(one, run(3));
        assert!(one["rounds_played"].as_u64().unwrap() <= budget, "{one}");
    }
}

#[test]
fn any_rules_give_a_warrior_that_assembles_under_them() {
    let sandbox = Sandbox::new();
    for rules in [
        "--rules 88 --cycles 500",
        "--rules 88 --cycles 500 --from-scratch",
        "--rules 94nop --cycles 500",
        "--rules tiny --no-opponents",
        "--core-size 37 --length 1 --distance 3 --cycles 100",
        "--core-size 55440 --cycles 100",
    ] {
        let report = sandbox.json(&format!("evolve {rules} --budget 1500 -o best.red"));
        let rules = rules
            .replace("--from-scratch", "")
            .replace("--no-opponents", "");
        sandbox.ok(&format!("asm --check best.red {rules}"));
        let assertion = format!(";assert CORESIZE == {}", report["rules"]["core_size"]);
        assert!(text(&sandbox, "best.red").contains(&assertion), "{rules}");
    }
}

#[test]
fn a_given_image_is_the_baseline_and_loses_its_dead_code() {
    let sandbox = Sandbox::new();
    let unreached = "mul.x {17, }23\n".repeat(6);
    let source =
        format!("stride equ 4\nagain add #stride, 3\nmov 2, @2\njmp again\ndat 0\n{unreached}");
    sandbox.write("stone.red", source);
    sandbox.ok("asm stone.red --rules tiny -o stone.rci");
    let report = sandbox.json("evolve --rules tiny --from stone.rci --budget 400000 --cycles 1000");
    let winner = &report["winners"][0];
    let baseline = &report["baseline"];
    assert_eq!(winner["origin"], "stone.rci");
    let gain = number(&winner["score"]) - number(&baseline["score"]);
    assert!(gain > 20.0, "{gain}");
    assert!((gain - number(&baseline["gain"]["score"])).abs() < 1e-9);
    assert!(
        !winner["source"].as_str().unwrap().contains("mul.x"),
        "{winner}"
    );
}

#[test]
fn the_best_few_differ_and_a_page_shows_the_first() {
    let sandbox = Sandbox::new();
    let options = "--budget 100000 --keep 3 -o best.red --html run.html --title <b>";
    let report = sandbox.json(&format!("{EVOLVE} {options}"));
    let listings = ["best.red", "best-2.red", "best-3.red"].map(|file| {
        let listing = sandbox.ok(&format!("asm {file} --rules nano"));
        let code = listing.lines().filter(|line| !line.starts_with(';'));
        code.collect::<String>()
    });
    assert_eq!(std::collections::BTreeSet::from(listings).len(), 3);

    let page = text(&sandbox, "run.html");
    assert!(page.contains("<svg") && page.contains("&lt;b&gt;") && !page.contains("<b>"));
    for ancestor in list(&report["winners"][0]["ancestry"]) {
        assert!(page.contains(ancestor["change"].as_str().unwrap()));
    }
}

#[test]
fn a_pipe_gets_json_lines() {
    let sandbox = Sandbox::new();
    let printed = sandbox.ok(&format!("{EVOLVE} --budget 30000"));
    let parse = |line| serde_json::from_str::<Value>(line).unwrap();
    let lines: Vec<_> = printed.lines().map(parse).collect();
    let (result, progress) = lines.split_last().unwrap();
    assert!(progress.len() > 3 && progress.iter().all(|line| line["event"] == "progress"));
    assert!(progress.is_sorted_by_key(|line| number(&line["done"])));
    assert_eq!(result["event"], "result");
    let whole = sandbox.json(&format!("{EVOLVE} --budget 30000"));
    assert_eq!(result["winners"], whole["winners"]);
}

#[test]
fn a_search_that_is_killed_resumes_to_the_same_end() {
    let sandbox = Sandbox::new();
    let command = format!("{EVOLVE} --budget 400000 --islands 4");
    // The first state is saved at once, so the search is still young when it appears.
    let mut child = sandbox.command(&format!("{command} --state saved --jobs 1"));
    let mut child = child.stdout(Stdio::null()).spawn().unwrap();
    while !sandbox.path("saved/search.state").exists() {
        assert!(child.try_wait().unwrap().is_none());
        std::thread::sleep(Duration::from_millis(1));
    }
    child.kill().unwrap();
    assert!(!child.wait().unwrap().success());

    let resumed = sandbox.run(&format!("{command} --state saved --format json"));
    assert!(String::from_utf8_lossy(&resumed.stderr).contains("resuming saved/search.state"));
    let resumed: Value = serde_json::from_slice(&resumed.stdout).unwrap();
    assert_eq!(resumed, sandbox.json(&command));
}

#[test]
fn states_of_format_1_resume() {
    let sandbox = Sandbox::new();
    sandbox.write("stone.red", "step equ 1\nadd #step, 3\nmov 2, @2\njmp -2\n");
    let samples: [(&str, &[u8]); 2] = [
        (EVOLVE, include_bytes!("../fixtures/evolve-v1.state")),
        (
            "tune stone.red --rules nano --vary step=1..79",
            include_bytes!("../fixtures/tune-v1.state"),
        ),
    ];
    for (command, sample) in samples {
        sandbox.write("saved/search.state", sample);
        let command = format!("{command} --against loop.red --state saved");
        sandbox.fails(
            &format!("{command} --budget 1000"),
            1,
            &["has already taken"],
        );
        let said = sandbox.said(&format!("{command} --budget 30000"));
        assert!(
            said.contains("resuming") && !said.contains("error"),
            "{said}"
        );
        assert_ne!(sandbox.read("saved/search.state"), sample);
    }
}

#[test]
fn a_state_that_cannot_be_used_is_left_as_it_is() {
    let sandbox = Sandbox::new();
    let command = "evolve --rules nano --budget 2000 --state saved";
    sandbox.ok(command);
    let saved = sandbox.read("saved/search.state");
    let mut newer = saved.clone();
    newer[b"ferromars search\n".len()] = 4;
    for (state, options, cause) in [
        (&saved[..], "--seed 2", "another seed"),
        (&saved, "--cycles 700", "other rules"),
        (&saved, "--against loop.red", "other opponents"),
        (&saved, "--from-scratch", "another start"),
        (&saved[..saved.len() - 1], "", "is damaged"),
        (&newer, "", "has format 4"),
        (b"", "", "is not a saved search"),
    ] {
        sandbox.write("saved/search.state", state);
        sandbox.fails(
            &format!("{command} {options}"),
            1,
            &["saved/search.state", cause],
        );
        assert_eq!(sandbox.read("saved/search.state"), state);
    }
}

#[test]
fn mistakes_are_named() {
    let sandbox = Sandbox::new();
    sandbox.write("broken.red", "jmp nowhere");
    sandbox.write("empty.red", "");
    for (arguments, code, cause) in [
        ("--against rvm", 2, "only Redcode"),
        ("--budget 3", 2, "at least"),
        ("--budget soon", 2, "a time such as"),
        ("--set-aside 99", 2, "cannot set 99"),
        ("--from broken.red", 1, "broken.red:1"),
        ("--from empty.red", 1, "empty.red: it has no instructions"),
        ("--from loop.red -o loop.red", 1, "is an input"),
        ("-o nowhere/best.red", 1, "nowhere"),
    ] {
        sandbox.fails(&format!("evolve {arguments}"), code, &[cause]);
    }
}

#[cfg(unix)]
#[test]
fn a_terminal_shows_the_search_and_ctrl_c_writes_the_best_so_far() {
    let sandbox = Sandbox::new();
    let arguments = "evolve --rules nano --budget 1h --state saved -o best.red";
    let words: Vec<_> = arguments.split(' ').collect();
    let folder = sandbox.path("");
    let mut session =
        ferromars_testkit::Session::start(crate::sandbox::BINARY, &words, &folder, &[], (100, 30));
    for part in ["best so far", "Islands", "The leader"] {
        session.wait_for(part);
    }
    sandbox.fails(arguments, 1, &["another search is using saved"]);
    session.send("\x03");
    assert!(session.wait_for_exit().success());
    assert!(exact_score(&sandbox, "best.red") > 0.0);
}

#[test]
fn a_given_warrior_keeps_its_pin_and_gives_source_that_pmars_reads() {
    let sandbox = Sandbox::with_cases();
    sandbox.ok("evolve --from evolve-pin.red --rules nano --budget 3000 -o out.red");
    assert!(sandbox.ok("asm out.red").contains("PIN 7"));
    sandbox.ok("evolve --from long-sum.red --budget 200 --against loop.red -o out.red");
    assert_eq!(sandbox.said("asm out.red"), "");
}

#[test]
fn it_replaces_only_what_it_wrote_itself() {
    let sandbox = Sandbox::new();
    let evolve = format!("{EVOLVE} --budget 2000");
    sandbox.ok(&format!("{evolve} -o out.red"));
    sandbox.ok(&format!("{evolve} -o out.red --seed 2"));
    sandbox.write("edited.red", text(&sandbox, "out.red") + "; an idea\n");
    sandbox.write("out-2.red", "jmp 0");
    for (options, file) in [
        ("-o loop.red", "loop.red"),
        ("-o edited.red", "edited.red"),
        ("-o out.red --keep 2", "out-2.red"),
    ] {
        let before = sandbox.read(file);
        sandbox.fails(
            &format!("{evolve} {options}"),
            1,
            &[file, "is not overwritten"],
        );
        assert_eq!(sandbox.read(file), before);
    }
}

#[test]
fn a_state_of_format_2_resumes() {
    let sandbox = Sandbox::with_cases();
    sandbox.write(
        "saved/search.state",
        include_bytes!("../fixtures/evolve-v2.state"),
    );
    let evolve = "evolve --from evolve-pin.red --rules nano --budget 4000 --state saved -o out.red";
    sandbox.fails(evolve, 0, &["resuming"]);
    assert!(sandbox.ok("asm out.red").contains("PIN 7"));
}

#[test]
fn a_state_with_a_right_checksum_but_wrong_contents_is_refused_or_harmless() {
    const HEADING: usize = b"ferromars search\n".len() + 1;
    let sandbox = Sandbox::with_cases();
    let saved = include_bytes!("../fixtures/evolve-v2.state");
    let evolve = "evolve --from evolve-pin.red --rules nano --budget 3000 --state saved --jobs 1";
    let mut refused = 0;
    for at in (HEADING + 40..saved.len().min(700)).step_by(5) {
        let mut state = saved.to_vec();
        state[at] = state[at] & 0x80 | 0x6e;
        let checksum = crc32fast::hash(&state[HEADING + 4..]);
        state[HEADING..][..4].copy_from_slice(&checksum.to_le_bytes());
        sandbox.write("saved/search.state", state);
        let output = sandbox.run(evolve);
        let said = String::from_utf8_lossy(&output.stderr);
        assert!(
            matches!(output.status.code(), Some(0 | 1)),
            "byte {at}: {said}"
        );
        refused += usize::from(said.contains("is damaged"));
    }
    assert!(refused > 10);
}

#[cfg(target_os = "linux")]
#[test]
fn being_told_to_end_or_losing_the_terminal_writes_the_best_so_far() {
    use ferromars_testkit::{Signal, eventually, signal};

    let sandbox = Sandbox::new();
    for (disposition, which) in [
        ("default", Signal::SIGTERM),
        ("default", Signal::SIGHUP),
        ("ignore", Signal::SIGHUP),
    ] {
        let name = format!("{disposition}-{which}");
        let state = sandbox.path(&format!("{name}/search.state"));
        let mut child = std::process::Command::new("env")
            .args([
                &format!("--{disposition}-signal=HUP"),
                crate::sandbox::BINARY,
            ])
            .args(format!("{EVOLVE} --budget 10h --state {name} -o {name}.red").split(' '))
            .current_dir(sandbox.path(""))
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .spawn()
            .unwrap();
        assert!(eventually(|| state.exists()));
        // Shells and `timeout` send these twice.
        signal(child.id(), which);
        signal(child.id(), which);
        if disposition == "ignore" {
            for _ in 0..2 {
                std::fs::remove_file(&state).unwrap();
                assert!(eventually(|| state.exists()));
            }
            signal(child.id(), Signal::SIGTERM);
        }
        assert!(child.wait().unwrap().success());
        sandbox.ok(&format!("asm {name}.red"));
    }
}

#[test]
fn it_aims_at_the_strong_and_reports_its_place_among_them() {
    let sandbox = Sandbox::new();
    for number in 0..60 {
        let opcode = if number < 25 { "jmp" } else { "dat" };
        sandbox.write(
            &format!("field/{number}.red"),
            format!("{opcode} 0, {number}"),
        );
    }
    let evolve = format!("{EVOLVE} --against field --set-aside 0 --budget 600000 -o best.red");
    let hill = &sandbox.json(&evolve)["hill"];
    assert_eq!([&hill["rank"], &hill["last_rank"]], [1, 26]);
    let strong: String = (0..25)
        .map(|it| format!(" --against field/{it}.red"))
        .collect();
    let exact = exact_score(&sandbox, &format!("best.red{strong}"));
    assert!((number(&hill["score"]) - exact).abs() <= 2.0 * number(&hill["margin"]) + 1e-9);
    assert!(
        sandbox
            .ok(&format!("{evolve} --format table"))
            .contains("has rank 1 of 26")
    );
    assert_eq!(
        sandbox.json(&format!("{evolve} --flat"))["hill"],
        Value::Null
    );
}

#[test]
fn a_large_hill_gets_a_warrior_of_parts_and_such_a_search_resumes() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "saved/search.state",
        include_bytes!("../fixtures/parts-v3.state"),
    );
    let evolve =
        "evolve --rules 94 --cycles 2000 --against loop.red --against dud.red --state saved";
    let spent = rounds_taken(&sandbox, evolve);
    sandbox.fails(
        &format!("{evolve} --budget {} -o best.red", spent * 3 / 2),
        0,
        &["resuming"],
    );
    assert!(text(&sandbox, "best.red").contains(";vary "));
    assert_eq!(sandbox.said("asm best.red"), "");
}

#[test]
fn an_older_state_with_only_its_finals_left_has_them() {
    let sandbox = Sandbox::new();
    let sample = include_bytes!("../fixtures/evolve-v1.state");
    sandbox.write("saved/search.state", sample);
    let evolve = format!("{EVOLVE} --against loop.red --state saved");
    let budget = rounds_taken(&sandbox, &evolve) * 102 / 100;
    let report = sandbox.json(&format!("{evolve} --budget {budget} --keep 2"));
    assert!(number(&report["winners"][0]["score"]) > 100.0);
}

/// The rounds that a saved search has played, which it tells when it is given too few.
fn rounds_taken(sandbox: &Sandbox, command: &str) -> u64 {
    let said = sandbox.said(&format!("{command} --budget 100"));
    said.split(' ').find_map(|word| word.parse().ok()).unwrap()
}
