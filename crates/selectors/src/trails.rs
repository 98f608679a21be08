//! Searches along the steps, which give each symbol its surest chain, and of those the shortest.

use std::collections::BTreeMap;

use lodemap_graph::SymbolId;
use lodemap_model::Via;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::steps::{Followed, Nearness, Steps, Sureness};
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
    all: Vec<Trail>,
    places: FxHashMap<SymbolId, Places>,
    /// The symbols to go on from, by their costs.
    queue: BTreeMap<Cost, Vec<SymbolId>>,
    least: Sureness,
    /// A chain that is less sure than was asked for would have gone on in the product.
    pub(crate) is_cut_short: bool,
}

/// Where a symbol's trails are in the list of all.
#[derive(Default)]
struct Places {
    /// Longer chains may build on it.
    open: Option<u32>,
    /// Its hop only counts for the symbol itself.
    closed: Option<u32>,
}

#[derive(Clone, Copy)]
pub(crate) struct Search {
    /// No chain is followed that is less sure.
    pub(crate) least: Sureness,
    /// A chain would clear its symbol. One handler often calls another only on an error, and a page requests other
    /// routes. Their guards do not clear it.
    pub(crate) seeks_absence: bool,
}

impl Trails {
    /// The chains that end at some symbols, or at some uses of what lies outside.
    pub(crate) fn to(steps: &Steps<'_>, symbols: &[SymbolId], sightings: &[Sighting], search: Search) -> Trails {
        let mut trails = Trails::new(false, search.least);
        let followed = &mut Followed::default();
        let offer = |trails: &mut Trails, hop: Hop, cost| {
            trails.offer(steps, hop.from(), steps.can_follow(&hop), Trail { cost, hop })
        };
        for sighting in sightings.iter().flat_map(|sighting| steps.with_borrowers(sighting)) {
            offer(&mut trails, Hop::Outside(sighting.clone()), Cost::first(sighting.sureness()));
        }
        for &end in symbols {
            steps.each_to(end, Nearness::Near, followed, |step| {
                offer(&mut trails, Hop::Inside(step), Cost::first(steps.sureness(&step, Nearness::Near)))
            });
        }
        let ends: FxHashSet<_> = symbols.iter().collect();
        while let Some((cost, layer)) = trails.next_layer() {
            let nearness = if cost.hops == 1 { Nearness::Near } else { Nearness::Far };
            for id in layer.into_iter().filter(|id| !ends.contains(id)) {
                steps.each_to(id, nearness, followed, |step| {
                    let via = step.edge.via;
                    let is_aside =
                        || via == Via::Request || via != Via::Handler && steps.is_other_handler(id, step.edge.from);
                    let at_best =
                        if search.seeks_absence && is_aside() { Sureness::Possible } else { Sureness::Certain };
                    if let Some(sureness) = steps.sureness_onward(&step, nearness) {
                        offer(&mut trails, Hop::Inside(step), cost.and(sureness.max(at_best)));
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
                let (sureness, onward) =
                    (steps.sureness(&step, Nearness::Far), steps.sureness_onward(&step, Nearness::Far));
                if onward != Some(sureness) {
                    trails.offer(steps, step.on, false, Trail { cost: cost.and(sureness), hop: hop.clone() });
                }
                onward.into_iter().for_each(|onward| {
                    trails.offer(steps, step.on, true, Trail { cost: cost.and(onward), hop: hop.clone() })
                });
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

    /// In no order.
    pub(crate) fn symbols(&self) -> impl Iterator<Item = SymbolId> {
        self.places.keys().copied()
    }

    /// From the user to what it uses. Empty if the symbol has none.
    pub(crate) fn chain(&self, id: SymbolId) -> Vec<Hop> {
        let rest = |trail: &&Trail| {
            let other_end = if self.is_forward { Some(trail.hop.from()) } else { trail.hop.to() };
            self.open(other_end.filter(|_| trail.cost.hops > 1)?)
        };
        let mut chain: Vec<_> = std::iter::successors(self.best(id), rest).map(|trail| trail.hop.clone()).collect();
        if self.is_forward {
            chain.reverse();
        }
        chain
    }

    fn new(is_forward: bool, least: Sureness) -> Trails {
        let (all, places, queue) = Default::default();
        Trails { is_forward, all, places, queue, least, is_cut_short: false }
    }

    fn open(&self, id: SymbolId) -> Option<&Trail> {
        Some(&self.all[self.places.get(&id)?.open? as usize])
    }

    fn best(&self, id: SymbolId) -> Option<&Trail> {
        let &Places { open, closed } = self.places.get(&id)?;
        open.into_iter().chain(closed).map(|place| &self.all[place as usize]).min_by_key(|trail| trail.cost)
    }

    fn offer(&mut self, steps: &Steps<'_>, id: SymbolId, is_open: bool, trail: Trail) {
        let cost = trail.cost;
        if cost.sureness > self.least {
            self.is_cut_short |= !steps.is_test_code(id);
            return;
        }
        let Places { open, closed } = self.places.entry(id).or_default();
        let place = if is_open { open } else { closed };
        let is_nearer = match place.map(|place| &mut self.all[place as usize]) {
            Some(known) if known.cost < cost || known.rank() <= trail.rank() => false,
            Some(known) => std::mem::replace(known, trail).cost > cost,
            None => {
                *place = Some(self.all.len() as u32);
                self.all.push(trail);
                true
            }
        };
        if is_open && is_nearer {
            self.queue.entry(cost).or_default().push(id);
        }
    }

    /// Without the symbols that have got a better trail since they were queued.
    fn next_layer(&mut self) -> Option<(Cost, Vec<SymbolId>)> {
        let (cost, mut layer) = self.queue.pop_first()?;
        layer.retain(|&id| self.open(id).is_some_and(|trail| trail.cost == cost));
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
