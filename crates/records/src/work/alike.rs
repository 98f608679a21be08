//! The work that a request may already be.

use std::collections::BTreeSet;

use lodemap_index::text::tokenize;
use lodemap_ledger::{Summary, meets};
use lodemap_model::Name;

use crate::Checkout;

const FILLER: &str = "a an and the of to in on for with is it that this when should must please make add fix";

/// The same request first, then open work on the same code, then the nearest in wording.
pub fn candidates(
    request: &str,
    code: &[String],
    same: Option<Summary>,
    others: Vec<Summary>,
) -> Vec<(Summary, String)> {
    let filler = tokenize(FILLER);
    let terms =
        |text: &str| -> BTreeSet<String> { tokenize(text).into_iter().filter(|term| !filler.contains(term)).collect() };
    let asked = terms(request);
    let mut scored = Vec::new();
    for work in others.into_iter().filter(|work| same.as_ref().is_none_or(|same| same.id != work.id)) {
        let theirs = terms(&work.title);
        let likeness = 200 * asked.intersection(&theirs).count() / (asked.len() + theirs.len()).max(1);
        match work.scope.iter().find(|target| work.open && meets(target, code)).cloned() {
            Some(target) => scored.push((100 + likeness, work, format!("it is working on {target}"))),
            None if likeness >= 50 => scored.push((likeness, work, "the wording is alike".into())),
            None => {}
        }
    }
    scored.sort_by_key(|&(score, _, _)| std::cmp::Reverse(score));
    let same = same.map(|work| (work, "it is the same request".into()));
    same.into_iter().chain(scored.into_iter().map(|(_, work, why)| (work, why))).collect()
}

/// The files that a request names, and the definitions whose names are too rare in the map to be there by chance.
pub fn named_code(checkout: &Checkout<'_>, request: &str) -> Vec<String> {
    let Ok(graph) = checkout.graph() else { return Vec::new() };
    let paths = request
        .split(|c: char| c.is_whitespace() || "`'\"(),:;".contains(c))
        .filter_map(|word| graph.file_at(word.trim_end_matches('.')));
    let names = request.split(|c: char| !c.is_alphanumeric() && c != '_').map(Name::of);
    let rare = names.filter(|&name| graph.named(name).nth(3).is_none()).flat_map(|name| graph.named(name));
    let definitions = rare.filter(|symbol| symbol.kind.is_function() || symbol.kind.is_type());
    paths.map(|file| graph.file_symbol(file)).chain(definitions).map(|symbol| checkout.stored(symbol)).collect()
}
