//! What speaks for one symbol, beside what speaks for its file.

use std::collections::BTreeMap;

use lodemap_graph::{SymbolId, SymbolRef};
use lodemap_index::Changed;
use lodemap_index::text::Field;
use lodemap_model::EdgeKind;

use super::reach;
use crate::evidence::Evidence;
use crate::role::owner;
use crate::weights::Feature;
use crate::{Role, translations};

/// The stems by which a title asks for a test, for documentation, or for a translation.
const TEST_WORDS: [&str; 1] = ["test"];
const PROSE_WORDS: [&str; 4] = ["doc", "document", "readm", "changelog"];
const TRANSLATION_WORDS: [&str; 2] = ["translat", "reword"];

impl Evidence<'_> {
    pub(crate) fn symbol_features(&self, symbol: SymbolRef<'_>) -> Result<Vec<Feature>, Changed> {
        let id = symbol.id;
        let at = symbol.id.index();
        let of = |values: &BTreeMap<SymbolId, f32>| values.get(&id).copied().unwrap_or(0.0);
        let [in_title, in_prose, in_code, _] = self.pointers.named.get(&id).copied().unwrap_or_default();
        let is = |role| f32::from(self.roles[at] == role);
        let is_function = f32::from(symbol.kind.is_function());
        let index = self.map.text()?;
        let calls =
            self.graph.outgoing(id).filter(|edge| edge.kind == EdgeKind::Calls && edge.confidence.is_asserted());
        Ok(self.weights.apply([
            ("words", self.matches.symbols.task[at]),
            ("title_words", self.matches.symbols.title[at]),
            ("owner_in_title", self.share_of_title(owner(symbol))),
            ("name_in_task", self.name_in_task(symbol)),
            ("named_in_title", in_title),
            ("named_in_prose", in_prose),
            ("named_in_code", in_code),
            ("frame", of(&self.pointers.frames)),
            ("cited", of(&self.pointers.cited)),
            ("label", of(&self.labels.beliefs)),
            ("quoted", of(&self.quotes.triples).ln_1p()),
            ("title_phrase", of(&self.quotes.pairs).ln_1p()),
            ("behind", reach(self.behind[at])),
            ("around", reach(self.around[at])),
            ("function", is_function),
            ("whole_file", f32::from(symbol.parent().is_none())),
            ("callees", is_function * (calls.count() as f32).ln_1p()),
            ("length", is_function * (symbol.end_line.saturating_sub(symbol.start_line) as f32).ln_1p()),
            ("body", (index.length(id, Field::Body) as f32).ln_1p()),
            ("doc_length", (index.length(id, Field::Doc) as f32).ln_1p()),
            ("branches", self.matches.sizes.branches[at].ln_1p()),
            ("test", is(Role::Test)),
            ("prose", is(Role::Prose)),
            ("aside", is(Role::Aside)),
            ("configuration", is(Role::Configuration)),
            ("asked_for", f32::from(self.is_asked_for(symbol))),
        ]))
    }

    /// The mean of what the task makes of each term of its name.
    fn name_in_task(&self, symbol: SymbolRef<'_>) -> f32 {
        let terms = if symbol.parent().is_none() { Vec::new() } else { self.query.shared_with(symbol.name()) };
        terms.iter().flatten().map(|term| term.weight).sum::<f32>() / terms.len().max(1) as f32
    }

    /// Whether it is no part of the product, and yet of the kind that the title speaks of.
    fn is_asked_for(&self, symbol: SymbolRef<'_>) -> bool {
        let words: &[&str] = match self.roles[symbol.id.index()] {
            Role::Test => &TEST_WORDS,
            Role::Prose => &PROSE_WORDS,
            Role::Aside if translations::is_translation(symbol.path()) => &TRANSLATION_WORDS,
            _ => &[],
        };
        self.query.title_says(words) > 0
    }
}
