//! Written types, interfaces and aliases.

use lodemap_model::facts::{Access, Binding, DefId, DefKind, Expr, ExprId, Modifiers, Namespace, Receiver, Role};
use lodemap_model::{Name, SymbolKind, Via};

use super::blocks::Declaration;
use super::functions::Member;
use super::{PROPERTY, Reader, key};
use crate::toolkit::declarations::Class;
use crate::toolkit::expressions::ReadExpr;
use crate::toolkit::syntax::{Node, children_of};

/// A nameless type takes at most this many of the type parameters around it.
const MAX_CAPTURED: usize = 12;

impl Reader<'_> {
    pub(super) fn annotation(&mut self, node: Option<Node<'_>>) -> ExprId {
        node.map_or(ExprId::ABSENT, |written| self.ty(written))
    }

    pub(super) fn ty(&mut self, node: Node<'_>) -> ExprId {
        self.try_ty(node).unwrap_or_default()
    }

    pub(super) fn type_arguments(&mut self, node: Node<'_>) -> Vec<ExprId> {
        self.tys(node.field("type_arguments"))
    }

    fn tys(&mut self, list: Option<Node<'_>>) -> Vec<ExprId> {
        children_of(list).map(|written| self.ty(written)).collect()
    }

    fn try_ty(&mut self, node: Node<'_>) -> Option<ExprId> {
        Some(match node.kind() {
            "type_identifier" | "nested_type_identifier" => self.applied_type(node, &[]),
            "generic_type" => {
                let args = self.type_arguments(node);
                self.applied_type(node.field("name")?, &args)
            }
            "predefined_type" | "literal_type" | "template_literal_type" => match node.text() {
                "any" | "unknown" | "object" => return None,
                "void" | "never" | "null" | "undefined" => self.facts.expr(Expr::Nothing),
                kind @ ("string" | "number" | "boolean") => self.primitive(kind),
                "true" | "false" => self.primitive("boolean"),
                text if text.starts_with(['"', '\'', '`']) => self.primitive("string"),
                _ => self.facts.standard("String", &[]),
            },
            "this_type" | "this" => self.facts.expr(Expr::This(self.class?.def)),
            "array_type" => {
                let item = self.tys(Some(node));
                self.facts.standard("Array", &item)
            }
            // The rest of a tuple stands for its items.
            "rest_type" => {
                let items = self.annotation(node.first());
                self.facts.protocol(items, "_at")
            }
            "tuple_type" => {
                let parts = self.tys(Some(node));
                self.facts.of_list(&parts, Expr::Tuple)
            }
            "union_type" => {
                let members = self.tys(Some(node));
                self.facts.union(&members)
            }
            "intersection_type" => self.intersection(node),
            "function_type" => self.closure(node, ExprId::ABSENT, ExprId::ABSENT),
            "constructor_type" => {
                let built = self.signature(node, None, ExprId::ABSENT, ExprId::ABSENT).declared;
                self.facts.callable(&[], built)
            }
            // A guard gives the type that it tests for, by which its argument is narrowed.
            "type_predicate" => {
                let tested = self.annotation(node.field("type"));
                self.facts.expr(Expr::TypeOf(tested))
            }
            "type_query" => self.expr(node.first()?),
            "lookup_type" => self.lookup(node)?,
            "object_type" => self.object_type(node),
            "conditional_type" => self.scoped(|this| {
                let parts = this.tys(Some(node));
                this.facts.of_list(parts.get(2..).unwrap_or_default(), Expr::Undecided)
            }),
            "infer_type" => {
                self.types.set(node.first()?.name(), ExprId::ABSENT);
                return None;
            }
            "required_parameter" | "optional_parameter" => self.annotation(node.field("type")),
            "index_type_query" => {
                self.tys(Some(node));
                self.facts.standard("String", &[])
            }
            _ => *self.tys(Some(node)).last()?,
        })
    }

    /// `Omit<T, K>` is taken for all of `T`, so it comes after the parts that may declare its keys anew.
    fn intersection(&mut self, node: Node<'_>) -> ExprId {
        let mut parts: Vec<_> = node.children().map(|part| (part.text().starts_with("Omit<"), self.ty(part))).collect();
        parts.sort_by_key(|&(omits, _)| omits);
        let parts: Vec<_> = parts.into_iter().map(|(_, part)| part).collect();
        self.facts.of_list(&parts, Expr::Bounded)
    }

    fn applied_type(&mut self, name: Node<'_>, args: &[ExprId]) -> ExprId {
        match (name.text(), args) {
            ("ReturnType" | "InstanceType", &[callable]) => self.facts.call(callable, &[]),
            ("Awaited", &[promise]) => self.awaited(promise),
            _ => {
                let path = self.types.get(name.name()).unwrap_or_else(|| {
                    let path = self.type_path(name);
                    self.facts.site(Role::Use(Via::Type), path, name);
                    path
                });
                self.facts.instance(path, args)
            }
        }
    }

    fn type_path(&mut self, node: Node<'_>) -> ExprId {
        match node.first().zip(node.children().last()) {
            Some((owner, name)) => {
                let owner = self.type_path(owner);
                self.facts.member(owner, name.name(), Access::In(Namespace::Type))
            }
            None => self.module_in_type(node).unwrap_or_else(|| self.facts.named(node.name(), Namespace::Type)),
        }
    }

    /// `Owner["name"]` or `Items[number]`.
    fn lookup(&mut self, node: Node<'_>) -> Option<ExprId> {
        let owner = *self.tys(Some(node)).first()?;
        let index = node.children().nth(1)?;
        Some(match index.first().filter(|key| key.kind() == "string") {
            Some(name) => self.facts.member(owner, key(name), PROPERTY),
            None => self.facts.protocol(owner, "_at"),
        })
    }

    pub(super) fn type_parameters(&mut self, def: Option<DefId>, node: Node<'_>) {
        let Some(list) = node.field("type_parameters") else { return };
        let written = list.children().filter(|parameter| parameter.field("name").is_some());
        let params = self
            .facts
            .type_parameters(written.clone().filter_map(|parameter| parameter.field("name")), &mut self.types);
        def.into_iter().for_each(|def| self.facts.set_generics(def, &params));
        self.generics.extend(&params);
        for (node, param) in written.zip(params) {
            if let Some(constraint) = node.field("constraint") {
                let bound = self.ty(constraint);
                self.facts.add_base(param, bound);
            }
            self.facts.def_mut(param).declared = self.annotation(node.field("value"));
        }
    }

    /// An interface or an alias. An alias of an object type is as good as an interface.
    pub(super) fn named_type(&mut self, declaration: &Declaration<'_>, kind: SymbolKind, name: Node<'_>) -> DefId {
        let node = declaration.node;
        let value = declaration.node.field("value");
        let body =
            node.field("body").or(value.filter(|&value| value.kind() == "object_type" && mapping(value).is_none()));
        let def =
            self.facts.def(if body.is_some() { DefKind::Interface } else { DefKind::Alias }, name.name(), name.span());
        self.declare(def, kind, name, declaration, body);
        self.inside(def, |this| {
            this.type_parameters(Some(def), node);
            for base in this.tys(node.child("extends_type_clause")) {
                this.facts.add_base(def, base);
            }
            match body {
                Some(body) => this.type_members(def, body, false),
                None => {
                    this.facts.def_mut(def).declared = this.annotation(value);
                    value.into_iter().for_each(|written| this.add_choices(written));
                }
            }
        });
        def
    }

    /// An interface without a name. It takes the type parameters around it as its own.
    fn object_type(&mut self, node: Node<'_>) -> ExprId {
        if let Some((clause, signature)) = mapping(node) {
            return self.scoped(|this| this.mapped(clause, signature)).unwrap_or_default();
        }
        let def = self.facts.def(DefKind::Interface, Name::of("<anonymous>"), node.span());
        let generics = self.generics[self.generics.len().saturating_sub(MAX_CAPTURED)..].to_vec();
        self.facts.set_generics(def, &generics);
        let is_in_alias = self.facts.facts.def(self.facts.at.def).kind == DefKind::Alias;
        self.inside(def, |this| this.type_members(def, node, !is_in_alias));
        let args: Vec<_> = generics.iter().map(|&generic| self.facts.instance_of(generic)).collect();
        let path = self.facts.expr(Expr::Def(def));
        self.facts.instance(path, &args)
    }

    /// A mapping over the keys of a type is taken for that type, and any other for a record.
    fn mapped(&mut self, clause: Node<'_>, signature: Node<'_>) -> Option<ExprId> {
        self.types.set(clause.field("name")?.name(), ExprId::ABSENT);
        let keys = clause.field("type")?;
        let value = self.annotation(signature.field("type"));
        if keys.kind() == "index_type_query" {
            let source = self.annotation(keys.first());
            return Some(self.facts.expr(Expr::Loose(source)));
        }
        let keys = self.ty(keys);
        Some(self.facts.standard("Record", &[keys, value]))
    }

    fn type_members(&mut self, def: DefId, body: Node<'_>, is_hidden: bool) {
        let class = self.facts.class(def);
        self.in_class(class, |this| {
            Declaration::all_in(body).iter().for_each(|member| this.type_member(class, member, is_hidden))
        });
    }

    pub(super) fn type_member(&mut self, class: Class, declaration: &Declaration<'_>, is_hidden: bool) {
        let node = declaration.node;
        let function = node.field("type").and_then(Node::first).filter(|written| written.kind() == "function_type");
        let member = Member { is_hidden, ..Member::default() };
        match (node.kind(), node.field("name")) {
            ("method_signature", Some(name)) => self.method(declaration, node, name, member),
            ("property_signature", Some(name)) if let Some(function) = function => {
                self.method(declaration, function, name, member)
            }
            ("property_signature", Some(name)) => self.field(class, declaration, name, is_hidden),
            (kind, _) => {
                let name = if kind == "index_signature" { Name::of("_at") } else { Binding::SIGNATURE };
                self.facts.modify(class.def, Modifiers::OPEN);
                let def = self.facts.def(DefKind::Function(Receiver::Instance), name, node.span());
                self.facts.bind_def(class.members, Namespace::Value, def);
                self.inside(def, |this| this.define(def, declaration, node, ExprId::ABSENT, ExprId::ABSENT));
            }
        }
    }
}

fn mapping(object: Node<'_>) -> Option<(Node<'_>, Node<'_>)> {
    let signature = object.first()?;
    Some((signature.child("mapped_type_clause")?, signature))
}
