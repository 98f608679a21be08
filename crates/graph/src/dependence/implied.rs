//! The dependences that follow from where a symbol stands, though no code spells them.

use std::sync::OnceLock;

use lodemap_model::{Confidence, EdgeKind, Flags, Name, SymbolKind, Via};

use super::Shared;
use super::users::{KnownUsers, Users};
use crate::symbols::attributes::Attributes;
use crate::{CodeGraph, Edge, Route, SymbolId, SymbolRef};

impl CodeGraph {
    pub(crate) fn each_implied(&self, id: SymbolId, shared: &mut Shared, mut emit: impl FnMut(Route, Edge)) {
        let symbol @ Attributes { kind, flags, around, family, .. } = self.attributes(id);
        let edge = |from, confidence| {
            let (file, line) = (self.file_of(from), self.line_of(from));
            Edge { from, to: id, kind: EdgeKind::References, confidence, via: Via::Direct, file, line }
        };
        let here = |from, confidence| Edge { from, ..edge(id, confidence) };
        let Some(parent) = self.parent_of(id) else {
            let inside = self.symbols_in(self.file_of(id)).map(|inner| inner.id);
            let inside = inside.filter(|&inner| self.attributes(inner).kind != SymbolKind::Field);
            return inside.for_each(|inner| emit(Route::Load, edge(inner, Confidence::Possible)));
        };
        if let Some((route, users)) = sweep(symbol)
            && shared.sweeps.as_mut().is_some_and(|done| done.insert((route, family)))
        {
            // A client in any language can request a route.
            let is_concerned = |&test: &SymbolId| route == Route::UnknownUrl || self.attributes(test).family == family;
            self.ids_flagged(users).filter(is_concerned).for_each(|test| emit(route, edge(test, Confidence::Possible)));
        }
        if around.is_function() != matches!(kind, SymbolKind::Field | SymbolKind::Variant) {
            emit(Route::Holds, Edge { kind: EdgeKind::Contains, ..here(parent, Confidence::Exact) });
        }
        if flags.has(Flags::DECORATED) {
            let named = self.outgoing(id).filter(|used| used.line < self.line_of(id)).map(|used| used.to);
            let registries = named.filter(|&target| self.attributes(target).kind == SymbolKind::Constant);
            registries.for_each(|registry| emit(Route::Registry, here(registry, Confidence::Possible)));
            // A library has kept what nothing else names, and may call it once its file is loaded.
            let is_kept = around == SymbolKind::File && !flags.has(Flags::TEST_CODE);
            if is_kept && self.uses(id).is_empty() {
                emit(Route::Unclaimed, here(parent, Confidence::Possible));
            }
        }
        if around == SymbolKind::File && flags.has(Flags::PUBLIC) && shared.modules.insert(parent) {
            let handles = self.uses(parent).iter().filter(|used| matches!(used.via, Via::Text | Via::Value));
            handles.for_each(|&handle| emit(Route::Lookup, Edge { confidence: Confidence::Possible, ..handle }));
        }
        match (kind, around) {
            (SymbolKind::Enum, _) => {
                let variants = self.children_of(id).flat_map(|variant| self.uses(variant));
                variants.for_each(|&used| emit(Route::Edge, Edge { to: id, ..used }));
            }
            (SymbolKind::Class, _) if flags.has(Flags::TEST_CODE) => {
                let tests = self.tests_of(id).chain(self.inherited_tests(id));
                tests.for_each(|test| emit(Route::Suite, edge(test, Confidence::Exact)));
            }
            // A test that the class inherits has no edge to the set-up of its heirs.
            (SymbolKind::Method, SymbolKind::Class) if flags.has(Flags::FIXTURE) => {
                let set_up = |test| Edge { via: Via::Fixture, ..edge(test, Confidence::Inferred) };
                self.inherited_tests(parent).for_each(|test| emit(Route::Edge, set_up(test)));
            }
            (SymbolKind::Method, SymbolKind::Class) => {
                // A test that names a view's class may run its handlers without any route.
                if shared.sweeps.is_some() && self.uses(id).iter().any(|used| used.via == Via::Handler) {
                    let is_by_test = |used: &&Edge| self.attributes(used.from).flags.has(Flags::TEST_CODE);
                    let by_tests =
                        self.uses(parent).iter().filter(|used| used.kind != EdgeKind::Imports && is_by_test(used));
                    by_tests.for_each(|&used| emit(Route::Lookup, Edge { confidence: Confidence::Possible, ..used }));
                }
                let routes = self.class_routes.get_or_init(|| vec![OnceLock::new(); self.symbol_count()]);
                let work_out = || self.route_to_class(self.symbol(id), self.symbol(parent), shared);
                if let Some(route) = *routes[id.index()].get_or_init(work_out) {
                    emit(route, here(parent, Confidence::Possible));
                }
            }
            _ => {}
        }
    }

    /// How whatever has a class may come to run one of its methods without naming it.
    fn route_to_class(&self, method: SymbolRef<'_>, class: SymbolRef<'_>, shared: &mut Shared) -> Option<Route> {
        let Shared { families, users, .. } = shared;
        let mut is_of_family = || {
            let families = families.entry(class.id).or_insert_with(|| self.families(class, users));
            !families.is_empty() && prefix(method).is_some_and(|prefix| families.binary_search(&prefix).is_ok())
        };
        if method.flags.has(Flags::INITIALISER) {
            Some(Route::Holds)
        } else if self.overrides_called_back(method.id) {
            Some(Route::CalledBack)
        } else if is_of_family() {
            Some(Route::Family)
        } else if method.flags.has(Flags::DECORATED) && !self.is_tested_property(method, users) {
            Some(Route::Registry)
        } else {
            let is_product = !method.flags.has(Flags::TEST_CODE);
            (is_product && self.users(method.id, users) != Users::Product).then_some(Route::Unclaimed)
        }
    }

    /// A property that tests read is an attribute like any other, and its decorator registers nothing.
    fn is_tested_property(&self, method: SymbolRef<'_>, users: &mut KnownUsers) -> bool {
        method.flags.has(Flags::PROPERTY) && self.users(method.id, users) == Users::OnlyTests
    }

    /// Only the first of a line of overrides has the edge from its class.
    fn overrides_called_back(&self, method: SymbolId) -> bool {
        let is_from_class = |used: &Edge| used.via == Via::Callback && self.attributes(used.from).kind.is_type();
        !self.parents(method).is_empty()
            && self.above(method).into_iter().any(|first| self.uses(first).iter().any(is_from_class))
    }

    /// The prefixes that several methods of a class share, none of which anything names. Sorted.
    fn families(&self, class: SymbolRef<'_>, users: &mut KnownUsers) -> Vec<Name> {
        let methods =
            class.children().filter(|member| member.kind == SymbolKind::Method && !member.flags.has(Flags::TEST));
        let mut prefixes: Vec<_> =
            methods.filter(|method| self.users(method.id, users) == Users::Nobody).filter_map(prefix).collect();
        prefixes.sort_unstable();
        prefixes.chunk_by(Name::eq).filter(|family| family.len() > 1).map(|family| family[0]).collect()
    }

    fn inherited_tests(&self, class: SymbolId) -> impl Iterator<Item = SymbolId> {
        let bases = self.above(class).into_iter();
        bases.filter(|&base| self.attributes(base).flags.has(Flags::TEST_CODE)).flat_map(|base| self.tests_of(base))
    }

    fn tests_of(&self, class: SymbolId) -> impl Iterator<Item = SymbolId> {
        self.children_of(class).filter(|&member| self.attributes(member).flags.has(Flags::TEST))
    }
}

/// How a symbol may be run by all the tests that have some flag.
fn sweep(symbol: Attributes) -> Option<(Route, Flags)> {
    if symbol.kind == SymbolKind::Route {
        Some((Route::UnknownUrl, Flags::REQUESTS_UNKNOWN_URL))
    } else {
        symbol.flags.has(Flags::PERVASIVE).then_some((Route::Pervasive, Flags::TEST))
    }
}

fn prefix(method: SymbolRef<'_>) -> Option<Name> {
    method.name().trim_matches('_').split_once('_').map(|(prefix, _)| Name::of(prefix))
}
