//! `battle`, on both machines.

use insta::assert_snapshot;
use serde_json::json;

use crate::sandbox::{Sandbox, list, results};

#[test]
fn output_formats() {
    let sandbox = Sandbox::new();
    let mut printed = String::new();
    for files in [
        "94/rivet.red 94/compass.red",
        "rvm/mortar.war rvm/worm.war --rvms 2 --speed 1,2",
    ] {
        for format in ["table", "json", "csv"] {
            printed += &sandbox.ok(&format!(
                "battle {files} --rounds 3 --detail --format {format}"
            ));
        }
    }
    assert_snapshot!(printed);
}

#[test]
fn detail_adds_up_to_the_fast_result() {
    let sandbox = Sandbox::new();
    for files in [
        "94/alloy.red 94/lodestone.red",
        "94/rivet.red 94/furnace.red 94/compass.red",
        "rvm/radar.war rvm/mortar.war rvm/nomad.war",
    ] {
        let [plain, detailed] = ["", "--detail"]
            .map(|flag| sandbox.json(&format!("battle {files} --rounds 20 {flag}")));
        for (seat, warrior) in list(&plain["warriors"]).iter().enumerate() {
            let again = &detailed["warriors"][seat];
            assert_eq!(
                (results(warrior), &warrior["points"], &warrior["wins_by"]),
                (results(again), &again["points"], &again["wins_by"])
            );
            assert_eq!(
                warrior["wins"],
                list(&detailed["games"])
                    .iter()
                    .filter(|game| game["winner"] == seat)
                    .count()
            );
        }
    }
}

#[test]
fn points_follow_the_number_of_warriors() {
    let sandbox = Sandbox::new();
    sandbox.write("count.red", ";assert WARRIORS == 3\njmp 0");
    let points = |files: &str| -> Vec<_> {
        let report = sandbox.json(&format!("battle {files} --rounds 2"));
        list(&report["warriors"])
            .iter()
            .map(|warrior| (results(warrior), warrior["points"].as_u64().unwrap()))
            .collect()
    };
    assert_eq!(points("dud.red"), [([0, 0, 2], 0)]);
    assert_eq!(points("loop.red dud.red"), [([2, 0, 0], 6), ([0, 0, 2], 0)]);
    assert_eq!(
        points("loop.red dud.red count.red"),
        [([0, 2, 0], 8), ([0, 0, 2], 0), ([0, 2, 0], 8)]
    );
}

#[test]
fn players_are_named_and_seated_as_typed() {
    let report = Sandbox::new().json(
        "battle --player Ada=rvm/radar.war rvm/hydra.war --player Bo=rvm/radar.war --rounds 1",
    );
    assert_eq!(
        list(&report["warriors"])
            .iter()
            .map(|warrior| &warrior["name"])
            .collect::<Vec<_>>(),
        ["Ada", "Hydra", "Bo"]
    );
}

#[test]
fn a_drawn_seed_is_reported_and_repeats_the_match() {
    let sandbox = Sandbox::new();
    let run = |seed: &str| {
        sandbox.json(&format!(
            "battle nano/grain.red nano/ember.red --rules nano --detail --seed {seed}"
        ))
    };
    let drawn = run("random");
    assert!(drawn["seed"].as_u64().unwrap() < 1 << 53 && drawn["rounds"] == json!(142));
    assert_eq!(run(&drawn["seed"].to_string()), drawn);
}

#[test]
fn bad_input_exits_1_and_bad_usage_2() {
    let sandbox = Sandbox::new();
    sandbox.write("empty.war", "");
    sandbox.fails(
        "battle gone.red tiny/tack.red",
        1,
        &["gone.red", "cannot read", "assertion fails"],
    );
    sandbox.fails(
        "battle loop.red rvm/radar.war",
        1,
        &["cannot mix machines", "loop.red", "rvm/radar.war"],
    );
    sandbox.fails(
        "battle empty.war rvm/radar.war",
        1,
        &["empty.war: it has no instructions"],
    );
    sandbox.fails(
        "battle rvm/radar.war rvm/mortar.war --core-size 25 --trace",
        1,
        &["rvm/mortar.war", "no room"],
    );
    for (arguments, cause) in [
        ("", "at least one file"),
        ("loop.red dud.red --core-size 150", "cannot hold 2"),
        ("loop.red --read-limit 7", "does not divide"),
        ("loop.red --rounds all", "only an ICWS duel"),
        ("loop.red dud.red --pmars-seed 5", "from the distance"),
        ("loop.red --rvms 2", "--rvms is for the rvm"),
        ("loop.red -D mov=1", "reserved"),
        ("rvm/radar.war --rules nano", "--rules is for the mars"),
        ("rvm/radar.war --speed 2", "distributed game"),
        (
            "rvm/radar.war --rvms 3 --buffer 1,2",
            "2 buffers are given for 3",
        ),
        ("rvm/radar.war --rvms 65", "from 1 to 64"),
    ] {
        sandbox.fails(&format!("battle {arguments}"), 2, &[cause]);
    }
}

#[test]
fn names_stay_text_in_every_format() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "evil.red",
        ";name =cmd|\u{1b}[2J\u{9b}\u{202e};@x\n;author -1+1\njmp 0 \u{1b}",
    );
    let errors = String::from_utf8(sandbox.run("battle evil.red").stderr).unwrap();
    sandbox.write(
        "evil.red",
        ";name =cmd|\u{1b}[2J\u{9b}\u{202e};@x\n;author -1+1\njmp 0",
    );
    let [table, json, csv] = ["table", "json", "csv"]
        .map(|format| sandbox.ok(&format!("battle evil.red --format {format}")));
    assert!(
        [&errors, &table, &json, &csv]
            .iter()
            .all(|text| !text.contains(['\u{1b}', '\u{9b}', '\u{202e}']))
    );
    assert!(
        csv.contains(",'=cmd|\u{fffd}[2J\u{fffd}\u{fffd};'@x,'-1+1,"),
        "{csv}"
    );
    assert_eq!(
        sandbox.json("battle evil.red")["warriors"][0]["name"],
        "=cmd|\u{1b}[2J\u{9b}\u{202e};@x"
    );
}

#[test]
fn a_closed_pipe_is_a_quiet_exit() {
    let sandbox = Sandbox::new();
    for arguments in [
        "battle loop.red dud.red --format json",
        "pmars loop.red",
        "disasm loop.red",
    ] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let output = sandbox.command(arguments).stdout(writer).output().unwrap();
        assert_eq!((output.status.code(), output.stderr), (Some(0), vec![]));
    }
}

#[test]
fn a_trace_has_a_line_for_each_instruction() {
    let sandbox = Sandbox::new();
    let mut printed = String::new();
    for files in [
        "loop.red dud.red --rounds 2",
        "rvm/radar.war --rvms 2 --rounds 1 --cycles 2",
    ] {
        for format in ["table", "json", "csv"] {
            printed += &sandbox.ok(&format!("battle {files} --trace --format {format}"));
        }
    }
    assert_snapshot!(printed);
}

#[test]
fn an_engine_can_be_forced_on_either_machine() {
    let sandbox = Sandbox::new();
    for files in [
        "94/foil.red 94/rivet.red",
        "rvm/radar.war rvm/hydra.war --rvms 2",
    ] {
        let arguments = format!("battle {files} --rounds 4 --cycles 3000");
        let with_engine = |engine: &str| {
            sandbox
                .command(&arguments)
                .env("FERROMARS_ENGINE", engine)
                .output()
                .unwrap()
        };
        for engine in ["stepping", "table", "native"] {
            assert_eq!(
                with_engine(engine).stdout,
                sandbox.ok(&arguments).as_bytes()
            );
        }
        assert_eq!(with_engine("steam").status.code(), Some(2));
    }
}

#[test]
fn the_length_limit_may_exceed_the_distance_while_no_warrior_does() {
    let sandbox = Sandbox::new();
    let rules = "--core-size 25200 --distance 100 --rounds 6";
    let duel = format!("battle 94/rivet.red 94/filing.red {rules} --detail");
    assert_eq!(
        sandbox.json(&format!("{duel} --length 5040"))["games"],
        sandbox.json(&format!("{duel} --length 100"))["games"]
    );
    sandbox.write("long.red", "for 5039\nnop 0\nrof\njmp 0");
    sandbox.fails(
        &format!("battle long.red loop.red {rules} --length 5040"),
        1,
        &[
            "long.red: its 5040 instructions could be overlapped",
            "at least 5040",
        ],
    );
    let alone = sandbox.json(&format!("battle long.red {rules} --length 5040"));
    assert_eq!(alone["warriors"][0]["wins"], 6);
    let apart = "battle long.red 94/rivet.red --core-size 25200 --length 5040 --rounds 20";
    let on = |engine| {
        sandbox
            .command(apart)
            .env("FERROMARS_ENGINE", engine)
            .output()
            .unwrap()
    };
    assert!(on("stepping").status.success());
    for engine in ["table", "threaded", "native"] {
        assert_eq!(on(engine), on("stepping"));
    }
}

#[test]
fn one_round_is_that_of_the_whole_match() {
    let sandbox = Sandbox::new();
    for files in [
        "corpus:94/alloy.red corpus:94/rivet.red",
        "corpus:rvm/radar.war corpus:rvm/nomad.war",
    ] {
        let whole = sandbox.json(&format!("battle {files} --rounds 7 --detail"));
        let one = sandbox.json(&format!("battle {files} --round 7"));
        assert_eq!(list(&one["games"]), &list(&whole["games"])[6..]);
    }
}

#[test]
fn a_trace_has_labels_and_can_be_limited() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "sniper.red",
        "aim nop 0\nmov bomb, 499\nrest jmp rest\nbomb jmp 0",
    );
    sandbox.write("duck.red", "sit jmp sit");
    let trace = |limits: &str| {
        let battle = "battle sniper.red duck.red --pmars-seed 500 --round 1 --cycles 4 --trace";
        sandbox.ok(&format!("{battle} {limits}"))
    };
    assert_eq!(
        trace("--during 2"),
        "round 1 cycle 2 warrior 0 at 1: MOV.I $2, $499  (aim+1)\n\
         round 1 cycle 2 warrior 1 at 500: JMP.B $0, $0  (0:bomb)\n"
    );
    let counts = [
        "",
        "--warrior 1",
        "--at aim",
        "--at 2..500 --during ..3",
        "--at sit --at 0",
    ];
    assert_eq!(
        counts.map(|limits| trace(limits).lines().count()),
        [8, 4, 2, 4, 2]
    );
    sandbox.fails("battle duck.red --trace --at stand", 2, &["stand", "label"]);
    sandbox.fails("battle duck.red --trace --warrior 1", 2, &["0 to 0"]);
}
