//! The store of match results, which docs/formats.md describes. A store only ever saves time, so
//! when it fails, the run goes on without it.

mod database;

use std::path::Path;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::thread;
use std::time::Duration;

use ferromars_engine::Outcomes;
use ferromars_engine::tournament::{BatchKey, Cache, MatchKeys};
use rusqlite::ErrorCode;

use self::database::{Database, PATIENCE, Refusal, Unsaved};
use crate::{Error, Result, file};

/// Results are committed this often, which is the most that a killed run loses.
const COMMIT_INTERVAL: Duration = Duration::from_millis(500);

/// A file of results that serves as a schedule's [`Cache`]. Several processes may share one.
pub struct Store(Mutex<State>);

/// What a run did with its store.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct StoreUse {
    /// The matches, or batches of sampled rounds, that were played.
    pub played: usize,
    /// Those that were found there.
    pub recalled: usize,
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

    fn lock(&self) -> MutexGuard<'_, State> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

fn advice(name: &str, error: &rusqlite::Error) -> String {
    use ErrorCode::*;
    let (trouble, remedy) = match error.sqlite_error_code() {
        Some(DatabaseBusy | DatabaseLocked) => (
            "is locked by another program",
            "end that program's transaction, or close it",
        ),
        Some(ReadOnly | PermissionDenied | CannotOpen) => {
            ("is read-only", "make it and its folder writable")
        }
        Some(DiskFull | SystemIoFailure) => ("cannot be written", "make room if the disk is full"),
        _ => (
            "is damaged",
            "delete it or move it away, and a new one will be made",
        ),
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
                // A row that makes no sense is played again, and replaced.
                let bytes = found.ok().map(|index| &stored[index].1);
                results.push(bytes.and_then(|bytes| Outcomes::from_bytes(2, keys.rounds, bytes)));
            }
        }
        state.used.recalled += results.iter().flatten().count();
        Ok(results)
    }

    fn keep(&self, keys: &MatchKeys, outcomes: &[u8]) -> Result<(), ferromars_engine::Error> {
        self.lock().queue(Unsaved {
            settings: keys.settings.into(),
            digests: keys.digests.into(),
            batch: None,
            bytes: outcomes.into(),
        });
        Ok(())
    }

    fn recall_batch(&self, key: &BatchKey) -> Result<Option<Vec<u8>>, ferromars_engine::Error> {
        let mut state = self.lock();
        let bytes = state.read(|database| database.batch(key));
        state.used.recalled += usize::from(bytes.is_some());
        Ok(bytes)
    }

    fn keep_batch(&self, key: &BatchKey, bytes: &[u8]) -> Result<(), ferromars_engine::Error> {
        self.lock().queue(Unsaved {
            settings: key.settings.into(),
            digests: vec![key.digests],
            batch: Some(key.first),
            bytes: bytes.into(),
        });
        Ok(())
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
