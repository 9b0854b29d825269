//! Reports as JSON and CSV, in which users' text stays text.

use std::io::{self, Write};

use ferromars_asm::text;
use serde::Serialize;
use serde_json::{Map, Value};

/// Compact JSON that also escapes what a terminal would obey, which JSON itself lets through.
struct TerminalSafe;

impl serde_json::ser::Formatter for TerminalSafe {
    fn write_string_fragment<W: ?Sized + Write>(
        &mut self,
        out: &mut W,
        fragment: &str,
    ) -> io::Result<()> {
        if fragment.bytes().all(|byte| byte < 0x7f) {
            return out.write_all(fragment.as_bytes());
        }
        for character in fragment.chars() {
            if text::harmless(character) == character {
                write!(out, "{character}")?;
            } else {
                write!(out, "\\u{:04x}", u32::from(character))?;
            }
        }
        Ok(())
    }
}

/// Writes one line of JSON.
///
/// # Errors
/// If `out` fails.
pub fn write_json(out: &mut dyn Write, value: &(impl Serialize + ?Sized)) -> io::Result<()> {
    value.serialize(&mut serde_json::Serializer::with_formatter(
        &mut *out,
        TerminalSafe,
    ))?;
    writeln!(out)
}

/// Writes a header and a line for each row, with those keys that hold neither a list nor an object.
///
/// # Errors
/// If `out` fails.
pub fn write_csv(out: &mut dyn Write, rows: &[impl Serialize]) -> io::Result<()> {
    let mut objects = Vec::new();
    // Some rows have keys that others lack.
    let mut keys = Map::new();
    for row in rows {
        let Value::Object(mut row) = serde_json::to_value(row)? else {
            continue;
        };
        row.retain(|_, value| !value.is_array() && !value.is_object());
        keys.extend(row.keys().map(|key| (key.clone(), Value::Null)));
        objects.push(row);
    }
    // The CSV writer hides the kind of an error, and a closed pipe must be known for one.
    let mut csv = csv::Writer::from_writer(Vec::new());
    if !objects.is_empty() {
        csv.write_record(keys.keys())?;
    }
    for row in objects {
        csv.write_record(
            keys.keys()
                .map(|key| row.get(key).map_or(String::new(), cell)),
        )?;
    }
    out.write_all(&csv.into_inner().map_err(|error| error.into_error())?)
}

fn cell(value: &Value) -> String {
    match value {
        Value::Null => String::new(),
        Value::String(text) => inert(text),
        other => other.to_string(),
    }
}

/// Text that a spreadsheet will not take for a formula, even one that splits cells at semicolons.
pub(crate) fn inert(text: &str) -> String {
    let mut guarded = String::new();
    for part in text::printable(text.as_bytes()).split_inclusive(';') {
        if part
            .trim_start_matches([' ', '"'])
            .starts_with(['=', '+', '-', '@'])
        {
            guarded.push('\'');
        }
        guarded.push_str(part);
    }
    guarded
}
