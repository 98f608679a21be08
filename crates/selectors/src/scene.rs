//! What selectors are put to: one revision of the map, and what they have worked out of it.

use std::cell::OnceCell;

use lodemap_analysis::Snapshot;
use lodemap_analysis::selection::Recorded;
use lodemap_graph::{CodeGraph, FileId};
use lodemap_model::OutsideUses;
use rayon::prelude::*;

use crate::Result;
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
