//! The edits of a piece of work that none of its evidence speaks for.

use std::collections::BTreeSet;
use std::fmt::{self, Display};

use lodemap_graph::{ChangeKind, SymbolId, SymbolRef};
use lodemap_ledger::lies_in;
use lodemap_ledger::work::{Evidence, Freshness};
use lodemap_model::Flags;
use serde::Serialize;

use super::Support;
use super::basis::Basis;
use super::first_release::whole_files;
use crate::{Edit, Result};

#[derive(Default)]
pub struct Uncovered {
    pub code: Vec<SymbolId>,
    pub others: Vec<Loose>,
}

/// An edit that leaves no symbol to test: of a file that is not code, of imports alone, or a removal.
#[derive(Serialize)]
pub struct Loose {
    id: String,
    /// `edited`, `imports` or `removed`.
    change: &'static str,
}

/// What the reusable passes rest on, as stored ids.
#[derive(Default)]
struct Covered<'w> {
    targets: Vec<String>,
    anchors: BTreeSet<&'w str>,
    /// Those that are compared whole.
    files: BTreeSet<String>,
}

impl Support<'_, '_> {
    /// The edits since the baseline on which no reusable pass rests, and the functions that its tests do not execute.
    pub fn uncovered(&self) -> Result<Uncovered> {
        let checkout = self.checkout;
        let covered = self.covered()?;
        let targets: BTreeSet<_> = checkout.covered(&covered.targets).into_iter().collect();
        let mut uncovered = Uncovered::default();
        let mut files_named = BTreeSet::new();
        let mut others = Vec::new();
        let edits = checkout.edits_since(&self.work.terms.baseline)?;
        for edit in edits.iter() {
            let code = checkout.find(&edit.symbol).filter(|symbol| !symbol.is_text());
            match code.filter(|_| edit.kind != ChangeKind::Imports) {
                Some(symbol) if !covered.has(&edit.symbol, edit.path()) || self.is_passed_by(symbol, &targets)? => {
                    uncovered.code.push(symbol.id);
                    files_named.insert(edit.path());
                }
                Some(_) => {}
                None if covered.has_file_of(edit) => {}
                None => others.push(edit),
            }
        }

        // An import goes with the code that needs it, and what was in a removed file with that file.
        let removed = others.iter().filter(|edit| edit.kind == ChangeKind::Removed);
        let removed: BTreeSet<&str> = removed.map(|edit| edit.symbol.as_str()).collect();
        let is_implied = |edit: &Edit| {
            edit.symbol != edit.path() && removed.contains(edit.path())
                || edit.kind == ChangeKind::Imports && files_named.contains(edit.path())
        };
        let loose = |edit: &&Edit| Loose { id: checkout.shown(&edit.symbol), change: change_of(edit) };
        uncovered.others = others.iter().filter(|edit| !is_implied(edit)).map(loose).collect();
        Ok(uncovered)
    }

    fn covered(&self) -> Result<Covered<'_>> {
        let is_reusable = |evidence: &&Evidence| evidence.passed() && self.freshness(evidence) == Freshness::Reusable;
        let mut covered = Covered::default();
        for pass in self.work.current_evidence().filter(is_reusable) {
            let anchors = pass.anchors.iter().map(|(id, _)| id.as_str());
            if pass.by_file {
                covered.files.extend(anchors.map(str::to_owned));
            } else {
                covered.files.extend(whole_files(self.checkout, pass).into_iter().map(str::to_owned));
                covered.anchors.extend(anchors);
            }
            // Evidence goes stale with all the data that its code may read, but speaks only for what that code names.
            if pass.inputs.is_some() {
                let named = Basis::of_targets(self.checkout, &pass.covers)?.named;
                covered.files.extend(named.iter().map(|path| self.checkout.stored(path)));
            }
            covered.targets.extend(pass.covers.iter().cloned());
        }
        Ok(covered)
    }

    /// Whether the evidence is only of tests, whose records show that none of them runs a function.
    fn is_passed_by(&self, function: SymbolRef<'_>, targets: &BTreeSet<SymbolId>) -> Result<bool> {
        let graph = self.checkout.graph()?;
        let flags = |id: &SymbolId| graph.symbol(*id).flags;
        let is_test_code = |id: &SymbolId| flags(id).has(Flags::TEST_CODE);
        if !function.kind.is_function() || is_test_code(&function.id) || !targets.iter().all(is_test_code) {
            return Ok(false);
        }
        let recorded = self.checkout.recorded()?;
        let mut tests = targets.iter().filter(|id| flags(id).has(Flags::TEST)).peekable();
        Ok(tests.peek().is_some() && tests.all(|test| recorded.passes_by(graph, *test, &[function.id])))
    }
}

impl Covered<'_> {
    fn has(&self, id: &str, path: &str) -> bool {
        self.anchors.contains(id) || self.files.contains(path)
    }

    /// A target also stands for what the map has no symbol of: a picture in its folder, or what was removed from it.
    fn has_file_of(&self, edit: &Edit) -> bool {
        let path = edit.path();
        self.has(path, path) || self.targets.iter().any(|target| lies_in(path, target))
    }
}

fn change_of(edit: &Edit) -> &'static str {
    match edit.kind {
        ChangeKind::Removed => "removed",
        ChangeKind::Imports => "imports",
        _ => "edited",
    }
}

impl Display for Loose {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.change == "edited" { f.write_str(&self.id) } else { write!(f, "{} ({})", self.id, self.change) }
    }
}
