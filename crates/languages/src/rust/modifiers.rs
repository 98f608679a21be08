//! What an item's attributes, keywords and place say of how it may be used.

use lodemap_model::SymbolKind;
use lodemap_model::facts::{Modifiers, Visibility};

use super::items::{Holder, Item};

pub(super) fn of(Item { node, kind, attributes, container, .. }: Item<'_, '_>) -> Modifiers {
    let is_conditional = attributes.has("cfg");
    let has_default =
        ["body", "value", "default_type"].iter().any(|part| node.field(part).is_some()) || node.child("=").is_some();
    let is_required = kind == SymbolKind::Field || container.holder == Holder::Trait && !has_default;
    // What has an attribute may not be compiled.
    let list = node.field("parameters").or(node.field("body").filter(|body| body.kind().starts_with("ordered")));
    let is_uncounted = list.is_some_and(|list| {
        list.children().any(|part| part.kind() == "variadic_parameter" || part.text().starts_with("#[cfg("))
    });
    let is_type = kind.is_type();
    Modifiers::REQUIRED.when(is_required && !is_conditional)
        | Modifiers::CASE.when(kind == SymbolKind::Variant && !is_conditional)
        | Modifiers::OVERRIDES.when(container.holder == Holder::Implementation && !is_conditional)
        | Modifiers::ASYNC.when(node.child("function_modifiers").is_some_and(|words| words.child("async").is_some()))
        | Modifiers::UNCOUNTED.when(is_uncounted)
        | Modifiers::ALTERED.when(kind != SymbolKind::Variant && attributes.may_rewrite() || is_type && attributes.derives_methods())
        | Modifiers::OPEN.when(is_type && (attributes.may_rewrite() || attributes.derives("Deref")))
        | Modifiers::OPEN.when(kind == SymbolKind::Module && attributes.may_rewrite())
        // A union is built from any one of its fields.
        | Modifiers::ABSTRACT.when(node.kind() == "union_item")
}

pub(super) fn visibility(item: Item<'_, '_>) -> Visibility {
    let written = item.node.child("visibility_modifier");
    match written.map(|modifier| modifier.text().replace(char::is_whitespace, "")).as_deref() {
        _ if item.container.holder != Holder::Plain || item.kind == SymbolKind::Macro => Visibility::Public,
        None | Some("pub(self)") => Visibility::Private,
        Some("pub(super)") => Visibility::Parent,
        Some("pub") => Visibility::Public,
        Some(_) => Visibility::Package,
    }
}
