//! Running tree-sitter: the parse, its work limit, and the queries for definitions.

use std::borrow::Cow;
use std::ops::{ControlFlow, Range};

use lodemap_model::{Depth, Language, Span, SymbolKind};
use tree_sitter::{ParseOptions, QueryCursor, StreamingIterator};

use super::grammar::Grammar;
use super::lines::Lines;
use super::marks::{Mark, Tag, symbol_kind};
use super::syntax::{RawNode, Syntax};

/// Tree-sitter reports progress about every hundred operations. Sound code needs under one report in twenty bytes;
/// counting them instead of seconds makes the limit the same on every machine.
const BYTES_PER_REPORT: usize = 2;
const SPARE_REPORTS: usize = 1000;
/// One error may hide the next, and each round costs a parse.
const MAX_MENDING_ROUNDS: usize = 4;

/// A place in a file, and what the grammar is shown there in place of as many bytes.
pub(crate) type Respelling = (usize, &'static str);

/// A respelling that would harm some sound code.
pub(crate) struct Mend {
    at: usize,
    shown: String,
}

/// Parses one file and the fragments in it, within one work limit.
pub(crate) struct Parser<'s> {
    source: &'s str,
    grammar: &'static Grammar,
    parser: tree_sitter::Parser,
    matches: QueryCursor,
    reports_left: usize,
    max_depth: usize,
    mends: Vec<Mend>,
    /// Where the first fragment starts that should have been sound code, and is not.
    pub(crate) embedded_error: Option<u32>,
    /// Where the file has code in a language that is not read.
    pub(crate) unread: Option<u32>,
}

impl Mend {
    /// How far a mend looks for the other end of what it found, which keeps the search for all of them linear.
    pub(crate) const REACH: usize = 1000;

    pub(crate) fn new(at: usize, shown: impl Into<String>) -> Mend {
        Mend { at, shown: shown.into() }
    }

    pub(crate) fn blank(bytes: Range<usize>) -> Mend {
        Mend::new(bytes.start, " ".repeat(bytes.len()))
    }

    /// The start of a text, as far as a mend looks.
    pub(crate) fn near(text: &str) -> &str {
        &text[..text.floor_char_boundary(Mend::REACH)]
    }

    fn span(&self) -> Span {
        Span::from(self.at..self.at + self.shown.len())
    }
}

pub(crate) fn mended(text: &[u8], mends: &[Mend]) -> Vec<u8> {
    let mut text = text.to_vec();
    for mend in mends {
        text.iter_mut().skip(mend.at).zip(mend.shown.bytes()).for_each(|(byte, shown)| *byte = shown);
    }
    text
}

impl<'s> Parser<'s> {
    pub(crate) fn new(language: Language, source: &'s str, max_depth: usize) -> Parser<'s> {
        let grammar = Grammar::of(language);
        let mut parser = tree_sitter::Parser::new();
        parser.set_language(&grammar.language).expect("the grammars suit this version of tree-sitter");
        let mut matches = QueryCursor::new();
        // Asking at single nodes costs a fraction of a query over the whole tree.
        matches.set_max_start_depth(Some(0));
        let reports_left = SPARE_REPORTS + source.len() / BYTES_PER_REPORT;
        Parser {
            source,
            grammar,
            parser,
            matches,
            reports_left,
            max_depth,
            mends: Vec::new(),
            embedded_error: None,
            unread: None,
        }
    }

    /// Parses `shown`, which is the source with all but its code blanked. `None` once the work limit is reached.
    pub(crate) fn parse_file(
        &mut self,
        shown: &str,
        respell: fn(&str) -> Vec<Respelling>,
        mend: fn(&str) -> Vec<Mend>,
    ) -> Option<Syntax<'s>> {
        let respellings = respell(shown);
        let mut text = Cow::Borrowed(shown.as_bytes());
        for &(at, new) in &respellings {
            text.to_mut()[at..at + new.len()].copy_from_slice(new.as_bytes());
        }
        let respelt = self.parse_fragment(&text, 0)?;
        if respelt.error.is_none() {
            return Some(respelt);
        }
        // A respelling is a guess from the text alone, so it may have been the cause.
        let written = if respellings.is_empty() { None } else { self.parse_fragment(shown.as_bytes(), 0) };
        Some(
            written.filter(|written| written.error.is_none()).unwrap_or_else(|| self.mend(respelt, &text, mend(shown))),
        )
    }

    /// Tries the mends that lie on the lines of an error, for as long as that moves the first error on.
    fn mend(&mut self, mut syntax: Syntax<'s>, text: &[u8], mut untried: Vec<Mend>) -> Syntax<'s> {
        let reports_left = self.reports_left;
        let lines = Lines::of(self.source);
        for _ in 0..MAX_MENDING_ROUNDS {
            let Some(error) = syntax.error.filter(|_| !untried.is_empty()) else { break };
            let faulty = faulty_lines(&syntax, &lines);
            let is_near = |mend: &mut Mend| {
                let [first, last] = [mend.span().start, mend.span().end].map(|byte| lines.at(byte));
                faulty.get(faulty.partition_point(|run| run.end < first)).is_some_and(|run| run.start <= last)
            };
            let kept = self.mends.len();
            self.mends.extend(untried.extract_if(.., is_near));
            let text = mended(text, &self.mends);
            let retried = if self.mends.len() > kept { self.parse_fragment(&text, 0) } else { None };
            // The file is not too costly because an attempt was.
            self.parser.reset();
            self.reports_left = reports_left;
            let Some(better) = retried.filter(|retried| retried.error.is_none_or(|next| next > error)) else {
                self.mends.truncate(kept);
                break;
            };
            syntax = better;
        }
        syntax
    }

    /// The places at which the grammar was shown a mend.
    pub(crate) fn mended_spans(&self) -> impl Iterator<Item = Span> {
        self.mends.iter().map(Mend::span)
    }

    /// Parses `text` as if it stood at `offset`. It may differ from the source, whose text the nodes show.
    pub(crate) fn parse_fragment(&mut self, text: &[u8], offset: u32) -> Option<Syntax<'s>> {
        self.reports_left = self.reports_left.checked_sub(1)?;
        let mut progress = |_: &tree_sitter::ParseState| {
            self.reports_left = self.reports_left.saturating_sub(1);
            if self.reports_left == 0 { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        };
        let options = ParseOptions::new().progress_callback(&mut progress);
        let mut read = |at: usize, _| text.get(at..).unwrap_or_default();
        let tree = self.parser.parse_with_options(&mut read, None, Some(options))?;
        Some(self.copy(&tree, text, offset))
    }

    pub(crate) fn source(&self) -> &'s str {
        self.source
    }

    pub(crate) fn is_exhausted(&self) -> bool {
        self.reports_left == 0
    }

    fn copy(&mut self, tree: &tree_sitter::Tree, text: &[u8], offset: u32) -> Syntax<'s> {
        let nodes = Vec::with_capacity(tree.root_node().descendant_count());
        let mut syntax =
            Syntax { source: self.source, grammar: self.grammar, nodes, marks: Vec::new(), error: None, cut: None };
        let has_error = tree.root_node().has_error();
        // A fragment may end in text that the source lacks.
        let source = self.source;
        let in_source = |byte: usize| source.floor_char_boundary(offset as usize + byte) as u32;
        let mut cursor = tree.walk();
        let mut open = Vec::new();
        loop {
            let node = cursor.node();
            let kind = node.kind_id();
            let index = syntax.nodes.len();
            let span = Span { start: in_source(node.start_byte()), end: in_source(node.end_byte()) };
            let field = cursor.field_id().map_or(0, |id| id.get());
            let may_define = self.grammar.may_define(kind);
            let mut definition = None;
            match self.grammar.depth {
                Depth::Full if may_define => definition = self.definition(node, text, offset),
                Depth::Outline if may_define => self.mark(node, index as u32, text, &mut syntax.marks),
                _ => {}
            }
            syntax.nodes.push(RawNode { kind, field, span, after: index as u32 + 1, definition });
            if has_error && syntax.error.is_none() {
                syntax.error = own_error(node).map(in_source);
            }
            if open.len() == self.max_depth {
                syntax.cut.get_or_insert(span.start);
            } else if cursor.goto_first_child() {
                open.push(index);
                continue;
            }
            while !cursor.goto_next_sibling() {
                let Some(parent) = open.pop() else { return syntax };
                syntax.nodes[parent].after = syntax.nodes.len() as u32;
                cursor.goto_parent();
            }
        }
    }

    fn definition(&mut self, node: tree_sitter::Node<'_>, text: &[u8], offset: u32) -> Option<(SymbolKind, u32)> {
        let query = &self.grammar.definitions;
        let mut matches = self.matches.matches(query, node, text);
        let mut kind = None;
        let mut name = None;
        for capture in matches.next()?.captures() {
            match query.capture_names()[capture.index as usize] {
                "name" => name = Some(offset + capture.node.start_byte() as u32),
                capture => kind = symbol_kind(capture),
            }
        }
        kind.zip(name)
    }

    /// Adds every match of the first pattern that matches at `node`.
    fn mark(&mut self, node: tree_sitter::Node<'_>, index: u32, text: &[u8], marks: &mut Vec<Mark>) {
        let query = &self.grammar.definitions;
        let mut matches = self.matches.matches(query, node, text);
        let earlier = marks.len();
        let mut first = usize::MAX;
        while let Some(found) = matches.next() {
            if found.pattern_index < first {
                first = found.pattern_index;
                marks.truncate(earlier);
            }
            let captures =
                found.captures().iter().map(|capture| (query.capture_names()[capture.index as usize], capture.node));
            let tag =
                captures.clone().find_map(|(capture, _)| Tag::of(capture)).filter(|_| found.pattern_index == first);
            let name = captures.clone().find(|&(capture, _)| capture == "name");
            marks.extend(tag.zip(name).map(|(tag, (_, name))| Mark { index, tag, name: name.byte_range().into() }));
        }
    }
}

/// The first and the last line of each run of lines with errors, in order.
fn faulty_lines(syntax: &Syntax<'_>, lines: &Lines) -> Vec<Range<u32>> {
    let nodes = std::iter::once(syntax.root()).chain(syntax.root().descendants());
    let spans = nodes.filter(|node| node.kind() == "ERROR" || node.span().is_empty()).map(|node| node.span());
    let mut all: Vec<_> = spans.chain(syntax.error.map(|at| Span { start: at, end: at })).collect();
    all.sort_by_key(|span| span.start);
    let mut runs: Vec<Range<u32>> = Vec::new();
    for next in all.into_iter().map(|span| lines.at(span.start)..lines.at(span.end)) {
        match runs.last_mut() {
            Some(run) if next.start <= run.end => run.end = run.end.max(next.end),
            _ => runs.push(next),
        }
    }
    runs
}

/// The byte at which a node has an error that none of its children has.
fn own_error(node: tree_sitter::Node<'_>) -> Option<usize> {
    if node.is_error() || node.is_missing() {
        return Some(node.start_byte());
    }
    if !node.has_error() {
        return None;
    }
    let children: Vec<_> = node.children(&mut node.walk()).collect();
    if children.iter().any(|child| child.has_error()) {
        return None;
    }
    // What is missing is then a token without a node, such as the line break between two statements.
    let joined = children.windows(2).find(|pair| pair[0].end_position().row == pair[1].start_position().row);
    Some(joined.map_or(node.start_byte(), |pair| pair[1].start_byte()))
}
