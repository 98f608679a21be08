//! What can go wrong with a store. No message holds a credential.

use lodemap_ledger::Damage;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("the store's URI cannot be used: {0}")]
    BadUri(String),
    #[error("the store's URI has {} `{name}`", if *is_known { "a value that cannot be used for" } else { "the unsupported option" })]
    BadOption { name: String, is_known: bool },
    #[error("{location} has a certificate whose issuer is not trusted")]
    Untrusted { location: String },
    #[error("{location} refused the credentials: {cause}")]
    Denied { location: String, cause: String },
    #[error("{location} is unavailable: {cause}")]
    Unavailable { location: String, cause: String },
    #[error("the write may or may not be stored, because {0}")]
    Unconfirmed(Box<Error>),
    #[error("the ledger's cache cannot be used: {0}")]
    Projection(#[from] rusqlite::Error),
    #[error("the ledger is damaged: {0}")]
    Damaged(#[from] Damage),
    #[error("entry {seq} was written by a newer lodemap")]
    Newer { seq: i64 },
    #[error("the idempotency key was used for another request, in entry {seq}")]
    KeyReused { seq: i64 },
    #[error("the write would take {bytes} bytes, and the limit is {limit}")]
    TooLarge { bytes: usize, limit: usize },
    #[error("line {line} is no part of a whole export: {cause}")]
    BadExport { line: usize, cause: String },
    #[error(transparent)]
    Output(std::io::Error),
}
