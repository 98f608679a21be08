//! Bounded recursive audits: a frontier of symbols that grows only where an inspection finds something.

mod decide;
mod events;
#[cfg(test)]
mod tests;

use std::collections::{BTreeMap, BTreeSet};

use lodemap_model::Anchor;
use serde::{Deserialize, Serialize};

pub use decide::{Neighbour, Observation, Reach, Refusal, Session, Survey};
pub use events::{Barrier, Change, Finding, Follow, Footing, Impact, Item, Kind, Terms, Verdict};

use crate::words::words;
use crate::{Key, LEASE, Posting, RecordKind, Stamp, Summary, Time, path_of};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Audit {
    pub id: String,
    pub terms: Terms,
    pub state: State,
    /// All that was ever on the frontier, by symbol id.
    pub objects: BTreeMap<String, Object>,
    /// What was kept out, by symbol id.
    pub boundary: BTreeMap<String, (Item, Barrier)>,
    pub leases: BTreeMap<String, Lease>,
    /// Why it was abandoned.
    pub reason: Option<String>,
    /// What had been edited without leave when it was closed.
    pub strayed: Vec<String>,
    pub started: Stamp,
    pub updated: Stamp,
}

words! {
    State {
        Open = "open",
        FixpointReached = "fixpoint_reached",
        BoundedFixpoint = "bounded_fixpoint",
        Abandoned = "abandoned",
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Object {
    pub item: Item,
    /// Whether it is on the frontier. If it has a finding too, it is there to be rechecked.
    pub pending: bool,
    pub lease: Option<String>,
    pub finding: Option<(Finding, Stamp)>,
    /// The later audit whose finding has replaced this one.
    pub superseded_by: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Lease {
    pub actor: String,
    pub until: Time,
}

/// Something that a record has to say to whoever looks at a symbol.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Mark {
    pub record: String,
    pub anchor: Anchor,
    pub footing: Option<Footing>,
    pub state: String,
    pub text: String,
    pub by: Stamp,
}

impl Audit {
    pub(crate) fn new(id: String, terms: Terms, by: &Stamp) -> Audit {
        Audit {
            id,
            terms,
            state: State::Open,
            objects: BTreeMap::new(),
            boundary: BTreeMap::new(),
            leases: BTreeMap::new(),
            reason: None,
            strayed: Vec::new(),
            started: by.clone(),
            updated: by.clone(),
        }
    }

    /// What waits to be inspected, riskiest first.
    pub fn frontier(&self) -> Vec<&Object> {
        let mut frontier: Vec<&Object> = self.objects.values().filter(|object| object.pending).collect();
        frontier.sort_by_key(|object| (std::cmp::Reverse(object.item.risk), object.item.depth));
        frontier
    }

    /// The id of the lease that holds an object at `time`.
    pub fn holder<'a>(&self, object: &'a Object, time: Time) -> Option<&'a str> {
        object.lease.as_deref().filter(|id| self.leases.get(*id).is_some_and(|lease| time < lease.until))
    }

    pub fn findings(&self) -> impl Iterator<Item = (&Object, &Finding, &Stamp)> {
        self.objects.values().filter_map(|object| object.finding.as_ref().map(|(finding, by)| (object, finding, by)))
    }

    /// The findings that have been neither replaced nor withdrawn.
    pub fn standing_findings(&self) -> impl Iterator<Item = (&Object, &Finding, &Stamp)> {
        self.findings().filter(|(object, _, _)| object.superseded_by.is_none() && self.state != State::Abandoned)
    }

    pub fn title(&self) -> String {
        match &self.terms.goal {
            Some(goal) => goal.clone(),
            None => format!("{} audit of {}", self.terms.kind, self.terms.scope.join(", ")),
        }
    }

    pub(crate) fn apply(&mut self, change: Change, by: &Stamp) {
        self.updated = by.clone();
        match change {
            Change::Started(_) => {}
            Change::Admitted { items } => items.into_iter().for_each(|item| self.admit(item)),
            Change::KeptOut { items, barrier } => {
                for item in items.into_iter().filter(|item| !self.objects.contains_key(&item.symbol)) {
                    self.boundary.insert(item.symbol.clone(), (item, barrier));
                }
            }
            Change::Leased { lease, symbols } => {
                self.edit(&symbols, |object| object.lease = Some(lease.clone()).filter(|_| object.pending));
                self.leases.retain(|_, lease| by.time < lease.until);
                self.leases.insert(lease, Lease { actor: by.actor.clone(), until: by.time.saturating_add(LEASE) });
            }
            Change::Recorded { symbol, finding } => self.edit(&[symbol], |object| {
                (object.pending, object.lease, object.superseded_by) = (false, None, None);
                object.finding = Some((finding.clone(), by.clone()));
            }),
            Change::Requeued { symbols } => self.edit(&symbols, |object| object.pending = true),
            Change::Superseded { symbol, audit } => {
                self.edit(&[symbol], |object| object.superseded_by = Some(audit.clone()));
            }
            Change::Closed { state, strayed } => (self.state, self.strayed) = (state, strayed),
            Change::Abandoned { reason } => (self.state, self.reason) = (State::Abandoned, reason),
        }
        self.reconsider_fixpoint();
    }

    /// A merged log can bring a closed audit more to inspect, or a boundary.
    fn reconsider_fixpoint(&mut self) {
        if matches!(self.state, State::FixpointReached | State::BoundedFixpoint) {
            self.state = self.fixpoint().unwrap_or(State::Open);
        }
    }

    fn fixpoint(&self) -> Option<State> {
        let state = if self.boundary.is_empty() { State::FixpointReached } else { State::BoundedFixpoint };
        self.objects.values().all(|object| !object.pending).then_some(state)
    }

    fn admit(&mut self, item: Item) {
        self.boundary.remove(&item.symbol);
        match self.objects.get_mut(&item.symbol) {
            Some(object) if item.depth < object.item.depth => object.item = item,
            Some(_) => {}
            None => {
                let object = Object { item, pending: true, lease: None, finding: None, superseded_by: None };
                self.objects.insert(object.item.symbol.clone(), object);
            }
        }
    }

    fn edit(&mut self, symbols: &[String], edit: impl Fn(&mut Object)) {
        for symbol in symbols {
            self.objects.get_mut(symbol).map(&edit);
        }
    }

    pub fn summary(&self) -> Summary {
        Summary {
            id: self.id.clone(),
            kind: RecordKind::Audit,
            state: self.state.to_string(),
            open: self.state == State::Open,
            title: self.title(),
            name: None,
            scope: Vec::new(),
            claim: None,
            updated: self.updated.clone(),
        }
    }

    pub(crate) fn posting(&self) -> Posting {
        let mut paths = BTreeSet::new();
        for (object, finding, _) in self.standing_findings() {
            let ids = finding.footing.iter().flatten().map(|(id, _)| id).chain([&object.item.symbol]);
            paths.extend(ids.map(|id| path_of(id)));
        }
        Posting::public(paths.into_iter().map(|path| Key::Inspected(path.into())).collect(), self.started.time)
    }

    /// The open findings.
    pub(crate) fn marks(&self) -> Vec<Mark> {
        let mark = |(_, finding, by): (&Object, &Finding, &Stamp)| {
            Some(Mark {
                anchor: finding.anchor.as_ref().filter(|_| finding.verdict.is_open())?.clone(),
                footing: finding.footing.clone(),
                record: self.id.clone(),
                state: finding.verdict.to_string(),
                text: finding.text.clone().unwrap_or_default(),
                by: by.clone(),
            })
        };
        self.standing_findings().filter_map(mark).collect()
    }
}
