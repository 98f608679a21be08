//! Assignments: to local variables, and to the variables of modules, classes and instances, which are symbols.

use lodemap_model::facts::{Access, DefId, DefKind, Demand, Expr, ExprId, List, Modifiers, Namespace, Role};
use lodemap_model::{Flags, Name, Span, SymbolKind, Via};

use super::{ATTRIBUTE, FrameKind, Reader, keyword, last_name, modifiers};
use crate::toolkit::expressions::ReadExpr;
use crate::toolkit::outline::Home;
use crate::toolkit::syntax::Node;

impl Reader<'_, '_, '_> {
    pub(super) fn expression_statement(&mut self, node: Node<'_>) {
        match node.kind() {
            "assignment" => _ = self.assignment(node),
            "string" if node.child("interpolation").is_none() => {}
            // A coroutine that nothing keeps never runs.
            "call" => {
                let value = self.expr(node);
                self.facts.claim(Demand::Settled(value), node);
            }
            _ => _ = self.expr(node),
        }
        if self.frame.kind == FrameKind::Module && node.text().starts_with("__all__") {
            self.exports.read(node);
        }
        self.runner_setting(node);
    }

    fn assignment(&mut self, node: Node<'_>) -> ExprId {
        let Some(target) = node.field("left") else { return ExprId::ABSENT };
        let right = node.field("right");
        let is_type_variable = right.is_some_and(|right| right.kind() == "call" && last_name(right) == "TypeVar");
        let kind = if is_type_variable { DefKind::TypeParam } else { DefKind::Variable };
        // In `a = b = value` the value's text, and so its calls, belong to the last name.
        let is_chained = right.is_some_and(|right| right.kind() == "assignment");
        let variable = self.member_variable(target, if is_chained { target.span() } else { node.span() }, kind);
        let outer = variable.filter(|_| !is_chained).map(|def| self.facts.enter(def));
        let annotation = node.field("type");
        if let (Some(field), Some(annotation), FrameKind::Class) = (variable, annotation, self.frame.kind) {
            self.facts.modify(field, modifiers::of_field(annotation, right));
        }
        let declared = annotation
            .filter(|written| !matches!(written.text().rsplit('.').next(), Some("Final" | "ClassVar" | "TypeAlias")));
        let declared = declared.map(|written| self.annotation(written));
        let value = right.map(|right| match right.kind() {
            "assignment" => self.assignment(right),
            _ if annotation.is_some_and(|written| last_name(written) == "TypeAlias") => self.type_value(right),
            _ => self.expr(right),
        });
        if let (Some(def), Some(bound)) =
            (variable, right.filter(|_| is_type_variable).and_then(|call| keyword(call, "bound")))
        {
            let bound = self.annotation(bound);
            self.facts.add_base(def, bound);
        }
        self.facts.at = outer.unwrap_or(self.facts.at);
        if let Some(declared) = declared {
            self.declare(target, variable, declared);
        }
        match (value, variable) {
            (Some(value), _) => self.assign(target, value),
            (None, Some(def)) => self.introduce_variable(target, def),
            (None, None) => {}
        }
        value.unwrap_or_default()
    }

    pub(super) fn type_alias(&mut self, node: Node<'_>) {
        let name = node.descendants().find(|part| part.kind() == "identifier");
        let (Some(name), Some(right)) = (name, node.field("right")) else { return };
        let variable = self.member_variable(name, node.span(), DefKind::Variable);
        let outer = variable.map(|def| self.facts.enter(def));
        let value = self.type_value(right);
        self.facts.at = outer.unwrap_or(self.facts.at);
        self.assign(name, value);
    }

    fn declare(&mut self, target: Node<'_>, variable: Option<DefId>, declared: ExprId) {
        if let Some(def) = variable.or_else(|| self.instance_variable(target)) {
            self.facts.def_mut(def).declared = declared;
        }
        if let Some(key) = self.variable_key(target) {
            self.frame.declared.insert(key, declared);
            self.frame.locals.set(key, declared);
        }
    }

    /// Binds whatever may stand left of `=`.
    pub(super) fn assign(&mut self, target: Node<'_>, value: ExprId) {
        match target.kind() {
            "identifier" => self.assign_name(target, value),
            "attribute" => self.assign_attribute(target, value),
            "subscript" => {
                let mut entry: Vec<_> = target.fields("subscript").map(|index| self.expr(index)).collect();
                entry.push(value);
                let container = self.optional(target.field("value"));
                self.operator(container, "__setitem__", &entry, target);
                if let Some(variable) = target.field("value") {
                    self.fill(variable, value);
                }
            }
            "list_splat_pattern" | "list_splat" => target.children().for_each(|rest| self.assign(rest, ExprId::ABSENT)),
            "parenthesized_expression" => target.children().for_each(|inner| self.assign(inner, value)),
            _ => {
                if target.child("list_splat_pattern").is_none()
                    && matches!(self.facts.facts.expr(value), Expr::Call { .. } | Expr::Inferred(_))
                {
                    self.facts.claim(Demand::Parts { value, count: target.children().count() as u32 }, target);
                }
                for (index, part) in target.children().enumerate() {
                    let part_value = self.facts.expr(Expr::Part { value, index: index as u32 });
                    self.assign(part, part_value);
                }
            }
        }
    }

    fn assign_name(&mut self, target: Node<'_>, value: ExprId) {
        let name = target.name();
        if self.frame.globals.contains(&name) {
            if let Some(&Some(def)) = self.members.get(&(DefId::FILE, name)) {
                self.facts.add_value(def, value);
            }
        } else if self.in_function() {
            self.set_local(name, value);
        } else if let Some(def) = self.member_variable(target, target.span(), DefKind::Variable) {
            let value = match self.frame.kind {
                FrameKind::Enum if !target.text().starts_with('_') => {
                    let path = self.facts.expr(Expr::Def(self.frame.def));
                    self.facts.expr(Expr::Instance { path, args: List::default() })
                }
                _ => value,
            };
            self.facts.add_value(def, value);
            if self.frame.kind == FrameKind::Module {
                self.loading.note_constant(name, value);
            }
            self.introduce_variable(target, def);
        }
    }

    fn assign_attribute(&mut self, target: Node<'_>, value: ExprId) {
        let (Some(object), Some(name)) = (target.field("object"), target.field("attribute")) else { return };
        if let Some(def) = self.instance_variable(target) {
            self.facts.add_value(def, value);
        }
        let object = self.expr(object);
        let member = self.facts.member(object, name.name(), ATTRIBUTE);
        self.facts.site(Role::Use(Via::Value), member, name);
        let setter = self.facts.member(object, name.name(), Access::In(Namespace::Field));
        self.facts.site(Role::Implicit(Via::Property), setter, name);
        if let Some(key) = self.variable_key(target) {
            let assigned = self.facts.expr(Expr::Assigned { declared: member, value });
            self.frame.locals.set(key, assigned);
        }
    }

    fn set_local(&mut self, name: Name, value: ExprId) {
        let value = match self.frame.declared.get(&name) {
            Some(&declared) => self.facts.expr(Expr::Assigned { declared, value }),
            None => self.facts.inferred(value),
        };
        self.frame.locals.set(name, value);
    }

    /// Notes that `item` was put in the container that a local variable holds.
    pub(super) fn fill(&mut self, variable: Node<'_>, item: ExprId) {
        let is_local = variable.kind() == "identifier" && self.in_function();
        let Some(container) = self.frame.locals.get(variable.name()).filter(|_| is_local) else { return };
        if matches!(self.facts.facts.expr(container), Expr::Inferred(_)) {
            let filled = self.facts.of_list(&[item], |items| Expr::Filled { container, items });
            self.frame.locals.refine(variable.name(), filled);
        }
    }

    /// The key under which a function follows the value of `name` or `name.attribute`.
    pub(super) fn variable_key(&mut self, node: Node<'_>) -> Option<Name> {
        match node.kind() {
            _ if !self.in_function() => None,
            "identifier" => Some(node.name()),
            "attribute" => {
                let object = node.field("object").filter(|object| object.kind() == "identifier")?;
                // With the object's value in the key, assigning the object forgets its attributes.
                Some(Name(node.name().0 ^ u64::from(self.frame.locals.get(object.name())?.0)))
            }
            _ => None,
        }
    }

    /// The variable that `target` is in a module or class. A name that is already a function, class or import stays one.
    fn member_variable(&mut self, target: Node<'_>, extent: Span, kind: DefKind) -> Option<DefId> {
        if self.in_function() || target.kind() != "identifier" {
            return None;
        }
        let key = (self.frame.def, target.name());
        if let Some(&known) = self.members.get(&key) {
            return known;
        }
        if let Some(earlier) = self.frame.locals.get(target.name()) {
            if let Expr::Def(rebound) = self.facts.facts.expr(earlier) {
                self.facts.modify(rebound, Modifiers::ALTERED);
            }
            return None;
        }
        let def = self.facts.def(kind, target.name(), target.span());
        let kind = if self.frame.kind == FrameKind::Module { SymbolKind::Constant } else { SymbolKind::Field };
        let symbol = self.facts.symbol(def, kind, target, extent);
        symbol.flags |= Flags::PUBLIC.when(!target.text().starts_with('_'));
        symbol.signature = target.span();
        self.members.insert(key, Some(def));
        Some(def)
    }

    fn introduce_variable(&mut self, name: Node<'_>, def: DefId) {
        let value = self.facts.expr(Expr::Def(def));
        self.introduce(name, value);
    }

    /// The field that `target` is if it has the form `self.name`. Its first assignment defines it.
    fn instance_variable(&mut self, target: Node<'_>) -> Option<DefId> {
        let object = target.field("object").filter(|object| object.kind() == "identifier")?;
        let name = target.field("attribute")?;
        let object = self.lookup(object.name());
        let class = match self.facts.facts.expr(object) {
            Expr::This(class) => class,
            Expr::TypeOf(instance) if let Expr::This(class) = self.facts.facts.expr(instance) => class,
            _ => return None,
        };
        if let Some(&known) = self.members.get(&(class, name.name())) {
            return known;
        }
        let scope = self.facts.facts.def(class).members?;
        let def = self.facts.def(DefKind::Variable, name.name(), name.span());
        self.facts.def_mut(def).parent = class;
        let symbol = self.facts.symbol(def, SymbolKind::Field, name, target.span());
        symbol.flags |= Flags::PUBLIC.when(!name.text().starts_with('_'));
        symbol.home = Home::Other(class);
        let value = self.facts.expr(Expr::Def(def));
        self.facts.bind(scope, Namespace::Value, name.name(), value, false);
        self.members.insert((class, name.name()), Some(def));
        Some(def)
    }
}
