//! What a declaration's keywords and parameters say of how it may be used.

use lodemap_model::facts::{Def, DefId, DefKind, Expr, ExprId, Modifiers, Passing, Visibility};
use rustc_hash::FxHashMap;

use super::blocks::Declaration;
use super::modules::is_exports;
use super::{Reader, is_closure, property_of};
use crate::toolkit::declarations::Parameters;
use crate::toolkit::syntax::{Node, children_of};

/// Only an ES module lists all that it exports.
pub(super) fn of_file(path: &str, root: Node<'_>) -> Modifiers {
    let mut exports = root.children().filter(|statement| statement.kind() == "export_statement").peekable();
    let is_module = exports.peek().is_some() && exports.all(|export| export.child("=").is_none());
    Modifiers::OPEN.when(!is_module || path.contains(".d.")) | Modifiers::SEALED.when(!is_module && lists_exports(root))
}

/// Whether a CommonJS module only speaks of its exports to assign them by name, at its top level.
fn lists_exports(root: Node<'_>) -> bool {
    let is_named = |member: Node<'_>| {
        let name = member.field("key").or(member.field("name")).unwrap_or(member);
        !matches!(name.kind(), "spread_element" | "computed_property_name") && name.text() != "__proto__"
    };
    let is_listing = |statement: &Node<'_>| {
        let assignment = statement.first().filter(|value| value.kind() == "assignment_expression");
        assignment.and_then(|node| node.field("left").zip(node.field("right"))).is_some_and(|(left, right)| {
            left.text() == "module.exports" && right.kind() == "object" && right.children().all(is_named)
                || !is_exports(left) && property_of(left).is_some_and(|(object, _)| is_exports(object))
        })
    };
    let listings = root.children().filter(is_listing).count();
    listings > 0 && listings == root.text().matches("exports").count()
}

pub(super) fn of_class(node: Node<'_>) -> Modifiers {
    let extends = children_of(node.child("class_heritage")).any(|clause| clause.kind() != "implements_clause");
    Modifiers::ABSTRACT.when(node.child("abstract").is_some()) | Modifiers::EXTENDS.when(extends)
}

pub(super) fn of_function(declaration: &Declaration<'_>, node: Node<'_>) -> Modifiers {
    // Callers see the type that a closure is cast to.
    let is_cast = is_closure(node) && {
        let mut around = declaration.node.descendants().take_while(|outer| outer.span().start <= node.span().start);
        around.any(|outer| outer.kind() == "as_expression")
    };
    let reads_arguments = children_of(node.field("parameters")).next().is_none() && node.text().contains("arguments");
    Modifiers::UNCOUNTED.when(!declaration.overloads.is_empty() || is_cast || reads_arguments)
        | Modifiers::ASYNC.when(node.child("async").is_some() && node.child("*").is_none())
}

pub(super) fn passing(function: Node<'_>, has_receiver: bool) -> Vec<Passing> {
    let mut all = Vec::from_iter(has_receiver.then_some(Passing::PLAIN));
    for node in function.field("parameter").into_iter().chain(children_of(function.field("parameters"))) {
        let may_be_void = node.field("type").is_some_and(|written| {
            let written = written.first().unwrap_or(written);
            written.text() == "void"
                || written.kind() == "union_type" && written.descendants().any(|part| part.text() == "void")
        });
        let is_required = node.kind() != "optional_parameter" && node.field("value").is_none() && !may_be_void;
        match node.field("pattern").unwrap_or(node).kind() {
            "this" => {}
            "rest_pattern" => all.push(Passing::REST),
            _ => all.push(Passing { is_required, ..Passing::PLAIN }),
        }
    }
    all
}

impl Reader<'_> {
    pub(super) fn modify_member(&mut self, def: DefId, declaration: &Declaration<'_>, name: Node<'_>) {
        let node = declaration.node;
        let is_demanded = matches!(node.kind(), "method_signature" | "property_signature") && self.in_interface()
            || node.child("abstract").is_some();
        let is_named = name.kind() != "computed_property_name";
        let modifiers = Modifiers::REQUIRED.when(is_demanded && is_named && node.child("?").is_none())
            | Modifiers::OVERRIDES.when(node.child("override_modifier").is_some() && is_named);
        self.facts.modify(def, modifiers);
        self.facts.def_mut(def).visibility = match node.child("accessibility_modifier").map(Node::text) {
            Some("private") => Visibility::Private,
            Some("protected") => Visibility::Protected,
            _ => Visibility::Public,
        };
        if let Some(class) = self.class.filter(|_| !is_named) {
            self.facts.modify(class.def, Modifiers::OPEN.when(!name.text().starts_with("[Symbol.")));
        }
    }

    /// A variable that is declared as `any` keeps the type of its value, which no compiler holds it to.
    pub(super) fn uncheck(&mut self, def: DefId, declarator: Node<'_>) {
        if declarator.field("type").is_some() && self.facts.facts.def(def).declared == ExprId::ABSENT {
            let nothing = self.facts.expr(Expr::Nothing);
            let mark = self.facts.expr(Expr::Unchecked(nothing));
            self.facts.add_value(def, mark);
        }
    }

    /// A class, an interface and a namespace of one name each have the members of the others.
    pub(super) fn open_merged(&mut self) {
        let is_mergeable =
            |def: &Def| def.is_symbol && matches!(def.kind, DefKind::Class | DefKind::Interface | DefKind::Module);
        let mut counts = FxHashMap::<_, usize>::default();
        for def in self.facts.facts.defs.iter().filter(|def| is_mergeable(def)) {
            *counts.entry((def.parent, def.name)).or_default() += 1;
        }
        for def in self.facts.facts.defs.iter_mut().filter(|def| is_mergeable(def)) {
            def.modifiers |= Modifiers::OPEN.when(counts[&(def.parent, def.name)] > 1);
        }
    }

    /// Gives an overloaded function one of the signatures that its callers see.
    pub(super) fn add_overload(&mut self, function: DefId, node: Node<'_>, params: &Parameters) {
        let Def { kind, name, .. } = *self.facts.facts.def(function);
        let overload = self.facts.def(kind, name, node.span());
        self.facts.set_signature(overload, params, ExprId::ABSENT);
        self.facts.set_passing(overload, &passing(node, kind.has_receiver()));
        self.facts.modify(overload, Modifiers::OVERLOAD);
    }

    fn in_interface(&self) -> bool {
        self.class.is_some_and(|class| self.facts.facts.def(class.def).kind == DefKind::Interface)
    }
}
