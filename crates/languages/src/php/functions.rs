//! Functions, methods and closures.

use lodemap_model::facts::{Binding, By, DefId, DefKind, Expr, ExprId, Modifiers, Namespace, Passing, Reach, Receiver};
use lodemap_model::{Flags, SymbolKind};
use rustc_hash::FxHashMap;

use super::docblocks::Docblock;
use super::{CONSTRUCTOR, METHOD, Reader, has_modifier, name_of};
use crate::toolkit::declarations::{Item, Parameters};
use crate::toolkit::expressions::ReadExpr;
use crate::toolkit::syntax::{Node, children_of};

/// Where a parameter that declares no type gets one.
#[derive(Clone, Copy)]
enum Untyped {
    Nowhere,
    /// From the method that this one overrides.
    Overridden(DefId),
    /// From the callable type that is wanted in the closure's place.
    Wanted(ExprId),
}

impl Reader<'_> {
    pub(super) fn function(&mut self, item: Item<'_>) -> Option<()> {
        let name = name_of(item.node)?;
        let def = self.facts.def(DefKind::Function(Receiver::None), name.name(), name.span());
        self.declare(def, SymbolKind::Function, name, item).distinction = distinction(item.node);
        self.contribute(def, Namespace::Value, name.text());
        let class = self.class.take();
        self.scoped(|this| this.function_body(def, item.node, &Docblock::above(item)));
        self.class = class;
        Some(())
    }

    pub(super) fn method(&mut self, item: Item<'_>) -> Option<()> {
        let node = item.node;
        let name = name_of(node)?;
        let doc = Docblock::above(item);
        let is_static = has_modifier(node, "static");
        let is_abstract = node.field("body").is_none();
        let is_constructor = name.text().eq_ignore_ascii_case("__construct");
        let kind = DefKind::Function(if is_static { Receiver::None } else { Receiver::Instance });
        let def = self.facts.def(kind, if is_constructor { CONSTRUCTOR } else { name.name() }, name.span());
        let for_runner = self.runner_flags(node, name.text(), &doc);
        let symbol = self.declare(def, SymbolKind::Method, name, item);
        symbol.flags |= for_runner | Flags::RECEIVER | Flags::DECLARATION.when(is_abstract);
        symbol.distinction = distinction(node);
        self.facts.def_mut(def).visibility = self.visibility(node);
        self.facts.def_mut(def).reach = match () {
            _ if is_constructor || for_runner != Flags::NONE || has_modifier(node, "private") => Reach::Nobody,
            _ if name.text().starts_with("__") => Reach::Language,
            _ => Reach::ForeignBase,
        };
        if let Some(around) = self.class {
            let value = self.facts.expr(Expr::Def(def));
            self.bind_method(around.class, if is_constructor { "__construct" } else { name.text() }, value);
            let is_replaceable = around.kind == SymbolKind::Trait && !is_abstract;
            self.facts.modify(def, Modifiers::REQUIRED.when(is_abstract) | Modifiers::STUB.when(is_replaceable));
            if !self.facts.facts.def(around.class.def).is_symbol {
                self.facts.hand_over(def, name);
            }
        }
        self.prepare(def, for_runner, item, &doc);
        self.scoped(|this| this.function_body(def, node, &doc));
        Some(())
    }

    fn function_body(&mut self, def: DefId, node: Node<'_>, doc: &Docblock<'_>) {
        let outer = self.facts.enter(def);
        let flow = std::mem::take(&mut self.flow);
        let was_in_function = std::mem::replace(&mut self.in_function, true);
        self.attributes(node);
        self.declare_templates(def, doc, node.span());
        let name = self.facts.facts.def(def).name;
        let heir = self.class.filter(|around| around.has_bases && name != CONSTRUCTOR);
        self.facts.open_body();
        let params = self.parameters(node, doc, heir.map_or(Untyped::Nowhere, |_| Untyped::Overridden(def)));
        let mut result = self.declared_type(node.field("return_type"), doc.first(&["return"]));
        self.optional(node.field("body"));
        let mut returned = self.returned();
        self.facts.close_body(def, returned, node);
        if let Some(around) = heir.filter(|_| result == ExprId::ABSENT || self.is_plain_array(result)) {
            let bases = self.facts.expr(Expr::Super(around.class.def));
            let overridden = self.facts.member(bases, name, METHOD);
            let inherited = self.facts.call(overridden, &[]);
            match result {
                ExprId::ABSENT => returned = self.facts.expr(Expr::Decorated { wrapper: inherited, result: returned }),
                _ => result = self.facts.expr(Expr::Assigned { declared: inherited, value: result }),
            }
        }
        if result == ExprId::ABSENT && returned != ExprId::ABSENT {
            // A subclass may return something else.
            let returned = self.facts.expr(Expr::Loose(returned));
            self.facts.add_value(def, returned);
        }
        self.facts.set_signature(def, &params, result);
        self.set_passing(def, node);
        self.in_function = was_in_function;
        self.flow = flow;
        self.facts.at = outer;
    }

    /// A closure sees the variables around it, and what it assigns is its own.
    pub(super) fn closure(&mut self, node: Node<'_>, expected: ExprId) -> ExprId {
        let mark = self.flow.locals.mark();
        let returned = std::mem::take(&mut self.flow.returned);
        let loops = std::mem::take(&mut self.flow.loops);
        let hints = std::mem::take(&mut self.flow.hints);
        self.facts.open_body();
        let params = self.parameters(node, &Docblock::default(), Untyped::Wanted(expected));
        let declared = self.declared_type(node.field("return_type"), None);
        let value = self.optional(node.field("body"));
        let value = if node.kind() == "arrow_function" { value } else { self.returned() };
        self.flow.returned = returned;
        self.flow.loops = loops;
        self.flow.hints = hints;
        self.flow.locals.undo(mark);
        let ty = self.facts.callable(&params, if declared == ExprId::ABSENT { value } else { declared });
        self.facts.close_closure(ty, value, node)
    }

    fn returned(&mut self) -> ExprId {
        if self.flow.returned.is_empty() { ExprId::ABSENT } else { self.facts.union(&self.flow.returned) }
    }

    /// The parameters of the open body, which become its variables.
    fn parameters(&mut self, function: Node<'_>, doc: &Docblock<'_>, untyped: Untyped) -> Parameters {
        let mut documented = FxHashMap::default();
        for (name, ty) in doc.variables(&["param"]) {
            documented.entry(name).or_insert(ty);
        }
        let mut params = Vec::new();
        for (index, (node, name)) in (0..).zip(parameters_of(function)) {
            self.parameter_attributes(node);
            let declared = self.declared_type(node.field("type"), documented.get(&Some(name.text())).copied());
            let default = self.optional(node.field("default_value"));
            let is_variadic = node.kind() == "variadic_parameter";
            let ty = if is_variadic { self.array_of(declared) } else { self.completed(declared, name, index, untyped) };
            let value = self.facts.parameter(name.name(), ty, default);
            self.flow.locals.set(name.name(), value);
            if node.kind() == "property_promotion_parameter" {
                self.promote(node, declared);
            }
            params.push((if is_variadic { Binding::REST } else { name.name() }, declared));
        }
        params
    }

    fn completed(&mut self, declared: ExprId, name: Node<'_>, index: u32, untyped: Untyped) -> ExprId {
        let told = match untyped {
            _ if declared != ExprId::ABSENT && !self.is_plain_array(declared) => return declared,
            Untyped::Nowhere | Untyped::Wanted(ExprId::ABSENT) => return declared,
            Untyped::Overridden(function) => self.facts.expr(Expr::Inherited { function, name: name.name() }),
            Untyped::Wanted(callable) => self.facts.expr(Expr::Parameter { callable, index }),
        };
        if declared == ExprId::ABSENT {
            told
        } else {
            self.facts.expr(Expr::Assigned { declared: told, value: declared })
        }
    }

    fn set_passing(&mut self, def: DefId, function: Node<'_>) {
        let receiver = self.facts.facts.def(def).kind.has_receiver().then_some(Passing::PLAIN);
        let passing = |(node, _): (Node<'_>, _)| match node.kind() {
            "variadic_parameter" => Passing::REST,
            _ => Passing { by: By::Either, is_required: node.field("default_value").is_none() },
        };
        let all: Vec<_> = receiver.into_iter().chain(parameters_of(function).map(passing)).collect();
        self.facts.set_passing(def, &all);
    }
}

/// Each with its name.
fn parameters_of(function: Node<'_>) -> impl Iterator<Item = (Node<'_>, Node<'_>)> {
    children_of(function.field("parameters")).filter_map(|parameter| Some((parameter, name_of(parameter)?)))
}

/// The types of the parameters, which tell a function from its twin in another branch.
fn distinction(function: Node<'_>) -> Option<String> {
    let types = children_of(function.field("parameters")).filter_map(|parameter| parameter.field("type"));
    let types: Vec<String> = types.map(|ty| ty.text().split_whitespace().collect()).collect();
    Some(types.join(",")).filter(|types| !types.is_empty())
}
