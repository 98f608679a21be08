//! Whether an unresolved use in an edited file dangles through the diff, or only shares a name with what is lost.
//!
//! New code also calls globals, and imports from files that are generated or skipped. The map resolves none of that.

use std::collections::{BTreeSet, HashSet};

use lodemap_graph::{FileId, OpenSite};
use lodemap_index::Map;
use lodemap_model::Name;

use crate::Result;

/// The places of those of `sites` that would resolve if only their own files had been edited.
pub(crate) fn broken_from_outside(
    map: &Map,
    old_map: &Map,
    sites: &[OpenSite],
) -> Result<HashSet<(FileId, u32, Name)>> {
    if sites.is_empty() {
        return Ok(HashSet::new());
    }
    let path = |file: FileId| map.graph().file(file).path.to_string();
    let files: BTreeSet<_> = sites.iter().map(|site| site.file).collect();
    let contents = files.iter().map(|&file| Ok((path(file), Some(map.bytes(file)?.into_owned()))));
    let mixed = old_map.with_files(contents.collect::<Result<Vec<_>>>()?)?;

    let mut broken: HashSet<_> = sites.iter().map(|site| (site.file, site.line, site.name)).collect();
    for file in files {
        let open_anyway = mixed.graph().file_at(&path(file)).into_iter().flat_map(|id| mixed.graph().open_sites_in(id));
        for site in open_anyway {
            broken.remove(&(file, site.line, site.name));
        }
    }
    Ok(broken)
}
