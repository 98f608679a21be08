//! What makes a fault in C or C++ no fault, or only a possible one: macros, conditions and templates.

use lodemap_model::BreakKind;

use super::macros::words;
use crate::toolkit::checks::{Chain, Checks, Spot, Words};
use crate::toolkit::paths;
use crate::toolkit::syntax::Node;

pub(super) const CHECKS: Checks = Checks {
    modest_types: Words("_scalar"),
    imports_for: |line, _| line.trim_start().strip_prefix('#').is_some_and(|it| it.trim_start().starts_with("include")),
    // A macro may be a stand-in for a system header's.
    shadowing_words: Words("#define override"),
    doubts,
    excuses,
    may_define,
    ..Checks::PLAIN
};

/// Code that a build may leave out, that a macro may rewrite, or that is only compiled for some arguments.
fn doubts(Spot { chain, .. }: &Spot<'_>) -> bool {
    let is_doubtful = |node: Node<'_>| match node.kind() {
        "template_declaration" | "ERROR" => true,
        "preproc_if" | "preproc_elif" | "preproc_else" | "preproc_elifdef" => true,
        "preproc_ifdef" => !is_include_guard(node),
        "call_expression" => node.field("arguments").is_some_and(may_be_miscounted),
        _ => false,
    };
    chain.nodes().any(is_doubtful)
}

/// The grammar takes `a < b, c > d` for a template's arguments.
fn may_be_miscounted(arguments: Node<'_>) -> bool {
    let is_doubtful = |part: Node<'_>| match part.kind() {
        "template_argument_list" => part.child(",").is_some(),
        kind => kind == "ERROR" || part.span().is_empty(),
    };
    arguments.descendants().any(is_doubtful)
}

fn is_include_guard(condition: Node<'_>) -> bool {
    let defined = condition.children().nth(1).filter(|next| next.kind() == "preproc_def").and_then(Node::first);
    defined.zip(condition.field("name")).is_some_and(|(defined, name)| defined.text() == name.text())
}

/// A header from outside cannot be told from one that is missing, and a name may be declared many times.
fn excuses(Spot { kind, chain, .. }: &Spot<'_>) -> bool {
    matches!(kind, BreakKind::UnknownImport | BreakKind::Duplicate) || chain.is_in(&["preproc_arg"])
}

/// A macro may declare what it spells or is given, and so may a file that is not read, or that is misread.
fn may_define(_: &str, root: Node<'_>, name: &str) -> bool {
    let is_in_macro = |node: Node<'_>| match node.kind() {
        "preproc_def" | "preproc_function_def" => node.field("name").is_some_and(|own| own.text() == name),
        "preproc_arg" => words(node.text())
            .iter()
            .any(|&(at, word)| word == name && !node.text()[at + word.len()..].starts_with('(')),
        "preproc_include" => {
            node.field("path").is_some_and(|path| paths::has_ending(path.unquoted_text(), "def inc inl ipp tcc"))
        }
        _ => false,
    };
    let is_misread = |chain: Chain<'_>| {
        !chain.is_in(&["compound_statement"]) && chain.is_in(&["ERROR", "argument_list", "macro_type_specifier"])
    };
    root.descendants().any(is_in_macro) || Chain::all(root, name).any(is_misread)
}
