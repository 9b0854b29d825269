//! The folder in which a long search keeps its state.

use std::fs::{self, File, TryLockError};
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use crate::{Error, Result, file};

const STATE: &str = "search.state";
const LOCK: &str = "search.lock";
/// Far more than any search saves.
const MOST_BYTES: u64 = 256 << 20;

/// A folder that holds the state of one search. No other search can use it until this is dropped.
#[derive(Debug)]
pub struct Checkpoint {
    path: PathBuf,
    _lock: File,
}

impl Checkpoint {
    /// Opens the folder, and makes it if need be.
    ///
    /// # Errors
    /// If it cannot be written, or another search is using it.
    pub fn open(folder: &Path) -> Result<Self> {
        fs::create_dir_all(folder).map_err(Error::io("make", folder))?;
        let lock = file::open_lock(&folder.join(LOCK)).map_err(Error::io("write in", folder))?;
        if let Err(TryLockError::WouldBlock) = lock.try_lock() {
            let name = file::name(folder);
            return Err(Error::Input(format!("another search is using {name}")));
        }
        Ok(Self {
            path: folder.join(STATE),
            _lock: lock,
        })
    }

    /// The file that holds the state.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// What was last saved, if anything was.
    ///
    /// # Errors
    /// If it cannot be read.
    pub fn read(&self) -> Result<Option<Vec<u8>>> {
        let mut bytes = Vec::new();
        let read =
            File::open(&self.path).and_then(|it| it.take(MOST_BYTES).read_to_end(&mut bytes));
        match read {
            Ok(_) => Ok(Some(bytes)),
            Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
            Err(error) => Err(Error::io("read", &self.path)(error)),
        }
    }

    /// Replaces the state at one stroke, so that a crash leaves the old one or the new.
    ///
    /// # Errors
    /// If it cannot be written.
    pub fn save(&self, state: &[u8]) -> Result<()> {
        file::write(&self.path, state)
    }
}
