//! Definitions, and the scopes that they open.

use lodemap_model::facts::{Binding, DefId, DefKind, Expr, Namespace, Receiver, ScopeId};
use lodemap_model::{Flags, Language, Name, SymbolKind};

use super::named::Named;
use super::{Around, CONSTRUCTOR, Reader, swift};
use crate::toolkit::declarations::Item;
use crate::toolkit::marks::Tag;
use crate::toolkit::outline::Home;
use crate::toolkit::syntax::Node;

impl<'t> Reader<'_, 't> {
    /// Reads a node that defines some names. What lies in it belongs to the first.
    pub(super) fn definitions(&mut self, node: Node<'t>, tag: Tag, names: Vec<Named<'t>>) {
        let start = node.span().start;
        let item = Item { node, start, doc: self.comments.before(start, node.source()) };
        let outer = self.facts.at;
        let around = self.around;
        let mut first = None;
        for named in names.into_iter().filter(|named| !named.text().is_empty() && !named.text().contains('\n')) {
            self.taken.insert(named.word.span().start);
            let defined = self.define(item, tag, named);
            first = first.or(defined.map(|(def, kind)| (def, kind, named)));
        }
        if let Some((def, kind, named)) = first {
            self.open(def, kind, named);
            if swift::is_extension(node) {
                self.extend(named);
            }
        }
        self.children(node);
        self.facts.at = outer;
        self.around = around;
        if !around.in_function {
            self.locals.clear();
        }
    }

    fn define(&mut self, item: Item<'t>, tag: Tag, named: Named<'t>) -> Option<(DefId, SymbolKind)> {
        let name = Name::of(named.text());
        let around = self.around;
        let kind = match tag {
            Tag::Definition(kind) if kind != SymbolKind::Function => kind,
            _ if around.in_class_body || named.owner.is_some() => SymbolKind::Method,
            _ => SymbolKind::Function,
        };
        if around.in_function && kind == SymbolKind::Constant {
            self.locals.insert(name);
            return None;
        }
        let def_kind = match kind {
            SymbolKind::Method => DefKind::Function(Receiver::Instance),
            SymbolKind::Function => DefKind::Function(Receiver::None),
            SymbolKind::Interface => DefKind::Interface,
            _ if holds_members(kind) => DefKind::Class,
            _ => DefKind::Variable,
        };
        let is_constructor =
            kind == SymbolKind::Method && named.text() == "initialize" || item.node.kind() == "init_declaration";
        let def = self.facts.def(def_kind, if is_constructor { CONSTRUCTOR } else { name }, named.span());
        self.describe(def, kind, tag, item, named);
        if tag != Tag::Test && !swift::is_extension(item.node) {
            let scope = named.owner.map_or(around.bindings, |owner| {
                let class = self.stand_in(owner.name());
                self.facts.facts.def(class).members.unwrap_or_default()
            });
            let namespace = if holds_members(kind) { Namespace::Type } else { Namespace::Value };
            self.facts.bind_def(scope, namespace, def);
            if scope == ScopeId::FILE && holds_members(kind) && self.packages.is_in_use() {
                self.facts.summary.declared.push(name);
            }
        }
        Some((def, kind))
    }

    fn describe(&mut self, def: DefId, kind: SymbolKind, tag: Tag, item: Item<'t>, named: Named<'t>) {
        let node = item.node;
        let in_test_code = self.facts.at.in_test_code;
        let ends_header = |part: &Node| {
            matches!(part.role(), "body" | "block" | "computed_value")
                || part.kind() == "computed_property"
                || part.is_comment() && part.span().start > named.span().start
        };
        let body = node.tokens().find(ends_header);
        let is_plain = node.field("parameters").is_none_or(|list| list.first().is_none());
        let is_test =
            tag == Tag::Test || in_test_code && kind.is_function() && is_plain && named.text().starts_with("test");
        let symbol = self.facts.declare(def, kind, named.span(), item, body);
        symbol.flags |= Flags::PUBLIC.when(!self.around.in_function)
            | Flags::RECEIVER.when(kind == SymbolKind::Method)
            | Flags::ENTRY_POINT.when(kind.is_function() && named.text() == "main")
            | (Flags::TEST | Flags::TEST_CODE).when(is_test);
        if let Some(owner) = named.owner {
            symbol.home = Home::Named(owner.text().to_owned());
        }
        if node.language() == Language::Swift {
            swift::complete(symbol, node);
        }
    }

    /// Moves into a definition.
    fn open(&mut self, def: DefId, kind: SymbolKind, named: Named<'t>) {
        self.facts.enter(def);
        if holds_members(kind) {
            let bindings = self.facts.members(def);
            self.see_members(def);
            let class = Some((def, named.text()));
            self.around = Around { bindings, class, in_class_body: true, in_function: false };
        } else if kind.is_function() {
            if let Some(owner) = named.owner {
                let class = self.stand_in(owner.name());
                self.see_members(class);
                self.around.class = Some((class, owner.text()));
            }
            self.facts.enter_block();
            let bindings = self.facts.at.scope;
            self.around = Around { bindings, in_class_body: false, in_function: true, ..self.around };
        }
    }

    /// Enters a scope that has a class's members, its own and those that it inherits.
    fn see_members(&mut self, class: DefId) {
        self.facts.enter_block();
        let this = self.facts.expr(Expr::This(class));
        self.facts.bind(self.facts.at.scope, Namespace::Value, Binding::GLOB, this, false);
    }

    fn stand_in(&mut self, owner: Name) -> DefId {
        *self.owners.entry(owner).or_insert_with(|| {
            let class = self.facts.def(DefKind::Class, owner, Default::default());
            self.facts.members(class);
            class
        })
    }
}

fn holds_members(kind: SymbolKind) -> bool {
    kind.is_type() || kind == SymbolKind::Module
}
