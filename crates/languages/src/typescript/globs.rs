//! The files that fit each pattern by which a module loads others.

use lodemap_model::{Layout, Place, SymbolKey};
use rustc_hash::FxHashSet;

use super::layout::Modules;
use crate::toolkit::globs::Globs;
use crate::toolkit::layout::{Arrangement, Sources, folder_place};
use crate::toolkit::paths;

pub(super) fn lay_out(sources: &Sources<'_>, modules: &Modules<'_>, arrangement: &mut Arrangement) {
    let Arrangement { layout, globs, .. } = arrangement;
    let mut known = FxHashSet::default();
    for &(path, summary) in &sources.files {
        let folder = paths::split(path).0;
        for pattern in &summary.globs {
            let fitting = folder_place(&format!("{folder}/<{pattern}>"));
            layout.add(SymbolKey::of(path), Layout::import(pattern), fitting);
            let pattern = located(pattern, folder, modules);
            if known.insert(fitting) {
                for file in pattern.among(&sources.files) {
                    layout.add(fitting.key(), Layout::CHILDREN, Place::of_file(SymbolKey::of(file)));
                }
            }
            globs.push((path.to_owned(), pattern));
        }
    }
}

/// A pattern of a file in `folder`, with its globs starting at the root.
fn located(pattern: &str, folder: &str, modules: &Modules<'_>) -> Globs {
    let mut globs = Globs::default();
    for line in pattern.lines() {
        let glob = line.trim_start_matches('!');
        let plain = &glob[..glob.find(['*', '?', '[', '{', '(']).unwrap_or(glob.len())];
        let (start, rest) = glob.split_at(plain.rfind('/').map_or(0, |slash| slash + 1));
        for start in modules.folders(folder, start) {
            if line.starts_with('!') { globs.exclude(&start, rest) } else { globs.include(&start, rest) }
        }
    }
    globs
}
