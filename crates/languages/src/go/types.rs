//! Written types and signatures. Each type is read as a value of it.

use lodemap_model::facts::{Binding, DefId, DefKind, Expr, ExprId, Role};
use lodemap_model::{Name, Via};

use super::Reader;
use crate::toolkit::declarations::Parameters;
use crate::toolkit::expressions::ReadExpr;
use crate::toolkit::syntax::{Node, children_of};

impl<'t> Reader<'_, 't> {
    pub(super) fn ty(&mut self, node: Node<'t>) -> ExprId {
        self.ty_via(node, Via::Type)
    }

    pub(super) fn optional_ty(&mut self, node: Option<Node<'t>>) -> ExprId {
        node.map_or(ExprId::ABSENT, |node| self.ty(node))
    }

    /// The parser reads a type as an expression where it could be either, as in `new(T)`.
    pub(super) fn ty_via(&mut self, node: Node<'t>, via: Via) -> ExprId {
        let mut container = |name, parts: &[&str]| {
            let parts: Vec<_> = parts.iter().map(|part| self.optional_ty(node.field(part))).collect();
            self.facts.standard(name, &parts)
        };
        match node.kind() {
            "slice_type" | "array_type" | "implicit_length_array_type" => container("_slice", &["element"]),
            "map_type" => container("_map", &["key", "value"]),
            "channel_type" => container("_chan", &["value"]),
            "pointer_type" | "parenthesized_type" | "negated_type" | "unary_expression" => {
                self.optional_ty(node.first())
            }
            "type_elem" | "type_constraint" => {
                let members: Vec<_> = node.children().map(|member| self.ty(member)).collect();
                self.facts.union(&members)
            }
            "struct_type" => self.anonymous(DefKind::Class, node),
            "interface_type" if node.first().is_some() => self.anonymous(DefKind::Interface, node),
            "function_type" => {
                let start = self.locals.mark();
                let (params, result) = self.signature(node);
                self.locals.undo(start);
                self.facts.callable(&params, result)
            }
            "generic_type" => {
                let path = node.field("type").map_or(ExprId::ABSENT, |generic| self.type_path(generic, via));
                let args: Vec<_> =
                    children_of(node.field("type_arguments")).map(|argument| self.ty(argument)).collect();
                self.facts.instance(path, &args)
            }
            _ if node.kind() == "interface_type" || node.text() == "any" => self.facts.expr(Expr::Unknown),
            _ => {
                let path = self.type_path(node, via);
                self.facts.instance(path, &[])
            }
        }
    }

    fn type_path(&mut self, node: Node<'t>, via: Via) -> ExprId {
        match (node.kind(), node.field("package").zip(node.field("name"))) {
            ("type_identifier" | "identifier", _) => self.used(node, via),
            (_, Some((package, name))) => {
                let path = self.selection(package, name);
                self.facts.site(Role::Use(via), path, name);
                path
            }
            (kind, None) if kind.ends_with("_type") => ExprId::ABSENT,
            _ => self.expr(node),
        }
    }

    pub(super) fn type_parameters(&mut self, def: DefId, node: Node<'t>) {
        let list = children_of(node.field("type_parameters"));
        let generics = self
            .facts
            .type_parameters(list.clone().flat_map(|declaration| declaration.fields("name")), &mut self.locals);
        let mut params = generics.iter();
        for declaration in list {
            let bound = declaration.field("type").filter(|bound| bound.text() != "any").map(|bound| self.ty(bound));
            for &param in params.by_ref().take(declaration.fields("name").count()) {
                bound.into_iter().for_each(|bound| self.facts.add_base(param, bound));
            }
        }
        self.facts.set_generics(def, &generics);
    }

    /// The parameters and the result, whose names become local variables.
    pub(super) fn signature(&mut self, node: Node<'t>) -> (Parameters, ExprId) {
        let mark = self.locals.mark();
        let params = self.parameters(node.field("parameters"));
        // A parameter may have the name of a package or type that the result needs.
        let named = self.locals.since(mark);
        self.locals.undo(mark);
        let results: Vec<_> = match node.field("result") {
            Some(list) if list.kind() == "parameter_list" => {
                self.parameters(Some(list)).into_iter().map(|(_, declared)| declared).collect()
            }
            single => single.map(|written| self.ty(written)).into_iter().collect(),
        };
        named.into_iter().for_each(|(name, value)| self.locals.set(name, value));
        (params, if let [only] = results[..] { only } else { self.facts.of_list(&results, Expr::Tuple) })
    }

    pub(super) fn parameters(&mut self, list: Option<Node<'t>>) -> Parameters {
        let types: Vec<_> = children_of(list).map(|parameter| self.optional_ty(parameter.field("type"))).collect();
        let mut params = Vec::new();
        for (node, declared) in children_of(list).zip(types) {
            let is_rest = node.kind() == "variadic_parameter_declaration";
            let value = if is_rest { self.facts.standard("_slice", &[declared]) } else { declared };
            node.fields("name").for_each(|name| self.locals.set(name.name(), value));
            let unnamed = node.field("name").is_none().then_some(Name::of("_"));
            let labels = node.fields("name").map(Node::name).chain(unnamed);
            params.extend(labels.map(|label| (if is_rest { Binding::REST } else { label }, declared)));
        }
        params
    }
}
