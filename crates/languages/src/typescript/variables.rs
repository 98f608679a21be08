//! Declarations of variables, and patterns.

use lodemap_model::facts::{Binding, DefId, DefKind, Expr, ExprId, Namespace, Role};
use lodemap_model::{Name, SymbolKind, Via};

use super::blocks::Declaration;
use super::modules::{is_exports, required};
use super::{BOTH, PROPERTY, Reader, is_closure, key, unwrapped};
use crate::toolkit::declarations::Item;
use crate::toolkit::expressions::ReadExpr;
use crate::toolkit::syntax::{Node, children_of};

/// What the names in a pattern become.
#[derive(Clone, Copy)]
pub(super) enum Place<'d, 't> {
    Local,
    /// New values for variables that exist.
    Assigned,
    Imported,
    Symbols(&'d Declaration<'t>),
}

pub(super) fn pattern_names<'t>(pattern: Option<Node<'t>>, names: &mut Vec<Node<'t>>) {
    let Some(pattern) = pattern else { return };
    match pattern.kind() {
        "identifier" | "shorthand_property_identifier_pattern" => names.push(pattern),
        _ => pattern
            .children()
            .filter(|part| !matches!(part.role(), "key" | "right"))
            .for_each(|part| pattern_names(Some(part), names)),
    }
}

impl Reader<'_> {
    pub(super) fn introduce(&mut self, name: Name, value: ExprId, annotation: ExprId) {
        self.locals.set(name, value);
        if annotation != self.annotations.get(name).unwrap_or_default() {
            self.annotations.set(name, annotation);
        }
    }

    /// The name and the function or class that a declarator defines. In a named function, it is only a closure.
    pub(super) fn defined_by<'t>(&self, declarator: Node<'t>) -> Option<(Node<'t>, Node<'t>)> {
        let name = declarator.field("name")?;
        let value = unwrapped(declarator.field("value")?);
        let is_outermost = self.facts.facts.def(self.opaque_owner()).kind == DefKind::Module;
        (name.kind() == "identifier" && (value.kind() == "class" || (is_outermost && is_closure(value))))
            .then_some((name, value))
    }

    pub(super) fn variables(&mut self, declaration: &Declaration<'_>, in_module: bool) {
        let is_alone = declaration.node.children().nth(1).is_none();
        for declarator in declaration.node.children() {
            self.note_test_function(declarator);
            // Of several, each is a symbol with its own text.
            let part = Declaration { item: Item::bare(declarator), node: declarator, ..declaration.clone() };
            let own = if is_alone || declaration.is_exported() { declaration } else { &part };
            match self.defined_by(declarator) {
                Some((name, value)) if value.kind() == "class" => {
                    let def = self.class(own, value, name);
                    self.bind_declared(own, def, &BOTH);
                }
                Some((name, value)) => {
                    let def = self.annotated_function(own, value, name, declarator.field("type"));
                    self.bind_declared(own, def, &[Namespace::Value]);
                }
                None if in_module => _ = self.module_variable(own, declarator),
                None => _ = self.local_variable(declarator, declaration.node.kind() == "variable_declaration"),
            }
        }
    }

    fn local_variable(&mut self, declarator: Node<'_>, is_hoisted: bool) -> Option<()> {
        let name = declarator.field("name")?;
        let declared = self.annotation(declarator.field("type"));
        let value = match declarator.field("value") {
            Some(value) => self.expecting(Some(value), declared),
            None => self.facts.expr(Expr::Nothing),
        };
        let value = self.documented_value(declarator, value);
        self.facts.claim_fit(declared, value, name);
        let value = self.unchecked_if(declarator.field("type").is_some() && declared == ExprId::ABSENT, value);
        let value =
            if declared == ExprId::ABSENT { self.facts.inferred(value) } else { self.facts.typed(declared, value) };
        match name.kind() {
            "identifier" if is_hoisted => self.locals.refine(name.name(), value),
            "identifier" => self.introduce(name.name(), value, declared),
            _ => self.pattern(Some(name), value, Place::Local),
        }
        Some(())
    }

    fn module_variable(&mut self, declaration: &Declaration<'_>, declarator: Node<'_>) -> Option<()> {
        let name = declarator.field("name")?;
        let mut value = declarator.field("value");
        let mut steps = std::iter::successors(value.map(unwrapped), |step| step.field("object"));
        let is_import = steps.any(|step| required(step).is_some()) && !declaration.is_exported();
        if is_import || name.kind() != "identifier" {
            let value = self.optional(value);
            let declared = self.annotation(declarator.field("type"));
            let value = if declared == ExprId::ABSENT { self.documented_value(declarator, value) } else { declared };
            self.pattern(Some(name), value, if is_import { Place::Imported } else { Place::Symbols(declaration) });
            return None;
        }
        let def = self.variable(declaration, name, value);
        self.bind_declared(declaration, def, &[Namespace::Value]);
        while let Some(assignment) =
            value.filter(|value| value.kind() == "assignment_expression" && value.field("left").is_some_and(is_exports))
        {
            let whole = self.facts.expr(Expr::Def(def));
            self.bind_export(Binding::WHOLE_MODULE, [whole, ExprId::ABSENT]);
            value = assignment.field("right");
        }
        self.inside(def, |this| {
            let declared = this.annotation(declarator.field("type"));
            let mut held = value.map(|value| this.expecting(Some(value), declared));
            let written = held.unwrap_or_default();
            held = Some(this.documented_value(declarator, ExprId::ABSENT)).filter(|&ty| ty != ExprId::ABSENT).or(held);
            if this.survey.extended.contains(&name.name()) && declared == ExprId::ABSENT {
                let holder = this.anonymous_class(name, held.unwrap_or_default());
                this.holders.insert(name.name(), holder.def);
                let ty = this.facts.instance_of(holder.def);
                held = Some(this.facts.typed(ty, written));
            }
            this.facts.def_mut(def).declared = declared;
            this.facts.claim_fit(declared, held.unwrap_or_default(), name);
            held.into_iter().for_each(|value| this.facts.add_value(def, value));
            this.uncheck(def, declarator);
        });
        self.untyped.insert((self.module.0, name.name()), def);
        Some(())
    }

    pub(super) fn variable(&mut self, declaration: &Declaration<'_>, name: Node<'_>, value: Option<Node<'_>>) -> DefId {
        let def = self.facts.def(DefKind::Variable, name.name(), name.span());
        self.declare(def, SymbolKind::Constant, name, declaration, value);
        def
    }

    pub(super) fn pattern(&mut self, pattern: Option<Node<'_>>, value: ExprId, place: Place<'_, '_>) {
        let Some(pattern) = pattern else { return };
        match pattern.kind() {
            "identifier" | "shorthand_property_identifier_pattern" => self.bind_variable(pattern, value, place),
            "assignment_pattern" | "object_assignment_pattern" => {
                self.expecting(pattern.field("right"), value);
                self.pattern(pattern.field("left"), value, place);
            }
            "rest_pattern" => self.pattern(pattern.first(), value, place),
            "object_pattern" => pattern.children().for_each(|property| self.property_pattern(property, value, place)),
            "array_pattern" => {
                self.claim_settled(value, pattern);
                let mut index = 0;
                for part in pattern.tokens().filter(|token| !token.is_comment()) {
                    match part.kind() {
                        "," => index += 1,
                        "[" | "]" => {}
                        "rest_pattern" => self.pattern(Some(part), value, place),
                        _ => {
                            let item = self.facts.expr(Expr::Part { value, index });
                            self.pattern(Some(part), item, place);
                        }
                    }
                }
            }
            _ => _ = self.expr(pattern),
        }
    }

    fn property_pattern(&mut self, part: Node<'_>, object: ExprId, place: Place<'_, '_>) {
        let name = part.field("key").or(part.field("left")).unwrap_or(part);
        let value = match name.kind() {
            "rest_pattern" => self.facts.expr(Expr::Loose(object)),
            "computed_property_name" => {
                children_of(Some(name)).for_each(|part| _ = self.expr(part));
                self.facts.protocol(object, "_at")
            }
            _ => {
                let member = self.facts.member(object, key(name), PROPERTY);
                self.facts.site(
                    if matches!(place, Place::Imported) { Role::Import } else { Role::Use(Via::Value) },
                    member,
                    name,
                );
                member
            }
        };
        self.pattern(part.field("value").or(Some(part)), value, place);
    }

    fn bind_variable(&mut self, name: Node<'_>, value: ExprId, place: Place<'_, '_>) {
        match place {
            Place::Local => self.introduce(name.name(), value, ExprId::ABSENT),
            Place::Assigned => self.assign_variable(name, value),
            Place::Imported => self.bind_import(name.name(), [value; 2]),
            Place::Symbols(declaration) => {
                let def = self.variable(declaration, name, None);
                self.facts.add_value(def, value);
                self.bind_declared(declaration, def, &[Namespace::Value]);
            }
        }
    }
}
