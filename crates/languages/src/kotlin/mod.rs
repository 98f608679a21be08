//! Kotlin, which is of one family with Java: each sees the other's packages, and they share their builds.

mod annotations;
mod calls;
mod casts;
mod checks;
mod classes;
mod control;
mod expressions;
mod functions;
mod imports;
mod interop;
mod mends;
mod modifiers;
mod names;
mod profile;
mod properties;
mod scaffolding;
mod set_up;
mod types;

use lodemap_model::facts::{Access, Binding, DefId, Expr, ExprId, Namespace, ScopeId};
use lodemap_model::{Name, Symbol};

pub(crate) use profile::PROFILE;

use crate::toolkit::builder::Builder;
use crate::toolkit::declarations::{Class, Item};
use crate::toolkit::expressions::ReadExpr;
use crate::toolkit::locals::Locals;
use crate::toolkit::parser::Parser;
use crate::toolkit::syntax::Node;
use crate::toolkit::tokens::{Spelling, Tokens};

const CONSTRUCTOR: Name = Name::of("<init>");
const METHOD: Access = Access::In(Namespace::Value);
const SPELLING: Spelling = Spelling { unwritten: &[";"], sequences: &["statements", "import_list"], ..Spelling::PLAIN };

struct Reader<'a> {
    facts: &'a mut Builder,
    locals: Locals,
    /// Type parameters and local classes.
    types: Locals,
    /// What tests have shown of variables and properties, by their text.
    casts: Locals,
    /// The classes around this point, the innermost last.
    classes: Vec<Class>,
    /// What `this` may mean here, the innermost last.
    receivers: Vec<Receiver>,
    /// Where a declaration here belongs.
    home: Home,
    /// The members of the class by which Java knows the file's functions and properties.
    facade: ScopeId,
    /// The latest `fun interface`.
    functional: Option<DefId>,
    /// What the innermost function returns.
    returned: Vec<ExprId>,
}

#[derive(Clone, Copy)]
struct Receiver {
    /// What follows `this@` for it.
    label: Name,
    value: ExprId,
}

#[derive(Clone, Copy)]
enum Home {
    Package,
    Class(Class),
    Block,
}

fn read(path: &str, root: Node<'_>, _: &mut Parser<'_>, facts: &mut Builder, _: &mut Symbol) -> Tokens {
    let facade = interop::facade(facts, path, root);
    let mut reader = Reader {
        facts,
        locals: Locals::default(),
        types: Locals::default(),
        casts: Locals::default(),
        classes: Vec::new(),
        receivers: Vec::new(),
        home: Home::Package,
        facade,
        functional: None,
        returned: Vec::new(),
    };
    reader.declarations(root);
    reader.facts.import_own_package();
    Tokens::of_leaves(root, &SPELLING)
}

impl Reader<'_> {
    /// What a file or a class holds. The grammar gives an accessor on a line of its own as the property's neighbour.
    fn declarations(&mut self, parent: Node<'_>) {
        let items = Item::all_in(parent);
        let is_accessor = |item: &Item<'_>| matches!(item.node.kind(), "getter" | "setter");
        for group in items.chunk_by(|_, next| is_accessor(next)) {
            let accessors: Vec<_> = group[1..].iter().map(|item| item.node).collect();
            self.declaration(group[0], &accessors);
        }
    }

    fn declaration(&mut self, item: Item<'_>, accessors: &[Node<'_>]) {
        let node = item.node;
        match node.kind() {
            "package_header" => self.facts.summary.package = node.first().map(imports::dotted).unwrap_or_default(),
            "import_header" => _ = self.import(node),
            "class_declaration" | "object_declaration" | "companion_object" => _ = self.class(item),
            "function_declaration" | "secondary_constructor" => _ = self.function(item),
            "property_declaration" if matches!(self.home, Home::Block) => self.variable(node),
            "property_declaration" => _ = self.property(item, accessors),
            "enum_entry" => _ = self.enum_entry(item),
            "type_alias" => _ = self.alias(item),
            "anonymous_initializer" => _ = self.in_block(|this| this.optional(node.child("statements"))),
            "import_list" | "ERROR" => self.declarations(node),
            "file_annotation" | "shebang_line" | "simple_identifier" | "type_identifier" => {}
            _ => _ = self.expr(node),
        }
    }

    /// Runs `read` in a block of its own, with the scopes and the receivers that it opens.
    fn scoped<T>(&mut self, read: impl FnOnce(&mut Self) -> T) -> T {
        let marks = [self.locals.mark(), self.types.mark(), self.casts.mark()];
        let receivers = self.receivers.len();
        let scope = self.facts.at.scope;
        let result = read(self);
        self.locals.undo(marks[0]);
        self.types.undo(marks[1]);
        self.casts.undo(marks[2]);
        self.receivers.truncate(receivers);
        self.facts.at.scope = scope;
        result
    }

    /// The same for code, whose declarations are local.
    fn in_block<T>(&mut self, read: impl FnOnce(&mut Self) -> T) -> T {
        let home = std::mem::replace(&mut self.home, Home::Block);
        let result = self.scoped(read);
        self.home = home;
        result
    }

    /// Enters a scope in which a value's members need no `this`.
    fn enter_receiver(&mut self, label: Name, value: ExprId) {
        self.facts.enter_block();
        self.facts.bind(self.facts.at.scope, Namespace::Value, Binding::GLOB, value, false);
        self.receivers.push(Receiver { label, value });
    }

    fn introduce(&mut self, name: Name, value: ExprId) {
        self.locals.set(name, value);
        if self.casts.get(name).is_some() {
            self.casts.set(name, ExprId::ABSENT);
        }
    }

    /// Binds a definition where it is declared. What is private to a file is not in its package.
    fn bind(&mut self, namespace: Namespace, def: DefId, node: Node<'_>) {
        let name = self.facts.facts.def(def).name;
        match self.home {
            Home::Package if has_modifier(node, "private") => self.facts.register(namespace, name, def),
            Home::Package => self.facts.bind_in_package(namespace, name, def),
            Home::Class(class) => self.facts.bind_def(class.members, namespace, def),
            Home::Block if namespace == Namespace::Type => self.types.set(name, self.facts.expr(Expr::Def(def))),
            Home::Block => {
                self.facts.enter_block();
                self.facts.bind_def(self.facts.at.scope, namespace, def);
            }
        }
        if namespace == Namespace::Extension {
            self.facts.summary.published.push(name);
        }
    }
}

fn has_modifier(node: Node<'_>, modifier: &str) -> bool {
    let mut modifiers = node.child("modifiers").into_iter().flat_map(Node::children);
    modifiers.any(|written| written.text() == modifier)
}

/// What follows a token among a node's own.
fn after<'t>(node: Node<'t>, token: &str) -> Option<Node<'t>> {
    let token = node.child(token)?;
    node.children().find(|part| part.span().start >= token.span().end)
}
