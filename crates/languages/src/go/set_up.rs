//! What runs before a test without a call: `init`, `TestMain`, and the methods of testify's suites.

use lodemap_model::facts::{Binding, DefId, Expr, ExprId, Namespace, Role};
use lodemap_model::{Flags, Layout, Name, Place, SymbolKey};

use super::Reader;
use crate::toolkit::layout::Sources;
use crate::toolkit::paths;
use crate::toolkit::syntax::Node;

const TEST_MAIN: &str = "TestMain";
const SUITE_HOOKS: &str = "SetupSuite SetupTest SetupSubTest BeforeTest AfterTest TearDownSubTest TearDownTest \
    TearDownSuite HandleStats SetT SetS";
/// Each test gets an edge to so many files of its folder. Its own file has one to the rest of its package.
const MAX_SET_UP_FILES: usize = 16;

/// The test files of a folder are built as one program, so the set-up of each runs for the tests of all.
pub(super) fn lay_out(sources: &Sources<'_>, layout: &mut Layout) {
    let mut tests: Vec<_> = sources.files.iter().filter(|(path, _)| path.ends_with("_test.go")).collect();
    tests.sort_by_key(|(path, summary)| (paths::split(path).0, !summary.declared.contains(&Name::of(TEST_MAIN))));
    for folder in tests.chunk_by(|(a, _), (b, _)| paths::split(a).0 == paths::split(b).0) {
        let set_ups = folder.iter().filter(|(_, summary)| summary.declared.contains(&Binding::EVERY));
        for (set_up, _) in set_ups.take(MAX_SET_UP_FILES) {
            let set_up = Place::of_file(SymbolKey::of(set_up));
            folder.iter().for_each(|(path, _)| layout.add(SymbolKey::of(path), Layout::FIXTURES, set_up));
        }
    }
}

impl Reader<'_, '_> {
    /// Records what an import runs. Only tests, and the importers that ask for nothing else, rest on each `init`.
    pub(super) fn load(&mut self, package: ExprId, spec: Node<'_>) {
        let is_blank = spec.field("name").is_some_and(|name| name.text() == "_");
        let in_tests = self.facts.at.in_test_code;
        self.has_blank_import |= is_blank;
        self.facts.site(if is_blank || in_tests { Role::Effects } else { Role::Load }, package, spec);
        if is_blank && in_tests {
            let top_level = self.facts.top_level_of(package);
            self.set_up_folder(top_level);
        }
    }

    pub(super) fn finish_loading(&mut self, root: Node<'_>) {
        if self.has_blank_import {
            self.facts.list_on_load(Binding::SIDE_EFFECTS, DefId::FILE);
        }
        if self.has_blank_import || self.facts.runs_top_level_code() {
            self.facts.list_on_load(Binding::TOP_LEVEL, DefId::FILE);
        }
        if let Some(clause) = root.child("package_clause").filter(|_| self.facts.at.in_test_code) {
            let package = self.facts.own_package();
            self.facts.site(Role::Effects, package, clause);
        }
    }

    /// Records what a function is to the test runner. `receiver` is the type of a method.
    pub(super) fn note_set_up(&mut self, def: DefId, name: Node<'_>, receiver: Option<Node<'_>>, flags: Flags) {
        let is_run_by_suite =
            || name.text().starts_with("Test") || SUITE_HOOKS.split(' ').any(|hook| hook == name.text());
        match receiver {
            Some(suite) if is_run_by_suite() => {
                self.facts.bind_in_package(Namespace::Fixture, suite.name().and(Binding::EVERY), def);
            }
            None if flags.has(Flags::TEST) => self.facts.site(Role::SetUp, ExprId::ABSENT, name),
            None if self.facts.at.in_test_code && matches!(name.text(), TEST_MAIN | "init") => {
                let function = self.facts.expr(Expr::Def(def));
                self.set_up_folder(function);
            }
            _ => {}
        }
    }

    /// `suite.Run(t, value)` runs the tests and the hooks among the value's methods.
    pub(super) fn note_suite(&mut self, function: Node<'_>, args: &[ExprId], at: Node<'_>) {
        let package = function.field("operand").map_or(Binding::GLOB, Node::name);
        let is_testify =
            |spec: &Node<'_>| spec.field("path").is_some_and(|path| path.unquoted_text().ends_with("/suite"));
        if let ("Run", &[_, suite]) = (at.text(), args)
            && self.imports.get(&package).is_some_and(is_testify)
        {
            // What a variable holds is run, and the variable has its own edge.
            let suite = self.facts.inferred(suite);
            self.facts.site(Role::SetUp, suite, at);
        }
    }

    fn set_up_folder(&mut self, value: ExprId) {
        self.facts.set_up(value);
        self.facts.summary.declared.push(Binding::EVERY);
    }
}
