//! What a hill's entrants must not learn, or hold up.

use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::process::Stdio;

use crate::sandbox::{Sandbox, list, results};

const SEED: &str = "4503599627370123";

fn hill() -> Sandbox {
    let sandbox = Sandbox::with_cases();
    sandbox.ok(&format!("hill create hill duck.red loop.red --seed {SEED}"));
    sandbox
}

#[test]
fn a_probe_learns_nothing_of_the_next_challenger_s_placements() {
    let sandbox = hill();
    let probe = String::from_utf8(sandbox.read("probe.red")).unwrap();
    let mut readings = Vec::new();
    for mark in 1..=6 {
        // Each plays as the others do, so with the same placements and seat it reads the same.
        sandbox.write(
            "next.red",
            probe.replace("lo   dat 0, 0", &format!("lo dat {mark}, 0")),
        );
        let report = sandbox.json("hill submit hill next.red --dry-run");
        assert!(!report.to_string().contains("seed"));
        let own = list(&report["standings"])
            .iter()
            .find(|row| row["name"] == "Probe");
        readings.push(results(own.unwrap()));
    }
    readings.sort_unstable();
    readings.dedup();
    assert_eq!(readings.len(), 6);
}

#[test]
fn a_trial_tells_nothing_of_the_luck_of_a_real_challenge() {
    let sandbox = hill();
    let probe = |options: &str| {
        let report = sandbox.json(&format!("hill submit hill probe.red {options}"));
        let own = list(&report["standings"])
            .iter()
            .find(|row| row["name"] == "Probe");
        results(own.unwrap())
    };
    let tried = probe("--dry-run");
    assert_ne!(probe(""), tried);
    sandbox.ok("hill remove hill Probe");
    assert_eq!(probe("--dry-run"), tried);
}

#[test]
fn a_hill_is_closed_to_other_users_but_may_be_opened_to_a_group() {
    let sandbox = hill();
    let mode = || {
        sandbox
            .path("hill")
            .metadata()
            .unwrap()
            .permissions()
            .mode()
            & 0o777
    };
    assert_eq!(mode(), 0o700);
    for (given, left) in [("755", 0o700), ("750", 0o750)] {
        sandbox.shell(&format!("chmod {given} hill"));
        sandbox.ok("hill upgrade hill");
        assert_eq!(mode(), left);
    }
}

#[test]
fn no_page_has_an_address_or_the_mail_that_a_warrior_came_in() {
    let sandbox = hill();
    let warrior = ";redcode-94\n;name Mailed\n;author North <north@example.org>\n\
                   ;strategy Write to help@example.org.\nmov.i 0,@1 ; or north@example.org\nend";
    let mail =
        format!("Received: from secret-host\nSubject: entry\n\n{warrior}\n-- \nsecret-phone\n");
    sandbox.write("north@example.org.red", mail);
    sandbox.ok("hill submit hill north@example.org.red");
    sandbox.ok("hill submit hill dud.red --player south@example.org");
    sandbox.ok("hill publish hill site --sources --page play/");
    sandbox.ok("hill show hill --html site/show.html");
    assert_eq!(
        sandbox.shell("grep -rlE 'example.org|secret-' site").stdout,
        b""
    );
    let page = String::from_utf8(sandbox.read("site/warriors/3.html")).unwrap();
    assert!(page.contains(";author North\n") && page.contains("mov.i 0,@1 ; or north@…\nend\n"));
    let (_, link) = page.split_once("play/#").unwrap();
    let scene = ferromars_debugger::Scene::from_fragment(link.split_once('"').unwrap().0).unwrap();
    let sent = format!("{scene:?}");
    assert!(sent.contains("Mailed") && !sent.contains("example.org") && !sent.contains("secret-"));
}

#[test]
fn only_a_private_file_has_the_seed_and_the_hill_shows_without_it() {
    let sandbox = hill();
    sandbox.ok("hill submit hill dud.red");
    let shown = sandbox.ok("hill publish hill site --sources");
    let output = sandbox.shell(&format!("grep -rl {SEED} hill site"));
    assert_eq!(output.stdout, b"hill/seed\n");
    assert_eq!(
        sandbox
            .path("hill/seed")
            .metadata()
            .unwrap()
            .permissions()
            .mode()
            & 0o777,
        0o600
    );

    // This is how another user finds it.
    fs::remove_file(sandbox.path("hill/seed")).unwrap();
    sandbox.shell("chmod -R a-w hill");
    let output = sandbox.run("hill show hill");
    assert!(output.stdout == shown.as_bytes() && output.stderr.starts_with(b"played 0 matches"));
    sandbox.shell("chmod -R u+w hill");
    sandbox.fails("hill submit hill probe.red", 1, &["cannot read hill/seed"]);
    fs::remove_file(sandbox.path("hill/results.db")).unwrap();
    sandbox.fails("hill show hill", 1, &["without reading its file `seed`"]);
}

#[test]
fn a_link_into_a_hill_is_refused_unread() {
    let sandbox = hill();
    sandbox.write(
        "old/hill.json",
        include_bytes!("../fixtures/hill-v1/hill.json"),
    );
    sandbox.write("older/hill.json", sandbox.read("old/hill.json"));
    sandbox.ok("hill show old");
    symlink("hill/seed", sandbox.path("soft.red")).unwrap();
    fs::hard_link(sandbox.path("hill/seed"), sandbox.path("hard.red")).unwrap();
    symlink("older/hill.json", sandbox.path("other.red")).unwrap();
    symlink("hill/warriors/1/duck.red", sandbox.path("member.red")).unwrap();
    for arguments in [
        "hill soft.red",
        "hill hard.red",
        "hill other.red",
        "old other.red",
        "hill member.red",
    ] {
        let said = sandbox.said(&format!("hill submit {arguments}"));
        assert!(
            said.contains("a hill's own files") && said.lines().count() == 1,
            "{said}"
        );
    }
}

#[test]
fn a_slow_submission_holds_up_no_other() {
    let sandbox = hill();
    sandbox.shell("mkfifo slow.red");
    let mut command = sandbox.command("hill submit hill slow.red");
    let mut slow = command
        .stdout(Stdio::null())
        .stderr(Stdio::null())
        .spawn()
        .unwrap();
    // This opens once the submission is being read.
    let mut pipe = fs::File::options()
        .write(true)
        .open(sandbox.path("slow.red"))
        .unwrap();
    assert!(
        fs::File::open(sandbox.path("hill/lock"))
            .unwrap()
            .try_lock()
            .is_ok()
    );
    sandbox.ok("hill submit hill dud.red");
    std::io::Write::write_all(&mut pipe, b"mov 0, 1").unwrap();
    drop(pipe);
    assert!(slow.wait().unwrap().success());
    assert_eq!(list(&sandbox.json("hill show hill")["standings"]).len(), 4);
}
