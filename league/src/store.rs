//! The SQLite store of match results, which docs/formats.md describes.

use std::path::Path;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::thread;
use std::time::Duration;

use ferromars_engine::Outcomes;
use ferromars_engine::tournament::{BatchKey, Cache, MatchKeys};
use rusqlite::{Connection, ErrorCode, OpenFlags, OptionalExtension, TransactionBehavior, params};

use crate::{Error, Result, file};

/// `FMRS`
const APPLICATION_ID: i32 = 0x464d_5253;
const FORMAT_VERSION: i32 = 1;
const SCHEMA: &str = "
    CREATE TABLE settings (id INTEGER PRIMARY KEY, description TEXT NOT NULL UNIQUE);
    CREATE TABLE matches (
        settings INTEGER NOT NULL REFERENCES settings,
        first BLOB NOT NULL,
        second BLOB NOT NULL,
        outcomes BLOB NOT NULL,
        PRIMARY KEY (settings, first, second)
    ) WITHOUT ROWID;";

/// This table is added by the first run that samples. Earlier releases pass it over, so they can
/// still share the store. Each description has the version of its rows' bytes.
const SAMPLES: &str = "
    CREATE TABLE IF NOT EXISTS samples (
        settings INTEGER NOT NULL REFERENCES settings,
        first BLOB NOT NULL,
        second BLOB NOT NULL,
        batch INTEGER NOT NULL,
        traces BLOB NOT NULL,
        PRIMARY KEY (settings, first, second, batch)
    ) WITHOUT ROWID;";

/// Results are committed this often, which is the most that a killed run loses.
const COMMIT_INTERVAL: Duration = Duration::from_millis(500);

/// A file of results that serves as a schedule's [`Cache`]. Several processes may share one.
pub struct Store(Mutex<State>);

/// What a run did with its store.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct StoreUse {
    /// The matches, or batches of sampled rounds, that were played and added.
    pub played: usize,
    /// Those that were found there.
    pub recalled: usize,
}

struct State {
    connection: Connection,
    unsaved: Vec<Unsaved>,
    used: StoreUse,
    has_samples_table: bool,
    /// After one failure, nothing more is tried.
    failure: Option<rusqlite::Error>,
}

/// Rows that are waiting for the next commit.
struct Unsaved {
    settings: String,
    digests: Vec<[[u8; 32]; 2]>,
    /// For a row of sampled rounds, the number of the first.
    batch: Option<u32>,
    /// Those of each row in turn, which are all of one length.
    bytes: Vec<u8>,
}

impl Store {
    /// Opens the store at `path`, or makes one, and lends it to `run`. Results are saved as they
    /// come, so a run that is killed can be resumed.
    ///
    /// # Errors
    /// If the file is no store of ours, or fails, which also cancels the run. Otherwise, `run`'s.
    pub fn during<T>(path: &Path, run: impl FnOnce(&Self) -> Result<T>) -> Result<(T, StoreUse)> {
        let name = file::name(path);
        let connection = connect(path)
            .map_err(|cause| Error::Input(format!("cannot use {name} as a store: {cause}")))?;
        let store = Self(Mutex::new(State {
            connection,
            unsaved: Vec::new(),
            used: StoreUse::default(),
            has_samples_table: false,
            failure: None,
        }));

        let outcome = thread::scope(|scope| {
            // The channel closes when the run ends, however it ends.
            let (_running, ended) = mpsc::channel::<()>();
            let store = &store;
            scope.spawn(move || {
                while ended.recv_timeout(COMMIT_INTERVAL) == Err(RecvTimeoutError::Timeout) {
                    _ = store.attempt(State::commit);
                }
            });
            run(store)
        });
        _ = store.attempt(State::commit);

        let state = store.lock();
        let Some(error) = &state.failure else {
            return Ok((outcome?, state.used));
        };
        let hint = match error.sqlite_error_code() {
            Some(ErrorCode::SystemIoFailure) => " (is the disk full?)",
            _ => "",
        };
        Err(Error::Input(format!(
            "the store {name} failed: {error}{hint}; what it already held is kept, so run this again to resume"
        )))
    }

    fn lock(&self) -> MutexGuard<'_, State> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Adds rows to those that the next commit saves.
    fn queue(&self, rows: Unsaved) -> Result<(), ferromars_engine::Error> {
        self.attempt(|state| {
            state.used.played += rows.digests.len();
            state.unsaved.push(rows);
            Ok(())
        })
    }

    /// Does `work`, unless something has already failed. A failure is kept to be reported.
    fn attempt<T>(
        &self,
        work: impl FnOnce(&mut State) -> rusqlite::Result<T>,
    ) -> Result<T, ferromars_engine::Error> {
        let mut state = self.lock();
        if state.failure.is_none() {
            match work(&mut state) {
                Ok(value) => return Ok(value),
                Err(error) => state.failure = Some(error),
            }
        }
        Err(ferromars_engine::Error::Cancelled)
    }
}

impl Cache for Store {
    fn recall(&self, keys: &MatchKeys) -> Result<Vec<Option<Outcomes>>, ferromars_engine::Error> {
        self.attempt(|state| {
            let mut results = Vec::with_capacity(keys.digests.len());
            for duels in keys.digests.chunk_by(|a, b| a[0] == b[0]) {
                let stored = state.matches_around(keys.settings, duels)?;
                for [_, second] in duels {
                    let found = stored.binary_search_by_key(&second, |(digest, _)| digest);
                    // A row that makes no sense is played again, and replaced.
                    let bytes = found.ok().map(|index| &stored[index].1);
                    results
                        .push(bytes.and_then(|bytes| Outcomes::from_bytes(2, keys.rounds, bytes)));
                }
            }
            state.used.recalled += results.iter().flatten().count();
            Ok(results)
        })
    }

    fn keep(&self, keys: &MatchKeys, outcomes: &[u8]) -> Result<(), ferromars_engine::Error> {
        self.queue(Unsaved {
            settings: keys.settings.into(),
            digests: keys.digests.into(),
            batch: None,
            bytes: outcomes.into(),
        })
    }

    fn recall_batch(&self, key: &BatchKey) -> Result<Option<Vec<u8>>, ferromars_engine::Error> {
        const QUERY: &str = "SELECT traces FROM samples JOIN settings ON settings = id
            WHERE description = ? AND first = ? AND second = ? AND batch = ?";
        self.attempt(|state| {
            state.make_samples_table()?;
            let [first, second] = key.digests;
            let mut query = state.connection.prepare_cached(QUERY)?;
            let values = params![key.settings, first, second, key.first];
            let bytes = query.query_row(values, |row| row.get(0)).optional()?;
            state.used.recalled += usize::from(bytes.is_some());
            Ok(bytes)
        })
    }

    fn keep_batch(&self, key: &BatchKey, bytes: &[u8]) -> Result<(), ferromars_engine::Error> {
        self.attempt(State::make_samples_table)?;
        self.queue(Unsaved {
            settings: key.settings.into(),
            digests: vec![key.digests],
            batch: Some(key.first),
            bytes: bytes.into(),
        })
    }
}

impl State {
    fn make_samples_table(&mut self) -> rusqlite::Result<()> {
        if !self.has_samples_table {
            self.connection.execute_batch(SAMPLES)?;
            self.has_samples_table = true;
        }
        Ok(())
    }

    /// For `duels` that all have the same first warrior: each second one and its outcomes, in order,
    /// from the least that is asked for to the greatest. One pass costs less than a search for each.
    fn matches_around(
        &self,
        settings: &str,
        duels: &[[[u8; 32]; 2]],
    ) -> rusqlite::Result<Vec<([u8; 32], Vec<u8>)>> {
        const QUERY: &str = "SELECT second, outcomes FROM matches JOIN settings ON settings = id
            WHERE description = ? AND first = ? AND second BETWEEN ? AND ? AND length(second) = 32
            ORDER BY second";
        let seconds = || duels.iter().map(|[_, second]| second);
        let values = params![settings, duels[0][0], seconds().min(), seconds().max()];
        let mut query = self.connection.prepare_cached(QUERY)?;
        let rows = query.query_map(values, |row| Ok((row.get(0)?, row.get(1)?)))?;
        rows.collect()
    }

    fn commit(&mut self) -> rusqlite::Result<()> {
        const DESCRIBE: &str = "INSERT OR IGNORE INTO settings (description) VALUES (?)";
        const FIND: &str = "SELECT id FROM settings WHERE description = ?";
        const ADD_BATCH: &str = "INSERT OR REPLACE INTO samples VALUES (?, ?, ?, ?, ?)";
        if self.unsaved.is_empty() {
            return Ok(());
        }
        let transaction = self
            .connection
            .transaction_with_behavior(TransactionBehavior::Immediate)?;
        for alike in self.unsaved.chunk_by(|a, b| a.settings == b.settings) {
            let description = [&alike[0].settings];
            transaction.prepare_cached(DESCRIBE)?.execute(description)?;
            let id: i64 = transaction
                .prepare_cached(FIND)?
                .query_row(description, |row| row.get(0))?;
            for rows in alike {
                let Some(batch) = rows.batch else {
                    add_matches(&transaction, id, rows)?;
                    continue;
                };
                let [first, second] = rows.digests[0];
                let values = params![id, first, second, batch, rows.bytes];
                transaction.prepare_cached(ADD_BATCH)?.execute(values)?;
            }
        }
        self.unsaved.clear();
        transaction.commit()
    }
}

/// Inserts matches, as many to a statement as there is one for.
fn add_matches(connection: &Connection, settings: i64, rows: &Unsaved) -> rusqlite::Result<()> {
    const MOST_ROWS: usize = 64;
    let length = rows.bytes.len() / rows.digests.len();
    let mut bytes = rows.bytes.as_slice();
    for mut duels in rows.digests.chunk_by(|a, b| a[0] == b[0]) {
        while !duels.is_empty() {
            // With only powers of two, a few prepared statements serve.
            let count = 1 << duels.len().min(MOST_ROWS).ilog2();
            let more_rows = ", (?1, ?2, ?, ?)".repeat(count - 1);
            let text = format!("INSERT OR REPLACE INTO matches VALUES (?1, ?2, ?, ?){more_rows}");
            let mut statement = connection.prepare_cached(&text)?;
            statement.raw_bind_parameter(1, settings)?;
            statement.raw_bind_parameter(2, duels[0][0])?;
            for (row, [_, second]) in duels[..count].iter().enumerate() {
                statement.raw_bind_parameter(3 + 2 * row, second)?;
                statement.raw_bind_parameter(4 + 2 * row, &bytes[row * length..][..length])?;
            }
            statement.raw_execute()?;
            duels = &duels[count..];
            bytes = &bytes[count * length..];
        }
    }
    Ok(())
}

/// What a database says that it is.
#[derive(Clone, Copy, Default, PartialEq)]
struct Identity {
    application_id: i32,
    version: i32,
    tables: i32,
}

fn identify(connection: &Connection) -> rusqlite::Result<Identity> {
    const QUERY: &str = "SELECT * FROM pragma_application_id, pragma_user_version, (SELECT count(*) FROM sqlite_schema)";
    connection.query_row(QUERY, [], |row| {
        Ok(Identity {
            application_id: row.get(0)?,
            version: row.get(1)?,
            tables: row.get(2)?,
        })
    })
}

fn connect(path: &Path) -> Result<Connection, Box<dyn std::error::Error>> {
    const FOREIGN: &str = "it is not a ferromars store, so it is left as it is";
    // SQLite would take a file of one byte for an empty one, and overwrite it.
    if path
        .metadata()
        .is_ok_and(|found| !found.is_file() || found.len() == 1)
    {
        return Err(FOREIGN.into());
    }
    // An absolute path is never one of SQLite's special names, such as `:memory:`.
    let flags = OpenFlags::SQLITE_OPEN_READ_WRITE | OpenFlags::SQLITE_OPEN_CREATE;
    let mut connection = Connection::open_with_flags(std::path::absolute(path)?, flags)?;
    connection.busy_timeout(Duration::from_secs(60))?;
    // Each row's settings are looked up in the transaction that adds it, so this would only cost.
    connection.pragma_update(None, "foreign_keys", false)?;
    match identify(&connection) {
        Ok(identity) if identity == Identity::default() => lay_out(&mut connection)?,
        Ok(_) => {}
        Err(error) if error.sqlite_error_code() == Some(ErrorCode::NotADatabase) => {
            return Err(FOREIGN.into());
        }
        Err(error) => return Err(error.into()),
    }
    let Identity {
        application_id,
        version,
        ..
    } = identify(&connection)?;
    if application_id != APPLICATION_ID {
        return Err(FOREIGN.into());
    }
    if version != FORMAT_VERSION {
        return Err(file::other_version(version, FORMAT_VERSION).into());
    }
    Ok(connection)
}

/// Makes the tables of an empty database, unless another run does so first.
fn lay_out(connection: &mut Connection) -> rusqlite::Result<()> {
    let transaction = connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
    if identify(&transaction)? == Identity::default() {
        transaction.pragma_update(None, "application_id", APPLICATION_ID)?;
        transaction.pragma_update(None, "user_version", FORMAT_VERSION)?;
        transaction.execute_batch(SCHEMA)?;
    }
    transaction.commit()
}
