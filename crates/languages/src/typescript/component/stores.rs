//! Pinia's stores of options, whose type the library cannot declare.

use lodemap_model::Name;
use lodemap_model::facts::{Expr, ExprId};

use crate::toolkit::syntax::Node;
use crate::typescript::{PROPERTY, Reader};

impl Reader<'_> {
    /// What `defineStore(id, { state, getters, actions })` returns: a function whose result has the members of all three.
    pub(in crate::typescript) fn store_of_options(&mut self, call: Node<'_>, args: &[ExprId]) -> Option<ExprId> {
        call.field("function").filter(|callee| callee.text() == "defineStore")?;
        call.field("arguments")?.children().last().filter(|last| last.kind() == "object")?;
        let options = *args.last()?;
        let [state, getters, actions] =
            ["state", "getters", "actions"].map(|part| self.facts.member(options, Name::of(part), PROPERTY));
        let state = self.facts.call(state, &[]);
        // The unknown part is what Pinia and its plugins add.
        let store = self.facts.of_list(&[actions, getters, state, ExprId::ABSENT], Expr::Bounded);
        let store = self.facts.expr(Expr::Unchecked(store));
        Some(self.facts.callable(&[], store))
    }
}
