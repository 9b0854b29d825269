//! Reports as pages that load nothing.
//!
//! Names reach a page only as escaped text, and its scripts only ever set `textContent`.

mod evolution;
mod explanation;
mod match_ups;
mod rank_chart;
mod site;
mod standings;

use std::io::Read;
use std::path::Path;

use ferromars_asm::text;
use linkify::{LinkFinder, LinkKind};
use maud::{DOCTYPE, Markup, PreEscaped, html};

pub use self::evolution::EvolutionPage;
pub use self::explanation::ExplanationPage;
pub use self::match_ups::match_ups;
pub use self::site::ServerLinks;
pub(crate) use self::site::{Profile, Site};
pub use self::standings::Page;

/// Near the start of every page, so that one can be known as ours.
const GENERATOR: &str = r#"<meta name="generator" content="ferromars">"#;

/// Whether a file is a page that a site or a report could have had.
pub(crate) fn is_a_page(path: &Path) -> bool {
    let mut start = Vec::new();
    let read = std::fs::File::open(path).and_then(|file| file.take(200).read_to_end(&mut start));
    read.is_ok() && text::decode(&start).contains(GENERATOR)
}

/// A user's text as the public may see it.
pub fn plain(text: &str) -> String {
    text::printable(without_addresses(text).trim().as_bytes())
}

/// Pages go on the web, so they show no e-mail address. One in brackets beside a name is dropped.
/// Any other may be all that names a player, so its first part stays.
pub(crate) fn without_addresses(text: &str) -> String {
    let mut finder = LinkFinder::new();
    finder.kinds(&[LinkKind::Email]);
    let mut shown = String::new();
    let mut rest = 0;
    for address in finder.links(text) {
        let before = text.get(rest..address.start()).unwrap_or_default();
        let after = &text[address.end()..];
        let named = before.strip_suffix(['<', '(']).map(str::trim_end);
        rest = address.end();
        match named.filter(|name| !name.is_empty() && after.starts_with(['>', ')'])) {
            Some(name) => {
                shown += name;
                rest += 1;
            }
            None => {
                let (user, _) = address.as_str().split_once('@').unwrap_or_default();
                shown += &format!("{before}{user}@…");
            }
        }
    }
    shown + &text[rest..]
}

/// A whole page around its `body`.
pub fn frame(title: &str, body: &Markup) -> String {
    let page = html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                (PreEscaped(GENERATOR))
                meta name="viewport" content="width=device-width, initial-scale=1";
                meta http-equiv="Content-Security-Policy"
                    content="default-src 'none'; style-src 'unsafe-inline'; script-src 'unsafe-inline'";
                title { (plain(title)) " · ferromars" }
                style { (PreEscaped(include_str!("page.css"))) }
            }
            body { (body) }
        }
    };
    page.into_string()
}

/// The script that lets the tables before it be sorted.
pub fn sorting() -> Markup {
    html! { script { (PreEscaped(include_str!("sort.js"))) } }
}

/// A source, with its indents and its tabs.
pub fn listing(source: &str) -> Markup {
    html! { pre { @for line in source.lines() { (as_typed(line)) "\n" } } }
}

fn as_typed(line: &str) -> String {
    let shown = |sign| {
        if sign == '\t' {
            sign
        } else {
            text::harmless(sign)
        }
    };
    line.chars().map(shown).collect()
}

/// A time as a hill's history has it, shown as in `2026-12-25 18:30 UTC`.
pub fn time(date: &str) -> Markup {
    html! { time datetime=(date) { (day_and_minute(date)) } }
}

fn day_and_minute(date: &str) -> String {
    format!("{} UTC", date.get(..16).unwrap_or(date).replace('T', " "))
}
