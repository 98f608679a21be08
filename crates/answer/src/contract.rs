//! Contracts as wholes, and their clauses.

use std::collections::BTreeMap;
use std::fmt::{
    Display, {self},
};

use lodemap_ledger::contract::{Binding, Contract, Criticality, Dropped, Generation, Promotion};
use lodemap_records::contracts::{Provision, file_state};
use lodemap_records::{By, Checkout, WorkTree, headline};
use serde::Serialize;

use crate::{Answer, Page, Reply, Rest, Result, Sheet, Step, Text, Window};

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
pub struct Counts(BTreeMap<Criticality, usize>);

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

pub fn list(sheet: &Sheet, tree: &WorkTree, all: Vec<Contract>) -> Result<Reply> {
    sheet.suggest(all.first().map_or(step("promote").arg("file", "FILE"), |first| step("status").arg("id", &first.id)));
    sheet
        .reply(&Listing { contracts: sheet.page("contracts", all, 20, |contract| Ok(Standing::new(tree, &contract)))? })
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
        changes: sheet.preview("changed clauses", changes, 20, Rest::Among(rest), Ok)?,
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
    let (promotions, all) = (contract.promotions.iter().enumerate().rev().collect(), Step::again().option("limit", 0));
    sheet.reply(&Shown {
        standing: Standing::new(checkout.tree, contract),
        counts: Counts::of(&contract.current),
        generations: sheet.preview("generations", promotions, 5, Rest::Among(all), past)?,
        clauses: sheet.page("clauses", Provision::all(checkout, contract), 0, Ok)?,
    })
}

/// A line for each clause that was added or dropped since work was bound, the most critical first.
pub fn changes_since(bound: &Binding, contract: &Contract) -> Vec<String> {
    match contract.promotions.iter().rposition(|it| it.hash == bound.hash).filter(|_| bound.id == contract.id) {
        Some(place) => changes(contract, place + 1),
        None => vec![format!("contract {} has superseded {}", contract.id, bound.id)],
    }
}

fn changes(contract: &Contract, from: usize) -> Vec<String> {
    let (since, current) = (&contract.promotions[from..], &contract.current);
    let added = current.clauses.iter().filter(|clause| since.iter().any(|it| it.added.contains(&clause.handle)));
    let added = added.map(|clause| (clause.criticality, "added", &clause.handle, current.at(clause.span)));
    let dropped = since.iter().flat_map(|it| &it.removed);
    let dropped = dropped.map(|Dropped { handle, criticality, text }| (*criticality, "dropped", handle, text.as_str()));
    let mut all: Vec<_> = dropped.chain(added).collect();
    all.sort_by_key(|&(criticality, ..)| criticality);
    all.into_iter()
        .map(|(criticality, what, handle, text)| format!("{what} {handle} {criticality}: {}", headline(text)))
        .collect()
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
        Counts(Criticality::ALL.iter().map(|&criticality| (criticality, count(criticality))).collect())
    }
}

impl Display for Counts {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let counts: Vec<_> = self.0.iter().map(|(criticality, count)| format!("{count} {criticality}")).collect();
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
        self.contracts.iter().for_each(|contract| out.line(contract));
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
