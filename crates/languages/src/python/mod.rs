//! Python.

mod annotations;
mod assignments;
mod calls;
mod checks;
mod definitions;
mod distributions;
mod django;
mod expressions;
mod flow;
mod functions;
mod imports;
mod ini;
mod layout;
pub(crate) mod lifetimes;
mod loading;
mod mends;
mod modifiers;
pub(crate) mod notebook;
mod plugins;
mod profile;
pub(crate) mod pytest;
mod roots;
mod scaffolding;
mod set_up;
pub(crate) mod snapshots;
mod testing;
mod tokens;

use lodemap_model::facts::{Access, DefId, Expr, ExprId, Modifiers, Namespace, ScopeId};
use lodemap_model::{Flags, Host, Name, Symbol};
use rustc_hash::FxHashMap;

pub(crate) use profile::PROFILE;

use crate::toolkit::builder::Builder;
use crate::toolkit::locals::Locals;
use crate::toolkit::parser::Parser;
use crate::toolkit::paths;
use crate::toolkit::syntax::Node;
use crate::toolkit::tokens::Tokens;

const ATTRIBUTE: Access = Access::In(Namespace::Value);

/// Walks a file in the order that it runs: a function's body after the code around its definition.
struct Reader<'a, 's, 't> {
    facts: &'a mut Builder,
    parser: &'a mut Parser<'s>,
    is_package: bool,
    frame: Frame<'t>,
    outer: Vec<Frame<'t>>,
    /// What each module and class binds, with the definition if it is a variable.
    members: FxHashMap<(DefId, Name), Option<DefId>>,
    exports: imports::Exports,
    has_main_guard: bool,
    /// The runner collects tests from the file, so that it is no plug-in.
    is_test_module: bool,
    loading: loading::Loading,
    test_functions: pytest::Names,
}

/// A module, class or function whose body is being read.
#[derive(Default)]
struct Frame<'t> {
    kind: FrameKind,
    def: DefId,
    has_bases: bool,
    locals: Locals,
    declared: FxHashMap<Name, ExprId>,
    globals: Vec<Name>,
    /// The class that `super()` and `Self` mean.
    class: Option<DefId>,
    returned: Vec<ExprId>,
    yielded: Vec<ExprId>,
    /// Functions whose bodies wait for this frame's end, where they see its variables' last values.
    waiting: Vec<functions::Body<'t>>,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum FrameKind {
    #[default]
    Module,
    Class,
    Enum,
    Function,
}

fn read(path: &str, root: Node<'_>, parser: &mut Parser<'_>, facts: &mut Builder, file: &mut Symbol) -> Tokens {
    if paths::split(path).1 == "setup.py" {
        facts.summary.roots = roots::of_setup_script(root);
        plugins::read_setup_script(root, &mut facts.summary);
    }
    if Host::of_path(path).is_some() {
        // IPython and its magics bring names of their own.
        facts.modify(DefId::FILE, Modifiers::ALTERED);
    }
    let mut reader = Reader {
        test_functions: pytest::Names::of_functions(&facts.summary.test_naming.functions),
        facts,
        parser,
        is_package: paths::stem(path) == "__init__",
        frame: Frame::default(),
        outer: Vec::new(),
        members: FxHashMap::default(),
        exports: imports::Exports::default(),
        has_main_guard: false,
        is_test_module: set_up::is_test_module(path),
        loading: loading::Loading::default(),
    };
    reader.block(root);
    let module = std::mem::take(&mut reader.frame);
    reader.bind_members(&module, ScopeId::FILE);
    file.flags |= Flags::ENTRY_POINT.when(reader.has_main_guard || paths::stem(path) == "__main__");
    file.doc = definitions::docstring(root).map(Node::span).unwrap_or_default();
    reader.read_bodies(module.waiting);
    reader.finish_loading();
    tokens::of(root)
}

impl<'t> Reader<'_, '_, 't> {
    /// What a name means here. A class's variables are not seen from the functions and classes inside it.
    fn lookup(&mut self, name: Name) -> ExprId {
        self.loading.note_use(name);
        let enclosing =
            self.outer.iter().rev().filter(|frame| matches!(frame.kind, FrameKind::Module | FrameKind::Function));
        let local = std::iter::once(&self.frame).chain(enclosing).find_map(|frame| frame.locals.get(name));
        let scope = self.facts.at.scope;
        local.unwrap_or_else(|| self.facts.expr(Expr::Name { scope, name, namespace: Namespace::Value }))
    }

    fn push_frame(&mut self, kind: FrameKind, def: DefId, class: Option<DefId>) {
        let frame = Frame { kind, def, class, ..Frame::default() };
        self.outer.push(std::mem::replace(&mut self.frame, frame));
    }

    fn pop_frame(&mut self) -> Frame<'t> {
        std::mem::replace(&mut self.frame, self.outer.pop().unwrap_or_default())
    }

    /// Binds what a module or class holds once its body has run.
    fn bind_members(&mut self, frame: &Frame<'t>, scope: ScopeId) {
        for (name, value) in frame.locals.all() {
            self.members.entry((frame.def, name)).or_default();
            self.facts.bind(scope, Namespace::Value, name, value, self.exports.includes(name));
        }
    }

    /// Binds a name that a definition or an import introduces.
    fn introduce(&mut self, name: Node<'_>, value: ExprId) {
        self.exports.note(name);
        self.frame.locals.set(name.name(), value);
    }

    fn in_function(&self) -> bool {
        self.frame.kind == FrameKind::Function
    }
}

/// The `c` of `a.b.c`, of `a.b.c(…)` and of `a.b.c[…]`.
fn last_name(node: Node<'_>) -> &str {
    let inner = match node.kind() {
        "identifier" => return node.text(),
        "attribute" => node.field("attribute"),
        "member_type" => node.children().last(),
        "call" | "subscript" | "generic_type" | "type" => node.first(),
        _ => None,
    };
    inner.map_or("", last_name)
}

/// The text of a string that has no escapes or fields.
fn plain_string(node: Node<'_>) -> Option<Node<'_>> {
    let is_plain = node.kind() == "string" && node.children().count() == 3;
    node.child("string_content").filter(|content| is_plain && content.is_leaf())
}

/// The value of the keyword argument `name` of a call.
fn keyword<'t>(call: Node<'t>, name: &str) -> Option<Node<'t>> {
    let mut arguments = call.field("arguments")?.children();
    arguments.find(|argument| argument.field("name").is_some_and(|label| label.text() == name))?.field("value")
}
