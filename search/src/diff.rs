//! What a search has changed in a source.

use ferromars_asm::text;
use similar::TextDiff;

/// The lines that differ, as `diff -U0` shows them.
pub fn diff(old: &[u8], new: &[u8]) -> String {
    let lines = |source| {
        let text = text::of_file(source);
        text.lines()
            .map(|line| format!("{line}\n"))
            .collect::<String>()
    };
    let (old, new) = (lines(old), lines(new));
    TextDiff::from_lines(&old, &new)
        .unified_diff()
        .context_radius(0)
        .to_string()
}
