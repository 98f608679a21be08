//! Searches along the steps, which give each symbol its surest chain, and of those the shortest.

use std::collections::BTreeMap;
use std::collections::hash_map::Entry;

use lodemap_graph::SymbolId;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::steps::{Followed, Steps, Sureness};
use crate::{Hop, Sighting};

/// The lesser is the better.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Cost {
    pub(crate) sureness: Sureness,
    pub(crate) hops: u32,
}

#[derive(Clone)]
struct Trail {
    cost: Cost,
    /// The one next to the symbol. The trail at its other end has the rest.
    hop: Hop,
}

/// The symbols that some chain joins with where a search began.
pub(crate) struct Trails {
    is_forward: bool,
    /// Those that longer chains may build on.
    open: FxHashMap<SymbolId, Trail>,
    /// Those whose hop only counts for the symbol itself.
    closed: FxHashMap<SymbolId, Trail>,
    /// The symbols to go on from, by their costs.
    queue: BTreeMap<Cost, Vec<SymbolId>>,
    /// No chain is followed that is less sure.
    least: Sureness,
}

impl Trails {
    /// The chains that end at some symbols, or at some uses of what lies outside.
    pub(crate) fn to(steps: &Steps<'_>, symbols: &[SymbolId], sightings: &[Sighting], least: Sureness) -> Trails {
        let mut trails = Trails::new(false, least);
        let followed = &mut Followed::default();
        let offer = |trails: &mut Trails, hop: Hop, cost| trails.offer(hop.from(), steps.can_follow(&hop), Trail { cost, hop });
        for sighting in sightings.iter().flat_map(|sighting| steps.with_borrowers(sighting)) {
            offer(&mut trails, Hop::Outside(sighting.clone()), Cost::first(sighting.sureness()));
        }
        for &end in symbols {
            steps.each_to(end, followed, |step| offer(&mut trails, Hop::Inside(step), Cost::first(steps.sureness(&step))));
        }
        let ends: FxHashSet<_> = symbols.iter().collect();
        while let Some((cost, layer)) = trails.next_layer() {
            for id in layer.into_iter().filter(|id| !ends.contains(id)) {
                steps.each_to(id, followed, |step| {
                    if let Some(sureness) = steps.sureness_onward(&step) {
                        offer(&mut trails, Hop::Inside(step), cost.and(sureness));
                    }
                });
            }
        }
        trails
    }

    /// The chains that start at some symbols.
    pub(crate) fn from(steps: &Steps<'_>, symbols: &[SymbolId], least: Sureness) -> Trails {
        let mut trails = Trails::new(true, least);
        let followed = &mut Followed::default();
        let mut go_on = |trails: &mut Trails, id, cost: Cost| {
            steps.each_from(id, followed, |step| {
                let hop = Hop::Inside(step);
                if cost.hops > 0 && !steps.can_follow(&hop) {
                    return;
                }
                let (sureness, onward) = (steps.sureness(&step), steps.sureness_onward(&step));
                if onward != Some(sureness) {
                    trails.offer(step.on, false, Trail { cost: cost.and(sureness), hop: hop.clone() });
                }
                onward.into_iter().for_each(|onward| trails.offer(step.on, true, Trail { cost: cost.and(onward), hop: hop.clone() }));
            });
        };
        symbols.iter().for_each(|&start| go_on(&mut trails, start, Cost { sureness: Sureness::Certain, hops: 0 }));
        let starts: FxHashSet<_> = symbols.iter().collect();
        while let Some((cost, layer)) = trails.next_layer() {
            layer.into_iter().filter(|id| !starts.contains(id)).for_each(|id| go_on(&mut trails, id, cost));
        }
        trails
    }

    pub(crate) fn cost(&self, id: SymbolId) -> Option<Cost> {
        self.best(id).map(|trail| trail.cost)
    }

    /// In no order, and some twice.
    pub(crate) fn symbols(&self) -> impl Iterator<Item = SymbolId> {
        self.open.keys().chain(self.closed.keys()).copied()
    }

    /// From the user to what it uses. Empty if the symbol has none.
    pub(crate) fn chain(&self, id: SymbolId) -> Vec<Hop> {
        let rest = |trail: &&Trail| {
            let other_end = if self.is_forward { Some(trail.hop.from()) } else { trail.hop.to() };
            self.open.get(&other_end.filter(|_| trail.cost.hops > 1)?)
        };
        let mut chain: Vec<_> = std::iter::successors(self.best(id), rest).map(|trail| trail.hop.clone()).collect();
        if self.is_forward {
            chain.reverse();
        }
        chain
    }

    fn new(is_forward: bool, least: Sureness) -> Trails {
        Trails { is_forward, open: FxHashMap::default(), closed: FxHashMap::default(), queue: BTreeMap::new(), least }
    }

    fn best(&self, id: SymbolId) -> Option<&Trail> {
        [&self.open, &self.closed].into_iter().filter_map(|trails| trails.get(&id)).min_by_key(|trail| trail.cost)
    }

    fn offer(&mut self, id: SymbolId, is_open: bool, trail: Trail) {
        let cost = trail.cost;
        if cost.sureness > self.least {
            return;
        }
        match if is_open { &mut self.open } else { &mut self.closed }.entry(id) {
            Entry::Occupied(known) if known.get().rank() <= trail.rank() => return,
            Entry::Occupied(mut known) if known.get().cost == cost => return drop(known.insert(trail)),
            entry => _ = entry.insert_entry(trail),
        }
        if is_open {
            self.queue.entry(cost).or_default().push(id);
        }
    }

    /// Without the symbols that have got a better trail since they were queued.
    fn next_layer(&mut self) -> Option<(Cost, Vec<SymbolId>)> {
        let (cost, mut layer) = self.queue.pop_first()?;
        layer.retain(|id| self.open[id].cost == cost);
        layer.sort_unstable();
        Some((cost, layer))
    }
}

impl Trail {
    /// Of equal chains, a call says more than a name, and the first line is the one that a reader meets.
    fn rank(&self) -> (Cost, bool, u32) {
        (self.cost, !self.hop.is_call(), self.hop.site().1)
    }
}

impl Cost {
    fn first(sureness: Sureness) -> Cost {
        Cost { sureness, hops: 1 }
    }

    fn and(self, sureness: Sureness) -> Cost {
        Cost { sureness: self.sureness.max(sureness), hops: self.hops + 1 }
    }
}
