//! `rule`: the questions whose answers must not grow. Only a person changes them, so none is offered over MCP.

use lodemap_answer::rules::{self, Stated};
use lodemap_answer::{Code, Error, Reply, Result, Step, Text};
use lodemap_ledger::rule::{Change, Rule, Terms};
use lodemap_ledger::{Change as AnyChange, Event, Record, Stamp};
use lodemap_records::check::{in_force, seen_from};
use lodemap_records::new_id;
use lodemap_selectors::{Error as Failure, Scene, Selector};
use lodemap_store::{Decision, View};

use crate::context::selecting::selector;
use crate::input::record_id;
use crate::person::Consent;
use crate::{Ask, Context};

/// Each is put to both sides of every diff that is checked.
const MAX_RULES: usize = 100;

#[derive(Debug, clap::Subcommand)]
pub enum RuleOp {
    /// Have `impact --check` and the hook fail on each new, certain match of a selector, as a person
    Add(Add),
    /// List the rules, with how much matches each now
    List,
    /// End a rule, as a person
    Remove(Remove),
}

#[derive(Debug, clap::Args)]
pub struct Add {
    /// What no edit may add, in the terms of `find --where`
    selector: String,
    /// Why, which whoever breaks it is told
    #[arg(long, value_name = "WHY")]
    text: String,
    /// Take a name that nothing defines or uses now, as of a bug that must not come back
    #[arg(long)]
    allow_unused: bool,
    #[command(flatten)]
    consent: Consent,
}

#[derive(Debug, clap::Args)]
pub struct Remove {
    /// The rule
    id: String,
    #[command(flatten)]
    consent: Consent,
}

impl RuleOp {
    pub fn run(&self, cx: &Context, terminal: Option<Ask>) -> Result<Reply> {
        match self {
            RuleOp::Add(request) => request.run(cx, terminal),
            RuleOp::Remove(request) => request.run(cx, terminal),
            RuleOp::List => {
                cx.sheet.waive_map_gaps();
                rules::list(cx.sheet, cx.ledger.read(in_force)?, |rule| matches_of(cx, rule))
            }
        }
    }
}

impl Add {
    fn run(&self, cx: &Context, terminal: Option<Ask>) -> Result<Reply> {
        cx.needs_asking("rule add", terminal)?;
        let typed = selector(&self.selector)?;
        let text = cx.input.free_text("text", &self.text)?;
        let checkout = cx.checkout()?;
        let scene = checkout.scene([])?;
        let selector = typed.pinned(&scene)?;
        let matches = self.tried(cx, &scene, &selector)?;
        let (scope, defined) = (cx.tree.prefix().to_owned(), selector.defined_names(&scene)?);
        let terms = Terms { selector: selector.to_string(), text, scope, defined };
        let question = |out: &mut Text| {
            out.quote(&terms.text);
            out.line(format_args!("Fail each edit that adds to the {matches} that match {selector}?"));
            Ok(())
        };

        let id = new_id('r');
        let add = |view: &View<'_>, _: &Stamp| {
            let rules = in_force(view)?;
            if let Some(same) = rules.iter().find(|rule| rule.terms == terms) {
                return Ok(Decision { record: same.id.clone(), events: Vec::new() });
            }
            if rules.len() >= MAX_RULES {
                let error =
                    Error::new(Code::InputTooLong, format!("there are {MAX_RULES} rules"), "join some, or remove one");
                return Err(error.with_step(Step::new("rule").arg("op", "list")));
            }
            Ok(decision(&id, Some(Change::Added(terms.clone()))))
        };
        self.consent.given(cx, "rule add", terminal, question, |cx| {
            cx.write(&terms, add, |record, _| {
                cx.sheet.reply(&Stated::new(cx.sheet, found(record, &id)?, Some(matches)))
            })
        })
    }

    /// How many symbols match now.
    fn tried(&self, cx: &Context, scene: &Scene, selector: &Selector) -> Result<usize> {
        if selector.asks_for_changes() {
            let mend = "leave it out: a rule fails only on what a diff adds";
            return Err(Error::new(Code::InvalidSelector, "`is:changed` has no meaning in a rule", mend));
        }
        let selection = selector.select_leniently(scene)?;
        selection.gaps.iter().for_each(|gap| cx.gaps.add(gap));
        let Some(unknown) = selection.unknown.iter().find(|name| name.is_negated || !self.allow_unused).cloned() else {
            return Ok(selection.matches.len());
        };
        if unknown.is_negated {
            return Err(Failure::Unknown(unknown).into());
        }
        let error = Error::new(Code::UnknownName, unknown.cause, "correct it or, if it is to stay unused");
        Err(error.with_candidates(unknown.nearest).with_step(Step::again().flag("allow-unused")))
    }
}

impl Remove {
    fn run(&self, cx: &Context, terminal: Option<Ask>) -> Result<Reply> {
        let id = record_id(&self.id)?;
        let question = |out: &mut Text| {
            let Terms { selector, text, .. } = found(cx.ledger.read(|view| view.record(&id))?, &id)?.terms;
            out.quote(&text);
            out.line(format_args!("Remove the rule {selector}?"));
            Ok(())
        };
        let remove = |view: &View<'_>, _: &Stamp| {
            let is_active = found(view.record(&id)?, &id)?.removed.is_none();
            Ok(decision(&id, is_active.then_some(Change::Removed {})))
        };
        self.consent.given(cx, "rule remove", terminal, question, |cx| {
            cx.write(&("rule remove", &id), remove, |record, _| {
                cx.sheet.reply(&Stated::new(cx.sheet, found(record, &id)?, None))
            })
        })
    }
}

/// `None`, with a gap, if this checkout cannot say.
fn matches_of(cx: &Context, rule: &Rule) -> Result<Option<usize>> {
    let checkout = cx.checkout()?;
    let Ok(scene) = checkout.scene([]) else { return Ok(None) };
    let Some(rule) = seen_from(rule, cx.tree) else { return Ok(None) };
    let counted = rule.selector().and_then(|selector| {
        let selection = selector.select_leniently(&scene)?;
        rule.gaps_of(&selection).into_iter().for_each(|gap| cx.gaps.add(gap));
        Ok(selection.matches.len())
    });
    match counted {
        Ok(count) => Ok(Some(count)),
        Err(error @ Failure::Analysis(_)) => Err(error.into()),
        Err(error) => {
            cx.gaps.add(format!("rule {}: {error}", rule.id));
            Ok(None)
        }
    }
}

fn decision(id: &str, change: Option<Change>) -> Decision {
    let event = |change| Event { record: id.into(), change: AnyChange::Rule(change) };
    Decision { record: id.into(), events: Vec::from_iter(change.map(event)) }
}

fn found(record: Option<Record>, id: &str) -> Result<Rule> {
    match record {
        Some(Record::Rule(rule)) => Ok(*rule),
        Some(Record::Erased(tombstone)) => Err(tombstone.into()),
        _ => {
            let error = Error::new(Code::UnknownRule, format!("this workspace has no rule `{id}`"), "list the rules");
            Err(error.with_step(Step::new("rule").arg("op", "list")))
        }
    }
}
