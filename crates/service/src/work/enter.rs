//! `work enter`: making a request work, unless it is that already.

use std::cell::RefCell;

use lodemap_answer::{Answer, Code, Error, Page, Reply, Result, Sheet, Step, Text, Window, status_of};
use lodemap_briefs::{Baseline, Playbooks, Report, step};
use lodemap_ledger::contract::Binding;
use lodemap_ledger::work::{Change, Kind, Terms, Work};
use lodemap_ledger::{Event, RecordKind, Stamp};
use lodemap_records::work::alike::{Alike, Neighbours};
use lodemap_records::work::playbooks::{Playbook, Precedents};
use lodemap_records::{Access, new_id};
use lodemap_store::{Decision, View};
use serde::Serialize;

use super::reconcile::{Candidate, SHOWN};
use super::record::found;
use crate::choice::one_of;
use crate::{Context, contract};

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
struct Entered {
    created: bool,
    baseline: Baseline,
    #[serde(flatten)]
    playbooks: Playbooks,
    candidates: Page<Candidate>,
}

impl Enter {
    pub(super) fn run(&self, cx: &Context) -> Result<Reply> {
        let request = cx.input.free_text("request", &self.request)?;
        let kind = self.kind.unwrap_or_else(|| kind_of(&request));
        let criteria = cx.input.free_texts("criterion", &self.criterion)?;
        let contract = self.contract.as_ref().map(|id| binding(cx.ledger, id)).transpose()?;
        let terms = Terms { request: request.clone(), kind, criteria, baseline: cx.baseline()?, contract };

        let precedents = Precedents::read(cx.ledger, &request)?;
        let checkout = (!precedents.is_empty()).then(|| cx.checkout()).transpose()?;

        let id = new_id('w');
        let seen = RefCell::new(Neighbours::default());
        let enter = |view: &View<'_>, _: &Stamp| {
            let neighbours = Neighbours::read(view, &request)?;
            let decision = match &neighbours.same {
                Some(same) if !self.new => Decision { record: same.id.clone(), events: Vec::new() },
                _ => Decision { record: id.clone(), events: vec![Event::of_work(&id, Change::Entered(terms.clone()))] },
            };
            seen.replace(neighbours);
            Ok(decision)
        };
        cx.write(&(self, &request), enter, |record, events| {
            let work = found(record, &id)?;
            let alike = seen.borrow().clone().alike(&request, &[]);
            let playbooks = checkout.iter().flat_map(|checkout| precedents.playbooks(checkout));
            let playbooks = playbooks.filter(|_| work.state.is_open()).collect();
            Entered::reply(cx.sheet, &terms, &work, !events.is_empty(), alike, playbooks)
        })
    }
}

/// The kind that a request's first word names.
fn kind_of(request: &str) -> Kind {
    let first_word = request.split(|c: char| !c.is_alphabetic()).next().unwrap_or_default();
    first_word.parse().unwrap_or(Kind::Change)
}

fn binding(ledger: &Access<'_>, id: &str) -> Result<Binding> {
    let contract = contract::read(ledger, id)?;
    let Some(successor) = &contract.superseded_by else { return Ok(contract.binding()) };
    let cause = format!("contract {} is superseded", contract.id);
    let error = Error::new(Code::IllegalStep, cause, "bind the work to its successor");
    Err(error.with_step(Step::again().option("contract", successor)))
}

impl Entered {
    /// `work` has other terms than those `asked` for if it existed already.
    fn reply(
        sheet: &Sheet,
        asked: &Terms,
        work: &Work,
        created: bool,
        mut alike: Vec<Alike>,
        playbooks: Vec<Playbook>,
    ) -> Result<Reply> {
        alike.retain(|other| !(created && other.work.id == work.id));
        alike.truncate(SHOWN);

        if let Some(wanted) = &asked.contract
            && work.contract.as_ref().is_none_or(|bound| bound.id != wanted.id)
        {
            sheet.gaps.add("the work that exists is not bound to that contract");
        }
        if work.contract.is_some() {
            sheet.suggest(step("context", &work.id).why("what binds it"));
        }
        if !created {
            sheet.suggest(status_of(RecordKind::Work, &work.id).why("to go on with it"));
            sheet.suggest(Step::again().flag("new").why("to enter it again"));
        }

        let all_work = Step::new("work").arg("op", "status");
        let candidates = sheet.page_of(all_work, "candidates", alike, SHOWN, Candidate::wire)?;
        let playbooks = Playbooks::new(sheet, playbooks)?;
        sheet.reply(&Report::new(sheet, work, Entered { created, baseline: Baseline::of(work), playbooks, candidates }))
    }
}

impl Answer for Entered {
    fn write(&self, out: &mut Text) {
        if !self.created {
            out.line("this request is work already, so nothing was stored");
        }
        out.line(&self.baseline);
        self.playbooks.write(out);
        let others = self.candidates.iter().filter(|candidate| !self.playbooks.has(&candidate.work.id));
        out.section("candidates", &others.collect::<Vec<_>>());
    }

    fn windows(&self) -> Vec<&Window> {
        self.playbooks.windows().into_iter().chain([&self.candidates.window]).collect()
    }
}
