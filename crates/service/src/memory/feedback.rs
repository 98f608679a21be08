//! `memory feedback`: what a reader found a note to be worth.

use lodemap_answer::{Code, Error, Reply, Result};
use lodemap_ledger::memory::Change;
use lodemap_ledger::{Event, Stamp};
use lodemap_records::Log;
use lodemap_records::notes::grounds::{about, anew, regrounded};
use lodemap_records::notes::withheld;
use lodemap_store::{Decision, View};

use super::{as_note, ids, show, stored};
use crate::Context;
use crate::input::{few, record_id, secrets};

#[derive(Debug, clap::Args, serde::Deserialize)]
pub struct Feedback {
    /// The note
    id: String,
    /// What you make of it. `confirm` anchors it anew
    #[arg(ignore_case = true)]
    rating: Rating,
    /// Why
    #[arg(long, value_name = "TEXT")]
    reason: Option<String>,
    /// With confirm, the code that it is now about
    #[arg(long, value_name = "TARGET", num_args = 1..)]
    about: Vec<String>,
    /// With confirm, all that it now rests on [default: as before, or their successors]
    #[arg(long, value_name = "ID", hide_short_help = true)]
    depends_on: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, clap::ValueEnum, serde::Deserialize)]
#[serde(rename_all = "kebab-case")]
enum Rating {
    Helpful,
    Misleading,
    Confirm,
}

impl Feedback {
    pub(super) fn run(&self, cx: &Context) -> Result<Reply> {
        let Context { sheet, ledger, .. } = *cx;
        let id = record_id(&self.id)?;
        let (log, _) = stored(ledger, &self.id)?;
        let checkout = cx.checkout()?;
        let names_grounds = !self.about.is_empty() || !self.depends_on.is_empty();
        if names_grounds && (self.rating != Rating::Confirm || log == Log::Shared) {
            let cause = "`about` and `depends_on` are for confirming a note of this workspace";
            return Err(Error::new(Code::InvalidArgument, cause, "leave them out"));
        }
        let reason = secrets::optional(cx.input, "reason", self.reason.as_ref())?;
        let given = about(&checkout, &cx.targets(few("about", &self.about)?)?);
        let grounds = ids("depends_on", &self.depends_on)?;

        let decide = |view: &View<'_>, by: &Stamp| {
            let note = as_note(view.record(&id)?, &id)?;
            if !note.is_served_to(by.owner()) {
                return Err(withheld(&note).into());
            }
            let reason = reason.clone();
            let change = match self.rating {
                Rating::Confirm => Change::Confirmed {
                    about: if given.is_empty() { anew(&checkout, &note)? } else { given.clone() },
                    depends_on: regrounded(view, by, &note, &grounds)?,
                    reason,
                },
                rating => Change::Rated { helpful: rating == Rating::Helpful, reason },
            };
            Ok(Decision { record: id.clone(), events: vec![Event::of_note(&id, change)] })
        };
        cx.write_log(log, &(self, &reason), decide, |record, _| {
            let note = as_note(record, &id)?;
            show::require_readable(ledger, &note)?;
            show::disclose(sheet, ledger, &checkout, &note)
        })
    }
}
