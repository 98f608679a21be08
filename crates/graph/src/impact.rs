//! Everything that a change reaches, and by which chain.

use std::collections::BTreeMap;

use lodemap_model::{Confidence, EdgeKind, Flags, SymbolKind, Via};

use crate::dependence::{Handlers, Shared};
use crate::{CodeGraph, Dependence, Route, SymbolId};

/// Where a change starts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Seed {
    pub id: SymbolId,
    /// Its name or signature may change, which also reaches what only names it: imports, annotations, overrides.
    pub interface: bool,
    /// 1 if it is not changed itself, but uses something changed that the graph does not hold.
    pub depth: u32,
}

impl Seed {
    /// Only what it does changes.
    pub fn body(id: SymbolId) -> Seed {
        Seed { id, interface: false, depth: 0 }
    }

    /// Anything about it may change.
    pub fn whole(id: SymbolId) -> Seed {
        Seed { id, interface: true, depth: 0 }
    }

    /// It uses a removed symbol, a rebound import or a file that is not code.
    pub fn user(id: SymbolId) -> Seed {
        Seed { id, interface: false, depth: 1 }
    }
}

/// What some seeds reach, each symbol by its cheapest chain.
#[derive(Debug)]
pub struct Impact {
    /// Cheapest first, so a symbol comes after the one that it depends on.
    reached: Vec<Reached>,
    /// By symbol, its place in `reached`.
    places: Vec<u32>,
}

#[derive(Clone, Copy, Debug)]
pub struct Reached {
    pub id: SymbolId,
    /// `None` for a seed.
    pub step: Option<Dependence>,
    /// Steps from a seed.
    pub depth: u32,
    pub(crate) cost: u32,
    /// That of the weakest step.
    pub confidence: Confidence,
}

const UNREACHED: u32 = u32::MAX;

/// A symbol with more direct dependents is a hub: nearly everything lies behind it, and says little of the change.
pub const HUB_DEPENDENTS: usize = 25;
/// A use that could mean more symbols is weak evidence for any of them.
const FEW_CHOICES: u32 = 3;
/// Past this many steps, or after a second `possible` one, a chain leads to most of a large program.
const NEAR_DEPTH: u32 = 5;
/// What a weak step or a hub adds to a chain. It outweighs any number of plain steps.
const REMOTE: u32 = 1 << 12;

impl CodeGraph {
    /// All that depends on the seeds, nearest first, but with what lies behind a hub or a weak step after the rest.
    pub fn impact(&self, seeds: &[Seed]) -> Impact {
        // The steps from one symbol come together, so it is asked only once whether it is a hub.
        let mut asked = None;
        let mut is_hub = false;
        let handlers = Handlers::of(self);
        let mut impact = self.search(
            seeds,
            Shared::default(),
            |_| false,
            |here, step| {
                if asked != Some(here.id) {
                    asked = Some(here.id);
                    is_hub = here.depth > 0 && self.is_hub(here.id);
                }
                if step.route == Route::Unclaimed || handlers.is_registration(self, step) {
                    return None;
                }
                let is_weak = step.route == Route::Load
                    || ((step.is_nominal() || self.builds_url(step)) && here.depth > 0)
                    || (step.route == Route::Name && step.choices > FEW_CHOICES);
                let doubt = u32::from(!step.confidence().is_asserted()) * 2 + u32::from(step.is_nominal());
                let is_far = here.depth >= NEAR_DEPTH || here.confidence.min(step.confidence()) == Confidence::Possible;
                Some(if is_hub || is_weak || is_far { REMOTE } else { 16 + doubt })
            },
        );
        self.add_registrations(&mut impact, seeds, &handlers);
        impact
    }

    /// A file whose own code names a handler for a route must follow a change to it, but runs nothing of it.
    fn add_registrations(&self, impact: &mut Impact, seeds: &[Seed], handlers: &Handlers) {
        for seed in seeds.iter().filter(|seed| seed.interface) {
            self.each_dependent(seed.id, &mut Shared::default(), |step| {
                let id = step.edge.from;
                let is_named = (step.route, step.edge.via) == (Route::Edge, Via::Value);
                let is_new_file = self.symbol(id).kind == SymbolKind::File && impact.places[id.index()] == UNREACHED;
                if is_named && is_new_file && handlers.is_registration(self, &step) {
                    impact.places[id.index()] = impact.reached.len() as u32;
                    let (depth, confidence) = (seed.depth + 1, step.confidence());
                    impact.reached.push(Reached { id, step: Some(step), depth, cost: REMOTE, confidence });
                }
            });
        }
    }

    fn is_hub(&self, id: SymbolId) -> bool {
        self.uses(id).len() > HUB_DEPENDENTS && self.product_users(id).nth(HUB_DEPENDENTS).is_some()
    }

    /// Dijkstra's search against the edges. It goes no further from an end, and `cost` refuses a step with `None`.
    pub(crate) fn search(
        &self,
        seeds: &[Seed],
        mut shared: Shared,
        is_end: impl Fn(SymbolId) -> bool,
        mut cost: impl FnMut(&Reached, &Dependence) -> Option<u32>,
    ) -> Impact {
        let mut impact = Impact { reached: Vec::new(), places: vec![UNREACHED; self.symbol_count()] };
        let mut best = vec![u32::MAX; self.symbol_count()];
        let mut interface = vec![false; self.symbol_count()];
        // By cost, in the order in which they are made. Costs are few, which makes this quicker than a heap.
        let mut offers = BTreeMap::<u32, Vec<Reached>>::new();
        for seed in seeds {
            interface[seed.id.index()] |= seed.interface;
            let Seed { id, depth, .. } = *seed;
            best[id.index()] = best[id.index()].min(depth);
            let start = Reached { id, step: None, depth, cost: depth, confidence: Confidence::Exact };
            offers.entry(depth).or_default().push(start);
        }
        let is_for_tests = shared.sweeps.is_some();
        let mut cheapest = Vec::new().into_iter();
        while let Some(here @ Reached { id, .. }) = cheapest.next().or_else(|| {
            cheapest = self.with_uses_at_hand(offers.pop_first()?.1).into_iter();
            cheapest.next()
        }) {
            if impact.places[id.index()] != UNREACHED {
                continue;
            }
            impact.places[id.index()] = impact.reached.len() as u32;
            impact.reached.push(here);
            if is_end(id) || here.step.is_some_and(|step| step.edge.kind == EdgeKind::Imports) {
                continue;
            }
            self.each_dependent(id, &mut shared, |step| {
                let next = step.edge.from;
                if best[next.index()] <= here.cost
                    || (step.is_nominal() && !interface[id.index()] && !self.may_build(&here, &step, is_for_tests))
                {
                    return;
                }
                let Some(total) = cost(&here, &step).map(|cost| here.cost.saturating_add(cost)) else { return };
                if total < best[next.index()] {
                    best[next.index()] = total;
                    let depth = here.depth + 1;
                    let confidence = here.confidence.max(step.confidence());
                    let offer = Reached { id: next, step: Some(step), depth, cost: total, confidence };
                    offers.entry(total).or_default().push(offer);
                }
            });
        }
        impact
    }

    /// Reads the first use of each. The processor then waits for all of them at once, and not for one after another.
    fn with_uses_at_hand(&self, offers: Vec<Reached>) -> Vec<Reached> {
        let first_lines = offers.iter().filter_map(|offer| self.uses(offer.id).first()).map(|edge| edge.line);
        std::hint::black_box(first_lines.max());
        offers
    }

    /// Whether a value of a type may be built where the code only names that type.
    fn may_build(&self, here: &Reached, step: &Dependence, is_for_tests: bool) -> bool {
        if step.edge.via != Via::Type {
            return false;
        }
        match (self.attributes(here.id).kind, here.step) {
            // By a conversion or a derived constructor.
            (SymbolKind::Struct | SymbolKind::Enum, _) => true,
            (SymbolKind::Type, Some(before)) => before.edge.via == Via::Callback,
            // By a library that validates values against their annotations. That is too weak to call its users affected.
            (SymbolKind::Constant, Some(before)) => is_for_tests && matches!(before.edge.via, Via::Value | Via::Type),
            (SymbolKind::Class, Some(before)) => {
                let member = self.attributes(before.on);
                let is_validator = member.kind == SymbolKind::Method && member.flags.has(Flags::DECORATED);
                is_for_tests && (is_validator || member.kind == SymbolKind::Field || before.edge.via == Via::Type)
            }
            _ => false,
        }
    }
}

impl Impact {
    /// The seeds, then the rest from the cheapest.
    pub fn reached(&self) -> &[Reached] {
        &self.reached
    }

    pub fn get(&self, id: SymbolId) -> Option<&Reached> {
        self.reached.get(self.places[id.index()] as usize)
    }

    /// The steps from a symbol to the seed that reaches it.
    pub fn chain(&self, from: SymbolId) -> impl Iterator<Item = Dependence> {
        std::iter::successors(self.get(from).and_then(|reached| reached.step), |step| self.get(step.on)?.step)
    }
}

impl Reached {
    /// Whether it is far away, or only a hub or weak steps lead to it.
    pub fn is_remote(&self) -> bool {
        self.cost >= REMOTE
    }
}
