//! The one reader of all languages in outline. What it knows of a language comes from that language's query.
//!
//! A name binds where scope alone decides it: in the definitions around it, the file, the files that it includes, or
//! a package that it imports. Any other use stays open, and so leads to its namesakes as `possible`.

mod definitions;
mod imports;
mod layout;
mod named;
pub(crate) mod profiles;
pub(crate) mod ruby;
mod shell;
mod swift;
pub(crate) mod testing;
mod tokens;
mod uses;

use lodemap_model::facts::{DefId, ScopeId};
use lodemap_model::{Language, Name};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::toolkit::builder::Builder;
use crate::toolkit::comments::Comments;
use crate::toolkit::marks::Tag;
use crate::toolkit::syntax::Node;
use crate::toolkit::tokens::{Spelling, Tokens};
use imports::Packages;
use named::Named;

const CONSTRUCTOR: Name = Name::of("<init>");

struct Reader<'a, 't> {
    facts: &'a mut Builder,
    around: Around<'t>,
    /// The variables of the outermost function so far.
    locals: FxHashSet<Name>,
    /// Where the names start that a node around them has accounted for.
    taken: FxHashSet<u32>,
    comments: Comments,
    /// Stand-ins for the classes whose methods are written outside them.
    owners: FxHashMap<Name, DefId>,
    packages: Packages<'t>,
    empty_scope: ScopeId,
    ruby: ruby::Surroundings,
}

/// What a point of the file lies in.
#[derive(Clone, Copy, Default)]
struct Around<'t> {
    /// Where a definition here is bound.
    bindings: ScopeId,
    class: Option<(DefId, &'t str)>,
    /// The innermost definition is that class.
    in_class_body: bool,
    in_function: bool,
}

fn read(spelling: &Spelling, root: Node<'_>, facts: &mut Builder) -> Tokens {
    facts.enter_closed_block();
    let empty_scope = std::mem::take(&mut facts.at.scope);
    let mut reader = Reader {
        facts,
        around: Around::default(),
        locals: FxHashSet::default(),
        taken: FxHashSet::default(),
        comments: Comments::default(),
        owners: FxHashMap::default(),
        packages: Packages::default(),
        empty_scope,
        ruby: ruby::Surroundings::default(),
    };
    reader.open_package_of_path(root);
    reader.children(root);
    reader.bind_packaged_types();
    Tokens::of_leaves(root, spelling)
}

impl<'t> Reader<'_, 't> {
    fn children(&mut self, node: Node<'t>) {
        node.tokens().for_each(|child| self.node(child));
    }

    fn node(&mut self, node: Node<'t>) {
        if node.is_comment() {
            return self.comments.add(node);
        }
        let is_read = match node.language() {
            Language::Ruby => self.ruby(node),
            Language::Shell => self.shell(node),
            Language::Swift => self.swift(node),
            _ => false,
        };
        if is_read {
            self.comments.pass_code(node);
            return;
        }
        let mut marks = node.marks().peekable();
        // The word that a pattern is known by, as `new` and `require` are in Ruby, is no call of its own.
        let word = marks.peek().and_then(|&(_, name)| node.field("method").filter(|word| word.span() != name.span()));
        self.taken.extend(word.map(|word| word.span().start));
        match marks.peek() {
            Some(&(tag @ (Tag::Definition(_) | Tag::Test), _)) => {
                return self.definitions(node, tag, marks.map(|(_, name)| Named::within(name)).collect());
            }
            _ => marks.for_each(|(tag, name)| self.mark(tag, name)),
        }
        self.children(node);
        if node.is_leaf() && !node.text().trim().is_empty() {
            self.comments.pass_code(node);
        }
    }
}
