//! Attributes.

use lodemap_model::facts::{Expr, Namespace, Role};
use lodemap_model::{Flags, Via};

use super::layout::HAS_FRIENDS;
use super::types::last_name;
use super::{Reader, parts};
use crate::toolkit::expressions::ReadExpr;
use crate::toolkit::syntax::Node;

/// Attributes that only speak to the compiler, to debuggers and to readers, and register nothing.
const INERT: &str = "AttributeUsage Conditional DebuggerDisplay DebuggerHidden DebuggerStepThrough DoesNotReturn \
    EditorBrowsable ExcludeFromCodeCoverage Flags MemberNotNull MemberNotNullWhen MethodImpl NotNull NotNullIfNotNull \
    Obsolete Pure Serializable StructLayout SuppressMessage ThreadStatic";

/// Each attribute of a declaration, with its name as it is written without a path or the ending `Attribute`.
pub(super) fn attributes(declaration: Node<'_>) -> impl Iterator<Item = (Node<'_>, &str)> {
    let all = parts(declaration).filter(|part| part.kind() == "attribute_list").flat_map(parts);
    all.filter_map(|attribute| {
        let name = last_name(attribute.field("name")?).text();
        Some((attribute, name.strip_suffix("Attribute").unwrap_or(name)))
    })
}

pub(super) fn flags(declaration: Node<'_>) -> Flags {
    Flags::DECORATED.when(attributes(declaration).any(|(_, name)| !is_inert(name)))
}

fn is_inert(name: &str) -> bool {
    INERT.split(' ').any(|inert| inert == name)
}

impl Reader<'_, '_> {
    /// Those of the current definition.
    pub(super) fn attributes(&mut self, declaration: Node<'_>) {
        attributes(declaration).for_each(|(attribute, name)| self.attribute(attribute, !is_inert(name)));
    }

    /// Those of a parameter, an accessor or a closure, which say nothing of the definition around them.
    pub(super) fn attributes_beside(&mut self, declaration: Node<'_>) {
        attributes(declaration).for_each(|(attribute, _)| self.attribute(attribute, false));
    }

    pub(super) fn attribute(&mut self, attribute: Node<'_>, is_mark: bool) {
        let Some(written) = attribute.field("name") else { return };
        if last_name(written).text().starts_with("InternalsVisibleTo") {
            self.facts.summary.published.push(HAS_FRIENDS);
        }
        let path = self.unused_path(written, Some(Namespace::Attribute));
        self.facts.site(Role::Use(Via::Decorator), path, last_name(written));
        self.type_arguments(written.field("name").unwrap_or(written));
        let mut args = Vec::new();
        for argument in parts(attribute.child("attribute_argument_list")) {
            let value = self.optional(parts(argument).last());
            let label = argument.field("name").map(Node::name);
            args.push(label.map_or(value, |label| self.facts.expr(Expr::Labelled { label, value })));
        }
        let instance = self.facts.instance(path, &[]);
        let constructor = self.facts.member(instance, super::CONSTRUCTOR, super::METHOD);
        self.facts.site(Role::Implicit(Via::Constructor), constructor, last_name(written));
        if is_mark {
            self.facts.annotate(path, &args, attribute);
        }
    }
}
