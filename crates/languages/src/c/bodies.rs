//! Statements.

use lodemap_model::facts::{Expr, ExprId};

use super::{Home, Reader};
use crate::toolkit::expressions::ReadExpr;
use crate::toolkit::syntax::Node;

impl<'t> Reader<'_, 't> {
    /// Reads anything that has no value.
    pub(super) fn statement(&mut self, node: Node<'t>) {
        match node.kind() {
            "compound_statement" | "for_statement" | "if_statement" | "while_statement" | "switch_statement" => {
                self.in_block(|this| this.items(node));
            }
            "for_range_loop" => self.in_block(|this| this.range_loop(node)),
            "catch_clause" => self.in_block(|this| {
                let params = this.parameters(node.field("parameters"));
                this.enter_parameters(&params);
                this.optional(node.field("body"));
            }),
            "return_statement" => {
                let value = self.optional(node.first());
                self.returned.push(value);
            }
            "field_initializer" => _ = self.member_initialiser(node),
            "goto_statement" | "attribute_specifier" | "ms_declspec_modifier" => {}
            _ => self.items(node),
        }
    }

    fn in_block(&mut self, read: impl FnOnce(&mut Self)) {
        self.scoped(|this| {
            // The types that a function declares share its one scope.
            if !matches!(std::mem::replace(&mut this.home, Home::Block), Home::Block) {
                this.facts.enter_block();
            }
            read(this);
        });
    }

    fn range_loop(&mut self, node: Node<'t>) {
        node.field("initializer").into_iter().for_each(|first| self.items(first));
        let range = self.optional(node.field("right"));
        let item = self.facts.expr(Expr::Item(range));
        let ty = self.type_of(node);
        let declared = self.declarator(node.field("declarator"), ty);
        declared.path.into_iter().for_each(|name| self.introduce(name, node, declared.ty, item));
        self.optional(node.field("body"));
    }

    /// `FOR_EACH(item, list) {…}`, which the grammar takes for a function.
    pub(super) fn loop_macro(&mut self, node: Node<'t>) -> Option<()> {
        let names = node.field("declarator")?.descendants().filter(|part| part.kind().ends_with("identifier"));
        names.filter(|name| name.is_leaf()).for_each(|name| _ = self.value_named(name));
        self.expecting(node.field("body"), ExprId::ABSENT);
        Some(())
    }
}
