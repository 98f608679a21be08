//! What a finding rests on beside its own symbol, and whether all that is still as it was.

use std::collections::{BTreeSet, HashMap};
use std::sync::{Arc, Mutex, PoisonError};

use lodemap_analysis::symbols::function_around;
use lodemap_graph::{CodeGraph, MAX_POSSIBLE_TARGETS, SymbolId, SymbolRef};
use lodemap_ledger::audit::{Finding, Footing};
use lodemap_model::{Anchor, EdgeKind, Freshness, SymbolKind, Via};

use super::surroundings;
use crate::Checkout;

/// A finding rests on all that its symbol calls or reads, and on what they do in turn, this many steps in all.
const MAX_STEPS: usize = 3;
/// Beyond the first step, only until there are this many. Each is stored with the finding.
const MAX_SYMBOLS: usize = 50;

/// How a finding stands in this checkout.
pub struct Standing<'c> {
    pub freshness: Freshness,
    pub symbol: Option<SymbolRef<'c>>,
    /// Why it does not hold although its own symbol is unchanged.
    pub(crate) shifts: Vec<Shift>,
}

/// A difference in what a finding rests on.
pub(crate) struct Shift {
    /// A stored id.
    pub(crate) symbol: String,
    /// The symbol is unchanged, but is reached only now or no longer, as when an import leads elsewhere.
    pub(crate) is_rerouted: bool,
}

/// What each symbol uses, in one revision of the map. The findings of an audit have much of it in common.
#[derive(Default)]
struct Uses {
    by_user: Mutex<HashMap<SymbolId, Arc<[SymbolId]>>>,
}

/// The finding, tied to its symbol and to what that rests on, as they are now. A missing symbol has neither.
pub fn anchored(checkout: &Checkout<'_>, symbol: &str, finding: &Finding) -> Finding {
    let symbol = checkout.find(symbol);
    Finding {
        anchor: symbol.map(|symbol| checkout.anchor(symbol)),
        footing: symbol.map(|symbol| footing(checkout, symbol)),
        ..finding.clone()
    }
}

fn footing(checkout: &Checkout<'_>, symbol: SymbolRef<'_>) -> Footing {
    let used = below(checkout, symbol);
    let anchors = used.iter().map(|&used| checkout.anchor(used)).map(|anchor| (anchor.symbol, anchor.hash));
    anchors.chain(around(checkout, symbol, &used)).collect()
}

/// The [surroundings](super::surroundings) of a symbol and what it uses, each under its file's id.
fn around(checkout: &Checkout<'_>, symbol: SymbolRef<'_>, used: &[SymbolRef<'_>]) -> Footing {
    let Ok(map) = checkout.map() else { return Footing::new() };
    let code: Vec<_> = used.iter().copied().chain([symbol]).filter(|code| code.kind != SymbolKind::File).collect();
    let hashes = surroundings::hashes(map, &code).unwrap_or_default().into_iter();
    hashes.map(|(file, hash)| (checkout.stored(map.graph().file_symbol(file)), hash)).collect()
}

impl<'c> Standing<'c> {
    /// A finding on a symbol that was missing holds while it stays so.
    pub fn of(checkout: &Checkout<'c>, symbol: &str, finding: &Finding) -> Standing<'c> {
        let (freshness, symbol) = match (&finding.anchor, checkout.find(symbol)) {
            (Some(anchor), _) => return Standing::at(checkout, anchor, finding.footing.as_ref()),
            (None, found @ Some(_)) => (Freshness::Changed, found),
            (None, None) if checkout.can_see(symbol) => (Freshness::Fresh, None),
            (None, None) => (Freshness::Unknown, None),
        };
        Standing { freshness, symbol, shifts: Vec::new() }
    }

    pub fn at(checkout: &Checkout<'c>, anchor: &Anchor, footing: Option<&Footing>) -> Standing<'c> {
        let (freshness, symbol) = checkout.locate(anchor);
        let mut standing = Standing { freshness, symbol, shifts: Vec::new() };
        let (Some(symbol), Some(footing)) = (symbol, footing) else { return standing };
        if !freshness.holds() {
            return standing;
        }
        if footing.iter().any(|(id, _)| !checkout.can_see(id)) {
            return Standing { freshness: Freshness::Unknown, ..standing };
        }
        standing.shifts = shifts(checkout, symbol, footing);
        if !standing.shifts.is_empty() {
            standing.freshness = Freshness::Changed;
        }
        standing
    }

    pub(crate) fn is_outdated(&self) -> bool {
        matches!(self.freshness, Freshness::Changed | Freshness::Gone)
    }

    pub fn shifted(&self, checkout: &Checkout<'_>) -> Vec<String> {
        self.shifts.iter().map(|shift| checkout.shown(&shift.symbol)).collect()
    }
}

/// What was edited or removed, or else what was rerouted, which any edit may bring with it.
fn shifts(checkout: &Checkout<'_>, symbol: SymbolRef<'_>, footing: &Footing) -> Vec<Shift> {
    let mut now = below(checkout, symbol);
    let surroundings = around(checkout, symbol, &now);
    let (files, symbols): (Vec<_>, Vec<_>) = footing.iter().partition(|(id, _)| !id.contains("::"));

    let mut edited = Vec::new();
    let mut rerouted = Vec::new();
    for (id, hash) in symbols {
        match checkout.locate(&Anchor { symbol: id.clone(), hash: hash.clone(), commit: None }) {
            (freshness, Some(found)) if freshness.holds() => match now.iter().position(|used| used.id == found.id) {
                Some(place) => _ = now.remove(place),
                None => rerouted.push(id.clone()),
            },
            _ => edited.push(Shift { symbol: id.clone(), is_rerouted: false }),
        }
    }
    if !edited.is_empty() {
        return edited;
    }

    let newly_used = now.into_iter().map(|used| checkout.stored(used));
    let mut shifted: Vec<_> = newly_used.chain(rerouted).collect();
    if shifted.is_empty() {
        // By hash alone, since code takes its imports along when it moves.
        let lost = files.iter().copied().filter(|(_, hash)| surroundings.iter().all(|(_, other)| other != hash));
        let gained = surroundings.iter().filter(|(_, hash)| files.iter().all(|(_, other)| other != hash));
        shifted.extend(lost.chain(gained).map(|(id, _)| id.clone()).collect::<BTreeSet<_>>());
    }
    shifted.into_iter().map(|symbol| Shift { symbol, is_rerouted: true }).collect()
}

/// What a symbol calls or reads within the bound, the nearest first.
fn below<'c>(checkout: &Checkout<'c>, symbol: SymbolRef<'_>) -> Vec<SymbolRef<'c>> {
    let (Ok(map), Ok(graph)) = (checkout.map(), checkout.graph()) else { return Vec::new() };
    let uses = map.derived(Uses::default);
    let mut seen: BTreeSet<_> = with_inner(symbol).iter().map(|inner| inner.id).collect();
    let mut found = Vec::new();
    let mut users = vec![symbol.id];
    for step in 0..MAX_STEPS {
        let room = if step == 0 { usize::MAX } else { MAX_SYMBOLS.saturating_sub(found.len()) };
        let used = users.iter().flat_map(|&user| uses.of(graph, user).to_vec());
        users = used.filter(|&id| seen.insert(id)).take(room).collect();
        found.extend(users.iter().map(|&id| graph.symbol(id)));
    }
    found
}

impl Uses {
    fn of(&self, graph: &CodeGraph, user: SymbolId) -> Arc<[SymbolId]> {
        let mut known = self.by_user.lock().unwrap_or_else(PoisonError::into_inner);
        Arc::clone(known.entry(user).or_insert_with(|| used_by(graph, graph.symbol(user)).into()))
    }
}

/// With the overrides that a call may reach, and the few namesakes that an unresolved one may mean.
fn used_by(graph: &CodeGraph, user: SymbolRef<'_>) -> Vec<SymbolId> {
    let parts: BTreeSet<_> = with_inner(user).iter().map(|part| part.id).collect();
    let mut used = BTreeSet::new();
    for edge in parts.iter().flat_map(|&part| graph.outgoing(part)) {
        if matches!(edge.kind, EdgeKind::Calls | EdgeKind::References) && edge.via != Via::Type {
            used.insert(edge.to);
            if graph.symbol(edge.to).kind.is_function() {
                used.extend(graph.below(edge.to));
            }
        }
    }
    for site in graph.open_sites_in(user.file).filter(|site| site.kind.is_call() && parts.contains(&site.from)) {
        if graph.candidates(site).nth(MAX_POSSIBLE_TARGETS).is_none() {
            used.extend(graph.candidates(site).map(|candidate| candidate.id));
        }
    }
    let used = used.into_iter().map(|id| graph.symbol(id));
    used.filter(|&symbol| stands_alone(symbol)).map(|symbol| symbol.id).collect()
}

/// The hash of a file or a class is that of all its functions, which count only where they are called themselves.
/// What is defined inside a function counts as part of it.
fn stands_alone(symbol: SymbolRef<'_>) -> bool {
    let is_holder = matches!(symbol.kind, SymbolKind::File | SymbolKind::Module)
        || symbol.kind.is_type() && symbol.children().any(|member| member.kind.is_function());
    !is_holder && (symbol.kind == SymbolKind::Field || function_around(symbol).is_none())
}

fn with_inner(symbol: SymbolRef<'_>) -> Vec<SymbolRef<'_>> {
    let mut all = vec![symbol];
    let mut next = 0;
    while let Some(&outer) = all.get(next) {
        all.extend(outer.children());
        next += 1;
    }
    all
}
