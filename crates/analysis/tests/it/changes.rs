//! A diff as changed symbols, and the uses that it breaks.

use expect_test::{Expect, expect};
use lodemap_analysis::Error;
use lodemap_analysis::change::{Change, Changed, Site};

use crate::harness::{DEPOT, Project, edited, files, labelled, patch};

/// The patch must mean the same before it is applied and after.
#[track_caller]
fn check(fixture: &str, edits: &str, expect: Expect) {
    let before = files(fixture);
    let after = edited(&before, edits);
    let patch = patch(&before, &after);
    let [pending, applied] = [&before, &after].map(|tree| describe(Project::of(tree), &patch));
    assert_eq!(pending, applied);
    expect.assert_eq(&applied);
}

fn describe(mut project: Project, patch: &str) -> String {
    let change = project.change(patch).unwrap();
    let symbol = |changed: &Changed| {
        let was = changed.was.as_ref().map(|id| format!(", was {id}")).unwrap_or_default();
        let public = if changed.public { ", public" } else { "" };
        format!("{}: {}{was}{public}\n", changed.change.as_str(), changed.symbol.id)
    };
    let site = |site: &Site| format!("{}:{} uses {}", project.graph().file(site.file).path, site.line, site.target);
    [
        change.symbols.iter().map(symbol).collect(),
        labelled("other file", change.other_files.iter().map(|file| format!("{} {:?}", file.path, file.change))),
        labelled("dangling", change.dangling.iter().map(site)),
        labelled("unchanged call", change.unchanged_calls.iter().map(site)),
    ]
    .concat()
}

#[test]
fn the_likeliest_to_break_something_comes_first() {
    let before = "
        //- a.py
        def spaced(x): return x+1
        def altered(): return 1
        def widened(x): return [x]
        def _dropped(): raise KeyError";
    let after = "
        //- a.py
        def spaced(x): return x + 1  # One more.
        def altered(): return 2
        def widened(x, y): return [x]
        class Fresh:
            def carried(self): pass";
    check(
        before,
        after,
        expect![[r#"
        removed: a.py::_dropped
        signature: a.py::widened, public
        body: a.py::altered, public
        added: a.py::Fresh, public
        layout: a.py::spaced, public
        layout: a.py
    "#]],
    );
}

#[test]
fn a_rename_strands_the_import_and_the_call() {
    let edits = "
        //- web/label.ts
        export function renderLabel(code: string) {
          return code.trim();
        }";
    check(
        DEPOT,
        edits,
        expect![[r#"
        renamed: web/label.ts::renderLabel, was web/label.ts::printLabel, public
        dangling: web/index.ts:1 uses web/label.ts::printLabel
        dangling: web/index.ts:3 uses web/label.ts::printLabel
    "#]],
    );
}

#[test]
fn a_move_within_a_go_package_breaks_nothing() {
    let edits = "
        //- route/route.go
        package route

        func Plan() int { return shortest() }
        //- route/search.go
        package route

        func shortest() int { return 1 }";
    check(
        DEPOT,
        edits,
        expect![[r#"
        moved: route/search.go::shortest, was route/route.go::shortest
        added: route/search.go
    "#]],
    );
}

#[test]
fn a_deleted_file_stands_for_all_that_it_held() {
    check(
        DEPOT,
        "//- route/route.go (deleted)",
        expect![[r#"
        removed: route/route.go, public
        dangling: route/route_test.go:5 uses route/route.go::Plan
    "#]],
    );
}

#[test]
fn a_new_parameter_points_at_the_calls_that_were_not_edited() {
    let before = "
        //- src/lib.rs
        fn scale(x: u32) -> u32 { x }
        fn mended() -> u32 { scale(1) }
        fn forgotten() -> u32 { scale(2) }";
    let after = "
        //- src/lib.rs
        fn scale(x: u32, by: u32) -> u32 { x * by }
        fn mended() -> u32 { scale(1, 10) }
        fn forgotten() -> u32 { scale(2) }";
    check(
        before,
        after,
        expect![[r#"
        signature: src/lib.rs::scale
        body: src/lib.rs::mended
        unchanged call: src/lib.rs:3 uses src/lib.rs::scale
    "#]],
    );
}

#[test]
fn files_that_are_not_parsed_are_listed_apart() {
    let before = "//- limits.yaml\nmost: 1\n//- old.sql\nselect 1;";
    let edits = "//- limits.yaml\nmost: 2\n//- old.sql (deleted)\n//- page.html\n<p>";
    check(
        before,
        edits,
        expect![[r#"
        other file: limits.yaml Edited
        other file: old.sql Removed
        other file: page.html Added
    "#]],
    );
}

#[test]
fn a_diff_that_cannot_be_had_is_a_typed_error() {
    let mut project = Project::new("//- a.py\nx = 1");
    let Err(Error::NoRepository(root)) = Change::uncommitted(&project.snapshot) else { panic!("there is no git") };
    assert_eq!(root, project.snapshot.map().root());

    let patches = [
        "no patch",
        "--- a/a.py\n+++ b/a.py\n@@ -1 +1 @@\n-x = 7\n+x = 8\n",
        "--- /dev/null\n+++ b/../b.py\n@@ -0,0 +1 @@\n+x = 1\n",
    ];
    let refusals = patches.map(|patch| match project.change(patch) {
        Err(Error::Git(cause)) => format!("{cause:?}\n"),
        other => panic!("{patch}: {:?}", other.err()),
    });
    expect![[r#"
        BadPatch("the patch is not a unified diff: error parsing patches at byte 0: no valid patches found")
        BadPatch("the patch does not apply to a.py: error applying hunk #1")
        BadPatch("the patch names ../b.py, which lies outside the root")
    "#]]
    .assert_eq(&refusals.concat());
}
