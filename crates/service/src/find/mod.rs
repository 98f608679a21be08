//! `find`: symbols by name or purpose, lines by their text, files by their path.

mod files;
mod lines;
mod symbols;

use lodemap_analysis::search::Pattern;
use lodemap_analysis::target::Target;
use lodemap_answer::{Reply, Result, unread};

use crate::Context;

const MAX_QUERY_BYTES: usize = 4096;

#[derive(Debug, clap::Args, serde::Deserialize)]
pub struct Find {
    /// A name, or words for what the code does
    query: String,
    /// The query is literal text; lower case matches any case
    #[arg(long, group = "mode")]
    text: bool,
    /// The query is a regular expression, as in ripgrep
    #[arg(long, group = "mode")]
    regex: bool,
    /// The query is part of a path, or a glob
    #[arg(long, group = "mode")]
    files: bool,
    /// Look only in this folder, file or symbol
    #[arg(long = "in", value_name = "TARGET")]
    scope: Option<String>,
}

impl Find {
    pub(crate) fn run(&self, cx: &Context) -> Result<Reply> {
        let query = cx.input.question("query", &self.query, MAX_QUERY_BYTES)?;
        // Space around a pattern is part of it.
        let untrimmed = if self.query == "-" { &query } else { &self.query };
        let pattern = self.pattern(untrimmed)?;
        let scope = match &self.scope {
            Some(scope) => cx.target(scope)?,
            None => Target::ROOT,
        };

        let quotes = cx.quotes()?;
        if pattern.is_some() || self.files {
            unread::waive_unless_skipped(quotes, &scope);
        }
        match pattern {
            Some(pattern) => {
                let is_literal = self.text || Pattern::is_plain(untrimmed);
                lines::reply(quotes, &pattern, &scope, if is_literal { untrimmed } else { "" })
            }
            None if self.files => files::reply(quotes.sheet, quotes.snapshot.graph(), &query, &scope),
            None => symbols::reply(quotes, &query, &scope),
        }
    }

    /// What lines are to match, if lines are looked for.
    fn pattern(&self, query: &str) -> Result<Option<Pattern>> {
        if self.regex {
            Ok(Some(Pattern::regex(query)?))
        } else if self.text {
            Ok(Some(Pattern::literal(query)?))
        } else {
            Ok(None)
        }
    }
}
