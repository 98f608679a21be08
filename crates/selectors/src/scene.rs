//! What selectors are put to: one revision of the map, and what they have worked out of it.

use std::cell::OnceCell;
use std::collections::BTreeSet;

use lodemap_analysis::selection::Recorded;
use lodemap_analysis::{Result, Snapshot};
use lodemap_graph::{CodeGraph, FileId};
use lodemap_languages::Library;
use lodemap_model::{Language, OutsideUses};
use rayon::prelude::*;

use crate::steps::Steps;

pub struct Scene<'a> {
    pub(crate) snapshot: &'a Snapshot,
    pub(crate) graph: &'a CodeGraph,
    /// Without it, only the graph says what is tested.
    pub(crate) recorded: Option<&'a Recorded>,
    outside: OnceCell<Vec<OutsideUses>>,
    steps: OnceCell<Steps<'a>>,
}

impl<'a> Scene<'a> {
    pub fn new(snapshot: &'a Snapshot, recorded: Option<&'a Recorded>) -> Scene<'a> {
        Scene { snapshot, graph: snapshot.graph(), recorded, outside: OnceCell::new(), steps: OnceCell::new() }
    }

    /// Builds side by side what a search needs, each part of which takes as long as the search.
    pub(crate) fn prepare(&self) -> Result<()> {
        let graph = self.graph;
        rayon::in_place_scope(|scope| {
            scope.spawn(|_| graph.prepare_uses());
            scope.spawn(|_| {
                graph.prepare_names();
                let families: BTreeSet<_> =
                    graph.files().filter_map(|(_, file)| file.outline.language).map(Language::family).collect();
                families.into_iter().for_each(|family| _ = Library::of(family));
            });
            self.outside().map(drop)
        })
    }

    /// By file.
    pub(crate) fn outside(&self) -> Result<&[OutsideUses]> {
        if let Some(outside) = self.outside.get() {
            return Ok(outside);
        }
        let map = self.snapshot.map();
        let outside = self.files().map(|file| map.outside_uses(file)).collect::<Result<_, _>>()?;
        Ok(self.outside.get_or_init(|| outside))
    }

    pub(crate) fn files(&self) -> impl IndexedParallelIterator<Item = FileId> + use<> {
        (0..self.graph.files().len() as u32).into_par_iter().map(FileId)
    }

    pub(crate) fn steps(&self) -> &Steps<'a> {
        self.steps.get_or_init(|| Steps::of(self.graph))
    }
}
