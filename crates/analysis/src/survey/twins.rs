//! Functions that are the same but for their names, literals, comments and layout.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::LazyLock;

use lodemap_graph::SymbolRef;
use lodemap_index::Map;
use lodemap_model::Language;
use rayon::prelude::*;
use regex::Regex;
use serde::Serialize;

use super::definitions;
use crate::target::Target;
use crate::{Brief, Result};

/// Shorter functions are alike by chance.
const MIN_TOKENS: usize = 50;

static HASHES: LazyLock<Regex> = LazyLock::new(|| lexer(r#"#.*|(?s:""".*?"""|'''.*?''')|'(?:\\.|[^'\\\n])*'"#));
/// For languages in which single quotes hold one character, and for those in which they hold a string.
static BRACES: LazyLock<Regex> = LazyLock::new(|| lexer(r"//.*|(?s:/\*.*?\*/|`.*?`)|'(?:\\.|[^'\\])'"));
static SCRIPTS: LazyLock<Regex> = LazyLock::new(|| lexer(r"//.*|(?s:/\*.*?\*/|`.*?`)|'(?:\\.|[^'\\\n])*'"));

#[derive(Serialize)]
pub struct Twins {
    /// Not even a name or a literal differs, beyond the function's own name.
    pub identical: bool,
    pub tokens: usize,
    pub copies: Vec<Brief>,
}

/// The most repeated code first.
pub fn twins(map: &Map, scope: &Target) -> Result<Vec<Twins>> {
    // The twin of one definition or file may be anywhere.
    let whole = Target::ROOT;
    let mut functions = definitions(map.graph(), if scope.file().is_some() { &whole } else { scope });
    functions.retain(|it| it.kind.is_function() && !it.ancestors().any(|outer| outer.kind.is_function()));
    let shapes = functions.par_chunk_by(|a, b| a.file == b.file).map(|of_file| {
        let source = map.source(of_file[0].file)?;
        Ok(of_file.iter().map(|&function| (shape(function, &source), function)).collect::<Vec<_>>())
    });
    let mut groups = BTreeMap::<_, Vec<SymbolRef>>::new();
    for (shape, function) in shapes.collect::<Result<Vec<_>>>()?.into_iter().flatten() {
        groups.entry(shape).or_default().push(function);
    }
    groups.retain(|&(tokens, _), copies| {
        tokens >= MIN_TOKENS && copies.len() > 1 && copies.iter().any(|&it| scope.holds(it))
    });
    let mut groups: Vec<_> = groups.into_iter().map(|((tokens, _), copies)| (tokens, copies)).collect();
    groups.sort_by_key(|(tokens, copies)| (Reverse(tokens * (copies.len() - 1)), copies[0].id));
    let twins = |(tokens, copies): (usize, Vec<SymbolRef>)| {
        let identical = copies.iter().all(|copy| copy.hashes.whole == copies[0].hashes.whole);
        Twins { identical, tokens, copies: copies.into_iter().map(Brief::from).collect() }
    };
    Ok(groups.into_iter().map(twins).collect())
}

/// The number of tokens and their hash. A name counts as the place where it first occurs, and all literals alike.
fn shape(function: SymbolRef, source: &str) -> (usize, u64) {
    let (lexer, comments): (_, &[&str]) = match function.family() {
        Some(Language::Python | Language::Ruby) => (&HASHES, &["#"]),
        Some(Language::TypeScript | Language::Php) => (&SCRIPTS, &["//", "/*"]),
        _ => (&BRACES, &["//", "/*"]),
    };
    let start = function.signature.start as usize;
    let text = source.get(start..function.extent.end as usize).unwrap_or_default();
    let tokens = lexer.find_iter(text).filter(|token| !function.doc.range().contains(&(start + token.start())));
    let (mut hasher, mut names, mut length) = (DefaultHasher::new(), HashMap::new(), 0);
    for token in
        tokens.map(|token| token.as_str()).filter(|it| *it != "," && !comments.iter().any(|mark| it.starts_with(mark)))
    {
        let known = names.len();
        match token.chars().next() {
            Some('"' | '\'' | '`' | '0'..='9') => "literal".hash(&mut hasher),
            Some(first) if first.is_alphabetic() || first == '_' => {
                names.entry(token).or_insert(known).hash(&mut hasher)
            }
            _ => token.hash(&mut hasher),
        }
        length += 1;
    }
    (length, hasher.finish())
}

fn lexer(own_tokens: &str) -> Regex {
    Regex::new(&format!(r#"{own_tokens}|"(?s:\\.|[^"\\])*"|\w+|\S"#)).expect("the pattern is fixed")
}
