//! The database of a server's players and challenges, which docs/formats.md describes.
//!
//! It is in the folder of one of the hills. Each other hill has a file that says which.

use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, SystemTime, UNIX_EPOCH};
use std::{fs, io};

use rusqlite::{Connection, Transaction, TransactionBehavior, params};

use crate::file::resolved;
use crate::hill::{Folder, REGISTRY};
use crate::{Error, Result, file, privacy};

const POINTER: &str = "served-with";

/// `FMSV`
const APPLICATION_ID: i32 = 0x464d_5356;
const FORMAT_VERSION: i32 = 1;
const SCHEMA: &str = "
    CREATE TABLE hills (name TEXT PRIMARY KEY, folder TEXT NOT NULL);
    CREATE TABLE players (
        id INTEGER PRIMARY KEY,
        name TEXT NOT NULL,
        name_key TEXT NOT NULL UNIQUE,
        identity TEXT,
        token_hash BLOB UNIQUE,
        joined INTEGER NOT NULL,
        is_invited INTEGER NOT NULL,
        last_turn INTEGER NOT NULL DEFAULT 0
    );
    CREATE TABLE challenges (
        number INTEGER PRIMARY KEY,
        id TEXT NOT NULL UNIQUE,
        player INTEGER NOT NULL REFERENCES players,
        hill TEXT NOT NULL,
        is_trial INTEGER NOT NULL,
        sent INTEGER NOT NULL,
        state TEXT NOT NULL,
        rank INTEGER,
        score REAL,
        entered INTEGER,
        fingerprint BLOB,
        warrior BLOB,
        image BLOB,
        details TEXT NOT NULL,
        source BLOB NOT NULL
    );
    CREATE INDEX challenges_by_player ON challenges (player, sent);
    CREATE INDEX queue ON challenges (hill) WHERE state = 'queued';";

/// A server's players and challenges. Several processes may use one at once.
pub struct Registry {
    connection: Mutex<Connection>,
    /// The hill that it is kept with.
    folder: PathBuf,
}

impl From<rusqlite::Error> for Error {
    fn from(error: rusqlite::Error) -> Self {
        Self::io("use", REGISTRY.as_ref())(io::Error::other(error))
    }
}

/// The time as the database has it, in seconds since 1970.
pub(super) fn now() -> i64 {
    let since = SystemTime::now().duration_since(UNIX_EPOCH);
    since.unwrap_or_default().as_secs() as i64
}

/// Such a time, as in `2026-12-25T18:30:00Z`.
pub(super) fn date(seconds: i64) -> String {
    const LAST: i64 = 253_402_300_799;
    crate::hill::date(UNIX_EPOCH + Duration::from_secs(seconds.clamp(0, LAST) as u64))
}

/// So many random bytes, in hex.
pub(super) fn random_hex(bytes: usize) -> Result<String> {
    let mut random = vec![0; bytes];
    match getrandom::fill(&mut random) {
        Ok(()) => Ok(hex::encode(random)),
        Err(error) => Err(Error::Input(format!(
            "cannot draw a random number: {error}"
        ))),
    }
}

/// The hill that keeps the registry of the one in this `folder`, if any does.
fn home_of(folder: &Path) -> Option<PathBuf> {
    if folder.join(REGISTRY).exists() {
        return Some(folder.into());
    }
    let pointer = fs::read_to_string(folder.join(POINTER)).ok()?;
    Some(pointer.trim_end().into())
}

fn kept_elsewhere(folder: &Path, home: &Path) -> Error {
    Error::Input(format!(
        "the players of {} were kept with {}; serve the two together, or to start afresh, delete {}",
        file::name(folder),
        file::name(home),
        file::name(&folder.join(POINTER))
    ))
}

impl Registry {
    /// The registry of the hill in a `folder`, which is made if there is none.
    ///
    /// # Errors
    /// If that is no hill, or its registry cannot be used.
    pub fn of_hill(folder: &Path) -> Result<Self> {
        Self::existing(folder)?.map_or_else(|| Self::open(folder), Ok)
    }

    /// The same, if there is one.
    pub fn existing(folder: &Path) -> Result<Option<Self>> {
        Folder::open(folder)?;
        let Some(home) = home_of(folder) else {
            return Ok(None);
        };
        if home == folder {
            return Self::open(folder).map(Some);
        }
        // A copy of a hill must not change the players of the original.
        if home.join(REGISTRY).exists() {
            let registry = Self::open(&home)?;
            if registry.folders()?.contains(&resolved(folder)) {
                return Ok(Some(registry));
            }
        }
        Err(kept_elsewhere(folder, &home))
    }

    /// The one registry of some hills, each a name and a folder. If none has one, the first gets it.
    pub(super) fn for_serving(hills: &[(&str, &Path)]) -> Result<Self> {
        let folders = || hills.iter().map(|&(_, folder)| folder);
        let homes: Vec<_> = folders().filter(|it| it.join(REGISTRY).exists()).collect();
        let elsewhere = folders().find_map(|folder| Some((folder, home_of(folder)?)));
        let home = match (&homes[..], elsewhere) {
            ([first, second, ..], _) => {
                return Err(Error::Input(format!(
                    "{} and {} each have players of their own; serve them apart, or move one's {REGISTRY} away",
                    file::name(first),
                    file::name(second)
                )));
            }
            ([only], _) => only,
            ([], Some((folder, home))) => return Err(kept_elsewhere(folder, &home)),
            ([], None) => folders()
                .next()
                .ok_or(Error::usage("there is no hill to serve"))?,
        };
        let registry = Self::open(home)?;

        // When nothing has moved nothing is written, so a server can start on a full disk.
        let known = registry.folders()?;
        let pointer = format!("{}\n", file::name(&resolved(home)));
        for &(name, folder) in hills {
            if folder != home && home_of(folder) != Some(resolved(home)) {
                file::write(&folder.join(POINTER), pointer.as_bytes())?;
            }
            if !known.contains(&resolved(folder)) {
                let values = params![name, file::name(&resolved(folder))];
                registry
                    .change(|it| Ok(it.execute("REPLACE INTO hills VALUES (?, ?)", values)?))?;
            }
        }
        Ok(registry)
    }

    /// The hills that it has been served with, and that still look to it.
    pub(super) fn folders(&self) -> Result<Vec<PathBuf>> {
        let listed: Vec<String> = self.rows("SELECT folder FROM hills", [], |row| row.get(0))?;
        let is_ours = |folder: &PathBuf| {
            home_of(folder).is_some_and(|home| resolved(&home) == resolved(&self.folder))
        };
        Ok(listed
            .into_iter()
            .map(PathBuf::from)
            .filter(is_ours)
            .collect())
    }

    fn open(folder: &Path) -> Result<Self> {
        let path = std::path::absolute(folder.join(REGISTRY)).map_err(Error::io("read", folder))?;
        // A hill may be open to a group, which is not to read identities.
        let is_new = privacy::create_secret(&path).is_ok();

        let named = |error| match error {
            Error::Io { source, .. } => Error::io("use", &folder.join(REGISTRY))(source),
            other => other,
        };
        let connection = connect(&path).map_err(named)?;
        if is_new {
            // SQLite keeps this from one change to the next. On Windows, its own would be no secret.
            _ = privacy::create_secret(&path.with_extension("db-journal"));
        }
        Ok(Self {
            connection: Mutex::new(connection),
            folder: folder.into(),
        })
    }

    pub(super) fn read<T>(&self, query: impl FnOnce(&Connection) -> Result<T>) -> Result<T> {
        query(
            &self
                .connection
                .lock()
                .unwrap_or_else(PoisonError::into_inner),
        )
    }

    /// Makes a change, which is on disk once this has returned, or else not at all.
    pub(super) fn change<T>(&self, change: impl FnOnce(&Transaction) -> Result<T>) -> Result<T> {
        let mut connection = self
            .connection
            .lock()
            .unwrap_or_else(PoisonError::into_inner);
        let transaction = connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
        let result = change(&transaction)?;
        transaction.commit()?;
        Ok(result)
    }

    pub(super) fn rows<T>(
        &self,
        query: &str,
        values: impl rusqlite::Params,
        item: impl FnMut(&rusqlite::Row) -> rusqlite::Result<T>,
    ) -> Result<Vec<T>> {
        self.read(|connection| rows(connection, query, values, item))
    }
}

/// An `item` for each row of a query.
pub(super) fn rows<T>(
    connection: &Connection,
    query: &str,
    values: impl rusqlite::Params,
    item: impl FnMut(&rusqlite::Row) -> rusqlite::Result<T>,
) -> Result<Vec<T>> {
    let mut statement = connection.prepare_cached(query)?;
    let items = statement.query_map(values, item)?;
    Ok(items.collect::<rusqlite::Result<_>>()?)
}

/// The journal is SQLite's plain one, so that the database is one file, which can be read on a full
/// disk and works on any file system.
fn connect(path: &Path) -> Result<Connection> {
    const IDENTIFY: &str = "SELECT * FROM pragma_application_id, pragma_user_version, (SELECT count(*) FROM sqlite_schema)";
    let identify = |connection: &Connection| {
        connection.query_row(IDENTIFY, [], |row| <(i32, i32, i32)>::try_from(row))
    };
    let mut connection = Connection::open(path)?;
    connection.busy_timeout(Duration::from_secs(5))?;
    if identify(&connection)? == (0, 0, 0) {
        let transaction = connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
        // Another process may have been first.
        if identify(&transaction)? == (0, 0, 0) {
            transaction.pragma_update(None, "application_id", APPLICATION_ID)?;
            transaction.pragma_update(None, "user_version", FORMAT_VERSION)?;
            transaction.execute_batch(SCHEMA)?;
        }
        transaction.commit()?;
    }
    let cause = match identify(&connection)? {
        (APPLICATION_ID, FORMAT_VERSION, _) => {
            connection.pragma_update(None, "journal_mode", "truncate")?;
            return Ok(connection);
        }
        (APPLICATION_ID, version, _) => file::other_version(version, FORMAT_VERSION),
        _ => "it is some other database".into(),
    };
    Err(Error::io("use", path)(io::Error::other(cause)))
}
