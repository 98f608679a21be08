//! What part each file and symbol plays in a repository.

use std::sync::Arc;

use lodemap_graph::{CodeGraph, SymbolId, SymbolRef};
use lodemap_index::text::{TextKind, text_kind};
use lodemap_model::{Flags, SymbolKind};

use crate::translations::is_translation;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Product,
    /// The product's settings, and the files that build and deploy it.
    Configuration,
    Test,
    Prose,
    /// Examples, benchmarks, translations, data, and code that was generated or copied in.
    Aside,
}

const TEST_FOLDERS: [&str; 7] = ["test", "tests", "__tests__", "__snapshots__", "spec", "testdata", "fixtures"];
const SIDE_FOLDERS: [&str; 11] =
    ["bench", "benches", "benchmark", "benchmarks", "demo", "demos", "doc", "docs", "example", "examples", "samples"];
const UNWRITTEN_FOLDERS: [&str; 13] = [
    "3rd-party",
    "3rdparty",
    "third-party",
    "third_party",
    "thirdparty",
    "vendor",
    "_vendor",
    "vendored",
    "bower_components",
    "dist",
    "generated",
    "__generated__",
    "generated-sources",
];
/// What a server hands out as it is. A folder of libraries in one holds copies.
const SERVED_FOLDERS: [&str; 5] = ["assets", "public", "static", "webapp", "wwwroot"];
/// Parts of the names that generators and bundlers give their files.
const UNWRITTEN_MARKS: [&str; 11] = [
    ".pb.",
    "_pb2.",
    "_pb2_grpc.",
    ".gen.",
    "_generated.",
    ".generated.",
    ".g.cs",
    ".Designer.",
    ".bundle.",
    ".min.",
    ".umd.",
];

impl Role {
    pub fn of(symbol: SymbolRef<'_>) -> Role {
        let path = symbol.path();
        let (folders, name) = path.rsplit_once('/').unwrap_or(("", path));
        // Below such a root, folders are the parts of a package's name, as in `com/example`.
        let folders = folders.split('/').take_while(|folder| !matches!(*folder, "java" | "kotlin" | "com" | "org"));
        let within = |names: &[&str]| folders.clone().any(|folder| names.contains(&folder));
        let served = folders.clone().skip_while(|folder| !SERVED_FOLDERS.contains(folder));
        let holds_served_libraries =
            served.take_while(|&folder| folder != "src").any(|folder| matches!(folder, "lib" | "libs"));
        let is_unwritten = || {
            symbol.ancestors().last().unwrap_or(symbol).flags.has(Flags::GENERATED)
                || within(&UNWRITTEN_FOLDERS)
                || holds_served_libraries
                || UNWRITTEN_MARKS.iter().any(|mark| name.contains(mark))
        };
        let kind = text_kind(symbol.path());
        if symbol.flags.has(Flags::TEST_CODE) || symbol.is_text() && within(&TEST_FOLDERS) {
            Role::Test
        } else if kind == Some(TextKind::Prose) {
            Role::Prose
        } else if kind.is_none() || within(&SIDE_FOLDERS) || is_unwritten() || is_translation(path) {
            Role::Aside
        } else if kind == Some(TextKind::Configuration) {
            Role::Configuration
        } else {
            Role::Product
        }
    }

    /// What its words count for before any weighing. Tests and docs repeat a task's words, and are seldom its place.
    pub(crate) fn prior(self) -> f32 {
        if self.is_shipped() { 1.0 } else { 0.5 }
    }

    pub(crate) fn is_shipped(self) -> bool {
        matches!(self, Role::Product | Role::Configuration)
    }

    /// The role of every symbol, by its id.
    pub fn of_all(graph: &CodeGraph) -> Arc<Vec<Role>> {
        graph.derived(|| {
            let mut roles = Vec::with_capacity(graph.symbol_count());
            for (file, _) in graph.files() {
                let of_file = Role::of(graph.file_symbol(file));
                let role = |symbol: SymbolRef| if symbol.flags.has(Flags::TEST_CODE) { Role::Test } else { of_file };
                roles.extend(graph.symbols_in(file).map(role));
                // Its routes follow.
                roles.resize(graph.file_symbol(file).id.index() + graph.file(file).outline.symbols.len(), of_file);
            }
            roles
        })
    }
}

/// What one would open to work on a symbol: the outermost function around it, or a member's type.
pub(crate) fn unit(graph: &CodeGraph, symbol: SymbolId) -> SymbolId {
    let kind = |id| graph.kind_and_flags(id).0;
    let is_member = matches!(kind(symbol), SymbolKind::Field | SymbolKind::Variant);
    let ancestors = || graph.outwards(symbol).skip(1);
    let function = ancestors().filter(|&outer| kind(outer).is_function()).last();
    let owner = || ancestors().find(|&outer| kind(outer) != SymbolKind::Variant).filter(|_| is_member);
    function.or_else(owner).unwrap_or(symbol)
}

/// The type or module that a member belongs to, as its id names it.
pub(crate) fn owner(symbol: SymbolRef<'_>) -> &str {
    let plain = symbol.qualified().split('@').next().unwrap_or_default();
    let outer = plain.rsplit('.').nth(1).unwrap_or_default();
    outer.split(|c: char| !c.is_alphanumeric() && c != '_').find(|name| !name.is_empty()).unwrap_or_default()
}
