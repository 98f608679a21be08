//! `work context`: what a worker needs, within a budget. What binds is never dropped to fit.

use std::cell::Cell;
use std::collections::BTreeSet;

use lodemap_analysis::clip;
use lodemap_answer::contract::write_clauses;
use lodemap_answer::notes::{shortened, write_notes};
use lodemap_answer::{Answer, Code, Error, Page, Reply, Rest, Result, Sheet, Step, Text, Window};
use lodemap_briefs::{refused, step};
use lodemap_ledger::contract::{Binding, Contract};
use lodemap_ledger::work::{Action, Refusal, Work};
use lodemap_records::contracts::{InTurn, Provision, in_turn};
use lodemap_records::notes::Served;
use lodemap_records::notes::recall::for_task;
use lodemap_records::work::effects::EffectSummary;
use lodemap_records::{Checkout, Near};
use serde::{Serialize, Serializer};

use super::record::{governing, read, with_changes};
use crate::input::{few, record_id};
use crate::{Context, contract};

const NOTES: usize = 3;
/// How much of an unknown handle a refusal repeats.
const MAX_HANDLE_CHARS: usize = 40;

#[derive(Debug, clap::Args, serde::Deserialize)]
pub struct Compile {
    /// The work, or a contract
    id: String,
    /// Only the clauses with these handles
    #[arg(long, value_name = "HANDLE", num_args = 1.., hide_short_help = true)]
    clause: Vec<String>,
}

#[derive(Serialize)]
struct Compiled {
    id: String,
    state: String,
    #[serde(flatten)]
    charge: Option<Charge>,
    contract: Option<Binding>,
    #[serde(flatten)]
    clauses: Clauses,
    notes: Page<Served>,
}

/// The work's own words, all whole.
#[derive(Serialize)]
struct Charge {
    effects: Vec<EffectSummary>,
    request: String,
    criteria: Vec<String>,
    scope: Vec<String>,
    /// Those of the plan that are not finished.
    steps: Vec<String>,
    checkpoint: Option<String>,
}

/// It serialises as the `clauses` that are shown, in the document's order, and the handles of those `left_out`.
struct Clauses {
    all: Vec<InTurn>,
    /// The last turn that is shown.
    turn: Cell<usize>,
    /// How many of those left out are named.
    handles: Cell<usize>,
}

impl Compile {
    pub(super) fn run(&self, cx: &Context) -> Result<Reply> {
        let Context { sheet, ledger, gaps, .. } = *cx;
        let id = record_id(&self.id)?;
        let checkout = cx.checkout()?;
        let wants_all = self.clause.is_empty();

        let work = if id.starts_with("c-") { None } else { Some(read(ledger, &id)?) };
        if wants_all
            && let Some(work) = &work
            && let Some(drift) = work.drift()
        {
            return Err(with_changes(ledger, gaps, work, refused(work, Refusal::BaselineDrift(drift))));
        }
        let contract = match &work {
            Some(work) => governing(ledger, gaps, work)?,
            None => Some(contract::read(ledger, &id)?),
        };
        let summary = work.as_ref().map(Work::summary).or(contract.as_ref().map(Contract::summary));
        let clauses = contract.iter().flat_map(|contract| Provision::all(&checkout, contract)).collect();

        // Clauses that are asked for by their handles come without the work's own words and notes.
        let work = work.as_ref().filter(|_| wants_all);
        let scope = work.map(|work| work.summary().scope).unwrap_or_default();
        let near = Near::of_targets(&checkout, &scope)?;
        let words = work.map(words_of).unwrap_or_default();
        let notes = if work.is_some() { for_task(ledger, &near, &words)? } else { Vec::new() };

        let more_notes = Rest::Among(Step::new("memory").arg("op", "recall"));
        let compiled = Compiled {
            id,
            state: summary.map(|summary| summary.state).unwrap_or_default(),
            charge: work.map(|work| Charge::new(&checkout, work)),
            contract: contract.as_ref().map(Contract::binding),
            clauses: Clauses::new(if wants_all { in_turn(clauses, &near, &words) } else { self.chosen(clauses)? }),
            notes: sheet.preview("notes", notes, NOTES, more_notes, |note| Ok(shortened(sheet, note)))?,
        };
        compiled.pack(sheet)?;
        sheet.reply(&compiled)
    }

    fn chosen(&self, all: Vec<Provision>) -> Result<Vec<InTurn>> {
        let handles: BTreeSet<_> =
            few("clause", &self.clause)?.iter().map(|typed| typed.trim().to_lowercase()).collect();
        if let Some(unknown) = handles.iter().find(|handle| all.iter().all(|clause| clause.handle != **handle)) {
            let cause = format!("the generation in force has no clause `{}`", clip(unknown, MAX_HANDLE_CHARS));
            let error = Error::new(Code::UnknownContract, cause, "take a handle from");
            return Err(error.with_step(step("context", &self.id)));
        }
        Ok(all.into_iter().filter(|clause| handles.contains(&clause.handle)).map(InTurn::required).collect())
    }
}

/// The criteria and the request, a line each.
fn words_of(work: &Work) -> String {
    let texts: Vec<&str> = work.criteria.iter().chain([&work.terms.request]).map(String::as_str).collect();
    texts.join("\n")
}

/// The refusal of a budget that cannot hold what binds.
pub(super) fn too_large(sheet: &Sheet, needed: usize) -> Error {
    let cause = format!("what may not be left out takes {needed} bytes, and the budget is {}", sheet.budget());
    Error::new(Code::LargerContext, cause, "split the work or its contract, or give it to a model with more room")
        .with_step(Step::again().option("budget", needed))
}

impl Compiled {
    /// Room goes to what binds, then to the handles of the rest, to the notes, and to the rest itself.
    fn pack(&self, sheet: &Sheet) -> Result<()> {
        let whole = sheet.measure(self);
        if whole <= sheet.budget() {
            return Ok(());
        }
        sheet.suggest(step("context", &self.id).option("clause", "HANDLE"));

        let Clauses { turn, handles, .. } = &self.clauses;
        let notes = &self.notes.window;
        let optional = turn.get();
        let claims = [(handles, optional), (&notes.shown, notes.held), (turn, optional)];
        for (shown, _) in claims {
            shown.set(0);
        }
        let least = sheet.measure(self);
        if least > sheet.budget() {
            return Err(too_large(sheet, least.min(whole)));
        }

        for (shown, most) in claims {
            widen(shown, most, || sheet.measure(self) <= sheet.budget());
        }
        Ok(())
    }
}

/// Raises `shown` by bisection, from 0 to `most`, as far as the answer still fits.
fn widen(shown: &Cell<usize>, most: usize, fits: impl Fn() -> bool) {
    let mut fitting = 0;
    let mut too_many = most + 1;
    while fitting + 1 < too_many {
        // All of a list can be shorter than most of it, which has to say what is missing.
        let tried = if too_many > most { most } else { fitting.midpoint(too_many) };
        shown.set(tried);
        if fits() {
            fitting = tried;
        } else {
            too_many = tried;
        }
    }
    shown.set(fitting);
}

impl Charge {
    fn new(checkout: &Checkout<'_>, work: &Work) -> Charge {
        let steps = work.plan.iter().flat_map(|plan| &plan.steps).filter(|(_, is_done)| !is_done);
        let last_progress = work.journal.iter().rfind(|line| line.action == Action::Progress);
        Charge {
            effects: work.unsettled_effects().map(|effect| EffectSummary::new(work, effect)).collect(),
            request: work.terms.request.clone(),
            criteria: work.criteria.clone(),
            scope: work.plan.iter().flat_map(|plan| &plan.scope).map(|target| checkout.shown(target)).collect(),
            steps: steps.map(|(step, _)| step.clone()).collect(),
            checkpoint: last_progress.and_then(|line| line.text.clone()),
        }
    }
}

impl Clauses {
    fn new(all: Vec<InTurn>) -> Clauses {
        let optional = all.iter().filter(|queued| queued.turn > 0).count();
        Clauses { all, turn: Cell::new(optional), handles: Cell::new(optional) }
    }

    fn shown(&self) -> impl Iterator<Item = &Provision> {
        self.all.iter().filter(|queued| queued.turn <= self.turn.get()).map(|queued| &queued.clause)
    }

    /// The handles that are named, the most wanted first, and how many are left out in all.
    fn left_out(&self) -> (Vec<&str>, usize) {
        let mut rest: Vec<_> = self.all.iter().filter(|queued| queued.turn > self.turn.get()).collect();
        rest.sort_by_key(|queued| queued.turn);
        let named = rest.iter().take(self.handles.get()).map(|queued| queued.clause.handle.as_str());
        (named.collect(), rest.len())
    }
}

impl Serialize for Clauses {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        #[derive(Serialize)]
        struct Wire<'a> {
            clauses: Vec<&'a Provision>,
            left_out: Vec<&'a str>,
            left_out_count: usize,
        }
        let (left_out, left_out_count) = self.left_out();
        Wire { clauses: self.shown().collect(), left_out, left_out_count }.serialize(serializer)
    }
}

impl Answer for Compiled {
    fn write(&self, out: &mut Text) {
        if let Some(Charge { effects, request, criteria, scope, steps, checkpoint }) = &self.charge {
            for effect in effects {
                out.line(effect);
            }
            out.heading(format_args!("work {} {}:", self.id, self.state));
            out.quote(request);
            write_list(out, "criteria", criteria);
            write_list(out, "steps left", steps);
            write_list(out, "last checkpoint", checkpoint.as_slice());
            out.section("scope", scope);
        }
        if let Some(Binding { generation, .. }) = &self.contract {
            write_clauses(out, &format!("clauses of generation {generation} (c0 and c1 bind)"), self.clauses.shown());
        }
        if let (handles, count @ 1..) = self.clauses.left_out() {
            let more = if handles.len() < count { " …" } else { "" };
            out.heading(format_args!("left out, none binding ({count}): {}{more}", handles.join(" ")));
        }
        write_notes(out, "notes", &self.notes);
    }

    fn windows(&self) -> Vec<&Window> {
        vec![&self.notes.window]
    }
}

/// Quotes texts under a title, or adds nothing if there are none.
pub(super) fn write_list(out: &mut Text, title: &str, texts: &[String]) {
    if !texts.is_empty() {
        out.heading(format_args!("{title}:"));
    }
    for text in texts {
        out.quote(&format!("- {text}"));
    }
}
