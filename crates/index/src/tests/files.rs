//! Which files are in the map, and what bad ones cost.

use std::fs;

use expect_test::{Expect, expect};

use super::{Tree, refresh, settle};
use crate::{Changed, Control, Error, Index, MAX_FILE_BYTES, Map};

fn listing(map: &Map) -> String {
    let files = map.graph().files().map(|(_, file)| format!("{}\n", file.path));
    files.chain(map.skipped().iter().map(|it| format!("skipped {}: {}\n", it.path, it.reason))).collect()
}

#[track_caller]
fn check(tree: &Tree, expect: Expect) {
    settle();
    let (map, _) = refresh(&tree.index());
    expect.assert_eq(&listing(&map));
    tree.assert_current(&map);
}

#[test]
fn dependencies_and_build_output_are_left_out() {
    let tree = Tree::new(
        "//- .github/ci.yml\n//- .ignore\napp.py\n//- app.py\n//- Cargo.toml\n//- target/debug/out.rs\n\
         //- src/target/aim.rs\n//- web/node_modules/x/index.js\n//- env/pyvenv.cfg\n//- env/lib/six.py\n\
         //- out/CACHEDIR.TAG\n//- out/made.rs\n//- __pycache__/app.pyc\n",
    );
    check(
        &tree,
        expect![[r#"
        .github/ci.yml
        .ignore
        Cargo.toml
        app.py
        src/target/aim.rs
    "#]],
    );
    tree.run("rm env/pyvenv.cfg");
    check(
        &tree,
        expect![[r#"
        .github/ci.yml
        .ignore
        Cargo.toml
        app.py
        env/lib/six.py
        src/target/aim.rs
    "#]],
    );
}

#[test]
fn a_rule_that_is_edited_in_place_applies_at_once() {
    let tree = Tree::new("//- a/.gitignore\n.gitignore\none.py\n//- a/one.py\n//- a/two.py\n//- three.py\n");
    tree.run("git init");
    check(
        &tree,
        expect![[r#"
        a/two.py
        three.py
    "#]],
    );
    tree.write("a/.gitignore", ".gitignore\ntwo.py\n");
    check(
        &tree,
        expect![[r#"
        a/one.py
        three.py
    "#]],
    );
    tree.write(".git/info/exclude", "three.py\n");
    check(
        &tree,
        expect![[r#"
        a/one.py
    "#]],
    );
}

#[test]
fn a_tracked_file_counts_in_spite_of_a_rule() {
    let tree = Tree::new("//- .gitignore\nlib/\n//- lib/deep/kept.py\n//- lib/deep/loose.py\n");
    tree.run("git init");
    check(
        &tree,
        expect![[r#"
        .gitignore
    "#]],
    );
    tree.run("git add --force lib/deep/kept.py");
    check(
        &tree,
        expect![[r#"
        .gitignore
        lib/deep/kept.py
    "#]],
    );
    tree.run("rm -r lib/deep");
    check(
        &tree,
        expect![[r#"
        .gitignore
    "#]],
    );
    tree.run("git checkout lib");
    check(
        &tree,
        expect![[r#"
        .gitignore
        lib/deep/kept.py
    "#]],
    );
}

#[test]
fn rules_stop_at_a_nested_repository() {
    let tree = Tree::new("//- .gitignore\n*.gen.py\n//- a.gen.py\n//- inner/b.gen.py\n");
    tree.run("git init");
    tree.run("git init inner");
    check(
        &tree,
        expect![[r#"
        .gitignore
        inner/b.gen.py
    "#]],
    );
}

#[test]
fn a_root_below_the_top_obeys_the_rules_above_it_unless_they_hide_it_all() {
    let tree = Tree::new("//- .gitignore\n*.log\nhidden/**\n//- sub/a.py\n//- sub/a.log\n//- hidden/b.py\n");
    tree.run("git init");
    let below = |folder| listing(&refresh(&Index::new(tree.root.join(folder), tree.cache())).0);
    settle();
    assert_eq!([below("sub"), below("hidden")], ["a.py\n", "b.py\n"]);
    tree.write(".gitignore", "*.py\n");
    assert_eq!(below("sub"), "a.log\n");
}

#[test]
fn a_cache_under_the_root_is_not_mapped() {
    let tree = Tree::new("//- a.py\n");
    for _ in 0..2 {
        assert_eq!(listing(&refresh(&Index::new(&tree.root, tree.root.join("cache"))).0), "a.py\n");
    }
}

#[test]
fn a_bad_file_costs_only_itself() {
    let tree = Tree::new("//- sound.py\ndef sound(): pass\n//- empty.py");
    tree.write("binary.py", b"\x7fELF\x02\x01\0\0");
    tree.write("huge.py", "x = 1\n".repeat(MAX_FILE_BYTES as usize / 6 + 1));
    tree.write("minified.js", "var a=1;".repeat(4000));
    tree.write("latin.py", b"name = 'se\xf1or'\n");
    tree.write("wide.py", b"\xff\xfex\0=\x001\0\n\0");
    check(
        &tree,
        expect![[r#"
        empty.py
        latin.py
        sound.py
        wide.py
        skipped binary.py: binary
        skipped huge.py: larger than 4 MiB
        skipped minified.js: minified
    "#]],
    );
    tree.write("binary.py", "mended = True\n");
    tree.write("sound.py", b"\0");
    check(
        &tree,
        expect![[r#"
        binary.py
        empty.py
        latin.py
        wide.py
        skipped huge.py: larger than 4 MiB
        skipped minified.js: minified
        skipped sound.py: binary
    "#]],
    );
}

#[test]
fn half_typed_and_deeply_nested_files_are_mapped_and_reported() {
    let tree =
        Tree::new("//- Cargo.toml\n[package\n//- half.py\ndef a(): pass\ndef b(:\n//- half.rs\nfn a() {}\nfn b( {\n");
    tree.write("deep.py", format!("x = {}1{}\ndef after(): pass\n", "[\n".repeat(50_000), "]\n".repeat(50_000)));
    tree.write("deep.rs", format!("fn f() {{ {}1{} }}\nfn after() {{}}\n", "(\n".repeat(50_000), ")\n".repeat(50_000)));
    let map = tree.clean_map();
    let symbols = map.graph().symbols().map(|symbol| format!("{symbol}\n"));
    let problems = map.problems().iter().map(|(path, cause)| format!("{path}: {cause}\n"));
    expect![[r#"
        Cargo.toml
        deep.py
        deep.py::x
        deep.py::after
        deep.rs
        deep.rs::f
        deep.rs::after
        half.py
        half.py::a
        half.py::b
        half.rs
        half.rs::a
        Cargo.toml: invalid TOML at line 1: unclosed table, expected `]`
        deep.py: nested too deeply at line 997
        deep.rs: nested too deeply at line 997
        half.py: syntax error at line 2
        half.rs: syntax error at line 2
    "#]]
    .assert_eq(&symbols.chain(problems).collect::<String>());
}

#[cfg(target_os = "linux")]
#[test]
fn links_pipes_and_odd_names_are_reported() {
    use std::os::unix::ffi::OsStrExt;

    let tree =
        Tree::new("//- .gitignore\n.env\n//- .env\n//- real.py\n//- piped/a.py\n//- linked/a.py\n//- [a] é.py\n");
    tree.write("../outside.py", "");
    tree.write("line\nbreak.py", "");
    tree.write(std::ffi::OsStr::from_bytes(b"caf\xe9/menu.py"), "");
    for link in ["real.py alias.py", "../outside.py out.py", "missing dangling", ". again", "own own", ".env secret"] {
        tree.run(&format!("ln -s {link}"));
    }
    tree.run("ln -s ../../outside.py linked/.gitignore");
    tree.run("mkfifo pipe.py piped/.gitignore");
    check(
        &tree,
        expect![[r#"
        .gitignore
        [a] é.py
        alias.py
        real.py
        skipped again: a link that leads to no file of the map
        skipped caf�: its name is not printable UTF-8
        skipped dangling: a link that leads to no file of the map
        skipped line�break.py: its name is not printable UTF-8
        skipped linked: its .gitignore is not a regular file under the root, or is too large
        skipped out.py: a link that leads to no file of the map
        skipped own: a link that leads to no file of the map
        skipped pipe.py: not a regular file
        skipped piped: its .gitignore is not a regular file under the root, or is too large
        skipped secret: a link that leads to no file of the map
    "#]],
    );
    tree.write("real.py", "def through_the_link(): pass\n");
    tree.assert_current(&refresh(&tree.index()).0);
}

/// Permissions do not stop the superuser, but a path that is too long stops everyone.
#[cfg(target_os = "linux")]
#[test]
fn an_unreadable_folder_is_reported() {
    let tree = Tree::new("//- sound.py\n");
    tree.run(&format!("mkdir -p {}", format!("{}/", "d".repeat(200)).repeat(22)));
    let map = tree.clean_map();
    assert_eq!(map.graph().files().len(), 1);
    assert_eq!(map.skipped().iter().map(|it| it.reason).collect::<Vec<_>>(), [crate::SkipReason::Unreadable]);
}

#[test]
fn a_root_that_is_gone_is_an_error() {
    let tree = Tree::new("//- a.py\n");
    let index = tree.index();
    settle();
    refresh(&index);
    fs::remove_dir_all(&tree.root).unwrap();
    assert!(matches!(index.refresh(&Control::default()), Err(Error::Root { .. })));
}

#[test]
fn source_comes_only_from_the_bytes_that_were_indexed() {
    let tree = Tree::new("//- a.py\n\u{feff}x = 1\n");
    let map = tree.clean_map();
    let file = map.graph().file_at("a.py").unwrap();
    assert_eq!(map.source(file).as_deref(), Ok("x = 1\n"));
    tree.write("a.py", "\u{feff}x = 2\n");
    assert_eq!(map.source(file), Err(Changed::File("a.py".to_owned())));
}

#[test]
fn a_question_that_has_waited_is_served_by_a_later_scan_and_by_no_earlier_one() {
    let tree = Tree::new("//- a.py\ndef first(): pass\n");
    let index = tree.index();
    let waiting = crate::Control::asked_now();
    std::thread::sleep(std::time::Duration::from_millis(1));
    let scanned = refresh(&index).0;
    tree.write("a.py", "def second(): pass\n");
    assert_eq!(index.refresh(&waiting).unwrap().revision(), scanned.revision());
    tree.assert_current(&index.refresh(&crate::Control::asked_now()).unwrap());
}
