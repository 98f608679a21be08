//! What a coverage tool wrote, in one form for all tools.

mod coverage_py;
mod go_profile;
mod lcov;

use rustc_hash::FxHashMap;

use crate::Fault;

const SQLITE_START: &[u8] = b"SQLite format 3\0";

pub struct Report {
    pub(crate) format: Format,
    /// The files that were measured, as the tool spells them.
    pub(crate) files: Vec<String>,
    /// In the order in which they ran, as far as the tool keeps that.
    pub(crate) runs: Vec<Run>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Format {
    /// One process ran all the tests, so what it does only once is credited to one of them, or to none.
    CoveragePy,
    Lcov,
    Go,
}

/// What was executed under one name.
#[derive(Default)]
pub(crate) struct Run {
    /// Empty if the report gives none.
    pub(crate) name: String,
    /// Whether it is the set-up or the tear-down around a test.
    pub(crate) is_around: bool,
    pub(crate) hits: Vec<Hits>,
}

#[derive(Default)]
pub(crate) struct Hits {
    /// An index into [`Report::files`].
    pub(crate) file: usize,
    /// The header of a function is among them if the function was only defined.
    pub(crate) lines: Vec<u32>,
    /// Lines of functions that are known to have been called.
    pub(crate) entered: Vec<u32>,
    /// The first lines of the functions, or in Go of the blocks, that are known not to have been.
    pub(crate) not_entered: Vec<u32>,
}

/// Gives each distinct name the next index.
#[derive(Default)]
struct Numbering {
    names: Vec<String>,
    indexes: FxHashMap<String, usize>,
}

impl Report {
    /// Tells the format by the content.
    pub fn read(bytes: &[u8]) -> Result<Report, Fault> {
        let report = if bytes.starts_with(SQLITE_START) {
            coverage_py::read(bytes)?
        } else {
            let text = lodemap_index::decode(bytes);
            match text.lines().map(str::trim).find(|line| !line.is_empty() && !line.starts_with('#')) {
                None => return Err(Fault::Empty),
                Some(first) if first.starts_with("mode: ") => go_profile::read(&text)?,
                Some(first) if first.starts_with("TN:") || first.starts_with("SF:") => lcov::read(&text)?,
                Some(_) => return Err(Fault::UnknownFormat),
            }
        };
        let mut hits = report.runs.iter().flat_map(|run| &run.hits);
        if hits.all(Hits::is_empty) { Err(Fault::Empty) } else { Ok(report) }
    }
}

impl Hits {
    pub(crate) fn is_empty(&self) -> bool {
        self.lines.is_empty() && self.entered.is_empty()
    }
}

impl Numbering {
    fn index(&mut self, name: &str) -> usize {
        if let Some(&index) = self.indexes.get(name) {
            return index;
        }
        self.indexes.insert(name.to_owned(), self.names.len());
        self.names.push(name.to_owned());
        self.names.len() - 1
    }
}

fn malformed(line_index: usize) -> Fault {
    Fault::Damaged(format!("line {} is malformed", line_index + 1))
}
