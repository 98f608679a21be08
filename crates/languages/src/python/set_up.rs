//! What pytest and unittest run for a test: hooks, marks, and the fixtures that strings name.

use lodemap_model::facts::{Binding, Expr, ExprId, Namespace, Role};
use lodemap_model::{Name, Via};

use super::definitions::Definition;
use super::{ATTRIBUTE, FrameKind, Reader, plain_string};
use crate::toolkit::paths;
use crate::toolkit::syntax::Node;

/// The methods that unittest and pytest run around a test method.
pub(super) const TEST_HOOKS: [&str; 11] = [
    "setUp",
    "tearDown",
    "setUpClass",
    "tearDownClass",
    "setUpTestData",
    "asyncSetUp",
    "asyncTearDown",
    "setup_method",
    "teardown_method",
    "setup_class",
    "teardown_class",
];
/// The functions that they run around the tests of a module.
const MODULE_HOOKS: [&str; 6] =
    ["setUpModule", "tearDownModule", "setup_module", "teardown_module", "setup_function", "teardown_function"];
/// How the name of each hook of a plug-in starts.
pub(super) const HOOK_PREFIX: &str = "pytest_";
/// The one such hook that a module or a class of tests may have too.
const GENERATOR_HOOK: &str = "pytest_generate_tests";

pub(super) fn is_test_module(path: &str) -> bool {
    let stem = paths::stem(path);
    stem.starts_with("test_") || stem.ends_with("_test") || stem == "tests"
}

impl<'t> Reader<'_, '_, 't> {
    /// Whether a function of this name, defined here, is run for every test that sees it.
    pub(super) fn is_hook(&self, name: &str) -> bool {
        match self.frame.kind {
            FrameKind::Function => false,
            _ if name == GENERATOR_HOOK => true,
            FrameKind::Module if name.starts_with(HOOK_PREFIX) => !self.is_test_module,
            FrameKind::Module => self.facts.at.in_test_code && MODULE_HOOKS.contains(&name),
            FrameKind::Class | FrameKind::Enum => false,
        }
    }

    /// A module that imports it by its name has it run too.
    pub(super) fn run_for_every_test(&mut self, name: Name, value: ExprId) {
        let Some(scope) = self.facts.facts.def(self.frame.def).members else { return };
        for name in [Binding::EVERY, Binding::EVERY.and(name)] {
            self.facts.bind(scope, Namespace::Fixture, name, value, true);
        }
    }

    pub(super) fn fixture(&mut self, name: Name, at: Node<'_>) -> ExprId {
        let fixture = self.facts.expr(Expr::Fixture { function: self.facts.at.def, name });
        self.facts.site(Role::Implicit(Via::Fixture), fixture, at);
        fixture
    }

    pub(super) fn test_hooks(&mut self, this: Option<ExprId>, at: Node<'_>) {
        self.facts.site(Role::SetUp, this.unwrap_or_default(), at);
        let Some(this) = this else { return };
        for hook in TEST_HOOKS {
            let hook = self.facts.member(this, Name::of(hook), ATTRIBUTE);
            self.facts.site(Role::Implicit(Via::Fixture), hook, at);
        }
    }

    /// Records the fixtures that a call of `function` asks for.
    pub(super) fn fixtures_by_name(&mut self, function: &str, arguments: Node<'_>) {
        if matches!(function, "usefixtures" | "getfixturevalue" | "lazy_fixture" | "lf") {
            arguments.children().filter_map(plain_string).for_each(|name| _ = self.fixture(name.name(), name));
        }
    }

    /// A function that asks for a fixture by a computed name mostly has that from its parameters.
    pub(super) fn fixtures_by_parameter(&mut self, definition: Definition<'t>) {
        let mut strings = definition.decorators().flat_map(Node::descendants).filter_map(plain_string).peekable();
        if strings.peek().is_some() && definition.node.text().contains("getfixturevalue") {
            strings.for_each(|name| _ = self.fixture(name.name(), name));
        }
    }

    /// Reads a statement of a module or a class, in case it sets or extends `pytestmark` or `pytest_plugins`.
    pub(super) fn runner_setting(&mut self, statement: Node<'_>) {
        if self.in_function() || !statement.text().starts_with("pytest") {
            return;
        }
        let Some(name) = statement.descendants().find(|part| part.kind() == "identifier") else { return };
        match name.text() {
            "pytestmark" => {
                let marks = self.lookup(name.name());
                self.run_for_every_test(name.name(), marks);
            }
            "pytest_plugins" => {
                let strings = statement.descendants().filter_map(plain_string);
                let plugins = strings.flat_map(|names| names.text().split(',')).map(|name| name.trim().to_owned());
                self.facts.summary.runner.get_or_insert_default().set_ups.extend(plugins);
            }
            _ => {}
        }
    }
}
