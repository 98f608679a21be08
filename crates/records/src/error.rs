//! Why the records could not be read or written.

use std::path::PathBuf;
use std::sync::Arc;

pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Clone, Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Analysis(#[from] lodemap_analysis::Error),
    #[error(transparent)]
    Store(Arc<lodemap_store::Error>),
    #[error("the store is {location}, not the database `{expected}`")]
    WrongDatabase { location: String, expected: String },
    #[error("there is no home folder to keep files in")]
    NoHome { variable: &'static str },
    #[error("{variable} is not valid UTF-8")]
    NotUtf8 { variable: &'static str },
    #[error("the {name} is empty")]
    Empty { name: String },
    #[error("the {name} is longer than {max_bytes} bytes")]
    TooLong { name: String, max_bytes: usize },
    #[error("`{0}` is no actor")]
    BadActor(String),
    #[error("the role {0}")]
    BadRole(String),
    #[error("a workspace key cannot start with `*`")]
    ReservedKey,
    #[error("each repository keeps its own records, and several roots were given")]
    SeveralRoots { first: PathBuf },
    /// Git does not say which repository this is.
    #[error("{cause}")]
    RepositoryUnreadable { cause: String, mend: String },
    #[error("generation {generation} of contract {id} does not match its hash")]
    ContractDamaged { id: String, generation: usize },

    #[error("this workspace has no note `{0}`")]
    UnknownNote(String),
    #[error("note {id} is {why}, and not served to you")]
    NoteWithheld { id: String, why: String },
    #[error("the note would rest on {0}")]
    DependencyCycle(String),
    #[error("the notes that it names form a cycle")]
    ImportCycle,
    #[error("a note that is served cannot come to rest on an untrusted one")]
    UntrustedGround,
    /// The code that a note is about, as it is shown.
    #[error("{0} is not in this checkout")]
    SubjectMissing(String),
    #[error("{0}")]
    BadDate(String),
}

impl From<lodemap_store::Error> for Error {
    fn from(error: lodemap_store::Error) -> Error {
        Error::Store(error.into())
    }
}

impl From<lodemap_index::Changed> for Error {
    fn from(changed: lodemap_index::Changed) -> Error {
        Error::Analysis(changed.into())
    }
}
