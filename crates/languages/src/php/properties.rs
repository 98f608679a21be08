//! Properties, constants and the cases of enums.

use lodemap_model::facts::{DefId, DefKind, ExprId, Modifiers, Namespace, Visibility};
use lodemap_model::{Name, SymbolKind};
use rustc_hash::FxHashMap;

use super::docblocks::Docblock;
use super::{Reader, has_modifier, name_of};
use crate::toolkit::declarations::{Class, Item, is_repeatable};
use crate::toolkit::expressions::ReadExpr;
use crate::toolkit::outline::Home;
use crate::toolkit::syntax::{Node, children_of};

/// A longer type in a docblock is read for the first of its properties alone.
const MAX_SHARED_BYTES: usize = 200;

impl Reader<'_> {
    pub(super) fn properties(&mut self, item: Item<'_>) {
        let node = item.node;
        let documented = Docblock::above(item).variables(&["var"]).next().map(|(_, ty)| ty);
        let elements = node.children().filter(|element| element.kind() == "property_element");
        for (index, element) in elements.enumerate() {
            let Some(name) = name_of(element) else { continue };
            let def = self.field(SymbolKind::Field, name, item);
            let outer = self.facts.enter(def);
            if index == 0
                || is_repeatable(node.field("type")) && documented.is_none_or(|ty| ty.len() < MAX_SHARED_BYTES)
            {
                self.facts.def_mut(def).declared = self.declared_type(node.field("type"), documented);
            }
            if index == 0 {
                self.attributes(node);
                self.hooks(node);
            }
            self.initialise(def, element.field("default_value"));
            self.facts.at = outer;
        }
    }

    /// The property that a constructor's parameter declares.
    pub(super) fn promote(&mut self, parameter: Node<'_>, declared: ExprId) -> Option<()> {
        let class = self.class?.class;
        let name = name_of(parameter)?;
        let inside = self.facts.at;
        self.facts.at.def = class.def;
        let def = self.facts.def(DefKind::Variable, name.name(), name.span());
        self.facts.at = inside;
        let is_named = self.facts.facts.def(class.def).is_symbol;
        let symbol = self.declare(def, SymbolKind::Field, name, Item::bare(parameter));
        symbol.is_transparent = true;
        if is_named {
            symbol.home = Home::Other(class.def);
        }
        self.facts.def_mut(def).declared = declared;
        self.facts.def_mut(def).visibility = self.visibility(parameter);
        self.facts.bind_def(class.members, Namespace::Field, def);
        self.hooks(parameter);
        Some(())
    }

    fn hooks(&mut self, property: Node<'_>) {
        for hook in children_of(property.child("property_hook_list")) {
            let outer = std::mem::take(&mut self.flow);
            self.optional(hook.field("body"));
            self.flow = outer;
        }
    }

    pub(super) fn constants(&mut self, item: Item<'_>) {
        let elements = item.node.children().filter(|element| element.kind() == "const_element");
        for (index, element) in elements.enumerate() {
            let Some(name) = element.first().filter(|name| !name.span().is_empty()) else { continue };
            let def = self.field(SymbolKind::Constant, name, item);
            let outer = self.facts.enter(def);
            if index == 0 {
                self.attributes(item.node);
            }
            self.initialise(def, element.children().nth(1));
            self.facts.at = outer;
        }
    }

    pub(super) fn enum_case(&mut self, item: Item<'_>) -> Option<()> {
        let def = self.field(SymbolKind::Variant, name_of(item.node)?, item);
        self.facts.def_mut(def).declared = self.relative_class("self")?;
        self.facts.modify(def, Modifiers::CASE);
        let outer = self.facts.enter(def);
        self.attributes(item.node);
        self.optional(item.node.field("value"));
        self.facts.at = outer;
        Some(())
    }

    fn field(&mut self, kind: SymbolKind, name: Node<'_>, item: Item<'_>) -> DefId {
        let def = self.facts.def(DefKind::Variable, name.name(), name.span());
        // The first release did not see the constants of an anonymous class in a function.
        let is_transparent = kind == SymbolKind::Constant && self.in_function;
        self.declare(def, kind, name, item).is_transparent = is_transparent;
        self.facts.def_mut(def).visibility = self.visibility(item.node);
        match self.class {
            Some(around) => self.facts.bind_def(around.class.members, Namespace::Field, def),
            None => self.contribute(def, Namespace::Field, name.text()),
        }
        def
    }

    fn initialise(&mut self, def: DefId, written: Option<Node<'_>>) {
        let value = self.optional(written);
        if value != ExprId::ABSENT {
            self.facts.add_value(def, value);
        }
    }

    /// What a trait hides is open to each class that uses it, and a class may change that.
    pub(super) fn visibility(&self, member: Node<'_>) -> Visibility {
        match self.class.map(|around| around.kind) {
            Some(SymbolKind::Trait) => Visibility::Public,
            _ if has_modifier(member, "private") => Visibility::Private,
            _ if has_modifier(member, "protected") => Visibility::Protected,
            _ => Visibility::Public,
        }
    }

    /// Adds those of `@property`, and gives those without a type what the methods assign to them.
    pub(super) fn complete_properties(&mut self, class: Class, first: usize, doc: &Docblock<'_>, node: Node<'_>) {
        let members = (0..).map(DefId).zip(&self.facts.facts.defs).skip(first);
        let own = members.filter(|(_, def)| def.parent == class.def && def.kind == DefKind::Variable);
        let mut properties: FxHashMap<_, _> = own.map(|(id, def)| (def.name, id)).collect();
        for (name, ty) in doc.variables(&["property", "property-read"]) {
            if let Some(name) = name.map(Name::of).filter(|name| !properties.contains_key(name)) {
                let declared = self.declared_type(None, Some(ty));
                properties.insert(name, self.unwritten_property(class, name, declared, node));
            }
        }
        // One that a base declares must not be hidden.
        let may_inherit = self.class.is_some_and(|around| around.has_bases);
        for (name, value) in std::mem::take(&mut self.assigned) {
            if !may_inherit && !properties.contains_key(&name) {
                properties.insert(name, self.unwritten_property(class, name, ExprId::ABSENT, node));
            }
            if let Some(&def) =
                properties.get(&name).filter(|&&def| self.facts.facts.def(def).declared == ExprId::ABSENT)
            {
                self.facts.add_value(def, value);
            }
        }
    }

    pub(super) fn unwritten_property(&mut self, class: Class, name: Name, declared: ExprId, at: Node<'_>) -> DefId {
        let def = self.facts.def(DefKind::Variable, name, at.span());
        self.facts.def_mut(def).declared = declared;
        self.facts.bind_def(class.members, Namespace::Field, def);
        def
    }
}
