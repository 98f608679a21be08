//! Attributes, and the annotations that docblocks had in their place.

use lodemap_model::Via;
use lodemap_model::facts::ExprId;

use super::docblocks::Docblock;
use super::names::last_segment;
use super::{Reader, is_among};
use crate::toolkit::declarations::Item;
use crate::toolkit::syntax::{Node, children_of};

/// Those that only speak to the engine and to readers, and register nothing.
const INERT: &str =
    "Override Deprecated ReturnTypeWillChange AllowDynamicProperties SensitiveParameter NoDiscard Attribute Pure";

/// Each with the last segment of its name.
pub(super) fn attributes_of(declaration: Node<'_>) -> impl Iterator<Item = (Node<'_>, &str)> {
    let all = children_of(declaration.field("attributes")).flat_map(Node::children);
    all.filter_map(|attribute| Some((attribute, last_segment(attribute.first()?.text()))))
}

/// Whether an attribute or an annotation may hand a declaration to a framework.
pub(super) fn may_register(item: Item<'_>) -> bool {
    let has_annotation = || item.doc.of(item.node.source()).contains('@') && Docblock::above(item).has_annotation();
    attributes_of(item.node).any(|(_, name)| !is_among(name, INERT)) || has_annotation()
}

impl Reader<'_> {
    /// Reads those of the current definition.
    pub(super) fn attributes(&mut self, declaration: Node<'_>) {
        for (attribute, name) in attributes_of(declaration) {
            if let Some((class, args)) = self.attribute(attribute).filter(|_| !is_among(name, INERT)) {
                self.facts.annotate(class, &args, attribute);
            }
        }
    }

    /// They say nothing of the function.
    pub(super) fn parameter_attributes(&mut self, parameter: Node<'_>) {
        attributes_of(parameter).for_each(|(attribute, _)| _ = self.attribute(attribute));
    }

    fn attribute(&mut self, attribute: Node<'_>) -> Option<(ExprId, Vec<ExprId>)> {
        let class = self.class_used(attribute.first()?, Via::Decorator);
        Some((class, self.arguments(attribute.field("parameters"), ExprId::ABSENT)))
    }
}
