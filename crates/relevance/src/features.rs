//! The measurements of a candidate that the weights apply to. `weights.txt` says what each means.

use std::collections::BTreeMap;

use lodemap_graph::{SymbolId, SymbolRef};
use lodemap_index::Changed;
use lodemap_index::text::{Field, tokenize};
use lodemap_languages::folder_stems;

use crate::Role;
use crate::evidence::Evidence;
use crate::query::Term;
use crate::role::owner;
use crate::weights::{Feature, named};

/// The stems by which a title asks for a test, or for documentation.
const TEST_WORDS: [&str; 1] = ["test"];
const PROSE_WORDS: [&str; 4] = ["doc", "document", "readm", "changelog"];

impl Evidence<'_> {
    pub(crate) fn symbol_features(&self, symbol: SymbolRef<'_>) -> Result<Vec<Feature>, Changed> {
        let id = symbol.id;
        let at = symbol.id.index();
        let of = |values: &BTreeMap<SymbolId, f32>| values.get(&id).copied().unwrap_or(0.0);
        let [in_title, in_prose, ..] = self.pointers.named.get(&id).copied().unwrap_or_default();
        let is = |role| f32::from(self.roles[at] == role);
        let asks = |words: &[&str]| {
            f32::from(words.iter().filter_map(|word| self.query.term(word)).any(|term| term.title_weight > 0.0))
        };
        let is_function = f32::from(symbol.kind.is_function());
        Ok(named([
            ("words", self.matches.symbols.task[at]),
            ("title_words", self.matches.symbols.title[at]),
            ("owner_in_title", self.share_of_title(owner(symbol))),
            ("named_in_title", in_title),
            ("named_in_prose", in_prose),
            ("frame", of(&self.pointers.frames)),
            ("cited", of(&self.pointers.cited)),
            ("quoted", of(&self.quotes.triples).ln_1p()),
            ("title_phrase", of(&self.quotes.pairs).ln_1p()),
            ("behind", reach(self.behind[at])),
            ("around", reach(self.around[at])),
            ("tested", reach(self.tested[at])),
            ("function", is_function),
            ("whole_file", f32::from(symbol.parent().is_none())),
            ("length", is_function * (symbol.end_line.saturating_sub(symbol.start_line) as f32).ln_1p()),
            ("doc_length", (self.map.text()?.length(id, Field::Doc) as f32).ln_1p()),
            ("test", is(Role::Test)),
            ("prose", is(Role::Prose)),
            ("aside", is(Role::Aside)),
            ("asked_for", is(Role::Test) * asks(&TEST_WORDS) + is(Role::Prose) * asks(&PROSE_WORDS)),
        ]))
    }

    /// Those that all candidates in a file share.
    pub(crate) fn file_features(&self, file: SymbolRef<'_>, candidates: &[SymbolRef<'_>]) -> Vec<Feature> {
        let id = file.file;
        let at = file.file.index();
        let symbols = file.id.index()..file.id.index() + self.graph.file(id).outline.symbols.len();
        let path = file.path().rsplit_once('.').map_or(file.path(), |(path, _)| path);
        let path = without_folder_stems(path);
        let mut terms = tokenize(path.split_once('/').map_or(path, |(_, below_top)| below_top));
        terms.dedup();
        let mean = |weight: &dyn Fn(&str) -> f32| {
            terms.iter().map(|term| weight(term)).sum::<f32>() / terms.len().max(1) as f32
        };
        named([
            ("file_words", self.matches.files.task[at]),
            ("file_title_words", self.matches.files.title[at]),
            (
                "file_rivals",
                candidates.iter().map(|rival| self.matches.symbols.task[rival.id.index()].powi(4)).sum::<f32>().ln_1p(),
            ),
            ("path_in_title", mean(&|term| self.query.term(term).map_or(0.0, |term| term.title_weight))),
            ("path_in_task", mean(&|term| self.query.loose_weight(term))),
            ("path_share", self.share_of_title(path)),
            ("file_cited", self.pointers.files.get(&id).copied().unwrap_or(0.0)),
            ("file_behind", reach(self.behind[symbols.clone()].iter().sum())),
            ("file_imported", reach(self.imported[symbols.clone()].iter().sum())),
            ("file_symbols", (symbols.len() as f32).ln()),
            ("edited", f32::from(self.edited.contains(&id))),
            ("history", self.history.get(&id).copied().unwrap_or(0.0)),
        ])
    }

    /// How much of what the title says is in `text`.
    fn share_of_title(&self, text: &str) -> f32 {
        let worth = |term: &Term| if term.files > 0 { term.title_weight * term.rarity } else { 0.0 };
        let all: f32 = self.query.terms.iter().map(worth).sum();
        self.query.shared_with(text).into_iter().flatten().map(worth).sum::<f32>() / all.max(f32::MIN_POSITIVE)
    }
}

/// What arrives by a walk falls off steeply with each step, so it is its logarithm that is weighed.
fn reach(arrived: f32) -> f32 {
    (arrived * 500.0).ln_1p()
}

/// A path that has no ending, less the last segments that only stand for their folder.
fn without_folder_stems(mut path: &str) -> &str {
    for stem in folder_stems() {
        while let Some(folder) = path.strip_suffix(stem).and_then(|rest| rest.strip_suffix('/')) {
            path = folder;
        }
    }
    path
}
