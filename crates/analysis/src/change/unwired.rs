//! The code that a diff leaves asking a framework for a route or a setting which is gone.

use lodemap_graph::{CodeGraph, Edge, SymbolRef};
use lodemap_index::Map;
use lodemap_languages::Review;
use lodemap_model::{BreakKind, Confidence, EdgeKind, Flags, Name, Proof, SymbolKind, Via};
use lodemap_secrets::masked;
use lodemap_wiring::RouteName;

use super::breaks::{Site, Versions};
use super::broken::Broken;
use crate::Result;
use crate::routes::handler;
use crate::symbols::short;

/// The requests and the names of routes that led to one before the diff, and lead to none now.
pub(super) fn requests(versions: &Versions) -> Result<Vec<Broken>> {
    let (before, graph) = (versions.before(), versions.graph);
    let unknown = |map: &Map| {
        map.blind_routes() + map.graph().routes().filter(|route| !RouteName::of(route.name()).is_whole()).count()
    };
    let has_lost_sight = unknown(versions.snapshot.map()) > unknown(versions.old_map);
    let mut broken = Vec::new();
    for route in before.routes() {
        // A route that stays may have lost its name.
        let is_kept = graph.with_key(route.key).is_some();
        let mut is_covered = None;
        let is_lost = |edge: &Edge| edge.confidence.is_asserted() && (edge.via == Via::Key || !is_kept);
        for (user, edge) in versions.old_uses(route.key).filter(|(_, edge)| is_lost(edge)) {
            let Some(site) = versions.kept_line(user, edge, route, Confidence::Inferred) else { continue };
            let is_answered = |new: Edge| new.line == site.line && graph.symbol(new.to).kind == SymbolKind::Route;
            if graph.outgoing(user).any(is_answered) {
                continue;
            }
            let (fate, is_plain) = fate(versions, route, edge.via);
            // A test may expect that nothing is found.
            let is_test = edge.via == Via::Request && graph.symbol(user).flags.has(Flags::TEST_CODE);
            // Another server may be meant where only the URL's end is known, and a wider pattern may now answer it.
            let is_certain = is_plain
                && edge.confidence == Confidence::Exact
                && !is_test
                && !has_lost_sight
                && versions.classified.half_read.files.is_empty()
                && (edge.via == Via::Key || !*is_covered.get_or_insert_with(|| is_covered_in(graph, route)));
            broken.push(Broken {
                site: Site { confidence: if is_certain { site.confidence } else { Confidence::Possible }, ..site },
                column: versions.snapshot.source(site.file)?.first_column(site.line),
                problem: BreakKind::UnknownRoute,
                message: masked(&fate).into_owned(),
            });
        }
    }
    broken.sort();
    broken.dedup_by_key(|broken| (broken.site.id, broken.site.line));
    Ok(broken)
}

fn is_covered_in(graph: &CodeGraph, gone: SymbolRef) -> bool {
    let mut routes = graph.routes().filter(|route| !route.flags.has(Flags::TEST_CODE));
    routes.any(|route| RouteName::of(route.name()).overlaps(RouteName::of(gone.name())))
}

/// What became of a route, and whether that is plain. A handler without a route may be served in a way that is not seen.
fn fate(versions: &Versions, route: SymbolRef, via: Via) -> (String, bool) {
    let graph = versions.graph;
    let lost = match via {
        Via::Key => format!("no route has this name any more; it was that of {}", RouteName::of(route.name()).pattern),
        _ => format!("no route answers {} any more", route.name()),
    };
    let Some(old) = handler(versions.before(), route) else { return (lost, false) };
    let Some(handler) = versions.now(versions.before().symbol(old.to).key) else { return (lost, true) };
    let mut routes =
        graph.incoming(handler).filter(|edge| edge.via == Via::Handler).map(|edge| graph.symbol(edge.from));
    match routes.find(|new| via == Via::Key || versions.before().with_key(new.key).is_none()) {
        Some(_) if via == Via::Key => (lost, true),
        Some(new) if old.kind == EdgeKind::Calls => {
            (format!("{lost}; {} now answers {}", short(graph.symbol(handler)), new.name()), true)
        }
        Some(new) => (format!("{lost}; {} is new", new.name()), true),
        // A closure goes with the call that it is written in.
        None => (lost, old.kind != EdgeKind::Calls && versions.sides.sources.contains_key(route.path())),
    }
}

/// The reads of a required setting that is no longer defined.
pub(super) fn settings(versions: &Versions) -> Result<Vec<Site>> {
    let graph = versions.graph;
    let mut sites = Vec::new();
    for &setting in versions.gone.iter().filter(|symbol| symbol.kind == SymbolKind::Constant) {
        let is_open =
            graph.file_at(setting.path()).is_some_and(|file| versions.snapshot.map().is_open(graph.file_symbol(file)));
        for (user, edge) in versions.old_uses(setting.key).filter(|(_, edge)| edge.via == Via::Key) {
            let Some(mut site) = versions.kept_line(user, edge, setting, Confidence::Inferred) else { continue };
            if graph.outgoing(user).any(|new| new.line == site.line && graph.symbol(new.to).name() == setting.name()) {
                continue;
            }
            let source = versions.snapshot.source(site.file)?;
            let review = Review::of(source.path(), &source);
            let proof = review.map(|review| review.place(BreakKind::UnknownMember, site.line, setting.name()).proof);
            // Tests may set it themselves, and another module of settings may be the one in use.
            let is_set_elsewhere = graph.symbol(user).flags.has(Flags::TEST_CODE)
                || graph.named(Name::of(setting.name())).any(|other| other.kind == SymbolKind::Constant);
            if is_open || is_set_elsewhere || proof.is_none_or(|proof| proof == Proof::Lacking) {
                site.confidence = Confidence::Possible;
            }
            sites.push(site);
        }
    }
    Ok(sites)
}
