//! The Redcode assembler. Expected code is what pMARS 0.9.4 gives, unless a test says otherwise.

use ferromars_asm::mars::{Assembler, Program, Rules};
use ferromars_asm::{Assembly, Diagnostic, LoadError, Loader, Warrior};

/// In sources, ` // ` separates lines.
fn assemble_with(assembler: Assembler, source: &str) -> Result<Assembly, LoadError> {
    Loader::Mars(assembler).assemble(source.replace(" // ", "\n").as_bytes())
}

fn assemble(rules: &str, source: &str) -> Result<Assembly, LoadError> {
    assemble_with(Assembler::new(Rules::preset(rules).unwrap()), source)
}

fn program(assembly: Result<Assembly, LoadError>) -> Program {
    let Warrior::Mars(program) = assembly.unwrap().warrior else {
        unreachable!()
    };
    program
}

fn fields(program: &Program) -> Vec<i64> {
    program
        .code()
        .iter()
        .map(|instruction| instruction.signed_fields(8000)[1])
        .collect()
}

#[track_caller]
fn assert_b_fields(cases: &[(&str, &[i64])]) {
    for &(source, expected) in cases {
        assert_eq!(
            fields(&program(assemble("94", source))),
            expected,
            "{source}"
        );
    }
}

fn errors(rules: &str, source: &str) -> Vec<String> {
    assemble(rules, source)
        .unwrap_err()
        .diagnostics()
        .iter()
        .map(Diagnostic::to_string)
        .collect()
}

#[test]
fn operands_and_modifiers_have_defaults() {
    let source = "dat <5 // nop 5 // spl #5 // mov 1,#2 // add 1,2 // mul #1,#2 // slt 1,2 // sne 1,2 // \
                  ldp 1,2 // MoV . bA {1,}2 // i equ 3 // mov.i i,i // jmp-1";
    let code: Vec<_> = program(assemble("94", source))
        .code()
        .iter()
        .map(|cell| cell.to_text(8000))
        .collect();
    assert_eq!(
        code.join("; "),
        "DAT.F #0, <5; NOP.F $5, $0; SPL.B #5, $0; MOV.B $1, #2; ADD.F $1, $2; MUL.AB #1, #2; SLT.B $1, $2; \
         SNE.I $1, $2; LDP.B $1, $2; MOV.BA {1, }2; MOV.I $3, $3; JMP.B $-1, $0"
    );
}

#[test]
fn expressions_follow_c_and_have_registers() {
    assert_b_fields(&[
        (
            "dat 10-2*3-1 // dat -7/2 // dat -7%3 // dat 7%-3",
            &[3, -3, -1, 1],
        ),
        (
            "dat 1<2<3 // dat 1+2*3*4>5 // dat 0&&1||!0 // dat 1 = = 1",
            &[1, 1, 1, 1],
        ),
        (
            "dat 4000 // dat 4001 // dat 4294967296/65536/65536 // dat 010",
            &[4000, -3999, 1, 10],
        ),
        ("dat 1+a=2+3 // dat A // dat 2*b=3+1", &[6, 5, 8]),
        ("dat b // for (b=2)*0 // rof", &[2]),
        (
            "dat w // dat s // dat WARRIORS // dat PSPACESIZE // dat VERSION",
            &[2, 2, 2, 500, 94],
        ),
        (
            "dat 99999999999999999999%7 // dat (-9223372036854775807-1)/-1",
            &[0, 192],
        ),
    ]);
}

#[test]
fn equ_is_text() {
    assert_b_fields(&[
        ("kk equ 1+2 // dat kk*3", &[7]),
        ("aa // kk equ 5 // dat aa", &[5]),
        ("kk equ 1 // dat 1 kk", &[11]),
        ("mm equ dat 1 // equ dat 2 // mm ,7", &[1, 7]),
        ("mov kk // kk equ #1,<2", &[2]),
        ("kk equ jj // kk equ 2 // dat jj", &[2]),
        ("kk equ CURLINE // dat 0 // dat kk", &[0, 1]),
        (
            "mm equ i for 2 // equ dat i // equ rof // mm // mm",
            &[1, 2, 1, 2],
        ),
        ("kk equ kk // dat 4", &[4]),
        ("cc equ kk+1 // kk dat 1 // cc dat 2", &[1, 2]),
    ]);
}

#[test]
fn for_unrolls_and_skips() {
    assert_b_fields(&[
        ("idx for 2 // dat 1idx // rof", &[101, 102]),
        (
            "ii for 2 // jj for ii // x&ii&jj dat x0201 // rof // rof",
            &[1, 0, -1],
        ),
        ("dat 0 // base // idx for 2 // dat base // rof", &[0, 0, -1]),
        ("dat 9 // for 3-CURLINE // dat CURLINE // rof", &[9, 1, 2]),
        (
            "for 0 // this is for you // rof // dat 1 // so, for once // rof // dat 2",
            &[2],
        ),
        ("i for 3 // dat i // end // rof", &[1]),
        ("i for 3 // dat i", &[1]),
        ("i for 2 // dat#i, 0 // dat#0,i // rof", &[0, 0, 0, 0]),
        ("dat j // j // j for 2 // dat j // rof", &[1, 1, 2]),
    ]);
}

#[test]
fn start_and_pin() {
    for (source, start, pin) in [
        ("org 2 // org 1 // dat 0 // dat 0 // end 2", 1, None),
        ("org 0 // dat 0 // go dat 0 // end go", 1, None),
        ("org -1 // pin 1 // pin 9000 // dat 0", 7999, Some(9000)),
        ("org 5 // pin nowhere", 0, None),
    ] {
        let program = program(assemble("94", source));
        assert_eq!((program.start(), program.pin()), (start, pin), "{source}");
    }
}

#[test]
fn markers_cut_mail_away_but_names_count() {
    let mail = "Dear hill, // ;author: me ; too // ;redcode-94 // ;NAME  A b  // dat 1\\ // 2 ; \\ // dat 3 // \
                ;redcode // ;name unread // dat 4";
    let program = program(assemble("94", mail));
    assert_eq!(
        (program.name(), program.author()),
        (&b"A b "[..], &b": me ; too"[..])
    );
    assert_eq!(fields(&program), [12, 3]);
}

#[test]
fn definitions_override_or_add_an_equ() {
    let assembler = Assembler::new(Rules::default())
        .define("step", "2+3")
        .unwrap()
        .define("more", "7")
        .unwrap();
    let source = "dat step // step: equ 1 // other equ step*2 // dat other // dat more";
    assert_eq!(
        fields(&program(assemble_with(assembler.clone(), source))),
        [5, 8, 7]
    );
    let unused = assemble_with(assembler.clone(), "dat step")
        .unwrap()
        .warnings;
    assert_eq!(
        unused[0].message(),
        "`more` is defined from outside, but this source never uses it"
    );
    assert!(
        ["mov", "CORESIZE", "9a", "a b", ""]
            .iter()
            .all(|name| assembler.clone().define(name, "1").is_err())
    );
}

#[test]
fn surprises_get_a_warning() {
    for (source, code, warning) in [
        (
            "dat 1 2",
            &[12][..],
            "line 1, column 7: the blank before this is ignored",
        ),
        (
            "aa dat 1 // aa dat 2 // dat aa",
            &[1, -1],
            "line 2, column 1: `aa` is already a label, on line 1",
        ),
        (
            "dat q",
            &[0],
            "line 1, column 5: `q` is not defined, so it is a register that holds 0",
        ),
        (
            "jpm go // dat 1",
            &[1],
            "line 1, column 1: this line has no opcode",
        ),
        (
            "dat 0 // lone // kk equ 5 // dat lone",
            &[0, 5],
            "line 2, column 1: `lone` becomes a name for the EQU",
        ),
        (
            ";assert later // dat 1",
            &[1],
            "line 1, column 9: this assertion is ignored",
        ),
    ] {
        let assembly = assemble("94", source).unwrap();
        assert!(
            assembly.warnings[0].to_string().starts_with(warning),
            "{source}: {}",
            assembly.warnings[0]
        );
        assert_eq!(fields(&program(Ok(assembly))), code);
    }
}

#[test]
fn all_errors_come_in_one_run_with_suggestions() {
    let source = "start mvo 1, 2 // jmp strat // mov 1 2 // dat 1/0, (2 // mov.q 1, 2 // rof // dat \u{2212}1";
    assert_eq!(
        errors("94", source),
        [
            "line 1, column 7: `mvo` is not an opcode; did you mean `MOV`?",
            "line 2, column 5: `strat` is not defined; did you mean `start`?",
            "line 3, column 1: MOV needs two operands; separate them with a comma",
            "line 3, column 7: the blank before this is ignored, so the digits run together as 12; operands are separated by a comma",
            "line 4, column 6: division by zero",
            "line 4, column 10: this parenthesis is never closed",
            "line 5, column 5: expected a modifier (A, B, AB, BA, F, X or I), found `q`",
            "line 6, column 1: this ROF closes no FOR",
            "line 7, column 5: unexpected character `\u{2212}` (U+2212); this is a typographic dash; type a plain minus, `-`",
        ]
    );
}

#[test]
fn an_error_in_an_equ_points_at_its_text_and_its_use() {
    let error = assemble(
        "94",
        "far equ targte+1 // i for 5 // dat far // rof // target dat 0",
    )
    .unwrap_err();
    assert_eq!(error.diagnostics().len(), 1);
    let shown = error.first_error().render("a.red", false);
    for part in [
        "a.red:1:9",
        "far equ targte+1",
        "^^^^^^",
        "3 | dat far",
        "used here",
        "did you mean `target`?",
    ] {
        assert!(shown.contains(part), "{part} is missing from\n{shown}");
    }
}

#[test]
fn dialects_refuse_what_they_lack() {
    for source in [
        "mov.i 0,1",
        "mov >0,1",
        "seq 1,2",
        "dat 1",
        "mov 1,#2",
        "jmp #1",
        "org 0 // jmp 0",
        "pin 1 // jmp 0",
    ] {
        assert!(
            errors("88", source)[0].contains("ICWS'88 has no"),
            "{source}"
        );
    }
    assert_eq!(
        fields(&program(assemble("88", "slt 1,#2 // dat <3"))),
        [2, 3]
    );
    assert!(errors("94nop", "ldp #0,1")[0].contains("no p-space"));
}

#[test]
fn a_warrior_for_another_hill_is_told_which() {
    assert!(errors("94", ";assert CORESIZE==800 // dat 0")[0].ends_with("try `--rules tiny`"));
    let too_long = &errors("94", "for 150 // dat 0 // rof")[0];
    assert!(
        too_long.contains("150 instructions, but the rules allow 100")
            && too_long.ends_with("`--rules lp`")
    );
}

#[test]
fn the_map_leads_back_to_the_source() {
    let map = assemble(
        "94",
        "kk equ 3 + 4 // top for 2 // dat kk // rof // ;break // go jmp 0 ; here",
    )
    .unwrap()
    .map;
    let lines: Vec<_> = map
        .lines
        .iter()
        .map(|line| (line.number, line.text.as_str()))
        .collect();
    assert_eq!(
        lines,
        [(3, "dat kk"), (3, "dat kk"), (6, "go jmp 0 ; here")]
    );
    assert_eq!(
        (
            map.labels["go"],
            map.labels.len(),
            map.breakpoints,
            map.constants["kk"].clone()
        ),
        (2, 1, vec![2], 7..12)
    );
}

#[test]
fn a_definition_replaces_an_equ_s_text_whatever_that_holds() {
    let listing = |assembler: Assembler, source: &str| {
        assemble_with(assembler, source).unwrap().warrior.listing()
    };
    for text in [
        "spl 2, 2",
        "spl 2, 2 ; why",
        "go spl go, 2",
        "nop 1\nspl 2, 2",
        "",
    ] {
        for source in [
            "bomb equ TEXT // mov b, 5 // b bomb // jmp -2",
            "bomb equ TEXT // bomb // step equ 4 // dat step",
            "bomb // equ TEXT // b // bomb // dat b",
            "bomb equ TEXT // dat 0 // bomb",
        ] {
            let plain = Assembler::new(Rules::default());
            let given = plain.clone().define("bomb", text).unwrap();
            let typed = source.replace("TEXT", &text.replace('\n', " // equ "));
            let own = source.replace("TEXT", "dat 1, 1 // equ dat 3, 3");
            assert_eq!(listing(given, &own), listing(plain, &typed), "{typed}");
        }
    }
}

#[test]
fn errors_name_what_the_author_wrote() {
    let reserved = |line: usize, word: &str| {
        format!(
            "line {line}, column 1: `{word}` is a reserved word, so it cannot be a label; give it another name"
        )
    };
    assert_eq!(
        errors(
            "94",
            "top jmz end, cnt // jmp top // end jmp 0 // cnt dat 0, 1"
        ),
        [reserved(3, "end")]
    );
    assert_eq!(
        errors("94", "Add: nop 0 // pin equ 4 // jmp Add, pin"),
        [reserved(1, "Add"), reserved(2, "pin")]
    );
    for (source, word) in [
        (
            "here add bump there // there jmp here // bump dat 1",
            "there",
        ),
        ("go jmp go CORESIZE", "CORESIZE"),
    ] {
        let found = errors("94", source);
        let expected = format!("expected an operator, found `{word}`");
        assert!(
            found.len() == 1 && found[0].contains(&expected),
            "{found:?}"
        );
    }
    let typo = &assemble("94", "loop dat 1 // jpm loop").unwrap().warnings[0];
    assert_eq!(typo.extent().unwrap().columns, 1..4);
    assert_eq!(typo.help(), Some("did you mean `JMP`?"));
}

#[test]
fn what_pmars_would_read_otherwise_is_noted() {
    let departures = |source: &[u8]| {
        let loader = Loader::Mars(Assembler::new(Rules::default()));
        let found = loader.assemble(source).unwrap().departures;
        found.iter().map(Diagnostic::to_string).collect::<Vec<_>>()
    };
    let comment = |length: usize| format!("dat 0\n{}\n", ";".repeat(length));
    let reused = |times: usize| "aa dat 1\n".repeat(1 + times);
    let (longest, too_long) = (comment(255), comment(256));
    let (eight_warnings, nine_warnings) = (reused(8), reused(9));
    let unlike: [(&[u8], &str); 16] = [
        (b"\xef\xbb\xbfdat 0", "as it was saved"),
        (b"\xff\xfed\0a\0t\0 \x000\0", "as it was saved"),
        (b"dat 0\rdat 1\r", "as it was saved"),
        (b"dat 0\n\rdat 1\n\r", "as it was saved"),
        (b"dat 0\n\x1a", "as it was saved"),
        (b"dat\xa00", "line 1, column 1: pMARS refuses the no-break"),
        (too_long.as_bytes(), "line 2, column 1: pMARS hangs"),
        (
            b"a1 a2 a3 a4\na5 a6 a7 a8 dat 0",
            "line 2, column 10: pMARS refuses more than 7",
        ),
        (nine_warnings.as_bytes(), "more than 8 warnings"),
        (
            b";assert CORESIZE=8000\ndat 0",
            "line 1, column 17: pMARS takes a single `=`",
        ),
        (b"dat 1+1*2==3", "pMARS refuses `==`"),
        (b"dat 1<2-1*2<1", "chain of comparisons"),
        (b"for 65535\nrof\ndat 0", "more than 65534 times"),
        (
            b"op equ djn.f\nsp op sp, <5",
            "line 1, column 12: pMARS may append",
        ),
        (b"jmp 0\ndat#7", "line 2, column 5: pMARS may append"),
        (b"jmp 0\ndat#7;why", "line 2, column 5: pMARS may append"),
    ];
    for (source, expected) in unlike {
        let found = departures(source);
        assert!(
            found.len() == 1 && found[0].contains(expected),
            "{expected}: {found:?}"
        );
    }
    // pMARS fails this assertion under every core size.
    assert!(assemble("nano", ";assert CORESIZE=8000 // dat 1").is_err());
    let alike: [&[u8]; 10] = [
        b"\xef\xbb\xbf;why\n;redcode\ndat 0",
        b"dat 0\r\nend\r\n\x1a",
        b"dat 0 ; caf\xe9\xa0noir",
        longest.as_bytes(),
        b"a1 a2 a3 a4 a5 a6 a7 dat 0",
        eight_warnings.as_bytes(),
        b"dat (1+1*2)==3, 2*1+1==3 && 3==1+1*2",
        b"op equ djn.f ; why\nsp op sp, <5",
        b"op equ djn\nsp op.f sp, <5",
        b"dat#7 ",
    ];
    for source in alike {
        assert_eq!(departures(source), [""; 0]);
    }
}

#[test]
fn an_assertion_outranks_the_header_in_asking_for_rules() {
    for (source, asked) in [
        ("dat 0", None),
        (";assert CORESIZE % 4 == 0 // dat 0", None),
        (";assert CORESIZE == 8001 // dat 0", None),
        (";redcode-94 // dat 0", Some("94")),
        (";assert (CORESIZE == 8000) // dat 0", Some("94")),
        (";REDCODE-Nano verbose // dat 0", Some("nano")),
        (";redcode-nano // for 9 // dat 0 // rof", Some("nano")),
        (";redcode-nano // dat typo", Some("nano")),
        (
            ";redcode-94x // ;assert CORESIZE == 800 // dat 0",
            Some("tiny"),
        ),
        (
            ";redcode-nano // ;assert CORESIZE == 8000 // dat 0",
            Some("94"),
        ),
        (
            ";redcode-lp // ;assert CORESIZE == 8000 // dat 0",
            Some("lp"),
        ),
        (";assert MAXPROCESSES == 8 // dat 0", Some("lp")),
        (";assert CORESIZE == 8192 // mov.i 0, 1", Some("94t")),
        (";redcode-94nop // ldp 0, 1", None),
    ] {
        let text = source.replace(" // ", "\n");
        let found = Assembler::new(Rules::default())
            .preset_asked_by(text.as_bytes(), |name| Rules::preset(name).ok());
        assert_eq!(found, asked, "{source}");
    }
}
