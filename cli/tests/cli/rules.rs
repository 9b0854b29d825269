//! The rules of a run that is given none.

use crate::sandbox::{Sandbox, list};

fn write_headers(sandbox: &Sandbox, headers: &[&str]) {
    for (number, header) in headers.iter().enumerate() {
        sandbox.write(
            &format!("field/{number}.red"),
            format!("{header}\njmp 0, {number}"),
        );
    }
}

#[test]
fn most_of_the_files_choose_the_rules_and_it_says_so() {
    let sandbox = Sandbox::with_cases();
    let run = "tournament nano-folder";
    assert_eq!(
        sandbox.said(run),
        "using `--rules nano`, as 3 of 3 files ask\n"
    );
    assert_eq!(sandbox.ok(run), sandbox.ok(&format!("{run} --rules nano")));
    assert_eq!(sandbox.said(&format!("{run} --rules nano")), "");
    let brief = &sandbox.json(&format!("{run} --cycles 9"))["rules"];
    assert!(brief["core_size"] == 80 && brief["cycles"] == 9);
    for command in ["battle nano-folder/crumb.red", "score nano-folder/dust.red"] {
        assert_eq!(sandbox.json(command)["rules"]["core_size"], 80);
    }
    sandbox.ok("asm nano-folder/crumb.red -o crumb.rci");
    assert_eq!(sandbox.json("battle crumb.rci")["rules"]["core_size"], 80);
    assert_eq!(
        sandbox.ok("pmars -bk -c 100 nano-folder/crumb.red"),
        "0 1 0\n"
    );
}

#[test]
fn what_each_mix_of_files_is_played_under() {
    const TINY: &str = ";redcode-94x\n;assert CORESIZE == 800";
    for (headers, core, processes, dialect) in [
        (&[TINY, TINY, ";redcode-94x"][..], 800, 800, "94"),
        (
            &[";redcode-lp", ";assert MAXPROCESSES == 8", ""],
            8000,
            8,
            "94",
        ),
        (&[TINY, TINY, ";redcode-tinylp", "", ""], 800, 800, "94"),
        (&[";redcode-nano", ""], 8000, 8000, "94"),
        (&[";redcode-nano", ";redcode-94", "", ""], 8000, 8000, "94"),
        (
            &[";redcode-94nop", ";redcode-94nop", ""],
            8000,
            8000,
            "94nop",
        ),
        (
            &[";redcode-94nop", ";redcode-94nop", "ldp 0, 0"],
            8000,
            8000,
            "94",
        ),
    ] {
        let sandbox = Sandbox::new();
        write_headers(&sandbox, headers);
        let report = sandbox.json("tournament field --rounds 1");
        let rules = &report["rules"];
        let is_right = rules["core_size"] == core && rules["processes"] == processes;
        assert!(
            is_right && rules["dialect"] == dialect,
            "{headers:?}: {rules}"
        );
        assert_eq!(list(&report["standings"]).len(), headers.len());
    }
}

#[test]
fn files_that_ask_for_different_cores_are_refused() {
    let sandbox = Sandbox::new();
    write_headers(&sandbox, &[";redcode-nano", ";redcode-94x"]);
    let choices = "choose `--rules 94x` (1 of 2) or `--rules nano` (1 of 2)";
    for run in ["battle field/0.red field/1.red", "tournament field"] {
        sandbox.fails(run, 2, &[choices]);
        assert_eq!(
            sandbox.json(&format!("{run} --rules nano"))["rules"]["core_size"],
            80
        );
    }
}

#[test]
fn rules_that_are_given_stand_with_a_word_of_advice() {
    let sandbox = Sandbox::with_cases();
    assert_eq!(
        sandbox.said("tournament nano-folder --rounds 1 --rules 94"),
        "warning: skipping 1 file written for other rules: nano-folder/dust.red\n\
         warning: this run has 94 rules, but its files name or assert `--rules nano` (3 of 3)\n"
    );
}

#[cfg(unix)]
#[test]
fn a_pipe_both_chooses_the_rules_and_plays() {
    let sandbox = Sandbox::new();
    let piped = sandbox.shell("cat nano/ember.red | ferromars asm /dev/stdin");
    assert_eq!(
        piped.stdout,
        sandbox.run("asm nano/ember.red --rules nano").stdout
    );
}

#[test]
fn an_empty_file_gives_nobody_its_rounds() {
    let sandbox = Sandbox::with_cases();
    let report = sandbox.json("tournament loop.red dud.red no-code.red --rounds 1");
    assert_eq!(report["skipped"][0]["reason"], "it has no instructions");
    sandbox.fails(
        "battle loop.red no-code.red",
        1,
        &["no-code.red: it has no instructions"],
    );
}
