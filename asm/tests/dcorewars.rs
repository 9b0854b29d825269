//! The DCoreWars assembler.

use std::path::Path;

use ferromars_asm::rvm::{Operation, Word};
use ferromars_asm::{Diagnostic, Loader, Warrior};

fn words(source: &str) -> Vec<u32> {
    let Warrior::Rvm(program) = Loader::rvm().assemble(source.as_bytes()).unwrap().warrior else {
        unreachable!()
    };
    program.words().iter().map(|word| word.0).collect()
}

#[test]
fn each_form_encodes_and_prints() {
    assert_eq!(Operation::ALL.len(), 45);
    for (text, word) in [
        ("add $1, $2, $3", 0x0043_0820),
        ("sll $1, $2, 31", 0x0002_0fc0),
        ("srav $1, $2, $3", 0x0062_0807),
        ("addi $1, $2, -3", 0x2041_fffd),
        ("ori $1, $2, 65535", 0x3441_ffff),
        ("beq $1, $2, -1", 0x1022_ffff),
        ("bgez $2, 3", 0x0441_0003),
        ("j -2", 0x0bff_fffe),
        ("sw $9, -114($25)", 0xaf29_ff8e),
        ("mfpc $14", 0x01c0_0013),
        ("frk $9", 0x8009_0000),
        ("rsw $1, $2", 0x9422_0000),
        ("close", 0x8400_0000),
        (".word 0x0000004d", 0x0000_004d),
        (".word 0x04020000", 0x0402_0000),
    ] {
        assert_eq!(words(text), [word], "{text}");
        assert_eq!(Word(word).to_string(), text);
    }
    // The decoder ignores unused fields, and knows only two uses of op 1.
    assert_eq!(
        (Word(0x4d).operation(), Word(0x0402_0000).operation()),
        (Some(Operation::Hlt), None)
    );
}

#[test]
fn labels_comments_and_loose_separators() {
    let source = "top:\r\n\toR $3,$2,,$1 # note\n\na: b: beq $0 $0 top\nj end\nNOP\n.word -1\nend: lw $1,0x10 ( $2 )";
    assert_eq!(
        words(source),
        [0x0041_1825, 0x1000_fffe, 0x0800_0002, 0, !0, 0x8c41_0010]
    );
}

#[test]
fn names_come_from_comments_or_the_file() {
    let load = |source: &[u8]| {
        Loader::rvm()
            .load_bytes(Path::new("dir/My File.war"), source)
            .unwrap()
            .warrior
    };
    let named = load(b"# Name: Ant \n#author Bee\n# name the target first\nhlt");
    assert_eq!((named.name(), named.author()), (&b"Ant"[..], &b"Bee"[..]));
    assert_eq!(load(b"# names matter\nhlt").name(), b"My File");
}

#[test]
fn all_errors_come_in_one_run() {
    let source = "loop: adu $1 $2 $3\nj lopo\nadd $1 $32 $3\nandi $1 $1 -1\nhlt hlt\nloop: sw $1 4\naddiu $1 $1 40000";
    let error = Loader::rvm().assemble(source.as_bytes()).unwrap_err();
    assert_eq!(
        error
            .diagnostics()
            .iter()
            .map(Diagnostic::to_string)
            .collect::<Vec<_>>(),
        [
            "line 1, column 7: `adu` is not an instruction; did you mean `add`?",
            "line 2, column 3: the label `lopo` is not defined; did you mean `loop`?",
            "line 3, column 8: expected a register from `$0` to `$31`, found `$32`; the form is `add rd, rs, rt`",
            "line 4, column 12: this is out of range: it must be from 0 to 65535; the form is `andi rt, rs, imm`",
            "line 5, column 5: expected the end of the line, found `hlt`",
            "line 6, column 1: the label `loop` is already defined",
            "line 6, column 14: expected `(`, but the line ends; the form is `sw rt, imm(rs)`",
            "line 7, column 13: 40000 is sign-extended, so it acts as -25536",
        ]
    );
}

#[test]
fn an_empty_source_warns_and_gives_an_empty_image() {
    let assembly = Loader::rvm().assemble(b"").unwrap();
    assert_eq!(
        (assembly.warrior.to_image().len(), assembly.warnings.len()),
        (0, 1)
    );
}

/// All that is said of a source, without the places.
fn said(source: &str) -> String {
    let diagnostics = match Loader::rvm().assemble(source.as_bytes()) {
        Ok(assembly) => assembly.warnings,
        Err(error) => error.diagnostics().to_vec(),
    };
    let sentence =
        |found: &Diagnostic| format!("{}; {}", found.message(), found.help().unwrap_or(""));
    diagnostics
        .iter()
        .map(sentence)
        .collect::<Vec<_>>()
        .join("\n")
}

#[test]
fn new_forms_mean_what_the_plain_ones_do() {
    for (new, plain) in [
        (
            ".word 1 + 2 * 3, (1 + 2) * 3 7 / -2, 7 % 4",
            ".word 7\n.word 9\n.word -3\n.word 3",
        ),
        (
            ".word 1 | 6 ^ 3 & 2 << 1, ~0b101 >> 1, 9-3 - 2",
            ".word 7\n.word -3\n.word 4",
        ),
        (
            ".equ A, B * 2\n.equ B 1 + 2\nsll $t0 $ZERO A",
            "sll $8, $0, 6",
        ),
        (
            "a: lw $ra, (b - a)($sp)\nsw $s8, ($at)\nb:",
            "lw $31, 2($29)\nsw $30, 0($1)",
        ),
        (
            "j a + 1\na: j .\nj a - . + 4\n.equ N, 2\nj N",
            "j 1\nj -1\nj 3\nj 2",
        ),
        (
            "nop\n.space 4 - .\n.equ L, .\n.word L",
            "nop\nnop\nnop\nnop\n.word 4",
        ),
        ("li $1, SYS_RMEMSIZE", "addi $1, $0, 12"),
        ("SYS_HALT: li: b: j SYS_HALT\nb b", "j -1\nbeq $0, $0, -2"),
        (
            ".scratch $4\nbge $3, 9, .",
            "slti $4, $3, 9\nbeq $4, $0, -2",
        ),
        // Its own length decides the value, which decides its length.
        (
            "li $1, 65535 + e\ne:",
            "ori $1, $0, 1\nsll $1, $1, 16\nori $1, $1, 2",
        ),
        // One word would make it need three, and three would make it need one.
        ("li $1, 65540 - 3 * e\ne:", "ori $1, $0, 65531\nnop\nnop"),
    ] {
        assert_eq!(words(new), words(plain), "{new}");
    }
}

#[test]
fn a_given_constant_outranks_the_source_s() {
    let loader = Loader::rvm().define("N", " end - 1").unwrap();
    for source in [".equ N, 1 / 0\nnop\n.word N\nend:", "nop\n.word N\nend:"] {
        let image = loader
            .assemble(source.as_bytes())
            .unwrap()
            .warrior
            .to_image();
        assert_eq!(image, [0, 0, 0, 0, 1, 0, 0, 0]);
    }
    assert!(loader.assemble(b"N: nop").is_err());
    assert!(
        ["", "1a", "a b"]
            .iter()
            .all(|name| loader.clone().define(name, "1").is_err())
    );
}

#[test]
fn each_mistake_gets_one_message_that_helps() {
    for (source, part) in [
        (
            "loop addi $1, $1, 1\nj loop",
            "a label ends in a colon: `loop:`",
        ),
        ("again\nj again", "`again:`"),
        ("again : nop", "`again:`"),
        ("bltt $1, $2, 0", "did you mean `bltz`?"),
        ("jal 4", "has no calls"),
        ("mul $1, $2, $3", "`mflo`"),
        ("mov 0, 1", "extension .red"),
        ("SIZE = 4", "`.equ NAME, value`"),
        ("add t0, $1, $1", "did you mean `$t0`?"),
        ("li $1, t0", "is written `$t0`"),
        ("li $1, RANDOM", "did you mean `SYS_RANDOM`?"),
        ("li $v0, SYS_RANDOM", "takes its number from `$1`"),
        ("nop // no", "a comment starts with `#`"),
        (".word 1 -2", "may start another operand"),
        ("li $1, 1 << 32", "comes to 4294967296"),
        ("la $1, 5", "`la` takes a label"),
        ("a: j a + a", "neither a place nor a distance"),
        (".equ A, B\n.equ B, A\n.word A\n.word B", "by way of itself"),
        (".equ UNUSED, 1 % 0\nnop", "division by zero"),
        (".word 1 << 62 << 1", "overflows"),
        ("a: nop\n.equ a, 1", "already defined"),
        (".space -1", "from 0 to 65536"),
        (".space e + 1\ne:", "has not settled"),
        ("blt $k0, $1, 0", "overwrites `$26`"),
        (".scratch $3\nbgt $3, 5, 0", "compared with"),
        (
            "# name of the game\n# name Real\nnop",
            "has made the name `of the game`",
        ),
    ] {
        let said = said(source);
        assert!(
            said.contains(part) && !said.contains('\n'),
            "{source}: {said}"
        );
    }
    assert!(!said("flt $1, $2, 0").contains("hlt"));
}

#[test]
fn past_a_limit_a_source_is_refused() {
    let link = |number: usize| format!(".equ a{number}, a{0} + a{0}\n", number + 1);
    let chain = |length: usize| {
        (0..length).map(link).collect::<String>() + &format!(".equ a{length}, 0\n.word a0")
    };
    // Without a memory of values, this would take 2^150 steps.
    assert_eq!(words(&chain(150)), [0]);
    for (source, part) in [
        (chain(100_000), "limit of 200"),
        (format!(".word {}", "(-".repeat(100_000)), "limit of 500"),
        (format!(".word {}", "0,".repeat(1_000_000)), "65536 words"),
        (".space 65536\n".repeat(100_000), "65536 words"),
        ("li $1, 0x12345\n".repeat(30_000), "65536 words"),
    ] {
        assert!(said(&source).contains(part), "{part}");
    }
}

#[test]
fn operands_that_touch_are_refused() {
    for (source, found) in [
        (".word 1.5", ".5"),
        (".word 2(3)", "(3"),
        (".word (1)2", "2"),
        ("blt $t0, 3.", "."),
        ("beq $t0, 3.", "."),
        ("beq $1, $2.", "."),
        ("addi $1, $2-3", "-3"),
        ("add $1$2, $3", "$2"),
        (".equ A.", "."),
    ] {
        let expected = format!("expected a comma or a blank, found `{found}`");
        assert!(
            said(source).starts_with(&expected),
            "{source}: {}",
            said(source)
        );
    }
}
