//! What evidence is anchored to, and what it is still worth in this checkout.

mod basis;
mod first_release;
mod inputs;
pub mod junit;
pub mod passed;
mod uncovered;

use std::collections::{BTreeMap, BTreeSet};

use lodemap_analysis::symbols::function_around;
use lodemap_graph::{SymbolId, SymbolRef};
use lodemap_languages::anchors_evidence;
use lodemap_ledger::memory::Doubt;
use lodemap_ledger::path_of;
use lodemap_ledger::work::{Evidence, Exhibit, Freshness, Hashes, Work};
use lodemap_model::{AnchorHash, CodeHash, SymbolKey};

use basis::Basis;
use first_release::is_only_better_seen;
pub use uncovered::{Loose, Uncovered};

use crate::{Checkout, Result, own_hash};

/// Evidence that reaches more symbols than this is anchored to their files.
const MAX_SYMBOLS: usize = 10_000;
/// A verification keeps the hashes of this many edited symbols. Its evidence has those of the rest.
pub(crate) const MAX_VERIFIED: usize = 5000;
const MAX_MANIFEST_BYTES: u64 = 32 << 20;

/// A piece of work with its evidence as it stands here.
pub struct Support<'a, 'c> {
    pub checkout: &'a Checkout<'c>,
    pub work: &'a Work,
    /// By evidence, what has changed under it. Evidence that cannot be checked has no entry.
    changed: BTreeMap<&'a str, Vec<String>>,
}

impl<'a, 'c> Support<'a, 'c> {
    pub fn new(checkout: &'a Checkout<'c>, work: &'a Work) -> Result<Support<'a, 'c>> {
        let mut changed = BTreeMap::new();
        for exhibit in work.evidence.iter().filter(|exhibit| is_checkable(checkout, &exhibit.evidence)) {
            changed.insert(exhibit.evidence.id.as_str(), changes(checkout, exhibit)?);
        }
        Ok(Support { checkout, work, changed })
    }

    /// For work whose edits are in another checkout, against which alone its evidence can be checked.
    pub fn unchecked(checkout: &'a Checkout<'c>, work: &'a Work) -> Support<'a, 'c> {
        Support { checkout, work, changed: BTreeMap::new() }
    }

    pub fn freshness(&self, evidence: &Evidence) -> Freshness {
        match self.changed.get(evidence.id.as_str()) {
            _ if !evidence.is_admissible() => Freshness::Inadmissible,
            _ if evidence.anchors.is_empty() => Freshness::Unbound,
            None => Freshness::Unknown,
            Some(changed) if changed.is_empty() => Freshness::Reusable,
            Some(_) => Freshness::Stale,
        }
    }

    /// The edits that have made a piece of evidence stale.
    pub fn changed(&self, evidence: &str) -> Vec<String> {
        self.changed.get(evidence).into_iter().flatten().map(|id| self.checkout.shown(id)).collect()
    }
}

/// The hashes of the symbols that work has edited, as a verification keeps them.
pub fn edited_code(checkout: &Checkout<'_>, work: &Work) -> Result<Hashes> {
    let edits = checkout.edits_since(&work.terms.baseline)?;
    let hashed = edits.iter().filter_map(|edit| Some((edit.symbol.clone(), own_hash(checkout.find(&edit.symbol)?))));
    Ok(hashed.take(MAX_VERIFIED).collect())
}

/// Why a note cannot rest on a piece of this work's evidence.
pub fn doubt(checkout: &Checkout<'_>, work: &Work, id: &str) -> Option<Doubt> {
    let exhibit = work.evidence.iter().find(|exhibit| exhibit.evidence.id == id)?;
    if exhibit.superseded {
        return Some(Doubt::Superseded);
    }
    let is_stale = is_checkable(checkout, &exhibit.evidence) && !changes(checkout, exhibit).ok()?.is_empty();
    is_stale.then_some(Doubt::Stale)
}

fn is_checkable(checkout: &Checkout<'_>, Evidence { anchors, inputs, .. }: &Evidence) -> bool {
    let mut files = inputs.iter().flat_map(|inputs| inputs.hashes.keys());
    !anchors.is_empty()
        && files.all(|path| checkout.can_see(path))
        && anchors.iter().all(|(id, hash)| checkout.can_see(id) && hash.tokens().is_some())
}

/// Anchors evidence to all that the code which it covers may depend on.
pub fn anchor(checkout: &Checkout<'_>, evidence: &mut Evidence) -> Result<()> {
    let basis = Basis::of_targets(checkout, &evidence.covers)?;
    let reached = outermost(checkout, &with_executed(checkout, &evidence.covers, &basis.symbols)?)?;
    evidence.by_file = reached.len() > MAX_SYMBOLS;
    evidence.anchors = hashes(checkout, &reached, evidence.by_file)?.into_iter().collect();
    evidence.inputs = Some(inputs::of(checkout, evidence, &basis.files)?);
    Ok(())
}

/// `reached`, and what the covered tests have been seen to execute, each with all that is around it.
fn with_executed(checkout: &Checkout<'_>, covers: &[String], reached: &[SymbolId]) -> Result<Vec<SymbolId>> {
    let graph = checkout.graph()?;
    let executed = checkout.recorded()?.executed_by(&checkout.covered(covers).into_iter().collect());
    let around = executed.iter().flat_map(|&id| graph.symbol(id).ancestors()).map(|around| around.id);
    let all: BTreeSet<_> = reached.iter().chain(&executed).copied().chain(around).collect();
    Ok(all.into_iter().collect())
}

/// The anchors that differ. Or else, since a new override changes no hash, what the covered code reaches only now. Or else
/// the files that it may read, which follow from the code.
fn changes(checkout: &Checkout<'_>, exhibit: &Exhibit) -> Result<Vec<String>> {
    let evidence = &exhibit.evidence;
    let basis = match evidence.inputs {
        Some(_) => Basis::of_targets(checkout, &evidence.covers)?,
        None => Basis { symbols: checkout.graph()?.reach(&checkout.covered(&evidence.covers)), ..Basis::default() },
    };
    let mut now = hashes(checkout, &outermost(checkout, &basis.symbols)?, evidence.by_file)?;
    let reaches_all = evidence.anchors.iter().all(|(id, _)| now.contains_key(id));
    let mut changed = Vec::new();
    for (id, hash) in &evidence.anchors {
        let current = now.remove(id).or_else(|| checkout.find(id).map(|symbol| hash_of(symbol, evidence.by_file)));
        if current.is_none_or(|current| !hash.agrees_with(&current)) {
            changed.push(id.clone());
        }
    }
    if !changed.is_empty() {
        return Ok(changed);
    }
    let whole = first_release::whole_files(checkout, evidence);
    let more: Vec<_> = now.into_keys().filter(|id| !whole.contains(path_of(id))).collect();
    if !more.is_empty() && !is_only_better_seen(checkout, exhibit, &more, reaches_all) {
        return Ok(more);
    }
    inputs::changed(checkout, evidence, &basis.files)
}

/// Without what is defined inside a function, which counts as part of it.
fn outermost<'c>(checkout: &Checkout<'c>, reached: &[SymbolId]) -> Result<Vec<SymbolRef<'c>>> {
    let graph = checkout.graph()?;
    let reached = reached.iter().map(|&id| graph.symbol(id));
    Ok(reached.filter(|&symbol| function_around(symbol).is_none()).collect())
}

fn hashes(checkout: &Checkout<'_>, reached: &[SymbolRef<'_>], by_file: bool) -> Result<BTreeMap<String, AnchorHash>> {
    let anchored = reached.iter().filter(|symbol| !by_file || symbol.parent().is_none());
    let mut hashes: BTreeMap<_, _> =
        anchored.map(|&symbol| (checkout.stored(symbol), hash_of(symbol, by_file))).collect();
    let paths = reached.iter().filter(|symbol| symbol.parent().is_none()).map(|file| file.path());
    let folders: BTreeSet<&str> =
        paths.flat_map(|path| path.match_indices('/').map(|(at, _)| &path[..=at]).chain([""])).collect();
    for folder in folders {
        hashes.extend(manifests(checkout, folder));
    }
    Ok(hashes)
}

fn hash_of(symbol: SymbolRef<'_>, by_file: bool) -> AnchorHash {
    if by_file { AnchorHash::new(symbol.hashes.whole) } else { own_hash(symbol) }
}

/// They are read from the disk, because a lock file is often too large for the map, or ignored.
fn manifests(checkout: &Checkout<'_>, folder: &str) -> Vec<(String, AnchorHash)> {
    let Ok(entries) = checkout.tree.root().join(folder).read_dir() else { return Vec::new() };
    let manifest = |entry: std::fs::DirEntry| {
        let name = entry.file_name().into_string().ok().filter(|name| anchors_evidence(name))?;
        let metadata = entry.metadata().ok()?;
        if !metadata.is_file() || metadata.len() > MAX_MANIFEST_BYTES {
            return None;
        }
        let id = checkout.stored(format_args!("{folder}{name}"));
        let hash = match checkout.find(&id).filter(|file| file.language().is_some()) {
            Some(source) => source.hashes.whole,
            None => hash_of_words(&std::fs::read(entry.path()).ok()?),
        };
        Some((id, AnchorHash::new(hash)))
    };
    entries.flatten().filter_map(manifest).collect()
}

fn hash_of_words(bytes: &[u8]) -> CodeHash {
    let words = lodemap_index::decode(bytes).split_whitespace().collect::<Vec<_>>().join(" ");
    CodeHash::flat(SymbolKey::of(&words).0)
}
