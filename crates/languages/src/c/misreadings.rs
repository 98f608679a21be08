//! Declarations whose names the grammar misses, because a macro stands beside them.
//!
//! The text is not mended, since stored hashes rest on the tree as it is.

use super::declarators::Named;
use crate::toolkit::syntax::{Node, children_of};

/// What a misread declarator really declares.
#[derive(Clone, Copy)]
pub(super) struct Meant<'t> {
    pub(super) name: Node<'t>,
    /// The part that has the parameters, if it is a function.
    pub(super) function: Option<Node<'t>>,
    /// Where its type is written, if not at the start.
    pub(super) ty: Option<Node<'t>>,
}

pub(super) fn is_macro(name: Node<'_>) -> bool {
    name.kind().ends_with("identifier")
        && name.is_leaf()
        && name.text().len() > 2
        && !name.text().contains(char::is_lowercase)
}

pub(super) fn meant<'t>(declaration: Node<'t>, declarator: Node<'t>) -> Option<Meant<'t>> {
    let wrapped = |outer: &Node<'t>| outer.children().last().filter(|_| outer.kind() != "function_declarator");
    let function = std::iter::successors(Some(declarator), wrapped).find(|it| it.kind() == "function_declarator")?;
    let taken = function.field("declarator")?;
    let starts_with_macro = declaration.field("type").is_some_and(is_macro);
    let only_parameter = |function: Node<'t>| match children_of(function.field("parameters")).collect::<Vec<_>>()[..] {
        [only] => Some(only),
        _ => None,
    };
    match taken.field("declarator") {
        // `API Size (length)(…)`
        Some(ty) if starts_with_macro && taken.kind() == "function_declarator" && !is_macro(ty) => Some(Meant {
            name: only_parameter(taken).filter(|it| it.field("declarator").is_none())?.field("type")?,
            function: Some(function),
            ty: Some(ty),
        }),
        // `API Size length(…)`
        _ if let Some(name) = function.child("ERROR").and_then(Node::first).filter(|it| it.kind() == "identifier") => {
            starts_with_macro.then_some(Meant { name, function: Some(function), ty: Some(taken) })
        }
        // `void checked(1, 2) print(…)`
        _ if function.field("parameters")?.text().trim_start_matches('(').starts_with(|c: char| c.is_ascii_digit()) => {
            let next = declaration.child("declaration").and_then(|next| next.child("macro_type_specifier"));
            let name = function.child("call_expression").or(next)?.first()?;
            Some(Meant { name, function: Some(function), ty: None })
        }
        _ if !is_macro(taken) => None,
        // `UNUSED(void run(…))`
        _ if declaration.field("type").is_none() => {
            let inner = only_parameter(function)?;
            let function = inner.descendants().find(|part| part.kind() == "function_declarator")?;
            Some(Meant { name: Named::within(function).word, function: Some(function), ty: inner.field("type") })
        }
        // `void run() NEEDS(lock)` or `int count GUARDED_BY(lock)`
        _ => {
            let before = |part: &Node<'t>| part.span().start < function.span().start;
            let skipped = declaration.descendants().take_while(before).filter(|part| part.kind() == "ERROR").last()?;
            let own = skipped.children().last()?;
            let function = Some(own).filter(|own| own.kind() == "function_declarator");
            let is_field = own.kind().ends_with("identifier") && !starts_with_macro;
            (function.is_some() || is_field).then(|| Meant { name: Named::within(own).word, function, ty: None })
        }
    }
    .filter(|meant| meant.name.is_leaf() && !meant.name.text().is_empty())
}

/// The `Status` of `API Status open(…)`.
pub(super) fn type_after_macro(declaration: Node<'_>) -> Option<Node<'_>> {
    declaration.field("type").filter(|&first| is_macro(first))?;
    let skipped =
        declaration.children().take_while(|part| part.role() != "declarator").find(|it| it.kind() == "ERROR")?;
    skipped.children().last().filter(|name| name.kind().ends_with("identifier"))
}
