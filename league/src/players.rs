//! Knowing each warrior's player by where its file is, and not by what the file says.

use std::collections::BTreeMap;
use std::path::{Component, Path, PathBuf};

use ferromars_asm::{Language, files, text};

use crate::search::{Found, resolved};
use crate::{Entry, Error, Result, file, roster};

/// How an operator names the players.
#[derive(Clone, Debug)]
#[non_exhaustive]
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
    /// If it cannot be read, names nobody, or has a row with no name.
    pub fn read_roster(path: &Path) -> Result<Self> {
        let bytes = text::normalize(&text::read(path).map_err(Error::io("read", path))?);
        let rows = roster::parse(&text::decode(&bytes));
        let mut rows =
            rows.map_err(|cause| Error::Input(format!("{}: {cause}", file::name(path))))?;
        let folder = path.parent().unwrap_or(Path::new(""));
        for (_, path) in rows.iter_mut().filter(|(_, path)| path != Path::new("")) {
            *path = folder.join(&path);
        }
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
            if entry.name.is_some() || matches!(self, Self::Roster(_)) {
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

    fn add_folder(&self, folder: &Path, found: &mut Found) -> Result<()> {
        if matches!(self, Self::ByFile) {
            let own = Found::search(&[Entry::new(folder)], None)?;
            for Entry { path, .. } in own.entries {
                found
                    .entries
                    .push(by_player(&self.player_of(&path).unwrap_or_default(), path));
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
        // An archive made on a Mac has a folder of its own beside the players'.
        children
            .retain(|child| !last_name(child).starts_with('.') && last_name(child) != "__MACOSX");
        children.sort();
        if !children.iter().any(|child| child.is_dir()) {
            add_player(&last_name(folder), folder, found);
            return Ok(());
        }
        for child in children {
            if child.is_dir() {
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

fn by_player(player: &str, path: PathBuf) -> Entry {
    Entry {
        name: Some(player.into()),
        is_by_player: true,
        ..Entry::new(path)
    }
}

fn add_player(player: &str, path: &Path, found: &mut Found) {
    let survey = files::survey(path);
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
/// one that most players' files are for.
fn bar_the_other_machine(entries: &mut [Entry], chosen: Option<Language>) {
    let mut votes = BTreeMap::new();
    for entry in entries.iter().filter(|entry| entry.obstacle.is_none()) {
        if let Some(language) = Language::of_path(&entry.path) {
            votes
                .entry((entry.name.clone(), language == Language::Rvm))
                .or_insert(language);
        }
    }
    let count = |language: &Language| votes.values().filter(|vote| *vote == language).count();
    let commonest = [Language::Rvm, Language::Mars]
        .into_iter()
        .max_by_key(count);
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
