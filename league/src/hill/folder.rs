//! A hill's folder, which docs/formats.md describes.
//!
//! `hill.json` is the whole state, and is replaced at one stroke after all that it names is on
//! disk. Whoever changes a hill holds its lock from reading it to replacing it.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::SystemTime;

use ferromars_asm::text;
use same_file::Handle;

use super::{Hill, Refusal, WARRIORS, format};
use crate::entrants::Terms;
use crate::file::resolved;
use crate::{Entry, Error, Result, archive, built_in, file, privacy};

const STATE: &str = "hill.json";
const STORE: &str = "results.db";
const LOCK: &str = "lock";
const SEED: &str = "seed";
/// A server's players and queue, if they are kept with this hill.
pub(crate) const REGISTRY: &str = "server.db";

/// Where a hill is kept. One that was opened to be changed holds the hill's lock until it is dropped.
#[derive(Debug)]
pub struct Folder {
    pub(super) path: PathBuf,
    pub(super) lock: Option<File>,
    migration: Option<Migration>,
}

/// What became of a hill of an older format when it was opened. It kept its members and their ages,
/// and has a new secret seed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Migration {
    /// Its folder now has the present format.
    Saved,
    /// Its folder cannot be changed, so it will be migrated again each time.
    InMemory,
}

impl Folder {
    /// Makes a folder for a new hill, and locks it. The hill does not exist until it is
    /// [saved](Self::save). `on_wait` is called if another process holds the lock.
    /// The folder may hold only what an interrupted founding left.
    pub(super) fn create(path: &Path, on_wait: impl FnOnce()) -> Result<Self> {
        fs::create_dir_all(path).map_err(Error::io("make", path))?;
        let mut folder = Self::at(path);
        // The first look keeps a lock file out of somebody else's folder.
        folder.check_unused()?;
        folder.take_lock(on_wait)?;
        folder.check_unused()?;
        // An earlier founding may have left its own founders, and another seed.
        _ = fs::remove_dir_all(path.join(WARRIORS));
        _ = fs::remove_file(path.join(SEED));
        folder.sweep(None);
        Ok(folder)
    }

    fn at(path: &Path) -> Self {
        Self {
            path: path.into(),
            lock: None,
            migration: None,
        }
    }

    /// The folder of the hill whose state is in `file`, if it has that name.
    pub(crate) fn of_state(file: &Path) -> Option<&Path> {
        file.parent().filter(|_| file.ends_with(STATE))
    }

    /// Whether there is a hill at `path`.
    pub fn is_at(path: &Path) -> bool {
        path.join(STATE).is_file()
    }

    /// What differs once the hill at `path` has been changed: when that was, and the size of its state.
    pub(crate) fn stamp(path: &Path) -> Option<(SystemTime, u64)> {
        let found = path.join(STATE).metadata().ok()?;
        Some((found.modified().ok()?, found.len()))
    }

    /// Reads a hill that is only to be looked at, and [migrates](Self::migration) one of an older
    /// format. The folder need not be writable.
    ///
    /// # Errors
    /// If the folder has no hill, or one that is damaged or of a newer format.
    pub fn open(path: &Path) -> Result<(Self, Hill)> {
        let mut folder = Self::at(path);
        let (hill, is_old) = folder.read()?;
        if is_old {
            let saved = Self::at(path).save_migrated().ok();
            folder.migration = Some(
                saved
                    .as_ref()
                    .map_or(Migration::InMemory, |_| Migration::Saved),
            );
            return Ok((folder, saved.unwrap_or(hill)));
        }
        // If nobody holds the lock, what looks unfinished was left by a crash.
        if !folder.leftovers(Some(&hill)).is_empty()
            && let Ok(lock) = File::open(path.join(LOCK))
            && lock.try_lock().is_ok()
        {
            folder.sweep(Some(&folder.read()?.0));
        }
        Ok((folder, hill))
    }

    /// Gives the hill as it is once the lock is held, since another process may have been first.
    fn save_migrated(mut self) -> Result<Hill> {
        let state = self.path.join(STATE);
        file::check_writable(&state).map_err(Error::io("write", &state))?;
        self.take_lock(|| ())?;
        let (hill, is_old) = self.read()?;
        if is_old {
            self.save(&hill)?;
        }
        Ok(hill)
    }

    /// What opening it did, if the hill was of an older format.
    pub fn migration(&self) -> Option<Migration> {
        self.migration
    }

    /// Locks a hill and reads it. `on_wait` is called if another process holds the lock.
    pub(super) fn open_to_change(path: &Path, on_wait: impl FnOnce()) -> Result<(Self, Hill)> {
        // The first look keeps a lock file out of a folder that is no hill.
        let (mut folder, _) = Self::open(path)?;
        folder.take_lock(on_wait)?;
        let (hill, _) = folder.read()?;
        folder.sweep(Some(&hill));
        if !hill.knows_seed {
            folder.read_seed()?;
        }
        Ok((folder, hill))
    }

    /// Reads the file of a submission. Do so before taking the lock, since a pipe may be slow.
    ///
    /// # Errors
    /// If it cannot be read, or leads into the hill, whose secrets a diagnostic would then quote.
    pub fn read_submission(&self, path: &Path) -> Result<Vec<u8>> {
        if let Some(source) = built_in::source(path) {
            return source.map(Vec::from).map_err(Error::io("read", path));
        }
        if let Some(source) = archive::read(path) {
            return source.map_err(Error::io("read", path));
        }
        // The file that is checked is the very one that is read.
        let handle = Handle::from_path(path).map_err(Error::io("read", path))?;
        let is_same = |own: &PathBuf| Handle::from_path(own).is_ok_and(|own| own == handle);
        let target = resolved(path);
        let is_secret = target.ends_with(STATE)
            || target.ends_with(SEED) && Self::is_at(file::folder_of(&target));
        let leads_in = path.is_symlink() && target.starts_with(resolved(&self.path));
        if self.files().iter().any(is_same) || is_secret || leads_in {
            let file = file::name(path);
            return Err(Refusal::OwnFile { file }.into());
        }
        text::read_from(handle.as_file()).map_err(Error::io("read", path))
    }

    /// The present members of the hill at `path`, as entries that need no loading.
    pub(crate) fn members_at(path: &Path) -> Result<Vec<Entry>> {
        let (_, hill) = Self::open(path)?;
        let terms = Arc::new(Terms {
            hill: path.into(),
            rules: hill.contest().rules(),
            rounds: hill.contest().rounds(),
            scoring: hill.policy.scoring,
        });
        let entry = |super::Member { entrant, .. }: &super::Member| {
            let warrior = entrant.warrior.clone();
            Entry {
                name: entrant.player().map(|name| text::decode(name).into()),
                is_by_player: entrant.player().is_some(),
                member: Some(warrior.named(entrant.warrior_name(), entrant.warrior.author())),
                terms: Some(terms.clone()),
                ..Entry::new(path.join(&entrant.path))
            }
        };
        Ok(hill.members.iter().map(entry).collect())
    }

    /// Makes `hill` the one in this folder, whole or not at all.
    pub(super) fn save(&self, hill: &Hill) -> Result<()> {
        assert!(self.lock.is_some(), "a hill is changed only under its lock");
        for member in &hill.members {
            let Some(source) = &member.new_source else {
                continue;
            };
            let path = self.path.join(&member.entrant.path);
            if let Some(parent) = path.parent() {
                fs::create_dir_all(parent).map_err(Error::io("write", &path))?;
            }
            file::write(&path, source)?;
            file::sync_folder(&self.path.join(WARRIORS));
        }
        let seed = hill.contest().seed().number();
        if self.read_seed().ok() != Some(seed) {
            file::write_secret(&self.path.join(SEED), format!("{seed}\n").as_bytes())?;
        }
        file::write(&self.path.join(STATE), format::to_text(hill).as_bytes())
    }

    /// The path of the [store](crate::Store) that holds the hill's matches.
    pub fn store(&self) -> PathBuf {
        self.path.join(STORE)
    }

    /// The files that nothing else may overwrite.
    pub fn files(&self) -> [PathBuf; 5] {
        [STATE, STORE, LOCK, SEED, REGISTRY].map(|name| self.path.join(name))
    }

    /// Also tells whether the hill is of an older format on disk.
    pub(super) fn read(&self) -> Result<(Hill, bool)> {
        let path = self.path.join(STATE);
        let bytes = file::patiently(|| fs::read(&path)).map_err(|source| Error::Io {
            action: format!(
                "{} is not a hill: cannot read {STATE}",
                file::name(&self.path)
            ),
            source,
        })?;
        format::parse(&bytes, self.read_seed().ok())
            .map_err(|cause| Error::Input(format!("cannot use {}: {cause}", file::name(&path))))
    }

    fn read_seed(&self) -> Result<u64> {
        let path = self.path.join(SEED);
        let bytes = text::normalize(&text::read(&path).map_err(Error::io("read", &path))?);
        let seed = text::decode(&bytes).trim().parse();
        seed.map_err(|_| {
            Error::Input(format!(
                "{} should hold one whole number",
                file::name(&path)
            ))
        })
    }

    /// What a change that was cut short may have left: drafts, and what `hill` does not yet name.
    fn leftovers(&self, hill: Option<&Hill>) -> Vec<PathBuf> {
        let mut found = Vec::new();
        for entry in self.path.read_dir().into_iter().flatten().flatten() {
            if entry
                .file_name()
                .to_string_lossy()
                .starts_with(file::DRAFT_PREFIX)
            {
                found.push(entry.path());
            }
        }
        if let Some(hill) = hill {
            found.push(self.path.join(format!("{WARRIORS}/{}", hill.entries + 1)));
        }
        found.retain(|path| path.exists());
        found
    }

    /// Call it only under the lock.
    fn sweep(&self, hill: Option<&Hill>) {
        for path in self.leftovers(hill) {
            _ = fs::remove_file(&path).or_else(|_| fs::remove_dir_all(&path));
        }
    }

    pub(super) fn take_lock(&mut self, on_wait: impl FnOnce()) -> Result<()> {
        let failed = || Error::io("change the hill", &self.path);
        let permissions = self.path.metadata().map_err(failed())?.permissions();
        // On Windows, that mark only says that a folder has its own icon or view.
        if cfg!(unix) && permissions.readonly() {
            return Err(failed()(io::Error::other("it is read-only")));
        }
        let lock = file::open_lock(&self.path.join(LOCK)).map_err(failed())?;
        if lock.try_lock().is_err() {
            on_wait();
            lock.lock().map_err(failed())?;
        }
        self.lock = Some(lock);
        // The members' code is a secret.
        privacy::close_folder(&self.path);
        Ok(())
    }

    fn check_unused(&self) -> Result<()> {
        let name = file::name(&self.path);
        if self.path.join(STATE).exists() {
            return Err(Refusal::AlreadyAHill { folder: name }.into());
        }
        let was_being_founded = self.path.join(LOCK).exists();
        for entry in fs::read_dir(&self.path).map_err(Error::io("read", &self.path))? {
            let found = entry.map_err(Error::io("read", &self.path))?.file_name();
            // SQLite's own files are named after the store.
            let is_ours = [LOCK, WARRIORS, SEED].iter().any(|&own| found == own)
                || [STORE, file::DRAFT_PREFIX]
                    .iter()
                    .any(|own| found.to_string_lossy().starts_with(own));
            if !(was_being_founded && is_ours) {
                return Err(Error::Input(format!("{name} is not empty")));
            }
        }
        Ok(())
    }
}
