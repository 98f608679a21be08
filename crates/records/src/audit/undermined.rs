//! The findings that a change undermines, for `impact`.

use std::cmp::Reverse;
use std::collections::BTreeSet;
use std::fmt::{self, Display};

use lodemap_analysis::change::Change;
use lodemap_graph::SymbolId;
use lodemap_ledger::audit::{Audit, Finding, Verdict};
use lodemap_ledger::{Key, Record, lies_in};
use lodemap_store::{Error as StoreError, View};
use serde::Serialize;

use super::footing::{Shift, Standing};
use crate::{Access, By, Checkout, Result, Spot, headline};

/// How many of the edits under a finding are named.
const CAUSES: usize = 3;

#[derive(Serialize)]
pub struct Undermined {
    audit: String,
    #[serde(flatten)]
    spot: Spot,
    finding: Verdict,
    text: Option<String>,
    /// What it rests on that is changed, unless that is its own symbol.
    changed: Vec<String>,
    #[serde(flatten)]
    by: By,
}

/// The stored ids of what a change touches.
struct Touched {
    ids: BTreeSet<String>,
    /// It is a diff that has been made, and not only intended.
    is_made: bool,
}

/// The findings that rest on what a diff has changed, or on the targets. Those that said `no_issue` come first, since
/// nothing else shows them. `dependents` are the direct ones, through which a new override is found.
pub fn undermined(
    access: &Access<'_>,
    checkout: &Checkout<'_>,
    change: &Change,
    dependents: impl Iterator<Item = SymbolId>,
) -> Result<Vec<Undermined>> {
    let graph = checkout.graph()?;
    let paths = change.paths.iter().map(String::as_str).chain(dependents.map(|id| graph.symbol(id).path()));
    let paths: BTreeSet<_> = paths.collect();
    let audits = access.glance(|view| audits_on(view, paths.iter().map(|path| checkout.stored(path))));
    if audits.is_empty() {
        return Ok(Vec::new());
    }

    let touched = Touched::by(checkout, change)?;
    let mut undermined = Vec::new();
    for audit in &audits {
        for (object, finding, by) in audit.standing_findings() {
            let symbol = &object.item.symbol;
            let standing = Standing::of(checkout, symbol, finding);
            let Some(causes) = touched.under(symbol, finding, &standing) else { continue };
            undermined.push(Undermined {
                audit: audit.id.clone(),
                spot: standing.symbol.map_or_else(|| checkout.spot(symbol), |found| Spot::Here(found.into())),
                finding: finding.verdict,
                text: finding.text.as_deref().map(headline),
                changed: causes.into_iter().take(CAUSES).map(|id| checkout.shown(id)).collect(),
                by: by.into(),
            });
        }
    }
    undermined.sort_by_key(|found| (found.finding != Verdict::NoIssue, Reverse(found.finding)));
    Ok(undermined)
}

/// The audits with a finding that rests on code in one of these files, the latest first.
fn audits_on(view: &View<'_>, paths: impl Iterator<Item = String>) -> Result<Vec<Audit>, StoreError> {
    let mut ids = BTreeSet::new();
    for path in paths {
        ids.extend(view.all_holders(&Key::Inspected(path))?);
    }
    let mut audits = Vec::new();
    for id in ids {
        if let Some(Record::Audit(audit)) = view.record(&id)? {
            audits.push(*audit);
        }
    }
    audits.sort_by_key(|audit| Reverse(audit.started.time));
    Ok(audits)
}

impl Touched {
    fn by(checkout: &Checkout<'_>, change: &Change) -> Result<Touched> {
        if !change.targets.is_empty() {
            let graph = checkout.graph()?;
            let targets = change.seeds.iter().map(|seed| checkout.stored(graph.symbol(seed.id)));
            return Ok(Touched { ids: targets.collect(), is_made: false });
        }
        Ok(Touched { ids: checkout.edits_in(change)?.into_iter().map(|edit| edit.symbol).collect(), is_made: true })
    }

    /// If the change undermines a finding, what it touches under it beside the finding's own symbol.
    fn under<'f>(&self, symbol: &str, finding: &'f Finding, standing: &'f Standing<'_>) -> Option<Vec<&'f String>> {
        let is_at_stake = if self.is_made { standing.is_outdated() } else { standing.freshness.holds() };
        if !is_at_stake {
            return None;
        }
        if standing.shifts.is_empty() && self.touches(symbol) {
            return Some(Vec::new());
        }

        let causes: Vec<_> = if self.is_made {
            // An edit at the top of a file may be of an import.
            let may_reroute = self.ids.iter().any(|id| !id.contains("::"));
            let is_cause = |shift: &&Shift| self.touches(&shift.symbol) || shift.is_rerouted && may_reroute;
            standing.shifts.iter().filter(is_cause).map(|shift| &shift.symbol).collect()
        } else {
            // A file stands for its imports and top-level code, and not for all that is in it.
            let is_touched = |id: &&String| if id.contains("::") { self.touches(id) } else { self.ids.contains(*id) };
            finding.footing.iter().flatten().map(|(id, _)| id).filter(is_touched).collect()
        };
        (!causes.is_empty()).then_some(causes)
    }

    /// Whether the symbol or something in it is touched, or what holds it has gone.
    fn touches(&self, symbol: &str) -> bool {
        let mut inner = self.ids.range(symbol.to_owned()..).take_while(|id| id.starts_with(symbol));
        let mut holders = symbol.match_indices(['.', ':']).map(|(at, _)| &symbol[..at]);
        inner.any(|id| lies_in(id, symbol)) || self.is_made && holders.any(|holder| self.ids.contains(holder))
    }
}

impl Display for Undermined {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {} in audit {}", self.spot, self.finding, self.audit)?;
        if !self.changed.is_empty() {
            write!(f, ", rests on {}", self.changed.join(", "))?;
        }
        if let Some(text) = &self.text {
            write!(f, ": {text} ({})", self.by.actor)?;
        }
        Ok(())
    }
}
