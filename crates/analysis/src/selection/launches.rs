//! Tests that may run a change by starting its program as a process, to which no edge leads.

use std::collections::BTreeSet;

use lodemap_graph::{Seed, Selection, SymbolId, SymbolRef};
use lodemap_languages::launch_words;
use lodemap_model::{Flags, SymbolKind};

use crate::{Result, Snapshot};

pub(super) struct Launches {
    /// Those that the change reaches, and that some launcher may start.
    pub(super) entry_points: Vec<SymbolId>,
    /// The test code that starts programs, in the languages of the entry points that the change reaches.
    pub(super) launchers: Vec<Seed>,
}

/// The entry points that some test may start.
pub fn launched(snapshot: &Snapshot) -> Result<Vec<SymbolId>> {
    Ok(Launches::among(snapshot, |_| true)?.entry_points)
}

impl Launches {
    pub(super) fn of(snapshot: &Snapshot, selections: &[Selection]) -> Result<Launches> {
        Launches::among(snapshot, |id| selections.iter().any(|selection| selection.chains.get(id).is_some()))
    }

    fn among(snapshot: &Snapshot, is_reached: impl Fn(SymbolId) -> bool) -> Result<Launches> {
        let entries = snapshot.graph().flagged(Flags::ENTRY_POINT);
        let mut entries: Vec<_> =
            entries.filter(|entry| !entry.flags.has(Flags::TEST_CODE) && is_reached(entry.id)).collect();

        let words: BTreeSet<_> = entries.iter().filter_map(|entry| entry.language()).flat_map(launch_words).collect();
        let mut launchers = Vec::new();
        for word in words {
            launchers.extend(test_code_spelling(snapshot, word)?);
        }
        entries.retain(|entry| launchers.iter().any(|launcher| launcher.family() == entry.family()));
        Ok(Launches {
            entry_points: entries.iter().map(|entry| entry.id).collect(),
            launchers: launchers.iter().map(|launcher| Seed::user(launcher.id)).collect(),
        })
    }
}

fn test_code_spelling<'a>(snapshot: &'a Snapshot, word: &str) -> Result<Vec<SymbolRef<'a>>> {
    let mut found = Vec::new();
    for id in snapshot.map().text()?.having_words(&word.replace(['_', '.'], " ")) {
        let symbol = snapshot.graph().symbol(id);
        let is_definition = symbol.language().is_some() && symbol.kind != SymbolKind::File;
        let is_test_code = symbol.flags.has(Flags::TEST_CODE);
        if is_definition && is_test_code && symbol.extent.of(&snapshot.source(symbol.file)?).contains(word) {
            found.push(symbol);
        }
    }
    Ok(found)
}
