//! `explain` and `steps`.

use serde_json::Value;

use crate::sandbox::{Sandbox, list};

fn planted(sandbox: &Sandbox, file: &str) {
    let path = format!(
        "{}/tests/fixtures/planted/{file}",
        env!("CARGO_MANIFEST_DIR")
    );
    sandbox.write(file, std::fs::read(path).unwrap());
}

fn number(value: &Value) -> f64 {
    value.as_f64().unwrap()
}

#[test]
fn a_planted_weakness_comes_first_and_costs_about_what_mending_it_gains() {
    let sandbox = Sandbox::new();
    for (file, remedy, part, harm) in [
        ("slow-boot.red", "wait=1", "boot", "caught"),
        ("own-bomb.red", "first=0", "loop", "ourselves"),
        ("pointer.red", "first=0", "aim", "ourselves"),
        ("no-gate.red", "guard=<-5", "sit", "imp"),
        ("off-the-end.war", "LIMIT=8192", "line 8", "mistake"),
    ] {
        planted(&sandbox, file);
        let report = sandbox.json(&format!("explain {file} --rounds 100"));
        let first = &report["causes"][0];
        assert_eq!([&first["part"], &first["harm"]], [part, harm], "{file}");
        let mended = sandbox.json(&format!("score {file} -D {remedy}"));
        let gain = number(&mended["warriors"][0]["score"]) - number(&report["score"]);
        let said = number(&first["points"]);
        assert!(
            (0.5..2.0).contains(&(said / gain)),
            "{file}: {said} and {gain}"
        );
    }
}

#[test]
fn an_example_is_the_round_that_its_command_opens() {
    let sandbox = Sandbox::new();
    planted(&sandbox, "slow-boot.red");
    let report = sandbox.json("explain slow-boot.red --rounds 20 --cycles 9000 -D wait=900");
    let example = &report["causes"][0]["example"];
    let (found, _) = example["story"]
        .as_str()
        .unwrap()
        .split_once("` by ")
        .unwrap();
    let (_, found) = found.rsplit_once('`').unwrap();
    let command = example["watch"].as_str().unwrap().replace(['\'', '"'], "");
    let battle = command
        .replace("ferromars watch", "battle")
        .replace("--cycle ", "--during ");
    let trace = sandbox.ok(&format!("{battle} --trace --warrior 0"));
    assert!(trace.contains(found), "{trace} lacks {found}");
}

#[test]
fn a_system_call_of_0_is_no_hlt() {
    let sandbox = Sandbox::new();
    sandbox.write("size.war", "li $v0, 2\nsyscall\nspin: j spin");
    let said = sandbox.ok("explain size.war --rounds 10");
    assert!(
        said.contains("at line 2, `syscall`, `syscall` found 0 in $1"),
        "{said}"
    );
    assert!(!said.contains("hlt"));
}

#[test]
fn copies_count_as_the_lines_that_they_came_from() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "mover.red",
        "boot mov imp, 500\njmp 499\nidle jmp 0\n\nimp mov 0, 1",
    );
    let report =
        sandbox.json("explain mover.red --against corpus:94/filing.red --rounds 10 --cycles 100");
    let shares = |part: &Value| (number(&part["steps"]), number(&part["reached"]));
    let shares: Vec<_> = list(&report["parts"]).iter().map(shares).collect();
    assert_eq!(shares, [(2.0, 100.0), (0.0, 0.0), (98.0, 100.0)]);
}

#[test]
fn the_built_in_warriors_have_the_strategies_that_they_say() {
    let report = Sandbox::new().json("explain corpus:94/rivet.red --rounds 2");
    for (name, strategy) in [
        ("Chain", "imp"),
        ("Compass", "scanner"),
        ("Foil", "paper"),
        ("Furnace", "clear"),
        ("Hammer", "stone"),
        ("Leaf", "paper"),
        ("Lodestone", "clear"),
        ("Sieve", "other"),
    ] {
        let found = list(&report["opponents"])
            .iter()
            .find(|it| it["name"] == name);
        assert_eq!(found.unwrap()["strategy"], strategy, "{name}");
    }
}

#[test]
fn threads_change_nothing_and_the_page_keeps_text_as_text() {
    let sandbox = Sandbox::new();
    sandbox.write("duck.red", ";name <script>\x1b[2J\nsit jmp sit, <-4");
    let [one, two] = [1, 2].map(|jobs| {
        sandbox.ok(&format!(
            "explain duck.red --rounds 10 -j {jobs} --html why.html"
        ))
    });
    assert_eq!(one, two);
    assert!(!one.contains('\x1b'));
    let page = String::from_utf8(sandbox.read("why.html")).unwrap();
    assert!(!page.contains("<script"));
    for part in [
        "sit jmp sit, &lt;-4",
        "id=\"endings\"",
        "id=\"distances\"",
        "ferromars watch duck.red",
    ] {
        assert!(page.contains(part), "{part}");
    }
    sandbox.fails(
        "explain duck.red --rounds 1000000",
        1,
        &["at most 2000000 rounds"],
    );
}

#[test]
fn the_known_steps_lead() {
    let sandbox = Sandbox::new();
    let report = sandbox.json("steps --mod 4,5 --top 2");
    let steps: Vec<_> = list(&report["steps"])
        .iter()
        .map(|row| &row["step"])
        .collect();
    assert_eq!(steps, [3044, 3364, 2365, 3315]);
    assert_eq!(
        [&report["rings"][0]["points"], &report["rings"][0]["step"]],
        [3, 2667]
    );
    sandbox.fails("steps --core-size 80 --mod 41", 2, &["more than half"]);
}

#[test]
fn a_warrior_that_always_loses_is_given_a_cause() {
    let sandbox = Sandbox::new();
    sandbox.write("duck.red", "left jmp right\n\nright jmp left");
    let report = sandbox.json("explain duck.red --against corpus:94/furnace.red --rounds 40");
    assert_eq!(
        [&report["score"], &report["causes"][0]["score_with"]],
        [0.0, 0.0]
    );
}
