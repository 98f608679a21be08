//! Calls, `new` and JSX.

use lodemap_model::facts::{Expr, ExprId, Role};

use super::modules::required;
use super::{Reader, is_closure, property_of, unwrapped};
use crate::toolkit::expressions::ReadExpr;
use crate::toolkit::syntax::{Node, children_of};

impl Reader<'_> {
    pub(super) fn call(&mut self, node: Node<'_>) -> Option<ExprId> {
        let function = node.field("function")?;
        if let Some(source) = required(node) {
            return Some(self.require(source));
        }
        if self.facts.at.in_test_code && self.suite_call(node).is_some() {
            return None;
        }
        let callee = match function.kind() {
            "import" => {
                let source = node.field("arguments")?.first()?;
                let module = if source.kind() == "string" {
                    self.module_at(source)
                } else {
                    let path = self.expr(source);
                    self.computed_import(path, source);
                    path
                };
                return Some(self.facts.standard("Promise", &[module]));
            }
            "super" => self.facts.expr(Expr::TypeOf(self.class?.superclass)),
            // The grammar takes `await f<T>(x)` for a call of `await f`.
            "await_expression" => {
                let callee = self.callee(function.first()?);
                let promise = self.apply(node, callee, function.first()?).0;
                return Some(self.awaited(promise));
            }
            _ => self.callee(function),
        };
        let (call, args) = self.apply(node, callee, function);
        self.note_effect(function, &args);
        self.note_loader(node, function, &args);
        self.note_mock(node, function);
        self.note_fixtures(node, function, &args);
        Some(self.store_of_options(node, &args).unwrap_or(call))
    }

    pub(super) fn construction(&mut self, node: Node<'_>) -> Option<ExprId> {
        let written = node.field("constructor")?;
        let class = self.callee(written);
        Some(self.apply(node, class, written).0)
    }

    /// The call and its arguments.
    fn apply(&mut self, node: Node<'_>, mut callee: ExprId, written: Node<'_>) -> (ExprId, Vec<ExprId>) {
        let types = self.type_arguments(node);
        if !types.is_empty() {
            callee = self.facts.of_list(&types, |args| Expr::Applied { path: callee, args });
        }
        let mut args = Vec::new();
        for argument in children_of(node.field("arguments")) {
            let takes_type = is_closure(argument) || argument.kind() == "object";
            let expected = if takes_type { self.facts.expected(callee, &args) } else { ExprId::ABSENT };
            args.push(self.expecting(Some(argument), expected));
        }
        // A tag and a tagged template pass what they do not list.
        if node.field("arguments").map_or(node.kind() != "new_expression", |list| list.kind() != "arguments") {
            args.push(self.facts.expr(Expr::Spread(ExprId::ABSENT)));
        }
        let call = self.facts.written_call(callee, &args);
        self.facts.site(Role::Call, call, property_of(unwrapped(written)).map_or(written, |(_, name)| name));
        (call, args)
    }

    /// A few calls say more of their operands: they fill a local container, or give a class its parent.
    fn note_effect(&mut self, function: Node<'_>, args: &[ExprId]) -> Option<()> {
        let (object, method) = property_of(function).map_or((None, function), |(object, name)| (Some(object), name));
        match (method.text(), args) {
            ("push" | "add" | "set", [.., _]) => {
                let name = object?.name();
                let container = self
                    .locals
                    .get(name)
                    .filter(|_| self.annotations.get(name).unwrap_or_default() == ExprId::ABSENT)?;
                let is_filled = matches!(self.facts.facts.expr(container), Expr::Filled { .. });
                if !is_filled {
                    self.locals.refine(name, self.facts.of_list(args, |items| Expr::Filled { container, items }));
                }
            }
            ("inherits", &[child, parent]) if let Expr::Name { name, .. } = self.facts.facts.expr(child) => {
                let base = self.facts.instance(parent, &[]);
                self.facts.add_base(*self.holders.get(&name)?, base);
            }
            _ => {}
        }
        Some(())
    }

    /// A tag calls its component. One in small letters is the platform's.
    pub(super) fn element(&mut self, node: Node<'_>) -> Option<ExprId> {
        let attributes: Vec<_> =
            node.fields("attribute").map(|attribute| (attribute, self.attribute(attribute))).collect();
        let name =
            node.field("name").filter(|name| name.kind() == "member_expression" || name.name().is_capitalised())?;
        let component = self.callee(name);
        self.apply(node, component, name);

        let is_spread = |(attribute, _): &(Node<'_>, _)| attribute.kind() != "jsx_attribute";
        let named = attributes
            .iter()
            .filter(|attribute| !is_spread(attribute))
            .filter_map(|&(attribute, value)| Some((attribute.first()?, value)));
        let named: Vec<_> = named.collect();
        let field = |(name, value): (Node<'_>, ExprId)| {
            // A tag may have these whether or not its component asks for them.
            let is_free = matches!(name.text(), "key" | "ref") || name.text().contains(['-', ':']);
            (name.name(), if is_free { self.facts.expr(Expr::Spread(value)) } else { value })
        };
        let fields: Vec<_> = named.into_iter().map(field).collect();
        let properties = self.facts.expected(component, &[]);
        self.facts.claim_fields(properties, &fields, attributes.iter().any(is_spread), name);
        None
    }

    /// Reads an attribute of a tag, and returns its value.
    fn attribute(&mut self, node: Node<'_>) -> ExprId {
        let value = node
            .children()
            .last()
            .map(|value| if value.kind() == "jsx_expression" { value.first().unwrap_or(value) } else { value });
        self.optional(value)
    }
}
