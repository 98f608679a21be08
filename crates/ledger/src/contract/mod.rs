//! Contracts: specifications that a person has promoted, in generations that never change.

mod clauses;
mod wording;

use std::collections::BTreeSet;

use lodemap_model::Anchor;
use serde::{Deserialize, Serialize};

pub use wording::Criticality;

use crate::{RecordKind, Stamp, Summary, digest};

/// How much of a clause that a generation drops is kept in view.
const REMEMBERED_BYTES: usize = 200;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "type", content = "content")]
pub enum Change {
    #[serde(rename = "contract_promoted")]
    Promoted(Generation),
    #[serde(rename = "contract_superseded")]
    Superseded { by: String },
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Generation {
    /// Where the working copy is, from the top of the work tree.
    pub path: String,
    pub title: String,
    /// Without a byte order mark, and with a line feed at the end of each line.
    pub text: String,
    /// The digest of `text`.
    pub hash: String,
    /// The hash of the generation before.
    pub builds_on: Option<String>,
    /// As they were split when it was promoted, so that no later version reads it another way.
    pub clauses: Vec<Clause>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Clause {
    /// Made from its words, so it outlasts any edit around it.
    pub handle: String,
    pub criticality: Criticality,
    /// Where it is in the generation's text, in bytes, and likewise its heading.
    pub span: (usize, usize),
    pub heading: (usize, usize),
    pub line: u32,
    /// What it spells like code. That may only come to exist later.
    pub names: Vec<String>,
    /// What those were at the promotion.
    pub anchors: Vec<Anchor>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Contract {
    pub id: String,
    /// The earlier ones are in the log.
    pub current: Generation,
    /// One for each generation, in order.
    pub promotions: Vec<Promotion>,
    pub superseded_by: Option<String>,
    pub updated: Stamp,
}

/// How a generation differs from the one before.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Promotion {
    pub hash: String,
    /// The handles of the clauses that are new, or have another criticality. Empty in the first.
    pub added: Vec<String>,
    pub removed: Vec<Dropped>,
    pub by: Stamp,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Dropped {
    pub handle: String,
    pub criticality: Criticality,
    /// The start of it.
    pub text: String,
}

/// The generation that work is bound to.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Binding {
    pub id: String,
    pub generation: usize,
    pub hash: String,
}

/// The same text however an editor saved it.
fn normalised(text: &str) -> String {
    let text = text.trim_start_matches('\u{feff}').replace("\r\n", "\n").replace('\r', "\n");
    format!("{}\n", text.trim_end_matches('\n'))
}

/// The name under which the contract in force is found by its working copy.
pub fn name_of(path: &str) -> String {
    format!("contract:{path}")
}

impl Generation {
    /// Its clauses have no anchors yet.
    pub fn new(path: String, text: &str) -> Generation {
        let text = lodemap_secrets::masked(&normalised(text)).into_owned();
        let (title, clauses) = clauses::split(&text);
        Generation { title: title.unwrap_or(&path).into(), hash: digest(&text), builds_on: None, path, text, clauses }
    }

    /// Whether a working copy says the same. A generation from before there was screening has its credentials.
    pub fn matches(&self, copy: &str) -> bool {
        let copy = normalised(copy);
        digest(&copy) == self.hash || digest(&*lodemap_secrets::masked(&copy)) == self.hash
    }

    pub fn is_intact(&self) -> bool {
        let is_inside = |(start, end)| self.text.get(start..end).is_some();
        digest(&self.text) == self.hash
            && self.clauses.iter().all(|clause| is_inside(clause.span) && is_inside(clause.heading))
    }

    pub fn at(&self, (start, end): (usize, usize)) -> &str {
        self.text.get(start..end).unwrap_or_default()
    }

    /// Its clauses that `other` lacks.
    fn beyond<'g>(&'g self, other: &'g Generation) -> impl Iterator<Item = &'g Clause> {
        let theirs: BTreeSet<_> = other.clauses.iter().map(|clause| (&clause.handle, clause.criticality)).collect();
        self.clauses.iter().filter(move |clause| !theirs.contains(&(&clause.handle, clause.criticality)))
    }
}

impl Contract {
    pub(crate) fn new(id: String, current: Generation, by: &Stamp) -> Contract {
        let first = Promotion { hash: current.hash.clone(), added: Vec::new(), removed: Vec::new(), by: by.clone() };
        Contract { id, current, promotions: vec![first], superseded_by: None, updated: by.clone() }
    }

    /// Of two generations that were promoted apart, the one that is merged last is in force.
    pub(crate) fn apply(&mut self, change: Change, by: &Stamp) {
        self.updated = by.clone();
        match change {
            Change::Superseded { by } => self.superseded_by = Some(by),
            Change::Promoted(next) => {
                let dropped = |clause: &Clause| {
                    let text = self.current.at(clause.span);
                    let text = text[..text.floor_char_boundary(REMEMBERED_BYTES)].into();
                    Dropped { handle: clause.handle.clone(), criticality: clause.criticality, text }
                };
                let added = next.beyond(&self.current).map(|clause| clause.handle.clone()).collect();
                let removed = self.current.beyond(&next).map(dropped).collect();
                self.promotions.push(Promotion { hash: next.hash.clone(), added, removed, by: by.clone() });
                self.current = next;
            }
        }
    }

    pub fn binding(&self) -> Binding {
        Binding { id: self.id.clone(), generation: self.promotions.len(), hash: self.current.hash.clone() }
    }

    pub fn summary(&self) -> Summary {
        let open = self.superseded_by.is_none();
        Summary {
            id: self.id.clone(),
            kind: RecordKind::Contract,
            state: if open { "in_force" } else { "superseded" }.into(),
            open,
            title: self.current.title.clone(),
            name: open.then(|| name_of(&self.current.path)),
            scope: Vec::new(),
            claim: None,
            updated: self.updated.clone(),
        }
    }
}

impl Binding {
    pub fn is_same(&self, other: &Binding) -> bool {
        self.id == other.id && self.hash == other.hash
    }
}
