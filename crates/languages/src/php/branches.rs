//! What conditions show of variables, and what holds of them where branches meet.

use lodemap_model::Name;
use lodemap_model::facts::{Expr, ExprId};

use super::names::is_name;
use super::{Reader, is_among};
use crate::toolkit::expressions::ReadExpr;
use crate::toolkit::locals::Mark;
use crate::toolkit::syntax::Node;

/// A condition is not followed further in, so that a long chain of operands stays linear.
const MAX_DEPTH: usize = 16;

/// The variables that a branch has set, with their values.
pub(super) type Changes = Vec<(Name, ExprId)>;

/// A loop or a `switch` that is being read, and the ways out of it so far.
pub(super) struct Exits {
    start: Mark,
    taken: Vec<Changes>,
}

/// That a variable or a property is, or is not, an instance of a class.
#[derive(Clone, Copy)]
struct Test<'t> {
    subject: Node<'t>,
    class: ExprId,
    holds: bool,
}

impl Reader<'_> {
    /// Reads code that may not run. `None` if its end is not reached.
    pub(super) fn branch(&mut self, read: impl FnOnce(&mut Self) -> bool) -> Option<Changes> {
        let mark = self.flow.locals.mark();
        let changes = read(self).then(|| self.flow.locals.since(mark));
        self.flow.locals.undo(mark);
        changes
    }

    /// Goes on after one of the branches, if there is any.
    pub(super) fn merge(&mut self, branches: Vec<Changes>) -> bool {
        let mut all = branches.concat();
        all.sort_unstable();
        for run in all.chunk_by(|(name, _), (next, _)| name == next) {
            let name = run[0].0;
            let before = self.flow.locals.get(name);
            let mut values: Vec<_> = run.iter().map(|&(_, value)| value).collect();
            values.extend(before.filter(|_| run.len() < branches.len()));
            // Both outcomes of a test together show nothing.
            let outcomes: Vec<_> = values.iter().map(|&value| self.outcome(value, before?)).collect();
            if outcomes.contains(&Some(true)) && outcomes.contains(&Some(false)) {
                let undone = |(&value, outcome): (_, &Option<bool>)| outcome.and(before).unwrap_or(value);
                values = values.iter().zip(&outcomes).map(undone).collect();
            }
            values.sort_unstable();
            let merged = self.facts.union(&values);
            self.flow.locals.set(name, merged);
        }
        !branches.is_empty()
    }

    /// Whether a test has shown `before` to be of some class. `None` if the value is another.
    fn outcome(&self, mut value: ExprId, before: ExprId) -> Option<bool> {
        let mut is_shown = false;
        for _ in 0..MAX_DEPTH {
            if value == before {
                return Some(is_shown);
            }
            let Expr::Narrowed { value: inner, holds, .. } = self.facts.facts.expr(value) else { break };
            is_shown |= holds;
            value = inner;
        }
        None
    }

    pub(super) fn in_loop(&mut self, read: impl FnOnce(&mut Self) -> bool) {
        self.flow.loops.push(Exits { start: self.flow.locals.mark(), taken: vec![Changes::new()] });
        let at_end = self.branch(read);
        let taken = self.flow.loops.pop().map(|exits| exits.taken).unwrap_or_default();
        self.merge(taken.into_iter().chain(at_end).collect());
    }

    pub(super) fn leave_loop(&mut self) {
        /// Each costs as much as the loop has assignments.
        const MAX_EXITS: usize = 64;
        if let Some(exits) = self.flow.loops.last_mut().filter(|exits| exits.taken.len() < MAX_EXITS) {
            exits.taken.push(self.flow.locals.since(exits.start));
        }
    }

    pub(super) fn conditional(&mut self, node: Node<'_>) -> bool {
        self.optional(node.field("condition"));
        let start = self.flow.locals.mark();
        let mut branches = Vec::new();
        let mut has_else = false;
        for (index, clause) in std::iter::once(node).chain(node.fields("alternative")).enumerate() {
            let condition = clause.field("condition");
            self.optional(condition.filter(|_| index > 0));
            has_else = condition.is_none();
            let mark = self.flow.locals.mark();
            self.assume(condition, true);
            if clause.field("body").is_none_or(|body| self.statement(body)) {
                branches.push(self.flow.locals.since(start));
            }
            self.flow.locals.undo(mark);
            self.assume(condition.filter(|_| index < MAX_DEPTH), false);
        }
        branches.extend((!has_else).then(|| self.flow.locals.since(start)));
        self.flow.locals.undo(start);
        self.merge(branches)
    }

    /// Reads an operand that only runs if a condition comes out so.
    pub(super) fn provided(&mut self, condition: Option<Node<'_>>, holds: bool, operand: Option<Node<'_>>) -> ExprId {
        let mut tests = Vec::new();
        condition.into_iter().for_each(|condition| _ = self.add_tests(condition, holds, 0, &mut tests));
        if tests.is_empty() {
            return self.optional(operand);
        }
        let mut value = ExprId::ABSENT;
        let changes = self.branch(|this| {
            tests.into_iter().for_each(|test| this.narrow(test));
            value = this.optional(operand);
            true
        });
        self.merge(changes.into_iter().chain([Changes::new()]).collect());
        value
    }

    /// Takes it that a condition, which has been read, comes out so.
    pub(super) fn assume(&mut self, condition: Option<Node<'_>>, holds: bool) {
        let mut tests = Vec::new();
        condition.into_iter().for_each(|condition| _ = self.add_tests(condition, holds, 0, &mut tests));
        tests.into_iter().for_each(|test| self.narrow(test));
    }

    pub(super) fn assume_instance(&mut self, subject: Node<'_>, class: ExprId) {
        self.narrow(Test { subject, class, holds: true });
    }

    fn narrow(&mut self, Test { subject, class, holds }: Test<'_>) {
        if let Some((name, value)) = self.tracked(subject) {
            let narrowed = self.facts.expr(Expr::Narrowed { value, class, holds });
            self.flow.locals.set(name, narrowed);
        }
    }

    fn add_tests<'t>(&mut self, node: Node<'t>, holds: bool, depth: usize, tests: &mut Vec<Test<'t>>) -> Option<()> {
        let depth = Some(depth + 1).filter(|&depth| depth < MAX_DEPTH)?;
        match node.kind() {
            "parenthesized_expression" => return self.add_tests(node.first()?, holds, depth, tests),
            "unary_op_expression" if node.text().starts_with('!') => {
                return self.add_tests(node.first()?, !holds, depth, tests);
            }
            "binary_expression" => {}
            _ => return None,
        }
        let [left, right] = [node.field("left")?, node.field("right")?];
        let operator = node.field("operator")?.kind();
        if operator == "instanceof" && is_name(right) {
            tests.push(Test { subject: left, class: self.class_named(right.text()), holds });
        }
        is_among(operator, "&& and || or").then_some(())?;
        let mut sides = [Vec::new(), Vec::new()];
        for (operand, side) in [left, right].into_iter().zip(&mut sides) {
            self.add_tests(operand, holds, depth, side);
        }
        if is_among(operator, "&& and") == holds {
            tests.extend(sides.concat());
        } else if let [[a], [b]] = [&sides[0][..], &sides[1][..]]
            && a.holds
            && b.holds
            && a.subject.text() == b.subject.text()
        {
            tests.push(Test { class: self.facts.union(&[a.class, b.class]), ..*a });
        }
        Some(())
    }
}
