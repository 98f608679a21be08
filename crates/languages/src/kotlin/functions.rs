//! Functions and secondary constructors, with their parameters and bodies.

use lodemap_model::facts::{Binding, By, DefId, DefKind, Expr, ExprId, Namespace, Passing, Reach, Receiver};
use lodemap_model::{Flags, Name, SymbolKind};

use super::types::{simple_name, written_type};
use super::{CONSTRUCTOR, Home, Reader, after, has_modifier, set_up};
use crate::toolkit::declarations::Item;
use crate::toolkit::expressions::ReadExpr;
use crate::toolkit::syntax::{Node, children_of};

/// What the language and the collections call on any object.
pub(super) const OBJECT_METHODS: [&str; 3] = ["equals", "hashCode", "toString"];

#[derive(Clone, Copy)]
pub(super) struct Parameter<'t> {
    pub(super) node: Node<'t>,
    pub(super) name: Node<'t>,
    /// The type that a call must pass. For a `vararg`, that of one item.
    declared: ExprId,
    /// The type that the function's own code sees.
    pub(super) inside: ExprId,
    default: Option<Node<'t>>,
    passing: Passing,
}

impl Parameter<'_> {
    pub(super) fn labelled(&self) -> (Name, ExprId) {
        (if self.passing.by == By::Rest { Binding::REST } else { self.name.name() }, self.declared)
    }

    pub(super) fn made_optional(self) -> Self {
        Parameter { passing: Passing { is_required: false, ..self.passing }, ..self }
    }
}

impl Reader<'_> {
    pub(super) fn function(&mut self, item: Item<'_>) -> Option<()> {
        let node = item.node;
        let def = self.declare_function(item)?;
        let outer = self.facts.enter(def);
        self.annotations(node);
        self.function_set_up(def, node);
        self.in_block(|this| {
            this.type_parameters(def, node);
            let receiver = node.field("receiver").map(|written| this.type_in(written));
            let mut params = this.parameters(node.child("function_value_parameters"));
            // An override has the defaults of what it overrides, which only the check looks up.
            if has_modifier(node, "override") {
                params = params.into_iter().map(Parameter::made_optional).collect();
            }
            let body = node.child("function_body");
            let result = match written_type(node) {
                Some(written) => this.ty(written),
                None if body.is_some_and(|body| body.child("=").is_some()) => ExprId::ABSENT,
                None => this.facts.standard("Unit", &[]),
            };
            this.set_signature(def, receiver, &params, result);

            this.facts.open_body();
            if let Some(receiver) = receiver {
                let value = this.facts.parameter(Binding::RECEIVER, receiver, ExprId::ABSENT);
                this.enter_receiver(this.facts.facts.def(def).name, value);
            }
            this.enter_parameters(&params);
            this.delegation(node);
            let returned = this.body(body.or(Some(node).filter(|_| node.kind() == "secondary_constructor")), result);
            if result == ExprId::ABSENT {
                this.facts.add_value(def, returned);
            }
            this.facts.close_body(def, returned, node);
        });
        self.facts.at = outer;
        Some(())
    }

    fn declare_function(&mut self, item: Item<'_>) -> Option<DefId> {
        let node = item.node;
        let is_constructor = node.kind() == "secondary_constructor";
        let name = node.child(if is_constructor { "constructor" } else { "simple_identifier" })?;
        (!name.identifier().is_empty()).then_some(())?;
        let class = if let Home::Class(class) = self.home { Some(class) } else { None };
        let receiver = match (node.field("receiver"), class) {
            (Some(_), _) => Receiver::Extension,
            (None, Some(_)) => Receiver::Instance,
            (None, None) => Receiver::None,
        };
        let def = self.facts.def(
            DefKind::Function(receiver),
            if is_constructor { CONSTRUCTOR } else { name.name() },
            name.span(),
        );
        let body = node.child("function_body").or(node.child("{"));
        let flags = set_up::flags(node)
            | Flags::RECEIVER.when(receiver != Receiver::None && !is_constructor)
            | Flags::DECLARATION.when(body.is_none() && !is_constructor)
            | Flags::ENTRY_POINT.when(name.text() == "main" && !matches!(self.home, Home::Block));
        let title = class.filter(|_| is_constructor).and_then(|class| self.facts.name_of(class.def, node.source()));
        let kind = if class.is_some() { SymbolKind::Method } else { SymbolKind::Function };
        let symbol = self.declare(def, kind, name, item, body);
        symbol.flags |= flags;
        symbol.title = title;
        symbol.distinction = Some(distinction(node));
        self.facts.def_mut(def).reach = match name.text() {
            _ if class.is_none() || flags.has(Flags::TEST | Flags::FIXTURE) => Reach::Nobody,
            name if OBJECT_METHODS.contains(&name) || has_modifier(node, "operator") => Reach::Language,
            _ if has_modifier(node, "override") => Reach::ForeignBase,
            _ => Reach::Nobody,
        };
        self.place_function(def, node, name, receiver);
        Some(def)
    }

    fn place_function(&mut self, def: DefId, node: Node<'_>, name: Node<'_>, receiver: Receiver) {
        let value = self.facts.expr(Expr::Def(def));
        match self.home {
            // Only the library has a function of this name.
            Home::Class(class) if name.text() == "_conversion" => {
                return self.facts.bind(class.members, Namespace::Impl, Binding::CONVERSION, value, true);
            }
            Home::Class(class) if !self.facts.facts.def(class.def).is_symbol => self.facts.hand_over(def, name),
            Home::Class(class) if self.facts.facts.def(class.def).kind == DefKind::Interface => {
                self.facts.bind(class.members, Namespace::Impl, Binding::EVERY, value, true);
                if node.child("function_body").is_none() && self.functional == Some(class.def) {
                    self.facts.bind(class.members, Namespace::Value, Binding::SIGNATURE, value, true);
                }
            }
            _ => {}
        }
        self.bind(if receiver == Receiver::Extension { Namespace::Extension } else { Namespace::Value }, def, node);
        self.show_function_to_java(def, node);
    }

    /// The grammar gives a function's parameter its modifiers and its default as neighbours, and a class's as children.
    pub(super) fn parameters<'t>(&mut self, list: Option<Node<'t>>) -> Vec<Parameter<'t>> {
        let tokens: Vec<_> = list.into_iter().flat_map(Node::tokens).filter(|token| !token.is_comment()).collect();
        let mut params = Vec::new();
        for (index, &node) in tokens.iter().enumerate() {
            let is_parameter = matches!(node.kind(), "parameter" | "class_parameter" | "parameter_with_optional_type");
            let Some(name) = node.child("simple_identifier").filter(|_| is_parameter) else { continue };
            let before =
                index.checked_sub(1).map(|index| tokens[index]).filter(|it| it.kind() == "parameter_modifiers");
            let modifiers = children_of(before.or(node.child("modifiers")));
            if node.child("binding_pattern_kind").is_none() {
                modifiers.clone().filter(|it| it.kind() == "annotation").for_each(|it| self.annotation(it, false));
            }
            let default = match tokens.get(index + 1..index + 3) {
                Some(&[sign, value]) if sign.kind() == "=" => Some(value),
                _ => after(node, "="),
            };
            let declared = self.type_in(node);
            let (inside, passing) = if modifiers.clone().any(|modifier| modifier.text() == "vararg") {
                (self.facts.standard("_array", &[declared]), Passing::REST)
            } else {
                let follows_rest = params.iter().any(|earlier: &Parameter<'_>| earlier.passing.by == By::Rest);
                (
                    declared,
                    Passing { by: if follows_rest { By::Keyword } else { By::Either }, is_required: default.is_none() },
                )
            };
            params.push(Parameter { node, name, declared, inside, default, passing });
        }
        params
    }

    pub(super) fn set_signature(
        &mut self,
        def: DefId,
        receiver: Option<ExprId>,
        params: &[Parameter<'_>],
        result: ExprId,
    ) {
        let receiver = receiver.map(|ty| (Binding::RECEIVER, ty));
        let labelled: Vec<_> = receiver.into_iter().chain(params.iter().map(Parameter::labelled)).collect();
        self.facts.set_signature(def, &labelled, result);
        let has_receiver = self.facts.facts.def(def).params.len as usize > params.len();
        let passing =
            has_receiver.then_some(Passing::PLAIN).into_iter().chain(params.iter().map(|param| param.passing));
        self.facts.set_passing(def, &passing.collect::<Vec<_>>());
    }

    /// Makes the parameters variables of the open body. A default may use those before it.
    pub(super) fn enter_parameters(&mut self, params: &[Parameter<'_>]) {
        for param in params {
            let default = self.expecting(param.default, param.inside);
            let value = self.facts.parameter(param.name.name(), param.inside, default);
            self.introduce(param.name.name(), value);
        }
    }

    /// Reads the statements or the expression in a node, and returns what they give.
    pub(super) fn body(&mut self, body: Option<Node<'_>>, wanted: ExprId) -> ExprId {
        let Some(body) = body else { return ExprId::ABSENT };
        let around = std::mem::take(&mut self.returned);
        match after(body, "=") {
            Some(value) => {
                let value = self.expecting(value, wanted);
                self.returned.push(value);
            }
            None => _ = self.optional(body.child("statements")),
        }
        let returned = std::mem::replace(&mut self.returned, around);
        self.facts.union(&returned)
    }

    /// `: this(…)` or `: super(…)`.
    fn delegation(&mut self, constructor: Node<'_>) -> Option<()> {
        let call = constructor.child("constructor_delegation_call")?;
        let class = *self.classes.last()?;
        let keyword = call.tokens().next()?;
        let target = match keyword.kind() {
            "this" => self.facts.instance_of(class.def),
            _ => self.facts.expr(Expr::Super(class.def)),
        };
        let callee = self.facts.expr(Expr::TypeOf(target));
        self.call(callee, call, keyword);
        Some(())
    }
}

/// What tells overloads apart, as in Java: `(Map,Int)`, or `String.(Int)` for an extension.
fn distinction(function: Node<'_>) -> String {
    let receiver = function.field("receiver").map(|written| format!("{}.", simple_name(written))).unwrap_or_default();
    let params = children_of(function.child("function_value_parameters")).filter(|part| part.kind() == "parameter");
    format!("{receiver}({})", params.map(simple_name).collect::<Vec<_>>().join(","))
}
