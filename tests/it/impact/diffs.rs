//! `impact` of the work tree, the index, a branch and a patch.

use expect_test::{Expect, expect};
use serde_json::json;

use super::{SHOP, commit, committed, replace};
use crate::harness::{Outcome, Workspace};
use crate::peer::Peer;

/// Makes edits of `(path, old, new)` and compares the classes of the changes, the breaks and the tests.
#[track_caller]
fn check(fixture: &str, edits: &[(&str, &str, &str)], expect: Expect) {
    let workspace = committed(fixture);
    edits.iter().for_each(|(path, old, new)| replace(&workspace, path, old, new));
    expect.assert_eq(&digest(&workspace, "impact"));
}

fn digest(workspace: &Workspace, command: &str) -> String {
    let answer = workspace.json(command);
    let lists = [
        ("changed", &["change", "id", "was"][..]),
        ("dangling", &["path", "line", "target", "confidence"]),
        ("unchanged_calls", &["path", "line", "target"]),
        ("untested", &["id"]),
        ("tests", &["name"]),
    ];
    let mut text = format!("risk {}\n", answer["risk"]["level"]);
    for (list, keys) in lists {
        for item in answer[list].as_array().unwrap_or_else(|| panic!("{answer}")) {
            let values: Vec<_> = keys.iter().filter_map(|&key| item.get(key)).map(ToString::to_string).collect();
            text += &format!("{list}: {}\n", values.join(" "));
        }
    }
    text.replace('"', "")
}

#[test]
fn a_rename_that_leaves_callers_behind_fails_the_check() {
    let workspace = committed(SHOP);
    workspace.check(
        "impact --check",
        expect![[r#"
        risk none: no code changed

        next: lodemap impact --since 'HEAD~1'  # the last commit
    "#]],
    );
    replace(&workspace, "shop/tax.py", "def rate", "def vat");
    workspace.check(
        "impact --check",
        expect![[r#"
            risk high: 3 dangling references; 1 change to the public API; 3 dependents, 1 direct; reaches 1 entry point

            dangling (3)
            shop/cart.py:1 needs rate: from .tax import rate
            shop/cart.py:5 Cart.total needs rate: return net * (1 + rate('uk'))
            tests/test_tax.py:4 test_rate needs rate: assert tax.rate('uk') == 0.2

            run (3 of 3 tests)
            pytest tests/test_tax.py::test_rate tests/test_cart.py::test_checkout tests/test_cart.py::test_empty

            changed (1)
            shop/tax.py:1 vat: renamed from rate [public]

            more dependents (3), remote dependents (1): the same with --limit 0
            exit 1
        "#]],
    );
    replace(&workspace, "shop/cart.py", "rate", "vat");
    replace(&workspace, "tests/test_tax.py", "tax.rate", "tax.vat");
    assert_eq!(workspace.run("impact --check").status, Some(0));
}

#[test]
fn layout_and_comments_affect_nothing() {
    let edits = [(
        "shop/cart.py",
        "        return net * (1 + rate('uk'))",
        "        # Gross.\n        return net*(1+rate(\"uk\"))",
    )];
    check(
        SHOP,
        &edits,
        expect![[r#"
        risk none
        changed: layout shop/cart.py::Cart.total
    "#]],
    );
    check(
        SHOP,
        &[("shop/cart.py", "\n", "\r\n")],
        expect![[r#"
            risk none
            changed: layout shop/cart.py
        "#]],
    );
}

#[test]
fn bodies_and_additions() {
    check(
        SHOP,
        &[("shop/tax.py", "return 0.2", "return 0.3\ndef fee(): ...\nclass Duty:\n    def due(self): ...")],
        expect![[r#"
        risk medium
        changed: body shop/tax.py::rate
        changed: added shop/tax.py::fee
        changed: added shop/tax.py::Duty
        untested: shop/tax.py::fee
        untested: shop/tax.py::Duty.due
        tests: test_rate
        tests: test_checkout
    "#]],
    );
}

#[test]
fn a_changed_signature_lists_the_calls_that_stayed() {
    let edits = [
        ("shop/tax.py", "rate(region)", "rate(region, year)"),
        ("tests/test_tax.py", "rate('uk')", "rate(\n        'uk', 2000)"),
        ("shop/cart.py", "        return net", "        net += 0\n        return net"),
    ];
    check(
        SHOP,
        &edits,
        expect![[r#"
            risk high
            changed: signature shop/tax.py::rate
            changed: body shop/cart.py::Cart.total
            changed: body tests/test_tax.py::test_rate
            unchanged_calls: shop/cart.py 6 shop/tax.py::rate
            tests: test_rate
            tests: test_checkout
        "#]],
    );
}

#[test]
fn a_removed_method_dangles_unless_a_base_has_one() {
    let fixture = "
        //- app.py
        class Base:
            def save(self): ...
        class Page(Base):
            def save(self): return 1
            def render(self): return 2
        def store(page: Page): page.save()
        def show(page: Page): page.render()
        //- test_app.py
        import app
        def test_store(): app.store(app.Page())
    ";
    check(
        fixture,
        &[("app.py", "    def save(self): return 1\n", "")],
        expect![[r#"
            risk medium
            changed: removed app.py::Page.save
            tests: test_store
        "#]],
    );
    check(
        fixture,
        &[("app.py", "    def render(self): return 2\n", "")],
        expect![[r#"
            risk high
            changed: removed app.py::Page.render
            dangling: app.py 6 app.py::Page.render exact
        "#]],
    );
}

#[test]
fn a_move_dangles_unless_the_old_place_passes_it_on() {
    let function = "def rate(region):\n    return 0.2\n";
    let arrive = ("shop/cli.py", "def main", &*format!("{function}def main"));
    check(
        SHOP,
        &[arrive, ("shop/tax.py", function, "")],
        expect![[r#"
        risk high
        changed: moved shop/cli.py::rate shop/tax.py::rate
        dangling: shop/cart.py 1 shop/tax.py::rate exact
        dangling: shop/cart.py 5 shop/tax.py::rate exact
        dangling: tests/test_tax.py 4 shop/tax.py::rate exact
        tests: test_rate
        tests: test_checkout
        tests: test_empty
    "#]],
    );
    check(
        SHOP,
        &[arrive, ("shop/tax.py", function, "from .cli import rate\n")],
        expect![[r#"
        risk medium
        changed: moved shop/cli.py::rate shop/tax.py::rate
        changed: imports shop/tax.py
        tests: test_rate
        tests: test_checkout
    "#]],
    );
}

#[test]
fn files_that_are_renamed_or_removed() {
    let workspace = committed(SHOP);
    workspace.git("mv shop/tax.py 'shop/tax é.py'");
    expect![[r#"
        risk high
        changed: renamed shop/tax é.py shop/tax.py
        dangling: shop/cart.py 1 shop/tax.py exact
        dangling: shop/cart.py 5 shop/tax.py::rate exact
        dangling: tests/test_tax.py 1 shop/tax.py exact
        dangling: tests/test_tax.py 4 shop/tax.py exact
        tests: test_rate
        tests: test_checkout
        tests: test_empty
    "#]]
    .assert_eq(&digest(&workspace, "impact"));
    let workspace = committed("//- util.py\ndef f(): ...\n//- app.py\nimport util\nutil.f()");
    workspace.git("rm -q util.py");
    expect![[r#"
        risk high
        changed: removed util.py
        dangling: app.py 1 util.py exact
    "#]]
    .assert_eq(&digest(&workspace, "impact"));
}

#[test]
fn imports_affect_only_the_users_of_a_name_that_they_rebind() {
    check(
        SHOP,
        &[("shop/cart.py", "import rate", "import (\n    _unused,\n    rate,\n)\nimport os")],
        expect![[r#"
        risk low
        changed: imports shop/cart.py
    "#]],
    );
    check(
        SHOP,
        &[("shop/cart.py", "from .tax import", "from vendor import")],
        expect![[r#"
            risk medium
            changed: imports shop/cart.py
            tests: test_checkout
            tests: test_empty
        "#]],
    );
    check(
        SHOP,
        &[("shop/cart.py", "from .tax import rate", "")],
        expect![[r#"
        risk high
        changed: imports shop/cart.py
        dangling: shop/cart.py 5 rate exact
        tests: test_checkout
    "#]],
    );
    check(
        SHOP,
        &[("shop/tax.py", "def rate", "print()\ndef rate")],
        expect![[r#"
        risk low
        changed: body shop/tax.py
        tests: test_rate
        tests: test_checkout
    "#]],
    );
}

#[test]
fn rust_changes() {
    let fixture = r#"
        //- Cargo.toml
        [package]
        name = "geo"
        edition = "2021"
        //- src/lib.rs
        pub trait Area { fn area(&self) -> u32; }
        pub struct Square { side: u32 }
        impl Area for Square { fn area(&self) -> u32 { self.side } }
        impl Square { pub fn new() -> Square { Square { side: 1 } } }
        //- tests/area.rs
        use geo::{Area, Square};
        #[test]
        fn unit() { Square::new().area(); }
    "#;
    check(
        fixture,
        &[("src/lib.rs", "fn new", "fn unit")],
        expect![[r#"
        risk high
        changed: renamed src/lib.rs::Square.unit src/lib.rs::Square.new
        dangling: tests/area.rs 3 src/lib.rs::Square.new exact
        tests: unit
    "#]],
    );
    check(
        fixture,
        &[("src/lib.rs", "(&self) -> u32;", "(&self) -> u64;")],
        expect![[r#"
            risk high
            changed: signature src/lib.rs::Area.area
            unchanged_calls: src/lib.rs 3 src/lib.rs::Area.area
            tests: unit
        "#]],
    );
    check(
        fixture,
        &[("src/lib.rs", "{ side: u32 }", "{ edge: u32 }")],
        expect![[r#"
            risk high
            changed: removed src/lib.rs::Square.side
            changed: added src/lib.rs::Square.edge
            dangling: src/lib.rs 4 src/lib.rs::Square.side exact
            tests: unit
        "#]],
    );
    check(
        fixture,
        &[("src/lib.rs", "pub trait", "use std::fmt;\nimpl Square {\n    fn f() {}\n}\npub trait")],
        expect![[r#"
        risk medium
        changed: added src/lib.rs::Square.f
        changed: imports src/lib.rs
        untested: src/lib.rs::Square.f
    "#]],
    );
}

#[test]
fn a_file_that_is_not_code_is_followed_by_its_name() {
    let workspace = committed(
        "
        //- pyproject.toml
        //- templates/mail/page.html
        //- templates/web/page.html
        //- views.py
        def home(): return open('templates/web/page.html')
        def letter(): return open('mail/page.html')
        //- test_views.py
        import views
        def test_home(): views.home()
        def test_letter(): views.letter()
        ",
    );
    workspace.add("//- templates/web/page.html\n<p>\n//- pyproject.toml\n[project]\n//- node_modules/x/index.py");
    workspace.check(
        "impact",
        expect![[r#"
            risk unknown: the map cannot follow the change to templates/web/page.html; 1 build file, which can affect every test; 1 dependent, 1 direct

            run (2 of 2 tests)
            pytest test_views.py::test_home test_views.py::test_letter

            beyond the graph (2)
            pyproject.toml: a build file
            templates/web/page.html: named at views.py:1

            more dependents (1): the same with --limit 0
        "#]],
    );
}

#[test]
fn the_staged_diff_ignores_what_is_mended_only_in_the_work_tree() {
    let workspace = committed(SHOP);
    replace(&workspace, "shop/cart.py", "def checkout", "def pay");
    workspace.git("add -A");
    replace(&workspace, "shop/cli.py", "checkout", "pay");
    replace(&workspace, "tests/test_cart.py", " checkout", " pay");
    expect![[r#"
        risk high
        changed: renamed shop/cart.py::pay shop/cart.py::checkout
        dangling: shop/cli.py 1 shop/cart.py::checkout exact
        dangling: shop/cli.py 4 shop/cart.py::checkout exact
        dangling: tests/test_cart.py 1 shop/cart.py::checkout exact
        dangling: tests/test_cart.py 4 shop/cart.py::checkout exact
        tests: test_checkout
        tests: test_empty
    "#]]
    .assert_eq(&digest(&workspace, "impact --staged"));
    assert_eq!(
        ["--check", "--check --staged"].map(|it| workspace.run(&format!("impact {it}")).status),
        [Some(0), Some(1)]
    );
}

#[test]
fn a_branch_a_patch_and_the_work_tree_give_one_answer() {
    let workspace = committed(SHOP);
    replace(&workspace, "shop/tax.py", "def rate", "def vat");
    replace(&workspace, "shop/cart.py", "total(net)", "total(-net)");
    let expected = digest(&workspace, "impact");
    let patch = Outcome::of(workspace.program("git").arg("diff"), "").stdout;
    workspace.write("../change.diff", format!("\u{feff}{}", patch.replace('\n', "\r\n")));
    assert_eq!(digest(&workspace, "impact --diff ../change.diff"), expected, "applied");
    workspace.git("checkout -q --detach");
    commit(&workspace);
    assert_eq!(digest(&workspace, "impact --since main"), expected);
    workspace.git("checkout -q main");
    assert_eq!(digest(&workspace, "impact --diff ../change.diff"), expected, "not yet applied");
    assert_eq!(Outcome::of(&mut workspace.command("impact --check --diff -"), patch).status, Some(1));
}

#[test]
fn what_git_cannot_give_is_named() {
    let workspace = Workspace::new(SHOP);
    workspace.check(
        "impact",
        expect![[r#"
        error[DIFF_UNAVAILABLE]: $ROOT is not in a git repository, so it has no diff
        next: give a patch with --diff, or name what you change: lodemap impact TARGET
        exit 1
    "#]],
    );
    workspace.git("init -q");
    expect![[r#"
        risk medium
        changed: added shop/__init__.py
        untested: shop/cli.py::main
        tests: test_checkout
    "#]]
    .assert_eq(&digest(&workspace, "impact --limit 1"));
    commit(&workspace);
    workspace.check(
        "impact --since mian",
        expect![[r#"
        error[UNKNOWN_REF]: `mian` names no commit of this repository
        next: give a branch, tag or commit that `git log` accepts, or fetch it
        exit 1
    "#]],
    );
    workspace.check(
        "impact --diff nowhere.diff",
        expect![[r#"
        error[INVALID_PATCH]: cannot read nowhere.diff: No such file or directory (os error 2)
        next: give a unified diff against the files as they are, such as `git diff` writes
        exit 1
    "#]],
    );
    workspace.check(
        "impact --diff shop/tax.py",
        expect![[r#"
        error[INVALID_PATCH]: the patch is not a unified diff: error parsing patches at byte 0: no valid patches found
        next: give a unified diff against the files as they are, such as `git diff` writes
        exit 1
    "#]],
    );
}

#[test]
fn history_names_what_the_diff_forgot() {
    let workspace = committed("//- schema.py\n//- schema.md\n//- other.md");
    for n in 0..24 {
        let paths = [&["other.md"][..], &["schema.py", "schema.md"], &["schema.py", "schema.md"], &["schema.py"]];
        paths[n % 4].iter().for_each(|path| workspace.write(path, format!("# {n}\n")));
        commit(&workspace);
    }
    workspace.write("schema.py", "# edited\n");
    workspace.check(
        "impact",
        expect![[r#"
        risk none: only layout and comments changed

        changed (1)
        schema.py: layout or comments only

        usually changed with this, but not in your diff (1)
        schema.md in 12 of 18 commits to schema.py
    "#]],
    );
    workspace.write("schema.md", "edited\n");
    assert_eq!(workspace.json("impact")["changed_together"], json!([]));
}

#[test]
fn markdown_is_a_few_lines_with_the_rest_folded() {
    let workspace = committed(SHOP);
    workspace.write("shop/web.py", "from flask import Flask\nfrom .cart import checkout\napp = Flask('a')\n@app.get('/pay')\ndef pay(): return checkout(1)\n");
    commit(&workspace);
    replace(&workspace, "shop/tax.py", "(region)", "(region, year)");
    replace(&workspace, "shop/tax.py", "():\n    return 0", "():\n    return 1");
    workspace.check("impact --format markdown", expect![[r#"
        ### Impact: risk high

        - **Broken (2):**
          - `shop/cart.py:5`, `tests/test_tax.py:4`: `rate takes (region, year); this call passes 1`
        - **Routes (1):** `GET /pay`
        - **Untested (1):** `shop/tax.py:4 _unused`
        - **Run:** 2 of 3 tests can reach this

        ```sh
        pytest tests/test_tax.py::test_rate tests/test_cart.py::test_checkout
        ```

        <details><summary>2 changes, 4 dependents</summary>

        ```text
        risk high: 2 broken places; 1 change to the public API; 1 function that no test reaches; 4 dependents, 1 direct; reaches 1 entry point; reaches 1 route

        changed (2)
        shop/tax.py:1 rate: signature changed [public]
          4 _unused: body changed
        ```

        </details>
    "#]]);
}

#[test]
fn markdown_keeps_the_repository_inside_code() {
    let workspace = committed("//- app.py\ndef old(): ...\n//- ```@team.py\nfrom app import old");
    replace(&workspace, "app.py", "def old(): ...\n", "");
    workspace.check(
        "impact --format markdown",
        expect![[r#"
            ### Impact: risk high

            - **Broken (1):**
              - ```` ```@team.py:1 ````: `old no longer exists; it was app.py::old`
            - **Run:** no test is known to reach this change

            <details><summary>1 change, 1 dependent</summary>

            ```text
            risk high: 1 dangling reference; 1 change to the public API; 1 dependent, 1 direct

            changed (1)
            app.py:1 old: removed [public]
            ```

            </details>
        "#]],
    );
}

#[test]
fn a_random_rename_dangles_at_exactly_its_calls() {
    for seed in 0..4 {
        let mut random = fastrand::Rng::with_seed(seed);
        let callees: Vec<usize> = (0..20).map(|_| random.usize(0..5)).collect();
        let workspace = Workspace::new("");
        workspace.write("lib.py", (0..5).map(|n| format!("def f{n}(): return {n}\n")).collect::<String>());
        let calls = callees.iter().enumerate().map(|(n, callee)| format!("def g{n}(): lib.f{callee}()\n"));
        workspace.write("app.py", format!("import lib\n{}", calls.collect::<String>()));
        workspace.git("init -q");
        commit(&workspace);
        replace(&workspace, "lib.py", &format!("f{}", callees[0]), "renamed");
        let answer = workspace.json("impact --limit 0");
        let lines: Vec<_> =
            answer["dangling"].as_array().unwrap().iter().map(|it| it["line"].as_u64().unwrap()).collect();
        let calling = (2..).zip(&callees).filter(|&(_, callee)| *callee == callees[0]).map(|(line, _)| line);
        assert_eq!(lines, calling.collect::<Vec<_>>(), "seed {seed}");
    }
}

#[test]
fn over_mcp_a_patch_is_its_text_and_never_a_file() {
    let workspace = Workspace::new(SHOP);
    let patch = "--- a/shop/tax.py\n+++ b/shop/tax.py\n@@ -2 +2 @@\n-    return 0.2\n+    return 0.3";
    workspace.write("change.diff", patch);
    let mut server = Peer::server(&mut workspace.command("mcp"));
    let tests = server.call("impact", json!({"diff": patch, "format": "tests"}));
    assert_eq!(tests, "tests/test_tax.py::test_rate\ntests/test_cart.py::test_checkout\n");
    assert_eq!(server.call("impact", json!({"target": "rate", "format": "tests"})), tests);
    assert!(server.call("impact", json!({"diff": "change.diff"})).starts_with("error[INVALID_PATCH]"));
}
