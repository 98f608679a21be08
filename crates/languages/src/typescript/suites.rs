//! Tests, which are callbacks with titles, and the suites and hooks around them.

use lodemap_model::facts::{DefId, DefKind, Expr, ExprId, Receiver, Role};
use lodemap_model::{Flags, Name, Span, SymbolKind, Via};

use super::{Reader, is_closure, unwrapped};
use crate::toolkit::declarations::Item;
use crate::toolkit::expressions::ReadExpr;
use crate::toolkit::paths;
use crate::toolkit::syntax::Node;

pub(super) const TESTS: [&str; 6] = ["it", "test", "specify", "fit", "xit", "xtest"];
const SUITES: [&str; 5] = ["describe", "suite", "context", "fdescribe", "xdescribe"];
const HOOKS: [&str; 6] = ["beforeEach", "afterEach", "beforeAll", "afterAll", "before", "after"];

pub(super) fn is_test_file(path: &str) -> bool {
    let is_suite =
        |folder| matches!(paths::split(folder).1, "test" | "tests" | "__tests__" | "__mocks__" | "spec" | "e2e");
    let last_word = paths::stem(path).rsplit(['.', '-', '_']).next();
    matches!(last_word, Some("test" | "spec")) || paths::folders(path).any(is_suite)
}

/// Whether a call of this word declares a test, a suite or a hook.
pub(super) fn is_declaring(word: &Node<'_>) -> bool {
    [&TESTS[..], &SUITES, &HOOKS].iter().any(|known| known.contains(&word.text()))
}

/// The words of a callee such as `test.describe.only` or `it.each(table)`, the last first.
pub(super) fn words(callee: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    let steps = std::iter::successors(Some(callee), |step| step.field("object").or(step.field("function"))).take(6);
    steps.filter_map(|step| if step.kind() == "identifier" { Some(step) } else { step.field("property") })
}

impl Reader<'_> {
    /// Reads a call that declares a test, a suite or a hook. `None` if it is another call.
    pub(super) fn suite_call(&mut self, node: Node<'_>) -> Option<()> {
        let callee = node.field("function").filter(|_| !self.in_test)?;
        let arguments = node.field("arguments")?;
        let root = words(callee).last()?;
        let is_extended = !is_declaring(&root);
        if is_extended && !self.is_extended_call(callee, root, arguments) {
            return None;
        }
        let word = words(callee).find(is_declaring).unwrap_or(root);
        // `test.extend("name", make)` defines a fixture.
        let is_fixture = callee.field("property").is_some_and(|method| method.text() == "extend");
        let is_suite = SUITES.contains(&word.text());
        let is_hook = HOOKS.contains(&word.text());
        let is_test = !is_suite && !is_hook && !is_fixture;
        let callback = arguments.children().map(unwrapped).find(|&argument| is_closure(argument));
        let title = if is_hook {
            word
        } else {
            arguments.first().filter(|&first| !is_closure(first) && (callback.is_some() || first.kind() == "string"))?
        };
        let first_line = title.unquoted_text().lines().next().filter(|line| !line.is_empty())?;
        let name = Span { start: title.unquoted().start, end: title.unquoted().start + first_line.len() as u32 };

        let (def_kind, kind) = if is_suite {
            (DefKind::Variable, SymbolKind::Module)
        } else {
            (DefKind::Function(Receiver::None), SymbolKind::Function)
        };
        let def = self.facts.def(def_kind, Name::of(first_line), name);
        let symbol =
            self.facts.declare(def, kind, name, Item::bare(node), callback.and_then(|callback| callback.field("body")));
        symbol.flags |= Flags::FIXTURE.when(is_hook || is_fixture) | Flags::TEST.when(is_test);
        symbol.is_transparent = is_extended;
        if is_extended {
            self.extended.declared.insert(def, self.opaque_owner());
        }
        let declared = self.facts.expr(Expr::Def(def));
        if is_fixture {
            self.facts.site(Role::Implicit(Via::Fixture), declared, word);
        } else if is_hook && self.facts.at.owner == DefId::FILE {
            // It also runs for the tests above it, and for those of any file that loads this one.
            self.facts.set_up(declared);
        }
        let around = self.fixtures.len();
        self.inside(def, |this| {
            for index in (0..around).filter(|_| is_test) {
                let fixture = this.facts.expr(Expr::Def(this.fixtures[index]));
                this.facts.site(Role::Implicit(Via::Fixture), fixture, word);
            }
            if is_test {
                this.facts.site(Role::SetUp, ExprId::ABSENT, word);
            }
            if !is_suite {
                this.use_test_function(root, callback);
            }
            this.fixtures.push(def);
            this.in_test = !is_suite;
            this.callee(callee);
            arguments.children().for_each(|argument| _ = this.expr(argument));
            this.in_test = false;
        });
        self.fixtures.truncate(around + usize::from(is_hook));
        Some(())
    }
}
