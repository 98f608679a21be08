//! `review`: a person's decisions on notes. It is never offered over MCP.

use lodemap_analysis::count;
use lodemap_answer::notes::write_note;
use lodemap_answer::{Answer, Page, Reply, Result, Step, Text, Window};
use lodemap_ledger::memory::{Change, Decision, Note, Terms};
use lodemap_ledger::{Event, Key, Record, Stamp};
use lodemap_records::Log;
use lodemap_records::notes::Judge;
use lodemap_records::notes::salience::{Queued, queue};
use lodemap_records::notes::shelf::{Order, Shelf};
use lodemap_store::View;
use serde::Serialize;

use super::{as_note, show, stored};
use crate::input::{record_id, secrets};
use crate::person::Consent;
use crate::rule::Ruled;
use crate::{Ask, Context};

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

impl Review {
    pub fn run(&self, cx: &Context, terminal: Option<Ask>) -> Result<Reply> {
        cx.needs_asking("review", terminal)?;
        let Some(id) = &self.id else {
            return match terminal.filter(|_| !cx.options.json) {
                Some(ask) => one_by_one(cx, ask),
                None => list(cx),
            };
        };
        let note = as_note(Some(stored(cx, id)?.1), id)?;
        let switches = [self.promote, self.reject, self.flag, self.share, self.charter];
        let Some((&decision, _)) = Decision::ALL.iter().zip(switches).find(|&(_, is_set)| is_set) else {
            return show::disclose(cx, &note);
        };
        let reason = secrets::optional(cx.input, "reason", self.reason.as_ref())?;
        let question = |out: &mut Text| {
            write_note(out, &Judge::new(&cx.checkout()?, &Shelf::around(cx.ledger, &note)?).disclose(&note));
            out.line(format_args!("Decide: {decision}?"));
            Ok(())
        };
        self.consent
            .given(cx, "review", terminal, question, |cx| show::disclose(cx, &decide(cx, id, decision, &reason)?))
    }
}

fn waiting(cx: &Context) -> Result<Vec<Queued>> {
    let all = |view: &View<'_>, _: &[_]| Ok(view.all_holders(&Key::Note)?.into_iter().map(|id| (id, 0.0)).collect());
    Ok(queue(&Judge::new(&cx.checkout()?, &Order::default().fetch(cx.ledger, all)?)))
}

fn list(cx: &Context) -> Result<Reply> {
    let notes = waiting(cx)?;
    if let Some(first) = notes.first() {
        cx.sheet
            .suggest(Step::new("review").arg("id", &first.note.id).flag("promote").why("or --reject --reason TEXT"));
    }
    cx.sheet.reply(&Queue { waiting: notes.len(), notes: cx.sheet.page("notes", notes, 20, Ok)? })
}

fn one_by_one(cx: &Context, ask: Ask) -> Result<Reply> {
    let queue = waiting(cx)?;
    'queue: for (number, queued) in (1..).zip(&queue) {
        let mut shown = Text::default();
        shown.line(format_args!("[{number}/{}]", queue.len()));
        write_queued(&mut shown, queued);
        let mut shown = format!("\n{}", shown.into_string());
        let (decision, reason) = loop {
            let choices = "[p]romote, [r]eject, [f]lag, s[h]are, [c]harter, [s]kip, [q]uit: ";
            let typed = ask(&(std::mem::take(&mut shown) + choices)).unwrap_or("q".into());
            match typed.trim().to_lowercase().as_str() {
                "q" | "quit" => break 'queue,
                "s" | "skip" => continue 'queue,
                "p" | "promote" => break (Decision::Promote, None),
                "f" | "flag" => break (Decision::Flag, None),
                "h" | "share" => break (Decision::Share, None),
                "c" | "charter" => break (Decision::Charter, None),
                "r" | "reject" => {
                    match secrets::optional(cx.input, "reason", Some(&ask("Why? ").unwrap_or_default())) {
                        Ok(reason) => break (Decision::Reject, reason),
                        Err(error) => shown = format!("{error}\n"),
                    }
                }
                _ => {}
            }
        };
        cx.as_person(|cx| decide(cx, &queued.note.id, decision, &reason))?;
    }
    let waiting = cx.ledger.read(|view| view.count_open(lodemap_ledger::RecordKind::Note))?;
    cx.sheet.reply(&Queue { waiting, notes: cx.sheet.page("notes", Vec::new(), 0, Ok)? })
}

/// The shared copy follows its original. Each step can be repeated, so doing it again mends an interruption.
fn decide(cx: &Context, id: &str, decision: Decision, reason: &Option<String>) -> Result<Note> {
    let (id, (log, _)) = (record_id(id)?, stored(cx, id)?);
    let reviewed = |id: &str, decision, reason| Event::of_note(id, Change::Reviewed { decision, reason });
    let original = |view: &View<'_>, _: &Stamp| {
        as_note(view.record(&id)?, &id)?;
        Ok(lodemap_store::Decision { record: id.clone(), events: vec![reviewed(&id, decision, reason.clone())] })
    };
    let note = cx.write_log(log, &(&id, decision, reason), original, |record, _| as_note(record, &id))?;
    let copies = |view: &View<'_>, _: &Stamp| {
        let mut events = Vec::new();
        match (view.record(&id)?, decision) {
            (None, Decision::Share) => {
                events.extend([
                    Event::of_note(&id, Change::Remembered(copy(&note))),
                    reviewed(&id, decision, reason.clone()),
                ]);
            }
            (Some(Record::Note(_)), Decision::Share | Decision::Reject) => {
                events.push(reviewed(&id, decision, reason.clone()));
            }
            _ => {}
        }
        for earlier in note.terms.supersedes.iter().filter(|_| !matches!(decision, Decision::Reject | Decision::Flag)) {
            if matches!(view.record(earlier)?, Some(Record::Note(copy)) if copy.decided(Decision::Share).is_some()) {
                events.push(reviewed(earlier, Decision::Reject, Some(format!("superseded by {id}"))));
            }
        }
        Ok(lodemap_store::Decision { record: id.clone(), events })
    };
    if log == Log::Own {
        cx.write_log(Log::Shared, &(&id, decision, reason), copies, |_, _| Ok(()))?;
    }
    Ok(note)
}

/// Code and other notes mean nothing in another workspace.
fn copy(note: &Note) -> Terms {
    let Terms { text, kind, stakes, source, valid_until, .. } = note.terms.clone();
    let source = [format!("a note by {}", note.author.actor)].into_iter().chain(source).collect::<Vec<_>>().join("; ");
    Terms { kind, stakes, source: Some(source), valid_from: note.terms.valid_from, valid_until, ..Terms::new(text) }
}

fn write_queued(out: &mut Text, Queued { note, flagged, salience }: &Queued) {
    write_note(out, note);
    out.line(format_args!("  {}{salience}", if *flagged { "flagged; " } else { "" }));
}

impl Answer for Queue {
    fn write(&self, out: &mut Text) {
        out.line(format_args!("waiting for review: {}", count(self.waiting, "note")));
        self.notes.iter().for_each(|queued| write_queued(out, queued));
    }

    fn windows(&self) -> Vec<&Window> {
        vec![&self.notes.window]
    }
}
