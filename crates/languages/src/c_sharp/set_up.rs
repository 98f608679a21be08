//! Which methods are tests, and what xUnit, NUnit, MSTest and TUnit run for those of a class.

use lodemap_model::facts::{Binding, DefId, Expr, ExprId, Namespace, Role};
use lodemap_model::{Flags, Via};

use super::attributes::attributes;
use super::classes::bases;
use super::data_sources::arguments;
use super::shared_set_up::is_shared_hook;
use super::types::last_name;
use super::{CONSTRUCTOR, METHOD, Reader, has_modifier, parts};
use crate::toolkit::syntax::Node;

const TESTS: &str = "Test TestCase TestCaseSource";
/// How the names of the others end, with those that projects derive from them.
const TEST_ENDINGS: [&str; 3] = ["Fact", "Theory", "TestMethod"];
const HOOKS: &str = "SetUp TearDown OneTimeSetUp OneTimeTearDown TestInitialize TestCleanup ClassInitialize \
    ClassCleanup Before After";
/// What a runner calls on a test's class, on a fixture, on an attribute or on a source of rows, by its name.
const CALLBACKS: &str = "Dispose DisposeAsync InitializeAsync Before After BeforeTest AfterTest GetData GetEnumerator \
    GetAsyncEnumerator";
/// What ASP.NET's `WebApplicationFactory`, the commonest base of a fixture, calls on its heirs.
const FACTORY_CALLBACKS: &str = "ConfigureWebHost ConfigureClient CreateHost CreateHostBuilder CreateWebHostBuilder";
/// The interfaces whose argument xUnit builds for a class.
const TAKING_FIXTURES: &str = "IClassFixture ICollectionFixture IAssemblyFixture";

/// Whether an attribute lets a call leave the parameter out.
pub(super) fn is_optional(parameter: Node<'_>) -> bool {
    attributes(parameter).any(|(_, name)| name == "Optional")
}

pub(super) fn is_among(name: &str, names: &str) -> bool {
    names.split(' ').any(|known| known == name)
}

impl Reader<'_, '_> {
    pub(super) fn test_flags(&self, method: Node<'_>) -> Flags {
        let is_test = |(attribute, name): (Node<'_>, &str)| {
            // NUnit has an attribute of the same name as FsCheck's, which takes a key and a value.
            let is_property = name == "Property" && arguments(attribute).all(|argument| argument.label.is_some());
            is_among(name, TESTS)
                || TEST_ENDINGS.iter().any(|end| name.ends_with(end))
                || is_property && self.facts.at.in_test_code
        };
        let is_hook = |(attribute, name)| is_among(name, HOOKS) || is_shared_hook(attribute, name);
        (Flags::TEST | Flags::TEST_CODE).when(attributes(method).any(is_test))
            | Flags::FIXTURE.when(attributes(method).any(is_hook))
    }

    /// Records what a class asks to be run for its tests, and for those of its heirs.
    pub(super) fn class_set_up(&mut self, class: Node<'_>) {
        for written in fixtures(class) {
            self.built(written).into_iter().for_each(|part| self.hook(part));
        }
        for (attribute, name) in attributes(class) {
            self.asked_by(attribute, name).into_iter().for_each(|asked| self.hook(asked));
            self.share_class(class, attribute, name);
        }
    }

    pub(super) fn method_set_up(&mut self, def: DefId, method: Node<'_>, flags: Flags) {
        let Some(name) = method.field("name").filter(|_| method.kind() != "local_function_statement") else { return };
        if !self.share_method(def, method) && (flags.has(Flags::FIXTURE) || is_callback(method, name.text())) {
            let hook = self.facts.expr(Expr::Def(def));
            self.hook(hook);
        }
        if flags.has(Flags::TEST) {
            self.prepare_test(method, name);
        }
    }

    /// An instance that the runner makes, which brings its hooks, and the constructor.
    pub(super) fn built(&mut self, written: Node<'_>) -> [ExprId; 2] {
        let class = self.unused_path(written, None);
        let instance = self.facts.instance(class, &[]);
        [instance, self.facts.member(instance, CONSTRUCTOR, METHOD)]
    }

    /// What an attribute has the runner run. It is among that itself, since one of the workspace may have hooks.
    pub(super) fn asked_by(&mut self, attribute: Node<'_>, name: &str) -> Vec<ExprId> {
        let mut asked = self.data_source(attribute, name);
        if name == "Collection" {
            asked.extend(self.collection_of(attribute));
        }
        if let Some(written) = attribute.field("name").filter(|_| !is_among(name, TESTS) && name != "Fact") {
            let class = self.unused_path(written, Some(Namespace::Attribute));
            asked.push(self.facts.instance(class, &[]));
        }
        asked
    }

    /// Has something run for each test of the current class.
    fn hook(&mut self, value: ExprId) {
        let Some(class) = self.classes.last() else { return };
        self.facts.bind(class.members, Namespace::Fixture, Binding::EVERY, value, true);
    }

    /// A test needs its hooks, an instance of its class, and what its attributes ask for.
    fn prepare_test(&mut self, method: Node<'_>, at: Node<'_>) {
        let Some(class) = self.classes.last() else { return };
        let this = self.facts.expr(Expr::This(class.def));
        self.facts.site(Role::SetUp, this, at);
        let constructor = self.facts.member(this, CONSTRUCTOR, METHOD);
        self.facts.site(Role::Implicit(Via::Fixture), constructor, at);
        for (attribute, name) in parts(method.field("parameters")).chain([method]).flat_map(attributes) {
            self.asked_by(attribute, name).into_iter().for_each(|asked| self.facts.site(Role::SetUp, asked, at));
        }
    }
}

fn is_callback(method: Node<'_>, name: &str) -> bool {
    match method.kind() {
        "constructor_declaration" => has_modifier(method, "static"),
        _ if is_among(name, FACTORY_CALLBACKS) => has_modifier(method, "override"),
        _ => {
            let is_open = ["public", "override"].iter().any(|modifier| has_modifier(method, modifier));
            is_among(name, CALLBACKS) && (is_open || method.child("explicit_interface_specifier").is_some())
        }
    }
}

/// The types that xUnit builds for a class. A generic base may ask for its argument, which a constructor then takes.
fn fixtures(class: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    bases(class).flat_map(move |base| {
        let is_asking = is_among(last_name(base).text(), TAKING_FIXTURES);
        let arguments = parts(base.field("name").unwrap_or(base).child("type_argument_list"));
        arguments.filter(move |&argument| is_asking || is_taken_by_constructor(class, argument))
    })
}

fn is_taken_by_constructor(class: Node<'_>, written: Node<'_>) -> bool {
    let constructors = parts(class.field("body")).filter(|member| member.kind() == "constructor_declaration");
    let lists = constructors.filter_map(|constructor| constructor.field("parameters"));
    let parameters = lists.chain(class.child("parameter_list")).flat_map(parts);
    parameters.filter_map(|parameter| parameter.field("type")).any(|taken| taken.text() == written.text())
}
