//! Why an analysis could not be finished.

use std::path::PathBuf;
use std::sync::Arc;

pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Clone, Debug, thiserror::Error)]
pub enum Error {
    /// A file is no longer as it was mapped. A fresh map can answer.
    #[error(transparent)]
    Changed(#[from] lodemap_index::Changed),
    #[error(transparent)]
    Index(Arc<lodemap_index::Error>),
    #[error(transparent)]
    Git(Arc<lodemap_git::Error>),
    #[error("{} is not in a git repository, so it has no diff", .0.display())]
    NoRepository(PathBuf),
    /// The search of a text that is in memory failed, which is a bug.
    #[error("{0}")]
    Search(String),
}

impl Error {
    /// Whether the root is there, but no map of it can be built.
    pub fn is_map_unavailable(&self) -> bool {
        use lodemap_index::Error::{Failed, TooManyFiles};
        matches!(self, Error::Index(cause) if matches!(**cause, TooManyFiles { .. } | Failed(_)))
    }
}

impl From<lodemap_index::Error> for Error {
    fn from(error: lodemap_index::Error) -> Error {
        Error::Index(error.into())
    }
}

impl From<lodemap_git::Error> for Error {
    fn from(error: lodemap_git::Error) -> Error {
        Error::Git(error.into())
    }
}
