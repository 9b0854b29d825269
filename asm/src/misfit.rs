//! Files that are no source at all, or a source in a wrapper. Each gets one message that names the
//! cause, in place of an error for every line.

use crate::{Language, LoadError, mars, rvm, text};

/// The error for a file that is plainly not text, even if some of it would assemble, as an archive
/// of sources might.
pub(crate) fn of_known_binary(bytes: &[u8]) -> Option<LoadError> {
    if bytes.starts_with(mars::IMAGE_MAGIC) {
        return Some(redcode_image());
    }
    is_binary(bytes).then(|| of_known_type(bytes))?
}

pub(crate) fn redcode_image() -> LoadError {
    LoadError::new("this is a Redcode image").with_help("give it the extension .rci".into())
}

/// A better error for a file that gave no instruction, or gave `error`.
pub(crate) fn explain(
    bytes: &[u8],
    language: Language,
    error: Option<&LoadError>,
) -> Option<LoadError> {
    // A source with no code is mostly its name, which may hold anything but a NUL.
    if (error.is_some() || bytes.contains(&0)) && is_binary(bytes) {
        let mut error = LoadError::new("this is a binary file, not source text");
        if bytes.len().is_multiple_of(4) {
            error =
                error.with_help("if it is a DCoreWars image, give it the extension .dcw".into());
        }
        return Some(error);
    }
    let first = error?.first_error();
    let line = first.statement().map_or("", |(_, text)| text.trim_start());
    let (message, help) = if line.starts_with("```") || line.starts_with("~~~") {
        (
            "this line is a Markdown fence, not code",
            "delete the fences, and any text outside them",
        )
    } else if line.starts_with('>') && (language == Language::Rvm || is_mostly_quoted(bytes)) {
        (
            "this source is quoted, as in an e-mail",
            "take the `>` off the start of each line",
        )
    } else if language == Language::Mars && rvm::is_the_language_of(bytes) {
        (
            "this looks like DCoreWars, but it is being read as Redcode",
            "give the file the extension .war",
        )
    } else {
        return of_known_type(bytes);
    };
    Some(first.reworded(message, help))
}

fn of_known_type(bytes: &[u8]) -> Option<LoadError> {
    let kind = infer::get(bytes)?;
    let (noun, help) = match kind.extension() {
        "zip" | "tar" | "gz" | "bz2" | "xz" | "zst" | "7z" | "rar" | "Z" => {
            ("archive", "unpack it first")
        }
        "html" | "xml" | "rtf" | "pdf" | "doc" | "docx" | "odt" => {
            ("document", "save the warrior as plain text")
        }
        // Some formats are known by two letters, which a label could start with.
        _ if !is_binary(bytes) => return None,
        _ => ("binary file", "give a warrior's source or image"),
    };
    let error = LoadError::new(format!(
        "this is a .{} {noun}, not source text",
        kind.extension()
    ));
    Some(error.with_help(help.into()))
}

/// Old sources have a stray control character or two, or are padded with them at the end.
fn is_binary(bytes: &[u8]) -> bool {
    let is_odd = |byte: &u8| matches!(byte, 0..=8 | 0x0e..=0x19 | 0x1c..=0x1f);
    if !bytes.iter().any(is_odd) {
        return false;
    }
    let text = text::normalize(bytes);
    let padding = text.iter().rev().take_while(|&&byte| byte == 0).count();
    let content = &text[..text.len() - padding];
    let odd = content.iter().filter(|byte| is_odd(byte)).count();
    content.is_empty() || odd * 25 > content.len()
}

/// In Redcode, `>` is also a mode, which a line that was wrapped may start with.
fn is_mostly_quoted(bytes: &[u8]) -> bool {
    let text = text::normalize(bytes);
    let lines = || text.split(|&byte| byte == b'\n').map(text::skip_blanks);
    let quoted = lines().filter(|line| line.starts_with(b">")).count();
    quoted > 1 && 4 * quoted > lines().filter(|line| !line.is_empty()).count()
}
