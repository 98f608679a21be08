//! The members and classes that give a test its rows, as attributes name them.

use lodemap_model::Name;
use lodemap_model::facts::{Expr, ExprId};

use super::set_up::is_among;
use super::types::last_name;
use super::{FIELD, Reader, first_part, parts};
use crate::toolkit::syntax::Node;

/// The attributes that name a member, a class, or a member of a class.
const SOURCES: &str = "MemberData ClassData TestCaseSource TestFixtureSource ValueSource DynamicData MethodDataSource \
    ClassDataSource AssemblyFixture";

/// An argument of an attribute.
#[derive(Clone, Copy)]
pub(super) struct Argument<'t> {
    pub(super) label: Option<&'t str>,
    pub(super) value: Node<'t>,
}

pub(super) fn arguments(attribute: Node<'_>) -> impl Iterator<Item = Argument<'_>> {
    parts(attribute.child("attribute_argument_list")).filter_map(|argument| {
        let value = parts(argument).last()?;
        // The grammar may read `MemberType = typeof(Rows)` as an assignment.
        let (label, value) = match value.kind() {
            "assignment_expression" => (value.field("left"), value.field("right")?),
            _ => (argument.field("name"), value),
        };
        Some(Argument { label: label.map(Node::text), value })
    })
}

/// The text of a string or of a `nameof`.
pub(super) fn spelt(value: Node<'_>) -> Option<&str> {
    match value.kind() {
        "string_literal" | "verbatim_string_literal" => Some(value.text().trim_start_matches('@').trim_matches('"')),
        "invocation_expression" if value.field("function")?.text() == "nameof" => {
            Some(last_name(first_part(first_part(value.field("arguments")?)?)?).text())
        }
        _ => None,
    }
}

/// The class that an attribute names, by a type argument or by `typeof`.
pub(super) fn named_class<'t>(attribute: Node<'t>, name: &str) -> Option<Node<'t>> {
    let written = attribute.field("name")?;
    let type_argument = parts(written.field("name").unwrap_or(written).child("type_argument_list")).next();
    // The other arguments of `MemberData` are passed to the member.
    let mut candidates = arguments(attribute).filter(|argument| name != "MemberData" || argument.label.is_some());
    type_argument
        .or_else(|| candidates.find(|argument| argument.value.kind() == "typeof_expression")?.value.field("type"))
}

impl Reader<'_, '_> {
    /// What the runner calls to get the rows that an attribute stands for.
    pub(super) fn data_source(&mut self, attribute: Node<'_>, name: &str) -> Vec<ExprId> {
        if !is_among(name, SOURCES) {
            return Vec::new();
        }
        let unlabelled = arguments(attribute).filter(|argument| argument.label.is_none());
        let member = unlabelled.take(2).find_map(|argument| spelt(argument.value));
        let (owner, member) = match (named_class(attribute, name), member, self.classes.last()) {
            (Some(class), None, _) => return self.built(class).to_vec(),
            (Some(class), Some(member), _) => (self.unused_path(class, None), member),
            (None, Some(member), Some(class)) => (self.facts.expr(Expr::This(class.def)), member),
            (None, ..) => return Vec::new(),
        };
        vec![self.facts.member(owner, Name::of(member), FIELD)]
    }
}
