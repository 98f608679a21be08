//! Why a report was refused, or the records could not be kept.

use std::path::PathBuf;

pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Clone, Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Analysis(#[from] lodemap_analysis::Error),
    #[error("{report} {fault}")]
    Report { report: String, fault: Fault },
    #[error("cannot keep coverage in {}: {cause}", path.display())]
    Unwritable { path: PathBuf, cause: String },
    #[error("the coverage in {} cannot be read: {cause}", path.display())]
    Unreadable { path: PathBuf, cause: String },
}

/// What is wrong with a report. Each message follows the report's name.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Fault {
    #[error("is neither coverage.py's database, nor LCOV, nor a Go profile")]
    UnknownFormat,
    #[error("is cut short or damaged: {0}")]
    Damaged(String),
    #[error("shows no code that was executed")]
    Empty,
    #[error("is not of this code: {0}")]
    Foreign(String),
    #[error("does not say which test executed the code")]
    Unnamed,
    #[error("names no test of this map, but `{0}`")]
    UnknownTests(String),
}
