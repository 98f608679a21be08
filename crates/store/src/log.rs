//! What a store must provide.

use std::time::{Duration, Instant};

use lodemap_ledger::{Damage, Entry, FORMAT, Time};
use serde_json::Value;

use crate::Error;

/// How long the store may be silent.
pub(crate) const PATIENCE: Duration = Duration::from_secs(5);

/// One workspace's log, and how long to wait for each answer about it.
#[derive(Clone, Copy)]
pub(crate) struct At<'a> {
    pub(crate) workspace: &'a str,
    /// How long the store may be silent.
    pub(crate) patience: Duration,
    /// When to give up on a store over the network even though it is answering.
    pub(crate) deadline: Option<Instant>,
}

pub(crate) enum Select<'a> {
    Last,
    /// The next entries, in order: at most [`BATCH`], and none only at the end of the log.
    After(i64),
    /// The entry with this key, if it is durable.
    Key(&'a str),
}

pub(crate) const BATCH: usize = 1000;

#[derive(PartialEq, Eq)]
pub(crate) enum Appended {
    All,
    /// The log is not as the entries expect. Some of the first may be stored.
    Taken,
}

pub(crate) trait Log: Send + Sync {
    /// Reads see every acknowledged entry, and create nothing.
    fn read(&self, at: At<'_>, select: Select<'_>) -> Result<Vec<Entry>, Error>;

    /// Stores a chain of entries in order, each only if the one before is there and no other has its `seq` or its
    /// key. They are durable once this returns. After [`Error::Unconfirmed`], some may be stored, even later.
    fn append(&self, at: At<'_>, entries: &[Entry]) -> Result<Appended, Error>;

    /// The key of every log in the store.
    fn workspaces(&self, at: At<'_>) -> Result<Vec<String>, Error>;

    /// The workspaces, of all in the store, whose logs have events of a record.
    fn holders(&self, at: At<'_>, record: &str) -> Result<Vec<String>, Error>;

    /// Removes the salt and the content of a record's events in one log, but for those of its erasure.
    fn scrub(&self, at: At<'_>, record: &str) -> Result<(), Error>;

    /// Overwrites what was removed, as far as a client of the store can.
    fn compact(&self, _: At<'_>) -> Result<(), Error> {
        Ok(())
    }

    /// The clock that all writers share.
    fn now(&self, at: At<'_>) -> Result<Time, Error>;

    fn location(&self) -> &str;

    fn database(&self) -> Option<&str> {
        None
    }

    fn is_absent(&self) -> bool {
        false
    }
}

/// The entry in a stored document or an exported line.
pub(crate) fn decode(mut document: Value) -> Result<Entry, Error> {
    let seq = document["seq"].as_i64().unwrap_or_default();
    if document["format"].as_u64() > Some(FORMAT.into()) {
        return Err(Error::Newer { seq });
    }
    document.as_object_mut().and_then(|fields| fields.remove("workspace"));
    serde_json::from_value(document).map_err(|_| Damage { seq, fault: "is not in the form of an entry" }.into())
}

/// An entry with the name of its log, as MongoDB and exports hold it.
#[derive(serde::Serialize)]
pub(crate) struct Document<'a> {
    pub(crate) workspace: &'a str,
    #[serde(flatten)]
    pub(crate) entry: &'a Entry,
}
