//! What the crates above call. It gets at a language through the table alone.

pub(crate) mod anatomy;
pub(crate) mod code;
pub(crate) mod customs;
pub(crate) mod extract;
pub mod headers;
pub(crate) mod library;
pub(crate) mod modules;
pub mod names;
pub(crate) mod occurrence;
pub(crate) mod passages;
pub(crate) mod project;
pub(crate) mod reported;
pub(crate) mod review;
mod shapes;
pub(crate) mod snapshots;
pub(crate) mod strings;
pub(crate) mod testing;
pub(crate) mod traces;
pub(crate) mod words;
