//! The files that change often and that much depends on.

use std::collections::{BTreeMap, BTreeSet};

use lodemap_analysis::target::Target;
use lodemap_git::History;
use lodemap_graph::{CodeGraph, SymbolRef};
use lodemap_model::Flags;

use crate::subjects::code_files;

/// How often each file has changed lately. Sweeping commits do not count.
pub struct Churn<'h> {
    by_path: BTreeMap<&'h str, usize>,
    /// How many commits were counted.
    pub commits: usize,
}

impl<'h> Churn<'h> {
    /// `None` if the history shows no change to any file.
    pub fn of(history: &'h History) -> Option<Churn<'h>> {
        let focused = history.focused();
        let mut by_path = BTreeMap::<&str, usize>::new();
        for path in focused.clone().flat_map(|commit| &commit.files) {
            *by_path.entry(path).or_default() += 1;
        }
        (!by_path.is_empty()).then(|| Churn { by_path, commits: focused.count() })
    }

    pub fn commits_to(&self, path: &str) -> usize {
        self.by_path.get(path).copied().unwrap_or(0)
    }
}

/// The files of a scope by centrality and churn, the hottest first.
pub fn hottest<'g>(graph: &'g CodeGraph, scope: &Target, churn: Option<&Churn>) -> Vec<SymbolRef<'g>> {
    let centrality = graph.centrality();
    let heat = |file: SymbolRef| {
        let commits = churn.map_or(0, |churn| churn.commits_to(file.path()));
        let central: f32 = graph.symbols_in(file.file).map(|symbol| centrality[symbol.id.index()] - 1.0).sum();
        (commits as f32 + 0.1) * (2.0 + central).ln()
    };
    let mut files: Vec<_> = code_files(graph, scope).into_iter().map(|file| (heat(file), file)).collect();
    files.sort_by(|(a, _), (b, _)| b.total_cmp(a));
    files.into_iter().map(|(_, file)| file).collect()
}

/// How many other files of the product use a file.
pub fn dependent_files(graph: &CodeGraph, file: SymbolRef) -> usize {
    let uses = graph.symbols_in(file.file).flat_map(|symbol| graph.incoming(symbol.id));
    let uses =
        uses.filter(|edge| edge.confidence.is_asserted() && !graph.symbol(edge.from).flags.has(Flags::TEST_CODE));
    uses.map(|edge| edge.file).filter(|&user| user != file.file).collect::<BTreeSet<_>>().len()
}
