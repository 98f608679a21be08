//! The uses whose text is the same, and which lead elsewhere or nowhere after a diff.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use lodemap_graph::CodeGraph;
use lodemap_model::{EdgeKind, Link, SymbolKey};

/// The asserted links of `before` that `graph` lacks. `successors` has the new key of each symbol whose key changed.
pub(super) fn lost_links(
    before: &CodeGraph,
    graph: &CodeGraph,
    successors: &HashMap<SymbolKey, SymbolKey>,
) -> Vec<Link> {
    let now = |key: SymbolKey| successors.get(&key).copied().unwrap_or(key);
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
