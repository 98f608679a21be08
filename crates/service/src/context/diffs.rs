//! Asking git for a diff while the map is brought up to date.

use lodemap_analysis::change::{Comparison, Extent, uncommitted_among};
use lodemap_analysis::{Error, Snapshot};
use lodemap_git::{Diff, Repository};

use super::Context;
use crate::beside::beside;

impl Context<'_> {
    /// The diff, and the map of the work tree.
    pub(crate) fn diff(&self, comparison: Comparison, extent: Extent) -> Result<(Diff, &Snapshot), Error> {
        let root = self.workspace.folders();
        let is_check = matches!(comparison, Comparison::Uncommitted) && extent == Extent::Breaks;
        if is_check && root.repository().is_some() {
            let (diff, snapshot) =
                self.uncommitted_in_map(|paths| uncommitted_among(root, paths), || Comparison::Uncommitted.read(root))?;
            return Ok((diff?, snapshot));
        }
        let (diff, snapshot) = beside(|| comparison.read(root), || self.snapshot());
        Ok((diff?, snapshot?))
    }

    /// The files of the map that differ from the commit. The outer error is the map's.
    pub(crate) fn uncommitted_in(&self, repository: &Repository) -> Result<Result<Diff, lodemap_git::Error>, Error> {
        Ok(self.uncommitted_in_map(|paths| repository.uncommitted_among(paths), || repository.uncommitted())?.0)
    }

    /// A check and a ranking read only what the map holds. So git is asked only `among` the files that the map has seen
    /// written since it last looked at `all` of them.
    fn uncommitted_in_map<E: Send>(
        &self,
        among: impl Fn(&[String]) -> Result<Diff, E> + Sync,
        all: impl FnOnce() -> Result<Diff, E>,
    ) -> Result<(Result<Diff, E>, &Snapshot), Error> {
        let mut suspects = self.workspace.index.suspects();
        let ask = |paths: Option<&[String]>| paths.map(&among);
        let known = suspects.known();
        let (early, snapshot) = beside(|| ask(known), || self.snapshot());
        let snapshot = snapshot?;
        let narrow = if suspects.update() { ask(suspects.known()) } else { early };
        let changed = |diff: &Diff| diff.files.iter().map(|file| file.path.clone()).collect();
        Ok((narrow.unwrap_or_else(|| suspects.renew(all, changed)), snapshot))
    }
}
