//! The resolved edges, held in petgraph.

pub(crate) mod open;
pub(crate) mod patch;
pub(crate) mod uses;

use std::sync::atomic::Ordering;

use either::Either::{Left, Right};
use lodemap_model::{Confidence, EdgeKind, Link, Via};
use petgraph::Direction;
use petgraph::graph::{DiGraph, EdgeReference, NodeIndex};
use petgraph::visit::EdgeRef;

use crate::{CodeGraph, File, FileId, SymbolId};

/// So many passes over all links cost about as much as their index, which a question about a few symbols is spared.
const SCANS_FOR_AN_INDEX: usize = 16;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Edge {
    pub from: SymbolId,
    pub to: SymbolId,
    pub kind: EdgeKind,
    pub confidence: Confidence,
    pub via: Via,
    /// The file whose code makes the edge. For `implements` it need hold neither end.
    pub file: FileId,
    pub line: u32,
}

/// A node's index is its [`SymbolId`].
pub(crate) type Edges = DiGraph<(), Label>;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Label {
    kind: EdgeKind,
    confidence: Confidence,
    via: Via,
    file: FileId,
    line: u32,
}

impl Edge {
    pub(crate) fn is_use(&self) -> bool {
        self.kind != EdgeKind::Contains
    }
}

impl CodeGraph {
    /// Every resolved edge, one for each line that makes it. Name matches are in [`CodeGraph::possible_edges`].
    pub fn edges(&self) -> impl Iterator<Item = Edge> {
        self.files().flat_map(|(id, file)| self.edges_of(id, file))
    }

    pub fn outgoing(&self, from: SymbolId) -> impl Iterator<Item = Edge> {
        self.patched_outgoing(from).map_or_else(|| Right(self.base_outgoing(from)), |edges| Left(edges.iter().copied()))
    }

    pub fn incoming(&self, to: SymbolId) -> impl Iterator<Item = Edge> {
        self.patched_incoming(to).map_or_else(|| Right(self.base_incoming(to)), |edges| Left(edges.iter().copied()))
    }

    pub(crate) fn base_outgoing(&self, from: SymbolId) -> impl Iterator<Item = Edge> {
        self.base_edges_at(from, Direction::Outgoing)
    }

    pub(crate) fn base_incoming(&self, to: SymbolId) -> impl Iterator<Item = Edge> {
        self.base_edges_at(to, Direction::Incoming)
    }

    fn base_edges_at(&self, id: SymbolId, direction: Direction) -> impl Iterator<Item = Edge> {
        if self.base.edges.get().is_none() && self.base.scans.fetch_add(1, Ordering::Relaxed) < SCANS_FOR_AN_INDEX {
            return Left(self.scan(id, direction).into_iter().rev());
        }
        Right(self.petgraph().edges_directed(NodeIndex::new(id.index()), direction).map(edge))
    }

    /// A symbol's edges in the order in which they are made.
    fn scan(&self, id: SymbolId, direction: Direction) -> Vec<Edge> {
        let symbol = self.symbol(id);
        let is_outgoing = direction == Direction::Outgoing;
        let is_its = |link: &Link| symbol.key == if is_outgoing { link.from } else { link.to };
        let files =
            self.base_files().filter(|(file, version)| *file == symbol.file || version.links.links.iter().any(is_its));
        let edges = files.flat_map(|(file, version)| self.edges_among(file, version, is_its));
        edges.filter(|edge| id == if is_outgoing { edge.from } else { edge.to }).collect()
    }

    /// The edges that one version of a file makes.
    pub(crate) fn edges_of(&self, file: FileId, version: &File) -> impl Iterator<Item = Edge> {
        self.edges_among(file, version, |_| true)
    }

    /// Its nesting, and the links that are wanted.
    fn edges_among(
        &self,
        file: FileId,
        version: &File,
        is_wanted: impl Fn(&Link) -> bool + Copy,
    ) -> impl Iterator<Item = Edge> {
        let first = self.file_symbol(file).id.0;
        let nesting = (first..).zip(&version.outline.symbols).skip(1).map(move |(id, symbol)| Edge {
            from: SymbolId(first + symbol.parent),
            to: SymbolId(id),
            kind: EdgeKind::Contains,
            confidence: Confidence::Exact,
            via: Via::Direct,
            file,
            line: symbol.line,
        });
        let links = version.links.links.chunk_by(|a, b| a.from == b.from).flat_map(move |links| {
            let from = self.with_key(links[0].from);
            links.iter().filter(move |link| is_wanted(link)).filter_map(
                move |&Link { to, kind, line, confidence, via, .. }| {
                    Some(Edge { from: from?, to: self.with_key(to)?, kind, confidence, via, file, line })
                },
            )
        });
        nesting.chain(links)
    }

    fn petgraph(&self) -> &Edges {
        self.base.edges.get_or_init(|| {
            let links: usize = self.base.files.iter().map(|file| file.links.links.len()).sum();
            let mut graph = Edges::with_capacity(self.symbol_count(), self.symbol_count() + links);
            for _ in 0..self.symbol_count() {
                graph.add_node(());
            }
            for (id, version) in self.base_files() {
                self.edges_of(id, version).for_each(|Edge { from, to, kind, confidence, via, file, line }| {
                    let label = Label { kind, confidence, via, file, line };
                    graph.add_edge(NodeIndex::new(from.index()), NodeIndex::new(to.index()), label);
                });
            }
            graph
        })
    }
}

fn edge(edge: EdgeReference<'_, Label>) -> Edge {
    let Label { kind, confidence, via, file, line } = *edge.weight();
    let (from, to) = (SymbolId(edge.source().index() as u32), SymbolId(edge.target().index() as u32));
    Edge { from, to, kind, confidence, via, file, line }
}
