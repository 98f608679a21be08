//! Classes, structs, unions and enums.

use lodemap_model::Via;
use lodemap_model::facts::{Access, Binding, DefKind, Expr, ExprId, Modifiers, Namespace, Role};

use super::declarators::Named;
use super::names::word_of;
use super::{Home, Reader};
use crate::toolkit::declarations::Class;
use crate::toolkit::expressions::ReadExpr;
use crate::toolkit::syntax::{Node, children_of};

impl<'t> Reader<'_, 't> {
    /// A value of the type that a specifier defines or names. `alias` is the name that a `typedef` gives it.
    pub(super) fn class(&mut self, node: Node<'t>, alias: Option<Node<'t>>) -> ExprId {
        let path = node.field("name");
        let Some(body) = node.field("body") else {
            return path.map_or(ExprId::ABSENT, |path| self.tag_named(path));
        };
        let generics = std::mem::take(&mut self.generics);
        let tag = path.map(|path| Named::within(path).word);
        let def = self.define(DefKind::Class, alias.or(tag).unwrap_or(node));
        self.facts.set_generics(def, &generics);
        // Nothing is asked of a class for the pure methods of its bases.
        self.facts.modify(def, Modifiers::ABSTRACT);
        let class = self.facts.class(def);
        let value = self.facts.expr(Expr::Def(def));
        let (owners, last) = path.map(|path| self.owners(path)).unzip();
        // A specialisation is not told from its template.
        if let Some(tag) = tag.filter(|_| last.is_some_and(Node::is_leaf)) {
            self.bind_tag(tag, value, generics.len(), alias.is_some_and(|alias| alias.text() == tag.text()));
        }
        // A class's own name is a member of it, by which its heirs know it in any namespace.
        if let Some(tag) = tag.filter(|_| !self.is_c() && !self.is_library) {
            self.facts.bind(class.members, Namespace::Type, tag.name(), value, true);
        }
        alias.into_iter().for_each(|alias| self.bind(Namespace::Type, alias.name(), value));
        let enclosing = self.home;
        self.scoped(|this| {
            this.facts.enter(def);
            owners.into_iter().flatten().for_each(|owner| this.see_members_of(owner));
            this.bases(class, node);
            this.this = this.facts.expr(Expr::This(def));
            this.see_members_of(this.this);
            this.home = Home::Class(class, tag.map_or("", Node::text), 0);
            if node.kind() == "enum_specifier" {
                let is_scoped = node.child("class").or(node.child("struct")).is_some();
                this.enumerators(body, Some(enclosing).filter(|_| !is_scoped));
            } else {
                this.items(body);
            }
        });
        self.facts.instance_of(def)
    }

    /// `struct stat` is not the function `stat`, nor need it be what a `typedef` calls `stat`.
    fn tag_named(&mut self, path: Node<'t>) -> ExprId {
        if !path.is_leaf() {
            return self.ty(path);
        }
        let class = self.facts.named(path.name(), Namespace::Tag);
        self.facts.site(Role::Use(Via::Type), class, path);
        self.facts.instance(class, &[])
    }

    fn bind_tag(&mut self, tag: Node<'t>, class: ExprId, generics: usize, is_aliased: bool) {
        self.bind(Namespace::Tag, tag.name(), class);
        // In C, a struct in another is not hidden by it.
        if matches!(self.home, Home::Class(..)) && self.namespace == 0 {
            self.contribute(0, Namespace::Tag, tag.name(), class);
        }
        if !self.is_c() && !is_aliased {
            self.bind(Namespace::Type, tag.name(), class);
        }
        if self.is_library && generics > 0 {
            self.bind(Namespace::Generic(generics as u8), tag.name(), class);
        }
    }

    /// Enters a scope that has the members of a class or a namespace.
    pub(super) fn see_members_of(&mut self, owner: ExprId) {
        self.facts.enter_block();
        self.facts.bind(self.facts.at.scope, Namespace::Value, Binding::GLOB, owner, true);
    }

    fn bases(&mut self, class: Class, node: Node<'t>) {
        let written = children_of(node.child("base_class_clause"));
        for base in written.filter(|part| part.kind().ends_with("identifier") || part.kind() == "template_type") {
            let (owner, last) = self.qualifiers(base);
            let arguments = self.template_arguments(last.field("arguments"));
            let path = self.segment(owner, word_of(last), &[Namespace::Type]);
            self.facts.site(Role::Use(Via::Value), path, word_of(last));
            let base = self.facts.instance(path, &arguments);
            self.facts.add_base(class.def, base);
            self.facts.modify(class.def, Modifiers::EXTENDS);
        }
        if node.kind() == "enum_specifier" {
            let scalar = self.facts.standard("_scalar", &[]);
            self.facts.add_base(class.def, scalar);
        }
    }

    /// `enclosing` is where the names of an enum that has no scope are also seen.
    fn enumerators(&mut self, list: Node<'t>, enclosing: Option<Home<'t>>) {
        self.items(list);
        let Some(enclosing) = enclosing else { return };
        let own = self.facts.at.def;
        let home = std::mem::replace(&mut self.home, enclosing);
        for name in list.descendants().filter(|part| part.kind() == "enumerator").filter_map(|it| it.field("name")) {
            let class = self.facts.expr(Expr::Def(own));
            let value = self.facts.member(class, name.name(), Access::In(Namespace::Field));
            // Neither does a struct hide them in C.
            if matches!(enclosing, Home::Block) || matches!(enclosing, Home::Class(..)) && self.is_c() {
                self.contribute(self.namespace, Namespace::Field, name.name(), value);
            } else {
                self.bind(Namespace::Field, name.name(), value);
            }
        }
        self.home = home;
    }

    pub(super) fn enumerator(&mut self, node: Node<'t>) -> Option<()> {
        let own = self.facts.instance_of(self.facts.at.def);
        let def = self.define(DefKind::Variable, node.field("name")?);
        self.facts.def_mut(def).declared = own;
        self.bind_def(Namespace::Field, def);
        let outer = self.facts.enter(def);
        self.optional(node.field("value"));
        self.facts.at = outer;
        Some(())
    }

    /// The fields of a struct or a union without any name are those of the one around it.
    pub(super) fn unnamed_member(&mut self, declaration: Node<'t>) -> Option<()> {
        let written =
            declaration.field("type").filter(|it| it.field("name").is_none() && it.kind() != "enum_specifier")?;
        declaration.field("declarator").is_none().then_some(())?;
        self.items(written.field("body")?);
        Some(())
    }

    /// `struct Impl;` in a class. Its definition, `struct Outer::Impl {…}`, is bound in the namespace that it stands in.
    pub(super) fn announced_member(&mut self, declaration: Node<'t>) -> Option<()> {
        let written =
            declaration.field("type").filter(|it| it.kind().ends_with("_specifier") && it.field("body").is_none())?;
        let name = written
            .field("name")
            .filter(|_| declaration.field("declarator").is_none() && matches!(self.home, Home::Class(..)))?;
        let namespace = self.own_namespace();
        let class = self.facts.member(namespace, name.name(), Access::In(Namespace::Type));
        self.bind(Namespace::Type, name.name(), class);
        Some(())
    }

    /// What a friend declares belongs to the namespace around the class.
    pub(super) fn friend(&mut self, node: Node<'t>) {
        let home = std::mem::replace(&mut self.home, Home::Namespace);
        let functions = node.children().filter(|part| matches!(part.kind(), "declaration" | "function_definition"));
        functions.for_each(|function| self.item(function));
        self.home = home;
    }
}
