//! Classes, records, structs, interfaces, enums and delegates.

use lodemap_model::facts::{Binding, DefId, DefKind, Expr, ExprId, Modifiers, Namespace, Receiver, ScopeId};
use lodemap_model::{Flags, Name, Span, SymbolKind};

use super::functions::Parameter;
use super::types::{last_name, of_arity};
use super::{CONSTRUCTOR, Reader, has_modifier, parts};
use crate::toolkit::declarations::Item;
use crate::toolkit::syntax::Node;

/// A type whose body is being read.
#[derive(Clone, Copy)]
pub(super) struct Class {
    pub(super) def: DefId,
    pub(super) members: ScopeId,
    /// The first of its bases, which may as well be an interface.
    pub(super) first_base: ExprId,
    /// Its name with its arity, and with all that it lies in.
    full_name: Name,
    /// It, or another part of it, may name an interface among its bases.
    pub(super) may_implement: bool,
}

impl Reader<'_, '_> {
    pub(super) fn class(&mut self, item: Item<'_>, kind: SymbolKind) -> Option<()> {
        let node = item.node;
        let name = node.field("name").filter(|name| !name.text().is_empty())?;
        let def_kind = if kind == SymbolKind::Interface { DefKind::Interface } else { DefKind::Class };
        let def = self.facts.def(def_kind, name.name(), name.span());
        let symbol = self.declare(def, kind, name.span(), item, node.field("body"));
        symbol.is_transparent |= node.kind() == "union_declaration";
        let full_name = self.bind_class(def, node, name);

        let outer = self.facts.enter(def);
        self.scoped(|this| {
            this.type_parameters(def, node, None);
            let written = || bases(node).filter(|_| kind != SymbolKind::Enum);
            let mut all: Vec<_> = written().map(|base| this.ty(base)).collect();
            all.extend((kind == SymbolKind::Enum).then(|| this.facts.standard("Enum", &[])));
            all.extend((kind == SymbolKind::Type).then(|| this.facts.standard("Delegate", &[])));
            all.iter().for_each(|&base| this.facts.add_base(def, base));
            let class = Class {
                def,
                members: this.facts.members(def),
                first_base: all.first().copied().unwrap_or_default(),
                full_name,
                may_implement: has_modifier(node, "partial") || all.len() > 1 || written().any(is_named_as_interface),
            };
            this.class_body(class, kind, node, name);
        });
        self.facts.at = outer;
        Some(())
    }

    /// Returns its full name.
    fn bind_class(&mut self, def: DefId, node: Node<'_>, name: Node<'_>) -> Name {
        let arity = parts(node.child("type_parameter_list")).count();
        let mut names = vec![(of_arity(arity), name.name())];
        let short = name.text().strip_suffix("Attribute");
        if short.is_some() || bases(node).next().is_some_and(|base| last_name(base).text().ends_with("Attribute")) {
            names.extend([name.text()].into_iter().chain(short).map(|name| (Namespace::Attribute, Name::of(name))));
        }
        let value = self.facts.expr(Expr::Def(def));
        for (namespace, name) in names {
            match self.classes.last() {
                Some(class) => self.facts.bind(class.members, namespace, name, value, true),
                None if has_modifier(node, "file") => {
                    self.facts.bind(self.facts.at.scope, namespace, name, value, false)
                }
                None => self.bind_in_namespace(namespace, name, def),
            }
        }
        let around = self.classes.last().map_or(Name::of(&self.namespace.path), |class| class.full_name);
        let full_name = around.and(name.name()).and(Name(arity as u64));
        if has_modifier(node, "partial") {
            self.facts.publish(Namespace::Impl, full_name, def);
            self.facts.def_mut(def).value = self.facts.expr(Expr::Package(full_name));
        }
        full_name
    }

    fn class_body(&mut self, class: Class, kind: SymbolKind, node: Node<'_>, name: Node<'_>) {
        self.facts.enter_block();
        let this = self.facts.expr(Expr::This(class.def));
        self.facts.bind(self.facts.at.scope, Namespace::Value, Binding::GLOB, this, false);
        self.classes.push(class);
        self.attributes(node);
        self.class_set_up(node);
        let first_member = self.facts.facts.bindings.len();
        match (kind, node.child("parameter_list")) {
            (SymbolKind::Type, _) => self.delegate(class, node),
            (_, Some(list)) => self.primary_constructor(class, node, list),
            // Another part may have a constructor.
            _ if has_constructor(node) || has_modifier(node, "partial") => {}
            _ => self.implicit_base_call(class, name),
        }
        node.field("body").into_iter().for_each(|body| self.members(body));
        if kind == SymbolKind::Enum || node.child("struct").is_some() {
            self.members_of_values(class, first_member);
        }
        self.classes.pop();
    }

    fn delegate(&mut self, class: Class, node: Node<'_>) {
        // It is built from any function.
        self.facts.modify(class.def, Modifiers::UNCOUNTED);
        let params = self.parameters(node.field("parameters"));
        let result = self.written_type(node);
        let invoke = self.unwritten_method(class, Name::of("Invoke"), &params, result, node);
        let invoke = self.facts.expr(Expr::Def(invoke));
        self.facts.bind(class.members, Namespace::Value, Binding::SIGNATURE, invoke, true);
    }

    /// Its parameters are a record's properties. In any other type they are variables, which members may hide.
    fn primary_constructor(&mut self, class: Class, node: Node<'_>, list: Node<'_>) {
        let params = self.parameters(Some(list));
        let constructor = self.unwritten_method(class, CONSTRUCTOR, &params, ExprId::ABSENT, node);
        self.facts.def_mut(class.def).params = self.facts.of_labelled(params.iter().map(Parameter::labelled));
        self.scoped(|this| {
            this.facts.open_body();
            this.enter_parameters(&params);
            let base = parts(node.child("base_list")).next();
            let arguments =
                node.child("base_list").into_iter().chain(base).find_map(|list| list.child("argument_list"));
            match base.zip(arguments) {
                Some((base, arguments)) => {
                    let callee = this.facts.expr(Expr::TypeOf(class.first_base));
                    this.call(callee, Some(arguments), last_name(base.field("type").unwrap_or(base)));
                }
                None => this.implicit_base_call(class, node.field("name").unwrap_or(node)),
            }
            this.facts.close_body(constructor, ExprId::ABSENT, list);
        });
        let declared = member_names(node);
        for param in params.iter().filter(|param| !declared.contains(&param.name.name())) {
            if node.kind() == "record_declaration" {
                self.component(class, param);
            } else {
                self.locals.set(param.name.name(), param.inside);
            }
        }
    }

    fn component(&mut self, class: Class, param: &Parameter<'_>) {
        let field = self.facts.def(DefKind::Variable, param.name.name(), param.name.span());
        let symbol = self.facts.declare(field, SymbolKind::Field, param.name.span(), Item::bare(param.node), None);
        symbol.flags |= Flags::PUBLIC;
        symbol.is_transparent = true;
        self.facts.def_mut(field).declared = param.inside;
        self.facts.bind_def(class.members, Namespace::Field, field);
    }

    /// A struct can always be built from nothing. `T?` is read as `T`, so it also gets the members of `Nullable<T>`.
    fn members_of_values(&mut self, class: Class, first_member: usize) {
        let written = &self.facts.facts.bindings[first_member..];
        let lacks = |name: Name| !written.iter().any(|binding| binding.scope == class.members && binding.name == name);
        let fields: Vec<_> = ["Value", "HasValue"].into_iter().filter(|name| lacks(Name::of(name))).collect();
        let own = self.facts.expr(Expr::This(class.def));
        for name in fields {
            let field = self.facts.def(DefKind::Variable, Name::of(name), Span::default());
            self.facts.def_mut(field).declared = if name == "Value" { own } else { self.flag_type() };
            self.facts.bind_def(class.members, Namespace::Field, field);
        }
        let fallback =
            self.facts.def(DefKind::Function(Receiver::Instance), Name::of("GetValueOrDefault"), Span::default());
        self.facts.set_signature(fallback, &[(Binding::REST, ExprId::ABSENT)], own);
        self.facts.bind_def(class.members, Namespace::Value, fallback);
        let constructor = self.facts.def(DefKind::Function(Receiver::Instance), CONSTRUCTOR, Span::default());
        self.facts.set_signature(constructor, &[], ExprId::ABSENT);
        self.facts.bind_def(class.members, Namespace::Value, constructor);
    }

    /// A method that the type's header stands for.
    fn unwritten_method(
        &mut self,
        class: Class,
        name: Name,
        params: &[Parameter<'_>],
        result: ExprId,
        node: Node<'_>,
    ) -> DefId {
        let at = node.field("name").unwrap_or(node).span();
        let method = self.facts.def(DefKind::Function(Receiver::Instance), name, at);
        self.set_signature(method, params, result);
        self.facts.modify(method, Modifiers::OVERLOAD);
        self.facts.bind_def(class.members, Namespace::Value, method);
        method
    }
}

/// The types after the colon.
pub(super) fn bases(class: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    let written = parts(class.child("base_list")).filter(|part| part.kind() != "argument_list");
    written.map(
        |base| if base.kind() == "primary_constructor_base_type" { base.field("type").unwrap_or(base) } else { base },
    )
}

/// Only convention tells the first base from a class.
pub(super) fn is_named_as_interface(base: Node<'_>) -> bool {
    last_name(base).text().strip_prefix('I').is_some_and(|rest| rest.starts_with(char::is_uppercase))
}

fn has_constructor(class: Node<'_>) -> bool {
    parts(class.field("body")).any(|member| member.kind() == "constructor_declaration")
}

/// The names of a type's properties.
fn member_names(class: Node<'_>) -> Vec<Name> {
    let is_record = class.kind() == "record_declaration";
    let properties = parts(class.field("body")).filter(|member| is_record && member.kind() == "property_declaration");
    properties.filter_map(|property| Some(property.field("name")?.name())).collect()
}
