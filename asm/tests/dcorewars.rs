//! The DCoreWars assembler.

use std::path::Path;

use ferromars_asm::rvm::{Operation, Word};
use ferromars_asm::{Diagnostic, Loader, Warrior};

fn words(source: &str) -> Vec<u32> {
    let Warrior::Rvm(program) = Loader::Rvm.assemble(source.as_bytes()).unwrap().warrior else {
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
        Loader::Rvm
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
    let error = Loader::Rvm.assemble(source.as_bytes()).unwrap_err();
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
    let assembly = Loader::Rvm.assemble(b"").unwrap();
    assert_eq!(
        (assembly.warrior.to_image().len(), assembly.warnings.len()),
        (0, 1)
    );
}
