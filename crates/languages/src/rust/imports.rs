//! `use` and `extern crate`.

use lodemap_model::facts::{Binding, DefKind, Expr, ExprId, Namespace, Role};

use super::{Reader, is_capitalised};
use crate::toolkit::syntax::{Node, children_of};

/// What the branches of a `use` tree share.
#[derive(Clone, Copy)]
struct Stem<'t> {
    /// The path so far, and its last name.
    path: Option<(ExprId, Node<'t>)>,

    exported: bool,
}

impl Reader<'_, '_> {
    pub(super) fn use_declaration(&mut self, node: Node<'_>) {
        let stem = Stem { path: None, exported: node.child("visibility_modifier").is_some() };
        if let Some(tree) = node.field("argument") {
            self.use_tree(tree, stem);
        }
    }

    pub(super) fn extern_crate(&mut self, node: Node<'_>) {
        let Some(name) = node.field("name") else { return };
        let package = match name.text() {
            "self" => self.first_segment(name, Namespace::Type),
            _ => self.facts.expr(Expr::Package(name.name())),
        };
        self.site(Role::Import, package, name);
        let alias = node.field("alias").unwrap_or(name).name();
        self.facts.bind(
            self.facts.at.scope,
            Namespace::Type,
            alias,
            package,
            node.child("visibility_modifier").is_some(),
        );
    }

    fn use_tree<'t>(&mut self, node: Node<'t>, stem: Stem<'t>) {
        match node.kind() {
            "use_list" => node.children().for_each(|branch| self.use_tree(branch, stem)),
            "scoped_use_list" => {
                let stem = node.field("path").map_or(stem, |path| self.extend(stem, path));
                children_of(node.field("list")).for_each(|branch| self.use_tree(branch, stem));
            }
            "use_wildcard" => {
                let stem = node.first().map_or(stem, |path| self.extend(stem, path));
                let Some((module, _)) = stem.path else { return };

                self.facts.bind(self.facts.at.scope, Namespace::Type, Binding::GLOB, module, stem.exported);
                self.site(Role::Import, module, node);
            }
            "use_as_clause" => {
                node.field("path").into_iter().for_each(|path| self.use_leaf(path, node.field("alias"), stem))
            }
            _ => self.use_leaf(node, None, stem),
        }
    }

    fn use_leaf<'t>(&mut self, node: Node<'t>, alias: Option<Node<'t>>, stem: Stem<'t>) {
        let name = node.field("name").unwrap_or(node);
        let stem = node.field("path").map_or(stem, |path| self.extend(stem, path));
        let (name, meanings) = match stem.path {
            Some((module, last)) if name.text() == "self" => (last, vec![(Namespace::Type, module)]),
            Some((base, _)) => {
                let mut meaning = |namespace| (namespace, self.segment(Some(base), name, namespace));
                (name, vec![meaning(Namespace::Type), meaning(Namespace::Value)])
            }
            None if node.kind() == "scoped_identifier" => {
                (name, vec![(Namespace::Type, self.segment(None, name, Namespace::Type))])
            }
            None => (name, vec![(Namespace::Type, self.first_segment(name, Namespace::Type))]),
        };
        // A trait imported as `_` keeps its own name here, by which its being in scope is checked.
        let bound = alias.filter(|alias| alias.text() != "_").unwrap_or(name);
        for &(namespace, value) in &meanings {
            self.facts.bind(self.facts.at.scope, namespace, bound.name(), value, stem.exported);
        }
        let any = self.facts.union(&meanings.iter().map(|&(_, value)| value).collect::<Vec<_>>());
        self.site(Role::Import, any, name);
        if bound.name() != name.name() && is_capitalised(name) {
            let alias = self.facts.def(DefKind::Alias, bound.name(), bound.span());
            self.publish_alias(alias, name.name());
        }
    }

    fn extend<'t>(&mut self, stem: Stem<'t>, node: Node<'t>) -> Stem<'t> {
        let name = node.field("name").unwrap_or(node);
        let stem = node.field("path").map_or(stem, |path| self.extend(stem, path));
        let path = match stem.path {
            None if node.kind() != "scoped_identifier" => self.first_segment(name, Namespace::Type),
            base => self.segment(base.map(|(base, _)| base), name, Namespace::Type),
        };
        Stem { path: Some((path, name)), ..stem }
    }
}
