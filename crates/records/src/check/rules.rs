//! The rules in force, and what a diff adds to their matches.

use lodemap_analysis::change::Change;
use lodemap_analysis::{Result, Snapshot};
use lodemap_ledger::rule::Rule;
use lodemap_ledger::{Record, RecordKind};
use lodemap_selectors::rule;
use lodemap_store::View;

use crate::{Access, WorkTree};

/// The rules that a check has read.
pub struct Rules<'a> {
    /// `None` if the store did not answer.
    rules: Option<Vec<Rule>>,
    tree: &'a WorkTree,
    has_several_roots: bool,
}

/// The oldest first.
pub fn in_force(view: &View<'_>) -> Result<Vec<Rule>, lodemap_store::Error> {
    let mut rules = Vec::new();
    for summary in view.list_open(RecordKind::Rule, usize::MAX)?.iter().rev() {
        if let Some(Record::Rule(rule)) = view.record(&summary.id)? {
            rules.push(*rule);
        }
    }
    Ok(rules)
}

/// `None` if the rule holds for code outside the root.
pub fn seen_from<'r>(Rule { id, terms, .. }: &'r Rule, tree: &WorkTree) -> Option<rule::Rule<'r>> {
    let folder = terms.scope.strip_prefix(tree.prefix())?;
    Some(rule::Rule { id, selector: &terms.selector, text: &terms.text, folder, defined: &terms.defined })
}

impl<'a> Rules<'a> {
    pub fn read(ledger: &Access<'_>, tree: &'a WorkTree) -> Rules<'a> {
        let rules = ledger.glance(in_force);
        let has_several_roots = tree.require_one_root().is_err() && !ledger.is_empty();
        Rules { rules: (!ledger.has_failed()).then_some(rules), tree, has_several_roots }
    }

    /// Why there may be rules that it lacks.
    fn gap(&self) -> Option<&'static str> {
        match self.rules {
            None => Some("rules were not checked, since the store is unavailable"),
            Some(_) => self.has_several_roots.then_some("rules were not checked, since each root has its own"),
        }
    }

    /// Adds to the change what breaks them, and says which were not checked. `snapshot` is of the diff's new side.
    pub fn enforce(&self, snapshot: &Snapshot, change: &mut Change) -> Result<Vec<String>> {
        let root = self.tree.prefix();
        let mut gaps = Vec::from_iter(self.gap().map(str::to_owned));
        let mut checked = Vec::new();
        for stored @ Rule { id, terms, .. } in self.rules.iter().flatten() {
            match seen_from(stored, self.tree) {
                Some(rule) => checked.push(rule),
                // The map lacks some of the code that the rule speaks of.
                None if root.starts_with(&terms.scope) => {
                    gaps.push(format!("rule {id} was not checked, since it holds for a folder above the root"));
                }
                None => {}
            }
        }
        let verdict = rule::check(&checked, snapshot, change)?;
        change.add_broken(verdict.broken);
        gaps.extend(verdict.gaps);
        Ok(gaps)
    }
}
