//! What a keeper does to hills that are being served.

use std::path::Path;

use ferromars_league::hill::Policy;
use ferromars_league::live::{self, Registry};

use crate::harness::{Hills, column, found, keeper, lock, submit, warrior};

#[test]
fn the_keeper_s_changes_show_at_once() {
    let hills = Hills::new(&["nano", "tiny"]);
    let server = hills.serve("nano tiny");
    let [nano, tiny] = ["nano", "tiny"].map(|name| hills.path(name));
    submit(&nano, "old.red", &warrior(1), Some("north"));
    assert_eq!(server.client.members("warrior"), ["W1"]);

    // Any of a server's hills leads to its players.
    let token = Registry::of_hill(&tiny)
        .unwrap()
        .invite("North", None)
        .unwrap()
        .token;
    let north = server.client.of(&token.unwrap());
    north.play("?hill=nano", warrior(2));
    north.play("?hill=tiny", warrior(2));
    live::rename(keeper(&tiny), "NORTH", "Pole").unwrap();
    assert_eq!(north.members("player"), ["Pole", "Pole"]);
    let own = north.get("/api/me").json();
    assert!(own["name"] == "Pole" && own["hills"][1]["warriors"][0]["player"] == "Pole");
    assert_eq!(
        north.get("/api/hills/nano/warriors/1").json()["source"],
        warrior(1)
    );

    keeper(&nano).undo().unwrap();
    assert_eq!(north.members("warrior"), ["W1"]);
    Registry::of_hill(&nano).unwrap().revoke("pole").unwrap();
    north.get("/api/me").fails(401, "bad_token");
}

#[test]
fn a_limit_that_the_keeper_chose_stays() {
    let hills = Hills::new(&["nano"]);
    let per_player = Some(0);
    found(
        &hills.path("free"),
        "nano",
        Policy {
            per_player,
            ..Policy::default()
        },
    );
    let server = hills.serve("nano free");
    assert_eq!(
        column(
            &server.client.get("/api/hills").json()["items"],
            "per_player"
        ),
        ["3", "null"]
    );
}

#[test]
fn a_server_does_not_start_where_it_could_lose_or_leak_anything() {
    let hills = Hills::new(&["nano", "tiny", "94"]);
    let token = hills.invite("North");
    let server = hills.serve("nano tiny");
    assert!(
        hills
            .refusal("tiny")
            .contains("tiny is being served already")
    );
    let held = lock(&hills.path("tiny"));
    assert_eq!(
        server
            .client
            .of(&token)
            .enter("?hill=tiny", warrior(1))
            .status,
        202
    );
    drop((server, held));

    Registry::of_hill(&hills.path("94")).unwrap();
    std::fs::write(hills.path("index.html"), "").unwrap();
    for (arguments, cause) in [
        ("tiny", "serve the two together"),
        ("nano 94", "each have players of their own"),
        ("nano nano", "another hill is called `nano`"),
        ("nowhere", "nowhere is not a hill"),
        ("nano --page .", "the hill nano is in it"),
        ("nano --page tiny", "it has no index.html"),
    ] {
        assert!(hills.refusal(arguments).contains(cause), "{arguments}");
    }
    drop(hills.serve("nano"));
    assert!(
        hills
            .log()
            .contains("challenges are waiting for a hill `tiny`")
    );

    std::fs::write(
        hills.path("94/server.db"),
        "These are notes, and no database.",
    )
    .unwrap();
    assert!(
        hills
            .refusal("94")
            .contains("server.db: file is not a database")
    );
}

#[test]
fn a_stored_server_opens_whole_and_plays_its_queue() {
    let hills = Hills::new(&[]);
    let fixture = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures/server-v1");
    let stored = ferromars_asm::files::survey(&fixture);
    for file in [stored.warriors, stored.others].concat() {
        let copy = hills
            .path("nano")
            .join(file.strip_prefix(&fixture).unwrap());
        std::fs::create_dir_all(copy.parent().unwrap()).unwrap();
        std::fs::copy(file, copy).unwrap();
    }
    let token = std::fs::read_to_string(hills.path("nano/token")).unwrap();
    let held = lock(&hills.path("nano"));
    let server = hills.serve("nano");
    let north = server.client.of(token.trim());

    let own = north.get("/api/me/challenges").json()["items"].take();
    assert_eq!(column(&own, "state"), ["queued", "refused", "played"]);
    assert_eq!(own[1]["details"]["refusal"]["diagnostics"][0]["line"], 1);
    assert_eq!(own[2]["details"]["pushed_off"], "Dud");
    assert_eq!(north.members("warrior"), ["Ember", "Mote"]);
    let hill = north.get("/api/hills/nano").json()["hill"].take();
    assert!(hill["closes"] == "2999-01-01T00:00:00Z" && hill["size"] == 2);

    drop(held);
    let queued = north.get(&format!(
        "/api/challenges/{}",
        own[0]["id"].as_str().unwrap()
    ));
    assert_eq!(north.result(&queued)["state"], "played");
}
