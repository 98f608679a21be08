//! The fold of each log, indexed in the cache, so that a read costs the same however long the log is.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use lodemap_ledger::{Entry, Event, Head, Mark, Posting, Record, Stamp, Summary, Time, Timeline};
use rusqlite::{Connection, TransactionBehavior, params};
use serde::Serialize;

use crate::log::PATIENCE;
use crate::{Error, View, sqlite};

/// Part of the file's name. Raise it when the fold, a record's fields or the tables change.
const VERSION: u32 = 7;

const SCHEMA: &str = "
    PRAGMA synchronous = NORMAL;
    CREATE TABLE IF NOT EXISTS heads (log TEXT PRIMARY KEY, seq, hash, time, newer, timeline);
    CREATE TABLE IF NOT EXISTS records (log, id, kind, open, time, name, summary, record, PRIMARY KEY (id, log));
    CREATE INDEX IF NOT EXISTS records_by_time ON records (log, kind, open, time, id);
    CREATE INDEX IF NOT EXISTS records_by_name ON records (log, name, open, time) WHERE name IS NOT NULL;
    CREATE TABLE IF NOT EXISTS marks (log, record, symbol, hash, time, mark, PRIMARY KEY (log, record, symbol));
    CREATE INDEX IF NOT EXISTS marks_by_symbol ON marks (log, symbol, time, record);
    CREATE INDEX IF NOT EXISTS marks_by_hash ON marks (log, hash, time, record);
    CREATE TABLE IF NOT EXISTS postings (
        log, key, audience, rank, time, id, PRIMARY KEY (log, key, audience, rank, time, id)
    ) WITHOUT ROWID;
    CREATE TABLE IF NOT EXISTS unpurged (erasure INTEGER PRIMARY KEY AUTOINCREMENT);";

pub(crate) struct Projection {
    connection: Connection,
    prefix: PathBuf,
}

#[derive(PartialEq, Eq)]
pub(crate) enum Advance {
    Done,
    /// Nothing was folded, since an entry's clock casts doubt on the dates of those before.
    NeedsRefold,
}

/// A record that entries have changed, and what it was indexed by before.
struct Touched {
    record: Option<Record>,
    marks: Vec<Mark>,
    posting: Option<Posting>,
}

impl Projection {
    /// Opens the file, or a new one in place of a damaged one. Where none can be written, it lives in memory.
    pub(crate) fn open(prefix: &Path) -> Result<Projection, Error> {
        prefix.parent().into_iter().for_each(lodemap_system::private::folder);
        let open = |path: &Path| sqlite::open(path, SCHEMA, PATIENCE);
        let path = path(prefix, VERSION);
        let reopen = |_| {
            Projection::discard(prefix);
            open(&path)
        };
        let connection = open(&path).or_else(reopen).or_else(|_| open(Path::new(sqlite::IN_MEMORY)))?;
        let projection = Projection { connection, prefix: prefix.into() };
        projection.purge();
        Ok(projection)
    }

    pub(crate) fn discard(prefix: &Path) {
        remove_database(&path(prefix, VERSION));
    }

    /// Gives `read` a view that no other process can change under it.
    pub(crate) fn view<T>(&mut self, log: &str, read: impl FnOnce(&View<'_>) -> T) -> Result<T, Error> {
        let transaction = self.connection.transaction()?;
        Ok(read(&View::of(&transaction, log)?))
    }

    /// Folds `entries`, unless another process has moved the projection from `head` meanwhile.
    pub(crate) fn advance(&mut self, log: &str, head: &Head, entries: &[Entry], now: Time) -> Result<Advance, Error> {
        let transaction = self.connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
        let View { head: folded, mut timeline, .. } = View::of(&transaction, log)?;
        if folded != *head {
            return Ok(Advance::Done);
        }
        let Some(times) = entries.iter().map(|entry| timeline.push(entry, now)).collect::<Option<Vec<_>>>() else {
            return Ok(Advance::NeedsRefold);
        };
        fold(&transaction, log, entries, &times, &timeline)?;
        transaction.commit()?;
        Ok(Advance::Done)
    }

    /// Folds a whole log, in place of what was folded of it.
    pub(crate) fn refold(&mut self, log: &str, entries: &[Entry], now: Time) -> Result<(), Error> {
        let (timeline, times) = Timeline::of(entries, now);
        let transaction = self.connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
        forget(&transaction, log)?;
        fold(&transaction, log, entries, &times, &timeline)?;
        Ok(transaction.commit()?)
    }

    pub(crate) fn forget(&mut self, log: &str) -> Result<(), Error> {
        let transaction = self.connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
        forget(&transaction, log)?;
        Ok(transaction.commit()?)
    }

    /// Clears the files of what erased records have left in them. If it cannot now, it is still due at the next call.
    pub(crate) fn purge(&self) {
        let due = self.connection.query_row("SELECT max(erasure) FROM unpurged", [], |row| row.get::<_, i64>(0));
        if let Ok(last) = due
            && sqlite::compact(&self.connection).is_ok()
        {
            (1..VERSION).for_each(|version| remove_database(&path(&self.prefix, version)));
            _ = self.connection.execute("DELETE FROM unpurged WHERE erasure <= ?1", [last]);
        }
    }
}

impl Touched {
    fn new(record: Option<Record>) -> Touched {
        let (marks, posting) =
            (record.iter().flat_map(Record::marks).collect(), record.as_ref().and_then(Record::posting));
        Touched { record, marks, posting }
    }

    fn save(&self, connection: &Connection, log: &str, id: &str) -> rusqlite::Result<()> {
        let Some(record) = &self.record else { return Ok(()) };
        match &record.summary() {
            Some(summary @ Summary { kind, open, name, updated, .. }) => {
                let row = params![log, id, kind.as_str(), open, updated.time, name, json(summary)?, json(record)?];
                connection
                    .prepare_cached("REPLACE INTO records VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8)")?
                    .execute(row)?;
            }
            None => bury(connection, log, id, record)?,
        }
        self.save_marks(connection, log, id, record.marks())?;
        self.save_posting(connection, log, id, record.posting())
    }

    fn save_marks(&self, connection: &Connection, log: &str, id: &str, marks: Vec<Mark>) -> rusqlite::Result<()> {
        let mut old: BTreeMap<&str, &Mark> =
            self.marks.iter().map(|mark| (mark.anchor.symbol.as_str(), mark)).collect();
        for mark in marks.iter().filter(|mark| old.remove(mark.anchor.symbol.as_str()) != Some(mark)) {
            let row = params![log, id, mark.anchor.symbol, mark.anchor.hash.index_key(), mark.by.time, json(mark)?];
            connection.prepare_cached("REPLACE INTO marks VALUES (?1, ?2, ?3, ?4, ?5, ?6)")?.execute(row)?;
        }
        for symbol in old.into_keys() {
            connection
                .execute("DELETE FROM marks WHERE log = ?1 AND record = ?2 AND symbol = ?3", [log, id, symbol])?;
        }
        Ok(())
    }

    fn save_posting(
        &self,
        connection: &Connection,
        log: &str,
        id: &str,
        posting: Option<Posting>,
    ) -> rusqlite::Result<()> {
        if posting == self.posting {
            return Ok(());
        }
        let remove = "DELETE FROM postings WHERE (log, key, audience, rank, time, id) = (?1, ?2, ?3, ?4, ?5, ?6)";
        let add = "REPLACE INTO postings VALUES (?1, ?2, ?3, ?4, ?5, ?6)";
        for (sql, posting) in [(remove, &self.posting), (add, &posting)] {
            let Some(Posting { keys, audience, rank, time }) = posting else { continue };
            let mut statement = connection.prepare_cached(sql)?;
            for key in keys {
                statement.execute(params![log, key.to_string(), audience.to_string(), rank, time, id])?;
            }
        }
        Ok(())
    }
}

/// Drops the logs that hold a record from every other projection in the folder: that of a store that was left or
/// deleted, of this one under another name, or of another version. None of those may ever be read again.
pub(crate) fn evict_from_others(prefix: &Path, record: &str) {
    let own = path(prefix, VERSION);
    let files = prefix.parent().into_iter().flat_map(Path::read_dir).flatten().flatten().map(|file| file.path());
    for file in files.filter(|file| *file != own && file.extension().is_some_and(|ending| ending == "sqlite")) {
        if evict(&file, record).is_err() {
            remove_database(&file);
        }
    }
}

fn evict(file: &Path, record: &str) -> rusqlite::Result<()> {
    let mut connection = sqlite::open(file, "", PATIENCE)?;
    let transaction = connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
    forget_holders(&transaction, record)?;
    let has_changed = transaction.total_changes() > 0;
    transaction.commit()?;
    if has_changed { sqlite::compact(&connection) } else { Ok(()) }
}

/// Folds each entry as written at its time in `times`. `timeline` is that of the log with them.
fn fold(
    connection: &Connection,
    log: &str,
    entries: &[Entry],
    times: &[Time],
    timeline: &Timeline,
) -> Result<(), Error> {
    let mut view = View::of(connection, log)?;
    let mut touched = BTreeMap::new();
    for (entry, &time) in entries.iter().zip(times) {
        entry.check(&view.head)?;
        view.head = entry.head();
        let by = Stamp { time, ..entry.stamp() };
        for sealed in entry.events.iter().filter(|sealed| sealed.content.is_some()) {
            let Some(event) = Event::open(sealed) else {
                view.newer.get_or_insert(entry.seq);
                continue;
            };
            if !touched.contains_key(&event.record) {
                touched.insert(event.record.clone(), Touched::new(view.record(&event.record)?));
            }
            if let Some(Touched { record, .. }) = touched.get_mut(&event.record) {
                *record = Record::fold(record.take(), event, &by);
            }
        }
    }
    touched.iter().try_for_each(|(id, touched)| touched.save(connection, log, id))?;
    let row = params![log, view.head.seq, view.head.hash, view.head.time, view.newer, json(timeline)?];
    connection.execute("REPLACE INTO heads VALUES (?1, ?2, ?3, ?4, ?5, ?6)", row)?;
    Ok(())
}

/// Another log with a copy of the record, such as one that was linked to this, may never be read again, so it goes.
fn bury(connection: &Connection, log: &str, id: &str, tombstone: &Record) -> rusqlite::Result<()> {
    connection.execute("REPLACE INTO records (log, id, record) VALUES (?1, ?2, ?3)", [log, id, &json(tombstone)?])?;
    forget_holders(connection, id)?;
    connection.execute_batch("INSERT INTO unpurged DEFAULT VALUES")
}

/// Forgets each log in which a record is not erased.
fn forget_holders(connection: &Connection, id: &str) -> rusqlite::Result<()> {
    let mut holders = connection.prepare("SELECT log FROM records WHERE id = ?1 AND kind IS NOT NULL")?;
    for other in holders.query_map([id], |row| row.get(0))?.collect::<rusqlite::Result<Vec<String>>>()? {
        forget(connection, &other)?;
    }
    Ok(())
}

fn forget(connection: &Connection, log: &str) -> rusqlite::Result<()> {
    for table in ["heads", "records", "marks", "postings"] {
        connection.execute(&format!("DELETE FROM {table} WHERE log = ?1"), [log])?;
    }
    Ok(())
}

fn path(prefix: &Path, version: u32) -> PathBuf {
    prefix.with_extension(format!("{version}.sqlite"))
}

fn remove_database(file: &Path) {
    for ending in ["sqlite", "sqlite-wal", "sqlite-shm"] {
        _ = std::fs::remove_file(file.with_extension(ending));
    }
}

fn json(value: &impl Serialize) -> rusqlite::Result<String> {
    serde_json::to_string(value).map_err(|cause| rusqlite::Error::ToSqlConversionFailure(cause.into()))
}
