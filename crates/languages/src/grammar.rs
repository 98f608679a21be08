//! Running tree-sitter: the parse, its work limit, and the queries for definitions.

use std::borrow::Cow;
use std::ops::ControlFlow;
use std::sync::OnceLock;

use lodemap_model::{Depth, Language, Span, SymbolKind};
use tree_sitter::{ParseOptions, Query, QueryCursor, StreamingIterator};

use crate::outlined::{Mark, Tag};
use crate::profile::Profile;
use crate::syntax::{MAX_DEPTH, RawNode, Syntax};

/// Tree-sitter reports progress about every hundred operations. Sound code needs under one report in twenty bytes;
/// counting them instead of seconds makes the limit the same on every machine.
const BYTES_PER_REPORT: usize = 2;
const SPARE_REPORTS: usize = 1000;

/// A place in a file, and what the grammar is shown there in place of as many bytes.
pub(crate) type Respelling = (usize, &'static str);

pub(crate) struct Grammar {
    language: tree_sitter::Language,
    kinds: Vec<Kind>,
    fields: Vec<String>,
    definitions: Query,
    depth: Depth,
}

struct Kind {
    name: String,
    is_named: bool,
    is_comment: bool,
    /// A pattern of the definitions query starts at such a node.
    may_define: bool,
}

/// Parses one file and the fragments in it, within one work limit.
pub(crate) struct Parser<'s> {
    source: &'s str,
    respellings: fn(&str) -> Vec<Respelling>,
    grammar: &'static Grammar,
    parser: tree_sitter::Parser,
    matches: QueryCursor,
    reports_left: usize,
    max_depth: usize,
}

/// The tree of a whole file. `None` if it is too costly to parse.
pub(crate) fn parse(language: Language, source: &str) -> Option<Syntax<'_>> {
    Parser::new(language, source, MAX_DEPTH).parse_file()
}

impl Grammar {
    fn of(language: Language) -> &'static Grammar {
        static GRAMMARS: [OnceLock<Grammar>; Language::ALL.len()] = [const { OnceLock::new() }; Language::ALL.len()];
        GRAMMARS[language as usize].get_or_init(|| Grammar::new(language))
    }

    fn new(language: Language) -> Grammar {
        let patterns = lodemap_queries::definitions(language);
        let depth = language.depth();
        let language = language.grammar();
        let definitions = Query::new(&language, patterns).expect("the embedded queries suit their grammars");
        let roots: Vec<&str> = (0..definitions.pattern_count())
            .filter_map(|index| {
                patterns[definitions.start_byte_for_pattern(index)..].split(['(', ')', ' ', '\n']).nth(1)
            })
            .collect();
        let kind = |id| {
            let name = language.node_kind_for_id(id).unwrap_or_default();
            let is_named = language.node_kind_is_named(id);
            let is_comment = name.ends_with("comment") || name == "line_continuation";
            Kind { name: name.to_owned(), is_named, is_comment, may_define: is_named && roots.contains(&name) }
        };
        let kinds = (0..language.node_kind_count() as u16).map(kind).collect();
        let field = |id| language.field_name_for_id(id).unwrap_or_default().to_owned();
        let fields = (0..=language.field_count() as u16).map(field).collect();
        Grammar { language, kinds, fields, definitions, depth }
    }

    /// The kind of an error node lies outside the table.
    pub(crate) fn kind(&self, id: u16) -> &str {
        self.kinds.get(id as usize).map_or("ERROR", |kind| &kind.name)
    }

    pub(crate) fn is_named(&self, id: u16) -> bool {
        self.kinds.get(id as usize).is_none_or(|kind| kind.is_named)
    }

    pub(crate) fn is_comment(&self, id: u16) -> bool {
        self.kinds.get(id as usize).is_some_and(|kind| kind.is_comment)
    }

    pub(crate) fn field(&self, id: u16) -> &str {
        &self.fields[id as usize]
    }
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
        let respellings = Profile::of(language).reading.respellings;
        Parser { source, respellings, grammar, parser, matches, reports_left, max_depth }
    }

    /// `None` once the work limit is reached.
    pub(crate) fn parse_file(&mut self) -> Option<Syntax<'s>> {
        let respellings = (self.respellings)(self.source);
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
            let may_define = self.grammar.kinds.get(kind as usize).is_some_and(|kind| kind.may_define);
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

pub(crate) fn symbol_kind(capture: &str) -> Option<SymbolKind> {
    Some(match capture.strip_prefix("definition.")? {
        "module" => SymbolKind::Module,
        "class" => SymbolKind::Class,
        "struct" => SymbolKind::Struct,
        "enum" => SymbolKind::Enum,
        "trait" => SymbolKind::Trait,
        "interface" => SymbolKind::Interface,
        "type" => SymbolKind::Type,
        "method" => SymbolKind::Method,
        "function" => SymbolKind::Function,
        "macro" => SymbolKind::Macro,
        "field" => SymbolKind::Field,
        "variant" => SymbolKind::Variant,
        "constant" => SymbolKind::Constant,
        _ => return None,
    })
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
