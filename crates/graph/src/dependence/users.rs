//! Who names a method: by an edge to it or to one that it overrides, or by an unresolved use of its name.

use lodemap_model::{EdgeKind, Flags};
use rustc_hash::FxHashMap;

use crate::symbols::attributes::Attributes;
use crate::{CodeGraph, Edge, SymbolId};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Users {
    Nobody,
    OnlyTests,
    Product,
}

/// What a search has found out so far. Overrides share their declarations' users, and namesakes those of their name.
#[derive(Default)]
pub(crate) struct KnownUsers {
    by_edge: FxHashMap<SymbolId, Users>,
    by_name: FxHashMap<Attributes, Users>,
}

enum Task {
    Enter(SymbolId),
    Leave(SymbolId),
}

impl CodeGraph {
    pub(crate) fn users(&self, method: SymbolId, known: &mut KnownUsers) -> Users {
        let by_edge = self.users_by_edge(method, &mut known.by_edge);
        if by_edge == Users::Product {
            return by_edge;
        }
        let by_name = known.by_name.entry(self.attributes(method));
        by_edge.max(*by_name.or_insert_with(|| self.users_among(self.possible_incoming(method))))
    }

    fn users_by_edge(&self, method: SymbolId, known: &mut FxHashMap<SymbolId, Users>) -> Users {
        let mut tasks = vec![Task::Enter(method)];
        while let Some(task) = tasks.pop() {
            match task {
                Task::Enter(id) if known.contains_key(&id) => {}
                Task::Enter(id) => {
                    let uses = self.uses(id).iter().copied().filter(|edge| edge.kind != EdgeKind::Overrides);
                    known.insert(id, self.users_among(uses));
                    tasks.push(Task::Leave(id));
                    tasks.extend(self.parents(id).iter().copied().map(Task::Enter));
                }
                Task::Leave(id) => {
                    let users = self.parents(id).iter().map(|parent| known[parent]).fold(known[&id], Users::max);
                    known.insert(id, users);
                }
            }
        }
        known[&method]
    }

    fn users_among(&self, uses: impl Iterator<Item = Edge>) -> Users {
        let mut users = Users::Nobody;
        for edge in uses {
            if !self.attributes(edge.from).flags.has(Flags::TEST_CODE) {
                return Users::Product;
            }
            users = Users::OnlyTests;
        }
        users
    }
}
