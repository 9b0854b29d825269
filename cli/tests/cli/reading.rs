//! Files as people save them, and files that mean harm.

use crate::sandbox::Sandbox;

/// One text, saved in every way that an editor or a mailer might.
fn as_saved(text: &str) -> Vec<(&'static str, Vec<u8>)> {
    let utf16 =
        |text: &str, bytes: fn(u16) -> [u8; 2]| text.encode_utf16().flat_map(bytes).collect();
    let latin1 = |text: &str| text.chars().map(|character| character as u8).collect();
    let marked = format!("\u{feff}{text}");
    let spaced = text.replace("  ", " \u{a0}");
    vec![
        ("byte-order mark", marked.clone().into()),
        (
            "UTF-16LE",
            utf16(&marked.replace('\n', "\r\n"), u16::to_le_bytes),
        ),
        ("UTF-16BE", utf16(&marked, u16::to_be_bytes)),
        ("UTF-16 with no mark", utf16(text, u16::to_le_bytes)),
        ("Latin-1", latin1(text)),
        ("CRLF", text.replace('\n', "\r\n").into()),
        ("CR", text.replace('\n', "\r").into()),
        ("CR CR LF", text.replace('\n', "\r\r\n").into()),
        ("tabs", text.replace("  ", "\t").into()),
        ("no-break spaces", spaced.clone().into()),
        ("Latin-1 no-break spaces", latin1(&spaced)),
        ("Ctrl-Z", format!("{text}\x1a").into()),
        (
            "Ctrl-Z on the last line",
            format!("{}\x1a\r\n", text.trim_end()).into(),
        ),
        ("no final newline", text.trim_end().into()),
    ]
}

#[test]
fn warriors_are_the_same_however_they_were_saved() {
    let sandbox = Sandbox::new();
    let redcode =
        ";redcode\n;name  Renée\ngo  add  #4,\\\n  3  ; déjà vu\n  mov  2,  @2\n  jmp  go\n";
    let dcorewars =
        "#  name  Renée\ngo:  addi  $1,  $1,  1  # déjà vu\n  sw  $0,  0($1)\n  j  go\n";
    for (text, plain, awkward) in [
        (redcode, "a.red", "Mes guerriers/ÉTÉ 1.RED"),
        (dcorewars, "a.war", "Mes guerriers/ÉTÉ 1.WAR"),
    ] {
        sandbox.write(plain, text);
        let code = |listing: String| {
            listing
                .lines()
                .filter(|line| !line.starts_with(';'))
                .collect::<String>()
        };
        for (form, bytes) in as_saved(text) {
            sandbox.write(awkward, bytes);
            let run = |command: &str| {
                String::from_utf8_lossy(
                    &sandbox
                        .command(command)
                        .arg(awkward)
                        .output()
                        .unwrap()
                        .stdout,
                )
                .into_owned()
            };
            assert_eq!(
                code(run("disasm")),
                code(sandbox.ok(&format!("disasm {plain}"))),
                "{form}"
            );
            assert!(
                run("battle --rounds 1 --cycles 1 --format csv").contains("ÉTÉ 1.")
                    && run("asm").starts_with("Renée by"),
                "{form}"
            );
        }
    }
    sandbox.write("quoted.red", b";name \x93Windows\x94\njmp 0");
    assert_eq!(
        sandbox.json("battle quoted.red")["warriors"][0]["name"],
        "“Windows”"
    );
}

#[test]
fn option_files_are_the_same_however_they_were_saved() {
    let sandbox = Sandbox::new();
    sandbox.write("déjà vu.red", "dat 0");
    for (form, bytes) in as_saved("; réglages\n-bk  -r  7\n\"déjà vu.red\"  loop.red\n") {
        sandbox.write("options", bytes);
        assert_eq!(sandbox.ok("pmars -@ options"), "0 0\n7 0\n", "{form}");
    }
}

#[test]
fn ambiguous_forms_are_explained() {
    let sandbox = Sandbox::new();
    sandbox.write("dash.red", b"jmp \x961");
    sandbox.write("dash.war", "j \u{2212}1");
    sandbox.fails("asm dash.red", 1, &["dash.red:1:5", "plain minus"]);
    sandbox.fails("asm dash.war", 1, &["dash.war:1:3", "plain minus"]);
    sandbox.fails("asm nano/mote.red --rules 94", 1, &["--rules nano"]);
    sandbox.fails(
        "asm 94/foil.red --rules 88",
        1,
        &["ICWS'88 has no", "--rules 94"],
    );
}

#[test]
fn hostile_sources_meet_a_limit() {
    let sandbox = Sandbox::new();
    let chain = |line: &dyn Fn(usize) -> String| (1..300).map(line).collect::<String>();
    let doubling = |join: &str| {
        (1..60)
            .map(|n| format!("e{n} equ e{0}{join}e{0}\n", n - 1))
            .collect::<String>()
    };
    for (source, limit) in [
        (
            "for 65535\nfor 65535\ndat 0\nrof\nrof".into(),
            "expansion takes more",
        ),
        ("for 9999999999\nrof".into(), "expansion takes more"),
        ("i for 9999999\nlabel&i\nrof".into(), "expansion takes more"),
        (
            "for 9999999\norg 1+1+1+1+1+1+1+1\nrof".into(),
            "program grows past",
        ),
        (
            format!("e0 equ 1\n{}dat e59", doubling("+")),
            "statement grows past",
        ),
        (
            format!("dat e59\ne0 equ\n{}", doubling(" ")),
            "expansion takes more",
        ),
        (
            format!("e0 equ\n{}e59", doubling("\nequ ")),
            "expansion takes more",
        ),
        ("mvo mvv mxv jpm\n".repeat(30_000), "expansion takes more"),
        ("again equ again\nagain".into(), "uses itself"),
        (
            format!(
                "dat e299\ne0 equ 1\n{}",
                chain(&|n| format!("e{n} equ e{}\n", n - 1))
            ),
            "EQUs nest deeper",
        ),
        (chain(&|_| "for 1\n".into()), "FOR and EQU nest deeper"),
        (format!("dat {}1", "(".repeat(100_000)), "limit"),
        (
            format!("dat {}1", "-".repeat(9000)),
            "expression nests deeper",
        ),
        (format!("{} dat 0", "x".repeat(300)), "name longer"),
        ("\n".repeat(5 << 20), "larger than the limit"),
    ] {
        sandbox.write("hostile.red", source);
        sandbox.fails("asm hostile.red", 1, &["hostile.red", limit]);
    }
    sandbox.write("long.war", "nop\n".repeat(70_000));
    sandbox.fails("asm long.war", 1, &["long.war:65537:1", "largest memory"]);
}

#[test]
fn settings_that_would_exhaust_memory_are_refused() {
    let sandbox = Sandbox::new();
    for (arguments, code) in [
        (
            "battle loop.red dud.red --processes 2000000000 --cycles 2000000000",
            2,
        ),
        (
            "battle loop.red dud.red loop.red --core-size 16777216 --pspace 16777216",
            2,
        ),
        ("battle loop.red dud.red --rounds 4000000000", 2),
        ("battle rvm/hydra.war --processes 2000000000", 2),
        ("battle loop.red dud.red --rounds 9000000 --detail", 1),
    ] {
        sandbox.fails(arguments, code, &["error"]);
    }
    // A warrior gains at most one process a cycle, so a high limit alone costs nothing.
    sandbox.ok("battle 94/foil.red loop.red --processes 2000000000 --rounds 2");
}

#[cfg(unix)]
#[test]
fn endless_files_and_folders_end() {
    let sandbox = Sandbox::new();
    sandbox.fails("asm /dev/zero", 1, &["larger than the limit"]);
    sandbox.fails("pmars -@ /dev/zero", 2, &["larger than the limit"]);
    for (target, link) in [
        (".", "nano/self"),
        ("../nano", "nano/again"),
        ("/dev/zero", "nano/zero.red"),
        ("gone", "nano/broken.red"),
    ] {
        std::os::unix::fs::symlink(target, sandbox.path(link)).unwrap();
    }
    let report = sandbox.json("tournament nano --rules nano");
    assert_eq!(
        (
            crate::sandbox::list(&report["standings"]).len(),
            &report["skipped"][0]["file"]
        ),
        (4, &"nano/broken.red".into())
    );
}
