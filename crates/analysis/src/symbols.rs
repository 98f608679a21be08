//! What several analyses ask of one symbol.

use lodemap_graph::{CodeGraph, FileId, SymbolId, SymbolRef};
use lodemap_languages::TestName;
pub use lodemap_languages::names::{segments, typed_segments};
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

pub fn is_container(symbol: SymbolRef) -> bool {
    matches!(symbol.kind, SymbolKind::File | SymbolKind::Module | SymbolKind::Component)
}

/// Whether it is declared, with all around it, for use from other packages.
pub fn is_public(symbol: SymbolRef) -> bool {
    let is_open = |scope: SymbolRef| scope.kind == SymbolKind::File || scope.flags.has(Flags::PUBLIC);
    symbol.kind != SymbolKind::File
        && !symbol.flags.has(Flags::TEST_CODE)
        && is_open(symbol)
        && symbol.ancestors().all(is_open)
}

/// Whether another file uses anything in this one.
pub(crate) fn is_imported(graph: &CodeGraph, file: FileId) -> bool {
    graph.symbols_in(file).any(|symbol| graph.incoming(symbol.id).any(|edge| edge.file != file))
}

/// Whether no code uses it, and no unresolved use could mean it.
pub(crate) fn is_unnamed(graph: &CodeGraph, id: SymbolId) -> bool {
    graph.incoming(id).chain(graph.possible_incoming(id)).all(|edge| edge.kind == EdgeKind::Contains)
}

/// The name in a chain: the id without its path, or for a file the path.
pub fn short<'g>(symbol: SymbolRef<'g>) -> &'g str {
    if symbol.kind == SymbolKind::File { symbol.path() } else { symbol.qualified() }
}

/// The name by which code refers to a symbol.
pub fn spelling_of<'g>(symbol: SymbolRef<'g>) -> &'g str {
    if symbol.kind == SymbolKind::File { lodemap_languages::module_name(symbol.path()) } else { symbol.name() }
}

/// What holds a test, and the classes that inherit it, in which it runs too.
pub fn test_homes<'g>(graph: &'g CodeGraph, test: SymbolRef<'g>) -> impl Iterator<Item = SymbolRef<'g>> {
    let class = test.parent().filter(|parent| matches!(parent.kind, SymbolKind::Class | SymbolKind::Trait));
    let heirs = class.into_iter().flat_map(|class| graph.below(class.id)).map(|heir| graph.symbol(heir));
    // An override that is not marked as a test takes the mark from the method above it.
    let hides_it =
        move |own: SymbolRef| own.name() == test.name() && (own.flags.has(Flags::TEST) || !own.kind.is_function());
    let inherits_it = move |heir: &SymbolRef| !heir.children().any(hides_it);
    test.parent().into_iter().chain(heirs.filter(inherits_it))
}

/// A test as one of its [`test_homes`] has it, without headers.
pub fn test_name<'g>(test: SymbolRef<'g>, home: SymbolRef<'g>) -> TestName<'g> {
    let scopes = std::iter::once(home).chain(home.ancestors()).filter(|scope| scope.kind != SymbolKind::File);
    let mut scope: Vec<_> = scopes.map(SymbolRef::name).collect();
    scope.reverse();
    TestName { path: home.path(), scope, name: test.name(), headers: Vec::new(), lineage: Vec::new() }
}
