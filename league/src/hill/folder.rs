//! A hill's folder, which docs/formats.md describes.
//!
//! `hill.json` is the whole state, and is replaced at one stroke after all that it names is on
//! disk. Whoever changes a hill holds its lock from reading it to replacing it.

use std::fs::{self, File};
use std::path::{Path, PathBuf};

use super::{Hill, WARRIORS, format};
use crate::{Error, Result, file};

const STATE: &str = "hill.json";
const STORE: &str = "results.db";
const LOCK: &str = "lock";

/// Where a hill is kept. One that was opened to be changed holds the hill's lock until it is dropped.
#[derive(Debug)]
pub struct Folder {
    path: PathBuf,
    lock: Option<File>,
}

impl Folder {
    /// Makes a folder for a new hill, and locks it. The hill does not exist until it is
    /// [saved](Self::save). `on_wait` is called if another process holds the lock.
    ///
    /// # Errors
    /// If the folder cannot be made, or holds anything but what an interrupted founding left.
    pub fn create(path: &Path, on_wait: impl FnOnce()) -> Result<Self> {
        fs::create_dir_all(path).map_err(Error::io("make", path))?;
        let mut folder = Self {
            path: path.into(),
            lock: None,
        };
        // The first look keeps a lock file out of somebody else's folder.
        folder.check_unused()?;
        folder.take_lock(on_wait)?;
        folder.check_unused()?;
        Ok(folder)
    }

    /// Reads a hill that is only to be looked at.
    ///
    /// # Errors
    /// If the folder has no hill, or one that is damaged or of a newer format.
    pub fn open(path: &Path) -> Result<(Self, Hill)> {
        let folder = Self {
            path: path.into(),
            lock: None,
        };
        let hill = folder.read()?;
        Ok((folder, hill))
    }

    /// Locks a hill and reads it. `on_wait` is called if another process holds the lock.
    ///
    /// # Errors
    /// As for [`Self::open`], or if the folder cannot be written.
    pub fn open_to_change(path: &Path, on_wait: impl FnOnce()) -> Result<(Self, Hill)> {
        // The first look keeps a lock file out of a folder that is no hill.
        let (mut folder, _) = Self::open(path)?;
        folder.take_lock(on_wait)?;
        let hill = folder.read()?;
        Ok((folder, hill))
    }

    /// Makes `hill` the one in this folder, whole or not at all.
    ///
    /// # Errors
    /// If a file cannot be written.
    ///
    /// # Panics
    /// If the folder was opened only to be looked at.
    pub fn save(&self, hill: &Hill) -> Result<()> {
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
        file::write(&self.path.join(STATE), format::to_text(hill).as_bytes())
    }

    /// The path of the [store](crate::Store) that holds the hill's matches.
    pub fn store(&self) -> PathBuf {
        self.path.join(STORE)
    }

    /// The files that nothing else may overwrite.
    pub fn files(&self) -> [PathBuf; 3] {
        [STATE, STORE, LOCK].map(|name| self.path.join(name))
    }

    fn read(&self) -> Result<Hill> {
        let path = self.path.join(STATE);
        let bytes = fs::read(&path).map_err(|source| Error::Io {
            action: format!(
                "{} is not a hill: cannot read {STATE}",
                file::name(&self.path)
            ),
            source,
        })?;
        format::parse(&bytes)
            .map_err(|cause| Error::Input(format!("cannot use {}: {cause}", file::name(&path))))
    }

    fn take_lock(&mut self, on_wait: impl FnOnce()) -> Result<()> {
        let failed = || Error::io("change the hill", &self.path);
        let lock = File::create(self.path.join(LOCK)).map_err(failed())?;
        if lock.try_lock().is_err() {
            on_wait();
            lock.lock().map_err(failed())?;
        }
        self.lock = Some(lock);
        Ok(())
    }

    fn check_unused(&self) -> Result<()> {
        let name = file::name(&self.path);
        if self.path.join(STATE).exists() {
            return Err(Error::Input(format!("{name} is already a hill")));
        }
        let was_being_founded = self.path.join(LOCK).exists();
        for entry in fs::read_dir(&self.path).map_err(Error::io("read", &self.path))? {
            let found = entry.map_err(Error::io("read", &self.path))?.file_name();
            // SQLite's own files are named after the store.
            let is_ours =
                found == LOCK || found == WARRIORS || found.to_string_lossy().starts_with(STORE);
            if !(was_being_founded && is_ours) {
                return Err(Error::Input(format!("{name} is not empty")));
            }
        }
        Ok(())
    }
}
