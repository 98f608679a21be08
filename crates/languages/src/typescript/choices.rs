//! The types that have a few values, and the code that must name them all.

use lodemap_model::Name;
use lodemap_model::facts::{DefKind, Demand, Expr, ExprId, Modifiers};
use rustc_hash::FxHashSet;

use super::{Reader, key, property_of};
use crate::toolkit::syntax::{Node, children_of};

/// Whether no member of an enum can be another under a second name.
pub(super) fn has_distinct_members(body: Option<Node<'_>>) -> bool {
    let values: Vec<_> = children_of(body).filter_map(|member| member.field("value")).collect();
    let mut seen = FxHashSet::default();
    let is_new_literal = |value: &Node<'_>| matches!(value.kind(), "string" | "number") && seen.insert(key(*value));
    // A member without a value counts on from the one before it.
    let is_counted_once = values.len() == children_of(body).count()
        || children_of(body).skip(1).all(|member| member.field("value").is_none());
    is_counted_once && values.iter().all(is_new_literal)
}

impl Reader<'_> {
    /// Gives the current alias a case for each string, if it allows nothing else.
    pub(super) fn add_choices(&mut self, written: Node<'_>) {
        let mut strings = Vec::new();
        if collect_strings(written, &mut strings).is_some() {
            for string in strings {
                let case = self.facts.def(DefKind::Variable, key(string), string.span());
                self.facts.modify(case, Modifiers::CASE);
            }
        }
    }

    /// A `switch` must have each case if its `default` gives the subject to `never`.
    pub(super) fn claim_exhaustive(&mut self, switch: Node<'_>) -> Option<()> {
        let written = switch.field("value")?.first()?;
        let body = switch.field("body")?;
        let fallback = body.child("switch_default")?.descendants();
        // An earlier use of the subject there may rule out more cases.
        let first_use = fallback.clone().find(|node| node.text() == written.text())?.span();
        let mut around =
            fallback.filter(|node| node.span().start <= first_use.start && first_use.end <= node.span().end);
        let rest = around.find_map(|node| self.wanted_of(written, node))?;
        let cases = body.children().filter_map(|case| case.field("value")).map(|label| self.choice_of(label));
        let cases: Vec<_> = cases.collect::<Option<_>>()?;
        let cases = self.facts.list(&cases);
        let subject = self.plain_path(written)?;
        self.facts.claim(Demand::Exhausts { subject, rest, cases }, switch);
        Some(())
    }

    /// The type to which `node` gives the subject, if that may be `never`.
    fn wanted_of(&mut self, subject: Node<'_>, node: Node<'_>) -> Option<ExprId> {
        let (value, written) = match node.kind() {
            "variable_declarator" => (node.field("value")?, node.field("type")?.first()?),
            "satisfies_expression" => (node.first()?, node.children().nth(1)?),
            "call_expression" | "new_expression" => {
                node.field("arguments")?.first().filter(|first| first.text() == subject.text())?;
                let callee = node.first().filter(|callee| callee.kind() == "identifier")?;
                let callee = self.callee(callee);
                return Some(self.facts.expected(callee, &[]));
            }
            _ => return None,
        };
        (value.text() == subject.text() && written.text() == "never").then(|| self.facts.expr(Expr::Nothing))
    }

    /// A literal whose keys are all computed, as the members of an enum are.
    pub(super) fn claim_keys(&mut self, object: Node<'_>, of: ExprId) -> Option<()> {
        let computed = |pair: Node<'_>| {
            let name = pair.field("key").filter(|name| name.kind() == "computed_property_name")?;
            self.choice_of(name.first()?)
        };
        let keys: Vec<_> = object.children().map(computed).collect::<Option<_>>()?;
        let keys = self.facts.list(&keys);
        self.facts.claim(Demand::Keys { of, keys }, object);
        Some(())
    }

    /// A string as a label without a value, or a path that may be an enum's member.
    fn choice_of(&mut self, node: Node<'_>) -> Option<ExprId> {
        match string_of(node) {
            Some(label) => Some(self.facts.expr(Expr::Labelled { label, value: ExprId::ABSENT })),
            None => self.plain_path(node),
        }
    }

    /// A name and its properties, which are read a second time and so record no use.
    fn plain_path(&mut self, node: Node<'_>) -> Option<ExprId> {
        match (node.kind(), property_of(node)) {
            ("identifier" | "this", _) => Some(self.callee(node)),
            (_, Some((object, property))) => {
                let object = self.plain_path(object)?;
                Some(self.facts.member(object, property.name(), super::PROPERTY))
            }
            _ => None,
        }
    }
}

fn collect_strings<'t>(written: Node<'t>, strings: &mut Vec<Node<'t>>) -> Option<()> {
    match written.kind() {
        "union_type" => written.children().try_for_each(|member| collect_strings(member, strings)),
        "literal_type" => written.first().filter(|&value| string_of(value).is_some()).map(|value| strings.push(value)),
        _ => None,
    }
}

/// With an escape, one string has two spellings, and one of digits is also a number as a key.
fn string_of(node: Node<'_>) -> Option<Name> {
    let is_plain =
        !node.text().contains('\\') && !node.unquoted_text().starts_with(|first: char| first.is_ascii_digit());
    (node.kind() == "string" && is_plain).then(|| key(node))
}
