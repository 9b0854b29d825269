//! Where pMARS would refuse a source, hang on it, or read it otherwise. Each stage reads what the
//! author meant, and calls on this module to say that a hill would not. docs/pmars.md has the list.

use super::token::{self, Token};
use crate::Diagnostic;
use crate::diagnostic::{Fault, Reporter};
use crate::source::{Source, Span};

/// The most bytes in a line that pMARS can read.
pub const LONGEST_LINE: usize = 255;

/// Checks a line, whose `pieces` backslashes have joined.
pub(super) fn check_line(reporter: &mut Reporter, pieces: &[Span]) {
    let bytes: usize = pieces.iter().map(|piece| piece.range().len()).sum();
    if bytes > LONGEST_LINE {
        let message = format!("pMARS hangs on a line of more than {LONGEST_LINE} bytes");
        reporter.departure(Fault::new(pieces[0], message).help("break it up"));
    }
}

/// Checks the `tokens` of a line that is not skipped.
pub(super) fn check_blanks(reporter: &mut Reporter, source: &Source, tokens: &[Token]) {
    const NO_BREAK_SPACE: u8 = 0xa0;
    let Some(span) = token::extent(tokens) else {
        return;
    };
    let line = source.slice(source.lines[source.line_of(span)]);
    let mut code = line.iter().take_while(|&&byte| byte != b';');
    if code.any(|&byte| byte == NO_BREAK_SPACE) {
        let fault = Fault::new(span, "pMARS refuses the no-break spaces in this line");
        reporter.departure(fault.help("type plain spaces"));
    }
}

/// Checks the labels that are `waiting` for a statement, when the one at `span` has joined them.
pub(super) fn check_labels(reporter: &mut Reporter, waiting: usize, span: Span) {
    const MOST: usize = 7;
    if waiting == MOST + 1 {
        let message = format!("pMARS refuses more than {MOST} labels in a row");
        reporter.departure(Fault::new(span, message));
    }
}

/// Checks the tokens that are `touching` an opcode. If they reach the end of a line, pMARS appends
/// what is left in its buffer from an earlier one.
pub(super) fn check_touching(reporter: &mut Reporter, source: &Source, touching: &[Token]) {
    let ends_its_line = |token: &&Token| {
        let next = source.text.get(token.span.end as usize);
        next.is_none_or(|byte| b"\r\n;".contains(byte))
    };
    if let Some(last) = touching.iter().find(ends_its_line) {
        let message = "pMARS may append stray text here, since no blank parts this from the opcode";
        let help = "put a blank after the opcode and its modifier, even at the end of an EQU";
        reporter.departure(Fault::new(last.span, message).help(help));
    }
}

/// Checks the `count` of the FOR at `span`.
pub(super) fn check_count(reporter: &mut Reporter, count: i64, span: Span) {
    const MOST: i64 = 65_534;
    if count > MOST {
        let message = format!("pMARS hangs or miscounts if a FOR runs more than {MOST} times");
        reporter.departure(Fault::new(span, message));
    }
}

/// What pMARS makes of a comparison, if that is not what C does. `pending` is how many operators
/// before it had to wait for the last operand, as both do in `1+1*2==3`.
pub(super) fn of_comparison(operator: &str, pending: usize, span: Span) -> Option<Fault> {
    let fault = match operator {
        "=" => Fault::new(
            span,
            "pMARS takes a single `=` for an assignment, and fails",
        )
        .help("write `==` to compare"),
        "==" if pending >= 2 => Fault::new(span, "pMARS refuses `==` after mixed operators")
            .help("put parentheses round its left side"),
        "<" | ">" | "<=" | ">=" | "!=" if pending >= 3 => {
            Fault::new(span, "pMARS groups this chain of comparisons otherwise")
                .help("put parentheses round its left side")
        }
        _ => return None,
    };
    Some(fault)
}

/// Checks the number of warnings, once all are known.
pub(super) fn check_warnings(reporter: &mut Reporter) {
    const MOST: usize = 8;
    if reporter.pmars_warnings() > MOST {
        let message = format!("pMARS refuses a file that has more than {MOST} warnings");
        let departure = Diagnostic::file_warning(&message, "mend some of them");
        reporter.departures.push(departure);
    }
}

/// For a file that means something else when it is taken byte for byte.
pub(super) fn of_encoding() -> Diagnostic {
    Diagnostic::file_warning(
        "pMARS cannot read this file as it was saved",
        "save it as ASCII or as UTF-8 with no byte-order mark, with LF or CRLF line ends and no Ctrl-Z",
    )
}
