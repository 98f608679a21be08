//! The uses whose text is the same, and which lead elsewhere or nowhere after a diff.

use std::collections::HashSet;
use std::sync::Arc;

use lodemap_graph::CodeGraph;
use lodemap_model::{EdgeKind, Link};

use super::past::Successors;

/// The asserted links of `before` that `graph` lacks.
pub(super) fn lost_links(before: &CodeGraph, graph: &CodeGraph, successors: &Successors) -> Vec<Link> {
    let now = |key| successors.of(key);
    let mut lost = Vec::new();
    for (_, old) in before.files() {
        let Some(new) = graph.file_at(&old.path).map(|file| graph.file(file)) else { continue };
        if Arc::ptr_eq(&old.links, &new.links) {
            continue;
        }
        let kept: HashSet<_> = new.links.links.iter().map(|link| (link.from, link.to)).collect();
        let uses =
            old.links.links.iter().filter(|link| link.kind != EdgeKind::Contains && link.confidence.is_asserted());
        lost.extend(uses.filter(|link| !kept.contains(&(now(link.from), now(link.to)))));
    }
    lost
}
