//! TypeScript and JavaScript. Types and values each have their own namespace.
//!
//! The file's scope holds what the module exports. The names that its own code sees are in a scope apart.

mod aliases;
pub(crate) mod ambient;
mod assignments;
pub(crate) mod astro;
mod blocks;
mod calls;
mod checks;
mod choices;
mod classes;
pub(crate) mod component;
mod conditions;
mod expressions;
mod extended_tests;
mod functions;
mod globs;
mod jsdoc;
mod layout;
mod loading;
mod manifests;
mod mocks;
mod modifiers;
mod modules;
mod objects;
mod profile;
mod respelling;
mod runner_settings;
mod scaffolding;
mod set_up;
pub(crate) mod snapshots;
mod suites;
mod testing;
mod tokens;
mod types;
mod variables;

use lodemap_model::facts::{Access, DefId, ExprId, Modifiers, Namespace, ScopeId};
use lodemap_model::{Flags, Host, Language, Name, Symbol};
use rustc_hash::FxHashMap;

pub(crate) use profile::PROFILE;

use crate::toolkit::builder::Builder;
use crate::toolkit::declarations::Class;
use crate::toolkit::locals::Locals;
use crate::toolkit::parser::Parser;
use crate::toolkit::syntax::Node;
use crate::toolkit::tokens::Tokens;

const CONSTRUCTOR: Name = Name::of("constructor");
const PROPERTY: Access = Access::In(Namespace::Value);
const BOTH: [Namespace; 2] = [Namespace::Value, Namespace::Type];

struct Reader<'a> {
    facts: &'a mut Builder,
    survey: modules::Survey,
    locals: Locals,
    /// The written types of the local variables.
    annotations: Locals,
    /// The type parameters in scope, by name and in order.
    types: Locals,
    generics: Vec<DefId>,
    frame: Frame,
    class: Option<Class>,
    /// The scope of the innermost module or namespace, and that of its exports.
    module: (ScopeId, ScopeId),
    /// The classes and functions to which the file's top level may add members, by the name that leads to them.
    holders: FxHashMap<Name, DefId>,
    /// The variables and fields whose types come from what is assigned to them.
    untyped: FxHashMap<(ScopeId, Name), DefId>,
    /// The suites around this point, and their hooks.
    fixtures: Vec<DefId>,
    in_test: bool,
    extended: extended_tests::Extended,
    has_side_effects: bool,
    component: Option<component::Component>,
    docs: &'a jsdoc::Docs<'a>,
}

/// What is known of the innermost function.
#[derive(Default)]
struct Frame {
    this: ExprId,
    /// The type that a `return` must give.
    result: ExprId,
    returned: Vec<ExprId>,
}

fn read(path: &str, root: Node<'_>, parser: &mut Parser<'_>, facts: &mut Builder, file: &mut Symbol) -> Tokens {
    file.flags |= Flags::ENTRY_POINT.when(root.child("hash_bang_line").is_some());
    facts.summary.roots = aliases::declared(path, root);
    facts.summary.runner = runner_settings::of_script(path, root);
    let docs = if root.language() == Language::JavaScript { jsdoc::Docs::of(root, parser) } else { Default::default() };
    facts.enter_closed_block();
    let mut reader = Reader {
        module: (facts.at.scope, ScopeId::FILE),
        facts,
        survey: modules::Survey::of(root),
        locals: Locals::default(),
        annotations: Locals::default(),
        types: Locals::default(),
        generics: Vec::new(),
        frame: Frame::default(),
        class: None,
        holders: FxHashMap::default(),
        untyped: FxHashMap::default(),
        fixtures: Vec::new(),
        in_test: false,
        extended: Default::default(),
        has_side_effects: false,
        component: None,
        docs: &docs,
    };
    reader.documented_names();
    let host = Host::of_path(path);
    let tokens = match host {
        Some(host) => reader.component(host, path, root, parser),
        None => {
            reader.module_body(root);
            tokens::of(root)
        }
    };
    reader.open_merged();
    reader.finish_loading(path);
    // To a compiler without the framework's plugin, a component may export anything.
    reader.facts.modify(DefId::FILE, modifiers::of_file(path, root) | Modifiers::OPEN.when(host.is_some()));
    if host.is_none() && ambient::may_be_imported(path) {
        let exports = facts.facts.bindings.iter().filter(|binding| binding.scope == ScopeId::FILE && binding.exported);
        facts.summary.declared.extend(exports.map(|binding| binding.name));
    }
    tokens
}

impl Reader<'_> {
    /// Runs `read` in a block of its own.
    fn scoped<T>(&mut self, read: impl FnOnce(&mut Self) -> T) -> T {
        let marks = [&self.locals, &self.annotations, &self.types].map(Locals::mark);
        let scope = self.facts.at.scope;
        let generics = self.generics.len();
        let result = read(self);
        [&mut self.locals, &mut self.annotations, &mut self.types]
            .into_iter()
            .zip(marks)
            .for_each(|(locals, mark)| locals.undo(mark));
        self.facts.at.scope = scope;
        self.generics.truncate(generics);
        result
    }

    /// Runs `read` in a definition.
    fn inside<T>(&mut self, def: DefId, read: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.facts.enter(def);
        let result = self.scoped(read);
        self.facts.at = outer;
        result
    }

    fn is_javascript(&self) -> bool {
        self.facts.facts.language == Language::JavaScript
    }
}

/// An expression without what only groups it or speaks of its type.
fn unwrapped(node: Node<'_>) -> Node<'_> {
    match node.kind() {
        "parenthesized_expression" | "as_expression" | "satisfies_expression" | "non_null_expression" => {
            node.first().map_or(node, unwrapped)
        }
        _ => node,
    }
}

fn is_closure(node: Node<'_>) -> bool {
    matches!(node.kind(), "arrow_function" | "function_expression" | "generator_function")
}

/// The name of a member or an export, which may be quoted.
fn key(node: Node<'_>) -> Name {
    Name::of(node.unquoted_text())
}

/// The object and the property of `object.property`.
fn property_of(node: Node<'_>) -> Option<(Node<'_>, Node<'_>)> {
    node.field("object").zip(node.field("property"))
}
