//! A folder made from a fixture, and its map.
//!
//! A fixture is one string, in which a line `//- PATH` starts each file. Its common indentation is removed.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Display;
use std::fs;

use diffy::DiffOptions;
use expect_test::Expect;
use lodemap_analysis::change::{Change, Comparison, new_side};
use lodemap_analysis::target::{Target, Targets};
use lodemap_analysis::{Result, Snapshot};
use lodemap_graph::{CodeGraph, SymbolId, SymbolRef};
use lodemap_index::{Control, Index};
use lodemap_system::RealPath;
use tempfile::TempDir;

/// Texts by their paths.
pub(crate) type Files = BTreeMap<String, String>;

pub(crate) struct Project {
    pub(crate) snapshot: Snapshot,
    _scratch: TempDir,
}

impl Project {
    pub(crate) fn new(fixture: &str) -> Project {
        Project::of(&files(fixture))
    }

    pub(crate) fn of(files: &Files) -> Project {
        let scratch = TempDir::new().unwrap();
        let root = scratch.path().real_path().unwrap().join("root");
        for (path, text) in files {
            let path = root.join(path);
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(path, text).unwrap();
        }
        let map = Index::new(root, scratch.path().join("cache")).refresh(&Control::default()).unwrap();
        Project { snapshot: Snapshot::new(map), _scratch: scratch }
    }

    pub(crate) fn graph(&self) -> &CodeGraph {
        self.snapshot.graph()
    }

    pub(crate) fn targets(&self) -> Targets<'_> {
        Targets { map: self.snapshot.map(), current_folder: None }
    }

    #[track_caller]
    pub(crate) fn target(&self, typed: &str) -> Target<'_> {
        self.targets().resolve(typed).unwrap().target
    }

    #[track_caller]
    pub(crate) fn symbol(&self, typed: &str) -> SymbolRef<'_> {
        let Target::Symbol(symbol) = self.target(typed) else { panic!("{typed} is a folder") };
        symbol
    }

    pub(crate) fn ids(&self, symbols: impl IntoIterator<Item = SymbolId>) -> Vec<String> {
        strings(symbols.into_iter().map(|id| self.graph().symbol(id)))
    }

    /// The change that a patch makes. From then on the project's map is that of the patch's new side.
    pub(crate) fn change(&mut self, patch: &str) -> Result<Change> {
        let mut diff = Comparison::Patch(patch.as_bytes()).read(self.snapshot.map().folders())?;
        if let Some(patched) = new_side(&self.snapshot, &mut diff)? {
            self.snapshot = patched;
        }
        Change::of(&self.snapshot, diff, lodemap_analysis::change::Extent::Whole)
    }

    /// Compares the answers to several questions. An answer of several lines is indented below its question.
    #[track_caller]
    pub(crate) fn check(&self, questions: &[&str], answer: impl Fn(&Project, &str) -> Vec<String>, expect: Expect) {
        let answers = questions.iter().map(|question| match &answer(self, question)[..] {
            [] => format!("{question} -> nothing\n"),
            [line] => format!("{question} -> {line}\n"),
            lines => format!("{question} ->\n  {}\n", lines.join("\n  ")),
        });
        expect.assert_eq(&answers.collect::<String>());
    }
}

pub(crate) fn files(fixture: &str) -> Files {
    let indent = fixture.lines().find_map(|line| line.find("//- ")).unwrap_or(0);
    let text: String = fixture.trim_end().lines().flat_map(|line| ["\n", line.get(indent..).unwrap_or("")]).collect();
    let file = |section: &str| match section.split_once('\n') {
        Some((path, body)) => (path.to_owned(), format!("{body}\n")),
        None => (section.to_owned(), String::new()),
    };
    text.split("\n//- ").skip(1).map(file).collect()
}

/// `before` with the files of a fixture written over it. A line `//- PATH (deleted)` takes one away.
pub(crate) fn edited(before: &Files, edits: &str) -> Files {
    let mut after = before.clone();
    for (path, text) in files(edits) {
        match path.strip_suffix(" (deleted)") {
            Some(path) => after.remove(path),
            None => after.insert(path, text),
        };
    }
    after
}

/// A unified diff.
pub(crate) fn patch(before: &Files, after: &Files) -> String {
    let side = |files: &Files, mark: &str, path: &str| match files.get(path) {
        Some(text) => (format!("{mark}/{path}"), text.clone()),
        None => ("/dev/null".to_owned(), String::new()),
    };
    let mut patch = String::new();
    let paths: BTreeSet<&String> = before.keys().chain(after.keys()).collect();
    for path in paths.into_iter().filter(|&path| before.get(path) != after.get(path)) {
        let (old_name, old) = side(before, "a", path);
        let (new_name, new) = side(after, "b", path);
        let mut options = DiffOptions::new();
        options.set_original_filename(old_name).set_modified_filename(new_name);
        patch += &options.create_patch(&old, &new).to_string();
    }
    patch
}

pub(crate) fn strings(items: impl IntoIterator<Item = impl Display>) -> Vec<String> {
    items.into_iter().map(|item| item.to_string()).collect()
}

/// A line for each item, after a label that says what it is.
pub(crate) fn labelled(label: &str, items: impl IntoIterator<Item = impl Display>) -> String {
    items.into_iter().map(|item| format!("{label}: {item}\n")).collect()
}

/// A little of each language that is read in full, with calls, heritage and tests.
pub(crate) const DEPOT: &str = r#"
    //- depot/__init__.py
    //- depot/stock.py
    class Shelf:
        def load(self, crates):
            return weigh(crates)

    class ColdShelf(Shelf):
        def load(self, crates):
            return 0

    def weigh(crates):
        """Adds up the mass of a delivery."""
        return sum(crates)
    //- depot/orders.py
    from depot.stock import Shelf, weigh

    def receive(shelf: Shelf, crates):
        return shelf.load(crates)

    def heaviest(deliveries):
        return max(deliveries, key=weigh)

    def guess(thing):
        return thing.load([])
    //- tests/test_orders.py
    from depot.orders import heaviest, receive

    def test_receive():
        assert receive(None, [1])

    def test_heaviest():
        assert heaviest([[1]])
    //- Cargo.toml
    [package]
    name = "dock"
    edition = "2021"
    //- src/lib.rs
    pub trait Lift {
        fn raise(&self);
    }
    pub struct Crane {
        pub reach: u32,
    }
    impl Lift for Crane {
        fn raise(&self) {}
    }
    pub fn reach(crane: &Crane) -> u32 {
        crane.raise();
        crane.reach
    }
    #[test]
    fn reaches_far() {
        reach(&Crane { reach: 9 });
    }
    //- go.mod
    module example.com/depot
    //- route/route.go
    package route

    func Plan() int { return shortest() }

    func shortest() int { return 1 }
    //- route/route_test.go
    package route

    import "testing"

    func TestPlan(t *testing.T) { Plan() }
    //- web/label.ts
    export function printLabel(code: string) {
      return code.trim();
    }
    //- web/index.ts
    import { printLabel } from "./label";
    export function ship() {
      return printLabel("A1");
    }
    //- fleet/Truck.java
    package fleet;

    public class Truck {
        public void ship() {}
    }
"#;
