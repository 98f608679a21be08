//! Which tests may run some code, and how likely each is to.

use std::collections::BTreeSet;

use lodemap_model::{Flags, SymbolKind, Via};

use crate::dependence::{Handlers, Shared};
use crate::{CodeGraph, Costs, Dependence, Impact, Reached, Route, Seed, SymbolId};

#[derive(Debug)]
pub struct Selection {
    /// In the order of ids.
    pub tests: Vec<Candidate>,
    /// The likeliest chain from each test.
    pub chains: Impact,
}

/// A test from which some chain leads to a seed.
#[derive(Clone, Copy, Debug)]
pub struct Candidate {
    pub test: SymbolId,
    pub seed: SymbolId,
    /// The logarithm of the odds against its running the seed, in hundredths, up to a constant.
    pub cost: u32,
    /// Every step of the chain is asserted, and is a use.
    pub is_sure: bool,
    /// It requests a URL that is not known, and some route surely runs the seed.
    pub may_request_it: bool,
}

/// Where a symbol's chain ends.
#[derive(Clone, Copy)]
struct Origin {
    seed: SymbolId,
    /// Of the types that must be built for the chain to run, the nearest to the seed.
    needed_type: Option<SymbolId>,
    /// Some step only mentions what it leads to.
    is_loose: bool,
}

impl CodeGraph {
    /// A method mostly runs only where its type is built, so a test pays for its distance from that as well.
    pub fn select_tests(&self, seeds: &[Seed], costs: &Costs) -> Selection {
        let chains_to = |seeds: &[Seed]| self.chains_up_to(seeds, costs, |_| false);
        let chains = chains_to(seeds);
        let origins = self.origins(&chains);
        let is_test = |reached: &&Reached| self.attributes(reached.id).flags.has(Flags::TEST);
        let tests: Vec<_> = chains.reached().iter().filter(is_test).collect();

        let needed_types: BTreeSet<_> = tests.iter().filter_map(|test| origins[test.id.index()].needed_type).collect();
        let type_seeds: Vec<_> = needed_types.into_iter().map(Seed::body).collect();
        let builders = chains_to(&type_seeds);

        let is_route = |reached: &Reached| self.attributes(reached.id).kind == SymbolKind::Route;
        let is_served = chains.reached().iter().any(|reached| is_route(reached) && reached.confidence.is_asserted());
        let candidate = |test: &Reached| {
            let Origin { seed, needed_type, is_loose } = origins[test.id.index()];
            let building = match needed_type {
                Some(_) => costs.of_building(builders.get(test.id).map(|builder| builder.cost)),
                None => 0,
            };
            Candidate {
                test: test.id,
                seed,
                cost: test.cost + building,
                is_sure: test.confidence.is_asserted() && !is_loose,
                may_request_it: is_served && self.attributes(test.id).flags.has(Flags::REQUESTS_UNKNOWN_URL),
            }
        };
        let mut tests: Vec<_> = tests.into_iter().map(candidate).collect();
        tests.sort_unstable_by_key(|candidate| candidate.test);
        Selection { tests, chains }
    }

    /// All that may run the seeds, without what does so only through an end.
    pub fn chains_up_to(&self, seeds: &[Seed], costs: &Costs, is_end: impl Fn(SymbolId) -> bool) -> Impact {
        let handlers = Handlers::of(self);
        self.search(seeds, Shared::for_selection(), is_end, |_, step| match handlers.is_registration(self, step) {
            true if handlers.are_requested => None,
            _ => costs.of_step(self, step),
        })
    }

    /// By symbol. The entry of one that is not reached means nothing.
    fn origins(&self, chains: &Impact) -> Vec<Origin> {
        let mut origins = vec![Origin { seed: SymbolId(0), needed_type: None, is_loose: false }; self.symbol_count()];
        for &Reached { id, step, confidence, .. } in chains.reached() {
            origins[id.index()] = match step {
                None => Origin { seed: id, needed_type: self.type_needed_by_seed(id), is_loose: false },
                Some(step) => {
                    let Origin { seed, needed_type, is_loose } = origins[step.on.index()];
                    // The framework builds whatever a route is sure to run.
                    let is_served = matches!(step.edge.via, Via::Handler | Via::Guard) && confidence.is_asserted();
                    let needed_type = needed_type.or_else(|| self.type_needed_by_step(&step));
                    // A chain that goes through the type itself, or builds it, has paid for it.
                    let built = if step.edge.via == Via::Constructor { self.type_of_member(step.on) } else { None };
                    let needed_type = needed_type.filter(|&needed| !is_served && needed != id && Some(needed) != built);
                    Origin {
                        seed,
                        needed_type,
                        is_loose: is_loose || self.builds_url(&step) || self.offers_to_templates(&step),
                    }
                }
            };
        }
        origins
    }

    fn type_needed_by_seed(&self, seed: SymbolId) -> Option<SymbolId> {
        if self.symbol(seed).flags.has(Flags::TEST_CODE) { None } else { self.type_of_member(seed) }
    }

    fn type_needed_by_step(&self, step: &Dependence) -> Option<SymbolId> {
        if matches!(step.route, Route::Dispatch | Route::Name) { self.type_of_member(step.on) } else { None }
    }
}
