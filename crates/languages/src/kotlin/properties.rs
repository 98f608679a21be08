//! Properties, and local variables.

use lodemap_model::facts::{Binding, DefId, DefKind, Expr, ExprId, Namespace};
use lodemap_model::{Name, SymbolKind};

use super::functions::Parameter;
use super::{Home, Reader, after, has_modifier};
use crate::toolkit::declarations::Item;
use crate::toolkit::expressions::ReadExpr;
use crate::toolkit::syntax::Node;

impl Reader<'_> {
    /// `accessors` are those that the grammar gives after the property's own node.
    pub(super) fn property(&mut self, item: Item<'_>, accessors: &[Node<'_>]) -> Option<()> {
        let node = item.node;
        let variable = node.child("variable_declaration")?;
        let name = variable.child("simple_identifier").filter(|name| !name.identifier().is_empty())?;
        let def = self.facts.def(DefKind::Variable, name.name(), name.span());
        let is_constant = matches!(self.home, Home::Package) || has_modifier(node, "const");
        let kind = if is_constant { SymbolKind::Constant } else { SymbolKind::Field };
        let symbol =
            self.declare(def, kind, name, item, node.children().find(|it| it.span().start >= variable.span().end));
        accessors.last().into_iter().for_each(|last| symbol.extend_to(last.span().end));
        symbol.distinction = node.field("receiver").map(|written| super::types::simple_name(written).to_owned());
        self.bind(if node.field("receiver").is_some() { Namespace::Extension } else { Namespace::Field }, def, node);
        self.property_set_up(def, node);

        let outer = self.facts.enter(def);
        self.annotations(node);
        self.in_block(|this| {
            this.type_parameters(def, node);
            if let Some(written) = node.field("receiver") {
                let receiver = this.type_in(written);
                this.facts.def_mut(def).params = this.facts.of_labelled([(Binding::RECEIVER, receiver)]);
                this.enter_receiver(name.name(), receiver);
            }
            let declared = this.type_in(variable);
            this.facts.def_mut(def).declared = declared;
            if let Some(value) = this.initial_value(node, declared) {
                if declared == ExprId::ABSENT { this.facts.add_value(def, value) } else { this.facts.hold(def, value) }
            }
            let inside = node.children().filter(|part| matches!(part.kind(), "getter" | "setter"));
            inside.for_each(|accessor| this.accessor(def, accessor, node));
            accessors.iter().for_each(|&accessor| this.accessor(def, accessor, node));
        });
        self.facts.at = outer;
        self.show_property_to_java(def, name, node);
        Some(())
    }

    pub(super) fn constructor_property(&mut self, param: &Parameter<'_>) {
        let def = self.facts.def(DefKind::Variable, param.name.name(), param.name.span());
        self.declare(def, SymbolKind::Field, param.name, Item::bare(param.node), after(param.node, "="));
        self.facts.def_mut(def).declared = param.inside;
        self.bind(Namespace::Field, def, param.node);
        let outer = self.facts.enter(def);
        self.annotations(param.node);
        self.facts.at = outer;
        self.show_property_to_java(def, param.name, param.node);
    }

    fn accessor(&mut self, property: DefId, accessor: Node<'_>, declaration: Node<'_>) {
        self.scoped(|this| {
            let own = this.facts.expr(Expr::Def(property));
            this.introduce(Name::of("field"), own);
            if let Some(name) =
                accessor.child("parameter_with_optional_type").and_then(|it| it.child("simple_identifier"))
            {
                this.introduce(name.name(), own);
            }
            let declared = this.facts.facts.def(property).declared;
            let value = this.body(accessor.child("function_body"), declared);
            if accessor.kind() == "getter" && declared == ExprId::ABSENT && declaration.child("=").is_none() {
                this.facts.add_value(property, value);
            }
        });
    }

    /// What follows `=`, or what the delegate after `by` gives.
    fn initial_value(&mut self, declaration: Node<'_>, declared: ExprId) -> Option<ExprId> {
        let Some(delegate) = declaration.child("property_delegate") else {
            return after(declaration, "=").map(|value| self.expecting(value, declared));
        };
        let holder = self.optional(delegate.first());
        let unknown = [ExprId::ABSENT; 3];
        self.operator(holder, "setValue", &unknown, delegate);
        Some(self.operator(holder, "getValue", &unknown[..2], delegate))
    }

    pub(super) fn variable(&mut self, declaration: Node<'_>) {
        let variable = declaration.child("variable_declaration");
        let declared = variable.map_or(ExprId::ABSENT, |variable| self.type_in(variable));
        let value = self.initial_value(declaration, declared).unwrap_or_default();
        match variable.and_then(|variable| variable.child("simple_identifier")) {
            Some(name) if declared != ExprId::ABSENT => {
                let value = self.facts.typed(declared, value);
                self.introduce(name.name(), value);
            }
            _ => self.declare_variables(variable.or(declaration.child("multi_variable_declaration")), value),
        }
    }

    /// `name`, `name: Type` or `(a, b)`, for a value that is given.
    pub(super) fn declare_variables(&mut self, target: Option<Node<'_>>, given: ExprId) {
        let Some(target) = target else { return };
        if target.kind() == "multi_variable_declaration" {
            for (variable, index) in target.children().zip(0..) {
                self.operator(given, &format!("component{}", index + 1), &[], variable);
                let part = self.facts.expr(Expr::Part { value: given, index });
                self.declare_variables(Some(variable), part);
            }
        } else if let Some(name) = target.child("simple_identifier") {
            let value = match self.type_in(target) {
                ExprId::ABSENT => self.facts.inferred(given),
                declared => declared,
            };
            self.introduce(name.name(), value);
        }
    }
}
