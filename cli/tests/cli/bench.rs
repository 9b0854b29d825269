//! `bench`.

use crate::sandbox::{Sandbox, list};

/// A change that only makes things faster leaves this alone.
#[test]
fn the_signature_is_pinned() {
    let report = Sandbox::new().json("bench --jobs 2");
    assert_eq!(report["signature"], "e1e935046ec44db2");
    let names: Vec<_> = list(&report["workloads"])
        .iter()
        .map(|workload| &workload["name"])
        .collect();
    assert_eq!(
        names,
        ["duel", "melee", "pspace", "nano", "rvm", "rvm-network"]
    );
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
        )
    });
    assert!(stepping.0 == table.0 && stepping.0 == native.0);
    // Early ties end some rounds sooner.
    assert!(table.1 < stepping.1 && native.1 < stepping.1);
    assert_eq!(
        sandbox.json("bench loop.red dud.red --rounds 1 --pmars-seed 100")["workloads"][0]["instructions"],
        2
    );
}
