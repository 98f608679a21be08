//! The sections of the documentation, with the code that each names and what it names that is gone.

use lodemap_analysis::Result;
use lodemap_analysis::target::Target;
use lodemap_index::Map;
use lodemap_relevance::docs::{self, Section};
use rayon::prelude::*;

/// The sections that lie in the scope, and those elsewhere that name code in it. Those that name what is gone come first.
pub fn sections_about(map: &Map, scope: &Target) -> Result<Vec<Section>> {
    let graph = map.graph();
    let files = graph.files().map(|(file, _)| graph.file_symbol(file));
    let manuals: Vec<_> = files.filter(|&file| docs::is_manual(file)).map(|file| file.file).collect();
    let sections = manuals.par_iter().map(|&file| docs::sections(map, file)).collect::<Result<Vec<_>, _>>()?;
    let mut sections: Vec<Section> = sections.into_iter().flatten().collect();
    for section in sections.iter_mut().filter(|section| !scope.holds(graph.file_symbol(section.file))) {
        section.names.retain(|&(symbol, _)| scope.holds(graph.symbol(symbol)));
        section.gone.clear();
    }
    sections.retain(|section| section.names.len() + section.gone.len() > 0);
    sections.sort_by_key(|section| section.gone.is_empty());
    Ok(sections)
}
