//! The store of match results, which docs/formats.md describes. A store only ever saves time, so
//! when it fails, the run goes on without it.

mod database;
mod volume;

use std::path::Path;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::thread;
use std::time::Duration;

use ferromars_engine::Outcomes;
use ferromars_engine::job::{BatchKey, Cache, MatchKeys};
use rusqlite::{ErrorCode, ffi};

use self::database::{Database, PATIENCE, Refusal, Unsaved};
use crate::{Error, Result, file};

/// Results are committed this often, which is the most that a killed run loses.
const COMMIT_INTERVAL: Duration = Duration::from_millis(500);

/// A file of results that serves as a driver's [`Cache`]. Several processes may share one.
pub struct Store(Mutex<State>);

/// What a run did with its store.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct StoreUse {
    /// The matches, or batches of sampled rounds, that were played.
    pub played: usize,
    /// Those that were found there.
    pub recalled: usize,
    /// Those that were found damaged, and so were played again.
    pub damaged: usize,
    /// If it could not be read or written, a warning that says why and what to do.
    pub trouble: Option<String>,
}

#[derive(Default)]
struct State {
    /// It is dropped once it cannot be read.
    database: Option<Database>,
    unsaved: Vec<Unsaved>,
    used: StoreUse,
    /// After one failure, nothing more is saved.
    failure: Option<rusqlite::Error>,
}

impl Store {
    /// Opens the store at `path`, or makes one, and lends it to `run`. Results are saved as they
    /// come, so a run that is killed can be resumed. One that is damaged, locked or read-only gives
    /// only a [warning](StoreUse::trouble).
    ///
    /// # Errors
    /// If the file is something else, or a store of a newer format. Otherwise, `run`'s.
    pub fn during<T>(path: &Path, run: impl FnOnce(&Self) -> Result<T>) -> Result<(T, StoreUse)> {
        let name = file::name(path);
        let mut state = State::default();
        match Database::open(path) {
            Ok(database) => state.database = Some(database),
            Err(Refusal::Failed(error)) => state.failure = Some(error),
            Err(Refusal::Foreign(cause)) => {
                return Err(Error::Input(format!(
                    "cannot use {name} as a store: {cause}"
                )));
            }
        }
        let store = Self(Mutex::new(state));

        let outcome = thread::scope(|scope| {
            // The channel closes when the run ends, however it ends.
            let (_running, ended) = mpsc::channel::<()>();
            let store = &store;
            scope.spawn(move || {
                while ended.recv_timeout(COMMIT_INTERVAL) == Err(RecvTimeoutError::Timeout) {
                    store.lock().commit(false);
                }
            });
            run(store)
        });

        let mut state = store.lock();
        state.commit(true);
        let mut used = state.used.clone();
        used.trouble = state.failure.as_ref().map(|error| advice(&name, error));
        Ok((outcome?, used))
    }

    /// Whether it has results under this description of their settings.
    pub(crate) fn has(&self, settings: &str) -> bool {
        self.lock().read(|database| database.has(settings))
    }

    /// Gives some matches another description of their settings, and tells whether it could.
    pub(crate) fn rename(&self, old: &str, new: &str) -> bool {
        let database = &mut self.lock().database;
        database
            .as_mut()
            .is_some_and(|database| database.rename(old, new).is_ok())
    }

    fn lock(&self) -> MutexGuard<'_, State> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

fn advice(name: &str, error: &rusqlite::Error) -> String {
    use ErrorCode::*;
    const FAILED_LOCKS: [i32; 8] = [
        ffi::SQLITE_PROTOCOL,
        ffi::SQLITE_IOERR_LOCK,
        ffi::SQLITE_IOERR_RDLOCK,
        ffi::SQLITE_IOERR_UNLOCK,
        ffi::SQLITE_IOERR_CHECKRESERVEDLOCK,
        ffi::SQLITE_IOERR_SHMOPEN,
        ffi::SQLITE_IOERR_SHMLOCK,
        ffi::SQLITE_IOERR_SHMMAP,
    ];
    let extended_code = error.sqlite_error().map(|error| error.extended_code.get());
    let (trouble, remedy) = match error.sqlite_error_code() {
        _ if extended_code.is_some_and(|code| FAILED_LOCKS.contains(&code)) => {
            ("cannot be locked", "try again, or keep it on a local disk")
        }
        Some(DatabaseBusy | DatabaseLocked) => (
            "is locked by another program",
            "end that program's transaction, or close it",
        ),
        Some(ReadOnly | PermissionDenied | CannotOpen) => {
            ("is read-only", "make it and its folder writable")
        }
        Some(DiskFull | SystemIoFailure) => ("cannot be written", "make room if the disk is full"),
        // Our statements are sound, so one that is refused has met a table that is not ours.
        Some(DatabaseCorrupt | NotADatabase | Unknown | ConstraintViolation) | None => (
            "is damaged",
            "delete it or move it away, and a new one will be made",
        ),
        _ => ("cannot be used", "try again"),
    };
    format!("the store {name} {trouble} ({error}), so not all of this run is saved there; {remedy}")
}

impl Cache for Store {
    fn recall(&self, keys: &MatchKeys) -> Result<Vec<Option<Outcomes>>, ferromars_engine::Error> {
        let mut state = self.lock();
        let mut results = Vec::with_capacity(keys.digests.len());
        for duels in keys.digests.chunk_by(|a, b| a[0] == b[0]) {
            let stored = state.read(|database| database.matches_around(keys.settings, duels));
            for [_, second] in duels {
                let found = stored.binary_search_by_key(&second, |(digest, _)| digest);
                // A damaged row is played again, and replaced.
                let bytes = found.ok().and_then(|index| stored[index].1.as_ref());
                let outcomes = bytes.and_then(|bytes| Outcomes::from_bytes(2, keys.rounds, bytes));
                state.used.damaged += usize::from(found.is_ok() && outcomes.is_none());
                results.push(outcomes);
            }
        }
        state.used.recalled += results.iter().flatten().count();
        Ok(results)
    }

    fn keep(&self, keys: &MatchKeys, outcomes: &[u8]) {
        self.lock().queue(Unsaved {
            settings: keys.settings.into(),
            digests: keys.digests.into(),
            batch: None,
            bytes: outcomes.into(),
        });
    }

    fn recall_batch(&self, key: &BatchKey) -> Option<Vec<u8>> {
        let mut state = self.lock();
        let row = state.read(|database| database.batch(key));
        state.used.damaged += usize::from(row == Some(None));
        let bytes = row.flatten();
        state.used.recalled += usize::from(bytes.is_some());
        bytes
    }

    fn keep_batch(&self, key: &BatchKey, bytes: &[u8]) {
        self.lock().queue(Unsaved {
            settings: key.settings.into(),
            digests: vec![key.digests],
            batch: Some(key.first),
            bytes: bytes.into(),
        });
    }
}

impl State {
    /// What `query` finds. A store that has failed to be read holds nothing.
    fn read<T: Default>(&mut self, query: impl FnOnce(&Database) -> rusqlite::Result<T>) -> T {
        let found = self.database.as_ref().map_or(Ok(T::default()), query);
        found.unwrap_or_else(|error| {
            self.database = None;
            self.failure.get_or_insert(error);
            T::default()
        })
    }

    /// Adds rows to those that the next commit saves.
    fn queue(&mut self, rows: Unsaved) {
        self.used.played += rows.digests.len();
        if self.failure.is_none() {
            self.unsaved.push(rows);
        }
    }

    /// Only the last commit waits for a lock. The others leave their rows to the next.
    fn commit(&mut self, is_last: bool) {
        let Some(database) = self.database.as_mut().filter(|_| !self.unsaved.is_empty()) else {
            return;
        };
        let patience = if is_last { PATIENCE } else { Duration::ZERO };
        match database.save(&self.unsaved, patience) {
            Ok(()) => {}
            Err(error)
                if !is_last && error.sqlite_error_code() == Some(ErrorCode::DatabaseBusy) =>
            {
                return;
            }
            Err(error) => self.failure = Some(error),
        }
        self.unsaved.clear();
    }
}

#[test]
fn only_damage_is_called_damage() {
    for (code, words) in [
        (ffi::SQLITE_PROTOCOL, "cannot be locked"),
        (ffi::SQLITE_IOERR_LOCK, "cannot be locked"),
        (ffi::SQLITE_IOERR_SHMMAP, "cannot be locked"),
        (ffi::SQLITE_BUSY_RECOVERY, "is locked by another program"),
        (ffi::SQLITE_NOMEM, "cannot be used"),
        (ffi::SQLITE_CORRUPT, "is damaged"),
    ] {
        let said = advice(
            "x.db",
            &rusqlite::Error::SqliteFailure(ffi::Error::new(code), None),
        );
        assert!(
            said.starts_with(&format!("the store x.db {words} (")),
            "{said}"
        );
        assert_eq!(said.contains("delete"), code == ffi::SQLITE_CORRUPT);
    }
}
