//! Making anchors, and finding out what has become of them in this checkout.

use std::cell::{OnceCell, RefCell};
use std::collections::{BTreeSet, HashMap};
use std::rc::Rc;

use lodemap_analysis::selection::Recorded;
use lodemap_analysis::target::{Target, covered};
use lodemap_analysis::{Brief, Gaps, Snapshot};
use lodemap_graph::{CodeGraph, SymbolId, SymbolRef};
use lodemap_index::Map;
use lodemap_languages::body_bytes;
use lodemap_ledger::{Baseline, path_of};
use lodemap_model::{Anchor, AnchorHash, Freshness, SymbolKey};
use lodemap_selectors::{Scene, Selector};
use serde::Serialize;

use crate::{Edit, Result, WorkTree, coverage};

/// A body with less code than this, such as `return self.x`, is too common to tell that a symbol has moved.
const TRIVIAL_BYTES: usize = 12;

/// Stored ids start at the top of the work tree, and those of the map at the root, which may lie below it.
pub struct Checkout<'c> {
    snapshot: lodemap_analysis::Result<&'c Snapshot>,
    pub tree: &'c WorkTree,
    pub(crate) gaps: &'c Gaps,
    /// The one symbol with each hash of tokens, or none if there are several.
    by_hash: OnceCell<HashMap<u64, Option<SymbolRef<'c>>>>,
    ancestors: RefCell<HashMap<String, bool>>,
    recorded: OnceCell<Recorded>,
    /// The stored paths of the only files whose edits count, if not all do.
    confines: Option<BTreeSet<String>>,
    pub(crate) last_edits: RefCell<Option<(Baseline, Rc<[Edit]>)>>,
}

/// A stored symbol in an answer. It may no longer be in the map.
#[derive(Clone, Debug, Serialize)]
#[serde(untagged)]
pub enum Spot {
    Here(Brief),
    Absent { id: String },
}

impl<'c> Checkout<'c> {
    /// If the map cannot be built, every anchor reads `unknown`, and a gap says why.
    pub fn new(
        snapshot: lodemap_analysis::Result<&'c Snapshot>,
        tree: &'c WorkTree,
        gaps: &'c Gaps,
    ) -> Result<Checkout<'c>> {
        match &snapshot {
            Err(error) if error.is_map_unavailable() => gaps.add(format!("code is not checked: {error}")),
            Err(error) => return Err(error.clone().into()),
            Ok(_) => {}
        }
        Ok(Checkout {
            snapshot,
            tree,
            gaps,
            by_hash: OnceCell::new(),
            ancestors: RefCell::default(),
            recorded: OnceCell::new(),
            confines: None,
            last_edits: RefCell::default(),
        })
    }

    pub(crate) fn confined_to(self, files: BTreeSet<String>) -> Checkout<'c> {
        Checkout { confines: Some(files), last_edits: RefCell::default(), ..self }
    }

    /// Whether an edit to a stored id counts.
    pub(crate) fn admits(&self, stored: &str) -> bool {
        self.confines.as_ref().is_none_or(|files| files.contains(path_of(stored)))
    }

    pub fn snapshot(&self) -> Result<&'c Snapshot> {
        Ok(self.snapshot.clone()?)
    }

    pub fn map(&self) -> Result<&'c Map> {
        Ok(self.snapshot()?.map())
    }

    pub fn graph(&self) -> Result<&'c CodeGraph> {
        Ok(self.snapshot()?.graph())
    }

    /// What tests have been seen to execute.
    pub fn recorded(&self) -> Result<&Recorded> {
        if let Some(recorded) = self.recorded.get() {
            return Ok(recorded);
        }
        let recorded = coverage::recorded(self.tree, self.snapshot()?, self.gaps)?;
        Ok(self.recorded.get_or_init(|| recorded))
    }

    /// What some selectors are put to.
    pub fn scene<'s>(&self, selectors: impl IntoIterator<Item = &'s Selector>) -> Result<Scene<'_>> {
        let recorded = selectors.into_iter().any(Selector::asks_for_coverage).then(|| self.recorded()).transpose()?;
        Ok(Scene::new(self.snapshot()?, recorded))
    }

    /// The stored form of an id, a path or a folder of the map.
    pub fn stored(&self, id: impl std::fmt::Display) -> String {
        format!("{}{id}", self.tree.prefix())
    }

    /// The map's form of a stored id, which may lead out of the root.
    pub fn shown(&self, stored: &str) -> String {
        let outside = || "../".repeat(self.tree.prefix().matches('/').count()) + stored;
        stored.strip_prefix(self.tree.prefix()).map_or_else(outside, |id| if id.is_empty() { "." } else { id }.into())
    }

    pub fn find(&self, stored: &str) -> Option<SymbolRef<'c>> {
        let graph = self.graph().ok()?;
        Some(graph.symbol(graph.with_key(SymbolKey::of(stored.strip_prefix(self.tree.prefix())?))?))
    }

    /// The symbols that stored targets stand for.
    pub fn covered(&self, targets: &[String]) -> Vec<SymbolId> {
        let Ok(graph) = self.graph() else { return Vec::new() };
        let target = |stored: &String| match stored.strip_prefix(self.tree.prefix())? {
            folder if folder.is_empty() || folder.ends_with('/') => Some(Target::Folder(folder.into())),
            _ => self.find(stored).map(Target::Symbol),
        };
        targets.iter().filter_map(target).flat_map(|target| covered(graph, &target)).collect()
    }

    /// Whether the map would have the symbol if it existed.
    pub(crate) fn can_see(&self, stored: &str) -> bool {
        self.snapshot.is_ok() && stored.starts_with(self.tree.prefix())
    }

    pub fn spot(&self, stored: &str) -> Spot {
        self.find(stored).map_or_else(|| Spot::Absent { id: self.shown(stored) }, |symbol| Spot::Here(symbol.into()))
    }

    pub fn anchor(&self, symbol: SymbolRef<'_>) -> Anchor {
        Anchor {
            symbol: self.stored(symbol),
            hash: AnchorHash::new(symbol.hashes.whole),
            commit: self.tree.head().cloned(),
        }
    }

    /// An anchor's freshness, and its symbol if that is still to be found.
    pub(crate) fn locate(&self, anchor: &Anchor) -> (Freshness, Option<SymbolRef<'c>>) {
        let symbol = self.find(&anchor.symbol);
        let Some(tokens) = anchor.hash.tokens().filter(|_| self.can_see(&anchor.symbol)) else {
            return (Freshness::Unknown, symbol);
        };
        let is_same = |found: &SymbolRef<'_>| anchor.hash.agrees_with(&AnchorHash::new(found.hashes.whole));
        match symbol.or_else(|| self.sole_holder(tokens).filter(is_same)) {
            Some(found) if symbol.is_none() => (Freshness::Moved, Some(found)),
            Some(found) if is_same(&found) => (Freshness::Fresh, symbol),
            Some(_) => (Freshness::Changed, symbol),
            None if anchor.commit.as_ref().is_some_and(|commit| !self.descends_from(commit)) => {
                (Freshness::Elsewhere, None)
            }
            None => (Freshness::Gone, None),
        }
    }

    /// A stored folder has no hash, so it is fresh for as long as it has a file.
    pub fn folder(&self, stored: &str) -> Freshness {
        match (self.graph(), stored.strip_prefix(self.tree.prefix())) {
            (Ok(graph), Some(folder)) if !graph.files().any(|(_, file)| file.path.starts_with(folder)) => {
                Freshness::Gone
            }
            (Ok(_), _) if self.can_see(stored) || self.tree.prefix().starts_with(stored) => Freshness::Fresh,
            _ => Freshness::Unknown,
        }
    }

    fn sole_holder(&self, tokens: u64) -> Option<SymbolRef<'c>> {
        let graph = self.graph().ok()?;
        let by_hash = self.by_hash.get_or_init(|| {
            let mut by_hash = HashMap::with_capacity(graph.symbol_count());
            for symbol in graph.symbols() {
                by_hash.entry(symbol.hashes.whole.tokens).and_modify(|holder| *holder = None).or_insert(Some(symbol));
            }
            by_hash
        });
        by_hash.get(&tokens)?.filter(|&symbol| !self.is_trivial(symbol))
    }

    fn is_trivial(&self, symbol: SymbolRef<'_>) -> bool {
        let Ok(snapshot) = self.snapshot() else { return true };
        let Ok(source) = snapshot.source(symbol.file) else { return true };
        body_bytes(&symbol, symbol.name(), &source) <= TRIVIAL_BYTES
    }

    fn descends_from(&self, commit: &String) -> bool {
        let ask = || {
            self.tree.head() == Some(commit)
                || self.tree.repository().is_some_and(|repository| repository.descends_from(commit).unwrap_or(false))
        };
        *self.ancestors.borrow_mut().entry(commit.clone()).or_insert_with(ask)
    }
}

impl Spot {
    pub fn id(&self) -> &str {
        match self {
            Spot::Here(brief) => &brief.id,
            Spot::Absent { id } => id,
        }
    }
}

impl std::fmt::Display for Spot {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Spot::Here(brief) => brief.fmt(f),
            Spot::Absent { id } => write!(f, "{id} (not in the map)"),
        }
    }
}
