//! Annotations.

use lodemap_model::facts::ExprId;
use lodemap_model::{Flags, Via};

use super::Reader;
use super::types::simple_name;
use crate::toolkit::syntax::{Node, children_of};

/// Annotations that only speak to the compiler and to readers, and register nothing.
const INERT: &str = "Deprecated JvmField JvmInline JvmName JvmOverloads JvmStatic JvmSynthetic OptIn PublishedApi \
    Suppress SuppressWarnings Synchronized Throws Volatile";

/// Each annotation of a declaration, with its name.
pub(super) fn annotations(declaration: Node<'_>) -> impl Iterator<Item = (Node<'_>, &str)> {
    let all = children_of(declaration.child("modifiers")).filter(|modifier| modifier.kind() == "annotation");
    all.filter_map(|annotation| Some((annotation, simple_name(class_of(annotation)?))))
}

pub(super) fn class_of(annotation: Node<'_>) -> Option<Node<'_>> {
    annotation.child("constructor_invocation").unwrap_or(annotation).child("user_type")
}

/// The first string in an annotation.
pub(super) fn text_argument(annotation: Node<'_>) -> Option<&str> {
    annotation.descendants().find(|part| part.kind() == "string_content").map(Node::text)
}

pub(super) fn flags(declaration: Node<'_>) -> Flags {
    Flags::DECORATED.when(annotations(declaration).any(|(_, name)| !is_inert(name)))
}

pub(super) fn is_inert(name: &str) -> bool {
    INERT.split(' ').any(|inert| inert == name)
}

impl Reader<'_> {
    /// Those of the current definition.
    pub(super) fn annotations(&mut self, declaration: Node<'_>) {
        annotations(declaration).for_each(|(annotation, name)| self.annotation(annotation, !is_inert(name)));
    }

    pub(super) fn annotation(&mut self, annotation: Node<'_>, is_mark: bool) {
        let Some(written) = class_of(annotation) else { return };
        let (path, _) = self.applied(written, Some(Via::Decorator));
        let invocation = annotation.child("constructor_invocation");
        let args = invocation.map(|invocation| self.arguments(ExprId::ABSENT, invocation, None)).unwrap_or_default();
        if is_mark {
            self.facts.annotate(path, &args, annotation);
        }
    }
}
