//! The tokens of Python code that matter to its meaning.

use crate::toolkit::syntax::Node;
use crate::toolkit::tokens::Tokens;

/// The starts of the comments that the interpreter, a compiler, a type checker or a coverage tool obeys.
const DIRECTIVES: [&str; 7] = ["type:", "pragma", "cython:", "distutils:", "mypy:", "pyright:", "pyre-"];

pub(super) fn of(root: Node<'_>) -> Tokens {
    let mut tokens = Tokens::default();
    root.tokens().for_each(|node| add(node, &mut tokens));
    mark_header(root, &mut tokens);
    tokens
}

fn add(node: Node<'_>, tokens: &mut Tokens) {
    match node.kind() {
        ";" => {}
        _ if node.is_comment() => tokens.comment(node, is_directive),
        _ if is_prose(node) => mark_examples(node, tokens),
        "string_start" => tokens.text(node, &prefix(node)),
        "string_end" => {}
        "string_content" => tokens.text(node, &content(node)),
        "integer" | "float" => tokens.text(node, &node.text().to_lowercase()),
        _ if node.is_leaf() => tokens.leaf(node),
        // A block is no group: what holds it says where it ends.
        "block" => add_parts(node, tokens),
        _ => {
            mark_meaning(node, tokens);
            tokens.group(node, |tokens| add_parts(node, tokens));
        }
    }
}

fn add_parts(node: Node<'_>, tokens: &mut Tokens) {
    let mut keeps_parentheses = true;
    match node.kind() {
        "concatenated_string" if joined(node, tokens).is_some() => return,
        // Parentheses are layout once the structure that they make is recorded.
        "tuple" | "expression_list" | "tuple_pattern" | "pattern_list" => {
            tokens.structure(node.span().start, "tuple", node.children().count());
            keeps_parentheses = false;
        }
        "binary_operator"
        | "boolean_operator"
        | "comparison_operator"
        | "not_operator"
        | "unary_operator"
        | "conditional_expression"
        | "lambda"
        | "await" => tokens.structure(node.span().start, node.kind(), 0),
        "parenthesized_expression" | "import_from_statement" | "with_clause" => keeps_parentheses = false,
        _ => {}
    }
    for child in node.tokens().filter(|child| keeps_parentheses || !matches!(child.kind(), "(" | ")")) {
        add(child, tokens);
        // So is indentation. A block's length stands between the header and the first statement, to be part of neither.
        // A class's is left out, or adding a method would change the class itself.
        if child.kind() == ":"
            && node.kind() != "class_definition"
            && let Some(block) = node.child("block")
        {
            tokens.structure(
                child.span().end,
                "block",
                block.children().filter(|&statement| !is_prose(statement)).count(),
            );
        }
    }
    if !keeps_parentheses {
        tokens.end_list();
    }
}

/// Marks what would be layout anywhere else.
fn mark_meaning(node: Node<'_>, tokens: &mut Tokens) {
    let start = node.span().start;
    match node.kind() {
        // `d[1,]` has a tuple as its key, and `(a) = b` unpacks nothing.
        "subscript" if node.fields("subscript").count() == 1 && node.child(",").is_some() => tokens.mark(start, ","),
        "tuple_pattern" if node.children().count() == 1 && node.child(",").is_none() => tokens.mark(start, "()"),
        // Spaces in these are printed.
        "format_specifier" => tokens.mark(start, node.text()),
        "interpolation" if node.child("=").is_some() => tokens.mark(start, node.text()),
        "string" => mark_raw_quotes(node, tokens),
        "concatenated_string" => node.children().for_each(|part| mark_raw_quotes(part, tokens)),
        _ => {}
    }
}

/// Doctest runs a docstring's examples, each of which ends at an empty line.
fn mark_examples(docstring: Node<'_>, tokens: &mut Tokens) {
    let text = docstring.text().trim_matches(['"', '\'']);
    let start = docstring.span().start;
    let mut is_example = false;
    for line in text.lines().map(str::trim) {
        is_example = line.starts_with(">>>") || is_example && !line.is_empty();
        if is_example {
            tokens.mark_words(start, line);
        }
    }
}

/// In a raw string, a backslash before a quote stays.
fn mark_raw_quotes(string: Node<'_>, tokens: &mut Tokens) {
    let is_raw = string.first().is_some_and(|start| start.text().contains(['r', 'R']));
    for part in string.children().filter(|part| is_raw && part.kind() == "string_content") {
        if part.text().contains("\\'") || part.text().contains("\\\"") {
            tokens.mark(part.span().start, &part.text().replace('\r', ""));
        }
    }
}

/// Marks the coding line, the block in which a script names what it needs, and a docstring that defines its options.
fn mark_header(root: Node<'_>, tokens: &mut Tokens) {
    if let Some(docstring) = root.first().filter(|&first| is_prose(first) && root.source().contains("docopt(")) {
        tokens.mark_words(docstring.span().start, docstring.text());
    }
    let third_line = root.source().match_indices('\n').nth(1).map_or(usize::MAX, |(at, _)| at);
    let mut in_block = false;
    for comment in root.tokens().filter(|node| node.is_comment()) {
        let text = comment.text().trim_end();
        let names_coding = ["coding:", "coding="].iter().any(|word| text.contains(word));
        in_block = text.starts_with("# /// ") || in_block && text != "# ///";
        if in_block || names_coding && (comment.span().start as usize) < third_line {
            tokens.directive(comment);
        }
    }
}

fn is_directive(comment: &str) -> bool {
    comment.split('#').any(|remark| DIRECTIVES.iter().any(|start| remark.trim_start().starts_with(start)))
}

/// Adds adjacent strings as the one that a formatter may make of them, if they are alike and have no placeholders.
fn joined(node: Node<'_>, tokens: &mut Tokens) -> Option<()> {
    let parts = || node.children().filter(|part| part.kind() == "string");
    let first = prefix(parts().next()?.child("string_start")?);
    let is_like = |part: Node<'_>| part.child("string_start").is_some_and(|start| prefix(start) == first);
    parts().all(|part| is_like(part) && part.child("interpolation").is_none()).then(|| {
        tokens.text(node, &first);
        tokens.text(node, &parts().filter_map(|part| part.child("string_content")).map(content).collect::<String>());
    })
}

fn prefix(start: Node<'_>) -> String {
    start.text().to_lowercase().replace(['"', '\'', 'u'], "")
}

fn content(node: Node<'_>) -> String {
    node.text().replace("\\'", "'").replace("\\\"", "\"").replace('\r', "")
}

/// A string that stands alone, as a docstring does.
fn is_prose(node: Node<'_>) -> bool {
    node.kind() == "expression_statement"
        && node.children().all(|part| part.kind() == "string" && part.child("interpolation").is_none())
}
