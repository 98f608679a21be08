//! Files that import each other.

use std::collections::BTreeSet;

use lodemap_analysis::target::Target;
use lodemap_graph::{CodeGraph, Cycle, Dependencies, Edge, FileId};
use lodemap_model::{EdgeKind, Flags};

use crate::subjects::code_files;

pub struct ImportCycles {
    /// Each group of a cycle is a file, by its id.
    pub cycles: Vec<Cycle>,
    /// How many files were looked at.
    pub files: usize,
}

impl ImportCycles {
    pub fn within(graph: &CodeGraph, scope: &Target) -> ImportCycles {
        let files: BTreeSet<FileId> = code_files(graph, scope).iter().map(|file| file.file).collect();
        // An import inside a function is the usual cure for a cycle, so it is not counted as one.
        let at_load = |edge: Edge| {
            let (from, to) = (graph.symbol(edge.from), graph.symbol(edge.to));
            let is_own_test = from.flags.has(Flags::TEST_CODE) && !to.flags.has(Flags::TEST_CODE);
            edge.kind == EdgeKind::Imports && !from.kind.is_function() && !is_own_test
        };
        let cycles = Dependencies::new(graph, |file| files.contains(&file).then_some(file.0), at_load).cycles();
        ImportCycles { cycles, files: files.len() }
    }
}
