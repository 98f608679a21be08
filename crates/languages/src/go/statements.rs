//! Statements: the variables that they declare, and the blocks in which those end.

use lodemap_model::Name;
use lodemap_model::facts::{Demand, Expr, ExprId, Values};

use super::Reader;
use crate::toolkit::declarations::Item;
use crate::toolkit::expressions::ReadExpr;
use crate::toolkit::syntax::{Node, children_of};

impl<'t> Reader<'_, 't> {
    /// Reads anything that has no value.
    pub(super) fn statement(&mut self, node: Node<'t>) {
        match node.kind() {
            "short_var_declaration" | "receive_statement" if node.child(":=").is_some() => {
                let names: Vec<_> = children_of(node.field("left")).collect();
                let values = self.assigned(node.field("right"), names.len());
                self.introduce(&names, &values);
            }
            "var_spec" | "const_spec" => {
                let names: Vec<_> = node.fields("name").collect();
                let values = self.assigned(node.field("value"), names.len());
                match node.field("type").map(|written| self.ty(written)) {
                    Some(declared) => {
                        for (&name, &value) in names.iter().zip(&values) {
                            self.facts.claim_fit(declared, value, name);
                            self.locals.set(name.name(), self.facts.typed(declared, value));
                        }
                    }
                    None => self.introduce(&names, &values),
                }
            }
            "assignment_statement" if node.child("=").is_some() => {
                let targets: Vec<_> = children_of(node.field("left"))
                    .map(|target| if target.text() == "_" { ExprId::ABSENT } else { self.expr(target) })
                    .collect();
                let values = self.assigned(node.field("right"), targets.len());
                for (written, (target, value)) in children_of(node.field("left")).zip(targets.into_iter().zip(values)) {
                    self.facts.claim_fit(target, value, node);
                    if self.locals.get(written.name()) == Some(target) {
                        self.locals.refine(written.name(), self.facts.typed(target, value));
                    }
                }
            }
            "return_statement" if let Some(list) = node.first() => self.returned(list),
            "expression_statement" | "defer_statement" | "go_statement" => {
                node.children().for_each(|call| _ = self.values(call))
            }
            "range_clause" if node.child(":=").is_some() => {
                let range = self.optional(node.field("right"));
                let values = ["_key", "_at"].map(|method| self.facts.protocol(range, method));
                self.introduce(&children_of(node.field("left")).collect::<Vec<_>>(), &values);
            }
            "type_spec" | "type_alias" => _ = self.type_definition(Item::bare(node)),
            "type_switch_statement" => self.type_switch(node),
            "block"
            | "if_statement"
            | "for_statement"
            | "expression_switch_statement"
            | "expression_case"
            | "default_case"
            | "communication_case" => {
                let start = self.locals.mark();
                node.children().for_each(|child| _ = self.expr(child));
                self.locals.undo(start);
            }
            _ => node.children().for_each(|child| _ = self.expr(child)),
        }
    }

    /// Reads the body of a function that returns the type `result`, and gives what it returns. The caller closes it.
    pub(super) fn body(&mut self, function: Node<'t>, result: ExprId) -> ExprId {
        self.facts.open_body();
        for role in ["receiver", "parameters"] {
            for parameter in children_of(function.field(role)) {
                if parameter.field("name").is_none() && role == "parameters" {
                    self.facts.parameter(Name::of("_"), ExprId::ABSENT, ExprId::ABSENT);
                }
                for name in parameter.fields("name").map(Node::name) {
                    let label = if role == "receiver" { Values::RECEIVER } else { name };
                    let declared = self.locals.get(name).unwrap_or_default();
                    self.locals.set(name, self.facts.parameter(label, declared, ExprId::ABSENT));
                }
            }
        }
        let outer = (std::mem::replace(&mut self.result, result), std::mem::take(&mut self.returned));
        self.optional(function.field("body"));
        let returned = self.facts.union(&self.returned);
        (self.result, self.returned) = outer;
        returned
    }

    fn returned(&mut self, list: Node<'t>) {
        let wanted = match self.facts.facts.expr(self.result) {
            Expr::Tuple(parts) => self.facts.facts.list(parts).to_vec(),
            _ => vec![self.result],
        };
        let count = list.children().count();
        let is_one_call = count == 1 && list.child("call_expression").is_some();
        if !is_one_call && count != wanted.len() {
            let value = self.facts.of_list(&wanted, Expr::Tuple);
            self.facts.claim(Demand::Parts { value, count: count as u32 }, list);
        }
        let values = self.assigned(Some(list), wanted.len());
        self.returned.extend(values.first());
        wanted.into_iter().zip(values).for_each(|(wanted, value)| self.facts.claim_fit(wanted, value, list));
    }

    /// What each of `count` variables gets from the right side of an assignment.
    pub(super) fn assigned(&mut self, right: Option<Node<'t>>, count: usize) -> Vec<ExprId> {
        let nodes: Vec<_> = match right {
            Some(list) if list.kind() == "expression_list" => list.children().collect(),
            single => single.into_iter().collect(),
        };
        let mut values: Vec<_> = match nodes[..] {
            [only] => vec![self.values(only)],
            _ => nodes.iter().map(|&node| self.expr(node)).collect(),
        };
        if let ([call], &[value]) = (&nodes[..], &values[..])
            && call.kind() == "call_expression"
        {
            self.facts.claim(Demand::Parts { value, count: count as u32 }, *call);
            if count > 1 {
                values = (0..count as u32).map(|index| self.facts.expr(Expr::Part { value, index })).collect();
            }
        }
        values.resize(count, ExprId::ABSENT);
        values
    }

    fn introduce(&mut self, names: &[Node<'_>], values: &[ExprId]) {
        for (name, &value) in names.iter().zip(values) {
            let value = self.facts.inferred(value);
            self.locals.set(name.name(), value);
        }
    }

    fn type_switch(&mut self, node: Node<'t>) {
        let start = self.locals.mark();
        self.optional(node.field("initializer"));
        let value = self.optional(node.field("value"));
        for case in node.children().filter(|child| child.kind().ends_with("_case")) {
            let types: Vec<_> =
                case.fields("type").filter(|written| written.text() != "nil").map(|written| self.ty(written)).collect();
            let inside = self.locals.mark();
            if let Some(alias) = children_of(node.field("alias")).next() {
                self.locals.set(alias.name(), if let [only] = types[..] { only } else { value });
            }
            self.optional(case.child("statement_list"));
            self.locals.undo(inside);
        }
        self.locals.undo(start);
    }
}
