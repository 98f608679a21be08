//! Java. Types, methods and variables each have their own namespace.

mod annotations;
mod calls;
mod checks;
mod classes;
mod expressions;
mod layout;
mod libraries;
mod lombok;
pub(crate) mod mappers;
mod members;
mod mends;
mod modifiers;
mod pom;
mod profile;
mod scaffolding;
mod set_up;
mod statements;
mod testing;
mod types;

use lodemap_model::facts::{Access, Binding, Expr, ExprId, Modifiers, Namespace, Role, ScopeId};
use lodemap_model::{Name, Symbol};

pub(crate) use profile::{LOADING, MODULES, PROFILE, TESTING};
pub(crate) use {
    annotations::{HOOKS, TESTS},
    checks::CHECKS,
    set_up::{EXTENSION_FIELDS, TAKING_CLASSES, is_callback_name},
};

use crate::toolkit::builder::Builder;
use crate::toolkit::declarations::{Class, Item};
use crate::toolkit::locals::Locals;
use crate::toolkit::parser::Parser;
use crate::toolkit::paths;
use crate::toolkit::syntax::Node;
use crate::toolkit::tokens::{Spelling, Tokens};

const CONSTRUCTOR: Name = Name::of("<init>");
const METHOD: Access = Access::In(Namespace::Value);

struct Reader<'a> {
    facts: &'a mut Builder,
    locals: Locals,
    /// Type parameters and local classes.
    types: Locals,
    /// The classes around this point, the innermost last.
    classes: Vec<Class>,
    /// The type that a `return` here must give.
    result: ExprId,
    /// What the innermost lambda returns, or `switch` yields.
    given: Vec<ExprId>,
    /// What the parts of Lombok that the file imports may do to its classes.
    lombok: Modifiers,
}

fn read(path: &str, root: Node<'_>, _: &mut Parser<'_>, facts: &mut Builder, file: &mut Symbol) -> Tokens {
    let mut reader = Reader {
        facts,
        locals: Locals::default(),
        types: Locals::default(),
        classes: Vec::new(),
        result: ExprId::ABSENT,
        given: Vec::new(),
        lombok: Modifiers::NONE,
    };
    for item in Item::all_in(root) {
        match item.node.kind() {
            "package_declaration" => {
                reader.facts.summary.package = item.node.children().last().map(dotted).unwrap_or_default();
                file.doc = if paths::stem(path) == "package-info" { item.doc } else { file.doc };
            }
            "import_declaration" => _ = reader.import(item.node),
            "module_declaration" => {}
            _ => reader.member(item),
        }
    }
    reader.facts.import_own_package();
    Tokens::of_leaves(root, &Spelling::PLAIN)
}

impl Reader<'_> {
    fn import(&mut self, node: Node<'_>) -> Option<()> {
        let names = segments(node.first()?);
        let is_static = node.child("static").is_some();
        let last = *names.last()?;
        self.lombok |= modifiers::of_lombok(&names);
        if node.text().starts_with("import module ") {
            // Nothing says which packages the module exports, so it may bring any type.
            let source = self.facts.expr(Expr::Package(Name::of("<module>").and(last.name())));
            self.facts.bind(ScopeId::FILE, Namespace::Value, Binding::GLOB, source, false);
            return None;
        }
        if node.child("asterisk").is_some() {
            let source = self.qualified(&names, names.len());
            self.facts.site(Role::Import, source, node);
            self.facts.bind(ScopeId::FILE, Namespace::Value, Binding::GLOB, source, false);
            return None;
        }
        let owner = self.qualified(&names[..names.len() - 1], names.len().saturating_sub(1 + usize::from(is_static)));
        let namespaces: &[_] = match last.text() {
            _ if !is_static => &[Namespace::Type],
            name if is_type_name(name) => &[Namespace::Type, Namespace::Field],
            name if name.starts_with(char::is_uppercase) => &[Namespace::Field, Namespace::Value],
            _ => &[Namespace::Value, Namespace::Field],
        };
        let mut readings = Vec::new();
        for &namespace in namespaces {
            let value = self.facts.member(owner, last.name(), Access::In(namespace));
            self.facts.bind(ScopeId::FILE, namespace, last.name(), value, false);
            readings.push(value);
        }
        let imported = self.facts.of_list(&readings, Expr::First);
        self.facts.site(Role::Import, imported, node);
        Some(())
    }

    /// A full name. Its package ends before the first capital letter, and has at most `most` segments.
    fn qualified(&mut self, names: &[Node<'_>], most: usize) -> ExprId {
        let in_package = names.iter().take(most).take_while(|name| !name.text().starts_with(char::is_uppercase));
        let (package, types) = names.split_at(in_package.count());
        let package =
            self.facts.package_at(&package.iter().map(|segment| segment.text()).collect::<Vec<_>>().join("."));
        types.iter().fold(package, |owner, name| self.facts.member(owner, name.name(), Access::In(Namespace::Type)))
    }

    /// Runs `read` in a block of its own.
    fn scoped<T>(&mut self, read: impl FnOnce(&mut Self) -> T) -> T {
        let locals = self.locals.mark();
        let types = self.types.mark();
        let result = read(self);
        self.locals.undo(locals);
        self.types.undo(types);
        result
    }
}

fn segments(name: Node<'_>) -> Vec<Node<'_>> {
    std::iter::once(name)
        .chain(name.descendants())
        .filter(|node| matches!(node.kind(), "identifier" | "type_identifier"))
        .collect()
}

fn dotted(name: Node<'_>) -> String {
    segments(name).iter().map(|segment| segment.text()).collect::<Vec<_>>().join(".")
}

/// By convention a constant has no small letter, and a variable or a package starts with one.
fn is_type_name(name: &str) -> bool {
    name.starts_with(char::is_uppercase) && name.contains(char::is_lowercase)
}

fn has_modifier(node: Node<'_>, modifier: &str) -> bool {
    node.child("modifiers").is_some_and(|modifiers| modifiers.child(modifier).is_some())
}
