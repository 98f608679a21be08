//! Methods, constructors, fields and enum constants.

use lodemap_model::facts::{Binding, DefId, DefKind, Expr, ExprId, Namespace, Reach, Receiver, Role};
use lodemap_model::{Flags, Name, SymbolKind, Via};

use super::{CONSTRUCTOR, METHOD, Reader, annotations, has_modifier, segments, set_up};
use crate::toolkit::declarations::{Item, Parameters, is_repeatable};
use crate::toolkit::expressions::ReadExpr;
use crate::toolkit::syntax::{Node, children_of};

/// What the language and the collections call on any object.
pub(super) const OBJECT_METHODS: [&str; 5] = ["equals", "hashCode", "toString", "clone", "finalize"];

impl Reader<'_> {
    pub(super) fn member(&mut self, item: Item<'_>) {
        match (item.node.definition(), item.node.kind()) {
            (Some((SymbolKind::Method, name)), _) => self.method(item, name),
            (Some((SymbolKind::Variant, name)), _) => self.enum_constant(item, name),
            (Some((kind, name)), _) => self.class(item, kind, name),
            (_, "field_declaration" | "constant_declaration") => self.fields(item),
            (_, "enum_body_declarations" | "ERROR") => {
                Item::all_in(item.node).into_iter().for_each(|inner| self.member(inner))
            }
            _ => self.initialiser(item.node),
        }
    }

    /// A class that a block of initialisation declares is local to it, and no member.
    fn initialiser(&mut self, node: Node<'_>) {
        let block = self.facts.def(DefKind::Variable, CONSTRUCTOR, node.span());
        let outer = self.facts.enter(block);
        self.expr(node);
        self.facts.at = outer;
    }

    fn method(&mut self, item: Item<'_>, name: Node<'_>) {
        let node = item.node;
        let body = item.node.field("body");
        let is_constructor = node.kind().contains("constructor");
        let is_static = has_modifier(node, "static");
        let kind = DefKind::Function(if is_static { Receiver::None } else { Receiver::Instance });
        let def = self.facts.def(kind, if is_constructor { CONSTRUCTOR } else { name.name() }, name.span());
        let flags = annotations::flags(node)
            | self.junit3_flags(node, name.text())
            | Flags::RECEIVER.when(!is_constructor && !is_static)
            | Flags::DECLARATION.when(body.is_none())
            | Flags::ENTRY_POINT.when(is_static && name.text() == "main");
        let symbol = self.declare(def, SymbolKind::Method, name, item, body);
        symbol.flags |= flags;
        symbol.distinction =
            Some(format!("({})", children_of(node.field("parameters")).map(erased).collect::<Vec<_>>().join(",")));
        self.facts.def_mut(def).reach = match name.text() {
            _ if has_modifier(node, "private") => Reach::Nobody,
            _ if is_static || is_constructor || flags.has(Flags::TEST | Flags::FIXTURE) => Reach::Nobody,
            name if OBJECT_METHODS.contains(&name) => Reach::Language,
            // What another package declares can only be overridden with one of these.
            _ if ["public", "protected", "default"].iter().any(|modifier| has_modifier(node, modifier)) => {
                Reach::ForeignBase
            }
            _ => Reach::Nobody,
        };
        self.place_method(def, node, name, flags);
        let outer = self.facts.enter(def);
        self.annotations(node);
        if flags.has(Flags::TEST) {
            self.prepare_test(node, name);
        }
        self.scoped(|this| {
            this.type_parameters(def, node);
            let params = this.parameters(node.field("parameters"));
            let result = this.declared_type(node, node);
            this.facts.set_signature(def, &params, result);
            children_of(node.child("throws")).for_each(|thrown| _ = this.ty(thrown));
            let around = (std::mem::replace(&mut this.result, result), std::mem::take(&mut this.given));
            this.facts.open_body();
            for &(name, declared) in params.iter().filter(|(name, _)| *name != Binding::REST) {
                this.locals.set(name, this.facts.parameter(name, declared, ExprId::ABSENT));
            }
            this.optional(body);
            let returned = this.facts.union(&this.given);
            this.facts.close_body(def, returned, node);
            (this.result, this.given) = around;
        });
        self.facts.at = outer;
    }

    fn place_method(&mut self, def: DefId, node: Node<'_>, name: Node<'_>, flags: Flags) {
        self.bind_member(Namespace::Value, def);
        let Some(&class) = self.classes.last() else { return };
        for property in properties_of(name.text(), children_of(node.field("parameters")).count()) {
            let accessor = self.facts.expr(Expr::Def(def));
            self.facts.bind(class.members, Namespace::Accessor, property, accessor, true);
        }
        if self.facts.in_interface() && node.field("body").is_none() && !OBJECT_METHODS.contains(&name.text()) {
            let method = self.facts.expr(Expr::Def(def));
            self.facts.bind(class.members, Namespace::Value, Binding::SIGNATURE, method, true);
        }
        if !self.facts.facts.def(class.def).is_symbol {
            self.facts.hand_over(def, name);
        }
        if flags.has(Flags::FIXTURE)
            || set_up::is_callback_name(name.text(), annotations::has_annotation(node, &["Override"]))
        {
            self.hook(def);
        }
    }

    /// Before annotations, a name made a test of a method of a `TestCase`.
    fn junit3_flags(&self, node: Node<'_>, name: &str) -> Flags {
        let in_case =
            self.facts.at.in_test_code && self.classes.last().is_some_and(|class| class.superclass != ExprId::ABSENT);
        let is_plain =
            in_case && children_of(node.field("parameters")).next().is_none() && !has_modifier(node, "static");
        Flags::TEST.when(is_plain && name.starts_with("test") && has_modifier(node, "public"))
            | Flags::FIXTURE.when(is_plain && matches!(name, "setUp" | "tearDown"))
    }

    /// The parameters, whose names become local variables.
    pub(super) fn parameters(&mut self, list: Option<Node<'_>>) -> Parameters {
        let mut params = Vec::new();
        for node in children_of(list).filter(|parameter| parameter.kind() != "receiver_parameter") {
            self.annotations(node);
            let rest = node.child("variable_declarator");
            let declared = match rest {
                Some(_) => written_type(node).map_or(ExprId::ABSENT, |written| self.ty(written)),
                None => self.declared_type(node, node),
            };
            if let Some(name) = rest.unwrap_or(node).field("name") {
                let value = if rest.is_some() { self.facts.standard("_array", &[declared]) } else { declared };
                self.locals.set(name.name(), value);
                params.push((if rest.is_some() { Binding::REST } else { name.name() }, declared));
            }
        }
        params
    }

    fn fields(&mut self, item: Item<'_>) {
        let is_constant =
            self.facts.in_interface() || (has_modifier(item.node, "static") && has_modifier(item.node, "final"));
        let has_repeatable_annotations = is_repeatable(item.node.child("modifiers"));
        for (index, declarator) in item.node.fields("declarator").enumerate() {
            let Some(name) = declarator.field("name") else { continue };
            let def = self.facts.def(DefKind::Variable, name.name(), name.span());
            let kind = if is_constant { SymbolKind::Constant } else { SymbolKind::Field };
            self.declare(def, kind, name, item, declarator.field("value"));
            self.bind_member(Namespace::Field, def);
            if annotations::has_annotation(item.node, &set_up::EXTENSION_FIELDS) {
                self.hook(def);
            }
            let outer = self.facts.enter(def);
            if index == 0 || has_repeatable_annotations {
                self.annotations(item.node);
            }
            let declared = self.declared_type(item.node, declarator);
            self.facts.def_mut(def).declared = declared;
            let value = self.expecting(declarator.field("value"), declared);
            self.facts.hold(def, value);
            self.facts.at = outer;
        }
    }

    fn enum_constant(&mut self, item: Item<'_>, name: Node<'_>) {
        let Some(&class) = self.classes.last() else { return };
        let def = self.facts.def(DefKind::Variable, name.name(), name.span());
        self.declare(def, SymbolKind::Variant, name, item, item.node.field("body"));
        self.bind_member(Namespace::Field, def);
        let own = self.facts.instance_of(class.def);
        self.facts.def_mut(def).declared = own;
        let outer = self.facts.enter(def);
        let constructor = self.facts.member(own, CONSTRUCTOR, METHOD);
        let args = self.arguments(item.node, constructor);
        self.claim_built(own, &args, name);
        self.facts.site(Role::Implicit(Via::Constructor), constructor, name);
        if item.node.field("body").is_some() {
            self.anonymous_class(own, item.node);
        }
        self.facts.at = outer;
    }
}

/// The properties that Kotlin reads or writes through a method with so many parameters: `url` through `getURL`.
fn properties_of(method: &str, parameters: usize) -> Vec<Name> {
    let after = |prefix| method.strip_prefix(prefix).filter(|rest| rest.starts_with(char::is_uppercase));
    let in_small = |rest: &str| {
        let capitals = rest.bytes().take_while(u8::is_ascii_uppercase).count();
        let (start, end) = rest.split_at(if capitals > 1 && capitals < rest.len() { capitals - 1 } else { capitals });
        Name::of(&(start.to_lowercase() + end))
    };
    match (parameters, after("get"), after("set")) {
        (0, Some(rest), _) => vec![in_small(rest)],
        (0, ..) if after("is").is_some() => vec![Name::of(method)],
        (1, _, Some(rest)) => vec![in_small(rest), Name::of(&format!("is{rest}"))],
        _ => Vec::new(),
    }
}

fn written_type(parameter: Node<'_>) -> Option<Node<'_>> {
    parameter.children().find(|part| part.kind() != "modifiers")
}

/// A parameter's type as it tells overloads apart: `Map`, `int[]`.
fn erased(parameter: Node<'_>) -> String {
    let Some(written) = written_type(parameter) else { return String::new() };
    let item = written.field("element").unwrap_or(written);
    let path = if item.kind() == "generic_type" { item.first().unwrap_or(item) } else { item };
    let brackets = [written, parameter]
        .iter()
        .filter_map(|part| part.field("dimensions"))
        .map(|dimensions| dimensions.text().matches('[').count())
        .sum::<usize>();
    let name = segments(path).last().map_or(path.text(), |segment| segment.text());
    format!("{name}{}", "[]".repeat(brackets + usize::from(parameter.kind() == "spread_parameter")))
}
