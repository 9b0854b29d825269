//! `kill -9` in the middle of a change to a hill.

use std::fs;
use std::process::Stdio;
use std::time::Instant;

use walkdir::WalkDir;

use crate::released::copy_into;
use crate::sandbox::Sandbox;

/// The standings, the site, and the name of every file, once the hill has been looked at.
fn state(sandbox: &Sandbox) -> String {
    let mut state = sandbox.ok("hill show work/hill --format csv");
    for entry in WalkDir::new(sandbox.path("work")).sort_by_file_name() {
        let path = entry.unwrap().into_path();
        state += &format!("{}\n", path.display());
        if path.extension() == Some("html".as_ref()) {
            state += &fs::read_to_string(path).unwrap();
        }
    }
    state
}

/// Kills a command at 50 moments that are spread over its run, each time from the same start.
fn assert_whole_or_not_at_all(sandbox: &Sandbox, command: &str) {
    const KILLS: u32 = 50;
    let reset = || {
        _ = fs::remove_dir_all(sandbox.path("work"));
        copy_into(sandbox, &sandbox.path("start"), "work/");
    };
    reset();
    let old = state(sandbox);
    let start = Instant::now();
    sandbox.ok(command);
    let whole_run = start.elapsed();
    let new = state(sandbox);
    assert_ne!(old, new);
    for moment in 0..KILLS {
        reset();
        let mut command = sandbox.command(command);
        let mut child = command
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .spawn()
            .unwrap();
        std::thread::sleep(whole_run * moment / KILLS);
        child.kill().and_then(|()| child.wait()).unwrap();
        let found = state(sandbox);
        assert!(found == old || found == new, "{found}");
    }
}

#[test]
fn a_submission_and_a_site_happen_whole_or_not_at_all() {
    let sandbox = Sandbox::new();
    sandbox.ok("hill create start/hill nano/grain.red nano/mote.red --rules nano --size 2");
    sandbox.ok("hill publish start/hill start/site");
    assert_whole_or_not_at_all(&sandbox, "hill submit work/hill nano/ember.red");
    sandbox.ok("hill submit start/hill nano/ember.red");
    // On Windows, a site is replaced page by page.
    #[cfg(unix)]
    assert_whole_or_not_at_all(&sandbox, "hill publish work/hill work/site");
}

#[test]
fn an_upgrade_happens_whole_or_not_at_all() {
    let sandbox = Sandbox::new();
    // It plays every placement, so its new seed changes no score.
    sandbox.ok("hill create start/hill nano --rules nano");
    let mut old: serde_json::Value =
        serde_json::from_slice(&sandbox.read("start/hill/hill.json")).unwrap();
    old["format_version"] = 1.into();
    old["seed"] = 5.into();
    sandbox.write("start/hill/hill.json", old.to_string());
    sandbox.ok("hill show start/hill");
    assert_whole_or_not_at_all(&sandbox, "hill upgrade work/hill --self-fights");
}
