//! The faults of the files that an edit may have broken, as they are and as they were.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use lodemap_graph::{FileId, SymbolRef};
use lodemap_model::facts::Modifiers;
use lodemap_model::{Dependency, EdgeKind, Fault, SymbolKey};
use lodemap_resolve::{Reshaping, reshaping};
use rayon::prelude::*;
use rustc_hash::FxHashSet;

use super::{Changed, Map};
use crate::Control;
use crate::blob::Damaged;
use crate::contents::Contents;
use crate::update::{Edit, Input, Unlinked, Update, Workspace, readers};

/// The facts of a map before some of its files were edited. Nothing in it is linked, since a check needs no links.
pub struct Earlier {
    contents: Contents,
    /// In the map, the files that were edited or that read something which was.
    pub concerned: BTreeSet<FileId>,
}

/// By path, the faults of each file that has any. `None` for one whose check a bug stopped.
pub type Faults = BTreeMap<String, Option<Vec<Fault>>>;

impl Map {
    /// `old` has what each edited file held, or `None` if it did not exist.
    pub fn earlier(&self, old: &[(String, Option<Vec<u8>>)]) -> Result<Earlier, Changed> {
        let input =
            |bytes: &Option<Vec<u8>>| bytes.as_deref().map_or(Input::Gone, |bytes| Input::Supposed(Arc::from(bytes)));
        let edits = old.iter().map(|(path, bytes)| Edit { path: path.as_str().into(), input: input(bytes) });
        let update = Update { root: &self.root, old: &self.contents, control: &Control::default(), with_text: false };
        crate::pool().map_err(|_| Changed::Cache)?.install(|| {
            let Some(Unlinked { contents, mut changes, .. }) =
                update.read(edits.collect()).map_err(|_| Changed::Cache)?
            else {
                return Ok(Earlier { contents: self.contents.clone(), concerned: BTreeSet::new() });
            };
            for (path, _) in old {
                self.add_reshaped(&contents, path, &mut changes).map_err(|_| Changed::Cache)?;
            }
            let barrels = self
                .contents
                .records
                .iter()
                .filter(|record| record.barrel_reads.iter().any(|read| changes.contains(read)));
            let barrels: Vec<_> = barrels.map(|record| Dependency::barrel(SymbolKey::of(&record.path))).collect();
            changes.extend(barrels);

            let readers = readers(&self.contents, &changes).map_err(|_| Changed::Cache)?;
            let readers = readers.into_iter().map(|at| &*self.contents.records[at].path);
            let concerned = readers.chain(old.iter().map(|(path, _)| path.as_str()));
            Ok(Earlier { contents, concerned: concerned.filter_map(|path| self.graph.file_at(path)).collect() })
        })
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
