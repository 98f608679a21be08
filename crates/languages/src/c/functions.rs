//! Functions and methods, with their parameters and bodies.

use lodemap_model::facts::{Access, Binding, By, DefId, DefKind, Expr, ExprId, Modifiers, Namespace};
use lodemap_model::facts::{Passing, Reach, Receiver, Role, ScopeId};
use lodemap_model::{Language, Layout, Name, Via};

use super::declarators::{Declared, Named};
use super::names::word_of;
use super::{CONSTRUCTOR, Home, Reader, has_word, misreadings, symbols};
use crate::toolkit::expressions::ReadExpr;
use crate::toolkit::syntax::{Node, children_of};

#[derive(Clone, Copy)]
pub(super) struct Parameter<'t> {
    name: Option<Node<'t>>,
    /// Its name, or else that of its type.
    label: Name,
    ty: ExprId,
    passing: Passing,
}

impl Parameter<'_> {
    pub(super) fn labelled(&self) -> (Name, ExprId) {
        (if self.passing.by == By::Rest { Binding::REST } else { self.label }, self.ty)
    }
}

impl<'t> Reader<'_, 't> {
    pub(super) fn function_definition(&mut self, node: Node<'t>) -> Option<()> {
        if let Some((suite, name)) = symbols::named_test(node) {
            return self.named_test(node, suite, name);
        }
        let declarator = node.field("declarator")?;
        // Such a "function" in a block is a macro for a loop.
        if matches!(self.home, Home::Block) {
            return self.loop_macro(node);
        }
        let ty = self.as_part_of(Some(Named::within(declarator).word), |this| this.type_of(node));
        self.with_declared(node, declarator, ty, |this, declared| _ = this.function(node, declared));
        Some(())
    }

    /// A prototype or a definition.
    pub(super) fn function(&mut self, node: Node<'t>, declared: Declared<'t>) -> Option<()> {
        let generics = std::mem::take(&mut self.generics);
        let path = declared.path?;
        let (owners, last) = self.owners(path);
        let named = Named::within(path);
        let class = if let Home::Class(class, name, _) = self.home { Some((class, name)) } else { None };
        let is_static = has_word(node, "static");
        let is_method = class.is_some() && !is_static || !owners.is_empty();
        let def =
            self.define(DefKind::Function(if is_method { Receiver::Instance } else { Receiver::None }), named.word);
        self.facts.set_generics(def, &generics);
        let holder = named.owner.map(Node::text).or(class.map(|(_, name)| name));
        if holder == Some(named.word.text()) && node.field("type").is_none() {
            self.facts.def_mut(def).name = CONSTRUCTOR;
        }
        let body = node.field("body").or(node.child("try_statement"));
        let is_complete = body.is_some() || node.tokens().any(|part| part.kind() == "default_method_clause");
        // In `HANDLER(name) {…}`, the macro makes some other name of it.
        let is_named = declared.function.is_some();
        if owners.is_empty() && is_named {
            self.bind_def(Namespace::Value, def);
        }
        let key = self.key_of(def, named.owner);
        let key = if is_static && class.is_none() { Layout::kept(self.facts.facts.file, key) } else { key };
        if !is_complete {
            self.await_body(def, key);
        } else if is_named && class.is_none() {
            self.offer_body(def, key, owners.last().copied());
        }
        self.describe_function(def, node, declared.function, last);

        self.scoped(|this| {
            this.facts.enter(def);
            owners.iter().for_each(|&owner| this.see_members_of(owner));
            this.this = owners.last().map_or(this.this, |&owner| this.facts.instance(owner, &[]));
            this.home = Home::Block;
            this.facts.enter_block();
            let params = this.signature(def, node, declared, class.map(|(class, _)| class.members));
            this.enter_parameters(&params);
            let around = std::mem::take(&mut this.returned);
            // The parameters of an old definition are declared before its body.
            let parts = node.children().filter(|part| matches!(part.kind(), "declaration" | "field_initializer_list"));
            parts.chain(body).for_each(|part| this.item(part));
            let returned = std::mem::replace(&mut this.returned, around);
            if this.facts.facts.def(def).declared == ExprId::ABSENT {
                let first = returned.first().copied().unwrap_or_default();
                let deduced = this.facts.inferred(first);
                this.facts.def_mut(def).declared = this.facts.expr(Expr::Loose(deduced));
            }
        });
        Some(())
    }

    fn describe_function(&mut self, def: DefId, node: Node<'t>, function: Option<Node<'t>>, name: Node<'t>) {
        // In capitals, it is the end of a macro that the grammar was shown as the keyword.
        let after = |word| children_of(function).any(|part| part.text().eq_ignore_ascii_case(word));
        let overrides = after("override");
        let is_virtual = overrides || after("final") || has_word(node, "virtual");
        // A destructor and a conversion override what has another name.
        let is_named = !matches!(name.kind(), "destructor_name" | "operator_cast");
        let modifiers = Modifiers::OVERRIDES.when(overrides && is_named)
            | Modifiers::STUB.when(is_virtual)
            | Modifiers::SEALED.when(after("const"));
        self.facts.modify(def, modifiers);
        let reach = match name.kind() {
            "destructor_name" | "operator_name" | "operator_cast" => Reach::Language,
            // A conversion, a container or an heir runs it without naming it.
            _ if self.facts.facts.def(def).name == CONSTRUCTOR => Reach::Language,
            _ if is_virtual => Reach::ForeignBase,
            _ => Reach::Nobody,
        };
        self.facts.def_mut(def).reach = reach;
    }

    /// `members` are those of the class in whose body the function stands.
    fn signature(
        &mut self,
        def: DefId,
        node: Node<'t>,
        declared: Declared<'t>,
        members: Option<ScopeId>,
    ) -> Vec<Parameter<'t>> {
        let list = declared.function.and_then(|function| function.field("parameters"));
        let params = self.parameters(list);
        let name = self.facts.facts.def(def).name;
        let trailing = declared.function.and_then(|function| function.child("trailing_return_type")?.first());
        let result = match trailing {
            Some(written) => self.ty(written),
            None if name == CONSTRUCTOR => self.this,
            None => declared.ty,
        };
        self.facts.set_signature(def, &params.iter().map(Parameter::labelled).collect::<Vec<_>>(), result);
        let receiver = self.facts.facts.def(def).kind.has_receiver().then_some(Passing::PLAIN);
        let passing: Vec<_> = receiver.into_iter().chain(params.iter().map(|param| param.passing)).collect();
        self.facts.set_passing(def, &passing);

        // In C, `()` says nothing of the parameters.
        let may_be_c = self.facts.facts.language != Language::Cpp && members.is_none() && self.namespace == 0;
        let is_open =
            list.is_none_or(|list| list.first().is_none() && may_be_c && (self.is_c() || node.field("body").is_none()));
        let is_misread = list.into_iter().flat_map(Node::descendants).any(|it| it.kind() == "ERROR");
        self.facts
            .modify(def, Modifiers::UNCOUNTED.when(is_open || is_misread || children_of(list).any(may_be_several)));
        let converts = name == CONSTRUCTOR && params.len() == 1 && node.child("explicit_function_specifier").is_none();
        if let Some(members) = members.filter(|_| converts || name == Name::of("_conversion")) {
            let value = self.facts.expr(Expr::Def(def));
            self.facts.bind(members, Namespace::Impl, Binding::CONVERSION, value, true);
        }
        params
    }

    pub(super) fn parameters(&mut self, list: Option<Node<'t>>) -> Vec<Parameter<'t>> {
        let mut params = Vec::new();
        for node in list.into_iter().flat_map(Node::tokens) {
            let is_rest = node.kind().starts_with("variadic_parameter") || node.kind() == "...";
            if !is_rest && !node.kind().ends_with("parameter_declaration") && node.kind() != "identifier" {
                continue;
            }
            if node.text() == "void" {
                break;
            }
            let ty = self.type_of(node);
            let mut declared = self.declarator(node.field("declarator"), ty);
            self.hold_function(&mut declared);
            let default = node.field("default_value");
            self.optional(default);
            let passing =
                if is_rest { Passing::REST } else { Passing { by: By::Position, is_required: default.is_none() } };
            let name = declared.path.or(Some(node).filter(|_| node.kind() == "identifier"));
            let label = Named::within(name.or(node.field("type")).unwrap_or(node)).word.name();
            params.push(Parameter { name, label, ty: declared.ty, passing });
        }
        params
    }

    pub(super) fn enter_parameters(&mut self, params: &[Parameter<'t>]) {
        for param in params {
            param.name.into_iter().for_each(|name| self.locals.set(name.name(), param.ty));
        }
    }

    /// `field(…)` or `Base(…)` before a constructor's body.
    pub(super) fn member_initialiser(&mut self, node: Node<'t>) -> Option<()> {
        let path = node.first()?;
        let args = self.arguments(node.children().last());
        let (owner, last) = self.qualifiers(path);
        let word = word_of(last);
        let [field, built] =
            [Namespace::Field, Namespace::Impl].map(|it| self.facts.member(self.this, word.name(), Access::In(it)));
        self.facts.site(Role::Implicit(Via::Value), field, word);
        let readings = [self.segment(owner, last, &[Namespace::Type]), self.facts.expr(Expr::TypeOf(built))];
        let class = self.facts.of_list(&readings, Expr::First);
        let call = self.facts.call(class, &args);
        self.facts.site(Role::Call, call, word);
        Some(())
    }

    pub(super) fn lambda(&mut self, node: Node<'t>) -> ExprId {
        self.scoped(|this| {
            this.home = Home::Block;
            for capture in children_of(node.field("captures")) {
                if let Some((name, value)) = capture.field("left").zip(capture.field("right")) {
                    let value = this.expr(value);
                    this.locals.set(name.name(), value);
                }
            }
            let declarator = node.field("declarator");
            let params = this.parameters(declarator.and_then(|declarator| declarator.field("parameters")));
            this.enter_parameters(&params);
            let written = declarator.and_then(|declarator| declarator.child("trailing_return_type")?.first());
            let declared = written.map(|written| this.ty(written));
            let around = std::mem::take(&mut this.returned);
            this.optional(node.field("body"));
            let returned = std::mem::replace(&mut this.returned, around);
            let params: Vec<_> = params.iter().map(Parameter::labelled).collect();
            this.facts.callable(&params, declared.or(returned.first().copied()).unwrap_or_default())
        })
    }
}

/// Whether a parameter may stand for any number of arguments: a macro, a list in braces, or one of an old definition.
fn may_be_several(param: Node<'_>) -> bool {
    let is_macro = param.field("declarator").is_none() && param.field("type").is_some_and(misreadings::is_macro);
    is_macro || param.kind() == "identifier" || param.text().contains("initializer_list")
}
