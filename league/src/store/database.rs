//! The SQLite side of a store.

use std::io::Read;
use std::path::Path;
use std::time::Duration;

use ferromars_engine::tournament::BatchKey;
use percent_encoding::{NON_ALPHANUMERIC, percent_encode};
use rusqlite::{Connection, ErrorCode, OpenFlags, OptionalExtension, TransactionBehavior, params};

use crate::file;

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

/// How long another program may hold a lock before we do without it.
pub(super) const PATIENCE: Duration = Duration::from_secs(2);

/// Rows that are waiting for the next commit.
pub(super) struct Unsaved {
    pub settings: String,
    pub digests: Vec<[[u8; 32]; 2]>,
    /// For a row of sampled rounds, the number of the first.
    pub batch: Option<u32>,
    /// Those of each row in turn, which are all of one length.
    pub bytes: Vec<u8>,
}

/// Why a file cannot be opened as a store.
pub(super) enum Refusal {
    /// It is something else, which a user has named by mistake.
    Foreign(String),
    Failed(rusqlite::Error),
}

impl From<rusqlite::Error> for Refusal {
    fn from(error: rusqlite::Error) -> Self {
        Self::Failed(error)
    }
}

pub(super) struct Database {
    connection: Connection,
    has_samples_table: bool,
    has_log: bool,
}

impl Database {
    /// Opens a store, or makes one. That changes no store that was already there.
    pub fn open(path: &Path) -> Result<Self, Refusal> {
        let foreign =
            || Refusal::Foreign("it is not a ferromars store, so it is left as it is".into());
        // SQLite would take a file of one byte for an empty one, and overwrite it.
        if path
            .metadata()
            .is_ok_and(|found| !found.is_file() || found.len() == 1)
        {
            return Err(foreign());
        }
        let mut connection = connect(path)?;
        match identify(&connection) {
            Ok(identity) if identity == Identity::default() => lay_out(&mut connection)?,
            Ok(_) => {}
            Err(error)
                if error.sqlite_error_code() == Some(ErrorCode::NotADatabase)
                    && !was_a_database(path) =>
            {
                return Err(foreign());
            }
            Err(error) => return Err(error.into()),
        }
        let identity = identify(&connection)?;
        if identity.application_id != APPLICATION_ID {
            return Err(foreign());
        }
        if identity.version != FORMAT_VERSION {
            return Err(Refusal::Foreign(file::other_version(
                identity.version,
                FORMAT_VERSION,
            )));
        }
        Ok(Self {
            has_samples_table: connection.table_exists(None, "samples")?,
            has_log: false,
            connection,
        })
    }

    /// For `duels` that all have the same first warrior: each second one and its outcomes, in order,
    /// from the least that is asked for to the greatest. One pass costs less than a search for each.
    pub fn matches_around(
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

    pub fn batch(&self, key: &BatchKey) -> rusqlite::Result<Option<Vec<u8>>> {
        const QUERY: &str = "SELECT traces FROM samples JOIN settings ON settings = id
            WHERE description = ? AND first = ? AND second = ? AND batch = ?";
        if !self.has_samples_table {
            return Ok(None);
        }
        let [first, second] = key.digests;
        let mut query = self.connection.prepare_cached(QUERY)?;
        let values = params![key.settings, first, second, key.first];
        query.query_row(values, |row| row.get(0)).optional()
    }

    /// Saves all the rows or none, waiting at most this `patience` for a lock.
    pub fn save(&mut self, unsaved: &[Unsaved], patience: Duration) -> rusqlite::Result<()> {
        self.connection.busy_timeout(patience)?;
        let saved = self.start_log().and_then(|()| self.insert(unsaved));
        self.connection.busy_timeout(PATIENCE)?;
        saved
    }

    /// With a write-ahead log, no reader holds up a writer. Where a file system cannot have one,
    /// SQLite keeps to its journal.
    fn start_log(&mut self) -> rusqlite::Result<()> {
        if !self.has_log {
            self.connection.pragma_update(None, "journal_mode", "wal")?;
            self.connection
                .pragma_update(None, "synchronous", "normal")?;
            self.has_log = true;
        }
        Ok(())
    }

    fn insert(&mut self, unsaved: &[Unsaved]) -> rusqlite::Result<()> {
        const DESCRIBE: &str = "INSERT OR IGNORE INTO settings (description) VALUES (?)";
        const FIND: &str = "SELECT id FROM settings WHERE description = ?";
        const ADD_BATCH: &str = "INSERT OR REPLACE INTO samples VALUES (?, ?, ?, ?, ?)";
        let transaction = self
            .connection
            .transaction_with_behavior(TransactionBehavior::Exclusive)?;
        let has_samples = unsaved.iter().any(|rows| rows.batch.is_some());
        if has_samples {
            transaction.execute_batch(SAMPLES)?;
        }
        for alike in unsaved.chunk_by(|a, b| a.settings == b.settings) {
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
        transaction.commit()?;
        self.has_samples_table |= has_samples;
        Ok(())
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

fn connect(path: &Path) -> rusqlite::Result<Connection> {
    // An absolute path is never one of SQLite's special names, such as `:memory:`.
    let path = std::path::absolute(path).map_err(|_| rusqlite::Error::InvalidPath(path.into()))?;
    let connection = if path.exists() && !can_change(&path) {
        connect_to_read(&path)?
    } else {
        Connection::open_with_flags(
            path,
            OpenFlags::SQLITE_OPEN_READ_WRITE | OpenFlags::SQLITE_OPEN_CREATE,
        )?
    };
    connection.busy_timeout(PATIENCE)?;
    // Each row's settings are looked up in the transaction that adds it, so this would only cost.
    connection.pragma_update(None, "foreign_keys", false)?;
    Ok(connection)
}

/// SQLite must also be able to make its log beside the file.
fn can_change(path: &Path) -> bool {
    file::check_writable(path).is_ok() && tempfile::tempfile_in(file::folder_of(path)).is_ok()
}

/// Even to read, SQLite would make a log, unless it is told that nobody is writing.
fn connect_to_read(path: &Path) -> rusqlite::Result<Connection> {
    let has_beside = |suffix: &str| {
        let mut name = path.as_os_str().to_owned();
        name.push(suffix);
        Path::new(&name).exists()
    };
    let is_still = !has_beside("-wal") && !has_beside("-journal");
    let escaped = percent_encode(path.as_os_str().as_encoded_bytes(), NON_ALPHANUMERIC);
    let flags = OpenFlags::SQLITE_OPEN_READ_ONLY | OpenFlags::SQLITE_OPEN_URI;
    Connection::open_with_flags(format!("file:{escaped}?immutable={is_still}"), flags)
}

/// Whether a file that SQLite cannot read is more likely a damaged store than somebody's notes.
fn was_a_database(path: &Path) -> bool {
    let mut start = [0; 6];
    let read = std::fs::File::open(path).and_then(|mut file| file.read_exact(&mut start));
    let extension = path.extension().unwrap_or_default();
    read.is_ok() && &start == b"SQLite" || extension == "db" || extension == "sqlite"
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
