//! Written types. Each is read as a value of it, and `T?` as `T`.

use lodemap_model::Via;
use lodemap_model::facts::{Access, Binding, DefId, Expr, ExprId, Namespace, Role};

use super::Reader;
use crate::toolkit::syntax::{Node, children_of};

impl Reader<'_> {
    pub(super) fn ty(&mut self, node: Node<'_>) -> ExprId {
        match node.kind() {
            "user_type" => {
                let (path, args) = self.applied(node, Some(Via::Type));
                self.facts.instance(path, &args)
            }
            "nullable_type" => {
                let inner = self.type_in(node);
                self.facts.expr(Expr::Loose(inner))
            }
            "function_type" => self.function_type(node),
            _ => self.type_in(node),
        }
    }

    /// The first type among a node's children.
    pub(super) fn type_in(&mut self, node: Node<'_>) -> ExprId {
        written_type(node).map_or(ExprId::ABSENT, |written| self.ty(written))
    }

    fn function_type(&mut self, node: Node<'_>) -> ExprId {
        let written =
            children_of(node.child("function_type_parameters")).filter(|part| !part.kind().ends_with("modifiers"));
        let mut params: Vec<_> = written.map(|param| self.ty(param)).collect();
        if let Some(receiver) = node.field("receiver") {
            let value = self.type_in(receiver);
            params.push(self.facts.expr(Expr::Labelled { label: Binding::RECEIVER, value }));
        }
        let result = self.type_in(node);
        self.facts.of_list(&params, |params| Expr::Callable { params, result })
    }

    /// The class that a type names, and its arguments. `via` says how it is used, if that is to be recorded.
    pub(super) fn applied(&mut self, node: Node<'_>, via: Option<Via>) -> (ExprId, Vec<ExprId>) {
        let names: Vec<_> = node.children().filter(|part| part.kind() == "type_identifier").collect();
        let (Some(&first), Some(&last)) = (names.first(), names.last()) else { return (ExprId::ABSENT, Vec::new()) };
        let path = if names.len() > 1 && !first.name().is_capitalised() {
            self.qualified(&names)
        } else {
            let start = self.type_named(first);
            names[1..]
                .iter()
                .fold(start, |owner, name| self.facts.member(owner, name.name(), Access::In(Namespace::Type)))
        };
        via.into_iter().for_each(|via| self.facts.site(Role::Use(via), path, last));
        (path, self.type_arguments(node.children().last().filter(|part| part.kind() == "type_arguments")))
    }

    pub(super) fn type_arguments(&mut self, list: Option<Node<'_>>) -> Vec<ExprId> {
        children_of(list).map(|projection| self.type_in(projection)).collect()
    }

    /// Java's code, which has a library of its own, knows some of the basic types by other names.
    pub(super) fn type_named(&mut self, name: Node<'_>) -> ExprId {
        if let Some(local) = self.types.get(name.name()) {
            return local;
        }
        let named = self.facts.named(name.name(), Namespace::Type);
        let in_java = match name.text() {
            "Any" => "Object",
            "Array" => "_array",
            "Char" => "_char",
            "Int" => "_int",
            _ => return named,
        };
        let standard = self.facts.standard(in_java, &[]);
        let class = self.facts.expr(Expr::TypeOf(standard));
        self.facts.of_list(&[named, class], Expr::First)
    }

    pub(super) fn type_parameters(&mut self, def: DefId, node: Node<'_>) {
        let list = children_of(node.child("type_parameters"));
        let generics =
            self.facts.type_parameters(list.clone().filter_map(|it| it.child("type_identifier")), &mut self.types);
        for bounded in list.chain(children_of(node.child("type_constraints"))) {
            let name = bounded.child("type_identifier").map(Node::name);
            let param = generics.iter().copied().find(|&param| Some(self.facts.facts.def(param).name) == name);
            if let Some((param, written)) = param.zip(written_type(bounded)) {
                let bound = self.ty(written);
                self.facts.add_base(param, bound);
            }
        }
        self.facts.set_generics(def, &generics);
    }
}

/// The first type among a node's children, other than a receiver's.
pub(super) fn written_type(node: Node<'_>) -> Option<Node<'_>> {
    node.children().find(|part| part.kind().ends_with("_type") && part.kind() != "receiver_type")
}

/// The `Cart` of `shop.Cart<T>?`, or all the text of a type that has no name.
pub(super) fn simple_name(written: Node<'_>) -> &str {
    match written.kind() {
        "user_type" => written.children().filter(|it| it.kind() == "type_identifier").last().map_or("", Node::text),
        "function_type" => "fun",
        _ => written_type(written).map_or("", simple_name),
    }
}
