//! A record of any kind, as a working set has it.

use lodemap_graph::SymbolId;
use lodemap_ledger::memory::{Handoff, State};
use lodemap_ledger::{RecordKind, Summary};
use lodemap_records::audit::Remark;
use lodemap_records::contracts::Provision;
use lodemap_records::headline;
use lodemap_records::notes::{Provenance, Served};
use lodemap_relevance::{Form, Standing};

use crate::handoff::Left;
use crate::{Sheet, Step, contract, notes, status_of};

const CLAUSE: &str = "clause";

/// The authority of work, audits and findings, and that of a note that no person has promoted. Code has 1.
const RECORD_AUTHORITY: f32 = 0.5;
const UNPROMOTED_AUTHORITY: f32 = 0.4;
/// The freshness of a finding or a note whose code has changed.
const STALE: f32 = 0.3;
/// The support of what nobody has spoken for or against.
const NEUTRAL_SUPPORT: f32 = 0.5;

/// A record that competes with code for the budget.
pub struct Record {
    /// Work, criteria and evidence go under the answer's `work`; findings and notes under `memory`.
    pub is_work: bool,
    pub id: String,
    pub kind: &'static str,
    pub state: String,
    pub line: String,
    /// The rest of it, which is shown whole or not at all.
    pub text: String,
    /// The request that shows it.
    pub fetch: Step,
    /// Where its anchors are now.
    pub anchors: Vec<SymbolId>,
    pub standing: Standing,
    /// It must be shown, with its text.
    pub pinned: bool,
    /// A note's.
    pub provenance: Option<Provenance>,
}

impl Record {
    /// That of the task at hand, which its successor must not miss.
    pub fn of_handoff(sheet: &Sheet, handoff: &Handoff) -> Record {
        Record {
            line: Left::whole(handoff).byline(),
            text: sheet.shortened(&handoff.parting.prose()),
            fetch: notes::step("show").arg("id", &handoff.id),
            pinned: true,
            ..handoff.summary().into()
        }
    }

    /// The line of a note or a clause has none of its words, so it never comes without the start of its text.
    pub(super) fn text_in(&self, form: Form) -> Option<String> {
        if form > Form::Line {
            Some(self.text.clone())
        } else {
            (self.provenance.is_some() || self.kind == CLAUSE).then(|| headline(&self.text))
        }
    }
}

impl From<Summary> for Record {
    fn from(summary: Summary) -> Record {
        let standing = Standing {
            authority: RECORD_AUTHORITY,
            freshness: 1.0,
            support: NEUTRAL_SUPPORT,
            urgent: false,
            superseded: false,
        };
        Record {
            is_work: true,
            kind: summary.kind.as_str(),
            line: headline(&summary.title),
            text: String::new(),
            fetch: status_of(summary.kind, &summary.id),
            anchors: Vec::new(),
            standing,
            pinned: false,
            provenance: None,
            id: summary.id,
            state: summary.state,
        }
    }
}

impl From<Remark> for Record {
    fn from(remark: Remark) -> Record {
        let holds = remark.freshness.holds();
        let fits_its_line = headline(&remark.text) == remark.text;
        let standing = Standing {
            authority: RECORD_AUTHORITY,
            freshness: if holds { 1.0 } else { STALE },
            support: 1.0,
            urgent: !holds || matches!(remark.finding.as_str(), "issue" | "conflict"),
            superseded: false,
        };
        Record {
            is_work: false,
            kind: "finding",
            state: remark.state.into(),
            line: remark.line(),
            fetch: status_of(RecordKind::Audit, &remark.id),
            text: if fits_its_line { String::new() } else { remark.text },
            anchors: vec![remark.symbol],
            standing,
            pinned: false,
            provenance: None,
            id: remark.id,
        }
    }
}

impl From<Served> for Record {
    fn from(note: Served) -> Record {
        let standing = Standing {
            authority: if note.state == State::Promoted { 1.0 } else { UNPROMOTED_AUTHORITY },
            freshness: if note.is_stale() { STALE } else { 1.0 },
            support: note.usefulness,
            urgent: !note.contradicted_by.is_empty(),
            superseded: false,
        };
        Record {
            is_work: false,
            kind: note.kind.as_str(),
            state: note.state.to_string(),
            line: notes::label(&note),
            fetch: notes::fetch(&note),
            standing,
            pinned: false,
            text: note.text.unwrap_or_default(),
            anchors: note.symbols,
            provenance: Some(note.provenance),
            id: note.id,
        }
    }
}

impl From<Provision> for Record {
    fn from(clause: Provision) -> Record {
        Record {
            is_work: false,
            kind: CLAUSE,
            state: clause.criticality.to_string(),
            line: format!("{} in contract {}", clause.heading, clause.contract).trim_start().into(),
            fetch: contract::fetch(&clause),
            standing: Standing { urgent: clause.criticality.binds(), ..Standing::OF_CODE },
            pinned: false,
            provenance: None,
            text: clause.text,
            anchors: clause.symbols,
            id: clause.handle,
        }
    }
}
