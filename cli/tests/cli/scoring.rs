//! Recursive scores and self-fights, against their definitions.

use std::collections::HashMap;

use serde_json::Value;

use crate::sandbox::{Sandbox, list, results};

/// This many bombers, which all differ.
fn crowd(count: usize) -> Sandbox {
    let sandbox = Sandbox::new();
    for number in 0..count {
        let source = format!(
            "add #{}, 3\nmov 2, @2\njmp -2\ndat 0, {}",
            1 + number % 79,
            4 + number / 79
        );
        sandbox.write(&format!("crowd/{number}.red"), source);
    }
    sandbox
}

fn scores(rows: &Value) -> HashMap<String, (f64, f64)> {
    let number = |row: &Value, key: &str| row[key].as_f64().unwrap();
    let score = |row: &Value| {
        (
            row["file"].as_str().unwrap().into(),
            (number(row, "score"), number(row, "margin")),
        )
    };
    list(rows).iter().map(score).collect()
}

/// Works every score out from the matches alone.
fn by_definition(report: &Value, files: &[String], steps: usize) -> Vec<f64> {
    let index = |file: &Value| files.iter().position(|own| own == file).unwrap();
    let mut points = vec![vec![None; files.len()]; files.len()];
    for played in list(&report["matches"]) {
        let [wins, ties, losses] = results(played).map(|count| count as f64);
        let [a, b] = [index(&played["a"]), index(&played["b"])];
        points[b][a] = Some(100.0 * (3.0 * losses + ties) / (wins + ties + losses));
        points[a][b] = Some(100.0 * (3.0 * wins + ties) / (wins + ties + losses));
    }
    let mut sums = vec![0.0f64; files.len()];
    let mut weight = 0.0;
    for step in 1..=steps {
        let mut best: Vec<_> = (0..files.len()).collect();
        best.sort_by(|&a, &b| sums[b].total_cmp(&sums[a]));
        best.truncate(files.len().div_ceil(step));
        for (sum, row) in sums.iter_mut().zip(&points) {
            let met: Vec<_> = best.iter().filter_map(|&opponent| row[opponent]).collect();
            *sum += met.iter().sum::<f64>() / met.len() as f64 / step as f64;
        }
        weight += 1.0 / step as f64;
    }
    sums.iter().map(|sum| sum / weight).collect()
}

#[test]
fn scores_follow_their_definitions() {
    let sandbox = crowd(151);
    let mut files: Vec<_> = (0..151)
        .map(|number| format!("crowd/{number}.red"))
        .collect();
    files.sort();
    for (options, steps, matches) in [
        ("--scoring recursive", 3, 11_325),
        ("--self-fights", 1, 11_476),
        ("--scoring recursive --self-fights", 3, 11_476),
    ] {
        let report = sandbox.json(&format!(
            "tournament crowd --rules nano --rounds 16 {options}"
        ));
        assert_eq!(list(&report["matches"]).len(), matches);
        let scores = scores(&report["standings"]);
        for (file, expected) in files.iter().zip(by_definition(&report, &files, steps)) {
            assert!(
                (scores[file].0 - expected).abs() < 1e-9,
                "{options}: {file}"
            );
        }
    }
}

#[test]
fn sampled_ones_keep_to_their_margin_and_hold_the_exact_score() {
    let sandbox = crowd(110);
    let options = "--rules nano --scoring recursive --self-fights";
    let exact =
        scores(&sandbox.json(&format!("tournament crowd {options} --rounds all"))["standings"]);
    let sampled =
        scores(&sandbox.json(&format!("tournament crowd {options} --margin 9"))["standings"]);
    assert!(
        sampled
            .values()
            .all(|&(_, margin)| margin > 0.0 && margin <= 9.0)
    );
    let held = sampled
        .iter()
        .filter(|&(file, (score, margin))| (score - exact[file].0).abs() <= *margin);
    assert!(held.count() >= 100);

    std::fs::rename(sandbox.path("crowd/7.red"), sandbox.path("mine.red")).unwrap();
    let report = sandbox.json(&format!(
        "score mine.red --against crowd {options} --rank --margin 9"
    ));
    let (score, margin) = scores(&report["warriors"])["mine.red"];
    let truth = exact["crowd/7.red"].0;
    assert!(margin <= 9.0 && (score - truth).abs() <= margin);
    let rank = 1 + exact.values().filter(|(score, _)| *score > truth).count() as u64;
    let [best, worst] =
        ["best_rank", "worst_rank"].map(|key| report["warriors"][0][key].as_u64().unwrap());
    assert!((best..=worst).contains(&rank) && report["scoring"] == "recursive");
    sandbox.fails("score mine.red --self-fights", 2, &["--rank"]);
}

#[test]
fn a_hill_keeps_its_scoring() {
    let sandbox = Sandbox::new();
    sandbox.ok("hill create hill nano/ember.red nano/mote.red --rules nano --self-fights");
    let on_the_hill = sandbox.json("hill submit hill nano/grain.red");
    let alone = sandbox
        .json("tournament nano/ember.red nano/mote.red nano/grain.red --rules nano --self-fights");
    let scores = |report: &Value| -> Vec<Value> {
        list(&report["standings"])
            .iter()
            .map(|row| row["score"].clone())
            .collect()
    };
    assert_eq!(scores(&on_the_hill), scores(&alone));
    assert_eq!(
        list(&sandbox.json("hill upgrade hill --self-fights=false")["matches"]).len(),
        3
    );
}
