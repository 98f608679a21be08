//! C and C++. One reader serves both, since nothing says which of the two a header is in.
//!
//! Nothing is preprocessed: both sides of an `#if` are read, and a macro is a function or a variable of its own.

mod bodies;
mod checks;
mod classes;
mod cmake;
mod compilations;
mod declarations;
mod declarators;
mod expressions;
mod functions;
mod initialisers;
mod layout;
mod macros;
mod misreadings;
mod names;
mod namespaces;
mod profile;
mod respellings;
mod set_up;
mod symbols;
mod testing;
mod types;

use lodemap_model::facts::{DefId, DefKind, Expr, ExprId, Namespace, ScopeId};
use lodemap_model::{Language, Name, Symbol};
use rustc_hash::FxHashMap;

pub(crate) use profile::{C_PROFILE, CPP_PROFILE};

use crate::toolkit::builder::Builder;
use crate::toolkit::declarations::Class;
use crate::toolkit::expressions::ReadExpr;
use crate::toolkit::locals::Locals;
use crate::toolkit::parser::Parser;
use crate::toolkit::syntax::Node;
use crate::toolkit::tokens::{Spelling, Tokens};

const CONSTRUCTOR: Name = Name::of("<init>");
const SPELLING: Spelling = Spelling { unwritten: &["\n"], ..Spelling::PLAIN };

struct Reader<'a, 't> {
    facts: &'a mut Builder,
    /// The symbols, by where their names start.
    symbols: FxHashMap<u32, DefId>,
    /// The expressions that hold a list, so that each is made and evaluated once.
    names: FxHashMap<names::Key, ExprId>,
    pointers: FxHashMap<ExprId, ExprId>,
    locals: Locals,
    /// The parameters of templates.
    types: Locals,
    /// Those of the template whose declaration comes next.
    generics: Vec<DefId>,
    home: Home<'t>,
    /// The innermost namespace, as an index into the summary's contributions.
    namespace: usize,
    /// The index of each namespace that the file has opened.
    opened: FxHashMap<String, usize>,
    /// The object that the innermost method runs on.
    this: ExprId,
    /// What the innermost function returns.
    returned: Vec<ExprId>,
    /// It is inside `extern "C"`, so the linker knows no namespace.
    has_c_linkage: bool,
    pasted: Vec<macros::Pasted<'t>>,
    /// The file is the library, whose names no layout leads to.
    is_library: bool,
}

/// Where a declaration belongs.
#[derive(Clone, Copy)]
enum Home<'t> {
    Namespace,
    /// With the name that its constructors have, and the number of its fields so far.
    Class(Class, &'t str, u32),
    Block,
}

fn read(path: &str, root: Node<'_>, _: &mut Parser<'_>, facts: &mut Builder, _: &mut Symbol) -> Tokens {
    let mut reader = Reader {
        symbols: symbols::declare_all(root, facts),
        facts,
        names: FxHashMap::default(),
        pointers: FxHashMap::default(),
        locals: Locals::default(),
        types: Locals::default(),
        generics: Vec::new(),
        home: Home::Namespace,
        namespace: 0,
        opened: FxHashMap::default(),
        this: ExprId::ABSENT,
        returned: Vec::new(),
        has_c_linkage: false,
        pasted: Vec::new(),
        is_library: path.starts_with("<library>"),
    };
    reader.in_namespace(String::new(), |this| this.items(root));
    reader.link_pasted_names(root.source());
    Tokens::of_leaves(root, &SPELLING)
}

impl<'t> Reader<'_, 't> {
    /// Reads the declarations and the statements in a node.
    fn items(&mut self, parent: Node<'t>) {
        self.each(parent.children());
    }

    fn each(&mut self, items: impl Iterator<Item = Node<'t>>) {
        let mut items = items.peekable();
        while let Some(item) = items.next() {
            match symbols::titled_test(item, items.peek().copied()) {
                Some(title) => self.titled_test(item, title, items.next()),
                None => self.item(item),
            }
        }
    }

    fn item(&mut self, node: Node<'t>) {
        match node.kind() {
            "function_definition" => _ = self.function_definition(node),
            "declaration" | "field_declaration" => self.declaration(node),
            "type_definition" => self.type_definition(node),
            "alias_declaration" => _ = self.alias(node),
            "class_specifier" | "struct_specifier" | "union_specifier" | "enum_specifier" => {
                // Alone, a name without a body only announces the type.
                if node.field("body").is_some() {
                    self.ty(node);
                }
            }
            "template_declaration" => self.template(node),
            "friend_declaration" => self.friend(node),
            "namespace_definition" => self.namespace_definition(node),
            "namespace_alias_definition" => _ = self.namespace_alias(node),
            "using_declaration" => _ = self.using(node),
            "preproc_include" => _ = self.include(node),
            "preproc_def" | "preproc_function_def" => _ = self.macro_definition(node),
            "preproc_call" | "access_specifier" | "attribute_declaration" | "template_instantiation" => {}
            "preproc_if" | "preproc_ifdef" | "preproc_elif" | "preproc_elifdef" | "preproc_else" => self.items(node),
            "declaration_list" | "field_declaration_list" => self.items(node),
            "ERROR" => self.misread_namespaces(&node.tokens().collect::<Vec<_>>(), 0),
            "linkage_specification" => {
                let is_c = node.field("value").is_some_and(|language| language.unquoted_text() == "C");
                let around = std::mem::replace(&mut self.has_c_linkage, is_c);
                node.field("body").into_iter().for_each(|body| self.item(body));
                self.has_c_linkage = around;
            }
            "enumerator" => _ = self.enumerator(node),
            _ => _ = self.expr(node),
        }
    }

    /// The definition that a name declares here: its symbol, if it is one.
    fn define(&mut self, kind: DefKind, name: Node<'t>) -> DefId {
        let Some(&def) = self.symbols.get(&name.span().start) else {
            return self.facts.def(kind, declarators::name_of(name), name.span());
        };
        let parent = self.facts.at.def;
        let known = self.facts.def_mut(def);
        (known.kind, known.name) = (kind, declarators::name_of(name));
        // A parent's key must be known before those of the definitions in it.
        known.parent = if parent == def { known.parent } else { parent };
        def
    }

    fn bind(&mut self, namespace: Namespace, name: Name, value: ExprId) {
        match self.home {
            Home::Namespace => self.contribute(self.namespace, namespace, name, value),
            Home::Class(class, ..) => self.facts.bind(class.members, namespace, name, value, true),
            Home::Block => self.facts.bind(self.facts.at.scope, namespace, name, value, true),
        }
    }

    fn bind_def(&mut self, namespace: Namespace, def: DefId) {
        let value = self.facts.expr(Expr::Def(def));
        self.bind(namespace, self.facts.facts.def(def).name, value);
    }

    fn contribute(&mut self, contribution: usize, namespace: Namespace, name: Name, value: ExprId) {
        let contribution = &mut self.facts.summary.contributions[contribution];
        let scope = if self.is_library { ScopeId::FILE } else { ScopeId(contribution.scope) };
        if contribution.names.last() != Some(&name) {
            contribution.names.push(name);
        }
        self.facts.bind(scope, namespace, name, value, true);
    }

    /// Runs `read` with the variables and the scopes that it opens, and then forgets them.
    fn scoped<T>(&mut self, read: impl FnOnce(&mut Self) -> T) -> T {
        let marks = [self.locals.mark(), self.types.mark()];
        let (at, home, this) = (self.facts.at, self.home, self.this);
        let result = read(self);
        self.locals.undo(marks[0]);
        self.types.undo(marks[1]);
        (self.facts.at, self.home, self.this) = (at, home, this);
        result
    }

    fn is_c(&self) -> bool {
        self.facts.facts.language == Language::C
    }
}

fn has_word(declaration: Node<'_>, word: &str) -> bool {
    let is_specifier = |part: &Node<'_>| part.is_leaf() || part.kind().ends_with("specifier") && part.role() != "type";
    declaration.tokens().filter(is_specifier).any(|part| part.text() == word)
}
