//! `audit start`: the terms of an audit, and its first frontier.

use std::cmp::Reverse;

use lodemap_analysis::change::Change;
use lodemap_answer::audit::{Dealer, Report};
use lodemap_answer::{Code, Error, Reply, Result};
use lodemap_ledger::Stamp;
use lodemap_ledger::audit::{Audit, Follow, Item, Kind, Session, Terms};
use lodemap_records::audit::{Survey, asks_what_code_does};
use lodemap_records::{Checkout, new_id};
use lodemap_relevance::{Task, Verdict, rank};
use lodemap_selectors::bearing::Reader;
use lodemap_store::View;

use super::{decision, found, read};
use crate::choice::one_of;
use crate::constraint::Ruled;
use crate::{Context, activity};

const MAX_OBJECTS: u32 = 10_000;
const DEFAULT_OBJECTS: u32 = 200;
const DEFAULT_DEPTH: u32 = 3;

#[derive(Debug, clap::Args, serde::Deserialize)]
pub struct Start {
    /// Symbols, files or folders to inspect (none: the uncommitted diff)
    target: Vec<String>,
    /// Inspect the matches of this selector, as in find, by the lines that bear on the goal
    #[arg(long = "where", value_name = "SELECTOR", conflicts_with_all = ["target", "from"])]
    selector: Option<String>,
    /// What to find out. Alone, and with no diff, it finds where to start
    #[arg(long, value_name = "TEXT")]
    goal: Option<String>,
    /// What to inspect first [default: general]
    #[arg(long, ignore_case = true, hide_short_help = true, value_parser = one_of::<Kind>(Kind::WORDS))]
    kind: Option<Kind>,
    /// Most steps from the scope [default: 3]
    #[arg(long, value_name = "N", hide_short_help = true)]
    depth: Option<u32>,
    /// Most symbols to inspect [default: 200, beside a selector's matches]
    #[arg(long, value_name = "N", hide_short_help = true, within = 1..=MAX_OBJECTS)]
    max_objects: Option<u32>,
    /// Which neighbours an expansion adds [default: callers]
    #[arg(long, ignore_case = true, hide_short_help = true, value_parser = one_of::<Follow>(Follow::WORDS))]
    follow: Option<Follow>,
    /// What may be edited; without it, the audit is read-only
    #[arg(long, value_name = "TARGET", num_args = 1.., hide_short_help = true)]
    repair: Vec<String>,
    /// Start from what an earlier audit left, or what no longer holds of it, on its terms
    #[arg(long, value_name = "ID", hide_short_help = true)]
    from: Option<String>,
}

impl Start {
    pub(super) fn run(&self, cx: &Context) -> Result<Reply> {
        let checkout = &cx.checkout()?;
        let earlier = self.from.as_ref().map(|id| read(cx.ledger, id)).transpose()?;
        let mut terms = self.terms(cx, earlier.as_ref())?;
        let survey = Survey::new(checkout, &terms);
        let Some(typed) = &self.selector else {
            // A retry finds its first answer even if the diff or a target has gone since.
            let items = self.items(cx, &survey, earlier.as_ref());
            let is_empty = |error: &Error| matches!(error.code, Code::NothingToAudit | Code::DiffUnavailable);
            let goal = terms.goal.clone().filter(|_| self.target.is_empty() && earlier.is_none());
            let Some(goal) = goal.filter(|_| items.as_ref().is_err_and(is_empty)) else {
                return self.store(cx, checkout, terms, items, None);
            };
            terms.scope = vec!["what is likely for the goal".into()];
            terms.follow =
                self.follow.unwrap_or(if asks_what_code_does(&goal) { Follow::Callees } else { Follow::Callers });
            let dealer = Dealer { sheet: cx.sheet, checkout, reader: None };
            return self.store(cx, checkout, terms, likely_items(cx, &survey, &goal), Some(dealer));
        };

        cx.selecting(typed, |scene, selection| {
            let reader = &Reader::new(scene, &selection, terms.goal.as_deref().unwrap_or_default());
            let items = survey.items_matching(reader)?;
            let selector = selection.selector;
            terms.scope = vec![selector.to_string()];
            terms.selector = Some(selector.to_string());
            terms.max_objects = self.max_objects.unwrap_or((DEFAULT_OBJECTS + items.len() as u32).min(MAX_OBJECTS));
            // What code lacks, its callees may have.
            terms.follow =
                self.follow.unwrap_or(if selector.asks_for_absence() { Follow::Callees } else { Follow::Callers });
            let items = Some(items).filter(|items| !items.is_empty()).ok_or_else(|| cx.no_match(Code::NothingToAudit));
            self.store(cx, checkout, terms, items, Some(Dealer { sheet: cx.sheet, checkout, reader: Some(reader) }))
        })
    }

    /// With a dealer, the answer is the first items in place of the report, since the caller has not chosen them.
    fn store(
        &self,
        cx: &Context,
        checkout: &Checkout,
        terms: Terms,
        items: Result<Vec<Item>>,
        dealer: Option<Dealer>,
    ) -> Result<Reply> {
        let id = new_id('a');
        let survey = Survey::new(checkout, &terms);
        let start = |_: &View<'_>, by: &Stamp| {
            let mut session = Session::start(id.clone(), terms.clone(), items.clone()?, &survey, by);
            dealer.map(|dealer| dealer.hand_out(&mut session, &by.actor)).transpose()?;
            Ok(decision(session))
        };
        cx.write(self, start, |record, events| match (found(record, &id)?, dealer) {
            (audit, Some(dealer)) => dealer.handout(&audit, events),
            (audit, None) => cx.sheet.reply(&Report::new(cx.sheet, checkout, &audit, &[])?),
        })
    }

    fn terms(&self, cx: &Context, earlier: Option<&Audit>) -> Result<Terms> {
        let inherited = earlier.map(|audit| &audit.terms);
        let mut scope: Vec<_> = cx.targets(&self.target)?.iter().map(ToString::to_string).collect();
        if let Some(earlier) = earlier {
            scope.push(format!("what does not hold of {}", earlier.id));
        }
        let goal = cx.input.optional_text("goal", self.goal.as_ref())?;

        Ok(Terms {
            goal: goal.or(inherited.and_then(|terms| terms.goal.clone())),
            kind: self.kind.or(inherited.map(|terms| terms.kind)).unwrap_or(Kind::General),
            scope: if scope.is_empty() { vec!["the uncommitted diff".into()] } else { scope },
            depth: self.depth.or(inherited.map(|terms| terms.depth)).unwrap_or(DEFAULT_DEPTH),
            max_objects: self.max_objects.or(inherited.map(|terms| terms.max_objects)).unwrap_or(DEFAULT_OBJECTS),
            follow: self.follow.or(inherited.map(|terms| terms.follow)).unwrap_or(Follow::Callers),
            repair: cx.stored_targets(&self.repair)?,
            from: earlier.map(|audit| audit.id.clone()),
            baseline: cx.baseline()?,
            selector: None,
        })
    }

    /// The scope before what it may have broken, each riskiest first.
    fn items(&self, cx: &Context, survey: &Survey<'_, '_>, earlier: Option<&Audit>) -> Result<Vec<Item>> {
        let snapshot = cx.snapshot()?;
        let mut items = Vec::new();
        for typed in &self.target {
            items.extend(survey.items_in(&cx.target(typed)?)?);
        }
        if let Some(earlier) = earlier {
            items.extend(survey.items_left_by(earlier));
        } else if self.target.is_empty() {
            if cx.tree.repository().is_none() {
                let cause = "there is no git repository, so no diff";
                return Err(Error::new(Code::DiffUnavailable, cause, "name what to audit"));
            }
            items = survey.items_of(&Change::uncommitted(snapshot)?)?;
        }

        if items.is_empty() {
            let cause = if earlier.is_some() {
                "all of that audit still holds"
            } else {
                "there is no uncommitted change to code"
            };
            return Err(Error::new(
                Code::NothingToAudit,
                cause,
                "name the symbols, files or folders to audit, or give a selector or a goal",
            ));
        }
        items.sort_by_key(|item| (item.depth, Reverse(item.risk)));
        Ok(items)
    }
}

/// What `north` finds for a goal.
fn likely_items(cx: &Context, survey: &Survey<'_, '_>, goal: &str) -> Result<Vec<Item>> {
    let recent = activity::whole(cx)?;
    let ranking = rank(cx.map()?, &Task::read(goal), &recent.hints(cx.graph()?, &[]))?;
    let items = survey.items_ranked(&ranking)?;
    if items.is_empty() || ranking.judgement.verdict == Verdict::Abstain {
        let cause = "there is no uncommitted change, and no code fits the goal";
        return Err(Error::new(
            Code::NothingToAudit,
            cause,
            "name the symbols, files or folders to audit, or give a selector",
        ));
    }
    cx.gaps.add("the audit starts from the likeliest code for its goal, and other code may bear on it");
    Ok(items)
}
