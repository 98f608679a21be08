//! Why a selector has no answer.

pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Clone, Debug, thiserror::Error)]
pub enum Error {
    #[error("{cause}")]
    Invalid { cause: String, mend: String },
    #[error("{}", .0.cause)]
    Unknown(UnknownName),
    #[error("the map has no routes")]
    NoRoutes,
    #[error(transparent)]
    Analysis(#[from] lodemap_analysis::Error),
}

/// A name of a selector that matches nothing.
#[derive(Clone, Debug)]
pub struct UnknownName {
    pub name: String,
    pub cause: String,
    /// The names that are spelt most alike.
    pub nearest: Vec<String>,
    /// Its term has `not-`, and so holds for everything.
    pub is_negated: bool,
}

impl Error {
    pub(crate) fn invalid(cause: impl Into<String>, mend: impl Into<String>) -> Error {
        Error::Invalid { cause: cause.into(), mend: mend.into() }
    }
}

impl From<lodemap_index::Changed> for Error {
    fn from(changed: lodemap_index::Changed) -> Error {
        Error::Analysis(changed.into())
    }
}
