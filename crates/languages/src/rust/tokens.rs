//! The tokens of Rust code that rustfmt leaves alone.

use crate::toolkit::syntax::Node;
use crate::toolkit::tokens::Tokens;

/// What may follow the fence of an example that is compiled.
const RUN_TAGS: [&str; 5] = ["", "rust", "no_run", "should_panic", "compile_fail"];

pub(super) fn of(root: Node<'_>) -> Tokens {
    let mut tokens = Tokens::default();
    mark_examples(root, &mut tokens);
    root.tokens().for_each(|node| add(node, &mut tokens));
    tokens
}

fn add(node: Node<'_>, tokens: &mut Tokens) {
    match node.kind() {
        _ if node.is_comment() => {}
        _ if node.is_leaf() => tokens.leaf(node),
        "string_literal" | "raw_string_literal" => tokens.leaf(node),
        _ => tokens.group(node, |tokens| add_parts(node, tokens)),
    }
}

fn add_parts(node: Node<'_>, tokens: &mut Tokens) {
    let kind = node.kind();
    // `(a,)` is not `(a)`, though its comma is a trailing one.
    match kind {
        "tuple_expression" => tokens.structure(node.span().start, kind, 0),
        "tuple_type" | "tuple_pattern" => mark_single_tuple(node, tokens),
        "declaration_list" => mark_examples(node, tokens),
        "token_tree" => {
            for (before, tree) in node.tokens().zip(node.tokens().skip(1)) {
                let is_arguments = before.is_named() || matches!(before.text(), "!" | ">");
                if tree.kind() == "token_tree" && tree.text().starts_with('(') && !is_arguments {
                    mark_single_tuple(tree, tokens);
                }
            }
        }
        _ => {}
    }
    // The formatter puts braces around a closure's body or a match arm when it breaks the line.
    let is_body =
        |child: Node<'_>| matches!((kind, child.role()), ("closure_expression", "body") | ("match_arm", "value"));
    for child in node.tokens().filter(|child| !(kind == "match_arm" && child.kind() == ",")) {
        let is_wrapped = is_body(child) && child.kind() == "block" && child.children().count() == 1;
        add(child.first().filter(|_| is_wrapped).unwrap_or(child), tokens);
    }
    if kind == "where_clause" {
        tokens.end_list();
    }
}

fn mark_single_tuple(parentheses: Node<'_>, tokens: &mut Tokens) {
    let from_comma = parentheses.tokens().filter(|token| !token.is_comment()).skip_while(|token| token.text() != ",");
    if from_comma.map(Node::text).eq([",", ")"]) {
        tokens.mark(parentheses.span().start, ",");
    }
}

/// Rustdoc runs the code in doc comments as tests. It is marked at the name of its item, whose extent lacks the comment.
fn mark_examples(items: Node<'_>, tokens: &mut Tokens) {
    let mut example = String::new();
    // Inside a fence, whether its code is Rust.
    let mut fence = None;
    for node in items.tokens().filter(|node| node.kind() != "attribute_item") {
        let Some(line) = ["///", "//!"].iter().find_map(|marker| node.text().strip_prefix(marker)) else {
            if !node.is_comment() && !example.is_empty() {
                tokens.mark_words(node.field("name").unwrap_or(node).span().start, &std::mem::take(&mut example));
            }
            fence = fence.filter(|_| node.is_comment());
            continue;
        };
        if let Some(tags) = line.trim().strip_prefix("```") {
            let is_run = |tag: &str| RUN_TAGS.contains(&tag) || tag.starts_with("edition");
            fence = fence.is_none().then(|| tags.split([',', ' ']).all(is_run));
        }
        if fence == Some(true) && node.text().starts_with("//!") {
            tokens.mark_words(node.span().start, line);
        } else if fence == Some(true) {
            example.extend([line, " "]);
        }
    }
}
