//! The resolved edges.

pub(crate) mod open;
pub(crate) mod patch;
pub(crate) mod positions;
pub(crate) mod uses;

use std::sync::atomic::Ordering;

use either::Either::{Left, Right};
use lodemap_model::{Confidence, EdgeKind, Link, SymbolKey, Via};

use crate::groups::Groups;
use crate::{CodeGraph, File, FileId, SymbolId};

/// So many passes over all links cost about as much as their index, which a question about a few symbols is spared.
const SCANS_FOR_AN_INDEX: usize = 8;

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

    /// The `contains` edges come first.
    pub fn incoming(&self, to: SymbolId) -> impl Iterator<Item = Edge> {
        if self.patch.edited().is_empty() && self.prefers_scan() {
            let mut edges = self.scan(to, |link| link.to, |edge| edge.to);
            edges.sort_by_key(Edge::is_use);
            return Left(edges.into_iter());
        }
        Right(self.holders(to).chain(self.uses(to).iter().copied()))
    }

    /// The `contains` edges that lead to a symbol.
    pub(crate) fn holders(&self, of: SymbolId) -> impl Iterator<Item = Edge> {
        self.patched_holders(of).map_or_else(|| Right(self.base_holders(of)), |edges| Left(edges.iter().copied()))
    }

    /// Builds what a walk in both directions needs, so that a caller can have that done beside other work.
    pub fn prepare_edges(&self) {
        self.outgoing_index();
        self.prepare_uses();
        self.holders_index();
    }

    pub(crate) fn base_outgoing(&self, from: SymbolId) -> impl Iterator<Item = Edge> {
        if self.prefers_scan() {
            return Left(self.scan(from, |link| link.from, |edge| edge.from).into_iter());
        }
        Right(self.base_edges_at(self.outgoing_index().get(from.index())))
    }

    pub(crate) fn base_holders(&self, of: SymbolId) -> impl Iterator<Item = Edge> {
        self.base_edges_at(self.holders_index().get(of.index()))
    }

    fn holders_index(&self) -> &Groups<u32> {
        self.base.holders.get_or_init(|| {
            let holding = self.base_edges().iter().zip(0..).filter(|(edge, _)| !edge.is_use());
            Groups::reversing(self.symbol_count(), holding.map(|(edge, place)| (edge.to.index(), place)))
        })
    }

    fn outgoing_index(&self) -> &Groups<u32> {
        let starts = || self.base_edges().iter().map(|edge| edge.from.index());
        self.base.outgoing.get_or_init(|| Groups::reversing(self.symbol_count(), starts().zip(0..)))
    }

    fn base_edges_at(&self, places: &[u32]) -> impl Iterator<Item = Edge> {
        let edges = self.base_edges();
        places.iter().map(|&place| edges[place as usize])
    }

    fn prefers_scan(&self) -> bool {
        self.base.edges.get().is_none() && self.base.scans.fetch_add(1, Ordering::Relaxed) < SCANS_FOR_AN_INDEX
    }

    /// The edges that have a symbol at one end, the last first.
    fn scan(&self, id: SymbolId, link_end: impl Fn(&Link) -> SymbolKey, end: fn(&Edge) -> SymbolId) -> Vec<Edge> {
        let symbol = self.symbol(id);
        let is_its = |link: &Link| link_end(link) == symbol.key;
        let files =
            self.base_files().filter(|(file, version)| *file == symbol.file || version.links.links.iter().any(is_its));
        let edges = files.flat_map(|(file, version)| self.edges_among(file, version, is_its));
        let mut edges: Vec<_> = edges.filter(|edge| end(edge) == id).collect();
        edges.reverse();
        edges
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
        let by_key = self.by_key();
        let links = version.links.links.chunk_by(|a, b| a.from == b.from).flat_map(move |links| {
            let from = by_key.get(&links[0].from).copied();
            links.iter().filter(move |link| is_wanted(link)).filter_map(
                move |&Link { to, kind, line, confidence, via, .. }| {
                    Some(Edge { from: from?, to: *by_key.get(&to)?, kind, confidence, via, file, line })
                },
            )
        });
        nesting.chain(links)
    }

    pub(crate) fn base_edges(&self) -> &[Edge] {
        self.base.edges.get_or_init(|| {
            let links: usize = self.base.files.iter().map(|file| file.links.links.len()).sum();
            let mut edges = Vec::with_capacity(self.symbol_count() + links);
            for (file, version) in self.base_files() {
                self.edges_of(file, version).for_each(|edge| edges.push(edge));
            }
            edges
        })
    }
}
