//! Seeded audits of random graphs, by several actors in random order.

use std::collections::{BTreeMap, BTreeSet};

use fastrand::Rng;

use super::*;
use crate::{Baseline, Event, Record, Role};

struct Graph(Vec<Vec<usize>>);

impl Graph {
    fn random(rng: &mut Rng) -> Graph {
        let size = rng.usize(1..30);
        Graph((0..size).map(|_| (0..rng.usize(0..4)).map(|_| rng.usize(..size)).collect()).collect())
    }

    /// The distance from node 0 of all that it reaches.
    fn distances(&self) -> BTreeMap<String, u32> {
        let (mut distances, mut level) = (BTreeMap::new(), vec![0]);
        for distance in 0..=self.0.len() as u32 {
            level.retain(|node| *distances.entry(node.to_string()).or_insert(distance) == distance);
            level = level.iter().flat_map(|&node| self.0[node].clone()).collect::<BTreeSet<_>>().into_iter().collect();
        }
        distances
    }
}

impl Survey for Graph {
    fn reach(&self, symbol: &str) -> Reach {
        let neighbour = |&node: &usize| Neighbour { symbol: node.to_string(), why: "calls".into(), risk: node as u32 };
        let neighbours = self.0[symbol.parse::<usize>().unwrap()].iter().map(neighbour).collect();
        Reach { neighbours, unresolved: Vec::new() }
    }

    fn is_outdated(&self, _: &str, _: &Finding) -> bool {
        false
    }
}

fn stamp(actor: &str, time: Time) -> Stamp {
    Stamp { actor: actor.into(), role: Role::Worker, time }
}

/// Folds a session's events from their stored form, which must give what the session itself saw.
fn commit(before: Option<Audit>, session: Session<'_>, by: &Stamp) -> Audit {
    let expected = session.audit().clone();
    let id = session.audit().id.clone();
    let events = session.into_changes().into_iter().map(|change| Event::of_audit(&id, change));
    let stored = events.map(|event| Event::open(&event.seal("salt".into())).unwrap());
    let folded =
        stored.fold(before.map(|audit| Record::Audit(audit.into())), |record, event| Record::fold(record, event, by));
    assert_eq!(folded, Some(Record::Audit(expected.clone().into())));
    expected
}

fn step(audit: &Audit, by: &Stamp, command: impl FnOnce(&mut Session<'_>)) -> Audit {
    let mut session = Session::resume(audit.clone(), by).unwrap();
    command(&mut session);
    commit(Some(audit.clone()), session, by)
}

fn start(graph: &Graph, depth: u32, max_objects: u32) -> Audit {
    let (kind, follow, baseline) = (Kind::General, Follow::Callers, Baseline::default());
    let terms = Terms {
        goal: None,
        selector: None,
        kind,
        scope: vec![],
        depth,
        max_objects,
        follow,
        repair: vec![],
        from: None,
        baseline,
    };
    let scope = Item { symbol: "0".into(), depth: 0, why: "in scope".into(), from: None, risk: 0, group: None };
    let by = stamp("ada/cli", 0);
    commit(None, Session::start("a-1".into(), terms, vec![scope], graph, &by), &by)
}

fn observe(symbol: &str, impact: Impact) -> Observation {
    Observation {
        symbol: symbol.into(),
        finding: Finding { verdict: Verdict::Issue, impact, text: None, anchor: None, footing: None },
    }
}

fn finish(mut audit: Audit, graph: &Graph, rng: &mut Rng, impacts: &[Impact]) -> Audit {
    let by = stamp("ada/cli", 0);
    let mut inspections = 0;
    while let Some(object) = rng.choice(audit.frontier()) {
        assert!(Session::resume(audit.clone(), &by).unwrap().close(Vec::new()).is_err());
        let observation = observe(&object.item.symbol, *rng.choice(impacts).unwrap());
        audit = step(&audit, &by, |session| session.record(observation, graph).unwrap());
        inspections += 1;
        assert!(inspections <= audit.terms.max_objects);
    }
    assert_eq!(inspections as usize, audit.objects.len());
    step(&audit, &by, |session| session.close(Vec::new()).unwrap())
}

#[test]
fn an_audit_ends_and_keeps_its_limits() {
    for seed in 0..300 {
        let rng = &mut Rng::with_seed(seed);
        let (graph, depth, max_objects) = (Graph::random(rng), rng.u32(0..6), rng.u32(1..20));
        let audit =
            finish(start(&graph, depth, max_objects), &graph, rng, &[Impact::ALL, &[Impact::Expand; 4]].concat());
        assert!(audit.objects.values().all(|object| object.item.depth <= depth), "seed {seed}");
        let expanded = audit.findings().filter(|(_, finding, _)| finding.impact == Impact::Expand);
        let neighbours = expanded.flat_map(|(object, _, _)| graph.reach(&object.item.symbol).neighbours);
        let left_out: BTreeSet<String> =
            neighbours.map(|neighbour| neighbour.symbol).filter(|symbol| !audit.objects.contains_key(symbol)).collect();
        assert!(left_out.iter().eq(audit.boundary.keys()), "seed {seed}");
        assert_eq!(audit.state, if left_out.is_empty() { State::FixpointReached } else { State::BoundedFixpoint });
    }
}

#[test]
fn expanding_everything_visits_exactly_what_is_reachable() {
    for seed in 0..300 {
        let rng = &mut Rng::with_seed(seed);
        let (graph, depth) = (Graph::random(rng), rng.u32(0..6));
        let audit = finish(start(&graph, depth, 30), &graph, rng, &[Impact::Expand]);
        let visited: BTreeMap<_, _> = audit.objects.into_iter().map(|(id, object)| (id, object.item.depth)).collect();
        let mut reachable = graph.distances();
        reachable.retain(|_, distance| *distance <= depth);
        assert_eq!(visited, reachable, "seed {seed}");
    }
}

#[test]
fn a_lease_is_exclusive_until_it_has_lapsed() {
    let graph = Graph(vec![vec![1, 2, 3], vec![], vec![], vec![]]);
    let at = |time| stamp("ada/agent", time);
    let available = |audit: &Audit, lease, time| -> Vec<String> {
        let by = at(time);
        let session = Session::resume(audit.clone(), &by).unwrap();
        session.available(lease).into_iter().map(|object| object.item.symbol.clone()).collect()
    };
    let audit = step(&start(&graph, 3, 10), &at(0), |session| {
        session.record(observe("0", Impact::Expand), &graph).unwrap();
        session.lease("first", 2);
    });
    assert_eq!(available(&audit, "second", LEASE - 1), ["1"]);
    assert_eq!(available(&audit, "second", LEASE), ["3", "2", "1"]);
    let renewed = step(&audit, &at(10), |session| session.lease("first", 1));
    assert_eq!(available(&renewed, "second", LEASE), ["1"]);
}

#[test]
fn a_merge_that_brings_more_to_inspect_reopens_a_closed_audit() {
    let (graph, by) = (Graph(vec![vec![1], vec![]]), stamp("ada/cli", 0));
    let started = start(&graph, 3, 10);
    let closed = finish(started.clone(), &graph, &mut Rng::with_seed(0), &[Impact::None]);
    let mut apart = Session::resume(started, &by).unwrap();
    apart.record(observe("0", Impact::Expand), &graph).unwrap();
    let id = apart.audit().id.clone();
    let mut events = apart.into_changes().into_iter().map(|change| Event::of_audit(&id, change));
    let merged = events.try_fold(Record::Audit(closed.into()), |record, event| Record::fold(Some(record), event, &by));
    assert_eq!(merged.unwrap().summary().unwrap().state, "open");
}
