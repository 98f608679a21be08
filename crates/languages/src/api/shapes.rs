//! The shapes of functions, by which their copies are found.
//!
//! They are taken while the tree is at hand, since parsing a repository again would cost as much as mapping it.

use lodemap_model::{Name, Outline, Shape, Symbol};
use rustc_hash::FxHashMap;
use xxhash_rust::xxh3::xxh3_64;

use super::words::is_in_word;
use crate::toolkit::profile::Texts;
use crate::toolkit::syntax::{Node, Syntax};

/// What every literal counts as. Words count as small numbers, and signs as their hashes.
const LITERAL: u64 = u64::MAX;

enum Token<'t> {
    /// A name or a keyword.
    Word(&'t str),
    Literal,
    Sign(&'t str),
}

pub(crate) fn shapes(outline: &Outline, syntax: &Syntax<'_>, texts: &Texts) -> Vec<Shape> {
    let mut shapes = Vec::new();
    // By symbol, whether it is a function or lies in one. A parent comes before its children.
    let mut in_function = vec![false; outline.symbols.len()];
    let mut words = FxHashMap::default();
    let mut numbers = Vec::new();
    for (index, symbol) in outline.symbols.iter().enumerate() {
        let is_inner = in_function[symbol.parent as usize];
        in_function[index] = is_inner || symbol.kind.is_function();
        if is_inner || !symbol.kind.is_function() {
            continue;
        }
        words.clear();
        numbers.clear();
        for token in tokens(symbol, syntax, texts) {
            let known = words.len() as u64;
            let number = match token {
                Token::Word(word) => *words.entry(word).or_insert(known),
                Token::Literal => LITERAL,
                Token::Sign(sign) => Name::of(sign).0,
            };
            numbers.push(number.to_le_bytes());
        }
        let tokens = numbers.len() as u32;
        if tokens >= Shape::MIN_TOKENS {
            shapes.push(Shape { symbol: index as u32, tokens, hash: xxh3_64(numbers.as_flattened()) });
        }
    }
    shapes
}

/// From a function's header to its end, without comments, its docstring and commas.
fn tokens<'t>(function: &Symbol, syntax: &'t Syntax<'_>, texts: &Texts) -> impl Iterator<Item = Token<'t>> {
    let mut code = function.extent;
    code.start = function.signature.start;
    let mut read_to = 0;
    syntax.starting_in(code).filter_map(move |node| {
        let span = node.span();
        if span.start < read_to {
            return None;
        }
        let is_docstring = function.doc.start <= span.start && span.end <= function.doc.end;
        if node.is_comment() || is_docstring {
            read_to = span.end;
            return None;
        }
        if is_text(node, texts) {
            read_to = span.end;
            return Some(Token::Literal);
        }
        if node.is_leaf() { Token::of_leaf(node.text()) } else { None }
    })
}

/// A string or a character, whatever its parts, or text for a page's reader.
fn is_text(node: Node<'_>, texts: &Texts) -> bool {
    node.is_named()
        && (texts.is_string(node)
            || matches!(node.kind(), "char_literal" | "character_literal" | "rune_literal")
            || texts.prose.contains(&node.kind()) && !node.text().trim().is_empty())
}

impl<'t> Token<'t> {
    fn of_leaf(text: &'t str) -> Option<Token<'t>> {
        match text.trim_ascii() {
            "" | "," => None,
            number if number.starts_with(|c: char| c.is_ascii_digit()) => Some(Token::Literal),
            word if word.contains(is_in_word) => Some(Token::Word(word)),
            sign => Some(Token::Sign(sign)),
        }
    }
}
