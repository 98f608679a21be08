//! The evidence that a term holds for some symbols, and how it passes to what holds them.

use lodemap_analysis::symbols::function_around;
use lodemap_graph::{FileId, SymbolId};
use lodemap_model::{Flags, SymbolKind, Via};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::steps::Sureness;
use crate::trails::Trails;
use crate::{Hop, Scene};

/// The symbols for which a term holds, each with its best evidence.
#[derive(Default)]
pub(crate) struct Found {
    pub(crate) evidence: FxHashMap<SymbolId, Evidence>,
    trails: Option<Trails>,
    /// It may hold for more symbols, by remote steps.
    pub(crate) has_remote: bool,
}

#[derive(Clone)]
pub(crate) struct Evidence {
    pub(crate) sureness: Sureness,
    /// The symbol itself, or the member or handler whose code it counts as its own.
    pub(crate) by: SymbolId,
    pub(crate) ground: Ground,
}

#[derive(Clone)]
pub(crate) enum Ground {
    /// The symbol is what the term says.
    Plain,
    Line(FileId, u32),
    Hops(Vec<Hop>),
    /// The trail of this many hops that the term's search found.
    Trail(u32),
}

/// Who else a term holds for, once it does for a symbol.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Spread {
    /// The functions around it.
    Functions,
    /// All that holds it, and the routes that it answers.
    Holders,
}

impl Found {
    pub(crate) fn of(&self, id: SymbolId) -> Option<&Evidence> {
        self.evidence.get(&id)
    }

    pub(crate) fn chain(&self, evidence: &Evidence) -> Vec<Hop> {
        match (&evidence.ground, &self.trails) {
            (Ground::Hops(hops), _) => hops.clone(),
            (Ground::Trail(_), Some(trails)) => trails.chain(evidence.by),
            _ => Vec::new(),
        }
    }

    pub(crate) fn plain(ids: impl IntoIterator<Item = SymbolId>) -> Found {
        let mut found = Found::default();
        found.add_plain(ids);
        found
    }

    pub(crate) fn add_plain(&mut self, ids: impl IntoIterator<Item = SymbolId>) {
        let plain = |id| (id, Evidence { sureness: Sureness::Certain, by: id, ground: Ground::Plain });
        self.evidence.extend(ids.into_iter().map(plain));
    }

    /// Whether a call without a name could run one of its functions: one that is passed as a value, or can be looked up.
    pub(crate) fn may_be_computed(&self, scene: &Scene<'_>) -> bool {
        let graph = scene.graph;
        let is_passed = |id| {
            let mut uses = graph.uses(id).iter().filter(|edge| !graph.symbol(edge.from).flags.has(Flags::TEST_CODE));
            uses.clone().any(|edge| matches!(edge.via, Via::Value | Via::Text))
                && uses.all(|edge| edge.via != Via::Guard)
        };
        // A client in another language reaches it by a request, and is nothing that the server could call.
        let direct =
            self.evidence.iter().filter(|(_, evidence)| matches!(evidence.ground, Ground::Plain | Ground::Trail(1)));
        let families: FxHashSet<_> = direct.map(|(&id, _)| graph.symbol(id).family()).collect();
        self.evidence.iter().filter(|(id, _)| families.contains(&graph.symbol(**id).family())).any(|(&id, evidence)| {
            let symbol = graph.symbol(id);
            let is_named = matches!(evidence.ground, Ground::Plain);
            let can_be_looked_up =
                || is_named && (symbol.kind == SymbolKind::Method || is_passed(graph.file_symbol(symbol.file).id));
            // An inner function is had by calling the one around it, which is a step.
            let is_outermost = symbol.kind.is_function() && function_around(symbol).is_none();
            let is_product = !symbol.flags.has(Flags::TEST_CODE) && !scene.steps().is_handler(id);
            is_outermost
                && is_product
                && evidence.sureness == Sureness::Certain
                && (is_passed(id) || can_be_looked_up())
        })
    }

    pub(crate) fn along(trails: Trails) -> Found {
        let evidence = |id| {
            let cost = trails.cost(id)?;
            Some((id, Evidence { sureness: cost.sureness, by: id, ground: Ground::Trail(cost.hops) }))
        };
        let mut all = FxHashMap::with_capacity_and_hasher(trails.symbols().size_hint().0, Default::default());
        all.extend(trails.symbols().filter_map(evidence));
        Found { evidence: all, has_remote: trails.is_cut_short, trails: Some(trails) }
    }

    pub(crate) fn offer(&mut self, id: SymbolId, evidence: Evidence) {
        if self.evidence.get(&id).is_none_or(|known| evidence.rank(id) < known.rank(id)) {
            self.evidence.insert(id, evidence);
        }
    }

    pub(crate) fn offer_hop(&mut self, hop: Hop, sureness: Sureness) {
        self.offer(hop.from(), Evidence { sureness, by: hop.from(), ground: Ground::Hops(vec![hop]) });
    }

    pub(crate) fn own_evidence(&self) -> Vec<(SymbolId, Evidence)> {
        self.evidence.iter().map(|(&id, evidence)| (id, evidence.clone())).collect()
    }

    pub(crate) fn spread(mut self, scene: &Scene<'_>, spread: Spread) -> Found {
        let graph = scene.graph;
        // A search has passed through functions and handlers by itself.
        let is_searched = self.trails.is_some();
        if is_searched && spread == Spread::Functions {
            return self;
        }
        for (id, evidence) in self.own_evidence() {
            let symbol = graph.symbol(id);
            let around = symbol
                .ancestors()
                .filter(|around| if around.kind.is_function() { !is_searched } else { spread == Spread::Holders });
            let is_apart =
                symbol.kind == SymbolKind::Method && symbol.parent().is_none_or(|parent| !parent.kind.is_type());
            let its_type = (is_apart && spread == Spread::Holders).then(|| graph.type_of_member(id)).flatten();
            if symbol.kind != SymbolKind::Route {
                around.map(|around| around.id).chain(its_type).for_each(|holder| self.offer(holder, evidence.clone()));
            }
        }
        if is_searched || spread == Spread::Functions { self } else { self.for_routes_too(scene) }
    }

    /// A route that runs only some lines of its handler has got the evidence on those as its own.
    pub(crate) fn for_routes_too(mut self, scene: &Scene<'_>) -> Found {
        let steps = scene.steps();
        for (id, evidence) in self.own_evidence() {
            let is_about_lines = evidence.by == id && matches!(&evidence.ground, Ground::Line(..) | Ground::Hops(_));
            for &route in steps.routes_answered_by(id) {
                if !is_about_lines || steps.handling_stretch(route).is_none() {
                    self.offer(route, evidence.clone());
                }
            }
        }
        self
    }
}

impl Evidence {
    /// The line that has a term's text.
    pub(crate) fn line(&self) -> Option<(FileId, u32)> {
        if let Ground::Line(file, line) = self.ground { Some((file, line)) } else { None }
    }

    /// The lesser is the better for the symbol `id`.
    fn rank(&self, id: SymbolId) -> impl Ord {
        let (hops, line) = match &self.ground {
            Ground::Plain => (0, 0),
            &Ground::Line(_, line) => (0, line),
            Ground::Hops(hops) => (hops.len() as u32, hops.first().map_or(0, |hop| hop.site().1)),
            &Ground::Trail(hops) => (hops, 0),
        };
        (self.sureness, self.by != id, hops, self.by, line)
    }
}
