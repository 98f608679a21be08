//! `review`: a person's decisions on notes. It is never offered over MCP.

use std::cell::OnceCell;
use std::mem;
use std::ops::ControlFlow;

use lodemap_analysis::count;
use lodemap_answer::notes::write_note;
use lodemap_answer::shown::outdated;
use lodemap_answer::{Answer, Code, Page, Reply, Result, Sheet, Step, Text, Window};
use lodemap_ledger::memory::{Change, Decision, Note};
use lodemap_ledger::{Event, RecordKind, Stamp};
use lodemap_records::Log;
use lodemap_records::notes::salience::{Queued, waiting};
use lodemap_records::notes::shelf::Shelf;
use lodemap_records::notes::{Judge, Served, sharing};
use lodemap_store::{Decision as Writing, View};
use serde::Serialize;

use super::{as_note, show, stored};
use crate::constraint::Ruled;
use crate::input::{Input, secrets};
use crate::person::{Consent, Shown};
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
    shown: Shown,
    #[command(flatten)]
    #[serde(flatten)]
    consent: Consent,
}

#[derive(Serialize)]
struct Queue {
    waiting: usize,
    notes: Page<Queued>,
}

/// A note as it stands at this moment.
struct Present {
    log: Log,
    note: Note,
    served: Served,
    shown: String,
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

        let Some(decision) = self.decision() else {
            let Present { note, served, shown, .. } = Present::read(cx, id)?;
            if note.summary().open && served.superseded_by.is_none() && !served.expired {
                sheet.suggest(promoting(&note.id).option("shown", shown));
            }
            return show::disclose(sheet, ledger, &cx.checkout()?, &note);
        };

        let reason = secrets::optional(cx.input, "reason", self.reason.as_ref())?;
        let asked_about = OnceCell::new();
        let question = |out: &mut Text| {
            let present = Present::read(cx, id)?;
            out.prose(&present.text());
            out.line(format_args!("Decide: {decision}?"));
            asked_about.get_or_init(|| present.shown);
            Ok(())
        };
        let decided = self.consent.given_on_sight(cx, "review", terminal, &self.shown, question, |cx| {
            let decided = decide(cx, id, decision, &reason, |now| self.shown.agrees(asked_about.get(), now))?;
            show::disclose(cx.sheet, cx.ledger, &cx.checkout()?, &decided)
        });
        cx.showing_afresh(decided, |cx| cx.in_full(|cx| Ok(Present::read(cx, id)?.text())))
    }

    fn decision(&self) -> Option<Decision> {
        let switches = [self.promote, self.reject, self.flag, self.share, self.charter];
        Decision::ALL.iter().zip(switches).find_map(|(&decision, is_set)| is_set.then_some(decision))
    }
}

impl Present {
    fn read(cx: &Context, id: &str) -> Result<Present> {
        let (log, record) = stored(cx.ledger, id)?;
        let note = as_note(Some(record), id)?;
        let checkout = cx.checkout()?;
        let served = Judge::new(&checkout, &Shelf::around(cx.ledger, &note)?).disclose(&note);
        Ok(Present { log, shown: show::shown(&checkout, &note, &served), note, served })
    }

    fn text(&self) -> String {
        let mut out = Text::default();
        write_note(&mut out, &self.served);
        show::write_relations(
            &mut out,
            &self.note.terms.supersedes,
            &self.note.terms.contradicts,
            self.note.depends_on(),
        );
        out.into_string()
    }
}

fn promoting(id: &str) -> Step {
    Step::new("review").arg("id", id).flag("promote").why("or --reject --reason TEXT")
}

fn list(sheet: &Sheet, queue: Vec<Queued>) -> Result<Reply> {
    if let Some(first) = queue.first() {
        sheet.suggest(promoting(&first.note.id));
    }
    sheet.reply(&Queue { waiting: queue.len(), notes: sheet.page("notes", queue, SHOWN, Ok)? })
}

fn one_by_one(cx: &Context, ask: Ask, queue: &[Queued]) -> Result<Reply> {
    for (number, queued) in (1..).zip(queue) {
        if put(cx, ask, queued, &format!("[{number}/{}]", queue.len()))?.is_break() {
            break;
        }
    }
    let waiting = cx.ledger.read(|view| view.count_open(RecordKind::Note))?;
    cx.sheet.reply(&Queue { waiting, notes: cx.sheet.page("notes", Vec::new(), 0, Ok)? })
}

/// Puts a note to the person as it is by now, and again if it changes before the answer comes.
fn put(cx: &Context, ask: Ask, queued: &Queued, place: &str) -> Result<ControlFlow<()>> {
    let id = &queued.note.id;
    let mut notice = "";
    loop {
        let present = match cx.in_full(|cx| Present::read(cx, id)) {
            Err(error) if error.code == Code::RecordErased => return Ok(ControlFlow::Continue(())),
            present => present?,
        };
        if notice.is_empty() && !present.note.summary().open {
            return Ok(ControlFlow::Continue(()));
        }
        let preface = format!("\n{notice}{place}\n{}  {}\n", present.text(), queued.salience);
        let (decision, reason) = match choose(cx.input, ask, preface) {
            Choice::Decide { decision, reason } => (decision, reason),
            Choice::Skip => return Ok(ControlFlow::Continue(())),
            Choice::Quit => return Ok(ControlFlow::Break(())),
        };
        match cx.as_person(|cx| decide(cx, id, decision, &reason, |now| now == present.shown)) {
            Err(error) if error.code == Code::ChangedSinceShown => {
                notice = "It has changed since it was shown, so nothing was decided. Now it is:\n";
            }
            decided => return decided.map(|_| ControlFlow::Continue(())),
        }
    }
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
fn decide(
    cx: &Context,
    id: &str,
    decision: Decision,
    reason: &Option<String>,
    was_shown: impl Fn(&str) -> bool,
) -> Result<Note> {
    let Present { log, note: read, shown, .. } = Present::read(cx, id)?;
    let id = read.id.clone();
    let original = |view: &View<'_>, _: &Stamp| {
        let is_as_read = as_note(view.record(&id)?, &id)? == read;
        if !was_shown(if is_as_read { &shown } else { "" }) {
            return Err(outdated(&id, Step::new("review").arg("id", &id)));
        }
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

impl Answer for Queue {
    fn write(&self, out: &mut Text) {
        out.line(format_args!("waiting for review: {}", count(self.waiting, "note")));
        for queued in self.notes.iter() {
            write_note(out, &queued.note);
            out.line(format_args!("  {}", queued.salience));
        }
    }

    fn windows(&self) -> Vec<&Window> {
        vec![&self.notes.window]
    }
}
