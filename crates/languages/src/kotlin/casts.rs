//! Smart casts: what `is`, `as` and the functions that assert them show of a variable or a property.

use lodemap_model::Name;
use lodemap_model::facts::{Expr, ExprId};

use super::Reader;
use super::types::written_type;
use crate::toolkit::syntax::{Node, children_of};

/// A longer expression is no variable and no property.
const MAX_SUBJECT_BYTES: usize = 80;
/// How deep in a condition a test is looked for, which keeps a long chain of `&&` linear.
const MAX_DEPTH: usize = 12;

impl Reader<'_> {
    /// The value of `node`, with what has been shown of it.
    pub(super) fn as_cast(&mut self, node: Node<'_>, value: ExprId) -> ExprId {
        let shown = key(node).filter(|_| !self.casts.is_empty()).and_then(|key| self.casts.get(key));
        match shown.filter(|&shown| shown != ExprId::ABSENT) {
            Some(shown) => {
                let both = self.facts.of_list(&[shown, value], Expr::Bounded);
                self.facts.inferred(both)
            }
            None => value,
        }
    }

    /// Takes it as shown, to the end of the block, that a subject has a written type.
    pub(super) fn cast(&mut self, subject: Node<'_>, written: Node<'_>) {
        let Some((key, written)) = key(subject).zip(Some(written).filter(|it| it.kind() == "user_type")) else {
            return;
        };
        // Its uses are recorded where the test itself is read.
        let sites = self.facts.facts.sites.len();
        let ty = self.ty(written);
        self.facts.facts.sites.truncate(sites);
        self.casts.set(key, ty);
        if subject.text() == "this" {
            self.enter_receiver(Name::of("this"), ty);
        }
    }

    /// Takes a condition to hold, or not to.
    pub(super) fn assume(&mut self, condition: Node<'_>, holds: bool) {
        self.assume_within(condition, holds, MAX_DEPTH);
    }

    fn assume_within(&mut self, condition: Node<'_>, holds: bool, depth: usize) -> Option<()> {
        let depth = depth.checked_sub(1)?;
        let is_negated = condition.child("!").is_some();
        match condition.kind() {
            "check_expression" if holds != is_negated => self.cast(condition.first()?, written_type(condition)?),
            "parenthesized_expression" | "prefix_expression" => {
                self.assume_within(condition.children().last()?, holds != is_negated, depth);
            }
            kind @ ("conjunction_expression" | "disjunction_expression") if holds == kind.starts_with("con") => {
                condition.children().for_each(|part| _ = self.assume_within(part, holds, depth));
            }
            _ => {}
        }
        Some(())
    }

    /// What holds once a call has returned.
    pub(super) fn assume_after(&mut self, function: Node<'_>, suffix: Node<'_>) -> Option<()> {
        let argument = children_of(suffix.child("value_arguments")).next()?.children().last()?;
        match function.text() {
            "require" | "check" | "assertTrue" => self.assume(argument, true),
            "assertIs" => self.cast(argument, written_type(suffix.child("type_arguments")?.first()?)?),
            _ => {}
        }
        Some(())
    }
}

fn key(subject: Node<'_>) -> Option<Name> {
    let is_stable = matches!(subject.kind(), "simple_identifier" | "navigation_expression" | "this_expression");
    (is_stable && subject.text().len() <= MAX_SUBJECT_BYTES).then(|| subject.name())
}
