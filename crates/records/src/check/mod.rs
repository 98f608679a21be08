//! What has been broken since an earlier moment: the start of a piece of work, or a host's last event.

mod rules;
mod watch;

use std::collections::BTreeSet;

use lodemap_analysis::Error as Failure;
use lodemap_analysis::change::{Change, Comparison, Extent};
use lodemap_analysis::check::{Defect, defects};
use lodemap_ledger::Baseline;

pub use rules::{Rules, in_force, seen_from};
pub use watch::{BuildLock, Mended, News, Span, Timeouts, Watch};

use crate::{Checkout, Edit, Result};

/// The certain breaks, without those of what was uncommitted at the start and has not been edited since.
pub fn broken_since(checkout: &Checkout<'_>, baseline: &Baseline) -> Result<Vec<Defect>> {
    let (Some(commit), Ok(snapshot)) = (&baseline.commit, checkout.snapshot()) else { return Ok(Vec::new()) };
    let mut diff = match Comparison::Since(commit).read(snapshot.map().folders()) {
        Err(error @ (Failure::Git(_) | Failure::NoRepository(_))) => {
            checkout.gaps.add(format!("edits since the start are not known: {error}"));
            return Ok(Vec::new());
        }
        diff => diff?,
    };

    let edits = if baseline.dirty.is_empty() { [].into() } else { checkout.edits_since(baseline)? };
    let edited_files: BTreeSet<&str> = edits.iter().map(Edit::path).collect();
    diff.files.retain(|file| {
        let path = checkout.stored(&file.path);
        checkout.admits(&path) && (edited_files.contains(&*path) || !baseline.was_dirty(&path))
    });

    let edited: BTreeSet<&str> = edits.iter().map(|edit| edit.symbol.as_str()).collect();
    let were_dirty: BTreeSet<&str> = baseline.symbols.iter().flatten().map(|(symbol, _)| symbol.as_str()).collect();
    let is_older = |defect: &Defect| {
        let ends = [&defect.id, &defect.target].map(|id| checkout.stored(id));
        ends.iter().any(|id| were_dirty.contains(&**id)) && !ends.iter().any(|id| edited.contains(&**id))
    };
    let mut found = defects(snapshot, &Change::of(snapshot, diff, Extent::Breaks)?, checkout.gaps)?;
    found.retain(|defect| defect.is_certain() && !is_older(defect));
    Ok(found)
}
