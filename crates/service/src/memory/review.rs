//! `review`: a person's decisions on notes. It is never offered over MCP.

use std::mem;

use lodemap_analysis::count;
use lodemap_answer::notes::write_note;
use lodemap_answer::{Answer, Page, Reply, Result, Sheet, Step, Text, Window};
use lodemap_ledger::memory::{Change, Decision, Note};
use lodemap_ledger::{Event, RecordKind, Stamp};
use lodemap_records::Log;
use lodemap_records::notes::salience::{Queued, waiting};
use lodemap_records::notes::shelf::Shelf;
use lodemap_records::notes::{Judge, sharing};
use lodemap_store::{Decision as Writing, View};
use serde::Serialize;

use super::{as_note, show, stored};
use crate::constraint::Ruled;
use crate::input::{Input, record_id, secrets};
use crate::person::Consent;
use crate::{Ask, Context};

const SHOWN: usize = 20;

#[derive(Debug, clap::Args, serde::Deserialize)]
pub struct Review {
    /// A note [default: the queue, one by one on a terminal]
    id: Option<String>,
    /// Serve it to everyone in the workspace, and clear its taint
    #[arg(long, group = "decision", needs = "id")]
    promote: bool,
    /// Serve it to nobody
    #[arg(long, group = "decision", needs = "id", needs = "reason")]
    reject: bool,
    /// Put it at the head of the queue
    #[arg(long, group = "decision", needs = "id")]
    flag: bool,
    /// Promote it, and serve it to every workspace in the store
    #[arg(long, group = "decision", needs = "id")]
    share: bool,
    /// Promote it as the charter, with which the boot pack starts
    #[arg(long, group = "decision", needs = "id")]
    charter: bool,
    /// Why
    #[arg(long, value_name = "TEXT", needs = "decision")]
    reason: Option<String>,
    #[command(flatten)]
    #[serde(flatten)]
    consent: Consent,
}

#[derive(Serialize)]
struct Queue {
    waiting: usize,
    notes: Page<Queued>,
}

/// What a person says to one note of the queue.
enum Choice {
    Decide { decision: Decision, reason: Option<String> },
    Skip,
    Quit,
}

impl Review {
    pub fn run(&self, cx: &Context, terminal: Option<Ask>) -> Result<Reply> {
        let Context { sheet, ledger, .. } = *cx;
        cx.needs_asking("review", terminal)?;
        let Some(id) = &self.id else {
            let queue = waiting(ledger, &cx.checkout()?)?;
            return match terminal {
                Some(ask) if !cx.options.json => one_by_one(cx, ask, &queue),
                _ => list(sheet, queue),
            };
        };

        let (_, record) = stored(ledger, id)?;
        let note = as_note(Some(record), id)?;
        let Some(decision) = self.decision() else {
            return show::disclose(sheet, ledger, &cx.checkout()?, &note);
        };

        let reason = secrets::optional(cx.input, "reason", self.reason.as_ref())?;
        let question = |out: &mut Text| {
            write_note(out, &Judge::new(&cx.checkout()?, &Shelf::around(ledger, &note)?).disclose(&note));
            out.line(format_args!("Decide: {decision}?"));
            Ok(())
        };
        self.consent.given(cx, "review", terminal, question, |cx| {
            let decided = decide(cx, id, decision, &reason)?;
            show::disclose(cx.sheet, cx.ledger, &cx.checkout()?, &decided)
        })
    }

    fn decision(&self) -> Option<Decision> {
        let switches = [self.promote, self.reject, self.flag, self.share, self.charter];
        Decision::ALL.iter().zip(switches).find_map(|(&decision, is_set)| is_set.then_some(decision))
    }
}

fn list(sheet: &Sheet, queue: Vec<Queued>) -> Result<Reply> {
    if let Some(first) = queue.first() {
        sheet.suggest(Step::new("review").arg("id", &first.note.id).flag("promote").why("or --reject --reason TEXT"));
    }
    sheet.reply(&Queue { waiting: queue.len(), notes: sheet.page("notes", queue, SHOWN, Ok)? })
}

fn one_by_one(cx: &Context, ask: Ask, queue: &[Queued]) -> Result<Reply> {
    for (number, queued) in (1..).zip(queue) {
        let mut shown = Text::default();
        shown.line(format_args!("[{number}/{}]", queue.len()));
        write_queued(&mut shown, queued);
        match choose(cx.input, ask, format!("\n{}", shown.into_string())) {
            Choice::Decide { decision, reason } => {
                cx.as_person(|cx| decide(cx, &queued.note.id, decision, &reason))?;
            }
            Choice::Skip => {}
            Choice::Quit => break,
        }
    }
    let waiting = cx.ledger.read(|view| view.count_open(RecordKind::Note))?;
    cx.sheet.reply(&Queue { waiting, notes: cx.sheet.page("notes", Vec::new(), 0, Ok)? })
}

/// Asks until the person has chosen. `preface` is shown once, before the first question.
fn choose(input: Input, ask: Ask, mut preface: String) -> Choice {
    let choices = "[p]romote, [r]eject, [f]lag, s[h]are, [c]harter, [s]kip, [q]uit: ";
    let without_reason = |decision| Choice::Decide { decision, reason: None };
    loop {
        let Some(typed) = ask(&(mem::take(&mut preface) + choices)) else { return Choice::Quit };
        match typed.trim().to_lowercase().as_str() {
            "q" | "quit" => return Choice::Quit,
            "s" | "skip" => return Choice::Skip,
            "p" | "promote" => return without_reason(Decision::Promote),
            "f" | "flag" => return without_reason(Decision::Flag),
            "h" | "share" => return without_reason(Decision::Share),
            "c" | "charter" => return without_reason(Decision::Charter),
            "r" | "reject" => match secrets::optional(input, "reason", Some(&ask("Why? ").unwrap_or_default())) {
                Ok(reason) => return Choice::Decide { decision: Decision::Reject, reason },
                Err(error) => preface = format!("{error}\n"),
            },
            _ => {}
        }
    }
}

/// The shared copy follows its original. Each step can be repeated, so doing it again mends an interruption.
fn decide(cx: &Context, id: &str, decision: Decision, reason: &Option<String>) -> Result<Note> {
    let (log, _) = stored(cx.ledger, id)?;
    let id = record_id(id)?;
    let original = |view: &View<'_>, _: &Stamp| {
        as_note(view.record(&id)?, &id)?;
        let reviewed = Event::of_note(&id, Change::Reviewed { decision, reason: reason.clone() });
        Ok(Writing { record: id.clone(), events: vec![reviewed] })
    };
    let note = cx.write_log(log, &(&id, decision, reason), original, |record, _| as_note(record, &id))?;

    if log == Log::Own {
        let copies = |view: &View<'_>, _: &Stamp| {
            Ok(Writing { record: id.clone(), events: sharing::follow(view, &note, decision, reason.as_deref())? })
        };
        cx.write_log(Log::Shared, &(&id, decision, reason), copies, |_, _| Ok(()))?;
    }
    Ok(note)
}

fn write_queued(out: &mut Text, Queued { note, flagged, salience }: &Queued) {
    write_note(out, note);
    out.line(format_args!("  {}{salience}", if *flagged { "flagged; " } else { "" }));
}

impl Answer for Queue {
    fn write(&self, out: &mut Text) {
        out.line(format_args!("waiting for review: {}", count(self.waiting, "note")));
        for queued in self.notes.iter() {
            write_queued(out, queued);
        }
    }

    fn windows(&self) -> Vec<&Window> {
        vec![&self.notes.window]
    }
}
