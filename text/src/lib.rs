//! Text as people save it, and as it is safe to show.
#![deny(missing_docs)]

use std::borrow::Cow;
use std::fs::File;
use std::io::{self, Read};
use std::ops::Range;
use std::path::Path;

use encoding_rs::{Encoding, UTF_16BE, UTF_16LE, WINDOWS_1252};

/// The largest file that is read, in bytes.
pub const LARGEST_FILE: usize = 4 << 20;

const CTRL_Z: u8 = 0x1a;

/// Reads a file of at most [`LARGEST_FILE`] bytes.
pub fn read(path: &Path) -> io::Result<Vec<u8>> {
    read_from(File::open(path)?)
}

/// Reads a stream of at most [`LARGEST_FILE`] bytes.
pub fn read_from(stream: impl Read) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    stream
        .take(LARGEST_FILE as u64 + 1)
        .read_to_end(&mut bytes)?;
    if bytes.len() > LARGEST_FILE {
        let message = format!("it is larger than the limit of {} MiB", LARGEST_FILE >> 20);
        return Err(io::Error::new(io::ErrorKind::FileTooLarge, message));
    }
    Ok(bytes)
}

/// Undoes what editors do to a file: a byte-order mark, UTF-16, CR line ends and a final Ctrl-Z.
///
/// Single-byte encodings are left alone, so that names keep the bytes their authors typed.
pub fn normalize(bytes: &[u8]) -> Vec<u8> {
    let mut text = unwrap(bytes).0;
    let padding = text
        .iter()
        .rev()
        .take_while(|byte| b"\x1a\r\n\0".contains(byte))
        .count();
    let content = text.len() - padding;
    if let Some(end) = text[content..].iter().position(|&byte| byte == CTRL_Z) {
        text.truncate(content + end);
    }
    // A stray CR in a file of LF lines is no line end: pMARS drops the rest of that line.
    let lone_returns = text
        .windows(2)
        .filter(|pair| pair[0] == b'\r' && !b"\r\n".contains(&pair[1]));
    let line_feeds = text.trim_ascii_end().iter().filter(|&&byte| byte == b'\n');
    if lone_returns.count() > line_feeds.count() {
        for at in 0..text.len() {
            if text[at] == b'\r' && text.get(at + 1) != Some(&b'\n') {
                text[at] = b'\n';
            }
        }
    }
    text
}

/// The text within a file; and its byte-order mark's length, and its encoding if that is UTF-16.
fn unwrap(bytes: &[u8]) -> (Vec<u8>, usize, Option<&'static Encoding>) {
    match Encoding::for_bom(bytes).or_else(|| unmarked_utf16(bytes)) {
        Some((encoding, mark)) if encoding == UTF_16LE || encoding == UTF_16BE => (
            encoding
                .decode_without_bom_handling(&bytes[mark..])
                .0
                .into_owned()
                .into_bytes(),
            mark,
            Some(encoding),
        ),
        Some((_, mark)) => (bytes[mark..].to_vec(), mark, None),
        None => (bytes.to_vec(), 0, None),
    }
}

/// Replaces some ranges of a file's [normalized](normalize) text, and leaves the rest of the file
/// as it was saved. It panics if the ranges overlap, or reach past the text.
pub fn edit(bytes: &[u8], mut changes: Vec<(Range<usize>, String)>) -> Vec<u8> {
    let (mut text, mark, utf16) = unwrap(bytes);
    changes.sort_by_key(|(range, _)| range.start);
    assert!(
        changes
            .windows(2)
            .all(|pair| pair[0].0.end <= pair[1].0.start)
    );
    for (range, replacement) in changes.into_iter().rev() {
        text.splice(range, replacement.into_bytes());
    }
    if let Some(encoding) = utf16 {
        let to_bytes = if encoding == UTF_16LE {
            u16::to_le_bytes
        } else {
            u16::to_be_bytes
        };
        text = String::from_utf8_lossy(&text)
            .encode_utf16()
            .flat_map(to_bytes)
            .collect();
    }
    [&bytes[..mark], &text].concat()
}

/// Recognises UTF-16 without a mark by the zero half of its ASCII characters.
fn unmarked_utf16(bytes: &[u8]) -> Option<(&'static Encoding, usize)> {
    let pairs = || bytes.chunks_exact(2).take(64);
    let mostly_zero = |half: usize| {
        pairs()
            .filter(|pair| pair[half] == 0 && pair[1 - half] != 0)
            .count()
            * 2
            > pairs().count()
    };
    [(1, UTF_16LE), (0, UTF_16BE)]
        .into_iter()
        .find_map(|(half, encoding)| mostly_zero(half).then_some((encoding, 0)))
}

/// Reads bytes as UTF-8 where they are valid, and otherwise as Windows-1252, which covers Latin-1.
pub fn decode(bytes: &[u8]) -> Cow<'_, str> {
    match str::from_utf8(bytes) {
        Ok(text) => Cow::Borrowed(text),
        Err(_) => WINDOWS_1252.decode_without_bom_handling(bytes).0,
    }
}

/// Decodes bytes for display, replacing whatever a terminal would obey rather than show.
pub fn printable(bytes: &[u8]) -> String {
    decode(bytes).chars().map(harmless).collect()
}

/// A path, made safe in the same way as [`printable`].
pub fn printable_path(path: &Path) -> String {
    printable(path.as_os_str().as_encoded_bytes())
}

/// The character itself, or a stand-in if a terminal would obey it rather than show it.
pub fn harmless(character: char) -> char {
    let reorders = matches!(character, '\u{61c}' | '\u{200e}' | '\u{200f}' | '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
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
