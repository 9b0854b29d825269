//! The files that an evolver writes, and how it knows them again. It replaces no other.

use ferromars_asm::mars::Rules;
use ferromars_asm::text;

const STAMP: &str = "; Evolved by ferromars, ";

/// A whole file of some `code`, with a `;strategy` line for each of the `notes`.
pub(super) fn with_heading(code: &str, rules: &Rules, notes: &[String]) -> Vec<u8> {
    let mut presets = Rules::PRESETS.iter();
    let hill = presets.find(|(_, preset)| preset == rules);
    let hill = hill.map_or(String::new(), |(name, _)| format!("-{name}"));
    let mut source = format!(";redcode{hill}\n{}", signature(code));
    for note in notes {
        source += &format!(";strategy {}\n", text::printable(note.as_bytes()));
    }
    let core_size = rules.core_size;
    format!("{source};assert CORESIZE == {core_size}\n\n{code}").into_bytes()
}

/// An author's `text` has its own heading, so it gets only a last line.
pub(super) fn with_stamp(text: &[u8]) -> Vec<u8> {
    let end = if text.contains(&b'\r') { "\r\n" } else { "\n" };
    let mut stamped = text.to_vec();
    if !stamped.ends_with(b"\n") {
        stamped.extend(end.bytes());
    }
    let stamp = stamp(&stamped);
    stamped.extend(stamp.bytes().chain(end.bytes()));
    stamped
}

pub(super) fn without_stamp(text: &[u8]) -> &[u8] {
    let mut lines = text.split_inclusive(|&byte| byte == b'\n');
    let stamp = lines
        .next_back()
        .filter(|it| it.starts_with(STAMP.as_bytes()));
    &text[..text.len() - stamp.map_or(0, <[u8]>::len)]
}

/// Whether a file has a heading or a stamp, and the code that it had when it got that.
pub(super) fn is_as_written(file: &[u8]) -> bool {
    let normalized = text::normalize(file);
    let (body, last_line) = normalized.split_at(without_stamp(&normalized).len());
    let source = text::decode(&normalized).replace("\r\n", "\n");
    let parts = source.split_once("\n\n");
    last_line.trim_ascii_end() == stamp(body).as_bytes()
        || parts.is_some_and(|(heading, code)| heading.contains(&signature(code)))
}

/// The name and the author of some evolved `code`. Hills tell warriors apart by their names.
fn signature(code: &str) -> String {
    format!(
        ";name Evolved {}\n;author ferromars\n",
        tag(code.as_bytes())
    )
}

fn stamp(text: &[u8]) -> String {
    format!("{STAMP}version {}", tag(text))
}

fn tag(text: &[u8]) -> String {
    format!("{:06x}", crc32fast::hash(text) >> 8)
}
