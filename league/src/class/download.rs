//! Finding each student's work in a learning platform's download, by the names that it gives.
//!
//! | Platform | A student's folder or file |
//! |---|---|
//! | Moodle | `Full Name_481277_assignsubmission_file` |
//! | Canvas | `lastfirst_12345_67890_warrior.war`, with `_LATE` after the name if it was |
//!
//! Nothing after the first number counts, since students choose their files' names.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::{Path, PathBuf};

use ferromars_asm::Language;

use super::roster::{ClassRoster, bare_id};
use super::work::Work;
use crate::names::folded;
use crate::paths::is_assembly;
use crate::search::{Found, survey};
use crate::{Entry, Error, Result, archive, file};

/// Why work that is nobody's does not play.
pub(crate) const LEFT_OUT: &str = "it is not on the roster";

/// A roster's students, by what their files might be called.
pub(crate) struct Directory<'a> {
    roster: &'a ClassRoster,
    by_name: HashMap<String, Vec<usize>>,
    by_id: HashMap<String, Vec<usize>>,
}

/// Whose a file or a folder seems to be.
struct Claim {
    /// It is no use unless there is just one.
    students: Vec<usize>,
    /// The platform's number for them.
    number: Option<String>,
    is_by_id: bool,
}

/// A file or a folder at the top of a download, and all its files.
type Item = (PathBuf, Vec<PathBuf>);

/// Spreadsheets drop the zeros that a number starts with.
fn id_key(id: &str) -> String {
    folded(id).trim_start_matches('0').into()
}

impl<'a> Directory<'a> {
    pub fn new(roster: &'a ClassRoster) -> Self {
        let mut by_name = HashMap::<_, Vec<_>>::new();
        let mut by_id = HashMap::<_, Vec<_>>::new();
        for (index, student) in roster.students.iter().enumerate() {
            // The family name may come first or last, and may be several words.
            let words: Vec<_> = student.listed_name.split([' ', ',']).map(folded).collect();
            let order = |first: usize| words[first..].concat() + &words[..first].concat();
            for key in HashSet::<_>::from_iter((0..words.len()).map(order)) {
                by_name.entry(key).or_default().push(index);
            }
            for key in HashSet::<_>::from_iter(student.ids.iter().map(|id| id_key(bare_id(id)))) {
                by_id.entry(key).or_default().push(index);
            }
        }
        by_name.remove("");
        by_id.remove("");
        Self {
            roster,
            by_name,
            by_id,
        }
    }

    /// The student whose folder a file is in, or else whose file it is.
    pub fn player_of(&self, path: &Path) -> Option<String> {
        let outermost_first = Vec::from_iter(path.ancestors()).into_iter().rev();
        let mut claims = outermost_first.map(|place| self.claim(place));
        match claims.find(|claim| !claim.students.is_empty())?.students[..] {
            [student] => Some(self.roster.students[student].name.clone()),
            _ => None,
        }
    }

    /// Adds every student's entries from some folders or zip files, and the work that is nobody's.
    ///
    /// # Errors
    /// If one cannot be read, or no student's work is in any.
    pub fn search(&self, downloads: &[&Path], found: &mut Found) -> Result<()> {
        let mut items = Vec::new();
        for download in downloads {
            items.extend(self.items(download)?);
        }
        let claims: Vec<_> = items.iter().map(|(path, _)| self.claim(path)).collect();
        let mut by_student = BTreeMap::<_, Item>::new();
        let mut strays = Vec::new();
        for ((path, files), claim) in items.into_iter().zip(&claims) {
            match self.owner(claim, &claims) {
                Ok(student) => by_student
                    .entry(student)
                    .or_insert((path, Vec::new()))
                    .1
                    .extend(files),
                Err(reason) if Work::among(files).has_a_warrior() => {
                    strays.push(Entry::new(path).barred(reason));
                }
                Err(_) => {}
            }
        }
        if claims.iter().all(|claim| claim.students.is_empty()) {
            let places: Vec<_> = downloads.iter().map(|path| file::name(path)).collect();
            return Err(Error::Input(format!(
                "nothing in {} is named after a student of {}; give the download's folder, or a \
                 column `path`",
                places.join(" or "),
                file::name(&self.roster.path)
            )));
        }
        for (index, student) in self.roster.students.iter().enumerate() {
            let absent = || Entry::by_player(&student.name, PathBuf::new());
            match by_student.remove(&index) {
                Some((place, files)) => Work::among(files).enter(&student.name, &place, found),
                None => found.entries.push(absent().barred("nothing was handed in")),
            }
        }
        found.entries.extend(strays);
        Ok(())
    }

    fn items(&self, download: &Path) -> Result<Vec<Item>> {
        let files = if archive::is_one(download) {
            archive::list(download).map_err(Error::io("read", download))?
        } else {
            let found = survey(download).0;
            [found.warriors, found.others].concat()
        };
        let mut items = grouped(download, files);
        // Unpacking a download often puts one more folder around it.
        while let [(only, files)] = &items[..]
            && files.iter().all(|file| file != only)
            && self.claim(only).students.is_empty()
        {
            items = grouped(only, files.clone());
        }
        Ok(items)
    }

    fn claim(&self, path: &Path) -> Claim {
        let name = without_extensions(path);
        let fields: Vec<_> = name.split('_').collect();
        let is_number = |field: &&str| field.bytes().all(|byte| byte.is_ascii_digit());
        let number = fields.iter().position(is_number);
        let leading = &fields[..number.unwrap_or(fields.len())];
        let number = number.map(|place| id_key(fields[place]));

        let mut longest_first = (1..=leading.len()).rev();
        let named =
            longest_first.find_map(|count| self.by_name.get(&folded(&leading[..count].concat())));
        let mut ids = number.iter().cloned().chain([id_key(bare_id(fields[0]))]);
        let [named, numbered] = [named, ids.find_map(|id| self.by_id.get(&id))]
            .map(|students| students.cloned().unwrap_or_default());

        let both = Vec::from_iter(named.iter().copied().filter(|it| numbered.contains(it)));
        // Moodle's number is its own, and may by chance be another student's id.
        let (students, is_by_id) = match (&both[..], &named[..]) {
            ([_, ..], _) => (both, true),
            ([], [_, ..]) => (named, false),
            ([], []) => (numbered, true),
        };
        Claim {
            students,
            number,
            is_by_id,
        }
    }

    /// The one student that a claim is good for, among `all` the claims, or why there is none.
    fn owner(&self, claim: &Claim, all: &[Claim]) -> Result<usize, String> {
        let is_a_namesake_s = |other: &Claim| {
            let numbers = other.number.as_ref().zip(claim.number.as_ref());
            other.students == claim.students && numbers.is_some_and(|(theirs, ours)| theirs != ours)
        };
        match claim.students[..] {
            [] => Err(LEFT_OUT.into()),
            [student] if claim.is_by_id || !all.iter().any(is_a_namesake_s) => Ok(student),
            [student, ..] => Err(format!(
                "several students are called {}; put its number on the roster, in a column `id`",
                self.roster.students[student].listed_name
            )),
        }
    }
}

/// Some files, by what they are in at the top of a folder.
fn grouped(folder: &Path, files: Vec<PathBuf>) -> Vec<Item> {
    let mut items = BTreeMap::<_, Vec<_>>::new();
    for file in files {
        let top = file
            .strip_prefix(folder)
            .ok()
            .and_then(|it| it.iter().next());
        let top = top.map_or(file.clone(), |name| folder.join(name));
        items.entry(top).or_default().push(file);
    }
    items.into_iter().collect()
}

/// A user name may have dots in it, so only the extensions of work are taken off.
fn without_extensions(path: &Path) -> String {
    let mut name = Path::new(path.file_name().unwrap_or_default());
    while let Some(stem) = name.file_stem().filter(|_| name.extension().is_some())
        && (Language::of_path(name).is_some() || is_assembly(name) || archive::is_one(name))
    {
        name = stem.as_ref();
    }
    file::name(name)
}
