//! What each match of a diff's new side was on its old side.

use lodemap_analysis::change::Past;
use lodemap_analysis::routes::named_handler;
use lodemap_analysis::{Result, Snapshot};
use lodemap_graph::{CodeGraph, SymbolId, SymbolRef};
use lodemap_languages::words;
use lodemap_model::{SymbolKey, SymbolKind};
use rustc_hash::{FxHashMap, FxHashSet};

/// The share of their words that two symbols have in common if one may be the other, renamed and edited.
const MIN_LIKENESS: f64 = 0.7;
/// So many symbols that are gone are compared with one new match, which keeps the time linear.
const MAX_COMPARED: usize = 200;

#[derive(Clone, Copy)]
pub(super) struct Former {
    pub(super) id: SymbolId,
    /// Only its text is alike.
    pub(super) is_guess: bool,
}

pub(super) struct Formers<'a> {
    before: &'a Snapshot,
    now: &'a Snapshot,
    by_identity: FxHashMap<Identity<'a>, SymbolId>,
    /// The symbols without a successor, by their kind and their file. `None` stands for the files that are gone.
    gone: FxHashMap<(SymbolKind, Option<&'a str>), Vec<SymbolId>>,
    /// One symbol of the old side excuses one of the new.
    taken: FxHashSet<SymbolId>,
}

/// What a symbol is known by when its id has changed.
#[derive(PartialEq, Eq, Hash)]
enum Identity<'g> {
    Key(SymbolKey),
    /// A route that another file declares.
    Name(&'g str),
    /// A route with another pattern, by its method and its named handler.
    Handler(&'g str, SymbolKey),
}

impl<'a> Formers<'a> {
    pub(super) fn new(before: &'a Snapshot, now: &'a Snapshot, past: &Past) -> Formers<'a> {
        let (by_identity, gone, taken) = Default::default();
        let mut formers = Formers { before, now, by_identity, gone, taken };
        let graph = now.graph();
        for symbol in before.graph().symbols().filter(|symbol| graph.with_key(symbol.key).is_none()) {
            for identity in identities(before.graph(), symbol, &|key| past.successor(key)) {
                formers.by_identity.entry(identity).or_insert(symbol.id);
            }
            if past.successor(symbol.key) == symbol.key {
                let path = Some(symbol.path()).filter(|path| graph.file_at(path).is_some());
                formers.gone.entry((symbol.kind, path)).or_default().push(symbol.id);
            }
        }
        formers
    }

    /// In the order of `ids`. Guesses come last, so that none takes what another symbol is known to have been.
    pub(super) fn of(mut self, ids: &[SymbolId]) -> Result<Vec<Option<Former>>> {
        let graph = self.now.graph();
        let mut formers: Vec<_> = ids.iter().map(|&id| self.known(graph.symbol(id))).collect();
        for (former, &id) in formers.iter_mut().zip(ids).filter(|(former, _)| former.is_none()) {
            *former = self.guessed(graph.symbol(id))?;
        }
        Ok(formers)
    }

    fn known(&mut self, symbol: SymbolRef<'a>) -> Option<Former> {
        let by_identity = || {
            let identities = identities(self.now.graph(), symbol, &|key| key);
            identities
                .iter()
                .filter_map(|identity| self.by_identity.get(identity).copied())
                .find(|&id| self.taken.insert(id))
        };
        Some(Former { id: self.before.graph().with_key(symbol.key).or_else(by_identity)?, is_guess: false })
    }

    fn guessed(&mut self, symbol: SymbolRef<'a>) -> Result<Option<Former>> {
        let lists = [Some(symbol.path()), None].into_iter().filter_map(|path| self.gone.get(&(symbol.kind, path)));
        let candidates: Vec<_> = lists.flatten().take(MAX_COMPARED).filter(|id| !self.taken.contains(id)).collect();
        if candidates.is_empty() {
            return Ok(None);
        }
        let own = wording(self.now, symbol)?;
        let mut best = (MIN_LIKENESS, None);
        for &id in candidates {
            let likeness = likeness(&own, &wording(self.before, self.before.graph().symbol(id))?);
            if likeness > best.0 {
                best = (likeness, Some(id));
            }
        }
        self.taken.extend(best.1);
        Ok(best.1.map(|id| Former { id, is_guess: true }))
    }
}

fn identities<'g>(
    graph: &'g CodeGraph,
    symbol: SymbolRef<'g>,
    key_now: &dyn Fn(SymbolKey) -> SymbolKey,
) -> Vec<Identity<'g>> {
    if symbol.kind != SymbolKind::Route {
        return vec![Identity::Key(key_now(symbol.key))];
    }
    let method = symbol.name().split(' ').next().unwrap_or_default();
    let handler = named_handler(graph, symbol).map(|handler| Identity::Handler(method, key_now(handler.key)));
    [Identity::Name(symbol.name())].into_iter().chain(handler).collect()
}

fn wording(snapshot: &Snapshot, symbol: SymbolRef<'_>) -> Result<FxHashSet<String>> {
    let code = named_handler(snapshot.graph(), symbol).unwrap_or(symbol);
    let source = snapshot.source(code.file)?;
    Ok(snapshot.lines_of(code)?.flat_map(|line| words(source.unmasked_line(line))).map(str::to_owned).collect())
}

/// Dice's coefficient.
fn likeness(a: &FxHashSet<String>, b: &FxHashSet<String>) -> f64 {
    2.0 * a.intersection(b).count() as f64 / (a.len() + b.len()).max(1) as f64
}
