//! `work reconcile`: whether a request is work already, or like some.

use std::fmt::{self, Display};

use lodemap_answer::{Answer, Page, Reply, Result, Text, Window, status_of};
use lodemap_briefs::enter_step;
use lodemap_ledger::RecordKind;
use lodemap_records::Listed;
use lodemap_records::work::alike::{Alike, Neighbours, named_code};
use serde::Serialize;

use crate::Context;
use crate::input::few;

pub(super) const SHOWN: usize = 5;

#[derive(Debug, clap::Args, serde::Deserialize)]
pub struct Reconcile {
    /// What was asked for
    request: String,
    /// What will be edited: symbols, files or folders
    #[arg(long, value_name = "TARGET", num_args = 1..)]
    scope: Vec<String>,
}

#[derive(Serialize)]
struct Reconciled {
    /// That of the work that was found.
    id: Option<String>,
    state: &'static str,
    candidates: Page<Candidate>,
}

#[derive(Serialize)]
pub(super) struct Candidate {
    #[serde(flatten)]
    pub(super) work: Listed,
    why: String,
}

impl Reconcile {
    pub(super) fn run(&self, cx: &Context) -> Result<Reply> {
        let sheet = cx.sheet;
        let request = cx.input.free_text("request", &self.request)?;
        let neighbours = cx.ledger.read(|view| Neighbours::read(view, &request))?;
        let mut code = Vec::new();
        if !self.scope.is_empty() || neighbours.any_has_scope() {
            let checkout = cx.checkout()?;
            code = cx.stored_targets(few("scope", &self.scope)?)?;
            code.extend(named_code(&checkout, &request));
        }

        let id = neighbours.same.as_ref().map(|work| work.id.clone());
        let candidates = neighbours.alike(&request, &code);
        let state = if id.is_some() {
            "found"
        } else if candidates.is_empty() {
            "not_found"
        } else {
            "partial"
        };

        if let Some(nearest) = candidates.first() {
            sheet.suggest(status_of(RecordKind::Work, &nearest.work.id));
        }
        if id.is_none() {
            sheet.suggest(enter_step().why("if it is new work"));
        }
        let candidates = sheet.page("candidates", candidates, SHOWN, Candidate::wire)?;
        sheet.reply(&Reconciled { id, state, candidates })
    }
}

impl Candidate {
    pub(super) fn wire(Alike { work, why }: Alike) -> Result<Candidate> {
        Ok(Candidate { work: work.into(), why })
    }
}

impl Display for Candidate {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}", self.work, self.why)
    }
}

impl Answer for Reconciled {
    fn write(&self, out: &mut Text) {
        out.line(self.state);
        for candidate in self.candidates.iter() {
            out.line(candidate);
        }
    }

    fn windows(&self) -> Vec<&Window> {
        vec![&self.candidates.window]
    }
}
