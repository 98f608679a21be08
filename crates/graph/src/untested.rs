//! The code that no test can run.

use rustc_hash::FxHashSet;

use crate::dependence::{Handlers, Shared};
use crate::{CodeGraph, Route, SymbolId};

impl CodeGraph {
    /// Those of `symbols` to which no chain leads from anything that `is_tester`.
    pub fn untested(&self, symbols: &[SymbolId], is_tester: impl Fn(SymbolId) -> bool) -> Vec<SymbolId> {
        let mut known = FxHashSet::default();
        let handlers = Handlers::of(self);
        symbols.iter().copied().filter(|&id| !self.is_tested(id, &is_tester, &handlers, &mut known)).collect()
    }

    /// `untested` spares a later search what an earlier one found to lead nowhere.
    fn is_tested(
        &self,
        id: SymbolId,
        is_tester: impl Fn(SymbolId) -> bool,
        handlers: &Handlers,
        untested: &mut FxHashSet<SymbolId>,
    ) -> bool {
        let mut seen = FxHashSet::from_iter([id]);
        let mut shared = Shared::for_selection();
        let mut queue = vec![id];
        let mut done = 0;
        while let Some(&id) = queue.get(done) {
            if is_tester(id) {
                return true;
            }
            self.each_dependent(id, &mut shared, |step| {
                let only_registers = handlers.are_requested && handlers.is_registration(self, &step);
                let may_run = !step.is_nominal() && step.route != Route::Unclaimed && !only_registers;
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
