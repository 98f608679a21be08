//! `from … select …`.

use lodemap_model::facts::ExprId;

use super::{Reader, parts};
use crate::toolkit::expressions::ReadExpr;
use crate::toolkit::syntax::Node;

impl Reader<'_, '_> {
    /// A query over a database is still an `IQueryable`, which has all the methods of a plain sequence.
    pub(super) fn query(&mut self, node: Node<'_>) -> ExprId {
        let selected = self.scoped(|this| parts(node).fold(ExprId::ABSENT, |selected, it| this.clause(it, selected)));
        self.facts.standard("IQueryable", &[selected])
    }

    /// Returns what the query has selected so far.
    fn clause(&mut self, clause: Node<'_>, selected: ExprId) -> ExprId {
        let mut values = parts(clause).filter(|part| part.role().is_empty() && part.kind() != "join_into_clause");
        match clause.kind() {
            // The name after `into`.
            "identifier" => self.introduce(Some(clause), selected),
            "from_clause" | "join_clause" => {
                let items = self.optional(values.next());
                let item = match self.written_type(clause) {
                    ExprId::ABSENT => self.item_of(items),
                    declared => declared,
                };
                let item = self.facts.inferred(item);
                self.introduce(clause.field("name"), item);
                values.for_each(|key| _ = self.expr(key));
                let group = self.facts.standard("IEnumerable", &[item]);
                self.introduce(clause.child("join_into_clause").and_then(|into| into.field("name")), group);
            }
            "let_clause" => {
                let value = self.optional(values.next());
                self.introduce(clause.field("name"), value);
            }
            "select_clause" => return self.optional(values.next()),
            "group_clause" => {
                let item = self.optional(values.next());
                let key = self.optional(values.next());
                return self.facts.standard("IGrouping", &[key, item]);
            }
            _ => values.for_each(|value| _ = self.expr(value)),
        }
        selected
    }
}
