//! Reading a piece of work from the ledger, and storing one more step of it.

use std::cell::RefCell;
use std::fmt::Debug;

use lodemap_analysis::Gaps;
use lodemap_answer::contract::changes_since;
use lodemap_answer::{Code, Error, Reply, Result, Step};
use lodemap_briefs::refused;
use lodemap_ledger::contract::Contract;
use lodemap_ledger::work::{Change, Drift, Work};
use lodemap_ledger::{Event, Record, Stamp};
use lodemap_records::Access;
use lodemap_records::contracts::intact;
use lodemap_records::work::in_force;
use lodemap_store::{Decision, View};

use crate::Context;
use crate::input::record_id;

/// How many changed clauses a refusal lists.
const LISTED_CHANGES: usize = 12;

pub(crate) fn read(ledger: &Access<'_>, id: &str) -> Result<Work> {
    let id = record_id(id)?;
    ledger.read(|view| Ok(load(view, &id)))?
}

/// The work, with what has become of its contract.
pub(super) fn load(view: &View<'_>, id: &str) -> Result<Work> {
    let work = found(view.record(id)?, id)?;
    Ok(Work { in_force: in_force(view, &work)?.as_ref().map(Contract::binding), ..work })
}

pub(super) fn found(record: Option<Record>, id: &str) -> Result<Work> {
    match record {
        Some(Record::Work(work)) => Ok(*work),
        Some(Record::Erased(tombstone)) => Err(tombstone.into()),
        _ => {
            let error = Error::new(Code::UnknownWork, format!("this workspace has no work `{id}`"), "list the work");
            Err(error.with_step(Step::new("work").arg("op", "status")))
        }
    }
}

/// The contract in force for the work, if it is bound to one.
pub(super) fn governing(ledger: &Access<'_>, gaps: &Gaps, work: &Work) -> Result<Option<Contract>> {
    let Some(bound) = &work.contract else { return Ok(None) };
    let contract = ledger.read(|view| in_force(view, work))?;
    if contract.is_none() {
        gaps.add(format!("contract {}, or its successor, has been erased", bound.id));
    }
    Ok(contract.map(intact).transpose()?)
}

/// Stores one event of existing work, and answers about the work as that left it.
pub(super) fn act(
    cx: &Context,
    request: &impl Debug,
    id: &str,
    decide: impl Fn(&Work, &Stamp) -> Result<Event>,
    answer: impl Fn(&Work) -> Result<Reply>,
) -> Result<Reply> {
    act_at_once(cx, request, id, |work, by| Ok(vec![decide(work, by)?]), answer)
}

/// Like [`act`], for several events in one write.
pub(super) fn act_at_once(
    cx: &Context,
    request: &impl Debug,
    id: &str,
    decide: impl Fn(&Work, &Stamp) -> Result<Vec<Event>>,
    answer: impl Fn(&Work) -> Result<Reply>,
) -> Result<Reply> {
    let id = record_id(id)?;
    // The work as the last attempt at a decision found it.
    let seen = RefCell::new(None);
    let decide = |view: &View<'_>, by: &Stamp| {
        let mut seen = seen.borrow_mut();
        let work = seen.insert(load(view, &id)?);
        Ok(Decision { events: decide(work, by)?, record: id.clone() })
    };

    let reply = cx.write(request, decide, |record, _| {
        let in_force = seen.borrow().as_ref().and_then(|work| work.in_force.clone());
        answer(&Work { in_force, ..found(record, &id)? })
    });
    reply.map_err(|error| match seen.take() {
        Some(work) => with_changes(cx.ledger, cx.gaps, &work, error),
        None => error,
    })
}

/// The event for a change, unless the work refuses it.
pub(super) fn take(work: &Work, change: Change) -> Result<Event> {
    let change = work.step(change).map_err(|refusal| refused(work, refusal))?;
    Ok(Event::of_work(&work.id, change))
}

/// Lists what has changed in the contract, if that is why a step was refused.
pub(super) fn with_changes(ledger: &Access<'_>, gaps: &Gaps, work: &Work, error: Error) -> Error {
    if error.code != Code::BaselineDrift || work.drift() != Some(Drift::Contract) {
        return error;
    }
    let Some(bound) = &work.contract else { return error };
    let Ok(Some(in_force)) = governing(ledger, gaps, work) else { return error };

    let mut changes = changes_since(bound, &in_force);
    if changes.len() > LISTED_CHANGES {
        let more = changes.split_off(LISTED_CHANGES).len();
        changes.push(format!("and {more} more"));
    }
    error.with_candidates(changes)
}
