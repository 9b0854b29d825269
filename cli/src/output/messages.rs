//! Errors, warnings and notes, on standard error. Colour is dropped where it is not wanted.

use std::fmt::Display;
use std::io::Write;

use anstyle::AnsiColor;
use ferromars_asm::{Diagnostic, LoadError, Severity, text};

fn emit(line: &str) {
    // With standard error gone, there is nobody left to tell.
    _ = writeln!(anstream::stderr(), "{line}");
}

fn printable(message: impl Display) -> String {
    text::printable(message.to_string().as_bytes())
}

fn labelled(label: &str, colour: AnsiColor, message: impl Display) {
    let style = colour.on_default().bold();
    emit(&format!("{style}{label}{style:#}: {}", printable(message)));
}

pub fn error(message: impl Display) {
    labelled("error", AnsiColor::BrightRed, message);
}

pub fn warning(message: impl Display) {
    labelled("warning", AnsiColor::Yellow, message);
}

pub fn note(message: impl Display) {
    emit(&printable(message));
}

/// Shows what an assembler said of a file.
pub fn diagnostics<'a>(file: &str, diagnostics: impl IntoIterator<Item = &'a Diagnostic>) {
    for diagnostic in diagnostics {
        emit(&(diagnostic.render(file, true) + "\n"));
    }
}

/// Shows at `most` so many of a file's errors, without its warnings.
pub fn errors(file: &str, error: &LoadError, most: usize) {
    let is_error = |diagnostic: &&Diagnostic| diagnostic.severity() == Severity::Error;
    diagnostics(file, error.diagnostics().iter().filter(is_error).take(most));
}
