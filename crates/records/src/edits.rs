//! What has been edited since a record began.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use lodemap_analysis::Error as Failure;
use lodemap_analysis::change::{Change, Comparison, Extent, OtherChange};
use lodemap_analysis::symbols::{function_around, holds};
use lodemap_git::Diff;
use lodemap_graph::{ChangeKind, SymbolRef};
use lodemap_ledger::{Baseline, path_of};
use lodemap_model::{AnchorHash, CodeHash, Flags};

use crate::{Checkout, Edit, Result, WorkTree};

/// A baseline is stored, so it does not list more symbols than this.
const MAX_DIRTY_SYMBOLS: usize = 5000;

/// The state from which later edits are told. A tree that equals its commit needs no map for it.
pub fn baseline<'c>(
    tree: &WorkTree,
    commit: Option<String>,
    uncommitted: Option<Diff>,
    checkout: impl FnOnce() -> Result<Checkout<'c>>,
) -> Result<Baseline> {
    let dirty = uncommitted.map(|diff| {
        let files = diff.files.into_iter().take(MAX_DIRTY_SYMBOLS);
        files.map(|file| format!("{}{}", tree.prefix(), file.path)).collect::<Vec<_>>()
    });
    let is_clean = commit.is_some() && dirty.as_ref().is_some_and(Vec::is_empty);
    let edits = if is_clean { Some(Vec::new()) } else { checkout()?.edits_against(commit.as_ref())? };
    let edits = edits.filter(|edits| edits.len() <= MAX_DIRTY_SYMBOLS);
    let symbols = edits.map(|edits| edits.into_iter().map(|edit| (edit.symbol, edit.hash)).collect());
    Ok(Baseline { commit, dirty: dirty.unwrap_or_default(), symbols })
}

impl Checkout<'_> {
    /// Several parts of an answer ask, and each asking would run git and parse the old files.
    pub fn edits_since(&self, baseline: &Baseline) -> Result<Rc<[Edit]>> {
        if let Some((known, edits)) = &*self.last_edits.borrow()
            && known == baseline
        {
            return Ok(Rc::clone(edits));
        }
        let edits: Rc<[Edit]> = self.find_edits(baseline)?.into();
        self.last_edits.replace(Some((baseline.clone(), Rc::clone(&edits))));
        Ok(edits)
    }

    fn find_edits(&self, baseline: &Baseline) -> Result<Vec<Edit>> {
        let mut before: BTreeMap<_, _> = baseline.symbols.iter().flatten().cloned().collect();
        if baseline.symbols.is_none() {
            self.gaps.add("what was uncommitted at the start is not on record, so it cannot be told from later edits");
        }
        let can_tell = baseline.symbols.is_some() || baseline.commit.is_some();
        let Some(mut edits) = self.edits_against(baseline.commit.as_ref())?.filter(|_| can_tell) else {
            return Ok(Vec::new());
        };

        // Of a file that it did not parse, the first release listed no symbol, but the hash of the whole text.
        let is_as_it_was = |(id, then): (&String, &Option<AnchorHash>)| {
            let file = self.find(id).filter(|file| file.flags.has(Flags::ANCHORED_BY_TEXT))?;
            then.as_ref()?.agrees_with(&own_hash(file)).then(|| id.clone())
        };
        let untouched: BTreeSet<_> = before.iter().filter_map(is_as_it_was).collect();
        edits.retain(|edit| !untouched.contains(edit.path()));
        before.retain(|id, _| !untouched.contains(path_of(id)));

        edits.retain_mut(|edit| {
            let was = before.remove(&edit.symbol);
            if was.is_some() && edit.kind == ChangeKind::Added {
                edit.kind = ChangeKind::Body;
            }
            match (was, &edit.hash) {
                (Some(Some(then)), Some(now)) => !then.agrees_with(now),
                (Some(None), None) => false,
                // The first release kept no hash of a file that the map skips.
                (Some(None), Some(_)) => self.find(&edit.symbol).is_some(),
                _ => true,
            }
        });

        // The rest differed from the commit then, and no longer do.
        let restored = before.into_keys().filter(|symbol| self.can_see(symbol) && self.admits(symbol));
        edits.extend(restored.map(|symbol| match self.find(&symbol) {
            Some(found) => self.edit(found, ChangeKind::Body),
            None => Edit { symbol, kind: ChangeKind::Removed, is_test: false, was: None, hash: None },
        }));
        Ok(edits)
    }

    /// Without a commit, everything is new. Nothing is known without a map, or if git cannot compare.
    fn edits_against(&self, commit: Option<&String>) -> Result<Option<Vec<Edit>>> {
        let Ok(graph) = self.graph() else { return Ok(None) };
        let Some(commit) = commit else {
            let outermost = graph.files().flat_map(|(file, _)| graph.symbols_in(file));
            let outermost = outermost.filter(|&symbol| function_around(symbol).is_none());
            return Ok(Some(outermost.map(|symbol| self.edit(symbol, ChangeKind::Added)).collect()));
        };
        let snapshot = self.snapshot()?;
        let change = Comparison::Since(commit).read(snapshot.map().folders()).and_then(|mut diff| {
            diff.files.retain(|file| self.admits(&self.stored(&file.path)));
            Change::of(snapshot, diff, Extent::Whole)
        });
        match change {
            Err(error @ (Failure::Git(_) | Failure::NoRepository(_))) => {
                self.gaps.add(format!("edits since the start are not known: {error}"));
                Ok(None)
            }
            change => self.edits_in(&change?).map(Some),
        }
    }

    pub(crate) fn edits_in(&self, change: &Change) -> Result<Vec<Edit>> {
        let graph = self.graph()?;
        let mut edits = BTreeMap::new();
        let mut add = |edit: Edit| _ = edits.entry(edit.symbol.clone()).or_insert(edit);
        let absent = |id, kind, is_test| Edit { symbol: self.stored(id), kind, is_test, was: None, hash: None };

        for changed in change.symbols.iter().filter(|changed| changed.change != ChangeKind::Layout) {
            let Some(symbol) = changed.id.map(|id| graph.symbol(id)) else {
                add(absent(&changed.symbol.id, changed.change, changed.test_code));
                continue;
            };
            add(Edit { was: changed.was.as_ref().map(|was| self.stored(was)), ..self.edit(symbol, changed.change) });
            if let Some(was) = &changed.was {
                add(absent(was, ChangeKind::Removed, changed.test_code));
            }
            if matches!(changed.change, ChangeKind::Added | ChangeKind::Moved) {
                for inner in graph.symbols_in(symbol.file).filter(|&inner| holds(symbol, inner)) {
                    add(self.edit(inner, changed.change));
                }
            }
        }

        // The files of a submodule that was read are in the change themselves.
        let others = change.other_files.iter().filter(|file| file.is_unread || file.change != OtherChange::Submodule);
        for path in others.map(|file| &file.path) {
            add(match graph.file_at(path) {
                Some(file) => self.edit(graph.file_symbol(file), ChangeKind::Body),
                None if self.tree.root().join(path).symlink_metadata().is_ok() => {
                    let digest = self.map()?.digest(path).ok();
                    let hash = digest.map(|digest| AnchorHash::new(CodeHash::flat(digest)));
                    Edit { hash, ..absent(path, ChangeKind::Body, false) }
                }
                None => absent(path, ChangeKind::Removed, false),
            });
        }
        Ok(edits.into_values().collect())
    }

    fn edit(&self, symbol: SymbolRef<'_>, kind: ChangeKind) -> Edit {
        let (symbol, kind) = function_around(symbol).map_or((symbol, kind), |function| (function, ChangeKind::Body));
        Edit {
            symbol: self.stored(symbol),
            kind,
            is_test: symbol.flags.has(Flags::TEST_CODE),
            was: None,
            hash: Some(own_hash(symbol)),
        }
    }
}

/// The hash of what no other symbol accounts for.
pub fn own_hash(symbol: SymbolRef<'_>) -> AnchorHash {
    let is_whole = symbol.kind.is_function() || symbol.flags.has(Flags::ANCHORED_BY_TEXT);
    AnchorHash::new(if is_whole { symbol.hashes.whole } else { symbol.hashes.own })
}
