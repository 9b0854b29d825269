//! What a player can do.

use std::time::{Duration, SystemTime};

use ferromars_league::hill::Policy;

use crate::harness::{Hills, column, keeper, lock, submit, warrior};

#[test]
fn an_agent_registers_enters_and_reads_its_result() {
    let hills = Hills::new(&["nano"]);
    submit(&hills.path("nano"), "dud.red", ";name Dud\ndat 0", None);
    let server = hills.serve("nano --open-registration");
    let welcome = server.client.register("North");
    assert_eq!(welcome.status, 201);
    let north = server.client.of(welcome.json()["token"].as_str().unwrap());

    let json = north.with("content-type", "application/json");
    let sent = json.enter("", r#"{"source": ";name Duck\njmp 0"}"#);
    assert_eq!(sent.status, 202);
    let played = north.result(&sent);
    assert!(played["rank"] == 1 && played["score"] == 300.0 && played["entered"] == true);
    let against = &played["details"]["match_ups"][0];
    assert!(against["opponent"] == "Dud" && against["wins"] == 20);
    assert_eq!(played["source"], ";name Duck\njmp 0");

    assert_eq!(north.members("player"), ["?Anonymous", "North"]);
    let own = north.get("/api/me").json()["hills"][0].take();
    assert!(
        own["warriors"][0]["number"] == 2 && own["entries_left"] == 19 && own["trials_left"] == 60
    );
    assert_eq!(
        north.get("/api/hills/nano/warriors/2").json()["source"],
        played["source"]
    );
}

#[test]
fn errors_come_back_at_once_with_their_places_and_are_kept() {
    let hills = Hills::new(&["nano"]);
    let token = hills.invite("North");
    let server = hills.serve("nano");
    let north = server.client.of(&token);

    let error = north
        .enter("", "jmp 0\nmov 1, nowhere")
        .fails(422, "bad_source");
    assert!(error["diagnostics"][0]["line"] == 2 && error["diagnostics"][0]["column"] == 8);
    north.enter("", ";name Nothing").fails(422, "bad_source");
    let own = north.get("/api/me/challenges").json();
    assert_eq!(column(&own["items"], "state"), ["refused"; 2]);
    assert_eq!(own["items"][1]["details"]["refusal"], error);
    assert_eq!(north.get("/api/me").json()["hills"][0]["entries_left"], 20);

    // A file as Notepad once saved it.
    let wide = "\u{feff};name Wide\r\njmp 0\r\n"
        .encode_utf16()
        .flat_map(u16::to_le_bytes);
    assert_eq!(north.play("", Vec::from_iter(wide))["warrior"], "Wide");
    north.enter("", "jmp 0").fails(409, "duplicate");
}

#[test]
fn every_failure_has_the_one_shape() {
    let hills = Hills::new(&["nano"]);
    let token = hills.invite("North");
    let server = hills.serve("nano");
    let north = server.client.of(&token);
    north.get("/api/nothing").fails(404, "not_found");
    north.get("/api/hills/tiny").fails(404, "not_found");
    north.get("/api/hills?page=0").fails(400, "bad_request");
    north
        .get("/api/hills/nano/warriors/x")
        .fails(400, "bad_request");
    north
        .send("PUT", "/api/hills", "")
        .fails(405, "bad_request");
    north
        .enter("?tiral=true", "jmp 0")
        .fails(400, "bad_request");
    north
        .with("content-type", "application/json")
        .enter("", "{")
        .fails(400, "bad_request");
    north.register("South").fails(403, "forbidden");
}

#[test]
fn sending_it_again_makes_no_second_entry() {
    let hills = Hills::new(&["nano"]);
    let token = hills.invite("North");
    let server = hills.serve("nano --entries-per-day 2");
    let north = server.client.of(&token);

    let held = lock(&hills.path("nano"));
    let replies = std::thread::scope(|scope| {
        [(); 4]
            .map(|()| scope.spawn(|| north.enter("", warrior(1))))
            .map(|it| it.join().unwrap())
    });
    drop(held);
    assert_eq!(replies.iter().filter(|it| it.status == 202).count(), 1);
    let id = north.result(&replies[0])["id"].take();
    let again = north.enter("", warrior(1));
    assert!(again.status == 200 && again.json()["state"] == "played");
    assert!(
        replies
            .iter()
            .chain([&again])
            .all(|it| it.json()["id"] == id)
    );

    assert_eq!(
        north
            .send("DELETE", "/api/hills/nano/warriors/1", "")
            .status,
        204
    );
    assert!(north.members("warrior").is_empty());
    assert_ne!(north.play("", warrior(1))["id"], id);
    // The quota is spent, but this is no new entry.
    assert_eq!(north.enter("", warrior(1)).status, 200);
    let history = north.get("/api/hills/nano/history").json();
    assert_eq!(
        column(&history["items"], "event")[..3],
        ["challenge", "withdrawn", "challenge"]
    );
}

#[test]
fn players_take_turns() {
    let hills = Hills::new(&["nano"]);
    let tokens = ["North", "South", "West"].map(|name| hills.invite(name));
    let server = hills.serve("nano");
    let players = tokens.map(|token| server.client.of(&token));

    let held = lock(&hills.path("nano"));
    let senders = [0, 0, 0, 0, 0, 1, 1, 2].into_iter().enumerate();
    let sent: Vec<_> = senders
        .map(|(number, player)| players[player].enter("", warrior(number)))
        .collect();
    players[0].enter("", warrior(9)).fails(429, "too_soon");
    let order = ["W0", "W5", "W7", "W1", "W6", "W2", "W3", "W4"];
    assert_eq!(
        column(
            &server.client.get("/api/hills/nano/queue").json()["items"],
            "warrior"
        ),
        order
    );
    assert_eq!(sent[7].json()["position"], 3);

    drop(held);
    players[0].result(&sent[4]);
    let mut history = column(
        &server.client.get("/api/hills/nano/history").json()["items"],
        "warrior",
    );
    history.reverse();
    assert_eq!(history[2..], order);
    // North has had five, and may hold three.
    assert_eq!(
        server.client.members("warrior"),
        ["W2", "W3", "W4", "W5", "W6", "W7"]
    );
}

#[test]
fn the_header_chooses_among_the_hills() {
    let hills = Hills::new(&["nano", "tiny", "rvm"]);
    std::fs::rename(hills.path("tiny"), hills.path("Week 5")).unwrap();
    let token = hills.invite("North");
    let mut command = std::process::Command::new(crate::harness::BINARY);
    command.arg("Week 5");
    let server = hills.serve_by(command, "rvm nano");
    let north = server.client.of(&token);
    for (source, hill) in [
        (";redcode-NANO\njmp 0, 1", "nano"),
        (";redcode-week-5\njmp 0, 2", "week-5"),
        (";redcode-tiny\njmp 0, 3", "week-5"),
        ("# redcode-rvm\n# name Still\nj -1", "rvm"),
    ] {
        let played = north.play("", source);
        assert!(
            played["hill"] == hill && played["entered"] == true,
            "{played}"
        );
    }
    assert_eq!(
        north.get("/api/hills/rvm").json()["standings"][0]["warrior"],
        "Still"
    );
    let error = north.enter("", "jmp 0").fails(422, "wrong_hill");
    assert!(
        error["message"]
            .as_str()
            .unwrap()
            .ends_with("week-5, rvm, nano")
    );
    north
        .enter("?hill=nano", ";redcode-tiny\njmp 0")
        .fails(422, "wrong_hill");
}

#[test]
fn trials_change_nothing_and_have_a_quota_of_their_own() {
    let hills = Hills::new(&["nano"]);
    let token = hills.invite("North");
    let server = hills.serve("nano --entries-per-day 1 --trials-per-day 2");
    let north = server.client.of(&token);
    assert_eq!(north.play("?trial=true", warrior(1))["entered"], true);
    assert_eq!(north.play("", ";test\njmp 0")["trial"], true);
    assert!(north.members("warrior").is_empty());
    let error = north
        .enter("?trial=true", warrior(2))
        .fails(429, "too_soon");
    assert!((86_000..=86_400).contains(&error["retry_after"].as_u64().unwrap()));

    assert_eq!(north.play("", warrior(1))["trial"], false);
    north.enter("", warrior(3)).fails(429, "too_soon");
}

#[test]
fn a_closed_hill_plays_what_it_has_and_takes_no_more() {
    let hills = Hills::new(&["nano"]);
    let token = hills.invite("North");
    let server = hills.serve("nano");
    let held = lock(&hills.path("nano"));
    let sent = server.client.of(&token).enter("", warrior(1));
    drop((server, held));
    let closes = Some(SystemTime::now() - Duration::from_secs(1));
    keeper(&hills.path("nano"))
        .upgrade(|policy| Policy { closes, ..policy })
        .unwrap();

    let server = hills.serve("nano");
    let north = server.client.of(&token);
    assert_eq!(north.result(&sent)["entered"], true);
    assert_eq!(north.enter("", warrior(1)).status, 200);
    north.enter("", warrior(2)).fails(403, "closed");
    north
        .send("DELETE", "/api/hills/nano/warriors/1", "")
        .fails(403, "closed");
}

#[test]
fn lists_come_in_pages() {
    let hills = Hills::new(&["nano"]);
    let state = hills.path("nano/hill.json");
    let mut hill: serde_json::Value =
        serde_json::from_slice(&std::fs::read(&state).unwrap()).unwrap();
    hill["history"] = vec![hill["history"][0].clone(); 119].into();
    std::fs::write(state, hill.to_string()).unwrap();
    let server = hills.serve("nano");
    for (page, length, next) in [(1, 50, Some(2)), (3, 20, None), (u32::MAX, 0, None)] {
        let list = server
            .client
            .get(&format!("/api/hills/nano/history?page={page}"))
            .json();
        assert_eq!(list["total"], 120);
        assert_eq!(
            (
                list["items"].as_array().unwrap().len(),
                list["next_page"].as_u64()
            ),
            (length, next)
        );
    }
}
