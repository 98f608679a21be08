//! Macros. They are not expanded: their arguments and templates are parsed again as the code that they nearly are.

use lodemap_model::facts::{DefId, DefKind, Expr, ExprId, List, Modifiers, Namespace, Receiver, Role};
use lodemap_model::{Flags, SymbolKind, Via};

use super::attributes::Attributes;
use super::formats::takes_format;
use super::fragment::Fragment;
use super::items::{Container, Item};
use super::templates::Template;
use super::{Reader, is_capitalised};
use crate::toolkit::expressions::ReadExpr;
use crate::toolkit::syntax::{Node, Syntax};

/// Each level of nesting parses its text once more.
const MAX_MACRO_DEPTH: usize = 8;

/// Macros whose arguments are text, not code that runs here.
const QUOTING: [&str; 9] =
    ["quote", "quote_spanned", "parse_quote", "stringify", "cfg", "concat", "env", "compile_error", "asm"];

/// Macros that define no name but those that their arguments spell.
const SPELLING: [&str; 6] = ["bitflags", "compile_error", "lazy_static", "pin_project", "task_local", "thread_local"];

impl<'s> Reader<'_, 's> {
    pub(super) fn macro_definition(&mut self, item: Item<'_, '_>) {
        self.macros.insert(item.name.name(), item.node.text().contains("test]"));
        let def = self.define(item, DefKind::Macro, &[], Flags::NONE);
        if self.in_template {
            return;
        }
        self.facts.publish(Namespace::Macro, item.name.name(), def);
        if unwraps(item.node) {
            self.declare_unwrapping(def, item.name);
        }
        self.facts.def_mut(def).value = self.exclusion_by_macro(item.node);
        self.in_template = true;
        self.templates.remove(&item.name.name());
        let rules = item.node.children().filter(|rule| rule.field("right").is_some());
        let templates: Vec<_> = rules.map(|rule| self.rule(rule)).collect();
        if let [Some(only)] = &templates[..]
            && self.facts.facts.def(def).declared == ExprId::ABSENT
        {
            self.templates.insert(item.name.name(), only.clone());
        }
        self.in_template = false;
    }

    /// Reads one rule of a macro, and returns its template if that gives a value.
    fn rule(&mut self, rule: Node<'_>) -> Option<Template> {
        let fragment = Fragment::template(rule.field("right")?);
        let locals = self.locals.mark();
        let generics = self.generics.mark();
        let params = self.metavariables(rule);
        let value = self.within(&fragment, |this, body| this.expr(sole_block(body).unwrap_or(body)));
        self.locals.undo(locals);
        self.generics.undo(generics);
        let value = value.filter(|&value| !matches!(self.facts.facts.expr(value), Expr::Unknown | Expr::Nothing))?;
        Some(Template { params: params?, value })
    }

    /// Gives a macro the signature `fn<T>(T) -> T::Success`.
    fn declare_unwrapping(&mut self, def: DefId, name: Node<'_>) {
        let param = self.facts.def(DefKind::TypeParam, name.name(), name.span());
        let path = self.facts.expr(Expr::Def(param));
        let value = self.facts.expr(Expr::Instance { path, args: List::default() });
        let labelled = self.facts.expr(Expr::Labelled { label: name.name(), value });
        self.facts.def_mut(def).params = self.facts.list(&[labelled]);
        self.facts.def_mut(def).declared = self.associated(value, "Success");
    }

    pub(super) fn item_macro<'t>(&mut self, node: Node<'t>, attributes: &Attributes<'t>, container: &Container) {
        let (Some(name), Some(tree)) = (macro_name(node), node.child("token_tree")) else { return };
        if let Some(test) = self.test_name(name, tree) {
            let item = Item { node, name: test, kind: SymbolKind::Function, attributes, container };
            self.define(item, DefKind::Function(Receiver::None), &[], Flags::TEST | Flags::TEST_CODE);
            self.expression_macro(node);
            return;
        }
        let used = self.macro_use(node);
        let first_binding = self.facts.facts.bindings.len();
        if container.is_associated || !(name.text().starts_with("cfg") || SPELLING.contains(&name.text())) {
            self.facts.modify(self.facts.facts.scope(container.scope).owner, Modifiers::OPEN | Modifiers::ALTERED);
        }
        let mut container = container.clone();
        let is_condition = name.text().starts_with("cfg") && name.text() != "cfg_if";
        if is_condition {
            container.distinction = Some(name.text().to_owned());
        }
        if !QUOTING.contains(&name.text()) {
            let outer = self.in_rewriting_macro;
            self.in_rewriting_macro |= !name.text().starts_with("cfg");
            self.within(&Fragment::arguments(name, tree), |this, body| {
                this.item(body, &Attributes::default(), &container)
            });
            self.in_rewriting_macro = outer;
        }
        if is_condition {
            self.impose(used, first_binding);
        }
    }

    /// The name of the test that a call such as `check!(name, input, expected)` writes.
    fn test_name<'t>(&self, name: Node<'_>, tree: Node<'t>) -> Option<Node<'t>> {
        let mut tokens = tree.tokens().filter(|token| !token.is_comment()).skip(1);
        let first = tokens.next().filter(|first| first.kind() == "identifier" && !is_capitalised(*first))?;
        let is_argument = tokens.next().is_some_and(|next| matches!(next.text(), "," | ":" | ";" | "=>" | ")"));
        let writes_test = self.macros.get(&name.name()).copied().unwrap_or(self.facts.at.in_test_code);
        (writes_test && is_argument && !self.in_template).then_some(first)
    }

    pub(super) fn expression_macro(&mut self, node: Node<'_>) -> Option<ExprId> {
        let name = macro_name(node)?;
        let tree = node.child("token_tree")?;
        let expansion = self.macro_use(node);
        let is_quoting = QUOTING.contains(&name.text());
        if !is_quoting && tree.text().contains('{') {
            self.format_string(name, tree);
        }
        if let Some(template) = self.templates.get(&name.name()).filter(|_| !takes_format(name)).cloned()
            && node.field("macro").is_some_and(|path| path.kind() == "identifier")
        {
            return self.within(&Fragment::arguments(name, tree), |this, body| match body.kind() {
                "array_expression" => Some(this.expand(&template, body)),
                _ => {
                    this.expr(body);
                    None
                }
            })?;
        }
        let has_code = !is_quoting && tree.descendants().any(|token| matches!(token.kind(), "identifier" | "self"));
        let mut passed = Vec::new();
        let read = |this: &mut Self, body: Node<'_>| match body.kind() {
            "array_expression" if takes_format(name) => {
                // The left of `name = value` is a label, and no use.
                let is_labelled = |argument: &Node<'_>| argument.kind() == "assignment_expression";
                for argument in body.children() {
                    let written = if is_labelled(&argument) { argument.field("right") } else { Some(argument) };
                    passed.push(this.optional(written));
                }
                None
            }
            "array_expression" => this.operands(body).first().copied(),
            _ => Some(this.expr(body)),
        };
        let first = has_code.then(|| self.within(&Fragment::arguments(name, tree), read)).flatten().flatten();
        Some(match name.text() {
            "vec" => self.facts.standard("Vec", first.as_slice()),
            "format" => self.formatted(tree, passed.get(1..).unwrap_or_default()),
            "write" | "writeln" => self.facts.standard("Result", &[]),
            "matches" | "cfg" => self.facts.standard("bool", &[]),
            "concat" | "stringify" | "env" | "include_str" => self.facts.standard("str", &[]),
            "panic" | "unreachable" | "todo" | "unimplemented" | "bail" => self.facts.expr(Expr::Nothing),
            "ready" => self.associated(first?, "Ready"),
            "try" => self.associated(first?, "Success"),
            "pin" => self.facts.standard("Pin", &[first?]),
            "dbg" => first?,
            _ => self.facts.call(expansion, first.as_slice()),
        })
    }

    fn macro_use(&mut self, invocation: Node<'_>) -> ExprId {
        invocation.field("macro").map_or(ExprId::ABSENT, |path| {
            let (used, name) = self.path(path, Namespace::Macro);
            self.site(Role::Implicit(Via::Macro), used, name);
            used
        })
    }

    /// Parses a fragment, and reads the block or array that it is, or what could be recovered of it.
    fn within<T>(&mut self, fragment: &Fragment, read: impl FnOnce(&mut Self, Node<'_>) -> T) -> Option<T> {
        if self.macro_depth == MAX_MACRO_DEPTH {
            return None;
        }
        let syntax: Syntax<'s> = self.parser.parse_fragment(&fragment.text, fragment.offset)?;
        let root = syntax.root();
        let whole = root.first().filter(|statement| statement.kind() == "expression_statement").and_then(Node::first);
        let whole = whole.filter(|_| root.children().count() == 1);
        self.macro_depth += 1;
        let result = read(self, whole.unwrap_or(root));
        self.macro_depth -= 1;
        Some(result)
    }
}

/// Whether a macro is a hand-written `?`: a `match` of its argument with the arm `Ok(x) => x` or `Some(x) => x`.
fn unwraps(definition: Node<'_>) -> bool {
    let tokens: Vec<_> = definition.descendants().filter(|token| token.is_leaf()).map(Node::text).collect();
    let has = |test: fn(&[&str]) -> bool, length| tokens.windows(length).any(test);
    has(|words| words[0] == "match" && words[1].starts_with('$'), 2)
        && has(|words| matches!(words, ["Ok" | "Some", "(", bound, ")", "=>", result, ","] if bound == result), 7)
}

/// The grammar takes the semicolon after a block for a statement of its own.
fn sole_block(fragment: Node<'_>) -> Option<Node<'_>> {
    let [statement, end] = fragment.children().collect::<Vec<_>>()[..] else { return None };
    statement.child("block").filter(|_| statement.kind() == "expression_statement" && end.kind() == "empty_statement")
}

fn macro_name(invocation: Node<'_>) -> Option<Node<'_>> {
    let path = invocation.field("macro")?;
    Some(path.field("name").unwrap_or(path))
}
