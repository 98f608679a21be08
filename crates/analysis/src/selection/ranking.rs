//! Which of a seed's candidates are kept, and when each has its turn among those of all seeds.
//!
//! A test's score is the logarithm of its odds of running a seed, from its chain and from the words that they share.

use std::collections::BTreeMap;

use lodemap_graph::{Candidate, Selection, SymbolId};
use lodemap_languages::Rules;
use lodemap_model::{EdgeKind, Flags};
use rustc_hash::{FxHashMap, FxHashSet};

use super::affinity::Affinity;
use super::{Searching, Weights};
use crate::{Result, Snapshot};

/// Words are compared for no more seeds than this.
const MAX_WORDED_SEEDS: usize = 200;
/// A candidate's cost is in hundredths of a score.
const COST_PER_SCORE: f32 = 100.0;

/// A test's claim to a place in the ranking. It has one for each search that keeps it.
pub(super) struct Turn {
    pub(super) test: SymbolId,
    /// The index of the search that found it.
    pub(super) search: usize,
    /// The change edits the test itself, which puts it before all others.
    pub(super) is_edited: bool,
    /// The lower, the sooner.
    delay: f32,
}

pub(super) struct Ranker<'a> {
    pub(super) snapshot: &'a Snapshot,
    /// All tests, in the order of ids.
    pub(super) suite: &'a [SymbolId],
    pub(super) searching: Searching,
    pub(super) weights: &'a Weights,
}

struct Scored {
    candidate: Candidate,
    score: f32,
}

impl Ranker<'_> {
    /// The turns of the tests that are kept, seed by seed.
    pub(super) fn turns(&self, selections: &[Selection]) -> Result<Vec<Turn>> {
        let mut affinity = Affinity::new(self.snapshot, self.suite, &self.weights.words);
        let mut turns = Vec::new();
        let mut seeds_done = 0;
        for (search, selection) in selections.iter().enumerate() {
            for (seed, candidates) in by_seed(selection) {
                let mut scored: Vec<_> = candidates.into_iter().map(Scored::by_chain).collect();
                if scored.len() > 1 && seeds_done < MAX_WORDED_SEEDS {
                    self.add_shared_words(&mut scored, seed, &mut affinity)?;
                }
                // In a joint search, a test that is unlikely for its nearest seed may still be the best for another.
                if self.searching == Searching::Separate {
                    self.drop_other_builds(&mut scored, seed);
                    self.drop_unlikely(&mut scored, seed);
                }
                turns.extend(self.queue(scored, search));
                seeds_done += 1;
            }
        }
        Ok(turns)
    }

    fn add_shared_words(&self, scored: &mut [Scored], seed: SymbolId, affinity: &mut Affinity) -> Result<()> {
        let shared = match self.searching {
            Searching::Separate => affinity.by_text(seed)?,
            Searching::Joint => affinity.by_name(seed)?,
        };
        for Scored { candidate, score } in scored {
            *score += shared.of(candidate.test);
        }
        Ok(())
    }

    /// Keeps the tests with an asserted chain, and those that are built with the seed.
    fn drop_other_builds(&self, scored: &mut Vec<Scored>, seed: SymbolId) {
        let graph = self.snapshot.graph();
        let can_run = self.snapshot.map().project().built_with(graph.symbol(seed).path());
        scored.retain(|Scored { candidate, .. }| candidate.is_sure || can_run(graph.symbol(candidate.test).path()));
    }

    /// Keeps the tests with an asserted chain or an unknown URL, those that build an object whose override calls the
    /// seed, and those whose odds are not far below the suite's average.
    fn drop_unlikely(&self, scored: &mut Vec<Scored>, seed: SymbolId) {
        let keep = &self.weights.keep;
        let language = self.snapshot.graph().symbol(seed).language();
        let is_static = language.is_some_and(|language| Rules::of(language).is_static);
        let is_served = || self.snapshot.graph().routes().any(|route| !route.flags.has(Flags::TEST_CODE));
        let least_share = match is_static {
            true => keep.least_if_static,
            false if is_served() => keep.least_if_served,
            false => keep.least_if_dynamic,
        };

        // Code that a long chain leads to may still be run by most of the suite, so here the chain counts for less.
        let log_odds = |test: &Scored| test.score + test.candidate.cost as f32 / keep.refund_divisor;
        let best = scored.iter().map(log_odds).fold(f32::MIN, f32::max);
        // A chance, unlike odds, has a ceiling, so a few tests that call the seed by name do not outweigh all others.
        let own_chance = |test: &Scored| 1.0 / (1.0 + (best - keep.even_odds - log_odds(test)).exp());
        let means = self.means_by_scope(scored, own_chance);
        let odds = |test: &Scored| own_chance(test) + keep.neighbours * means[&self.scope(test.candidate.test)];
        let average = scored.iter().map(odds).sum::<f32>() / self.suite.len() as f32;
        let builders = self.builders_of_overriding_callers(seed);
        scored.retain(|test| {
            let Candidate { test: id, is_sure, may_request_it, .. } = test.candidate;
            is_sure || may_request_it || builders.contains(&id) || odds(test) >= least_share * average
        });
    }

    /// A base class may dispatch to many overrides, which makes each chain weak. But who builds an object has chosen one.
    fn builders_of_overriding_callers(&self, seed: SymbolId) -> FxHashSet<SymbolId> {
        let graph = self.snapshot.graph();
        let callers_of = |id| {
            let calls = graph.incoming(id).filter(|edge| edge.kind == EdgeKind::Calls && edge.confidence.is_asserted());
            calls.map(|edge| edge.from)
        };
        let overrides = callers_of(seed).filter(|&id| graph.outgoing(id).any(|edge| edge.kind == EdgeKind::Overrides));
        let classes: FxHashSet<_> = overrides.filter_map(|id| graph.type_of_member(id)).collect();
        classes.into_iter().flat_map(callers_of).collect()
    }

    /// Tests that stand together mostly run the same code, so theirs is a sign for one whose chain is weak.
    fn means_by_scope(&self, scored: &[Scored], chance: impl Fn(&Scored) -> f32) -> FxHashMap<Option<SymbolId>, f32> {
        let mut chances = FxHashMap::<_, Vec<f32>>::default();
        for test in scored {
            chances.entry(self.scope(test.candidate.test)).or_default().push(chance(test));
        }
        chances.into_iter().map(|(scope, all)| (scope, all.iter().sum::<f32>() / all.len() as f32)).collect()
    }

    fn scope(&self, test: SymbolId) -> Option<SymbolId> {
        self.snapshot.graph().parent_of(test)
    }

    /// One seed's tests, the best first. Each waits longer than its score alone asks, to let other seeds' tests in.
    fn queue(&self, mut scored: Vec<Scored>, search: usize) -> impl Iterator<Item = Turn> {
        for Scored { candidate, score } in &mut scored {
            *score += self.prior(candidate);
        }
        scored.sort_by(|a, b| b.score.total_cmp(&a.score));
        scored.into_iter().enumerate().map(move |(tests_ahead, Scored { candidate, score })| Turn {
            test: candidate.test,
            search,
            is_edited: candidate.test == candidate.seed,
            delay: self.weights.order.turn * (tests_ahead as f32).ln_1p() - score,
        })
    }

    /// What puts a test among the first, but is no reason to leave another out: a sure chain, and a long body.
    fn prior(&self, candidate: &Candidate) -> f32 {
        let order = &self.weights.order;
        let test = self.snapshot.graph().symbol(candidate.test);
        let lines = 1 + test.end_line - test.line;
        order.sure_chain * f32::from(candidate.is_sure) + order.length * (lines as f32).ln()
    }
}

impl Scored {
    fn by_chain(candidate: Candidate) -> Scored {
        Scored { candidate, score: -(candidate.cost as f32) / COST_PER_SCORE }
    }
}

/// The turns of the tests that surely start a program or import a module. Nothing says which of them runs the change, so they come last.
pub(super) fn last_turns(selection: &Selection, search: usize) -> impl Iterator<Item = Turn> + use<> {
    let sure = by_seed(selection).into_values().flatten().filter(|candidate| candidate.is_sure);
    sure.map(move |candidate| Turn { test: candidate.test, search, is_edited: false, delay: f32::MAX })
}

/// Each test's earliest turn, in order.
pub(super) fn earliest(mut turns: Vec<Turn>) -> Vec<Turn> {
    turns.sort_by(|a, b| b.is_edited.cmp(&a.is_edited).then(a.delay.total_cmp(&b.delay)));
    let mut seen = FxHashSet::default();
    turns.retain(|turn| seen.insert(turn.test));
    turns
}

fn by_seed(selection: &Selection) -> BTreeMap<SymbolId, Vec<Candidate>> {
    let mut groups = BTreeMap::<_, Vec<_>>::new();
    for &candidate in &selection.tests {
        groups.entry(candidate.seed).or_default().push(candidate);
    }
    groups
}
