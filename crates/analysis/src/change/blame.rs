//! Whether an unresolved use in an edited file dangles through the diff, or only shares a name with what is lost.
//!
//! New code also calls globals, and imports from files that are generated or skipped. The map resolves none of that.

use std::collections::{BTreeSet, HashSet};

use lodemap_graph::{FileId, OpenSite};
use lodemap_index::Map;
use lodemap_model::Name;

use crate::Result;

/// Where a name is used, whatever symbol holds the line.
#[derive(PartialEq, Eq, Hash)]
pub(super) struct UsePlace {
    file: FileId,
    line: u32,
    name: Name,
}

impl UsePlace {
    pub(super) fn of(site: &OpenSite) -> UsePlace {
        UsePlace { file: site.file, line: site.line, name: site.name }
    }
}

/// The places of those of `sites` that would resolve if only their own files had been edited.
pub(super) fn broken_from_outside(map: &Map, old_map: &Map, sites: &[OpenSite]) -> Result<HashSet<UsePlace>> {
    if sites.is_empty() {
        return Ok(HashSet::new());
    }
    let path = |file: FileId| map.graph().file(file).path.to_string();
    let files: BTreeSet<_> = sites.iter().map(|site| site.file).collect();
    let contents = files.iter().map(|&file| Ok((path(file), Some(map.bytes(file)?.into_owned()))));
    let mixed = old_map.with_files(contents.collect::<Result<Vec<_>>>()?)?;

    let mut broken: HashSet<_> = sites.iter().map(UsePlace::of).collect();
    for file in files {
        let open_anyway = mixed.graph().file_at(&path(file)).into_iter().flat_map(|id| mixed.graph().open_sites_in(id));
        for site in open_anyway {
            broken.remove(&UsePlace { file, line: site.line, name: site.name });
        }
    }
    Ok(broken)
}
