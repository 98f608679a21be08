//! What the names of a term mean in a map.

use std::collections::BTreeMap;

use lodemap_analysis::symbols::spelling_of;
use lodemap_analysis::target::similarity;
use lodemap_graph::{CodeGraph, FileId, SymbolId, SymbolRef};
use lodemap_model::{OutsideKind, OutsideUse, OutsideUses, SymbolKind};
use rayon::prelude::*;
use rustc_hash::FxHashSet;

use crate::pattern::{Fit, Pattern, parts_of};
use crate::syntax::Relation;
use crate::{Result, Scene, Sighting, UnknownName};

const MAX_NEAREST: usize = 5;

#[derive(Default)]
pub(crate) struct Named {
    /// In the order of the graph.
    pub(crate) symbols: Vec<SymbolId>,
    /// The uses of what lies outside the workspace.
    pub(crate) sightings: Vec<Sighting>,
}

impl Named {
    /// `None` if the pattern matches nothing. Its path starts at `folder`.
    pub(crate) fn of(scene: &Scene<'_>, pattern: &Pattern, relation: Relation, folder: &str) -> Result<Option<Named>> {
        let graph = scene.graph;
        let definitions = scene.files().flat_map_iter(|file| pattern.definitions_in(graph, file));
        let is_route =
            |&route: &SymbolRef<'_>| pattern.is_route(route) || relation == Relation::In && pattern.holds_route(route);
        let mut symbols: Vec<_> = definitions.collect();
        symbols.extend(pattern.places(graph, folder, relation == Relation::In));
        symbols.extend(graph.routes().filter(is_route));

        let can_be_outside = !matches!(relation, Relation::Name | Relation::In | Relation::ReachedBy);
        let sightings = if can_be_outside { sightings(scene, pattern)? } else { Vec::new() };
        // A method of an unknown value would let any owner pass.
        if symbols.is_empty()
            && !sightings.iter().any(|sighting| sighting.is_certain)
            && !has_owner(scene, pattern, &sightings)?
        {
            return Ok(None);
        }
        Ok(Some(Named { symbols: symbols.into_iter().map(|symbol| symbol.id).collect(), sightings }))
    }

    /// The calls whose callees no edge shows, and the symbols of files that were not read in full.
    pub(crate) fn blind_spots(scene: &Scene<'_>) -> Result<Named> {
        let graph = scene.graph;
        let unnamed = |(file, uses): (FileId, &OutsideUses)| -> Vec<Sighting> {
            uses.named(|name| name.is_empty()).filter_map(|used| sighting(graph, file, used, true)).collect()
        };
        let sightings = scene.files().zip(scene.outside()?).flat_map_iter(unnamed).collect();
        let mut symbols = Vec::new();
        for (id, file) in graph.files() {
            if !file.outline.problems.is_empty() {
                symbols.extend(all_in(graph, id).map(|symbol| symbol.id));
            } else if file.links.limited {
                // The limit cost some of its calls their types. The routes that it declares were worked out.
                symbols.extend(graph.symbols_in(id).map(|symbol| symbol.id));
            }
        }
        Ok(Named { symbols, sightings })
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.symbols.is_empty() && self.sightings.is_empty()
    }

    pub(crate) fn add(&mut self, other: Named) {
        self.symbols.extend(other.symbols);
        self.symbols.sort_unstable();
        self.symbols.dedup();
        self.sightings.extend(other.sightings);
    }

    /// Its symbols with all that they hold.
    pub(crate) fn with_members(&self, scene: &Scene<'_>) -> Vec<SymbolId> {
        let graph = scene.graph;
        let mut all = FxHashSet::default();
        let mut pending = self.symbols.clone();
        while let Some(id) = pending.pop() {
            let symbol = graph.symbol(id);
            if !all.insert(id) {
                continue;
            }
            match symbol.kind {
                SymbolKind::File => all.extend(all_in(graph, symbol.file).map(|inner| inner.id)),
                _ => pending.extend(scene.steps().members(symbol)),
            }
        }
        let mut all = Vec::from_iter(all);
        all.sort_unstable();
        all
    }
}

/// With its routes.
fn all_in(graph: &CodeGraph, file: FileId) -> impl Iterator<Item = SymbolRef<'_>> {
    let first = graph.file_symbol(file).id.0;
    (first..).take(graph.file(file).outline.symbols.len()).map(|id| graph.symbol(SymbolId(id)))
}

fn sightings(scene: &Scene<'_>, pattern: &Pattern) -> Result<Vec<Sighting>> {
    let graph = scene.graph;
    let in_file = |(file, uses): (FileId, &OutsideUses)| -> Vec<Sighting> {
        let used = uses.named(|name| pattern.fit(name).is_some()).chain(library_guards(graph, file));
        used.filter_map(|used| sighting(graph, file, used, pattern.fit(used.name)? == Fit::Certain)).collect()
    };
    Ok(scene.files().zip(scene.outside()?).flat_map_iter(in_file).collect())
}

/// Those of a file's routes, and those that the file itself puts before routers.
pub(crate) fn library_guards(graph: &CodeGraph, file: FileId) -> impl Iterator<Item = OutsideUse<'_>> {
    let routing = &graph.file(file).links.routing;
    let from = graph.file_symbol(file).key;
    let of_routers = routing.library_guards.iter().map(move |(name, line)| OutsideUse {
        name,
        from,
        line: *line,
        kind: OutsideKind::Guard,
    });
    let of_routes = routing.servings.iter().flat_map(move |serving| {
        let line = graph.with_key(serving.route).map_or(1, |route| graph.symbol(route).line);
        let guard = move |name| OutsideUse { name, from: serving.route, line, kind: OutsideKind::Guard };
        serving.library_guards.iter().map(String::as_str).map(guard)
    });
    of_routes.chain(of_routers)
}

fn sighting(graph: &CodeGraph, file: FileId, used: OutsideUse<'_>, is_certain: bool) -> Option<Sighting> {
    let OutsideUse { name, from, line, kind } = used;
    let name = lodemap_secrets::without_keys(name).into();
    Some(Sighting { from: graph.with_key(from)?, file, line, name, kind, is_certain })
}

/// Whether the type before a method's name is known, or its package is.
fn has_owner(scene: &Scene<'_>, pattern: &Pattern, possible: &[Sighting]) -> Result<bool> {
    let Some(first) = parts_of(&pattern.written).next().filter(|_| !possible.is_empty()) else { return Ok(false) };
    let owner = Pattern::new(first)?;
    Ok(scene.outside()?.par_iter().any(|uses| uses.names().any(|name| owner.fit(name).is_some())))
}

/// Says that a pattern matches nothing, and what it may have been meant to match.
pub(crate) fn unknown(
    scene: &Scene<'_>,
    pattern: &Pattern,
    relation: Relation,
    is_negated: bool,
) -> Result<UnknownName> {
    let name = pattern.written.clone();
    let is_library = sightings(scene, pattern)?.iter().any(|sighting| sighting.is_certain);
    let cause = match relation {
        Relation::In => format!("no folder, file or symbol matches `{name}`"),
        Relation::Name | Relation::ReachedBy if is_library => {
            format!("`{name}` is not defined here, but used from outside, which `calls:` and `reaches:` can name")
        }
        _ => format!("nothing here defines or uses `{name}`"),
    };
    let nearest = if is_library { Vec::new() } else { nearest(scene, pattern)? };
    Ok(UnknownName { name, cause, nearest, is_negated })
}

fn nearest(scene: &Scene<'_>, pattern: &Pattern) -> Result<Vec<String>> {
    let graph = scene.graph;
    let wanted = pattern.last_word();
    let is_prefix = pattern.written.ends_with('*');
    let score = |name: &str| {
        let start = name.get(..wanted.len()).filter(|_| is_prefix);
        similarity(wanted, name).or_else(|| similarity(wanted, start?).map(|score| score / 2.0))
    };
    let in_file = |(file, uses): (FileId, &OutsideUses)| {
        let path = &*graph.file(file).path;
        let folders = path
            .match_indices('/')
            .filter_map(|(at, _)| Some((score(path[..at].rsplit('/').next()?)?, path[..=at].to_owned())));
        let own = graph.symbols_in(file).filter_map(|symbol| {
            let shown = if symbol.kind == SymbolKind::File { path } else { symbol.name() };
            Some((score(spelling_of(symbol))?, shown.to_owned()))
        });
        let outside = uses.names().filter_map(|name| {
            let (at, score) = parts_of(name)
                .enumerate()
                .filter_map(|(at, part)| Some((at, score(part.trim_start_matches(OutsideUses::UNKNOWN))?)))
                .last()?;
            let start = parts_of(name).take(at + 1).collect::<Vec<_>>().join(".");
            Some((score, start.trim_start_matches(OutsideUses::UNKNOWN).to_owned()))
        });
        folders.chain(own).chain(outside).collect::<Vec<_>>()
    };
    let scored: Vec<_> = scene.files().zip(scene.outside()?).flat_map_iter(in_file).collect();
    let distinct: BTreeMap<String, f64> = scored.into_iter().map(|(score, name)| (name, score)).collect();
    let mut nearest = Vec::from_iter(distinct);
    nearest.sort_by(|a, b| b.1.total_cmp(&a.1).then(a.0.len().cmp(&b.0.len())));
    Ok(nearest.into_iter().take(MAX_NEAREST).map(|(name, _)| name).collect())
}
