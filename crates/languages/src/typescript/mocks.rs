//! The files under `__mocks__`, which Jest and Vitest put in the place of their namesakes.

use lodemap_model::facts::{Access, Def, DefId, Expr, Namespace, Role, ScopeId, Site};
use lodemap_model::{Layout, Name, Place, SymbolKey, Via};

use super::layout::Modules;
use super::{Reader, is_closure, property_of, unwrapped};
use crate::toolkit::layout::Sources;
use crate::toolkit::paths;
use crate::toolkit::syntax::Node;

const FOLDER: &str = "__mocks__";
/// The layout's step from a mock to itself, if it takes the place of a module. Other files there are only test data.
const IN_USE: Name = Name::of("<mock in use>");
/// Jest mocks a package as soon as it has a mock, but Node's own modules only when it is told to.
const NODE_MODULES: &str = "assert buffer child_process cluster crypto dgram dns events fs http http2 https module net \
    node os path perf_hooks process querystring readline stream timers tls tty url util vm worker_threads zlib";

pub(super) fn lay_out(sources: &Sources<'_>, modules: &Modules<'_>, layout: &mut Layout) {
    if !sources.files.iter().any(|(path, _)| is_mock(path)) {
        return;
    }
    let beside = |(folder, name): (&str, &str)| modules.at(&paths::join(folder, &format!("{FOLDER}/{name}")));
    for &(path, summary) in &sources.files {
        let file = SymbolKey::of(path);
        let folder = paths::split(path).0;
        let of_package = |name: &str| {
            let name = name.strip_prefix("node:").unwrap_or(name);
            // `roots` mostly names `src`, if it names anything.
            let source_root = paths::join(modules.manifests.home_of(folder), "src");
            let mut roots = paths::folders(path).chain([source_root.as_str()]);
            roots.find_map(|root| beside((root, name)))
        };
        for mocked in &summary.mocked {
            let mock = modules.target(folder, mocked).map(paths::split).and_then(beside);
            if let Some(mock) = mock.or_else(|| of_package(mocked).filter(|_| !mocked.starts_with('.'))) {
                add_mock(layout, file, Layout::mock(mocked), mock);
            }
        }
        let has_vitest = paths::folders(path).any(|home| modules.manifests.depends_on(home, "vitest"));
        if has_vitest && !paths::folders(path).any(|home| modules.manifests.depends_on(home, "jest")) {
            continue;
        }
        for mock in summary.imports.iter().filter(|import| is_package(import)).filter_map(|import| of_package(import)) {
            add_mock(layout, file, Layout::MOCKS, mock);
        }
    }
}

fn add_mock(layout: &mut Layout, user: SymbolKey, step: Name, mock: &str) {
    let mock = Place::of_file(SymbolKey::of(mock));
    layout.add(user, step, mock);
    layout.add(mock.file, IN_USE, mock);
}

impl Reader<'_> {
    /// Records a call such as `jest.mock("path")`. With a function that makes the mock, no file is looked for.
    pub(super) fn note_mock(&mut self, call: Node<'_>, callee: Node<'_>) -> Option<()> {
        let (runner, method) = property_of(callee)?;
        let arguments = call.field("arguments")?;
        if !matches!(runner.text(), "jest" | "vi" | "vitest")
            || !matches!(method.text(), "mock" | "doMock" | "requireMock" | "importMock")
            || arguments.children().map(unwrapped).any(is_closure)
        {
            return None;
        }
        // Vitest also takes `import("path")`.
        let written = arguments.first()?;
        let source = written.field("arguments").and_then(Node::first).unwrap_or(written);
        let path = (source.kind() == "string").then(|| source.unquoted_text())?;
        self.facts.summary.mocked.push(path.to_owned());
        let file = self.facts.expr(Expr::Module(ScopeId::FILE));
        let mock = self.facts.member(file, Layout::mock(path), Access::Step);
        let mock = self.facts.top_level_of(mock);
        // Vitest moves a call of `mock` to the top of the file, wherever it stands.
        if self.facts.at.owner == DefId::FILE || method.text() == "mock" && runner.text() != "jest" {
            self.facts.set_up(mock);
        } else {
            self.facts.site(Role::SetUp, mock, source);
        }
        Some(())
    }

    /// The code that uses a mock names the real module, so the mock's file stands for all its symbols. Returns whether
    /// the file is a mock.
    pub(super) fn finish_mock(&mut self, path: &str) -> bool {
        if !is_mock(path) {
            return false;
        }
        let file = self.facts.expr(Expr::Module(ScopeId::FILE));
        let in_use = self.facts.member(file, IN_USE, Access::Step);
        for def in (1..self.facts.facts.defs.len() as u32).map(DefId) {
            let &Def { is_symbol: true, line, .. } = self.facts.facts.def(def) else { continue };
            let name = IN_USE.and(Name(def.0.into()));
            self.facts.register(Namespace::Fixture, name, def);
            let expr = self.facts.member(in_use, name, Access::In(Namespace::Fixture));
            let role = Role::Implicit(Via::Fixture);
            self.facts.facts.sites.push(Site { owner: DefId::FILE, expr, line, column: 0, role });
        }
        true
    }
}

fn is_mock(path: &str) -> bool {
    path.split('/').any(|segment| segment == FOLDER)
}

fn is_package(import: &str) -> bool {
    let first = import.split(['/', ':']).next().unwrap_or(import);
    !import.starts_with('.') && NODE_MODULES.split(' ').all(|own| own != first)
}
