//! `kill -9` and a full disk, while players keep sending.
//!
//! `FERROMARS_CHALLENGES` says how many they send. Writes are made to fail by a limit on the size of
//! files, unless `FERROMARS_SMALL_DISK` names a folder on a file system that may really be filled.

use std::collections::HashMap;
use std::io::Write;
use std::path::Path;
use std::process::Command;
use std::sync::{Mutex, RwLock};
use std::time::Duration;

use ferromars_league::hill::Policy;
use rustix::process::{Pid, Resource, Rlimit, prlimit};
use serde_json::Value;

use crate::harness::{BINARY, Client, Hills, Server, eventually, found, keeper, submit, warrior};

const PLAYERS: usize = 50;
const KILLS: usize = 20;

fn start(hills: &Hills) -> Server {
    // A process that writes past its limit is killed, unless it ignores this signal.
    let mut shell = Command::new("sh");
    shell.args(["-c", "trap '' XFSZ; exec \"$0\" \"$@\"", BINARY]);
    hills.serve_by(shell, "nano --entries-per-day 1000")
}

fn set_full(hills: &Hills, server: &Server, is_full: bool) {
    if std::env::var_os("FERROMARS_SMALL_DISK").is_none() {
        let limit = Rlimit {
            current: is_full.then_some(0),
            maximum: None,
        };
        prlimit(
            Some(Pid::from_child(&server.process)),
            Resource::Fsize,
            limit,
        )
        .unwrap();
    } else if is_full {
        let mut ballast = std::fs::File::options()
            .create(true)
            .append(true)
            .open(hills.path("ballast"))
            .unwrap();
        while ballast.write_all(&[0; 4096]).is_ok() {}
    } else {
        std::fs::remove_file(hills.path("ballast")).unwrap();
    }
}

/// Sends a source until it is acknowledged, and gives its id. Each reply's status goes into `statuses`.
fn insist(
    server: &RwLock<Client>,
    token: &str,
    source: &str,
    statuses: &Mutex<Vec<u16>>,
) -> String {
    eventually(|| {
        let client = server.read().unwrap().of(token);
        let reply = client
            .attempt("POST", "/api/challenges", source.as_bytes())
            .ok()?;
        statuses.lock().unwrap().push(reply.status);
        assert!(
            [200, 202, 429, 503].contains(&reply.status),
            "{}",
            reply.text
        );
        let id = reply.json()["id"].as_str().map(String::from);
        id.or_else(|| {
            std::thread::sleep(Duration::from_millis(200));
            None
        })
    })
}

/// The standings, and the history without its dates and ids.
fn outcome(hill: &Path) -> (Value, Vec<String>) {
    let (folder, opened) = keeper(hill).open().unwrap();
    let standings = keeper(hill).standings(&folder, &opened).unwrap().standings;
    let challenges = opened.history().iter().filter(|it| it.event == "challenge");
    let words =
        challenges.map(|it| format!("{:?} {:?} {}", it.warrior, it.score, it.outcome_in_full()));
    (serde_json::to_value(standings).unwrap(), words.collect())
}

#[test]
fn every_acknowledged_challenge_is_played_once() {
    let count = std::env::var("FERROMARS_CHALLENGES").map_or(200, |it| it.parse().unwrap());
    let disk = std::env::var_os("FERROMARS_SMALL_DISK").map_or(std::env::temp_dir(), Into::into);
    let hills = Hills(tempfile::tempdir_in(disk).unwrap());
    let policy = Policy {
        per_player: Some(3),
        ..Policy::default()
    };
    found(&hills.path("nano"), "nano", policy.clone());
    let name = |player: usize| format!("Player {player}");
    let tokens: Vec<_> = (0..PLAYERS)
        .map(|player| hills.invite(&name(player)))
        .collect();

    let mut server = start(&hills);
    let current = RwLock::new(server.client.clone());
    let acknowledged = Mutex::new(HashMap::new());
    let statuses = Mutex::new(Vec::new());
    let played = || {
        keeper(&hills.path("nano"))
            .open()
            .unwrap()
            .1
            .history()
            .len()
            - 1
    };
    // Players send only so far ahead, so that the kills meet requests as well as matches.
    let allowed = Mutex::new(0);
    let server = std::thread::scope(|scope| {
        for (player, token) in tokens.iter().enumerate() {
            let (current, acknowledged, statuses, allowed) =
                (&current, &acknowledged, &statuses, &allowed);
            scope.spawn(move || {
                for number in (player..count).step_by(PLAYERS) {
                    eventually(|| (number < *allowed.lock().unwrap()).then_some(()));
                    let id = insist(current, token, &warrior(number), statuses);
                    assert_eq!(acknowledged.lock().unwrap().insert(id, number), None);
                }
            });
        }
        let stretch = count / (KILLS + 2);
        for kill in 0..KILLS {
            *allowed.lock().unwrap() = (kill + 1) * stretch;
            eventually(|| (played() > kill * stretch).then_some(()));
            *allowed.lock().unwrap() += stretch;
            std::thread::sleep(Duration::from_millis(kill as u64));
            drop(server);
            server = start(&hills);
            *current.write().unwrap() = server.client.clone();
        }

        set_full(&hills, &server, true);
        *allowed.lock().unwrap() = count;
        eventually(|| {
            set_full(&hills, &server, true);
            statuses.lock().unwrap().contains(&503).then_some(())
        });
        assert_eq!(server.client.get("/api/hills/nano").status, 200);
        set_full(&hills, &server, false);
        server
    });
    eventually(|| (server.client.get("/api/hills/nano/queue").json()["total"] == 0).then_some(()));

    let mut acknowledged = acknowledged.into_inner().unwrap();
    assert_eq!(acknowledged.len(), count);
    let by_hand = Hills::new(&[]);
    found(&by_hand.path("nano"), "nano", policy);
    let (_, hill) = keeper(&hills.path("nano")).open().unwrap();
    for event in &hill.history()[1..] {
        let id = event.challenge.as_ref().unwrap();
        let number = acknowledged
            .remove(id)
            .expect("it was acknowledged, and is here once");
        let player = number % PLAYERS;
        submit(
            &by_hand.path("nano"),
            "warrior.red",
            &warrior(number),
            Some(&name(player)),
        );

        let told = server
            .client
            .of(&tokens[player])
            .get(&format!("/api/challenges/{id}"))
            .json();
        assert_eq!(told["rank"], event.rank.unwrap());
        let met = told["details"]["match_ups"].as_array().unwrap().len();
        assert!(met + 1 >= event.rank.unwrap(), "{told}");
    }
    assert!(acknowledged.is_empty());
    assert_eq!(outcome(&hills.path("nano")), outcome(&by_hand.path("nano")));
}

/// No kill is sure to fall between the saving of the hill and the marking of its challenge.
#[test]
fn a_challenge_that_is_in_the_history_is_not_played_again() {
    let hills = Hills::new(&["nano"]);
    let token = hills.invite("North");
    let server = hills.serve("nano");
    let held = crate::harness::lock(&hills.path("nano"));
    let sent = server.client.of(&token).enter("", warrior(1));
    std::fs::copy(hills.path("nano/server.db"), hills.path("backup")).unwrap();
    drop(held);
    server.client.of(&token).result(&sent);
    keeper(&hills.path("nano")).remove("W1").unwrap();
    drop(server);

    std::fs::copy(hills.path("backup"), hills.path("nano/server.db")).unwrap();
    let server = hills.serve("nano");
    let result = server.client.of(&token).result(&sent);
    assert!(result["state"] == "played" && result["rank"] == 1);
    assert!(server.client.members("warrior").is_empty());
}
