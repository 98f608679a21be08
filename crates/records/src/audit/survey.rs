//! What an audit sees of the map: each symbol's neighbours, and how risky each is.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use lodemap_graph::{CodeGraph, Dependence, MAX_POSSIBLE_TARGETS, Route, SymbolId, SymbolRef};
use lodemap_ledger::audit::{self, Finding, Follow, Item, Kind, Neighbour, Reach, Terms};
use lodemap_model::{EdgeKind, Flags, Name, SymbolKind, Via};

use super::Standing;
use super::lookups::Lookups;
use crate::Checkout;

const SECURITY_WORDS: &[&str] = &[
    "auth",
    "passw",
    "secret",
    "token",
    "crypt",
    "sign",
    "permission",
    "session",
    "cookie",
    "unsafe",
    "eval(",
    "exec",
    "subprocess",
    "shell",
    "sql",
    "pickle",
    "deserial",
    "escape",
    "redirect",
    "upload",
];
const INCIDENT_WORDS: &[&str] =
    &["except", "raise", "panic", "unwrap", "expect(", "retry", "timeout", "lock", "thread", "spawn", "await", "close"];

/// The risk that any symbol has, which doubt cannot use up, and what the product has above its tests.
const BASE_RISK: u32 = 10;
const PRODUCT_RISK: u32 = 500;
/// What each degree of doubt takes off a neighbour's risk.
const RISK_PER_DOUBT: u32 = 3;
/// How much a kind of audit makes of a trait of a symbol. They are judgements, and only order the frontier.
const SLIGHT: u32 = 2;
const NOTABLE: u32 = 4;
const WEIGHTY: u32 = 8;
const DECISIVE: u32 = 12;

pub struct Survey<'a, 'c> {
    pub(super) checkout: &'a Checkout<'c>,
    kind: Kind,
    follow: Follow,
}

/// One step from a symbol, before it is known which way is the surest.
struct Lead {
    to: SymbolId,
    why: &'static str,
    doubt: Doubt,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Doubt {
    None,
    Dispatch,
    /// An unresolved call with few candidates.
    Name,
    /// An unresolved call that could mean too many symbols to be followed.
    Wide,
}

impl<'a, 'c> Survey<'a, 'c> {
    pub fn new(checkout: &'a Checkout<'c>, terms: &Terms) -> Survey<'a, 'c> {
        Survey { checkout, kind: terms.kind, follow: terms.follow }
    }

    /// For a finding that expands another way than its audit does.
    pub fn following(self, follow: Option<Follow>) -> Survey<'a, 'c> {
        Survey { follow: follow.unwrap_or(self.follow), ..self }
    }

    pub(super) fn item(&self, symbol: SymbolRef<'_>, depth: u32, why: &str, from: Option<String>) -> Item {
        Item {
            symbol: self.checkout.stored(symbol),
            depth,
            why: why.into(),
            from,
            risk: self.risk(symbol),
            group: None,
        }
    }

    /// What depends on a symbol and how, whichever way the audit follows.
    pub(super) fn callers(&self, symbol: &str) -> Vec<(SymbolRef<'c>, String)> {
        let callers = audit::Survey::reach(&Survey { follow: Follow::Callers, ..*self }, symbol).neighbours.into_iter();
        callers.filter_map(|caller| Some((self.checkout.find(&caller.symbol)?, caller.why))).collect()
    }

    /// Higher is inspected first. Tests come after all of the product.
    fn risk(&self, symbol: SymbolRef<'_>) -> u32 {
        let Ok(graph) = self.checkout.graph() else { return 0 };
        let scale = |count: usize| (count + 1).ilog2();
        let users = || graph.incoming(symbol.id).filter(|edge| edge.kind != EdgeKind::Contains);
        let fan_in = scale(users().count());
        let size = scale((symbol.end_line - symbol.start_line) as usize);
        let exposed = u32::from(symbol.flags.has(Flags::PUBLIC))
            + SLIGHT * u32::from(symbol.flags.has(Flags::ENTRY_POINT | Flags::DECORATED));

        let emphasis = match self.kind {
            Kind::General => 0,
            Kind::Review => {
                let is_tested = users().any(|edge| graph.symbol(edge.from).flags.has(Flags::TEST_CODE));
                NOTABLE * size + WEIGHTY * u32::from(!is_tested)
            }
            Kind::Security => DECISIVE * self.mentions(symbol, SECURITY_WORDS) + NOTABLE * exposed,
            Kind::Incident => DECISIVE * self.mentions(symbol, INCIDENT_WORDS),
            Kind::Impact => WEIGHTY * fan_in,
            Kind::Architecture => {
                let outward = graph.outgoing(symbol.id).filter(|edge| graph.symbol(edge.to).file != symbol.file);
                WEIGHTY * scale(outward.count() + users().filter(|edge| edge.file != symbol.file).count())
            }
        };

        let product = if symbol.flags.has(Flags::TEST_CODE) { 0 } else { PRODUCT_RISK };
        product + BASE_RISK + SLIGHT * fan_in + size + exposed + emphasis
    }

    fn mentions(&self, symbol: SymbolRef<'_>, words: &[&str]) -> u32 {
        let Ok(snapshot) = self.checkout.snapshot() else { return 0 };
        let code = snapshot.source(symbol.file).map(|source| symbol.extent.of(&source).to_lowercase());
        code.map_or(0, |code| words.iter().filter(|word| code.contains(*word)).count() as u32)
    }

    fn lookers(&self, graph: &CodeGraph, symbol: SymbolRef<'_>) -> BTreeSet<SymbolId> {
        if !symbol.kind.is_function() {
            return BTreeSet::new();
        }
        let Ok(map) = self.checkout.map() else { return BTreeSet::new() };
        match &*map.derived(|| Lookups::new(map)) {
            Ok(lookups) => lookups.of(graph, symbol),
            Err(error) => {
                self.checkout.gaps.add(format!("calls by a name in a string were not looked for: {error}"));
                BTreeSet::new()
            }
        }
    }

    fn leads(&self, graph: &CodeGraph, stored: &str) -> Vec<Lead> {
        let Some(symbol) = self.checkout.find(stored) else {
            let name =
                stored.split_once("::").and_then(|(_, qualified)| qualified.rsplit('.').next()).unwrap_or_default();
            let sites = graph.open_sites(Name::of(name)).iter().filter(|site| site.kind.is_call());
            return sites.map(|site| Lead { to: site.from, why: "may call the missing", doubt: Doubt::Name }).collect();
        };
        let mut leads = Vec::new();
        if self.follow != Follow::Callees {
            leads.extend(graph.dependents(symbol.id).iter().filter_map(|dependence| caller(graph, dependence)));
            let lookers = self.lookers(graph, symbol).into_iter();
            leads.extend(lookers.map(|to| Lead { to, why: "may look up", doubt: Doubt::Name }));
        }
        if self.follow != Follow::Callers {
            leads.extend(callees(graph, symbol));
        }
        leads.retain(|lead| lead.to != symbol.id);
        leads
    }
}

impl audit::Survey for Survey<'_, '_> {
    fn reach(&self, symbol: &str) -> Reach {
        let Ok(graph) = self.checkout.graph() else { return Reach::default() };
        let mut leads = self.leads(graph, symbol);
        leads.sort_by_key(|lead| Reverse((lead.doubt, lead.why)));
        let surest: BTreeMap<SymbolId, Lead> = leads.into_iter().map(|lead| (lead.to, lead)).collect();

        let mut reach = Reach::default();
        for Lead { to, why, doubt } in surest.into_values() {
            let to = graph.symbol(to);
            let risk = self.risk(to) - RISK_PER_DOUBT * doubt as u32;
            let neighbour = Neighbour { symbol: self.checkout.stored(to), why: why.into(), risk };
            if doubt >= Doubt::Name {
                reach.unresolved.push(neighbour.clone());
            }
            if doubt < Doubt::Wide {
                reach.neighbours.push(neighbour);
            }
        }
        reach.neighbours.sort_by_key(|neighbour| Reverse(neighbour.risk));
        reach
    }

    fn is_outdated(&self, symbol: &str, finding: &Finding) -> bool {
        Standing::of(self.checkout, symbol, finding).is_outdated()
    }
}

/// An import runs nothing, and what is only loaded or registered with a symbol is no neighbour of it.
fn caller(graph: &CodeGraph, dependence: &Dependence) -> Option<Lead> {
    let is_call = dependence.edge.kind == EdgeKind::Calls;
    let (why, doubt) = match (dependence.route, dependence.edge.kind) {
        (Route::Edge, EdgeKind::Calls) => ("calls", Doubt::None),
        (Route::Edge, EdgeKind::References) => ("uses", Doubt::None),
        (Route::Edge, EdgeKind::Inherits) => ("inherits from", Doubt::None),
        (Route::Edge, EdgeKind::Implements) => ("implements", Doubt::None),
        (Route::Edge, EdgeKind::Overrides) => ("overrides", Doubt::None),
        (Route::Holds, _) if graph.symbol(dependence.edge.from).kind.is_function() => ("defines", Doubt::Dispatch),
        (Route::Dispatch, _) => ("may dispatch to", Doubt::Dispatch),
        (Route::Name, _) => {
            let doubt = if dependence.choices as usize <= MAX_POSSIBLE_TARGETS { Doubt::Name } else { Doubt::Wide };
            (if is_call { "may call" } else { "may use" }, doubt)
        }
        _ => return None,
    };
    Some(Lead { to: dependence.edge.from, why, doubt })
}

fn callees(graph: &CodeGraph, symbol: SymbolRef<'_>) -> Vec<Lead> {
    let mut leads = Vec::new();
    for edge in graph.outgoing(symbol.id) {
        let is_code = !matches!(graph.symbol(edge.to).kind, SymbolKind::Field | SymbolKind::Variant | SymbolKind::File);
        let why = match edge.kind {
            EdgeKind::Calls => "called by",
            EdgeKind::References if edge.via != Via::Type && is_code => "used by",
            _ => continue,
        };
        leads.push(Lead { to: edge.to, why, doubt: Doubt::None });
        let overrides = graph.below(edge.to).into_iter();
        leads.extend(overrides.map(|to| Lead { to, why: "may be dispatched to by", doubt: Doubt::Dispatch }));
    }
    for site in graph.open_sites_in(symbol.file).filter(|site| site.from == symbol.id && site.kind.is_call()) {
        let doubt = if graph.candidates(site).nth(MAX_POSSIBLE_TARGETS).is_none() { Doubt::Name } else { Doubt::Wide };
        leads.extend(graph.candidates(site).map(|to| Lead { to: to.id, why: "may be called by", doubt }));
    }
    leads
}
