//! The strings in attributes and in `format!`, which the grammar leaves as tokens.

use lodemap_model::Name;
use lodemap_model::facts::{Expr, ExprId, Namespace};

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
            // A macro's name is no use of a function or a module.
            let sites = self.facts.facts.sites.len();
            let (callee, _) = self.path(path, Namespace::Value);
            self.facts.facts.sites.truncate(sites);
            self.facts.annotate(callee, &args, path);
        }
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
