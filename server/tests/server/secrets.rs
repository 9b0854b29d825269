//! What no route may give away, or do for the wrong person.

use ferromars_league::live::Registry;
use serde_json::Value;

use crate::harness::{Client, Hills, Reply, SEED, Server, lock, submit, warrior};

/// Every source has this in a comment and in a label.
const SECRET: &str = "hush";

struct Scene {
    hills: Hills,
    server: Server,
    /// North has sent everything, and South nothing.
    tokens: [String; 2],
    ids: Vec<String>,
    _queue_is_held: std::fs::File,
}

/// A hill with a member, a trial, a refusal and a waiting entry, all of which have some `words` in them.
fn scene(words: &str, options: &str) -> Scene {
    let hills = Hills::new(&["nano"]);
    let source = |field: &str| {
        format!(
            ";name {words}\n;author {words}\n;strategy {words}\n{SECRET} jmp 0, {field} ; {SECRET} {words}\n"
        )
    };
    submit(
        &hills.path("nano"),
        "by@example.org.red",
        &source("1"),
        None,
    );
    submit(&hills.path("nano"), "w.red", &source("2"), Some(words));
    let tokens = ["North", "South"].map(|name| hills.invite(name));
    let server = hills.serve(&format!("nano --open-registration {options}"));
    assert_eq!(server.client.register("West").status, 201);

    let north = server.client.of(&tokens[0]);
    north.play("", format!(";kill {words}\n{}", source("3")));
    north.play("?trial=true", source("4"));
    north.enter("", source(&format!("un{SECRET}")));
    north.enter("", source("1"));
    let _queue_is_held = lock(&hills.path("nano"));
    north.enter("", source("5"));
    north.enter("?trial=true", source("6"));
    let ids = crate::harness::column(&north.get("/api/me/challenges").json()["items"], "id");
    assert_eq!(ids.len(), 6);
    Scene {
        hills,
        server,
        tokens,
        ids,
        _queue_is_held,
    }
}

impl Scene {
    /// The path of each operation of the API with this method, with each value of its parameters.
    fn operations(&self, method: &str) -> Vec<String> {
        let description = self.server.client.get("/api/openapi.json").json();
        let mut paths = Vec::new();
        for (path, operations) in description["paths"].as_object().unwrap() {
            for (number, id) in (1..)
                .zip(&self.ids)
                .filter(|_| operations[method] != Value::Null)
            {
                let path = path.replace("{hill}", "nano").replace("{id}", id);
                paths.push(path.replace("{number}", &format!("{number}")));
            }
        }
        paths.dedup();
        paths
    }

    /// All that a client can read: the API, every page that a link leads to, and the hill's own files.
    fn everything(&self, client: &Client) -> Vec<(String, Reply)> {
        let mut paths = self.operations("get");
        paths.push("/".into());
        paths.extend(self.ids.iter().map(|id| format!("/challenges/{id}")));
        for file in ["seed", "hill.json", "server.db", "warriors/3/warrior.red"] {
            let folders = [
                "/",
                "/hills/nano/",
                "/hills/nano/../../nano/",
                "/play/../nano/",
                "/play/%2e%2e/nano/",
            ];
            paths.extend(folders.map(|folder| format!("{folder}{file}")));
        }
        let mut replies: Vec<(String, Reply)> = Vec::new();
        while let Some(path) = paths.pop() {
            if replies.iter().all(|(seen, _)| *seen != path) {
                let reply = client.get(&path);
                let links = reply
                    .text
                    .split("href=\"")
                    .skip(1)
                    .filter(|_| reply.status == 200);
                paths.extend(
                    links.map(|link| resolve(&path, link.split(['"', '#']).next().unwrap())),
                );
                replies.push((path, reply));
            }
        }
        for page in [
            "/me",
            "/llms.txt",
            "/hills/nano/queue",
            "/hills/nano/enter",
            "/hills/nano/warriors/3.html",
        ] {
            assert!(
                replies
                    .iter()
                    .any(|(path, reply)| path == page && reply.status == 200),
                "{page}"
            );
        }
        replies
    }

    /// All that a request could have changed.
    fn state(&self) -> [Vec<u8>; 2] {
        ["nano/hill.json", "nano/server.db"]
            .map(|file| std::fs::read(self.hills.path(file)).unwrap())
    }
}

fn resolve(page: &str, link: &str) -> String {
    let mut parts: Vec<_> = page.split('/').collect();
    parts.pop();
    for part in link.split('/') {
        match part {
            ".." => _ = parts.pop(),
            "." => {}
            _ => parts.push(part),
        }
    }
    parts.join("/")
}

#[test]
fn no_route_gives_a_source_a_token_an_address_or_the_seed() {
    let page = tempfile::tempdir().unwrap();
    std::fs::write(page.path().join("index.html"), "the page").unwrap();
    let scene = scene(
        "write to me@example.org",
        &format!("--page {}", page.path().display()),
    );
    let public = &scene.server.client;
    assert_eq!(public.get("/play/").text, "the page");
    let folder = scene.hills.path("").display().to_string();
    let secrets = [&SEED.to_string(), "fm_", &folder];
    for client in [
        public.clone(),
        public.of(&scene.tokens[1]),
        public.of("guess"),
    ] {
        for (path, reply) in scene.everything(&client) {
            let shown = format!("{:?} {}", reply.headers, reply.text);
            for secret in secrets.into_iter().chain([SECRET, "example.org"]) {
                assert!(!shown.contains(secret), "{path} has {secret}: {shown}");
            }
        }
    }

    // North may see only the addresses that North typed, and only North's own sources.
    let replies = scene.everything(&public.of(&scene.tokens[0]));
    assert!(
        replies
            .iter()
            .filter(|(_, it)| it.text.contains(SECRET))
            .count()
            >= 13
    );
    for (path, reply) in replies {
        for secret in secrets
            .into_iter()
            .chain(["north@", "told@", "by@example", "jmp 0, 2"])
        {
            assert!(!reply.text.contains(secret), "{path} has {secret}");
        }
    }
    let kept = [&scene.state().concat()[..], scene.hills.log().as_bytes()].concat();
    assert!(!String::from_utf8_lossy(&kept).contains("fm_"));
}

#[test]
fn public_sources_are_only_the_members() {
    let scene = scene("write to me@example.org", "--sources");
    let replies = scene.everything(&scene.server.client);
    let shows = |part: &str| replies.iter().any(|(_, reply)| reply.text.contains(part));
    assert!(shows("jmp 0, 3") && !shows("example.org"));
    assert!(
        !["jmp 0, 4", "jmp 0, 5", "jmp 0, 6", "unhush"]
            .into_iter()
            .any(shows)
    );
}

#[test]
fn nothing_changes_without_the_right_token() {
    const FORM: &str = "application/x-www-form-urlencoded";
    const PARTS: &str =
        "--x\r\nContent-Disposition: form-data; name=\"source\"\r\n\r\njmp 0, 9\r\n--x--\r\n";
    let scene = scene("Mine", "");
    let public = &scene.server.client;
    let revoked = scene.hills.invite("East");
    Registry::of_hill(&scene.hills.path("nano"))
        .unwrap()
        .revoke("East")
        .unwrap();
    let before = scene.state();

    let by_form = |client: &Client| {
        let withdrawal =
            client
                .with("content-type", FORM)
                .send("POST", "/hills/nano/withdraw", "number=3");
        let entry = client.with("content-type", "multipart/form-data; boundary=x");
        [
            withdrawal.status,
            entry.send("POST", "/hills/nano/enter", PARTS).status,
        ]
    };
    assert_eq!(
        scene.operations("post"),
        ["/api/challenges", "/api/players"]
    );
    for client in [
        public.clone(),
        public.of(""),
        public.of("fm_guess"),
        public.of(&revoked),
    ] {
        client.enter("", warrior(9)).fails(401, "bad_token");
        for path in scene.operations("delete") {
            client.send("DELETE", &path, "").fails(401, "bad_token");
        }
        assert_eq!(by_form(&client), [401, 401]);
    }
    let south = public.of(&scene.tokens[1]);
    for path in &scene.operations("delete")[..3] {
        south.send("DELETE", path, "").fails(403, "forbidden");
    }
    // Another site's form comes with North's cookie.
    let north = public.of(&scene.tokens[0]);
    for (header, value) in [
        ("sec-fetch-site", "same-site"),
        ("origin", "http://elsewhere.example"),
    ] {
        assert_eq!(by_form(&north.with(header, value)), [403, 403]);
    }
    assert!(scene.state() == before);
}

#[test]
fn nobody_gets_a_warrior_by_taking_a_name() {
    let hills = Hills::new(&["nano"]);
    submit(&hills.path("nano"), "w.red", &warrior(1), Some("Old Hand"));
    submit(
        &hills.path("nano"),
        "w.red",
        ";author Famous\njmp 0, 1",
        None,
    );
    let server = hills.serve("nano --open-registration");
    for name in ["old  HAND", "famous", "Fam\u{200b}ous", "F\u{430}mous"] {
        server.client.register(name).fails(409, "name_taken");
    }
    for name in [
        "",
        "?Famous",
        "Famous\u{202e}",
        "me@example.org",
        &"x".repeat(61),
    ] {
        server.client.register(name).fails(422, "bad_name");
    }
    for name in ["Zoë O'Neil-Ng", "Jose\u{301}", "王小明", "प्रिया", "مُحَمَّد"]
    {
        assert_eq!(server.client.register(name).status, 201, "{name}");
    }

    let token = server.client.register("Later").json()["token"].take();
    submit(
        &hills.path("nano"),
        "w.red",
        ";name Theirs\n;author Later\njmp 0, 2",
        None,
    );
    let later = server.client.of(token.as_str().unwrap());
    let played = later.play("", ";kill Theirs\njmp 0, 3");
    assert_eq!(played["details"]["ignored_kills"][0], "Theirs");
    assert_eq!(
        later.get("/api/hills/nano/warriors/3").json()["source"],
        Value::Null
    );
    later
        .send("DELETE", "/api/hills/nano/warriors/3", "")
        .fails(403, "forbidden");
}

#[test]
fn hostile_names_stay_text() {
    const MARKUP: &str = "\"'><img src=x></textarea></title>";
    let scene = scene(&format!("{MARKUP}\u{1b}[2J\u{9b}\u{202e}"), "--sources");
    let public = &scene.server.client;
    let token = public.register(MARKUP).json()["token"].take();
    let hostile = public.of(token.as_str().unwrap());
    hostile.enter("", warrior(1));

    let mut replies = scene.everything(&public.of(&scene.tokens[0]));
    replies.extend(scene.everything(&hostile));
    let form = format!(
        "--x\r\nContent-Disposition: form-data; name=\"source\"\r\n\r\n{MARKUP}\r\n--x--\r\n"
    );
    let sender = hostile.with("content-type", "multipart/form-data; boundary=x");
    replies.push((
        "the form".into(),
        sender.send("POST", "/hills/nano/enter", form),
    ));
    let mut escaped = 0;
    for (path, reply) in replies {
        assert!(
            !reply.text.contains(['\u{1b}', '\u{9b}', '\u{202e}']),
            "{path}"
        );
        assert_eq!(reply.headers["x-content-type-options"], "nosniff");
        if reply.headers["content-type"] != "application/json" {
            assert!(!reply.text.contains("<img"), "{path}");
            escaped += usize::from(reply.text.contains("&lt;img"));
        }
    }
    assert!(escaped >= 20, "{escaped}");
}
