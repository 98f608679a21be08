//! The strings in attributes and in `format!`, which the grammar leaves as tokens.

use lodemap_model::facts::{Expr, ExprId, Namespace, Role};
use lodemap_model::{Name, OutsideKind};

use super::Reader;
use super::attributes::Attributes;
use crate::toolkit::syntax::Node;

impl Reader<'_, '_> {
    /// Records the attributes that start with a string, such as `#[get("/items", name = "list")]`.
    pub(super) fn annotations(&mut self, attributes: &Attributes<'_>) {
        for (path, arguments) in attributes.with_arguments() {
            if arguments.first().is_none_or(|first| first.kind() != "string_literal") {
                continue;
            }
            let mut args = Vec::new();
            let mut label = None;
            for token in arguments.children() {
                match (token.child("string_content"), label.take()) {
                    _ if token.kind() != "string_literal" => label = Some(token.name()),
                    (content, label) => {
                        let value = self.facts.text(ExprId::ABSENT, content.map_or("", Node::text));
                        args.push(label.map_or(value, |label| self.facts.expr(Expr::Labelled { label, value })));
                    }
                }
            }
            // An import binds the name as a type too, and a function that is called like its attribute does not.
            let callee = self.unused_path(path, Namespace::Type);
            self.facts.annotate(callee, &args, path);
        }
    }

    /// Records the names of an item's attributes, and of the traits that they derive.
    pub(super) fn attribute_names(&mut self, attributes: &Attributes<'_>) {
        let macros = attributes.macros().map(|path| (path, OutsideKind::Decorator));
        for (path, kind) in macros.chain(attributes.derived().map(|name| (name, OutsideKind::Base))) {
            let named = self.unused_path(path, Namespace::Macro);
            self.facts.site(Role::Attribute(kind), named, path);
        }
    }

    /// A macro's name is no use of a function or a module.
    pub(super) fn unused_path(&mut self, path: Node<'_>, namespace: Namespace) -> ExprId {
        let sites = self.facts.facts.sites.len();
        let (named, _) = self.path(path, namespace);
        self.facts.facts.sites.truncate(sites);
        named
    }

    /// The result of `format!`, whose arguments after the template are `passed`.
    pub(super) fn formatted(&mut self, tree: Node<'_>, passed: &[ExprId]) -> ExprId {
        let ty = self.facts.standard("String", &[]);
        let Some(template) = tree.first().and_then(|literal| literal.child("string_content")) else { return ty };
        let mut pieces = template.text().split('{');
        let mut parts = Vec::from_iter(pieces.next().map(|start| self.facts.text(ty, start)));
        let mut passed = passed.iter().copied();
        for piece in pieces {
            let Some((placeholder, rest)) = piece.split_once('}') else { return ty };
            parts.push(match placeholder.split(':').next().map(Name::of) {
                Some(name) if name != Name::of("") => {
                    self.locals.get(name).unwrap_or_else(|| self.facts.named(name, Namespace::Value))
                }
                _ => passed.next().unwrap_or_default(),
            });
            parts.push(self.facts.text(ty, rest));
        }
        self.facts.joined(ty, &parts)
    }
}
