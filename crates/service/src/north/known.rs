//! What the ledger adds to a working set.

use std::iter;

use lodemap_answer::north::Record;
use lodemap_answer::{Result, Sheet};
use lodemap_graph::{SymbolId, SymbolRef};
use lodemap_ledger::audit::Audit;
use lodemap_ledger::work::Work;
use lodemap_ledger::{RecordKind, Summary, lies_in};
use lodemap_records::contracts::{Bound, binding};
use lodemap_records::notes::recall::for_task;
use lodemap_records::work::handoffs;
use lodemap_records::work::overlap::unclaimed;
use lodemap_records::{Access, Checkout, Near};

/// How many symbols a record pins.
const PINNED: usize = 3;
/// How many open audits are offered, whatever they are about.
const NEWEST: usize = 3;
/// How many notes, and how many clauses, compete for the budget.
const NOTES: usize = 8;
const CLAUSES: usize = 20;
/// How close a candidate is, as a share of the one ranked before it.
const CLOSENESS_DECAY: f32 = 0.95;

/// What `--audit` and `--work` fix before any ranking.
pub(super) struct Pins {
    pub(super) audit: Option<Audit>,
    pub(super) work: Option<Work>,
}

impl Pins {
    /// The head of the audit's frontier, or what the work is about.
    pub(super) fn symbols(&self, checkout: &Checkout) -> Vec<SymbolId> {
        let mut ids = Vec::new();
        if let Some(audit) = &self.audit {
            ids.extend(audit.frontier().into_iter().map(|object| object.item.symbol.clone()));
        }
        if let Some(work) = &self.work {
            ids.extend(work.summary().scope.into_iter().filter(|target| target.contains("::")));
        }
        ids.iter().filter_map(|id| checkout.find(id)).take(PINNED).map(|symbol| symbol.id).collect()
    }

    /// Their own words, which stand in for a task that is not given.
    pub(super) fn task(&self) -> String {
        let title = self.audit.iter().map(Audit::title);
        let request = self.work.iter().map(|work| work.terms.request.clone());
        title.chain(request).collect::<Vec<_>>().join("\n")
    }

    fn records(&self) -> Vec<Record> {
        let mut records = Vec::new();
        if let Some(work) = &self.work {
            let criteria: Vec<_> =
                (1..).zip(&work.criteria).map(|(number, text)| format!("{number}. {text}")).collect();
            records.push(Record { text: criteria.join("\n"), pinned: true, ..work.summary().into() });
        }
        if let Some(audit) = &self.audit {
            records.push(Record { pinned: true, ..audit.summary().into() });
        }
        records
    }
}

/// The pinned records, the task's handoff, all that is recorded about `near` or in the task's words, and the newest open audits.
pub(super) fn records(
    sheet: &Sheet,
    ledger: &Access,
    checkout: &Checkout,
    pins: &Pins,
    task: &str,
    near: &[SymbolId],
) -> Result<Vec<Record>> {
    let mut records = pins.records();
    let handoff = ledger.glance(|view| match &pins.work {
        Some(work) => handoffs::on(view, work),
        None => handoffs::for_task(view, task),
    });
    records.extend(handoff.map(|handoff| Record::of_handoff(sheet, &handoff)));
    let mut others = newest(ledger, checkout, near)?;
    others.retain(|record| {
        let is_pinned = records.iter().any(|pinned| pinned.id == record.id);
        let bears_on_task = record.kind == "audit" || !record.anchors.is_empty();
        !record.is_work || (bears_on_task && !is_pinned)
    });
    records.extend(others);
    records.extend(clauses_and_notes(ledger, checkout, task, near)?);
    Ok(records)
}

/// The findings on `near`, and the newest unclaimed work and open audits, whatever they are about.
pub(super) fn newest(ledger: &Access, checkout: &Checkout, near: &[SymbolId]) -> Result<Vec<Record>> {
    let graph = checkout.graph()?;
    let near: Vec<_> = near.iter().map(|&id| graph.symbol(id)).collect();
    let (marks, works, audits) = ledger.glance(|view| {
        Ok((checkout.marks(view, &near)?, unclaimed(view)?, view.list_open(RecordKind::Audit, NEWEST)?))
    });

    let stored_ids: Vec<_> = near.iter().map(|symbol| (symbol.id, checkout.stored(symbol))).collect();
    let anchored = |work: Summary| {
        let inside = stored_ids.iter().filter(|(_, stored)| work.scope.iter().any(|target| lies_in(stored, target)));
        Record { anchors: inside.map(|&(symbol, _)| symbol).collect(), ..work.into() }
    };
    let findings = checkout.remarks(marks).into_iter().map(Record::from);
    Ok(works.into_iter().map(anchored).chain(audits.into_iter().map(Record::from)).chain(findings).collect())
}

/// Each is also anchored at the likeliest of `near` that lies in what it is about.
fn clauses_and_notes(ledger: &Access, checkout: &Checkout, task: &str, near: &[SymbolId]) -> Result<Vec<Record>> {
    let graph = checkout.graph()?;
    let closeness = iter::successors(Some(1.0), |closeness| Some(closeness * CLOSENESS_DECAY));
    let surroundings = Near::new(checkout, near.iter().copied().zip(closeness))?;
    let notes = for_task(ledger, &surroundings, task)?;
    let mut clauses = binding(ledger, &surroundings);
    clauses.sort_by(|a, b| b.closeness.total_cmp(&a.closeness));

    let mut records = Vec::new();
    for Bound { clause, .. } in clauses.into_iter().take(CLAUSES) {
        let is_inside = |symbol: SymbolRef| symbol.ancestors().any(|around| clause.symbols.contains(&around.id));
        let likeliest = near.iter().find(|&&id| is_inside(graph.symbol(id)));
        let anchors = clause.symbols.iter().chain(likeliest).copied().collect();
        records.push(Record { anchors, ..clause.into() });
    }
    for note in notes.into_iter().take(NOTES) {
        let likeliest = near.iter().find(|&&id| note.is_around(checkout, graph.symbol(id)));
        let anchors = note.symbols.iter().chain(likeliest).copied().collect();
        records.push(Record { anchors, ..note.into() });
    }
    Ok(records)
}
