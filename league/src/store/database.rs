//! The SQLite side of a store.

use std::io::Read;
use std::path::Path;
use std::time::Duration;

use ferromars_engine::job::BatchKey;
use percent_encoding::{NON_ALPHANUMERIC, percent_encode};
use rusqlite::functions::FunctionFlags;
use rusqlite::{
    Connection, ErrorCode, OpenFlags, OptionalExtension, Row, TransactionBehavior, params,
};

use super::volume;
use crate::file;
use crate::file::resolved;

/// `FMRS`
const APPLICATION_ID: i32 = 0x464d_5253;
const FORMAT_VERSION: i32 = 2;
const SCHEMA: &str = "
    CREATE TABLE settings (id INTEGER PRIMARY KEY, description TEXT NOT NULL UNIQUE);
    CREATE TABLE matches (
        settings INTEGER NOT NULL REFERENCES settings,
        first BLOB NOT NULL,
        second BLOB NOT NULL,
        outcomes BLOB NOT NULL,
        checksum INTEGER,
        PRIMARY KEY (settings, first, second)
    ) WITHOUT ROWID;
    CREATE TABLE samples (
        settings INTEGER NOT NULL REFERENCES settings,
        first BLOB NOT NULL,
        second BLOB NOT NULL,
        batch INTEGER NOT NULL,
        traces BLOB NOT NULL,
        checksum INTEGER,
        PRIMARY KEY (settings, first, second, batch)
    ) WITHOUT ROWID;";

/// Version 1 had no checksums, so its rows are taken on trust this once. It had samples only if a
/// run had sampled.
const FROM_VERSION_1: &str = "
    CREATE TABLE IF NOT EXISTS samples (
        settings INTEGER NOT NULL REFERENCES settings,
        first BLOB NOT NULL,
        second BLOB NOT NULL,
        batch INTEGER NOT NULL,
        traces BLOB NOT NULL,
        PRIMARY KEY (settings, first, second, batch)
    ) WITHOUT ROWID;
    ALTER TABLE matches ADD COLUMN checksum INTEGER;
    ALTER TABLE samples ADD COLUMN checksum INTEGER;
    UPDATE matches SET checksum = checksum(description, first, second, 0, outcomes)
        FROM settings WHERE id = matches.settings;
    UPDATE samples SET checksum = checksum(description, first, second, batch, traces)
        FROM settings WHERE id = samples.settings;";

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
    /// A store of version 1 that cannot be changed has no checksums, and perhaps no samples.
    has_checksums: bool,
    has_samples_table: bool,
    /// The kind of journal that the first commit is to choose.
    journal: Option<&'static str>,
}

/// The bytes of a row, unless they fail its checksum.
pub(super) type Checked = Option<Vec<u8>>;

impl Database {
    /// Opens a store, or makes one. One of version 1 is migrated if it can be changed.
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
        if !(1..=FORMAT_VERSION).contains(&identity.version) {
            return Err(Refusal::Foreign(file::other_version(
                identity.version,
                FORMAT_VERSION,
            )));
        }
        let is_remote = volume::is_remote(file::folder_of(&resolved(path)));
        let mut database = Self {
            has_checksums: has_checksums(&connection)?,
            has_samples_table: connection.table_exists(None, "samples")?,
            // With a write-ahead log, no reader holds up a writer. But it needs memory that all its
            // users share, which those on other computers cannot, and SQLite does not check.
            journal: Some(if is_remote { "delete" } else { "wal" }),
            connection,
        };
        // If these fail, so will the first commit, which says why. Until then it can be read.
        if is_remote {
            _ = database.choose_journal();
        }
        if !database.has_checksums {
            _ = database.migrate();
        }
        Ok(database)
    }

    fn migrate(&mut self) -> rusqlite::Result<()> {
        let transaction = self
            .connection
            .transaction_with_behavior(TransactionBehavior::Immediate)?;
        // Another run may have been first.
        if !has_checksums(&transaction)? {
            transaction.execute_batch(FROM_VERSION_1)?;
            transaction.pragma_update(None, "user_version", FORMAT_VERSION)?;
        }
        transaction.commit()?;
        self.has_checksums = true;
        self.has_samples_table = true;
        Ok(())
    }

    pub fn has(&self, settings: &str) -> rusqlite::Result<bool> {
        let mut query = self
            .connection
            .prepare("SELECT 1 FROM settings WHERE description = ?")?;
        query.exists([settings])
    }

    pub fn rename(&mut self, old: &str, new: &str) -> rusqlite::Result<()> {
        // A row that failed its old checksum fails the new one too.
        const SUM_AGAIN: &str =
            "UPDATE matches SET checksum = checksum(?2, first, second, 0, outcomes)
            WHERE settings = (SELECT id FROM settings WHERE description = ?1)
            AND checksum = checksum(?1, first, second, 0, outcomes)";
        const RENAME: &str = "UPDATE settings SET description = ?2 WHERE description = ?1";
        let transaction = self
            .connection
            .transaction_with_behavior(TransactionBehavior::Immediate)?;
        transaction.execute(SUM_AGAIN, [old, new])?;
        transaction.execute(RENAME, [old, new])?;
        transaction.commit()
    }

    /// The bytes in the first column of a row that was found under this key.
    fn checked(&self, row: &Row, settings: &str, digests: [&[u8]; 2], batch: u32) -> Checked {
        let bytes = row.get_ref(0).ok()?.as_blob().ok()?;
        let expected = checksum(settings.as_bytes(), digests, batch, bytes);
        let is_sound = !self.has_checksums || row.get(1) == Ok(expected);
        is_sound.then(|| bytes.into())
    }

    fn checksum_column(&self) -> &'static str {
        if self.has_checksums {
            "checksum"
        } else {
            "NULL"
        }
    }

    /// For `duels` that all have the same first warrior: each second one and its outcomes, in order,
    /// from the least that is asked for to the greatest. One pass costs less than a search for each.
    pub fn matches_around(
        &self,
        settings: &str,
        duels: &[[[u8; 32]; 2]],
    ) -> rusqlite::Result<Vec<([u8; 32], Checked)>> {
        let text = format!(
            "SELECT outcomes, {}, second FROM matches JOIN settings ON settings = id
            WHERE description = ? AND first = ? AND second BETWEEN ? AND ?
            AND typeof(second) = 'blob' AND length(second) = 32 ORDER BY second",
            self.checksum_column()
        );
        let seconds = || duels.iter().map(|[_, second]| second);
        let values = params![settings, duels[0][0], seconds().min(), seconds().max()];
        let mut query = self.connection.prepare_cached(&text)?;
        let rows = query.query_map(values, |row| {
            let second: [u8; 32] = row.get(2)?;
            Ok((
                second,
                self.checked(row, settings, [&duels[0][0], &second], 0),
            ))
        })?;
        rows.collect()
    }

    pub fn batch(&self, key: &BatchKey) -> rusqlite::Result<Option<Checked>> {
        let text = format!(
            "SELECT traces, {} FROM samples JOIN settings ON settings = id
            WHERE description = ? AND first = ? AND second = ? AND batch = ?",
            self.checksum_column()
        );
        if !self.has_samples_table {
            return Ok(None);
        }
        let [first, second] = key.digests;
        let mut query = self.connection.prepare_cached(&text)?;
        let values = params![key.settings, first, second, key.first];
        let checked = |row: &Row| Ok(self.checked(row, key.settings, [&first, &second], key.first));
        query.query_row(values, checked).optional()
    }

    /// Saves all the rows or none, waiting at most this `patience` for a lock.
    pub fn save(&mut self, unsaved: &[Unsaved], patience: Duration) -> rusqlite::Result<()> {
        self.connection.busy_timeout(patience)?;
        let saved = self.choose_journal().and_then(|()| self.insert(unsaved));
        self.connection.busy_timeout(PATIENCE)?;
        saved
    }

    fn choose_journal(&mut self) -> rusqlite::Result<()> {
        if let Some(journal) = self.journal {
            self.connection
                .pragma_update(None, "journal_mode", journal)?;
            self.connection
                .pragma_update(None, "synchronous", "normal")?;
            self.journal = None;
        }
        Ok(())
    }

    fn insert(&mut self, unsaved: &[Unsaved]) -> rusqlite::Result<()> {
        const DESCRIBE: &str = "INSERT OR IGNORE INTO settings (description) VALUES (?)";
        const FIND: &str = "SELECT id FROM settings WHERE description = ?";
        const ADD_BATCH: &str = "INSERT OR REPLACE INTO samples VALUES (?, ?, ?, ?, ?, ?)";
        if !self.has_checksums {
            self.migrate()?;
        }
        let transaction = self
            .connection
            .transaction_with_behavior(TransactionBehavior::Exclusive)?;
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
                let sum = checksum(
                    rows.settings.as_bytes(),
                    [&first, &second],
                    batch,
                    &rows.bytes,
                );
                let values = params![id, first, second, batch, rows.bytes, sum];
                transaction.prepare_cached(ADD_BATCH)?.execute(values)?;
            }
        }
        transaction.commit()
    }
}

/// SQLite checks none of a row's bytes. This covers its key too, so that no row passes for another.
fn checksum(settings: &[u8], [first, second]: [&[u8]; 2], batch: u32, bytes: &[u8]) -> u32 {
    checksums_from(settings, first)(second, batch, bytes)
}

/// The same, for many rows whose keys begin alike.
fn checksums_from(settings: &[u8], first: &[u8]) -> impl Fn(&[u8], u32, &[u8]) -> u32 + use<> {
    let mut start = crc32fast::Hasher::new();
    start.update(settings);
    start.update(first);
    move |second, batch, bytes| {
        let mut hasher = start.clone();
        for part in [second, &batch.to_le_bytes(), bytes] {
            hasher.update(part);
        }
        hasher.finalize()
    }
}

/// Damage could alter the version or the name of the column, but hardly both.
fn has_checksums(connection: &Connection) -> rusqlite::Result<bool> {
    Ok(identify(connection)?.version > 1
        || connection.column_exists(None, "matches", "checksum")?)
}

/// Inserts matches, as many to a statement as there is one for.
fn add_matches(connection: &Connection, settings: i64, rows: &Unsaved) -> rusqlite::Result<()> {
    const MOST_ROWS: usize = 64;
    let length = rows.bytes.len() / rows.digests.len();
    let mut bytes = rows.bytes.as_slice();
    for mut duels in rows.digests.chunk_by(|a, b| a[0] == b[0]) {
        let checksum = checksums_from(rows.settings.as_bytes(), &duels[0][0]);
        while !duels.is_empty() {
            // With only powers of two, a few prepared statements serve.
            let count = 1 << duels.len().min(MOST_ROWS).ilog2();
            let more_rows = ", (?1, ?2, ?, ?, ?)".repeat(count - 1);
            let text =
                format!("INSERT OR REPLACE INTO matches VALUES (?1, ?2, ?, ?, ?){more_rows}");
            let mut statement = connection.prepare_cached(&text)?;
            statement.raw_bind_parameter(1, settings)?;
            statement.raw_bind_parameter(2, duels[0][0])?;
            for (row, [_, second]) in duels[..count].iter().enumerate() {
                let outcomes = &bytes[row * length..][..length];
                let sum = checksum(second, 0, outcomes);
                statement.raw_bind_parameter(3 + 3 * row, second)?;
                statement.raw_bind_parameter(4 + 3 * row, outcomes)?;
                statement.raw_bind_parameter(5 + 3 * row, sum)?;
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
    let flags = FunctionFlags::SQLITE_DETERMINISTIC;
    connection.create_scalar_function("checksum", 5, flags, |row| {
        let bytes = |column| row.get_raw(column).as_bytes().unwrap_or_default();
        let batch = row.get(3).unwrap_or_default();
        Ok(checksum(bytes(0), [bytes(1), bytes(2)], batch, bytes(4)))
    })?;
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
