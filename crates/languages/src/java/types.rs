//! Written types. Each is read as a value of it.

use lodemap_model::facts::{Access, DefId, Expr, ExprId, Namespace, Role};
use lodemap_model::{Name, Via};

use super::{Reader, segments};
use crate::toolkit::syntax::{Node, children_of};

impl Reader<'_> {
    pub(super) fn ty(&mut self, node: Node<'_>) -> ExprId {
        match node.kind() {
            "void_type" => self.facts.expr(Expr::Nothing),
            "integral_type" | "floating_point_type" | "boolean_type" => self.primitive(node.text()),
            "array_type" => {
                let item = node.field("element").map_or(ExprId::ABSENT, |element| self.ty(element));
                self.arrays_of(item, node.field("dimensions"))
            }
            "annotated_type" | "wildcard" => {
                match node.children().last().filter(|bound| !bound.kind().ends_with("annotation")) {
                    Some(bound) => self.ty(bound),
                    None => self.facts.standard("Object", &[]),
                }
            }
            _ => {
                let (path, args) = self.applied(node, Some(Via::Type));
                self.facts.instance(path, &args)
            }
        }
    }

    /// The library's class for a primitive type, whose name is a keyword.
    pub(super) fn primitive(&mut self, name: &str) -> ExprId {
        self.facts.standard(&format!("_{name}"), &[])
    }

    /// The class that a type names, and its arguments.
    pub(super) fn applied(&mut self, node: Node<'_>, via: Option<Via>) -> (ExprId, Vec<ExprId>) {
        let name = if node.kind() == "generic_type" { node.first().unwrap_or(node) } else { node };
        let path = match via {
            Some(via) => self.type_path(name, via),
            None => self.unused_path(name),
        };
        (path, children_of(node.child("type_arguments")).map(|argument| self.ty(argument)).collect())
    }

    pub(super) fn type_path(&mut self, node: Node<'_>, via: Via) -> ExprId {
        let path = self.unused_path(node);
        self.facts.site(Role::Use(via), path, node);
        path
    }

    pub(super) fn unused_path(&mut self, node: Node<'_>) -> ExprId {
        match (node.kind(), node.first(), node.children().last()) {
            ("generic_type", Some(path), _) => self.unused_path(path),
            (_, Some(owner), Some(name)) if owner.text().starts_with(char::is_uppercase) => {
                let owner = self.unused_path(owner);
                self.facts.member(owner, name.name(), Access::In(Namespace::Type))
            }
            (_, Some(_), _) => {
                let names = segments(node);
                self.qualified(&names, names.len().saturating_sub(1))
            }
            // The grammar was shown the path in a record's pattern as one name.
            _ if node.text().contains('.') => {
                let (package, types): (Vec<_>, Vec<_>) =
                    node.text().split('.').partition(|name| name.starts_with(char::is_lowercase));
                let package = (!package.is_empty()).then(|| self.facts.package_at(&package.join(".")));
                let step = |owner: Option<ExprId>, name| match owner {
                    Some(owner) => Some(self.facts.member(owner, name, Access::In(Namespace::Type))),
                    None => Some(self.facts.named(name, Namespace::Type)),
                };
                types.into_iter().map(Name::of).fold(package, step).unwrap_or_default()
            }
            _ => self.type_named(node),
        }
    }

    pub(super) fn type_named(&mut self, name: Node<'_>) -> ExprId {
        self.types.get(name.name()).unwrap_or_else(|| self.facts.named(name.name(), Namespace::Type))
    }

    /// The type that `declaration` writes, with the brackets that follow the name in `declarator`.
    pub(super) fn declared_type(&mut self, declaration: Node<'_>, declarator: Node<'_>) -> ExprId {
        let Some(written) = declaration.field("type").filter(|written| written.text() != "var") else {
            return ExprId::ABSENT;
        };
        let item = self.ty(written);
        self.arrays_of(item, declarator.field("dimensions"))
    }

    pub(super) fn arrays_of(&mut self, item: ExprId, dimensions: Option<Node<'_>>) -> ExprId {
        let brackets = dimensions.into_iter().flat_map(Node::tokens).filter(|token| token.kind() == "[");
        brackets.fold(item, |item, _| self.facts.standard("_array", &[item]))
    }

    pub(super) fn type_parameters(&mut self, def: DefId, node: Node<'_>) {
        let list = children_of(node.field("type_parameters"))
            .filter_map(|parameter| Some((parameter.child("type_identifier")?, parameter.child("type_bound"))));
        let generics = self.facts.type_parameters(list.clone().map(|(name, _)| name), &mut self.types);
        for (&param, (_, bounds)) in generics.iter().zip(list) {
            for bound in children_of(bounds) {
                let bound = self.ty(bound);
                self.facts.add_base(param, bound);
            }
        }
        self.facts.set_generics(def, &generics);
    }
}
