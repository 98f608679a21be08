//! What holds for every symbol, and for every edit of a kind.

use std::collections::BTreeSet;

use lodemap_graph::ChangeKind;
use lodemap_model::{Language, SymbolKind};

use crate::harness::{DEPOT, Project, files, patch};

#[test]
fn every_symbols_id_and_place_lead_back_to_it() {
    let project = Project::new(DEPOT);
    assert!(project.graph().symbol_count() > 30);
    for symbol in project.graph().symbols() {
        assert_eq!(project.symbol(&symbol.to_string()).id, symbol.id, "{symbol}");
        if symbol.kind != SymbolKind::File {
            assert_eq!(project.symbol(&format!("{}:{}", symbol.path(), symbol.line)).id, symbol.id, "{symbol}");
        }
    }
}

#[test]
fn a_patch_that_changes_no_byte_is_no_change() {
    let mut project = Project::new("//- a.py\ndef a(): pass");
    for patch in ["", "--- a/a.py\n+++ b/a.py\n@@ -1 +1 @@\n-def a(): pass\n+def a(): pass\n"] {
        let change = project.change(patch).unwrap();
        assert_eq!((change.paths.len(), change.symbols.len(), change.seeds.len()), (0, 0, 0), "{patch}");
    }
}

#[test]
fn blank_lines_and_comments_anywhere_are_only_layout() {
    let before = files(DEPOT);
    let sources: Vec<&String> = before.keys().filter(|path| Language::of_path(path).is_some()).collect();
    for seed in 0..20 {
        let mut random = fastrand::Rng::with_seed(seed);
        let mut after = before.clone();
        let mut touched = BTreeSet::new();
        for _ in 0..4 {
            let path = *random.choice(&sources).unwrap();
            let comment = if path.ends_with(".py") { "# A remark.\n" } else { "// A remark.\n" };
            let mut lines: Vec<&str> = after[path].split_inclusive('\n').collect();
            lines.insert(random.usize(..=lines.len()), if random.bool() { comment } else { "\n" });
            after.insert(path.clone(), lines.concat());
            touched.insert(path.clone());
        }

        let change = Project::of(&after).change(&patch(&before, &after)).unwrap();

        assert_eq!(change.paths, Vec::from_iter(touched), "seed {seed}");
        assert!(change.symbols.iter().all(|changed| changed.change == ChangeKind::Layout), "seed {seed}");
        assert!(change.seeds.is_empty() && change.dangling.is_empty() && change.broken.is_empty(), "seed {seed}");
    }
}
