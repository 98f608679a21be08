//! What a sub-agent's edits and findings amount to.

use lodemap_graph::ChangeKind;
use lodemap_ledger::Event;
use lodemap_ledger::memory::{
    Terms, {self as notes},
};
use lodemap_ledger::work::{Grade, Packet};
use lodemap_model::EdgeKind;

use crate::{Checkout, Edit};

/// What is new could not be foreseen, so it takes its grade from the scope: a helper is in it, and a test depends on it.
pub fn grade(checkout: &Checkout<'_>, packet: &Packet, edit: &Edit) -> Grade {
    let is_new = matches!(edit.kind, ChangeKind::Added | ChangeKind::Renamed | ChangeKind::Moved);
    let added = checkout.find(&edit.symbol).filter(|_| is_new).zip(checkout.graph().ok());
    let scope = checkout.covered(&packet.scope);
    let is_tie = |edge: &lodemap_graph::Edge| edge.kind != EdgeKind::Contains;
    let is_helper = added.is_some_and(|(symbol, graph)| {
        let mut parts = symbol.ancestors().chain([symbol]).filter(|it| it.parent().is_some() || it.id == symbol.id);
        parts.any(|part| graph.incoming(part.id).filter(is_tie).any(|edge| scope.contains(&edge.from)))
    });
    let is_user =
        added.is_some_and(|(it, graph)| graph.outgoing(it.id).filter(is_tie).any(|edge| scope.contains(&edge.to)));
    let was_inside =
        edit.was.as_ref().is_some_and(|was| packet.scope.iter().any(|it| lodemap_ledger::lies_in(was, it)));
    if edit.is_within(&packet.scope) || is_helper || was_inside {
        Grade::InScope
    } else if edit.is_within(&packet.dependents) || is_user && edit.is_test {
        Grade::ExpectedDependent
    } else {
        Grade::Unpredicted
    }
}

/// Stages what a sub-agent has learnt as a note on its packet's scope.
pub fn note(checkout: &Checkout<'_>, packet: &Packet, id: &str, text: &str) -> Event {
    let mut terms =
        Terms { source: Some(format!("a sub-agent, on packet {}", packet.hash)), ..Terms::new(text.into()) };
    for target in &packet.scope {
        match checkout.find(target) {
            Some(symbol) => terms.about.add_anchor(checkout.anchor(symbol)),
            None if target.is_empty() || target.ends_with('/') => terms.about.add_folder(target.clone()),
            None => {}
        }
    }
    Event::of_note(id, notes::Change::Remembered(terms))
}
