//! A macro's tokens, rewritten into code that the grammar accepts. Every token keeps its offset.

use crate::toolkit::syntax::Node;

const ITEM_STARTS: [&str; 12] =
    ["#", "pub", "fn", "struct", "enum", "static", "const", "impl", "trait", "type", "mod", "use"];

/// One expression and a semicolon.
pub(super) struct Fragment {
    pub(super) text: Vec<u8>,
    pub(super) offset: u32,
}

impl Fragment {
    /// A macro's arguments as a block of items or statements, as a `match`, or else as an array.
    pub(super) fn arguments(name: Node<'_>, tree: Node<'_>) -> Fragment {
        let tokens: Vec<_> = tree.tokens().filter(|token| !token.is_comment()).collect();
        if name.text().ends_with("matches")
            && let Some(fragment) = Fragment::pattern_test(name, tree, &tokens)
        {
            return fragment;
        }
        let mut fragment = Fragment::of(tree);
        let has_arms = tokens.iter().any(|token| token.text() == "=>");
        let is_block =
            tree.text().starts_with('{') || tokens.get(1).is_some_and(|first| ITEM_STARTS.contains(&first.text()));
        for &[before, token] in tokens.array_windows() {
            match token.text() {
                "=>" | "," if has_arms && is_block => fragment.replace(token, ";"),
                "=>" => fragment.replace(token, ","),
                "if" | "else" if name.text() == "cfg_if" => fragment.replace(token, ""),
                // The sigils and options of `tracing` and `log`.
                "?" | "%" if matches!(before.text(), "(" | "," | "=") => fragment.replace(token, ""),
                ":" if matches!(before.text(), "target" | "parent") && !is_block => fragment.replace(token, "="),
                _ => {}
            }
        }
        if is_block { fragment.enclosed(tree, "{", "}") } else { fragment.enclosed(tree, "[", "]") }
    }

    /// A template as a block, with each repetition written once.
    pub(super) fn template(tree: Node<'_>) -> Fragment {
        let mut fragment = Fragment::of(tree);
        for node in tree.descendants() {
            let start = node.span().start;
            let text = node.text();
            match node.kind() {
                "metavariable" => fragment.write(start, 1, "_"),
                "token_repetition" if let Some((opening, closing)) = text.find('(').zip(text.rfind(')')) => {
                    fragment.write(start, opening + 1, "");
                    fragment.write(start + closing as u32, text.len() - closing, "");
                }
                _ => {}
            }
        }
        fragment.enclosed(tree, "{", "}")
    }

    /// `matches!(value, pattern if guard)` as `match value { pattern if guard => 0 }`.
    fn pattern_test(name: Node<'_>, tree: Node<'_>, tokens: &[Node<'_>]) -> Option<Fragment> {
        let mut commas = tokens.iter().filter(|token| token.text() == ",");
        let first = commas.next()?;
        let end = commas.next().or(tokens.last())?;
        let padding = (tree.span().start - name.span().start) as usize + 1;
        let arguments = tree.text().get(1..(end.span().start - tree.span().start) as usize)?;
        let text = format!("{}{arguments}=>0}};", " ".repeat(padding)).into_bytes();
        let mut fragment = Fragment { text, offset: name.span().start };
        fragment.replace(name, "match");
        fragment.replace(*first, "{");
        Some(fragment)
    }

    fn of(tree: Node<'_>) -> Fragment {
        Fragment { text: tree.text().as_bytes().to_vec(), offset: tree.span().start }
    }

    fn enclosed(mut self, tree: Node<'_>, opening: &str, closing: &str) -> Fragment {
        for (bracket, with) in tree.tokens().take(1).zip([opening]).chain(tree.tokens().last().zip(Some(closing))) {
            self.replace(bracket, with);
        }
        self.text.push(b';');
        self
    }

    fn replace(&mut self, node: Node<'_>, with: &str) {
        self.write(node.span().start, node.text().len(), with);
    }

    /// Overwrites `length` bytes, padding `with` with spaces.
    fn write(&mut self, start: u32, length: usize, with: &str) {
        let padded = with.bytes().chain(std::iter::repeat(b' '));
        let bytes = self.text.iter_mut().skip((start - self.offset) as usize).take(length);
        bytes.zip(padded).for_each(|(byte, new)| *byte = new);
    }
}
