//! The order in which the clauses that do not bind are given room.

use lodemap_ledger::contract::Criticality;
use lodemap_ledger::memory::terms;

use super::Provision;
use crate::Near;

pub struct InTurn {
    pub clause: Provision,
    /// From 1 for a clause that may be left out, and 0 for any other.
    pub turn: usize,
}

/// A clause that may be left out, by its place in the document.
struct Optional {
    place: usize,
    criticality: Criticality,
    relevance: f32,
}

impl InTurn {
    pub fn required(clause: Provision) -> InTurn {
        InTurn { clause, turn: 0 }
    }
}

/// Keeps the clauses' order. Recommendations have their turn before background, and within each what is closest to
/// the work's code and words.
pub fn in_turn(clauses: Vec<Provision>, near: &Near<'_, '_>, words: &str) -> Vec<InTurn> {
    let wanted = terms(words);
    let relevance = |clause: &Provision| {
        let shared = terms(&format!("{} {}", clause.heading, clause.text)).intersection(&wanted).count();
        near.of_symbols(clause.symbols.iter().copied()) + shared as f32 / wanted.len().max(1) as f32
    };

    let mut optional = Vec::new();
    for (place, clause) in clauses.iter().enumerate().filter(|(_, clause)| !clause.criticality.binds()) {
        optional.push(Optional { place, criticality: clause.criticality, relevance: relevance(clause) });
    }
    optional.sort_by(|a, b| a.criticality.cmp(&b.criticality).then(b.relevance.total_cmp(&a.relevance)));

    let mut all: Vec<_> = clauses.into_iter().map(InTurn::required).collect();
    for (turn, Optional { place, .. }) in (1..).zip(optional) {
        all[place].turn = turn;
    }
    all
}
