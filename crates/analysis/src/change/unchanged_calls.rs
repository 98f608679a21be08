//! The uses of a changed signature that a diff left as they were.

use std::collections::HashMap;

use lodemap_graph::{ChangeKind, CodeGraph, Edge, SymbolChange, SymbolRef};
use lodemap_model::{EdgeKind, Name, SymbolKind, Via};

use super::breaks::Site;
use super::sides::Sides;

/// The calls and overrides of each changed signature, and the uses of each retyped field, whose tokens are the same as before.
pub(super) fn unchanged_calls(graph: &CodeGraph, sides: &Sides, changes: &[SymbolChange]) -> Vec<Site> {
    let edited: HashMap<_, _> = changes.iter().filter_map(|change| Some((change.new?, change))).collect();
    let is_unchanged = |edge: &Edge| match edited.get(&edge.from) {
        None => true,
        Some(change) => change.old.is_some_and(|old| was_written_so(graph, sides, sides.old.symbol(old), *edge)),
    };
    let mut sites = Vec::new();
    for change in changes {
        let (Some(old), Some(new)) = (change.old, change.new) else { continue };
        let (old, new) = (sides.old.symbol(old), graph.symbol(new));
        let takes_arguments = new.kind.is_function() || new.kind == SymbolKind::Variant;
        let is_retyped = new.kind == SymbolKind::Field && change.kind == ChangeKind::Signature;
        if !is_retyped && (!takes_arguments || old.hashes.signature == new.hashes.signature) {
            continue;
        }
        let is_rare = graph.named(Name::of(new.name())).nth(1).is_none();
        // The type that holds a field has an edge to it too, from the field's own line.
        let holder = new.parent().map(|parent| parent.id);
        let is_use = |edge: &Edge| if is_retyped { Some(edge.from) != holder } else { is_call(edge) };
        let uses = graph.incoming(new.id).chain(graph.possible_incoming(new.id).filter(|_| is_rare));
        for Edge { from, file, line, confidence, .. } in uses.filter(is_use).filter(is_unchanged) {
            sites.push(Site { confidence, id: from, file, line, target: new.to_string() });
        }
    }
    sites.sort();
    sites.dedup();
    sites
}

fn is_call(edge: &Edge) -> bool {
    matches!(edge.kind, EdgeKind::Calls | EdgeKind::Overrides)
        || matches!(edge.via, Via::Constructor | Via::Decorator | Via::Operator)
}

/// Whether `old_user`, which is what the start of the edge was before the diff, had the same call or signature.
fn was_written_so(graph: &CodeGraph, sides: &Sides, old_user: SymbolRef, edge: Edge) -> bool {
    if edge.kind == EdgeKind::Overrides {
        return old_user.hashes.signature == graph.symbol(edge.from).hashes.signature;
    }
    match (sides.old_listing(old_user.path()), sides.new_listing(&graph.file(edge.file).path)) {
        (Some(before), Some(now)) => before.has_call(old_user.extent, now.call_on(edge.line)),
        // The call is in a file that the diff does not touch.
        _ => true,
    }
}
