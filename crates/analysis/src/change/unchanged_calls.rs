//! The uses of a changed signature that a diff left as they were.

use std::collections::HashMap;

use lodemap_graph::{Edge, SymbolChange};
use lodemap_model::{EdgeKind, Name, SymbolKind, Via};

use super::breaks::Site;
use super::sides::Sides;
use crate::{Result, Snapshot};

/// How many lines a call is followed for its closing bracket.
const MAX_CALL_LINES: u32 = 100;

/// The calls and overrides of each changed signature whose text is the same as before.
pub(crate) fn unchanged_calls(snapshot: &Snapshot, sides: &Sides, changes: &[SymbolChange]) -> Result<Vec<Site>> {
    let graph = snapshot.graph();
    let edited: HashMap<_, _> = changes.iter().filter_map(|it| Some((it.new?, it))).collect();
    let mut sites = Vec::new();
    for (old, new) in changes.iter().filter_map(|it| Some((sides.old.symbol(it.old?), graph.symbol(it.new?)))) {
        if old.hashes.signature == new.hashes.signature || !(new.kind.is_function() || new.kind == SymbolKind::Variant)
        {
            continue;
        }
        let is_rare = graph.named(Name::of(new.name())).nth(1).is_none();
        for edge in graph.incoming(new.id).chain(graph.possible_incoming(new.id).filter(|_| is_rare)).filter(is_call) {
            let is_unchanged = match edited.get(&edge.from).map(|it| it.old.map(|id| sides.old.symbol(id))) {
                None => true,
                Some(None) => false,
                Some(Some(was)) if edge.kind == EdgeKind::Overrides => {
                    was.hashes.signature == graph.symbol(edge.from).hashes.signature
                }
                Some(Some(was)) => {
                    let before = was.extent.of(sides.old_text(was.path()));
                    squeezed(before).contains(&squeezed(&call_text(snapshot, edge)?))
                }
            };
            if is_unchanged {
                let Edge { from: id, file, line, confidence, .. } = edge;
                sites.push(Site { confidence, id, file, line, target: new.to_string() });
            }
        }
    }
    sites.sort();
    sites.dedup();
    Ok(sites)
}

fn is_call(edge: &Edge) -> bool {
    matches!(edge.kind, EdgeKind::Calls | EdgeKind::Overrides) || matches!(edge.via, Via::Constructor | Via::Decorator)
}

/// The edge's line, and those that follow until its brackets close.
fn call_text(snapshot: &Snapshot, edge: Edge) -> Result<String> {
    let source = snapshot.source(edge.file)?;
    let mut text = String::new();
    for line in edge.line..edge.line + MAX_CALL_LINES {
        text.push_str(source.unmasked_line(line));
        if text.matches('(').count() <= text.matches(')').count() {
            break;
        }
    }
    Ok(text)
}

fn squeezed(text: &str) -> String {
    text.chars().filter(|&c| !c.is_whitespace() && c != ',').collect()
}
