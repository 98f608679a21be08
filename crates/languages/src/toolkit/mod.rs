//! What the reader of a language is made of, and the forms that a language fills in: [`profile`] and [`runner`].
//!
//! Nothing here knows a language or calls the table. What differs by language is handed in.

pub(crate) mod builder;
pub(crate) mod builds;
pub(crate) mod checks;
pub(crate) mod code;
pub(crate) mod comments;
pub(crate) mod declarations;
pub(crate) mod expressions;
pub(crate) mod globs;
mod grammar;
pub(crate) mod includes;
pub(crate) mod layout;
pub(crate) mod lines;
pub(crate) mod loading;
pub(crate) mod locals;
pub(crate) mod marks;
pub(crate) mod outline;
pub(crate) mod parser;
pub(crate) mod paths;
pub(crate) mod profile;
pub(crate) mod rules;
pub(crate) mod runner;
pub(crate) mod scaffolding;
pub(crate) mod snapshots;
mod spellings;
pub(crate) mod syntax;
pub(crate) mod tokens;
pub(crate) mod values;
