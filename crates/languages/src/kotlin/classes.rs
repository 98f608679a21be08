//! Classes, interfaces, enums, objects and aliases.

use lodemap_model::facts::{
    Binding, DefId, DefKind, Demand, Expr, ExprId, Modifiers, Namespace, Receiver, Role, ScopeId,
};
use lodemap_model::{Flags, Name, Span, SymbolKind, Via};

use super::functions::Parameter;
use super::{CONSTRUCTOR, Home, METHOD, Reader, annotations, has_modifier};
use crate::toolkit::declarations::{Class, Item};
use crate::toolkit::expressions::ReadExpr;
use crate::toolkit::outline::Draft;
use crate::toolkit::syntax::{Node, children_of};

impl Reader<'_> {
    pub(super) fn class(&mut self, item: Item<'_>) -> Option<()> {
        let node = item.node;
        let is_companion = node.kind() == "companion_object";
        let written = node.child("type_identifier").filter(|name| !name.text().is_empty());
        let at = written.or(node.child("object").filter(|_| is_companion))?;
        let name = written.map_or(Name::of("Companion"), Node::name);
        let (def_kind, kind) = match () {
            _ if node.child("interface").is_some() => (DefKind::Interface, SymbolKind::Interface),
            _ if node.child("enum").is_some() => (DefKind::Class, SymbolKind::Enum),
            _ => (DefKind::Class, SymbolKind::Class),
        };
        let def = self.facts.def(def_kind, name, at.span());
        self.declare(def, kind, at, item, body_of(node)).title = written.is_none().then(|| "Companion".to_owned());
        self.bind(Namespace::Type, def, node);
        self.functional = node.child("fun").map(|_| def).or(self.functional);
        let instance = self.facts.instance_of(def);
        if let (Home::Class(owner), true) = (self.home, is_companion) {
            self.facts.bind(owner.members, Namespace::Field, Binding::COMPANION, instance, true);
        }

        let outer = self.facts.enter(def);
        self.annotations(node);
        self.scoped(|this| {
            this.type_parameters(def, node);
            let class = this.class_header(def, node, kind);
            if node.kind() != "class_declaration" {
                this.facts.bind(class.members, Namespace::Field, Binding::COMPANION, instance, true);
                this.unwritten_field(class, "INSTANCE", instance);
            }
            this.class_body(class, name, node);
        });
        self.facts.at = outer;
        Some(())
    }

    /// `object : Base() { … }`.
    pub(super) fn object_literal(&mut self, node: Node<'_>, body: Option<Node<'_>>) -> ExprId {
        let def = self.facts.def(DefKind::Class, Name::of("<anonymous>"), node.span());
        let outer = self.facts.enter(def);
        self.scoped(|this| {
            let class = this.class_header(def, node, SymbolKind::Class);
            this.members(class, Name::of("<anonymous>"), body.or(body_of(node)));
        });
        self.facts.at = outer;
        self.facts.instance_of(def)
    }

    /// Reads the primary constructor and the bases. Its parameters that are no properties stay as variables.
    fn class_header(&mut self, def: DefId, node: Node<'_>, kind: SymbolKind) -> Class {
        let mut class = self.facts.class(def);
        let primary = node.child("primary_constructor");
        // The header sees what the class holds, but its bases cannot be looked up in what they bring.
        let outside = self.facts.at.scope;
        self.facts.enter_block();
        let this = self.facts.expr(Expr::This(def));
        let statics = self.facts.expr(Expr::TypeOf(this));
        self.facts.bind(self.facts.at.scope, Namespace::Value, Binding::GLOB, statics, false);
        let params = self.parameters(primary);
        let constructor = (primary.is_some() || kind != SymbolKind::Interface && !has_secondary(node))
            .then(|| self.unwritten_method(class, CONSTRUCTOR, &params, ExprId::ABSENT));
        self.scoped(|this| {
            this.facts.open_body();
            this.enter_parameters(&params);
            for specifier in node.children().filter(|part| part.kind() == "delegation_specifier") {
                this.base(&mut class, specifier, outside);
            }
            match constructor {
                Some(constructor) => this.facts.close_body(constructor, ExprId::ABSENT, primary.unwrap_or(node)),
                None => this.facts.drop_body(),
            }
        });
        if kind == SymbolKind::Enum {
            self.enum_members(class);
        }
        let (properties, plain): (Vec<_>, Vec<_>) =
            params.into_iter().partition(|param| param.node.child("binding_pattern_kind").is_some());
        let home = std::mem::replace(&mut self.home, Home::Class(class));
        properties.iter().for_each(|param| self.constructor_property(param));
        self.home = home;
        self.facts.def_mut(def).params = self.facts.of_labelled(properties.iter().map(Parameter::labelled));
        if has_modifier(node, "data") {
            let own = self.facts.expr(Expr::This(def));
            let optional: Vec<_> = properties.into_iter().map(Parameter::made_optional).collect();
            self.unwritten_method(class, Name::of("copy"), &optional, own);
        }
        let declared = property_names(node);
        for param in plain.iter().filter(|param| !declared.contains(&param.name.name())) {
            self.introduce(param.name.name(), param.inside);
        }
        class
    }

    /// `outside` is the scope around the class.
    fn base(&mut self, class: &mut Class, specifier: Node<'_>, outside: ScopeId) -> Option<()> {
        let written = specifier.first()?;
        if (Span { start: 0, end: written.span().start }).of(written.source()).ends_with(" by ") {
            return self.delegate(class, written);
        }
        let inside = std::mem::replace(&mut self.facts.at.scope, outside);
        let named = written.child("user_type").filter(|_| written.kind() != "function_type");
        let base = match (written.kind(), named) {
            ("constructor_invocation", Some(named)) => {
                let (path, types) = self.applied(named, None);
                let callee = self.facts.with_arguments(path, &types);
                self.facts.at.scope = inside;
                let at = named.children().filter(|part| part.kind() == "type_identifier").last();
                self.call(callee, written, at.unwrap_or(named));
                self.facts.modify(class.def, Modifiers::EXTENDS);
                class.superclass = self.facts.instance(path, &types);
                class.superclass
            }
            ("explicit_delegation", _) => {
                // The value supplies all that the class does not write.
                self.facts.modify(class.def, Modifiers::ABSTRACT);
                self.optional(written.children().last());
                self.type_in(written)
            }
            _ => self.ty(written),
        };
        self.facts.at.scope = inside;
        self.facts.add_base(class.def, base);
        Some(())
    }

    /// A delegate that the grammar was shown as a base. It supplies all that the class does not write.
    fn delegate(&mut self, class: &Class, written: Node<'_>) -> Option<()> {
        self.facts.modify(class.def, Modifiers::ABSTRACT);
        let names: Vec<_> = written.child("user_type").unwrap_or(written).children().collect();
        let (&last, path) = names.split_last()?;
        if written.kind() != "constructor_invocation" {
            self.identifier(names[0]);
            return Some(());
        }
        let callee = match path {
            [] => self.called_name(last),
            [owner] => {
                let owner = self.identifier(*owner);
                self.method(owner, last.name())
            }
            _ => self.method(ExprId::ABSENT, last.name()),
        };
        self.call(callee, written, last);
        Some(())
    }

    fn class_body(&mut self, class: Class, name: Name, node: Node<'_>) {
        self.class_set_up(class, node);
        self.members(class, name, body_of(node));
    }

    fn members(&mut self, class: Class, name: Name, body: Option<Node<'_>>) {
        let this = self.facts.expr(Expr::This(class.def));
        self.enter_receiver(name, this);
        self.classes.push(class);
        let home = std::mem::replace(&mut self.home, Home::Class(class));
        body.into_iter().for_each(|body| self.declarations(body));
        self.home = home;
        self.classes.pop();
    }

    fn enum_members(&mut self, class: Class) {
        let one = self.facts.instance_of(class.def);
        let base = self.facts.standard("Enum", &[]);
        self.facts.add_base(class.def, base);
        let entries = self.facts.standard("List", &[one]);
        self.unwritten_field(class, "entries", entries);
        let all = self.facts.standard("_array", &[one]);
        let text = self.facts.standard("String", &[]);
        for (name, params, result) in [("values", &[][..], all), ("valueOf", &[(Name::of("value"), text)], one)] {
            let method = self.facts.def(DefKind::Function(Receiver::None), Name::of(name), Span::default());
            self.facts.set_signature(method, params, result);
            self.facts.bind_def(class.members, Namespace::Value, method);
        }
    }

    pub(super) fn enum_entry(&mut self, item: Item<'_>) -> Option<()> {
        let node = item.node;
        let (class, name) = (*self.classes.last()?, node.child("simple_identifier")?);
        let def = self.facts.def(DefKind::Variable, name.name(), name.span());
        self.declare(def, SymbolKind::Variant, name, item, body_of(node));
        self.bind(Namespace::Field, def, node);
        let own = self.facts.instance_of(class.def);
        self.facts.def_mut(def).declared = own;
        let outer = self.facts.enter(def);
        self.annotations(node);
        let constructor = self.facts.member(own, CONSTRUCTOR, METHOD);
        self.facts.site(Role::Implicit(Via::Constructor), constructor, name);
        let callee = self.facts.expr(Expr::TypeOf(own));
        let args = self.arguments(callee, node, None);
        let call = self.facts.call(callee, &args);
        self.facts.claim(Demand::Builds(call), name);
        if let Some(body) = body_of(node) {
            let heir = self.facts.def(DefKind::Class, Name::of("<anonymous>"), node.span());
            self.facts.add_base(heir, own);
            self.facts.modify(heir, Modifiers::EXTENDS);
            self.facts.enter(heir);
            let heir = Class { superclass: own, ..self.facts.class(heir) };
            self.scoped(|this| this.members(heir, name.name(), Some(body)));
        }
        self.facts.at = outer;
        Some(())
    }

    pub(super) fn alias(&mut self, item: Item<'_>) -> Option<()> {
        let name = item.node.child("type_identifier").filter(|name| !name.text().is_empty())?;
        let def = self.facts.def(DefKind::Alias, name.name(), name.span());
        self.declare(def, SymbolKind::Type, name, item, None);
        self.bind(Namespace::Type, def, item.node);
        let outer = self.facts.enter(def);
        self.scoped(|this| {
            this.type_parameters(def, item.node);
            this.facts.def_mut(def).declared = this.type_in(item.node);
        });
        self.facts.at = outer;
        Some(())
    }

    /// A method that the class's header stands for.
    fn unwritten_method(&mut self, class: Class, name: Name, params: &[Parameter<'_>], result: ExprId) -> DefId {
        let method = self.facts.def(DefKind::Function(Receiver::Instance), name, Span::default());
        self.set_signature(method, None, params, result);
        self.facts.modify(method, Modifiers::OVERLOAD);
        self.facts.bind_def(class.members, Namespace::Value, method);
        method
    }

    fn unwritten_field(&mut self, class: Class, name: &str, ty: ExprId) {
        let field = self.facts.def(DefKind::Variable, Name::of(name), Span::default());
        self.facts.def_mut(field).declared = ty;
        self.facts.bind_def(class.members, Namespace::Field, field);
    }

    /// Makes a class or a member a symbol. Its signature starts after its annotations.
    pub(super) fn declare(
        &mut self,
        def: DefId,
        kind: SymbolKind,
        name: Node<'_>,
        item: Item<'_>,
        body: Option<Node<'_>>,
    ) -> &mut Draft {
        let node = item.node;
        let is_hidden =
            matches!(self.home, Home::Block) || ["private", "internal"].iter().any(|it| has_modifier(node, it));
        let mut words =
            node.tokens().flat_map(|it| if it.kind() == "modifiers" { it.tokens().collect() } else { vec![it] });
        let start = words.find(|word| !word.is_comment() && word.kind() != "annotation").unwrap_or(node).span().start;
        self.modify(def, kind, node);
        let symbol = self.facts.declare(def, kind, name.unquoted(), item, body);
        symbol.flags |= Flags::PUBLIC.when(!is_hidden) | annotations::flags(node);
        symbol.signature.start = start.min(symbol.signature.end);
        symbol
    }
}

fn body_of(class: Node<'_>) -> Option<Node<'_>> {
    class.child("class_body").or(class.child("enum_class_body"))
}

fn has_secondary(class: Node<'_>) -> bool {
    children_of(body_of(class)).any(|member| member.kind() == "secondary_constructor")
}

fn property_names(class: Node<'_>) -> Vec<Name> {
    let declared = children_of(body_of(class)).filter_map(|member| member.child("variable_declaration"));
    declared.filter_map(|variable| Some(variable.first()?.name())).collect()
}
