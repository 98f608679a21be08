//! Assignments, which in JavaScript also define fields, methods and exports.

use lodemap_model::facts::{Binding, DefId, DefKind, Expr, ExprId, Namespace, Role};
use lodemap_model::{Name, SymbolKind, Via};

use super::blocks::Declaration;
use super::functions::Member;
use super::modules::is_exports;
use super::variables::Place;
use super::{Reader, is_closure, property_of, unwrapped};
use crate::toolkit::declarations::{Class, Item};
use crate::toolkit::expressions::ReadExpr;
use crate::toolkit::outline::Home;
use crate::toolkit::syntax::Node;

impl Reader<'_> {
    pub(super) fn assignment(&mut self, node: Node<'_>) -> Option<ExprId> {
        let left = unwrapped(node.field("left")?);
        let right = node.field("right");
        let expected = match left.kind() {
            "identifier" => self.annotations.get(left.name()).unwrap_or_default(),
            "object_pattern" | "array_pattern" => ExprId::ABSENT,
            _ => self.expr(left),
        };
        // What is assigned to `this` gives its field a type, so the field cannot give one to it.
        let field = property_of(left).filter(|(object, _)| object.kind() == "this").map(|(_, name)| name);
        let value =
            self.expecting(right, if field.is_some() && self.is_javascript() { ExprId::ABSENT } else { expected });
        let value = self.documented_value(node, value);
        match (left.kind(), property_of(left)) {
            // The grammar takes `using name = value` for an assignment.
            ("identifier", _) if node.child("using").is_some() => {
                let value = self.facts.inferred(value);
                self.pattern(Some(left), value, Place::Local);
            }
            ("identifier" | "object_pattern" | "array_pattern", _) => self.pattern(Some(left), value, Place::Assigned),
            _ if left.text() == "module.exports" => self.bind_export(Binding::WHOLE_MODULE, [value, ExprId::ABSENT]),
            (_, Some((object, name))) if is_exports(object) => self.bind_export(name.name(), [value; 2]),
            _ => _ = field.and_then(|name| self.assign_field(node, name, value)),
        }
        Some(value)
    }

    pub(super) fn assign_variable(&mut self, name: Node<'_>, value: ExprId) {
        match (self.locals.get(name.name()), self.annotations.get(name.name()).unwrap_or_default()) {
            (Some(before), ExprId::ABSENT) => {
                let either = self.facts.union(&[before, value]);
                self.locals.refine(name.name(), self.facts.inferred(either));
            }
            (Some(_), declared) => self.locals.refine(name.name(), self.facts.typed(declared, value)),
            (None, _) => {
                let variable = self.facts.named(name.name(), Namespace::Value);
                self.facts.site(Role::Implicit(Via::Value), variable, name);
                if let Some(&def) = self.untyped.get(&(self.module.0, name.name())) {
                    self.facts.add_value(def, value);
                }
            }
        }
    }

    fn assign_field(&mut self, assignment: Node<'_>, name: Node<'_>, value: ExprId) -> Option<()> {
        let class = self.class.filter(|class| self.facts.facts.expr(self.frame.this) == Expr::This(class.def))?;
        let is_rebinding = assignment.field("right")?.text().ends_with(".bind(this)");
        let def = match self.untyped.get(&(class.members, name.name())) {
            Some(&def) => def,
            None if self.is_javascript() && !is_rebinding && self.facts.facts.def(class.def).is_symbol => {
                let declaration = Declaration::of(Item::bare(assignment));
                self.field_apart(class, &declaration, name, assignment.field("right"))
            }
            None => {
                // The field has a written type, here or in a base, so only its value is of interest.
                let is_built = self.facts.facts.def(self.facts.at.def).name == Name::of("constructor");
                let labelled = self.facts.expr(Expr::Labelled { label: name.name(), value });
                return is_built.then(|| self.facts.hold(class.def, labelled));
            }
        };
        if self.facts.facts.def(def).kind == DefKind::Variable {
            self.facts.add_value(def, value);
        }
        Some(())
    }

    /// A field that is declared in a method of its class.
    pub(super) fn field_apart(
        &mut self,
        class: Class,
        declaration: &Declaration<'_>,
        name: Node<'_>,
        value: Option<Node<'_>>,
    ) -> DefId {
        let position = self.facts.enter(class.def);
        let def = self.facts.def(DefKind::Variable, name.name(), name.span());
        self.declare(def, SymbolKind::Field, name, declaration, value).home = Home::Other(class.def);
        self.facts.at = position;
        self.facts.bind_def(class.members, Namespace::Value, def);
        self.untyped.insert((class.members, name.name()), def);
        def
    }

    /// A statement of a module that exports something or adds a method. `None` if it is an ordinary one.
    pub(super) fn definition_by_assignment(&mut self, declaration: &Declaration<'_>) -> Option<()> {
        let assignment = declaration.node.first().filter(|expression| expression.kind() == "assignment_expression")?;
        let (left, right) = assignment.field("left").zip(assignment.field("right"))?;
        let (object, name) = property_of(left)?;
        let value = unwrapped(right);
        if is_exports(left) || is_exports(object) {
            // The compilers' `exports.a = exports.b = void 0` announces names, and gives them nothing.
            if !matches!(value.kind(), "class" | "identifier")
                && !is_closure(value)
                && (is_exports(left) || value.field("operator").is_some() || value.field("left").is_some())
            {
                return None;
            }
            let readings = self.exported_value(declaration, right, name);
            self.bind_export(if is_exports(left) { Binding::WHOLE_MODULE } else { name.name() }, readings);
            return Some(());
        }
        let prototype_of = property_of(object).filter(|(_, step)| step.text() == "prototype").map(|(class, _)| class);
        let owner = prototype_of.unwrap_or(object);
        let &def = self.holders.get(&owner.name())?;
        let members = self.facts.facts.def(def).members.unwrap_or_else(|| self.facts.members(def));
        let class = Class { def, members, superclass: ExprId::ABSENT };
        let home = || Home::Named(owner.text().to_owned());
        match value.kind() {
            "object" if name.text() == "prototype" => {
                self.in_class(class, |this| this.object_members(value, ExprId::ABSENT, Some(&home)));
            }
            "call_expression" if name.text() == "prototype" => {
                let base = self.expr(value);
                self.facts.add_base(def, base);
            }
            _ if is_closure(value) => {
                let holder = self.facts.facts.def(def);
                let is_static = holder.is_symbol && prototype_of.is_none();
                self.in_class(class, |this| {
                    this.method(declaration, value, name, Member { is_static, home: home(), ..Default::default() })
                });
            }
            _ => return None,
        }
        Some(())
    }
}
