//! What a sub-agent's edits and findings amount to.

use lodemap_graph::{ChangeKind, CodeGraph, Edge, SymbolId, SymbolRef};
use lodemap_ledger::Event;
use lodemap_ledger::memory::{Change, Terms};
use lodemap_ledger::work::{Grade, Packet};
use lodemap_model::EdgeKind;

use crate::{Checkout, Edit, Result};

/// Something that a sub-agent has learnt.
pub struct Finding {
    /// That of the note that it becomes.
    pub id: String,
    pub text: String,
}

impl Finding {
    /// The event that stages it as a note on its packet's scope.
    pub fn staged(&self, checkout: &Checkout<'_>, packet: &Packet) -> Event {
        let source = format!("a sub-agent, on packet {}", packet.hash);
        let mut terms = Terms { source: Some(source), ..Terms::new(self.text.clone()) };
        for target in &packet.scope {
            match checkout.find(target) {
                Some(symbol) => terms.about.add_anchor(checkout.anchor(symbol)),
                None if target.is_empty() || target.ends_with('/') => terms.about.add_folder(target.clone()),
                None => {}
            }
        }
        Event::of_note(&self.id, Change::Remembered(terms))
    }
}

/// Each symbol that was edited since the packet was made, the unpredicted first.
pub fn graded_edits(checkout: &Checkout<'_>, packet: &Packet) -> Result<Vec<(String, Grade)>> {
    let edits = checkout.edits_since(&packet.baseline)?;
    let mut graded: Vec<_> = edits.iter().map(|edit| (edit.symbol.clone(), grade(checkout, packet, edit))).collect();
    graded.sort_by_key(|&(_, grade)| grade);
    Ok(graded)
}

/// What is new could not be foreseen, so it takes its grade from the scope: a helper is in it, and a test depends on it.
fn grade(checkout: &Checkout<'_>, packet: &Packet, edit: &Edit) -> Grade {
    let is_new = matches!(edit.kind, ChangeKind::Added | ChangeKind::Renamed | ChangeKind::Moved);
    let added = checkout.find(&edit.symbol).filter(|_| is_new).zip(checkout.graph().ok());
    let scope = checkout.covered(&packet.scope);
    let is_helper = added.is_some_and(|(symbol, graph)| is_used_by(graph, symbol, &scope));
    let is_user = added.is_some_and(|(symbol, graph)| uses(graph, symbol, &scope));

    if edit.is_within(&packet.scope) || is_helper {
        Grade::InScope
    } else if edit.is_within(&packet.dependents) || is_user && edit.is_test {
        Grade::ExpectedDependent
    } else {
        Grade::Unpredicted
    }
}

/// Whether the scope uses the symbol, or a definition that it lies in.
fn is_used_by(graph: &CodeGraph, symbol: SymbolRef<'_>, scope: &[SymbolId]) -> bool {
    let mut parts = symbol.ancestors().filter(|around| around.parent().is_some()).chain([symbol]);
    parts.any(|part| graph.incoming(part.id).filter(is_use).any(|edge| scope.contains(&edge.from)))
}

fn uses(graph: &CodeGraph, symbol: SymbolRef<'_>, scope: &[SymbolId]) -> bool {
    graph.outgoing(symbol.id).filter(is_use).any(|edge| scope.contains(&edge.to))
}

fn is_use(edge: &Edge) -> bool {
    edge.kind != EdgeKind::Contains
}
