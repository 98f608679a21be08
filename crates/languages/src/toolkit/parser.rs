//! Running tree-sitter: the parse, its work limit, and the queries for definitions.

use std::borrow::Cow;
use std::ops::ControlFlow;

use lodemap_model::{Depth, Language, Span, SymbolKind};
use tree_sitter::{ParseOptions, QueryCursor, StreamingIterator};

use super::grammar::Grammar;
use super::marks::{Mark, Tag, symbol_kind};
use super::syntax::{RawNode, Syntax};

/// Tree-sitter reports progress about every hundred operations. Sound code needs under one report in twenty bytes;
/// counting them instead of seconds makes the limit the same on every machine.
const BYTES_PER_REPORT: usize = 2;
const SPARE_REPORTS: usize = 1000;

/// A place in a file, and what the grammar is shown there in place of as many bytes.
pub(crate) type Respelling = (usize, &'static str);

/// Parses one file and the fragments in it, within one work limit.
pub(crate) struct Parser<'s> {
    source: &'s str,
    grammar: &'static Grammar,
    parser: tree_sitter::Parser,
    matches: QueryCursor,
    reports_left: usize,
    max_depth: usize,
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
        Parser { source, grammar, parser, matches, reports_left, max_depth }
    }

    /// `None` once the work limit is reached.
    pub(crate) fn parse_file(&mut self, respell: fn(&str) -> Vec<Respelling>) -> Option<Syntax<'s>> {
        let respellings = respell(self.source);
        let mut text = Cow::Borrowed(self.source.as_bytes());
        for &(at, new) in &respellings {
            text.to_mut()[at..at + new.len()].copy_from_slice(new.as_bytes());
        }
        let respelt = self.parse_fragment(&text, 0)?;
        if respelt.error.is_none() || respellings.is_empty() {
            return Some(respelt);
        }
        // A respelling is a guess from the text alone, so it may have been the cause.
        self.parse_fragment(self.source.as_bytes(), 0).filter(|written| written.error.is_none()).or(Some(respelt))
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
