//! A part of some work that was given to a sub-agent, and what came back.

use std::fmt::{self, Display};

use lodemap_answer::Sheet;
use lodemap_ledger::work::{Delegation, Grade, Outdated, Work};
use lodemap_records::{By, Checkout, headline};
use serde::Serialize;

const NAMED: usize = 5;

#[derive(Serialize)]
pub struct Delegated {
    packet: String,
    task: String,
    scope: Vec<String>,
    /// `open` or `debriefed`.
    state: &'static str,
    result: Option<String>,
    outdated: Vec<Outdated>,
    in_scope: usize,
    expected_dependent: usize,
    /// The first of them.
    unpredicted: Vec<String>,
    unpredicted_count: usize,
    #[serde(flatten)]
    by: By,
}

impl Delegated {
    pub fn new(
        sheet: &Sheet,
        checkout: &Checkout<'_>,
        work: &Work,
        Delegation { packet, debrief, updated }: &Delegation,
    ) -> Delegated {
        let graded =
            |wanted| debrief.iter().flat_map(|debrief| &debrief.edits).filter(move |(_, grade)| *grade == wanted);
        Delegated {
            packet: packet.hash.clone(),
            task: headline(&packet.task),
            scope: packet.scope.iter().take(NAMED).map(|target| checkout.shown(target)).collect(),
            state: if debrief.is_some() { "debriefed" } else { "open" },
            result: debrief.as_ref().map(|debrief| sheet.shortened(&debrief.text)),
            outdated: debrief.as_ref().map_or_else(|| work.outdated(packet), |debrief| debrief.outdated.clone()),
            in_scope: graded(Grade::InScope).count(),
            expected_dependent: graded(Grade::ExpectedDependent).count(),
            unpredicted: graded(Grade::Unpredicted).take(NAMED).map(|(id, _)| checkout.shown(id)).collect(),
            unpredicted_count: graded(Grade::Unpredicted).count(),
            by: updated.into(),
        }
    }

    pub fn head(&self) -> String {
        let reasons: Vec<_> = self.outdated.iter().map(|reason| reason.as_str()).collect();
        let outdated = if reasons.is_empty() { String::new() } else { format!(", outdated ({})", reasons.join(", ")) };
        format!("packet {} {}{outdated}: {}", self.packet, self.state, self.task)
    }

    pub fn grades(&self) -> String {
        let Delegated { in_scope, expected_dependent, unpredicted_count, .. } = self;
        format!("edits: {in_scope} in_scope, {expected_dependent} expected_dependent, {unpredicted_count} unpredicted")
    }
}

impl Display for Delegated {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", self.head())?;
        match &self.result {
            Some(result) => write!(f, "; result {result:?}; {}", self.grades())?,
            None => write!(f, "; scope {}", self.scope.join(" "))?,
        }
        self.unpredicted.iter().try_for_each(|id| write!(f, " {id}"))?;
        write!(f, " ({})", self.by)
    }
}
