//! What JUnit runs for a test: hooks, extensions, and the sources of its arguments.

use lodemap_model::facts::{Access, Binding, DefId, Expr, ExprId, Namespace, Role};
use lodemap_model::{Name, Via};

use super::annotations::{INERT, annotations};
use super::{CONSTRUCTOR, METHOD, Reader};
use crate::toolkit::syntax::{Node, children_of};

/// On a field, they make an extension of its value.
pub(crate) const EXTENSION_FIELDS: [&str; 3] = ["RegisterExtension", "Rule", "ClassRule"];
/// The annotations whose classes the runner builds and calls.
pub(crate) const TAKING_CLASSES: &str = "ExtendWith Extensions ArgumentsSource ArgumentsSources ConvertWith AggregateWith \
    EnumSource RunWith TestMethodOrder DisplayNameGeneration Listeners";
/// The methods of Jupiter's extensions and providers.
const CALLBACKS: &str = "beforeAll beforeEach beforeTestExecution afterTestExecution afterEach afterAll \
    supportsParameter resolveParameter evaluateExecutionCondition createTestInstance preConstructTestInstance \
    postProcessTestInstance preDestroyTestInstance handleTestExecutionException testSuccessful testFailed testAborted \
    testDisabled supportsTestTemplate provideTestTemplateInvocationContexts provideArguments aggregateArguments \
    orderMethods";
/// Those of JUnit 4's rules and of converters. Other methods have such names too.
const PLAIN_CALLBACKS: &str = "apply before after starting succeeded failed finished convert accept";
/// No name of a class has more parts.
const MAX_NESTING: usize = 16;

/// Whether the runner calls the method, if a test has its class as an extension.
pub(crate) fn is_callback_name(name: &str, overrides: bool) -> bool {
    is_among(name, CALLBACKS) || name.starts_with("intercept") || is_among(name, PLAIN_CALLBACKS) && overrides
}

impl Reader<'_> {
    /// Makes a member one that runs around each test of its class, and of those that extend it or lie in it.
    pub(super) fn hook(&mut self, def: DefId) {
        let member = self.facts.expr(Expr::Def(def));
        let Some(class) = self.classes.last() else { return };
        self.facts.bind(class.members, Namespace::Fixture, Binding::EVERY, member, true);
    }

    /// A test needs its hooks, its extensions, and an instance of its class.
    pub(super) fn prepare_test(&mut self, method: Node<'_>, at: Node<'_>) {
        for class in self.classes.clone() {
            let this = self.facts.expr(Expr::This(class.def));
            self.facts.site(Role::SetUp, this, at);
            let constructor = self.facts.member(this, CONSTRUCTOR, METHOD);
            self.facts.site(Role::Implicit(Via::Fixture), constructor, at);
        }
        for declaration in children_of(method.field("parameters")).chain([method]) {
            self.extensions(declaration).into_iter().for_each(|extension| self.facts.site(Role::SetUp, extension, at));
        }
    }

    /// The classes that a declaration's annotations name to the runner, with their constructors. The annotations are
    /// among them, since one of the workspace may carry others.
    pub(super) fn extensions(&mut self, declaration: Node<'_>) -> Vec<ExprId> {
        let mut extensions = Vec::new();
        for (annotation, name) in annotations(declaration).filter(|(_, name)| !INERT.contains(name)) {
            if let Some(written) = annotation.field("name") {
                let path = self.unused_path(written);
                extensions.push(self.facts.instance(path, &[]));
            }
            let parts = annotation.descendants().filter(|_| is_among(name, TAKING_CLASSES));
            for written in parts.filter(|part| part.kind() == "class_literal").filter_map(Node::first) {
                let class = self.unused_path(written);
                let instance = self.facts.instance(class, &[]);
                extensions.extend([class, self.facts.member(instance, CONSTRUCTOR, METHOD)]);
            }
        }
        extensions
    }

    /// Records the members that an annotation names in strings. A source that names none means the test's namesake.
    pub(super) fn providers(&mut self, annotation: Node<'_>, name: &str, declaration: Node<'_>) {
        let namespace = match name {
            "MethodSource" | "EnabledIf" | "DisabledIf" => Namespace::Value,
            "FieldSource" => Namespace::Field,
            _ => return,
        };
        let mut written: Vec<_> = annotation.descendants().filter(|part| part.kind() == "string_fragment").collect();
        if written.is_empty() {
            written.extend(declaration.field("name"));
        }
        for provider in written {
            let member = self.provider(provider.text(), namespace);
            self.facts.site(Role::Implicit(Via::Fixture), member, provider);
        }
    }

    /// What `samples`, `samples(int)` or `com.acme.Outer$Inner#samples` means.
    fn provider(&mut self, written: &str, namespace: Namespace) -> ExprId {
        let written = written.split('(').next().unwrap_or(written).trim();
        let Some((class, member)) = written.split_once('#') else {
            return self.facts.named(Name::of(written), namespace);
        };
        let (package, classes) = class.rsplit_once('.').unwrap_or(("", class));
        let package = self.facts.package_at(package);
        let step = |owner, name| self.facts.member(owner, Name::of(name), Access::In(Namespace::Type));
        let class = classes.split('$').take(MAX_NESTING).fold(package, step);
        self.facts.member(class, Name::of(member), Access::In(namespace))
    }
}

fn is_among(name: &str, names: &str) -> bool {
    names.split(' ').any(|known| known == name)
}
