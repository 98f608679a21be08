//! Turns the symbols that an extractor found into an outline: their order, ids, lines and hashes.

use std::cmp::Reverse;

use lodemap_model::facts::{DefId, Facts};
use lodemap_model::{Flags, Name, Outline, Span, Symbol, SymbolKey, SymbolKind};
use rustc_hash::FxHashMap;
use xxhash_rust::xxh3::xxh3_64;

use super::lines::Lines;
use super::tokens::Tokens;

/// A symbol before its id is known.
pub(crate) struct Draft {
    pub(super) def: DefId,
    /// The symbol whose text holds it.
    parent: DefId,
    kind: SymbolKind,
    name: Span,
    extent: Span,
    pub(crate) flags: Flags,
    pub(crate) signature: Span,
    pub(crate) doc: Span,
    /// Where the definition starts if its doc comment, which [`Draft::extent`] includes, is not counted.
    pub(crate) start: u32,
    pub(crate) home: Home,
    /// What tells it from a namesake: its trait, its `cfg`.
    pub(crate) distinction: Option<String>,
    /// Its name, if the source does not spell it.
    pub(crate) title: Option<String>,
    /// Earlier releases did not see it. Stored ids and hashes must hold, so to other symbols it is not there.
    pub(crate) is_transparent: bool,
}

/// What a symbol's id continues.
#[derive(Default)]
pub(crate) enum Home {
    /// The id of the symbol whose text holds it.
    #[default]
    Parent,
    /// That id and this name, as for a method in an `impl` block.
    Named(String),
    /// The id of another symbol, as for a field that a method assigns.
    Other(DefId),
}

impl Draft {
    pub(crate) fn new(def: DefId, parent: DefId, kind: SymbolKind, name: Span, extent: Span) -> Draft {
        let flags = Flags::NONE;
        let doc = Span::default();
        let start = extent.start;
        Draft {
            def,
            parent,
            kind,
            name,
            extent,
            flags,
            signature: extent,
            doc,
            start,
            home: Home::Parent,
            distinction: None,
            title: None,
            is_transparent: false,
        }
    }

    pub(crate) fn extend_to(&mut self, end: u32) {
        self.extent.end = end;
    }

    pub(super) fn adopt_if_outermost(&mut self, holder: DefId) {
        if self.parent == DefId::FILE && self.def != holder {
            self.parent = holder;
        }
    }

    pub(super) fn name_in<'t>(&'t self, source: &'t str) -> &'t str {
        self.title.as_deref().unwrap_or(self.name.of(source))
    }
}

/// Adds the drafts to the file's outline, and gives every definition its key.
pub(crate) fn finish_outline(
    mut outline: Outline,
    mut drafts: Vec<Draft>,
    facts: &mut Facts,
    path: &str,
    source: &str,
    lines: &Lines,
    tokens: &Tokens,
) -> Outline {
    drafts.sort_by_key(|draft| (draft.extent.start, Reverse(draft.extent.end)));
    let mut index_of = vec![0; facts.defs.len()];
    for (index, draft) in drafts.iter().enumerate() {
        index_of[draft.def.0 as usize] = index + 1;
    }
    let mut inner = vec![Vec::new(); drafts.len() + 1];
    for draft in drafts.iter().filter(|draft| !matches!(draft.home, Home::Other(_))) {
        let parent = index_of[draft.parent.0 as usize];
        let opaque = opaque_around(parent, &drafts, &index_of);
        if opaque != parent {
            inner[parent].push(draft.extent);
        }
        if !draft.is_transparent {
            inner[opaque].push(draft.extent);
        }
    }
    let file = &mut outline.symbols[0];
    file.hashes = tokens.hash(file.extent, Span::default(), Span::default(), &inner[0]);

    let ids = qualified_names(&mut drafts, &index_of, source);
    for ((draft, (id, name_end)), inner) in drafts.iter().zip(ids).zip(&inner[1..]) {
        let key = SymbolKey::of(&format!("{path}::{id}"));
        facts.defs[draft.def.0 as usize].key = key;
        let start = outline.names.len();
        outline.names.push_str(&id);
        let line = lines.at(draft.name.start);
        outline.symbols.push(Symbol {
            key,
            kind: draft.kind,
            flags: draft.flags,
            parent: index_of[draft.parent.0 as usize] as u32,
            qualified: Span::from(start..start + id.len()),
            name: Span::from(start + name_end - draft.name_in(source).len()..start + name_end),
            start_line: lines.at(draft.start).min(line),
            line,
            end_line: lines.at(draft.extent.end.saturating_sub(1)).max(line),
            extent: draft.extent,
            signature: draft.signature,
            doc: draft.doc,
            hashes: tokens.hash(draft.extent, draft.signature, draft.name, inner),
        });
    }
    key_other_defs(facts);
    outline
}

/// The index in the outline of this symbol or, if it is transparent, of the nearest around it that is not.
fn opaque_around(mut index: usize, drafts: &[Draft], index_of: &[usize]) -> usize {
    while index > 0 && drafts[index - 1].is_transparent {
        index = index_of[drafts[index - 1].parent.0 as usize];
    }
    index
}

/// Each draft's id after `PATH::`, and where its own name ends in that.
fn qualified_names(drafts: &mut [Draft], index_of: &[usize], source: &str) -> Vec<(String, usize)> {
    let mut plain = vec![String::new()];
    for index in 0..drafts.len() {
        let draft = &drafts[index];
        let parent = index_of[draft.parent.0 as usize];
        let parent = if draft.is_transparent { parent } else { opaque_around(parent, drafts, index_of) };
        let (outer, middle) = match &draft.home {
            Home::Parent => (parent, ""),
            Home::Named(name) => (parent, name.as_str()),
            Home::Other(def) => (index_of[def.0 as usize], ""),
        };
        let is_in_component = outer > 0 && drafts[outer - 1].kind == SymbolKind::Component;
        let outer = plain.get(outer).filter(|_| !is_in_component).map_or("", String::as_str);
        let segments = [outer, middle, draft.name_in(source)];
        plain.push(segments.into_iter().filter(|segment| !segment.is_empty()).collect::<Vec<_>>().join("."));
        if draft.distinction.is_none() && parent > 0 {
            drafts[index].distinction = drafts[parent - 1].distinction.clone();
        }
    }
    // A function or type keeps the plain id beside a field or module of its name.
    let is_major = |draft: &Draft| draft.kind.is_function() || draft.kind.is_type();
    let mut namesakes: FxHashMap<(&str, bool), u32> = FxHashMap::default();
    for (draft, name) in drafts.iter().zip(&plain[1..]).filter(|(draft, _)| !draft.is_transparent) {
        *namesakes.entry((name, is_major(draft))).or_default() += 1;
    }
    let mut seen: FxHashMap<Name, u32> = FxHashMap::default();
    let mut distinguish = |draft: &Draft, name: &String| {
        let yields = !is_major(draft) && namesakes.contains_key(&(name, true));
        let id = match &draft.distinction {
            _ if yields => format!("{name}@{}", draft.kind.as_str()),
            Some(distinction) if namesakes.get(&(name.as_str(), is_major(draft))) > Some(&1) => {
                format!("{name}@{distinction}")
            }
            _ => name.clone(),
        };
        let order = seen.entry(Name::of(&id)).and_modify(|order| *order += 1).or_insert(1);
        (if *order == 1 { id } else { format!("{id}#{order}") }, name.len())
    };
    // A transparent symbol takes no id that another would have had without it.
    let mut ids = vec![Default::default(); drafts.len()];
    for is_transparent in [false, true] {
        for (index, draft) in drafts.iter().enumerate().filter(|(_, draft)| draft.is_transparent == is_transparent) {
            ids[index] = distinguish(draft, &plain[index + 1]);
        }
    }
    ids
}

/// Keys a definition that is no symbol by its parent, its name and its order among such namesakes.
fn key_other_defs(facts: &mut Facts) {
    facts.defs[0].is_symbol = true;
    let mut seen: FxHashMap<(DefId, Name), u64> = FxHashMap::default();
    for index in 0..facts.defs.len() {
        let def = &facts.defs[index];
        if !def.is_symbol {
            let order = seen.entry((def.parent, def.name)).and_modify(|order| *order += 1).or_default();
            let parts = [facts.def(def.parent).key.0, def.name.0, *order].map(u64::to_le_bytes);
            facts.defs[index].key = SymbolKey(xxh3_64(parts.as_flattened()));
        }
    }
}
