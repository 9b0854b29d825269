//! Text as people save it, and as it is safe to show.
#![deny(missing_docs)]

use std::borrow::Cow;
use std::fs::File;
use std::io::{self, Read};
use std::ops::Range;
use std::path::Path;

use encoding_rs::{Encoding, UTF_16BE, UTF_16LE, WINDOWS_1252};
use encoding_rs_io::DecodeReaderBytesBuilder;

/// The largest file that is read, in bytes.
pub const LARGEST_FILE: usize = 4 << 20;

const CTRL_Z: u8 = 0x1a;

/// Reads a file of at most [`LARGEST_FILE`] bytes.
pub fn read(path: &Path) -> io::Result<Vec<u8>> {
    read_from(File::open(path)?)
}

/// Reads a stream of at most [`LARGEST_FILE`] bytes.
pub fn read_from(stream: impl Read) -> io::Result<Vec<u8>> {
    // Most warriors fit in this, and are then read by one call.
    let mut bytes = Vec::with_capacity(8192);
    stream
        .take(LARGEST_FILE as u64 + 1)
        .read_to_end(&mut bytes)?;
    if bytes.len() > LARGEST_FILE {
        let message = format!("it is larger than the limit of {} MiB", LARGEST_FILE >> 20);
        return Err(io::Error::new(io::ErrorKind::FileTooLarge, message));
    }
    Ok(bytes)
}

/// Undoes what editors do to a file: a byte-order mark, UTF-16, CR or LF-CR line ends, and a final
/// Ctrl-Z.
///
/// Single-byte encodings are left alone, so that names keep the bytes their authors typed.
pub fn normalize(bytes: &[u8]) -> Vec<u8> {
    let mut text = transcode(bytes);
    drop_final_ctrl_z(&mut text);
    turn_lf_cr_round(&mut text);
    if has_cr_line_ends(&text) {
        for at in 0..text.len() {
            if text[at] == b'\r' && text.get(at + 1) != Some(&b'\n') {
                text[at] = b'\n';
            }
        }
    }
    text
}

/// Drops a byte-order mark, and turns UTF-16 into UTF-8. Other bytes pass through.
fn transcode(bytes: &[u8]) -> Vec<u8> {
    let mut decoder = DecodeReaderBytesBuilder::new()
        .encoding(unmarked_utf16(bytes))
        .utf8_passthru(true)
        .strip_bom(true)
        .build(bytes);
    let mut text = Vec::with_capacity(bytes.len());
    decoder
        .read_to_end(&mut text)
        .expect("reading a slice cannot fail");
    text
}

fn drop_final_ctrl_z(text: &mut Vec<u8>) {
    let padding = text
        .iter()
        .rev()
        .take_while(|byte| b"\x1a\r\n\0".contains(byte))
        .count();
    let content = text.len() - padding;
    if let Some(end) = text[content..].iter().position(|&byte| byte == CTRL_Z) {
        text.truncate(content + end);
    }
}

/// Moves each CR that starts a line to the end of the line before. No other byte moves, so that
/// [`edit`] finds it where it was.
fn turn_lf_cr_round(text: &mut [u8]) {
    let is_line_end = |byte: &u8| b"\r\n".contains(byte);
    for ends in text.chunk_by_mut(|a, b| is_line_end(a) == is_line_end(b)) {
        if ends.ends_with(b"\r") && ends.contains(&b'\n') {
            // As many lines end as before: LF CR LF CR becomes CR LF CR LF.
            let returns = ends.iter().rev().take_while(|&&byte| byte == b'\r').count();
            ends.rotate_right(returns);
        }
    }
}

/// A stray CR in a file of LF lines is no line end: pMARS drops the rest of that line.
fn has_cr_line_ends(text: &[u8]) -> bool {
    let lone_returns = text
        .windows(2)
        .filter(|pair| pair[0] == b'\r' && !b"\r\n".contains(&pair[1]));
    let line_feeds = text.trim_ascii_end().iter().filter(|&&byte| byte == b'\n');
    lone_returns.count() > line_feeds.count()
}

/// Replaces some ranges of a file's [normalized](normalize) text, and leaves the rest of the file
/// as it was saved.
///
/// # Panics
/// If the ranges overlap, or reach past the text.
pub fn edit(bytes: &[u8], mut changes: Vec<(Range<usize>, impl Into<Vec<u8>>)>) -> Vec<u8> {
    let mut text = transcode(bytes);
    changes.sort_by_key(|(range, _)| range.start);
    assert!(
        changes
            .windows(2)
            .all(|pair| pair[0].0.end <= pair[1].0.start)
    );
    for (range, replacement) in changes.into_iter().rev() {
        text.splice(range, replacement.into());
    }

    let (encoding, mark_length) = Encoding::for_bom(bytes).unzip();
    let encoding = encoding.or_else(|| unmarked_utf16(bytes));
    if encoding == Some(UTF_16LE) || encoding == Some(UTF_16BE) {
        let to_bytes = if encoding == Some(UTF_16LE) {
            u16::to_le_bytes
        } else {
            u16::to_be_bytes
        };
        text = String::from_utf8_lossy(&text)
            .encode_utf16()
            .flat_map(to_bytes)
            .collect();
    }
    [&bytes[..mark_length.unwrap_or(0)], &text].concat()
}

/// Recognises UTF-16 without a mark by the zero half of its ASCII characters. No library does
/// that, and such files have always been read.
fn unmarked_utf16(bytes: &[u8]) -> Option<&'static Encoding> {
    let pairs = || bytes.chunks_exact(2).take(64);
    let is_mostly_zero = |half: usize| {
        let ascii = pairs().filter(|pair| pair[half] == 0 && pair[1 - half] != 0);
        ascii.count() * 2 > pairs().count()
    };
    if Encoding::for_bom(bytes).is_some() {
        None
    } else if is_mostly_zero(1) {
        Some(UTF_16LE)
    } else {
        is_mostly_zero(0).then_some(UTF_16BE)
    }
}

/// Reads bytes as UTF-8 where they are valid, and otherwise as Windows-1252, which covers Latin-1.
pub fn decode(bytes: &[u8]) -> Cow<'_, str> {
    match str::from_utf8(bytes) {
        Ok(text) => Cow::Borrowed(text),
        Err(_) => WINDOWS_1252.decode_without_bom_handling(bytes).0,
    }
}

/// A whole file's text: its bytes [normalized](normalize), and then [decoded](decode).
pub fn of_file(bytes: &[u8]) -> String {
    decode(&normalize(bytes)).into_owned()
}

/// Decodes bytes for display, replacing whatever a terminal would obey rather than show.
pub fn printable(bytes: &[u8]) -> String {
    decode(bytes).chars().map(harmless).collect()
}

/// A path as reports and messages give it. It has `/` between its parts on every system, so that a
/// report is the same everywhere.
pub fn of_path(path: &Path) -> String {
    let text = decode(path.as_os_str().as_encoded_bytes());
    // Windows takes either slash, except after this prefix.
    if text.starts_with(r"\\?\") {
        return text.into();
    }
    text.replace(std::path::MAIN_SEPARATOR, "/")
}

/// A path, made safe in the same way as [`printable`].
pub fn printable_path(path: &Path) -> String {
    printable(of_path(path).as_bytes())
}

/// The character itself, or a stand-in if a terminal would obey it rather than show it.
pub fn harmless(character: char) -> char {
    // These reorder the text around them, or break its line.
    let reorders = matches!(
        character,
        '\u{61c}' | '\u{200e}' | '\u{200f}' | '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}'
    );
    match character {
        '\t' => ' ',
        _ if reorders || character.is_control() => char::REPLACEMENT_CHARACTER,
        _ => character,
    }
}

/// Drops leading blanks, among them no-break spaces in UTF-8 and in Latin-1.
pub fn skip_blanks(mut text: &[u8]) -> &[u8] {
    while let [b' ' | b'\t' | 0x0b | 0x0c | 0xa0, rest @ ..] | [0xc2, 0xa0, rest @ ..] = text {
        text = rest;
    }
    text
}

/// A number with its noun: `1 round`, `2 rounds`, `2 matches`.
pub fn counted(count: usize, noun: &str) -> String {
    let ending = match count {
        1 => "",
        _ if noun.ends_with("ch") || noun.ends_with('s') => "es",
        _ => "s",
    };
    format!("{count} {noun}{ending}")
}

/// Cuts a name short, so that one cannot stretch a whole table or sentence.
pub fn clipped(name: &str) -> String {
    const WIDEST: usize = 32;
    let name = name.trim();
    if name.chars().count() <= WIDEST {
        return name.into();
    }
    name.chars().take(WIDEST - 1).chain(['…']).collect()
}

/// Whether the terminal has asked for no colour, by `NO_COLOR` or as `TERM=dumb`.
pub fn is_colour_unwanted() -> bool {
    let variable = |name| std::env::var_os(name).unwrap_or_default();
    !variable("NO_COLOR").is_empty() || variable("TERM") == "dumb"
}
