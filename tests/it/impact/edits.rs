//! Edits that are easily taken for none, and code that is easily taken for edited.

use expect_test::{Expect, expect};

use super::{commit, committed, replace};
use crate::harness::Workspace;

/// Makes each edit of `(path, old, new)` by itself, and compares the risk and the changes.
#[track_caller]
fn check(fixture: &str, edits: &[(&str, &str, &str)], expect: Expect) {
    let workspace = committed(fixture);
    let outcome = |&(path, old, new): &(&str, &str, &str)| {
        replace(&workspace, path, old, new);
        let summary = summary(&workspace, "impact");
        workspace.git("checkout -q .");
        format!("{old:?} to {new:?}: {summary}")
    };
    expect.assert_eq(&edits.iter().map(outcome).collect::<String>());
}

fn summary(workspace: &Workspace, command: &str) -> String {
    let answer = workspace.json(command);
    let mut words = vec![format!("risk {}", answer["risk"]["level"])];
    for (list, keys) in [
        ("changed", ["change", "id"]),
        ("beyond_graph", ["change", "path"]),
        ("dangling", ["confidence", "id"]),
        ("affected", ["depth", "id"]),
    ] {
        let items =
            answer[list].as_array().unwrap_or_else(|| panic!("{answer}")).iter().filter(|item| item["remote"] != true);
        words.extend(items.map(|item| format!("{list} {} {}", item[keys[0]], item[keys[1]])));
    }
    words.join("\n    ").replace('"', "") + "\n"
}

#[test]
fn the_top_level_of_rust() {
    check(
        "
        //- Cargo.toml
        [package]
        name = 'kit'
        edition = '2021'
        //- src/lib.rs
        #[cfg(unix)]
        use std::fs::{read, write};
        pub struct Kit<T>(T);
        unsafe impl<T: Send> Sync for Kit<T> {}
        impl<T: Clone> Kit<T> {
            pub fn load() { read(\"a\"); }
        }
        pub fn save() { write(\"a\", \"b\"); Kit::<u8>::load() }
        ",
        &[
            ("src/lib.rs", "unix", "windows"),
            ("src/lib.rs", "T: Clone", "T: Copy"),
            ("src/lib.rs", "T: Send", "T"),
            ("src/lib.rs", "{read, write}", "{\n    read,\n    write,\n}"),
            ("src/lib.rs", "{read, write}", "{write, read}"),
        ],
        expect![[r#"
            "unix" to "windows": risk low
                changed imports src/lib.rs
                affected 1 src/lib.rs::Kit.load
                affected 1 src/lib.rs::save
            "T: Clone" to "T: Copy": risk medium
                changed body src/lib.rs::Kit.load
                affected 1 src/lib.rs::save
            "T: Send" to "T": risk low
                changed body src/lib.rs
            "{read, write}" to "{\n    read,\n    write,\n}": risk none
                changed layout src/lib.rs
            "{read, write}" to "{write, read}": risk low
                changed imports src/lib.rs
        "#]],
    );
}

#[test]
fn order_and_nesting_are_code() {
    check(
        "
        //- app.py
        import os
        LIMIT = 1
        print(LIMIT)
        if os.name:
            def one(): ...
            def two(): ...
        class Point:
            x: int
            y: int
        def origin(): return Point(0, 1)
        //- Side.java
        enum Side { LEFT, RIGHT }
        ",
        &[
            ("app.py", "    x: int\n    y: int\n", "    y: int\n    x: int\n"),
            ("app.py", "LIMIT = 1\nprint(LIMIT)\n", "print(LIMIT)\nLIMIT = 1\n"),
            ("app.py", "    def two", "def two"),
            ("app.py", "    def two", "    def extra(): ...\n    def two"),
            ("app.py", "    def one", "    import sys\n    def one"),
            ("Side.java", "LEFT, RIGHT", "RIGHT, LEFT"),
        ],
        expect![[r#"
            "    x: int\n    y: int\n" to "    y: int\n    x: int\n": risk low
                changed body app.py::Point
                affected 1 app.py::origin
            "LIMIT = 1\nprint(LIMIT)\n" to "print(LIMIT)\nLIMIT = 1\n": risk low
                changed body app.py
            "    def two" to "def two": risk low
                changed body app.py
            "    def two" to "    def extra(): ...\n    def two": risk medium
                changed added app.py::extra
            "    def one" to "    import sys\n    def one": risk low
                changed imports app.py
            "LEFT, RIGHT" to "RIGHT, LEFT": risk low
                changed body Side.java::Side
        "#]],
    );
}

#[test]
fn an_import_may_be_there_to_run_or_to_pass_a_name_on() {
    check(
        "
        //- index.ts
        export { rate } from './uk'
        //- uk.ts
        export function rate() { return 1 }
        //- us.ts
        export function rate() { return 2 }
        //- cart.ts
        import './polyfill'
        import { rate } from './index'
        export function total() { return rate() }
        //- main.go
        package main
        import (
            \"fmt\"
            _ \"net/http/pprof\"
        )
        func main() { fmt.Println() }
        ",
        &[
            ("index.ts", "./uk", "./us"),
            ("uk.ts", "export ", ""),
            ("cart.ts", "import './polyfill'\n", ""),
            ("cart.ts", "{ rate } from './index'", "{rate} from \"./index\";"),
            ("main.go", "    _ \"net/http/pprof\"\n", ""),
            ("main.go", "\"fmt\"", "\"fmt\"\n    \"os\""),
        ],
        expect![[r#"
            "./uk" to "./us": risk low
                changed imports index.ts
                affected 1 cart.ts::total
            "export " to "": risk high
                changed signature uk.ts::rate
                dangling exact cart.ts
                dangling exact cart.ts::total
                dangling exact index.ts
                affected 1 cart.ts::total
                affected 1 index.ts
            "import './polyfill'\n" to "": risk low
                changed body cart.ts
            "{ rate } from './index'" to "{rate} from \"./index\";": risk none
                changed layout cart.ts
            "    _ \"net/http/pprof\"\n" to "": risk low
                changed body main.go
            "\"fmt\"" to "\"fmt\"\n    \"os\"": risk low
                changed imports main.go
        "#]],
    );
}

#[test]
fn a_syntax_error_removes_nothing() {
    check(
        "
        //- tax.py
        def rate():
            return max(1, 2)

        def fee():
            return 3

        def duty(kind):
            return 4
        //- cart.py
        from tax import duty, fee, rate
        def total(): return rate()
        def extra(): return fee() + duty(1)
        //- tax.ts
        export function rate() {
          return max(1, 2)
        }
        export function fee() {
          return 3
        }
        //- cart.ts
        import { fee } from './tax'
        export function extra() { return fee() }
        ",
        &[
            ("tax.py", "max(1, 2)", "max(1, 2"),
            ("tax.py", "def fee():", "def fee(:"),
            ("tax.py", "2)\n\ndef fee():\n    return 3\n", "2\n"),
            ("tax.ts", "2)\n}", "2"),
            ("tax.ts", "max(1, 2)", "max(`1, 2)"),
        ],
        expect![[r#"
            "max(1, 2)" to "max(1, 2": risk unknown
                changed body tax.py::rate
                affected 1 cart.py::total
            "def fee():" to "def fee(:": risk unknown
                changed signature tax.py::fee
                affected 1 cart.py::extra
            "2)\n\ndef fee():\n    return 3\n" to "2\n": risk high
                changed removed tax.py::fee
                changed body tax.py::rate
                dangling exact cart.py
                dangling exact cart.py::extra
                affected 1 cart.py::total
                affected 1 cart.py::extra
            "2)\n}" to "2": risk unknown
                changed body tax.ts
                changed body tax.ts::rate
            "max(1, 2)" to "max(`1, 2)": risk unknown
                changed body tax.ts::rate
        "#]],
    );
}

#[test]
fn a_file_that_leaves_the_index_is_not_removed() {
    let workspace = committed("//- local.py\ndef key(): ...\n//- app.py\nfrom local import key\nkey()\n//- .gitignore");
    workspace.git("rm -q --cached local.py");
    let untracked = summary(&workspace, "impact");
    workspace.write(".gitignore", "local.py\n");
    let ignored = summary(&workspace, "impact");
    expect![[r#"
        risk low
            beyond_graph no_longer_tracked local.py
        risk unknown
            beyond_graph edited .gitignore
            beyond_graph no_longer_tracked local.py
        risk high
            changed removed local.py
            dangling exact app.py
            affected 1 app.py
    "#]]
    .assert_eq(&[untracked, ignored, summary(&workspace, "impact --staged")].concat());
}

#[cfg(unix)]
#[test]
fn a_mode_is_a_change() {
    let workspace = committed("//- run.py\nprint(1)\n//- build.sh\nmake");
    let set_mode = |mode| {
        for path in ["run.py", "build.sh"] {
            std::fs::set_permissions(workspace.root().join(path), std::os::unix::fs::PermissionsExt::from_mode(mode))
                .unwrap();
        }
    };
    set_mode(0o755);
    let made_executable = summary(&workspace, "impact");
    workspace.write("../modes.diff", workspace.program("git").arg("diff").output().unwrap().stdout);
    assert_eq!(summary(&workspace, "impact --diff ../modes.diff"), made_executable);
    workspace.git("add -A");
    assert_eq!(summary(&workspace, "impact --staged"), made_executable);
    commit(&workspace);
    set_mode(0o644);
    expect![[r#"
        risk low
            beyond_graph made_executable build.sh
            beyond_graph made_executable run.py
        risk unknown
            beyond_graph no_longer_executable build.sh
            beyond_graph no_longer_executable run.py
    "#]]
    .assert_eq(&(made_executable + &summary(&workspace, "impact")));
}

#[test]
fn a_patch_in_gits_colours_is_the_same_patch_and_a_files_own_colours_stay() {
    let workspace = committed("//- menu.py\ndef soup(): return 1\ndef fish(): return 1");
    let through_patch = |colour: &str| {
        workspace.write("../a.diff", workspace.program("git").args(["diff", colour]).output().unwrap().stdout);
        summary(&workspace, "impact --diff ../a.diff")
    };
    replace(&workspace, "menu.py", "soup(): return 1", "soup(): return 2 ");
    assert_eq!(through_patch("--color=always"), "risk medium\n    changed body menu.py::soup\n");

    replace(&workspace, "menu.py", "return 2 ", "return '\x1b[1m'");
    commit(&workspace);
    replace(&workspace, "menu.py", "[1m", "[2m");
    assert_eq!(through_patch("--color=never"), "risk medium\n    changed body menu.py::soup\n");
}

#[test]
fn a_patch_tells_latin_1_letters_apart_and_may_be_utf_16() {
    let workspace = Workspace::new("");
    workspace.write("menu.py", b"def soup(): return '\xe9'\ndef fish(): return '\xe9'\n");
    workspace.write(
        "../a.diff",
        b"--- a/menu.py\n+++ b/menu.py\n@@ -1 +1 @@\n-def soup(): return '\xe9'\n+def soup(): return '\xe8'\n",
    );
    let added = "\u{feff}--- /dev/null\r\n+++ b/tea.py\r\n@@ -0,0 +1 @@\r\n+def tea(): ...\r\n";
    workspace.write("../b.diff", added.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>());
    let summaries = ["a", "b"].map(|name| summary(&workspace, &format!("impact --diff ../{name}.diff")));
    expect![[r#"
        risk medium
            changed body menu.py::soup
        risk medium
            changed added tea.py
    "#]]
    .assert_eq(&summaries.concat());
}

#[test]
fn the_files_of_a_submodule_are_compared() {
    let workspace = Workspace::new(
        "//- lib/tax.py\ndef rate(): return 1\n//- app.py\nfrom lib.tax import rate\ndef total(): rate()",
    );
    ["init -q", "add .", "commit -qm first"].iter().for_each(|command| workspace.git(&format!("-C lib {command}")));
    workspace.git("init -q");
    workspace.git("submodule add -q ./lib lib");
    commit(&workspace);
    let mut summaries = vec![summary(&workspace, "impact")];
    replace(&workspace, "lib/tax.py", "rate", "vat");
    summaries.push(summary(&workspace, "impact"));
    assert_eq!(workspace.run("impact --check").status, Some(1));
    workspace.git("-C lib commit -qam second");
    assert_eq!(summary(&workspace, "impact"), summaries[1], "committed inside");
    workspace.git("add lib");
    summaries.push(summary(&workspace, "impact --staged"));
    commit(&workspace);
    assert_eq!(summary(&workspace, "impact --since HEAD~"), summaries[1], "committed outside");
    expect![[r#"
        risk none
        risk high
            changed renamed lib/tax.py::vat
            beyond_graph submodule lib
            dangling exact app.py
            dangling exact app.py::total
            affected 1 app.py::total
        risk unknown
            beyond_graph submodule lib
            affected 1 app.py
    "#]]
    .assert_eq(&summaries.concat());
}

#[test]
fn files_for_people_are_no_risk_and_files_for_programs_an_unknown_one() {
    let paths = [
        "README.md",
        "docs/a.txt",
        "logo.svg",
        "templates/mail.txt",
        "words.txt",
        "app.yaml",
        "Page.astro",
        "Makefile",
    ];
    let fixture: String = paths.iter().map(|path| format!("//- {path}\nold\n")).collect();
    check(
        &fixture,
        &paths.map(|path| (path, "old", "new")),
        expect![[r#"
        "old" to "new": risk low
            beyond_graph edited README.md
        "old" to "new": risk low
            beyond_graph edited docs/a.txt
        "old" to "new": risk low
            beyond_graph edited logo.svg
        "old" to "new": risk unknown
            beyond_graph edited templates/mail.txt
        "old" to "new": risk unknown
            beyond_graph edited words.txt
        "old" to "new": risk unknown
            beyond_graph edited app.yaml
        "old" to "new": risk unknown
            beyond_graph edited Page.astro
        "old" to "new": risk medium
            beyond_graph edited Makefile
    "#]],
    );
}

#[test]
fn an_edit_that_git_is_told_to_overlook_is_a_change() {
    for flag in ["--assume-unchanged", "--skip-worktree"] {
        let workspace = committed("//- a.py\ndef f(): return 1\n//- b.py\ndef g(): return 1");
        workspace.git(&format!("update-index {flag} a.py b.py"));
        workspace.write("a.py", "def f(): return 2\n");
        let changed = workspace.json("impact")["changed"].clone();
        assert_eq!((changed.as_array().unwrap().len(), &changed[0]["id"]), (1, &"a.py::f".into()), "{flag}");
    }
}
