//! A file's code without its layout, as each language's walk over the syntax tree collects it.
//!
//! The list of tokens is what the first release hashed, and stored anchors hold those hashes, so no walk may add to it
//! or drop from it. What the list does not tell goes into groups and marks. Tests pin the hashes of both.

mod hashing;
pub(crate) mod listing;

use lodemap_model::Span;
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use crate::toolkit::syntax::Node;

#[derive(Default)]
pub(crate) struct Tokens {
    list: Vec<Token>,
    /// How many of the tokens are words.
    words: u32,
    /// By their ends, the inner first. No two are the same, so brackets that a formatter adds or drops make none.
    groups: Vec<Group>,
    marks: Vec<Mark>,
    /// The tokens that hold U+FFFD.
    undecoded: Vec<Span>,
    /// A comma that counts only if something other than a closing bracket follows.
    comma: Option<u32>,
}

/// What means nothing in a language whose tokens are the leaves of its tree.
pub(crate) struct Spelling {
    /// The kinds of token that a formatter may add or drop.
    pub(crate) unwritten: &'static [&'static str],
    /// The kinds of node that only list statements. As groups, they would make `a⏎b` look like the statement `a b`.
    pub(crate) sequences: &'static [&'static str],
    pub(crate) is_directive: fn(&str) -> bool,
}

struct Token {
    start: u32,
    /// How many words come before it.
    place: u32,
    hash: u64,
    role: Role,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Role {
    /// Any token of the source but a comma.
    Word,
    Comma,
    /// It stands for brackets or indentation.
    Structure,
}

/// The words from `first` up to `end`, which one node of the tree holds.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Group {
    first: u32,
    end: u32,
}

/// Something that has meaning, and is no token.
struct Mark {
    start: u32,
    hash: u64,
}

impl Spelling {
    pub(crate) const PLAIN: Spelling = Spelling { unwritten: &[], sequences: &[], is_directive: |_| false };
}

impl Tokens {
    pub(crate) fn of_leaves(root: Node<'_>, spelling: &Spelling) -> Tokens {
        let mut tokens = Tokens::default();
        tokens.add_leaves(root, spelling);
        tokens
    }

    fn add_leaves(&mut self, parent: Node<'_>, spelling: &Spelling) {
        for node in parent.tokens() {
            match node.kind() {
                // The first release hashed the `///` of each line of a C# doc comment.
                "documentation_comment" => node.tokens().for_each(|slashes| self.leaf(slashes)),
                _ if node.is_comment() => self.comment(node, spelling.is_directive),
                kind if node.is_leaf() && spelling.unwritten.contains(&kind) => {}
                _ if node.is_leaf() => self.leaf(node),
                kind if spelling.sequences.contains(&kind) => self.add_leaves(node, spelling),
                _ => self.group(node, |tokens| tokens.add_leaves(node, spelling)),
            }
        }
    }

    /// Adds a node's text as one token.
    pub(crate) fn leaf(&mut self, node: Node<'_>) {
        let text = node.text();
        let start = node.span().start;
        match text {
            "" => {}
            "," => {
                // Two commas in a row leave a hole in an array.
                if self.comma.replace(start).is_some() {
                    self.mark(start, ",");
                }
            }
            ")" | "]" | "}" | ">" => {
                self.comma = None;
                self.text(node, text);
            }
            _ if text.contains('\r') => self.text(node, &text.replace('\r', "")),
            _ => self.text(node, text),
        }
    }

    /// Adds `text` in place of a node's own.
    pub(crate) fn text(&mut self, node: Node<'_>, text: &str) {
        self.spelt(node.span(), text);
    }

    /// Adds `text` in place of what a span holds.
    pub(crate) fn spelt(&mut self, span: Span, text: &str) {
        if !text.is_ascii() && text.contains(char::REPLACEMENT_CHARACTER) {
            self.undecoded.push(span);
        }
        self.push(span.start, xxh3_64(text.as_bytes()), Role::Word);
    }

    /// Adds the start of a structure whose brackets are left out, or are not written.
    pub(crate) fn structure(&mut self, at: u32, label: &str, parts: usize) {
        self.push(at, xxh3_64_with_seed(label.as_bytes(), parts as u64 + 1), Role::Structure);
    }

    /// Forgets a comma that nothing followed in its list.
    pub(crate) fn end_list(&mut self) {
        self.comma = None;
    }

    /// Records that the tokens which `add_parts` adds belong together, and marks the text that no child of `node` has.
    pub(crate) fn group(&mut self, node: Node<'_>, add_parts: impl FnOnce(&mut Tokens)) {
        let first = self.words;
        add_parts(self);
        let group = Group { first, end: self.words };
        if group.end - group.first > 1 && self.groups.last() != Some(&group) {
            self.groups.push(group);
        }
        let mut start = node.span().start;
        let end = Span { start: node.span().end, end: node.span().end };
        for child in node.tokens().map(Node::span).chain([end]) {
            if start < child.start {
                self.mark_hidden(Span { start, end: child.start }, node.source());
            }
            start = child.end;
        }
    }

    /// Grammars give some text no node, such as the separator of a repetition in a macro.
    fn mark_hidden(&mut self, between: Span, source: &str) {
        let text = between.of(source);
        if !text.bytes().all(|byte| byte.is_ascii_whitespace() || byte == b'\\') {
            self.mark(between.start, text.trim());
        }
    }

    /// A comment counts if it is the line that names a script's interpreter, or a directive.
    pub(crate) fn comment(&mut self, comment: Node<'_>, is_directive: fn(&str) -> bool) {
        if comment.span().start == 0 && comment.text().starts_with("#!") || is_directive(comment.text()) {
            self.directive(comment);
        }
    }

    pub(crate) fn directive(&mut self, comment: Node<'_>) {
        self.mark_words(comment.span().start, comment.text());
    }

    pub(crate) fn mark_words(&mut self, start: u32, text: &str) {
        self.mark(start, &text.split_whitespace().collect::<Vec<_>>().join(" "));
    }

    /// Marks which part of `node` each child is, where only unwritten tokens tell: `for (a;;)` is not `for (;a;)`.
    pub(crate) fn mark_roles(&mut self, node: Node<'_>) {
        node.children().for_each(|child| self.mark(child.span().start, child.role()));
    }

    pub(crate) fn mark(&mut self, start: u32, meaning: &str) {
        self.marks.push(Mark { start, hash: xxh3_64(meaning.as_bytes()) });
    }

    /// Marks the bytes that tokens have lost in decoding, and makes all ready for hashing.
    pub(crate) fn complete(&mut self, text: &str, bytes: &[u8]) {
        if !self.undecoded.is_empty() {
            for (start, lost) in lost_bytes(text, bytes) {
                let token = self.undecoded.get(self.undecoded.partition_point(|token| token.end <= start));
                if token.is_some_and(|token| token.start <= start) {
                    self.marks.push(Mark { start, hash: xxh3_64(lost) });
                }
            }
        }
        self.marks.sort_by_key(|mark| mark.start);
    }

    fn push(&mut self, start: u32, hash: u64, role: Role) {
        if let Some(comma) = self.comma.take() {
            self.push(comma, xxh3_64(b","), Role::Comma);
        }
        self.list.push(Token { start, place: self.words, hash, role });
        self.words += u32::from(role == Role::Word);
    }
}

/// For a file that has no tokens. It is 0 if decoding lost nothing.
pub(crate) fn hash_of_lost_bytes(text: &str, bytes: &[u8]) -> u32 {
    lost_bytes(text, bytes).fold(0, |hash, (_, lost)| xxh3_64_with_seed(lost, hash)) as u32
}

/// Where `text` has U+FFFD, and what `bytes` has for it.
fn lost_bytes<'b>(text: &str, bytes: &'b [u8]) -> impl Iterator<Item = (u32, &'b [u8])> {
    let originals = bytes.utf8_chunks().flat_map(|chunk| {
        let written = chunk.valid().matches(char::REPLACEMENT_CHARACTER).map(str::as_bytes);
        written.chain(Some(chunk.invalid()).filter(|invalid| !invalid.is_empty()))
    });
    text.match_indices(char::REPLACEMENT_CHARACTER).map(|(start, _)| start as u32).zip(originals)
}
