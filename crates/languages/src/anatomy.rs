//! What a diff needs to know of a file beside its outline: which of its code only imports, and where each symbol stands.
//!
//! The map keeps none of this, since only the files of a diff are asked.

use std::collections::BTreeSet;

use lodemap_model::{CodeHash, Outline, Span, SymbolKind};

use crate::profile::Profile;
use crate::syntax::{MAX_DEPTH, Node};
use crate::tokens::Tokens;

pub struct Dissection {
    pub outline: Outline,
    /// One for each symbol of the outline.
    pub anatomies: Vec<Anatomy>,
}

#[derive(Clone, Debug, Default)]
pub struct Anatomy {
    /// Its own code, without its imports and the blocks that only hold symbols.
    pub code: CodeHash,
    pub imports: BTreeSet<Import>,
    pub position: Position,
    /// The header of the block that holds it, such as `impl Read for File`.
    pub block: Option<CodeHash>,
}

/// Where a symbol stands in the code of its parent. Adding or removing other symbols does not change it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Position {
    words_before: u32,
    depth: i32,
}

/// One name that an import binds.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Import {
    /// `*` if it binds all that a module has.
    pub name: String,
    /// All that the statement says of it, conditions included. It is only fit for comparing, and findings store its hash.
    pub origin: String,
}

/// The statements of a file that run nothing by themselves.
#[derive(Default)]
pub(crate) struct Scaffolding {
    pub(crate) imports: Vec<(Span, Vec<Import>)>,
    /// Those that are no symbols, and exist to hold some.
    pub(crate) blocks: Vec<Span>,
}

/// Reads a file as [`crate::extract_decoded`] does.
pub fn dissect(path: &str, text: &str, bytes: &[u8]) -> Dissection {
    let mut scaffolding = Scaffolding::default();
    let (extraction, tokens) = crate::read(path, text, bytes, MAX_DEPTH, |language, root| {
        (Profile::of(language).reading.scaffolding)(root, &mut scaffolding);
    });
    Dissection { anatomies: anatomies(&extraction.outline, &tokens, scaffolding), outline: extraction.outline }
}

impl Import {
    pub(crate) fn new(name: &str, origin: &[&str]) -> Import {
        let origin = origin.iter().map(|part| part.replace(|c: char| c.is_whitespace() || "\"'".contains(c), ""));
        Import { name: name.to_owned(), origin: origin.collect::<Vec<_>>().join(" ") }
    }
}

impl Scaffolding {
    pub(crate) fn add_import(&mut self, statement: Node<'_>, names: impl IntoIterator<Item = Import>) {
        self.imports.push((statement.span(), names.into_iter().collect()));
    }
}

fn anatomies(outline: &Outline, tokens: &Tokens, scaffolding: Scaffolding) -> Vec<Anatomy> {
    let symbols = &outline.symbols;
    let mut anatomies = vec![Anatomy::default(); symbols.len()];
    let mut children = vec![Vec::new(); symbols.len()];
    for (index, symbol) in symbols.iter().enumerate().skip(1) {
        children[symbol.parent as usize].push(index);
    }
    let mut holes: Vec<Vec<Span>> =
        children.iter().map(|inner| inner.iter().map(|&index| symbols[index].extent).collect()).collect();

    for (statement, imports) in scaffolding.imports {
        let holder = holder_of(outline, statement);
        if matches!(symbols[holder].kind, SymbolKind::File | SymbolKind::Module) {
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
