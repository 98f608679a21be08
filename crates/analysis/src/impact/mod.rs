//! What a change reaches, which tests run it, and how much care it needs.

mod dependents;
mod doubts;
mod files;
mod models;
mod risk;

use std::collections::BTreeSet;

use lodemap_graph::{ChangeKind, CodeGraph, Reached, Seed, SymbolId};
use lodemap_index::Map;
use lodemap_model::{Depth, Flags, SymbolKind};
use lodemap_relevance::docs::{Section, sections_naming};

pub use dependents::{Module, modules};
pub use doubts::Doubts;
pub use files::{Partner, partners};
pub use models::Models;
use risk::Findings;
pub use risk::{Level, Reason, Risk};

use crate::change::Change;
use crate::selection::{Recorded, Tests};
use crate::{Gaps, Naming, Result, Snapshot, count};

pub struct Assessment {
    /// Where the effects start: in the changed symbols, and in the code that names another changed file.
    pub seeds: Vec<Seed>,
    /// The product before its tests, and the near before the remote.
    pub affected: Vec<Reached>,
    /// The product's routes among all that is reached, the nearest first. They are not in `affected`.
    pub routes: Vec<Reached>,
    /// How many of `affected` are no test code.
    pub in_product: usize,
    /// How many of those are not remote.
    pub near: usize,
    pub tests: Tests,
    /// The edited functions that no test reaches.
    pub untested: Vec<SymbolId>,
    /// For each of the change's other files, where it is named.
    pub named_by: Vec<Vec<Naming>>,
    pub doubts: Doubts,
    pub models: Models,
    pub risk: Risk,
}

impl Assessment {
    pub fn of(snapshot: &Snapshot, change: &Change, recorded: &Recorded, gaps: &Gaps) -> Result<Assessment> {
        let graph = snapshot.graph();
        let named_by = files::naming_each(snapshot, &change.other_files, gaps)?;

        let mut seeds = change.seeds.clone();
        seeds.extend(named_by.iter().flatten().filter_map(|naming| naming.seed(graph)));

        // A template has edges, though it is not parsed.
        let edited = change.other_files.iter().filter(|file| file.is_unread && change.targets.is_empty());
        let mapped = edited.filter_map(|file| graph.file_at(&file.path)).map(|file| graph.file_symbol(file).id);
        seeds.extend(mapped.filter(|&file| graph.incoming(file).next().is_some()).map(Seed::body));

        let (mut affected, mut routes) = (Vec::new(), Vec::new());
        let map = snapshot.map();
        let mut tests = rayon::in_place_scope(|scope| {
            scope.spawn(|_| {
                // The selection needs these once its own searches are done.
                map.project();
                _ = map.text();
            });
            scope.spawn(|_| {
                graph.prepare_names();
                let impact = graph.impact(&seeds);
                (affected, routes) = (dependents::ranked(graph, &impact), crate::routes::running(graph, &impact));
            });
            Tests::reaching(snapshot, &seeds, recorded)
        })?;
        tests.add_packages(graph, change.altered_paths());
        affected.retain(|reached| graph.symbol(reached.id).kind != SymbolKind::Route);
        let in_product = affected.partition_point(|reached| !graph.symbol(reached.id).flags.has(Flags::TEST_CODE));
        let product = &affected[..in_product];
        let near = product.partition_point(|reached| !reached.is_remote());
        let untested = recorded.untested(graph, &edited_functions(graph, change), &tests.launched);
        let doubts = Doubts::of(snapshot, change, product, gaps)?;
        let models = Models::of(snapshot, change)?;

        let other_files = change.other_files.iter().zip(&named_by);
        let bearings = other_files
            .map(|(file, namings)| file.bearing(namings.iter().any(|naming| naming.seed(graph).is_some())))
            .collect();
        let risk = Risk::of(&Findings {
            graph,
            change,
            affected: product,
            routes: routes.len(),
            untested: untested.len(),
            doubts: &doubts,
            unmigrated: models.unmigrated,
            bearings,
        });

        if let by_unknown_url @ 1.. = tests.by_unknown_url() {
            gaps.add_minor(format!("selected {} whose URL could not be worked out", count(by_unknown_url, "test")));
        }
        if tests.unlikely > 0 {
            gaps.add(format!("left out {} with only an unlikely chain to the change", count(tests.unlikely, "test")));
        }
        let languages = seeds.iter().filter_map(|seed| graph.symbol(seed.id).language());
        if let Some(language) = languages.filter(|language| language.depth() == Depth::Outline).min() {
            gaps.add(format!("tests in {} are known by their names alone, and get no command", language.name()));
        }
        Ok(Assessment { seeds, affected, routes, in_product, near, tests, untested, named_by, doubts, models, risk })
    }

    /// The affected symbols that are no test code.
    pub fn product(&self) -> &[Reached] {
        &self.affected[..self.in_product]
    }

    /// The symbols that depend on the change directly.
    pub fn direct(&self) -> impl Iterator<Item = SymbolId> {
        self.affected.iter().filter(|reached| reached.depth == 1).map(|reached| reached.id)
    }

    /// Whether some use is certain to have been broken or left dangling.
    pub fn is_broken(&self, change: &Change) -> bool {
        let mut sites = change.dangling.iter().chain(change.broken.iter().map(|broken| &broken.site));
        !self.doubts.dangling.is_empty() || sites.any(|site| site.confidence.is_asserted())
    }
}

/// The sections of the docs that name a symbol whose signature changes.
pub fn outdated_docs(map: &Map, change: &Change) -> Result<Vec<Section>> {
    let altered = change.symbols.iter().filter(|changed| changed.change.alters_interface() && !changed.test_code);
    let named: BTreeSet<_> = altered.flat_map(|changed| changed.id).collect();
    Ok(if named.is_empty() { Vec::new() } else { sections_naming(map, &named)? })
}

/// The functions of the product that are, or are to be, written anew.
fn edited_functions(graph: &CodeGraph, change: &Change) -> Vec<SymbolId> {
    let changed_by = |kinds: &[ChangeKind]| -> BTreeSet<_> {
        change.symbols.iter().filter(|changed| kinds.contains(&changed.change)).flat_map(|changed| changed.id).collect()
    };
    let edited = changed_by(&[ChangeKind::Signature, ChangeKind::Body, ChangeKind::Added]);
    let added = changed_by(&[ChangeKind::Added]);
    let mut functions = BTreeSet::new();
    for symbol in change.seeds.iter().map(|seed| graph.symbol(seed.id)) {
        let is_product_function = symbol.kind.is_function() && !symbol.flags.has(Flags::TEST_CODE | Flags::DECLARATION);
        let is_edited = edited.contains(&symbol.id) || symbol.ancestors().any(|around| added.contains(&around.id));
        if is_product_function && (is_edited || !change.targets.is_empty()) {
            functions.insert(symbol.id);
        }
    }
    functions.into_iter().collect()
}
