//! C#.
//!
//! What a call may name is bound as a value, and what any other expression may name as a field, so a method is both.
//! Types are bound by their number of parameters.

mod attributes;
mod branches;
mod calls;
mod checks;
mod classes;
mod creations;
mod data_sources;
mod expressions;
mod functions;
mod layout;
mod members;
mod modifiers;
mod names;
mod namespaces;
mod patterns;
mod profile;
mod projects;
mod queries;
mod scaffolding;
mod set_up;
mod shared_set_up;
mod statements;
mod testing;
mod types;

use lodemap_model::facts::{Access, ExprId, Namespace, ScopeId};
use lodemap_model::{Flags, Name, Span, Symbol};
use rustc_hash::FxHashMap;

pub(crate) use profile::PROFILE;

use crate::toolkit::builder::Builder;
use crate::toolkit::locals::Locals;
use crate::toolkit::parser::Parser;
use crate::toolkit::syntax::Node;
use crate::toolkit::tokens::{Spelling, Tokens};
use classes::Class;
use functions::Returns;
use namespaces::Open;

const CONSTRUCTOR: Name = Name::of("<init>");
const INDEXER: Name = Name::of("this[]");
const METHOD: Access = Access::In(Namespace::Value);
const FIELD: Access = Access::In(Namespace::Field);
const SPELLING: Spelling = Spelling { unwritten: &["\n"], ..Spelling::PLAIN };

struct Reader<'a, 's> {
    facts: &'a mut Builder,
    parser: &'a mut Parser<'s>,
    tokens: Tokens,
    locals: Locals,
    /// Type parameters.
    types: Locals,
    namespace: Open,
    /// The classes around this point, the innermost last.
    classes: Vec<Class>,
    returns: Returns,
    /// What stands before the innermost `?.`, or is being given an initialiser.
    subject: ExprId,
    /// The `#else` and `#elif` branches that are still to be read, the first last.
    branches: Vec<Span>,
    /// How many such branches lie around this point.
    branch_depth: usize,
    /// The readings of each name that has stood before a dot.
    receivers: FxHashMap<(ScopeId, Name), ExprId>,
}

fn read(_: &str, root: Node<'_>, parser: &mut Parser<'_>, facts: &mut Builder, file: &mut Symbol) -> Tokens {
    let mut reader = Reader {
        facts,
        parser,
        tokens: Tokens::of_leaves(root, &SPELLING),
        locals: Locals::default(),
        types: Locals::default(),
        namespace: Open::default(),
        classes: Vec::new(),
        returns: Returns::default(),
        subject: ExprId::ABSENT,
        branches: branches::within(root),
        branch_depth: 0,
        receivers: FxHashMap::default(),
    };
    if root.child("global_statement").is_some() {
        file.flags |= Flags::ENTRY_POINT;
        let text = reader.text_type();
        reader.locals.set(Name::of("args"), reader.facts.standard("_array", &[text]));
    }
    reader.members(root);
    reader.close_namespace();
    reader.tokens
}

impl Reader<'_, '_> {
    /// Runs `read` in a block of its own.
    fn scoped<T>(&mut self, read: impl FnOnce(&mut Self) -> T) -> T {
        let locals = self.locals.mark();
        let types = self.types.mark();
        let result = read(self);
        self.locals.undo(locals);
        self.types.undo(types);
        result
    }

    fn introduce(&mut self, name: Option<Node<'_>>, value: ExprId) {
        if let Some(name) = name {
            self.locals.set(name.name(), value);
        }
    }
}

/// The named children of a node, without the directives that may stand anywhere.
fn parts<'t>(node: impl Into<Option<Node<'t>>>) -> impl Iterator<Item = Node<'t>> + Clone {
    node.into().into_iter().flat_map(Node::children).filter(|part| !part.kind().starts_with("preproc_"))
}

fn first_part(node: Node<'_>) -> Option<Node<'_>> {
    parts(node).next()
}

fn has_modifier(node: Node<'_>, modifier: &str) -> bool {
    node.children().any(|part| part.kind() == "modifier" && part.text() == modifier)
}

/// What follows the `=` among a node's own tokens.
fn assigned(node: Node<'_>) -> Option<Node<'_>> {
    let sign = node.child("=")?;
    parts(node).find(|part| part.span().start > sign.span().start)
}
