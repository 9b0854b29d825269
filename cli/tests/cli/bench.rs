//! `bench`.

use crate::sandbox::{BINARY, Sandbox, list};

/// A change that only makes things faster leaves this alone.
#[test]
fn the_signature_is_pinned() {
    let report = Sandbox::new().json("bench --jobs 2 --repeats 1");
    assert_eq!(report["signature"], "e1e935046ec44db2");
    let names: Vec<_> = list(&report["workloads"])
        .iter()
        .map(|workload| &workload["name"])
        .collect();
    assert_eq!(
        names[..6],
        ["duel", "melee", "pspace", "nano", "rvm", "rvm-network"]
    );
    assert_eq!(names.len(), 17);
    assert_eq!(report["version"], env!("CARGO_PKG_VERSION"));
    assert!(report["engine"].is_string() && report["cpu"].is_string());
}

#[test]
fn engines_agree_and_only_executed_instructions_count() {
    let sandbox = Sandbox::new();
    let [stepping, table, native] = ["stepping", "table", "native"].map(|engine| {
        let output = sandbox
            .command("bench tiny --rules tiny --rounds 30 --format json")
            .env("FERROMARS_ENGINE", engine)
            .output();
        let report: serde_json::Value = serde_json::from_slice(&output.unwrap().stdout).unwrap();
        (
            report["signature"].clone(),
            report["workloads"][0]["instructions"].as_u64().unwrap(),
            report["workloads"][0]["steps"].as_u64().unwrap(),
        )
    });
    assert!(stepping.0 == table.0 && stepping.0 == native.0);
    // Early ties end some rounds sooner.
    assert!(table.1 < stepping.1 && native.1 < stepping.1);
    assert_eq!([stepping.2, table.2, native.2], [stepping.1; 3]);
    assert_eq!(
        sandbox.json("bench loop.red dud.red --rounds 1 --pmars-seed 100")["workloads"][0]["instructions"],
        2
    );
}

#[test]
fn options_of_matches_without_a_path_are_refused() {
    let sandbox = Sandbox::new();
    let call = "bench --workload solo --repeats 1";
    sandbox.fails(
        &format!("{call} --rounds 5"),
        2,
        &["--rounds", "cannot be given"],
    );
    assert!(sandbox.run(call).stderr.is_empty());
}

/// No test judges a time, so these check who takes part and that results are compared.
#[test]
fn a_race_has_a_row_for_each_rival() {
    let sandbox = Sandbox::new();
    let mut command =
        sandbox.command("bench nano --rules nano --repeats 2 --engines --format json");
    command.args(["--baseline", BINARY, "--peer", &format!("'{BINARY}' pmars")]);
    let report: serde_json::Value =
        serde_json::from_slice(&command.output().unwrap().stdout).unwrap();
    let rows = list(&report["comparisons"]);
    let rivals: Vec<_> = rows.iter().map(|row| &row["rival"]).collect();
    assert_eq!(
        rivals,
        [BINARY, "stepping", "table", "threaded", "native", BINARY]
    );
    for row in rows {
        let [low, speed, high] = ["low", "speed", "high"].map(|key| row[key].as_f64().unwrap());
        assert!(low <= speed && speed <= high && row["turns"] == 2, "{row}");
    }
}

#[cfg(unix)]
#[test]
fn a_peer_that_disagrees_or_is_missing_fails_the_race() {
    let sandbox = Sandbox::new();
    let race = "bench loop.red dud.red --rounds 3 --repeats 2";
    let parts = ["loop.red against dud.red", "and not \"3 0 0 0\""];
    sandbox.fails(&format!("{race} --peer echo"), 1, &parts);
    sandbox.fails(&format!("{race} --peer false"), 1, &["no workload"]);
    sandbox.fails(&format!("{race} --baseline nowhere"), 1, &["nowhere"]);
    sandbox.fails(&format!("{race} --fail-if-slower 5"), 2, &["--baseline"]);
}
