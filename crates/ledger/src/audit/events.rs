//! An audit's events, as they are stored.

use lodemap_model::{Anchor, AnchorHash};
use serde::{Deserialize, Serialize};

use super::State;
use crate::Baseline;
use crate::words::words;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "type", content = "content")]
pub enum Change {
    #[serde(rename = "audit_started")]
    Started(Terms),
    /// Each item joins the frontier or, if the audit has it, was reached by a shorter way.
    #[serde(rename = "audit_admitted")]
    Admitted { items: Vec<Item> },
    #[serde(rename = "audit_kept_out")]
    KeptOut { items: Vec<Item>, barrier: Barrier },
    /// The lease is given these symbols too, and lasts from now.
    #[serde(rename = "audit_leased")]
    Leased { lease: String, symbols: Vec<String> },
    #[serde(rename = "audit_recorded")]
    Recorded { symbol: String, finding: Finding },
    #[serde(rename = "audit_requeued")]
    Requeued { symbols: Vec<String> },
    /// A later audit has looked at the symbol again.
    #[serde(rename = "audit_superseded")]
    Superseded { symbol: String, audit: String },
    /// `strayed` are the symbols that had been edited without leave.
    #[serde(rename = "audit_closed")]
    Closed { state: State, strayed: Vec<String> },
    #[serde(rename = "audit_abandoned")]
    Abandoned { reason: Option<String> },
}

/// What is fixed when an audit starts.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Terms {
    pub goal: Option<String>,
    pub kind: Kind,
    /// What was asked for, in words. The symbols are the items of depth 0.
    pub scope: Vec<String>,
    pub depth: u32,
    pub max_objects: u32,
    pub follow: Follow,
    /// The ids of what may be edited.
    pub repair: Vec<String>,
    /// The audit that this one takes up.
    pub from: Option<String>,
    pub baseline: Baseline,
    /// The question whose matches are the scope.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub selector: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Item {
    pub symbol: String,
    pub depth: u32,
    /// Why it is there, such as `calls`. With `from`, it reads as a phrase.
    pub why: String,
    /// The item whose expansion led here.
    pub from: Option<String>,
    pub risk: u32,
    /// The label of the like items that one finding may settle with it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub group: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Finding {
    pub verdict: Verdict,
    pub impact: Impact,
    pub text: Option<String>,
    /// None if the symbol was no longer there.
    pub anchor: Option<Anchor>,
    /// The first release stored none, so its findings rest on their own symbol alone.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub footing: Option<Footing>,
}

/// The symbols that an inspected one calls or reads, by id, each with the hash that an anchor to it would have.
pub type Footing = Vec<(String, AnchorHash)>;

words! {
    Kind {
        Review = "review",
        Security = "security",
        Incident = "incident",
        Architecture = "architecture",
        Impact = "impact",
        General = "general",
    }
}

words! {
    Follow { Callers = "callers", Callees = "callees", Both = "both" }
}

words! {
    /// From the least pressing.
    Verdict {
        NoIssue = "no_issue",
        Info = "info",
        Assumption = "assumption",
        Unknown = "unknown",
        Conflict = "conflict",
        Issue = "issue",
    }
}

words! {
    Impact { None = "none", Local = "local", Expand = "expand", OutsideScope = "outside_scope" }
}

words! {
    /// What keeps a symbol out of an audit.
    Barrier { Depth = "depth", MaxObjects = "max_objects", UnresolvedCall = "unresolved_call" }
}

impl Change {
    pub(crate) fn refers_to(&self) -> Option<&String> {
        match self {
            Change::Started(terms) => terms.from.as_ref(),
            Change::Superseded { audit, .. } => Some(audit),
            _ => None,
        }
    }
}

impl Verdict {
    /// Whether others who look at the code should be told.
    pub fn is_open(self) -> bool {
        self > Verdict::Info
    }
}
