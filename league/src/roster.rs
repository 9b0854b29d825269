//! Reading a roster, as a spreadsheet saves it.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use csv::StringRecord;
use ferromars_asm::Language;

use crate::players::player_key;

/// Spreadsheets choose among these by their users' languages.
const DELIMITERS: [u8; 3] = [b'\t', b';', b','];
/// The headings that are understood, the likeliest first.
const NAME_HEADINGS: [&str; 5] = ["name", "player", "full name", "student name", "student"];
const PATH_HEADINGS: [&str; 5] = ["path", "file", "folder", "directory", "submission"];

/// Gives each player's name and path, which counts from `folder`. A row of headings may put those
/// two columns anywhere, and what is above it is a title. Without one they are the first two.
pub(crate) fn parse(text: &str, folder: &Path) -> Result<Vec<(String, PathBuf)>, String> {
    for delimiter in DELIMITERS {
        let rows = rows(text, delimiter);
        for (index, row) in rows.iter().enumerate() {
            let name = column(row, &NAME_HEADINGS);
            let path = column(row, &PATH_HEADINGS);
            if let Some((name, path)) = name.zip(path) {
                return players(&rows[index + 1..], [name, path], folder);
            }
        }
    }
    let first_line = text.trim_start().lines().next().unwrap_or_default();
    let is_there = |delimiter: &u8| first_line.as_bytes().contains(delimiter);
    let delimiter = DELIMITERS.into_iter().find(is_there).unwrap_or(b',');
    let rows = rows(text, delimiter);
    let players = players(&rows, [0, 1], folder)?;
    check_is_no_heading(&rows[0], folder)?;
    Ok(players)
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
    let place_of = |heading: &&str| row.iter().position(|cell| cell.to_lowercase() == *heading);
    headings.iter().find_map(place_of)
}

fn line(row: &StringRecord) -> u64 {
    row.position().map_or(0, csv::Position::line)
}

/// Headings in other words would look like a player who has handed in nothing.
fn check_is_no_heading(first: &StringRecord, folder: &Path) -> Result<(), String> {
    let cell = first.get(1).unwrap_or_default();
    let is_there = !cell.is_empty() && folder.join(cell).exists();
    if is_there || Language::of_path(cell.as_ref()).is_some() {
        return Ok(());
    }
    Err(format!(
        "line {}: `{}` may be a player or a heading, since it has no file or folder `{cell}`; head \
         the columns `name` and `path`",
        line(first),
        &first[0]
    ))
}

fn players(
    rows: &[StringRecord],
    columns: [usize; 2],
    folder: &Path,
) -> Result<Vec<(String, PathBuf)>, String> {
    let mut players = Vec::new();
    let mut earlier = HashMap::new();
    for row in rows {
        let [name, path] = columns.map(|column| row.get(column).unwrap_or_default());
        let line = line(row);
        if name.is_empty() {
            return Err(format!("line {line}: the player's name is missing"));
        }
        match earlier.insert(player_key(name), (line, path)) {
            None if path.is_empty() => players.push((name.into(), PathBuf::new())),
            None => players.push((name.into(), folder.join(path))),
            Some((_, same)) if same == path => {}
            Some((other, _)) => {
                return Err(format!(
                    "line {line}: `{name}` is on line {other} too; give two players different \
                     names, or put one player's files in one folder"
                ));
            }
        }
    }
    if players.iter().all(|(_, path)| path.as_os_str().is_empty()) {
        return Err("it names no player with a path; expected rows of a name and a path".into());
    }
    Ok(players)
}
