//! Declarations of variables, fields and prototypes.

use lodemap_model::facts::{Access, Binding, DefId, DefKind, Expr, ExprId, Modifiers, Namespace, Role};
use lodemap_model::{Layout, Name, Via};

use super::declarators::{Declared, Named};
use super::initialisers::position;
use super::misreadings::is_macro;
use super::{CONSTRUCTOR, Home, Reader, has_word};
use crate::toolkit::expressions::ReadExpr;
use crate::toolkit::syntax::{Node, children_of};

impl<'t> Reader<'_, 't> {
    pub(super) fn declaration(&mut self, node: Node<'t>) {
        if self.unnamed_member(node).or_else(|| self.announced_member(node)).is_some() {
            return;
        }
        let first = node.field("declarator").map(|first| Named::within(first).word);
        let defines_type = node.field("type").is_some_and(|written| written.field("body").is_some());
        let ty = self.as_part_of(first, |this| this.type_of(node));
        for declarator in node.fields("declarator") {
            self.with_declared(node, declarator, ty, |this, mut declared| {
                if defines_type {
                    let class = this.facts.expr(Expr::TypeOf(ty));
                    this.facts.site(Role::Implicit(Via::Type), class, declarator);
                }
                let is_own = |value: &Node<'t>| value.span().start >= declarator.span().end;
                declared.value =
                    declared.value.or(node.fields("default_value").chain(node.fields("value")).find(is_own));
                match (this.home, declared.function) {
                    (Home::Block, Some(function)) if this.follows_macro(node, function) => {
                        _ = this.misread_call(declared)
                    }
                    (Home::Block, Some(function)) if this.builds_variable(node, function) => {
                        this.variable(node, declared)
                    }
                    (_, Some(_)) => _ = this.function(node, declared),
                    (Home::Block, None) => this.variable(node, declared),
                    (_, None) => _ = this.stored_variable(node, declared),
                }
            });
        }
        // What the grammar could not place may hold a call.
        let is_code = matches!(self.home, Home::Block);
        node.children().filter(|part| is_code && part.kind() == "ERROR").for_each(|error| self.items(error));
    }

    /// The grammar takes `FOR_EACH(item) run(item);` for a prototype, which code seldom has in a block.
    fn follows_macro(&self, declaration: Node<'t>, function: Node<'t>) -> bool {
        declaration.child("macro_type_specifier").is_some()
            || self.is_c()
                && (self.builds_variable(declaration, function) || declaration.field("type").is_some_and(is_macro))
    }

    fn misread_call(&mut self, declared: Declared<'t>) -> Option<()> {
        let (callee, name) = self.callee(declared.path?);
        let args = self.misread_arguments(declared.function?.field("parameters"));
        let call = self.facts.call(callee, &args);
        self.facts.site(Role::Call, call, name);
        Some(())
    }

    /// It takes `Lock held(mutex);` for one too.
    fn builds_variable(&self, declaration: Node<'t>, function: Node<'t>) -> bool {
        let is_value = |param: Node<'t>| {
            param.field("type").is_some_and(|it| !it.kind().contains("primitive") && !it.kind().contains("specifier"))
                && param.field("declarator").is_none_or(|declarator| declarator.kind() != "identifier")
        };
        let mut params = children_of(function.field("parameters")).peekable();
        !has_word(declaration, "extern") && params.peek().is_some() && params.all(is_value)
    }

    fn variable(&mut self, declaration: Node<'t>, declared: Declared<'t>) {
        let Some(name) = declared.path.filter(|_| !has_word(declaration, "extern")) else { return };
        let value = self.initial_value(declaration, declared);
        // After a macro without a semicolon, it may be a statement about something that exists.
        if declaration
            .field("type")
            .is_some_and(|written| is_macro(written) || written.kind() == "macro_type_specifier")
        {
            let namesake = self.in_first(None, name.name(), &[Namespace::Value, Namespace::Field]);
            self.facts.site(Role::Implicit(Via::Callback), namesake, name);
            if self.local(name).is_some() && declaration.child("macro_type_specifier").is_some() {
                return;
            }
        }
        self.introduce(name, declaration, declared.ty, value);
    }

    /// Makes a name, or each of a structured binding, a local variable.
    pub(super) fn introduce(&mut self, name: Node<'t>, declaration: Node<'t>, ty: ExprId, value: ExprId) {
        let is_deduced = declaration.field("type").is_some_and(|it| it.kind() == "placeholder_type_specifier");
        if name.kind() == "structured_binding_declarator" {
            for (part, index) in name.children().zip(0..) {
                self.locals.set(part.name(), self.facts.expr(Expr::Part { value, index }));
            }
        } else {
            self.locals.set(name.name(), if is_deduced { self.facts.inferred(value) } else { ty });
        }
    }

    /// A field, or a variable outside all functions.
    fn stored_variable(&mut self, declaration: Node<'t>, declared: Declared<'t>) -> Option<()> {
        let (owners, name) = self.owners(declared.path?);
        let def = self.define(DefKind::Variable, Named::within(name).word);
        let is_field = matches!(self.home, Home::Class(..));
        let is_static = has_word(declaration, "static");
        if owners.is_empty() {
            self.bind_def(Namespace::Field, def);
        }
        let key = self.key_of(def, Named::within(declared.path?).owner);
        if has_word(declaration, "extern") && declared.value.is_none() || is_field && is_static {
            self.await_body(def, key);
        } else if !is_field && !is_static {
            self.offer_body(def, key, owners.last().copied());
        }
        if is_field && !is_static {
            self.place_field(def, declaration, declared);
        }
        self.scoped(|this| {
            this.facts.enter(def);
            owners.into_iter().for_each(|owner| this.see_members_of(owner));
            this.optional(declaration.child("bitfield_clause").and_then(Node::first));
            let value = this.initial_value(declaration, declared);
            match declaration.field("type").filter(|it| it.kind() == "placeholder_type_specifier") {
                Some(_) => this.facts.def_mut(def).declared = this.facts.inferred(value),
                None => this.facts.def_mut(def).declared = declared.ty,
            }
        });
        Some(())
    }

    /// Binds a field for the initialisers that reach it: by its position in braces, and by its name in a constructor.
    fn place_field(&mut self, def: DefId, declaration: Node<'t>, declared: Declared<'t>) {
        let Home::Class(class, _, count) = &mut self.home else { return };
        let (class, index) = (*class, std::mem::replace(count, *count + 1));
        let is_primitive = matches!(self.facts.facts.expr(declared.ty), Expr::Standard { args, .. } if args.len == 0);
        let field = self.facts.expr(Expr::Def(def));
        if !is_primitive {
            self.facts.bind(class.members, Namespace::Field, position(index), field, true);
        }
        if !is_primitive && !declared.is_indirect && !self.is_c() && declaration.field("type").is_some() {
            self.facts.bind_def(class.members, Namespace::Impl, def);
        }
        if self.is_library {
            let earlier = self.facts.facts.list(self.facts.facts.def(class.def).params).to_vec();
            let part = self.facts.expr(Expr::Labelled { label: Binding::EVERY, value: declared.ty });
            self.facts.def_mut(class.def).params = self.facts.list(&[earlier, vec![part]].concat());
        }
    }

    /// Reads what builds a variable, and returns its value.
    fn initial_value(&mut self, declaration: Node<'t>, declared: Declared<'t>) -> ExprId {
        let written = declaration.field("type").filter(|written| !declared.is_indirect && may_be_class(*written));
        let built = written.filter(|_| !self.is_c()).map(|written| Named::within(written).word);
        let has_sign = |value: Node<'t>| value.source()[..value.span().start as usize].trim_end().ends_with('=');
        let args = match (declared.function, declared.value) {
            (Some(function), _) => self.misread_arguments(function.field("parameters")),
            (_, Some(list)) if list.kind() == "argument_list" => self.arguments(Some(list)),
            (_, Some(list)) if list.kind() == "initializer_list" && built.is_some() && !has_sign(list) => {
                self.braced(list, declared.ty)
            }
            (_, Some(value)) => return self.expecting(value, declared.ty),
            (None, None) => {
                if let Some(name) = built {
                    let constructors = self.facts.member(declared.ty, CONSTRUCTOR, Access::In(Namespace::Value));
                    self.facts.site(Role::Implicit(Via::Constructor), constructors, name);
                }
                return ExprId::ABSENT;
            }
        };
        match built {
            Some(name) => self.build(declared.ty, &args, name),
            None => args.first().copied().unwrap_or_default(),
        }
    }

    pub(super) fn build(&mut self, ty: ExprId, args: &[ExprId], at: Node<'t>) -> ExprId {
        let class = self.facts.expr(Expr::TypeOf(ty));
        let call = self.facts.call(class, args);
        self.facts.site(Role::Call, call, at);
        ty
    }

    /// The values in what the grammar has read as parameters.
    fn misread_arguments(&mut self, list: Option<Node<'t>>) -> Vec<ExprId> {
        children_of(list).map(|param| self.misread_argument(param).unwrap_or_default()).collect()
    }

    fn misread_argument(&mut self, param: Node<'t>) -> Option<ExprId> {
        let name = param.field("type")?;
        let Some(rest) = param.field("declarator") else { return Some(self.value_named(name)) };
        let args = match rest.kind() {
            "abstract_function_declarator" => self.misread_arguments(rest.field("parameters")),
            "parenthesized_declarator" => vec![self.optional(rest.first())],
            _ => {
                let value = self.value_named(name);
                rest.descendants().filter(|part| part.kind() == "identifier").for_each(|part| _ = self.expr(part));
                return (!rest.kind().contains("array")).then_some(value);
            }
        };
        let (callee, word) = self.callee(name);
        let call = self.facts.call(callee, &args);
        self.facts.site(Role::Call, call, word);
        Some(call)
    }

    /// Says that the definition of what is declared here may stand in any file.
    pub(super) fn await_body(&mut self, def: DefId, key: Name) {
        self.facts.modify(def, Modifiers::OPEN);
        self.facts.def_mut(def).value = self.facts.expr(Expr::Package(key));
    }

    /// Lets the declarations of all files find a definition. `owner` is its last qualifier.
    pub(super) fn offer_body(&mut self, def: DefId, key: Name, owner: Option<ExprId>) {
        self.facts.publish(Namespace::Impl, key, def);
        self.facts.def_mut(def).value = self.facts.expr(Expr::Package(key));
        let owner = owner.unwrap_or_else(|| self.own_namespace());
        self.facts.add_base(def, owner);
    }

    /// What a declaration and its definition share: their name, and that of the class or the namespace around them.
    pub(super) fn key_of(&self, def: DefId, owner: Option<Node<'t>>) -> Name {
        let holder = match (owner, self.home) {
            (Some(owner), _) => owner.text(),
            (None, Home::Class(_, name, _)) => name,
            (None, _) if self.has_c_linkage => "",
            (None, _) => self.namespace_name(),
        };
        Layout::body(Name::of(holder), self.facts.facts.def(def).name)
    }
}

fn may_be_class(written: Node<'_>) -> bool {
    matches!(written.kind(), "type_identifier" | "template_type" | "qualified_identifier")
}
