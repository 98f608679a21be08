//! What several analyses ask of one symbol.

use lodemap_graph::{CodeGraph, FileId, SymbolRef};
use lodemap_model::{EdgeKind, Flags, SymbolKind};

/// The definition that each line of a file is code of, by the line's number.
pub fn enclosing(graph: &CodeGraph, file: FileId) -> Vec<SymbolRef<'_>> {
    let whole = graph.file_symbol(file);
    let mut lines = vec![whole; whole.end_line as usize + 1];
    let height = |symbol: SymbolRef| symbol.end_line - symbol.start_line;
    for symbol in graph.symbols_in(file).skip(1).filter(|&symbol| !is_assigned(symbol)) {
        for held in lines.iter_mut().take(symbol.end_line as usize + 1).skip(symbol.start_line as usize) {
            if held.id == whole.id || height(symbol) < height(*held) {
                *held = symbol;
            }
        }
    }
    lines
}

/// What belongs to a type, wherever it is defined: those in its own file first, by line.
pub fn members<'g>(graph: &'g CodeGraph, holder: SymbolRef<'g>) -> Vec<SymbolRef<'g>> {
    let contained =
        |id| graph.outgoing(id).filter(|edge| edge.kind == EdgeKind::Contains).map(|edge| graph.symbol(edge.to));
    let assigned = contained(holder.id).flat_map(|method| contained(method.id)).filter(|&field| is_assigned(field));
    let mut members: Vec<SymbolRef> = contained(holder.id).chain(assigned).collect();
    members.sort_by_key(|member| (member.file != holder.file, member.file, member.line, member.id));
    members.dedup_by_key(|member| member.id);
    members
}

/// Whether a field is defined by a statement of a method, as in Python's `self.x = 1`.
pub(crate) fn is_assigned(symbol: SymbolRef) -> bool {
    symbol.kind == SymbolKind::Field && symbol.parent().is_some_and(|parent| parent.kind.is_function())
}

/// Whether `inner` is `outer` or lies in its text.
pub fn holds(outer: SymbolRef<'_>, inner: SymbolRef<'_>) -> bool {
    outer.id == inner.id || inner.ancestors().any(|around| around.id == outer.id)
}

/// What is defined inside a function counts as part of it.
pub fn function_around(symbol: SymbolRef<'_>) -> Option<SymbolRef<'_>> {
    symbol.ancestors().filter(|around| around.kind.is_function()).last()
}

pub(crate) fn is_container(symbol: SymbolRef) -> bool {
    matches!(symbol.kind, SymbolKind::File | SymbolKind::Module)
}

/// Whether it is declared, with all around it, for use from other packages.
pub fn is_public(symbol: SymbolRef) -> bool {
    let is_open = |it: SymbolRef| it.kind == SymbolKind::File || it.flags.has(Flags::PUBLIC);
    symbol.kind != SymbolKind::File
        && !symbol.flags.has(Flags::TEST_CODE)
        && is_open(symbol)
        && symbol.ancestors().all(is_open)
}

/// Whether another file uses anything in this one.
pub(crate) fn is_imported(graph: &CodeGraph, file: FileId) -> bool {
    graph.symbols_in(file).any(|symbol| graph.incoming(symbol.id).any(|edge| edge.file != file))
}

/// The name in a chain: the id without its path, or for a file the path.
pub fn short<'g>(symbol: SymbolRef<'g>) -> &'g str {
    if symbol.kind == SymbolKind::File { symbol.path() } else { symbol.qualified() }
}

/// The name by which code refers to a symbol.
pub fn spelling_of<'g>(symbol: SymbolRef<'g>) -> &'g str {
    if symbol.kind == SymbolKind::File { lodemap_languages::module_name(symbol.path()) } else { symbol.name() }
}

/// The identifiers of a qualified name, without generic arguments, parameters and what tells namesakes apart.
pub fn segments(text: &str) -> Vec<&str> {
    let mut depth = 0_usize;
    let parts = text.split('@').next().unwrap_or(text).split(|c| {
        depth = match c {
            '<' | '[' | '(' => depth + 1,
            '>' | ']' | ')' => depth.saturating_sub(1),
            _ => depth,
        };
        depth == 0 && matches!(c, '.' | ':')
    });
    let names = parts.map(|part| part.trim_start_matches("r#").split(['<', '[', '(', '#']).next().unwrap_or(part));
    names.filter(|name| !name.is_empty()).collect()
}
