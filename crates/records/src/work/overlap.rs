//! The work that others have on some code.

use std::fmt::{self, Display};

use lodemap_analysis::change::Change;
use lodemap_graph::SymbolId;
use lodemap_ledger::work::{State, Work};
use lodemap_ledger::{LEASE, RecordKind, Summary, meets};
use lodemap_store::{Error as StoreError, View, now};
use serde::Serialize;

use crate::{Checkout, Listed, Result, instant};

/// How many open records are looked at, from the latest.
const COMPARED: usize = 200;

/// Unclaimed work on some code.
#[derive(Serialize)]
pub struct Touching {
    #[serde(flatten)]
    work: Listed,
    /// The part of its scope that is concerned.
    on: String,
    /// Null once its lease has lapsed.
    lease_until: Option<String>,
}

/// The work that is under way or set aside, from the latest.
pub fn unclaimed(view: &View<'_>) -> Result<Vec<Summary>, StoreError> {
    let mut all = view.list_open(RecordKind::Work, COMPARED)?;
    all.retain(|work| work.state != State::DoneClaimed.as_str());
    Ok(all)
}

/// Those of `works` whose scope meets one of the stored ids or targets.
pub(crate) fn touching(checkout: &Checkout<'_>, works: &[Summary], code: &[String]) -> Vec<Touching> {
    let touching = |work: &Summary| {
        let on = work.scope.iter().find(|target| meets(target, code))?;
        let until = Some(work.updated.time.saturating_add(LEASE)).filter(|&until| now() < until);
        Some(Touching { work: work.clone().into(), on: checkout.shown(on), lease_until: until.map(instant) })
    };
    works.iter().filter_map(touching).collect()
}

/// Those of `works` whose scope meets what a change touches, or one of its direct `dependents`.
pub fn touching_change(
    checkout: &Checkout<'_>,
    works: &[Summary],
    change: &Change,
    dependents: impl Iterator<Item = SymbolId>,
) -> Result<Vec<Touching>> {
    if works.is_empty() {
        return Ok(Vec::new());
    }
    let graph = checkout.graph()?;
    let near = change.seeds.iter().map(|seed| seed.id).chain(dependents).map(|id| graph.symbol(id));
    let near = near.filter(|symbol| symbol.parent().is_some()).map(|symbol| checkout.stored(symbol));
    let changed = change.symbols.iter().map(|changed| &changed.symbol.id);
    let changed = changed.chain(change.other_files.iter().map(|file| &file.path)).map(|id| checkout.stored(id));
    Ok(touching(checkout, works, &near.chain(changed).collect::<Vec<_>>()))
}

/// A warning lasts as long as the other work's lease, and only while that work is going on.
pub fn overlaps(checkout: &Checkout<'_>, work: &Work, others: &[Summary]) -> Vec<Touching> {
    let others: Vec<_> =
        others.iter().filter(|other| other.id != work.id && other.state == State::Active.as_str()).cloned().collect();
    let mut overlaps = touching(checkout, &others, work.plan.as_ref().map_or(&[], |plan| &plan.scope));
    overlaps.retain(|overlap| overlap.lease_until.is_some());
    overlaps
}

impl Display for Touching {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let lapsed = if self.lease_until.is_none() { "; its lease has lapsed" } else { "" };
        write!(f, "{} on {}{lapsed}", self.work, self.on)
    }
}
