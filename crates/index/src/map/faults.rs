//! The faults of the files that an edit may have broken, as they are and as they were.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use lodemap_graph::{FileId, SymbolRef};
use lodemap_languages::Extraction;
use lodemap_model::facts::Modifiers;
use lodemap_model::{Dependency, EdgeKind, Fault};
use lodemap_resolve::{Reshaping, reshaping};
use rayon::prelude::*;
use rustc_hash::FxHashSet;

use super::{Changed, Map};
use crate::Control;
use crate::blob::Damaged;
use crate::contents::Contents;
use crate::update::{Edit, Input, Unlinked, Workspace, expired_barrels, link, readers};

/// What an edited file held.
pub struct Former {
    pub path: String,
    /// `None` if it did not exist.
    pub bytes: Option<Arc<[u8]>>,
    /// What was extracted from them, if that has been done.
    pub extraction: Option<Extraction>,
}

/// The facts of a map before some of its files were edited. Nothing in it is linked, since a check needs no links.
pub struct Earlier {
    contents: Contents,
    /// What differs for the files that read it.
    changes: FxHashSet<Dependency>,
    supposed: BTreeMap<Arc<str>, Arc<[u8]>>,
    /// In the map, the files that were edited or that read something which was.
    pub concerned: BTreeSet<FileId>,
}

/// By path, the faults of each file that has any. `None` for one whose check a bug stopped.
pub type Faults = BTreeMap<String, Option<Vec<Fault>>>;

impl Map {
    pub fn earlier(&self, old: Vec<Former>) -> Result<Earlier, Changed> {
        let mut supposed = self.supposed.clone();
        let mut edits = Vec::new();
        for Former { path, bytes, extraction } in old {
            let path: Arc<str> = path.into();
            supposed.extend(bytes.clone().map(|bytes| (Arc::clone(&path), bytes)));
            let input = match (bytes, extraction) {
                (Some(bytes), Some(extraction)) => Input::Parsed(bytes, Box::new(extraction)),
                (bytes, _) => bytes.map_or(Input::Gone, Input::Supposed),
            };
            edits.push(Edit { path, input });
        }
        let paths: Vec<_> = edits.iter().map(|edit| Arc::clone(&edit.path)).collect();
        let control = Control::default();
        let update = self.update(&control);
        crate::pool().map_err(|_| Changed::Cache)?.install(|| {
            let Some(Unlinked { contents, mut changes, rewritten, .. }) =
                update.read(edits).map_err(|_| Changed::Cache)?
            else {
                let contents = self.contents.clone();
                return Ok(Earlier { contents, changes: FxHashSet::default(), supposed, concerned: BTreeSet::new() });
            };
            let concerned = self.concerned(&contents, &paths, changes.clone()).map_err(|_| Changed::Cache)?;
            changes.extend(rewritten);
            Ok(Earlier { contents, changes, supposed, concerned })
        })
    }

    /// The whole map as it was.
    pub fn before(&self, earlier: &Earlier) -> Result<Map, Changed> {
        let mut contents = earlier.contents.clone();
        let pool = crate::pool().map_err(|_| Changed::Cache)?;
        pool.install(|| link(&mut contents, earlier.changes.clone(), &Control::default()))
            .map_err(|_| Changed::Cache)?;
        Ok(Map { supposed: earlier.supposed.clone(), ..Map::new(&self.root, contents, Some(self)) })
    }

    fn concerned(
        &self,
        earlier: &Contents,
        edited: &[Arc<str>],
        mut changes: FxHashSet<Dependency>,
    ) -> Result<BTreeSet<FileId>, Damaged> {
        for path in edited {
            self.add_reshaped(earlier, path, &mut changes)?;
        }
        expired_barrels(&self.contents, &mut changes);
        let readers = readers(&self.contents, &changes)?.into_iter().map(|at| &self.contents.records[at].path);
        Ok(readers.chain(edited).filter_map(|path| self.graph.file_at(path)).collect())
    }

    pub fn faults(&self, paths: &[&str]) -> Result<Faults, Changed> {
        faults(&self.contents, paths)
    }

    /// Whether a type may have members that are not written in it.
    pub fn is_open(&self, symbol: SymbolRef<'_>) -> bool {
        let facts = self.contents.facts_of(self.contents.record(symbol.path())).ok().flatten();
        facts.is_some_and(|facts| {
            facts.defs.iter().any(|def| def.key == symbol.key && def.modifiers.has(Modifiers::OPEN))
        })
    }

    fn add_reshaped(&self, earlier: &Contents, path: &str, changes: &mut FxHashSet<Dependency>) -> Result<(), Damaged> {
        let facts = |contents: &Contents| contents.facts_of(contents.record(path));
        let (Some(old), Some(new)) = (facts(earlier)?, facts(&self.contents)?) else { return Ok(()) };
        let Reshaping { definitions, types } = reshaping(&old, &new);
        changes.extend(definitions);
        // A caller may pass a literal of a type, or a value for an interface, and never name it.
        let types: BTreeSet<_> = types.into_iter().collect();
        for reshaped in types.into_iter().flat_map(|name| self.graph.named(name)).filter(|symbol| symbol.kind.is_type())
        {
            let users = self.graph.incoming(reshaped.id).filter(|edge| edge.kind == EdgeKind::References);
            let keys = users.map(|edge| self.graph.symbol(edge.from).key).chain([reshaped.key]);
            changes.extend(keys.map(Dependency::definition));
        }
        Ok(())
    }
}

impl Earlier {
    pub fn faults(&self, paths: &[&str]) -> Result<Faults, Changed> {
        faults(&self.contents, paths)
    }
}

fn faults(contents: &Contents, paths: &[&str]) -> Result<Faults, Changed> {
    if paths.is_empty() {
        return Ok(Faults::new());
    }
    let pool = crate::pool().map_err(|_| Changed::Cache)?;
    let found = pool.install(|| {
        let workspace = Workspace::new(contents);
        let checked = paths.par_iter().map(|&path| (path.to_owned(), workspace.faults(path)));
        checked.filter(|(_, faults)| faults.as_ref().is_none_or(|faults| !faults.is_empty())).collect()
    });
    if contents.is_damaged() { Err(Changed::Cache) } else { Ok(found) }
}
