//! Comparing people's names.

/// What two spellings of one player's name have in common.
pub(crate) fn player_key(name: &str) -> String {
    let words: Vec<_> = name.split_whitespace().collect();
    words.join(" ").to_lowercase()
}

/// Only the letters and digits of a text, in lower case and without accents.
pub(crate) fn folded(text: &str) -> String {
    let mut ascii = deunicode::deunicode(text).to_ascii_lowercase();
    ascii.retain(|character| character.is_ascii_alphanumeric());
    ascii
}
