//! `memory show`: one note, whole, with its history; or a handoff.

use lodemap_answer::notes::{fetch, step, suggest_upkeep, write_note};
use lodemap_answer::shown::fingerprint;
use lodemap_answer::{Answer, Page, Reply, Result, Sheet, Text, Window};
use lodemap_ledger::memory::{Change, Note};
use lodemap_ledger::{Record, Stamp};
use lodemap_records::notes::shelf::Shelf;
use lodemap_records::notes::{Judge, Served, withheld};
use lodemap_records::{Access, By, Checkout};
use serde::Serialize;

use super::{as_note, handoff, stored};
use crate::Context;

const EVENTS: usize = 10;

#[derive(Serialize)]
struct Shown {
    #[serde(flatten)]
    note: Served,
    /// What a person's decision on it can be bound to.
    shown: String,
    supersedes: Vec<String>,
    contradicts: Vec<String>,
    depends_on: Vec<String>,
    /// From the latest.
    history: Page<Happened>,
}

#[derive(Serialize)]
struct Happened {
    action: &'static str,
    reason: Option<String>,
    #[serde(flatten)]
    by: By,
}

pub(super) fn run(cx: &Context, id: &str) -> Result<Reply> {
    let Context { sheet, ledger, .. } = *cx;
    let (_, record) = stored(ledger, id)?;
    if let Record::Handoff(handoff) = &record {
        return handoff::reply(sheet, handoff);
    }
    let note = as_note(Some(record), id)?;
    require_readable(ledger, &note)?;
    disclose(sheet, ledger, &cx.checkout()?, &note)
}

/// Beside what it is served, an owner can read why its own note was rejected.
pub(super) fn require_readable(ledger: &Access<'_>, note: &Note) -> Result<()> {
    let owner = ledger.owner()?;
    if note.is_served_to(&owner) || note.author.owner() == owner && !note.is_tainted() {
        return Ok(());
    }
    Err(withheld(note).into())
}

/// Shows the note, whoever asks.
pub(super) fn disclose(sheet: &Sheet, ledger: &Access<'_>, checkout: &Checkout<'_>, note: &Note) -> Result<Reply> {
    let shelf = Shelf::around(ledger, note)?;
    let served = Judge::new(checkout, &shelf).disclose(note);
    if let Some(successor) = &served.superseded_by {
        sheet.suggest(step("show").arg("id", successor));
    } else if served.is_stale() {
        suggest_upkeep(sheet, &note.id);
    }

    let happened = |(change, by): &(Change, Stamp)| {
        let (action, reason) = match change {
            Change::Remembered(_) => ("remember", &None),
            Change::Reviewed { decision, reason } => (decision.as_str(), reason),
            Change::Rated { helpful, reason } => (if *helpful { "helpful" } else { "misleading" }, reason),
            Change::Confirmed { reason, .. } => ("confirm", reason),
        };
        Ok(Happened { action, reason: reason.as_ref().map(|reason| sheet.shortened(reason)), by: by.into() })
    };
    sheet.reply(&Shown {
        history: sheet.page_of(fetch(&served), "events", note.history.iter().rev().collect(), EVENTS, happened)?,
        shown: shown(checkout, note, &served),
        note: served,
        supersedes: note.terms.supersedes.clone(),
        contradicts: note.terms.contradicts.clone(),
        depends_on: note.depends_on().into(),
    })
}

/// It differs if the note does, or its links, or its code. Its author's standing moves with other notes, and is no part.
pub(super) fn shown(checkout: &Checkout<'_>, note: &Note, served: &Served) -> String {
    let graph = checkout.graph().ok();
    let code: Vec<_> = served.symbols.iter().filter_map(|&id| Some(graph?.symbol(id).hashes.whole.tokens)).collect();
    let Served { about, superseded_by, contradicted_by, doubts, expired, .. } = served;
    fingerprint(&(note, about, superseded_by, contradicted_by, doubts, expired, code))
}

pub(super) fn write_relations(out: &mut Text, supersedes: &[String], contradicts: &[String], depends_on: &[String]) {
    let relations = [("supersedes", supersedes), ("contradicts", contradicts), ("depends on", depends_on)];
    for (relation, ids) in relations.iter().filter(|(_, ids)| !ids.is_empty()) {
        out.line(format_args!("{relation} {}", ids.join(" ")));
    }
}

impl Answer for Shown {
    fn write(&self, out: &mut Text) {
        write_note(out, &self.note);
        write_relations(out, &self.supersedes, &self.contradicts, &self.depends_on);
        let line = |Happened { action, reason, by }: &Happened| match reason {
            Some(reason) => format!("{by} {action}: {reason:?}"),
            None => format!("{by} {action}"),
        };
        out.section("history, from the latest", &self.history.iter().map(line).collect::<Vec<_>>());
    }

    fn windows(&self) -> Vec<&Window> {
        vec![&self.history.window]
    }
}
