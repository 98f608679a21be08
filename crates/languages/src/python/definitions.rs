//! Functions and classes.

use lodemap_model::facts::{Binding, DefId, DefKind, Expr, ExprId, Modifiers, Namespace, Reach, Receiver};
use lodemap_model::{Flags, Span, SymbolKind, Via};

use super::modifiers;
use super::set_up::{self, TEST_HOOKS};
use super::{FrameKind, Reader, keyword, last_name, plain_string};
use crate::toolkit::expressions::ReadExpr;
use crate::toolkit::syntax::{Node, children_of};

/// Decorators that say how a function is called, and register it nowhere.
const INERT_DECORATORS: [&str; 15] = [
    "property",
    "cached_property",
    "setter",
    "deleter",
    "staticmethod",
    "classmethod",
    "abstractmethod",
    "overload",
    "override",
    "final",
    "wraps",
    "lru_cache",
    "cache",
    "contextmanager",
    "dataclass",
];

#[derive(Clone, Copy)]
pub(super) struct Definition<'t> {
    /// The statement, with its decorators.
    statement: Node<'t>,
    pub(super) node: Node<'t>,
    pub(super) name: Node<'t>,
    kind: SymbolKind,
}

impl<'t> Definition<'t> {
    fn of(statement: Node<'t>) -> Option<Definition<'t>> {
        let node = if statement.kind() == "decorated_definition" { statement.field("definition")? } else { statement };
        let (kind, name) = node.definition()?;
        Some(Definition { statement, node, name, kind })
    }

    pub(super) fn decorators(self) -> impl Iterator<Item = Node<'t>> {
        self.statement.children().filter(|node| node.kind() == "decorator").filter_map(Node::first)
    }

    pub(super) fn decorator(self, matches: impl Fn(&str) -> bool) -> Option<Node<'t>> {
        self.decorators().find(|decorator| matches(last_name(*decorator)))
    }

    /// The word after the dot of `@name.setter` or `@name.deleter`.
    fn accessor(self) -> Option<&'t str> {
        self.decorator(|name| matches!(name, "setter" | "deleter")).map(last_name)
    }

    pub(super) fn receiver(self) -> Receiver {
        let has = |wanted: &str| self.decorator(|name| name == wanted).is_some();
        if has("staticmethod") {
            Receiver::None
        } else if self.decorator(|name| name.ends_with("property")).is_some() || self.accessor().is_some() {
            Receiver::Property
        } else if has("classmethod")
            || matches!(self.name.text(), "__new__" | "__init_subclass__" | "__class_getitem__")
        {
            Receiver::Class
        } else {
            Receiver::Instance
        }
    }
}

/// Whether `statement` is an `@overload` of the function that `next` defines, and so a part of that symbol.
pub(super) fn is_overload_of(statement: Node<'_>, next: Node<'_>) -> bool {
    let (Some(first), Some(second)) = (Definition::of(statement), Definition::of(next)) else { return false };
    first.decorator(|name| name == "overload").is_some() && first.name.text() == second.name.text()
}

pub(super) fn docstring(body: Node<'_>) -> Option<Node<'_>> {
    let statement = body.first().filter(|statement| statement.kind() == "expression_statement")?;
    statement.first().filter(|node| node.kind() == "string" && node.child("interpolation").is_none())
}

impl<'t> Reader<'_, '_, 't> {
    /// Reads a function or class, which starts at `overload` if it has overloads.
    pub(super) fn definition(&mut self, statement: Node<'t>, overload: Option<Node<'t>>) {
        let Some(definition) = Definition::of(statement) else { return };
        let class = matches!(self.frame.kind, FrameKind::Class | FrameKind::Enum).then_some(self.frame.def);
        let fixture = definition.decorator(|name| name == "fixture");
        let kind = match definition.kind {
            SymbolKind::Class => DefKind::Class,
            _ if fixture.is_some() => DefKind::Fixture,
            _ => DefKind::Function(class.map_or(Receiver::None, |_| definition.receiver())),
        };
        let def = self.facts.def(kind, definition.name.name(), definition.name.span());
        let flags = self.declare_symbol(def, definition, overload.unwrap_or(statement), class.is_some());
        let modifiers =
            if kind == DefKind::Class { modifiers::of_class(definition) } else { modifiers::of_function(definition) };
        self.facts.modify(def, modifiers);
        if modifiers::LOOKUP_HOOKS.contains(&definition.name.text()) {
            self.facts.modify(self.frame.def, Modifiers::OPEN);
        }
        let outer = self.facts.enter(def);
        let wrappers: Vec<_> = definition.decorators().filter_map(|decorator| self.decorator(decorator)).collect();
        self.type_parameters(def, definition.node.field("type_parameters"));
        match kind {
            DefKind::Class => self.class(def, definition),
            _ => self.function(def, definition, class, flags, overload.and_then(Definition::of), wrappers),
        }
        self.facts.at = outer;

        let value = self.facts.expr(Expr::Def(def));
        let members = self.facts.facts.def(self.frame.def).members;
        match (members, fixture) {
            (Some(scope), _) if definition.accessor().is_some() => {
                return self.facts.bind(scope, Namespace::Field, definition.name.name(), value, false);
            }
            (Some(scope), Some(fixture)) => {
                let name = keyword(fixture, "name").and_then(plain_string).unwrap_or(definition.name).name();
                self.facts.bind(scope, Namespace::Fixture, name, value, true);
                if keyword(fixture, "autouse").is_some_and(|flag| flag.kind() != "false") {
                    self.run_for_every_test(definition.name.name(), value);
                }
            }
            (Some(_), None) if self.is_hook(definition.name.text()) => {
                self.run_for_every_test(definition.name.name(), value);
            }
            _ => {}
        }
        if self.frame.kind == FrameKind::Module && fixture.is_none() && definition.decorators().any(may_register) {
            self.facts.list_on_load(Binding::REGISTERED, def);
        }
        self.introduce(definition.name, value);
    }

    fn declare_symbol(&mut self, def: DefId, definition: Definition<'t>, first: Node<'t>, in_class: bool) -> Flags {
        let name = definition.name.text();
        let def_kind = self.facts.facts.def(def).kind;
        let is_function = definition.kind == SymbolKind::Function;
        let is_collected = is_function && self.facts.at.in_test_code && (in_class || !self.in_function());
        let is_fixture = def_kind == DefKind::Fixture;
        let is_special = name.starts_with("__") && name.ends_with("__");
        // A `TestCase` has unittest's prefix, whatever pytest is told.
        let is_named_as_test = self.test_functions.has(name) || (in_class && name.starts_with("test"));
        let flags = Flags::PUBLIC.when(!self.in_function() && (is_special || !name.starts_with('_')))
            | Flags::TEST.when(is_collected && !is_fixture && is_named_as_test)
            | Flags::FIXTURE.when(is_fixture || (in_class && TEST_HOOKS.contains(&name)) || self.is_hook(name))
            | Flags::ENTRY_POINT.when(name == "main" && self.frame.kind == FrameKind::Module && !is_collected)
            | Flags::PROPERTY.when(def_kind == DefKind::Function(Receiver::Property))
            | Flags::DECLARATION.when(definition.decorator(|name| name == "abstractmethod").is_some())
            | Flags::DECORATED.when(definition.decorator(|name| !INERT_DECORATORS.contains(&name)).is_some())
            | Flags::RECEIVER.when(is_function && in_class);
        self.facts.def_mut(def).reach = match name {
            "__init__" | "__new__" => Reach::Nobody,
            _ if is_special => Reach::Language,
            _ if flags.has(Flags::TEST | Flags::FIXTURE) => Reach::Nobody,
            // An object may be registered as a plug-in.
            _ if name.starts_with(set_up::HOOK_PREFIX) => Reach::Language,
            _ => Reach::ForeignBase,
        };
        let kind = if is_function && in_class { SymbolKind::Method } else { definition.kind };
        let body = definition.node.field("body");
        let last = body.and_then(last_token).unwrap_or(definition.node);
        let symbol =
            self.facts.symbol(def, kind, definition.name, Span { start: first.span().start, end: last.span().end });
        symbol.flags |= flags;
        symbol.signature = Span {
            start: definition.node.span().start,
            end: definition.node.child(":").unwrap_or(definition.name).span().end,
        };
        symbol.doc = body.and_then(docstring).map(Node::span).unwrap_or_default();
        symbol.distinction = definition.accessor().map(str::to_owned);
        flags
    }

    /// Reads a decorator, and returns it if it may put another function in the place of the one below it.
    fn decorator(&mut self, node: Node<'_>) -> Option<ExprId> {
        let decorator = if node.kind() == "call" { self.expr(node) } else { self.used(node, Via::Decorator) };
        if node.kind() == "call" || INERT_DECORATORS.contains(&last_name(node)) {
            self.facts.mark(decorator);
        } else {
            self.facts.annotate(decorator, &[], node);
        }
        (!INERT_DECORATORS.contains(&last_name(node))).then_some(decorator)
    }

    fn class(&mut self, def: DefId, definition: Definition<'t>) {
        let mut kind = FrameKind::Class;
        let mut stated = Vec::new();
        let mut mentioned = Vec::new();
        for base in children_of(definition.node.field("superclasses")) {
            let arguments = base.fields("subscript").filter(|node| matches!(node.kind(), "identifier" | "attribute"));
            let arguments: Vec<_> = arguments.map(|node| self.reference(node)).collect();
            match (base.kind(), last_name(base)) {
                ("keyword_argument", _) => _ = self.expr(base),
                (_, "Generic" | "Protocol") => stated.extend(arguments),
                (_, "object" | "ABC") => {}
                (_, name) => {
                    if ["Enum", "Flag"].iter().any(|ending| name.ends_with(ending)) {
                        kind = FrameKind::Enum;
                    }
                    mentioned.extend(arguments);
                    let base = self.annotation(base);
                    self.facts.add_base(def, base);
                }
            }
        }
        if definition.node.field("type_parameters").is_none() {
            self.facts.def_mut(def).generics = self.facts.list(if stated.is_empty() { &mentioned } else { &stated });
        }
        let scope = self.facts.members(def);
        self.push_frame(kind, def, Some(def));
        self.frame.has_bases = definition.node.field("superclasses").is_some();
        if let Some(body) = definition.node.field("body") {
            self.block(body);
        }
        let frame = self.pop_frame();
        self.bind_members(&frame, scope);
        self.frame.waiting.extend(frame.waiting);
    }

    fn type_parameters(&mut self, def: DefId, list: Option<Node<'_>>) {
        let Some(list) = list else { return };
        self.facts.enter_block();
        let mut generics = Vec::new();
        for parameter in list.children() {
            let Some(name) = parameter.descendants().find(|node| node.kind() == "identifier") else { continue };
            let param = self.facts.def(DefKind::TypeParam, name.name(), name.span());
            let value = self.facts.expr(Expr::Def(param));
            self.facts.bind(self.facts.at.scope, Namespace::Value, name.name(), value, false);
            generics.push(value);
            if let Some(bound) = children_of(parameter.child("constrained_type")).nth(1) {
                let bound = self.annotation(bound);
                self.facts.add_base(param, bound);
            }
        }
        self.facts.def_mut(def).generics = self.facts.list(&generics);
    }
}

/// A method of an object, such as `@app.route`, is left out, since the definition is tied to that object.
fn may_register(decorator: Node<'_>) -> bool {
    let name = last_name(decorator);
    let is_plain = decorator.field("function").unwrap_or(decorator).kind() == "identifier";
    is_plain && !INERT_DECORATORS.contains(&name) || name.contains("register")
}

/// The last token that is no comment: the parser hands a block the comments that follow it.
fn last_token(node: Node<'_>) -> Option<Node<'_>> {
    std::iter::successors(Some(node), |node| node.tokens().filter(|token| !token.is_comment()).last()).last()
}
