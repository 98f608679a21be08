//! Classes and enums.

use lodemap_model::facts::{DefId, DefKind, Expr, ExprId, Modifiers, Namespace, Role};
use lodemap_model::{Name, SymbolKind, Via};

use super::blocks::Declaration;
use super::functions::Member;
use super::{Frame, Reader, choices, is_closure, key, modifiers, unwrapped};
use crate::toolkit::declarations::Class;
use crate::toolkit::expressions::ReadExpr;
use crate::toolkit::syntax::{Node, children_of};

impl Reader<'_> {
    pub(super) fn class(&mut self, declaration: &Declaration<'_>, node: Node<'_>, name: Node<'_>) -> DefId {
        let def = self.facts.def(DefKind::Class, name.name(), name.span());
        self.declare(def, SymbolKind::Class, name, declaration, node.field("body"));
        if self.opaque_owner() == DefId::FILE {
            self.holders.insert(name.name(), def);
        }
        self.inside(def, |this| {
            this.decorators(&declaration.decorators);
            this.class_body(def, node);
        });
        def
    }

    pub(super) fn class_expression(&mut self, node: Node<'_>) -> ExprId {
        let def = self.facts.def(DefKind::Class, Name::of("<anonymous>"), node.span());
        self.inside(def, |this| this.class_body(def, node));
        self.facts.expr(Expr::Def(def))
    }

    pub(super) fn in_class<T>(&mut self, class: Class, read: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.class.replace(class);
        let result = read(self);
        self.class = outer;
        result
    }

    pub(super) fn add_prototype(&mut self, class: Class) {
        let instance = self.facts.instance_of(class.def);
        self.facts.bind(class.members, Namespace::Value, Name::of("prototype"), instance, false);
    }

    pub(super) fn decorators(&mut self, decorators: &[Node<'_>]) {
        for written in decorators.iter().filter_map(|decorator| decorator.first()) {
            let decorator = self.callee(written);
            self.facts.mark(decorator);
            self.facts.site(Role::Implicit(Via::Decorator), decorator, written);
        }
    }

    fn class_body(&mut self, def: DefId, node: Node<'_>) {
        self.facts.modify(def, modifiers::of_class(node));
        self.type_parameters(Some(def), node);
        let mut class = self.facts.class(def);
        self.add_prototype(class);
        for clause in children_of(node.child("class_heritage")) {
            if let Some(parent) = clause.field("value") {
                let path = self.expr(parent);
                let args = self.type_arguments(clause);
                class.superclass = self.facts.instance(path, &args);
                self.facts.add_base(def, class.superclass);
                continue;
            }
            for interface in clause.children() {
                let interface = self.ty(interface);
                self.facts.add_base(def, interface);
            }
        }
        let mut members = node.field("body").map(Declaration::all_in).unwrap_or_default();
        // Fields come first and the constructor last, so that an assignment to `this` finds what the class declares.
        members.sort_by_key(|member| {
            (
                member.node.kind() != "public_field_definition",
                member.node.field("name").is_some_and(|name| name.text() == "constructor"),
            )
        });
        self.in_class(class, |this| members.iter().for_each(|member| this.class_member(class, member)));
    }

    fn class_member(&mut self, class: Class, declaration: &Declaration<'_>) {
        let node = declaration.node;
        let is_static = node.child("static").is_some();
        let own = self.own_value(class, is_static);
        let outer = std::mem::replace(&mut self.frame, Frame { this: own, ..Frame::default() });
        match (node.field("name"), node.field("value").map(unwrapped).filter(|&value| is_closure(value))) {
            _ if node.kind() == "index_signature" => self.type_member(class, declaration, true),
            (Some(name), Some(closure)) => {
                let expected = self.annotation(node.field("type"));
                self.method(declaration, closure, name, Member { is_static, expected, ..Member::default() });
            }
            (Some(name), None) if node.kind() == "public_field_definition" => {
                self.field(class, declaration, name, false)
            }
            (Some(name), None) => self.method(declaration, node, name, Member { is_static, ..Member::default() }),
            (None, _) => _ = self.statement(node),
        }
        self.frame = outer;
    }

    pub(super) fn field(&mut self, class: Class, declaration: &Declaration<'_>, name: Node<'_>, is_hidden: bool) {
        let def = self.facts.def(DefKind::Variable, key(name), name.span());
        let value = declaration.node.field("value");
        if !is_hidden {
            self.declare(def, SymbolKind::Field, name, declaration, value);
        }
        self.facts.bind_def(class.members, Namespace::Value, def);
        self.modify_member(def, declaration, name);
        self.untyped.insert((class.members, key(name)), def);
        self.inside(def, |this| {
            this.decorators(&declaration.decorators);
            let declared = this.annotation(declaration.node.field("type"));
            this.facts.def_mut(def).declared = declared;
            if value.is_some() {
                let value = this.expecting(value, declared);
                this.facts.claim_fit(declared, value, name);
                this.facts.add_value(def, value);
            }
            this.uncheck(def, declaration.node);
        });
    }

    pub(super) fn enumeration(&mut self, declaration: &Declaration<'_>, name: Node<'_>) -> DefId {
        let def = self.facts.def(DefKind::Class, name.name(), name.span());
        let body = declaration.node.field("body");
        self.declare(def, SymbolKind::Enum, name, declaration, body);
        let members = self.facts.members(def);
        let own = self.facts.instance_of(def);
        let base = self.facts.standard("String", &[]);
        self.facts.add_base(def, base);
        let case = Modifiers::CASE.when(choices::has_distinct_members(body));
        self.inside(def, |this| {
            for member in body.map(Declaration::all_in).unwrap_or_default() {
                let name = member.node.field("name").unwrap_or(member.node);
                let variant = this.facts.def(DefKind::Variable, key(name), name.span());
                this.declare(variant, SymbolKind::Variant, name, &member, None);
                this.facts.def_mut(variant).declared = own;
                this.facts.modify(variant, case);
                super::BOTH.into_iter().for_each(|namespace| this.facts.bind_def(members, namespace, variant));
                this.introduce(key(name), own, ExprId::ABSENT);
                let value = this.inside(variant, |this| this.optional(member.node.field("value")));
                this.facts.hold(variant, value);
            }
        });
        def
    }
}
