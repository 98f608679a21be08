//! The open findings on some code.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::fmt::{self, Display};

use lodemap_graph::{SymbolId, SymbolRef};
use lodemap_ledger::{Baseline, Mark};
use lodemap_model::{AnchorHash, Freshness};
use lodemap_store::{Error, View};
use serde::Serialize;

use super::Standing;
use crate::{Access, By, Checkout, headline};

/// An open finding on a symbol that is here.
#[derive(Clone, Debug, Serialize)]
pub struct Remark {
    /// The audit's.
    pub id: String,
    /// `open`, or `recheck` once the code or what it calls has been edited.
    pub state: &'static str,
    pub finding: String,
    pub about: String,
    pub text: String,
    pub freshness: Freshness,
    #[serde(flatten)]
    pub by: By,
    #[serde(skip)]
    pub symbol: SymbolId,
}

impl Checkout<'_> {
    /// The open findings on the code that has been edited since a baseline, and on what holds it.
    pub fn remarks_on_edits(&self, access: &Access<'_>, baseline: &Baseline) -> crate::Result<Vec<Remark>> {
        let edits = self.edits_since(baseline)?;
        let edited = edits.iter().filter_map(|edit| self.find(&edit.symbol));
        let around = edited.flat_map(|symbol| symbol.ancestors().chain([symbol]));
        let symbols: BTreeMap<_, _> = around.map(|symbol| (symbol.id, symbol)).collect();
        let symbols: Vec<_> = symbols.into_values().collect();
        Ok(self.remarks(access.glance(|view| self.marks(view, &symbols))))
    }

    /// The marks that may be on each of `symbols`.
    pub fn marks(&self, view: &View<'_>, symbols: &[SymbolRef<'_>]) -> Result<Vec<(SymbolId, Mark)>, Error> {
        let mut marks = Vec::new();
        for &symbol in symbols {
            let found = view.marks(&self.stored(symbol), &AnchorHash::new(symbol.hashes.whole))?;
            marks.extend(found.into_iter().map(|mark| (symbol.id, mark)));
        }
        Ok(marks)
    }

    /// The marks whose anchors do lead to their symbols.
    pub fn remarks(&self, mut marks: Vec<(SymbolId, Mark)>) -> Vec<Remark> {
        marks.sort_by_key(|(_, mark)| Reverse(mark.by.time));
        let remark = |(symbol, Mark { record, anchor, footing, state: finding, text, by }): (SymbolId, Mark)| {
            let Standing { freshness, symbol: found, .. } = Standing::at(self, &anchor, footing.as_ref());
            let about = found.filter(|found| found.id == symbol)?.to_string();
            let state = if freshness == Freshness::Changed { "recheck" } else { "open" };
            Some(Remark { id: record, state, finding, about, text, freshness, by: By::from(&by), symbol })
        };
        marks.into_iter().filter_map(remark).collect()
    }
}

impl Remark {
    pub fn line(&self) -> String {
        let text = if self.text.is_empty() { String::new() } else { format!(": {}", headline(&self.text)) };
        format!("{} in {}{text} ({})", self.finding, self.about, self.by)
    }
}

impl Display for Remark {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}: {}", self.id, self.state, self.line())
    }
}
