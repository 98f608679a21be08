//! Conditions, and what they show of the variables that they test.

use lodemap_model::Name;
use lodemap_model::facts::{Expr, ExprId};

use super::{Reader, property_of};
use crate::toolkit::expressions::ReadExpr;
use crate::toolkit::syntax::Node;

type Narrowings = Vec<(Name, ExprId)>;

/// A longer chain of tests narrows no more variables, so that reading it stays linear.
const MAX_NARROWINGS: usize = 16;

#[derive(Default)]
pub(super) struct Test {
    pub(super) value: ExprId,
    pub(super) when_true: Narrowings,
    when_false: Narrowings,
}

impl Reader<'_> {
    pub(super) fn assuming<T>(&mut self, known: &Narrowings, read: impl FnOnce(&mut Self) -> T) -> T {
        self.scoped(|this| {
            known.iter().for_each(|&(name, value)| this.locals.set(name, value));
            read(this)
        })
    }

    pub(super) fn branches(&mut self, node: Node<'_>) -> Option<()> {
        let test = self.condition(node.field("condition")?);
        self.assuming(&test.when_true, |this| this.optional(node.field("consequence")));
        self.assuming(&test.when_false, |this| this.optional(node.field("alternative")));
        if leaves(node.field("consequence")?) {
            test.when_false.iter().for_each(|&(name, value)| self.locals.set(name, value));
        }
        Some(())
    }

    pub(super) fn choice(&mut self, node: Node<'_>, expected: ExprId) -> Option<ExprId> {
        let test = self.condition(node.field("condition")?);
        let branches = [(&test.when_true, "consequence"), (&test.when_false, "alternative")];
        let branches =
            branches.map(|(known, branch)| self.assuming(known, |this| this.expecting(node.field(branch), expected)));
        Some(self.facts.union(&branches))
    }

    pub(super) fn condition(&mut self, node: Node<'_>) -> Test {
        self.condition_expecting(node, ExprId::ABSENT)
    }

    pub(super) fn condition_expecting(&mut self, node: Node<'_>, expected: ExprId) -> Test {
        let test = match node.kind() {
            "parenthesized_expression" => node.first().map(|inner| self.condition_expecting(inner, expected)),
            "binary_expression" => self.binary(node, expected),
            "unary_expression" => node.field("argument").map(|operand| {
                let Test { when_true, when_false, .. } = self.condition(operand);
                match node.field("operator").map(Node::kind) {
                    Some("!") => {
                        Test { value: self.primitive("boolean"), when_true: when_false, when_false: when_true }
                    }
                    _ => Test { value: self.facts.standard("String", &[]), ..Test::default() },
                }
            }),
            _ => {
                let value = self.expecting(Some(node), expected);
                Some(Test { value, ..guarded(node).and_then(|guard| self.narrowing(guard, value)).unwrap_or_default() })
            }
        };
        test.unwrap_or_default()
    }

    fn binary(&mut self, node: Node<'_>, expected: ExprId) -> Option<Test> {
        let written = node.field("left")?;
        let right = node.field("right")?;
        let left = self.condition_expecting(written, expected);
        let both =
            |first: Narrowings, second: Narrowings| first.into_iter().chain(second).take(MAX_NARROWINGS).collect();
        Some(match node.field("operator")?.kind() {
            "&&" => {
                let right = self.assuming(&left.when_true, |this| this.condition_expecting(right, expected));
                Test { value: right.value, when_true: both(left.when_true, right.when_true), ..Test::default() }
            }
            "||" | "??" => {
                let right = self.assuming(&left.when_false, |this| this.condition_expecting(right, expected));
                let value = self.facts.union(&[left.value, right.value]);
                Test { value, when_false: both(left.when_false, right.when_false), ..Test::default() }
            }
            operator => {
                let right = self.expr(right);
                let text = self.primitive("string");
                let is_text = |value| self.facts.facts.expr(value) == self.facts.facts.expr(text);
                let ty = match operator {
                    "+" if is_text(left.value) || is_text(right) => text,
                    "-" | "*" | "/" | "%" => self.primitive("number"),
                    "==" | "===" | "!=" | "!==" | "<" | "<=" | ">" | ">=" | "in" | "instanceof" => {
                        self.primitive("boolean")
                    }
                    _ => self.facts.standard("String", &[]),
                };
                let value = if operator == "+" { self.facts.joined(ty, &[left.value, right]) } else { ty };
                let test = if operator == "instanceof" { self.narrowing(written, right) } else { None };
                Test { value, ..test.unwrap_or_default() }
            }
        })
    }

    fn narrowing(&mut self, variable: Node<'_>, class: ExprId) -> Option<Test> {
        let value = self.locals.get(variable.name()).filter(|_| variable.kind() == "identifier")?;
        let [when_true, when_false] =
            [true, false].map(|holds| vec![(variable.name(), self.facts.expr(Expr::Narrowed { value, class, holds }))]);
        Some(Test { value, when_true, when_false })
    }
}

/// The argument of a call that by its name may be a type guard.
fn guarded(call: Node<'_>) -> Option<Node<'_>> {
    let function = call.field("function")?;
    let name = property_of(function).map_or(function, |(_, name)| name).text();
    call.field("arguments")?.first().filter(|_| name.starts_with("is") || name.starts_with("has"))
}

fn leaves(statement: Node<'_>) -> bool {
    match statement.kind() {
        "statement_block" => statement.children().last().is_some_and(leaves),
        kind => matches!(kind, "return_statement" | "throw_statement" | "continue_statement" | "break_statement"),
    }
}
