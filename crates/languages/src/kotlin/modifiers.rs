//! What a declaration's keywords say of how it may be used.

use lodemap_model::SymbolKind;
use lodemap_model::facts::{DefId, DefKind, Modifiers, Visibility};

use super::annotations::annotations;
use super::functions::OBJECT_METHODS;
use super::{Home, Reader, has_modifier};
use crate::toolkit::syntax::Node;

/// The compiler's plug-ins give a class with one of these more members.
const EXTENDED: [&str; 3] = ["Entity", "Parcelize", "Serializable"];

impl Reader<'_> {
    pub(super) fn modify(&mut self, def: DefId, kind: SymbolKind, node: Node<'_>) {
        let has = |modifier| has_modifier(node, modifier);
        self.facts.def_mut(def).visibility = match () {
            _ if has("private") => Visibility::Private,
            _ if has("protected") => Visibility::Protected,
            _ => Visibility::Public,
        };
        // What a platform's file is expected to declare need not be all there.
        let is_for_platforms = has("expect") || has("actual") || has("external");
        let modifiers = match kind {
            SymbolKind::Variant => Modifiers::CASE,
            _ if kind.is_type() => {
                let is_extended = annotations(node).any(|(_, name)| EXTENDED.contains(&name));
                Modifiers::ABSTRACT.when(has("abstract") || has("sealed") || kind == SymbolKind::Enum)
                    | Modifiers::OPEN.when(is_extended || is_for_platforms)
                    | Modifiers::ALTERED.when(is_for_platforms)
            }
            _ => self.of_member(node) | Modifiers::UNCOUNTED.when(has("actual")),
        };
        self.facts.modify(def, modifiers);
    }

    fn of_member(&self, node: Node<'_>) -> Modifiers {
        let in_interface =
            matches!(self.home, Home::Class(class) if self.facts.facts.def(class.def).kind == DefKind::Interface);
        let is_of_object = node.child("simple_identifier").is_some_and(|name| OBJECT_METHODS.contains(&name.text()));
        let is_bodiless = node.kind() == "function_declaration" && node.child("function_body").is_none();
        let is_required = has_modifier(node, "abstract") || in_interface && is_bodiless;
        Modifiers::REQUIRED.when(is_required && !is_of_object && node.field("receiver").is_none())
            | Modifiers::OVERRIDES.when(has_modifier(node, "override"))
    }
}
