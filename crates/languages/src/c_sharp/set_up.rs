//! Which methods are tests, and what xUnit, NUnit and MSTest run for each.

use lodemap_model::facts::{Binding, DefId, Expr, Namespace, Role};
use lodemap_model::{Flags, Via};

use super::attributes::attributes;
use super::{CONSTRUCTOR, METHOD, Reader};
use crate::toolkit::syntax::Node;

const TESTS: [&str; 3] = ["Test", "TestCase", "TestCaseSource"];
/// How the names of the others end, with those that projects derive from them.
const TEST_ENDINGS: [&str; 3] = ["Fact", "Theory", "TestMethod"];
const HOOKS: [&str; 8] = [
    "SetUp",
    "TearDown",
    "OneTimeSetUp",
    "OneTimeTearDown",
    "TestInitialize",
    "TestCleanup",
    "ClassInitialize",
    "ClassCleanup",
];

/// Whether an attribute lets a call leave the parameter out.
pub(super) fn is_optional(parameter: Node<'_>) -> bool {
    attributes(parameter).any(|(_, name)| name == "Optional")
}

impl Reader<'_, '_> {
    pub(super) fn test_flags(&self, method: Node<'_>) -> Flags {
        let is_test = |name: &str| TESTS.contains(&name) || TEST_ENDINGS.iter().any(|end| name.ends_with(end));
        (Flags::TEST | Flags::TEST_CODE).when(attributes(method).any(|(_, name)| is_test(name)))
            | Flags::FIXTURE.when(attributes(method).any(|(_, name)| HOOKS.contains(&name)))
    }

    pub(super) fn class_set_up(&mut self, _class: Node<'_>) {}

    /// A test needs its hooks, and an instance of its class.
    pub(super) fn method_set_up(&mut self, def: DefId, method: Node<'_>, flags: Flags) {
        let (Some(&class), Some(name)) = (self.classes.last(), method.field("name")) else { return };
        if flags.has(Flags::FIXTURE) {
            let hook = self.facts.expr(Expr::Def(def));
            self.facts.bind(class.members, Namespace::Fixture, Binding::EVERY, hook, true);
        }
        if flags.has(Flags::TEST) {
            let this = self.facts.expr(Expr::This(class.def));
            self.facts.site(Role::SetUp, this, name);
            let constructor = self.facts.member(this, CONSTRUCTOR, METHOD);
            self.facts.site(Role::Implicit(Via::Fixture), constructor, name);
        }
    }
}
