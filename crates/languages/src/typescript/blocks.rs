//! Blocks and statements.

use lodemap_model::SymbolKind;
use lodemap_model::facts::{Expr, ExprId, Namespace};

use super::Reader;
use super::variables::{Place, pattern_names};
use crate::toolkit::declarations::Item;
use crate::toolkit::expressions::ReadExpr;
use crate::toolkit::syntax::Node;

/// A statement or a member, with what is written around it and belongs to it.
#[derive(Clone)]
pub(super) struct Declaration<'t> {
    /// The whole, with `export` and `declare`.
    pub(super) item: Item<'t>,
    pub(super) node: Node<'t>,
    pub(super) decorators: Vec<Node<'t>>,
    /// The signatures before it that have its name.
    pub(super) overloads: Vec<Node<'t>>,
}

impl<'t> Declaration<'t> {
    pub(super) fn of(item: Item<'t>) -> Declaration<'t> {
        let inner = |node: &Node<'t>| match node.kind() {
            "export_statement" => node.field("declaration"),
            "ambient_declaration" => node.first(),
            "expression_statement" => node.first().filter(|inner| inner.kind() == "internal_module"),
            _ => None,
        };
        let layers = std::iter::successors(Some(item.node), inner);
        let decorators = layers.clone().flat_map(|layer| layer.fields("decorator")).collect();
        Declaration { item, node: layers.last().unwrap_or(item.node), decorators, overloads: Vec::new() }
    }

    pub(super) fn all_in(parent: Node<'t>) -> Vec<Declaration<'t>> {
        let mut all: Vec<Declaration<'t>> = Vec::new();
        for mut next in Item::all_in(parent).into_iter().map(Declaration::of) {
            if let Some(mut last) = all.pop_if(|last| last.node.kind() == "decorator" || last.is_overload_of(&next)) {
                if last.node.kind() == "decorator" { &mut last.decorators } else { &mut last.overloads }
                    .push(last.node);
                last.decorators.append(&mut next.decorators);
                next = Declaration { item: Item { node: next.item.node, ..last.item }, node: next.node, ..last };
            }
            all.push(next);
        }
        all
    }

    pub(super) fn is_exported(&self) -> bool {
        self.item.node.kind() == "export_statement"
    }

    fn is_overload_of(&self, next: &Declaration<'t>) -> bool {
        let identity = |node: Node<'t>| {
            (
                node.field("name").map(Node::text),
                ["static", "get", "set"].map(|modifier| node.child(modifier).is_some()),
            )
        };
        let is_signature = matches!(
            self.node.kind(),
            "function_signature" | "method_signature" | "abstract_method_signature" | "call_signature"
        );
        let is_function = |node: Node<'_>| node.field("parameters").is_some() && node.kind() != "construct_signature";
        is_signature && is_function(next.node) && identity(self.node) == identity(next.node)
    }
}

impl Reader<'_> {
    pub(super) fn module_body(&mut self, body: Node<'_>) {
        body.children()
            .filter(|statement| !matches!(statement.kind(), "variable_declaration" | "export_statement"))
            .for_each(|statement| self.hoist_vars(statement));
        for declaration in Declaration::all_in(body) {
            match declaration.node.kind() {
                "import_statement" | "import_alias" => _ = self.import(declaration.node),
                "export_statement" => _ = self.export(&declaration),
                "lexical_declaration" | "variable_declaration" => self.variables(&declaration, true),
                "expression_statement" if self.definition_by_assignment(&declaration).is_some() => {}
                "ERROR" => self.module_body(declaration.node),
                _ => self.declaration(&declaration),
            }
        }
    }

    /// Reads statements in the current block.
    pub(super) fn statements(&mut self, block: Node<'_>) {
        let declarations = Declaration::all_in(block);
        self.hoist(&declarations);
        declarations.iter().for_each(|declaration| self.declaration(declaration));
    }

    /// What a block declares hides outer names in all of it, also in the closures above the declaration.
    fn hoist(&mut self, declarations: &[Declaration<'_>]) {
        let mut defined = Vec::new();
        let mut variables = Vec::new();
        for node in declarations.iter().map(|declaration| declaration.node) {
            defined.extend(node.definition());
            for declarator in node.children().filter(|child| child.kind() == "variable_declarator") {
                match self.defined_by(declarator) {
                    Some((name, _)) => defined.push((SymbolKind::Function, name)),
                    None if node.kind() == "lexical_declaration" => {
                        pattern_names(declarator.field("name"), &mut variables)
                    }
                    None => {}
                }
            }
        }
        variables.into_iter().for_each(|name| self.introduce(name.name(), ExprId::ABSENT, ExprId::ABSENT));
        if !defined.is_empty() {
            self.facts.enter_block();
        }
        for (_, name) in
            defined.into_iter().filter(|(kind, _)| !matches!(kind, SymbolKind::Interface | SymbolKind::Type))
        {
            let value = self.facts.named(name.name(), Namespace::Value);
            self.introduce(name.name(), value, ExprId::ABSENT);
        }
    }

    /// A `var` belongs to its whole function.
    pub(super) fn hoist_vars(&mut self, node: Node<'_>) {
        match node.kind() {
            "variable_declaration" => {
                let mut names = Vec::new();
                node.children().for_each(|declarator| pattern_names(declarator.field("name"), &mut names));
                names.into_iter().for_each(|name| self.introduce(name.name(), ExprId::ABSENT, ExprId::ABSENT));
            }
            "expression_statement" | "return_statement" => {}
            kind if kind.contains("statement") || kind.starts_with("switch") || kind.ends_with("_clause") => {
                node.children().for_each(|child| self.hoist_vars(child));
            }
            _ => {}
        }
    }

    fn declaration(&mut self, declaration: &Declaration<'_>) {
        let node = declaration.node;
        let (def, namespaces): (_, &[_]) = match node.definition() {
            Some((SymbolKind::Function, name)) => (self.function(declaration, node, name), &super::BOTH[..1]),
            Some((SymbolKind::Class, name)) => (self.class(declaration, node, name), &super::BOTH),
            Some((SymbolKind::Enum, name)) => (self.enumeration(declaration, name), &super::BOTH),
            Some((SymbolKind::Module, name)) => (self.namespace(declaration, name), &super::BOTH),
            Some((kind, name)) => (self.named_type(declaration, kind, name), &super::BOTH[1..]),
            None if matches!(node.kind(), "lexical_declaration" | "variable_declaration") => {
                return self.variables(declaration, false);
            }
            None => return self.statement(node).unwrap_or_default(),
        };
        self.bind_declared(declaration, def, namespaces);
    }

    pub(super) fn statement(&mut self, node: Node<'_>) -> Option<()> {
        match node.kind() {
            "statement_block" | "switch_case" | "switch_default" | "for_statement" | "ERROR" => {
                self.scoped(|this| this.statements(node))
            }
            "switch_statement" => {
                self.claim_exhaustive(node);
                node.children().for_each(|child| _ = self.expr(child));
            }
            "if_statement" => self.branches(node)?,
            "while_statement" => {
                let test = self.condition(node.field("condition")?);
                self.assuming(&test.when_true, |this| this.optional(node.field("body")));
            }
            "for_in_statement" => self.scoped(|this| this.iteration(node))?,
            "catch_clause" => self.scoped(|this| {
                this.pattern(node.field("parameter"), ExprId::ABSENT, Place::Local);
                this.optional(node.field("body"));
            }),
            "return_statement" => {
                let value = self.expecting(Some(node.first()?), self.frame.result);
                let is_async = matches!(self.facts.facts.expr(self.frame.result), Expr::Unwrapped { .. });
                let settled = if is_async { self.awaited(value) } else { value };
                self.facts.claim_fit(self.frame.result, settled, node);
                self.frame.returned.push(value);
            }
            "expression_statement" => {
                node.children().for_each(|child| _ = self.expr(child));
                self.bare_import(node.first()?);
            }
            _ => node.children().for_each(|child| _ = self.expr(child)),
        }
        Some(())
    }

    fn iteration(&mut self, node: Node<'_>) -> Option<()> {
        let source = self.optional(node.field("right"));
        let mut item = match node.field("operator")?.kind() {
            "of" => {
                self.claim_settled(source, node);
                self.facts.expr(Expr::Item(source))
            }
            _ => self.facts.standard("String", &[]),
        };
        if node.child("await").is_some() {
            item = self.awaited(item);
        }
        self.pattern(node.field("left"), item, Place::Local);
        self.optional(node.field("body"));
        Some(())
    }
}
