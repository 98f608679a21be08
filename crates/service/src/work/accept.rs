//! `accept`: a person's decision on a piece of work. It is never offered over MCP.

use std::cell::OnceCell;

use lodemap_answer::shown::outdated;
use lodemap_answer::{Reply, Result, Text};
use lodemap_briefs::{Dossier, refused, require_here, step};
use lodemap_ledger::work::{Approval, Work};
use lodemap_ledger::{Event, Stamp};

use super::brief::with_dossier;
use super::{act, choose, verify};
use crate::person::{Consent, Shown};
use crate::{Ask, Context};

#[derive(Debug, clap::Args, serde::Deserialize)]
pub struct Accept {
    /// The work
    id: String,
    /// Reject the work, which reopens it
    #[arg(long)]
    reject: bool,
    /// Accept it without this criterion, given by its number or its text
    #[arg(long, value_name = "CRITERION", conflicts_with = "reject")]
    waive: Vec<String>,
    /// Why
    #[arg(long, value_name = "TEXT")]
    reason: Option<String>,
    #[command(flatten)]
    #[serde(flatten)]
    shown: Shown,
    #[command(flatten)]
    #[serde(flatten)]
    consent: Consent,
}

/// The work as a terminal shows it.
struct View {
    text: String,
    shown: String,
    caveats: Vec<String>,
}

impl Accept {
    pub fn run(&self, cx: &Context, terminal: Option<Ask>) -> Result<Reply> {
        let asked_about = OnceCell::new();
        let question = |out: &mut Text| {
            let View { text, shown, caveats } = self.view(cx)?;
            asked_about.get_or_init(|| shown);
            out.prose(&text);
            out.blank();
            caveats.iter().filter(|_| !self.reject).for_each(|caveat| out.line(caveat));
            out.line(if self.reject { "Reject it?" } else { "Accept it?" });
            Ok(())
        };
        let decided = self.consent.given_on_sight(cx, "accept", terminal, &self.shown, question, |cx| {
            with_dossier(cx, &self.id, |cx, dossier| self.decide(cx, dossier, asked_about.get()))
        });
        cx.showing_afresh(decided, |cx| Ok(self.view(cx)?.text))
    }

    fn view(&self, cx: &Context) -> Result<View> {
        cx.in_full(|cx| {
            with_dossier(cx, &self.id, |cx, dossier| {
                let text = dossier.reply(cx.sheet, cx.ledger)?.body;
                Ok(View { text, shown: dossier.shown(), caveats: dossier.caveats() })
            })
        })
    }

    /// `asked_about` is the fingerprint of what the terminal showed.
    fn decide(&self, cx: &Context, dossier: &Dossier<'_, '_>, asked_about: Option<&String>) -> Result<Reply> {
        let reason = cx.input.optional_text("reason", self.reason.as_ref())?;
        let Dossier { support, findings, since, .. } = dossier;
        let shown = &dossier.shown();

        let decide = |work: &Work, by: &Stamp| {
            if work != support.work || !self.shown.agrees(asked_about, shown) {
                return Err(outdated(&work.id, step("brief", &work.id)));
            }
            let waived =
                self.waive.iter().map(|typed| choose("criterion", &work.criteria, typed)).collect::<Result<_>>()?;
            let decided = if self.reject {
                work.reject(reason.clone(), by)
            } else {
                require_here(&dossier.whereabouts)?;
                let approval = Approval { waived, reason: reason.clone(), has_changed: !since.verified.is_empty() };
                work.accept(approval, |evidence| support.freshness(evidence), by)
            };
            Ok(Event::of_work(&work.id, decided.map_err(|refusal| refused(work, refusal))?))
        };
        act(cx, self, &self.id, decide, |work| verify::reply(cx.sheet, support.checkout, work, findings))
    }
}
