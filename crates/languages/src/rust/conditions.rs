//! When the usual build leaves an item out. That build has the package's usual features, and no flag of its own.
//!
//! Other features, the platform and `test` are left open, so that a map is the same on every machine and serves code
//! and tests alike. [`lodemap_model::facts::Facts::conditions`] says how a condition is spelled.

use lodemap_model::facts::{Binding, Expr, ExprId, Namespace};
use lodemap_model::{Layout, Name};

use super::Reader;
use crate::toolkit::syntax::Node;

/// The flags that the toolchain sets by where and how the code is run.
const TOOLCHAIN_FLAGS: [&str; 6] = ["unix", "windows", "test", "miri", "debug_assertions", "proc_macro"];

/// A predicate that is nested deeper is left open.
const MAX_DEPTH: usize = 16;

const NEVER: ExprId = ExprId::ABSENT;

impl Reader<'_, '_> {
    /// The condition under which any of these `cfg` attributes fails, given the arguments of each.
    pub(super) fn exclusion<'t>(&mut self, cfgs: impl Iterator<Item = Node<'t>>) -> ExprId {
        let failures = cfgs.flat_map(|arguments| self.outcomes(arguments, false, 0)).collect();
        self.any_of(failures)
    }

    /// The same for a macro that only repeats the items that it is given, under attributes.
    pub(super) fn exclusion_by_macro(&mut self, definition: Node<'_>) -> ExprId {
        let attributes = repeated_attributes(definition).unwrap_or_default();
        let cfgs =
            attributes.into_iter().filter(|attribute| attribute.first().is_some_and(|name| name.text() == "cfg"));
        self.exclusion(cfgs.filter_map(|attribute| attribute.child("token_tree")))
    }

    /// Puts a condition on every binding from the one at `first` on.
    pub(super) fn impose(&mut self, condition: ExprId, first: usize) {
        if condition == NEVER {
            return;
        }
        // A condition may name a macro, so finding one must need no condition.
        let bindings = self.facts.facts.bindings.iter().enumerate().skip(first);
        let imposed = bindings.filter(|(_, binding)| binding.namespace != Namespace::Macro);
        self.conditions.extend(imposed.map(|(index, _)| (index, condition)));
    }

    /// Adds the conditions to the facts, after all other bindings.
    pub(super) fn bind_conditions(&mut self) {
        let mut conditions = std::mem::take(&mut self.conditions);
        conditions.sort_unstable();
        for of_one_binding in conditions.chunk_by(|(index, _), (next, _)| index == next) {
            // Twins may have equal values, as two declarations of one module do, so each gets a copy of its own.
            let facts = &mut self.facts.facts;
            let index = of_one_binding[0].0;
            let copy = ExprId(facts.exprs.len() as u32);
            facts.exprs.push(facts.expr(facts.bindings[index].value));
            facts.bindings[index].value = copy;
            let Binding { scope, name, exported, .. } = facts.bindings[index];
            for &(_, condition) in of_one_binding {
                let pair = self.facts.of_list(&[copy, condition], Expr::Tuple);
                self.facts.bind(scope, Namespace::Condition, name, pair, exported);
            }
        }
    }

    /// For each predicate in a list, the condition under which it surely comes out as `wanted`.
    fn outcomes(&mut self, list: Node<'_>, wanted: bool, depth: usize) -> Vec<ExprId> {
        let tokens: Vec<_> = list.tokens().filter(|token| !token.is_comment()).collect();
        let inside = tokens.get(1..tokens.len().saturating_sub(1)).unwrap_or_default();
        let predicates = inside.split(|token| token.text() == ",").filter(|predicate| !predicate.is_empty());
        predicates.map(|predicate| self.outcome(predicate, wanted, depth)).collect()
    }

    fn outcome(&mut self, predicate: &[Node<'_>], wanted: bool, depth: usize) -> ExprId {
        let Some(word) = predicate.first().filter(|word| word.kind() == "identifier") else { return NEVER };
        match (word.text(), &predicate[1..], wanted) {
            (operator, &[list], _) if depth < MAX_DEPTH => {
                let operands = self.outcomes(list, if operator == "not" { !wanted } else { wanted }, depth + 1);
                match (operator, wanted) {
                    ("all", true) | ("any", false) => self.all_of(operands),
                    ("all", false) | ("any", true) | ("not", _) => self.any_of(operands),
                    _ => NEVER,
                }
            }
            ("feature", &[_, name], true) => {
                self.facts.expr(Expr::Package(Layout::feature(Name::of(name.unquoted_text()))))
            }
            ("target_has_atomic", _, true) => self.all_of(Vec::new()),
            (flag, [], false) if !TOOLCHAIN_FLAGS.contains(&flag) => self.all_of(Vec::new()),
            _ => NEVER,
        }
    }

    fn all_of(&mut self, conditions: Vec<ExprId>) -> ExprId {
        if conditions.contains(&NEVER) { NEVER } else { self.facts.of_list(&conditions, Expr::Tuple) }
    }

    fn any_of(&mut self, mut conditions: Vec<ExprId>) -> ExprId {
        conditions.retain(|&condition| condition != NEVER);
        if conditions.is_empty() { NEVER } else { self.facts.union(&conditions) }
    }
}

/// What stands before `$item` in a macro whose one template is `$(#[…] $item)*`.
fn repeated_attributes(definition: Node<'_>) -> Option<Vec<Node<'_>>> {
    let mut templates = definition.children().filter_map(|rule| rule.field("right"));
    let (Some(template), None) = (templates.next(), templates.next()) else { return None };
    let [repetition] = template.children().collect::<Vec<_>>()[..] else { return None };
    let mut parts: Vec<_> = repetition.children().collect();
    (parts.pop()?.kind() == "metavariable").then_some(parts)
}
