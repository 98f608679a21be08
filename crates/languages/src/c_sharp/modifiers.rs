//! What a declaration's keywords say of how it may be used.

use lodemap_model::SymbolKind;
use lodemap_model::facts::{DefId, Modifiers, Visibility};

use super::attributes::attributes;
use super::classes::{bases, is_named_as_interface};
use super::functions::OBJECT_METHODS;
use super::types::last_name;
use super::{Reader, has_modifier, parts};
use crate::toolkit::syntax::Node;

impl Reader<'_, '_> {
    pub(super) fn modify(&mut self, def: DefId, kind: SymbolKind, node: Node<'_>) {
        let has = |modifier| has_modifier(node, modifier);
        let is_open_to_all = self.facts.in_interface()
            || self.classes.is_empty()
            || matches!(kind, SymbolKind::Variant | SymbolKind::Function)
            || node.child("explicit_interface_specifier").is_some();
        self.facts.def_mut(def).visibility = match () {
            _ if has("public") || has("internal") && has("protected") => Visibility::Public,
            _ if has("protected") => Visibility::Protected,
            _ if has("private") => Visibility::Private,
            _ if has("internal") => Visibility::Package,
            // Another part may say more.
            _ if is_open_to_all || has("partial") => Visibility::Public,
            _ => Visibility::Private,
        };
        let modifiers = if kind.is_type() { of_class(node) } else { self.of_member(node) };
        self.facts.modify(def, modifiers);
    }

    fn of_member(&self, node: Node<'_>) -> Modifiers {
        let is_of_object = node.field("name").is_some_and(|name| OBJECT_METHODS.contains(&name.text()));
        let mut accessors = parts(node.field("accessors"));
        let has_code =
            node.field("body").or(node.field("value")).is_some() || accessors.any(|it| it.field("body").is_some());
        let is_left_open = self.facts.in_interface() && !has_code && !has_modifier(node, "static");
        let sets_required = attributes(node).any(|(_, name)| name == "SetsRequiredMembers");
        let gives_task =
            node.field("returns").is_some_and(|result| matches!(last_name(result).text(), "Task" | "ValueTask"));
        Modifiers::REQUIRED.when((is_left_open || has_modifier(node, "abstract")) && !is_of_object)
            | Modifiers::ASYNC.when(gives_task)
            | Modifiers::OVERRIDES.when(has_modifier(node, "override"))
            | Modifiers::OPEN.when(has_modifier(node, "partial") && has_code)
            | Modifiers::PASSED.when(has_modifier(node, "required") || sets_required)
    }
}

/// A generator may write another part of a partial type, with any members.
fn of_class(node: Node<'_>) -> Modifiers {
    Modifiers::ABSTRACT.when(has_modifier(node, "abstract"))
        | Modifiers::EXTENDS.when(bases(node).next().is_some_and(|base| !is_named_as_interface(base)))
        | Modifiers::OPEN.when(has_modifier(node, "partial"))
}
