//! What speaks for all the candidates in one file.

use lodemap_graph::SymbolRef;
use lodemap_index::Changed;
use lodemap_index::text::{Format, format_of};

use super::reach;
use crate::evidence::Evidence;
use crate::weights::Feature;

/// The stems by which a title speaks of what is on a screen, of its looks, of a database, and of running the product.
const SCREEN_WORDS: [&str; 26] = [
    "button",
    "click",
    "dashboard",
    "dialog",
    "display",
    "dropdown",
    "form",
    "hide",
    "icon",
    "input",
    "label",
    "layout",
    "link",
    "menu",
    "mobil",
    "modal",
    "navbar",
    "page",
    "screen",
    "scroll",
    "show",
    "shown",
    "sidebar",
    "tab",
    "tooltip",
    "ui",
];
const LOOK_WORDS: [&str; 22] = [
    "align",
    "background",
    "border",
    "center",
    "color",
    "colour",
    "contrast",
    "css",
    "dark",
    "font",
    "height",
    "layout",
    "margin",
    "mobil",
    "overflow",
    "overlap",
    "pad",
    "space",
    "style",
    "theme",
    "width",
    "wrap",
];
const DATA_WORDS: [&str; 12] =
    ["column", "constraint", "databas", "db", "index", "migrat", "mysql", "postgr", "queri", "schema", "sql", "sqlite"];
const RUNNING_WORDS: [&str; 13] = [
    "build",
    "ci",
    "compos",
    "config",
    "contain",
    "depend",
    "docker",
    "dockerfil",
    "entrypoint",
    "env",
    "instal",
    "script",
    "workflow",
];
/// The endings of programs that are mostly markup.
const COMPONENTS: [&str; 5] = [".astro", ".jsx", ".svelte", ".tsx", ".vue"];
/// The logarithm of the number of terms in a file of the usual size.
const USUAL_SIZE: f32 = 6.0;

impl Evidence<'_> {
    pub(crate) fn file_features(&self, file: SymbolRef<'_>) -> Result<Vec<Feature>, Changed> {
        let id = file.file;
        let at = file.file.index();
        let symbols = file.id.index()..file.id.index() + self.graph.file(id).outline.symbols.len();
        let words = &self.matches.symbols.task[symbols.clone()];
        let holding = self.matches.holdings[at];
        let size = self.matches.sizes.terms[at].ln_1p() - USUAL_SIZE;
        let record = self.past.files[at];
        let quotes = self.quotes.triples.range(file.id..).take_while(|(symbol, _)| symbols.contains(&symbol.index()));
        let mut features = self.weights.apply([
            ("file_words", self.matches.files.task[at]),
            ("file_title_words", self.matches.files.title[at]),
            ("file_uses", holding.uses),
            ("file_rare_words", holding.rare_words.ln_1p()),
            ("file_rivals", words.iter().map(|score| score.powi(4)).sum::<f32>().ln_1p()),
            ("file_quoted", quotes.map(|(_, &runs)| runs).fold(0.0, f32::max).ln_1p()),
            ("file_cited", self.pointers.files.get(&id).copied().unwrap_or(0.0)),
            ("file_behind", reach(self.behind[symbols.clone()].iter().sum())),
            ("file_imported", reach(self.imported[symbols.clone()].iter().sum())),
            ("file_branches", self.matches.sizes.branches[symbols.clone()].iter().sum::<f32>().ln_1p()),
            ("file_size", size),
            ("odd_size", size * size),
            ("text_file", f32::from(file.is_text())),
            ("kind_in_title", self.query.title_says(self.words_for(file)).min(2) as f32),
            ("edited", f32::from(self.edited.contains(&id))),
            ("changed_lately", (3.0 * record.lately).ln_1p()),
            ("changed_last", record.freshness),
            ("changed_often", record.often.ln_1p()),
            ("changed_alike", (5.0 * record.alike).ln_1p()),
            ("folder_alike", record.folder_lift),
            ("ending_alike", record.ending_lift),
        ]);
        features.extend(self.path_features(file.path())?);
        Ok(features)
    }

    /// The words by which people speak of what a file of its kind does. Plain code has none.
    fn words_for(&self, file: SymbolRef<'_>) -> &'static [&'static str] {
        match format_of(file.path()) {
            _ if !self.roles[file.id.index()].is_shipped() => &[],
            Some(Format::Template) => &SCREEN_WORDS,
            Some(Format::Program) if COMPONENTS.iter().any(|ending| file.path().ends_with(ending)) => &SCREEN_WORDS,
            Some(Format::Style) => &LOOK_WORDS,
            Some(Format::Schema) => &DATA_WORDS,
            Some(Format::Script | Format::Configuration) => &RUNNING_WORDS,
            _ => &[],
        }
    }
}
