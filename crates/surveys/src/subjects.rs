//! The code that a survey of a scope is about.

use lodemap_analysis::target::Target;
use lodemap_graph::{CodeGraph, SymbolRef};
use lodemap_model::Flags;
use lodemap_relevance::Role;

/// The parsed files of the product in a scope or, if it has none, all that are parsed: a folder of tests can be surveyed too.
pub(crate) fn code_files<'g>(graph: &'g CodeGraph, scope: &Target) -> Vec<SymbolRef<'g>> {
    let files = graph.files().map(|(file, _)| graph.file_symbol(file));
    let in_scope = |file: &SymbolRef| scope.holds(*file) || scope.file() == Some(file.file);
    let mut files: Vec<_> = files.filter(|file| file.language().is_some()).filter(in_scope).collect();
    if files.iter().any(|&file| Role::of(file) == Role::Product) {
        files.retain(|&file| Role::of(file) == Role::Product);
    }
    files
}

/// The definitions in [`code_files`] that lie in the scope and play their file's role, which a Rust file's tests do not.
pub(crate) fn definitions<'g>(graph: &'g CodeGraph, scope: &Target) -> Vec<SymbolRef<'g>> {
    let within = |file: SymbolRef<'g>| {
        let is_test = |symbol: SymbolRef| symbol.flags.has(Flags::TEST_CODE);
        graph.symbols_in(file.file).skip(1).filter(move |&symbol| is_test(symbol) == is_test(file))
    };
    code_files(graph, scope).into_iter().flat_map(within).filter(|&symbol| scope.holds(symbol)).collect()
}
