//! Where a checkout's recorded coverage is kept. It is beside the ledger, and needs no store.

use lodemap_analysis::selection::Recorded;
use lodemap_analysis::{Gaps, Snapshot};
use lodemap_coverage::{Error as CoverageError, Shelf};

use crate::settings::data_dir;
use crate::{Result, WorkTree};

/// That of the root's place in its repository, which is the same in every worktree.
pub fn shelf(tree: &WorkTree) -> Result<Shelf> {
    tree.require_one_root()?;
    let common = tree.repository().and_then(|repository| repository.common_dir().ok());
    let project = common.map_or(tree.root().to_owned(), |common| common.join(tree.prefix()));
    Ok(Shelf::of(&data_dir()?, &project))
}

/// The graph can answer without records, so those that cannot be read only cost a gap.
pub(crate) fn recorded(tree: &WorkTree, snapshot: &Snapshot, gaps: &Gaps) -> Result<Recorded> {
    let may_have_any = data_dir().is_ok_and(|data| Shelf::folder(&data).exists()) && tree.require_one_root().is_ok();
    if !may_have_any {
        return Ok(Recorded::default());
    }
    match shelf(tree)?.recorded(snapshot) {
        Ok(recorded) => Ok(recorded),
        Err(CoverageError::Analysis(error)) => Err(error.into()),
        Err(error) => {
            gaps.add(format!("{error}; `lodemap coverage clear` removes it"));
            Ok(Recorded::default())
        }
    }
}
