//! `pmars`. Expected output is pMARS 0.9.4's.

use std::env::consts::EXE_EXTENSION;

use crate::sandbox::{BINARY, Sandbox};

#[test]
fn results_in_each_form() {
    let sandbox = Sandbox::new();
    for (arguments, expected) in [
        (
            "-b -r 3 dud.red loop.red",
            "Dud by Bob scores 0\nLoop by Ann scores 9\nResults: 0 3 0\n",
        ),
        (
            "dud.red -bo loop.red -r3",
            "Loop by Ann scores 9\nDud by Bob scores 0\nResults: 3 0 0\n",
        ),
        ("-bkor 3 dud.red loop.red", "0 0\n3 0\n"),
        (
            "-bk -r 3 dud.red loop.red loop.red",
            "0 0 0 0 3\n12 0 3 0 0\n12 0 3 0 0\n",
        ),
        ("-bk -r 3 dud.red", "0 3 0\n"),
        (
            "-b -k -k -= 7*W-S loop.red $ ignored",
            "Loop by Ann scores 6\n",
        ),
        ("-b -r 0 loop.red", ""),
        ("-bk -P -s 80 -l 5 dud.red loop.red", "0 0\n142 0\n"),
    ] {
        assert_eq!(
            sandbox.ok(&format!("pmars {arguments}")),
            expected,
            "{arguments}"
        );
    }
}

#[test]
fn listings() {
    let sandbox = Sandbox::new();
    sandbox.write("two.red", b";author Ren\xe9e\ndat #1\ngo jmp -1\nend go");
    let code = "       DAT.F  #     0, #     1     \nSTART  JMP.B  $    -1, $     0     \n";
    let heading = b"Program \"Unknown\" (length 2) by \"Ren\xe9e\"\n\n       ORG      START\n";
    assert_eq!(
        sandbox.run("pmars -r 0 two.red").stdout,
        [heading, code.as_bytes(), b"\n"].concat()
    );
    let old = "       DAT    #     0, #     1     \n       JMP    $    -1, $     0     \n       END      START\n";
    assert_eq!(
        sandbox.ok("pmars -8A two.red"),
        format!("       ORG          1\n{old}       END\n")
    );
}

#[test]
fn option_files_and_standard_input() {
    let sandbox = Sandbox::new();
    sandbox.write("inner.opt", "-b ; brief -z\n-= \"S + 1\"\n");
    let input = [
        &b"-@ inner.opt -r 2 2- $\n"[..],
        &sandbox.read("loop.red"),
        &sandbox.read("dud.red"),
    ]
    .concat();
    let run = assert_cmd::Command::from_std(sandbox.command("pmars -@ -"))
        .write_stdin(input)
        .assert();
    run.success()
        .stdout("Loop by Ann scores 4\nDud by Bob scores 0\nResults: 2 0 0\n");
    sandbox.write("self.opt", "-@ self.opt");
    sandbox.fails("pmars -@ self.opt", 2, &["include itself"]);
}

#[test]
fn exit_codes() {
    let sandbox = Sandbox::new();
    sandbox.write("pinned.red", "pin 1\njmp 0");
    for (arguments, code, cause) in [
        ("-r 1k", 2, "plain digits"),
        ("-F 99", 2, "seed"),
        ("-F 100 -f", 2, "together"),
        ("-= 1/0", 2, "formula"),
        ("-l 1001", 2, "from 1 to 1000"),
        ("-d 99", 2, "less than the length limit"),
        ("-v 000", 0, ""),
        ("-v 834", 2, "ferromars watch"),
        ("-display :0", 2, "ferromars watch"),
        ("gone.red", 3, "gone.red"),
        ("-r 5 -Q 2", 15, ""),
        ("-o -Q 101", 2, ""),
        ("-Q 3", 255, ""),
        ("-Q 1000", 94, ""),
        ("-Q 1001", 0, ""),
        ("-Q 1002", 172, ""),
        ("-Q 1003", 4, ""),
        ("-Q 1004", 255, ""),
        ("-Q 2000", 1, ""),
        ("-Q 2000 pinned.red pinned.red pinned.red", 3, ""),
    ] {
        sandbox.fails(
            &format!("pmars dud.red loop.red {arguments}"),
            code,
            &[cause],
        );
    }
}

#[test]
fn a_text_seed_is_repeatable() {
    let sandbox = Sandbox::new();
    let run = |seed: &str| {
        sandbox.ok(&format!(
            "pmars -bk -r 300 -s 800 -l 20 -c 2000 -F {seed} tiny/tack.red tiny/kiln.red"
        ))
    };
    assert_eq!(run("apple"), run("apple"));
    assert_ne!(run("apple"), run("pear"));
}

#[test]
fn the_binary_answers_to_pmars_s_names() {
    let sandbox = Sandbox::new();
    for name in ["pmars", "pmars-server", "pmarsv", "PMARS"] {
        let path = sandbox.path(name);
        let path = path.with_extension(if name == "PMARS" {
            "EXE"
        } else {
            EXE_EXTENSION
        });
        #[cfg(unix)]
        std::os::unix::fs::symlink(BINARY, &path).unwrap();
        #[cfg(windows)]
        std::fs::copy(BINARY, &path).unwrap();
        assert_cmd::Command::new(path)
            .arg("-bk")
            .arg(sandbox.path("loop.red"))
            .assert()
            .success()
            .stdout("0 1 0\n");
    }
}

#[test]
fn diagnostics_start_as_validators_expect() {
    let sandbox = Sandbox::with_cases();
    assert_eq!(
        sandbox.said("pmars -b one-operand.red"),
        "Error in line 3: 'mov 0'\n        one-operand.red: line 3, column 1: MOV needs two operands; \
         separate them with a comma\nNumber of errors: 1\n\n"
    );
    sandbox.write("twice.red", "aa dat 1\naa dat 2");
    sandbox.write("long.red", "dat 0\n".repeat(101));
    for (file, start) in [
        ("no-code.red", "Warning:\n        No instructions\n"),
        ("twice.red", "Warning in line 2: 'aa dat 2'\n"),
        (
            "gone.red",
            "Error:\n        Unable to open file 'gone.red'\n",
        ),
        ("long.red", "Error in line 101"),
    ] {
        let said = sandbox.said(&format!("pmars -b {file}"));
        assert!(said.starts_with(start), "{said}");
    }
}

#[test]
fn it_warns_only_where_pmars_does() {
    let sandbox = Sandbox::with_cases();
    for quiet in ["register.red", "spare-part.red", "glued.red", "-e loop.red"] {
        assert_eq!(sandbox.said(&format!("pmars -b {quiet}")), "", "{quiet}");
    }
    for (source, warnings) in [
        ("dat 1 2", 0),
        ("jpm start\ndat 0", 0),
        ("dat 0\naa\nkk equ 5\ndat aa", 0),
        ("dat 0\nfor 0\ndat 0", 0),
        ("dat #, 1", 0),
        ("dat 99999999999999999999/9223372036854775807", 0),
        ("dat 0\rdat 1\ndat 2\ndat 3", 0),
        ("equ 5\ndat q", 1),
        ("dat 0\nfoo", 1),
        ("for 2\ndat 0", 1),
        ("org 5\ndat 0", 1),
        ("org 1\ndat 0\ndat 0\ndat 0\nend 2", 1),
        ("dat 9223372036854775807+9223372036854775807+2", 1),
        (";assert foo\ndat 0", 1),
    ] {
        sandbox.write("case.red", source);
        let said = sandbox.said("pmars -b case.red");
        assert_eq!(
            said.matches("Warning").count(),
            warnings,
            "{source}: {said}"
        );
        assert_eq!(said.is_empty(), warnings == 0, "{source}: {said}");
    }
}

#[test]
fn clients_can_tell_which_pmars_it_stands_for() {
    let sandbox = Sandbox::new();
    let first_lines = [
        sandbox.ok("pmars --version"),
        sandbox.ok("pmars --help"),
        sandbox.said("pmars"),
        sandbox.said("pmars -r x"),
    ];
    for text in first_lines {
        assert!(
            text.starts_with("pMARS v0.9.4 compatible: ferromars 0."),
            "{text}"
        );
    }
    let asked = sandbox.run("pmars -Q 1000");
    assert_eq!(asked.status.code(), Some(94));
    assert!(asked.stdout.is_empty() && asked.stderr.is_empty());
    sandbox.fails("pmars -Q 1", 2, &["no warrior is given"]);
}
