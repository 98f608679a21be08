//! The code that a delegated task is about, and which tasks keep out of each other's way.

use std::collections::BTreeSet;

use lodemap_graph::SymbolRef;
use lodemap_ledger::meets;
use lodemap_relevance::{Hints, Role, Task, Verdict, rank};
use serde::Serialize;

use crate::{Checkout, Result};

/// A candidate that matches at least this well, where the best has 1, may be where the task is done.
const LIKELY: f32 = 0.8;
/// A scope that has to be guessed is coherent if the likely candidates are no more, and in no more files, than this.
const MAX_SYMBOLS: usize = 5;
const MAX_FILES: usize = 2;

pub enum Scope {
    /// Stored targets, which were given or which the task names.
    Certain(Vec<String>),
    Guessed(Vec<String>),
    /// With the ids of the nearest candidates.
    Incoherent(Vec<String>),
}

/// Two tasks, by their numbers, that may both edit `on`.
#[derive(Serialize)]
pub struct Conflict {
    pub tasks: [usize; 2],
    pub on: String,
}

/// A task, by its number, with the stored ids and targets that it may edit.
pub struct Assignment<'a> {
    pub number: usize,
    pub may_edit: &'a [String],
}

pub struct Schedule {
    /// Groups of tasks, by number, that can run side by side, one group after another.
    pub waves: Vec<Vec<usize>>,
    pub conflicts: Vec<Conflict>,
}

pub fn of_task(checkout: &Checkout<'_>, task: &str) -> Result<Scope> {
    let graph = checkout.graph()?;
    let ranking = rank(checkout.map()?, &Task::read(task), &Hints::default())?;
    let stored = |symbols: &[SymbolRef<'_>]| symbols.iter().map(|symbol| checkout.stored(symbol)).collect::<Vec<_>>();

    let named: Vec<_> = ranking.named.iter().map(|&id| graph.symbol(id)).collect();
    if !named.is_empty() {
        // In "`total` in cart.py", the file only says which.
        let is_qualifier =
            |outer: &SymbolRef<'_>| named.iter().any(|inner| inner.ancestors().any(|around| around.id == outer.id));
        let innermost: Vec<_> = named.iter().copied().filter(|symbol| !is_qualifier(symbol)).collect();
        return Ok(Scope::Certain(stored(&innermost)));
    }

    let likely = ranking.candidates.iter().filter(|candidate| candidate.matching >= LIKELY);
    let likely = likely.map(|candidate| graph.symbol(candidate.symbol));
    let likely: Vec<_> = likely.filter(|&symbol| Role::of(symbol) != Role::Test).collect();
    let files: BTreeSet<_> = likely.iter().map(|symbol| symbol.file).collect();
    Ok(match ranking.judgement.verdict {
        Verdict::Act if (1..=MAX_SYMBOLS).contains(&likely.len()) && files.len() <= MAX_FILES => {
            Scope::Guessed(stored(&likely))
        }
        Verdict::Abstain => Scope::Incoherent(Vec::new()),
        _ => {
            let nearest = ranking.candidates.iter().take(MAX_SYMBOLS);
            Scope::Incoherent(nearest.map(|candidate| graph.symbol(candidate.symbol).to_string()).collect())
        }
    })
}

impl Schedule {
    pub fn of(checkout: &Checkout<'_>, tasks: &[Assignment<'_>]) -> Schedule {
        let mut waves = Vec::<Vec<usize>>::new();
        let mut conflicts = Vec::new();
        for (place, task) in tasks.iter().enumerate() {
            // A task comes after every earlier one that it meets, so that their order is kept.
            let mut wave = 0;
            for earlier in &tasks[..place] {
                let Some(on) = task.may_edit.iter().find(|id| meets(id, earlier.may_edit)) else { continue };
                conflicts.push(Conflict { tasks: [earlier.number, task.number], on: checkout.shown(on) });
                if let Some(earlier_wave) = waves.iter().position(|wave| wave.contains(&earlier.number)) {
                    wave = wave.max(earlier_wave + 1);
                }
            }
            waves.resize(waves.len().max(wave + 1), Vec::new());
            waves[wave].push(task.number);
        }
        Schedule { waves, conflicts }
    }
}
