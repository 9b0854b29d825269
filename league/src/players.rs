//! Knowing each warrior's player by where its file is, and not by what the file says.

use std::collections::HashSet;
use std::path::{Component, Path, PathBuf};

use ferromars_asm::Language;

use crate::class::{ClassRoster, Directory, LEFT_OUT, Work};
use crate::file::resolved;
use crate::hill::Folder;
use crate::search::Found;
use crate::{Entry, Error, Result, archive, file};

/// How an operator names the players.
#[derive(Clone, Debug)]
pub enum Players {
    /// Each subfolder is a player. A file that is in none belongs to the folder that it is in.
    ByFolder,
    /// Each file is a player, who has its name without the extension.
    ByFile,
    /// These are the players. Each has a file or a folder, or else is sought in a download.
    Roster(ClassRoster),
}

impl Players {
    /// Finds every player's files, in `entries` and on a roster. Whoever has none that could play
    /// gets an entry with an [obstacle](Entry::obstacle).
    ///
    /// # Errors
    /// If one of `entries` does not exist.
    pub fn search(&self, entries: &[Entry], machine: Option<Language>) -> Result<Found> {
        let mut found = Found::default();
        let mut rest = Vec::new();
        let mut downloads = Vec::new();
        for entry in entries {
            let is_named = entry.name.is_some() || Folder::is_at(&entry.path);
            let has_paths = self.roster().is_some_and(|roster| roster.has_paths);
            if is_named || has_paths || self.roster().is_some() && !entry.is_a_collection() {
                rest.push(entry.clone());
            } else if self.roster().is_some() {
                downloads.push(entry.path.as_path());
            } else if entry.path.is_dir() {
                self.add_folder(&entry.path, &mut found)?;
            } else {
                let mut own = Found::search(std::slice::from_ref(entry), None)?;
                let player = self.player_of(&entry.path).unwrap_or_default();
                found.entries.extend(
                    own.entries
                        .drain(..)
                        .map(|entry| Entry::by_player(&player, entry.path)),
                );
            }
        }
        if let Some(roster) = self.roster() {
            add_students(roster, entries, downloads, &mut found)?;
        }
        let rest = Found::search(&rest, machine)?;
        found.entries.extend(rest.entries);
        found.passed_over.extend(rest.passed_over);
        bar_the_other_machine(&mut found.entries, machine);
        Ok(found)
    }

    /// The roster, if they come from one.
    pub fn roster(&self) -> Option<&ClassRoster> {
        match self {
            Self::Roster(roster) => Some(roster),
            _ => None,
        }
    }

    /// The player of one file, if it has one.
    pub fn player_of(&self, path: &Path) -> Option<String> {
        match self {
            Self::ByFolder => Some(last_name(file::folder_of(path))),
            Self::ByFile => Some(file::name(path.file_stem()?.as_ref())),
            Self::Roster(roster) if !roster.has_paths => Directory::new(roster).player_of(path),
            Self::Roster(roster) => {
                // A link in one player's folder to another's file is still the first one's.
                let real = resolved(file::folder_of(path)).join(path.file_name()?);
                let mut students = roster.students.iter().filter(|it| it.path != Path::new(""));
                let student = students.find(|it| real.starts_with(resolved(&it.path)))?;
                Some(student.name.clone())
            }
        }
    }

    /// Of a player who has one of the `chosen` files, keeps only those.
    pub fn keep_chosen(&self, entries: &mut Vec<Entry>, chosen: &[PathBuf]) {
        let files = chosen
            .iter()
            .filter(|path| !Entry::new(path).is_a_collection());
        let choosers: Vec<_> = files
            .clone()
            .filter_map(|path| self.player_of(path))
            .collect();
        let files: Vec<_> = files.map(|path| resolved(path)).collect();
        entries.retain(|entry| {
            let has_chosen = entry
                .name
                .as_ref()
                .is_some_and(|name| choosers.contains(name));
            !has_chosen || files.contains(&resolved(&entry.path))
        });
    }

    fn add_folder(&self, folder: &Path, found: &mut Found) -> Result<()> {
        if matches!(self, Self::ByFile) {
            let own = Found::search(&[Entry::new(folder)], None)?;
            for entry in own.entries {
                let player = entry.name.clone().or_else(|| self.player_of(&entry.path));
                found.entries.push(Entry {
                    name: player,
                    is_by_player: true,
                    ..entry
                });
            }
            found.passed_over.extend(own.passed_over);
            return Ok(());
        }
        let listed = folder
            .read_dir()
            .and_then(Iterator::collect::<std::io::Result<Vec<_>>>);
        let mut children: Vec<_> = listed
            .map_err(Error::io("read", folder))?
            .iter()
            .map(|child| child.path())
            .collect();
        children.retain(|child| !is_hidden(child));
        children.sort();
        if !children.iter().any(|child| child.is_dir()) {
            add_player(&last_name(folder), folder, found);
            return Ok(());
        }
        for child in children {
            if Folder::is_at(&child) {
                found.passed_over.push(child);
            } else if child.is_dir() {
                add_player(&last_name(&child), &child, found);
            } else if Language::of_path(&child).is_some() {
                add_player(&last_name(folder), &child, found);
            } else {
                found.passed_over.push(child);
            }
        }
        Ok(())
    }
}

fn is_hidden(path: &Path) -> bool {
    archive::is_hidden(&last_name(path))
}

/// Adds a roster's students. Without paths or `downloads`, their work is beside it, unless it is on a
/// hill that is `given`.
fn add_students<'a>(
    roster: &'a ClassRoster,
    given: &[Entry],
    mut downloads: Vec<&'a Path>,
    found: &mut Found,
) -> Result<()> {
    if roster.has_paths {
        for student in &roster.students {
            add_player(&student.name, &student.path, found);
        }
        found.entries.extend(left_out(roster, given));
        return Ok(());
    }
    if downloads.is_empty() {
        if given.iter().any(|entry| Folder::is_at(&entry.path)) {
            return Ok(());
        }
        downloads.push(file::folder_of(&roster.path));
    }
    Directory::new(roster).search(&downloads, found)
}

/// The work that lies beside the players' but is on no row of the roster, nor among the `given`.
fn left_out(roster: &ClassRoster, given: &[Entry]) -> Vec<Entry> {
    let paths = roster.students.iter().map(|student| student.path.as_path());
    let paths: Vec<_> = paths.filter(|path| !path.as_os_str().is_empty()).collect();
    // A row may name a player's folder, or a file in it.
    let classes = paths
        .iter()
        .flat_map(|path| path.ancestors().skip(1).take(2));
    let holds_all = |class: &&Path| paths.iter().all(|path| path.starts_with(class));
    let Some(class) = classes.take(2).find(holds_all) else {
        return Vec::new();
    };
    let given = given.iter().map(|entry| entry.path.as_path());
    let known: Vec<_> = paths.iter().copied().chain(given).map(resolved).collect();
    let is_left_out = |child: &PathBuf| {
        let real = resolved(child);
        let is_known = known
            .iter()
            .any(|path| path.starts_with(&real) || real.starts_with(path));
        let is_work = || match child.is_dir() {
            true => Work::at(child).has_a_warrior(),
            false => Work::among(vec![child.clone()]).has_a_warrior(),
        };
        !is_known && !is_hidden(child) && is_work()
    };
    let listed = class.join(".").read_dir().into_iter().flatten().flatten();
    let children = listed.map(|child| class.join(child.file_name()));
    let mut children: Vec<_> = children.filter(is_left_out).collect();
    children.sort();
    let entry = |path| Entry::new(path).barred(LEFT_OUT);
    children.into_iter().map(entry).collect()
}

/// Takes back the word that something is not on the roster, if it is among the `others` of the run.
pub fn excuse(entries: &mut Vec<Entry>, others: &[Entry]) {
    entries.retain(|entry| {
        let is_other = |other: &Entry| resolved(&other.path).starts_with(resolved(&entry.path));
        entry.obstacle.as_deref() != Some(LEFT_OUT) || !others.iter().any(is_other)
    });
}

fn add_player(player: &str, path: &Path, found: &mut Found) {
    let obstacle = match path.metadata() {
        _ if path == Path::new("") => "the roster gives no path".into(),
        Err(error) => format!("cannot read it: {error}"),
        Ok(_) => return Work::at(path).enter(player, path, found),
    };
    let entry = Entry::by_player(player, path.into());
    found.entries.push(entry.barred(obstacle));
}

/// One file for the wrong machine must not stop a class. Unless one was chosen, the machine is the
/// one that most players have files for, and among equals the one that most files are for.
fn bar_the_other_machine(entries: &mut [Entry], chosen: Option<Language>) {
    let votes = |language: &Language| {
        let playable = entries.iter().filter(|entry| entry.obstacle.is_none());
        let files = playable.filter(|entry| entry.language() == Some(*language));
        let voter = |entry: &Entry| entry.name.clone().ok_or_else(|| entry.path.clone());
        let voters: HashSet<_> = files.clone().map(voter).collect();
        (voters.len(), files.count())
    };
    let commonest = [Language::Rvm, Language::Mars]
        .into_iter()
        .max_by_key(votes);
    let Some(machine) = chosen.or(commonest) else {
        return;
    };
    for entry in entries {
        if let Some(other) = entry.language().filter(|&language| language != machine) {
            entry.obstacle.get_or_insert(format!(
                "it is for the {other}, but this run is on the {machine}"
            ));
        }
    }
}

/// The last part of a path, even of `.`.
fn last_name(path: &Path) -> String {
    match path.components().next_back() {
        Some(Component::Normal(name)) => file::name(name.as_ref()),
        _ => file::name(resolved(path).file_name().unwrap_or_default().as_ref()),
    }
}
