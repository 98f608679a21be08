//! Asking git for a diff while the map is brought up to date.

use lodemap_analysis::change::{Comparison, Extent, uncommitted_among};
use lodemap_analysis::{Result, Snapshot};
use lodemap_git::Diff;

use super::Context;
use crate::activity::beside;

impl Context<'_> {
    /// The diff, and the map of the work tree.
    pub(crate) fn diff(&self, comparison: Comparison, extent: Extent) -> Result<(Diff, &Snapshot)> {
        let root = self.workspace.folders();
        let is_check = matches!(comparison, Comparison::Uncommitted) && extent == Extent::Breaks;
        if is_check && root.repository().is_some() {
            return self.uncommitted_in_map();
        }
        let (diff, snapshot) = beside(|| comparison.read(root), || self.snapshot());
        Ok((diff?, snapshot?))
    }

    /// A check runs after every edit, and reads only what the map holds. So git is asked only about the files that the
    /// map has seen written since git last looked at all of them.
    fn uncommitted_in_map(&self) -> Result<(Diff, &Snapshot)> {
        let root = self.workspace.folders();
        let mut suspects = self.workspace.index.suspects();
        let ask = |paths: Option<&[String]>| paths.map(|paths| uncommitted_among(root, paths));
        let known = suspects.known();
        let (early, snapshot) = beside(|| ask(known), || self.snapshot());
        let snapshot = snapshot?;
        let narrow = if suspects.update() { ask(suspects.known()) } else { early };
        let changed = |diff: &Diff| diff.files.iter().map(|file| file.path.clone()).collect();
        let diff = narrow.unwrap_or_else(|| suspects.renew(|| Comparison::Uncommitted.read(root), changed))?;
        Ok((diff, snapshot))
    }
}
