//! Variables and properties, and what is assigned to them.

use lodemap_model::facts::{Expr, ExprId, Role};
use lodemap_model::{Name, Via};

use super::arrays::key_label;
use super::names::is_name;
use super::{FIELD, Reader};
use crate::toolkit::expressions::ReadExpr;
use crate::toolkit::syntax::Node;

const THIS: Name = Name::of("this");

impl Reader<'_> {
    pub(super) fn variable(&mut self, node: Node<'_>) -> ExprId {
        let name = variable_name(node);
        self.flow.locals.get(name).unwrap_or_else(|| if name == THIS { self.this() } else { ExprId::ABSENT })
    }

    /// `$value->name`.
    pub(super) fn property(&mut self, node: Node<'_>) -> Option<ExprId> {
        let holder = self.optional(node.field("object"));
        let name = node.field("name")?;
        if name.kind() != "name" {
            self.expr(name);
            return None;
        }
        let property = self.used_field(holder, name);
        Some(own_property(node).and_then(|name| self.flow.locals.get(THIS.and(name))).unwrap_or(property))
    }

    /// `Class::$name`.
    pub(super) fn static_property(&mut self, node: Node<'_>) -> Option<ExprId> {
        let holder = self.static_holder(node.field("scope")?);
        let name = node.field("name").filter(|name| name.kind() == "variable_name")?.first()?;
        Some(self.used_field(holder, name))
    }

    /// `Class::NAME`, or the class itself for `Class::class`.
    pub(super) fn class_constant(&mut self, node: Node<'_>) -> Option<ExprId> {
        let scope = node.first()?;
        let name = node.children().nth(1)?;
        if !name.text().eq_ignore_ascii_case("class") {
            let holder = self.static_holder(scope);
            return name.is_leaf().then(|| self.used_field(holder, name));
        }
        if is_name(scope) {
            return Some(self.class_used(scope, Via::Value));
        }
        let instance = self.expr(scope);
        Some(self.facts.expr(Expr::TypeOf(instance)))
    }

    /// The resolver finds a field through a value of its class.
    fn static_holder(&mut self, scope: Node<'_>) -> ExprId {
        if is_name(scope) { self.instance_named(scope, Via::Type) } else { self.expr(scope) }
    }

    fn used_field(&mut self, holder: ExprId, name: Node<'_>) -> ExprId {
        let field = self.facts.member(holder, name.name(), FIELD);
        self.facts.site(Role::Use(Via::Value), field, name);
        field
    }

    pub(super) fn assignment(&mut self, node: Node<'_>) -> Option<ExprId> {
        let value = self.optional(node.field("right"));
        let target = node.field("left")?;
        self.assign(target, value);
        Some(value)
    }

    /// Of these, only `??=` can give anything but a scalar.
    pub(super) fn augmented_assignment(&mut self, node: Node<'_>) -> Option<ExprId> {
        let target = node.field("left")?;
        let before = self.expr(target);
        let value = self.optional(node.field("right"));
        let value = match node.field("operator")?.kind() {
            "??=" => self.facts.union(&[before, value]),
            ".=" => {
                let scalar = self.scalar();
                self.facts.joined(scalar, &[before, value])
            }
            _ => return Some(before),
        };
        self.store(target, value);
        Some(value)
    }

    pub(super) fn assign(&mut self, target: Node<'_>, value: ExprId) {
        match target.kind() {
            "variable_name" => self.store(target, value),
            "by_ref" => target.children().for_each(|inner| self.assign(inner, value)),
            "list_literal" => self.destructure(target, value),
            "subscript_expression" => {
                let mut parts = target.children();
                let Some(container) = parts.next() else { return };
                let before = self.expr(container);
                self.optional(parts.next());
                // Only a variable's own array is followed. An object that is indexed keeps its class.
                if container.kind() == "variable_name" && value != ExprId::ABSENT && !self.is_scalar(value) {
                    let items = self.facts.list(&[value]);
                    let filled = self.facts.expr(Expr::Filled { container: before, items });
                    self.flow.locals.set(variable_name(container), filled);
                }
            }
            _ => {
                self.expr(target);
                self.store(target, value);
            }
        }
    }

    fn store(&mut self, target: Node<'_>, value: ExprId) {
        if target.kind() == "variable_name" {
            let name = variable_name(target);
            let hint = self.flow.hints.iter().find(|(hinted, _)| hinted.is_none_or(|hinted| hinted == name));
            let value = match hint {
                Some(&(_, declared)) => self.facts.typed(declared, value),
                None if self.is_scalar(value) => value,
                None => self.facts.inferred(value),
            };
            self.flow.locals.set(name, value);
        } else if let Some(name) = own_property(target) {
            self.assigned.push((name, value));
            // What an earlier test showed no longer holds.
            if self.flow.locals.get(THIS.and(name)).is_some() {
                let declared = self.declared_property(name);
                self.flow.locals.set(THIS.and(name), declared);
            }
        }
    }

    /// `[$a, , $b]` or `['key' => $a]`.
    fn destructure(&mut self, list: Node<'_>, whole: ExprId) {
        let mut index = 0;
        let mut key = None;
        let mut parts = list.tokens().filter(|part| !part.is_comment()).peekable();
        while let Some(part) = parts.next() {
            if part.kind() == "," {
                index += 1;
            } else if parts.peek().is_some_and(|next| next.kind() == "=>") {
                self.expr(part);
                key = Some(part);
            } else if part.is_named() {
                let value = match key.take() {
                    Some(key) => self.entry(whole, key_label(key.unquoted_text())),
                    None => self.facts.expr(Expr::Part { value: whole, index }),
                };
                self.assign(part, value);
            }
        }
    }

    /// Other code gives the variable its value.
    pub(super) fn forget(&mut self, name: Option<Node<'_>>) {
        if let Some(name) = name.map(Node::name) {
            let hint = self.flow.hints.iter().find(|(hinted, _)| *hinted == Some(name));
            self.flow.locals.set(name, hint.map_or(ExprId::ABSENT, |&(_, declared)| declared));
        }
    }

    /// The name among the locals and the present value of what a test can tell more about.
    pub(super) fn tracked(&mut self, subject: Node<'_>) -> Option<(Name, ExprId)> {
        let (name, value) = match subject.kind() {
            "variable_name" => (variable_name(subject), self.variable(subject)),
            "parenthesized_expression" => return self.tracked(subject.first()?),
            "assignment_expression" => return self.tracked(subject.field("left")?),
            _ => {
                let name = own_property(subject)?;
                let known = self.flow.locals.get(THIS.and(name));
                (THIS.and(name), known.unwrap_or_else(|| self.declared_property(name)))
            }
        };
        // That is its value in the branches that say nothing of it.
        self.flow.locals.refine(name, value);
        Some((name, value))
    }

    fn declared_property(&mut self, name: Name) -> ExprId {
        let this = self.this();
        self.facts.member(this, name, FIELD)
    }
}

fn variable_name(variable: Node<'_>) -> Name {
    Name::of(variable.text().trim_start_matches('$'))
}

/// The name in `$this->name` or `self::$name`.
fn own_property(node: Node<'_>) -> Option<Name> {
    let holder = match node.kind() {
        "member_access_expression" => node.field("object").filter(|_| node.field("name").is_some_and(Node::is_leaf))?,
        "scoped_property_access_expression" => node.field("scope")?,
        _ => return None,
    };
    matches!(holder.text(), "$this" | "self" | "static").then_some(variable_name(node.field("name")?))
}
