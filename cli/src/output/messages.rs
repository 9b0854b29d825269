//! Errors, warnings and notes, on standard error.

use std::fmt::Display;
use std::io::{self, IsTerminal, Write};

use ferromars_asm::{Assembly, Diagnostic, LoadError, Severity, text};

pub fn colour_is_allowed() -> bool {
    std::env::var_os("NO_COLOR").is_none_or(|value| value.is_empty())
}

fn uses_colour() -> bool {
    io::stderr().is_terminal() && colour_is_allowed()
}

fn emit(line: impl Display) {
    // With standard error gone, there is nobody left to tell.
    _ = writeln!(io::stderr().lock(), "{line}");
}

fn labelled(label: &str, colour: u8, message: impl Display) {
    let message = text::printable(message.to_string().as_bytes());
    emit(if uses_colour() {
        format!("\x1b[1;{colour}m{label}\x1b[0m: {message}")
    } else {
        format!("{label}: {message}")
    });
}

pub fn error(message: impl Display) {
    labelled("error", 91, message);
}

pub fn warning(message: impl Display) {
    labelled("warning", 33, message);
}

pub fn note(message: impl Display) {
    emit(text::printable(message.to_string().as_bytes()));
}

fn show<'a>(file: &str, diagnostics: impl IntoIterator<Item = &'a Diagnostic>) {
    diagnostics
        .into_iter()
        .for_each(|diagnostic| emit(diagnostic.render(file, uses_colour()) + "\n"));
}

/// Shows a file's errors and warnings.
pub fn diagnostics(file: &str, loaded: &Result<Assembly, LoadError>) {
    show(
        file,
        loaded
            .as_ref()
            .map_or_else(|error| error.diagnostics(), |assembly| &assembly.warnings),
    );
}

/// Shows a file's errors alone.
pub fn errors(file: &str, error: &LoadError) {
    show(
        file,
        error
            .diagnostics()
            .iter()
            .filter(|diagnostic| diagnostic.severity() == Severity::Error),
    );
}
