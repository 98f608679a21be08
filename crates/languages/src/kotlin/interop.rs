//! What Java sees of Kotlin: a class for each file's functions, and getters and setters for properties.
//!
//! None of these is a symbol. A use of an accessor is a use of its property.

use lodemap_model::facts::{Binding, DefId, DefKind, Expr, Modifiers, Namespace, Receiver, ScopeId};
use lodemap_model::{Name, Span};

use super::annotations::{annotations, text_argument};
use super::{Home, Reader, has_modifier};
use crate::toolkit::builder::Builder;
use crate::toolkit::paths;
use crate::toolkit::syntax::Node;

/// Declares `CartKt` for `cart.kt`, or the class that `@file:JvmName` names, and returns the scope of its members.
pub(super) fn facade(facts: &mut Builder, path: &str, root: Node<'_>) -> ScopeId {
    let mut of_file =
        root.children().filter(|node| node.kind() == "file_annotation" && node.text().contains("JvmName"));
    let name = match of_file.find_map(text_argument) {
        Some(name) => Name::of(name),
        None => Name::of(&format!("{}Kt", capitalised(paths::stem(path)))),
    };
    let class = facts.def(DefKind::Class, name, Span::default());
    facts.modify(class, Modifiers::OPEN | Modifiers::ABSTRACT);
    facts.bind_in_package(Namespace::Type, name, class);
    facts.members(class)
}

impl Reader<'_> {
    pub(super) fn show_function_to_java(&mut self, def: DefId, node: Node<'_>) {
        let renamed = annotations(node).filter(|(_, name)| *name == "JvmName").find_map(|(it, _)| text_argument(it));
        let own_name = matches!(self.home, Home::Package).then(|| self.facts.facts.def(def).name);
        if let Some((scope, name)) = self.seen_by_java(node).zip(renamed.map(Name::of).or(own_name)) {
            let function = self.facts.expr(Expr::Def(def));
            self.facts.bind(scope, Namespace::Value, name, function, true);
        }
    }

    /// As with a record, a field among the methods is its own getter.
    pub(super) fn show_property_to_java(&mut self, def: DefId, name: Node<'_>, node: Node<'_>) {
        let Some(scope) = self.seen_by_java(node) else { return };
        let property = self.facts.expr(Expr::Def(def));
        if scope == self.facade {
            self.facts.bind(scope, Namespace::Field, name.name(), property, true);
        }
        // The accessors of `isOpen` are `isOpen` and `setOpen`.
        let flag = name.identifier().strip_prefix("is").filter(|rest| rest.starts_with(char::is_uppercase));
        let stem = capitalised(flag.unwrap_or(name.identifier()));
        let getter = if flag.is_some() { name.name() } else { Name::of(&format!("get{stem}")) };
        self.facts.bind(scope, Namespace::Accessor, getter, property, true);
        if node.child("binding_pattern_kind").is_some_and(|kind| kind.text() == "var") {
            let name = Name::of(&format!("set{stem}"));
            let setter = self.facts.def(DefKind::Function(Receiver::Instance), name, Span::default());
            let value = self.facts.facts.def(def).declared;
            let nothing = self.facts.expr(Expr::Nothing);
            self.facts.set_signature(setter, &[(Binding::EVERY, value)], nothing);
            self.facts.modify(setter, Modifiers::UNCOUNTED | Modifiers::ALTERED);
            self.facts.bind_def(scope, Namespace::Accessor, setter);
            self.facts.bind(scope, Namespace::Accessor, name, property, true);
        }
    }

    /// The members of the class in which Java finds a declaration.
    fn seen_by_java(&self, node: Node<'_>) -> Option<ScopeId> {
        match self.home {
            _ if has_modifier(node, "private") => None,
            Home::Package => Some(self.facade),
            Home::Class(class) => Some(class.members),
            Home::Block => None,
        }
    }
}

fn capitalised(word: &str) -> String {
    let mut letters = word.chars();
    letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect()
}
