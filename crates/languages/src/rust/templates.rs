//! What a use of a macro gives: the value of its template, with the arguments in the place of the metavariables.

use lodemap_model::facts::{Expr, ExprId, List};

use super::Reader;
use crate::toolkit::expressions::ReadExpr;
use crate::toolkit::syntax::Node;

/// One use copies at most this many expressions, however its macro nests others.
const MAX_COPIES: usize = 64;

/// A macro whose one rule takes a fixed list of expressions and types.
#[derive(Clone)]
pub(super) struct Template {
    pub(super) params: Vec<Metavariable>,
    pub(super) value: ExprId,
}

#[derive(Clone, Copy)]
pub(super) struct Metavariable {
    /// An unknown value that stands for nothing else.
    placeholder: ExprId,
    is_type: bool,
}

/// One use of a template.
struct Expansion {
    /// Each placeholder with its argument.
    arguments: Vec<(ExprId, ExprId)>,
    copies_left: usize,
}

impl Reader<'_, '_> {
    /// Brings the metavariables of a rule into scope. `None` unless its matcher is a plain list of them.
    pub(super) fn metavariables(&mut self, rule: Node<'_>) -> Option<Vec<Metavariable>> {
        let matcher = rule.field("left")?;
        let text = matcher.text();
        let count = text.get(1..text.len().checked_sub(1)?)?.split(',').filter(|part| !part.trim().is_empty()).count();
        if matcher.children().count() != count {
            return None;
        }
        let mut params = Vec::new();
        for binding in matcher.children() {
            let name = binding.field("name")?.name();
            let is_type = binding.field("type")?.text() == "ty";
            let placeholder = ExprId(self.facts.facts.exprs.len() as u32);
            self.facts.facts.exprs.push(Expr::Unknown);
            let scope = if is_type { &mut self.generics } else { &mut self.locals };
            scope.set(name, placeholder);
            params.push(Metavariable { placeholder, is_type });
        }
        Some(params)
    }

    /// Reads the arguments of a use, and returns its value.
    pub(super) fn expand(&mut self, template: &Template, list: Node<'_>) -> ExprId {
        let mut arguments = Vec::new();
        for (index, argument) in list.children().filter(|child| child.kind() != "attribute_item").enumerate() {
            let param = template.params.get(index);
            let is_path = matches!(argument.kind(), "identifier" | "scoped_identifier" | "metavariable");
            let value = if is_path && param.is_some_and(|param| param.is_type) {
                let instance = self.ty(argument);
                self.facts.expr(Expr::TypeOf(instance))
            } else {
                self.expr(argument)
            };
            arguments.extend(param.map(|param| (param.placeholder, value)));
        }
        let value = self.copy(template.value, &mut Expansion { arguments, copies_left: MAX_COPIES });
        let value = self.facts.inferred(value);
        // The template's names were looked up where it stands, and not where it is used.
        self.facts.expr(Expr::Unchecked(value))
    }

    /// An expression of another kind than these stays as it is, with its metavariables unknown.
    fn copy(&mut self, id: ExprId, expansion: &mut Expansion) -> ExprId {
        if let Some(&(_, argument)) = expansion.arguments.iter().find(|(placeholder, _)| *placeholder == id) {
            return argument;
        }
        let is_older = expansion.arguments.first().is_none_or(|&(placeholder, _)| id < placeholder);
        if is_older || expansion.copies_left == 0 {
            return id;
        }
        expansion.copies_left -= 1;
        let mut copy = self.facts.facts.expr(id);
        let (operand, list) = match &mut copy {
            Expr::Call { callee: operand, args }
            | Expr::Applied { path: operand, args }
            | Expr::Instance { path: operand, args } => (Some(operand), Some(args)),
            Expr::Member { base: operand, .. }
            | Expr::Associated { base: operand, .. }
            | Expr::Labelled { value: operand, .. }
            | Expr::Matched { value: operand, .. }
            | Expr::Part { value: operand, .. }
            | Expr::Deref(operand)
            | Expr::Inferred(operand)
            | Expr::Ref(operand)
            | Expr::TypeOf(operand)
            | Expr::Unchecked(operand) => (Some(operand), None),
            Expr::Standard { args: list, .. } | Expr::Tuple(list) | Expr::Union(list) => (None, Some(list)),
            _ => return id,
        };
        if let Some(operand) = operand {
            *operand = self.copy(*operand, expansion);
        }
        if let Some(list) = list {
            *list = self.copy_all(*list, expansion);
        }
        self.facts.expr(copy)
    }

    fn copy_all(&mut self, list: List, expansion: &mut Expansion) -> List {
        if list.len as usize > expansion.copies_left {
            return list;
        }
        let items = self.facts.facts.list(list).to_vec();
        let copies: Vec<_> = items.into_iter().map(|item| self.copy(item, expansion)).collect();
        self.facts.list(&copies)
    }
}
