//! What each command's help adds and leaves out. A test runs every example.

use clap::{Command, CommandFactory};

use crate::Cli;

/// By the words that name a command.
const EXAMPLES: [(&str, &str); 29] = [
    ("", "score corpus:tiny/tack.red --rules tiny --margin 5"),
    (
        "battle",
        "battle corpus:94/rivet.red corpus:94/compass.red --rounds 20",
    ),
    (
        "tournament",
        "tournament --rules nano --html standings.html",
    ),
    (
        "score",
        "score corpus:tiny/tack.red --rules tiny --margin 5",
    ),
    (
        "explain",
        "explain corpus:tiny/tack.red --rules tiny --html why.html",
    ),
    ("steps", "steps --mod 4,5 --find 12"),
    (
        "tune",
        "tune corpus:tiny/tack.red --rules tiny --vary step=8..80:8 -o tuned.red",
    ),
    ("evolve", "evolve --rules nano --budget 5s -o evolved.red"),
    (
        "hill create",
        "hill create hill corpus:nano/mote.red --rules nano --size 10",
    ),
    (
        "hill submit",
        "hill submit hill corpus:nano/ember.red --player north",
    ),
    ("hill remove", "hill remove hill Mote"),
    ("hill show", "hill show hill --html standings.html"),
    ("hill history", "hill history hill --format csv"),
    ("hill publish", "hill publish hill site"),
    ("hill upgrade", "hill upgrade hill --per-player 2"),
    ("hill undo", "hill undo hill"),
    ("hill rename", "hill rename hill north North"),
    (
        "hill invite",
        "hill invite hill South --identity south@example.org",
    ),
    ("hill revoke", "hill revoke hill South"),
    ("hill players", "hill players hill"),
    ("hill", "hill create first-hill --rules tiny"),
    (
        "watch",
        "watch corpus:rvm/worm.war corpus:rvm/spore.war --rvms 3 --break settle",
    ),
    ("asm", "asm corpus:rvm/worm.war -o worm.dcw"),
    ("disasm", "disasm worm.dcw --labels"),
    ("corpus", "corpus rvm --copy warriors"),
    ("bench", "bench --workload rvm-network --repeats 2"),
    ("completions", "completions bash > ferromars.bash"),
    ("man", "man > ferromars.1"),
    ("pmars", "pmars -b -r 20 warrior.red opponent.red"),
];

/// The options of a shared group that a command does not have.
const IRRELEVANT: [(&str, &[&str]); 8] = [
    ("asm", &["rvms", "speed", "buffer", "load"]),
    (
        "disasm",
        &[
            "rvms",
            "speed",
            "buffer",
            "load",
            "cycles",
            "processes",
            "distance",
            "pspace",
            "read_limit",
            "write_limit",
        ],
    ),
    (
        "evolve",
        &["rvms", "speed", "buffer", "load", "machine", "pmars_seed"],
    ),
    ("hill create", &["pmars_seed", "definitions"]),
    ("hill history", &["jobs"]),
    ("hill invite", &["jobs"]),
    ("hill revoke", &["jobs"]),
    ("hill players", &["jobs"]),
];

/// The whole command line, as users see it.
pub fn command() -> Command {
    finish(Cli::command(), "")
}

fn finish(mut command: Command, path: &str) -> Command {
    if let Some((_, example)) = EXAMPLES.iter().find(|(named, _)| *named == path) {
        let heading = *command.get_styles().get_header();
        command = command.after_help(format!(
            "{heading}Example:{heading:#}\n  ferromars {example}"
        ));
    }
    if let Some((_, options)) = IRRELEVANT.iter().find(|(named, _)| *named == path) {
        command = command.mut_args(|option| {
            if !options.contains(&option.get_id().as_str()) {
                return option;
            }
            // An option cannot be taken out of a group, but it can be made unknown.
            let advice = format!("it would change nothing in `{path}`");
            option
                .hide(true)
                .value_parser(clap::builder::UnknownArgumentValueParser::suggest(advice))
        });
    }
    command.mut_subcommands(|below| {
        let path = format!("{path} {}", below.get_name());
        finish(below, path.trim_start())
    })
}
