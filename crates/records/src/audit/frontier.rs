//! The items with which an audit starts.

use lodemap_analysis::change::Change;
use lodemap_analysis::symbols::function_around;
use lodemap_analysis::target::{Target, covered};
use lodemap_graph::{ChangeKind, CodeGraph, SymbolRef};
use lodemap_ledger::audit::{Audit, Item, Object, Survey as _};
use lodemap_model::{EdgeKind, SymbolKind};
use lodemap_relevance::Ranking;

use super::Survey;
use crate::Result;

/// A goal alone starts an audit with so many definitions, of those whose chance is this share of the best one's.
const MAX_RANKED: usize = 8;
const LEAST_SHARE_OF_CHANCE: f32 = 0.05;

impl Survey<'_, '_> {
    /// What is worth inspecting in a target.
    pub fn items_in(&self, target: &Target<'_>) -> Result<Vec<Item>> {
        let graph = self.checkout.graph()?;
        let mut symbols: Vec<SymbolRef<'_>> = covered(graph, target).into_iter().map(|id| graph.symbol(id)).collect();
        if symbols.len() > 1 {
            symbols.retain(|&symbol| is_worth_an_item(graph, symbol, target));
        }
        Ok(symbols.into_iter().map(|symbol| self.item(symbol, 0, "in scope", None)).collect())
    }

    /// The likeliest definitions for a goal.
    pub fn items_ranked(&self, ranking: &Ranking) -> Result<Vec<Item>> {
        let graph = self.checkout.graph()?;
        let least = ranking.candidates.first().map_or(0.0, |best| best.chance * LEAST_SHARE_OF_CHANCE);
        let likely = ranking.candidates.iter().filter(|candidate| candidate.chance >= least);
        let symbols =
            likely.map(|candidate| graph.symbol(candidate.symbol)).filter(|symbol| symbol.kind != SymbolKind::File);
        Ok(symbols.take(MAX_RANKED).map(|symbol| self.item(symbol, 0, "likely for the goal", None)).collect())
    }

    /// What an earlier audit did not inspect, and what no longer holds of it.
    pub fn items_left_by(&self, earlier: &Audit) -> Vec<Item> {
        let is_left = |object: &&Object| {
            let is_outdated = object.finding.iter().any(|(finding, _)| self.is_outdated(&object.item.symbol, finding));
            object.superseded_by.is_none() && (object.pending || is_outdated)
        };
        let item = |object: &Object| {
            let why = match &object.finding {
                Some((finding, _)) => format!("edited since `{}`", finding.verdict),
                None => "not inspected".into(),
            };
            Item { depth: 0, why: format!("{why} in {}", earlier.id), from: None, group: None, ..object.item.clone() }
        };
        earlier.objects.values().filter(is_left).map(item).collect()
    }

    /// What a diff edits, and what it may have broken.
    pub fn items_of(&self, change: &Change) -> Result<Vec<Item>> {
        let checkout = self.checkout;
        let graph = checkout.graph()?;
        let mut items = self.edited_items(graph, change)?;
        for site in &change.dangling {
            let symbol = graph.symbol(site.id);
            // A file that only imports the name has nothing to inspect but the symbols that use it, unless none does.
            let is_alone = || change.dangling.iter().all(|other| other.file != site.file || other.id == site.id);
            if symbol.kind != SymbolKind::File || is_alone() {
                items.push(self.item(symbol, 1, "still uses the removed", Some(checkout.stored(&site.target))));
            }
        }
        for &user in &change.former_users {
            items.push(self.item(graph.symbol(user), 1, "used what is now removed or changed", None));
        }
        Ok(items)
    }

    /// What a diff edits, each followed by its callers if its signature has changed.
    fn edited_items(&self, graph: &CodeGraph, change: &Change) -> Result<Vec<Item>> {
        let mut items = Vec::new();
        for edit in self.checkout.edits_in(change)? {
            let Some(symbol) = self.checkout.find(&edit.symbol) else { continue };
            let is_whole = matches!(edit.kind, ChangeKind::Added | ChangeKind::Moved);
            let is_listed = || change.symbols.iter().any(|changed| changed.id == Some(symbol.id));
            if is_whole && !is_worth_an_item(graph, symbol, &Target::ROOT) && !is_listed() {
                continue;
            }

            items.push(self.item(symbol, 0, &format!("in the diff ({})", edit.kind.as_str()), None));
            if edit.kind == ChangeKind::Signature {
                for (caller, why) in self.callers(&edit.symbol) {
                    items.push(self.item(
                        caller,
                        1,
                        &format!("{why} the changed signature of"),
                        Some(edit.symbol.clone()),
                    ));
                }
            }
        }
        Ok(items)
    }
}

/// Within a larger target, fields and inner functions are read with what holds them, and a file for its own code.
fn is_worth_an_item(graph: &CodeGraph, symbol: SymbolRef<'_>, target: &Target<'_>) -> bool {
    match symbol.kind {
        SymbolKind::Field | SymbolKind::Variant => false,
        SymbolKind::File | SymbolKind::Module => match symbol.language() {
            None => matches!(target, Target::Symbol(_)),
            Some(_) => graph.outgoing(symbol.id).any(|edge| edge.kind == EdgeKind::Calls),
        },
        _ => function_around(symbol).is_none(),
    }
}
