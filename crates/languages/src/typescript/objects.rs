//! Object and array literals. An object is the one instance of a class that has no name.

use lodemap_model::Name;
use lodemap_model::facts::{DefKind, Expr, ExprId, Namespace};

use super::blocks::Declaration;
use super::functions::Member;
use super::{PROPERTY, Reader, is_closure, key, unwrapped};
use crate::toolkit::declarations::Class;
use crate::toolkit::expressions::ReadExpr;
use crate::toolkit::outline::Home;
use crate::toolkit::syntax::Node;

/// A longer array is no tuple, and only so many of its items tell its type.
const MAX_TUPLE: usize = 8;

impl Reader<'_> {
    pub(super) fn anonymous_class(&mut self, at: Node<'_>, base: ExprId) -> Class {
        let def = self.facts.def(DefKind::Class, Name::of("<anonymous>"), at.span());
        if base != ExprId::ABSENT {
            self.facts.add_base(def, base);
        }
        Class { def, members: self.facts.members(def), superclass: base }
    }

    pub(super) fn object(&mut self, node: Node<'_>, expected: ExprId) -> ExprId {
        if is_data(node) {
            if expected != ExprId::ABSENT {
                let field = |pair: Node<'_>| Some((key(pair.field("key")?), self.optional(pair.field("value"))));
                let fields: Vec<_> = node.children().filter_map(field).collect();
                self.facts.claim_fields(expected, &fields, false, node);
            }
            return self.facts.standard("Object", &[]);
        }
        // Only a method has a use for the type that the object stands for.
        let has_methods = node
            .children()
            .any(|member| member.kind() == "method_definition" || member.field("value").is_some_and(is_closure));
        let class = self.anonymous_class(node, if has_methods { expected } else { ExprId::ABSENT });
        self.in_class(class, |this| this.object_members(node, expected, None));
        self.facts.instance_of(class.def)
    }

    /// Adds an object's members to the current class. `home` names that class, if it has a name elsewhere.
    pub(super) fn object_members(&mut self, node: Node<'_>, expected: ExprId, home: Option<&dyn Fn() -> Home>) {
        let Some(class) = self.class else { return };
        let owner = self.facts.facts.def(self.facts.at.owner);
        let is_outermost = matches!(owner.kind, DefKind::Module | DefKind::Variable)
            && self.fixtures.is_empty()
            && self.locals.is_empty();
        let mut fields = Vec::new();
        let mut is_partial = false;
        for declaration in Declaration::all_in(node) {
            let part = declaration.node;
            let name = part.field("key").or(part.field("name")).unwrap_or(part);
            if part.kind() == "spread_element" {
                let source = self.optional(part.first());
                self.facts.add_base(class.def, source);
                is_partial = true;
                continue;
            }
            if name.kind() == "computed_property_name" {
                self.optional(name.first());
                is_partial = true;
            } else {
                fields.push((key(name), ExprId::ABSENT));
            }
            let expected =
                if expected == ExprId::ABSENT { expected } else { self.facts.member(expected, key(name), PROPERTY) };
            let member = Member { expected, home: home.map(|make| make()).unwrap_or_default(), ..Member::default() };
            let value = match part.field("value").map(|written| (written, unwrapped(written))) {
                None if part.kind() == "method_definition" => {
                    self.method(&declaration, part, name, member);
                    continue;
                }
                Some((_, closure)) if is_closure(closure) && is_outermost => {
                    self.method(&declaration, closure, name, member);
                    continue;
                }
                Some((_, closure)) if is_closure(closure) => {
                    let own = self.facts.expr(Expr::This(class.def));
                    self.closure(closure, own, expected)
                }
                Some((value, _)) => self.expecting(Some(value), expected),
                None => self.expr(part),
            };
            self.facts.bind(class.members, Namespace::Value, key(name), value, true);
            if let Some(field) = fields.last_mut().filter(|(label, _)| *label == key(name)) {
                field.1 = value;
            }
        }
        if expected != ExprId::ABSENT {
            self.facts.claim_fields(expected, &fields, is_partial, node);
        }
    }

    pub(super) fn array(&mut self, node: Node<'_>, expected: ExprId) -> ExprId {
        if is_data(node) {
            return self.facts.standard("Array", &[]);
        }
        let expected = if expected == ExprId::ABSENT { expected } else { self.facts.expr(Expr::Item(expected)) };
        let items: Vec<_> = node.children().map(|item| self.expecting(Some(item), expected)).collect();
        if items.len() <= MAX_TUPLE && node.child("spread_element").is_none() {
            return self.facts.of_list(&items, Expr::Tuple);
        }
        let item = self.facts.union(&items[..items.len().min(MAX_TUPLE)]);
        self.facts.standard("Array", &[item])
    }
}

/// Whether a literal holds only strings and numbers, so that it refers to nothing.
fn is_data(node: Node<'_>) -> bool {
    let is_scalar = |node: Node<'_>| matches!(node.kind(), "string" | "number" | "true" | "false" | "null");
    node.children().all(|item| {
        is_scalar(item)
            || (item.kind() == "pair"
                && item.children().all(|part| is_scalar(part) || part.kind() == "property_identifier"))
    })
}
