//! How the symbols of some files differ between two graphs. Hashes decide, so no hunk is read.

use std::hash::Hash;

use lodemap_model::SymbolKind;
use rustc_hash::FxHashMap;

use crate::{CodeGraph, FileId, SymbolId, SymbolRef};

/// Ordered from the likeliest to break something.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum ChangeKind {
    Removed,
    Renamed,
    Moved,
    Signature,
    Body,
    Added,
    /// A file or module whose own code differs only in what it imports.
    Imports,
    /// Layout, comments and docs only.
    Layout,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct SymbolChange {
    pub kind: ChangeKind,
    /// In the old graph. `None` for what is added.
    pub old: Option<SymbolId>,
    /// In the new graph. `None` for what is removed.
    pub new: Option<SymbolId>,
}

type Pair<'g> = (SymbolRef<'g>, SymbolRef<'g>);

impl CodeGraph {
    /// Pairs each symbol of `old`, which holds only the files that changed, with what it became in `files`.
    ///
    /// A symbol whose tokens are the same comes back as [`ChangeKind::Layout`], whether or not its text is.
    pub fn compare(&self, old: &CodeGraph, files: &[FileId]) -> Vec<SymbolChange> {
        let mut gone: Vec<_> = old.symbols().collect();
        let mut come: Vec<_> = files.iter().flat_map(|&file| self.symbols_in(file)).collect();
        let mut pairs =
            take_pairs(&mut gone, &mut come, |symbol| Some((symbol.path(), plain_id(symbol), symbol.hashes.whole)));
        pairs.extend(take_pairs(&mut gone, &mut come, |symbol| Some((symbol.key, symbol.kind))));
        pairs.extend(take_pairs(&mut gone, &mut come, |symbol| Some((symbol.path(), plain_id(symbol), symbol.kind))));
        pairs
            .extend(take_pairs(&mut gone, &mut come, |symbol| Some((symbol.name(), symbol.kind, symbol.hashes.whole))));
        pairs.extend(take_pairs(&mut gone, &mut come, |symbol| {
            has_body(symbol).then_some((symbol.kind, symbol.hashes.whole))
        }));
        pairs.extend(take_pairs(&mut gone, &mut come, |symbol| Some(plain_id(symbol)).filter(|id| !id.is_empty())));

        let paired = pairs.into_iter().map(|(old, new)| (kind_of(old, new), Some(old.id), Some(new.id)));
        let removed = gone.into_iter().map(|old| (ChangeKind::Removed, Some(old.id), None));
        let added = come.into_iter().map(|new| (ChangeKind::Added, None, Some(new.id)));
        paired.chain(removed).chain(added).map(|(kind, old, new)| SymbolChange { kind, old, new }).collect()
    }
}

/// Takes out the symbols that alone on their side have the same `identity` as one on the other.
fn take_pairs<'g, K: Eq + Hash>(
    gone: &mut Vec<SymbolRef<'g>>,
    come: &mut Vec<SymbolRef<'g>>,
    identity: impl Fn(SymbolRef<'g>) -> Option<K>,
) -> Vec<Pair<'g>> {
    let mut groups: FxHashMap<K, [Vec<SymbolRef<'g>>; 2]> = FxHashMap::default();
    for (side, symbols) in [&*gone, &*come].into_iter().enumerate() {
        for (key, &symbol) in symbols.iter().filter_map(|symbol| Some((identity(*symbol)?, symbol))) {
            groups.entry(key).or_default()[side].push(symbol);
        }
    }
    let pair = |symbol: &SymbolRef<'g>| match groups.get(&identity(*symbol)?)?.each_ref().map(Vec::as_slice) {
        [&[old], &[new]] => Some((old, new)),
        _ => None,
    };
    let pairs = gone.iter().filter_map(pair).collect();
    gone.retain(|symbol| pair(symbol).is_none());
    come.retain(|symbol| pair(symbol).is_none());
    pairs
}

fn kind_of(old: SymbolRef<'_>, new: SymbolRef<'_>) -> ChangeKind {
    let has_signature = new.kind.is_function() || new.kind.is_type() || new.kind == SymbolKind::Variant;
    if old.name() != new.name() {
        ChangeKind::Renamed
    } else if (old.path(), plain_id(old)) != (new.path(), plain_id(new)) {
        ChangeKind::Moved
    } else if old.kind != new.kind || (has_signature && old.hashes.signature != new.hashes.signature) {
        ChangeKind::Signature
    } else if old.hashes.own != new.hashes.own {
        ChangeKind::Body
    } else {
        ChangeKind::Layout
    }
}

/// The id without what tells namesakes apart, which changes when a namesake comes or goes.
fn plain_id(symbol: SymbolRef<'_>) -> &str {
    symbol.qualified().split(['@', '#']).next().unwrap_or_default()
}

/// Two fields or variants with equal hashes are too slight to be taken for one that was renamed.
fn has_body(symbol: SymbolRef<'_>) -> bool {
    !matches!(symbol.kind, SymbolKind::Field | SymbolKind::Variant)
}

impl ChangeKind {
    /// Whether the old id no longer leads to the symbol.
    pub fn can_dangle(self) -> bool {
        matches!(self, ChangeKind::Removed | ChangeKind::Renamed | ChangeKind::Moved)
    }

    /// Whether its users may have to be written otherwise.
    pub fn alters_interface(self) -> bool {
        self.can_dangle() || self == ChangeKind::Signature
    }

    /// Whether code that was there before is gone or may do something else.
    pub fn alters_existing_code(self) -> bool {
        self.alters_interface() || self == ChangeKind::Body
    }

    /// Whether the symbol's own statements are as they were.
    pub fn is_slight(self) -> bool {
        matches!(self, ChangeKind::Imports | ChangeKind::Layout)
    }

    /// Whether the symbol comes, goes or gets another id, with all that is inside it.
    pub fn takes_members_along(self) -> bool {
        self.can_dangle() || self == ChangeKind::Added
    }

    pub fn as_str(self) -> &'static str {
        match self {
            ChangeKind::Removed => "removed",
            ChangeKind::Renamed => "renamed",
            ChangeKind::Moved => "moved",
            ChangeKind::Signature => "signature",
            ChangeKind::Body => "body",
            ChangeKind::Added => "added",
            ChangeKind::Imports => "imports",
            ChangeKind::Layout => "layout",
        }
    }
}
