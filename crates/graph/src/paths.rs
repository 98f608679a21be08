//! The shortest chains of dependence from some symbols to others.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::dependence::Shared;
use crate::{CodeGraph, Dependence, Route, SymbolId};

impl CodeGraph {
    /// Up to `most` of the shortest chains. They rest on `possible` steps only if no chain does without.
    pub fn shortest_chains(&self, from: &[SymbolId], to: &[SymbolId], most: usize) -> Vec<Vec<Dependence>> {
        let asserted = self.chains_by(from, to, most, |step| step.confidence().is_asserted());
        if asserted.is_empty() {
            self.chains_by(from, to, most, |step| !matches!(step.route, Route::Load | Route::Unclaimed))
        } else {
            asserted
        }
    }

    fn chains_by(
        &self,
        from: &[SymbolId],
        to: &[SymbolId],
        most: usize,
        allows: impl Fn(&Dependence) -> bool,
    ) -> Vec<Vec<Dependence>> {
        let (starts, ends): (FxHashSet<_>, FxHashSet<_>) = (from.iter().collect(), to.iter().collect());
        // For each symbol, the steps that bring it one nearer.
        let mut onward: FxHashMap<SymbolId, Vec<Dependence>> = to.iter().map(|&id| (id, Vec::new())).collect();
        let mut layer = to.to_vec();
        let mut shared = Shared::default();
        while !layer.is_empty() {
            let mut steps = Vec::new();
            for &id in &layer {
                self.each_dependent(id, &mut shared, |step| {
                    let counts = !step.is_nominal() || (ends.contains(&id) && starts.contains(&step.edge.from));
                    if counts && allows(&step) && !onward.contains_key(&step.edge.from) {
                        steps.push(step);
                    }
                });
            }
            steps.sort_by_key(|step| (step.edge.from, step.on, step.confidence(), step.is_nominal(), step.edge.line));
            steps.dedup_by_key(|step| (step.edge.from, step.on));
            layer.clear();
            for steps in steps.chunk_by_mut(|a, b| a.edge.from == b.edge.from) {
                steps.sort_by_key(|step| (step.confidence(), step.edge.line));
                layer.push(steps[0].edge.from);
                onward.insert(steps[0].edge.from, steps.to_vec());
            }
            let arrived: Vec<_> = layer.iter().copied().filter(|id| starts.contains(id)).collect();
            if !arrived.is_empty() {
                return unfold(&arrived, &onward, most);
            }
        }
        Vec::new()
    }
}

/// Every step of `onward` leads to an end, so any `most` beginnings make `most` chains.
fn unfold(starts: &[SymbolId], onward: &FxHashMap<SymbolId, Vec<Dependence>>, most: usize) -> Vec<Vec<Dependence>> {
    let mut chains: Vec<_> = starts.iter().flat_map(|id| &onward[id]).map(|&step| vec![step]).take(most).collect();
    loop {
        let longer = chains.iter().flat_map(|chain| {
            onward[&chain[chain.len() - 1].on].iter().map(move |&step| [&chain[..], &[step]].concat())
        });
        let longer: Vec<_> = longer.take(most).collect();
        if longer.is_empty() {
            return chains;
        }
        chains = longer;
    }
}
