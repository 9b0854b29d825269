//! What a student of DCoreWars meets: the listing, hints, traces and the corpus.

use crate::sandbox::{Sandbox, list};

#[test]
fn the_listing_shows_what_a_line_became_and_its_scratch_register() {
    let sandbox = Sandbox::new();
    sandbox.write("a.war", "top: blt $1, $t0, top\nli $3, 0x10000");
    assert_eq!(
        sandbox.ok("asm a.war").lines().skip(2).collect::<Vec<_>>(),
        [
            "   0  0028d02a  slt $26, $1, $8     1 | top: blt $1, $t0, top",
            "   1  1740fffe  bne $26, $0, -2       |   (overwrites $26, its scratch register)",
            "   2  34030001  ori $3, $0, 1       2 | li $3, 0x10000",
            "   3  00031c00  sll $3, $3, 16        |",
        ]
    );
}

#[test]
fn constants_are_defined_and_tuned() {
    let sandbox = Sandbox::new();
    let source = ".equ GAP, 1 + 1 # cells\nwait: j wait\n.space GAP\n";
    sandbox.write("a.war", source);
    assert!(
        sandbox
            .ok("asm a.war -D GAP=2*3")
            .contains("7 instructions")
    );
    sandbox.fails("asm a.war -D GAP=2+", 2, &["`GAP`", "expected a number"]);
    sandbox.fails(
        "asm a.war -D GAP=nothing",
        1,
        &["a.war:3:8", "`nothing` is not defined"],
    );

    // Only the longest has more cells than its opponent.
    sandbox.write("b.war", "wait: j wait\n.space 8");
    sandbox.ok("tune a.war --vary GAP=1..9 --against b.war --rounds 4 --cycles 9 -o best.war");
    assert_eq!(
        sandbox.read("best.war"),
        source.replace("1 + 1", "9").as_bytes()
    );
}

#[test]
fn dcorewars_under_another_name_is_told_its_extension() {
    let sandbox = Sandbox::new();
    for name in ["radar.red", "radar.txt", "radar"] {
        sandbox.write(name, sandbox.read("rvm/radar.war"));
        sandbox.fails(&format!("asm {name}"), 1, &["extension .war"]);
    }
    for name in ["radar.s", "radar.ASM", "radar.war.txt"] {
        sandbox.write(name, sandbox.read("rvm/radar.war"));
        assert_eq!(
            sandbox.ok(&format!("asm {name}")),
            sandbox.ok("asm rvm/radar.war")
        );
    }
    sandbox.write("broken.red", "nop\nnop\nadd $1, $2\njpm 0");
    assert!(!sandbox.said("asm broken.red").contains(".war"));
}

#[test]
fn a_recoverable_error_is_never_passed_over() {
    let sandbox = Sandbox::new();
    sandbox.write("a.war", "addiu $3, $3, 40000\nj -1");
    for command in [
        "tournament a.war rvm/radar.war --rounds 1",
        "score rvm/radar.war --against a.war --rounds 1",
        "hill create one a.war --rounds 1",
        "hill create two rvm/radar.war a.war --rounds 1",
    ] {
        sandbox.fails(command, 0, &["warning", "sign-extended"]);
    }
    sandbox.ok("hill create three rvm/radar.war --rounds 1");
    sandbox.fails("hill submit three a.war", 0, &["sign-extended"]);
}

#[test]
fn labelled_source_comes_back_as_the_same_image() {
    let sandbox = Sandbox::new();
    sandbox.write("a.war", "nop\nbeq $1, $2, -2\nj 1\nj 5");
    let labelled = sandbox.ok("disasm a.war --labels");
    assert_eq!(
        labelled.split_whitespace().collect::<Vec<_>>().join(" "),
        "L0: nop # 0 beq $1, $2, L0 # 1 j L4 # 2 j 5 # 3 L4:"
    );
    for (file, copy, label) in [
        ("rvm/worm.war", "b.war", "j L10"),
        ("94/leech.red", "b.red", "$L"),
    ] {
        let labelled = sandbox.ok(&format!("disasm {file} --labels"));
        assert!(labelled.contains(label), "{labelled}");
        sandbox.write(copy, labelled);
        assert_eq!(
            sandbox.ok(&format!("disasm {copy}")),
            sandbox.ok(&format!("disasm {file}"))
        );
    }
}

#[test]
fn a_battle_hints_at_a_network_only_if_one_is_missed() {
    let sandbox = Sandbox::new();
    sandbox.write("a.war", "open $3\nj -1");
    sandbox.fails(
        "battle a.war rvm/radar.war",
        0,
        &["a.war halts at `open`", "--rvms"],
    );
    assert_eq!(sandbox.said("battle a.war --rvms 2 --rounds 1"), "");
    assert_eq!(sandbox.said("battle rvm/worm.war --rounds 1"), "");
}

#[test]
fn a_trace_shows_the_values_written() {
    let sandbox = Sandbox::new();
    let source = "li $3, -5\nli $4, 1\nopen $4\nsw $3, 1($4)\nmult $3, $3\nrsw $3, $4\nrsw $3, $4\nsw $3, -1($0)";
    sandbox.write("a.war", source);
    sandbox.write("a.red", "mov 1, <2\ndat 5\ndat 7");
    let values = |arguments: &str| -> Vec<String> {
        let trace = sandbox.ok(&format!("battle {arguments} --rounds 1 --trace --values"));
        let value = |line: &str| line.split_once("->  ").unwrap_or_default().1.into();
        trace.lines().map(value).collect()
    };
    assert_eq!(
        values("a.war --rvms 2 --speed 1,99 --buffer 1"),
        [
            "$3 = -5",
            "$4 = 1",
            "$4 = 1",
            "[2] = -5",
            "HI = 0; LO = 25",
            "[1:1] = -5; $3 = 1",
            "$3 = 0",
            ""
        ]
    );
    assert_eq!(
        values("a.red"),
        ["[2] = DAT.F #0, $6; [8] = DAT.F #0, $5", ""]
    );
}

#[test]
fn the_corpus_is_listed_printed_and_copied() {
    let sandbox = Sandbox::new();
    assert_eq!(list(&sandbox.json("corpus")["warriors"]).len(), 29);
    assert!(sandbox.ok("corpus").lines().all(|line| line.len() <= 80));
    assert_eq!(sandbox.ok("corpus rvm").lines().count(), 10);
    for name in ["Worm", "rvm/worm.war", "corpus:rvm/worm.war"] {
        assert_eq!(
            sandbox.ok(&format!("corpus {name}")).as_bytes(),
            sandbox.read("rvm/worm.war")
        );
    }

    sandbox.write("copies/nano/mote.red", "mine");
    sandbox.fails("corpus --copy copies", 1, &["mote.red is already there"]);
    assert!(!sandbox.path("copies/94").exists());
    for _ in 0..2 {
        sandbox.ok("corpus rvm --copy copies");
        assert_eq!(
            sandbox.read("copies/rvm/spore.war"),
            sandbox.read("rvm/spore.war")
        );
    }
    assert_eq!(sandbox.read("copies/nano/mote.red"), b"mine");
}

#[test]
fn a_wrong_corpus_name_is_put_right() {
    let sandbox = Sandbox::new();
    for command in [
        "corpus wrom",
        "battle corpus:worm",
        "asm corpus:rvm/worm.red",
        "disasm corpus:rvm/wor.war",
        "tournament corpus:94/worm.war rvm",
    ] {
        sandbox.fails(command, 1, &["did you mean `corpus:rvm/worm.war`?"]);
    }
    sandbox.fails(
        "battle corpus:nothing-like-it",
        1,
        &["`ferromars corpus` lists them"],
    );
}
