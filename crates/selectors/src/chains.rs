//! The chains of calls from the matches of one selector to those of another.

use std::collections::BTreeMap;

use lodemap_graph::SymbolId;
use rustc_hash::FxHashSet;

use crate::named::Named;
use crate::steps::Sureness;
use crate::syntax::{Relation, Term, Test};
use crate::trails::{Search, Trails};
use crate::{Error, Hop, Result, Scene, Selector};

/// Each sink takes a search of its own.
pub const MAX_SINKS: usize = 200;

/// A symbol at which chains end.
pub struct Sink {
    id: SymbolId,
    /// What makes it one, such as its call of a library's function.
    tail: Vec<Hop>,
    is_certain: bool,
}

pub struct Chain {
    pub hops: Vec<Hop>,
    pub is_certain: bool,
}

/// The chains to one sink, the shortest first.
pub struct Group {
    pub chains: Vec<Chain>,
    /// How many hops all of them end with.
    pub shared: usize,
}

#[derive(Default)]
pub struct Chains {
    /// That with the shortest chain first.
    pub groups: Vec<Group>,
    /// How many sinks that some source reaches were not searched for.
    pub unsearched: usize,
    /// Some source comes to a sink only by a way that joins nearly everything.
    pub has_remote: bool,
}

impl Sink {
    pub fn at(id: SymbolId) -> Sink {
        Sink { id, tail: Vec::new(), is_certain: true }
    }

    /// A selector's matches, and its gaps. One that only has a library's name means the code that uses it.
    pub fn all(selector: &Selector, scene: &Scene<'_>) -> Result<(Vec<Sink>, Vec<String>)> {
        let selection = match (selector.select(scene), &selector.terms[..]) {
            (
                Err(error @ Error::Unknown(_)),
                [Term { test: Test::Names(Relation::Name, patterns), is_negated: false, .. }],
            ) => {
                let mut named = Named::default();
                for pattern in patterns {
                    named.add(Named::of(scene, pattern, Relation::Calls, "")?.ok_or_else(|| error.clone())?);
                }
                return Ok((Sink::of_named(named), Vec::new()));
            }
            (selection, _) => selection?,
        };
        let sink = |found: &crate::Match| {
            let mut reasons = selection.reasons(found.id).into_iter().filter(|reason| !reason.is_negated());
            let tail =
                reasons.find(|reason| reason.term.relation() == Some(Relation::Calls)).map(|reason| reason.chain);
            Sink { id: found.id, tail: tail.unwrap_or_default(), is_certain: found.is_certain }
        };
        Ok((selection.matches.iter().map(sink).collect(), selection.gaps.clone()))
    }

    fn of_named(named: Named) -> Vec<Sink> {
        let mut by_user = BTreeMap::new();
        for sighting in named.sightings {
            let sink = Sink { id: sighting.from, is_certain: sighting.is_certain, tail: vec![Hop::Outside(sighting)] };
            if sink.tail[0].is_call() {
                by_user.entry(sink.id).or_insert(sink);
            }
        }
        named.symbols.into_iter().map(Sink::at).chain(by_user.into_values()).collect()
    }
}

/// The shortest chain from each source to each sink that it reaches.
pub fn between(scene: &Scene<'_>, sources: &[crate::Match], sinks: Vec<Sink>) -> Chains {
    let steps = scene.steps();
    let starts: Vec<_> = sources.iter().map(|source| source.id).collect();
    let reached = Trails::from(steps, &starts, Sureness::Remote);
    let starts: FxHashSet<_> = starts.into_iter().collect();
    let cost = |sink: &Sink| match reached.cost(sink.id) {
        _ if starts.contains(&sink.id) && !sink.tail.is_empty() => Some((Sureness::Certain, 0)),
        cost => cost.map(|cost| (cost.sureness, cost.hops)),
    };
    let mut sinks: Vec<_> = sinks.into_iter().filter_map(|sink| Some((cost(&sink)?, sink))).collect();
    let has_remote = sinks.extract_if(.., |((sureness, _), _)| *sureness == Sureness::Remote).count() > 0;
    sinks.sort_by_key(|(cost, _)| *cost);
    let unsearched = sinks.len().saturating_sub(MAX_SINKS);

    let group = |(_, sink): (_, Sink)| {
        let trails = Trails::to(steps, &[sink.id], &[], Search { least: Sureness::Possible, seeks_absence: false });
        let chain = |source: &crate::Match| {
            let lead = if source.id == sink.id {
                Vec::new()
            } else {
                Some(trails.chain(source.id)).filter(|hops| !hops.is_empty())?
            };
            let is_certain = source.is_certain
                && sink.is_certain
                && (lead.is_empty() || trails.cost(source.id)?.sureness == Sureness::Certain);
            Some(Chain { hops: [lead, sink.tail.clone()].concat(), is_certain }).filter(|chain| !chain.hops.is_empty())
        };
        Group::of(sources.iter().filter_map(chain).collect())
    };
    let mut groups: Vec<_> = sinks.into_iter().take(MAX_SINKS).filter_map(group).collect();
    groups.sort_by_key(|group| group.chains[0].rank());
    Chains { groups, unsearched, has_remote }
}

impl Chain {
    fn rank(&self) -> (bool, usize) {
        (!self.is_certain, self.hops.len())
    }
}

impl Group {
    fn of(mut chains: Vec<Chain>) -> Option<Group> {
        chains.sort_by_key(Chain::rank);
        let first = chains.first()?;
        let shared_with = |chain: &Chain| {
            let pairs = first.hops.iter().rev().zip(chain.hops.iter().rev());
            pairs.take_while(|(a, b)| (a.from(), a.site()) == (b.from(), b.site())).count()
        };
        let shared = chains.iter().map(shared_with).min()?;
        Some(Group { chains, shared })
    }
}
