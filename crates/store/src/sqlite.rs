//! The embedded store: one SQLite file for all workspaces.

use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::time::{Duration, Instant};

use lodemap_ledger::{Entry, Sealed, Time};
use lodemap_system::RealPath;
use lodemap_system::private;
use rusqlite::types::FromSqlError;
use rusqlite::{Connection, ErrorCode, TransactionBehavior, ffi, params};

use crate::log::{Appended, At, BATCH, Log, Select, decode};
use crate::{Error, lock};

pub(crate) const IN_MEMORY: &str = ":memory:";

const SCHEMA: &str = "
    PRAGMA synchronous = FULL;
    PRAGMA fullfsync = ON;
    CREATE TABLE IF NOT EXISTS entries (
        workspace TEXT NOT NULL,
        seq INTEGER NOT NULL,
        key TEXT NOT NULL,
        entry TEXT NOT NULL,
        UNIQUE (workspace, seq),
        UNIQUE (workspace, key)
    );";

/// Whether an entry has an event of the record `?1`. The search for its text spares parsing nearly all.
const HAS_RECORD: &str =
    "instr(entry, ?1) AND EXISTS (SELECT 1 FROM json_each(entry, '$.events') WHERE value ->> '$.records[0]' = ?1)";

pub(crate) struct Sqlite {
    path: PathBuf,
    location: String,
    connection: Mutex<Option<Connection>>,
}

impl Sqlite {
    pub(crate) fn new(path: PathBuf) -> Sqlite {
        Sqlite { location: path.display().to_string(), path, connection: Mutex::default() }
    }

    fn with<T>(&self, at: At<'_>, work: impl FnOnce(&mut Connection) -> rusqlite::Result<T>) -> Result<T, Error> {
        let mut slot = lock(&self.connection);
        let connection = match slot.take().filter(|_| !self.is_absent()) {
            Some(connection) => connection,
            None => open(&self.path, SCHEMA, at.patience).map_err(|cause| self.unavailable(cause))?,
        };
        let connection = slot.insert(connection);
        connection.busy_timeout(at.patience).and_then(|()| work(connection)).map_err(|cause| self.unavailable(cause))
    }

    fn unavailable(&self, cause: impl ToString) -> Error {
        Error::Unavailable { location: self.location.clone(), cause: cause.to_string() }
    }
}

impl Log for Sqlite {
    fn read(&self, at: At<'_>, select: Select<'_>) -> Result<Vec<Entry>, Error> {
        if self.is_absent() {
            return Ok(Vec::new());
        }
        let (condition, value): (String, &dyn rusqlite::ToSql) = match &select {
            Select::Last => ("ORDER BY seq DESC LIMIT ?2".into(), &1),
            Select::After(seq) => (format!("AND seq > ?2 ORDER BY seq LIMIT {BATCH}"), seq),
            Select::Key(key) => ("AND key = ?2".into(), key),
        };
        let rows: Vec<(i64, String)> = self.with(at, |connection| {
            let mut query =
                connection.prepare(&format!("SELECT seq, entry FROM entries WHERE workspace = ?1 {condition}"))?;
            query.query_map(params![at.workspace, value], |row| row.try_into())?.collect()
        })?;
        let parse = |(seq, text): (i64, String)| serde_json::from_str(&text).unwrap_or(serde_json::json!({"seq": seq}));
        rows.into_iter().map(parse).map(decode).collect()
    }

    fn append(&self, at: At<'_>, entries: &[Entry]) -> Result<Appended, Error> {
        self.with(at, |connection| {
            let transaction = connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
            if let Some(first) = entries.first().filter(|first| first.seq > 1) {
                let sql = "SELECT 1 FROM entries WHERE workspace = ?1 AND seq = ?2 AND entry ->> 'hash' = ?3";
                if !transaction.prepare(sql)?.exists(params![at.workspace, first.seq - 1, first.prev])? {
                    return Ok(Appended::Taken);
                }
            }
            for entry in entries {
                let row = params![at.workspace, entry.seq, entry.key, serde_json::json!(entry).to_string()];
                match transaction.execute("INSERT INTO entries VALUES (?1, ?2, ?3, ?4)", row) {
                    Err(error) if error.sqlite_extended_error_code() == Some(ffi::SQLITE_CONSTRAINT_UNIQUE) => {
                        return Ok(Appended::Taken);
                    }
                    inserted => inserted?,
                };
            }
            transaction.commit().map(|()| Appended::All)
        })
    }

    fn workspaces(&self, at: At<'_>) -> Result<Vec<String>, Error> {
        if self.is_absent() {
            return Ok(Vec::new());
        }
        let sql = "SELECT DISTINCT workspace FROM entries";
        self.with(at, |connection| connection.prepare(sql)?.query_map([], |row| row.get(0))?.collect())
    }

    fn holders(&self, at: At<'_>, record: &str) -> Result<Vec<String>, Error> {
        let sql = format!("SELECT DISTINCT workspace FROM entries WHERE {HAS_RECORD}");
        self.with(at, |connection| connection.prepare(&sql)?.query_map([record], |row| row.get(0))?.collect())
    }

    fn scrub(&self, at: At<'_>, record: &str) -> Result<(), Error> {
        let sql = format!("SELECT entry FROM entries WHERE {HAS_RECORD} AND workspace = ?2");
        self.with(at, |connection| {
            let transaction = connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
            let rows: Vec<String> = transaction
                .prepare(&sql)?
                .query_map([record, at.workspace], |row| row.get(0))?
                .collect::<Result<_, _>>()?;
            for row in rows {
                let mut entry: Entry = serde_json::from_str(&row).map_err(|cause| FromSqlError::Other(cause.into()))?;
                entry
                    .events
                    .iter_mut()
                    .filter(|event| event.record().is_some_and(|id| id == record))
                    .for_each(Sealed::scrub);
                let row = params![at.workspace, entry.seq, serde_json::json!(entry).to_string()];
                transaction.execute("UPDATE entries SET entry = ?3 WHERE workspace = ?1 AND seq = ?2", row)?;
            }
            transaction.commit()
        })
    }

    fn compact(&self, at: At<'_>) -> Result<(), Error> {
        self.with(at, |connection| compact(connection))
    }

    fn now(&self, _: At<'_>) -> Result<Time, Error> {
        Ok(crate::now())
    }

    fn location(&self) -> &str {
        &self.location
    }

    fn is_absent(&self) -> bool {
        matches!(self.path.try_exists(), Ok(false))
    }
}

/// Opens or creates a database that several processes use at once.
pub(crate) fn open(path: &Path, schema: &str, patience: Duration) -> rusqlite::Result<Connection> {
    if path != IN_MEMORY {
        make_private(path);
    }
    let connection = Connection::open(path)?;
    connection.busy_timeout(patience)?;
    let start = Instant::now();
    // Of two processes that turn a new file to WAL at once, one fails without waiting.
    loop {
        match connection.execute_batch(&format!("PRAGMA journal_mode = WAL; {schema}")) {
            Err(error) if error.sqlite_error_code() == Some(ErrorCode::DatabaseBusy) && start.elapsed() < patience => {
                std::thread::sleep(Duration::from_millis(fastrand::u64(1..10)));
            }
            result => return result.map(|()| connection),
        }
    }
}

/// Writes the database anew and empties its log, since deleted rows linger in both.
pub(crate) fn compact(connection: &Connection) -> rusqlite::Result<()> {
    connection.execute_batch("VACUUM")?;
    let is_blocked: bool = connection.query_row("PRAGMA wal_checkpoint(TRUNCATE)", [], |row| row.get(0))?;
    if is_blocked { Err(rusqlite::Error::SqliteFailure(ffi::Error::new(ffi::SQLITE_BUSY), None)) } else { Ok(()) }
}

/// Makes the database its owner's alone. SQLite gives the files that it adds beside it the same rights.
fn make_private(path: &Path) {
    private::create_folders(path.parent().unwrap_or(path));
    private::file(path);
    let Ok(real) = path.real_path() else { return };
    for ending in ["-wal", "-shm", "-journal"] {
        let mut beside = real.clone().into_os_string();
        beside.push(ending);
        private::close(Path::new(&beside));
    }
}
