//! `hill publish`, titles, and hostile names in all that is new.

use crate::sandbox::Sandbox;

fn page(sandbox: &Sandbox, name: &str) -> String {
    String::from_utf8(sandbox.read(&format!("site/{name}.html"))).unwrap()
}

#[test]
fn a_site_has_every_page_and_sources_only_on_request() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "mine.red",
        ";name Mine\n;strategy Sit still.\njmp 0, 33 ; a secret\n",
    );
    sandbox.ok("hill create hill mine.red dud.red --rules nano --size 2 --title Nano");
    sandbox.ok("hill publish hill site --sources");
    assert!(page(&sandbox, "warriors/1").contains("a secret"));

    sandbox.ok("hill submit hill nano/ember.red");
    sandbox.ok("hill publish hill site");
    assert!(!sandbox.path("site/warriors/2.html").exists());
    let own = page(&sandbox, "warriors/1");
    for part in [
        "Sit still.",
        "From rank 1 to rank 2",
        r#"<a href="../warriors/3.html">Ember</a>"#,
    ] {
        assert!(own.contains(part), "{part}");
    }
    assert!(!own.contains("jmp") && !own.contains("secret"));
    assert!(page(&sandbox, "history").contains("pushes off Dud"));
    let index = page(&sandbox, "index");
    assert!(
        index.contains("<h1>Nano</h1>") && index.contains(r#"<a href="warriors/1.html">Mine</a>"#)
    );
}

#[test]
fn match_ups_link_to_a_page_that_plays_them() {
    let sandbox = Sandbox::new();
    sandbox.ok("hill create hill loop.red dud.red --rules nano");
    sandbox.ok("hill publish hill site --sources --page play/");
    let own = page(&sandbox, "warriors/1");
    let (_, link) = own.split_once(r#"href="../play/#"#).unwrap();
    let (fragment, _) = link.split_once('"').unwrap();
    let scene = ferromars_debugger::Scene::from_fragment(fragment).unwrap();
    assert_eq!(scene.seed, "1");
    assert_eq!(scene.warriors[1].source.as_bytes(), sandbox.read("dud.red"));

    let publish = "hill publish hill site";
    sandbox.fails(&format!("{publish} --page play/"), 2, &["--sources"]);
    let script = format!("{publish} --sources --page javascript:go");
    sandbox.fails(&script, 1, &["cannot link to javascript:go"]);
}

#[test]
fn a_folder_that_is_no_site_is_left_alone() {
    let sandbox = Sandbox::new();
    sandbox.ok("hill create hill nano --rules nano");
    sandbox.write("www/index.html", "my own page");
    for (out, cause) in [
        ("www", "index.html is no part"),
        (".", "outside the hill"),
        ("hill/site", "outside the hill"),
        ("loop.red", "loop.red"),
    ] {
        sandbox.fails(&format!("hill publish hill {out}"), 1, &[cause]);
    }
    assert_eq!(sandbox.read("www/index.html"), b"my own page");
}

#[test]
fn every_report_takes_a_title() {
    let sandbox = Sandbox::new();
    for command in [
        "tournament --html page.html",
        "score loop.red --html page.html",
        "battle loop.red",
    ] {
        let run = format!("{command} --rules nano --title Week3");
        assert!(
            sandbox.ok(&run).starts_with("Week3\n\n") && sandbox.json(&run)["title"] == "Week3"
        );
        assert!(String::from_utf8_lossy(&sandbox.read("page.html")).contains("<h1>Week3</h1>"));
    }
}

#[test]
fn hostile_names_stay_text() {
    const NAME: &str = "=1+<img/src=x>\u{1b}[2J\u{202e}\"'";
    let sandbox = Sandbox::new();
    let source =
        |field| format!(";name {NAME}\n;author {NAME}\n;strategy {NAME}\njmp 0, {field} ; {NAME}");
    for field in 1..=3 {
        sandbox.write(&format!("{field}.red"), source(field));
    }
    let quoted = NAME.replace('"', "\"\"");
    sandbox.write(
        "roster.csv",
        format!("\"{quoted}\",1.red\n\"{quoted}2\",gone\nAnn,dud.red"),
    );
    let mut csvs = Vec::new();
    let mut shown = String::new();
    for (command, format) in [
        (
            format!(
                "hill create hill --roster roster.csv --rules nano --size 2 --per-player 1 --title {NAME}"
            ),
            "csv",
        ),
        (format!("hill submit hill 2.red --player {NAME}"), "table"),
        ("hill submit hill 3.red".into(), "json"),
        ("hill history hill".into(), "csv"),
        ("hill history hill".into(), "table"),
        ("hill publish hill site --sources".into(), "csv"),
        (
            "tournament --roster roster.csv --rules nano --html tournament.html".into(),
            "table",
        ),
    ] {
        let output = sandbox.run(&format!("{command} --format {format}"));
        assert!(output.status.success(), "{command}");
        shown += str::from_utf8(&[&output.stdout[..], &output.stderr].concat()).unwrap();
        csvs.extend((format == "csv").then_some(output.stdout));
    }
    for name in [
        "index",
        "history",
        "warriors/3",
        "warriors/4",
        "../tournament",
    ] {
        let page = page(&sandbox, name);
        assert!(page.contains("&lt;img") && !page.contains("<img"), "{name}");
        shown += &page;
    }
    assert!(!shown.contains(['\u{1b}', '\u{202e}']));
    for csv in csvs {
        let records: Vec<_> = csv::Reader::from_reader(&csv[..])
            .records()
            .map(Result::unwrap)
            .collect();
        let cells = || records.iter().flatten();
        assert!(
            cells().any(|cell| cell.starts_with("'=1+"))
                && !cells().any(|cell| cell.starts_with('='))
        );
    }
}

#[test]
fn what_a_host_needs_is_left_alone() {
    let sandbox = Sandbox::new();
    sandbox.ok("hill create hill loop.red dud.red --rules nano --size 2");
    let kept = [
        "site/.git/HEAD",
        "site/.nojekyll",
        "site/CNAME",
        "site/web.config",
    ];
    kept.iter().for_each(|file| sandbox.write(file, file));
    sandbox.ok("hill publish hill site");
    sandbox.ok("hill submit hill nano/ember.red");
    sandbox.ok("hill publish hill site");
    assert!(
        kept.iter()
            .all(|file| sandbox.read(file) == file.as_bytes())
    );
    assert!(page(&sandbox, "index").contains("Ember"));
    assert!(!sandbox.path("site/warriors/2.html").exists());
}

#[test]
fn a_challenger_s_rank_is_its_own_and_a_long_history_has_pages() {
    let sandbox = Sandbox::new();
    sandbox.ok("hill create hill loop.red dud.red --rules nano --size 2");
    sandbox.ok("hill submit hill nano/ember.red --player north");
    let mut hill: serde_json::Value =
        serde_json::from_slice(&sandbox.read("hill/hill.json")).unwrap();
    hill["history"] = vec![hill["history"][1].clone(); 5001].into();
    sandbox.write("hill/hill.json", hill.to_string());
    sandbox.ok("hill publish hill site");

    let history = page(&sandbox, "history");
    assert!(
        history.contains("enters (rank 1, score ")
            && history.contains("), and pushes off Dud</li>")
    );
    assert!(history.contains(r#"<a href="history-2.html">Older</a>"#));
    assert_eq!(page(&sandbox, "history-26").matches("<li>").count(), 1);
    assert!(history.len() < 60_000 && page(&sandbox, "warriors/3").len() < 60_000);
}

#[test]
fn an_empty_hill_draws_nothing() {
    let sandbox = Sandbox::new();
    sandbox.ok("hill create hill --rules nano");
    sandbox.ok("hill publish hill site");
    let index = page(&sandbox, "index");
    assert!(
        index.contains("no warriors yet")
            && !index.contains("<table")
            && !index.contains("<canvas")
    );
}
