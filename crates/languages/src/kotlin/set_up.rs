//! Which functions are tests, and what JUnit runs for each. `kotlin.test` has names of its own for the same.

use lodemap_model::facts::{Binding, DefId, Expr, ExprId, Namespace, Role};
use lodemap_model::{Flags, Name, Via};

use super::annotations::{annotations, class_of, is_inert};
use super::{CONSTRUCTOR, Home, METHOD, Reader, has_modifier};
use crate::java::{EXTENSION_FIELDS, HOOKS, TAKING_CLASSES, TESTS, is_callback_name};
use crate::toolkit::declarations::Class;
use crate::toolkit::syntax::Node;

pub(super) fn flags(function: Node<'_>) -> Flags {
    let has = |names: &[&str]| annotations(function).any(|(_, name)| names.contains(&name));
    (Flags::TEST | Flags::TEST_CODE).when(has(&TESTS)) | Flags::FIXTURE.when(has(&HOOKS))
}

impl Reader<'_> {
    /// What a companion runs before all tests counts for its class.
    pub(super) fn class_set_up(&mut self, class: Class, node: Node<'_>) {
        for extension in self.extensions(node) {
            self.facts.bind(class.members, Namespace::Fixture, Binding::EVERY, extension, true);
        }
        if let Some(owner) = self.classes.last().filter(|_| node.kind() == "companion_object") {
            let companion = self.facts.expr(Expr::This(class.def));
            self.facts.bind(owner.members, Namespace::Fixture, Binding::EVERY, companion, true);
        }
    }

    pub(super) fn property_set_up(&mut self, def: DefId, node: Node<'_>) {
        if annotations(node).any(|(_, name)| EXTENSION_FIELDS.contains(&name)) {
            self.hook(def);
        }
    }

    /// A test needs its hooks, its extensions, the sources of its arguments, and an instance of its class.
    pub(super) fn function_set_up(&mut self, def: DefId, node: Node<'_>) {
        let Some(name) = node.child("simple_identifier") else { return };
        let flags = flags(node);
        if flags.has(Flags::FIXTURE) || is_callback_name(name.text(), has_modifier(node, "override")) {
            self.hook(def);
        }
        if !flags.has(Flags::TEST) {
            return;
        }
        for class in self.classes.clone() {
            let this = self.facts.expr(Expr::This(class.def));
            self.facts.site(Role::SetUp, this, name);
            let constructor = self.facts.member(this, CONSTRUCTOR, METHOD);
            self.facts.site(Role::Implicit(Via::Fixture), constructor, name);
            // Its properties and its `init` blocks run for each test.
            let class = self.facts.expr(Expr::Def(class.def));
            self.facts.site(Role::Implicit(Via::Fixture), class, name);
        }
        self.extensions(node).into_iter().for_each(|extension| self.facts.site(Role::SetUp, extension, name));
        for (source, _) in annotations(node).filter(|(_, name)| *name == "MethodSource") {
            let mut written: Vec<_> = source.descendants().filter(|part| part.kind() == "string_content").collect();
            written.extend(written.is_empty().then_some(name));
            for provider in written {
                let function = self.facts.named(Name::of(provider.identifier()), Namespace::Value);
                self.facts.site(Role::Implicit(Via::Fixture), function, provider);
            }
        }
    }

    fn hook(&mut self, def: DefId) {
        if let Home::Class(class) = self.home {
            let member = self.facts.expr(Expr::Def(def));
            self.facts.bind(class.members, Namespace::Fixture, Binding::EVERY, member, true);
        }
    }

    /// The classes that a declaration's annotations name to the runner, and the annotations, which may carry others.
    fn extensions(&mut self, declaration: Node<'_>) -> Vec<ExprId> {
        let mut extensions = Vec::new();
        for (annotation, name) in annotations(declaration).filter(|(_, name)| !is_inert(name)) {
            if let Some(written) = class_of(annotation) {
                let (path, _) = self.applied(written, None);
                extensions.push(self.facts.instance(path, &[]));
            }
            let parts = annotation.descendants().filter(|_| TAKING_CLASSES.split(' ').any(|known| known == name));
            for written in parts.filter(|part| part.kind() == "callable_reference").filter_map(Node::first) {
                let class = self.type_named(written);
                let instance = self.facts.instance(class, &[]);
                extensions.extend([class, self.facts.member(instance, CONSTRUCTOR, METHOD)]);
            }
        }
        extensions
    }
}
