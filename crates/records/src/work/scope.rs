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

pub fn of_task(checkout: &Checkout<'_>, task: &str) -> Result<Scope> {
    let (graph, map) = (checkout.graph()?, checkout.map()?);
    let ranking = rank(map, &Task::read(task), &Hints::default())?;
    let stored = |symbols: &[SymbolRef<'_>]| symbols.iter().map(|symbol| checkout.stored(symbol)).collect::<Vec<_>>();
    let named: Vec<_> = ranking.named.iter().map(|&id| graph.symbol(id)).collect();
    if !named.is_empty() {
        // In "`total` in cart.py", the file only says which.
        let is_qualifier =
            |it: &SymbolRef<'_>| named.iter().any(|inner| inner.ancestors().any(|around| around.id == it.id));
        return Ok(Scope::Certain(stored(&named.iter().copied().filter(|it| !is_qualifier(it)).collect::<Vec<_>>())));
    }
    let likely = ranking.candidates.iter().filter(|candidate| candidate.matching >= LIKELY);
    let likely: Vec<_> = likely.map(|it| graph.symbol(it.symbol)).filter(|&it| Role::of(it) != Role::Test).collect();
    let files: BTreeSet<_> = likely.iter().map(|symbol| symbol.file).collect();
    Ok(match ranking.judgement.verdict {
        Verdict::Act if (1..=MAX_SYMBOLS).contains(&likely.len()) && files.len() <= MAX_FILES => {
            Scope::Guessed(stored(&likely))
        }
        Verdict::Abstain => Scope::Incoherent(Vec::new()),
        _ => Scope::Incoherent(
            ranking.candidates.iter().take(MAX_SYMBOLS).map(|it| graph.symbol(it.symbol).to_string()).collect(),
        ),
    })
}

/// `tasks` are numbers, each with all that it may edit. Returns groups that can run side by side, one after another.
pub fn waves(checkout: &Checkout<'_>, tasks: &[(usize, Vec<String>)]) -> (Vec<Vec<usize>>, Vec<Conflict>) {
    let (mut waves, mut conflicts) = (Vec::<Vec<usize>>::new(), Vec::new());
    for (place, (number, code)) in tasks.iter().enumerate() {
        // A task comes after every earlier one that it meets, so that their order is kept.
        let mut wave = 0;
        for (earlier, theirs) in &tasks[..place] {
            if let Some(on) = code.iter().find(|id| meets(id, theirs)) {
                conflicts.push(Conflict { tasks: [*earlier, *number], on: checkout.shown(on) });
                wave = wave.max(waves.iter().position(|wave| wave.contains(earlier)).map_or(0, |found| found + 1));
            }
        }
        waves.resize(waves.len().max(wave + 1), Vec::new());
        waves[wave].push(*number);
    }
    (waves, conflicts)
}
