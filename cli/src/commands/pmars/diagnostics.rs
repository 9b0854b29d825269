//! Our diagnostics, in the frame that scripts know pMARS's by: a line that starts with `Error` or
//! `Warning`, an indented explanation, and then a count.

use ferromars_asm::{Assembly, Diagnostic, LoadError, Severity};

use crate::output::messages;

const INDENT: &str = "        ";

/// Shows what the assembler said of a file, and gives its warrior unless there was an error.
pub fn shown(file: &str, loaded: Result<Assembly, LoadError>) -> Option<Assembly> {
    let diagnostics = match &loaded {
        Ok(assembly) => &assembly.warnings,
        Err(error) => error.diagnostics(),
    };
    // Hill servers read standard error along with the results, and expect only what pMARS says.
    let is_expected =
        |found: &&Diagnostic| found.severity() == Severity::Error || found.pmars_warns_too();
    let diagnostics: Vec<_> = diagnostics.iter().filter(is_expected).collect();
    for diagnostic in &diagnostics {
        show(file, diagnostic);
    }
    for (severity, noun) in [(Severity::Error, "errors"), (Severity::Warning, "warnings")] {
        let count = diagnostics
            .iter()
            .filter(|found| found.severity() == severity)
            .count();
        if count > 0 {
            messages::note(format_args!("Number of {noun}: {count}"));
        }
    }
    if !diagnostics.is_empty() {
        messages::note("");
    }
    loaded.ok()
}

fn show(file: &str, diagnostic: &Diagnostic) {
    let prefix = match diagnostic.severity() {
        Severity::Error => "Error",
        Severity::Warning => "Warning",
    };
    match diagnostic.statement() {
        Some((line, text)) => {
            messages::note(format_args!("{prefix} in line {line}: '{}'", text.trim()))
        }
        None => messages::note(format_args!("{prefix}:")),
    }
    // Scripts look for these two by their words.
    if diagnostic.message() == "there are no instructions" {
        messages::note(format_args!("{INDENT}No instructions"));
    } else if diagnostic.message().starts_with("cannot read the file") {
        messages::note(format_args!("{INDENT}Unable to open file '{file}'"));
    }
    messages::note(format_args!("{INDENT}{file}: {diagnostic}"));
}
