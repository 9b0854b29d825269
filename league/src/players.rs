//! Knowing each warrior's player by where its file is, and not by what the file says.

use std::collections::HashSet;
use std::path::{Component, Path, PathBuf};

use ferromars_asm::{Language, text};

use crate::file::resolved;
use crate::hill::Folder;
use crate::search::{Found, survey};
use crate::{Entry, Error, Result, file, roster};

/// How an operator names the players.
#[derive(Clone, Debug)]
pub enum Players {
    /// Each subfolder is a player. A file that is in none belongs to the folder that it is in.
    ByFolder,
    /// Each file is a player, who has its name without the extension.
    ByFile,
    /// These are the players, each with a file or a folder.
    Roster(Vec<(String, PathBuf)>),
}

impl Players {
    /// Reads a CSV file of names and paths. The paths count from the folder that it is in.
    ///
    /// # Errors
    /// If it cannot be read, names nobody, or has a row with no name or with another's.
    pub fn read_roster(path: &Path) -> Result<Self> {
        let bytes = text::normalize(&text::read(path).map_err(Error::io("read", path))?);
        let folder = path.parent().unwrap_or(Path::new(""));
        let rows = roster::parse(&text::decode(&bytes), folder)
            .map_err(|cause| Error::Input(format!("{}: {cause}", file::name(path))))?;
        Ok(Self::Roster(rows))
    }

    /// Finds every player's files, in `entries` and on a roster. Whoever has none that could play
    /// gets an entry with an [obstacle](Entry::obstacle).
    ///
    /// # Errors
    /// If one of `entries` does not exist.
    pub fn search(&self, entries: &[Entry], machine: Option<Language>) -> Result<Found> {
        let mut found = Found::default();
        let mut rest = Vec::new();
        for entry in entries {
            let is_named = entry.name.is_some() || Folder::is_at(&entry.path);
            if is_named || matches!(self, Self::Roster(_)) {
                rest.push(entry.clone());
            } else if entry.path.is_dir() {
                self.add_folder(&entry.path, &mut found)?;
            } else {
                let mut own = Found::search(std::slice::from_ref(entry), None)?;
                let player = self.player_of(&entry.path).unwrap_or_default();
                found.entries.extend(
                    own.entries
                        .drain(..)
                        .map(|entry| by_player(&player, entry.path)),
                );
            }
        }
        if let Self::Roster(rows) = self {
            for (player, path) in rows {
                add_player(player, path, &mut found);
            }
            found.entries.extend(left_out(rows, entries));
        }
        let rest = Found::search(&rest, machine)?;
        found.entries.extend(rest.entries);
        found.passed_over.extend(rest.passed_over);
        bar_the_other_machine(&mut found.entries, machine);
        Ok(found)
    }

    /// The player of one file, if it has one.
    pub fn player_of(&self, path: &Path) -> Option<String> {
        match self {
            Self::ByFolder => Some(last_name(file::folder_of(path))),
            Self::ByFile => Some(file::name(path.file_stem()?.as_ref())),
            Self::Roster(rows) => {
                // A link in one player's folder to another's file is still the first one's.
                let real = resolved(file::folder_of(path)).join(path.file_name()?);
                let mut rows = rows.iter().filter(|(_, own)| own != Path::new(""));
                let (player, _) = rows.find(|(_, own)| real.starts_with(resolved(own)))?;
                Some(player.clone())
            }
        }
    }

    /// Of a player who has one of the `chosen` files, keeps only those.
    pub fn keep_chosen(&self, entries: &mut Vec<Entry>, chosen: &[PathBuf]) {
        let files = chosen.iter().filter(|path| path.is_file());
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

/// What two spellings of one player's name have in common.
pub(crate) fn player_key(name: &str) -> String {
    let words: Vec<_> = name.split_whitespace().collect();
    words.join(" ").to_lowercase()
}

/// An archive made on a Mac has a folder of its own beside the players'.
fn is_hidden(path: &Path) -> bool {
    last_name(path).starts_with('.') || last_name(path) == "__MACOSX"
}

/// The work that lies beside the players' but is on no row of the roster, nor among the `given`.
fn left_out(rows: &[(String, PathBuf)], given: &[Entry]) -> Vec<Entry> {
    let paths = rows.iter().map(|(_, path)| path.as_path());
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
        let is_work = || {
            let files = survey(child).0.warriors;
            files.iter().any(|file| Language::of_path(file).is_some())
        };
        !is_known && !is_hidden(child) && is_work()
    };
    let listed = class.join(".").read_dir().into_iter().flatten().flatten();
    let children = listed.map(|child| class.join(child.file_name()));
    let mut children: Vec<_> = children.filter(is_left_out).collect();
    children.sort();
    let entry = |path| Entry {
        obstacle: Some(LEFT_OUT.into()),
        ..Entry::new(path)
    };
    children.into_iter().map(entry).collect()
}

const LEFT_OUT: &str = "it is not on the roster";

/// Takes back the word that something is not on the roster, if it is among the `others` of the run.
pub fn excuse(entries: &mut Vec<Entry>, others: &[Entry]) {
    entries.retain(|entry| {
        let is_other = |other: &Entry| resolved(&other.path).starts_with(resolved(&entry.path));
        entry.obstacle.as_deref() != Some(LEFT_OUT) || !others.iter().any(is_other)
    });
}

fn by_player(player: &str, path: PathBuf) -> Entry {
    Entry {
        name: Some(player.into()),
        is_by_player: true,
        ..Entry::new(path)
    }
}

fn add_player(player: &str, path: &Path, found: &mut Found) {
    let survey = survey(path).0;
    let obstacle = match (path.metadata(), &survey.others[..]) {
        _ if path == Path::new("") => Some("the roster gives no path".into()),
        (Err(error), _) => Some(format!("cannot read it: {error}")),
        _ if !survey.warriors.is_empty() => None,
        (_, []) => Some("the folder is empty".into()),
        (_, [first, ..]) => Some(format!(
            "the folder has no warrior, only files such as {}",
            last_name(first)
        )),
    };
    if obstacle.is_some() {
        found.entries.push(Entry {
            obstacle,
            ..by_player(player, path.into())
        });
        return;
    }
    found.entries.extend(
        survey
            .warriors
            .into_iter()
            .map(|path| by_player(player, path)),
    );
    found.passed_over.extend(survey.others);
}

/// One file for the wrong machine must not stop a class. Unless one was chosen, the machine is the
/// one that most players have files for, and among equals the one that most files are for.
fn bar_the_other_machine(entries: &mut [Entry], chosen: Option<Language>) {
    let votes = |language: &Language| {
        let playable = entries.iter().filter(|entry| entry.obstacle.is_none());
        let files = playable.filter(|entry| Language::of_path(&entry.path) == Some(*language));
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
        if let Some(other) = Language::of_path(&entry.path).filter(|&language| language != machine)
        {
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
