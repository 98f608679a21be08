//! Which nodes are symbols.
//!
//! Stored ids and hashes rest on this, so it goes by the tree alone, even where the grammar has misread a macro. What
//! the symbols mean is read afterwards.

use lodemap_model::facts::{DefId, DefKind};
use lodemap_model::{Flags, Language, Name, SymbolKind};
use rustc_hash::{FxHashMap, FxHashSet};

use super::declarators::Named;
use super::misreadings::{self, Meant};
use crate::toolkit::builder::Builder;
use crate::toolkit::comments::Comments;
use crate::toolkit::declarations::Item;
use crate::toolkit::outline::{Draft, Home};
use crate::toolkit::syntax::{Node, children_of};

/// GoogleTest's macros, which parse as functions without a type.
const NAMED_TESTS: [&str; 4] = ["TEST", "TEST_F", "TEST_P", "TYPED_TEST"];
/// Those of Catch2 and doctest, which parse as a call and a block.
const TITLED_TESTS: [&str; 5] = ["TEST_CASE", "TEST_CASE_METHOD", "TEST_CASE_FIXTURE", "SCENARIO", "SCENARIO_METHOD"];

#[derive(Clone, Copy, PartialEq, Eq)]
enum Form {
    Definition(SymbolKind),
    Prototype,
    Test,
}

struct Finder<'a> {
    facts: &'a mut Builder,
    found: FxHashMap<u32, DefId>,
    around: Around,
    comments: Comments,
    /// Where the next definition starts, if `template <…>` stands before its node.
    prefix: Option<u32>,
    /// The functions that the file defines, whose prototypes say nothing more.
    defined: FxHashSet<Name>,
}

#[derive(Clone, Copy, Default)]
struct Around {
    /// The innermost definition is a class.
    in_class_body: bool,
    in_function: bool,
    in_alias: bool,
    in_unnamed_namespace: bool,
}

/// Returns the symbols by where their names start.
pub(super) fn declare_all(root: Node<'_>, facts: &mut Builder) -> FxHashMap<u32, DefId> {
    let functions = root.descendants().filter(|node| node.kind() == "function_definition");
    let declarators = functions.filter(|&node| named_test(node).is_none()).filter_map(|node| node.field("declarator"));
    let mut finder = Finder {
        facts,
        found: FxHashMap::default(),
        around: Around::default(),
        comments: Comments::default(),
        prefix: None,
        defined: declarators.map(|declarator| Named::within(declarator).word.name()).collect(),
    };
    finder.children(root);
    finder.found
}

/// The suite and the name in `TEST(Suite, Name) {…}`.
pub(super) fn named_test(function: Node<'_>) -> Option<(Node<'_>, Node<'_>)> {
    let declarator = function.field("declarator").filter(|_| function.language() != Language::C)?;
    declarator.field("declarator").filter(|name| NAMED_TESTS.contains(&name.text()))?;
    let mut arguments = declarator.field("parameters")?.children();
    Some((arguments.next()?, arguments.next()?.field("type")?))
}

/// The title in `TEST_CASE("title") {…}`.
pub(super) fn titled_test<'t>(statement: Node<'t>, next: Option<Node<'t>>) -> Option<Node<'t>> {
    next.filter(|body| body.kind() == "compound_statement" && statement.kind() == "expression_statement")?;
    let call = statement.first()?;
    call.field("function").filter(|name| TITLED_TESTS.contains(&name.text()))?;
    let title = call.field("arguments")?.descendants().find(|part| part.kind() == "string_literal")?;
    Some(title).filter(|title| !title.unquoted_text().is_empty() && !title.text().contains('\n'))
}

fn defined_by(node: Node<'_>) -> Option<(Form, Vec<Node<'_>>)> {
    let declarators = || node.fields("declarator").collect();
    let named = |kind, needed| Some((Form::Definition(kind), vec![node.field(needed).and(node.field("name"))?]));
    match node.kind() {
        "function_definition" if let Some((_, name)) = named_test(node) => Some((Form::Test, vec![name])),
        "function_definition" => Some((Form::Definition(SymbolKind::Function), declarators())),
        "declaration" => prototypes(node).or_else(|| Some((Form::Definition(SymbolKind::Constant), declarators()))),
        "field_declaration" => prototypes(node).or_else(|| Some((Form::Definition(SymbolKind::Field), declarators()))),
        "class_specifier" => named(SymbolKind::Class, "body"),
        "struct_specifier" | "union_specifier" => named(SymbolKind::Struct, "body"),
        "enum_specifier" => named(SymbolKind::Enum, "body"),
        "enumerator" => named(SymbolKind::Variant, "name"),
        "type_definition" => Some((Form::Definition(SymbolKind::Type), declarators())),
        "alias_declaration" => named(SymbolKind::Type, "name"),
        "preproc_function_def" => named(SymbolKind::Macro, "name"),
        "preproc_def" => named(SymbolKind::Macro, "value"),
        _ => None,
    }
    .filter(|(_, names)| !names.is_empty())
}

/// The functions that a declaration names directly, or else those behind one pointer or reference.
fn prototypes(declaration: Node<'_>) -> Option<(Form, Vec<Node<'_>>)> {
    let is_c = declaration.language() == Language::C;
    let kinds: &[&str] = match declaration.kind() {
        "declaration" => &["identifier", "operator_name", "destructor_name"],
        _ if is_c => return None,
        _ => &["field_identifier", "operator_name"],
    };
    let names = |functions: &mut dyn Iterator<Item = _>| {
        let functions = functions.filter(|function: &Node<'_>| function.kind() == "function_declarator");
        let names = functions.filter_map(|function| function.field("declarator"));
        Some(names.filter(|name| kinds.contains(&name.kind())).collect::<Vec<_>>()).filter(|names| !names.is_empty())
    };
    let outer = declaration.fields("declarator");
    let wrappers = outer.clone().filter(|wrapper| !is_c || wrapper.kind() == "pointer_declarator");
    Some((Form::Prototype, names(&mut outer.clone()).or_else(|| names(&mut wrappers.flat_map(Node::children)))?))
}

impl Finder<'_> {
    fn children(&mut self, parent: Node<'_>) {
        let mut children = parent.tokens();
        while let Some(child) = children.next() {
            let is_code = |next: &Node<'_>| !next.is_comment();
            let may_be_test = !self.around.in_function && child.kind() == "expression_statement";
            let body = may_be_test.then(|| children.clone().find(is_code)).flatten();
            match titled_test(child, body).zip(body) {
                Some((title, body)) => {
                    self.test(child, title, body);
                    children.find(is_code);
                }
                None => self.node(child),
            }
        }
    }

    fn node(&mut self, node: Node<'_>) {
        if node.is_comment() {
            return self.comments.add(node);
        }
        if node.is_leaf() {
            if !node.text().trim().is_empty() {
                self.comments.pass_code(node);
            }
            return;
        }
        if let Some((form, names)) = defined_by(node) {
            return self.definitions(node, form, &names);
        }
        let around = self.around;
        let is_template = node.kind() == "template_declaration";
        self.prefix = self.prefix.or(is_template.then_some(node.span().start));
        self.around.in_unnamed_namespace |= node.kind() == "namespace_definition" && node.field("name").is_none();
        self.children(node);
        self.around = around;
        self.prefix.take_if(|start| is_template && *start == node.span().start);
    }

    /// Reads a node that defines some names. What lies in it belongs to the first.
    fn definitions(&mut self, node: Node<'_>, form: Form, names: &[Node<'_>]) {
        let start = self.prefix.take().unwrap_or(node.span().start);
        let item = Item { node, start, doc: self.comments.before(start, node.source()) };
        let (outer, around) = (self.facts.at, self.around);
        let defined: Vec<_> = names.iter().filter_map(|&name| self.define(item, form, Named::within(name))).collect();
        if let Some(&(def, kind)) = defined.first() {
            self.facts.enter(def);
            let in_function = kind.is_function() || kind == SymbolKind::Macro;
            if in_function || kind.is_type() {
                let in_alias = kind == SymbolKind::Type;
                self.around = Around { in_class_body: kind.is_type(), in_function, in_alias, ..around };
            }
        }
        self.children(node);
        (self.facts.at, self.around) = (outer, around);
        if !around.in_function && node.kind() != "type_definition" {
            node.fields("declarator").filter_map(|it| misreadings::meant(node, it)).for_each(|it| self.twin(item, it));
        }
    }

    /// Adds a misread declaration under its true name. Its symbol under the wrong one stays, as anchors may name that.
    fn twin(&mut self, item: Item<'_>, Meant { name, function, .. }: Meant<'_>) {
        let is_defined = item.node.kind() == "function_definition";
        let kind = match (function, self.around.in_class_body) {
            (Some(_), true) => SymbolKind::Method,
            (Some(_), false) => SymbolKind::Function,
            (None, true) => SymbolKind::Field,
            (None, false) => SymbolKind::Constant,
        };
        let form = if function.is_some() && !is_defined { Form::Prototype } else { Form::Definition(kind) };
        let def = self.facts.def(DefKind::Variable, name.name(), name.span());
        self.found.insert(name.span().start, def);
        let parameters = function.and_then(|function| function.field("parameters"));
        self.describe(def, kind, form, item, Named { word: name, owner: None, parameters }).is_transparent = true;
    }

    fn define(&mut self, item: Item<'_>, form: Form, named: Named<'_>) -> Option<(DefId, SymbolKind)> {
        let Around { in_class_body, in_function, in_alias, .. } = self.around;
        let (word, text) = (named.word.unquoted(), named.word.unquoted_text());
        let kind = match form {
            Form::Definition(kind) if kind != SymbolKind::Function => kind,
            _ if in_class_body || named.owner.is_some() => SymbolKind::Method,
            _ => SymbolKind::Function,
        };
        let is_local = in_function && (form == Form::Prototype || kind == SymbolKind::Constant);
        let is_repeated = form == Form::Prototype && !in_class_body && self.defined.contains(&Name::of(text));
        // In `typedef struct node {…} node_t`, both names are of one type.
        if text.is_empty() || text.contains('\n') || is_local || is_repeated || in_alias && kind.is_type() {
            return None;
        }
        let def = self.facts.def(DefKind::Variable, Name::of(text), word);
        self.found.insert(named.word.span().start, def);
        self.describe(def, kind, form, item, named);
        Some((def, kind))
    }

    fn describe(&mut self, def: DefId, kind: SymbolKind, form: Form, item: Item<'_>, named: Named<'_>) -> &mut Draft {
        let (node, word, text) = (item.node, named.word.unquoted(), named.word.unquoted_text());
        let ends_header = |part: &Node| part.role() == "body" || part.is_comment() && part.span().start > word.start;
        let body = node.tokens().find(ends_header).or_else(|| node.field("type")?.field("body"));
        let parameters = named.parameters.or(node.field("parameters"));
        let is_test = form == Form::Test
            || self.facts.at.in_test_code && node.kind() == "function_definition" && is_test(node, text, parameters);
        let symbol = self.facts.declare(def, kind, word, item, body);
        let words = symbol.signature.of(node.source()).split(|c: char| !c.is_alphanumeric() && c != '_');
        let is_static = words.take_while(|&word| word != text).any(|word| word == "static");
        let Around { in_class_body, in_function, in_unnamed_namespace, .. } = self.around;
        symbol.flags |= Flags::PUBLIC.when((in_class_body || !is_static) && !in_function && !in_unnamed_namespace)
            | Flags::RECEIVER.when(kind == SymbolKind::Method)
            | Flags::DECLARATION.when(form == Form::Prototype)
            | Flags::ENTRY_POINT.when(kind.is_function() && text == "main")
            | (Flags::TEST | Flags::TEST_CODE).when(is_test);
        let types = children_of(parameters).filter_map(|parameter| parameter.field("type"));
        let types: Vec<_> = types.map(|ty| ty.text().split_whitespace().collect::<String>()).collect();
        symbol.distinction = Some(types.join(",")).filter(|types| !types.is_empty());
        if let Some(owner) = named.owner {
            symbol.home = Home::Named(owner.text().to_owned());
        }
        symbol
    }

    fn test(&mut self, header: Node<'_>, title: Node<'_>, body: Node<'_>) {
        let start = header.span().start;
        let item = Item { node: header, start, doc: self.comments.before(start, header.source()) };
        let def = self.facts.def(DefKind::Variable, Name::of(title.unquoted_text()), title.span());
        self.found.insert(title.span().start, def);
        let symbol = self.facts.declare(def, SymbolKind::Function, title.unquoted(), item, None);
        symbol.extend_to(body.span().end);
        symbol.flags |= Flags::TEST | Flags::TEST_CODE;
        symbol.is_transparent = true;
        let outer = self.facts.enter(def);
        self.node(header);
        self.node(body);
        self.facts.at = outer;
    }
}

/// In a test file: a program's `main`, a plain function that is named as a test, or what a macro for tests makes.
fn is_test(function: Node<'_>, name: &str, parameters: Option<Node<'_>>) -> bool {
    let is_plain = children_of(parameters).next().is_none_or(|first| first.text() == "void");
    let start = function.text().split(|c: char| !c.is_alphanumeric() && c != '_').next().unwrap_or_default();
    let is_macro = !start.contains(char::is_lowercase) && start.split('_').any(|word| word == "TEST");
    name == "main" || is_plain && name.starts_with("test") || is_macro
}
