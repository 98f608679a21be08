//! What a declaration's keywords and annotations say of how it may be used.

use lodemap_model::SymbolKind;
use lodemap_model::facts::{DefId, Modifiers, Visibility};

use super::annotations::has_annotation;
use super::members::OBJECT_METHODS;
use super::{Reader, has_modifier};
use crate::toolkit::syntax::{Node, children_of};

/// What an import from Lombok may do to a class: nothing that a caller sees, write constructors, or write any member.
pub(super) fn of_lombok(import: &[Node<'_>]) -> Modifiers {
    let names: Vec<_> = import.iter().map(|name| name.text()).collect();
    match names[..] {
        ["lombok", "extern", .., "Slf4j" | "Log" | "Log4j2"] => Modifiers::NONE,
        ["lombok", "NonNull" | "SneakyThrows" | "ToString" | "EqualsAndHashCode"] => Modifiers::NONE,
        ["lombok", name] if name.ends_with("Constructor") => Modifiers::UNCOUNTED,
        ["lombok", ..] => Modifiers::ALTERED | Modifiers::OPEN,
        _ => Modifiers::NONE,
    }
}

impl Reader<'_> {
    pub(super) fn modify(&mut self, def: DefId, kind: SymbolKind, node: Node<'_>) {
        let has = |modifier| has_modifier(node, modifier);
        self.facts.def_mut(def).visibility = match () {
            _ if has("private") => Visibility::Private,
            _ if has("public") || self.facts.in_interface() || kind == SymbolKind::Variant => Visibility::Public,
            // Lombok can give fields any visibility.
            _ if kind == SymbolKind::Field && self.lombok.has(Modifiers::OPEN) => Visibility::Public,
            _ if has("protected") => Visibility::Protected,
            _ => Visibility::Package,
        };
        let modifiers = match kind {
            SymbolKind::Method => self.of_method(node),
            SymbolKind::Variant => Modifiers::CASE,
            _ if kind.is_type() => self.of_class(node),
            _ => Modifiers::NONE,
        };
        self.facts.modify(def, modifiers);
    }

    fn of_method(&self, node: Node<'_>) -> Modifiers {
        let is_of_object = node.field("name").is_some_and(|name| OBJECT_METHODS.contains(&name.text()));
        let is_abstract =
            node.kind() == "method_declaration" && node.field("body").is_none() && !has_modifier(node, "native");
        Modifiers::REQUIRED.when(is_abstract && !is_of_object)
            | Modifiers::OVERRIDES.when(has_annotation(node, &["Override"]) && !is_of_object)
            | Modifiers::FROM_FIELDS.when(node.kind() == "compact_constructor_declaration")
    }

    fn of_class(&self, node: Node<'_>) -> Modifiers {
        let names_lombok = node.child("modifiers").is_some_and(|modifiers| modifiers.text().contains("@lombok."));
        let is_enum = node.kind() == "enum_declaration";
        let has_constant_bodies =
            is_enum && children_of(node.field("body")).any(|constant| constant.field("body").is_some());
        Modifiers::ABSTRACT.when(has_modifier(node, "abstract") || has_constant_bodies)
            | Modifiers::EXTENDS.when(is_enum || node.field("superclass").is_some())
            | Modifiers::FROM_FIELDS.when(node.kind() == "record_declaration")
            | self.lombok
            | (Modifiers::ALTERED | Modifiers::OPEN).when(names_lombok)
    }
}
