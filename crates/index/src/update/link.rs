//! The second phase of an update: resolving the files that are new, or that read something which changed.

use std::cmp::Reverse;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, OnceLock};

use lodemap_model::facts::Facts;
use lodemap_model::{Dependency, Fault, Layout, Markup, Outline, SiteLinks, SymbolKey};
use lodemap_resolve::{Barrels, Program, Resolution};
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::wire::wire;
use super::{Queue, Stop};
use crate::blob::{Blob, Damaged};
use crate::contents::{Contents, Reads, Record};
use crate::{Control, Error, Phase};

/// Returns how many files were resolved.
pub(crate) fn link(
    contents: &mut Contents,
    mut changes: FxHashSet<Dependency>,
    control: &Control,
) -> Result<usize, Stop> {
    expire_barrels(contents, &mut changes);
    let mut stale = readers(contents, &changes)?;
    if stale.is_empty() {
        // A file that is no source may be a template, and one that is gone may have had routes.
        return Ok(wire(contents).map(|()| 0)?);
    }
    stale.sort_by_key(|&at| Reverse(contents.records[at].facts.as_ref().map(Blob::len)));

    let workspace = Workspace::new(contents);
    let resolved = resolve_all(&workspace, &stale, control)?;
    let surveyed = workspace.barrels.into_reads();
    if contents.is_damaged() {
        return Err(Stop::Damaged);
    }
    for (at, record) in resolved.into_iter().flatten() {
        contents.records[at] = record;
    }
    keep_barrel_reads(contents, surveyed);
    wire(contents)?;
    Ok(stale.len())
}

/// The indexes of the records that are not resolved, or that read something which changed.
pub(crate) fn readers(contents: &Contents, changes: &FxHashSet<Dependency>) -> Result<Vec<usize>, Damaged> {
    let stale = contents.records.par_iter().enumerate().filter_map(|(at, record)| {
        is_stale(contents, record, changes).map(|is_stale| is_stale.then_some(at)).transpose()
    });
    stale.collect()
}

/// Adds the barrels that the changes reach to the changes. Their users will have them surveyed again.
fn expire_barrels(contents: &mut Contents, changes: &mut FxHashSet<Dependency>) {
    for at in expired_barrels(contents, changes) {
        let record = &mut contents.records[at];
        record.barrel_reads.clear();
        record.slot = None;
    }
}

/// The same without forgetting what they read. Returns their indexes.
pub(crate) fn expired_barrels(contents: &Contents, changes: &mut FxHashSet<Dependency>) -> Vec<usize> {
    let mut expired = Vec::new();
    for (at, record) in contents.records.iter().enumerate() {
        if record.barrel_reads.iter().any(|read| changes.contains(read)) {
            changes.insert(Dependency::barrel(SymbolKey::of(&record.path)));
            expired.push(at);
        }
    }
    expired
}

/// A file may hold several barrels, of which this update surveyed only some, so what is known of it only grows.
fn keep_barrel_reads(contents: &mut Contents, surveyed: Vec<(SymbolKey, Vec<Dependency>)>) {
    if surveyed.is_empty() {
        return;
    }
    let mut by_file: FxHashMap<SymbolKey, Vec<Dependency>> = FxHashMap::default();
    surveyed.into_iter().for_each(|(file, reads)| by_file.entry(file).or_default().extend(reads));
    for record in &mut contents.records {
        let Some(mut reads) = by_file.remove(&SymbolKey::of(&record.path)) else { continue };
        reads.extend(&record.barrel_reads);
        reads.sort_unstable();
        reads.dedup();
        if reads != record.barrel_reads {
            record.barrel_reads = reads;
            record.slot = None;
        }
    }
}

fn is_stale(contents: &Contents, record: &Record, changes: &FxHashSet<Dependency>) -> Result<bool, Damaged> {
    match &record.reads {
        None => Ok(record.is_unresolved()),
        Some(_) if changes.is_empty() => Ok(false),
        Some(reads) => reads.has_any(changes, contents),
    }
}

fn resolve_all(workspace: &Workspace, stale: &[usize], control: &Control) -> Result<Vec<Vec<(usize, Record)>>, Error> {
    let queue = Queue::new(stale, Phase::Resolving, control);
    let work = |_| {
        let mut resolved = Vec::new();
        while let Some(&at) = queue.take()? {
            resolved.push((at, workspace.resolve(&workspace.contents.records[at])));
        }
        Ok(resolved)
    };
    (0..rayon::current_num_threads()).into_par_iter().with_max_len(1).map(work).collect()
}

/// Decodes a file's facts when another file first needs them, and keeps them for all threads.
pub(crate) struct Workspace<'a> {
    contents: &'a Contents,
    layout: &'a Layout,
    files: FxHashMap<SymbolKey, Shared<'a>>,
    barrels: Barrels,
}

struct Shared<'a> {
    record: &'a Record,
    decoded: OnceLock<Option<Box<Facts>>>,
}

/// The workspace while one file is resolved. No other file needs most files' facts, so these are not kept.
struct Resolving<'a> {
    workspace: &'a Workspace<'a>,
    file: SymbolKey,
    own: OnceLock<Option<Box<Facts>>>,
}

impl Workspace<'_> {
    pub(crate) fn new(contents: &Contents) -> Workspace<'_> {
        let files = contents.records.iter();
        let files = files.map(|record| (record.outline.symbols[0].key, Shared { record, decoded: OnceLock::new() }));
        Workspace { contents, layout: &contents.project().layout, files: files.collect(), barrels: Barrels::default() }
    }

    /// `None` if a bug stopped the check.
    pub(crate) fn faults(&self, path: &str) -> Option<Vec<Fault>> {
        let program = Resolving { workspace: self, file: SymbolKey::of(path), own: OnceLock::new() };
        catch_unwind(AssertUnwindSafe(|| lodemap_resolve::faults(&program, program.file))).ok()
    }

    /// None at all if a bug stopped the search.
    pub(crate) fn sites(&self, path: &str) -> Vec<SiteLinks> {
        let program = Resolving { workspace: self, file: SymbolKey::of(path), own: OnceLock::new() };
        catch_unwind(AssertUnwindSafe(|| lodemap_resolve::sites(&program, program.file))).unwrap_or_default()
    }

    fn resolve(&self, record: &Record) -> Record {
        let program = Resolving { workspace: self, file: SymbolKey::of(&record.path), own: OnceLock::new() };
        let resolve = AssertUnwindSafe(|| lodemap_resolve::resolve(&program, program.file));
        let resolved = catch_unwind(resolve).ok();
        let reads = resolved.as_ref().map(|resolved| Reads::of(&resolved.reads));
        let Resolution { links, wires, outside, .. } = resolved.unwrap_or_default();
        let wires = (!wires.is_empty()).then(|| Blob::of(&wires));
        let outside = (!outside.is_empty()).then(|| Blob::of(&outside));
        Record { links: Arc::new(links), wired_links: 0, wires, outside, reads, slot: None, ..record.clone() }
    }
}

impl Program for Resolving<'_> {
    fn layout(&self) -> &Layout {
        self.workspace.layout
    }

    fn facts(&self, file: SymbolKey) -> Option<&Facts> {
        let Shared { record, decoded } = self.workspace.files.get(&file)?;
        let blob = record.facts.as_ref()?;
        // The resolver tells definitions apart by their addresses, so it must go on getting the copy that it got first,
        // even if another thread has decoded the shared one since.
        let is_own = file == self.file && (self.own.get().is_some() || decoded.get().is_none());
        let decoded = if is_own { &self.own } else { decoded };
        decoded.get_or_init(|| self.workspace.contents.decode(blob).ok().map(Box::new)).as_deref()
    }

    fn outline(&self, file: SymbolKey) -> Option<(&str, &Outline)> {
        self.workspace.files.get(&file).map(|Shared { record, .. }| (&*record.path, &*record.outline))
    }

    fn manifest(&self, file: SymbolKey) -> Option<&str> {
        self.workspace.files.get(&file)?.record.summary.as_ref()?.manifest.as_deref()
    }

    fn markup(&self, file: SymbolKey) -> &[Markup] {
        let summary = self.workspace.files.get(&file).and_then(|shared| shared.record.summary.as_deref());
        summary.map_or(&[], |summary| &summary.markup)
    }

    fn barrels(&self) -> &Barrels {
        &self.workspace.barrels
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Index;

    #[test]
    fn a_file_keeps_its_facts_while_another_thread_needs_them() {
        let (root, cache) = (tempfile::tempdir().unwrap(), tempfile::tempdir().unwrap());
        std::fs::write(root.path().join("a.py"), "def f(): pass\n").unwrap();
        let map = Index::new(root.path(), cache.path()).refresh(&Control::default()).unwrap();
        let workspace = &Workspace::new(&map.contents);
        let resolving = |path| Resolving { workspace, file: SymbolKey::of(path), own: OnceLock::new() };
        let (own, other) = (resolving("a.py"), resolving("b.py"));

        let first = own.facts(own.file).unwrap();
        other.facts(own.file).unwrap();
        assert!(std::ptr::eq(first, own.facts(own.file).unwrap()));
    }
}
