//! The work that a request may already be.

use std::cmp::Reverse;

use lodemap_ledger::work::request_key;
use lodemap_ledger::{RecordKind, Summary, meets};
use lodemap_model::Name;
use lodemap_store::{Error, View};

use super::wording::{ALIKE, SAME, Wording};
use crate::Checkout;

/// How many records are compared with a request: the open ones, then the latest.
const COMPARED: usize = 500;
/// A name with more definitions than this may be in a request by chance.
const MAX_NAMESAKES: usize = 3;

/// The work that a request is compared with.
#[derive(Clone, Default)]
pub struct Neighbours {
    /// That with the very same request.
    pub same: Option<Summary>,
    others: Vec<Summary>,
}

pub struct Alike {
    pub work: Summary,
    pub why: String,
}

impl Neighbours {
    pub fn read(view: &View<'_>, request: &str) -> Result<Neighbours, Error> {
        Ok(Neighbours { same: view.named(&request_key(request))?, others: view.list(RecordKind::Work, COMPARED)? })
    }

    /// Whether any of the open work could be found by its code.
    pub fn any_has_scope(&self) -> bool {
        self.others.iter().any(|work| work.open && !work.scope.is_empty())
    }

    /// The same request first, then open work on the same code, then the nearest in wording.
    pub fn alike(self, request: &str, code: &[String]) -> Vec<Alike> {
        let Neighbours { same, others } = self;
        let asked = Wording::of(request);

        let mut scored = Vec::new();
        for work in others.into_iter().filter(|work| same.as_ref().is_none_or(|same| same.id != work.id)) {
            let likeness = asked.likeness(&Wording::of(&work.title));
            if let Some(target) = work.scope.iter().find(|target| work.open && meets(target, code)) {
                let why = format!("it is working on {target}");
                scored.push((SAME + likeness, Alike { work, why }));
            } else if likeness >= ALIKE {
                scored.push((likeness, Alike { work, why: "the wording is alike".into() }));
            }
        }
        scored.sort_by_key(|&(score, _)| Reverse(score));

        let same = same.map(|work| Alike { work, why: "it is the same request".into() });
        same.into_iter().chain(scored.into_iter().map(|(_, alike)| alike)).collect()
    }
}

/// The files that a request names, and the definitions whose names are too rare in the map to be there by chance.
pub fn named_code(checkout: &Checkout<'_>, request: &str) -> Vec<String> {
    let Ok(graph) = checkout.graph() else { return Vec::new() };
    let paths = request
        .split(|c: char| c.is_whitespace() || "`'\"(),:;".contains(c))
        .filter_map(|word| graph.file_at(word.trim_end_matches('.')));
    let names = request.split(|c: char| !c.is_alphanumeric() && c != '_').map(Name::of);
    let rare = names.filter(|&name| graph.named(name).nth(MAX_NAMESAKES).is_none()).flat_map(|name| graph.named(name));
    let definitions = rare.filter(|symbol| symbol.kind.is_function() || symbol.kind.is_type());
    paths.map(|file| graph.file_symbol(file)).chain(definitions).map(|symbol| checkout.stored(symbol)).collect()
}
