//! The SQLite store of match results, which docs/formats.md describes.

use std::ops::Range;
use std::path::Path;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail};
use ferromars_asm::Warrior;
use ferromars_engine::tournament::Monitor;
use ferromars_engine::{Contest, Outcomes};
use rusqlite::{Connection, ErrorCode, OpenFlags, OptionalExtension, TransactionBehavior, params};

use crate::entrants::file_name;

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

/// Results are committed this often, which is the most that a killed run loses.
const COMMIT_INTERVAL: Duration = Duration::from_millis(500);

/// A store, opened for the duels of one contest. It cancels the run if it fails.
pub struct Store {
    name: String,
    description: String,
    state: Mutex<State>,
}

struct State {
    connection: Connection,
    unsaved: Vec<([[u8; 32]; 2], Outcomes)>,
    last_commit: Instant,
    recalled: usize,
    failure: Option<rusqlite::Error>,
}

impl Store {
    pub fn open(path: &Path, contest: &Contest) -> Result<Self> {
        let name = file_name(path);
        let connection = connect(path).with_context(|| format!("cannot use {name} as a store"))?;
        let state = State {
            connection,
            unsaved: Vec::new(),
            last_commit: Instant::now(),
            recalled: 0,
            failure: None,
        };
        Ok(Self {
            name,
            description: format!(
                "{} rounds={}",
                contest.machine().fingerprint(),
                contest.rounds()
            ),
            state: Mutex::new(state),
        })
    }

    /// Saves what is left, and gives the number of matches that were found rather than played.
    pub fn close(self) -> Result<usize> {
        self.attempt(|state| state.commit(&self.description));
        let State {
            failure, recalled, ..
        } = self
            .state
            .into_inner()
            .unwrap_or_else(PoisonError::into_inner);
        let Some(error) = failure else {
            return Ok(recalled);
        };
        let hint = if error.sqlite_error_code() == Some(ErrorCode::SystemIoFailure) {
            " (is the disk full?)"
        } else {
            ""
        };
        bail!(
            "the store {} failed: {error}{hint}; what it already held is kept, so run this again to resume",
            self.name
        )
    }

    fn lock(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Does `work`, unless something has already failed.
    fn attempt<T>(&self, work: impl FnOnce(&mut State) -> rusqlite::Result<T>) -> Option<T> {
        let mut state = Some(self.lock()).filter(|state| state.failure.is_none())?;
        work(&mut state)
            .map_err(|error| state.failure = Some(error))
            .ok()
    }
}

fn connect(path: &Path) -> Result<Connection> {
    const FOREIGN: &str = "it is not a ferromars store, so it is left as it is";
    // SQLite would take a file of one byte for an empty one, and overwrite it.
    if path
        .metadata()
        .is_ok_and(|found| !found.is_file() || found.len() == 1)
    {
        bail!(FOREIGN);
    }
    // An absolute path is never one of SQLite's special names, such as `:memory:`.
    let mut connection = Connection::open_with_flags(
        std::path::absolute(path)?,
        OpenFlags::SQLITE_OPEN_READ_WRITE | OpenFlags::SQLITE_OPEN_CREATE,
    )?;
    connection.busy_timeout(Duration::from_secs(60))?;
    let identify = |connection: &Connection| {
        let query = "SELECT * FROM pragma_application_id, pragma_user_version, (SELECT count(*) FROM sqlite_schema)";
        connection.query_row(query, [], |row| <(i32, i32, i32)>::try_from(row))
    };
    let mut identity = match identify(&connection) {
        Err(error) if error.sqlite_error_code() == Some(ErrorCode::NotADatabase) => bail!(FOREIGN),
        identity => identity?,
    };
    if identity == (0, 0, 0) {
        // Another run may be making it too.
        let transaction = connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
        if identify(&transaction)? == identity {
            transaction.execute_batch(&format!("PRAGMA application_id = {APPLICATION_ID}; PRAGMA user_version = {FORMAT_VERSION}; {SCHEMA}"))?;
        }
        transaction.commit()?;
        identity = identify(&connection)?;
    }
    match identity {
        (APPLICATION_ID, FORMAT_VERSION, _) => Ok(connection),
        (APPLICATION_ID, version, _) => bail!(
            "it has format version {version}, but this ferromars reads {FORMAT_VERSION}; use a newer one"
        ),
        _ => bail!(FOREIGN),
    }
}

impl State {
    fn commit(&mut self, description: &str) -> rusqlite::Result<()> {
        if !self.unsaved.is_empty() {
            let transaction = self
                .connection
                .transaction_with_behavior(TransactionBehavior::Immediate)?;
            transaction.execute(
                "INSERT OR IGNORE INTO settings (description) VALUES (?)",
                [description],
            )?;
            for ([first, second], outcomes) in self.unsaved.drain(..) {
                let insert = "INSERT OR REPLACE INTO matches SELECT id, ?, ?, ? FROM settings WHERE description = ?";
                transaction.prepare_cached(insert)?.execute(params![
                    first,
                    second,
                    outcomes.as_bytes(),
                    description
                ])?;
            }
            transaction.commit()?;
        }
        self.last_commit = Instant::now();
        Ok(())
    }
}

fn digests(warriors: &[&Warrior]) -> [[u8; 32]; 2] {
    [warriors[0].digest(), warriors[1].digest()]
}

impl Monitor for Store {
    fn recall(&self, warriors: &[&Warrior], rounds: &Range<u32>) -> Option<Outcomes> {
        let [first, second] = digests(warriors);
        let query = "SELECT outcomes FROM matches JOIN settings ON settings = id WHERE description = ? AND first = ? AND second = ?";
        self.attempt(|state| {
            let found = state
                .connection
                .prepare_cached(query)?
                .query_row(params![self.description, first, second], |row| {
                    row.get::<_, Vec<u8>>(0)
                });
            // A row that makes no sense is played again, and replaced.
            let outcomes = found
                .optional()?
                .and_then(|bytes| Outcomes::from_bytes(2, rounds.end, &bytes));
            state.recalled += usize::from(outcomes.is_some());
            Ok(outcomes)
        })?
    }

    fn finished(&self, warriors: &[&Warrior], _rounds: &Range<u32>, outcomes: &Outcomes) {
        let result = (digests(warriors), outcomes.clone());
        self.lock().unsaved.push(result);
    }

    fn advanced(&self, _rounds: u64, _instructions: u64) {
        self.attempt(|state| {
            if state.last_commit.elapsed() < COMMIT_INTERVAL {
                Ok(())
            } else {
                state.commit(&self.description)
            }
        });
    }

    fn is_cancelled(&self) -> bool {
        self.lock().failure.is_some()
    }
}
