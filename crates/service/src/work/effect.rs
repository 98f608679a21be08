//! `work effect`: the record of something done outside the repository. lodemap sends nothing itself.

use lodemap_answer::{Answer, Code, Error, Reply, Result, Sheet, Text, status_of};
use lodemap_briefs::effect::suggest;
use lodemap_briefs::refused;
use lodemap_ledger::work::effect::{Advance, Effect, Intent, Outcome, Step as Move};
use lodemap_ledger::work::{Change, Refusal, Work};
use lodemap_ledger::{Key, RecordKind, Stamp, screened_key};
use lodemap_records::settings::MAX_NAME_BYTES;
use lodemap_records::work::effects::{EffectSummary, allowed};
use lodemap_records::{Access, headline};
use lodemap_store::{Decision, View};
use serde::Serialize;

use super::record::{found, load, take};
use crate::choice::one_of;
use crate::input::{checked, record_id};
use crate::{Call, Context};

#[derive(Debug, clap::Args, serde::Deserialize)]
pub struct Request {
    /// The work
    id: String,
    /// The effect's idempotency key, which you also give to the system that carries it out
    #[arg(hide_short_help = true)]
    key: String,
    /// The step. Send nothing until `dispatch` has been answered
    #[arg(ignore_case = true, hide_short_help = true, value_parser = one_of::<Move>(Move::WORDS))]
    action: Move,
    /// With intend, what is to happen. Later, on whose word, or what was seen
    text: Option<String>,
    /// With observe, what became of it. With reconcile, how a partial one was settled
    #[arg(long, ignore_case = true, hide_short_help = true, value_parser = one_of::<Outcome>(Outcome::WORDS))]
    outcome: Option<Outcome>,
    /// With intend: the work may close without it
    #[arg(long, hide_short_help = true)]
    optional: bool,
}

#[derive(Serialize)]
struct Recorded {
    id: String,
    #[serde(flatten)]
    effect: EffectSummary,
    allowed: Vec<Move>,
    #[serde(skip)]
    is_go_ahead: bool,
}

impl Request {
    /// A repeat under an idempotency key is answered as the first was, and no go-ahead may be given twice.
    pub(super) fn run(&self, cx: &Context) -> Result<Reply> {
        let mut options = cx.options.clone();
        options.idempotency_key.take_if(|_| self.action == Move::Dispatch);
        Call { options: &options, ..**cx }.run(|cx| self.record(cx))
    }

    fn record(&self, cx: &Context) -> Result<Reply> {
        let id = record_id(&self.id)?;
        let key = &self.stored_key(cx.ledger)?;
        let change = self.change(key, cx.input.optional_text("text", self.text.as_ref())?)?;

        let decide = |view: &View<'_>, _: &Stamp| {
            let work = load(view, &id)?;
            let events = if is_repeat(&work, &change)? { Vec::new() } else { vec![take(&work, change.clone())?] };
            if let Some(effect) = work.effect(key) {
                self.require_settlement(effect)?;
            }
            if !self.action.is_report() {
                require_free(view, &id, key)?;
            }
            Ok(Decision { record: id.clone(), events })
        };
        cx.write(&(self, &change), decide, |record, _| self.reply(cx.sheet, &found(record, &id)?, key))
    }

    fn reply(&self, sheet: &Sheet, work: &Work, key: &str) -> Result<Reply> {
        let effect = work.effect(key).ok_or_else(|| refused(work, Refusal::UnknownEffect(key.into())))?;
        let allowed = allowed(work, effect);
        for &action in &allowed {
            suggest(sheet, &work.id, effect, action);
        }
        sheet.reply(&Recorded {
            id: work.id.clone(),
            effect: EffectSummary::new(work, effect),
            allowed,
            is_go_ahead: self.action == Move::Dispatch,
        })
    }

    /// A key with a credential in it is stored without, unless an effect from before there was screening has it.
    fn stored_key(&self, ledger: &Access<'_>) -> Result<String> {
        let given = checked("effect key", &self.key, MAX_NAME_BYTES)?;
        let screened = screened_key(given);
        let is_kept =
            screened == given || !ledger.read(|view| view.all_holders(&Key::Effect(given.into())))?.is_empty();
        Ok(if is_kept { given.into() } else { screened.into() })
    }

    fn change(&self, key: &str, text: Option<String>) -> Result<Change> {
        let misuse = |cause: &str, mend| Err(Error::new(Code::InvalidArgument, cause, mend));
        match (self.action, text, self.outcome) {
            (action, _, Some(_)) if !action.is_report() => {
                misuse("`outcome` is for observe and reconcile", "leave it out")
            }
            (Move::Observe, _, None) => misuse("an observation needs an outcome", "give `outcome`"),
            (Move::Intend, None, _) => misuse("an intent needs a text", "say what is to happen"),
            (Move::Intend, Some(text), _) => {
                Ok(Change::EffectIntended(Intent { key: key.into(), text, required: !self.optional }))
            }
            _ if self.optional => misuse("`optional` is for intend", "leave it out"),
            (step, text, outcome) => Ok(Change::EffectAdvanced(Advance { key: key.into(), step, outcome, text })),
        }
    }

    /// To reconcile settles a partial outcome, and changes no other.
    fn require_settlement(&self, effect: &Effect) -> Result<()> {
        match (self.action, effect.outcome, self.outcome) {
            (Move::Reconcile, Some(Outcome::Partial), None | Some(Outcome::Partial | Outcome::Unknown)) => {
                let mend = "complete it and give the outcome confirmed, or undo it and give not_executed";
                Err(Error::new(Code::IllegalStep, "a partial effect is not settled as it is", mend))
            }
            (Move::Reconcile, Some(seen), Some(given)) if seen != given && seen != Outcome::Partial => {
                let cause = format!("the effect was observed as {seen}");
                Err(Error::new(Code::IllegalStep, cause, "observe it again first"))
            }
            _ => Ok(()),
        }
    }
}

/// Whether the change is an intent that the work has already. Another intent under the same key is refused.
fn is_repeat(work: &Work, change: &Change) -> Result<bool> {
    let Change::EffectIntended(intent) = change else { return Ok(false) };
    let Some(known) = work.effect(&intent.key) else { return Ok(false) };
    if !known.intent.is_repeated_by(intent) {
        let cause = format!("`{}` is the key of another effect: {}", intent.key, headline(&known.intent.text));
        return Err(Error::new(Code::KeyReused, cause, "give each effect a key of its own"));
    }
    Ok(true)
}

/// A key is the workspace's, so that an agent who enters the work anew cannot send the same thing again.
fn require_free(view: &View<'_>, id: &str, key: &str) -> Result<()> {
    for other in view.all_holders(&Key::Effect(key.into()))?.iter().filter(|other| *other != id) {
        let work = found(view.record(other)?, other)?;
        if let Some(effect) = work.effect(key).filter(|effect| work.state.is_open() || !effect.is_undone()) {
            let error =
                Error::new(Code::KeyReused, EffectSummary::new(&work, effect).to_string(), "go on with it there");
            return Err(error.with_step(status_of(RecordKind::Work, other)));
        }
    }
    Ok(())
}

impl Answer for Recorded {
    fn write(&self, out: &mut Text) {
        if self.is_go_ahead {
            out.line(self.effect.head());
            out.line("you alone may send it now, once; then say what became of it");
        } else {
            out.line(&self.effect);
        }
    }
}
