//! Lines that match a text or a regular expression.

use std::ops::Range;

use grep_matcher::Matcher;
use grep_regex::{RegexMatcher, RegexMatcherBuilder};
use grep_searcher::{SearcherBuilder, sinks};
use lodemap_graph::FileId;
use lodemap_index::{Map, SkipReason, Skipped};
use lodemap_relevance::Role;
use rayon::prelude::*;

use crate::lacks::is_asset;
use crate::target::Target;
use crate::{Error, Gaps, Result, Snapshot, count};

const MAX_REGEX_BYTES: usize = 10 << 20;

/// Lower case matches any case.
pub struct Pattern(RegexMatcher);

#[derive(Debug, thiserror::Error)]
pub enum BadPattern {
    #[error("the text spans lines, and lines are searched one by one")]
    SpansLines,
    #[error("{cause}")]
    NoRegex { pattern: String, cause: String },
}

#[derive(Clone, Copy, Debug)]
pub struct Hit {
    pub file: FileId,
    pub line: u32,
}

impl Pattern {
    pub fn literal(text: &str) -> Result<Pattern, BadPattern> {
        builder().fixed_strings(true).build(text).map(Pattern).map_err(|_| BadPattern::SpansLines)
    }

    pub fn regex(pattern: &str) -> Result<Pattern, BadPattern> {
        let refusal = |cause: String| BadPattern::NoRegex { pattern: pattern.to_owned(), cause };
        // The matcher wraps a pattern in a group, which would pass `a)(b` and show in its messages.
        regex_syntax::ast::parse::Parser::new().parse(pattern).map_err(|error| refusal(error.to_string()))?;
        builder().build(pattern).map(Pattern).map_err(|error| refusal(error.to_string()))
    }

    /// Whether a regular expression means just what it spells.
    pub fn is_plain(regex: &str) -> bool {
        regex_syntax::escape(regex) == regex
    }

    pub fn first_in(&self, text: &str) -> Option<Range<usize>> {
        let found = self.0.find(text.as_bytes()).ok()??;
        Some(found.start()..found.end())
    }

    pub fn all_in(&self, text: &str) -> Vec<Range<usize>> {
        let mut matches = Vec::new();
        // This matcher cannot fail.
        _ = self.0.find_iter(text.as_bytes(), |found| {
            matches.push(found.start()..found.end());
            true
        });
        matches
    }
}

/// File by file: the product first, and its tests last.
pub fn lines(snapshot: &Snapshot, pattern: &Pattern, scope: &Target, gaps: &Gaps) -> Result<Vec<Hit>> {
    let map = snapshot.map();
    let graph = map.graph();
    let (mut files, lines): (Vec<FileId>, _) = match scope {
        Target::Symbol(symbol) => (vec![symbol.file], snapshot.lines_of(*symbol)?),
        Target::Folder(_) => {
            let files = graph.files().map(|(file, _)| file);
            (files.filter(|&file| scope.holds(graph.file_symbol(file))).collect(), 1..=u32::MAX)
        }
    };
    let role = |file| Role::of(graph.file_symbol(file));
    files.sort_by_cached_key(|&file| (role(file) == Role::Test, role(file) != Role::Product));
    let mut found = lines_in(map, pattern, &files)?;
    found.retain(|hit| lines.contains(&hit.line));

    let is_unread = |skipped: &&Skipped| skipped.reason == SkipReason::Minified && is_asset(skipped);
    let is_within = |skipped: &&Skipped| matches!(scope, Target::Folder(prefix) if skipped.path.starts_with(prefix));
    let minified = map.skipped().iter().filter(is_unread).filter(is_within).count();
    if minified > 0 {
        gaps.add(format!("{} not searched", count(minified, "minified file")));
    }
    Ok(found)
}

/// In the order of the files.
pub fn lines_in(map: &Map, pattern: &Pattern, files: &[FileId]) -> Result<Vec<Hit>> {
    let searcher = || SearcherBuilder::new().bom_sniffing(false).build();
    let found = files.par_iter().map_init(searcher, |searcher, &file| {
        let mut hits = Vec::new();
        let sink = sinks::Bytes(|line, _: &[u8]| {
            hits.push(Hit { file, line: line as u32 });
            Ok(true)
        });
        let searched = searcher.search_slice(&pattern.0, map.source(file)?.as_bytes(), sink);
        searched.map_err(|error| Error::Search(error.to_string()))?;
        Ok(hits)
    });
    Ok(found.collect::<Result<Vec<_>>>()?.concat())
}

fn builder() -> RegexMatcherBuilder {
    let mut builder = RegexMatcherBuilder::new();
    builder.case_smart(true).multi_line(true).crlf(true).line_terminator(Some(b'\n')).size_limit(MAX_REGEX_BYTES);
    builder
}
