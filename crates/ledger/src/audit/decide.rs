//! The commands on an audit.

use std::collections::VecDeque;

use super::{Audit, Barrier, Change, Finding, Impact, Item, Object, State, Terms};
use crate::Stamp;

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Refusal {
    #[error("the audit has ended as {0}")]
    Ended(State),
    #[error("{0} is not on the audit's frontier")]
    OffFrontier(String),
    #[error("{0} is no longer on the audit's frontier: it has its finding")]
    Recorded(String),
    #[error("the audit still has {pending} on its frontier, first {first}")]
    Unfinished { pending: usize, first: String },
}

/// What was observed of the code. The events record its consequences, so the fold never needs it.
pub trait Survey {
    fn reach(&self, symbol: &str) -> Reach;

    /// Whether the code has been edited since the finding was made.
    fn is_outdated(&self, symbol: &str, finding: &Finding) -> bool;
}

/// What lies one step from a symbol.
#[derive(Clone, Debug, Default)]
pub struct Reach {
    /// What expanding it adds, riskiest first.
    pub neighbours: Vec<Neighbour>,
    /// The holders of unresolved calls that could reach it.
    pub unresolved: Vec<Neighbour>,
}

#[derive(Clone, Debug)]
pub struct Neighbour {
    pub symbol: String,
    pub why: String,
    pub risk: u32,
}

#[derive(Clone, Debug)]
pub struct Observation {
    pub symbol: String,
    pub finding: Finding,
}

/// One actor's commands on an open audit. Each sees the effect of those before it, and together they are one entry.
pub struct Session<'a> {
    audit: Audit,
    by: &'a Stamp,
    changes: Vec<Change>,
}

impl<'a> Session<'a> {
    /// `items` are the scope and whatever starts on the frontier with it, those to keep first.
    pub fn start(id: String, terms: Terms, items: Vec<Item>, survey: &dyn Survey, by: &'a Stamp) -> Session<'a> {
        let mut session =
            Session { audit: Audit::new(id, terms.clone(), by), by, changes: vec![Change::Started(terms)] };
        session.offer(items);
        let scope = session.audit.objects.values().map(|object| &object.item).filter(|item| item.depth == 0);
        let unresolved = scope.flat_map(|item| item.leads_to(survey.reach(&item.symbol).unresolved)).collect();
        session.keep_out(unresolved, Barrier::UnresolvedCall);
        session
    }

    pub fn resume(audit: Audit, by: &'a Stamp) -> Result<Session<'a>, Refusal> {
        match audit.state {
            State::Open => Ok(Session { audit, by, changes: Vec::new() }),
            state => Err(Refusal::Ended(state)),
        }
    }

    pub fn audit(&self) -> &Audit {
        &self.audit
    }

    pub fn into_changes(self) -> Vec<Change> {
        self.changes
    }

    /// Puts the findings whose code has been edited back on the frontier, and says how many they are.
    pub fn requeue(&mut self, survey: &dyn Survey) -> usize {
        let outdated = self.audit.findings().filter(|(object, _, _)| is_due(object, survey) && !object.pending);
        let symbols: Vec<String> = outdated.map(|(object, _, _)| object.item.symbol.clone()).collect();
        let count = symbols.len();
        if count > 0 {
            self.emit(Change::Requeued { symbols });
        }
        count
    }

    /// Puts on the frontier what has come to match the audit's selector, and says how many of them it took.
    pub fn admit(&mut self, matches: Vec<Item>) -> usize {
        let before = self.audit.objects.len();
        self.offer(matches.into_iter().filter(|item| !self.audit.objects.contains_key(&item.symbol)).collect());
        self.audit.objects.len() - before
    }

    /// The lease under which this actor holds a symbol.
    pub fn own_lease(&self, symbol: &str) -> Option<String> {
        let lease = self.audit.holder(self.audit.objects.get(symbol)?, self.by.time)?;
        (self.audit.leases.get(lease)?.actor == self.by.actor).then(|| lease.to_owned())
    }

    /// Renews a lease, unless it holds nothing any more.
    pub fn renew(&mut self, lease: &str) -> bool {
        let holds = self.audit.objects.values().any(|object| self.audit.holder(object, self.by.time) == Some(lease));
        if holds {
            self.emit(Change::Leased { lease: lease.to_owned(), symbols: Vec::new() });
        }
        holds
    }

    /// What `lease` may be given: what it holds, then what nobody does, each riskiest first.
    ///
    /// A caller without a lease id holds items under its actor's name, and may move them to any lease.
    pub fn available(&self, lease: &str) -> Vec<&Object> {
        let holder = |object| self.audit.holder(object, self.by.time);
        let mut available = self.audit.frontier();
        available.retain(|object| holder(object).is_none_or(|holder| holder == lease || holder == self.by.actor));
        available.sort_by_key(|object| holder(object) != Some(lease));
        available
    }

    /// Gives `lease` the first `count` of what is available to it, and renews it.
    pub fn lease(&mut self, lease: &str, count: usize) {
        let symbols: Vec<String> =
            self.available(lease).into_iter().take(count).map(|object| object.item.symbol.clone()).collect();
        if !symbols.is_empty() {
            self.emit(Change::Leased { lease: lease.to_owned(), symbols });
        }
    }

    pub fn record(&mut self, Observation { symbol, finding }: Observation, survey: &dyn Survey) -> Result<(), Refusal> {
        match self.audit.objects.get(&symbol) {
            None => return Err(Refusal::OffFrontier(symbol)),
            Some(object) if !is_due(object, survey) => return Err(Refusal::Recorded(symbol)),
            Some(_) => {}
        }
        self.emit(Change::Recorded { symbol: symbol.clone(), finding });
        self.expand(symbol, survey);
        Ok(())
    }

    /// Ends the audit, unless something is on the frontier.
    pub fn close(&mut self, strayed: Vec<String>) -> Result<(), Refusal> {
        let state = self.audit.fixpoint().ok_or_else(|| self.audit.unfinished())?;
        self.emit(Change::Closed { state, strayed });
        Ok(())
    }

    pub fn abandon(&mut self, reason: Option<String>) {
        self.emit(Change::Abandoned { reason });
    }

    /// Offers the neighbours of an item that was found to expand.
    ///
    /// Inspection goes by risk, not by depth, so an expanded item can later be reached by a shorter way. Its own
    /// neighbours are then offered again: otherwise the order of inspection would decide what the depth keeps out.
    fn expand(&mut self, symbol: String, survey: &dyn Survey) {
        let mut queue = VecDeque::from([symbol]);
        while let Some(object) = queue.pop_front().and_then(|symbol| self.audit.objects.get(&symbol)) {
            if object.finding.as_ref().is_some_and(|(finding, _)| finding.impact == Impact::Expand) {
                let reach = survey.reach(&object.item.symbol);
                let (items, unresolved) =
                    (object.item.leads_to(reach.neighbours), object.item.leads_to(reach.unresolved));
                queue.extend(self.offer(items));
                self.keep_out(unresolved, Barrier::UnresolvedCall);
            }
        }
    }

    /// Admits what the limits allow, and returns the symbols that are new or nearer than they were.
    fn offer(&mut self, items: Vec<Item>) -> Vec<String> {
        let mut admitted = Vec::new();
        let mut too_deep = Vec::new();
        let mut too_many = Vec::new();
        for item in items {
            match self.audit.objects.get(&item.symbol) {
                Some(known) if known.item.depth <= item.depth => {}
                None if item.depth > self.audit.terms.depth => too_deep.push(item),
                None if self.audit.objects.len() >= self.audit.terms.max_objects as usize => too_many.push(item),
                _ => {
                    self.audit.admit(item.clone());
                    admitted.push(item);
                }
            }
        }
        let symbols = admitted.iter().map(|item| item.symbol.clone()).collect();
        if !admitted.is_empty() {
            self.changes.push(Change::Admitted { items: admitted });
        }
        self.keep_out(too_deep, Barrier::Depth);
        self.keep_out(too_many, Barrier::MaxObjects);
        symbols
    }

    fn keep_out(&mut self, mut items: Vec<Item>, barrier: Barrier) {
        items.retain(|item| {
            let known = self.audit.boundary.get(&item.symbol);
            let says_more = known.is_none_or(|&(_, known)| known != barrier && barrier != Barrier::UnresolvedCall);
            says_more && !self.audit.objects.contains_key(&item.symbol)
        });
        if !items.is_empty() {
            self.emit(Change::KeptOut { items, barrier });
        }
    }

    fn emit(&mut self, change: Change) {
        self.audit.apply(change.clone(), self.by);
        self.changes.push(change);
    }
}

impl Audit {
    /// The id of the audit that this one takes up, and what a finding on `symbol` means for it.
    pub fn supersedes(&self, symbol: &str) -> Option<(&str, Change)> {
        Some((self.terms.from.as_ref()?, Change::Superseded { symbol: symbol.to_owned(), audit: self.id.clone() }))
    }

    /// Why an audit with something on its frontier cannot close.
    fn unfinished(&self) -> Refusal {
        let frontier = self.frontier();
        let first = frontier.first().map(|object| object.item.symbol.clone()).unwrap_or_default();
        Refusal::Unfinished { pending: frontier.len(), first }
    }
}

impl Item {
    fn leads_to(&self, neighbours: Vec<Neighbour>) -> Vec<Item> {
        let depth = self.depth.saturating_add(1);
        let from = Some(self.symbol.clone());
        let item = |Neighbour { symbol, why, risk }| Item { symbol, depth, why, from: from.clone(), risk, group: None };
        neighbours.into_iter().map(item).collect()
    }
}

/// Whether an object needs a finding.
fn is_due(object: &Object, survey: &dyn Survey) -> bool {
    object.pending
        || object.finding.as_ref().is_some_and(|(finding, _)| survey.is_outdated(&object.item.symbol, finding))
}
