//! Annotations, and what they say of tests.

use lodemap_model::facts::{Access, Binding, DefId, Expr, Namespace, Role};
use lodemap_model::{Flags, Via};

use super::{CONSTRUCTOR, METHOD, Reader, segments};
use crate::toolkit::expressions::ReadExpr;
use crate::toolkit::syntax::{Node, children_of};

const TESTS: [&str; 6] = ["Test", "ParameterizedTest", "RepeatedTest", "TestFactory", "TestTemplate", "Theory"];
const HOOKS: [&str; 12] = [
    "Before",
    "After",
    "BeforeClass",
    "AfterClass",
    "BeforeEach",
    "AfterEach",
    "BeforeAll",
    "AfterAll",
    "BeforeMethod",
    "AfterMethod",
    "Rule",
    "Parameters",
];
/// Annotations that only speak to the compiler and to readers, and register nothing.
const INERT: [&str; 9] = [
    "Override",
    "Deprecated",
    "SuppressWarnings",
    "SafeVarargs",
    "FunctionalInterface",
    "Nullable",
    "NonNull",
    "Nonnull",
    "NotNull",
];

fn annotations(declaration: Node<'_>) -> impl Iterator<Item = (Node<'_>, &str)> {
    let all = children_of(declaration.child("modifiers"));
    all.filter_map(|annotation| Some((annotation, segments(annotation.field("name")?).last()?.text())))
}

pub(super) fn has_annotation(declaration: Node<'_>, names: &[&str]) -> bool {
    annotations(declaration).any(|(_, name)| names.contains(&name))
}

/// The text of an annotation's arguments, which is empty if it has none.
pub(super) fn arguments_of<'t>(declaration: Node<'t>, name: &str) -> Option<&'t str> {
    let (annotation, _) = annotations(declaration).find(|(_, own)| *own == name)?;
    Some(annotation.field("arguments").map_or("", Node::text))
}

pub(super) fn flags(declaration: Node<'_>) -> Flags {
    let is_method = declaration.kind() == "method_declaration";
    Flags::DECORATED.when(annotations(declaration).any(|(_, name)| !INERT.contains(&name)))
        | (Flags::TEST | Flags::TEST_CODE).when(is_method && has_annotation(declaration, &TESTS))
        | Flags::FIXTURE.when(is_method && has_annotation(declaration, &HOOKS))
}

impl Reader<'_> {
    pub(super) fn annotations(&mut self, declaration: Node<'_>) {
        for (annotation, name) in annotations(declaration) {
            let written = annotation.field("name").filter(|_| !INERT.contains(&name));
            let path = written.map(|path| self.type_path(path, Via::Decorator));
            let args: Vec<_> = children_of(annotation.field("arguments")).map(|argument| self.expr(argument)).collect();
            if let Some(path) = path.filter(|_| declaration.kind() != "formal_parameter") {
                self.facts.annotate(path, &args, annotation);
            }
            let Some(arguments) = annotation.field("arguments") else { continue };
            let providers =
                arguments.descendants().filter(|part| name == "MethodSource" && part.kind() == "string_fragment");
            for provider in providers {
                let method = self.facts.named(provider.name(), Namespace::Value);
                self.facts.site(Role::Implicit(Via::Fixture), method, provider);
            }
        }
    }

    /// Makes a method one that runs around each test of its class, and of those that extend it or lie in it.
    pub(super) fn hook(&mut self, def: DefId) {
        let method = self.facts.expr(Expr::Def(def));
        let Some(class) = self.classes.last() else { return };
        self.facts.bind(class.members, Namespace::Fixture, Binding::EVERY, method, true);
    }

    /// A test needs its hooks, and an instance of its class.
    pub(super) fn prepare_test(&mut self, at: Node<'_>) {
        for class in self.classes.clone() {
            let this = self.facts.expr(Expr::This(class.def));
            let inherited = self.facts.expr(Expr::Super(class.def));
            let hooks =
                [this, inherited].map(|owner| self.facts.member(owner, Binding::EVERY, Access::In(Namespace::Fixture)));
            let constructor = self.facts.member(this, CONSTRUCTOR, METHOD);
            hooks
                .into_iter()
                .chain([constructor])
                .for_each(|hook| self.facts.site(Role::Implicit(Via::Fixture), hook, at));
        }
    }
}
