//! The local variables at the point that an extractor has reached.

use lodemap_model::Name;
use lodemap_model::facts::ExprId;
use rustc_hash::FxHashMap;

/// Each variable's current value, with a log by which a block or a branch is undone.
#[derive(Default)]
pub(crate) struct Locals {
    values: FxHashMap<Name, ExprId>,
    log: Vec<(Name, Option<ExprId>)>,
}

#[derive(Clone, Copy)]
pub(crate) struct Mark(usize);

impl Locals {
    pub(crate) fn get(&self, name: Name) -> Option<ExprId> {
        self.values.get(&name).copied()
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.values.is_empty()
    }

    pub(crate) fn set(&mut self, name: Name, value: ExprId) {
        self.log.push((name, self.values.insert(name, value)));
    }

    /// Says more of a variable in a way that outlasts the current block.
    pub(crate) fn refine(&mut self, name: Name, value: ExprId) {
        self.values.insert(name, value);
    }

    pub(crate) fn mark(&self) -> Mark {
        Mark(self.log.len())
    }

    pub(crate) fn undo(&mut self, mark: Mark) {
        for (name, before) in self.log.drain(mark.0..).rev() {
            match before {
                Some(value) => self.values.insert(name, value),
                None => self.values.remove(&name),
            };
        }
    }

    /// The variables set since `mark` with their current values, sorted by name.
    pub(crate) fn since(&self, mark: Mark) -> Vec<(Name, ExprId)> {
        let mut changed: Vec<_> = self.log[mark.0..].iter().map(|(name, _)| (*name, self.values[name])).collect();
        changed.sort_unstable();
        changed.dedup();
        changed
    }

    /// The same for every variable.
    pub(crate) fn all(&self) -> Vec<(Name, ExprId)> {
        self.since(Mark(0))
    }
}
