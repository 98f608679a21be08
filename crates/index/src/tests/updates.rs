//! An updated map equals a clean build, and costs no more than the edit can affect.

use std::collections::BTreeMap;
use std::fs;

use super::{Tree, assert_same_graph, files_of, refresh, settle};

/// A workspace with choices in it: `«a¦b»` is either text. A file whose path comes out empty does not exist.
struct Template {
    /// Each piece's alternatives, and which is chosen.
    pieces: Vec<(Vec<&'static str>, usize)>,
}

impl Template {
    fn new(text: &'static str) -> Template {
        Template { pieces: text.split(['«', '»']).map(|piece| (piece.split('¦').collect(), 0)).collect() }
    }

    /// Changes one choice. Most go back to the first, sound alternative, so that most of the code still resolves.
    fn edit(&mut self, random: &mut fastrand::Rng) {
        let changed: Vec<usize> = (0..self.pieces.len()).filter(|&at| self.pieces[at].1 > 0).collect();
        if random.usize(..8) < changed.len() {
            self.pieces[changed[random.usize(..changed.len())]].1 = 0;
        } else {
            let at = random.usize(..self.pieces.len() / 2) * 2 + 1;
            let (alternatives, chosen) = &mut self.pieces[at];
            *chosen = (*chosen + random.usize(1..alternatives.len())) % alternatives.len();
        }
    }

    fn files(&self) -> BTreeMap<String, String> {
        let text: String = self.pieces.iter().map(|(alternatives, chosen)| alternatives[*chosen]).collect();
        files_of(&text).filter(|(path, _)| !path.is_empty()).map(|(path, text)| (path.into(), text.into())).collect()
    }
}

/// Updates in memory, through the cache and by supposition. `LODEMAP_TEST_SEEDS` asks for a longer run.
fn check_random_edits(template: &'static str) {
    let seeds = std::env::var("LODEMAP_TEST_SEEDS").map_or(3, |seeds| seeds.parse().unwrap());
    let mut far_effects = 0;
    for seed in 0..seeds {
        let (mut random, mut template) = (fastrand::Rng::with_seed(seed), Template::new(template));
        let (tree, mut files) = (Tree::new(""), BTreeMap::new());
        let mut index = tree.index();
        let (mut map, _) = refresh(&index);
        for step in 0..50 {
            let before = std::mem::replace(&mut files, template.files());
            let mut changes: BTreeMap<_, _> = before.keys().map(|path| (path.clone(), None)).collect();
            changes.extend(files.clone().into_iter().map(|(path, text)| (path, Some(text))));
            changes.retain(|path, text| before.get(path) != text.as_ref());
            eprintln!("seed {seed}, step {step}: {changes:#?}");
            for (path, text) in &changes {
                match text {
                    Some(text) => tree.write(path, text),
                    None => fs::remove_file(tree.root.join(path)).unwrap(),
                }
            }
            if random.u8(..8) == 0 {
                settle();
            }
            if random.bool() {
                index = tree.index();
            }
            let old = std::mem::replace(&mut map, refresh(&index).0);
            tree.assert_current(&map);
            let supposed = changes.iter().map(|(path, text)| (path.clone(), text.clone().map(String::into_bytes)));
            assert_same_graph(&old.with_files(supposed).unwrap(), &map);

            let links = |map: &crate::Map, path| map.graph().file_at(path).map(|id| map.graph().file(id).links.clone());
            let untouched = files.keys().filter(|path| !changes.contains_key(*path));
            far_effects += untouched.filter(|path| links(&old, path) != links(&map, path)).count() as u64;
            (0..random.u8(1..3)).for_each(|_| template.edit(&mut random));
        }
    }
    assert!(far_effects > 10 * seeds, "only {far_effects} edits changed the links of another file");
}

#[test]
fn python_edits_give_what_a_clean_build_gives() {
    check_random_edits(include_str!("python.txt"));
}

#[test]
fn rust_edits_give_what_a_clean_build_gives() {
    check_random_edits(include_str!("rust.txt"));
}

#[test]
fn typescript_edits_give_what_a_clean_build_gives() {
    check_random_edits(include_str!("typescript.txt"));
}

#[test]
fn go_edits_give_what_a_clean_build_gives() {
    check_random_edits(include_str!("go.txt"));
}

#[test]
fn java_edits_give_what_a_clean_build_gives() {
    check_random_edits(include_str!("java.txt"));
}

#[test]
fn edits_of_what_routes_and_requests_read_give_what_a_clean_build_gives() {
    check_random_edits(include_str!("wiring.txt"));
}

/// Replaces `from` by `to` in one file, and compares how many files that resolves.
#[track_caller]
fn check_resolved(fixture: &str, path: &str, [from, to]: [&str; 2], resolved: usize) {
    let tree = Tree::new(fixture);
    refresh(&tree.index());
    tree.write(path, fs::read_to_string(tree.root.join(path)).unwrap().replace(from, to));
    let (map, work) = refresh(&tree.index());
    assert_eq!((work.parsed, work.resolved), (1, resolved));
    tree.assert_current(&map);
}

#[test]
fn a_python_edit_resolves_only_what_it_can_affect() {
    let fixture = "\
//- lib.py
class A:
    def go(self): pass
class B:
    def go(self): pass
def inferred():
    return A()
def declared() -> A:
    return A(1)
//- uses_inferred.py
from lib import inferred
inferred().go()
//- uses_declared.py
from lib import declared
declared().go()
//- notes.md
Words.
";
    check_resolved(fixture, "lib.py", ["class A", "# Only lines move.\nclass A"], 1);
    check_resolved(fixture, "lib.py", ["A(1)", "B(2)"], 1);
    check_resolved(fixture, "lib.py", ["A()", "B()"], 2);
    check_resolved(fixture, "lib.py", ["-> A", "-> B"], 2);
    check_resolved(fixture, "notes.md", ["Words", "More words"], 0);
}

#[test]
fn an_edit_wires_again_only_the_files_that_read_its_part() {
    let fixture = "\
//- paths.py
def idle():
    print(1)
def items():
    return '/items'
//- test_items.py
import requests
from paths import items
def test_items(): requests.get(items())
";
    check_resolved(fixture, "paths.py", ["print(1)", "print(1)\n    print('/two')"], 1);
    check_resolved(fixture, "paths.py", ["/items", "/goods"], 2);
}

#[test]
fn a_rust_edit_resolves_only_what_it_can_affect() {
    let fixture = "\
//- Cargo.toml
[package]
name = \"demo\"
edition = \"2021\"
//- src/lib.rs
mod maker;
mod other;
fn user() { maker::make().go() }
//- src/maker.rs
pub struct A;
pub struct B;
impl A { pub fn go(&self) {} }
impl B { pub fn go(&self) {} }
pub fn make() -> A { todo!() }
pub fn idle() {}
//- src/other.rs
fn other() { crate::maker::idle() }
";
    check_resolved(fixture, "src/maker.rs", ["todo!()", "idle(); let made = A; made"], 1);
    check_resolved(fixture, "src/maker.rs", ["-> A", "-> B"], 2);
}

/// The users of a wide barrel do not list its modules among what they read.
#[test]
fn random_edits_behind_wide_barrels() {
    let for_each_module = |line: &str| (0..40).map(|n| line.replace('@', &n.to_string())).collect::<String>();
    let template = include_str!("barrels.txt")
        .replace("PYTHON_GLOBS\n", &for_each_module("from .m@ import *\n"))
        .replace("RUST_GLOBS\n", &for_each_module("pub mod m@ { pub fn f@() {} }\npub use m@::*;\n"))
        + &for_each_module("//- pkg/m@.py\nfrom pkg import rate\ndef f@(): rate()\n");
    check_random_edits(template.leak());
}
