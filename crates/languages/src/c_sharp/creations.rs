//! `new`, with its initialisers, and the literals of tuples and collections.

use lodemap_model::facts::{Demand, Expr, ExprId, List};

use super::types::last_name;
use super::{Reader, first_part, parts};
use crate::toolkit::expressions::ReadExpr;
use crate::toolkit::syntax::Node;

impl Reader<'_, '_> {
    pub(super) fn creation(&mut self, node: Node<'_>, expected: ExprId) -> ExprId {
        let (built, callee, at) = match node.field("type") {
            Some(written) if matches!(written.kind(), "identifier" | "generic_name" | "qualified_name") => {
                let path = self.unused_path(written, None);
                let types = self.type_arguments(written.field("name").unwrap_or(written));
                (self.facts.instance(path, &types), self.facts.with_arguments(path, &types), last_name(written))
            }
            written => {
                let built = written.map_or(expected, |written| self.ty(written));
                (built, self.facts.expr(Expr::TypeOf(built)), written.unwrap_or(node))
            }
        };
        let call = self.call(callee, node.child("argument_list"), at);
        let initialiser = node.child("initializer_expression");
        let fields = initialiser.map(|initialiser| self.initialiser(built, initialiser)).unwrap_or_default();
        self.facts.claim(Demand::Initialises { of: built, fields }, at);
        self.facts.typed(built, call)
    }

    /// Returns the members that it sets.
    fn initialiser(&mut self, built: ExprId, node: Node<'_>) -> List {
        let mut fields = Vec::new();
        for entry in parts(node) {
            let target = entry.field("left").filter(|_| entry.kind() == "assignment_expression");
            let member = match target {
                Some(name) if name.kind() == "identifier" => self.use_member(built, name),
                Some(index) => self.element(built, index),
                None => {
                    self.added_item(built, entry);
                    continue;
                }
            };
            let value = match entry.field("right") {
                Some(inner) if inner.kind() == "initializer_expression" => {
                    self.initialiser(member, inner);
                    ExprId::ABSENT
                }
                value => self.expecting(value, member),
            };
            self.facts.claim_fit(member, value, entry);
            fields.extend(target.map(|name| (name.name(), value)));
        }
        self.facts.of_labelled(fields)
    }

    fn added_item(&mut self, collection: ExprId, entry: Node<'_>) {
        let args: Vec<_> = if entry.kind() == "initializer_expression" {
            parts(entry).map(|part| self.expr(part)).collect()
        } else {
            let item = self.item_of(collection);
            vec![self.expecting(entry, item)]
        };
        self.implicit_call(collection, "Add", &args, entry);
    }

    pub(super) fn with(&mut self, node: Node<'_>) -> Option<ExprId> {
        let copy = self.expr(first_part(node)?);
        for entry in parts(node).filter(|part| part.kind() == "with_initializer") {
            let member = self.use_member(copy, first_part(entry)?);
            self.expecting(parts(entry).nth(1), member);
        }
        Some(copy)
    }

    /// An array or a collection, whose type is `expected` if none is written and no item tells it.
    pub(super) fn collection(&mut self, node: Node<'_>, expected: ExprId) -> ExprId {
        let ty = node.field("type").map_or(expected, |written| self.ty(written));
        let item = self.item_of(ty);
        let mut items = Vec::new();
        for entry in parts(node.child("initializer_expression").unwrap_or(node)).filter(|part| part.role() != "type") {
            let element = Some(entry).filter(|entry| entry.kind() == "collection_element").and_then(first_part);
            match element {
                Some(spread) if spread.kind() == "spread_element" => _ = self.optional(first_part(spread)),
                Some(element) => items.push(self.expecting(first_part(element), item)),
                None => items.push(self.expecting(entry, item)),
            }
        }
        let ty = match node.kind() {
            "implicit_array_creation_expression" => {
                self.facts.standard("_array", &[items.first().copied().unwrap_or_default()])
            }
            _ => ty,
        };
        self.facts.items(ty, &items)
    }

    pub(super) fn tuple(&mut self, node: Node<'_>, expected: ExprId) -> ExprId {
        let mut all = Vec::new();
        for (argument, index) in parts(node).zip(0..) {
            let written = parts(argument).last();
            let wanted = self.facts.expr(Expr::Part { value: expected, index });
            let value = self.expecting(written, wanted);
            all.push(self.named_part(argument.field("name").or(written), value));
        }
        self.facts.of_list(&all, Expr::Tuple)
    }

    /// It is read as a tuple whose parts have names.
    pub(super) fn anonymous_object(&mut self, node: Node<'_>) -> ExprId {
        let mut all = Vec::new();
        let mut tokens = node.tokens().filter(|token| !token.is_comment()).peekable();
        let mut name = None;
        while let Some(token) = tokens.next() {
            if tokens.next_if(|next| next.kind() == "=").is_some() {
                name = Some(token);
            } else if token.is_named() && !token.kind().starts_with("preproc_") {
                let value = self.expr(token);
                all.push(self.named_part(name.take().or(Some(token)), value));
            }
        }
        self.facts.of_list(&all, Expr::Tuple)
    }

    /// A part without a name has that of the variable or the member which it is.
    fn named_part(&mut self, name: Option<Node<'_>>, value: ExprId) -> ExprId {
        match name.filter(|name| matches!(name.kind(), "identifier" | "member_access_expression")) {
            Some(name) => self.facts.expr(Expr::Labelled { label: last_name(name).name(), value }),
            None => value,
        }
    }
}
