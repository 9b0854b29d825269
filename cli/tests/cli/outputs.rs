//! Where `--html`, `tune -o` and `asm -o` write.

use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};

use crate::sandbox::Sandbox;

const PAGE: &str = "ferromars tournament --rules nano --html";
const TUNE: &str = "ferromars tune tiny/tack.red --vary step=8..16:8 --rules tiny --rounds 2 -o";

#[test]
fn an_open_descriptor_is_written_through() {
    let sandbox = Sandbox::new();
    symlink("/dev/stdout", sandbox.path("link")).unwrap();
    for (command, written, printed) in [(PAGE, "</html>", "Win%"), (TUNE, ";name Tack", "Best:")] {
        for line in [
            "echo keep >log; COMMAND /dev/stdout >>log",
            "{ echo keep; COMMAND /dev/fd/1; } >log",
            "{ echo keep; COMMAND link; } >log",
            "{ echo keep; COMMAND /dev/fd/7 7>&1; } >log",
            "{ echo keep; COMMAND /dev/stderr 2>&1; } >log",
            "echo keep >log; COMMAND log >>log",
            "{ echo keep; COMMAND /dev/stdout; } | cat >log",
        ] {
            assert!(
                sandbox
                    .shell(&line.replace("COMMAND", command))
                    .status
                    .success(),
                "{line}"
            );
            let log = String::from_utf8(sandbox.read("log")).unwrap();
            let after = log.split_once(written).unwrap_or_default().1;
            assert!(
                log.starts_with("keep\n") && after.contains(printed),
                "{line}: {log}"
            );
        }
    }
    let output = sandbox.shell("ferromars tournament --rules nano --db /dev/stdout >log");
    assert!(!output.status.success() && sandbox.read("log").is_empty());
}

#[test]
fn a_read_only_file_is_refused() {
    let sandbox = Sandbox::new();
    sandbox.write("kept", "mine");
    fs::set_permissions(sandbox.path("kept"), fs::Permissions::from_mode(0o444)).unwrap();
    for command in [PAGE, TUNE, "ferromars asm loop.red -o"] {
        let arguments = command.replace("ferromars ", "") + " kept";
        sandbox.fails(&arguments, 1, &["cannot write kept", "read-only"]);
        assert_eq!(sandbox.read("kept"), b"mine");
    }
}

#[test]
fn a_link_stays_a_link_even_if_it_leads_nowhere_yet() {
    let sandbox = Sandbox::new();
    symlink("nano/page.html", sandbox.path("link")).unwrap();
    assert!(sandbox.shell(&format!("{PAGE} link")).status.success());
    assert!(
        sandbox.path("link").is_symlink() && sandbox.read("nano/page.html").ends_with(b"</html>")
    );
}
