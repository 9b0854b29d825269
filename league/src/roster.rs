//! Reading a roster, as a spreadsheet saves it.

use std::path::PathBuf;

use csv::StringRecord;

/// Spreadsheets choose among these by their users' languages.
const DELIMITERS: [u8; 3] = [b'\t', b';', b','];

/// Gives each player's name and path. A row of headings may put those two columns anywhere, and
/// what is above it is a title. Without one they are the first two.
pub(crate) fn parse(text: &str) -> Result<Vec<(String, PathBuf)>, String> {
    for delimiter in DELIMITERS {
        let rows = rows(text, delimiter);
        for (index, row) in rows.iter().enumerate() {
            let name = column(row, &["name", "player"]);
            let path = column(row, &["path", "file", "folder"]);
            if let Some((name, path)) = name.zip(path) {
                return players(&rows[index + 1..], name, path);
            }
        }
    }
    let first_line = text.trim_start().lines().next().unwrap_or_default();
    let is_there = |delimiter: &u8| first_line.as_bytes().contains(delimiter);
    let delimiter = DELIMITERS.into_iter().find(is_there).unwrap_or(b',');
    players(&rows(text, delimiter), 0, 1)
}

/// The rows that are not blank.
fn rows(text: &str, delimiter: u8) -> Vec<StringRecord> {
    let mut builder = csv::ReaderBuilder::new();
    builder.delimiter(delimiter).trim(csv::Trim::All);
    builder.has_headers(false).flexible(true);
    // With text in memory and rows of any length, there is nothing that could fail.
    let rows = builder
        .from_reader(text.as_bytes())
        .into_records()
        .flatten();
    rows.filter(|row| !row.as_slice().is_empty()).collect()
}

fn column(row: &StringRecord, headings: &[&str]) -> Option<usize> {
    row.iter()
        .position(|cell| headings.contains(&cell.to_lowercase().as_str()))
}

fn players(
    rows: &[StringRecord],
    name_column: usize,
    path_column: usize,
) -> Result<Vec<(String, PathBuf)>, String> {
    let mut players = Vec::new();
    for row in rows {
        let name = row.get(name_column).unwrap_or_default();
        let path = row.get(path_column).unwrap_or_default();
        if name.is_empty() {
            let line = row.position().map_or(0, csv::Position::line);
            return Err(format!("line {line}: the player's name is missing"));
        }
        players.push((name.to_owned(), PathBuf::from(path)));
    }
    if players.iter().all(|(_, path)| path.as_os_str().is_empty()) {
        return Err("it names no player with a path; expected rows of a name and a path".into());
    }
    Ok(players)
}
