//! Definitions, and the scopes that they open.

use lodemap_model::facts::{Binding, DefId, DefKind, Expr, ExprId, Namespace, Receiver, ScopeId};
use lodemap_model::{Flags, Language, Name, SymbolKind};

use super::named::Named;
use super::{Around, CONSTRUCTOR, Reader, swift};
use crate::toolkit::declarations::Item;
use crate::toolkit::marks::Tag;
use crate::toolkit::outline::Home;
use crate::toolkit::syntax::Node;

const CONSTRUCTORS: [&str; 2] = ["initialize", "__construct"];

impl<'t> Reader<'_, 't> {
    /// Reads a node that defines some names. What lies in it belongs to the first.
    pub(super) fn definitions(&mut self, node: Node<'t>, tag: Tag, names: Vec<Named<'t>>) {
        let start = self.prefix.take().unwrap_or(node.span().start);
        let item = Item { node, start, doc: self.doc_before(start, node.source()) };
        let outer = self.facts.at;
        let around = self.around;
        let open_namespaces = self.namespaces.len();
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
        self.namespaces.truncate(open_namespaces);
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
        if around.in_function && (tag == Tag::Declaration || kind == SymbolKind::Constant) {
            if tag != Tag::Declaration {
                self.locals.insert(name);
            }
            return None;
        }
        if tag == Tag::Declaration && !around.in_class_body && self.defined.contains(&name) {
            return None;
        }
        // In `typedef struct node {…} node_t`, both names are of one type.
        if around.in_alias && kind.is_type() {
            let alias = self.facts.expr(Expr::Def(self.facts.at.def));
            if name != self.facts.facts.def(self.facts.at.def).name {
                self.facts.bind(ScopeId::FILE, Namespace::Type, self.full_name(name), alias, true);
            }
            return None;
        }
        let def_kind = match kind {
            SymbolKind::Method => DefKind::Function(Receiver::Instance),
            SymbolKind::Function | SymbolKind::Macro => DefKind::Function(Receiver::None),
            SymbolKind::Interface | SymbolKind::Trait => DefKind::Interface,
            _ if holds_members(kind) => DefKind::Class,
            _ => DefKind::Variable,
        };
        let class_name = named.owner.map(Node::text).or(around.class.map(|(_, name)| name));
        let is_constructor = kind == SymbolKind::Method
            && (class_name == Some(named.text()) || CONSTRUCTORS.contains(&named.text()))
            || item.node.kind() == "init_declaration";
        let def = self.facts.def(def_kind, if is_constructor { CONSTRUCTOR } else { name }, named.span());
        self.describe(def, kind, tag, item, named);
        if !matches!(tag, Tag::Declaration | Tag::Test) && !swift::is_extension(item.node) {
            let scope = named.owner.map_or(around.bindings, |owner| {
                let class = self.stand_in(owner.name());
                self.facts.facts.def(class).members.unwrap_or_default()
            });
            let namespace = if holds_members(kind) { Namespace::Type } else { Namespace::Value };
            if scope == ScopeId::FILE && kind != SymbolKind::Macro {
                let value = self.facts.expr(Expr::Def(def));
                self.facts.bind(scope, namespace, self.full_name(self.facts.facts.def(def).name), value, true);
            } else {
                self.facts.bind_def(scope, namespace, def);
            }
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
            matches!(part.role(), "body" | "block" | "accessors" | "computed_value")
                || part.kind() == "computed_property"
                || part.is_comment() && part.span().start > named.span().start
        };
        let body = node.tokens().find(ends_header);
        let body = body.or_else(|| node.field("type")?.field("body"));
        let parameters = named.parameters.or(node.field("parameters"));
        let is_plain = tag != Tag::Declaration
            && parameters.is_none_or(|list| list.first().is_none_or(|first| first.text() == "void"));
        let is_test =
            tag == Tag::Test || in_test_code && kind.is_function() && is_plain && named.text().starts_with("test");
        let symbol = self.facts.declare(def, kind, named.span(), item, body);
        let mut modifiers = symbol
            .signature
            .of(node.source())
            .split(|c: char| !c.is_alphanumeric() && c != '_')
            .take_while(|&word| word != named.text());
        let is_hidden = modifiers
            .any(|word| matches!(word, "private" | "internal") || word == "static" && !self.around.in_class_body);
        symbol.flags |= Flags::PUBLIC.when(!is_hidden && !self.around.in_function)
            | Flags::RECEIVER.when(kind == SymbolKind::Method)
            | Flags::DECLARATION.when(tag == Tag::Declaration)
            | Flags::ENTRY_POINT.when(kind.is_function() && matches!(named.text(), "main" | "Main"))
            | (Flags::TEST | Flags::TEST_CODE).when(is_test);
        let types = parameters.into_iter().flat_map(Node::children).filter_map(|parameter| parameter.field("type"));
        let types: Vec<_> = types.map(|ty| ty.text().split_whitespace().collect::<String>()).collect();
        symbol.distinction = Some(types.join(",")).filter(|types| !types.is_empty());
        if let Some(owner) = named.owner {
            symbol.home = Home::Named(owner.text().to_owned());
        }
        if node.language() == Language::Swift {
            swift::complete(symbol, node);
        }
        // Where the types of parameters tell methods apart, each is known by its text.
        if kind == SymbolKind::Method && self.dialect.has_overloads {
            let labelled = |written: &String| Expr::Labelled { label: Name::of(written), value: ExprId::ABSENT };
            let params = types.iter().filter(|written| *written != "void").map(labelled);
            let params: Vec<_> = params.map(|param| self.facts.expr(param)).collect();
            self.facts.def_mut(def).params = self.facts.list(&params);
        }
    }

    /// Moves into a definition.
    fn open(&mut self, def: DefId, kind: SymbolKind, named: Named<'t>) {
        self.facts.enter(def);
        if holds_members(kind) {
            let bindings = self.facts.members(def);
            self.see_members(def);
            let class = Some((def, named.text()));
            let in_alias = kind == SymbolKind::Type;
            self.around = Around { bindings, class, in_class_body: true, in_function: false, in_alias, ..self.around };
        } else if kind.is_function() || kind == SymbolKind::Macro {
            if let Some(owner) = named.owner {
                let class = self.stand_in(owner.name());
                self.see_members(class);
                self.around.class = Some((class, owner.text()));
            }
            self.facts.enter_block();
            let bindings = self.facts.at.scope;
            self.around = Around { bindings, in_class_body: false, in_function: true, in_alias: false, ..self.around };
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
