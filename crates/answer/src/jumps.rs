//! The words of some source that lead to a definition, for the page to make links of.

use std::ops::RangeInclusive;

use lodemap_analysis::symbols::spelling_of;
use lodemap_graph::{CodeGraph, FileId, SymbolRef};
use lodemap_languages::path_at;
use lodemap_model::{Confidence, Link, Name, SiteLinks, Via};
use serde::Serialize;

use crate::{Quotes, Result};

#[derive(Serialize)]
pub struct Jump {
    line: u32,
    /// From 0, and in UTF-16 units as a browser counts.
    start: usize,
    end: usize,
    /// Several if the value may be of several types.
    targets: Vec<String>,
    confidence: Confidence,
    /// How many bytes after the start of its site the word stands.
    #[serde(skip)]
    offset: usize,
}

/// In the order of the text, and at most one for a word.
pub fn within(quotes: Quotes<'_>, file: FileId, lines: &RangeInclusive<u32>) -> Result<Vec<Jump>> {
    let graph = quotes.snapshot.graph();
    let source = quotes.file(file)?;
    let sites = quotes.snapshot.map().sites(&graph.file(file).path)?;
    let shown = sites.iter().filter(|site| lines.contains(&site.line));
    let mut jumps: Vec<_> = shown.filter_map(|site| Jump::of(graph, site, source.line(site.line))).collect();
    jumps.sort_by_key(|jump| (jump.line, jump.start, jump.offset, jump.confidence));
    jumps.dedup_by_key(|jump| (jump.line, jump.start));
    Ok(jumps)
}

impl Jump {
    /// `None` if no word spells the link, as for an operator.
    fn of(graph: &CodeGraph, site: &SiteLinks, text: &str) -> Option<Jump> {
        let end_of = |link: &Link| Some((graph.symbol(graph.with_key(link.to)?), *link));
        let mut ends: Vec<_> = site.links.iter().filter_map(end_of).collect();
        ends.retain(|(_, link)| !matches!(link.via, Via::Effect | Via::Callback));
        let column = usize::from(site.column);
        let path = || path_at(text, column);
        let is_an_end = |word: &str| ends.iter().any(|&(end, _)| spelling_of(end) == word);
        let alias = || path().next().filter(|&(start, _)| site.is_named && start == column);
        let (start, word) = path()
            .find(|&(_, word)| site.name == Some(Name::of(word)))
            .or_else(|| path().find(|&(_, word)| is_an_end(word)))
            .or_else(alias)?;

        // A call of a class also leads to its constructor, and one of a variable to what that holds.
        let distance = |&(end, link): &(SymbolRef, Link)| (spelling_of(end) != word, link.via == Via::Constructor);
        let nearest = ends.iter().map(distance).min()?;
        ends.retain(|end| distance(end) == nearest);
        ends.sort_by_key(|(end, link)| (end.id, link.confidence));
        ends.dedup_by_key(|(end, _)| end.id);
        let units = |bytes: usize| text[..bytes].encode_utf16().count();
        Some(Jump {
            line: site.line,
            start: units(start),
            end: units(start + word.len()),
            targets: ends.iter().map(|(end, _)| end.to_string()).collect(),
            confidence: ends.iter().map(|(_, link)| link.confidence).min()?,
            offset: start - column,
        })
    }
}
