//! `evolve --from` one file, which comes back with a few lines changed.

use serde_json::Value;

use crate::sandbox::Sandbox;

const STONE: &str = ";redcode-tiny
;name Pebble
;author Somebody
stride  equ     2           ; too short
lead    equ     9
boot    mov     bomb, <lead
i       for     2
        nop     #i, 0       ; wasted
        rof
again   add     #stride, bomb
        mov     bomb, @bomb ; throw it
        jmp     again, 0
bomb    dat     #0, #4
        end     boot
Yours truly
";
const EVOLVE: &str = "evolve --rules tiny --cycles 1000 --from stone.red -o out.red";

fn lines(sandbox: &Sandbox) -> Vec<String> {
    let text = String::from_utf8(sandbox.read("out.red")).unwrap();
    text.lines().map(String::from).collect()
}

fn gain(report: &Value) -> f64 {
    report["baseline"]["gain"]["score"].as_f64().unwrap()
}

#[test]
fn the_file_keeps_its_words_and_the_diff_shows_what_gained() {
    let sandbox = Sandbox::new();
    sandbox.write("stone.red", STONE);
    let report = sandbox.json(&format!("{EVOLVE} --budget 400000"));
    assert!(gain(&report) > 20.0, "{report}");
    let new = lines(&sandbox);
    let text = new.join("\n");
    for kept in [
        ";name Pebble",
        "; too short",
        "for     2",
        "; wasted",
        "; throw it",
        "again ",
        "Yours",
    ] {
        assert!(text.contains(kept), "{text}");
    }
    let diff = report["winners"][0]["diff"].as_str().unwrap();
    for line in new
        .iter()
        .filter(|&line| !STONE.lines().any(|old| old == line))
    {
        assert!(diff.contains(&format!("+{line}\n")), "{diff}");
    }
    assert_eq!(sandbox.said("asm out.red --rules tiny"), "");
    let verdict =
        sandbox.json("score out.red stone.red --rules tiny --cycles 1000 --until-decided");
    let score = |file: &str| {
        let mut rows = verdict["warriors"].as_array().unwrap().iter();
        rows.find(|row| row["file"] == file).unwrap()["score"]
            .as_f64()
            .unwrap()
    };
    assert!(score("out.red") > score("stone.red") + 10.0);

    // It may replace its own result, and go on from it with one last line and not two.
    assert!(
        sandbox
            .ok(&format!("{EVOLVE} --budget 9000 --format table"))
            .contains("\n@@ -")
    );
    sandbox.write("stone.red", sandbox.read("out.red"));
    sandbox.ok(&format!("{EVOLVE} --budget 2000"));
    assert_eq!(
        lines(&sandbox).join("\n").matches("by ferromars").count(),
        1
    );
    sandbox.write(
        "out.red",
        lines(&sandbox).join("\n").replace("Pebble", "Mine"),
    );
    sandbox.fails(
        &format!("{EVOLVE} --budget 2000"),
        1,
        &["is not overwritten"],
    );
}

#[test]
fn changes_that_gain_nothing_are_undone() {
    let sandbox = Sandbox::new();
    let best = "stay jmp stay, 0\nspare mov 1, 2\n";
    sandbox.write("stone.red", best);
    sandbox.ok(&format!("{EVOLVE} --against dud.red --budget 20000"));
    assert_eq!(lines(&sandbox)[..2].join("\n") + "\n", best);
}

#[test]
fn frozen_regions_and_their_constants_stay() {
    let sandbox = Sandbox::new();
    sandbox.write("stone.red", STONE);
    let report = sandbox.json(&format!(
        "{EVOLVE} --freeze ..again --freeze bomb --budget 400000"
    ));
    assert!(gain(&report) > 10.0);
    let (old, new): (Vec<_>, _) = (STONE.lines().collect(), lines(&sandbox));
    assert_eq!(old[4..9], new[4..9]);
    assert!(new.iter().any(|line| line == old[12]));

    for (options, cause) in [
        ("--freeze agian", "`agian`"),
        ("--freeze bomb..boot", "does not come before"),
        ("--freeze boot..", "nothing to change"),
        ("--freeze ..", "FIRST..NEXT"),
        ("--freeze boot --from loop.red", "one source"),
    ] {
        sandbox.fails(&format!("{EVOLVE} {options}"), 2, &[cause]);
    }
}

#[test]
fn the_file_is_written_as_it_was_saved_and_shown_as_text() {
    let sandbox = Sandbox::new();
    let windows = STONE
        .replace('\n', "\r\n")
        .replace("Somebody", "Zo\u{eb} \x1b[31m");
    let latin: Vec<_> = windows.chars().map(|sign| sign as u8).collect();
    sandbox.write("stone.red", &latin);
    sandbox.ok(&format!("{EVOLVE} --budget 20000"));
    let written = sandbox.read("out.red");
    assert_eq!(written[..50], latin[..50]);
    let count = |wanted: u8| written.iter().filter(|&&byte| byte == wanted).count();
    assert_eq!((count(0xeb), count(b'\r')), (1, count(b'\n')));

    let wide = "\u{feff}".encode_utf16().chain(windows.encode_utf16());
    sandbox.write("stone.red", Vec::from_iter(wide.flat_map(u16::to_le_bytes)));
    let shown = sandbox.ok("evolve --rules tiny --from stone.red --budget 2000 --format table");
    assert!(
        shown.contains("Zo\u{eb}") && !shown.contains('\x1b'),
        "{shown}"
    );
}

#[test]
fn a_saved_search_is_of_one_text_and_one_aim() {
    let sandbox = Sandbox::new();
    sandbox.write("stone.red", STONE);
    sandbox.write(
        "saved/search.state",
        include_bytes!("../fixtures/revise-v3.state"),
    );
    let evolve =
        format!("{EVOLVE} --against loop.red --against dud.red --state saved --budget 9000");
    sandbox.fails(&format!("{evolve} --flat"), 1, &["another aim"]);
    sandbox.fails(&format!("{evolve} --freeze bomb"), 1, &["another start"]);
    sandbox.fails(&evolve, 0, &["resuming"]);
    assert!(lines(&sandbox).contains(&";name Pebble".into()));
    sandbox.write("stone.red", STONE.replace("too short", "better"));
    sandbox.fails(&evolve, 1, &["another text"]);
}
