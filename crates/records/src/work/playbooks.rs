//! How like work was done before: by a procedure that a person promoted, or by work that a verifier passed.

use std::collections::BTreeSet;

use lodemap_ledger::memory::Note;
use lodemap_ledger::work::{Action, State, Work};
use lodemap_ledger::{Audience, Key, Record, RecordKind, path_of};
use lodemap_model::Freshness;
use lodemap_store::{Error, View};
use serde::Serialize;

use super::footprint::changed_files_of;
use super::since::differing;
use super::wording::{ALIKE, Wording};
use crate::notes::Judge;
use crate::notes::shelf::{Order, Shelf, under};
use crate::{Access, Checkout, Result};

/// How many procedures, the best first, and how many pieces of work, from the latest, are compared with a request.
const PROCEDURES: usize = 100;
const WORKS: usize = 2000;

#[derive(Serialize)]
pub struct Playbook {
    /// That of the note or the work.
    pub id: String,
    pub kind: RecordKind,
    /// What the work was asked to do.
    pub request: Option<String>,
    /// A procedure's text is its one step.
    pub steps: Vec<String>,
    pub files: Vec<String>,
    /// Those that proved it.
    pub commands: Vec<String>,
    pub freshness: Currency,
    pub changed: Vec<String>,
}

/// Whether a playbook's code is as it was.
#[derive(Clone, Copy, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Currency {
    Fresh,
    Changed,
    Unanchored,
    Unknown,
}

/// What the ledger has for a request. It is read without the map, which most requests then need not wait for.
pub struct Precedents {
    shelf: Shelf,
    procedure: Option<Note>,
    work: Option<Work>,
}

impl Precedents {
    pub fn read(access: &Access<'_>, request: &str) -> Result<Precedents> {
        let asked = Wording::of(request);
        let pick = |view: &View<'_>, audiences: &[Audience]| under(view, &Key::Procedure, audiences, PROCEDURES);
        let shelf = Order { is_optional: true, ..Order::default() }.fetch(access, pick)?;
        let procedure = likest_procedure(&shelf, &asked).cloned();
        Ok(Precedents { shelf, procedure, work: access.glance(|view| likest_work(view, &asked)) })
    }

    pub fn is_empty(&self) -> bool {
        self.procedure.is_none() && self.work.is_none()
    }

    /// The procedure first, since a person stands behind it.
    pub fn playbooks(&self, checkout: &Checkout<'_>) -> Vec<Playbook> {
        let procedure = self.procedure.iter().map(|note| of_procedure(checkout, &self.shelf, note));
        procedure.chain(self.work.iter().map(|work| of_work(checkout, work))).collect()
    }
}

/// A procedure is longer than a request. Its first line, which says what it is for, may be shorter.
fn likest_procedure<'s>(shelf: &'s Shelf, asked: &Wording) -> Option<&'s Note> {
    let score = |note: &Note| {
        let text = &note.terms.text;
        let purpose = text.split(['\n', ':']).next().unwrap_or_default();
        asked.share_in(&Wording::of(text)).max(Wording::of(purpose).share_in(asked))
    };
    let alike = shelf.current().map(|note| (score(note), note)).filter(|&(score, _)| score >= ALIKE);
    alike.max_by_key(|&(score, note)| (score, note.author.time)).map(|(_, note)| note)
}

fn likest_work(view: &View<'_>, asked: &Wording) -> Result<Option<Work>, Error> {
    let mut closed = view.list(RecordKind::Work, WORKS)?;
    closed.retain(|work| work.state == State::Closed.as_str());
    let mut alike: Vec<_> = closed.iter().map(|work| (asked.likeness(&Wording::of(&work.title)), work)).collect();
    alike.retain(|&(likeness, _)| likeness >= ALIKE);
    alike.sort_by_key(|&(likeness, work)| (likeness, work.updated.time));
    for (_, summary) in alike.into_iter().rev() {
        if let Some(Record::Work(work)) = view.record(&summary.id)?
            && work.is_verified()
        {
            return Ok(Some(*work));
        }
    }
    Ok(None)
}

fn of_procedure(checkout: &Checkout<'_>, shelf: &Shelf, note: &Note) -> Playbook {
    let served = Judge::new(checkout, shelf).serve(note);
    let grounds = note.depends_on();
    let stale = served.about.iter().filter(|subject| matches!(subject.freshness, Freshness::Changed | Freshness::Gone));
    let doubted = served.doubts.iter().map(|doubted| format!("{} ({})", doubted.id, doubted.reason));
    let changed: Vec<_> = stale.map(|subject| subject.id.clone()).chain(doubted).collect();
    let is_known = served.about.iter().all(|subject| subject.freshness.holds());
    Playbook {
        id: note.id.clone(),
        kind: RecordKind::Note,
        request: None,
        steps: vec![note.terms.text.clone()],
        files: files_of(served.about.iter().map(|subject| subject.id.clone())),
        commands: shelf.works.iter().flat_map(|work| commands(work, grounds)).collect(),
        freshness: Currency::of(&changed, (!served.about.is_empty()).then_some(is_known)),
        changed,
    }
}

fn of_work(checkout: &Checkout<'_>, work: &Work) -> Playbook {
    let pass = work.last_pass();
    let code = pass.map_or(&[][..], |check| &check.code);
    let claimed = work.footprint.iter().flat_map(|footprint| footprint.files.keys());
    let changed =
        pass.map(|check| differing(checkout, check, &changed_files_of(checkout.tree, work))).unwrap_or_default();
    let is_known = code.iter().all(|(id, _)| checkout.can_see(id));
    Playbook {
        id: work.id.clone(),
        kind: RecordKind::Work,
        request: Some(work.terms.request.clone()),
        steps: steps(work),
        files: files_of(code.iter().map(|(id, _)| id).chain(claimed).map(|id| checkout.shown(id))),
        commands: commands(work, pass.map_or(&[], |check| &check.evidence)),
        freshness: Currency::of(&changed, (!code.is_empty()).then_some(is_known)),
        changed,
    }
}

/// Those of the plan. Small work has none, and then what its worker said on the way stands for them.
fn steps(work: &Work) -> Vec<String> {
    let planned: Vec<_> = work.plan.iter().flat_map(|plan| &plan.steps).map(|(step, _)| step.clone()).collect();
    if !planned.is_empty() {
        return planned;
    }
    let said = work.journal.iter().filter(|line| matches!(line.action, Action::Progress | Action::Done));
    said.filter_map(|line| line.text.clone()).collect()
}

/// The commands of the evidence with these ids, where they passed.
fn commands(work: &Work, ids: &[String]) -> Vec<String> {
    let all = work.evidence.iter().map(|exhibit| &exhibit.evidence);
    let passes = all.filter(|evidence| ids.contains(&evidence.id) && evidence.passed());
    passes.filter_map(|evidence| evidence.command.clone()).collect()
}

fn files_of(ids: impl Iterator<Item = String>) -> Vec<String> {
    let paths = ids.map(|id| path_of(&id).to_owned());
    paths.collect::<BTreeSet<_>>().into_iter().collect()
}

impl Currency {
    /// `is_known` is none for what names no code.
    fn of(changed: &[String], is_known: Option<bool>) -> Currency {
        match is_known {
            _ if !changed.is_empty() => Currency::Changed,
            None => Currency::Unanchored,
            Some(true) => Currency::Fresh,
            Some(false) => Currency::Unknown,
        }
    }
}
