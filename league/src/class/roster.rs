//! Reading a roster, as a spreadsheet or a learning platform saves it.

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use csv::StringRecord;
use ferromars_asm::{Language, text};

use crate::names::{folded, player_key};
use crate::{Error, Result, file};

/// Spreadsheets choose among these by their users' languages.
const DELIMITERS: [u8; 3] = [b'\t', b';', b','];

// The headings that are understood, as `folded` gives them, and the likeliest first.
const NAME: &[&str] = &["name", "player", "fullname", "studentname", "student"];
const FIRST_NAME: &[&str] = &["firstname", "givenname"];
const LAST_NAME: &[&str] = &["lastname", "surname", "familyname"];
const PATH: &[&str] = &["path", "file", "folder", "directory", "submission"];
const ID: &[&str] = &[
    "id",
    "identifier",
    "idnumber",
    "studentid",
    "studentnumber",
    "userid",
    "sisuserid",
    "sisloginid",
    "username",
    "login",
    "email",
    "emailaddress",
];

/// The students of a class, in their teacher's order.
#[derive(Clone, Debug)]
pub struct ClassRoster {
    /// Where it was read from.
    pub path: PathBuf,
    /// Each once.
    pub students: Vec<Student>,
    /// If not, each student's work is to be found in a download.
    pub(crate) has_paths: bool,
    pub(super) delimiter: u8,
    pub(super) headings: StringRecord,
}

/// One row of a roster.
#[derive(Clone, Debug)]
pub struct Student {
    /// What reports call them, which no other student is called.
    pub name: String,
    /// What the roster calls them.
    pub(super) listed_name: String,
    /// Their numbers, user names and addresses.
    pub ids: Vec<String>,
    /// Their file or folder. It is empty if the roster gives none.
    pub(crate) path: PathBuf,
    pub(super) row: StringRecord,
}

/// Which columns hold what.
#[derive(Default)]
struct Columns {
    /// The parts of a name.
    name: Vec<usize>,
    ids: Vec<usize>,
    path: Option<usize>,
}

impl Columns {
    fn of(row: &StringRecord) -> Self {
        let cells: Vec<_> = row.iter().map(folded).collect();
        let place_of = |heading: &&str| cells.iter().position(|cell| cell == heading);
        let column = |headings: &[&str]| headings.iter().find_map(place_of);
        let in_parts = [FIRST_NAME, LAST_NAME].into_iter().filter_map(column);
        Self {
            name: column(NAME).map_or_else(|| in_parts.collect(), |whole| vec![whole]),
            ids: ID.iter().filter_map(place_of).collect(),
            path: column(PATH),
        }
    }

    /// How likely it is that they came from a row of headings. It is 0 unless they tell students apart.
    fn likelihood(&self) -> usize {
        match self.name.len() + self.ids.len() {
            0 => 0,
            count => count + usize::from(self.path.is_some()),
        }
    }
}

/// The part of an id that a file could be named by: `481277` of `Participant 481277`, and `north` of
/// `north@example.org`.
pub(super) fn bare_id(id: &str) -> &str {
    let before_host = id.split('@').next().unwrap_or_default();
    before_host.rsplit(' ').next().unwrap_or_default()
}

impl ClassRoster {
    /// Reads a CSV file. A row of headings may put the columns anywhere, and what is above it is a
    /// title. Without one, each row is a name and a path. Paths count from the roster's own folder.
    ///
    /// # Errors
    /// If it cannot be read, names nobody, or has a row that cannot be told from another.
    pub fn read(path: &Path) -> Result<Self> {
        let bytes = text::read(path).map_err(Error::io("read", path))?;
        Self::parse(&text::of_file(&bytes), path)
            .map_err(|cause| Error::Input(format!("{}: {cause}", file::name(path))))
    }

    /// The folder that it is in.
    pub(crate) fn folder(&self) -> &Path {
        self.path.parent().unwrap_or(Path::new(""))
    }

    fn parse(text: &str, path: &Path) -> Result<Self, String> {
        let first_line = text.trim_start().lines().next().unwrap_or_default();
        let is_there = |delimiter: &u8| first_line.as_bytes().contains(delimiter);
        let found = find_headings(text);
        let delimiter = found.map(|(delimiter, _)| delimiter);
        let delimiter = delimiter.or(DELIMITERS.into_iter().find(is_there));
        let delimiter = delimiter.unwrap_or(b',');

        let mut rows = rows(text, delimiter);
        let headings = found.and_then(|(_, index)| rows.drain(..=index).next_back());
        let headings = headings.unwrap_or_else(|| vec!["name", "path"].into());
        let columns = Columns::of(&headings);
        let mut roster = Self {
            path: path.into(),
            students: Vec::new(),
            has_paths: columns.path.is_some(),
            delimiter,
            headings,
        };
        roster.students = students(&rows, &columns, roster.folder())?;
        if let Some(first) = rows.first().filter(|_| found.is_none()) {
            check_is_no_heading(first, roster.folder())?;
        }
        let has_work = |student: &Student| !roster.has_paths || student.path != Path::new("");
        match roster.students.iter().any(has_work) {
            true => Ok(roster),
            false => Err("it names no player, or none with a path".into()),
        }
    }
}

/// The delimiter and the index of the row that is most like headings, if any is.
fn find_headings(text: &str) -> Option<(u8, usize)> {
    const LONGEST_TITLE: usize = 50;
    let mut candidates = Vec::new();
    for delimiter in DELIMITERS {
        for (index, row) in rows(text, delimiter).iter().enumerate().take(LONGEST_TITLE) {
            // With the wrong delimiter a row is one cell.
            let merit = (Columns::of(row).likelihood(), row.len() > 1, Reverse(index));
            candidates.push((merit, (delimiter, index)));
        }
    }
    let ((likelihood, ..), best) = candidates.into_iter().max_by_key(|&(merit, _)| merit)?;
    (likelihood > 0).then_some(best)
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

fn line(row: &StringRecord) -> u64 {
    row.position().map_or(0, csv::Position::line)
}

/// A roster that was made on Windows has backslashes, and every system takes `/`.
fn path_in(folder: &Path, cell: &str) -> PathBuf {
    folder.join(cell.replace('\\', "/"))
}

/// Headings in other words would look like a player who has handed in nothing.
fn check_is_no_heading(first: &StringRecord, folder: &Path) -> Result<(), String> {
    let cell = first.get(1).unwrap_or_default();
    let is_there = !cell.is_empty() && path_in(folder, cell).exists();
    if is_there || Language::of_path(cell.as_ref()).is_some() {
        return Ok(());
    }
    Err(format!(
        "line {}: `{}` may be a player or a heading, since it has no file or folder `{cell}`; head \
         the columns `name`, and `id` or `path`",
        line(first),
        &first[0]
    ))
}

fn students(
    rows: &[StringRecord],
    columns: &Columns,
    folder: &Path,
) -> Result<Vec<Student>, String> {
    let mut students = Vec::new();
    for row in rows {
        students.extend(Student::of(row, columns, folder)?);
    }
    let mut distinct = HashSet::new();
    students.retain(|it| distinct.insert((player_key(&it.name), it.ids.clone(), it.path.clone())));
    tell_namesakes_apart(&mut students);

    let mut lines = HashMap::new();
    for Student { name, row, .. } in &students {
        if let Some(other) = lines.insert(player_key(name), line(row)) {
            return Err(format!(
                "line {}: `{name}` is on line {other} too; give two players different names or \
                 ids, or put one player's files in one folder",
                line(row)
            ));
        }
    }
    Ok(students)
}

/// Names may be published, so they get only the end of an id.
fn tell_namesakes_apart(students: &mut [Student]) {
    const SHOWN: usize = 3;
    let mut counts = HashMap::<_, usize>::new();
    for student in &*students {
        *counts.entry(player_key(&student.name)).or_default() += 1;
    }
    for student in students {
        let id = student.ids.first().map(|id| folded(bare_id(id)));
        if let Some(id) = id.filter(|_| counts[&player_key(&student.name)] > 1) {
            student.name += &format!(" ({})", &id[id.len().saturating_sub(SHOWN)..]);
        }
    }
}

impl Student {
    /// The student of a row, unless it is one of those that a gradebook has below its headings.
    fn of(row: &StringRecord, columns: &Columns, folder: &Path) -> Result<Option<Self>, String> {
        let cells = |columns: &[usize]| -> Vec<String> {
            let cells = columns.iter().filter_map(|&column| row.get(column));
            cells.filter(|it| !it.is_empty()).map(Into::into).collect()
        };
        let ids = cells(&columns.ids);
        let path = cells(columns.path.as_slice()).pop();
        let mut name = cells(&columns.name).join(" ");
        let is_nobody = ["", "pointspossible"].contains(&folded(&name).as_str());
        if is_nobody && ids.is_empty() && path.is_none() {
            return Ok(None);
        }
        if name.is_empty() {
            let missing = format!("line {}: the player's name is missing", line(row));
            name = bare_id(ids.first().ok_or(missing)?).into();
        }
        Ok(Some(Self {
            listed_name: name.clone(),
            name,
            ids,
            path: path.map(|cell| path_in(folder, &cell)).unwrap_or_default(),
            row: row.clone(),
        }))
    }
}
