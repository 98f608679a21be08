//! Which file each `#include` means, and which files add to each namespace.

use lodemap_model::{Layout, Place, SymbolKey};
use rustc_hash::FxHashSet;

use super::compilations::Compilations;
use crate::toolkit::includes::Includable;
use crate::toolkit::layout::{Arrangement, RELATIVE, Sources, add_contributions_by};
use crate::toolkit::paths;

const SOURCE_ENDINGS: &str = "c cc cpp cxx";

pub(super) fn lay_out(sources: &Sources<'_>, arrangement: &mut Arrangement) {
    let compilations = Compilations::read(sources, &mut arrangement.problems);
    let layout = &mut arrangement.layout;
    let mut includable = Includable::new(&sources.files, None);
    let known = |path: String| {
        let index = sources.files.binary_search_by_key(&path.as_str(), |&(path, _)| path).ok()?;
        Some(sources.files[index].0)
    };
    let mut included = FxHashSet::default();
    for &(path, summary) in &sources.files {
        let file = SymbolKey::of(path);
        for import in &summary.imports {
            let own_folder = import.starts_with(RELATIVE).then_some(paths::split(path).0);
            let mut searched = own_folder.into_iter().chain(compilations.searched_for(path));
            let target = searched.find_map(|folder| known(paths::join(folder, import)));
            // Each platform or program may have its own header of a name.
            let targets = target.map_or_else(|| includable.candidates(path, import), |target| vec![target]);
            for target in targets {
                let place = Place::of_file(SymbolKey::of(target));
                layout.add(file, Layout::import(import), place);
                layout.add(file, Layout::CHILDREN, place);
                included.insert(target);
            }
        }
    }
    add_contributions_by(layout, sources, |path| paths::has_ending(path, SOURCE_ENDINGS) && !included.contains(path));
}
