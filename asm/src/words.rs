//! Scanning that both assemblers share.

use crate::text::{decode, skip_blanks};

/// Splits off the leading letters, digits and underscores.
pub(crate) fn split_word(text: &[u8]) -> (&[u8], &[u8]) {
    text.split_at(
        text.iter()
            .take_while(|&&byte| byte.is_ascii_alphanumeric() || byte == b'_')
            .count(),
    )
}

/// The first character of `text` and its length in bytes.
pub(crate) fn first_character(text: &[u8]) -> (char, usize) {
    let start = &text[..text.len().min(4)];
    match start
        .utf8_chunks()
        .next()
        .and_then(|chunk| chunk.valid().chars().next())
    {
        Some(character) => (character, character.len_utf8()),
        None => (decode(&text[..1]).chars().next().unwrap_or_default(), 1),
    }
}

/// Makes a name fit on one source line, where it will be read back unchanged.
pub(crate) fn one_line(name: &[u8]) -> Vec<u8> {
    let spaced: Vec<u8> = name
        .iter()
        .map(|&byte| {
            if b"\r\n\0".contains(&byte) {
                b' '
            } else {
                byte
            }
        })
        .collect();
    skip_blanks(&spaced).to_vec()
}
