//! The questions that the projection answers.

use lodemap_ledger::{Audience, Head, Key, Mark, Record, RecordKind, Summary, Time, Timeline};
use lodemap_model::AnchorHash;
use rusqlite::{Connection, OptionalExtension, Params, Row, params};
use serde::de::DeserializeOwned;

use crate::Error;

/// The most marks that are read for one symbol.
const MARKS: usize = 16;

/// A workspace's records as of one entry.
pub struct View<'a> {
    /// None for an empty log, which needs no file.
    connection: Option<&'a Connection>,
    pub workspace: &'a str,
    pub head: Head,
    pub timeline: Timeline,
    /// The first entry with an event that this version does not know, and so has left out.
    pub newer: Option<i64>,
}

impl<'a> View<'a> {
    pub(crate) fn empty(workspace: &'a str) -> View<'a> {
        View { connection: None, workspace, head: Head::default(), timeline: Timeline::default(), newer: None }
    }

    pub(crate) fn of(connection: &'a Connection, workspace: &'a str) -> Result<View<'a>, Error> {
        let view = View { connection: Some(connection), ..View::empty(workspace) };
        let sql = "SELECT seq, hash, time, newer, timeline FROM heads WHERE log = ?1";
        let read = |row: &Row<'_>| {
            let (seq, hash, time, newer) = row.try_into()?;
            Ok(View { head: Head { seq, hash, time }, newer, timeline: json_in(row, 4)?, ..view })
        };
        Ok(connection.query_row(sql, [workspace], read).optional()?.unwrap_or(view))
    }

    pub fn record(&self, id: &str) -> Result<Option<Record>, Error> {
        Ok(self.select("SELECT record FROM records WHERE log = ?1 AND id = ?2", [self.workspace, id])?.pop())
    }

    pub fn summary(&self, id: &str) -> Result<Option<Summary>, Error> {
        let sql = "SELECT summary FROM records WHERE log = ?1 AND id = ?2 AND summary IS NOT NULL";
        Ok(self.select(sql, [self.workspace, id])?.pop())
    }

    /// The open records and then the others, each from the latest.
    pub fn list(&self, kind: RecordKind, limit: usize) -> Result<Vec<Summary>, Error> {
        let sql = "SELECT summary FROM records WHERE log = ?1 AND kind = ?2
                   ORDER BY open DESC, time DESC, id DESC LIMIT ?3";
        self.select(sql, params![self.workspace, kind.as_str(), at_most(limit)])
    }

    /// The open records, from the latest.
    pub fn list_open(&self, kind: RecordKind, limit: usize) -> Result<Vec<Summary>, Error> {
        let sql = "SELECT summary FROM records WHERE log = ?1 AND kind = ?2 AND open = 1 ORDER BY time DESC, id DESC LIMIT ?3";
        self.select(sql, params![self.workspace, kind.as_str(), at_most(limit)])
    }

    /// The latest record with this name, an open one first.
    pub fn named(&self, name: &str) -> Result<Option<Summary>, Error> {
        let sql = "SELECT summary FROM records WHERE log = ?1 AND name = ?2 ORDER BY open DESC, time DESC LIMIT 1";
        Ok(self.select(sql, [self.workspace, name])?.pop())
    }

    pub fn count_open(&self, kind: RecordKind) -> Result<usize, Error> {
        let sql = "SELECT CAST(count(*) AS TEXT) FROM records WHERE log = ?1 AND kind = ?2 AND open = 1";
        Ok(self.select(sql, [self.workspace, kind.as_str()])?.pop().unwrap_or_default())
    }

    /// The latest marks on a symbol, and on any that it may have been before it moved.
    pub fn marks(&self, symbol: &str, hash: &AnchorHash) -> Result<Vec<Mark>, Error> {
        let latest = |column| {
            format!(
                "SELECT * FROM (SELECT mark FROM marks WHERE log = ?1 AND {column} ORDER BY time DESC, record DESC LIMIT {MARKS})"
            )
        };
        let sql = format!("{} UNION {}", latest("symbol = ?2"), latest("hash = ?3"));
        self.select(&sql, [self.workspace, symbol, &hash.index_key()])
    }

    /// The ids of the best `limit` records under a key that are served to any of `audiences`.
    pub fn holders(&self, key: &Key, audiences: &[Audience], limit: usize) -> Result<Vec<String>, Error> {
        let sql = "SELECT rank, time, id FROM postings WHERE log = ?1 AND key = ?2 AND audience = ?3
                   ORDER BY rank DESC, time DESC, id DESC LIMIT ?4";
        let mut found = Vec::<(u8, Time, String)>::new();
        for audience in audiences {
            found.extend(self.rows(
                sql,
                params![self.workspace, key.to_string(), audience.to_string(), at_most(limit)],
                |row| <(u8, Time, String)>::try_from(row),
            )?);
        }
        found.sort_by(|a, b| b.cmp(a));
        Ok(found.into_iter().take(limit).map(|(_, _, id)| id).collect())
    }

    /// The ids of all records under a key, whoever is served them.
    pub fn all_holders(&self, key: &Key) -> Result<Vec<String>, Error> {
        let sql = "SELECT id FROM postings WHERE log = ?1 AND key = ?2";
        self.rows(sql, [self.workspace, &key.to_string()], |row| row.get(0))
    }

    pub fn count_holders(&self, key: &Key) -> Result<usize, Error> {
        let sql = "SELECT CAST(count(*) AS TEXT) FROM postings WHERE log = ?1 AND key = ?2";
        Ok(self.select(sql, [self.workspace, &key.to_string()])?.pop().unwrap_or_default())
    }

    /// Runs a query whose one column is JSON.
    fn select<T: DeserializeOwned>(&self, sql: &str, params: impl Params) -> Result<Vec<T>, Error> {
        self.rows(sql, params, |row| json_in(row, 0))
    }

    fn rows<T>(
        &self,
        sql: &str,
        params: impl Params,
        parse: impl FnMut(&Row<'_>) -> rusqlite::Result<T>,
    ) -> Result<Vec<T>, Error> {
        let Some(connection) = self.connection else { return Ok(Vec::new()) };
        Ok(connection.prepare_cached(sql)?.query_map(params, parse)?.collect::<rusqlite::Result<_>>()?)
    }
}

fn json_in<T: DeserializeOwned>(row: &Row<'_>, column: usize) -> rusqlite::Result<T> {
    let parsed = serde_json::from_str(row.get_ref(column)?.as_str()?);
    parsed.map_err(|cause| rusqlite::types::FromSqlError::Other(cause.into()).into())
}

fn at_most(limit: usize) -> i64 {
    i64::try_from(limit).unwrap_or(i64::MAX)
}
