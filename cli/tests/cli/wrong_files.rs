//! Files that are not what they seem.

use crate::sandbox::{Sandbox, results};

#[test]
fn lf_cr_ends_a_line() {
    let sandbox = Sandbox::with_cases();
    assert!(sandbox.ok("asm lf-cr.red").contains("3 instructions"));
    for file in ["94/alloy.red", "rvm/worm.war"] {
        let clean = sandbox.ok(&format!("asm {file}"));
        let source = String::from_utf8(sandbox.read(file)).unwrap();
        for mangled in [
            source.replace('\n', "\n\r"),
            source.replacen('\n', "\n\r", 20),
        ] {
            sandbox.write(file, mangled);
            assert_eq!(sandbox.ok(&format!("asm {file}")), clean);
        }
    }
    sandbox.write("stray.red", "jmp 0\ndat 1\rdat 2\ndat 3\n");
    sandbox.fails(
        "asm stray.red",
        0,
        &["stray.red:2", "the rest of it is dropped"],
    );
}

#[test]
fn each_misfit_gets_one_message_that_names_the_cause() {
    let sandbox = Sandbox::with_cases();
    let noise: Vec<_> = (0..999u32)
        .map(|at| (at.wrapping_mul(0x9e37_79b9) >> 24) as u8)
        .collect();
    let mut tar = vec![0; 2048];
    tar[257..262].copy_from_slice(b"ustar");
    tar[512..528].copy_from_slice(b"\n;redcode\njmp 0\n");
    tar[1024..1029].copy_from_slice(b"b.red");
    sandbox.write("all.red", tar);
    sandbox.write("zipped.war", [b"PK\x03\x04", &noise[..]].concat());
    sandbox.write("noise.red", &noise);
    sandbox.write("rich.red", "{\\rtf1\\ansi jmp 0}");
    sandbox.write("page.red", "<!DOCTYPE html>\n<pre>\njmp 0\n</pre>");
    sandbox.write("fenced.red", "```redcode\njmp 0\n```\n");
    sandbox.write("quoted.war", "> j 0\n> hlt\n");
    sandbox.write("labels.red", "again dat 0\n".repeat(20_000));
    sandbox.write("empty.war", "# nothing yet\n");
    sandbox.fails(
        "asm rvm/worm.war -o image.war",
        0,
        &["only under the extension .dcw"],
    );
    sandbox.fails(
        "asm rvm/worm.war -o image.bin",
        0,
        &["only under the extension .dcw"],
    );
    sandbox.fails(
        "asm dud.red -o redcode.dcw",
        0,
        &["only under the extension .rci"],
    );
    for (file, cause) in [
        ("all.red", ".tar archive"),
        ("zipped.war", ".zip archive"),
        ("noise.red", "binary file"),
        ("rich.red", ".rtf document"),
        ("page.red", ".html document"),
        ("fenced.red", "Markdown fence"),
        ("fenced.war", "Markdown fence"),
        ("quoted.red", "as in an e-mail"),
        ("quoted.war", "as in an e-mail"),
        ("image.war", "extension .dcw"),
        ("image.bin", "extension .dcw"),
        ("redcode.dcw", "extension .rci"),
        ("labels.red", "reuse a label"),
        ("empty.war", "no instructions"),
        ("no-code.red", "no instructions"),
    ] {
        let said = sandbox.said(&format!("asm --check {file}"));
        let messages = said
            .lines()
            .filter(|line| line.starts_with("error") || line.starts_with("warning"));
        // The second counts the files.
        assert_eq!(messages.count(), 2, "{said}");
        assert!(said.contains(file) && said.contains(cause), "{said}");
    }
}

#[test]
fn a_lone_program_that_halts_has_lost() {
    let sandbox = Sandbox::new();
    sandbox.write("halt.war", "hlt");
    sandbox.write("spin.war", "j -1");
    for options in ["", "--detail", "--rvms 2"] {
        let play = |file| sandbox.json(&format!("battle {file} --rounds 3 --cycles 9 {options}"));
        assert_eq!(results(&play("halt.war")["warriors"][0]), [0, 0, 3]);
        assert_eq!(results(&play("spin.war")["warriors"][0]), [3, 0, 0]);
    }
}
