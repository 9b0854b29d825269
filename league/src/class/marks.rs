//! A roster with each student's mark beside them, to go back into a gradebook.

use std::path::Path;

use ferromars_asm::text;
use ferromars_engine::scoring::Score;

use super::{ClassRoster, Student};
use crate::export::inert;
use crate::names::player_key;
use crate::report::Standing;
use crate::{Error, Result, Skipped, file};

const HEADINGS: [&str; 5] = ["rank", "score", "margin", "warrior", "note"];

impl ClassRoster {
    /// Writes its rows with five more columns, whose headings start with any `title`. A student's mark
    /// is that of their best warrior in the `standings`, and equal scores have equal ranks.
    ///
    /// # Errors
    /// If the file cannot be written.
    pub fn write_marks(
        &self,
        path: &Path,
        title: Option<&str>,
        standings: &[Standing],
        skipped: &[Skipped],
    ) -> Result<()> {
        let lengths = self.students.iter().map(|student| student.row.len());
        let width = lengths.fold(self.headings.len(), usize::max);
        let padded = |row: &csv::StringRecord| -> Vec<String> {
            let cell = |column| row.get(column).unwrap_or_default().into();
            (0..width).map(cell).collect()
        };
        let mut rows = vec![[padded(&self.headings), self.new_headings(title)].concat()];
        for student in &self.students {
            let mark = self.mark(student, standings, skipped);
            rows.push([padded(&student.row), mark.into()].concat());
        }
        let bytes = self.to_csv(&rows).map_err(Error::io("write", path))?;
        file::write(path, &bytes)
    }

    /// Last week's marks may be this week's roster, so no heading is used twice.
    fn new_headings(&self, title: Option<&str>) -> Vec<String> {
        let title = title.map_or(String::new(), |title| format!("{title} "));
        let mut headings = HEADINGS.map(|heading| format!("{title}{heading}"));
        let is_used = |new: &String| {
            self.headings
                .iter()
                .any(|old| old.eq_ignore_ascii_case(new))
        };
        for number in 2.. {
            if !headings.iter().any(is_used) {
                break;
            }
            headings = HEADINGS.map(|heading| format!("{title}{heading} {number}"));
        }
        headings.into()
    }

    fn mark(&self, student: &Student, standings: &[Standing], skipped: &[Skipped]) -> [String; 5] {
        let key = player_key(&student.name);
        let is_own =
            |player: &Option<String>| player.as_deref().map(player_key).as_ref() == Some(&key);
        let played: Vec<_> = standings
            .iter()
            .filter(|it| is_own(&it.identity.player))
            .collect();
        let faults = skipped.iter().filter(|it| is_own(&it.player));
        let mut notes: Vec<_> = faults.map(fault_in_words).collect();
        if played.len() > 1 {
            notes.push(format!("the best of {} warriors", played.len()));
        }
        let Some(best) = played.first() else {
            let note = notes.join(". ");
            let note = if note.is_empty() {
                "no warrior".into()
            } else {
                note
            };
            return [
                String::new(),
                String::new(),
                String::new(),
                String::new(),
                note,
            ];
        };
        let better = standings
            .iter()
            .filter(|it| it.score.mean > best.score.mean);
        let margin = best.score.margin.map(Score::rounded_margin);
        [
            (better.count() + 1).to_string(),
            self.decimal(best.score.mean),
            margin
                .map(|margin| self.decimal(margin))
                .unwrap_or_default(),
            best.identity.warrior.clone().unwrap_or_default(),
            notes.join(". "),
        ]
    }

    /// A spreadsheet that puts semicolons between cells does so because its numbers have commas.
    fn decimal(&self, number: f64) -> String {
        let point = if self.delimiter == b';' { "," } else { "." };
        format!("{number:.1}").replace('.', point)
    }

    fn to_csv(&self, rows: &[Vec<String>]) -> std::io::Result<Vec<u8>> {
        let is_ascii = rows.iter().flatten().all(|cell| cell.is_ascii());
        // Without a byte-order mark, Excel would take UTF-8 for the system's own encoding.
        let start = if is_ascii { "" } else { "\u{feff}" };
        let mut builder = csv::WriterBuilder::new();
        let mut csv = builder
            .delimiter(self.delimiter)
            .from_writer(Vec::from(start));
        let guarded = |cell: &String| match cell.replace(',', ".").parse::<f64>() {
            Ok(_) => cell.clone(),
            Err(_) => inert(cell),
        };
        for row in rows {
            csv.write_record(row.iter().map(guarded))?;
        }
        csv.into_inner().map_err(|error| error.into_error())
    }
}

fn fault_in_words(Skipped { file, reason, .. }: &Skipped) -> String {
    match Path::new(file)
        .file_name()
        .filter(|_| Path::new(file).extension().is_some())
    {
        Some(name) => format!("{}: {reason}", text::printable_path(name.as_ref())),
        None => reason.clone(),
    }
}
