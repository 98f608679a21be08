//! `find`: symbols by name or purpose, lines by their text, files by their path.

mod files;
mod lines;
mod symbols;

use lodemap_analysis::search::Pattern;
use lodemap_analysis::target::Target;
use lodemap_answer::{Reply, Result};

use crate::Context;

pub(crate) const MAX_QUERY_BYTES: usize = 4096;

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
        let scope = || self.scope.as_ref().map_or(Ok(Target::ROOT), |scope| cx.target(scope));
        if self.text || self.regex {
            // Space around a pattern is part of it.
            let pattern = if self.query == "-" { &query } else { &self.query };
            let matcher = if self.regex { Pattern::regex(pattern)? } else { Pattern::literal(pattern)? };
            let is_literal = self.text || Pattern::is_plain(pattern);
            lines::reply(cx, &matcher, &scope()?, if is_literal { pattern } else { "" })
        } else if self.files {
            files::reply(cx, &query, &scope()?)
        } else {
            symbols::reply(cx, &query, &scope()?)
        }
    }
}
