//! Clauses as they are shown, each with the code that it names in this checkout.

use std::collections::BTreeSet;

use lodemap_graph::{SymbolId, SymbolRef};
use lodemap_ledger::contract::{Clause, Contract, Criticality};
use lodemap_relevance::docs;
use serde::Serialize;

use super::{in_force, intact};
use crate::{Access, Checkout, Near, headline};

#[derive(Clone, Serialize)]
pub struct Provision {
    pub handle: String,
    pub contract: String,
    pub criticality: Criticality,
    pub heading: String,
    line: u32,
    pub text: String,
    about: Vec<String>,
    #[serde(skip)]
    pub symbols: Vec<SymbolId>,
}

/// A clause, and how close what it names is to the code that was asked about, from 0 to 1.
pub struct Bound {
    pub clause: Provision,
    pub closeness: f32,
}

impl Provision {
    pub fn all(checkout: &Checkout<'_>, contract: &Contract) -> Vec<Provision> {
        let provision = |clause| Provision::new(contract, clause, &subjects(checkout, clause));
        contract.current.clauses.iter().map(provision).collect()
    }

    fn new(contract: &Contract, clause: &Clause, subjects: &[SymbolRef<'_>]) -> Provision {
        Provision {
            handle: clause.handle.clone(),
            contract: contract.id.clone(),
            criticality: clause.criticality,
            heading: headline(contract.current.at(clause.heading)),
            line: clause.line,
            text: contract.current.at(clause.span).into(),
            about: subjects.iter().map(ToString::to_string).collect(),
            symbols: subjects.iter().map(|symbol| symbol.id).collect(),
        }
    }
}

/// The clauses of all contracts in force that say more than background about some code, the most critical first.
/// If the store is down, or a contract damaged, the answer has a gap.
pub fn binding(access: &Access<'_>, near: &Near<'_, '_>) -> Vec<Bound> {
    let checkout = near.checkout;
    let mut found = Vec::new();
    for contract in access.glance(in_force) {
        let contract = match intact(contract) {
            Ok(contract) => contract,
            Err(error) => {
                checkout.gaps.add(format!("{error}, so it is left out"));
                continue;
            }
        };
        for clause in contract.current.clauses.iter().filter(|clause| clause.criticality < Criticality::C3) {
            let subjects = subjects(checkout, clause);
            let closeness = near.of_symbols(subjects.iter().map(|symbol| symbol.id));
            if closeness > 0.0 {
                found.push(Bound { clause: Provision::new(&contract, clause, &subjects), closeness });
            }
        }
    }
    found.sort_by(|a, b| a.clause.criticality.cmp(&b.clause.criticality).then(b.closeness.total_cmp(&a.closeness)));
    found
}

/// Where its anchors are now, and what its names have come to mean, since a specification often precedes its code.
fn subjects<'c>(checkout: &Checkout<'c>, clause: &Clause) -> Vec<SymbolRef<'c>> {
    let located = clause.anchors.iter().map(|anchor| checkout.locate(anchor));
    let anchored = located.filter_map(|(_, symbol)| symbol);
    let mut seen = BTreeSet::new();
    anchored.chain(meant(checkout, &clause.names)).filter(|symbol| seen.insert(symbol.id)).collect()
}

/// The symbols that a clause's names stand for.
pub fn meant<'c>(checkout: &Checkout<'c>, names: &[String]) -> impl Iterator<Item = SymbolRef<'c>> {
    let graph = checkout.graph().ok();
    names.iter().filter_map(move |name| checkout.find(name).or_else(|| docs::named(graph?, name)))
}
