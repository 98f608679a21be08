//! Object and array literals. An object is the one instance of a class that has no name.

use lodemap_model::Name;
use lodemap_model::facts::{Binding, DefId, DefKind, Expr, ExprId, Namespace};

use super::blocks::Declaration;
use super::functions::Member;
use super::{PROPERTY, Reader, is_closure, key, unwrapped};
use crate::toolkit::declarations::Class;
use crate::toolkit::expressions::ReadExpr;
use crate::toolkit::outline::Home;
use crate::toolkit::syntax::Node;
use crate::toolkit::values::MAX_ITEMS;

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
            let field = |pair: Node<'_>| Some((key(pair.field("key")?), self.optional(pair.field("value"))));
            let fields: Vec<_> = node.children().filter_map(field).collect();
            if expected != ExprId::ABSENT {
                self.facts.claim_fields(expected, &fields, false, node);
            }
            let ty = self.facts.standard("Object", &[]);
            return self.facts.fields(ty, &fields);
        }
        // Only a method has a use for the type that the object stands for.
        let has_methods = node
            .children()
            .any(|member| member.kind() == "method_definition" || member.field("value").is_some_and(is_closure));
        let class = self.anonymous_class(node, if has_methods { expected } else { ExprId::ABSENT });
        let written = self.in_class(class, |this| this.object_members(node, expected, None));
        let ty = self.facts.instance_of(class.def);
        self.facts.fields(ty, &written)
    }

    /// Adds an object's members to the current class, and returns them. `home` names that class, if it has a name
    /// elsewhere.
    pub(super) fn object_members(
        &mut self,
        node: Node<'_>,
        expected: ExprId,
        home: Option<&dyn Fn() -> Home>,
    ) -> Vec<(Name, ExprId)> {
        let Some(class) = self.class else { return Vec::new() };
        let mut written = Vec::new();
        let owner = self.facts.facts.def(self.opaque_owner());
        let is_outermost = matches!(owner.kind, DefKind::Module | DefKind::Variable)
            && self.fixtures.iter().all(|&around| self.extended.has_declared(around))
            && self.locals.is_empty();
        let mut fields = Vec::new();
        let mut is_partial = false;
        for declaration in Declaration::all_in(node) {
            let part = declaration.node;
            let name = part.field("key").or(part.field("name")).unwrap_or(part);
            if part.kind() == "spread_element" {
                let source = self.optional(part.first());
                self.facts.add_base(class.def, source);
                written.push((Binding::REST, source));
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
            let method = Expr::Def(DefId(self.facts.facts.defs.len() as u32));
            let value = match part.field("value").map(|written| (written, unwrapped(written))) {
                None if part.kind() == "method_definition" => {
                    self.method(&declaration, part, name, member);
                    written.push((key(name), self.facts.expr(method)));
                    continue;
                }
                Some((_, closure)) if is_closure(closure) && is_outermost => {
                    self.method(&declaration, closure, name, member);
                    written.push((key(name), self.facts.expr(method)));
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
            written.push((key(name), value));
            if let Some(field) = fields.last_mut().filter(|(label, _)| *label == key(name)) {
                field.1 = value;
            }
        }
        if expected != ExprId::ABSENT {
            self.facts.claim_fields(expected, &fields, is_partial, node);
            self.claim_keys(node, expected);
        }
        written
    }

    pub(super) fn array(&mut self, node: Node<'_>, expected: ExprId) -> ExprId {
        if is_data(node) {
            let ty = self.facts.standard("Array", &[]);
            let items: Vec<_> = node.children().take(MAX_ITEMS + 1).map(|item| self.expr(item)).collect();
            return self.facts.items(ty, &items);
        }
        let expected = if expected == ExprId::ABSENT { expected } else { self.facts.expr(Expr::Item(expected)) };
        let items: Vec<_> = node.children().map(|item| self.expecting(Some(item), expected)).collect();
        if items.len() <= MAX_TUPLE && node.child("spread_element").is_none() {
            return self.facts.of_list(&items, Expr::Tuple);
        }
        let item = self.facts.union(&items[..items.len().min(MAX_TUPLE)]);
        let ty = self.facts.standard("Array", &[item]);
        self.facts.items(ty, &items)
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
