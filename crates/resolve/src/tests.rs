//! The workspaces in `fixtures/resolve`, whose lines end in all the edges that they make.
//!
//! `~` marks an inferred edge and `?` a possible one. `open` is a call that stays unresolved. A target in the same file
//! is written without its path. Imports, nesting, and types and values that are merely named are listed only in a
//! workspace whose name ends in `-all`. `UPDATE_EXPECT=1` rewrites the expectations.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

use lodemap_languages::{Extraction, Project, STACK_BYTES, extract};
use lodemap_model::facts::Facts;
use lodemap_model::{Confidence, EdgeKind, Layout, Links, OpenKind, SymbolKey, Via};

use crate::{Barrels, Program, resolve};

struct Workspace {
    files: BTreeMap<String, Extraction>,
    project: Project,
    barrels: Barrels,
}

impl Program for Workspace {
    fn layout(&self) -> &Layout {
        &self.project.layout
    }

    fn facts(&self, file: SymbolKey) -> Option<&Facts> {
        self.files.values().filter_map(|it| it.facts.as_ref()).find(|facts| facts.file == file)
    }

    fn outline(&self, file: SymbolKey) -> Option<(&str, &lodemap_model::Outline)> {
        self.files.iter().find(|(path, _)| SymbolKey::of(path) == file).map(|(path, it)| (&**path, &it.outline))
    }

    fn manifest(&self, file: SymbolKey) -> Option<&str> {
        self.files.iter().find(|(path, _)| SymbolKey::of(path) == file)?.1.summary.manifest.as_deref()
    }

    fn barrels(&self) -> &Barrels {
        &self.barrels
    }
}

impl Workspace {
    fn new(files: &[(String, String)]) -> Workspace {
        let files: BTreeMap<_, _> = files.iter().map(|(path, text)| (path.clone(), extract(path, text))).collect();
        let summaries: Vec<_> = files.iter().map(|(path, it)| (path.as_str(), &it.summary)).collect();
        Workspace { project: Project::new(&summaries), files, barrels: Barrels::default() }
    }

    fn links(&self, path: &str) -> Links {
        resolve(self, SymbolKey::of(path)).links
    }

    fn id(&self, key: SymbolKey, seen_from: &str) -> String {
        let find = |(path, it): (&String, &Extraction)| {
            let qualified = it.outline.qualified(it.outline.symbols.iter().find(|symbol| symbol.key == key)?);
            Some(match qualified {
                "" => path.clone(),
                _ if path == seen_from => qualified.to_owned(),
                _ => format!("{path}::{qualified}"),
            })
        };
        self.files.iter().find_map(find).expect("both ends of a link are symbols")
    }

    /// What each line of a file makes.
    fn notes(&self, path: &str, lists_all: bool) -> BTreeMap<u32, BTreeSet<String>> {
        let links = self.links(path);
        let mut notes: BTreeMap<_, BTreeSet<_>> = BTreeMap::new();
        for link in &links.links {
            let is_minor = matches!(link.kind, EdgeKind::Imports | EdgeKind::Contains)
                || matches!(link.via, Via::Value | Via::Type);
            let verb = if link.via == Via::Direct { link.kind.as_str() } else { link.via.as_str() };
            let mark = match link.confidence {
                Confidence::Exact => "",
                Confidence::Inferred => "~",
                Confidence::Possible => "?",
            };
            if lists_all || !is_minor {
                notes.entry(link.line).or_default().insert(format!("{verb} {mark}{}", self.id(link.to, path)));
            }
        }
        for open in &links.open {
            match open.kind {
                OpenKind::MethodCall => _ = notes.entry(open.line).or_default().insert("open".to_owned()),
                OpenKind::MissingCall | OpenKind::MissingUse => {
                    _ = notes.entry(open.line).or_default().insert("missing".to_owned())
                }
                OpenKind::ExtensionCall | OpenKind::MemberUse => {}
            }
        }
        notes
    }
}

fn fixtures() -> Vec<PathBuf> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../fixtures/resolve");
    let paths: BTreeSet<_> = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()).collect();
    assert!(paths.len() > 10);
    paths.into_iter().collect()
}

fn note_mark(path: &str) -> &'static str {
    let is_script = !path.contains('.') || [".rb", ".sh", ".bash"].iter().any(|ending| path.ends_with(ending));
    if path.ends_with(".toml") || path.contains(".py") || is_script { "  #> " } else { "  //> " }
}

/// A fixture's files, without their expectations.
fn read(fixture: &Path) -> Vec<(String, String)> {
    let file = |section: &str| {
        let (path, text) = section.split_once('\n').unwrap();
        let code = text.lines().map(|line| line.split(note_mark(path)).next().unwrap().to_owned() + "\n");
        (path.to_owned(), code.collect())
    };
    fs::read_to_string(fixture).unwrap().split("//- ").skip(1).map(file).collect()
}

fn annotated(files: &[(String, String)], workspace: &Workspace, lists_all: bool) -> String {
    let mut text = String::new();
    for (path, code) in files {
        text += &format!("//- {path}\n");
        let notes = workspace.notes(path, lists_all);
        for (number, line) in (1..).zip(code.lines()) {
            let note =
                notes.get(&number).map(|notes| note_mark(path).to_owned() + &Vec::from_iter(notes.clone()).join(", "));
            text += &format!("{line}{}\n", note.unwrap_or_default());
        }
    }
    text
}

fn on_a_deep_stack<T: Send>(work: impl FnOnce() -> T + Send) -> T {
    let builder = std::thread::Builder::new().stack_size(STACK_BYTES);
    std::thread::scope(|scope| builder.spawn_scoped(scope, work).unwrap().join().unwrap())
}

fn links_of(path: &str, text: String) -> Links {
    on_a_deep_stack(|| Workspace::new(&[(path.to_owned(), text)]).links(path))
}

#[test]
fn each_line_makes_the_edges_beside_it() {
    for fixture in fixtures() {
        let files = read(&fixture);
        let lists_all = fixture.to_string_lossy().ends_with("-all.txt");
        let workspace = Workspace::new(&files);
        expect_test::expect_file![&fixture].assert_eq(&annotated(&files, &workspace, lists_all));
        assert!(files.iter().all(|(path, _)| !workspace.links(path).limited), "{fixture:?} reaches a work limit");
    }
}

#[test]
fn line_ends_do_not_matter() {
    for files in fixtures().iter().map(|fixture| read(fixture)) {
        let windows: Vec<_> = files.iter().map(|(path, text)| (path.clone(), text.replace('\n', "\r\n"))).collect();
        assert_eq!(
            annotated(&files, &Workspace::new(&windows), true),
            annotated(&files, &Workspace::new(&files), true)
        );
    }
}

#[test]
fn half_typed_code_gives_a_sound_outline_and_sound_links() {
    let mut random = fastrand::Rng::with_seed(7);
    for files in fixtures().iter().map(|fixture| read(fixture)) {
        for _ in 0..25 {
            let mut damaged = files.clone();
            for (_, text) in &mut damaged {
                let mut chars: Vec<char> = text.chars().collect();
                let at = random.usize(..=chars.len());
                let end = (at + random.usize(..30)).min(chars.len());
                chars.splice(
                    at..end,
                    random.choice(["", "(", "{", "\"", "é", "$(", "\n", ".", "::", "<"]).unwrap().chars(),
                );
                *text = chars.into_iter().collect();
            }
            let workspace = Workspace::new(&damaged);
            for (path, text) in &damaged {
                let symbols = &workspace.files[path].outline.symbols;
                assert_eq!(BTreeSet::from_iter(symbols.iter().map(|it| it.key)).len(), symbols.len(), "{text}");
                for (index, it) in symbols.iter().enumerate().skip(1) {
                    assert!(
                        (it.parent as usize) < index && it.start_line <= it.line && it.line <= it.end_line,
                        "{text}"
                    );
                    assert!(
                        [it.extent, it.signature, it.doc].iter().all(|span| text.get(span.range()).is_some()),
                        "{text}"
                    );
                }
                for link in workspace.links(path).links {
                    assert!(!workspace.id(link.from, path).is_empty() && !workspace.id(link.to, path).is_empty());
                }
            }
        }
    }
}

#[test]
fn a_chain_of_inference_that_is_too_long_is_reported() {
    let chain = |length: usize| {
        let steps: String = (0..length).map(|step| format!("def f{step}(): return f{}()\n", step + 1)).collect();
        links_of("a.py", format!("f0().run()\n{steps}def f{length}(): return A()\nclass A:\n  def run(self): pass\n"))
    };
    let (short, long) = (chain(50), chain(5000));
    assert_eq!((short.limited, short.open.len()), (false, 0));
    assert_eq!((long.limited, long.open.len()), (true, 1));
}

#[test]
fn types_that_grow_without_end_are_given_up() {
    let doubling =
        format!("def f():\n  a = A()\n{}  a.run()\nclass A:\n  def run(self): pass\n", "  a = (a, a)\n".repeat(200));
    assert_eq!(links_of("a.py", doubling).calls.internal, 1);
    let endless = "struct A<T>(T); impl<T> std::ops::Deref for A<T> { type Target = A<(T, T)>; }
        trait Tr { type Out: Tr; fn out(&self) -> Self::Out; }
        impl<T> Tr for A<T> { type Out = <A<A<T>> as Tr>::Out; }
        type Loop = Loop; trait Cycle: Cycle {}
        fn f(a: A<u8>, l: Loop, c: &dyn Cycle) { a.absent(); a.out().absent(); l.absent(); c.absent(); }";
    assert_eq!(links_of("src/lib.rs", endless.to_owned()).open.len(), 4);
}

#[test]
fn the_deepest_code_fits_the_stack() {
    for (path, before, open, close, after) in [
        ("a.py", "def g(x): pass\ndef f(): ", "g(", ")", "\n"),
        ("a.py", "def g(x): pass\ndef f(): g(1)", "", ".a()", "\n"),
        ("a.rs", "fn g() {}\nfn f() { ", "g(|| { ", "})", "}"),
        ("a.rs", "fn g() {}\nfn f() { g(); ", "m!(", ")", "}"),
    ] {
        let text = format!("{before}{}{}{after}g()", open.repeat(3000), close.repeat(3000));
        assert!(links_of(path, text).calls.internal > 0);
    }
}
