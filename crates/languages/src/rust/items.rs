//! Items: functions, types, traits, `impl` blocks, modules and constants.

use lodemap_model::facts::{
    Access, Binding, DefId, DefKind, Expr, ExprId, List, Modifiers, Namespace, Receiver, Role, ScopeId, Values,
};
use lodemap_model::{Flags, ModuleDeclaration, Name, Span, SymbolKind, Via};

use super::Reader;
use super::attributes::{Attributes, with_attributes};
use super::modifiers;
use super::types::{SELF_TYPE, head};
use crate::toolkit::expressions::ReadExpr;
use crate::toolkit::outline::Home;
use crate::toolkit::syntax::{Node, children_of};

/// What holds the items that are being read.
#[derive(Clone)]
pub(super) struct Container {
    pub(super) scope: ScopeId,
    /// In a trait or an `impl`, where a function is a method.
    pub(super) is_associated: bool,
    /// Its items have no visibility of their own.
    is_public: bool,
    /// What holds them.
    pub(super) holder: Holder,
    /// The type of an `impl`.
    type_name: Option<String>,
    pub(super) distinction: Option<String>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Holder {
    /// A module, a block, a struct or an `impl` of no trait, whose items each say who sees them.
    Plain,
    Trait,
    /// An `impl` of a trait.
    Implementation,
    /// An enum or a variant.
    Enum,
}

/// A named item.
#[derive(Clone, Copy)]
pub(super) struct Item<'t, 'c> {
    pub(super) node: Node<'t>,
    pub(super) name: Node<'t>,
    pub(super) kind: SymbolKind,
    pub(super) attributes: &'c Attributes<'t>,
    pub(super) container: &'c Container,
}

impl Container {
    pub(super) fn module(scope: ScopeId) -> Container {
        Container {
            scope,
            is_associated: false,
            is_public: false,
            holder: Holder::Plain,
            type_name: None,
            distinction: None,
        }
    }
}

impl Item<'_, '_> {
    fn is_exported(self) -> bool {
        self.kind == SymbolKind::Variant || self.container.is_public || self.node.child("visibility_modifier").is_some()
    }

    fn is_public(self) -> bool {
        let is_pub = self.node.child("visibility_modifier").is_some_and(|modifier| modifier.text() == "pub");
        is_pub || self.container.is_public || self.attributes.has("macro_export")
    }
}

pub(super) struct InlineModule {
    pub(super) scope: ScopeId,
    name: String,
    /// Where the files of the modules in it are.
    folder: String,
}

pub(super) fn is_item(node: Node<'_>) -> bool {
    node.kind().ends_with("_item")
        || matches!(node.kind(), "use_declaration" | "extern_crate_declaration" | "macro_definition")
}

impl Reader<'_, '_> {
    pub(super) fn items(&mut self, list: Node<'_>, container: &Container) {
        let cfgs = self.cfgs.len();
        self.cfgs.extend(Attributes::inner(list).cfgs().map(|arguments| arguments.text().to_owned()));
        for (node, attributes) in with_attributes(list) {
            self.item(node, &attributes, container);
        }
        self.cfgs.truncate(cfgs);
    }

    pub(super) fn item<'t>(&mut self, node: Node<'t>, attributes: &Attributes<'t>, container: &Container) {
        let outer = self.facts.at;
        let generics = self.generics.mark();
        let first_binding = self.facts.facts.bindings.len();
        self.facts.at.in_test_code |= attributes.is_for_tests_only() || attributes.is_test();
        let cfgs = self.cfgs.len();
        self.cfgs.extend(attributes.cfgs().map(|arguments| arguments.text().to_owned()));
        match (node.definition(), node.kind()) {
            (Some((kind, name)), _) => self.named_item(Item { node, name, kind, attributes, container }),
            (_, "impl_item") => self.impl_block(node, attributes, container),
            (_, "use_declaration") => self.use_declaration(node),
            (_, "extern_crate_declaration") => self.extern_crate(node),
            (_, "macro_invocation") => self.item_macro(node, attributes, container),
            (_, "foreign_mod_item") => node.field("body").into_iter().for_each(|body| self.items(body, container)),
            (_, "expression_statement" | "block" | "declaration_list" | "source_file" | "ERROR") => {
                self.items(node, container)
            }
            (_, "attribute_item" | "inner_attribute_item") => {}
            // It lacks its name.
            _ if is_item(node) => _ = self.operands(node),
            _ => _ = self.expr(node),
        }
        let exclusion = self.exclusion(attributes.cfgs());
        self.impose(exclusion, first_binding);
        self.cfgs.truncate(cfgs);
        self.generics.undo(generics);
        self.facts.at = outer;
    }

    fn named_item(&mut self, item: Item<'_, '_>) {
        match item.kind {
            SymbolKind::Function => self.function(item),
            SymbolKind::Struct | SymbolKind::Enum | SymbolKind::Variant => self.data_type(item),
            SymbolKind::Trait => self.trait_item(item),
            SymbolKind::Type => self.alias(item),
            SymbolKind::Module => self.module(item),
            SymbolKind::Macro => self.macro_definition(item),
            _ => {
                let namespace = if item.kind == SymbolKind::Field { Namespace::Field } else { Namespace::Value };
                let def = self.define(item, DefKind::Variable, &[namespace], Flags::NONE);
                self.facts.def_mut(def).declared = self.optional_ty(item.node.field("type"));
                let value = self.optional(item.node.field("value"));
                self.facts.hold(def, value);
            }
        }
    }

    /// Adds an item's definition and symbol, binds its name, and moves into it.
    pub(super) fn define(
        &mut self,
        item: Item<'_, '_>,
        kind: DefKind,
        namespaces: &[Namespace],
        flags: Flags,
    ) -> DefId {
        let def = self.facts.def(kind, item.name.name(), item.name.span());
        self.facts.modify(def, modifiers::of(item));
        if self.in_rewriting_macro {
            self.facts.modify(def, Modifiers::ALTERED | Modifiers::OPEN);
        } else {
            self.facts.def_mut(def).visibility = modifiers::visibility(item);
        }
        let value = self.facts.expr(Expr::Def(def));
        for &namespace in namespaces {
            self.facts.bind(item.container.scope, namespace, item.name.name(), value, item.is_exported());
        }
        if !self.in_template && item.name.text() != "_" {
            let span = item.node.span();
            let start = item.attributes.start().unwrap_or(span.start);
            let extent = Span { start: item.attributes.doc.map_or(start, |doc| doc.start.min(start)), ..span };
            let is_method = item.kind == SymbolKind::Function && item.container.is_associated;
            let symbol =
                self.facts.symbol(def, if is_method { SymbolKind::Method } else { item.kind }, item.name, extent);
            symbol.flags |=
                flags | Flags::PUBLIC.when(item.is_public()) | Flags::DECORATED.when(item.attributes.may_register());
            symbol.start = start;
            symbol.doc = item.attributes.doc.unwrap_or_default();
            symbol.signature = signature(item);
            symbol.home = item.container.type_name.clone().map_or(Home::Parent, Home::Named);
            symbol.distinction = joined(item.container.distinction.clone(), item.attributes.cfg());
        }
        self.facts.enter(def);
        self.attribute_names(item.attributes);
        def
    }

    fn function(&mut self, item: Item<'_, '_>) {
        let params = children_of(item.node.field("parameters"))
            .filter(|child| matches!(child.kind(), "parameter" | "self_parameter"));
        let has_self = params.clone().next().is_some_and(|first| first.child("self").is_some());
        let flags = Flags::TEST.when(item.attributes.is_test())
            | Flags::RECEIVER.when(has_self)
            | Flags::DECLARATION.when(item.node.field("body").is_none())
            | Flags::ENTRY_POINT.when(item.name.text() == "main" && self.facts.at.def == DefId::FILE);
        let receiver = if has_self { Receiver::Instance } else { Receiver::None };
        let def = self.define(item, DefKind::Function(receiver), &[Namespace::Value], flags);
        self.type_parameters(def, item.node);
        let outer_locals = std::mem::take(&mut self.locals);
        self.annotations(item.attributes);
        self.facts.open_body();
        if item.attributes.takes_fixtures() {
            for name in params.clone().filter_map(|param| param.field("pattern")).filter(|it| it.kind() == "identifier")
            {
                let fixture = self.unused_path(name, Namespace::Value);
                self.facts.site(Role::Implicit(Via::Fixture), fixture, name);
            }
        }
        let params: Vec<_> = params.map(|param| self.param(param)).collect();
        self.facts.def_mut(def).params = self.facts.list(&params);
        let mut result = match item.node.field("return_type") {
            Some(result) => self.ty(result),
            None => self.facts.of_list(&[], Expr::Tuple),
        };
        let value = self.expecting(item.node.field("body"), result);
        if let Some(body) = item.node.field("body") {
            self.facts.claim_fit(result, value, body.children().last().unwrap_or(body));
        }
        self.facts.close_body(def, value, item.node);
        if item.container.holder == Holder::Implementation && only_calls_namesake(item) {
            self.facts.def_mut(def).value = self.facts.expr(Expr::Def(def));
        }
        if item.node.child("function_modifiers").is_some_and(|modifiers| modifiers.child("async").is_some()) {
            result = self.facts.standard("Async", &[result]);
        }
        self.facts.def_mut(def).declared = result;
        self.locals = outer_locals;
    }

    fn param(&mut self, node: Node<'_>) -> ExprId {
        let value = match node.field("type") {
            Some(declared) => self.ty(declared),
            None => {
                let path = self.generics.get(SELF_TYPE).unwrap_or_default();
                let own = self.facts.expr(Expr::Instance { path, args: List::default() });
                if node.child("&").is_some() { self.facts.expr(Expr::Ref(own)) } else { own }
            }
        };
        let pattern = node.field("pattern").or(node.child("self")).unwrap_or(node);
        let label = if pattern.kind() == "self" { Values::RECEIVER } else { pattern.name() };
        let seen = self.facts.parameter(label, value, ExprId::ABSENT);
        self.pattern(pattern, seen);
        self.facts.expr(Expr::Labelled { label: pattern.name(), value })
    }

    fn data_type(&mut self, item: Item<'_, '_>) {
        let body = item.node.field("body");
        let has_named_fields = body.is_some_and(|body| body.kind() != "ordered_field_declaration_list");
        let namespaces = &[Namespace::Type, Namespace::Value][..if has_named_fields { 1 } else { 2 }];
        let kind = if item.kind == SymbolKind::Variant { DefKind::Variant } else { DefKind::Class };
        let def = self.define(item, kind, namespaces, Flags::NONE);
        if kind == DefKind::Class {
            self.data_types.insert((item.container.scope, item.name.name()));
            let generics = self.type_parameters(def, item.node);
            let path = self.facts.expr(Expr::Def(def));
            let args = self.instances(&generics);
            let own = self.facts.expr(Expr::Instance { path, args });
            let own_type = self.facts.expr(Expr::TypeOf(own));
            self.generics.set(SELF_TYPE, own_type);
            self.helper_attributes(item.node, item.attributes);
            // The other derivable traits pass no type through.
            for derived in ["Clone", "Default"] {
                if item.attributes.derives(derived) && !self.in_template {
                    self.derive(item.name, own, derived);
                }
            }
        }
        let is_public = item.kind != SymbolKind::Struct && item.is_public();
        let holder = if item.kind == SymbolKind::Struct { Holder::Plain } else { Holder::Enum };
        let container = Container { is_public, holder, ..Container::module(self.facts.members(def)) };
        let mut fields = Vec::new();
        for (field, attributes) in body.into_iter().flat_map(with_attributes) {
            let (label, value) = if field.role() == "type" {
                (Name::of(&fields.len().to_string()), self.ty(field))
            } else if let Some((_, name)) = field.definition() {
                let member = DefId(self.facts.facts.defs.len() as u32);
                self.item(field, &attributes, &container);
                (name.name(), self.facts.facts.def(member).declared)
            } else {
                continue;
            };
            fields.push(self.facts.expr(Expr::Labelled { label, value }));
        }
        if item.kind != SymbolKind::Enum {
            self.facts.def_mut(def).params = self.facts.list(&fields);
        }
        self.optional(item.node.field("value"));
    }

    fn derive(&mut self, name: Node<'_>, own: ExprId, derived: &str) {
        let block = self.facts.def(DefKind::Impl, name.name(), name.span());
        self.facts.def_mut(block).declared = own;
        let derived = self.facts.standard(derived, &[]);
        self.facts.add_base(block, derived);
        self.facts.register(Namespace::Impl, name.name(), block);
    }

    fn trait_item(&mut self, item: Item<'_, '_>) {
        let def = self.define(item, DefKind::Interface, &[Namespace::Type], Flags::NONE);
        let this = self.facts.expr(Expr::This(def));
        let this = self.facts.expr(Expr::TypeOf(this));
        self.generics.set(SELF_TYPE, this);
        self.type_parameters(def, item.node);
        self.bounds(def, item.node.field("bounds"));
        let container = Container {
            is_associated: true,
            is_public: item.is_public(),
            holder: Holder::Trait,
            ..Container::module(self.facts.members(def))
        };
        if let Some(body) = item.node.field("body") {
            self.items(body, &container);
        }
    }

    fn impl_block(&mut self, node: Node<'_>, attributes: &Attributes<'_>, outer: &Container) {
        let Some(type_node) = node.field("type").filter(|_| node.child("!").is_none()) else { return };
        let type_name = head(type_node);
        let interface = node.field("trait");
        let header = format!("{} {}", interface.map_or("", Node::text), type_node.text());
        let def = self.facts.def(DefKind::Impl, Name::of(&header), type_node.span());
        self.facts.modify(def, Modifiers::OPEN.when(attributes.may_rewrite()));
        self.facts.enter(def);
        let own = self.facts.expr(Expr::Def(def));
        self.generics.set(SELF_TYPE, own);
        // The header belongs to no symbol: its edges are `implements` and `contains`.
        let sites = self.facts.facts.sites.len();
        self.type_parameters(def, node);
        self.facts.def_mut(def).declared = self.ty(type_node);
        if let Some(interface) = interface {
            let interface = self.ty(interface);
            self.facts.add_base(def, interface);
        }
        self.facts.facts.sites.truncate(sites);
        if !self.in_template {
            self.publish_impl(def, type_node);
        }
        let written = interface.map(|path| path.text().replace(char::is_whitespace, "").replace("::", "."));
        let container = Container {
            scope: self.facts.members(def),
            is_associated: true,
            is_public: interface.is_some(),
            holder: if interface.is_some() { Holder::Implementation } else { Holder::Plain },
            type_name: Some(type_name.to_owned()),
            distinction: joined(written, joined(outer.distinction.clone(), attributes.cfg())),
        };
        if let Some(body) = node.field("body") {
            self.items(body, &container);
        }
    }

    /// An `impl` that follows its type is found in the type's file, which spares all other files reading it.
    fn publish_impl(&mut self, block: DefId, type_node: Node<'_>) {
        let name = Name::of(head(type_node));
        let is_unqualified = type_node.field("type").unwrap_or(type_node).kind() == "type_identifier";
        if self.generics.get(name).is_some() {
            self.facts.publish(Namespace::Impl, Binding::EVERY, block);
        } else if is_unqualified && self.data_types.contains(&(self.facts.at.scope, name)) {
            self.facts.register(Namespace::Impl, name, block);
        } else {
            self.facts.publish(Namespace::Impl, name, block);
        }
    }

    fn alias(&mut self, item: Item<'_, '_>) {
        let def = self.define(item, DefKind::Alias, &[Namespace::Type], Flags::NONE);
        self.type_parameters(def, item.node);
        self.bounds(def, item.node.field("bounds"));
        let Some(target) = item.node.field("type") else { return };
        self.facts.def_mut(def).declared = self.ty(target);
        if !item.container.is_associated {
            self.publish_alias(def, Name::of(head(target)));
        }
    }

    /// Lets an `impl` that is written for another name of a type be found from the type.
    pub(super) fn publish_alias(&mut self, alias: DefId, original: Name) {
        if !self.in_template && self.facts.facts.def(alias).name != original {
            self.facts.publish(Namespace::Impl, original, alias);
        }
    }

    fn module(&mut self, item: Item<'_, '_>) {
        let Some(body) = item.node.field("body") else { return self.module_declaration(item) };
        let def = self.define(item, DefKind::Module, &[Namespace::Type], Flags::NONE);
        let scope = self.facts.members(def);
        self.facts.at.scope = scope;
        let name = item.name.identifier().to_owned();
        let folder = item.attributes.path().unwrap_or(&name).to_owned();
        self.modules.push(InlineModule { scope, name, folder });
        self.items(body, &Container::module(scope));
        self.modules.pop();
    }

    fn module_declaration(&mut self, item: Item<'_, '_>) {
        if self.in_template {
            return;
        }
        let scope = self.modules.last().map_or(ScopeId::FILE, |module| module.scope);
        let names =
            self.modules.iter().map(|module| module.name.clone()).chain([item.name.identifier().to_owned()]).collect();
        self.facts.summary.modules.push(ModuleDeclaration {
            scope: scope.0,
            names,
            folders: self.modules.iter().map(|module| module.folder.clone()).collect(),
            path: item.attributes.path().map(str::to_owned),
            conditions: self.cfgs.clone(),
        });
        let here = self.facts.expr(Expr::Module(scope));
        let module = self.facts.member(here, item.name.name(), Access::Step);
        self.facts.bind(item.container.scope, Namespace::Type, item.name.name(), module, item.is_exported());
        self.site(Role::Submodule, module, item.name);
    }
}

/// Whether a method's whole body is `self.its_own_name(…)`.
fn only_calls_namesake(method: Item<'_, '_>) -> bool {
    let [statement] = children_of(method.node.field("body")).collect::<Vec<_>>()[..] else { return false };
    let call = if statement.kind() == "expression_statement" { statement.first() } else { Some(statement) };
    let callee = call.and_then(|call| call.field("function"));
    callee.is_some_and(|callee| callee.text().strip_prefix("self.") == Some(method.name.text()))
}

/// An item up to its body or value.
fn signature(item: Item<'_, '_>) -> Span {
    let starts_body = |token: &Node<'_>| match item.kind {
        SymbolKind::Type => false,
        _ if token.kind() == "ordered_field_declaration_list" => false,
        _ => {
            token.role() == "body"
                || matches!(token.kind(), "=" | "{" | "(" | "!" if token.span().start > item.name.span().start)
        }
    };
    let last = item.node.tokens().take_while(|token| !starts_body(token)).filter(|token| !token.is_comment()).last();
    Span { end: last.unwrap_or(item.node).span().end, ..item.node.span() }
}

fn joined(first: Option<String>, second: Option<String>) -> Option<String> {
    [first, second].into_iter().flatten().reduce(|first, second| format!("{first},{second}"))
}
