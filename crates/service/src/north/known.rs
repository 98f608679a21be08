//! What the ledger adds to a working set.

use lodemap_answer::Result;
use lodemap_answer::north::Record;
use lodemap_graph::SymbolId;
use lodemap_ledger::{RecordKind, Summary, lies_in};
use lodemap_records::Near;
use lodemap_records::contracts::{Bound, binding};
use lodemap_records::notes::Served;
use lodemap_records::notes::recall::for_task;
use lodemap_records::work::overlap::unclaimed;

use crate::{Context, audit, work};

/// How many symbols a record pins.
const PINNED: usize = 3;
/// How many open audits are offered, whatever they are about.
const NEWEST: usize = 3;
/// How many notes, and how many clauses, compete for the budget.
const NOTES: usize = 8;
const CLAUSES: usize = 20;

/// What `--work` and `--audit` fix before any ranking.
#[derive(Default)]
pub(super) struct Pins {
    /// The head of the audit's frontier, or what the work is about.
    pub(super) symbols: Vec<SymbolId>,
    /// The work's or the audit's own words, which stand in for a task that is not given.
    pub(super) task: String,
}

pub(super) fn pins(cx: &Context, work: Option<&str>, audit: Option<&str>) -> Result<Pins> {
    let (checkout, mut ids, mut task) = (cx.checkout()?, Vec::new(), Vec::new());
    if let Some(audit) = audit.map(|id| audit::read(cx, id)).transpose()? {
        ids.extend(audit.frontier().into_iter().map(|object| object.item.symbol.clone()));
        task.push(audit.title());
    }
    if let Some(work) = work.map(|id| work::read(cx, id)).transpose()? {
        ids.extend(work.summary().scope.into_iter().filter(|target| target.contains("::")));
        task.push(work.terms.request);
    }
    let symbols = ids.iter().filter_map(|id| checkout.find(id)).take(PINNED);
    Ok(Pins { symbols: symbols.map(|symbol| symbol.id).collect(), task: task.join("\n") })
}

/// The pinned records, all that is recorded about `near` or in the task's words, and the newest open audits.
pub(super) fn known(
    cx: &Context,
    task: &str,
    near: &[SymbolId],
    work: Option<&str>,
    audit: Option<&str>,
) -> Result<Vec<Record>> {
    let mut records = Vec::new();
    if let Some(work) = work.map(|id| work::read(cx, id)).transpose()? {
        let text =
            (1..).zip(&work.criteria).map(|(number, text)| format!("{number}. {text}")).collect::<Vec<_>>().join("\n");
        records.push(Record { text, pinned: true, ..work.summary().into() });
    }
    if let Some(audit) = audit.map(|id| audit::read(cx, id)).transpose()? {
        records.push(Record { pinned: true, ..audit.summary().into() });
    }
    let mut others = newest(cx, near)?;
    others.retain(|it| {
        !it.is_work
            || !records.iter().any(|pinned| pinned.id == it.id) && (it.kind == "audit" || !it.anchors.is_empty())
    });
    let checkout = cx.checkout()?;
    let closeness = std::iter::successors(Some(1.0), |closeness| Some(closeness * 0.95));
    let surroundings = Near::new(&checkout, near.iter().copied().zip(closeness))?;
    let (graph, notes) = (cx.graph()?, for_task(cx.ledger, &surroundings, task)?);
    let mut clauses = binding(cx.ledger, &surroundings);
    clauses.sort_by(|a, b| b.closeness.total_cmp(&a.closeness));
    let clause = |Bound { clause, .. }| {
        let is_inside =
            |id: &&SymbolId| graph.symbol(**id).ancestors().any(|around| clause.symbols.contains(&around.id));
        let anchors = clause.symbols.iter().chain(near.iter().find(is_inside)).copied().collect();
        Record { anchors, ..clause.into() }
    };
    others.extend(clauses.into_iter().take(CLAUSES).map(clause));
    let note = |note: Served| {
        let is_inside = |id: &&SymbolId| note.is_around(&checkout, graph.symbol(**id));
        let anchors = note.symbols.iter().chain(near.iter().find(is_inside)).copied().collect();
        Record { anchors, ..note.into() }
    };
    Ok(records.into_iter().chain(others).chain(notes.into_iter().take(NOTES).map(note)).collect())
}

/// The findings on `near`, and the newest unclaimed work and open audits, whatever they are about.
pub(super) fn newest(cx: &Context, near: &[SymbolId]) -> Result<Vec<Record>> {
    let (checkout, graph) = (cx.checkout()?, cx.graph()?);
    let near: Vec<_> = near.iter().map(|&id| graph.symbol(id)).collect();
    let (marks, works, audits) = cx.ledger.glance(|view| {
        Ok((checkout.marks(view, &near)?, unclaimed(view)?, view.list_open(RecordKind::Audit, NEWEST)?))
    });
    let ids: Vec<_> = near.iter().map(|symbol| (symbol.id, checkout.stored(symbol))).collect();
    let anchored = |work: Summary| {
        let inside = ids.iter().filter(|(_, id)| work.scope.iter().any(|target| lies_in(id, target)));
        Record { anchors: inside.map(|&(symbol, _)| symbol).collect(), ..work.into() }
    };
    let findings = checkout.remarks(marks).into_iter().map(Record::from);
    Ok(works.into_iter().map(anchored).chain(audits.into_iter().map(Record::from)).chain(findings).collect())
}
