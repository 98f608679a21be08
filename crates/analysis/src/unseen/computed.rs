//! The methods that code may call by a name which it puts together, as in `"visit_" + kind` or `name + "Action"`.

use lodemap_graph::{CodeGraph, SymbolRef};
use lodemap_languages::Rules;
use lodemap_model::{EdgeKind, Flags, SymbolKind};

/// So many methods of one class that nothing names, and that start or end alike, suggest a computed name.
const FAMILY: usize = 3;

/// `method` may be of an earlier graph than `graph`.
pub fn may_have_computed_name(graph: &CodeGraph, method: SymbolRef<'_>) -> bool {
    let is_dynamic = method.language().is_some_and(|language| !Rules::of(language).is_static);
    let class = method.parent().and_then(|class| graph.with_key(class.key)).map(|id| graph.symbol(id));
    let Some(class) = class.filter(|_| is_dynamic && method.kind == SymbolKind::Method) else { return false };
    let Some([first, last]) = outer_words(method.name()) else { return false };
    let is_unnamed = |other: &SymbolRef<'_>| {
        let mut uses = graph.incoming(other.id).chain(graph.possible_incoming(other.id));
        !other.flags.has(Flags::TEST | Flags::DECORATED) && uses.all(|edge| edge.kind == EdgeKind::Contains)
    };
    let has_family = |end: usize, word: &str| {
        let others = class.children().filter(|other| other.kind == SymbolKind::Method && other.key != method.key);
        let alike = others.filter(|other| outer_words(other.name()).is_some_and(|words| words[end] == word));
        alike.filter(is_unnamed).nth(FAMILY - 2).is_some()
    };
    has_family(0, first) || has_family(1, last)
}

/// The first and the last word of a name that has several.
fn outer_words(name: &str) -> Option<[&str; 2]> {
    let name = name.trim_matches('_');
    let starts_word = |&(at, c): &(usize, char)| at > 0 && (c == '_' || c.is_uppercase());
    let mut starts = name.char_indices().filter(starts_word).map(|(at, _)| at);
    let second = starts.next()?;
    Some([&name[..second], &name[starts.next_back().unwrap_or(second)..]])
}
