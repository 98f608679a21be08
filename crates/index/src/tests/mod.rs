//! The index on real folders.

mod cache;
mod files;
mod text;
mod updates;
#[cfg(target_os = "linux")]
mod watching;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Arc;
use std::time::Duration;

use lodemap_graph::SymbolRef;
use lodemap_system::RealPath;
use tempfile::TempDir;

use crate::text::{Field, tokenize};
use crate::{Control, Index, Map, Work};

/// A root, with room for caches beside it.
struct Tree {
    scratch: TempDir,
    root: PathBuf,
}

/// The paths and texts of a fixture, in which a line `//- PATH` starts each file.
fn files_of(fixture: &str) -> impl Iterator<Item = (&str, &str)> {
    fixture.split("//- ").skip(1).map(|file| file.split_once('\n').unwrap_or((file, "")))
}

impl Tree {
    fn new(fixture: &str) -> Tree {
        let scratch = TempDir::new().unwrap();
        let tree = Tree { root: scratch.path().real_path().unwrap().join("root"), scratch };
        fs::create_dir(&tree.root).unwrap();
        files_of(fixture).for_each(|(path, text)| tree.write(path, text));
        tree
    }

    fn write(&self, path: impl AsRef<Path>, contents: impl AsRef<[u8]>) {
        let path = self.root.join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, contents).unwrap();
    }

    fn run(&self, command: &str) {
        let mut process = Command::new("sh");
        process
            .args(["-c", command])
            .current_dir(&self.root)
            .env_clear()
            .env("PATH", std::env::var_os("PATH").unwrap());
        let output = process.output().unwrap();
        assert!(output.status.success(), "{command}: {}", String::from_utf8_lossy(&output.stderr));
    }

    fn cache(&self) -> PathBuf {
        self.scratch.path().join("cache")
    }

    /// As a new process has it.
    fn index(&self) -> Index {
        Index::new(&self.root, self.cache())
    }

    fn clean_map(&self) -> Arc<Map> {
        refresh(&Index::new(&self.root, TempDir::new_in(&self.scratch).unwrap())).0
    }

    /// Compares all that a question can see of `map` with a build from nothing.
    #[track_caller]
    fn assert_current(&self, map: &Map) {
        let clean = self.clean_map();
        assert_same_graph(map, &clean);
        let (ours, theirs) = (map.text().unwrap(), clean.text().unwrap());
        let sources = clean.graph().files().map(|(id, file)| format!("{} {}", file.path, clean.source(id).unwrap()));
        let terms = std::collections::BTreeSet::from_iter(sources.flat_map(|source| tokenize(&source)));
        assert_eq!(ours.documents(), theirs.documents());
        for field in Field::ALL {
            assert!(map.graph().symbols().all(|it| ours.length(it.id, field) == theirs.length(it.id, field)));
            for term in &terms {
                assert_eq!(ours.postings(field, term), theirs.postings(field, term), "{field:?} {term}");
            }
        }
    }
}

fn refresh(index: &Index) -> (Arc<Map>, Work) {
    index.refresh_counting(&Control::default()).unwrap()
}

/// Waits until the stamps of what was just written can be trusted, so that the next scan is the last to read it.
fn settle() {
    std::thread::sleep(Duration::from_millis(40));
}

#[track_caller]
fn assert_same_graph(map: &Map, clean: &Map) {
    assert_eq!((map.revision(), map.skipped(), map.problems()), (clean.revision(), clean.skipped(), clean.problems()));
    assert_eq!(map.graph().files().count(), clean.graph().files().count());
    for ((_, ours), (_, theirs)) in map.graph().files().zip(clean.graph().files()) {
        assert_eq!((&ours.path, &ours.outline), (&theirs.path, &theirs.outline));
        let names = |map: &Map, links: &lodemap_model::Links| -> Vec<_> {
            let name = |key| map.graph().with_key(key).map(|id| map.graph().symbol(id).to_string());
            links.links.iter().map(|link| (link.line, link.kind, name(link.to))).collect()
        };
        assert_eq!(names(map, &ours.links), names(clean, &theirs.links), "the links of {}", ours.path);
        assert_eq!(ours.links, theirs.links, "the links of {}", ours.path);
    }
    let (ours, theirs) = (map.graph(), clean.graph());
    assert_eq!(ours.call_totals(), theirs.call_totals());
    for symbol @ SymbolRef { id, .. } in theirs.symbols() {
        assert!(ours.incoming(id).eq(theirs.incoming(id)) && ours.outgoing(id).eq(theirs.outgoing(id)), "{symbol}");
        assert_eq!((ours.dependents(id), ours.above(id)), (theirs.dependents(id), theirs.above(id)), "{symbol}");
    }
}
