//! `work reconcile` and `work enter`: whether a request is work already, and making it so.

use std::cell::RefCell;

use lodemap_answer::work::{Baseline, Report, enter_step, step};
use lodemap_answer::{Answer, Code, Error, Page, Reply, Result, Step, Text, Window, status_of};
use lodemap_ledger::contract::Binding;
use lodemap_ledger::work::{Change, Kind, Terms, request_key};
use lodemap_ledger::{Event, RecordKind, Stamp, Summary};
use lodemap_records::work::alike::{candidates, named_code};
use lodemap_records::{Listed, new_id};
use lodemap_store::{Decision, View};
use serde::Serialize;

use super::found;
use crate::choice::one_of;
use crate::input::few;
use crate::{Context, contract};

/// How many records are compared with a request: the open ones, then the latest.
const COMPARED: usize = 500;
const SHOWN: usize = 5;

#[derive(Debug, clap::Args, serde::Deserialize)]
pub struct Reconcile {
    /// What was asked for
    request: String,
    /// What will be edited: symbols, files or folders
    #[arg(long, value_name = "TARGET", num_args = 1..)]
    scope: Vec<String>,
}

#[derive(Debug, clap::Args, serde::Deserialize)]
pub struct Enter {
    /// What was asked for
    request: String,
    /// An acceptance criterion
    #[arg(long, value_name = "TEXT")]
    criterion: Vec<String>,
    /// What kind of work it is [default: by the request's first word]
    #[arg(long, ignore_case = true, hide_short_help = true, value_parser = one_of::<Kind>(Kind::WORDS))]
    kind: Option<Kind>,
    /// A contract that binds it
    #[arg(long, value_name = "ID", hide_short_help = true)]
    contract: Option<String>,
    /// Admit it even if the same request is work already
    #[arg(long, hide_short_help = true)]
    new: bool,
}

#[derive(Serialize)]
struct Reconciled {
    /// That of the work that was found.
    id: Option<String>,
    state: &'static str,
    candidates: Page<Candidate>,
}

#[derive(Serialize)]
struct Entered {
    created: bool,
    baseline: Baseline,
    candidates: Page<Candidate>,
}

#[derive(Serialize)]
struct Candidate {
    #[serde(flatten)]
    work: Listed,
    why: String,
}

impl Reconcile {
    pub(super) fn run(&self, cx: &Context) -> Result<Reply> {
        let request = cx.input.free_text("request", &self.request)?;
        let (same, others) =
            cx.ledger.read(|view| Ok((view.named(&request_key(&request))?, view.list(RecordKind::Work, COMPARED)?)))?;
        let mut code = Vec::new();
        if !self.scope.is_empty() || others.iter().any(|work| work.open && !work.scope.is_empty()) {
            let checkout = cx.checkout()?;
            code = [cx.stored_targets(few("scope", &self.scope)?)?, named_code(&checkout, &request)].concat();
        }
        let id = same.as_ref().map(|work| work.id.clone());
        let candidates = candidates(&request, &code, same, others);
        let state = if id.is_some() {
            "found"
        } else if candidates.is_empty() {
            "not_found"
        } else {
            "partial"
        };
        candidates.first().into_iter().for_each(|(work, _)| cx.sheet.suggest(status_of(RecordKind::Work, &work.id)));
        if id.is_none() {
            cx.sheet.suggest(enter_step().why("if it is new work"));
        }
        cx.sheet.reply(&Reconciled {
            id,
            state,
            candidates: cx.sheet.page("candidates", candidates, SHOWN, Candidate::wire)?,
        })
    }
}

impl Enter {
    pub(super) fn run(&self, cx: &Context) -> Result<Reply> {
        let request = cx.input.free_text("request", &self.request)?;
        let first_word = request.split(|c: char| !c.is_alphabetic()).next().unwrap_or_default();
        let kind = self.kind.or(first_word.parse().ok()).unwrap_or(Kind::Change);
        let criteria = cx.input.free_texts("criterion", &self.criterion)?;
        let contract = self.contract.as_ref().map(|id| binding(cx, id)).transpose()?;
        let terms = Terms { request: request.clone(), kind, criteria, baseline: cx.baseline()?, contract };
        let (id, alike) = (new_id('w'), RefCell::new((None, Vec::new())));
        let enter = |view: &View<'_>, _: &Stamp| {
            let same = view.named(&request_key(&request))?;
            let existing = same.as_ref().filter(|_| !self.new).map(|work| work.id.clone());
            alike.replace((same, view.list(RecordKind::Work, COMPARED)?));
            let entered = Event::of_work(&id, Change::Entered(terms.clone()));
            Ok(existing.map_or(Decision { record: id.clone(), events: vec![entered] }, |record| Decision {
                record,
                events: Vec::new(),
            }))
        };
        cx.write(&(self, &request), enter, |record, events| {
            let (work, created, (same, others)) = (found(record, &id)?, !events.is_empty(), alike.borrow().clone());
            let mut candidates = candidates(&request, &[], same, others);
            candidates.retain(|(other, _)| !(created && other.id == work.id));
            candidates.truncate(SHOWN);
            if terms.contract.is_some()
                && work.contract.as_ref().map(|it| &it.id) != terms.contract.as_ref().map(|it| &it.id)
            {
                cx.gaps.add("the work that exists is not bound to that contract");
            }
            work.contract.iter().for_each(|_| cx.sheet.suggest(step("context", &work.id).why("what binds it")));
            if !created {
                cx.sheet.suggest(status_of(RecordKind::Work, &work.id).why("to go on with it"));
                cx.sheet.suggest(Step::again().flag("new").why("to enter it again"));
            }
            let candidates = cx.sheet.page_of(
                Step::new("work").arg("op", "status"),
                "candidates",
                candidates,
                SHOWN,
                Candidate::wire,
            )?;
            cx.sheet.reply(&Report::new(
                cx.sheet,
                &work,
                Entered { created, baseline: Baseline::of(&work), candidates },
            ))
        })
    }
}

fn binding(cx: &Context, id: &str) -> Result<Binding> {
    let contract = contract::read(cx, id)?;
    let Some(successor) = &contract.superseded_by else { return Ok(contract.binding()) };
    let error = Error::new(
        Code::IllegalStep,
        format!("contract {} is superseded", contract.id),
        "bind the work to its successor",
    );
    Err(error.with_step(Step::again().option("contract", successor)))
}

impl Candidate {
    fn wire((work, why): (Summary, String)) -> Result<Candidate> {
        Ok(Candidate { work: work.into(), why })
    }
}

impl std::fmt::Display for Candidate {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{}: {}", self.work, self.why)
    }
}

impl Answer for Reconciled {
    fn write(&self, out: &mut Text) {
        out.line(self.state);
        self.candidates.iter().for_each(|candidate| out.line(candidate));
    }

    fn windows(&self) -> Vec<&Window> {
        vec![&self.candidates.window]
    }
}

impl Answer for Entered {
    fn write(&self, out: &mut Text) {
        if !self.created {
            out.line("this request is work already, so nothing was stored");
        }
        out.line(&self.baseline);
        out.section("candidates", &self.candidates);
    }

    fn windows(&self) -> Vec<&Window> {
        vec![&self.candidates.window]
    }
}
