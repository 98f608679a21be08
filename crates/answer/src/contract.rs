//! Contracts as wholes, and their clauses.

use std::collections::BTreeMap;
use std::fmt::{self, Display};

use lodemap_ledger::contract::{Binding, Clause, Contract, Criticality, Dropped, Generation, Promotion};
use lodemap_records::contracts::{Provision, file_state};
use lodemap_records::{By, Checkout, WorkTree, headline};
use serde::Serialize;

use crate::{Answer, Page, Reply, Rest, Result, Sheet, Step, Text, Window};

const SHOWN: usize = 20;
const GENERATIONS: usize = 5;

#[derive(Serialize)]
pub struct Standing {
    id: String,
    /// `in_force`, `superseded` or `damaged`.
    state: String,
    title: String,
    path: String,
    /// `current`, `drifted`, `missing` or `unknown`.
    file: &'static str,
    generation: usize,
    hash: String,
    superseded_by: Option<String>,
    #[serde(flatten)]
    by: By,
}

#[derive(Serialize)]
#[serde(transparent)]
pub struct Counts {
    by_criticality: BTreeMap<Criticality, usize>,
}

#[derive(Serialize)]
struct Listing {
    contracts: Page<Standing>,
}

#[derive(Serialize)]
struct Promoted {
    #[serde(flatten)]
    standing: Standing,
    created: bool,
    counts: Counts,
    /// The clauses that it adds and drops.
    changes: Page<String>,
}

#[derive(Serialize)]
struct Shown {
    #[serde(flatten)]
    standing: Standing,
    counts: Counts,
    /// From the latest.
    generations: Page<Past>,
    clauses: Page<Provision>,
}

#[derive(Serialize)]
struct Past {
    generation: usize,
    hash: String,
    added: usize,
    removed: usize,
    #[serde(flatten)]
    by: By,
}

/// A clause that a promotion has added or dropped.
struct ChangedClause<'c> {
    what: &'static str,
    handle: &'c str,
    criticality: Criticality,
    text: &'c str,
}

pub fn list(sheet: &Sheet, tree: &WorkTree, all: Vec<Contract>) -> Result<Reply> {
    sheet.suggest(match all.first() {
        Some(first) => step("status").arg("id", &first.id),
        None => step("promote").arg("file", "FILE"),
    });
    let contracts = sheet.page("contracts", all, SHOWN, |contract| Ok(Standing::new(tree, &contract)))?;
    sheet.reply(&Listing { contracts })
}

pub fn promoted(sheet: &Sheet, tree: &WorkTree, contract: &Contract, created: bool) -> Result<Reply> {
    let changes = if created { changes(contract, contract.promotions.len() - 1) } else { Vec::new() };
    let rest = step("status").arg("id", &contract.id);
    sheet.suggest(rest.clone().why("how each clause was read"));
    sheet.suggest(Step::new("work").arg("op", "enter").arg("request", "REQUEST").option("contract", &contract.id));
    sheet.reply(&Promoted {
        standing: Standing::new(tree, contract),
        created,
        counts: Counts::of(&contract.current),
        changes: sheet.preview("changed clauses", changes, SHOWN, Rest::Among(rest), Ok)?,
    })
}

pub fn show(sheet: &Sheet, checkout: &Checkout<'_>, contract: &Contract) -> Result<Reply> {
    let past = |(place, Promotion { hash, added, removed, by }): (usize, &Promotion)| {
        Ok(Past {
            generation: place + 1,
            hash: hash.clone(),
            added: added.len(),
            removed: removed.len(),
            by: by.into(),
        })
    };
    let promotions = contract.promotions.iter().enumerate().rev().collect();
    let all = Step::again().option("limit", 0);
    sheet.reply(&Shown {
        standing: Standing::new(checkout.tree, contract),
        counts: Counts::of(&contract.current),
        generations: sheet.preview("generations", promotions, GENERATIONS, Rest::Among(all), past)?,
        clauses: sheet.page("clauses", Provision::all(checkout, contract), 0, Ok)?,
    })
}

/// A line for each clause that was added or dropped since work was bound, the most critical first.
pub fn changes_since(bound: &Binding, contract: &Contract) -> Vec<String> {
    match contract
        .promotions
        .iter()
        .rposition(|promotion| promotion.hash == bound.hash)
        .filter(|_| bound.id == contract.id)
    {
        Some(place) => changes(contract, place + 1),
        None => vec![format!("contract {} has superseded {}", contract.id, bound.id)],
    }
}

fn changes(contract: &Contract, from: usize) -> Vec<String> {
    let since = &contract.promotions[from..];
    let current = &contract.current;
    let mut changed = Vec::new();
    for Dropped { handle, criticality, text } in since.iter().flat_map(|promotion| &promotion.removed) {
        changed.push(ChangedClause { what: "dropped", handle, criticality: *criticality, text });
    }
    for Clause { handle, criticality, span, .. } in &current.clauses {
        if since.iter().any(|promotion| promotion.added.contains(handle)) {
            changed.push(ChangedClause { what: "added", handle, criticality: *criticality, text: current.at(*span) });
        }
    }
    changed.sort_by_key(|clause| clause.criticality);

    let line = |ChangedClause { what, handle, criticality, text }| {
        format!("{what} {handle} {criticality}: {}", headline(text))
    };
    changed.into_iter().map(line).collect()
}

impl Standing {
    pub fn new(tree: &WorkTree, contract: &Contract) -> Standing {
        let Contract { id, current, promotions, superseded_by, updated } = contract;
        Standing {
            id: id.clone(),
            state: if current.is_intact() { contract.summary().state } else { "damaged".into() },
            title: headline(&current.title),
            path: current.path.clone(),
            file: file_state(tree, current),
            generation: promotions.len(),
            hash: current.hash.clone(),
            superseded_by: superseded_by.clone(),
            by: updated.into(),
        }
    }
}

impl Counts {
    pub fn of(generation: &Generation) -> Counts {
        let count = |criticality| generation.clauses.iter().filter(|clause| clause.criticality == criticality).count();
        Counts {
            by_criticality: Criticality::ALL.iter().map(|&criticality| (criticality, count(criticality))).collect(),
        }
    }
}

impl Display for Counts {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let counts: Vec<_> =
            self.by_criticality.iter().map(|(criticality, count)| format!("{count} {criticality}")).collect();
        write!(f, "clauses {}", counts.join(", "))
    }
}

impl Display for Standing {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Standing { id, state, title, path, file, generation, .. } = self;
        let successor = self.superseded_by.as_ref().map(|id| format!(" by {id}")).unwrap_or_default();
        write!(f, "contract {id} {state}{successor}, generation {generation}: {title} ({path} is {file})")
    }
}

impl Answer for Listing {
    fn write(&self, out: &mut Text) {
        for contract in self.contracts.iter() {
            out.line(contract);
        }
        if self.contracts.total() == 0 {
            out.line("there are no contracts");
        }
    }

    fn windows(&self) -> Vec<&Window> {
        vec![&self.contracts.window]
    }
}

impl Answer for Promoted {
    fn write(&self, out: &mut Text) {
        out.line(&self.standing);
        out.line(format_args!("{}{}", if self.created { "" } else { "it was that generation already; " }, self.counts));
        out.section("changes", &self.changes);
    }

    fn windows(&self) -> Vec<&Window> {
        vec![&self.changes.window]
    }
}

impl Answer for Shown {
    fn write(&self, out: &mut Text) {
        out.line(&self.standing);
        out.line(&self.counts);
        let line = |Past { generation, hash, added, removed, by }: &Past| match generation {
            1 => format!("1 {hash:.12} ({by})"),
            _ => format!("{generation} {hash:.12}: {added} added, {removed} dropped ({by})"),
        };
        out.section("generations", &self.generations.iter().map(line).collect::<Vec<_>>());
        write_clauses(out, "clauses", self.clauses.iter());
    }

    fn windows(&self) -> Vec<&Window> {
        vec![&self.generations.window, &self.clauses.window]
    }
}

pub fn step(op: &str) -> Step {
    Step::new("contract").arg("op", op)
}

/// The request that shows a clause whole.
pub fn fetch(clause: &Provision) -> Step {
    Step::new("work").arg("op", "context").arg("id", &clause.contract).option("clause", &clause.handle)
}

/// Adds clauses under a title, each stretch under its heading, or nothing if there are none.
pub fn write_clauses<'p>(out: &mut Text, title: &str, clauses: impl IntoIterator<Item = &'p Provision>) {
    let mut last = None;
    for Provision { handle, contract, criticality, heading, text, .. } in clauses {
        if last.is_none() {
            out.heading(format_args!("{title}:"));
        }
        match last.replace((contract, heading)) {
            Some(before) if before == (contract, heading) => {}
            Some((before, _)) if before == contract => out.line(format_args!("# {heading}")),
            _ => out.line(format_args!("# {heading} (contract {contract})")),
        }
        out.line(format_args!("{handle} {criticality}"));
        out.quote(text);
    }
}
