//! Classes, interfaces, traits and enums, named or not.

use lodemap_model::facts::{DefId, DefKind, Expr, ExprId, Modifiers, Namespace, Receiver};
use lodemap_model::{Name, SymbolKind, Via};

use super::docblocks::{Docblock, split_name, split_type};
use super::names::is_name;
use super::{Around, METHOD, Reader, has_modifier, is_among, name_of};
use crate::toolkit::declarations::{Class, Item};
use crate::toolkit::expressions::ReadExpr;
use crate::toolkit::syntax::{Node, children_of};

/// A class that has one of these answers for members that it does not declare.
const CATCH_ALLS: &str = "__call __callStatic __get __set";
const BASE_TAGS: &[&str] = &["extends", "implements", "template-extends", "template-implements"];

impl Reader<'_> {
    pub(super) fn named_class(&mut self, item: Item<'_>, kind: SymbolKind) -> Option<()> {
        let name = name_of(item.node)?;
        let def_kind = if kind == SymbolKind::Interface { DefKind::Interface } else { DefKind::Class };
        let def = self.facts.def(def_kind, name.name(), name.span());
        self.declare(def, kind, name, item);
        self.contribute(def, Namespace::Type, name.text());
        let was_in_function = std::mem::take(&mut self.in_function);
        self.scoped(|this| this.class(def, kind, item));
        self.in_function = was_in_function;
        // That is where the resolver looks for the library's generic classes.
        if self.facts.facts.def(def).generics.len == 1 {
            self.facts.bind_def(self.facts.at.scope, Namespace::Generic(1), def);
        }
        Some(())
    }

    pub(super) fn anonymous_class(&mut self, node: Node<'_>) -> ExprId {
        let def = self.facts.def(DefKind::Class, Name::of("<anonymous>"), node.span());
        self.scoped(|this| this.class(def, SymbolKind::Class, Item::bare(node)));
        self.facts.instance_of(def)
    }

    fn class(&mut self, def: DefId, kind: SymbolKind, item: Item<'_>) {
        let node = item.node;
        let doc = Docblock::above(item);
        let outer = self.facts.enter(def);
        let class = self.facts.class(def);
        let around = self.class.replace(Around { class, kind, has_bases: false });
        let assigned = std::mem::take(&mut self.assigned);
        let is_abstract = kind == SymbolKind::Trait || has_modifier(node, "abstract");
        self.facts.modify(def, Modifiers::ABSTRACT.when(is_abstract));
        self.attributes(node);
        self.declare_templates(def, &doc, node.span());
        let class = self.bases(class, kind, node, &doc);
        if kind == SymbolKind::Enum {
            self.enum_members(class, node);
        }
        let first_member = self.facts.facts.defs.len();
        node.field("body").into_iter().flat_map(Item::all_in).for_each(|member| self.member(member));
        self.documented_methods(class, &doc, node);
        self.complete_properties(class, first_member, &doc, node);
        self.assigned = assigned;
        self.class = around;
        self.facts.at = outer;
    }

    /// A trait's members come before those of the superclass, and an interface's last.
    fn bases(&mut self, class: Class, kind: SymbolKind, node: Node<'_>, doc: &Docblock<'_>) -> Class {
        let documented: Vec<_> = doc.all(BASE_TAGS).map(|text| self.doc_type(text)).collect();
        let uses = children_of(node.field("body")).filter(|member| member.kind() == "use_declaration");
        let clauses = uses.chain(node.child("base_clause")).chain(node.child("class_interface_clause"));
        let mut around = Around { class, kind, has_bases: false };
        for clause in clauses {
            for name in clause.children().filter(|&name| is_name(name)) {
                let path = self.class_used(name, Via::Type);
                let is_same = |&base: &ExprId| match self.facts.facts.expr(base) {
                    Expr::Instance { path: other, .. } => other == path,
                    _ => false,
                };
                let base = documented.iter().copied().find(is_same).unwrap_or_else(|| self.facts.instance(path, &[]));
                self.facts.add_base(class.def, base);
                around.has_bases = true;
                if clause.kind() == "base_clause" && kind == SymbolKind::Class {
                    around.class.superclass = base;
                }
            }
        }
        self.class = Some(around);
        around.class
    }

    fn member(&mut self, item: Item<'_>) {
        match item.node.kind() {
            "use_declaration" => children_of(item.node.child("use_list")).for_each(|rule| _ = self.adaptation(rule)),
            "ERROR" => Item::all_in(item.node).into_iter().for_each(|inner| self.member(inner)),
            _ if self.declaration(item) => {}
            _ => _ = self.expr(item.node),
        }
    }

    /// `A::m insteadof B`, or `m as other`.
    fn adaptation(&mut self, rule: Node<'_>) -> Option<()> {
        let class = self.class?.class;
        let written = rule.first()?;
        let (owner, method) = match (written.first(), written.children().nth(1)) {
            (Some(owner), Some(method)) => (self.instance_named(owner, Via::Type), method),
            _ => (self.facts.expr(Expr::Super(class.def)), written),
        };
        let alias = rule.children().skip(1).find(|part| part.kind() == "name");
        let name = if rule.kind() == "use_as_clause" { alias? } else { method };
        let value = self.facts.member(owner, method.name(), METHOD);
        self.bind_method(class, name.text(), value);
        Some(())
    }

    pub(super) fn bind_method(&mut self, class: Class, name: &str, value: ExprId) {
        for name in [Name::of(name), Name::in_any_case(name)] {
            self.facts.bind(class.members, Namespace::Value, name, value, true);
        }
        if name.starts_with("__") && is_among(name, CATCH_ALLS) {
            self.facts.modify(class.def, Modifiers::OPEN);
        }
    }

    fn enum_members(&mut self, class: Class, node: Node<'_>) {
        let one = self.facts.instance_of(class.def);
        for (name, result) in [("cases", self.array_of(one)), ("from", one), ("tryFrom", one)] {
            let method = self.unwritten_method(name, result, node);
            self.bind_method(class, name, method);
        }
        for name in ["name", "value"] {
            let scalar = self.scalar();
            self.unwritten_property(class, Name::of(name), scalar, node);
        }
    }

    /// Those of `@method`. Bound only in any case, they yield to a real method that the class inherits.
    fn documented_methods(&mut self, class: Class, doc: &Docblock<'_>, node: Node<'_>) {
        if doc.first(&["method", "mixin"]).is_some() {
            self.facts.modify(class.def, Modifiers::OPEN);
        }
        for text in doc.all(&["method"]) {
            let (result, rest) = split_type(text.strip_prefix("static ").unwrap_or(text));
            let (name, parameters) = split_name(rest);
            if parameters.starts_with('(') {
                let result = self.declared_type(None, Some(result));
                let method = self.unwritten_method(name, result, node);
                self.facts.bind(class.members, Namespace::Value, Name::in_any_case(name), method, true);
            }
        }
    }

    fn unwritten_method(&mut self, name: &str, result: ExprId, at: Node<'_>) -> ExprId {
        let method = self.facts.def(DefKind::Function(Receiver::None), Name::of(name), at.span());
        self.facts.set_signature(method, &[], result);
        self.facts.modify(method, Modifiers::UNCOUNTED);
        self.facts.expr(Expr::Def(method))
    }
}
