//! PHP. Classes, functions with methods, and constants with properties each have their own namespace.

mod arrays;
mod attributes;
mod branches;
mod calls;
mod checks;
mod classes;
mod composer;
mod doc_types;
mod docblocks;
mod expressions;
mod functions;
mod includes;
mod layout;
mod names;
mod profile;
mod properties;
mod scaffolding;
mod set_up;
mod statements;
mod suites;
mod testing;
mod tokens;
mod types;
mod variables;

use lodemap_model::facts::{Access, Binding, DefId, ExprId, Namespace, ScopeId};
use lodemap_model::{Flags, Name, Symbol, SymbolKind};

pub(crate) use profile::PROFILE;

use crate::toolkit::builder::Builder;
use crate::toolkit::declarations::{Class, Item};
use crate::toolkit::locals::Locals;
use crate::toolkit::outline::Draft;
use crate::toolkit::parser::Parser;
use crate::toolkit::syntax::Node;
use crate::toolkit::tokens::Tokens;

const CONSTRUCTOR: Name = Name::of("__construct");
const METHOD: Access = Access::In(Namespace::Value);
const FIELD: Access = Access::In(Namespace::Field);

struct Reader<'a> {
    facts: &'a mut Builder,
    space: names::Space,
    /// The type parameters and aliases that the docblocks around this point declare.
    templates: Locals,
    class: Option<Around>,
    /// What the methods of that class assign to its properties.
    assigned: Vec<(Name, ExprId)>,
    flow: Flow,
    /// A named function lies between this point and the nearest named class.
    in_function: bool,
}

/// The class whose body is being read.
#[derive(Clone, Copy)]
struct Around {
    class: Class,
    kind: SymbolKind,
    has_bases: bool,
}

/// What is known at a point in the code of one function.
#[derive(Default)]
struct Flow {
    /// Variables, and the properties of `$this` of which the code has shown more than their declarations say.
    locals: Locals,
    /// What `@var` says of the variables that the current statement assigns. Without a name it speaks of any.
    hints: Vec<(Option<Name>, ExprId)>,
    loops: Vec<branches::Exits>,
    returned: Vec<ExprId>,
}

fn read(_: &str, root: Node<'_>, _: &mut Parser<'_>, facts: &mut Builder, _: &mut Symbol) -> Tokens {
    let space = names::Space::open(facts, String::new(), ScopeId::FILE);
    let mut reader = Reader {
        facts,
        space,
        templates: Locals::default(),
        class: None,
        assigned: Vec::new(),
        flow: Flow::default(),
        in_function: false,
    };
    reader.block(root);
    if facts.runs_top_level_code() {
        facts.register(Namespace::Fixture, Binding::TOP_LEVEL, DefId::FILE);
    }
    Tokens::of_leaves(root, &tokens::SPELLING)
}

impl Reader<'_> {
    /// Makes a definition a symbol. Its signature lies between its attributes and its body or a comment.
    fn declare(&mut self, def: DefId, kind: SymbolKind, name: Node<'_>, item: Item<'_>) -> &mut Draft {
        let node = item.node;
        let ends_header =
            |part: &Node<'_>| part.role() == "body" || part.is_comment() && part.span().start > name.span().start;
        let is_public = !self.in_function && !has_modifier(node, "private");
        let symbol = self.facts.declare(def, kind, name.span(), item, node.tokens().find(ends_header));
        let first = node.tokens().find(|part| part.kind() != "attribute_list" && !part.is_comment());
        symbol.signature.start = first.unwrap_or(node).span().start.min(symbol.signature.end);
        symbol.flags |= Flags::PUBLIC.when(is_public) | Flags::DECORATED.when(attributes::may_register(item));
        symbol
    }

    /// Runs `read` with the type parameters that it declares.
    fn scoped<T>(&mut self, read: impl FnOnce(&mut Self) -> T) -> T {
        let templates = self.templates.mark();
        let result = read(self);
        self.templates.undo(templates);
        result
    }
}

fn has_modifier(node: Node<'_>, modifier: &str) -> bool {
    node.tokens().any(|part| part.kind().ends_with("_modifier") && part.text().eq_ignore_ascii_case(modifier))
}

/// The name of a declaration, without the `$` of a variable. Half-typed code may lack it.
fn name_of(declaration: Node<'_>) -> Option<Node<'_>> {
    let written = declaration.field("name")?;
    let name = if written.is_leaf() { Some(written) } else { written.descendants().find(|part| part.kind() == "name") };
    name.filter(|name| !name.span().is_empty())
}

fn is_among(word: &str, words: &str) -> bool {
    words.split(' ').any(|known| known.eq_ignore_ascii_case(word))
}
