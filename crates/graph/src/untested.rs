//! The code that no test can run.

use lodemap_model::Flags;
use rustc_hash::FxHashSet;

use crate::dependence::Shared;
use crate::{CodeGraph, Route, SymbolId};

impl CodeGraph {
    /// Those of `symbols` to which no chain leads from any test, nor from the entry points that tests `launch`.
    pub fn untested(&self, symbols: &[SymbolId], launch: &[SymbolId]) -> Vec<SymbolId> {
        let mut known = FxHashSet::default();
        symbols.iter().copied().filter(|&id| !self.is_tested(id, launch, &mut known)).collect()
    }

    /// `untested` spares a later search what an earlier one found to lead nowhere.
    fn is_tested(&self, id: SymbolId, launch: &[SymbolId], untested: &mut FxHashSet<SymbolId>) -> bool {
        let mut seen = FxHashSet::from_iter([id]);
        let mut shared = Shared::default();
        let mut queue = vec![id];
        let mut done = 0;
        while let Some(&id) = queue.get(done) {
            if self.attributes(id).flags.has(Flags::TEST) || launch.contains(&id) {
                return true;
            }
            self.each_dependent(id, &mut shared, |step| {
                let may_run = !step.is_nominal() && step.route != Route::Unclaimed;
                if may_run && !untested.contains(&step.edge.from) && seen.insert(step.edge.from) {
                    queue.push(step.edge.from);
                }
            });
            done += 1;
        }
        untested.extend(queue);
        false
    }
}
