//! Classes, interfaces, enums and records, named or not.

use lodemap_model::facts::{Binding, DefId, DefKind, Expr, ExprId, Modifiers, Namespace, Receiver};
use lodemap_model::{Flags, Name, SymbolKind};

use super::{Reader, annotations, has_modifier};
use crate::toolkit::declarations::{Class, Item};
use crate::toolkit::outline::Draft;
use crate::toolkit::syntax::{Node, children_of};

impl Reader<'_> {
    pub(super) fn class(&mut self, item: Item<'_>, kind: SymbolKind, name: Node<'_>) {
        let node = item.node;
        let def_kind = if kind == SymbolKind::Interface { DefKind::Interface } else { DefKind::Class };
        let def = self.facts.def(def_kind, name.name(), name.span());
        self.declare(def, kind, name, item, node.field("body"));
        match self.classes.last() {
            None => self.facts.bind_in_package(Namespace::Type, name.name(), def),
            Some(class) if class.def == self.facts.at.def => self.facts.bind_def(class.members, Namespace::Type, def),
            Some(_) => self.types.set(name.name(), self.facts.expr(Expr::Def(def))),
        }
        let outer = self.facts.enter(def);
        self.annotations(node);
        self.scoped(|this| {
            this.type_parameters(def, node);
            let superclass = match node.field("superclass").and_then(Node::first) {
                Some(written) => this.ty(written),
                None if kind == SymbolKind::Enum => this.facts.standard("Enum", &[]),
                None => ExprId::ABSENT,
            };
            let list = node.field("interfaces").or(node.child("extends_interfaces")).and_then(Node::first);
            let interfaces: Vec<_> = children_of(list).map(|interface| this.ty(interface)).collect();
            for base in [superclass].into_iter().filter(|&base| base != ExprId::ABSENT).chain(interfaces) {
                this.facts.add_base(def, base);
            }
            if node.field("superclass").is_some() {
                this.claim_implicit_super(node, superclass);
            }
            this.class_body(def, superclass, node);
        });
        self.facts.at = outer;
    }

    /// The class that `new Base() { … }` or an enum constant with a body makes.
    pub(super) fn anonymous_class(&mut self, base: ExprId, node: Node<'_>) -> ExprId {
        let def = self.facts.def(DefKind::Class, Name::of("<anonymous>"), node.span());
        self.facts.add_base(def, base);
        self.facts.modify(def, Modifiers::EXTENDS);
        let outer = self.facts.enter(def);
        self.scoped(|this| this.class_body(def, base, node));
        self.facts.at = outer;
        self.facts.instance_of(def)
    }

    fn class_body(&mut self, def: DefId, superclass: ExprId, node: Node<'_>) {
        let members = self.facts.members(def);
        for extension in self.extensions(node) {
            self.facts.bind(members, Namespace::Fixture, Binding::EVERY, extension, true);
        }
        self.facts.enter_block();
        let this = self.facts.expr(Expr::This(def));
        self.facts.bind(self.facts.at.scope, Namespace::Value, Binding::GLOB, this, false);
        self.classes.push(Class { def, members, superclass });
        match node.kind() {
            "enum_declaration" => self.enum_methods(def),
            "record_declaration" => {
                children_of(node.field("parameters")).for_each(|component| self.component(component))
            }
            _ => {}
        }
        let items = node.field("body").or(node.child("class_body")).map(Item::all_in).unwrap_or_default();
        // A field hides a variable of the code around the class.
        for name in items
            .iter()
            .flat_map(|member| member.node.fields("declarator"))
            .filter_map(|declarator| declarator.field("name"))
        {
            if self.locals.get(name.name()).is_some() {
                self.locals.set(name.name(), self.facts.named(name.name(), Namespace::Field));
            }
        }
        let first = self.facts.facts.defs.len();
        items.into_iter().for_each(|item| self.member(item));
        self.lombok_members(Class { def, members, superclass }, node, first);
        self.classes.pop();
    }

    fn enum_methods(&mut self, def: DefId) {
        let one = self.facts.instance_of(def);
        let all = self.facts.standard("_array", &[one]);
        let text = self.facts.standard("String", &[]);
        for (name, params, result) in [("values", &[][..], all), ("valueOf", &[(Binding::EVERY, text)], one)] {
            let method = self.facts.def(DefKind::Function(Receiver::None), Name::of(name), Default::default());
            self.facts.set_signature(method, params, result);
            self.bind_member(Namespace::Value, method);
        }
    }

    /// A record's field, which is also its accessor.
    fn component(&mut self, node: Node<'_>) {
        let Some(name) = node.field("name") else {
            // It takes any number of arguments.
            return self.facts.modify(self.facts.at.def, Modifiers::UNCOUNTED | Modifiers::OPEN);
        };
        let field = self.facts.def(DefKind::Variable, name.name(), name.span());
        self.facts.declare(field, SymbolKind::Field, name.span(), Item::bare(node), None).flags |= Flags::PUBLIC;
        self.facts.def_mut(field).declared = self.declared_type(node, node);
        self.facts.modify(field, Modifiers::PASSED);
        self.bind_member(Namespace::Field, field);
        self.bind_member(Namespace::Value, field);
    }

    pub(super) fn bind_member(&mut self, namespace: Namespace, def: DefId) {
        if let Some(class) = self.classes.last() {
            self.facts.bind_def(class.members, namespace, def);
        }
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
        let is_public = self.facts.in_interface()
            || kind == SymbolKind::Variant
            || ["public", "protected"].iter().any(|modifier| has_modifier(node, modifier));
        let mut words = node
            .tokens()
            .flat_map(|token| if token.kind() == "modifiers" { token.tokens().collect() } else { vec![token] });
        let start =
            words.find(|word| !word.is_comment() && !word.kind().ends_with("annotation")).unwrap_or(node).span().start;
        self.modify(def, kind, node);
        let symbol = self.facts.declare(def, kind, name.span(), item, body);
        symbol.flags |= Flags::PUBLIC.when(is_public) | annotations::flags(node);
        symbol.signature.start = start;
        symbol
    }
}
