//! coverage.py's SQLite database, in which pytest-cov names a context `NODE_ID|setup`, `|run` or `|teardown`.

use std::collections::BTreeMap;

use rusqlite::{Connection, MAIN_DB};

use super::{Format, Hits, Report, Run};
use crate::Fault;

/// That of coverage.py 5 to 7.
const SCHEMA: i64 = 7;
const TABLES: &str = "SELECT count(*) FROM sqlite_schema
    WHERE type = 'table' AND name IN ('coverage_schema', 'file', 'context', 'line_bits', 'arc')";

/// The executed lines, by the ids of their context and their file.
type Lines = BTreeMap<(i64, i64), Vec<u32>>;

pub(super) fn read(bytes: &[u8]) -> Result<Report, Fault> {
    let mut database = Connection::open_in_memory()?;
    database.deserialize_read_exact(MAIN_DB, bytes, bytes.len(), true)?;
    if database.query_row(TABLES, [], |row| row.get::<_, i64>(0))? < 5 {
        return Err(Fault::UnknownFormat);
    }
    let schema: i64 = database.query_row("SELECT version FROM coverage_schema", [], |row| row.get(0))?;
    if schema != SCHEMA {
        return Err(Fault::Damaged(format!("its schema is {schema}, and only {SCHEMA} is known")));
    }
    let files = names(&database, "SELECT id, path FROM file")?;
    let places: BTreeMap<_, _> = files.keys().copied().zip(0..).collect();
    let contexts = names(&database, "SELECT id, context FROM context")?;
    let mut runs: BTreeMap<_, _> = contexts.iter().map(|(&id, context)| (id, run_named(context))).collect();
    for ((context, file), lines) in lines(&database)? {
        let (Some(run), Some(&file)) = (runs.get_mut(&context), places.get(&file)) else {
            return Err(Fault::Damaged("it has lines of a file or a context that it does not list".into()));
        };
        run.hits.push(Hits { file, lines, ..Hits::default() });
    }
    Ok(Report { format: Format::CoveragePy, files: files.into_values().collect(), runs: runs.into_values().collect() })
}

fn names(database: &Connection, query: &str) -> rusqlite::Result<BTreeMap<i64, String>> {
    database.prepare(query)?.query_map([], |row| Ok((row.get(0)?, row.get(1)?)))?.collect()
}

/// A run with branches has arcs, and any other has bits.
fn lines(database: &Connection) -> rusqlite::Result<Lines> {
    let mut lines = Lines::new();
    let mut bits = database.prepare("SELECT context_id, file_id, numbits FROM line_bits")?;
    let mut rows = bits.query([])?;
    while let Some(row) = rows.next()? {
        let bytes = (0..=u32::MAX / 8).zip(row.get_ref(2)?.as_blob()?);
        let set =
            bytes.flat_map(|(at, byte)| (0..8).filter(move |bit| byte >> bit & 1 == 1).map(move |bit| at * 8 + bit));
        lines.entry((row.get(0)?, row.get(1)?)).or_default().extend(set);
    }
    let mut arcs = database.prepare("SELECT context_id, file_id, fromno, tono FROM arc")?;
    let mut rows = arcs.query([])?;
    while let Some(row) = rows.next()? {
        // A negative end stands for the entry to a function, or the exit from it.
        let ends = [row.get::<_, i64>(2)?, row.get(3)?].into_iter().filter_map(|end| u32::try_from(end).ok());
        lines.entry((row.get(0)?, row.get(1)?)).or_default().extend(ends);
    }
    Ok(lines)
}

/// A static context, which names no test, may stand before the dynamic one.
fn run_named(context: &str) -> Run {
    let (test, is_around) = match context.rsplit_once('|') {
        Some((test, "setup" | "teardown")) => (test, true),
        Some((test, "run")) => (test, false),
        _ => (context, false),
    };
    let without_parameters = test.split_once('[').map_or(test, |(name, _)| name);
    let name = without_parameters.rsplit('|').next().unwrap_or_default();
    Run { name: name.to_owned(), is_around, hits: Vec::new() }
}

impl From<rusqlite::Error> for Fault {
    fn from(error: rusqlite::Error) -> Fault {
        Fault::Damaged(error.to_string())
    }
}
