//! The methods that code may call by a name which it puts together, as in `"visit_" + kind` or `name + "Action"`.

use lodemap_graph::{CodeGraph, SymbolRef};
use lodemap_languages::Rules;
use lodemap_model::{Flags, SymbolKind};

use crate::symbols::is_unnamed;

/// So many methods of one class that nothing names, and that start or end alike, suggest a computed name.
pub const FAMILY: usize = 3;
/// A larger class is judged by its first members.
const MAX_MEMBERS: usize = 500;
/// With these, methods are alike without being picked by a name.
const USUAL_VERBS: [&str; 5] = ["get", "set", "is", "has", "to"];

/// `method` may be of an earlier graph than `graph`.
pub(crate) fn may_have_computed_name(graph: &CodeGraph, method: SymbolRef<'_>) -> bool {
    let is_dynamic = method.language().is_some_and(|language| !Rules::of(language).is_static);
    let class = method.parent().and_then(|class| graph.with_key(class.key)).map(|id| graph.symbol(id));
    let Some(class) = class.filter(|_| is_dynamic && method.kind == SymbolKind::Method) else { return false };
    let is_idle =
        |other: &SymbolRef<'_>| !other.flags.has(Flags::TEST | Flags::DECORATED) && is_unnamed(graph, other.id);
    let has_family = |affix: Affix<'_>| {
        let others = class
            .children()
            .take(MAX_MEMBERS)
            .filter(|other| other.kind == SymbolKind::Method && other.key != method.key);
        others.filter(|other| affixes(other.name()).any(|own| own == affix)).filter(is_idle).nth(FAMILY - 2).is_some()
    };
    affixes(method.name()).any(has_family)
}

/// A word that code may put before or after the part of a name that it computes.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Affix<'n> {
    First(&'n str),
    Last(&'n str),
}

pub fn affixes(name: &str) -> impl Iterator<Item = Affix<'_>> {
    let name = name.trim_matches('_');
    let starts_word = |&(at, c): &(usize, char)| at > 0 && (c == '_' || c.is_uppercase());
    let mut starts = name.char_indices().filter(starts_word).map(|(at, _)| at);
    let first = starts.clone().next().map(|second| &name[..second]).filter(|word| !USUAL_VERBS.contains(word));
    first.map(Affix::First).into_iter().chain(starts.next_back().map(|last| Affix::Last(&name[last..])))
}
