//! The places that a diff should have changed too, found by resolving both of its sides.

use std::collections::{BTreeSet, HashSet};
use std::sync::Arc;

use lodemap_graph::{ChangeKind, CodeGraph, Edge, FileId, Route, SymbolChange, SymbolId, SymbolRef};
use lodemap_index::Map;
use lodemap_languages::Rules;
use lodemap_model::{Confidence, EdgeKind, Flags, Link, SymbolKey};

use super::broken::Broken;
use super::classify::Classified;
use super::past::Successors;
use super::relinked::lost_links;
use super::sides::Sides;
use super::{Extent, bodiless, dangling, unwired};
use crate::symbols::{is_container, is_imported};
use crate::{Result, Snapshot};

/// A line of the symbol `id` that uses `target`.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Site {
    pub confidence: Confidence,
    pub id: SymbolId,
    pub file: FileId,
    pub line: u32,
    /// An id, or the name that an import no longer provides.
    pub target: String,
}

#[derive(Default)]
pub(super) struct Breaks {
    /// The uses that led somewhere before the diff and lead nowhere now.
    pub dangling: Vec<Site>,
    /// The requests that no route answers any more.
    pub unanswered: Vec<Broken>,
    /// All that used what is removed, or what no longer takes their arguments.
    pub former_users: Vec<SymbolId>,
    /// The calls that a new signature has turned to a namesake, such as the body for another platform.
    pub diverted: Vec<Site>,
    /// The code that is not edited, and in which a name now means something else.
    pub rebound: Vec<SymbolId>,
    /// Of the files that lose a symbol, those of which another file used something.
    pub imported_files: HashSet<String>,
    /// The diff is of a kind that can leave a use dangling, and no syntax error hides what is still there.
    pub may_strand: bool,
    /// `None` if the diff is of no kind that needs it.
    pub old_map: Option<Arc<Map>>,
}

/// The map before and after a diff.
pub(super) struct Versions<'a> {
    pub snapshot: &'a Snapshot,
    pub graph: &'a CodeGraph,
    pub old_map: &'a Map,
    pub sides: &'a Sides,
    pub classified: &'a Classified,
    successors: &'a Successors,
    /// In the old map, what is removed, renamed or moved.
    pub gone: Vec<SymbolRef<'a>>,
}

impl Breaks {
    pub(super) fn of(
        snapshot: &Snapshot,
        sides: &Sides,
        classified: &Classified,
        successors: &Successors,
        extent: Extent,
    ) -> Result<Breaks> {
        let graph = snapshot.graph();
        let changes = &classified.changes;
        let gone = changes.iter().filter(|change| change.kind.can_dangle()).filter_map(|change| change.old);
        let gone: Vec<_> = gone.map(|id| sides.old.symbol(id)).collect();
        // Where a signature decides what a call picks or what a method implements, changing it loses edges.
        let reshaped = changes.iter().filter(|change| change.kind == ChangeKind::Signature);
        let reshaped = reshaped.filter_map(|change| Some((sides.old.symbol(change.old?), change.new?)));
        let reshaped: Vec<_> =
            reshaped.filter(|(old, _)| extent == Extent::Whole && is_bound_by_signature(*old)).collect();
        let may_rebind = may_rebind(graph, sides, classified);
        // Any string may be part of a path.
        let may_reroute =
            !sides.old_contents.is_empty() && (snapshot.map().has_requests() || graph.routes().next().is_some());
        if gone.iter().all(|symbol| symbol.flags.has(Flags::TEST)) && !may_rebind && !may_reroute && reshaped.is_empty()
        {
            return Ok(Breaks::default());
        }

        let old_map = Arc::new(snapshot.map().before(&sides.earlier)?);
        let before = old_map.graph();
        let versions = Versions {
            snapshot,
            graph,
            old_map: &old_map,
            sides,
            classified,
            successors,
            gone: gone.iter().filter_map(|symbol| before.with_key(symbol.key)).map(|id| before.symbol(id)).collect(),
        };
        let lost = if may_rebind { versions.lost_links() } else { Vec::new() };
        let may_strand = classified.half_read.files.is_empty();
        let mut dangling = [dangling::sites(&versions, &lost)?, unwired::settings(&versions)?].concat();
        dangling.sort();
        let breaks = Breaks {
            dangling,
            unanswered: unwired::requests(&versions)?,
            may_strand,
            old_map: Some(Arc::clone(&old_map)),
            ..Breaks::default()
        };
        if extent == Extent::Breaks {
            return Ok(breaks);
        }
        let mut former_users = versions.users_of_removed();
        let mut diverted = Vec::new();
        for (old, new) in reshaped {
            let is_diverted = |used: &[SymbolRef]| {
                !used.is_empty() && used.iter().all(|used| used.id != new && used.path() != old.path())
            };
            if bodiless::is_body(old) {
                let uses = versions.kept_uses(old).into_iter();
                diverted.extend(uses.filter(|(_, used)| is_diverted(used)).map(|(site, _)| site));
            }
            let kept: HashSet<_> = direct_users(graph, new).collect();
            let users = before.with_key(old.key).into_iter().flat_map(|id| direct_users(before, id));
            let users = users.filter_map(|user| versions.now(before.symbol(user).key));
            former_users.extend(users.filter(|user| !kept.contains(user)));
        }
        Ok(Breaks {
            former_users: former_users.into_iter().collect(),
            diverted,
            rebound: versions.rebound(&lost),
            imported_files: versions.imported_files(),
            ..breaks
        })
    }

    /// Whether anything used a symbol that is gone.
    pub(super) fn had_users(&self, old: SymbolRef) -> bool {
        let before = self.old_map.as_deref().map(Map::graph);
        before.is_some_and(|before| before.with_key(old.key).is_some_and(|id| !before.uses(id).is_empty()))
    }
}

fn is_bound_by_signature(symbol: SymbolRef) -> bool {
    symbol.language().is_some_and(|language| Rules::of(language).binds_by_signature(symbol.flags))
}

/// What uses a symbol, itself or through a method that it overrides.
fn direct_users(graph: &CodeGraph, id: SymbolId) -> impl Iterator<Item = SymbolId> {
    let uses = graph.dependents(id).into_iter().filter(|use_| matches!(use_.route, Route::Edge | Route::Dispatch));
    uses.map(|use_| use_.edge).filter(|edge| edge.kind != EdgeKind::Imports).map(|edge| edge.from)
}

/// Whether a name may now lead elsewhere, although the symbol that it led to is still there.
fn may_rebind(graph: &CodeGraph, sides: &Sides, classified: &Classified) -> bool {
    let alters_scope = |change: &SymbolChange| {
        let Some((old, new)) = change.old.zip(change.new) else { return false };
        let (old, new) = (sides.old.symbol(old), graph.symbol(new));
        is_container(new) && change.kind == ChangeKind::Body
            || old.flags.has(Flags::PUBLIC) && !new.flags.has(Flags::PUBLIC)
    };
    !classified.lost_imports.is_empty()
        || !classified.half_read.hidden.is_empty()
        || sides.old_contents.len() > sides.sources.len()
        || classified.changes.iter().any(alters_scope)
}

impl<'a> Versions<'a> {
    pub(super) fn before(&self) -> &'a CodeGraph {
        self.old_map.graph()
    }

    /// What a symbol of the old map has become.
    pub(super) fn now(&self, key: SymbolKey) -> Option<SymbolId> {
        self.graph.with_key(self.successors.of(key))
    }

    /// The old edges to a symbol, each with what its user has become.
    pub(super) fn old_uses(&self, key: SymbolKey) -> impl Iterator<Item = (SymbolId, Edge)> {
        let before = self.before();
        let edges = before.with_key(key).into_iter().flat_map(|id| before.incoming(id));
        let uses = edges.filter(|edge| edge.kind != EdgeKind::Contains);
        uses.filter_map(|edge| Some((self.now(before.symbol(edge.from).key)?, edge)))
    }

    /// The line of `user` that still reads as the one did on which its old self used `target`.
    pub(super) fn kept_line(
        &self,
        user: SymbolId,
        old: Edge,
        target: SymbolRef,
        confidence: Confidence,
    ) -> Option<Site> {
        let Versions { graph, sides, .. } = self;
        let symbol = graph.symbol(user);
        let line = match sides.new_listing(symbol.path()) {
            None => old.line,
            Some(now) => {
                let statement = sides.old_listing(&self.before().file(old.file).path)?.line(old.line)?;
                (symbol.start_line..=symbol.end_line).find(|&line| now.line(line) == Some(statement))?
            }
        };
        Some(Site { confidence, id: user, file: symbol.file, line, target: target.to_string() })
    }

    /// The lines that used an old symbol by its name and still read the same, each with the namesakes that it uses now.
    pub(super) fn kept_uses(&self, old: SymbolRef) -> Vec<(Site, Vec<SymbolRef<'_>>)> {
        let is_by_name = |edge: &Edge| edge.confidence.is_asserted() && edge.kind != EdgeKind::Overrides;
        let kept = |(user, edge)| {
            let site = self.kept_line(user, edge, old, Confidence::Possible)?;
            let on_line = self.graph.outgoing(user).filter(|edge| edge.line == site.line);
            let namesakes = on_line.map(|edge| self.graph.symbol(edge.to)).filter(|used| used.name() == old.name());
            let namesakes = namesakes.collect();
            Some((site, namesakes))
        };
        self.old_uses(old.key).filter(|(_, edge)| is_by_name(edge)).filter_map(kept).collect()
    }

    /// Without those to what is gone, or only hidden by a syntax error.
    fn lost_links(&self) -> Vec<Link> {
        let gone: HashSet<_> = self.gone.iter().map(|symbol| symbol.key).collect();
        let mut lost = lost_links(self.before(), self.graph, self.successors);
        lost.retain(|link| !gone.contains(&link.to) && !self.classified.half_read.untouched.contains(&link.to));
        lost
    }

    fn users_of_removed(&self) -> BTreeSet<SymbolId> {
        let before = self.before();
        let removed = self.gone.iter().filter(|symbol| !self.successors.has(symbol.key));
        let users = removed.flat_map(|symbol| direct_users(before, symbol.id));
        users.filter_map(|user| self.now(before.symbol(user).key)).collect()
    }

    fn rebound(&self, lost_links: &[Link]) -> Vec<SymbolId> {
        let edited = self.classified.changes.iter().filter(|change| change.kind != ChangeKind::Layout);
        let edited: HashSet<_> = edited.filter_map(|change| change.new).collect();
        let users =
            lost_links.iter().filter(|link| link.kind != EdgeKind::Imports).filter_map(|link| self.now(link.from));
        users.filter(|user| !edited.contains(user)).collect::<BTreeSet<_>>().into_iter().collect()
    }

    fn imported_files(&self) -> HashSet<String> {
        let before = self.before();
        let files: BTreeSet<_> = self.gone.iter().map(|symbol| symbol.file).collect();
        files
            .into_iter()
            .filter(|&file| is_imported(before, file))
            .map(|file| before.file(file).path.to_string())
            .collect()
    }
}
