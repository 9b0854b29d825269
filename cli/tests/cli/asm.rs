//! `asm` and `disasm`.

use insta::assert_snapshot;

use crate::sandbox::Sandbox;

#[test]
fn the_corpus_passes_its_check() {
    let sandbox = Sandbox::new();
    for (arguments, count) in [
        ("94", 13),
        ("tiny --rules tiny", 3),
        ("nano --rules nano", 4),
        ("rvm", 9),
    ] {
        assert_eq!(
            sandbox.ok(&format!("asm --check {arguments}")),
            format!("{count} passed, 0 failed\n")
        );
    }
    sandbox.fails(
        "asm --check 94 tiny",
        1,
        &["tiny/kiln.red:", "--rules tiny", "3 files did not pass"],
    );
}

#[test]
fn listings_and_diagnostics() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "typo.red",
        "step\tequ 4\nstart\tmvo 1, 2\n\tjmp strat\n\tdat 1 2\n",
    );
    let errors = String::from_utf8(sandbox.run("asm typo.red").stderr).unwrap();
    assert_snapshot!(
        [
            sandbox.ok("asm 94/rivet.red -D step=5"),
            sandbox.ok("disasm 94/rivet.red"),
            sandbox.ok("asm rvm/shrapnel.war"),
            errors
        ]
        .join("\n")
    );
}

#[test]
fn images_play_and_disassemble_to_themselves() {
    let sandbox = Sandbox::new();
    for (source, image, again, rules) in [
        ("tiny/tack.red", "a.rci", "b.red", "--rules tiny"),
        ("rvm/radar.war", "radar.dcw", "b.war", ""),
    ] {
        sandbox.ok(&format!("asm {source} -o {image} {rules}"));
        sandbox.write(again, sandbox.ok(&format!("disasm {image}")));
        sandbox.ok(&format!("asm {again} -o copy {rules}"));
        assert_eq!(sandbox.read("copy"), sandbox.read(image));
        let games = |file| {
            sandbox.json(&format!(
                "battle {file} {source} --rounds 5 --detail {rules}"
            ))["games"]
                .clone()
        };
        assert_eq!(games(image), games(source));
    }
    sandbox.fails(
        "battle a.rci loop.red",
        1,
        &["a.rci", "core size of 800, not 8000", "--rules tiny"],
    );
    sandbox.write("cut.rci", &sandbox.read("a.rci")[..40]);
    sandbox.fails("disasm cut.rci", 1, &["cut.rci", "damaged"]);
}

#[test]
fn no_source_is_overwritten_and_no_partial_image_is_left() {
    let sandbox = Sandbox::new();
    let before = (sandbox.read("loop.red"), sandbox.read("dud.red"));
    sandbox.fails("asm loop.red -o ./loop.red", 1, &["is an input"]);
    sandbox.fails("asm loop.red -o dud.red", 1, &["a warrior's source"]);
    sandbox.fails(
        "asm loop.red -o missing/a.rci",
        1,
        &["cannot write missing/a.rci"],
    );
    sandbox.fails(
        "asm tiny/tack.red --rules 94 -o a.rci",
        1,
        &["assertion fails"],
    );
    assert_eq!((sandbox.read("loop.red"), sandbox.read("dud.red")), before);
    assert!(!sandbox.path("a.rci").exists());
}

#[test]
fn a_definition_may_be_a_whole_instruction() {
    let sandbox = Sandbox::with_cases();
    let mut command = sandbox.command("asm bomb-equ.red -D");
    let output = command.arg("bomb=spl 2, 2").output().unwrap();
    let listing = String::from_utf8(output.stdout).unwrap();
    assert!(
        listing.contains("3 instructions") && listing.contains("1  SPL.B $2, $2"),
        "{listing}"
    );
}

#[test]
fn only_asm_says_what_pmars_would_read_otherwise() {
    let sandbox = Sandbox::with_cases();
    for (file, place) in [("opcode-equ.red", ":2:16"), ("glued.red", ":3:6")] {
        for command in ["asm", "asm --check"] {
            sandbox.fails(
                &format!("{command} {file}"),
                0,
                &["pMARS may append", place],
            );
        }
        assert_eq!(sandbox.said(&format!("battle {file} --rounds 1")), "");
    }
}

#[test]
fn each_mistake_gives_one_error_at_its_place() {
    let sandbox = Sandbox::with_cases();
    for (file, places) in [
        ("end-label.red", &[":4:1"][..]),
        ("no-comma.red", &[":2:15"]),
        ("word-split.war", &[":1:8", ":2:8", ":3:11"]),
    ] {
        let said = sandbox.said(&format!("asm {file}"));
        let found: Vec<_> = said
            .lines()
            .filter_map(|line| line.split_once("--> "))
            .collect();
        let found: Vec<_> = found
            .iter()
            .map(|(_, place)| &place[file.len()..])
            .collect();
        assert_eq!(found, places, "{said}");
    }
}
