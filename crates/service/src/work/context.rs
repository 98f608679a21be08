//! `work context`: what a worker needs, within a budget. What binds is never dropped to fit.

use std::cell::Cell;
use std::collections::BTreeSet;

use lodemap_analysis::clip;
use lodemap_answer::contract::write_clauses;
use lodemap_answer::notes::{shortened, write_notes};
use lodemap_answer::work::{refused, step};
use lodemap_answer::{Answer, Code, Error, Page, Reply, Rest, Result, Sheet, Step, Text, Window};
use lodemap_ledger::contract::{Binding, Contract};
use lodemap_ledger::memory::terms;
use lodemap_ledger::work::{Action, Refusal, Work};
use lodemap_records::contracts::Provision;
use lodemap_records::notes::Served;
use lodemap_records::notes::recall::for_task;
use lodemap_records::work::effects::EffectSummary;
use lodemap_records::{Checkout, Near};
use serde::{Serialize, Serializer};

use super::{governing, read};
use crate::input::{few, record_id};
use crate::{Context, contract};

const NOTES: usize = 3;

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
    /// Each that may be left out with its turn, from 1, and the others with 0.
    all: Vec<(Provision, usize)>,
    /// The last turn that is shown.
    turn: Cell<usize>,
    /// How many of those left out are named.
    handles: Cell<usize>,
}

impl Compile {
    pub(super) fn run(&self, cx: &Context) -> Result<Reply> {
        let (id, checkout) = (record_id(&self.id)?, cx.checkout()?);
        let work = (!id.starts_with("c-")).then(|| read(cx, &id)).transpose()?;
        if let Some((work, drift)) =
            work.as_ref().filter(|_| self.clause.is_empty()).and_then(|it| Some((it, it.drift()?)))
        {
            return Err(super::with_changes(cx, work, refused(work, Refusal::BaselineDrift(drift))));
        }
        let contract = work.as_ref().map_or_else(|| contract::read(cx, &id).map(Some), |work| governing(cx, work))?;
        let state = work.as_ref().map(Work::summary).or(contract.as_ref().map(Contract::summary)).map(|it| it.state);
        let all = contract.iter().flat_map(|contract| Provision::all(&checkout, contract)).collect();
        let work = work.filter(|_| self.clause.is_empty());
        let near = Near::of_targets(&checkout, &work.as_ref().map(|work| work.summary().scope).unwrap_or_default())?;
        let words = work.iter().flat_map(|work| work.criteria.iter().chain([&work.terms.request]));
        let words = words.cloned().collect::<Vec<_>>().join("\n");
        let notes = if work.is_some() { for_task(cx.ledger, &near, &words)? } else { Vec::new() };
        let compiled = Compiled {
            state: state.unwrap_or_default(),
            charge: work.as_ref().map(|work| Charge::new(&checkout, work)),
            contract: contract.as_ref().map(Contract::binding),
            clauses: Clauses::new(if self.clause.is_empty() { in_turn(all, &near, &words) } else { self.chosen(all)? }),
            notes: cx.sheet.preview(
                "notes",
                notes,
                NOTES,
                Rest::Among(Step::new("memory").arg("op", "recall")),
                |it| Ok(shortened(cx.sheet, it)),
            )?,
            id,
        };
        compiled.pack(cx)?;
        cx.sheet.reply(&compiled)
    }

    fn chosen(&self, all: Vec<Provision>) -> Result<Vec<(Provision, usize)>> {
        let handles: BTreeSet<_> = few("clause", &self.clause)?.iter().map(|it| it.trim().to_lowercase()).collect();
        if let Some(unknown) = handles.iter().find(|handle| all.iter().all(|clause| clause.handle != **handle)) {
            let cause = format!("the generation in force has no clause `{}`", clip(unknown, 40));
            return Err(
                Error::new(Code::UnknownContract, cause, "take a handle from").with_step(step("context", &self.id))
            );
        }
        Ok(all.into_iter().filter(|clause| handles.contains(&clause.handle)).map(|clause| (clause, 0)).collect())
    }
}

/// Recommendations come before background, and within each what is closest to the work's code and words.
fn in_turn(all: Vec<Provision>, near: &Near<'_, '_>, words: &str) -> Vec<(Provision, usize)> {
    let wanted = terms(words);
    let relevance = |clause: &Provision| {
        let shared = terms(&format!("{} {}", clause.heading, clause.text)).intersection(&wanted).count();
        near.of_symbols(clause.symbols.iter().copied()) + shared as f32 / wanted.len().max(1) as f32
    };
    let optional = all.iter().enumerate().filter(|(_, clause)| !clause.criticality.binds());
    let mut order: Vec<_> = optional.map(|(place, clause)| (clause.criticality, relevance(clause), place)).collect();
    order.sort_by(|a, b| a.0.cmp(&b.0).then(b.1.total_cmp(&a.1)));
    let mut turns = vec![0; all.len()];
    (1..).zip(order).for_each(|(turn, (_, _, place))| turns[place] = turn);
    all.into_iter().zip(turns).collect()
}

/// The refusal of a budget that cannot hold what binds.
pub(super) fn too_large(sheet: &Sheet, needed: usize) -> Error {
    let cause = format!("what may not be left out takes {needed} bytes, and the budget is {}", sheet.budget());
    Error::new(Code::LargerContext, cause, "split the work or its contract, or give it to a model with more room")
        .with_step(Step::again().option("budget", needed))
}

impl Compiled {
    /// Room goes to what binds, then to the handles of the rest, to the notes, and to the rest itself.
    fn pack(&self, cx: &Context) -> Result<()> {
        let (Clauses { turn, handles, .. }, notes) = (&self.clauses, &self.notes.window);
        let (optional, whole) = (turn.get(), cx.sheet.measure(self));
        if whole <= cx.sheet.budget() {
            return Ok(());
        }
        cx.sheet.suggest(step("context", &self.id).option("clause", "HANDLE"));
        let claims = [(handles, optional), (&notes.shown, notes.held), (turn, optional)];
        claims.iter().for_each(|(shown, _)| shown.set(0));
        if cx.sheet.measure(self) > cx.sheet.budget() {
            return Err(too_large(cx.sheet, cx.sheet.measure(self).min(whole)));
        }
        for (shown, most) in claims {
            let (mut fits, mut over) = (0, most + 1);
            while fits + 1 < over {
                // All of a list can be shorter than most of it, which has to say what is missing.
                shown.set(if over > most { most } else { fits.midpoint(over) });
                *if cx.sheet.measure(self) <= cx.sheet.budget() { &mut fits } else { &mut over } = shown.get();
            }
            shown.set(fits);
        }
        Ok(())
    }
}

impl Charge {
    fn new(checkout: &Checkout<'_>, work: &Work) -> Charge {
        let steps = work.plan.iter().flat_map(|plan| &plan.steps).filter(|(_, is_done)| !is_done);
        Charge {
            effects: work.unsettled_effects().map(|effect| EffectSummary::new(work, effect)).collect(),
            request: work.terms.request.clone(),
            criteria: work.criteria.clone(),
            scope: work.plan.iter().flat_map(|plan| &plan.scope).map(|target| checkout.shown(target)).collect(),
            steps: steps.map(|(step, _)| step.clone()).collect(),
            checkpoint: work
                .journal
                .iter()
                .rfind(|line| line.action == Action::Progress)
                .and_then(|it| it.text.clone()),
        }
    }
}

impl Clauses {
    fn new(all: Vec<(Provision, usize)>) -> Clauses {
        let optional = all.iter().filter(|(_, turn)| *turn > 0).count();
        Clauses { all, turn: Cell::new(optional), handles: Cell::new(optional) }
    }

    fn shown(&self) -> impl Iterator<Item = &Provision> {
        self.all.iter().filter(|(_, turn)| *turn <= self.turn.get()).map(|(clause, _)| clause)
    }

    /// The handles that are named, the most wanted first, and how many are left out in all.
    fn left_out(&self) -> (Vec<&str>, usize) {
        let mut rest: Vec<_> = self.all.iter().filter(|(_, turn)| *turn > self.turn.get()).collect();
        rest.sort_by_key(|(_, turn)| turn);
        (rest.iter().take(self.handles.get()).map(|(clause, _)| clause.handle.as_str()).collect(), rest.len())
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
            effects.iter().for_each(|effect| out.line(effect));
            out.heading(format_args!("work {} {}:", self.id, self.state));
            out.quote(request);
            for (title, texts) in
                [("criteria", &criteria[..]), ("steps left", steps), ("last checkpoint", checkpoint.as_slice())]
            {
                texts.first().into_iter().for_each(|_| out.heading(format_args!("{title}:")));
                texts.iter().for_each(|text| out.quote(&format!("- {text}")));
            }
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
