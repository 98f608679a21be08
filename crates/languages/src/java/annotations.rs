//! Annotations, and what they say of tests.

use lodemap_model::{Flags, Via};

use super::{Reader, segments};
use crate::toolkit::expressions::ReadExpr;
use crate::toolkit::syntax::{Node, children_of};

pub(crate) const TESTS: [&str; 6] =
    ["Test", "ParameterizedTest", "RepeatedTest", "TestFactory", "TestTemplate", "Theory"];
pub(crate) const HOOKS: [&str; 18] = [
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
    "BeforeTest",
    "AfterTest",
    "BeforeSuite",
    "AfterSuite",
    "Rule",
    "ClassRule",
    "DynamicPropertySource",
    "Parameters",
];
/// Annotations that only speak to the compiler and to readers, and register nothing.
pub(super) const INERT: [&str; 9] = [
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

pub(super) fn annotations(declaration: Node<'_>) -> impl Iterator<Item = (Node<'_>, &str)> {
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
            let path = annotation.field("name").map(|path| self.type_path(path, Via::Decorator));
            let args: Vec<_> = children_of(annotation.field("arguments")).map(|argument| self.expr(argument)).collect();
            if let Some(path) = path.filter(|_| declaration.kind() != "formal_parameter" && !INERT.contains(&name)) {
                self.facts.annotate(path, &args, annotation);
            }
            self.providers(annotation, name, declaration);
        }
    }
}
