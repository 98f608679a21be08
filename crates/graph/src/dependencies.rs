//! How groups of files depend on each other: their layers and their cycles.

use std::cmp::Reverse;
use std::collections::{BTreeMap, VecDeque};

use lodemap_model::EdgeKind;
use petgraph::algo::{has_path_connecting, kosaraju_scc};
use petgraph::graph::DiGraph;
use petgraph::visit::EdgeRef;

use crate::{CodeGraph, Edge, FileId};

/// The asserted edges between groups, which the caller numbers.
#[derive(Debug)]
pub struct Dependencies(DiGraph<(), Uses>);

/// The edges from one group to another.
#[derive(Clone, Copy, Debug)]
pub struct Uses {
    pub count: usize,
    pub first: Edge,
}

/// Groups that all depend on each other.
#[derive(Debug)]
pub struct Cycle {
    pub groups: Vec<u32>,
    /// The edges of one short way round.
    pub example: Vec<Edge>,
}

impl Dependencies {
    /// `group` gives a file's group, or nothing to leave the file out.
    pub fn new(graph: &CodeGraph, group: impl Fn(FileId) -> Option<u32>, keep: impl Fn(Edge) -> bool) -> Dependencies {
        let mut pairs = BTreeMap::new();
        for edge in graph.edges().filter(|edge| edge.kind != EdgeKind::Contains && edge.confidence.is_asserted()) {
            if let (Some(from), Some(to)) = (group(edge.file), group(graph.symbol(edge.to).file))
                && from != to
                && keep(edge)
            {
                pairs.entry((from, to)).or_insert(Uses { count: 0, first: edge }).count += 1;
            }
        }
        Dependencies(DiGraph::from_edges(pairs.into_iter().map(|((from, to), uses)| (from, to, uses))))
    }

    /// The groups that `group` uses, the most used first.
    pub fn of(&self, group: u32) -> Vec<(u32, Uses)> {
        let edges = self.0.edges(group.into());
        let mut used: Vec<_> = edges.map(|edge| (edge.target().index() as u32, *edge.weight())).collect();
        used.sort_by_key(|&(to, uses)| (Reverse(uses.count), to));
        used
    }

    /// The layer of each of `count` groups: 0 uses no other, and the rest use lower ones.
    ///
    /// Real code has cycles, so the lightest dependency of each is set aside.
    pub fn layers(&self, count: usize) -> Vec<usize> {
        let mut pairs: Vec<_> = self.0.edge_references().collect();
        pairs.sort_by_key(|pair| Reverse(pair.weight().count));
        let mut ordered = self.0.filter_map(|_, _| Some(()), |_, _| None::<()>);
        for pair in pairs {
            if !has_path_connecting(&ordered, pair.target(), pair.source(), None) {
                ordered.add_edge(pair.source(), pair.target(), ());
            }
        }
        let mut layers = vec![0; count];
        // The components of a graph without cycles are its nodes, each after those that it leads to.
        for group in kosaraju_scc(&ordered).into_iter().flatten() {
            layers[group.index()] = ordered.neighbors(group).map(|to| layers[to.index()] + 1).max().unwrap_or(0);
        }
        layers
    }

    /// The largest first.
    pub fn cycles(&self) -> Vec<Cycle> {
        let tangles = kosaraju_scc(&self.0).into_iter().filter(|groups| groups.len() > 1);
        let mut cycles: Vec<_> = tangles
            .map(|nodes| {
                let mut groups: Vec<_> = nodes.into_iter().map(|node| node.index() as u32).collect();
                groups.sort_unstable();
                Cycle { example: self.way_round(&groups), groups }
            })
            .collect();
        cycles.sort_by_key(|cycle| (Reverse(cycle.groups.len()), cycle.groups[0]));
        cycles
    }

    /// A shortest way from the first of the sorted `groups` back to it.
    fn way_round(&self, groups: &[u32]) -> Vec<Edge> {
        let start = groups[0];
        let mut came_from = BTreeMap::new();
        let mut queue = VecDeque::from([start]);
        while let Some(at) = queue.pop_front().filter(|_| !came_from.contains_key(&start)) {
            for (to, uses) in self.of(at).into_iter().filter(|(to, _)| groups.binary_search(to).is_ok()) {
                came_from.entry(to).or_insert_with(|| {
                    queue.push_back(to);
                    (at, uses.first)
                });
            }
        }
        let back = |&(at, _): &(u32, Edge)| came_from.get(&at).copied().filter(|_| at != start);
        let mut way: Vec<_> =
            std::iter::successors(came_from.get(&start).copied(), back).map(|(_, edge)| edge).collect();
        way.reverse();
        way
    }
}
