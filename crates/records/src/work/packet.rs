//! What binds a sub-agent's packet, and the hash by which it is known.

use std::collections::HashSet;

use lodemap_graph::SymbolRef;
use lodemap_ledger::digest;
use lodemap_ledger::work::{Packet, Work};
use lodemap_model::Flags;
use serde_json::json;

use crate::contracts::{Provision, binding};
use crate::{Access, Checkout, Near, Result};

const HASH_DIGITS: usize = 12;

/// All that binds among the work's `own` clauses, unless it is about other code; and what any other contract says of
/// the scope.
pub fn clauses(access: &Access<'_>, scope: &Near<'_, '_>, own: &[Provision]) -> Vec<Provision> {
    let concerns_scope =
        |clause: &&Provision| clause.symbols.is_empty() || scope.of_symbols(clause.symbols.iter().copied()) > 0.0;
    let own_contract = own.first().map(|clause| &clause.contract);
    let on_scope = binding(access, scope).into_iter().map(|bound| bound.clause);
    let others = on_scope.filter(|clause| Some(&clause.contract) != own_contract);
    own.iter().filter(concerns_scope).cloned().chain(others).filter(|clause| clause.criticality.binds()).collect()
}

/// It covers all that the sub-agent is told, so asking again gives the same packet until one of these changes.
pub fn hash(
    checkout: &Checkout<'_>,
    work: &Work,
    task: &str,
    scope: &[String],
    clauses: &[Provision],
) -> Result<String> {
    let graph = checkout.graph()?;
    let words: Vec<_> = task.split_whitespace().collect();
    let handles: Vec<_> = clauses.iter().map(|clause| &clause.handle).collect();
    let meaning = (&work.id, words, &work.criteria, &work.contract, scope, handles);
    // The hash of a file's text stands for all in it, as it did in the packets of the first release.
    let mut whole_files = HashSet::new();
    let adds_to_it = |symbol: &SymbolRef<'_>| {
        let is_told = whole_files.contains(&symbol.file);
        whole_files.extend(symbol.flags.has(Flags::ANCHORED_BY_TEXT).then_some(symbol.file));
        !is_told
    };
    let symbols = checkout.covered(scope).into_iter().map(|id| graph.symbol(id));
    let code: Vec<_> = symbols.filter(adds_to_it).map(|symbol| symbol.hashes.whole.tokens).collect();
    Ok(digest(json!([meaning, code]).to_string())[..HASH_DIGITS].to_owned())
}

/// Whether the packet awaits its result, and still says what is wanted.
pub fn is_out(work: &Work, packet: &Packet) -> bool {
    work.awaiting(&packet.hash).is_ok_and(|out| work.outdated(out).is_empty())
}
