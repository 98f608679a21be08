//! `find`: symbols by name or purpose, lines by their text, files by their path, and the matches of a selector.

mod files;
mod lines;
mod symbols;

use std::collections::HashMap;

use lodemap_analysis::search::{self, Pattern};
use lodemap_analysis::target::Target;
use lodemap_answer::{Reply, Result, matches, unread};

use crate::Context;
use crate::constraint::Ruled;

const MAX_QUERY_BYTES: usize = 4096;

#[derive(Debug, clap::Args, serde::Deserialize)]
pub struct Find {
    /// A name, or words for what the code does
    #[arg(needed_unless = "selector")]
    query: Option<String>,
    /// Symbols by terms that must all hold, as in `kind:route not-reaches:login_required,can_*` or `calls:subprocess.* in:src/`. Terms: kind: name: in: decorator: implements: calls: reaches: (any use at any depth; a route reaches its guards) reached-by: text: is: (public, test, entry, untested, changed). not- negates one, and a comma means or. Names take globs, and may be a library's, a route's or a path
    #[arg(long = "where", value_name = "SELECTOR", conflicts_with_all = ["text", "regex", "files"])]
    selector: Option<String>,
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
        let typed = self.query.as_deref().unwrap_or_default();
        if let Some(selector) = &self.selector {
            return self.reply_with_matches(cx, selector);
        }
        let query = cx.input.question("query", typed, MAX_QUERY_BYTES)?;
        // Space around a pattern is part of it.
        let untrimmed = if typed == "-" { &query } else { typed };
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

    /// With a query too, those of the matches that it finds, the best first.
    fn reply_with_matches(&self, cx: &Context, selector: &str) -> Result<Reply> {
        cx.selecting(selector, |scene, mut selection| {
            selection.keep_within(&cx.targets(self.scope.as_slice())?);
            let mut shown = selection.matches.clone();
            if let Some(query) = &self.query {
                let query = cx.input.question("query", query, MAX_QUERY_BYTES)?;
                let found = search::symbols(cx.map()?, &query, &Target::ROOT)?;
                let places: HashMap<_, _> = found.iter().map(|(_, symbol)| symbol.id).zip(0..).collect();
                shown.retain(|found| places.contains_key(&found.id));
                shown.sort_by_key(|found| (!found.is_certain, places[&found.id]));
            }
            matches::reply(cx.quotes()?, scene, &selection, shown)
        })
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
