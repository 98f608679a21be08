//! The symbols for which one term holds, whether or not it has `not-` before it.

use lodemap_analysis::change::Change;
use lodemap_analysis::search::{self, Pattern};
use lodemap_analysis::selection::{Recorded, launched};
use lodemap_analysis::symbols::{enclosing, is_public};
use lodemap_graph::{ChangeKind, CodeGraph, Route, SymbolId, SymbolRef};
use lodemap_model::{EdgeKind, Flags, Name, OutsideKind, SymbolKind, Via};
use rustc_hash::FxHashSet;

use crate::found::{Evidence, Found, Ground, Spread};
use crate::named::Named;
use crate::pattern::parts_of;
use crate::steps::{Followed, Nearness, Sureness};
use crate::syntax::{Relation, Trait};
use crate::trails::{Search, Trails};
use crate::{Error, Hop, Result, Scene};

impl Found {
    pub(crate) fn having(
        scene: &Scene<'_>,
        traits: &[Trait],
        candidates: &[SymbolId],
        spread: Spread,
    ) -> Result<Found> {
        let graph = scene.graph;
        let those =
            |has: fn(SymbolRef<'_>) -> bool| candidates.iter().copied().filter(|&id| has(graph.symbol(id))).collect();
        let mut found = Found::default();
        for wanted in traits {
            let ids: Vec<SymbolId> = match wanted {
                Trait::Public => those(is_public),
                Trait::Test => those(|symbol| symbol.flags.has(Flags::TEST_CODE)),
                Trait::Entry => those(|symbol| {
                    symbol.kind == SymbolKind::Route
                        || symbol.flags.has(Flags::ENTRY_POINT | Flags::COMMAND | Flags::JOB)
                }),
                Trait::Untested => untested(scene, &those(can_be_untested))?,
                Trait::Changed => Vec::from_iter(changed(scene)?.spread(scene, spread).evidence.into_keys()),
            };
            found.add_plain(ids);
        }
        Ok(found)
    }

    pub(crate) fn spelling(scene: &Scene<'_>, text: &str, candidates: &[SymbolId], spread: Spread) -> Result<Found> {
        let graph = scene.graph;
        let pattern =
            Pattern::literal(text).map_err(|cause| Error::invalid(cause.to_string(), "give a part of one line"))?;
        let mut files = Vec::new();
        for symbol in candidates.iter().map(|&id| graph.symbol(id)) {
            files.push(symbol.file);
            if symbol.kind == SymbolKind::Route || symbol.kind.is_type() {
                let parts = graph
                    .outgoing(symbol.id)
                    .filter(|edge| edge.kind == EdgeKind::Contains || edge.via == Via::Handler);
                files.extend(parts.map(|edge| graph.symbol(edge.to).file));
            }
        }
        files.sort_unstable();
        files.dedup();

        let mut found = Found::default();
        for hits in search::lines_in(scene.snapshot.map(), &pattern, &files)?.chunk_by(|a, b| a.file == b.file) {
            let file = hits[0].file;
            let owners = enclosing(graph, file);
            let routes = graph.file(file).outline.symbols.iter().filter(|symbol| symbol.kind == SymbolKind::Route);
            let routes: Vec<_> = routes.filter_map(|route| Some((route.line, graph.with_key(route.key)?))).collect();
            for line in hits.iter().map(|hit| hit.line) {
                let owner = owners.get(line as usize).map_or(graph.file_symbol(file).id, |owner| owner.id);
                let declared = routes.iter().filter(|(at, _)| *at == line).map(|&(_, route)| route);
                let routes =
                    declared.chain(scene.steps().borrowers_of(owner, line)).filter(|_| spread == Spread::Holders);
                for id in routes.chain([owner]) {
                    found.offer(id, Evidence { sureness: Sureness::Certain, by: id, ground: Ground::Line(file, line) });
                }
            }
        }
        Ok(found.spread(scene, spread))
    }

    pub(crate) fn related(
        scene: &Scene<'_>,
        relation: Relation,
        named: &Named,
        spread: Spread,
        seeks_absence: bool,
    ) -> Found {
        match relation {
            Relation::Name => Found::plain(named.symbols.iter().copied()).for_routes_too(scene),
            Relation::In => Found::plain(named.with_members(scene)).for_routes_too(scene),
            Relation::Decorator => decorated(scene, named),
            Relation::Implements => implementing(scene, named, spread),
            Relation::Calls => calling(scene, named).spread(scene, spread),
            Relation::Reaches => {
                let least = Sureness::Possible;
                let trails = Trails::to(
                    scene.steps(),
                    &named.with_members(scene),
                    &named.sightings,
                    Search { least, seeks_absence },
                );
                Found::along(trails).spread(scene, spread)
            }
            Relation::ReachedBy => {
                // Any unresolved call of a symbol's name may be of that symbol.
                let least = if seeks_absence { Sureness::Remote } else { Sureness::Possible };
                Found::along(Trails::from(scene.steps(), &named.with_members(scene), least)).spread(scene, spread)
            }
        }
    }

    /// The symbols whose own calls are not all known. With `is_deep`, also those that reach such code.
    ///
    /// `may_be_computed` says whether what is looked for is within reach of a call that has no name.
    pub(crate) fn blind(scene: &Scene<'_>, is_deep: bool, may_be_computed: bool) -> Result<Found> {
        let steps = scene.steps();
        let Named { symbols, mut sightings } = Named::blind_spots(scene)?;
        let mut own = Found::plain(symbols.iter().copied());
        for sighting in sightings.iter().flat_map(|sighting| steps.with_borrowers(sighting)) {
            // A handler is passed what runs after it.
            let is_handling =
                scene.graph.symbol(sighting.from).kind == SymbolKind::Route || steps.is_handler(sighting.from);
            if sighting.kind == OutsideKind::ComputedCall || !is_handling {
                own.offer_hop(Hop::Outside(sighting), Sureness::Certain);
            }
        }
        let own = own.spread(scene, Spread::Holders);
        if !is_deep {
            return Ok(own);
        }
        // Whoever passes a function uses it, so a parameter hides nothing from the callers.
        sightings.retain(|sighting| sighting.kind == OutsideKind::ComputedCall && may_be_computed);
        let trails = Trails::to(steps, &symbols, &sightings, Search { least: Sureness::Certain, seeks_absence: false });
        let mut reached = Found::along(trails).spread(scene, Spread::Holders);
        reached.evidence.extend(own.evidence);
        Ok(reached)
    }
}

fn can_be_untested(symbol: SymbolRef<'_>) -> bool {
    (symbol.kind.is_function() || symbol.kind == SymbolKind::Route)
        && !symbol.flags.has(Flags::TEST_CODE | Flags::DECLARATION)
}

fn untested(scene: &Scene<'_>, symbols: &[SymbolId]) -> Result<Vec<SymbolId>> {
    let launched = launched(scene.snapshot)?;
    Ok(scene.recorded.unwrap_or(&Recorded::default()).untested(scene.graph, symbols, &launched))
}

fn changed(scene: &Scene<'_>) -> Result<Found> {
    let graph = scene.graph;
    let change = Change::uncommitted(scene.snapshot)?;
    let (mut edited, mut whole) = (Vec::new(), Named::default());
    for changed in change.symbols.iter().filter(|changed| changed.change != ChangeKind::Layout) {
        if changed.change.takes_members_along() { &mut whole.symbols } else { &mut edited }.extend(changed.id);
    }
    let others = change.other_files.iter().filter_map(|file| graph.file_at(&file.path));
    edited.extend(others.map(|file| graph.file_symbol(file).id));
    if let Some(past) = change.past.filter(|_| graph.routes().next().is_some()) {
        let before = past.snapshot(scene.snapshot)?;
        let is_new = |route: &SymbolRef<'_>| before.graph().with_key(route.key).is_none();
        edited.extend(graph.routes().filter(is_new).map(|route| route.id));
    }
    Ok(Found::plain(edited.into_iter().chain(whole.with_members(scene))))
}

/// Each use of what is named, with how sure it is.
pub(crate) fn uses_of(scene: &Scene<'_>, named: &Named) -> Vec<(Hop, Sureness)> {
    let steps = scene.steps();
    let outside = named.sightings.iter().flat_map(|sighting| steps.with_borrowers(sighting));
    let mut uses: Vec<_> = outside.map(|sighting| (Hop::Outside(sighting.clone()), sighting.sureness())).collect();
    let followed = &mut Followed::default();
    for id in named.with_members(scene) {
        steps.each_to(id, Nearness::Near, followed, |step| {
            uses.push((Hop::Inside(step), steps.sureness(&step, Nearness::Near)))
        });
    }
    uses
}

/// A function that is passed on may be called.
fn calling(scene: &Scene<'_>, named: &Named) -> Found {
    let graph = scene.graph;
    let mut found = Found::default();
    for (hop, sureness) in uses_of(scene, named) {
        let is_passed = match &hop {
            Hop::Inside(step) => step.edge.via == Via::Value && graph.symbol(step.on).kind.is_function(),
            Hop::Outside(sighting) => {
                sighting.kind == OutsideKind::Value
                    && parts_of(&sighting.name).last().is_some_and(|last| !Name::of(last).is_capitalised())
            }
        };
        if sureness == Sureness::Remote {
            found.has_remote |= hop.is_call();
        } else if hop.is_call() {
            found.offer_hop(hop, sureness);
        } else if is_passed {
            found.offer_hop(hop, Sureness::Possible);
        }
    }
    found
}

/// What a decorator is given counts too, as in `@UseGuards(AuthGuard)`. A route has its handler's, and its class's.
fn decorated(scene: &Scene<'_>, named: &Named) -> Found {
    let graph = scene.graph;
    let mut found = Found::default();
    for (hop, sureness) in uses_of(scene, named) {
        let (symbol, (file, line)) = (graph.symbol(hop.from()), hop.site());
        let handler = lodemap_analysis::routes::handler(graph, symbol).filter(|_| symbol.kind == SymbolKind::Route);
        let written_on = handler.map_or(symbol, |edge| graph.symbol(edge.to));
        let is_above = file == written_on.file && (written_on.start_line..written_on.line).contains(&line);
        let is_decorator = match &hop {
            Hop::Inside(step) if step.edge.via == Via::Decorator => true,
            Hop::Inside(step) => {
                is_above
                    && step.route != Route::Holds
                    && !matches!(step.edge.via, Via::Type | Via::Handler | Via::Guard)
            }
            Hop::Outside(sighting) if sighting.kind == OutsideKind::Decorator => true,
            Hop::Outside(sighting) => is_above && matches!(sighting.kind, OutsideKind::Call | OutsideKind::Value),
        };
        if is_decorator && sureness != Sureness::Remote {
            found.offer_hop(hop, sureness);
        }
    }
    for (class, evidence) in found.own_evidence().into_iter().filter(|(id, _)| graph.symbol(*id).kind.is_type()) {
        routes_of_class(scene, class).into_iter().for_each(|route| found.offer(route, evidence.clone()));
    }
    found.for_routes_too(scene)
}

fn routes_of_class(scene: &Scene<'_>, class: SymbolId) -> Vec<SymbolId> {
    let graph = scene.graph;
    let users =
        graph.uses(class).iter().filter(|edge| matches!(edge.via, Via::Handler | Via::Key)).map(|edge| edge.from);
    let of_methods = graph.members(class).flat_map(|method| scene.steps().routes_answered_by(method.id));
    users.filter(|&user| graph.symbol(user).kind == SymbolKind::Route).chain(of_methods.copied()).collect()
}

/// The heirs of types and the overrides of methods. With [`Spread::Holders`], also an heir's methods and routes.
fn implementing(scene: &Scene<'_>, named: &Named, spread: Spread) -> Found {
    let graph = scene.graph;
    let bases = named.sightings.iter().filter(|sighting| sighting.kind == OutsideKind::Base);
    let mut layer: Vec<_> = bases.map(|sighting| vec![Hop::Outside(sighting.clone())]).collect();
    layer.extend(named.symbols.iter().flat_map(|&base| heirs(graph, base)).map(|hop| vec![hop]));
    let mut found = Found::default();
    let mut seen = FxHashSet::default();
    while !layer.is_empty() {
        let mut next = Vec::new();
        for chain in layer.into_iter().filter(|chain| seen.insert(chain[0].from())) {
            let heir = chain[0].from();
            next.extend(heirs(graph, heir).map(|hop| [&[hop], &chain[..]].concat()));
            let sureness = if chain.iter().all(Hop::is_certain) { Sureness::Certain } else { Sureness::Possible };
            found.offer(heir, Evidence { sureness, by: heir, ground: Ground::Hops(chain) });
        }
        layer = next;
    }
    for (heir, evidence) in found.own_evidence().into_iter().filter(|_| spread == Spread::Holders) {
        let methods = graph.members(heir).filter(|member| member.kind == SymbolKind::Method).map(|method| method.id);
        methods.chain(routes_of_class(scene, heir)).for_each(|id| found.offer(id, evidence.clone()));
    }
    found
}

fn heirs(graph: &CodeGraph, on: SymbolId) -> impl Iterator<Item = Hop> {
    let edges = graph
        .uses(on)
        .iter()
        .filter(|edge| matches!(edge.kind, EdgeKind::Inherits | EdgeKind::Implements | EdgeKind::Overrides));
    edges.map(move |&edge| Hop::Inside(lodemap_graph::Dependence { on, route: Route::Edge, edge, choices: 1 }))
}
