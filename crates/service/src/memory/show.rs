//! `memory show`: one note, whole, with its history.

use lodemap_answer::notes::{fetch, step, suggest_upkeep, write_note};
use lodemap_answer::{Answer, Page, Reply, Result, Text, Window};
use lodemap_ledger::Stamp;
use lodemap_ledger::memory::{Change, Note};
use lodemap_records::By;
use lodemap_records::notes::shelf::Shelf;
use lodemap_records::notes::{Judge, Served, withheld};
use serde::Serialize;

use crate::Context;

#[derive(Serialize)]
struct Shown {
    #[serde(flatten)]
    note: Served,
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

/// An owner can also read why its own note was rejected.
pub(super) fn reply(cx: &Context, note: Note) -> Result<Reply> {
    let owner = cx.ledger.owner()?;
    if note.is_served_to(&owner) || note.author.owner() == owner && !note.is_tainted() {
        return disclose(cx, &note);
    }
    Err(withheld(&note).into())
}

pub(super) fn disclose(cx: &Context, note: &Note) -> Result<Reply> {
    let (checkout, shelf) = (cx.checkout()?, Shelf::around(cx.ledger, note)?);
    let served = Judge::new(&checkout, &shelf).disclose(note);
    if let Some(successor) = &served.superseded_by {
        cx.sheet.suggest(step("show").arg("id", successor));
    } else if served.is_stale() {
        suggest_upkeep(cx.sheet, &note.id);
    }
    let happened = |(change, by): &(Change, Stamp)| {
        let (action, reason) = match change {
            Change::Remembered(_) => ("remember", &None),
            Change::Reviewed { decision, reason } => (decision.as_str(), reason),
            Change::Rated { helpful, reason } => (if *helpful { "helpful" } else { "misleading" }, reason),
            Change::Confirmed { reason, .. } => ("confirm", reason),
        };
        Ok(Happened { action, reason: reason.as_ref().map(|it| cx.sheet.shortened(it)), by: by.into() })
    };
    cx.sheet.reply(&Shown {
        history: cx.sheet.page_of(fetch(&served), "events", note.history.iter().rev().collect(), 10, happened)?,
        note: served,
        supersedes: note.terms.supersedes.clone(),
        contradicts: note.terms.contradicts.clone(),
        depends_on: note.depends_on().into(),
    })
}

impl Answer for Shown {
    fn write(&self, out: &mut Text) {
        write_note(out, &self.note);
        let relations =
            [("supersedes", &self.supersedes), ("contradicts", &self.contradicts), ("depends on", &self.depends_on)];
        for (relation, ids) in relations.iter().filter(|(_, ids)| !ids.is_empty()) {
            out.line(format_args!("{relation} {}", ids.join(" ")));
        }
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
