//! What the query cannot say of Swift: modules, extensions, labels, and which names a pattern binds.

use lodemap_model::facts::{Access, Binding, DefId, Expr, ExprId, Namespace, Role};
use lodemap_model::{Flags, SymbolKind, Via};

use super::named::Named;
use super::{Around, CONSTRUCTOR, Reader, read, tokens};
use crate::toolkit::builder::Builder;
use crate::toolkit::marks::{Callee, Tag};
use crate::toolkit::outline::Draft;
use crate::toolkit::parser::{Mend, Respelling};
use crate::toolkit::paths;
use crate::toolkit::syntax::{Node, children_of};
use crate::toolkit::tokens::Tokens;

/// The folders that hold one folder for each module of a package.
const MODULE_HOLDERS: [&str; 3] = ["Sources", "Tests", "Plugins"];

pub(super) fn extract(path: &str, root: Node<'_>, facts: &mut Builder) -> Tokens {
    facts.summary.package = module_of(path).to_owned();
    read(&tokens::SWIFT, root, facts)
}

/// The grammar rejects a backslash before CRLF in a string. A space there serves for both line ends.
pub(super) fn respellings(text: &str) -> Vec<Respelling> {
    let ends_line = |at: &usize| text[at + 1..].starts_with('\n') || text[at + 1..].starts_with("\r\n");
    let is_unescaped = |at: &usize| (at - text[..*at].trim_end_matches('\\').len()).is_multiple_of(2);
    text.match_indices('\\').map(|(at, _)| at).filter(ends_line).filter(is_unescaped).map(|at| (at, " ")).collect()
}

/// For `()` as an argument, a directive among members, and `try` before the sequence of a loop.
pub(super) fn mends(text: &str) -> Vec<Mend> {
    let starts = |found: &'static str| text.match_indices(found).map(|(at, _)| at);
    let units = starts("()").filter(|&at| text[..at].ends_with('(') || text[..at].ends_with(": "));
    let directives = starts("#error(").chain(starts("#warning(")).map(|at| Mend::new(at, "//"));
    let loops = starts(" in try ").map(|at| Mend::new(at, " in     "));
    units.map(|at| Mend::new(at, "0 ")).chain(directives).chain(loops).collect()
}

pub(super) fn is_test_file(path: &str) -> bool {
    let folders = paths::split(path).0.split('/');
    folders.chain([paths::stem(path)]).any(|name| name.ends_with("Tests") || matches!(name, "Test" | "test" | "tests"))
}

pub(super) fn is_extension(node: Node<'_>) -> bool {
    node.field("declaration_kind").is_some_and(|keyword| keyword.text() == "extension")
}

/// Adds what the modifiers and the parameters of its declaration say of a symbol.
pub(super) fn complete(symbol: &mut Draft, node: Node<'_>) {
    let modifiers = || children_of(node.child("modifiers"));
    let is_private = modifiers().any(|modifier| matches!(modifier.text(), "private" | "fileprivate"));
    let labels: String = labels(node).map(|label| format!("{}:", label.text())).collect();
    if is_private {
        symbol.flags = symbol.flags.without(Flags::PUBLIC);
    }
    if is_private || !labels.is_empty() {
        symbol.flags = symbol.flags.without(Flags::TEST);
    }
    let is_test = |attribute: Node<'_>| attribute.child("user_type").is_some_and(|name| name.text() == "Test");
    symbol.flags |= (Flags::TEST | Flags::TEST_CODE).when(modifiers().any(is_test));
    symbol.distinction = match labels.as_str() {
        _ if is_extension(node) => Some("extension".to_owned()),
        "" => None,
        labels => Some(format!("({labels})")),
    };
}

impl<'t> Reader<'_, 't> {
    /// Reads a node that needs more than its marks, and says whether it is one.
    pub(super) fn swift(&mut self, node: Node<'t>) -> bool {
        if node.role() == "external_name" {
            return true;
        }
        match (node.kind(), node.marks().next()) {
            ("computed_property" | "lambda_literal" | "willset_didset_block", _) => self.code_block(node),
            ("simple_identifier", _) if node.role() == "bound_identifier" => _ = self.locals.insert(node.name()),
            ("pattern", _) => self.pattern(node),
            (_, Some((Tag::Definition(SymbolKind::Function), _))) => self.function(node),
            (_, Some((Tag::Definition(SymbolKind::Constant), _))) if self.around.in_class_body => {
                let names = node.marks().map(|(_, name)| Named::within(name)).collect();
                self.definitions(node, Tag::Definition(SymbolKind::Field), names);
            }
            ("call_expression", _) => {
                self.call(node);
                self.children(node);
            }
            ("navigation_expression", _) if let Some(word) = member_name(node) => {
                self.member_use(node.first(), word);
                self.children(node);
            }
            ("prefix_expression", _) if let Some(word) = member_name(node) => self.member_use(None, word),
            _ => return false,
        }
        true
    }

    /// Lets the extension that has just been opened see the members of its type.
    pub(super) fn extend(&mut self, named: Named<'t>) {
        let outside = self.facts.facts.scope(self.facts.at.scope).outer.unwrap_or_default();
        let extended = self.lookup(named, Namespace::Type, outside);
        self.facts.site(Role::Implicit(Via::Type), extended, named.word);
        let instance = self.facts.instance(extended, &[]);
        let members = self.facts.expr(Expr::TypeOf(instance));
        self.facts.bind(self.facts.at.scope, Namespace::Value, Binding::GLOB, members, false);
    }

    fn function(&mut self, node: Node<'t>) {
        let name = node.marks().map(|(_, name)| name).min_by_key(|name| name.span().start);
        let def = DefId(self.facts.facts.defs.len() as u32);
        self.definitions(node, Tag::Definition(SymbolKind::Function), name.map(Named::within).into_iter().collect());
        // A method overrides only one that takes as many arguments.
        if self.facts.facts.defs.get(def.0 as usize).is_some() {
            let params = self.facts.of_labelled(labels(node).map(|label| (label.name(), ExprId::ABSENT)));
            self.facts.def_mut(def).params = params;
        }
    }

    /// What is declared in an accessor or a closure is local.
    fn code_block(&mut self, node: Node<'t>) {
        let (outer, around) = (self.facts.at, self.around);
        self.facts.enter_block();
        self.around = Around { bindings: self.facts.at.scope, in_class_body: false, in_function: true, ..around };
        self.children(node);
        (self.facts.at, self.around) = (outer, around);
    }

    /// A name after a dot is a case. Any other that stands alone is taken to be bound.
    fn pattern(&mut self, node: Node<'t>) {
        let mut follows_dot = false;
        for part in node.tokens() {
            match part.kind() {
                "simple_identifier" if follows_dot => self.member_use(None, part),
                "simple_identifier" if !part.text().starts_with(char::is_uppercase) => {
                    self.locals.insert(part.name());
                }
                _ => self.node(part),
            }
            follows_dot = part.text() == ".";
        }
    }

    fn call(&mut self, call: Node<'t>) {
        // The grammar reads `a + f(x)` and `!f(x)` as calls of all that stands before the bracket.
        let last_operand = |operation: &Node<'t>| match operation.kind() {
            "prefix_expression" if member_name(*operation).is_none() => operation.field("target"),
            _ => operation.field("rhs"),
        };
        let Some(callee) = std::iter::successors(call.first(), last_operand).last() else { return };
        if callee.kind() == "simple_identifier" {
            let is_type = callee.text().starts_with(char::is_uppercase);
            self.mark(Tag::Call(if is_type { Callee::Constructor } else { Callee::Any }), callee);
        } else if let Some(word) = member_name(callee) {
            self.taken.insert(word.span().start);
            let member = self.member(callee.first(), word);
            let call = self.facts.call(member, &[]);
            self.facts.site(Role::Call, call, word);
        }
    }

    fn member_use(&mut self, target: Option<Node<'t>>, word: Node<'t>) {
        if self.taken.insert(word.span().start) {
            let member = self.member(target, word);
            self.facts.site(Role::Use(Via::Value), member, word);
        }
    }

    fn member(&mut self, target: Option<Node<'t>>, word: Node<'t>) -> ExprId {
        let receiver = match (target.map(Node::kind), self.around.class) {
            (Some("self_expression"), Some((class, _))) => self.facts.expr(Expr::This(class)),
            (Some("super_expression"), Some((class, _))) => self.facts.expr(Expr::Super(class)),
            // It may also be a case or a nested type, so it is looked for where nothing is bound.
            _ => {
                let (scope, namespace) = (self.empty_scope, Namespace::Value);
                return self.facts.expr(Expr::Name { scope, name: word.name(), namespace });
            }
        };
        let name = if word.text() == "init" { CONSTRUCTOR } else { word.name() };
        self.facts.member(receiver, name, Access::In(Namespace::Value))
    }
}

/// The name in `a.name` or `.name`.
fn member_name(node: Node<'_>) -> Option<Node<'_>> {
    let name = match node.kind() {
        "navigation_expression" => node.field("suffix")?.field("suffix"),
        "prefix_expression" if node.text().starts_with('.') => node.field("target"),
        _ => None,
    };
    name.filter(|name| name.kind() == "simple_identifier")
}

fn labels(function: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    let parameters = function.children().filter(|child| child.kind() == "parameter");
    parameters.filter_map(|parameter| parameter.child("simple_identifier"))
}

/// By the conventions of SwiftPM. In a project of Xcode, a target most often has a top folder of its name.
fn module_of(path: &str) -> &str {
    let folders: Vec<_> = paths::split(path).0.split('/').collect();
    let in_package = folders.array_windows().rfind(|[holder, _]| MODULE_HOLDERS.contains(holder));
    let module = in_package.map(|[_, module]| module).or(folders.first());
    module.copied().filter(|module| !module.is_empty()).unwrap_or("main")
}
