//! The tokens that no formatter changes: without semicolons, quotes and brackets that only group.

use lodemap_model::Span;

use super::respelling::variances;
use crate::toolkit::syntax::Node;
use crate::toolkit::tokens::Tokens;

/// Words of the comments that a compiler, a bundler, a test runner or a coverage tool obeys.
const DIRECTIVES: [&str; 19] = [
    "@jsx",
    "@ts-",
    "@flow",
    "@refresh",
    "@ngInject",
    "@vite-ignore",
    "@deno-types",
    "@jest-environment",
    "@vitest-environment",
    "@__",
    "#__",
    "<reference",
    "<amd-",
    "sourceMappingURL=",
    "webpackChunkName:",
    "webpackIgnore:",
    "webpackMode:",
    "webpackInclude:",
    "webpackExclude:",
];
const COVERAGE_DIRECTIVES: [&str; 3] = ["istanbul ignore", "c8 ignore", "v8 ignore"];

pub(super) fn of(root: Node<'_>) -> Tokens {
    let mut tokens = Tokens::default();
    root.tokens().for_each(|node| add(node, &mut tokens));
    tokens
}

pub(super) fn add(node: Node<'_>, tokens: &mut Tokens) {
    match node.kind() {
        _ if node.is_comment() => tokens.comment(node, is_directive),
        ";" | "empty_statement" => {}
        "string" if matches!(node.role(), "key" | "name") => tokens.text(node, node.unquoted_text()),
        "string" => tokens.text(node, &format!("'{}", node.unquoted_text().replace("\\'", "'").replace("\\\"", "\""))),
        "number" => tokens.text(node, &node.text().to_ascii_lowercase()),
        "jsx_text" => node.text().split_whitespace().for_each(|word| tokens.text(node, word)),
        _ if is_written_space(node) => {}
        "template_string" if node.child("template_substitution").is_none() => tokens.leaf(node),
        _ if node.is_leaf() => tokens.leaf(node),
        _ => {
            mark_meaning(node, tokens);
            tokens.group(node, |tokens| add_parts(node, tokens));
        }
    }
}

fn add_parts(node: Node<'_>, tokens: &mut Tokens) {
    let unwritten: &[&str] = match node.kind() {
        "parenthesized_expression" | "parenthesized_type" | "formal_parameters" => &["(", ")"],
        "object_type" | "interface_body" => &[","],
        "union_type" => &["|"],
        // The grammar was not shown these words.
        "type_parameters" => {
            variances(node.text()).for_each(|(at, blank)| tokens.text(node, &node.text()[at..at + blank.len()]));
            &[]
        }
        "export_statement" if node.text().starts_with("export type *") => {
            tokens.text(node, "type");
            &[]
        }
        kind => {
            // Where each operation starts says what the brackets did.
            if kind.ends_with("_expression") || kind == "array_type" {
                tokens.structure(node.span().start, "operation", 0);
            }
            &[]
        }
    };
    node.tokens().filter(|token| !unwritten.contains(&token.kind())).for_each(|token| add(token, tokens));
    if node.kind() == "formal_parameters" {
        tokens.end_list();
    }
}

/// Marks what would be layout anywhere else.
fn mark_meaning(node: Node<'_>, tokens: &mut Tokens) {
    let start = node.span().start;
    match node.kind() {
        "for_statement" => tokens.mark_roles(node),
        "array" if node.first().is_none() && node.child(",").is_some() => tokens.mark(start, ","),
        "parenthesized_expression" if matches!(node.role(), "object" | "function") && ends_optional_chain(node) => {
            tokens.mark(start, "()");
        }
        "jsx_element" => mark_spaces(node, tokens),
        _ => {}
    }
}

/// `(a?.b).c` fails where `a?.b.c` gives `undefined`.
fn ends_optional_chain(parenthesized: Node<'_>) -> bool {
    let mut chain =
        std::iter::successors(parenthesized.first(), |link| link.field("object").or_else(|| link.field("function")));
    chain.any(|link| link.child("optional_chain").or_else(|| link.child("?.")).is_some())
}

/// Marks where an element renders a space beside a tag or an expression, and none within its text.
fn mark_spaces(element: Node<'_>, tokens: &mut Tokens) {
    let is_text = |node: Node<'_>| matches!(node.kind(), "jsx_text" | "html_character_reference");
    let mut before: Option<Node<'_>> = None;
    for part in element.children().filter(|&part| !is_written_space(part) && !part.text().trim().is_empty()) {
        let Some(before) = before.replace(part) else { continue };
        let start = before.span().start + before.text().trim_end().len() as u32;
        let end = part.span().end - part.text().trim_start().len() as u32;
        let between = Span { start, end }.of(element.source());
        if is_text(before) && is_text(part) {
            if between.is_empty() {
                tokens.mark(part.span().start, "");
            }
        // White space with a line break in it is not rendered.
        } else if between.contains('{') || !between.is_empty() && !between.contains('\n') {
            tokens.mark(part.span().start, " ");
        }
    }
}

/// JSX's `{" "}`.
fn is_written_space(node: Node<'_>) -> bool {
    node.kind() == "jsx_expression" && node.first().is_some_and(|inner| inner.unquoted_text() == " ")
}

fn is_directive(comment: &str) -> bool {
    DIRECTIVES.iter().chain(&COVERAGE_DIRECTIVES).any(|word| comment.contains(word))
}
