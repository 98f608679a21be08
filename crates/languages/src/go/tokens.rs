//! The tokens of Go code, the comments that its tools obey, and the values that constants take from their place.

use crate::toolkit::syntax::Node;
use crate::toolkit::tokens::{Spelling, Tokens};

const SPELLING: Spelling = Spelling { unwritten: &[";", "\n", "\0"], sequences: &["statement_list"], is_directive };
const DIRECTIVES: [&str; 6] = ["//go:", "//export ", "//extern ", "//line ", "//sys", "/*line "];

pub(super) fn of(root: Node<'_>) -> Tokens {
    let mut tokens = Tokens::of_leaves(root, &SPELLING);
    let mut comments_above = Vec::new();
    for node in root.descendants() {
        match node.kind() {
            "comment" => comments_above.push(node),
            "package_clause" => comments_above.clear(),
            // The comment above `import "C"` is a C program.
            "import_spec" if node.text() == "\"C\"" => {
                comments_above.drain(..).for_each(|comment| tokens.directive(comment))
            }
            "function_declaration" if is_example(node) => mark_output(node, &mut tokens),
            "const_declaration" => mark_constants(node, &mut tokens),
            "for_clause" => tokens.mark_roles(node),
            _ => {}
        }
    }
    tokens
}

fn is_directive(comment: &str) -> bool {
    // `// +build`, and the markers that generators read.
    let marker = comment.trim_start_matches(['/', ' ']).strip_prefix('+');
    marker.is_some_and(|word| word.starts_with(char::is_alphabetic))
        || DIRECTIVES.iter().any(|start| comment.starts_with(start))
}

fn is_example(function: Node<'_>) -> bool {
    function.field("name").is_some_and(|name| name.text().starts_with("Example"))
}

/// `go test` compares what an example prints with its comments from `Output:` on.
fn mark_output(example: Node<'_>, tokens: &mut Tokens) {
    let comments = example.descendants().filter(|node| node.is_comment());
    let output = comments.skip_while(|comment| !comment.text().to_lowercase().contains("output:"));
    output.for_each(|comment| tokens.directive(comment));
}

/// A constant without a value repeats the type and the expression before it, and `iota` is its place in the group.
fn mark_constants(declaration: Node<'_>, tokens: &mut Tokens) {
    let mut repeated = 0;
    let mut is_counted = false;
    for (place, spec) in declaration.children().enumerate() {
        let start = spec.span().start;
        match spec.field("value") {
            Some(value) => {
                repeated = tokens.hash_of(spec.field("type").unwrap_or(value).span().start..value.span().end);
                is_counted = value.descendants().any(|node| node.text() == "iota");
            }
            None => tokens.mark(start, &repeated.to_string()),
        }
        if is_counted {
            tokens.mark(start, &format!("iota {place}"));
        }
    }
}
