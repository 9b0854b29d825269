//! The manual, and the commands that it shows.

use serde_json::Value;
use std::collections::BTreeSet;
use std::path::Path;

use crate::sandbox::Sandbox;

fn page(name: &str) -> String {
    std::fs::read_to_string(Path::new(env!("CARGO_MANIFEST_DIR")).join("..").join(name)).unwrap()
}

/// Follows a page as a reader would. A block marked with a file's name is saved as that file. In a
/// `console` block, each command must print exactly the lines that follow it, standard error's too.
#[cfg(unix)]
fn follow(name: &str) -> usize {
    let sandbox = Sandbox::new();
    let text = page(name);
    let mut commands = 0;
    for block in text.split("```").skip(1).step_by(2) {
        let (info, body) = block.split_once('\n').unwrap();
        let examples: Vec<_> = match info.split_once(' ') {
            Some((_, file)) => {
                sandbox.write(file, body);
                continue;
            }
            None if info == "console" => body[2..]
                .split_inclusive("\n$ ")
                .map(|example| example.trim_end_matches("$ "))
                .map(|example| example.split_once('\n').unwrap())
                .map(|(command, output)| (command, Some(output)))
                .collect(),
            None if info == "sh" => body.lines().map(|command| (command, None)).collect(),
            None => Vec::new(),
        };
        for (command, expected) in examples {
            let command = command
                .split(" #")
                .next()
                .unwrap()
                .replace("cargo run --release --", "ferromars");
            let Some((program @ ("ferromars" | "cat"), arguments)) = command.split_once(' ') else {
                continue;
            };
            commands += 1;
            if program == "ferromars" && arguments.starts_with("watch") {
                let mut session = ferromars_testkit::Session::start(
                    crate::sandbox::BINARY,
                    &arguments.split_whitespace().collect::<Vec<_>>(),
                    &sandbox.path(""),
                    &[],
                    (80, 24),
                );
                session.wait_for("paused");
                session.send("q");
                assert!(session.wait_for_exit().success());
                continue;
            }
            let output = sandbox.shell(&format!("exec 2>&1\n{command}"));
            let printed = String::from_utf8_lossy(&output.stdout);
            assert!(output.status.success(), "{name}: {command}: {printed}");
            if let Some(expected) = expected {
                assert_eq!(printed, expected, "{name}: {command}");
            }
        }
    }
    commands
}

#[cfg(unix)]
#[test]
fn the_readme_s_commands_work() {
    assert!(follow("README.md") >= 3);
}

#[cfg(unix)]
#[test]
fn the_examples_print_what_the_pages_show() {
    for name in [
        "docs/tutorial.md",
        "docs/commands.md",
        "docs/output.md",
        "docs/sampling.md",
        "docs/search.md",
        "docs/dcorewars.md",
        "docs/dcorewars-tutorial.md",
        "docs/hills.md",
        "docs/teaching.md",
    ] {
        assert!(follow(name) >= 3, "{name}");
    }
    assert_eq!(follow("docs/explain.md"), 1);
}

/// Adds every key in a value, but not those of objects that are keyed by data.
fn collect_keys(value: &Value, keys: &mut BTreeSet<String>) {
    for item in value.as_array().into_iter().flatten() {
        collect_keys(item, keys);
    }
    for (key, inner) in value.as_object().into_iter().flatten() {
        keys.insert(key.clone());
        if key != "halts" && key != "values" {
            collect_keys(inner, keys);
        }
    }
}

#[test]
fn the_manual_lists_every_json_key() {
    let sandbox = Sandbox::new();
    let mut keys = BTreeSet::new();
    for arguments in [
        "battle loop.red dud.red --rounds 1 --detail --pmars-seed 500",
        "battle rvm/radar.war rvm/worm.war --rounds 1 --rvms 2 --cycles 9 --detail",
        "tournament nano tiny --rules nano --placements own",
        "score loop.red --rules tiny --margin 30 --rank",
        "score loop.red dud.red --rules tiny --until-decided",
        "score loop.red dud.red --against 94 --against dud.red --rounds 2 --cycles 9",
        "tune tiny/tack.red --vary step=8..16:8 --rules tiny --rounds 2",
        "evolve --rules nano --from nano/grain.red --budget 5000",
        "hill create hill dud.red --size 1 --rules nano",
        "hill submit hill loop.red",
        "hill submit hill nano/ember.red --player Ann --title Today",
        "hill submit hill nano --players-by file",
        "hill history hill",
        "hill invite hill Ann",
        "hill players hill",
        "tournament nano --players-by file",
        "corpus",
        "explain tiny/tack.red --rules tiny --rounds 50",
        "steps",
        "hill upgrade hill --scoring recursive --self-fights",
        "bench nano --rules nano",
        "bench nano --rules nano --engines --repeats 2",
    ] {
        collect_keys(&sandbox.json(arguments), &mut keys);
    }
    let text = page("docs/output.md");
    assert!(keys.len() > 60);
    keys.retain(|key| !text.contains(&format!("`{key}`")));
    assert_eq!(keys, BTreeSet::new());
}

#[test]
fn the_manual_lists_every_dcorewars_instruction() {
    let text = page("docs/dcorewars.md");
    for operation in ferromars_asm::rvm::Operation::ALL {
        assert!(
            [' ', '`']
                .iter()
                .any(|after| text.contains(&format!("| `{}{after}", operation.mnemonic()))),
            "{operation:?}"
        );
    }
}

#[test]
fn completions_and_the_man_page_cover_the_commands() {
    let sandbox = Sandbox::new();
    for shell in ["bash", "zsh", "fish"] {
        assert!(
            sandbox
                .ok(&format!("completions {shell}"))
                .contains("pmars-seed")
        );
    }
    let man = sandbox.ok("man");
    assert!(
        [".TH ferromars 1", ".SH FERROMARS HILL SUBMIT", "\\-\\-vary"]
            .iter()
            .all(|part| man.contains(part))
    );
}

/// The commands that a help lists.
#[cfg(unix)]
fn commands_in(help: &str) -> Vec<String> {
    let lines = help.lines().skip_while(|line| *line != "Commands:").skip(1);
    let names = lines.map_while(|line| line.split_whitespace().next());
    names
        .filter(|name| *name != "help")
        .map(String::from)
        .collect()
}

#[cfg(unix)]
#[test]
fn every_help_ends_with_an_example_that_works() {
    let sandbox = Sandbox::new();
    sandbox.write("warrior.red", "jmp 0");
    sandbox.write("opponent.red", "jmp 0");
    let mut commands = vec![String::new()];
    for command in commands_in(&sandbox.ok("--help")) {
        let below = commands_in(&sandbox.ok(&format!("{command} --help")));
        commands.extend(below.iter().map(|name| format!("{command} {name}")));
        commands.push(command);
    }
    assert!(commands.len() > 20);
    for command in commands {
        let help = sandbox.ok(&format!("{command} --help"));
        let (_, example) = help.split_once("\nExample:\n").expect(&command);
        assert!(example.lines().count() == 1 && example.contains(&format!("ferromars {command}")));
        let output = sandbox.shell(example);
        let said = String::from_utf8_lossy(&output.stderr);
        assert!(
            output.status.success() || said.contains("watch needs a terminal"),
            "{example}: {said}"
        );
    }
}

#[test]
fn a_command_takes_no_option_that_its_help_leaves_out() {
    let sandbox = Sandbox::new();
    assert!(sandbox.ok("battle --help").contains("--rvms"));
    assert!(!sandbox.ok("asm --help").contains("--rvms"));
    assert!(!sandbox.ok("hill create --help").contains("--define"));
    sandbox.fails(
        "asm rvm/worm.war --rvms 3",
        2,
        &["unexpected argument '--rvms"],
    );
}
