//! `audit start`: the terms of an audit, and its first frontier.

use std::cmp::Reverse;

use lodemap_analysis::change::Change;
use lodemap_answer::audit::Report;
use lodemap_answer::{Code, Error, Reply, Result};
use lodemap_ledger::Stamp;
use lodemap_ledger::audit::{Audit, Follow, Item, Kind, Session, Terms};
use lodemap_records::audit::Survey;
use lodemap_records::new_id;
use lodemap_store::View;

use super::{decision, found, read};
use crate::Context;
use crate::choice::one_of;
use crate::rule::Ruled;

const MAX_OBJECTS: u32 = 10_000;
const DEFAULT_OBJECTS: u32 = 200;
const DEFAULT_DEPTH: u32 = 3;

#[derive(Debug, clap::Args, serde::Deserialize)]
pub struct Start {
    /// Symbols, files or folders to inspect (none: the uncommitted diff)
    target: Vec<String>,
    /// What to find out
    #[arg(long, value_name = "TEXT")]
    goal: Option<String>,
    /// What to inspect first [default: general]
    #[arg(long, ignore_case = true, hide_short_help = true, value_parser = one_of::<Kind>(Kind::WORDS))]
    kind: Option<Kind>,
    /// Most steps from the scope [default: 3]
    #[arg(long, value_name = "N", hide_short_help = true)]
    depth: Option<u32>,
    /// Most symbols to inspect [default: 200]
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
        let sheet = cx.sheet;
        let id = new_id('a');
        let checkout = &cx.checkout()?;
        let earlier = self.from.as_ref().map(|id| read(cx.ledger, id)).transpose()?;
        let terms = self.terms(cx, earlier.as_ref())?;
        let survey = Survey::new(checkout, &terms);
        // A retry finds its first answer even if the diff or a target has gone since.
        let items = self.items(cx, &survey, earlier.as_ref());

        let start = |_: &View<'_>, by: &Stamp| {
            Ok(decision(Session::start(id.clone(), terms.clone(), items.clone()?, &survey, by)))
        };
        cx.write(self, start, |record, _| sheet.reply(&Report::new(sheet, checkout, &found(record, &id)?, &[])?))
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
            return Err(Error::new(Code::NothingToAudit, cause, "name the symbols, files or folders to audit"));
        }
        items.sort_by_key(|item| (item.depth, Reverse(item.risk)));
        Ok(items)
    }
}
