//! `tournament`.

use insta::assert_snapshot;

use crate::sandbox::{Sandbox, list, results};

#[test]
fn output_formats() {
    let sandbox = Sandbox::new();
    assert_snapshot!(
        ["table", "json", "csv"]
            .map(|format| sandbox.ok(&format!("tournament --rules nano --format {format}")))
            .concat()
    );
}

#[test]
fn the_number_of_threads_changes_nothing() {
    let sandbox = Sandbox::new();
    for arguments in [
        "--rounds 8 --cycles 4000",
        "--machine rvm --rounds 3 --cycles 3000",
        "tiny --rules tiny --rounds 50",
    ] {
        let [one, many] =
            [1, 5].map(|jobs| sandbox.json(&format!("tournament {arguments} --jobs {jobs}")));
        assert_eq!(one, many);
    }
}

#[test]
fn under_a_pmars_seed_each_match_is_pmars_s() {
    let sandbox = Sandbox::new();
    for (rounds, switch) in [("30", "-r 30"), ("all", "-P")] {
        let report = sandbox.json(&format!(
            "tournament nano --rules nano --pmars-seed 40 --rounds {rounds}"
        ));
        for played in list(&report["matches"]) {
            let [wins, ties, losses] = results(played);
            let a = played["a"].as_str().unwrap();
            let b = played["b"].as_str().unwrap();
            assert!(a < b);
            assert_eq!(
                sandbox.ok(&format!(
                    "pmars -bk -s 80 -c 800 -p 80 -l 5 -F 40 {switch} {a} {b}"
                )),
                format!("{wins} {ties}\n{losses} {ties}\n")
            );
        }
    }
}

#[test]
fn file_names_and_order_do_not_change_scores() {
    let sandbox = Sandbox::new();
    let scores = |files: &str| -> Vec<_> {
        let report = sandbox.json(&format!("tournament {files} --rules tiny --rounds 30"));
        list(&report["standings"])
            .iter()
            .map(|row| (row["name"].clone(), results(row), row["margin"].clone()))
            .collect()
    };
    assert_eq!(
        scores("tiny"),
        scores("tiny/tinsel.red tiny/tack.red tiny/kiln.red")
    );
}

#[test]
fn bad_files_are_skipped_and_twins_are_ranked() {
    let sandbox = Sandbox::new();
    sandbox.write("nano/deep/TWIN.RED", sandbox.read("nano/grain.red"));
    sandbox.write("nano/broken.red", "mov 1");
    sandbox.write("nano/notes.txt", "not a warrior");
    let report = sandbox.json("tournament nano --rules nano");
    assert_eq!(
        (
            list(&report["standings"]).len(),
            list(&report["matches"]).len()
        ),
        (5, 10)
    );
    let [skipped] = list(&report["skipped"]) else {
        panic!("{report}")
    };
    assert!(
        skipped["file"] == "nano/broken.red"
            && skipped["reason"].as_str().unwrap().contains("line 1")
    );
    sandbox.fails(
        "tournament nano/broken.red loop.red",
        1,
        &["nano/broken.red:1:1", "needs two warriors"],
    );
    sandbox.fails("tournament nowhere", 1, &["cannot read nowhere"]);
    sandbox.fails("tournament .", 1, &["cannot mix machines"]);
    assert_eq!(
        list(&sandbox.json("tournament . --machine rvm --rounds 1 --cycles 9")["standings"]).len(),
        9
    );
}

#[test]
fn margins_are_zero_only_when_exact() {
    let sandbox = Sandbox::new();
    let margin = |rounds: &str| {
        sandbox.json(&format!(
            "tournament loop.red dud.red --rules nano --rounds {rounds}"
        ))["standings"][0]["margin"]
            .as_f64()
    };
    assert_eq!((margin("1"), margin("all")), (None, Some(0.0)));
    assert!(margin("141").unwrap() > 0.0);
}

#[test]
fn each_match_of_a_default_run_has_its_own_placements() {
    let sandbox = Sandbox::new();
    for run in [
        "tournament tiny --rounds 30",
        "score tiny/tack.red --against tiny --rounds 30",
    ] {
        assert_eq!(
            sandbox.ok(run),
            sandbox.ok(&format!("{run} --placements own"))
        );
        assert_ne!(
            sandbox.ok(run),
            sandbox.ok(&format!("{run} --placements shared"))
        );
    }
}
