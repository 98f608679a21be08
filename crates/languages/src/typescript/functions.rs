//! Functions, methods and closures.

use lodemap_model::facts::{Binding, DefId, DefKind, Expr, ExprId, Modifiers, Namespace, Reach, Receiver};
use lodemap_model::{Flags, SymbolKind};

use super::blocks::Declaration;
use super::variables::Place;
use super::{CONSTRUCTOR, Frame, Reader, key, modifiers};
use crate::toolkit::declarations::{Class, Item, Parameters};
use crate::toolkit::expressions::ReadExpr;
use crate::toolkit::outline::Home;
use crate::toolkit::syntax::{Node, children_of};

/// What the language calls on an object.
const CALLED_BY_LANGUAGE: [&str; 4] = ["toString", "toJSON", "valueOf", "then"];

#[derive(Default)]
pub(super) struct Member {
    pub(super) is_static: bool,
    /// In a type that has no name, so that it is no symbol.
    pub(super) is_hidden: bool,
    pub(super) home: Home,
    /// The type that gives its parameters theirs.
    pub(super) expected: ExprId,
}

#[derive(Default)]
pub(super) struct Signature {
    pub(super) params: Parameters,
    pub(super) declared: ExprId,
    pub(super) returned: ExprId,
    /// The function as a value, if it has a body and is no definition.
    pub(super) closure: Option<ExprId>,
}

impl Reader<'_> {
    pub(super) fn function(&mut self, declaration: &Declaration<'_>, node: Node<'_>, name: Node<'_>) -> DefId {
        self.annotated_function(declaration, node, name, None)
    }

    pub(super) fn annotated_function(
        &mut self,
        declaration: &Declaration<'_>,
        node: Node<'_>,
        name: Node<'_>,
        annotation: Option<Node<'_>>,
    ) -> DefId {
        let is_outermost = self.opaque_owner() == DefId::FILE;
        if is_outermost && self.survey.constructors.contains(&name.name()) {
            return self.constructor_function(declaration, node, name);
        }
        let def = self.facts.def(DefKind::Function(Receiver::None), name.name(), name.span());
        let body = node.field("body");
        self.declare(def, SymbolKind::Function, name, declaration, body).flags |=
            Flags::DECLARATION.when(body.is_none());
        if is_outermost {
            self.holders.insert(name.name(), def);
        }
        self.inside(def, |this| {
            let expected = this.annotation(annotation);
            this.define(def, declaration, node, ExprId::ABSENT, expected);
        });
        def
    }

    /// A function that has a prototype, which is a class and its constructor in one.
    fn constructor_function(&mut self, declaration: &Declaration<'_>, node: Node<'_>, name: Node<'_>) -> DefId {
        let def = self.facts.def(DefKind::Class, name.name(), name.span());
        self.declare(def, SymbolKind::Class, name, declaration, node.field("body"));
        self.holders.insert(name.name(), def);
        self.facts.modify(def, Modifiers::UNCOUNTED | Modifiers::OPEN);
        let class = self.facts.class(def);
        self.add_prototype(class);
        let own = self.facts.expr(Expr::This(def));
        self.inside(def, |this| this.in_class(class, |this| this.signature(node, None, own, ExprId::ABSENT)));
        def
    }

    /// A method of the current class.
    pub(super) fn method(&mut self, declaration: &Declaration<'_>, node: Node<'_>, name: Node<'_>, member: Member) {
        let Some(class) = self.class else { return };
        let is_setter = node.child("set").is_some();
        let body = node.field("body");
        let is_accessor = is_setter || node.child("get").is_some();
        let receiver = match () {
            _ if is_accessor => Receiver::Property,
            _ if member.is_static => Receiver::None,
            _ => Receiver::Instance,
        };
        let def = self.facts.def(DefKind::Function(receiver), key(name), name.span());
        self.facts.def_mut(def).parent = class.def;
        self.facts.def_mut(def).reach = match name.text() {
            _ if member.is_static || key(name) == CONSTRUCTOR || name.text().starts_with('#') => Reach::Nobody,
            text if text.starts_with('[') || CALLED_BY_LANGUAGE.contains(&text) => Reach::Language,
            _ => Reach::ForeignBase,
        };
        self.facts.bind_def(class.members, Namespace::Value, def);
        self.modify_member(def, declaration, name);
        self.untyped.insert((class.members, key(name)), def);
        if !member.is_hidden {
            let symbol = self.declare(def, SymbolKind::Method, name, declaration, body);
            symbol.flags |=
                Flags::RECEIVER | Flags::PROPERTY.when(is_accessor) | Flags::DECLARATION.when(body.is_none());
            (symbol.home, symbol.distinction) = (
                member.home,
                (is_setter || member.is_static).then(|| if is_setter { "set" } else { "static" }.to_owned()),
            );
            if body.is_some() && !self.facts.facts.def(class.def).is_symbol {
                self.facts.hand_over(def, name);
            }
        }
        let own = self.own_value(class, member.is_static);
        self.inside(def, |this| {
            this.decorators(&declaration.decorators);
            this.define(def, declaration, node, own, member.expected);
        });
    }

    /// What `this` is in a member.
    pub(super) fn own_value(&mut self, class: Class, is_static: bool) -> ExprId {
        let is_class = self.facts.facts.def(class.def).kind != DefKind::Function(Receiver::None);
        self.facts.expr(if is_static || !is_class { Expr::Def(class.def) } else { Expr::This(class.def) })
    }

    /// Overloads tell the result where the implementation's own signature does not.
    pub(super) fn define(
        &mut self,
        def: DefId,
        declaration: &Declaration<'_>,
        node: Node<'_>,
        own: ExprId,
        expected: ExprId,
    ) {
        let overloads: Vec<_> =
            declaration.overloads.iter().map(|&overload| self.signature(overload, None, own, ExprId::ABSENT)).collect();
        let Signature { params, declared, returned, .. } = self.signature(node, Some(def), own, expected);
        let shown = declaration.overloads.iter().copied().zip(overloads.iter().map(|overload| &overload.params));
        // Without a body, the last signature is one of them too.
        let last = (!overloads.is_empty() && node.field("body").is_none()).then_some((node, &params));
        shown.chain(last).for_each(|(written, params)| self.add_overload(def, written, params));
        let declared =
            overloads.first().filter(|_| declared == ExprId::ABSENT).map_or(declared, |overload| overload.declared);
        self.facts.set_signature(def, &params, declared);
        let has_receiver = self.facts.facts.def(def).kind.has_receiver();
        self.facts.set_passing(def, &modifiers::passing(node, has_receiver));
        self.facts.modify(
            def,
            modifiers::of_function(declaration, node) | Modifiers::UNCOUNTED.when(expected != ExprId::ABSENT),
        );
        if declared == ExprId::ABSENT {
            let returned = self.unchecked_if(node.field("return_type").is_some(), returned);
            self.facts.add_value(def, returned);
        }
    }

    pub(super) fn closure(&mut self, node: Node<'_>, own: ExprId, expected: ExprId) -> ExprId {
        let Signature { params, declared, returned, closure } = self.scoped(|this| {
            node.field("name").into_iter().for_each(|name| this.introduce(name.name(), ExprId::ABSENT, ExprId::ABSENT));
            this.signature(node, None, if node.kind() == "arrow_function" { this.frame.this } else { own }, expected)
        });
        let ty = self.facts.callable(&params, if declared == ExprId::ABSENT { returned } else { declared });
        self.facts.typed(ty, closure.unwrap_or_default())
    }

    /// Reads all of a function.
    pub(super) fn signature(&mut self, node: Node<'_>, def: Option<DefId>, own: ExprId, expected: ExprId) -> Signature {
        let outer = std::mem::replace(&mut self.frame, Frame { this: own, ..Frame::default() });
        let signature = self.scoped(|this| {
            this.type_parameters(def, node);
            let body = node.field("body");
            body.into_iter().filter(|body| body.kind() == "statement_block").for_each(|block| this.hoist_vars(block));
            this.facts.open_body();
            let params = this.parameters(node, expected);
            let declared = this.annotation(node.field("return_type").or(node.field("type")));
            let is_async = node.child("async").is_some();
            this.frame.result = if is_async && declared != ExprId::ABSENT { this.awaited(declared) } else { declared };
            let value = this.expecting(body, this.frame.result);
            body.into_iter().for_each(|body| this.use_loaded(super::unwrapped(body), value));
            let mut returned = match body.map(Node::kind) {
                _ if node.child("*").is_some() => ExprId::ABSENT,
                Some("statement_block") => this.facts.union(&this.frame.returned),
                _ => value,
            };
            let mut closure = None;
            match (body, def) {
                (None, _) => this.facts.drop_body(),
                (Some(_), Some(def)) => this.facts.close_body(def, returned, node),
                (Some(_), None) => closure = Some(this.facts.close_closure(ExprId::ABSENT, returned, node)),
            }
            if is_async && declared == ExprId::ABSENT {
                let settled = this.awaited(returned);
                returned = this.facts.standard("Promise", &[settled]);
            }
            Signature { params, declared, returned: this.documented_result(node).unwrap_or(returned), closure }
        });
        self.frame = outer;
        signature
    }

    /// The parameters, whose names become local variables.
    fn parameters(&mut self, function: Node<'_>, expected: ExprId) -> Parameters {
        let mut params = Vec::new();
        for node in function.field("parameter").into_iter().chain(children_of(function.field("parameters"))) {
            let pattern = node.field("pattern").unwrap_or(node);
            self.decorators(&node.fields("decorator").collect::<Vec<_>>());
            let declared = self.annotation(node.field("type"));
            if pattern.kind() == "this" {
                self.frame.this = declared;
                continue;
            }
            let default = self.expecting(node.field("value"), declared);
            let is_rest = pattern.kind() == "rest_pattern";
            let value = match (declared, expected) {
                (ExprId::ABSENT, _) if is_rest => self.facts.standard("Array", &[]),
                (ExprId::ABSENT, ExprId::ABSENT) if self.is_javascript() && default != ExprId::ABSENT => {
                    self.facts.union(&[ExprId::ABSENT, default])
                }
                (ExprId::ABSENT, ExprId::ABSENT) => self.facts.inferred(default),
                (ExprId::ABSENT, callable) => self.facts.expr(Expr::Parameter { callable, index: params.len() as u32 }),
                _ => declared,
            };
            let value = self.unchecked_if(declared == ExprId::ABSENT && node.field("type").is_some(), value);
            let value = self.documented_parameter(function, pattern.name()).unwrap_or(value);
            let seen = if is_rest { value } else { self.facts.parameter(pattern.name(), value, default) };
            match pattern.kind() {
                "identifier" => self.introduce(pattern.name(), seen, declared),
                _ => self.pattern(Some(pattern), seen, Place::Local),
            }
            if let Some(class) =
                self.class.filter(|_| node.child("accessibility_modifier").or(node.child("readonly")).is_some())
            {
                let field = self.field_apart(class, &Declaration::of(Item::bare(node)), pattern, node.field("value"));
                self.facts.def_mut(field).declared = value;
                self.facts.hold(field, seen);
            }
            params.push(if is_rest {
                (Binding::REST, self.facts.protocol(declared, "_at"))
            } else {
                (pattern.name(), declared)
            });
        }
        params
    }
}
