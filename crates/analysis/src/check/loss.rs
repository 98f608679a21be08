//! What has become of the target of a dangling use, in words.

use lodemap_graph::{ChangeKind, CodeGraph, SymbolRef};
use lodemap_languages::{Rules, module_name};
use lodemap_model::{Flags, SymbolKey};

use crate::change::{Change, Changed};
use crate::symbols::segments;

pub(super) struct Loss<'a> {
    /// An id, or a bare name.
    pub target: &'a str,
    /// As code spells it.
    pub name: &'a str,
    pub message: String,
}

impl<'a> Loss<'a> {
    pub(super) fn of(graph: &CodeGraph, change: &Change, target: &'a str) -> Loss<'a> {
        let there = graph.with_key(SymbolKey::of(target)).map(|id| graph.symbol(id));
        let is_there = there.is_some();
        let name = match target.split_once("::") {
            Some((_, qualified)) => segments(qualified).pop().unwrap_or(qualified),
            None if is_there || change.paths.iter().any(|path| path == target) => module_name(target),
            None => {
                return Loss { target, name: target, message: format!("{target} can no longer be found from here") };
            }
        };
        let fate = match successor(change, target) {
            _ if there.is_some_and(is_prototype) => "is declared, but no longer has a body".to_owned(),
            _ if is_there => format!("can no longer be reached from here; it is {target}"),
            Some((was, now)) if was != target => format!("is no longer here; {was} is now {}", now.symbol.id),
            Some((_, now)) if now.change == ChangeKind::Renamed && now.symbol.id != now.symbol.path => {
                format!("was renamed to {} in {}", now.symbol.name, now.symbol.path)
            }
            Some((was, now)) => format!("has moved from {was} to {}", now.symbol.id),
            None => format!("no longer exists; it was {target}"),
        };
        Loss { target, name, message: format!("{name} {fate}") }
    }
}

/// Whether `inner` is the id `outer`, or that of something inside it.
pub(super) fn holds(outer: &str, inner: &str) -> bool {
    inner.strip_prefix(outer).is_some_and(|rest| rest.is_empty() || rest.starts_with(['.', ':']))
}

/// The target if it has a new id, or else the nearest thing around it that has, with the id that it had.
fn successor<'c>(change: &'c Change, target: &str) -> Option<(&'c str, &'c Changed)> {
    let with_new_ids = change.symbols.iter().filter_map(|changed| Some((changed.was.as_deref()?, changed)));
    with_new_ids.filter(|(was, _)| holds(was, target)).max_by_key(|(was, _)| was.len())
}

fn is_prototype(symbol: SymbolRef) -> bool {
    symbol.flags.has(Flags::DECLARATION) && symbol.language().is_some_and(|language| Rules::of(language).has_includes)
}
