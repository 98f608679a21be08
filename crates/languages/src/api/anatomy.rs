//! What a diff needs to know of a file beside its outline: which of its code only imports, and where each symbol stands.
//!
//! The map keeps none of this, since only the files of a diff are asked.

use std::collections::BTreeSet;

use lodemap_model::{CodeHash, Outline, Span, Symbol, SymbolKind, TestNaming};
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use super::code::code_of;
use super::extract::{place_in_file, read};
use crate::toolkit::builder::Extraction;
use crate::toolkit::profile::Profile;
use crate::toolkit::scaffolding::{Import, Scaffolding};
use crate::toolkit::syntax::MAX_DEPTH;
use crate::toolkit::tokens::Tokens;
use crate::toolkit::tokens::listing::Listing;

pub struct Dissection {
    pub extraction: Extraction,
    /// One for each symbol of the outline.
    pub anatomies: Vec<Anatomy>,
    pub listing: Listing,
}

#[derive(Clone, Debug, Default)]
pub struct Anatomy {
    /// Its own code, without its imports and the blocks that only hold symbols.
    pub code: CodeHash,
    pub imports: BTreeSet<Import>,
    pub position: Position,
    /// The header of the block that holds it, such as `impl Read for File`.
    pub block: Option<CodeHash>,
    pub wording: Wording,
}

/// Hashes of a symbol's text, with its comments and layout.
#[derive(Clone, Copy, Debug, Default)]
pub struct Wording {
    whole: u64,
    doc: u64,
    /// Its lines that are not blank, without its docs and the symbols inside it.
    own: u64,
}

/// Where a symbol stands in the code of its parent. Adding or removing other symbols does not change it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Position {
    words_before: u32,
    depth: i32,
}

/// Reads a file as [`crate::extract_decoded`] does.
pub fn dissect(path: &str, text: &str, bytes: &[u8]) -> Dissection {
    dissect_with(path, text, bytes, &TestNaming::default())
}

/// Reads a file as [`crate::extract_with`] does.
pub fn dissect_with(path: &str, text: &str, bytes: &[u8], naming: &TestNaming) -> Dissection {
    let mut scaffolding = Scaffolding::default();
    let code = code_of(path, text);
    let (mut extraction, tokens) = read(path, text, code.as_ref(), bytes, naming, MAX_DEPTH, |language, root| {
        (Profile::of(language).reading.scaffolding)(root, &mut scaffolding);
    });
    let outline = &mut extraction.outline;
    let mut anatomies = anatomies(outline, &tokens, scaffolding, code.as_ref().map_or(text, |code| &code.text));
    if let Some(code) = code.as_ref().filter(|code| code.is_decoded()) {
        place_in_file(outline, code, text);
        // A notebook's prose and outputs are its file's wording.
        let outermost = outline.symbols.iter().skip(1).filter(|symbol| symbol.parent == 0);
        let inner: Vec<_> = outermost.map(|symbol| symbol.extent).collect();
        anatomies[0].wording = Wording::of(&outline.symbols[0], &inner, text);
    }
    let listing = Listing::new(&tokens, text, |byte| code.as_ref().map_or(byte, |code| code.byte_in_file(byte)));
    Dissection { extraction, anatomies, listing }
}

/// How many bytes of code a symbol has after its header or name, without layout and the signs that only delimit.
pub fn body_bytes(symbol: &Symbol, name: &str, text: &str) -> usize {
    let start = match symbol.kind {
        SymbolKind::File => 0,
        kind if kind.is_function() || kind.is_type() => symbol.signature.end.max(symbol.doc.end),
        _ => symbol.signature.start + name.len() as u32,
    };
    let body = Span { start, end: symbol.extent.end }.of(text);
    body.bytes().filter(|byte| !byte.is_ascii_whitespace() && !b":{};".contains(byte)).count()
}

impl Wording {
    /// Whether the docs and the own lines are the same, but for blank lines and line ends.
    pub fn reads_as(self, other: Wording) -> bool {
        self.whole == other.whole || self.doc == other.doc && self.own == other.own
    }

    /// `inner` are the extents of the symbols directly inside.
    fn of(symbol: &Symbol, inner: &[Span], text: &str) -> Wording {
        let own = own_text(symbol, inner, text);
        Wording {
            whole: xxh3_64(symbol.extent.of(text).as_bytes()),
            doc: hash_lines(symbol.doc.of(text).lines()),
            own: hash_lines(own.lines().filter(|line| !line.trim().is_empty())),
        }
    }
}

fn anatomies(outline: &Outline, tokens: &Tokens, scaffolding: Scaffolding, text: &str) -> Vec<Anatomy> {
    let symbols = &outline.symbols;
    let mut anatomies = vec![Anatomy::default(); symbols.len()];
    let mut children = vec![Vec::new(); symbols.len()];
    for (index, symbol) in symbols.iter().enumerate().skip(1) {
        children[symbol.parent as usize].push(index);
    }
    let mut holes: Vec<Vec<Span>> =
        children.iter().map(|inner| inner.iter().map(|&index| symbols[index].extent).collect()).collect();
    for (index, symbol) in symbols.iter().enumerate() {
        anatomies[index].wording = Wording::of(symbol, &holes[index], text);
    }

    for (statement, imports) in scaffolding.imports {
        let holder = holder_of(outline, statement);
        if matches!(symbols[holder].kind, SymbolKind::File | SymbolKind::Module | SymbolKind::Component) {
            holes[holder].push(statement);
            anatomies[holder].imports.extend(imports);
        }
    }
    for block in scaffolding.blocks {
        let holder = holder_of(outline, block);
        let starting_at = |byte| children[holder].partition_point(|&index| symbols[index].extent.start < byte);
        let members = &children[holder][starting_at(block.start)..starting_at(block.end)];
        let extents: Vec<_> = members.iter().map(|&index| symbols[index].extent).collect();
        let header = tokens.excerpt(block, &extents).hash_as_written();
        members.iter().for_each(|&index| anatomies[index].block = Some(header));
        // An empty block, such as `impl Send for File {}`, has no symbol to show its changes.
        holes[holder].extend((!members.is_empty()).then_some(block));
    }

    let depths = tokens.depths();
    let depth_at = |byte| depths[tokens.place_at(byte) as usize];
    for (index, (symbol, mut holes)) in symbols.iter().zip(holes).enumerate() {
        holes.sort_by_key(|hole| hole.start);
        let code = tokens.excerpt(symbol.extent, &holes);
        anatomies[index].code = code.hash_as_written();
        for &child in &children[index] {
            let start = symbols[child].extent.start;
            let words_before = code.words_before(tokens.place_at(start));
            anatomies[child].position =
                Position { words_before, depth: depth_at(start) - depth_at(symbol.extent.start) };
        }
    }
    anatomies
}

/// The index of the innermost symbol around a statement.
fn holder_of(outline: &Outline, statement: Span) -> usize {
    let symbols = &outline.symbols;
    let mut index = symbols.partition_point(|symbol| symbol.extent.start <= statement.start).saturating_sub(1);
    while index > 0 && symbols[index].extent.end < statement.end {
        index = symbols[index].parent as usize;
    }
    index
}

/// A symbol's text without its docs and the symbols inside it.
fn own_text(symbol: &Symbol, inner: &[Span], source: &str) -> String {
    let mut holes = [inner, &[symbol.doc]].concat();
    if matches!(symbol.kind, SymbolKind::File | SymbolKind::Module) {
        holes.push(symbol.signature);
    }
    holes.sort_by_key(|hole| hole.start);
    let mut text = String::new();
    let mut start = symbol.extent.start;
    for hole in holes.into_iter().filter(|hole| !hole.is_empty()) {
        text.push_str(Span { start, end: hole.start }.of(source));
        start = start.max(hole.end);
    }
    text + Span { start, end: symbol.extent.end }.of(source)
}

fn hash_lines<'t>(lines: impl Iterator<Item = &'t str>) -> u64 {
    lines.fold(0, |hash, line| xxh3_64_with_seed(line.as_bytes(), hash))
}
